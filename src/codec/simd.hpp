// WASM SIMD, which SIMDe also provides natively: sanitizers and fuzzers run the kernels that ship.
#pragma once

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#else
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/wasm/simd128.h>
#endif

#include <bit>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>

#include "codec/heat.hpp"

namespace keel::simd {

using Vector = v128_t;
constexpr std::ptrdiff_t width = 16;

inline Vector load(const void* from) { return wasm_v128_load(from); }
inline void store(void* to, Vector bytes) { wasm_v128_store(to, bytes); }
inline Vector splat(unsigned byte) { return wasm_i8x16_splat(static_cast<int8_t>(byte)); }
inline Vector equal(Vector bytes, unsigned char byte) { return wasm_i8x16_eq(bytes, splat(byte)); }
inline Vector at_most(Vector bytes, unsigned char byte) { return wasm_u8x16_le(bytes, splat(byte)); }
inline Vector either(Vector a, Vector b) { return wasm_v128_or(a, b); }
inline Vector both(Vector a, Vector b) { return wasm_v128_and(a, b); }

/// A constant for a hot loop. V8 would build a literal vector anew at each turn, from two scalars; one that
/// it cannot see through stays in a register.
inline Vector pinned(Vector constant) {
  const volatile Vector opaque = constant;
  return opaque;
}
inline Vector pinned_byte(unsigned byte) { return pinned(splat(byte)); }

/// The top bit of each lane, with the first lane lowest.
inline uint32_t mask(Vector lanes) { return wasm_i8x16_bitmask(lanes); }

/// The first byte from `at` in whose lane `test` is true, or `end`. The text starts at `begin`: its last
/// vector overlaps the one before, so that no load passes the end, and only a very short text goes by bytes.
template <typename Test>
KEEL_HOT_INLINE const char* find(const char* begin, const char* at, const char* end, Test test) {
  for (; end - at >= width; at += width) {
    if (const uint32_t found = mask(test(load(at)))) return at + std::countr_zero(found);
  }
  if (end - begin >= width)
    return at + std::countr_zero((mask(test(load(end - width))) | 1U << width) >> (width - (end - at)));
  while (at < end && mask(test(wasm_v128_load8_splat(at))) == 0) ++at;
  return at;
}

/// The same as an offset into `text`, from the offset `at`.
template <typename Test>
KEEL_HOT_INLINE size_t find(std::string_view text, size_t at, Test test) {
  const char* begin = std::to_address(text.begin());
  return static_cast<size_t>(find(begin, begin + at, begin + text.size(), test) - begin);
}

/// The offset of the first of the `wanted` bytes from `at`, or the size of `text`.
template <char... wanted>
KEEL_HOT_INLINE size_t find_any(std::string_view text, size_t at) {
  return find(text, at, [](Vector bytes) {
    Vector found = splat(0);
    ((found = either(found, equal(bytes, wanted))), ...);
    return found;
  });
}

}  // namespace keel::simd
