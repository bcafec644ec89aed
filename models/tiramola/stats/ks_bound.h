/* An upper bound on Kolmogorov's D between the two sides of a cut that moves up through a sample.
 * It knows only how many members of each band of scores are below the cut, and so takes about √n
 * steps where D itself takes n. Its gaps are D times the sizes of both sides. */
#pragma once

#include "base/arena.h"
#include "models/tiramola/split/sample.h"

/* Each band is made of a few strips. */
typedef struct {
    size_t members, strip_size, bands;
    size_t cut; /* the members below it */
    int *strip_of_member;
    int *below_by_strip, *below_by_band;
} KsBound;

/* With room in the arena for samples of up to this size. */
KsBound ks_bound_for(Arena *arena, size_t members);

/* `by_score` is the sample in order of score. */
void ks_bound_prepare(KsBound *bound, const IndexedValue *by_score, size_t members);

/* Puts the cut below every member. */
void ks_bound_rewind(KsBound *bound);

/* Moves the cut up to `cut` of the sorted sample, and returns at least its gap. The bound is tight
 * where it comes near `limit`. Each further member that the cut passes adds at most `members`. */
double ks_bound_gap_at(KsBound *bound, RankedColumn column, size_t cut, double limit);
