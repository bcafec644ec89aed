/* Where to split a leaf. There are two families: cuts.c, info_gain.c and q_difference.c try the
 * places between neighbouring measurements and compare the scores on either side; two_groups.c
 * sorts experiences into good and bad, and compares their measurements. */
#pragma once

#include "models/tiramola/settings.h"
#include "models/tiramola/split/ks_bound.h"
#include "models/tiramola/split/scoring.h"

/* The Sums of every column over a group of rows, in group_size() bytes: the count, then the
 * origins, sums and squares. Empty when the count is 0. */
typedef struct {
    double count;
    double cells[];
} RowGroup;

/* With S the sum of the centred weights below a cut, and Q that of their squares, the cut's
 * statistic is above `to_beat` only if sum * S² + squares * Q > bound. */
typedef struct {
    double *sum, *squares, *bound; /* by cut */
} CutBounds;

/* An engine's means of finding splits: its stored observations, and room to work in. */
typedef struct {
    const TiramolaSettings *settings;
    RowStore rows;
    BestSplit best_split;
    RowGroup *pair[2];
    KsBound ks_bound;

    /* Each has room for a sample of `room` members, and one more. */
    Arena scratch; /* holds them */
    size_t room;
    double *scores;   /* by member */
    uint8_t *actions; /* the same, for q-value_difference */
    int16_t *groups;
    int *grouped_rows; /* twice as many, for mid_point */
    double *weights;
    IndexedValue *by_measurement, *by_score;
    Sums *from_rank; /* of the scores from each rank upwards */
    CutBounds cut_bounds;
    double *gap_scales; /* by cut, for Kolmogorov's test */
    double *entropies;  /* i log i */
} Splitter;

void splitter_init(Splitter *splitter, const TiramolaSettings *settings);
void splitter_free(Splitter *splitter);

void splitter_grow(Splitter *splitter, size_t members);

/* Makes room for a sample of this size. What the arrays held is lost. */
static inline void splitter_reserve(Splitter *splitter, size_t members)
{
    if (members > splitter->room)
        splitter_grow(splitter, members);
}

/* Makes room for a sample, and fills `scores`. */
void splitter_score(Splitter *splitter, const LeafSample *sample, const Scoring *scoring);

/* Fills `from_rank` from `first`, which is above 0, to `last`. */
void splitter_sum_from_ranks(Splitter *splitter, RankedColumn column, size_t first, size_t last,
                             size_t count);

static inline size_t group_size(int width)
{
    return sizeof(RowGroup) + 3 * width * sizeof(double);
}

void group_add(RowGroup *group, const double *row, int width);

bool column_varies(const RowGroup *low, const RowGroup *high, int column, int width);

/* False if all the rows of both groups have the same measurements. */
bool groups_vary(const Splitter *splitter, const RowGroup *low, const RowGroup *high);

/* The rank test of one column, which it leaves in `by_measurement`. `groups` must be filled. */
TestStatistic rank_groups(Splitter *splitter, const RowGroup *low, const RowGroup *high,
                          LeafSample *sample, int column);

/* Tests the two groups' measurements against each other, and splits between the means of the most
 * significant metric. A rank test also needs their members in `sample`, and `groups` filled. */
bool split_between_groups(Splitter *splitter, const RowGroup *low, const RowGroup *high,
                          LeafSample *sample, Split *split);

/* MDP-DT's attempt on a leaf. Returns whether to split. */
bool split_by_criterion(Splitter *splitter, LeafSample *sample, const Scoring *scoring,
                        int best_action, Split *split);

/* The same for each criterion. All but the first need `scores` filled. */
bool split_at_mid_point(Splitter *splitter, LeafSample *sample, const Scoring *scoring,
                        Split *split);
bool split_by_info_gain(Splitter *splitter, LeafSample *sample, double pivot, Split *split);
bool split_by_q_difference(Splitter *splitter, LeafSample *sample, int best_action, Split *split);

/* any_point, median_point and max_point. */
bool split_at_cut(Splitter *splitter, LeafSample *sample, Split *split);

/* Of a cut that is to be tested. A t-test needs two. */
static inline size_t fewest_on_a_side(const TiramolaSettings *settings)
{
    bool too_few = settings->min_measurements < 2 && !test_uses_ranks(settings->stat_test);
    return too_few ? 2 : settings->min_measurements;
}

/* Cut c of a sorted sample leaves its first c members below. */
static inline bool cut_parts_ties(RankedColumn column, size_t cut)
{
    return measurement_at(column, cut - 1) == measurement_at(column, cut);
}

static inline Split split_of_cut(RankedColumn column, size_t cut)
{
    return (Split){column.number,
                   threshold_between(measurement_at(column, cut - 1), measurement_at(column, cut))};
}
