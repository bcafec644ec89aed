#include "sim/analysis/statistics.h"

#include "base/memory.h"
#include "base/rounding.h"

#include <gsl/gsl_cdf.h>

/* Welford's running sums. */
typedef struct {
    int n;
    double mean, squares;
} Moments;

static void moments_add(Moments *moments, double value)
{
    if (isnan(value))
        return;
    double step = value - moments->mean;
    moments->mean += step / ++moments->n;
    moments->squares += step * (value - moments->mean);
}

/* `size` is that of the values from which the moments come. */
static Estimate estimate_from(Moments moments, double size)
{
    if (moments.n < 2)
        return (Estimate){moments.n, moments.n ? moments.mean : NAN, NAN, NAN, NAN};
    double sd = sqrt(moments.squares / (moments.n - 1));
    sd = sd < ROUNDING_NOISE * size ? 0 : sd;
    return (Estimate){moments.n, moments.mean, sd, sd / sqrt(moments.n), moments.n - 1};
}

Estimate estimate_mean(MetricSeries series)
{
    Moments moments = {0};
    for (int i = 0; i < series.count; i++)
        moments_add(&moments, series.values[i]);
    return estimate_from(moments, fabs(moments.mean));
}

Estimate estimate_paired(MetricSeries a, MetricSeries b)
{
    Moments moments = {0};
    double size = 0;
    for (int i = 0; i < a.count && i < b.count; i++) {
        moments_add(&moments, a.values[i] - b.values[i]);
        size = fmax(size, fabs(b.values[i]));
    }
    moments.mean = fabs(moments.mean) < ROUNDING_NOISE * size ? 0 : moments.mean;
    return estimate_from(moments, size);
}

Estimate estimate_unpaired(MetricSeries a, MetricSeries b)
{
    Estimate x = estimate_mean(a), y = estimate_mean(b);
    double error = sqrt(x.error * x.error + y.error * y.error);
    double share = error == 0 ? 0.5 : pow(x.error / error, 2); /* of the variance, that is a's */
    return (Estimate){
        .n = x.n < y.n ? x.n : y.n,
        .mean = x.mean - y.mean,
        .sd = sqrt((x.sd * x.sd + y.sd * y.sd) / 2),
        .error = error,
        .freedom = 1 / (share * share / x.freedom + (1 - share) * (1 - share) / y.freedom),
    };
}

Estimate estimate_unpaired_cautiously(MetricSeries a, MetricSeries b)
{
    Estimate x = estimate_mean(a), y = estimate_mean(b), difference = estimate_unpaired(a, b);
    double variance = (x.freedom * x.sd * x.sd + y.freedom * y.sd * y.sd) / (x.freedom + y.freedom);
    difference.error = fmax(difference.error, sqrt(variance * (1.0 / x.n + 1.0 / y.n)));
    return difference;
}

Estimate estimate_difference(MetricSeries a, MetricSeries b)
{
    Estimate paired = estimate_paired(a, b);
    return paired.n ? paired : estimate_unpaired(a, b);
}

double estimate_margin(Estimate estimate)
{
    if (!(estimate.error > 0))
        return estimate.error;
    return estimate.error * gsl_cdf_tdist_Qinv(0.025, estimate.freedom);
}

double estimate_margin_reusing(Estimate estimate, Margins *last)
{
    if (estimate.error > 0 && estimate.freedom != last->freedom)
        *last = (Margins){estimate.freedom,
                          estimate_margin((Estimate){.error = 1, .freedom = estimate.freedom})};
    return estimate.error * last->quantile;
}

double estimate_p(Estimate estimate)
{
    if (isnan(estimate.error))
        return NAN;
    if (estimate.error == 0)
        return estimate.mean == 0;
    return fmin(1, 2 * gsl_cdf_tdist_Q(fabs(estimate.mean) / estimate.error, estimate.freedom));
}

double estimate_p_positive(Estimate estimate)
{
    if (estimate.error == 0)
        return estimate.mean <= 0;
    double tail = estimate_p(estimate) / 2;
    return estimate.mean > 0 ? tail : 1 - tail;
}

double estimate_effect(Estimate estimate)
{
    return estimate.sd > 0 ? estimate.mean / estimate.sd : NAN;
}

static int by_value(const void *a, const void *b)
{
    double x = **(double *const *)a, y = **(double *const *)b;
    return (x > y) - (x < y);
}

void holm_adjust(double *p, size_t count)
{
    double **order = NEW_ARRAY(double *, count);
    size_t tests = 0;
    for (size_t i = 0; i < count; i++)
        if (!isnan(p[i]))
            order[tests++] = &p[i];
    qsort(order, tests, sizeof *order, by_value);
    double highest = 0;
    for (size_t i = 0; i < tests; i++)
        *order[i] = highest = fmax(highest, fmin(1, *order[i] * (double)(tests - i)));
    free(order);
}

/* Adds each replication's pull on the part's mean, scaled so that the pulls' squares sum to the
 * mean's variance: the usual estimator for clustered observations. */
static Estimate add_pulls(MetricSeries part, double *pulls, int count)
{
    Estimate estimate = estimate_mean(part);
    double scale = 1 / sqrt((double)estimate.n * fmax(estimate.n - 1, 1));
    for (int i = 0; i < part.count && i < count; i++)
        if (!isnan(part.values[i]))
            pulls[i] = (isnan(pulls[i]) ? 0 : pulls[i]) + (part.values[i] - estimate.mean) * scale;
    return estimate;
}

void series_pool(const MetricSeries *parts, size_t part_count, double *pooled, int count)
{
    for (int i = 0; i < count; i++)
        pooled[i] = NAN;
    double sum = 0;
    bool spread_known = true;
    for (size_t part = 0; part < part_count; part++) {
        Estimate estimate = add_pulls(parts[part], pooled, count);
        sum += estimate.mean;
        spread_known &= estimate.n > 1;
    }
    double n = estimate_mean((MetricSeries){pooled, count}).n;
    for (int i = 0; i < count; i++) {
        double lone_pull = i == 0 ? 0 : NAN;
        pooled[i] =
            (sum + (spread_known ? pooled[i] * sqrt(n * (n - 1)) : lone_pull)) / (double)part_count;
    }
}
