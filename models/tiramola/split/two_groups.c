/* Splitting between a group of good experiences and one of bad: mid_point, and Q-DT's rule. */
#include "models/tiramola/split/criteria.h"
#include "models/tiramola/states/lanes.h"

enum { ORIGINS, SUMS, SQUARES };

/* Keeps rounding in the quick test from hiding a metric that the full test would accept. */
#define SCREEN_SLACK (1 - 1e-6)

VECTORISED static void add_row(RowGroup *group, const double *row, int width)
{
    double *cells = group->cells;
    if (group->count++ == 0) {
        memcpy(cells, row, width * sizeof *row);
        memset(&cells[SUMS * width], 0, 2 * width * sizeof *cells);
        return;
    }
    for (int column = 0; column < width; column += LANES) {
        Lanes offset = LANES_AT(&row[column]) - LANES_AT(&cells[ORIGINS * width + column]);
        LANES_AT(&cells[SUMS * width + column]) += offset;
        LANES_AT(&cells[SQUARES * width + column]) += offset * offset;
    }
}

void group_add(RowGroup *group, const double *row, int width)
{
    add_row(group, row, width);
}

static Sums group_sums(const RowGroup *group, int column, int width)
{
    const double *cells = &group->cells[column];
    return (Sums){group->count, cells[ORIGINS * width], cells[SUMS * width],
                  cells[SQUARES * width]};
}

/* Marks the columns whose t² may be high enough to be the best. Returns whether there are any. */
VECTORISED static bool screen_columns(StatTest test, const RowGroup *low, const RowGroup *high,
                                      int width, const BestSplit *best_split, int32_t *marks)
{
    double per_low = 1 / low->count;
    double per_high = 1 / high->count;
    double per_freedom = 1 / (low->count + high->count - 2);
    double to_beat = best_split_least_t2(best_split, per_freedom) * SCREEN_SLACK;
    double low_weight = test == TEST_WELCH ? to_beat * per_low / (low->count - 1)
                                           : to_beat * (per_low + per_high) * per_freedom;
    double high_weight = test == TEST_WELCH ? to_beat * per_high / (high->count - 1) : low_weight;
    IntLanes any = {0};
    for (int column = 0; column < width; column += LANES) {
        const double *a = &low->cells[column];
        const double *b = &high->cells[column];
        Lanes sum_a = LANES_AT(&a[SUMS * width]);
        Lanes sum_b = LANES_AT(&b[SUMS * width]);
        Lanes mean_a = sum_a * per_low;
        Lanes mean_b = sum_b * per_high;
        Lanes difference = (LANES_AT(a) - LANES_AT(b)) + (mean_a - mean_b);
        Lanes needed = (LANES_AT(&a[SQUARES * width]) - sum_a * mean_a) * low_weight +
                       (LANES_AT(&b[SQUARES * width]) - sum_b * mean_b) * high_weight;
        any |= INT_LANES_AT(&marks[column]) = WHERE(difference * difference > needed);
    }
    return any[0] | any[1] | any[2] | any[3];
}

static void offer_t_tests(Splitter *splitter, const RowGroup *low, const RowGroup *high)
{
    const TiramolaSettings *settings = splitter->settings;
    int width = splitter->rows.width;
    int32_t marks[METRIC_LIST_MOST];
    if (low->count < 2 || high->count < 2 ||
        !screen_columns(settings->stat_test, low, high, width, &splitter->best_split, marks))
        return;
    for (int column = 0; column < settings->columns.splittable && column < width; column++) {
        if (marks[column]) {
            Sums a = group_sums(low, column, width);
            Sums b = group_sums(high, column, width);
            best_split_offer(&splitter->best_split, t_statistic(settings->stat_test, &a, &b),
                             (Split){column});
        }
    }
}

bool column_varies(const RowGroup *low, const RowGroup *high, int column, int width)
{
    Sums a = group_sums(low, column, width);
    Sums b = group_sums(high, column, width);
    return a.origin != b.origin || a.squares + b.squares > 0;
}

bool groups_vary(const Splitter *splitter, const RowGroup *low, const RowGroup *high)
{
    for (int column = 0; column < splitter->settings->columns.splittable; column++)
        if (column_varies(low, high, column, splitter->rows.width))
            return true;
    return false;
}

TestStatistic rank_groups(Splitter *splitter, const RowGroup *low, const RowGroup *high,
                          LeafSample *sample, int column)
{
    GroupPair pair = {splitter->groups, 0, 1, (int64_t)low->count, (int64_t)high->count};
    sample_rank(sample, &splitter->rows);
    sample_sort(sample, &splitter->rows, column, splitter->by_measurement);
    return rank_statistic(splitter->settings->stat_test, splitter->by_measurement,
                          sample->rows.count, pair);
}

static void offer_rank_tests(Splitter *splitter, const RowGroup *low, const RowGroup *high,
                             LeafSample *sample)
{
    for (int column = 0; column < splitter->settings->columns.splittable; column++)
        if (column_varies(low, high, column, splitter->rows.width))
            best_split_offer(&splitter->best_split,
                             rank_groups(splitter, low, high, sample, column), (Split){column});
}

bool split_between_groups(Splitter *splitter, const RowGroup *low, const RowGroup *high,
                          LeafSample *sample, Split *split)
{
    best_split_reset(&splitter->best_split);
    if (test_uses_ranks(splitter->settings->stat_test))
        offer_rank_tests(splitter, low, high, sample);
    else
        offer_t_tests(splitter, low, high);
    if (splitter->best_split.candidates.count == 0 ||
        !best_split_choose(&splitter->best_split, split))
        return false;
    Sums a = group_sums(low, split->column, splitter->rows.width);
    Sums b = group_sums(high, split->column, splitter->rows.width);
    split->threshold = threshold_between(lesser(sums_mean(&a), sums_mean(&b)),
                                         greater(sums_mean(&a), sums_mean(&b)));
    return true;
}

/* The same as adding each row to an empty group, but with the sums in registers. */
VECTORISED static void sum_rows(RowGroup *group, const RowStore *rows, const int *list,
                                size_t count)
{
    int width = rows->width;
    group->count = (double)count;
    for (int column = 0; column < width; column += LANES) {
        Lanes origin = LANES_AT(&rows_at(rows, list[0])[column]), sum = {0}, squares = {0};
        for (size_t i = 1; i < count; i++) {
            Lanes offset = LANES_AT(&rows_at(rows, list[i])[column]) - origin;
            sum += offset;
            squares += offset * offset;
        }
        LANES_AT(&group->cells[ORIGINS * width + column]) = origin;
        LANES_AT(&group->cells[SUMS * width + column]) = sum;
        LANES_AT(&group->cells[SQUARES * width + column]) = squares;
    }
}

bool split_at_mid_point(Splitter *splitter, LeafSample *sample, const Scoring *scoring,
                        Split *split)
{
    const RowStore *rows = &splitter->rows;
    const int *members = sample->rows.items;
    size_t count = sample->rows.count, good = 0;
    splitter_reserve(splitter, count);
    int16_t *groups = splitter->groups;
    int *bad_rows = splitter->grouped_rows, *good_rows = bad_rows + count;
    const Scoring copy = *scoring; /* which the stores below cannot change */
    for (size_t i = 0; i < count; i++) {
        bad_rows[i - good] = good_rows[good] = members[i];
        good += groups[i] = is_good(&copy, members[i]);
    }
    size_t bad = count - good;
    if ((good < bad ? good : bad) < (size_t)splitter->settings->min_measurements)
        return false;
    sum_rows(splitter->pair[0], rows, bad_rows, bad);
    sum_rows(splitter->pair[1], rows, good_rows, good);
    return split_between_groups(splitter, splitter->pair[0], splitter->pair[1], sample, split) &&
           sample_is_divided(sample, rows, *split);
}
