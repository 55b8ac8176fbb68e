// WASM SIMD, which SIMDe also provides natively: sanitizers and fuzzers run the kernels that ship.
#pragma once

#ifdef __wasm_simd128__
#include <wasm_simd128.h>
#else
#define SIMDE_ENABLE_NATIVE_ALIASES
#include <simde/wasm/simd128.h>
#endif

#include <cstddef>
#include <cstdint>

// For the few small functions that each message calls dozens of times. A call costs more in WASM than
// natively.
#ifdef __OPTIMIZE_SIZE__
#define KEEL_HOT_INLINE inline
#else
#define KEEL_HOT_INLINE [[gnu::always_inline]] inline
#endif

namespace keel::simd {

using Vector = v128_t;
constexpr std::ptrdiff_t width = 16;

inline Vector load(const void* from) { return wasm_v128_load(from); }
inline void store(void* to, Vector bytes) { wasm_v128_store(to, bytes); }
inline Vector splat(unsigned byte) { return wasm_i8x16_splat(static_cast<int8_t>(byte)); }
inline Vector equal(Vector bytes, unsigned char byte) { return wasm_i8x16_eq(bytes, splat(byte)); }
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

}  // namespace keel::simd
