#include "models/tiramola/judge.h"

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

double evidence_p(StatTest test, Evidence evidence)
{
    if (!(evidence.statistic > 0))
        return 1;
    if (test_uses_ranks(test))
        return strength_p(test, evidence.statistic);
    /* Unlike gsl_sf_beta_inc(), this lets the tail underflow without raising an error. */
    double freedom = evidence.freedom;
    double p = gsl_cdf_beta_P(freedom / (freedom + evidence.statistic), freedom / 2, 0.5);
    return p <= 1 ? p : 1;
}

Judge judge_of(StatTest test, double level)
{
    double weak = 0;
    double strong = UNDERFLOWING_STRENGTH;
    while (strong - weak > STRENGTH_MARGIN) {
        double middle = (weak + strong) / 2;
        *(strength_p(test, middle) <= level ? &strong : &weak) = middle;
    }
    return (Judge){test, level, greater(weak - STRENGTH_MARGIN, 0),
                   strong < UNDERFLOWING_STRENGTH ? greater(strong + STRENGTH_MARGIN, FLAT_STRENGTH)
                                                  : INFINITY};
}

typedef struct {
    double least, most;
} Strength;

/* For Student's distribution, (ν - ½) ln(1 + t²/ν) ≤ z² ≤ ν ln(1 + t²/ν) (Wallace, "Bounds on
 * normal approximations to Student's and the chi-square distributions", 1959). */
static Strength strength_of(StatTest test, Evidence evidence)
{
    if (test_uses_ranks(test))
        return (Strength){evidence.statistic, evidence.statistic};
    double logarithm = log(1 + evidence.statistic / evidence.freedom);
    return (Strength){(evidence.freedom - 0.5) * logarithm, evidence.freedom * logarithm};
}

static bool is_significant(const Judge *judge, double p)
{
    return p <= judge->level && p < 1;
}

bool judge_accepts(const Judge *judge, Evidence evidence)
{
    if (!(evidence.statistic > judge->hopeless))
        return false;
    Strength strength = strength_of(judge->test, evidence);
    return strength.most >= judge->hopeless &&
           (strength.least > judge->certain ||
            is_significant(judge, evidence_p(judge->test, evidence)));
}

void contest_enter(Contest *contest, Evidence evidence, Split split)
{
    if (!(evidence.statistic > contest->bar))
        return;
    Strength strength = strength_of(contest->judge->test, evidence);
    if (strength.most < contest->bar)
        return;
    array_push(&contest->entrants, (Entrant){evidence, strength.most, split});
    contest->lead = greater(contest->lead, strength.least);
    if (strength.least > FLAT_STRENGTH)
        contest->bar =
            greater(contest->bar, lesser(strength.least, UNDERFLOWING_STRENGTH) - STRENGTH_MARGIN);
}

bool contest_winner(const Contest *contest, Split *split)
{
    const Entrant *entrants = contest->entrants.items;
    size_t finalists = 0;
    for (size_t i = 0; i < contest->entrants.count; i++) {
        if (entrants[i].strength >= contest->bar) {
            *split = entrants[i].split;
            finalists++;
        }
    }
    if (finalists == 0 || (finalists == 1 && contest->lead > contest->judge->certain))
        return finalists == 1;

    double lowest = 1;
    for (size_t i = 0; i < contest->entrants.count; i++) {
        double p = entrants[i].strength >= contest->bar
                       ? evidence_p(contest->judge->test, entrants[i].evidence)
                       : 1;
        if (clearly_above(lowest, p)) {
            lowest = p;
            *split = entrants[i].split;
        }
    }
    return is_significant(contest->judge, lowest);
}
