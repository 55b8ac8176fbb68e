// How much of the module's size a function's speed is worth. Size is also start-up: a runtime compiles each
// function when it is first called, with all that has been inlined into it.
#pragma once

// For the few small functions that each message calls dozens of times. A call costs more in WASM than
// natively. And for their loops over a constant table, whose entries then become part of the code.
#ifdef __OPTIMIZE_SIZE__
#define KEEL_HOT_INLINE inline
#define KEEL_UNROLL
#else
#define KEEL_HOT_INLINE [[gnu::always_inline]] inline
#define KEEL_UNROLL _Pragma("clang loop unroll(full)")
#endif

// In a file that is compiled for speed, these two are compiled for size and kept out of their callers. The
// first is for what only some kinds of request reach, and the second for refusals and other rare events.
#define KEEL_WARM [[gnu::noinline, clang::minsize]]
#define KEEL_COLD [[gnu::cold, gnu::noinline, clang::minsize]]
