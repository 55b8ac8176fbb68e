#include "codec/base64.hpp"

#include <algorithm>
#include <array>

#include "codec/simd.hpp"

namespace keel::base64 {
namespace {

using simd::both, simd::either, simd::Vector;

constexpr std::string_view alphabet = "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/";

constexpr auto digit_values = [] {
  std::array<int8_t, 256> values{};
  values.fill(-1);
  for (size_t value = 0; value < alphabet.size(); ++value) {
    values[static_cast<unsigned char>(alphabet[value])] = static_cast<int8_t>(value);
  }
  return values;
}();

bool is_base64_digit(char c) { return digit_values[static_cast<unsigned char>(c)] >= 0; }

// Twelve bytes to sixteen digits. Each triple is laid into a 32-bit lane so that shifts bring two of its
// sextets down to their bytes, and one multiplication the other two up. The alphabet is five runs of
// characters, so a sextet's run picks an offset to add.
class Encoder {
 public:
  Vector operator()(Vector bytes) const {
    const Vector lanes = wasm_i8x16_swizzle(bytes, layout_);
    const Vector high = both(
        wasm_v128_bitselect(wasm_u16x8_shr(lanes, 10), wasm_u16x8_shr(lanes, 6), first_half_), low_bytes_);
    const Vector sextets = either(high, wasm_i16x8_mul(both(lanes, rest_), raise_));
    const Vector run =
        wasm_i8x16_sub(wasm_u8x16_sub_sat(sextets, last_letter_), wasm_i8x16_gt(sextets, last_capital_));
    return wasm_i8x16_add(sextets, wasm_i8x16_swizzle(offsets_, run));
  }

 private:
  Vector layout_ = simd::pinned(wasm_i8x16_make(1, 0, 2, 1, 4, 3, 5, 4, 7, 6, 8, 7, 10, 9, 11, 10));
  Vector first_half_ = simd::pinned(wasm_i32x4_splat(0xFFFF));
  Vector low_bytes_ = simd::pinned(wasm_i16x8_splat(0x3F));
  Vector rest_ = simd::pinned(wasm_i32x4_splat(0x003F03F0));
  Vector raise_ = simd::pinned(wasm_i32x4_splat(0x01000010));
  Vector last_capital_ = simd::pinned_byte(25);
  Vector last_letter_ = simd::pinned_byte(51);
  Vector offsets_ =
      simd::pinned(wasm_i8x16_make(65, 71, -4, -4, -4, -4, -4, -4, -4, -4, -4, -4, -19, -16, 0, 0));
};

bool all_digits(Vector text) {
  const auto within = [](Vector bytes, unsigned first, unsigned count) {
    return wasm_u8x16_lt(wasm_i8x16_sub(bytes, simd::splat(first)), simd::splat(count));
  };
  const Vector letter = within(either(text, simd::splat(0x20)), 'a', 26);
  return wasm_i8x16_all_true(either(letter, either(within(text, '/', 11), simd::equal(text, '+'))));
}

}  // namespace

void encode(std::string_view bytes, Buffer& buffer) {
  char* out = buffer.room((bytes.size() + 2) / 3 * 4);
  const Encoder encode_vector;
  const auto step = [&](size_t index) {
    simd::store(out + 16 * index, encode_vector(simd::load(&bytes[12 * index])));
  };
  for (; bytes.size() >= 36 + simd::width; bytes.remove_prefix(48), out += 64) {
    step(0), step(1), step(2), step(3);
  }
  for (; bytes.size() >= simd::width; bytes.remove_prefix(12), out += 16) step(0);
  while (!bytes.empty()) {
    const size_t count = std::min<size_t>(bytes.size(), 3);
    uint32_t triple = 0;
    for (size_t at = 0; at < 3; ++at)
      triple = triple << 8 | (at < count ? static_cast<uint8_t>(bytes[at]) : 0);
    for (size_t at = 0; at < 4; ++at) *out++ = at <= count ? alphabet[triple >> (18 - 6 * at) & 63] : '=';
    bytes.remove_prefix(count);
  }
  buffer.commit(out);
}

std::string encode(std::string_view bytes) {
  Buffer text;
  encode(bytes, text);
  return std::string(text.view());
}

bool decode(std::string_view text, std::string& bytes) {
  if (text.size() % 4 != 0) return false;
  bytes.resize(text.size() / 4 * 3);
  const size_t padding = text.ends_with("==") ? 2 : text.ends_with('=') ? 1 : 0;
  const size_t digits = text.size() - padding;
  // What is no digit counts as -1, and so makes its whole triple negative.
  const auto sextet = [&](size_t at) -> int32_t {
    return at < digits ? digit_values[static_cast<uint8_t>(text[at])] : 0;
  };
  char* out = bytes.data();
  for (size_t at = 0; at < text.size(); at += 4) {
    const int32_t triple = sextet(at) << 18 | sextet(at + 1) << 12 | sextet(at + 2) << 6 | sextet(at + 3);
    if (triple < 0) return false;
    *out++ = static_cast<char>(triple >> 16);
    *out++ = static_cast<char>(triple >> 8);
    *out++ = static_cast<char>(triple);
  }
  bytes.resize(bytes.size() - padding);
  return true;
}

void Relay::append(std::string_view text, Buffer& buffer) {
  char* const start = buffer.room(text.size());
  char* out = start;
  while (!text.empty()) {
    if (text.size() >= simd::width && !padded_ && all_digits(simd::load(text.data()))) {
      out = copy_bytes(text.substr(0, simd::width), out);
      text.remove_prefix(simd::width);
      continue;
    }
    const char c = text.front();
    text.remove_prefix(1);
    if (is_base64_digit(c) && !padded_) {
      *out++ = c;
    } else if (c == '=') {
      padded_ = true;
    } else if (c != '\n' && c != '\r') {
      valid_ = false;
    }
  }
  digits_ += static_cast<size_t>(out - start);
  buffer.commit(out);
}

bool Relay::finish(Buffer& buffer) const {
  if (digits_ % 4 > 1) buffer.append(digits_ % 4 == 2 ? "==" : "=");
  return valid_ && digits_ % 4 != 1;
}

}  // namespace keel::base64
