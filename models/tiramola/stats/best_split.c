#include "models/tiramola/stats/best_split.h"

#include <gsl/gsl_cdf.h>

/* Near this strength p underflows, and candidates tie however their statistics differ. */
#define UNDERFLOWING_STRENGTH 1350.0

/* Wider than any rounding in a bound, and than the tolerance within which p-values tie. */
#define STRENGTH_MARGIN 1e-4

/* Below this strength p is too flat for strengths to tell which candidates tie. */
#define FLAT_STRENGTH 2.0

static double kolmogorov_tail(double lambda_squared)
{
    if (lambda_squared < 0.2 * 0.2)
        return 1;
    double sum = 0;
    for (int j = 1;; j++) {
        double term = exp(-2.0 * j * j * lambda_squared);
        sum += j % 2 ? term : -term;
        if (!(term > 1e-17 * sum))
            return lesser(2 * sum, 1);
    }
}

/* The p of a strength: the statistic of a rank test, or the z² that a t² is equivalent to. */
static double strength_p(StatTest test, double strength)
{
    return test == TEST_KOLMOGOROV_SMIRNOV ? kolmogorov_tail(strength / 4)
                                           : erfc(sqrt(strength / 2));
}

double p_value(StatTest test, TestStatistic statistic)
{
    if (!(statistic.value > 0))
        return 1;
    if (test_uses_ranks(test))
        return strength_p(test, statistic.value);
    /* Unlike gsl_sf_beta_inc(), this lets the tail underflow without raising an error. */
    double freedom = statistic.freedom;
    double p = gsl_cdf_beta_P(freedom / (freedom + statistic.value), freedom / 2, 0.5);
    return p <= 1 ? p : 1;
}

TestLevel test_level(StatTest test, double alpha)
{
    double weak = 0;
    double strong = UNDERFLOWING_STRENGTH;
    while (strong - weak > STRENGTH_MARGIN) {
        double middle = (weak + strong) / 2;
        *(strength_p(test, middle) <= alpha ? &strong : &weak) = middle;
    }
    return (TestLevel){test, alpha, greater(weak - STRENGTH_MARGIN, 0),
                       strong < UNDERFLOWING_STRENGTH
                           ? greater(strong + STRENGTH_MARGIN, FLAT_STRENGTH)
                           : INFINITY};
}

typedef struct {
    double least, most;
} Strength;

/* For Student's distribution, (ν - ½) ln(1 + t²/ν) ≤ z² ≤ ν ln(1 + t²/ν) (Wallace, "Bounds on
 * normal approximations to Student's and the chi-square distributions", 1959). The first
 * term of Hill's series for z (Algorithm 395, 1970) overshoots, and so narrows the upper bound
 * where p-values would most often be needed. */
static Strength strength_of(StatTest test, TestStatistic statistic)
{
    if (test_uses_ranks(test))
        return (Strength){statistic.value, statistic.value};
    double logarithm = log(1 + statistic.value / statistic.freedom);
    double freedom = statistic.freedom - 0.5, least = freedom * logarithm;
    double factor = 1 + (least + 3) / (48 * freedom * freedom);
    return (Strength){least, lesser(least * factor * factor, statistic.freedom * logarithm)};
}

static bool is_significant(const TestLevel *level, double p)
{
    return p <= level->alpha && p < 1;
}

bool level_is_reached(const TestLevel *level, TestStatistic statistic)
{
    if (!(statistic.value > level->least_significant))
        return false;
    Strength strength = strength_of(level->test, statistic);
    return strength.most >= level->least_significant &&
           (strength.least > level->surely_significant ||
            is_significant(level, p_value(level->test, statistic)));
}

void best_split_offer(BestSplit *best_split, TestStatistic statistic, Split split)
{
    if (!(statistic.value > best_split->to_beat))
        return;
    Strength strength = strength_of(best_split->level->test, statistic);
    if (strength.most < best_split->to_beat)
        return;
    array_push(&best_split->candidates, (Candidate){statistic, strength.most, split});
    best_split->lead = greater(best_split->lead, strength.least);
    if (strength.least > FLAT_STRENGTH)
        best_split->to_beat = greater(
            best_split->to_beat, lesser(strength.least, UNDERFLOWING_STRENGTH) - STRENGTH_MARGIN);
}

bool best_split_choose(const BestSplit *best_split, Split *split)
{
    const Candidate *candidates = best_split->candidates.items;
    size_t contenders = 0;
    for (size_t i = 0; i < best_split->candidates.count; i++) {
        if (candidates[i].strength >= best_split->to_beat) {
            *split = candidates[i].split;
            contenders++;
        }
    }
    if (contenders == 0 ||
        (contenders == 1 && best_split->lead > best_split->level->surely_significant))
        return contenders == 1;

    double lowest = 1;
    for (size_t i = 0; i < best_split->candidates.count; i++) {
        double p = candidates[i].strength >= best_split->to_beat
                       ? p_value(best_split->level->test, candidates[i].statistic)
                       : 1;
        if (clearly_above(lowest, p)) {
            lowest = p;
            *split = candidates[i].split;
        }
    }
    return is_significant(best_split->level, lowest);
}
