#include "codec/utf8.hpp"

#include <algorithm>
#include <array>
#include <bit>

#include "codec/simd.hpp"

namespace keel::utf8 {
namespace {

using simd::Vector;

Vector at_least(Vector bytes, unsigned byte) { return wasm_u8x16_ge(bytes, simd::splat(byte)); }
Vector continuations(Vector bytes) { return wasm_i8x16_lt(bytes, simd::splat(0xC0)); }

// Looks at each byte beside the three before it. A byte must continue a character exactly where one of
// those opens a character long enough to reach it. What remains are bytes that never occur, and four lead
// bytes whose second byte has a narrower range: the overlong forms, the surrogates and all above U+10FFFF.
Vector faults(Vector previous, Vector bytes) {
  using simd::both, simd::either, simd::equal;
  const Vector back1 =
      wasm_i8x16_shuffle(previous, bytes, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29, 30);
  const Vector back2 =
      wasm_i8x16_shuffle(previous, bytes, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28, 29);
  const Vector back3 =
      wasm_i8x16_shuffle(previous, bytes, 13, 14, 15, 16, 17, 18, 19, 20, 21, 22, 23, 24, 25, 26, 27, 28);
  const Vector due = either(at_least(back1, 0xC0), either(at_least(back2, 0xE0), at_least(back3, 0xF0)));
  const Vector never = either(at_least(bytes, 0xF5), equal(both(bytes, simd::splat(0xFE)), 0xC0));
  const Vector three = wasm_v128_bitselect(equal(back1, 0xED), equal(back1, 0xE0), at_least(bytes, 0xA0));
  const Vector four = wasm_v128_bitselect(equal(back1, 0xF4), equal(back1, 0xF0), at_least(bytes, 0x90));
  return either(either(wasm_v128_xor(due, continuations(bytes)), never), either(three, four));
}

}  // namespace

bool is_ascii(std::string_view text) {
  if (text.size() < simd::width) {
    return std::ranges::all_of(text, [](char byte) { return static_cast<unsigned char>(byte) < 0x80; });
  }
  Vector seen = simd::load(&text[text.size() - simd::width]);
  for (; text.size() > simd::width; text.remove_prefix(simd::width)) {
    seen = simd::either(seen, simd::load(text.data()));
  }
  return simd::mask(seen) == 0;
}

bool valid(std::string_view text) {
  Vector previous = simd::splat(0);
  Vector found = previous;
  for (; text.size() >= simd::width; text.remove_prefix(simd::width)) {
    const Vector bytes = simd::load(text.data());
    if (simd::mask(simd::either(previous, bytes)) != 0) found = simd::either(found, faults(previous, bytes));
    previous = bytes;
  }
  // The zeros after the tail expose a last character that is cut short.
  std::array<char, simd::width> tail{};
  text.copy(tail.data(), text.size());
  return simd::mask(simd::either(found, faults(previous, simd::load(tail.data())))) == 0;
}

size_t utf16_length(std::string_view text) {
  size_t units = text.size();
  for (; text.size() >= simd::width; text.remove_prefix(simd::width)) {
    const Vector bytes = simd::load(text.data());
    units += std::popcount(simd::mask(at_least(bytes, 0xF0)));
    units -= std::popcount(simd::mask(continuations(bytes)));
  }
  for (const char byte : text) {
    if (static_cast<unsigned char>(byte) >= 0xF0) ++units;
    if (is_continuation(byte)) --units;
  }
  return units;
}

size_t whole_characters(std::string_view text) {
  for (size_t back = 1; back <= 3 && back <= text.size(); ++back) {
    const char byte = text[text.size() - back];
    if (is_continuation(byte)) continue;
    const auto length = static_cast<size_t>(std::countl_one(static_cast<unsigned char>(byte)));
    return length > back ? text.size() - back : text.size();
  }
  return text.size();
}

}  // namespace keel::utf8
