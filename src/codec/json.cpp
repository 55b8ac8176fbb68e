#include "codec/json.hpp"

#include "codec/text.hpp"
#include "codec/utf8.hpp"

namespace keel::json {

bool Members::next() {
  View name;
  open_ = open_ && scanner_.next_member(name);
  if (!open_) return false;
  key = name.characters(storage_);
  value = scanner_.value();
  return true;
}

bool Items::next() {
  open_ = open_ && scanner_.next_item();
  if (open_) value = scanner_.value();
  return open_;
}

void pick_into(View object, std::span<const std::string_view> keys, View* found) {
  for (Members members(object); members.next();) {
    for (size_t index = 0; index < keys.size(); ++index) {
      if (same(members.key, keys[index])) found[index] = found[index].absent() ? members.value : repeated;
    }
  }
}

View member(View object, std::string_view key) { return pick(object, key)[0]; }

KEEL_COLD bool holds_only_strings(View container) {
  for (Items items(container); items.next();) {
    if (!items.value.is_string()) return false;
  }
  for (Members members(container); members.next();) {
    if (!members.value.is_string()) return false;
  }
  return true;
}

View parse(std::string_view text) {
  Scanner scanner(text);
  const View value = scanner.value();
  return scanner.finish() == Fault::none && utf8::valid(text) ? value : View{};
}

std::optional<int64_t> integer(std::string_view number) {
  const bool negative = number.starts_with('-');
  if (negative) number.remove_prefix(1);
  const std::string_view whole = cut(number, '.');
  if (whole.empty() || whole.size() > 18 || number.find_first_not_of('0') != std::string_view::npos)
    return {};
  int64_t value = 0;
  for (const char digit : whole) {
    if (!is_digit(digit)) return {};
    value = value * 10 + (digit - '0');
  }
  return negative ? -value : value;
}

}  // namespace keel::json
