/* The build compiles each file named *_loops.c once for each set of vector instructions, and the
 * program picks a set at run time. Contraction is forbidden, so every path gives the same bits. */
#pragma once

typedef enum { VECTORS_PORTABLE, VECTORS_AVX2, VECTORS_AVX512, VECTOR_PATH_COUNT } VectorPath;

/* Declares each path's copy of a function, and `function_paths`, which VectorPath indexes. */
#define VECTOR_FUNCTION(function, ...)                                                             \
    void function##_portable(__VA_ARGS__), function##_avx2(__VA_ARGS__),                           \
        function##_avx512(__VA_ARGS__);                                                            \
    static void (*const function##_paths[VECTOR_PATH_COUNT])(__VA_ARGS__) = {                      \
        function##_portable, function##_avx2, function##_avx512}

/* The name of the copy that is being compiled. */
#if defined(COMPILING_AVX512)
#define THIS_PATH(function) function##_avx512
#elif defined(COMPILING_AVX2)
#define THIS_PATH(function) function##_avx2
#else
#define THIS_PATH(function) function##_portable
#endif

/* For the parts of a loop, so that its constants reach them and its values stay in registers. */
#define VECTOR_INLINE static inline __attribute__((always_inline))

/* A loop over registers, whose length is a constant once inlined. Clang needs no hint, and would
 * act on it too early. */
#if defined(__clang__)
#define FOR_UNROLLED for
#else
#define FOR_UNROLLED _Pragma("GCC unroll 64") for
#endif

/* A loop in which no step touches what another writes, though the compiler cannot prove it. */
#if defined(__clang__)
#define FOR_INDEPENDENT _Pragma("clang loop vectorize(assume_safety) interleave_count(1)") for
#else
#define FOR_INDEPENDENT _Pragma("GCC ivdep") for
#endif

/* The widest path that this CPU can run. */
static inline VectorPath vector_path(void)
{
#if defined(__x86_64__)
    if (__builtin_cpu_supports("avx512vl") && __builtin_cpu_supports("avx512dq"))
        return VECTORS_AVX512;
    if (__builtin_cpu_supports("avx2"))
        return VECTORS_AVX2;
#endif
    return VECTORS_PORTABLE;
}
