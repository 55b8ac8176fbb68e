// Small questions about ASCII text.
#pragma once

#include <cstdint>
#include <cstring>

#include <string>
#include <string_view>

namespace keel {

constexpr bool is_digit(char c) { return c >= '0' && c <= '9'; }
constexpr char to_lower(char c) { return c >= 'A' && c <= 'Z' ? static_cast<char>(c + ('a' - 'A')) : c; }
constexpr bool is_letter(char c) { return to_lower(c) >= 'a' && to_lower(c) <= 'z'; }

/// The value of a hex digit, or -1.
constexpr int hex_value(char c) {
  if (is_digit(c)) return c - '0';
  return to_lower(c) >= 'a' && to_lower(c) <= 'f' ? to_lower(c) - 'a' + 10 : -1;
}

/// `a == b`, eight bytes at a time and inline, for the keys and names that every message has.
inline bool same(std::string_view a, std::string_view b) {
  const size_t size = a.size();
  if (size != b.size()) return false;
  if (size < 8) {
    for (size_t at = 0; at < size; ++at) {
      if (a[at] != b[at]) return false;
    }
    return true;
  }
  const auto word = [](std::string_view text, size_t at) {
    uint64_t bytes = 0;
    std::memcpy(&bytes, &text[at], 8);
    return bytes;
  };
  for (size_t at = 0; at + 8 < size; at += 8) {
    if (word(a, at) != word(b, at)) return false;
  }
  return word(a, size - 8) == word(b, size - 8);
}

std::string decimal(int64_t number);

void append_to(std::string& text, const char* part);
void append_to(std::string& text, std::string_view part);
void append_to(std::string& text, const std::string& part);

/// Joins literals, views and strings. A literal goes as one pointer, which keeps the many messages small.
template <typename... Parts>
[[gnu::always_inline]] inline std::string concat(const Parts&... parts) {
  std::string joined;
  (append_to(joined, parts), ...);
  return joined;
}

std::string lower_case(std::string_view text);
bool equal_ignoring_case(std::string_view a, std::string_view b);

/// Without the spaces, tabs and line ends around it.
std::string_view trim(std::string_view text);

/// The offset of the first `byte`, or the size of `text`.
size_t find_byte(std::string_view text, char byte);

/// Removes and returns what stands before the first `separator`, which goes too; all of `text` if none.
std::string_view cut(std::string_view& text, char separator);

/// The start of a client's text, short enough for an error message, and cut between characters.
std::string excerpt(std::string_view text);

}  // namespace keel
