#include "uri/walk.hpp"

namespace keel::uri {

void Walk::enter_optional(Entry entry, Visit& visit, uint32_t at, std::string_view lead, bool may_skip) {
  arrive(visit);
  const bool marking = keeps_marks(visit);
  if (marking && !mark(visit, at)) return;
  if (may_skip) offer(entry, at, at);
  // A list that goes on at some position offers what entering there would, so one mark serves both.
  uint32_t end = at;
  while (has_at(text_, end, lead)) {
    const uint32_t item = end;
    end = offer_item(entry, item, lead);
    if (end == item || entry.form != Form::list || (marking && !mark(visit, end))) break;
  }
  if (!marking) visit.scanned += 1 + end - at;
}

/// Offers the ends of one item, whose `lead` stands at `at`. Returns the last, or `at` if there is none.
uint32_t Walk::offer_item(Entry entry, uint32_t at, std::string_view lead) {
  const char separator = lead[0];
  uint32_t value = at + static_cast<uint32_t>(lead.size());
  uint32_t without_value = at;
  if (separator == ';') {
    without_value = value;
    offer(entry, value, value);
    if (!has_at(text_, value++, "=")) return without_value;
  }
  uint32_t end = separator == '#' ? size() : value;
  while (end < size() && text_[end] != separator && !ends_segment(text_[end])) end++;
  offer(entry, value + 1, end);
  return end > value ? end : without_value;
}

/// The first position that no more than `count` slashes follow.
uint32_t Walk::past_slashes(uint32_t count) const {
  uint32_t at = size();
  while (at > 0 && (text_[at - 1] != '/' || count-- > 0)) at--;
  return at;
}

KEEL_COLD void Walk::add_marks(Visit& visit) {
  visit.memory = static_cast<uint32_t>(marks_.size()) + 1;
  marks_.resize(marks_.size() + size() / 32 + 1);
}

KEEL_COLD void Walk::grow() { stack_.resize(depth_ * 2 + 16); }

}  // namespace keel::uri
