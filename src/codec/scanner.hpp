// The validating JSON scanner. It builds nothing: a value is a view of the text that spells it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

#include "codec/simd.hpp"
#include "codec/text.hpp"

namespace keel::json {

/// The JSON text of one valid value, or nothing.
struct View {
  std::string_view text;
  /// For a string: whether it holds an escape.
  bool escaped = false;

  bool absent() const { return text.empty(); }
  bool is_null() const { return first() == 'n'; }
  bool is_true() const { return first() == 't'; }
  bool is_boolean() const { return first() == 't' || first() == 'f'; }
  bool is_string() const { return first() == '"'; }
  bool is_object() const { return first() == '{'; }
  bool is_array() const { return first() == '['; }
  bool is_number() const { return first() == '-' || (first() >= '0' && first() <= '9'); }
  /// Absent or null, which clients and databases use alike for "not given".
  bool unset() const { return absent() || is_null(); }

  /// A string's characters. They lie in `storage` if they had to be unescaped; a lone surrogate is U+FFFD.
  std::string_view characters(std::string& storage) const {
    const std::string_view inner(text.data() + 1, text.size() - 2);
    return escaped ? unescape(inner, storage) : inner;
  }
  /// Whether it is the string of these characters.
  bool is(std::string_view wanted) const {
    return is_string() && (escaped ? unescapes_to(wanted) : same({&text[1], text.size() - 2}, wanted));
  }
  /// A string's characters, or the text of any other value.
  std::string str() const;

 private:
  char first() const { return text.empty() ? '\0' : text.front(); }
  bool unescapes_to(std::string_view wanted) const;
  static std::string_view unescape(std::string_view inner, std::string& storage);
};

enum class Fault { none, grammar, depth };

/// The most that a scanner's depth limit may be.
constexpr size_t deepest = 4096;

/// Checks grammar and depth in one pass; UTF-8 is `utf8::valid`'s job. The caller steps into the containers
/// that it wants to see and takes all else with `value`. After a fault every step finds nothing.
class Scanner {
 public:
  explicit Scanner(std::string_view text, size_t max_depth = deepest)
      : begin_(text.data()), at_(begin_), end_(begin_ + text.size()), max_depth_(max_depth) {}

  /// Checks and passes the next value, however deep, without recursion.
  View value();

  /// Steps into the next value if it opens with `bracket`, and returns where it starts; else null.
  const char* enter(char bracket);
  /// Moves to the next member's value. False once the object has ended.
  bool next_member(View& key) { return next_key() && pass_key(key); }
  /// The two halves of `next_member`, between which a caller may guess the key with `pass`.
  bool next_key() { return next_in('}'); }
  bool pass_key(View& key);
  /// Passes `text` if exactly that comes next.
  KEEL_HOT_INLINE bool pass(std::string_view text) {
    if (!has_at(between(at_, end_).text, 0, text)) return false;
    at_ += text.size();
    return true;
  }
  /// Moves to the next item. False once the array has ended.
  bool next_item() { return next_in(']'); }
  /// The container that began at `start` and has just ended.
  View since(const char* start) const { return between(start, at_); }

  /// Requires that nothing but white space is left.
  Fault finish();
  /// Where the fault is.
  size_t offset() const { return fault_offset_; }

 private:
  static View between(const char* start, const char* end) {
    return {{start, static_cast<size_t>(end - start)}};
  }

  char peek() { return at_ < end_ && *at_ > ' ' ? *at_ : pass_space(); }
  char pass_space();
  bool next_in(char closer);
  const char* find_string_stop(const char* at) const;
  bool pass_string();
  void pass_escaped_string();
  bool pass_escape();
  void pass_other(char first);
  void pass_container(char first);
  bool pass_number();
  bool pass_digits();
  bool fail(Fault fault = Fault::grammar);

  const char* begin_;
  const char* at_;
  const char* end_;
  size_t max_depth_;
  size_t depth_ = 0;
  size_t fault_offset_ = 0;
  bool just_entered_ = false;
  Fault fault_ = Fault::none;
};

// The first quote, backslash or control character: all else in a string needs no look.
KEEL_HOT_INLINE const char* Scanner::find_string_stop(const char* at) const {
  return simd::find(begin_, at, end_, [](simd::Vector bytes) {
    return simd::either(simd::either(simd::equal(bytes, '"'), simd::equal(bytes, '\\')),
                        simd::at_most(bytes, 0x1F));
  });
}

// Returns whether it holds an escape.
KEEL_HOT_INLINE bool Scanner::pass_string() {
  const char* stop = find_string_stop(at_ + 1);
  const bool plain = stop < end_ && *stop == '"';
  at_ = stop;
  if (plain) {
    at_ = stop + 1;
  } else {
    pass_escaped_string();
  }
  return !plain;
}

KEEL_HOT_INLINE View Scanner::value() {
  const char first = peek();
  const char* start = at_;
  bool escaped = false;
  if (first == '"') {
    escaped = pass_string();
  } else {
    pass_other(first);
  }
  return fault_ == Fault::none ? View{since(start).text, escaped} : View{};
}

KEEL_HOT_INLINE const char* Scanner::enter(char bracket) {
  if (peek() != bracket) return nullptr;
  if (++depth_ > max_depth_) {
    fail(Fault::depth);
    return nullptr;
  }
  just_entered_ = true;
  return at_++;
}

KEEL_HOT_INLINE bool Scanner::next_in(char closer) {
  const char next = peek();
  const bool first = just_entered_;
  just_entered_ = false;
  if (next == closer) {
    ++at_;
    --depth_;
    return false;
  }
  if (first) return true;
  if (next != ',') return fail();
  ++at_;
  return true;
}

}  // namespace keel::json
