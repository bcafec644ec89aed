/* The four two-sided tests of whether two samples differ.
 *
 * A p-value costs a hundred times what its statistic does, so a test comes in two halves: work out
 * the statistic here, then hold it to a level (best_split.h). */
#pragma once

#include "models/tiramola/states/ties.h"
#include "models/tiramola/stats/sort.h"

#include <stddef.h>
#include <stdint.h>

typedef enum { TEST_STUDENT, TEST_WELCH, TEST_MANN_WHITNEY, TEST_KOLMOGOROV_SMIRNOV } StatTest;

static inline bool test_uses_ranks(StatTest test)
{
    return test >= TEST_MANN_WHITNEY;
}

/* A zeroed statistic has p = 1. */
typedef struct {
    double value;   /* t², z² or (2λ)²: for each, p falls roughly as exp(-statistic / 2) */
    double freedom; /* of a t-test */
    double overlap; /* of a rank test: the pairs that do not tell the samples apart */
} TestStatistic;

/* Running sums of a sample, counted from its first member: a constant sample then has exactly its
 * mean and no variance, and a large offset costs no digits. Empty when zeroed. */
typedef struct {
    double count, origin, sum, squares;
} Sums;

static inline Sums sums_of(double value)
{
    return (Sums){1, value};
}

/* To sums that have their origin. */
static inline void sums_add_more(Sums *sums, double value)
{
    sums->count++;
    sums->sum += value - sums->origin;
    sums->squares += (value - sums->origin) * (value - sums->origin);
}

static inline void sums_add(Sums *sums, double value)
{
    if (sums->count == 0)
        sums->origin = value;
    sums_add_more(sums, value);
}

/* For whole numbers, exactly the total divided by the count. */
static inline double sums_mean(const Sums *sums)
{
    return sums->sum == 0 ? sums->origin : (sums->origin * sums->count + sums->sum) / sums->count;
}

static inline double sums_difference(const Sums *a, const Sums *b)
{
    return (a->origin - b->origin) + (a->sum / a->count - b->sum / b->count);
}

/* The sum of squared deviations from the mean. */
static inline double sums_spread(const Sums *sums)
{
    return sums->squares - sums->sum * sums->sum / sums->count;
}

/* For a statistic that stands in for a test's own, and was rounded differently. */
#define STATISTIC_SLACK 1.001

/* Of the difference between the means. Each sample needs two members. */
static inline double t_variance(StatTest test, const Sums *a, const Sums *b)
{
    double m = a->count, n = b->count;
    if (test == TEST_STUDENT)
        return (sums_spread(a) + sums_spread(b)) * (m + n) / ((m + n - 2) * m * n);
    return sums_spread(a) / (m * (m - 1)) + sums_spread(b) / (n * (n - 1));
}

TestStatistic t_statistic(StatTest test, const Sums *a, const Sums *b);

/* Whether t² may be above `to_beat`, without the cost of dividing. */
static inline bool t_may_reach(StatTest test, const Sums *a, const Sums *b, double to_beat)
{
    double m = a->count;
    double n = b->count;
    double difference = (a->origin - b->origin) * m * n + (a->sum * n - b->sum * m);
    double spread_a = (a->squares * m - a->sum * a->sum) * n;
    double spread_b = (b->squares * n - b->sum * b->sum) * m;
    if (test == TEST_STUDENT)
        return difference * difference * (m + n - 2) > to_beat * (spread_a + spread_b) * (m + n);
    return difference * difference * (m - 1) * (n - 1) >
           to_beat * (spread_a * n * (n - 1) + spread_b * m * (m - 1));
}

/* Gives each member its rank, shared among ties, less the mean rank. Returns the share of the
 * variance of U that the ties leave. */
double centred_ranks(const IndexedValue *sorted, size_t count, double *ranks);

double longest_tie_in(const IndexedValue *sorted, size_t count);

/* Two of the groups into which the members of a pooled sample fall. */
typedef struct {
    const int16_t *groups; /* by member */
    int a, b;
    int64_t count_a, count_b;
} GroupPair;

TestStatistic rank_statistic(StatTest test, const IndexedValue *sorted, size_t count,
                             GroupPair pair);

/* Whether the statistic may be above `to_beat`, for samples that had this overlap before some
 * members were added to them. Adding members never lessens the overlap. */
bool ranks_may_reach(StatTest test, double count_a, double count_b, double overlap,
                     double longest_tie, double to_beat);

/* A rank test from its parts. `excess` is U less its mean. */
double mann_whitney_variance(double count_a, double count_b, double untied_share);
TestStatistic mann_whitney_statistic(double excess, double variance);
double kolmogorov_scale(double count_a, double count_b); /* statistic = (scale * D)² */
