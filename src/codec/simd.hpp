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

namespace keel::simd {

using Vector = v128_t;
constexpr std::ptrdiff_t width = 16;

inline Vector load(const void* from) { return wasm_v128_load(from); }
inline void store(void* to, Vector bytes) { wasm_v128_store(to, bytes); }
inline Vector splat(unsigned byte) { return wasm_i8x16_splat(static_cast<int8_t>(byte)); }
inline Vector equal(Vector bytes, unsigned char byte) { return wasm_i8x16_eq(bytes, splat(byte)); }
inline Vector either(Vector a, Vector b) { return wasm_v128_or(a, b); }
inline Vector both(Vector a, Vector b) { return wasm_v128_and(a, b); }

/// The top bit of each lane, with the first lane lowest.
inline uint32_t mask(Vector lanes) { return wasm_i8x16_bitmask(lanes); }

}  // namespace keel::simd
