// The search that the matcher runs along one template, and the router along all of them.
//
// It is a depth-first search with its stack on the heap. When it enters a variable at some position,
// it pushes the positions where that variable could end. The matcher takes them last first, so the first
// way that reaches the end is the one where each variable, from the left, took the most. The router
// needs every template that matches but no values, and takes them a range at a time.
//
// What follows a variable does not depend on how the search got there, so an end that was tried
// need never be tried again. Each variable remembers enough to offer an end a bounded number of times,
// which makes the search linear in the length of the text.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "codec/simd.hpp"
#include "codec/text.hpp"
#include "uri/template.hpp"

namespace keel::uri {

constexpr bool ends_segment(char c) { return c == '/' || c == '?' || c == '#'; }

/// Where the segment at `at` ends.
KEEL_HOT_INLINE uint32_t segment_end(std::string_view text, uint32_t at) {
  return static_cast<uint32_t>(simd::find_any<'/', '?', '#'>(text, at));
}

constexpr uint32_t unbounded = UINT32_MAX;

/// What one search knows about one variable.
struct Visit {
  uint64_t search = 0;   // Which search the rest is about. Wide enough never to wrap.
  uint32_t scanned = 0;  // For {+x}, its earliest end. For others, how many bytes they have looked at.
  uint32_t memory = 0;   // For {+x}, the last end not yet offered. For others, 1 + the index of their marks.
};

class Walk {
 public:
  /// Positions `first` to `last` at which the search may go on after `place`.
  struct Ends {
    uint32_t place;
    uint32_t first;
    uint32_t last;
  };

  /// A variable as the search enters it.
  struct Entry {
    uint32_t place;
    Form form;
    uint32_t earliest;             // Ends before this are known to lead nowhere.
    bool fills_segment;            // So are all ends of this {x} but its last.
    uint32_t slashes = unbounded;  // So are the ends of this {+x} that more slashes follow.
  };

  void start(std::string_view text) {
    text_ = text;
    search_++;
    depth_ = 0;
    marks_.clear();
  }

  /// Whether this search comes to `visit` for the first time.
  bool arrive(Visit& visit) const {
    if (visited(visit)) return false;
    visit = {search_, 0, 0};
    return true;
  }
  bool visited(const Visit& visit) const { return visit.search == search_; }

  /// Pushes the new ends of a `{x}` or `{+x}` that starts at `at`.
  [[gnu::always_inline]] void enter_required(Entry entry, Visit& visit, uint32_t at) {
    const bool first = arrive(visit);
    if (entry.form == Form::simple) {
      const uint32_t end = scan_segment(visit, at);
      if (end > at) offer(entry, entry.fills_segment ? end : at + 1, end);
      return;
    }
    if (first) {
      visit.memory = size();
      if (entry.slashes != unbounded) visit.scanned = past_slashes(entry.slashes);
    }
    entry.earliest = std::max(entry.earliest, visit.scanned);
    offer(entry, at + 1, visit.memory);
    visit.memory = std::min(visit.memory, at);
  }

  /// Pushes the new ends of an optional variable or a list that starts, with its `lead`, at `at`.
  void enter_optional(Entry entry, Visit& visit, uint32_t at, std::string_view lead, bool may_skip);

  void push(Ends ends) {
    if (depth_ == stack_.size()) grow();
    stack_[depth_++] = ends;
  }

  bool done() const { return depth_ == 0; }
  const Ends& top() const { return stack_[depth_ - 1]; }

  Ends pop() { return stack_[--depth_]; }

  /// Removes `at`, and the ends after it, from the top of the stack.
  void drop_from(uint32_t at) {
    Ends& ends = stack_[depth_ - 1];
    ends.last = at - 1;
    if (at == ends.first) depth_--;
  }

 private:
  uint32_t size() const { return static_cast<uint32_t>(text_.size()); }

  void offer(Entry entry, uint32_t first, uint32_t last) {
    first = std::max(first, entry.earliest);
    if (first <= last) push({entry.place, first, last});
  }

  /// Marks take a bit for each position. A variable gets them once it has scanned as many bytes as they
  /// fill, so an ordinary URI needs none, and a hostile one cannot claim memory faster than it is read.
  bool keeps_marks(const Visit& visit) const { return visit.scanned > size() / 8; }

  /// Notes that the variable has been at `at`, and tells whether that is news.
  bool mark(Visit& visit, uint32_t at) {
    if (visit.memory == 0) add_marks(visit);
    uint32_t& bits = marks_[visit.memory - 1 + at / 32];
    const uint32_t before = bits;
    bits |= 1U << at % 32;
    return bits != before;
  }

  /// Where the segment at `at` ends, or joins what was scanned before.
  uint32_t scan_segment(Visit& visit, uint32_t at) {
    uint32_t end = at;
    if (keeps_marks(visit)) {
      while (end < size() && !ends_segment(text_[end]) && mark(visit, end)) end++;
    } else {
      end = segment_end(text_, at);
      visit.scanned += end - at;
    }
    return end;
  }

  uint32_t past_slashes(uint32_t count) const;
  uint32_t offer_item(Entry entry, uint32_t at, std::string_view lead);
  void add_marks(Visit& visit);
  void grow();

  std::string_view text_;
  uint64_t search_ = 0;
  std::vector<Ends> stack_;
  size_t depth_ = 0;
  std::vector<uint32_t> marks_;
};

}  // namespace keel::uri
