/* A scan of all the cuts of a sample, summed up by range, from which a Margin starts.
 *
 * Each test divides a difference between the two sides by its standard error: the difference of the
 * mean scores, U as a share of all pairs, or Kolmogorov's D. */
#pragma once

#include "models/tiramola/split/criteria.h"

/* The members that have come since the scan. A member's influence, over the size of the side that
 * it joins, is the most that it can add to the difference. */
typedef struct {
    double count, influence;
} NewMembers;

/* Neighbouring cuts of one column, that left from `fewest` to `most` members on their smaller side.
 * A range with a `fewest` of 0 has those that were too near either end to be tried. */
typedef struct {
    int column;
    double fewest, most;
    double low, high;   /* only a measurement outside these can join a smaller side */
    double root, error; /* of the highest statistic, and of the lowest variance */
    NewMembers near;    /* those with such a measurement; none at first */
} CutRange;

typedef ARRAY(CutRange) CutRanges;

/* Sizes that grow by half, for a bound that is to be good at every scale. */
static inline size_t next_size(size_t size)
{
    return size + size / 2 + 1;
}

/* The sample must be ranked and scored, and for a rank test be in `by_score`. The ranges cover
 * every cut that the criterion may try until `most_new` members have come. */
CutRanges cut_ranges_scan(Arena *arena, Splitter *splitter, const LeafSample *sample,
                          size_t most_new);
