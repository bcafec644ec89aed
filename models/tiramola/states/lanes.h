/* Four metrics at a time. Each lane does plain IEEE arithmetic, so every CPU gets the same bits. */
#pragma once

#include <stdint.h>

enum { LANES = 4 };

typedef double Lanes __attribute__((vector_size(LANES * 8), aligned(8), may_alias));
typedef int32_t IntLanes __attribute__((vector_size(LANES * 4), aligned(4), may_alias));
typedef int64_t MaskLanes __attribute__((vector_size(LANES * 8))); /* what comparing Lanes gives */

#define LANES_AT(pointer) (*(Lanes *)(pointer))
#define INT_LANES_AT(pointer) (*(IntLanes *)(pointer))

/* -1 where a comparison of Lanes holds, and 0 elsewhere. */
#define WHERE(comparison) __builtin_convertvector(comparison, IntLanes)

/* Compiles a function twice, and lets the loader pick for the CPU. */
#if defined(__x86_64__) && !defined(__SANITIZE_THREAD__) && !defined(__clang__)
#define VECTORISED __attribute__((target_clones("avx2", "default")))
#else
#define VECTORISED
#endif
