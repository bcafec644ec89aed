/* The statistics of a comparison. */
#include "sim/analysis/comparison.h"

static Standing standing_of(const Comparison *comparison, const Point *point, size_t policy,
                            Margins *margins)
{
    const ScoreTable *scores = &comparison->scores;
    size_t baseline = comparison->baseline;
    MetricSeries series = runs_series(&point->runs[policy], 0);
    Estimate own = estimate_mean(series);
    Estimate gap = estimate_difference(
        series, policy == baseline ? (MetricSeries){0} : runs_series(&point->runs[baseline], 0));
    return (Standing){.policy = (int)policy,
                      .n = own.n,
                      .mean = own.mean,
                      .margin = estimate_margin_reusing(own, margins),
                      .difference = gap.mean,
                      .difference_margin = estimate_margin_reusing(gap, margins),
                      .p = estimate_p(gap),
                      .effect = estimate_effect(gap),
                      .merit = merit_of(scores, &point->runs[policy], 0, comparison->by_budget),
                      .budget = budget_status(scores, &point->runs[policy])};
}

static int best_first(const void *a, const void *b)
{
    const Standing *x = a, *y = b;
    int order = merit_compare(x->merit, y->merit);
    return order ? order : x->policy - y->policy;
}

/* Sorts, and returns how many have a rank. */
static size_t assign_ranks(Standing *standings, size_t count)
{
    qsort(standings, count, sizeof *standings, best_first);
    size_t ranked = 0;
    for (; ranked < count && standings[ranked].n; ranked++) {
        bool shared =
            ranked && merit_compare(standings[ranked].merit, standings[ranked - 1].merit) == 0;
        standings[ranked].rank = shared ? standings[ranked - 1].rank : (int)ranked + 1;
    }
    return ranked;
}

/* Adds rising numbers, with runs of three or more as "2-4". */
static void add_ranks(const int *ranks, size_t count, Text *text)
{
    for (size_t first = 0, last = 0; first < count; first = ++last) {
        while (last + 1 < count && ranks[last + 1] == ranks[last] + 1)
            last++;
        last = last == first + 1 ? first : last;
        text_printf(text, "%s%d", first ? "," : "", ranks[first]);
        if (last > first)
            text_printf(text, "-%d", ranks[last]);
    }
}

/* The position of the test between two standings, in a triangle of them. */
static size_t pair_of(size_t i, size_t j)
{
    return i > j ? i * (i - 1) / 2 + j : j * (j - 1) / 2 + i;
}

size_t standings_leader(const ScoreTable *scores, const Standing *standings)
{
    for (size_t i = 0; i < scores->policy_count && standings[i].rank; i++)
        if (!same_text(scores->policies[standings[i].policy].model, "clairvoyant"))
            return i;
    return 0;
}

/* The p-value for no difference in what puts `ahead` before `behind`. */
static double test_order(const ScoreTable *scores, const Point *point, const Standing *ahead,
                         const Standing *behind)
{
    const Runs *a = &point->runs[ahead->policy], *b = &point->runs[behind->policy];
    if (ahead->merit.excess > 0)
        return estimate_p(estimate_difference(score_table_series(scores, a, "slo_violation"),
                                              score_table_series(scores, b, "slo_violation")));
    if (behind->merit.excess > 0 && behind->budget == BUDGET_MISSED)
        return 0;
    if (behind->merit.loss < ahead->merit.loss) /* it would lead, if it does keep the budget */
        return NAN;
    return estimate_p(estimate_difference(runs_series(a, 0), runs_series(b, 0)));
}

/* Tests every two at a point, as one family. Those that cannot be tested are not told apart. */
static void find_ties(ScoreTable *scores, const Point *point, Standing *standings, size_t count)
{
    double *p = NEW_ARRAY(double, pair_of(count, 0));
    for (size_t i = 0; i < count; i++)
        for (size_t j = 0; j < i; j++)
            p[pair_of(i, j)] = test_order(scores, point, &standings[j], &standings[i]);
    holm_adjust(p, pair_of(count, 0));
    size_t leader = standings_leader(scores, standings);
    Text text = {0};
    for (size_t i = 0; i < count; i++) {
        int ranks[COMPARISON_MOST_TIED];
        size_t tied = 0;
        for (size_t j = 0; j < count; j++)
            if (j != i && !(p[pair_of(i, j)] < SIGNIFICANCE) &&
                (!tied || ranks[tied - 1] != standings[j].rank))
                ranks[tied++] = standings[j].rank;
        standings[i].near_best = i == leader || !(p[pair_of(i, leader)] < SIGNIFICANCE);
        text_clear(&text);
        add_ranks(ranks, tied, &text);
        standings[i].tied_with =
            tied ? arena_string(&scores->arena, text.bytes, text.length) : NULL;
    }
    text_free(&text);
    free(p);
}

static void rank_point(ScoreTable *scores, const Point *point, Standing *standings)
{
    size_t ranked = assign_ranks(standings, scores->policy_count);
    if (ranked > COMPARISON_MOST_TIED)
        score_table_note(scores, "With more than %d contenders, ties are not sought.",
                         COMPARISON_MOST_TIED);
    else if (ranked > 1)
        find_ties(scores, point, standings, ranked);
}

/* Room to spare under one budget, or on one load, can hide a miss at another. */
static void note_hidden_misses(ScoreTable *scores, const Point *point, const Standing *standings)
{
    for (size_t i = 0; i < scores->policy_count; i++)
        if (point->runs[standings[i].policy].part_over_budget && standings[i].merit.excess == 0)
            score_table_note(
                scores, "%s keeps the budget on average, but not at every point that is pooled.",
                scores->policies[standings[i].policy].name);
}

void comparison_rank(Comparison *comparison)
{
    ScoreTable *scores = &comparison->scores;
    size_t width = scores->policy_count, count = scores->point_count * width;
    Standing *standings = comparison->standings = ARENA_ARRAY(&scores->arena, Standing, count);
    double *p = NEW_ARRAY(double, count);
    Margins margins = {0};
    for (size_t i = 0; i < count; i++) {
        standings[i] = standing_of(comparison, &scores->points[i / width], i % width, &margins);
        p[i] = standings[i].p;
    }
    holm_adjust(p, count);
    for (size_t i = 0; i < count; i++)
        standings[i].p = p[i];
    free(p);

    for (size_t point = 0; comparison->by_budget && point < scores->point_count; point++)
        note_hidden_misses(scores, &scores->points[point], &standings[point * width]);
    bool ranks = width > 1 && scores->metrics[0]->better != BETTER_NEITHER;
    for (size_t point = 0; ranks && point < scores->point_count; point++)
        rank_point(scores, &scores->points[point], &standings[point * width]);
}
