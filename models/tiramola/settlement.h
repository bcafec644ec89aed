/* mid_point's two groups, followed from visit to visit in about √n steps. Members far from the
 * pivot are settled in their group, and summed up once. */
#pragma once

#include "models/tiramola/criteria.h"

typedef struct Settlement Settlement;

/* It holds for as long as a Watch does. */
Settlement *settlement_create(const Splitter *splitter);
void settlement_destroy(Settlement *settlement); /* may be NULL */

/* True only if mid_point is certain to find no split. */
bool settlement_rules_out(Settlement *self, Splitter *splitter, LeafSample *sample,
                          const Scoring *scoring);
