#pragma once

#include <cstddef>
#include <string_view>

namespace keel::utf8 {

constexpr char32_t replacement = 0xFFFD;

constexpr bool is_continuation(char byte) { return (static_cast<unsigned char>(byte) & 0xC0) == 0x80; }
constexpr bool is_high_surrogate(char32_t unit) { return (unit & ~0x3FFU) == 0xD800; }
constexpr bool is_low_surrogate(char32_t unit) { return (unit & ~0x3FFU) == 0xDC00; }
constexpr char32_t join_surrogates(char32_t high, char32_t low) {
  return 0x10000 + ((high & 0x3FF) << 10) + (low & 0x3FF);
}

bool is_ascii(std::string_view text);

/// Whether `text` is well-formed: no overlong form, surrogate or character cut short.
bool valid(std::string_view text);

/// How many UTF-16 units the well-formed `text` takes in JavaScript.
size_t utf16_length(std::string_view text);

/// The length of `text` without a last character that is cut short.
size_t whole_characters(std::string_view text);

/// Writes one character, of at most four bytes, and returns its end.
inline char* encode(char32_t code, char* out) {
  const auto put = [&out](char32_t byte) { *out++ = static_cast<char>(byte); };
  if (code < 0x80) {
    put(code);
    return out;
  }
  if (code < 0x800) {
    put(0xC0 | code >> 6);
  } else {
    if (code < 0x10000) {
      put(0xE0 | code >> 12);
    } else {
      put(0xF0 | code >> 18);
      put(0x80 | (code >> 12 & 0x3F));
    }
    put(0x80 | (code >> 6 & 0x3F));
  }
  put(0x80 | (code & 0x3F));
  return out;
}

}  // namespace keel::utf8
