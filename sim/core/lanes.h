/* Vectors of doubles, in the instructions of the path that is being compiled (see vectors.h). */
#pragma once

#include "base/extremes.h"
#include "sim/core/vectors.h"

#include <stdint.h>

#if defined(__x86_64__)
#include <immintrin.h>
#endif

/* Shuffles number the lanes of their second operand after those of the first. */
#if defined(__AVX512F__)
enum { LANES = 8 };
#define LANES_SHIFTED 1, 2, 3, 4, 5, 6, 7, 8
#elif defined(__AVX2__)
enum { LANES = 4 };
#define LANES_SHIFTED 1, 2, 3, 4
#else
enum { LANES = 2 };
#define LANES_SHIFTED 1, 2
#endif

/* These may point into any array of doubles. */
#define VECTOR_OF(count)                                                                           \
    __attribute__((vector_size((count) * sizeof(double)), aligned(sizeof(double))))
typedef double Pair VECTOR_OF(2);
typedef double Lanes VECTOR_OF(LANES); /* a whole register */

VECTOR_INLINE Pair pair_of(double value)
{
    return (Pair){value, value};
}

VECTOR_INLINE Pair pair_lesser(Pair a, Pair b)
{
#if defined(__x86_64__)
    return _mm_min_pd(a, b);
#else
    return (Pair){lesser(a[0], b[0]), lesser(a[1], b[1])};
#endif
}

VECTOR_INLINE Pair pair_greater(Pair a, Pair b)
{
#if defined(__x86_64__)
    return _mm_max_pd(a, b);
#else
    return (Pair){greater(a[0], b[0]), greater(a[1], b[1])};
#endif
}

/* `a <= b ? values : 0`, which as plain C would become a jump. */
VECTOR_INLINE Pair pair_if_at_most(Pair a, Pair b, Pair values)
{
#if defined(__AVX512VL__)
    return _mm_maskz_mov_pd(_mm_cmp_pd_mask(a, b, _CMP_LE_OS), values);
#else
    typedef int64_t Bits VECTOR_OF(2);
    return (Pair)((Bits)values & (a <= b));
#endif
}

/* `sum + pair_if_at_most(a, b, values)` */
VECTOR_INLINE Pair pair_add_if_at_most(Pair a, Pair b, Pair sum, Pair values)
{
#if defined(__AVX512VL__)
    return _mm_mask_add_pd(sum, _mm_cmp_pd_mask(a, b, _CMP_LE_OS), sum, values);
#else
    return sum + pair_if_at_most(a, b, values);
#endif
}

VECTOR_INLINE Lanes lanes_of(double value)
{
    return value - (Lanes){0};
}

VECTOR_INLINE Lanes lanes_lesser(Lanes a, Lanes b)
{
#if defined(__AVX512F__)
    return _mm512_min_pd(a, b);
#elif defined(__AVX2__)
    return _mm256_min_pd(a, b);
#else
    return pair_lesser(a, b);
#endif
}

VECTOR_INLINE Lanes lanes_greater(Lanes a, Lanes b)
{
#if defined(__AVX512F__)
    return _mm512_max_pd(a, b);
#elif defined(__AVX2__)
    return _mm256_max_pd(a, b);
#else
    return pair_greater(a, b);
#endif
}

/* Drops the first lane, and takes the first of `next` as the last. */
VECTOR_INLINE Lanes lanes_shifted(Lanes lanes, Lanes next)
{
#if defined(__clang__)
    return __builtin_shufflevector(lanes, next, LANES_SHIFTED);
#else /* which has that only from GCC 12 */
    typedef int64_t Indices VECTOR_OF(LANES);
    return __builtin_shuffle(lanes, next, (Indices){LANES_SHIFTED});
#endif
}

/* For a part of a rising sequence, in which the values `behind` follow those in `lanes`: what it
 * becomes when the sequence loses its first value and takes in `value`, which is no less. */
VECTOR_INLINE Lanes lanes_taking(Lanes lanes, Lanes behind, double value)
{
    return lanes_lesser(lanes_greater(lanes, lanes_of(value)), behind);
}
