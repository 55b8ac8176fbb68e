#include "codec/escape.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "codec/simd.hpp"
#include "codec/text.hpp"

namespace keel::json {
namespace {

using simd::both, simd::either, simd::equal, simd::Vector;

// A vector and the two bytes after it, which `separators` reads too.
constexpr std::ptrdiff_t lookahead = simd::width + 2;

// The letter of each control character's short escape, where it has one.
alignas(16) constexpr std::array<char, 32> letters = {0, 0, 0, 0, 0, 0, 0, 0, 'b', 't', 'n', 0, 'f', 'r'};

// For each set of eight bytes that need a backslash before them: the lanes to take, with 8 for a backslash.
alignas(16) constexpr auto spreads = [] {
  std::array<std::array<uint8_t, 16>, 256> table{};
  for (unsigned marked = 0; marked < table.size(); ++marked) {
    size_t to = 0;
    for (uint8_t lane = 0; lane < 8; ++lane) {
      if ((marked >> lane & 1) != 0) table[marked][to++] = 8;
      table[marked][to++] = lane;
    }
  }
  return table;
}();

// The lanes where U+0085, U+2028 or U+2029 begins.
Vector separators(const char* at) {
  const Vector first = simd::load(at);
  const Vector second = simd::load(at + 1);
  const Vector third = either(simd::load(at + 2), simd::splat(1));
  return either(both(equal(first, 0xC2), equal(second, 0x85)),
                both(both(equal(first, 0xE2), equal(second, 0x80)), equal(third, 0xA9)));
}

// Copies one byte, or escapes the separator that begins there.
void put_byte_or_separator(const char*& at, const char* end, char*& out) {
  if (*at == '\xC2' && end - at >= 2 && at[1] == '\x85') {
    out = copy_bytes("\\u0085", out);
    at += 2;
  } else if (*at == '\xE2' && end - at >= 3 && at[1] == '\x80' && (at[2] == '\xA8' || at[2] == '\xA9')) {
    out = copy_bytes(at[2] == '\xA8' ? "\\u2028" : "\\u2029", out);
    at += 3;
  } else {
    *out++ = *at++;
  }
}

[[gnu::always_inline]] inline void escape_one(const char*& at, const char* end, char*& out) {
  const auto byte = static_cast<unsigned char>(*at);
  if (byte >= 0x20) {
    if (byte == '"' || byte == '\\') *out++ = '\\';
    put_byte_or_separator(at, end, out);
    return;
  }
  ++at;
  if (letters[byte] != 0) {
    *out++ = '\\';
    *out++ = letters[byte];
  } else {
    out = copy_bytes("\\u00", out);
    *out++ = static_cast<char>('0' + (byte >> 4));
    *out++ = "0123456789abcdef"[byte & 15];
  }
}

char* put_spread(Vector half, uint32_t marked, char* out) {
  simd::store(out, wasm_i8x16_swizzle(half, simd::load(spreads[marked].data())));
  return out + 8 + std::popcount(marked);
}

}  // namespace

// Quotes and line ends come too often and too irregularly for a branch. So each vector has its control
// characters turned into their letters, and each half is spread out by a table to make room for the
// backslashes. Only a vector with a six-character escape goes byte by byte.
void escape(std::string_view text, Buffer& buffer) {
  const char* at = text.data();
  const char* const end = at + text.size();
  char* out = buffer.room(text.size() * 6 + simd::width);
  const Vector backslashes = simd::splat('\\');
  while (end - at >= lookahead) {
    const Vector bytes = simd::load(at);
    const Vector control = wasm_u8x16_lt(bytes, simd::splat(0x20));
    const Vector letter = wasm_i8x16_swizzle(simd::load(letters.data()), bytes);
    if (wasm_v128_any_true(either(both(control, equal(letter, 0)), separators(at)))) {
      for (const char* stop = at + simd::width; at < stop;) escape_one(at, end, out);
      continue;
    }
    const uint32_t marked = simd::mask(either(control, either(equal(bytes, '"'), equal(bytes, '\\'))));
    const Vector plain = either(letter, wasm_v128_andnot(bytes, control));
    out = put_spread(wasm_i64x2_shuffle(plain, backslashes, 0, 2), marked & 0xFF, out);
    out = put_spread(wasm_i64x2_shuffle(plain, backslashes, 1, 3), marked >> 8, out);
    at += simd::width;
  }
  while (at < end) escape_one(at, end, out);
  buffer.commit(out);
}

std::string quote(std::string_view text) {
  Buffer escaped;
  escape(text, escaped);
  return concat({"\"", escaped.view(), "\""});
}

size_t relay(std::string_view text, bool last, Buffer& buffer) {
  constexpr std::ptrdiff_t longest_escape = 6;
  const char* at = text.data();
  const char* const end = at + text.size();
  char* out = buffer.room(text.size() * 3 + simd::width);
  while (at < end) {
    if (end - at >= lookahead) {
      const Vector bytes = simd::load(at);
      const uint32_t stops = simd::mask(either(equal(bytes, '\\'), separators(at)));
      simd::store(out, bytes);
      const int plain = std::countr_zero(stops | 1U << simd::width);
      at += plain;
      out += plain;
      if (stops == 0) continue;
    }
    if (*at != '\\') {
      put_byte_or_separator(at, end, out);
    } else if (end - at < longest_escape && !last) {
      break;
    } else if (end - at >= longest_escape && at[1] == 'u' && at[2] == 'd' && hex_value(at[3]) >= 8) {
      out = copy_bytes("\\ufffd", out);
      at += longest_escape;
    } else {
      // With its second character, so that an escaped backslash does not open another escape.
      for (const char* stop = std::min(at + 2, end); at < stop;) *out++ = *at++;
    }
  }
  buffer.commit(out);
  return static_cast<size_t>(at - text.data());
}

}  // namespace keel::json
