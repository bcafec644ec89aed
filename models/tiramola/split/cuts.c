/* The criteria that sort a sample by each metric and compare the scores on either side of a cut:
 * any_point, median_point and max_point.
 *
 * Nearly every attempt ends without a split. So a screen first runs along all metrics at once, at a
 * few multiplications a cut, and only the cuts that it cannot rule out are tested. */
#include "models/tiramola/split/criteria.h"
#include "models/tiramola/states/lanes.h"

/* Of the total sum of squares. Far above what rounding can lose in the screen's running sums. */
#define SCREEN_SLACK 1e-9

typedef struct {
    Splitter *splitter;
    const LeafSample *sample;
    StatTest test;
    Criterion criterion;
    size_t count, least;
    int columns;
    double untied_share; /* for Mann-Whitney */
    double widest;       /* max_point's greatest difference so far */
    Split split;         /* and where it was */
} Search;

/* The cuts of each column that are left to test. None, if `first` is above `last`. */
typedef struct {
    int32_t first[METRIC_LIST_MOST], last[METRIC_LIST_MOST];
} CutsToTest;

/* The tests' formulas, multiplied out so that nothing is divided. `total` is the sum of the squares
 * of all weights. */
VECTORISED static void bound_cuts(const Search *search, double total)
{
    const BestSplit *best_split = &search->splitter->best_split;
    CutBounds bounds = search->splitter->cut_bounds;
    double n = (double)search->count;
    bool ranks = search->test == TEST_MANN_WHITNEY;
    double to_beat = ranks ? best_split->to_beat : best_split_least_t2(best_split, 1 / (n - 2));
    double factor = ranks ? n * (n - 1) : n * (n - 2 + to_beat);
    Lanes below = (Lanes){0, 1, 2, 3} + (double)search->least;
    for (size_t cut = search->least; cut <= search->count - search->least; cut += LANES) {
        Lanes above = n - below;
        if (search->test == TEST_WELCH) {
            Lanes low = to_beat * above * above * (above - 1);
            Lanes high = to_beat * below * below * (below - 1);
            LANES_AT(&bounds.sum[cut]) = n * n * (below - 1) * (above - 1) + low + high;
            low *= below;
            high *= above;
            LANES_AT(&bounds.squares[cut]) = high - low;
            LANES_AT(&bounds.bound[cut]) = (high - SCREEN_SLACK * (low + high)) * total;
        } else {
            LANES_AT(&bounds.sum[cut]) = (Lanes){0} + factor;
            LANES_AT(&bounds.squares[cut]) = (Lanes){0};
            LANES_AT(&bounds.bound[cut]) =
                below * above * (to_beat * total * (1 - SCREEN_SLACK)) - (ranks ? factor / 4 : 0);
        }
        below += LANES;
    }
}

VECTORISED static void screen_cuts(const Search *search, double total, CutsToTest *to_test)
{
    bound_cuts(search, total);
    const double *weights = search->splitter->weights;
    CutBounds bounds = search->splitter->cut_bounds;
    size_t width = search->splitter->rows.width;
    size_t least = search->least, most = search->count - least;
    for (int column = 0; column < search->columns; column += LANES) {
        const int32_t *members = &search->sample->order.items[column];
        int spare = search->columns - 1 - column; /* lanes past the last column repeat it */
        size_t b = spare < 1 ? spare : 1, c = spare < 2 ? spare : 2, d = spare < 3 ? spare : 3;
        Lanes sum = {0}, squares = {0};
        MaskLanes cleared = {0}, since_first = {0}, since_last = {0};
        for (size_t cut = 1; cut <= most; cut++, members += width) {
            Lanes weight = {weights[members[0]], weights[members[b]], weights[members[c]],
                            weights[members[d]]};
            sum += weight;
            squares += weight * weight;
            if (cut < least)
                continue;
            MaskLanes clears =
                sum * sum * bounds.sum[cut] + squares * bounds.squares[cut] > bounds.bound[cut];
            cleared |= clears;
            since_first -= cleared;
            since_last = (since_last + 1) & ~clears;
        }
        INT_LANES_AT(&to_test->first[column]) = (int32_t)most + 1 - WHERE(since_first);
        INT_LANES_AT(&to_test->last[column]) = (int32_t)most - WHERE(since_last);
    }
}

/* Makes the scores, less their mean, the weights. Returns the sum of their squares. */
static double centre_scores(Splitter *splitter, size_t count, const Sums *sums)
{
    const double *scores = splitter->scores;
    double *weights = splitter->weights;
    double origin = sums->origin, mean = sums->sum / sums->count, total = 0;
    for (size_t i = 0; i < count; i++) {
        weights[i] = (scores[i] - origin) - mean;
        total += weights[i] * weights[i];
    }
    return total;
}

/* The admissible cut nearest the middle, or 0. */
static size_t median_cut(RankedColumn column, size_t count, size_t least)
{
    size_t half = count / 2;
    for (size_t away = 0; half - away > least; away++) {
        if (!cut_parts_ties(column, half - away))
            return half - away;
        if (!cut_parts_ties(column, half + 1 + away))
            return half + 1 + away;
    }
    return 0;
}

/* The test of one column's cuts, from the lowest upwards. */
typedef struct {
    RankedColumn column;
    Sums below;
    double rank_sum; /* of the centred ranks below */
} Scan;

/* Moving one member across changes the scaled gap by at most the size of the sample, so after a
 * narrow gap many cuts need no test. */
static TestStatistic kolmogorov_at(const Search *search, Scan *scan, size_t cut)
{
    Splitter *splitter = search->splitter;
    double scale = splitter->gap_scales[cut];
    double most =
        scale * (splitter->ks_bound.gap + (double)((cut - splitter->ks_bound.cut) * search->count));
    if (most * most < splitter->best_split.to_beat)
        return (TestStatistic){0};
    most = scale * ks_bound_gap_at(&splitter->ks_bound, scan->column, cut);
    if (most * most < splitter->best_split.to_beat)
        return (TestStatistic){0};
    for (size_t rank = 0; rank < search->count; rank++)
        splitter->groups[member_at(scan->column, rank)] = (int16_t)(rank < cut);
    GroupPair sides = {splitter->groups, 1, 0, (int64_t)cut, (int64_t)(search->count - cut)};
    TestStatistic statistic =
        rank_statistic(search->test, splitter->by_score, search->count, sides);
    splitter->ks_bound.gap = sqrt(statistic.value) / scale;
    return statistic;
}

static TestStatistic statistic_at(const Search *search, Scan *scan, size_t cut)
{
    if (search->test == TEST_KOLMOGOROV_SMIRNOV)
        return kolmogorov_at(search, scan, cut);
    if (search->test != TEST_MANN_WHITNEY)
        return t_statistic(search->test, &scan->below, &search->splitter->from_rank[cut]);
    return mann_whitney_statistic(
        scan->rank_sum,
        mann_whitney_variance((double)cut, (double)(search->count - cut), search->untied_share));
}

/* A quick look, without dividing. */
static inline bool may_win(const Search *search, const Sums *below, const Sums *above)
{
    if (search->criterion == CRITERION_MAX_POINT) {
        double pairs = below->count * above->count;
        double difference = (below->origin - above->origin) * pairs +
                            (below->sum * above->count - above->sum * below->count);
        return fabs(difference) * STATISTIC_SLACK >= search->widest * pairs;
    }
    return test_uses_ranks(search->test) ||
           t_may_reach(search->test, below, above,
                       search->splitter->best_split.to_beat / STATISTIC_SLACK);
}

static void test_cut(Search *search, Scan *scan, size_t cut)
{
    Splitter *splitter = search->splitter;
    if (search->criterion != CRITERION_MAX_POINT) {
        TestStatistic statistic = statistic_at(search, scan, cut);
        if (statistic.value > 0)
            best_split_offer(&splitter->best_split, statistic, split_of_cut(scan->column, cut));
        return;
    }
    double difference = fabs(sums_difference(&scan->below, &splitter->from_rank[cut]));
    if (clearly_above(difference, search->widest) &&
        level_is_reached(&splitter->settings->level, statistic_at(search, scan, cut))) {
        search->widest = difference;
        search->split = split_of_cut(scan->column, cut);
    }
}

static void test_column(Search *search, int number, size_t first, size_t last)
{
    Splitter *splitter = search->splitter;
    RankedColumn column = sample_column(search->sample, &splitter->rows, number);
    if (search->criterion == CRITERION_MEDIAN_POINT) {
        size_t median = median_cut(column, search->count, splitter->settings->min_measurements);
        if (median < first || median > last)
            return;
        first = last = median;
    }
    if (measurement_at(column, first - 1) == measurement_at(column, last))
        return;
    if (!test_uses_ranks(search->test) || search->criterion == CRITERION_MAX_POINT)
        splitter_sum_from_ranks(splitter, column, first, last, search->count);
    const double *scores = splitter->scores, *weights = splitter->weights;
    Scan scan = {column};
    Sums below = {.origin = scores[member_at(column, 0)]};
    double rank_sum = 0;
    for (size_t cut = 1; cut <= last; cut++) {
        sums_add_more(&below, scores[member_at(column, cut - 1)]);
        rank_sum += weights[member_at(column, cut - 1)];
        if (cut < first || !may_win(search, &below, &splitter->from_rank[cut]) ||
            cut_parts_ties(column, cut))
            continue;
        scan.below = below;
        scan.rank_sum = rank_sum;
        test_cut(search, &scan, cut);
    }
}

static void test_screened_cuts(Search *search, const Sums *all)
{
    Splitter *splitter = search->splitter;
    double n = all->count, total = 0;
    if (search->test == TEST_MANN_WHITNEY) {
        search->untied_share = centred_ranks(splitter->by_score, search->count, splitter->weights);
        total = search->untied_share * (n * n * n - n) / 12;
    } else {
        total = centre_scores(splitter, search->count, all);
    }
    CutsToTest to_test;
    screen_cuts(search, total, &to_test);
    for (int column = 0; column < search->columns; column++)
        if (to_test.first[column] <= to_test.last[column])
            test_column(search, column, to_test.first[column], to_test.last[column]);
}

static void test_bounded_cuts(Search *search)
{
    Splitter *splitter = search->splitter;
    size_t count = search->count;
    ks_bound_prepare(&splitter->ks_bound, splitter->by_score, count);
    for (size_t cut = search->least; 2 * cut <= count; cut++)
        splitter->gap_scales[cut] = splitter->gap_scales[count - cut] =
            kolmogorov_scale((double)cut, (double)(count - cut)) / (double)(cut * (count - cut));
    for (int column = 0; column < search->columns; column++) {
        ks_bound_rewind(&splitter->ks_bound);
        test_column(search, column, search->least, count - search->least);
    }
}

bool split_at_cut(Splitter *splitter, LeafSample *sample, Split *split)
{
    const TiramolaSettings *settings = splitter->settings;
    Search search = {splitter,
                     sample,
                     settings->stat_test,
                     settings->criterion,
                     sample->rows.count,
                     fewest_on_a_side(settings),
                     settings->columns.splittable};
    if (search.count < 2 * search.least)
        return false;
    Sums all = {.origin = splitter->scores[0]};
    for (size_t i = 0; i < search.count; i++)
        sums_add_more(&all, splitter->scores[i]);
    if (all.squares == 0)
        return false;

    sample_rank(sample, &splitter->rows);
    best_split_reset(&splitter->best_split);
    if (test_uses_ranks(search.test))
        sample_sort_scores(sample, &splitter->rows, splitter->scores, splitter->by_score);
    if (search.test == TEST_KOLMOGOROV_SMIRNOV)
        test_bounded_cuts(&search);
    else
        test_screened_cuts(&search, &all);
    if (search.criterion != CRITERION_MAX_POINT)
        return best_split_choose(&splitter->best_split, split);
    *split = search.split;
    return search.widest > 0;
}
