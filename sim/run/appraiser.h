/* What each size of a cluster earns under a demand, by the steady state of control.reward. */
#pragma once

#include "sim/run/world.h"

typedef struct {
    double reward;
    double growth_cost; /* reward-seconds lost in growing to this size from the one below */
} Worth;

typedef struct Appraiser Appraiser;

Appraiser *appraiser_create(const World *world);
void appraiser_destroy(Appraiser *appraiser);

/* By size from the least, and valid until the next call. A demand within 0.2% of an earlier one,
 * in its rate and its share of reads, may get the same answer. */
const Worth *appraise(Appraiser *appraiser, Demand demand);
