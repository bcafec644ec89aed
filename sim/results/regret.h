/* Regret and score, which measure a reward against the clairvoyant's and the best fixed size's. */
#pragma once

#include "sim/results/metrics.h"
#include "sim/results/samples.h"

/* Turns the rewards that stand in the place of one of them into that metric. */
void samples_derive(Samples *samples, size_t metric);
