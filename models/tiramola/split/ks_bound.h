/* An upper bound on Kolmogorov's D between the two sides of a cut that moves up through a sample.
 * It knows only how many members of each strip of scores are below the cut, and so takes about √n
 * steps where D itself takes n. Its gaps are D times the sizes of both sides. */
#pragma once

#include "base/arena.h"
#include "models/tiramola/split/sample.h"

/* Each lane has a run of neighbouring strips, and the arrays by strip are laid out to suit. */
typedef struct {
    size_t members, strips, largest_strip;
    size_t cut; /* the members below it */
    double gap; /* at least its gap */
    int *strip_of_member;
    float *sizes, *below; /* by strip */
} KsBound;

/* With room in the arena for samples of up to this size. */
KsBound ks_bound_for(Arena *arena, size_t members);

/* `by_score` is the sample in order of score. */
void ks_bound_prepare(KsBound *bound, const IndexedValue *by_score, size_t members);

/* Puts the cut below every member. */
void ks_bound_rewind(KsBound *bound);

/* Moves the cut up to `cut` of a column, and returns at least its gap. Each member between this cut
 * and another adds at most `members` to the gap of that. */
double ks_bound_gap_at(KsBound *bound, RankedColumn column, size_t cut);

/* Between two cuts, no gap exceeds the wider of theirs by more than this for each member between.
 */
static inline double ks_bound_per_member(const KsBound *bound)
{
    return (double)bound->members / 4;
}
