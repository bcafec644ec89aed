/* Regret and score, which measure a reward against the clairvoyant's and the best fixed size's. */
#pragma once

#include "sim/results/metrics.h"
#include "sim/results/samples.h"

static inline bool follows_reward(const Column *metric)
{
    return metric == &regret_metric || metric == &score_metric;
}

/* Whether a study has the policies that a metric needs. */
bool metric_offered(const Revision *revision, const Column *metric, Error *error);

/* Turns the rewards that stand in the place of such a metric into the metric. */
void samples_derive(Samples *samples, size_t metric);
