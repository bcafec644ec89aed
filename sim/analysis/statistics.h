/* Student's t for means and their differences, and Holm's correction for testing many at once. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* The level at which a comparison calls a difference significant. */
#define SIGNIFICANCE 0.05

/* One metric by replication. NAN marks a replication without a value. */
typedef struct {
    const double *values;
    int count;
} MetricSeries;

static inline double series_at(MetricSeries series, int replication)
{
    return replication < series.count ? series.values[replication] : NAN;
}

/* A mean, or a difference of means, and how well it is known. What too few values cannot give is
 * NAN: the mean with none, the rest with one. */
typedef struct {
    int n;
    double mean;
    double sd;      /* of one value, or of one difference */
    double error;   /* the standard error of the mean */
    double freedom; /* the degrees of freedom of that */
} Estimate;

Estimate estimate_mean(MetricSeries series);

/* The mean of a - b over the replications that both have. Rounding noise is neither a difference
 * nor a spread. */
Estimate estimate_paired(MetricSeries a, MetricSeries b);

/* a - b for independent samples whose spreads may differ (Welch, 1947). */
Estimate estimate_unpaired(MetricSeries a, MetricSeries b);

/* The same, with the error that one common spread gives (Student, 1908) if that is larger. A few
 * values of a skewed metric mostly show too little spread, which Welch's error takes on trust. */
Estimate estimate_unpaired_cautiously(MetricSeries a, MetricSeries b);

/* Paired, unless the two share no replication, as in one shard of a study. */
Estimate estimate_difference(MetricSeries a, MetricSeries b);

/* Half the width of the 95% confidence interval. */
double estimate_margin(Estimate estimate);

/* A quantile of t is costly, and nearly every row of a table needs the same one. Zero it at first.
 */
typedef struct {
    double freedom, quantile;
} Margins;

double estimate_margin_reusing(Estimate estimate, Margins *last);

/* The two-sided p-value for a true mean of zero. Without any spread, it is 0 or 1. */
double estimate_p(Estimate estimate);

/* The one-sided p-value for a true mean of zero or less. */
double estimate_p_positive(Estimate estimate);

/* The mean in standard deviations: for paired values, Cohen's d_z. NAN without any spread. */
double estimate_effect(Estimate estimate);

/* Adjusts p-values in place, so that rejecting those below a level makes any false rejection at
 * most that likely, however the tests depend on one another (Holm, 1979). NANs are left out. */
void holm_adjust(double *p, size_t count);

/* Fills `pooled` with `count` values whose mean is the mean of the parts' means, and whose spread
 * gives its error. Parts that share a replication share its random streams, so they count as one
 * observation: with none missing, each value is simply that replication's mean over the parts.
 * If any part is empty, so is the result, and if any has a lone value, so has the result. */
void series_pool(const MetricSeries *parts, size_t part_count, double *pooled, int count);
