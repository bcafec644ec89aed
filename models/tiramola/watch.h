/* Under a steady load a leaf can gather experiences for ever without splitting, and scanning them
 * all at every step would take quadratic time. A Watch keeps what it has seen of a large sample,
 * and from that can usually tell that an attempt would fail. It never changes a decision.
 *
 * Its means are in kinds.h, settlement.h and leeway.h. */
#pragma once

#include "models/tiramola/criteria.h"

typedef struct Watch Watch;

/* A watch holds until its sample loses members, or the leaf in which one of them ends changes. */
Watch *watch_create(const Splitter *splitter);
void watch_destroy(Watch *watch); /* may be NULL */

/* True only if the criterion is certain to find no split. */
bool watch_rules_out(Watch *watch, Splitter *splitter, LeafSample *sample, const Scoring *scoring);
