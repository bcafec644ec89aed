#include "sim/core/random.h"

#include <string.h>

Seed seed_of_replication(uint64_t study_seed, int replication)
{
    return seed_numbered(seed_numbered((Seed){0}, study_seed), (uint64_t)replication);
}

Seed seed_named(Seed parent, const char *name)
{
    return seed_numbered(parent, digest_of(name, strlen(name)).low);
}

static void gsl_set(void *state, unsigned long seed)
{
    *(Stream *)state = stream_of(seed_numbered((Seed){0}, seed));
}

/* 32 bits, because GSL's ziggurat is quickest with a generator of that range. */
static unsigned long gsl_bits(void *state)
{
    return stream_bits(state) >> 32U;
}

static double gsl_uniform(void *state)
{
    return stream_uniform(state);
}

const gsl_rng_type stream_gsl_type = {
    "tirasim", UINT32_MAX, 0, sizeof(Stream), gsl_set, gsl_bits, gsl_uniform,
};
