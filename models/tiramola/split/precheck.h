/* Under a steady load a leaf can gather experiences for ever without splitting, and scanning them
 * all at every step would take quadratic time. A Precheck keeps what it has seen of a large sample,
 * and from that can usually tell that an attempt would fail. It never changes a decision.
 *
 * Its three methods are in the other precheck_*.h files. They bring a visit to a leaf of n
 * experiences down to about √n steps, or to a constant if the measurements take few values. Ranking
 * scores is the hard case: an update of one value reorders a share of the n scores, so a bound must
 * assume that every swap favours a split. */
#pragma once

#include "models/tiramola/split/criteria.h"

typedef struct Precheck Precheck;

/* A precheck holds until its sample loses members, or the leaf in which one of them ends changes.
 */
Precheck *precheck_create(const Splitter *splitter);
void precheck_destroy(Precheck *precheck); /* may be NULL */

/* True only if the criterion is certain to find no split. */
bool precheck_rules_out(Precheck *precheck, Splitter *splitter, LeafSample *sample,
                        const Scoring *scoring);
