/* Named random streams.
 *
 * A Seed is a place in a tree: the study's seed, then the replication, then a name for each source
 * of chance, then numbers such as the VM and the reading. A branch depends only on its path, so
 * drawing from one never disturbs another, and every policy meets the same world. */
#pragma once

#include "base/digest.h"

#include <gsl/gsl_rng.h>

typedef struct {
    uint64_t bits;
} Seed;

Seed seed_of_replication(uint64_t study_seed, int replication);
Seed seed_named(Seed parent, const char *name);

static inline Seed seed_numbered(Seed parent, uint64_t number)
{
    return (Seed){mix64(parent.bits + (number + 1) * 0xD1B54A32D192ED03U)};
}

/* SplitMix64 (Steele, Lea and Flood, 2014). Starting a stream costs nothing. */
typedef struct {
    uint64_t state;
} Stream;

static inline Stream stream_of(Seed seed)
{
    return (Stream){seed.bits};
}

static inline uint64_t stream_bits(Stream *stream)
{
    return mix64(stream->state += 0x9E3779B97F4A7C15U);
}

/* In [0, 1). */
static inline double stream_uniform(Stream *stream)
{
    return (double)(int64_t)(stream_bits(stream) >> 11U) * 0x1p-53;
}

/* From 0 to count - 1. */
static inline uint32_t stream_below(Stream *stream, uint32_t count)
{
    return (uint32_t)(((unsigned __int128)stream_bits(stream) * count) >> 64U);
}

extern const gsl_rng_type stream_gsl_type;

/* The stream as a GSL generator: gsl_ran_gamma(STREAM_GSL(&stream), shape, scale). */
#define STREAM_GSL(stream) (&(gsl_rng){&stream_gsl_type, (stream)})
