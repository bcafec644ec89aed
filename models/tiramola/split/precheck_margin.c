/* Each test divides a difference between the two sides by its standard error: the difference of the
 * mean scores, U as a share of all pairs, or Kolmogorov's D. A scan notes both for ranges of
 * cuts. Later, bounds say how far the difference can have grown and the error shrunk. */
#include "models/tiramola/split/precheck_margin.h"

/* Of the size of a score. More than the rounding in two scores and their difference. */
#define SCORE_ROUNDING 1e-15

/* How loose the scan leaves its bounds on the root of Kolmogorov's statistic: up to this share of
 * the limit, or by this share of what is left below the limit, whichever is more. */
#define AIMED_SHARE 0.62
#define ADDED_SHARE 0.2

/* Of one cut, or the worst of several. */
typedef struct {
    double statistic, variance;
} CutTest;

static const CutTest no_test = {0, INFINITY};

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

/* The cuts of one column, from the lowest upwards. */
typedef struct {
    RankedColumn column;
    size_t cut;    /* the last one passed */
    Sums below;    /* for a t-test */
    double excess; /* for Mann-Whitney */
} Walk;

typedef struct {
    Splitter *splitter;
    const LeafSample *sample;
    size_t count;
    double untied_share; /* for Mann-Whitney */
    Walk walk;
} Scan;

/* The sizes of ranges and of rank shifts. */
static size_t next_size(size_t size)
{
    return size + size / 2 + 1;
}

static inline void note_test(CutTest *worst, RankedColumn column, size_t cut, CutTest test)
{
    if ((test.statistic > worst->statistic || test.variance < worst->variance) &&
        !cut_parts_ties(column, cut))
        *worst = (CutTest){greater(test.statistic, worst->statistic),
                           lesser(test.variance, worst->variance)};
}

static CutTest run_t_tests(Scan *scan, size_t first, size_t last)
{
    CutTest worst = no_test;
    const Splitter *splitter = scan->splitter;
    Walk walk = scan->walk;
    while (walk.cut < last) {
        sums_add(&walk.below, splitter->scores[member_at(walk.column, walk.cut++)]);
        if (walk.cut < first)
            continue;
        const Sums *above = &splitter->from_rank[walk.cut];
        double difference = sums_difference(&walk.below, above);
        double variance = t_variance(splitter->settings->stat_test, &walk.below, above);
        note_test(&worst, walk.column, walk.cut,
                  (CutTest){difference * difference / variance, variance});
    }
    scan->walk = walk;
    return worst;
}

static CutTest run_mann_whitney(Scan *scan, size_t first, size_t last)
{
    CutTest worst = no_test;
    Walk walk = scan->walk;
    double variance_per_pair =
        mann_whitney_variance(1, (double)scan->count - 1, scan->untied_share) /
        ((double)scan->count - 1);
    while (walk.cut < last) {
        walk.excess += scan->splitter->weights[member_at(walk.column, walk.cut++)];
        if (walk.cut < first)
            continue;
        double per_pair = 1 / (double)(int64_t)(walk.cut * (scan->count - walk.cut));
        double corrected = fabs(walk.excess) + 0.5;
        note_test(&worst, walk.column, walk.cut,
                  (CutTest){corrected * corrected * per_pair / variance_per_pair,
                            variance_per_pair * per_pair});
    }
    scan->walk = walk;
    return worst;
}

static double kolmogorov_scale_at(const Scan *scan, size_t cut)
{
    return kolmogorov_scale((double)cut, (double)(scan->count - cut));
}

/* Kolmogorov's root for each unit of gap. */
static double root_per_gap(const Scan *scan, size_t cut)
{
    return kolmogorov_scale_at(scan, cut) / (double)(cut * (scan->count - cut));
}

/* How many cuts after `cut` can share its bound. The narrower the last gap, the more. */
static double cuts_to_skip(const Scan *scan, size_t cut, double widest_allowed)
{
    const KsBound *bound = &scan->splitter->ks_bound;
    double room = greater(AIMED_SHARE * widest_allowed - bound->gap,
                          ADDED_SHARE * (widest_allowed - bound->gap));
    return bound->cut + 1 == cut ? greater(room / ks_bound_per_member(bound) - 1, 0) : 0;
}

static CutTest run_kolmogorov(Scan *scan, size_t first, size_t last)
{
    KsBound *bound = &scan->splitter->ks_bound;
    double limit = sqrt(scan->splitter->settings->level.least_significant), highest = -1;
    for (size_t start = first, end = 0; start <= last && highest < limit; start = end + 1) {
        end = start;
        if (cut_parts_ties(scan->walk.column, start))
            continue;
        double per_gap = root_per_gap(scan, start), before = bound->gap;
        double most = lesser((double)(last - start), (double)(last - first) / 4);
        end += (size_t)lesser(cuts_to_skip(scan, start, limit / per_gap), most);
        double gap = ks_bound_gap_at(bound, scan->walk.column, end);
        if (start < end) {
            gap = greater(gap, before) + ks_bound_per_member(bound) * (double)(end + 1 - start);
            per_gap = 2 * end > scan->count ? root_per_gap(scan, end) : per_gap;
        }
        highest = greater(gap * per_gap, highest);
    }
    double scale = greater(kolmogorov_scale_at(scan, first), kolmogorov_scale_at(scan, last));
    return highest < 0 ? no_test : (CutTest){highest * highest, 1 / (scale * scale)};
}

/* Of the cuts from `first` to `last`, which are all on one side of the middle. */
static void add_range(Margin *margin, Scan *scan, size_t first, size_t last)
{
    StatTest test = scan->splitter->settings->stat_test;
    CutTest worst = test == TEST_KOLMOGOROV_SMIRNOV ? run_kolmogorov(scan, first, last)
                    : test == TEST_MANN_WHITNEY     ? run_mann_whitney(scan, first, last)
                                                    : run_t_tests(scan, first, last);
    if (worst.variance == INFINITY)
        return;
    RankedColumn column = scan->walk.column;
    bool lower = 2 * last <= scan->count;
    arena_push(margin->arena, &margin->ranges,
               (CutRange){column.number, (double)(lower ? first : scan->count - last),
                          (double)(lower ? last : scan->count - first),
                          lower ? measurement_at(column, last) : -INFINITY,
                          lower ? INFINITY : measurement_at(column, first - 1),
                          sqrt(worst.statistic), sqrt(worst.variance)});
}

/* Of the cuts that leave from `fewest` to `last` members on their smaller side, lowest first. */
static void add_ranges(Margin *margin, Scan *scan, size_t fewest, size_t last)
{
    if (fewest > last)
        return;
    size_t next = next_size(fewest), most = next <= last ? next - 1 : last;
    add_range(margin, scan, fewest, most);
    add_ranges(margin, scan, next, last);
    add_range(margin, scan, scan->count - most + (2 * most == scan->count), scan->count - fewest);
}

/* The smaller side of the cut nearest the middle, or 0. */
static size_t most_even_side(RankedColumn column, size_t count)
{
    size_t side = count / 2;
    while (side > 0 && cut_parts_ties(column, side) && cut_parts_ties(column, count - side))
        side--;
    return side;
}

static void measure_column(Margin *margin, Scan *scan, int number)
{
    Splitter *splitter = scan->splitter;
    RankedColumn column = sample_column(scan->sample, &splitter->rows, number);
    scan->walk = (Walk){column};
    size_t first = fewest_on_a_side(splitter->settings);
    arena_push(margin->arena, &margin->ranges,
               (CutRange){number, .low = measurement_at(column, first - 1),
                          .high = measurement_at(column, scan->count - first)});
    if (measurement_at(column, first - 1) == measurement_at(column, scan->count - first))
        return;
    size_t last = most_even_side(column, scan->count);
    /* The median cut of a grown sample is at least as even, less the new members. */
    if (splitter->settings->criterion == CRITERION_MEDIAN_POINT && last > first + margin->most_new)
        first = last - margin->most_new;
    if (splitter->settings->stat_test == TEST_KOLMOGOROV_SMIRNOV)
        ks_bound_rewind(&splitter->ks_bound);
    else if (!test_uses_ranks(splitter->settings->stat_test))
        splitter_sum_from_ranks(splitter, column, first, scan->count - first, scan->count);
    add_ranges(margin, scan, first, last);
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
    /* The spans that start at `stride` ranks in a row are bounded together, by what they share. */
    for (size_t passed = 1; passed * passed < 4 * count; passed = next_size(passed)) {
        size_t stride = 1 + passed / 6;
        double narrowest = INFINITY;
        for (size_t rank = 0; rank + passed < count && first_unlike[rank] < count; rank += stride) {
            size_t end = first_unlike[rank] > rank + passed ? first_unlike[rank] : rank + passed;
            narrowest = lesser(sorted[end].value - sorted[rank + stride - 1].value, narrowest);
        }
        arena_push(margin->arena, &margin->rank_shifts, (RankShift){narrowest, (double)passed});
    }
    free(first_unlike);
}

static void prepare_ranks(Margin *margin, Scan *scan, LeafSample *sample, const Scoring *scoring)
{
    Splitter *splitter = scan->splitter;
    sample_sort_scores(sample, &splitter->rows, splitter->scores, splitter->by_score);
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
    Scan scan = {splitter, sample, count};
    splitter_score(splitter, sample, scoring);
    sample_rank(sample, &splitter->rows);
    note_scores(margin, &scan, scoring);
    if (test_uses_ranks(settings->stat_test))
        prepare_ranks(margin, &scan, sample, scoring);
    for (int column = 0; column < settings->columns.splittable; column++)
        measure_column(margin, &scan, column);
    return margin;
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
    if (level->test == TEST_KOLMOGOROV_SMIRNOV) {
        /* The old members' part of the statistic can only shrink as the sample grows. Drift costs
         * the lesser of the shares passed on the two sides, so at most that of the whole. */
        double root =
            range->root + (influence * growth + drift / (double)margin->members) / range->error;
        return STATISTIC_SLACK * root * root <= level->least_significant;
    }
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
