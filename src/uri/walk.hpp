// The search that the matcher runs along one template, and the router along all of them.
//
// It is a depth-first search with its stack on the heap. When it enters a variable at some position,
// it pushes the positions where that variable could end. They are taken last first, so the first way
// that reaches the end of a template is the one where each variable, from the left, took the most.
//
// What follows a variable does not depend on how the search got there, so an end that was tried
// need never be tried again. Each variable remembers enough to offer an end a bounded number of times,
// which makes the search linear in the length of the text.
#pragma once

#include <algorithm>
#include <cstdint>
#include <string_view>
#include <vector>

#include "uri/template.hpp"

namespace keel::uri {

/// What one search knows about one variable.
struct Visit {
  uint64_t search = 0;  // Which search the rest is about. Wide enough never to wrap.
  uint32_t scanned = 0;
  uint32_t memory = 0;  // For {+x}, the last end not yet offered. For others, 1 + the index of their marks.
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
    uint32_t earliest;  // Ends before this are known to lead nowhere.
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

  /// Whether the text has `literal` at `at`.
  bool sees(std::string_view literal, uint32_t at) const {
    if (literal.size() > text_.size() - at) return false;
    const char* text = text_.data() + at;
    size_t same = 0;
    for (; same + 8 <= literal.size(); same += 8) {
      if (word(text + same) != word(literal.data() + same)) return false;
    }
    for (; same < literal.size(); same++) {
      if (text[same] != literal[same]) return false;
    }
    return true;
  }

  /// Pushes the new ends of a `{x}` or `{+x}` that starts at `at`.
  void enter_required(Entry entry, Visit& visit, uint32_t at) {
    const bool first = arrive(visit);
    if (entry.form == Form::simple) {
      offer(entry, at + 1, scan_segment(visit, at));
      return;
    }
    if (first) visit.memory = size();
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

  /// Removes `at`, and the ends after it, from the top of the stack.
  void drop_from(uint32_t at) {
    Ends& ends = stack_[depth_ - 1];
    ends.last = at - 1;
    if (at == ends.first) depth_--;
  }

 private:
  static uint64_t word(const char* bytes) {
    uint64_t value = 0;
    __builtin_memcpy(&value, bytes, sizeof value);
    return value;
  }

  static bool ends_segment(char c) { return c == '/' || c == '?' || c == '#'; }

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
      while (end < size() && !ends_segment(text_[end])) end++;
      visit.scanned += end - at;
    }
    return end;
  }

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
