/* Each test divides a difference between the two sides by its standard error: the difference of the
 * mean scores, U as a share of all pairs, or Kolmogorov's D. A scan notes both for ranges of
 * cuts. Later, bounds say how far the difference can have grown and the error shrunk. */
#include "models/tiramola/split/precheck_margin.h"

/* Of the size of a score. More than the rounding in two scores and their difference. */
#define SCORE_ROUNDING 1e-15

/* With less than this between the root of Kolmogorov's statistic and its limit, the scan would
 * cost more than it can save. */
#define LEAST_HEADROOM 0.3

/* Of one cut, or the worst of several. */
typedef struct {
    double statistic, variance;
} CutTest;

/* The members that have come since the scan. A member's influence, over the size of the side that
 * it joins, is the most that it can add to the difference. */
typedef struct {
    double count, influence;
} NewMembers;

/* The cuts of one column that left from `fewest` to `most` members on their smaller side. A range
 * with a `fewest` of 0 has those that were too near an end to be tried. */
typedef struct {
    int column;
    double fewest, most;
    double low, high;   /* only a measurement outside these can join a smaller side */
    double root, error; /* of the highest statistic, and of the lowest variance */
    NewMembers near;    /* those with such a measurement */
} CutRange;

/* A leaf in which members end, and the value that it had when the first of them was scored. */
typedef struct {
    int leaf;
    double value;
} NextLeaf;

/* While scores move against each other by less than `drift`, no member passes more than `passed`.
 */
typedef struct {
    double drift, passed;
} RankShift;

struct Margin {
    Arena *arena;
    size_t members, most_new;
    double mean, spread, largest; /* of the scores */
    NewMembers all;
    ARRAY(CutRange) ranges;
    ARRAY(NextLeaf) next_leaves;
    ARRAY(RankShift) rank_shifts; /* for a rank test, by rising drift */
};

typedef struct {
    Splitter *splitter;
    const LeafSample *sample;
    size_t count;
    double untied_share; /* for Mann-Whitney */
    RankedColumn column; /* the one in hand */
    CutTest *tests;      /* by cut, of the column in hand */
} Scan;

/* The sizes of ranges and of rank shifts. */
static size_t next_size(size_t size)
{
    return size + size / 2 + 1;
}

static void run_t_tests(const Scan *scan, size_t first)
{
    Splitter *splitter = scan->splitter;
    splitter_sum_from_ranks(splitter, scan->column, first, scan->count - first, scan->count);
    Sums below = {0};
    for (size_t cut = 1; cut <= scan->count - first; cut++) {
        sums_add(&below, splitter->scores[member_at(scan->column, cut - 1)]);
        if (cut < first)
            continue;
        const Sums *above = &splitter->from_rank[cut];
        double difference = sums_difference(&below, above);
        double variance = t_variance(splitter->settings->stat_test, &below, above);
        scan->tests[cut] = (CutTest){difference * difference / variance, variance};
    }
}

static void run_mann_whitney(const Scan *scan, size_t first)
{
    const Splitter *splitter = scan->splitter;
    double excess = 0;
    for (size_t cut = 1; cut <= scan->count - first; cut++) {
        excess += splitter->weights[member_at(scan->column, cut - 1)];
        double below = (double)cut, above = (double)(scan->count - cut);
        double variance = mann_whitney_variance(below, above, scan->untied_share);
        double corrected = fabs(excess) + 0.5;
        scan->tests[cut] =
            (CutTest){corrected * corrected / variance, variance / (below * above * below * above)};
    }
}

/* Works out the KsBound again whenever its growth has used up a quarter of the headroom. */
static bool run_kolmogorov(const Scan *scan, size_t first)
{
    Splitter *splitter = scan->splitter;
    double limit = sqrt(splitter->settings->level.least_significant);
    double gap = 0, tolerated = 0;
    ks_bound_rewind(&splitter->ks_bound);
    for (size_t cut = first; cut <= scan->count - first; cut++) {
        double below = (double)cut, above = (double)(scan->count - cut);
        double scale = kolmogorov_scale(below, above), per_gap = scale / (below * above);
        gap += (double)scan->count;
        if (gap * per_gap > tolerated) {
            gap = ks_bound_gap_at(&splitter->ks_bound, scan->column, cut, limit / per_gap);
            double headroom = limit - gap * per_gap;
            if (headroom < LEAST_HEADROOM)
                return false;
            tolerated = limit - headroom * 3 / 4;
        }
        scan->tests[cut] = (CutTest){gap * per_gap * gap * per_gap, 1 / (scale * scale)};
    }
    return true;
}

/* Of the cuts that leave at least `first` members on each side. False if that was given up. */
static bool test_cuts(const Scan *scan, size_t first)
{
    StatTest test = scan->splitter->settings->stat_test;
    if (test == TEST_KOLMOGOROV_SMIRNOV)
        return run_kolmogorov(scan, first);
    (test == TEST_MANN_WHITNEY ? run_mann_whitney : run_t_tests)(scan, first);
    return true;
}

static CutRange range_of(const Scan *scan, size_t fewest, size_t most)
{
    return (CutRange){scan->column.number, (double)fewest, (double)most,
                      measurement_at(scan->column, most),
                      measurement_at(scan->column, scan->count - most - 1)};
}

static void add_range(Margin *margin, const Scan *scan, size_t fewest, size_t most)
{
    CutTest worst = {0, INFINITY};
    for (size_t i = 2 * fewest; i <= 2 * most + 1; i++) {
        size_t cut = i % 2 ? scan->count - i / 2 : i / 2;
        if (!cut_parts_ties(scan->column, cut))
            worst = (CutTest){greater(scan->tests[cut].statistic, worst.statistic),
                              lesser(scan->tests[cut].variance, worst.variance)};
    }
    CutRange range = range_of(scan, fewest, most);
    range.root = sqrt(worst.statistic);
    range.error = sqrt(worst.variance);
    if (worst.variance < INFINITY)
        arena_push(margin->arena, &margin->ranges, range);
}

/* The smaller side of the cut nearest the middle, or 0. */
static size_t most_even_side(RankedColumn column, size_t count)
{
    size_t side = count / 2;
    while (side > 0 && cut_parts_ties(column, side) && cut_parts_ties(column, count - side))
        side--;
    return side;
}

static bool measure_column(Margin *margin, Scan *scan, int column)
{
    Splitter *splitter = scan->splitter;
    scan->column = sample_column(scan->sample, &splitter->rows, column);
    size_t first = fewest_on_a_side(splitter->settings);
    size_t last = most_even_side(scan->column, scan->count);
    arena_push(margin->arena, &margin->ranges, range_of(scan, 0, first - 1));
    if (last < first)
        return true;
    /* The median cut of a grown sample is at least as even, less the new members. */
    if (splitter->settings->criterion == CRITERION_MEDIAN_POINT && last > first + margin->most_new)
        first = last - margin->most_new;
    if (!test_cuts(scan, first))
        return false;
    for (size_t fewest = first, next = 0; fewest <= last; fewest = next) {
        next = next_size(fewest);
        add_range(margin, scan, fewest, next <= last ? next - 1 : last);
    }
    return true;
}

/* Members that score alike keep together whatever the values are, and so pass none of each other.
 */
static void note_rank_shifts(Margin *margin, const Scan *scan, const Scoring *scoring)
{
    const IndexedValue *sorted = scan->splitter->by_score;
    const int *rows = scan->sample->rows.items;
    size_t count = scan->count;
    size_t *first_unlike = NEW_ARRAY(size_t, count); /* after each rank */
    first_unlike[count - 1] = count;
    for (size_t rank = count - 1; rank > 0; rank--) {
        bool alike = sorted[rank - 1].value == sorted[rank].value &&
                     score_alike(scoring, rows[sorted[rank - 1].member], rows[sorted[rank].member]);
        first_unlike[rank - 1] = alike ? first_unlike[rank] : rank;
    }
    for (size_t passed = 1; passed * passed < count; passed = next_size(passed)) {
        double narrowest = INFINITY;
        for (size_t rank = 0; rank + passed < count && first_unlike[rank] < count; rank++) {
            size_t end = first_unlike[rank] > rank + passed ? first_unlike[rank] : rank + passed;
            narrowest = lesser(sorted[end].value - sorted[rank].value, narrowest);
        }
        arena_push(margin->arena, &margin->rank_shifts, (RankShift){narrowest, (double)passed});
    }
    free(first_unlike);
}

static void prepare_ranks(Margin *margin, Scan *scan, LeafSample *sample, const Scoring *scoring)
{
    Splitter *splitter = scan->splitter;
    sample_sort_scores(sample, splitter->scores, splitter->by_score);
    note_rank_shifts(margin, scan, scoring);
    if (splitter->settings->stat_test == TEST_MANN_WHITNEY)
        scan->untied_share = centred_ranks(splitter->by_score, scan->count, splitter->weights);
    else
        ks_bound_prepare(&splitter->ks_bound, splitter->by_score, scan->count);
}

static void note_scores(Margin *margin, const Scan *scan, const Scoring *scoring)
{
    bool *known = NEW_ARRAY(bool, scoring->leaves);
    Sums sums = {0};
    for (size_t i = 0; i < scan->count; i++) {
        int leaf = scoring->steps[scan->sample->rows.items[i] + 1].leaf;
        if (!known[leaf])
            arena_push(margin->arena, &margin->next_leaves,
                       (NextLeaf){leaf, scoring->values[leaf]});
        known[leaf] = true;
        sums_add(&sums, scan->splitter->scores[i]);
    }
    margin->mean = sums_mean(&sums);
    margin->spread = sqrt(sums.squares);
    margin->largest = fabs(sums.origin) + margin->spread;
    free(known);
}

Margin *margin_measure(Arena *arena, Splitter *splitter, LeafSample *sample, const Scoring *scoring)
{
    const TiramolaSettings *settings = splitter->settings;
    size_t count = sample->rows.count;
    bool median = settings->criterion == CRITERION_MEDIAN_POINT;
    Margin *margin = ARENA_NEW(arena, Margin);
    *margin = (Margin){arena, count, median ? (size_t)sqrt((double)count) : count};
    Scan scan = {splitter, sample, count, .tests = NEW_ARRAY(CutTest, count)};
    splitter_score(splitter, sample, scoring);
    sample_rank(sample, &splitter->rows);
    note_scores(margin, &scan, scoring);
    if (test_uses_ranks(settings->stat_test))
        prepare_ranks(margin, &scan, sample, scoring);
    bool ok = true;
    for (int column = 0; ok && column < settings->columns.splittable; column++)
        ok = measure_column(margin, &scan, column);
    free(scan.tests);
    return ok ? margin : NULL;
}

static double measured_value(Margin *margin, const Scoring *scoring, int leaf)
{
    for (size_t i = 0; i < margin->next_leaves.count; i++)
        if (margin->next_leaves.items[i].leaf == leaf)
            return margin->next_leaves.items[i].value;
    arena_push(margin->arena, &margin->next_leaves, (NextLeaf){leaf, scoring->values[leaf]});
    return scoring->values[leaf];
}

static double influence_of(Margin *margin, StatTest test, const Scoring *scoring, int row)
{
    if (test_uses_ranks(test))
        return test == TEST_MANN_WHITNEY ? 0.5 : 1;
    const TreeStep *step = &scoring->steps[row];
    double value = measured_value(margin, scoring, step[1].leaf);
    return fabs(step->reward + scoring->discount * value - margin->mean);
}

static void add_member(Margin *margin, const double *row, double influence)
{
    margin->all = (NewMembers){margin->all.count + 1, margin->all.influence + influence};
    for (CutRange *range = margin->ranges.items;
         range < margin->ranges.items + margin->ranges.count; range++)
        if (row[range->column] < range->low || row[range->column] > range->high)
            range->near = (NewMembers){range->near.count + 1, range->near.influence + influence};
}

/* The most that two scores can have moved against each other. */
static double score_drift(const Margin *margin, const Scoring *scoring)
{
    double least = INFINITY, most = -INFINITY, largest = 0;
    for (size_t i = 0; i < margin->next_leaves.count; i++) {
        NextLeaf next = margin->next_leaves.items[i];
        double value = scoring->values[next.leaf];
        least = lesser(value - next.value, least);
        most = greater(value - next.value, most);
        largest = greater(fabs(value) + fabs(next.value), largest);
    }
    return scoring->discount * (most - least) +
           SCORE_ROUNDING * (margin->largest + margin->all.influence + largest);
}

static double most_passed(const Margin *margin, double drift)
{
    for (size_t i = 0; i < margin->rank_shifts.count; i++)
        if (drift < margin->rank_shifts.items[i].drift)
            return margin->rank_shifts.items[i].passed;
    return INFINITY;
}

/* At least the degrees of freedom of a t-test. Welch's are few where the smaller side has nearly
 * all of the variance. */
static double most_freedom(const Margin *margin, const CutRange *range, StatTest test, double drift,
                           double error)
{
    double members = (double)margin->members + margin->all.count;
    double larger_error = (margin->spread + margin->all.influence + drift * sqrt(members)) /
                          ((double)margin->members - range->most - 1);
    double share = 1 - larger_error * larger_error / (error * error);
    return test == TEST_WELCH && share > 0
               ? lesser((range->most + range->near.count - 1) / (share * share), members)
               : members;
}

/* `drift` is in scores for a t-test, and in members passed for a rank test. */
static bool range_is_safe(const Margin *margin, const CutRange *range, const TestLevel *level,
                          double drift)
{
    if (range->fewest == 0)
        return range->near.count == 0;
    double smaller = range->fewest, larger = (double)margin->members - range->most;
    double shift = test_uses_ranks(level->test) ? drift / larger : drift;
    double influence =
        range->near.influence / smaller + (margin->all.influence - range->near.influence) / larger;
    double difference = range->root * range->error + influence + shift;
    /* New members take nothing from a sum of squares, so only the larger counts shrink the error.
     */
    double growth = (1 + 2 * range->near.count / smaller) *
                    (1 + 4 * margin->all.count / (double)margin->members);
    double error = range->error / growth - shift / sqrt(smaller);
    if (!(error > 0))
        return false;
    double statistic = STATISTIC_SLACK * (difference / error) * (difference / error);
    return statistic <= level->least_significant ||
           !level_is_reached(
               level,
               (TestStatistic){statistic, most_freedom(margin, range, level->test, drift, error)});
}

bool margin_remains(Margin *margin, const Splitter *splitter, const RowList *members,
                    const Scoring *scoring)
{
    const TestLevel *level = &splitter->settings->level;
    if (members->count > margin->members + margin->most_new)
        return false;
    for (size_t i = margin->members + (size_t)margin->all.count; i < members->count; i++)
        add_member(margin, rows_at(&splitter->rows, members->items[i]),
                   influence_of(margin, level->test, scoring, members->items[i]));
    double drift = score_drift(margin, scoring);
    if (test_uses_ranks(level->test))
        drift = most_passed(margin, drift);
    for (size_t i = 0; i < margin->ranges.count; i++)
        if (!range_is_safe(margin, &margin->ranges.items[i], level, drift))
            return false;
    return true;
}
