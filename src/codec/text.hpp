// Small questions about ASCII text.
#pragma once

#include <initializer_list>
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

std::string concat(std::initializer_list<std::string_view> parts);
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
