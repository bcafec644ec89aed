#include "models/tiramola/split/cut_ranges.h"

/* How loose the scan leaves its bounds on the root of Kolmogorov's statistic: up to this share of
 * the limit, or by this share of what is left below the limit, whichever is more. */
#define AIMED_SHARE 0.62
#define ADDED_SHARE 0.2

/* Of one cut, or the worst of several. */
typedef struct {
    double statistic, variance;
} CutTest;

static const CutTest no_test = {0, INFINITY};

/* The cuts of one column, from the lowest upwards. */
typedef struct {
    RankedColumn column;
    size_t cut;    /* the last one passed */
    Sums below;    /* for a t-test */
    double excess; /* for Mann-Whitney */
} Walk;

typedef struct {
    Arena *arena;
    CutRanges ranges;
    Splitter *splitter;
    size_t count;
    double untied_share; /* for Mann-Whitney */
    Walk walk;
} Scan;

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
static void add_range(Scan *scan, size_t first, size_t last)
{
    StatTest test = scan->splitter->settings->stat_test;
    CutTest worst = test == TEST_KOLMOGOROV_SMIRNOV ? run_kolmogorov(scan, first, last)
                    : test == TEST_MANN_WHITNEY     ? run_mann_whitney(scan, first, last)
                                                    : run_t_tests(scan, first, last);
    if (worst.variance == INFINITY)
        return;
    RankedColumn column = scan->walk.column;
    bool lower = 2 * last <= scan->count;
    arena_push(scan->arena, &scan->ranges,
               (CutRange){column.number, (double)(lower ? first : scan->count - last),
                          (double)(lower ? last : scan->count - first),
                          lower ? measurement_at(column, last) : -INFINITY,
                          lower ? INFINITY : measurement_at(column, first - 1),
                          sqrt(worst.statistic), sqrt(worst.variance)});
}

/* Of the cuts that leave from `fewest` to `last` members on their smaller side, lowest first. */
static void add_ranges(Scan *scan, size_t fewest, size_t last)
{
    if (fewest > last)
        return;
    size_t next = next_size(fewest), most = next <= last ? next - 1 : last;
    add_range(scan, fewest, most);
    add_ranges(scan, next, last);
    add_range(scan, scan->count - most + (2 * most == scan->count), scan->count - fewest);
}

/* The smaller side of the cut nearest the middle, or 0. */
static size_t most_even_side(RankedColumn column, size_t count)
{
    size_t side = count / 2;
    while (side > 0 && cut_parts_ties(column, side) && cut_parts_ties(column, count - side))
        side--;
    return side;
}

static void scan_column(Scan *scan, RankedColumn column, size_t most_new)
{
    Splitter *splitter = scan->splitter;
    scan->walk = (Walk){column};
    size_t first = fewest_on_a_side(splitter->settings);
    arena_push(scan->arena, &scan->ranges,
               (CutRange){column.number, .low = measurement_at(column, first - 1),
                          .high = measurement_at(column, scan->count - first)});
    if (measurement_at(column, first - 1) == measurement_at(column, scan->count - first))
        return;
    size_t last = most_even_side(column, scan->count);
    /* The median cut of a grown sample is at least as even, less the new members. */
    if (splitter->settings->criterion == CRITERION_MEDIAN_POINT && last > first + most_new)
        first = last - most_new;
    if (splitter->settings->stat_test == TEST_KOLMOGOROV_SMIRNOV)
        ks_bound_rewind(&splitter->ks_bound);
    else if (!test_uses_ranks(splitter->settings->stat_test))
        splitter_sum_from_ranks(splitter, column, first, scan->count - first, scan->count);
    add_ranges(scan, first, last);
}

CutRanges cut_ranges_scan(Arena *arena, Splitter *splitter, const LeafSample *sample,
                          size_t most_new)
{
    Scan scan = {arena, .splitter = splitter, .count = sample->rows.count};
    if (splitter->settings->stat_test == TEST_MANN_WHITNEY)
        scan.untied_share = centred_ranks(splitter->by_score, scan.count, splitter->weights);
    else if (splitter->settings->stat_test == TEST_KOLMOGOROV_SMIRNOV)
        ks_bound_prepare(&splitter->ks_bound, splitter->by_score, scan.count);
    for (int column = 0; column < splitter->rows.splittable; column++)
        scan_column(&scan, sample_column(sample, &splitter->rows, column), most_new);
    return scan.ranges;
}
