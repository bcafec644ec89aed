/* Random variates in batches, for what is drawn once for each request. They have single precision,
 * and tails that are right down to a probability of about 1e-9. Anything rarer should use GSL. */
#pragma once

#include "sim/core/distribution.h"
#include "sim/core/vectors.h"

enum { VARIATE_BATCH = 512, VARIATE_LANES = 16 };

typedef struct {
    VectorPath path; /* the widest, unless changed; it makes no difference to the values */

    /* Private. */
    uint32_t state[4][VARIATE_LANES];
    DistributionKind kind;
    float location, scale, shape;
} Variates;

/* A stream with the shape of `distribution` and a mean of 1. */
Variates variates_of(const Distribution *distribution, Seed seed);

void variates_draw(Variates *variates, float batch[VARIATE_BATCH]);

/* Uniform bits, whatever the stream's distribution. */
void variates_draw_bits(Variates *variates, uint32_t batch[VARIATE_BATCH]);

VECTOR_FUNCTION(variates_draw, Variates *restrict variates, float *restrict values);
VECTOR_FUNCTION(variates_draw_bits, Variates *restrict variates, uint32_t *restrict bits);
