#include "models/tiramola/stats/significance.h"

#include <stdlib.h>

TestStatistic t_statistic(StatTest test, const Sums *a, const Sums *b)
{
    if (a->count < 2 || b->count < 2)
        return (TestStatistic){0};
    double difference = sums_difference(a, b);
    double freedom = a->count + b->count - 2;
    if (sums_spread(a) + sums_spread(b) <= 0)
        return (TestStatistic){difference != 0 ? INFINITY : 0, freedom};
    double variance = t_variance(test, a, b);
    if (test == TEST_STUDENT)
        return (TestStatistic){difference * difference / variance, freedom};
    double share = sums_spread(a) / (a->count * (a->count - 1)) / variance;
    return (TestStatistic){
        difference * difference / variance,
        1 / (share * share / (a->count - 1) + (1 - share) * (1 - share) / (b->count - 1))};
}

static double untied_share(double tied_cubes, double count)
{
    return 1 - tied_cubes / (count * count * count - count);
}

double centred_ranks(const IndexedValue *sorted, size_t count, double *ranks)
{
    double tied_cubes = 0;
    for (size_t start = 0, end = 0; start < count; start = end) {
        for (end = start + 1; end < count && sorted[end].value == sorted[start].value;)
            end++;
        for (size_t i = start; i < end; i++)
            ranks[sorted[i].member] = ((double)(start + end) - (double)count) / 2;
        double run = (double)(end - start);
        tied_cubes += run * run * run - run;
    }
    return untied_share(tied_cubes, (double)count);
}

double longest_tie_in(const IndexedValue *sorted, size_t count)
{
    size_t longest = 1;
    for (size_t i = 1; i < count; i++)
        longest += sorted[i].value == sorted[i - longest].value;
    return (double)longest;
}

double mann_whitney_variance(double count_a, double count_b, double untied_share)
{
    return untied_share * count_a * count_b * (count_a + count_b + 1) / 12;
}

TestStatistic mann_whitney_statistic(double excess, double variance)
{
    double corrected = fabs(excess) - 0.5;
    return (TestStatistic){variance > 0 ? corrected * corrected / variance : 0};
}

double kolmogorov_scale(double count_a, double count_b)
{
    double root = sqrt(count_a * count_b / (count_a + count_b));
    return 2 * (root + 0.12 + 0.11 / root);
}

static TestStatistic mann_whitney(const IndexedValue *sorted, size_t count, GroupPair pair)
{
    int64_t count_a = pair.count_a, count_b = pair.count_b;
    int64_t twice_u = 0;
    int64_t below_b = 0;
    int64_t run_a = 0;
    int64_t run_b = 0;
    double tied_cubes = 0;
    for (size_t i = 0; i < count; i++) {
        run_a += pair.groups[sorted[i].member] == pair.a;
        run_b += pair.groups[sorted[i].member] == pair.b;
        if (i + 1 < count && sorted[i + 1].value == sorted[i].value)
            continue;
        double run = (double)(run_a + run_b);
        tied_cubes += run * run * run - run;
        twice_u += run_a * (2 * below_b + run_b);
        below_b += run_b;
        run_a = run_b = 0;
    }
    double share = untied_share(tied_cubes, (double)(count_a + count_b));
    int64_t twice_excess = llabs(twice_u - count_a * count_b);
    TestStatistic statistic = mann_whitney_statistic(
        (double)twice_excess / 2, mann_whitney_variance((double)count_a, (double)count_b, share));
    statistic.overlap = (double)(count_a * count_b - twice_excess);
    return statistic;
}

static TestStatistic kolmogorov_smirnov(const IndexedValue *sorted, size_t count, GroupPair pair)
{
    int64_t count_a = pair.count_a, count_b = pair.count_b;
    int64_t gap = 0; /* between the distribution functions, times both counts */
    int64_t widest = 0;
    for (size_t i = 0; i + 1 < count; i++) {
        int group = pair.groups[sorted[i].member];
        gap += (group == pair.a) * count_b - (group == pair.b) * count_a;
        if (sorted[i].value < sorted[i + 1].value)
            widest = llabs(gap) > widest ? llabs(gap) : widest;
    }
    double scaled = kolmogorov_scale((double)count_a, (double)count_b) *
                    ((double)widest / (double)(count_a * count_b));
    return (TestStatistic){scaled * scaled, .overlap = (double)(count_a * count_b - widest)};
}

TestStatistic rank_statistic(StatTest test, const IndexedValue *sorted, size_t count,
                             GroupPair pair)
{
    if (pair.count_a == 0 || pair.count_b == 0)
        return (TestStatistic){0};
    return test == TEST_MANN_WHITNEY ? mann_whitney(sorted, count, pair)
                                     : kolmogorov_smirnov(sorted, count, pair);
}

bool ranks_may_reach(StatTest test, double count_a, double count_b, double overlap,
                     double longest_tie, double to_beat)
{
    double pairs = count_a * count_b;
    double count = count_a + count_b;
    double apart = pairs - overlap;
    if (test == TEST_KOLMOGOROV_SMIRNOV) {
        double scale = kolmogorov_scale(count_a, count_b);
        return scale * scale * apart * apart >= to_beat * pairs * pairs;
    }
    double least_untied = untied_share(count * (longest_tie * longest_tie - 1), count);
    return (apart * apart + 1) / 4 >=
           to_beat * mann_whitney_variance(count_a, count_b, least_untied);
}
