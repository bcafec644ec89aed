/* One C source, compiled for each set of vector instructions and chosen at run time.
 *
 * The loops are plain C, and the build forbids contraction, so every path gives the same bits. */
#pragma once

typedef enum { VECTORS_PORTABLE, VECTORS_AVX2, VECTORS_AVX512, VECTOR_PATH_COUNT } VectorPath;

/* For whatever a vector path calls, so that it is compiled with that path's instructions. */
#define VECTOR_INLINE static inline __attribute__((always_inline))

#if defined(__x86_64__)
#define VECTOR_TARGET(features) __attribute__((target(features)))
#else
#define VECTOR_TARGET(features)
#endif

#define VECTOR_PATH(name, which, function, parameters, ...)                                        \
    static void function##_##name parameters                                                       \
    {                                                                                              \
        __attribute__((unused)) const VectorPath path = which;                                     \
        function(__VA_ARGS__);                                                                     \
    }

/* Defines `function_paths`, indexed by VectorPath, for a VECTOR_INLINE void function. The arguments
 * that follow the parameters may include the constant `path`. */
#define VECTOR_PATHS(function, parameters, ...)                                                    \
    VECTOR_PATH(portable, VECTORS_PORTABLE, function, parameters, __VA_ARGS__)                     \
    VECTOR_TARGET("avx2")                                                                          \
    VECTOR_PATH(avx2, VECTORS_AVX2, function, parameters, __VA_ARGS__)                             \
    VECTOR_TARGET("avx512f,avx512vl,avx512dq")                                                     \
    VECTOR_PATH(avx512, VECTORS_AVX512, function, parameters, __VA_ARGS__)                         \
    static __typeof__(&function##_portable) const function##_paths[VECTOR_PATH_COUNT] = {          \
        function##_portable, function##_avx2, function##_avx512}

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
