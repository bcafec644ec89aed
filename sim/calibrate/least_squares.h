/* Nonlinear least squares by Levenberg and Marquardt's method, and what all fits agree on. */
#pragma once

#include <math.h>
#include <stdbool.h>
#include <stddef.h>

/* Relative errors that count the same. Several times as much marks an outlier. */
static const double THROUGHPUT_NOISE = 0.02, LATENCY_NOISE = 0.1;

/* Holds near its first guess a constant on which the data are silent. */
static const double PRIOR_WEIGHT = 0.03;

/* A larger standard error, on a scale where 0.1 is a modest change, means that a constant is not
 * identified. */
static const double MOST_UNCERTAINTY = 0.25;

enum { MOST_UNKNOWNS = 16 };

typedef struct {
    void (*find_residuals)(void *context, const double *at, double *residuals);
    void *context;
    size_t residual_count, unknown_count;
    bool free[MOST_UNKNOWNS]; /* the others stay where they are */
    double step;              /* for the slopes */
    bool noisy; /* the residuals come from a simulation, so slopes are taken from either side */
    double least_gain; /* the share of the cost that a step must save to count */
    int threads;       /* so many may call find_residuals() at once; 0 counts as 1 */
} LeastSquares;

typedef struct {
    double at[MOST_UNKNOWNS];
} Unknowns;

/* Returns a row of residuals for each of the points. Free it. */
double *least_squares_evaluate(const LeastSquares *squares, const Unknowns *points, size_t count);

/* Moves `at` to a minimum, and returns the sum of the squares there. Each free unknown gets the
 * standard error that it would have if the residuals had a variance of 1. */
double least_squares_solve(const LeastSquares *squares, double *at, double *errors);

static inline double within(double value, double least, double most)
{
    return fmin(fmax(value, least), most);
}
