/* Noise and bursts: random factors by which each replication multiplies its load. */
#pragma once

#include "sim/core/distribution.h"
#include "sim/load/load.h"
#include "sim/load/series.h"

enum { MOST_NOISE_STEPS = 10000000, MOST_BURSTS = 1000000 }; /* in a run */
enum { MOST_OVERLAP = 100 }; /* the bursts that last at one time, on average */

typedef struct {
    double sd; /* 0 without noise */
    Time correlation;
} Noise;

typedef struct {
    Time every; /* 0 without bursts */
    Distribution factor, duration;
} Bursts;

/* None when zeroed. */
typedef struct {
    Noise noise;
    Bursts bursts;
} Variation;

extern const Setting variation_settings[];

static inline bool variation_has_chance(const Variation *variation)
{
    return variation->noise.sd > 0 || variation->bursts.every > 0;
}

/* As load_mean_factor() and load_check_draw(). */
double variation_mean(const Variation *variation);
bool variation_check(const Variation *variation, Time length, Error *error);

typedef struct Factors Factors;

const Factors *factors_draw(const Variation *variation, Seed seed, DrawnSpan span, Arena *arena);

/* The product of the factors, as `rate`, and when it next changes. It holds after the span. */
Interval factors_at(const Factors *factors, Time time);
