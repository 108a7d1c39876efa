#pragma once

// Marks a function whose loops fill SIMD lanes. The loader picks the widest version that the processor has.
// All give the same bits.
#if !defined(__x86_64__) || !defined(__gnu_linux__)
#define OPWEAVE_SIMD_CLONES [[gnu::flatten]]
#elif defined(__clang__)  // It refuses to flatten a function that has clones.
#define OPWEAVE_SIMD_CLONES __attribute__((target_clones("avx512f", "avx2", "default")))
#else
#define OPWEAVE_SIMD_CLONES __attribute__((flatten, target_clones("avx512f", "avx2", "default")))
#endif
