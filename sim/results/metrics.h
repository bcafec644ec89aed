/* What can be compared: the columns of `results`, and two metrics that follow from the reward. */
#pragma once

#include "base/table.h"

/* They need a policy of the model `clairvoyant`, and the score one of `static` too. */
extern const Column regret_metric, score_metric;

/* NULL, with the nearest name in the error, if there is no such metric. */
const Column *metric_find(const char *name, Error *error);
