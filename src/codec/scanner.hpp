// The validating JSON scanner. It builds nothing: a value is a view of the text that spells it.
#pragma once

#include <cstddef>
#include <string>
#include <string_view>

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
  /// A string's characters, or the text of any other value.
  std::string str() const;

 private:
  char first() const { return text.empty() ? '\0' : text.front(); }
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
  bool next_member(View& key);
  /// Moves to the next item. False once the array has ended.
  bool next_item() { return next_in(']'); }
  /// The container that began at `start` and has just ended.
  View since(const char* start) const { return {{start, static_cast<size_t>(at_ - start)}}; }

  /// Requires that nothing but white space is left.
  Fault finish();
  /// Where the fault is.
  size_t offset() const { return fault_offset_; }

 private:
  char peek();
  bool next_in(char closer);
  View scalar(char first);
  View container(char first);
  View string();
  bool pass_escape();
  bool pass_number();
  bool pass_digits();
  bool pass_word(std::string_view word);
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

}  // namespace keel::json
