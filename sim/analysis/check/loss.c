#include "sim/analysis/check/loss.h"

#include "base/text.h"
#include "sim/study/result_columns.h"

#include <gsl/gsl_cdf.h>

/* The chance that a loss at the very limit passes, and that the replications advised are too few.
 */
static const double false_pass = 0.05, still_undecided = 0.2;

/* Violations and unserved load are rare, so they scatter widely about their means, and those are
 * often zero. */
static Allowance usual_allowance(const Column *metric)
{
    if (same_text(metric->name, "slo_violation"))
        return (Allowance){0.1, 0.001};
    if (same_text(metric->name, "unserved"))
        return (Allowance){0.1, 0.0001};
    return (Allowance){0.01, 0};
}

double allowance_at(Allowance allowance, const Column *metric, double expected)
{
    Allowance usual = usual_allowance(metric);
    double scale = metric == &score_metric ? 1 : fabs(expected);
    return fmax(scale * (isnan(allowance.tolerance) ? usual.tolerance : allowance.tolerance),
                isnan(allowance.margin) ? usual.margin : allowance.margin);
}

Loss loss_of(Estimate difference, Better better, double allowed)
{
    Loss loss = {difference, .two_sided = better == BETTER_NEITHER};
    double change = better == BETTER_HIGHER ? -difference.mean : difference.mean;
    double excess = (loss.two_sided ? fabs(change) : change) - allowed;
    loss.excess.mean = fabs(excess) < ROUNDING_NOISE * allowed ? 0 : excess;
    return loss;
}

/* A metric that moves in whole windows or VMs may tie by chance. At worst it has two values, as
 * likely as each other, and both sides must hit theirs in every replication. */
static double chance_of_tie(int replications)
{
    return pow(0.25, replications);
}

double loss_p(const Loss *loss)
{
    double p = estimate_p_positive(loss->excess);
    if (loss->excess.error == 0 && !loss->exact)
        p = fmax(p, chance_of_tie(loss->excess.n));
    return loss->two_sided && !isnan(p) ? fmin(1, 2 * p) : p;
}

bool loss_is_allowed(const Loss *loss)
{
    return estimate_p_positive(loss->excess) >= 1 - false_pass;
}

static bool would_settle(const Loss *loss, int replications, double level)
{
    Estimate excess = loss->excess;
    level /= loss->two_sided ? 2 : 1;
    if (excess.error == 0)
        return chance_of_tie(replications) <= level;
    double fixed = pow(loss->fixed_error, 2), share = (double)excess.n / replications;
    double error = sqrt(fixed + (pow(excess.error, 2) - fixed) * share);
    double needed = gsl_cdf_tdist_Qinv(excess.mean > 0 ? level : false_pass, replications - 1) +
                    gsl_cdf_ugaussian_Qinv(still_undecided);
    return fabs(excess.mean) >= needed * error;
}

int loss_replications(const Loss *loss, double level)
{
    enum { TO_SEE_THE_SPREAD = 10 };
    if (isnan(loss->excess.error))
        return TO_SEE_THE_SPREAD;
    /* Round numbers (..., 19, 20, 30, ..., 200, 300, ...), as the answer is no more exact. */
    for (int count = 2, step = 1; count <= LOSS_MOST_REPLICATIONS; count += step) {
        if (count > loss->excess.n && level > 0 && would_settle(loss, count, level))
            return count;
        step *= count == 20 * step ? 10 : 1;
    }
    return 0;
}
