#include "sim/calibrate/least_squares.h"

#include "base/memory.h"
#include "base/parallel.h"

#include <gsl/gsl_blas.h>
#include <gsl/gsl_multifit_nlinear.h>
#include <stdatomic.h>
#include <string.h>

typedef struct {
    const LeastSquares *squares;
    const Unknowns *points;
    size_t count;
    double *residuals;
    atomic_size_t next;
} Evaluation;

static void *evaluate_points(void *context)
{
    Evaluation *evaluation = context;
    const LeastSquares *squares = evaluation->squares;
    for (size_t i = evaluation->next++; i < evaluation->count; i = evaluation->next++)
        squares->find_residuals(squares->context, evaluation->points[i].at,
                                &evaluation->residuals[i * squares->residual_count]);
    return NULL;
}

double *least_squares_evaluate(const LeastSquares *squares, const Unknowns *points, size_t count)
{
    Evaluation evaluation = {squares, points, count,
                             NEW_ARRAY(double, count * squares->residual_count)};
    parallel_run((int)within(squares->threads, 1, (double)count), evaluate_points, &evaluation);
    return evaluation.residuals;
}

typedef struct {
    const LeastSquares *squares;
    double *at;
    size_t unknowns[MOST_UNKNOWNS]; /* those that are free, in the order of GSL's vector */
} Search;

static void move_to(Search *search, const gsl_vector *position)
{
    for (size_t i = 0; i < position->size; i++)
        search->at[search->unknowns[i]] = gsl_vector_get(position, i);
}

static int residuals_at(const gsl_vector *position, void *context, gsl_vector *residuals)
{
    Search *search = context;
    move_to(search, position);
    search->squares->find_residuals(search->squares->context, search->at, residuals->data);
    return GSL_SUCCESS;
}

/* GSL's own differences are relative, and vanish in the model's rounding for a constant near 0.
 * Central ones keep the noise at `position` out of the slopes. */
static int jacobian_at(const gsl_vector *position, void *context, gsl_matrix *jacobian)
{
    Search *search = context;
    const LeastSquares *squares = search->squares;
    bool central = squares->noisy;
    size_t count = position->size, length = squares->residual_count;
    move_to(search, position);

    /* A step up in each unknown, and then a step down in each, or else the position itself. */
    Unknowns points[2 * MOST_UNKNOWNS] = {0};
    for (size_t i = 0; i < 2 * count; i++) {
        double change = i < count ? squares->step : central ? -squares->step : 0;
        memcpy(points[i].at, search->at, squares->unknown_count * sizeof *search->at);
        points[i].at[search->unknowns[i < count ? i : i - count]] += change;
    }
    double *residuals = least_squares_evaluate(squares, points, count + (central ? count : 1));
    double scale = (central ? 0.5 : 1) / squares->step;
    for (size_t i = 0; i < count; i++) {
        const double *above = &residuals[i * length];
        const double *below = &residuals[(count + (central ? i : 0)) * length];
        for (size_t row = 0; row < length; row++)
            gsl_matrix_set(jacobian, row, i, (above[row] - below[row]) * scale);
    }
    free(residuals);
    return GSL_SUCCESS;
}

static double sum_of_squares(const gsl_vector *vector)
{
    double sum = 0;
    gsl_blas_ddot(vector, vector, &sum);
    return sum;
}

static void find_errors(const Search *search, const gsl_matrix *jacobian, double *errors)
{
    gsl_matrix *covariance = gsl_matrix_alloc(jacobian->size2, jacobian->size2);
    gsl_multifit_nlinear_covar(jacobian, 0, covariance);
    for (size_t i = 0; i < jacobian->size2; i++)
        errors[search->unknowns[i]] = sqrt(gsl_matrix_get(covariance, i, i));
    gsl_matrix_free(covariance);
}

static double descend(Search *search, const gsl_vector *start, double *errors)
{
    size_t count = search->squares->residual_count;
    gsl_multifit_nlinear_parameters tuning = gsl_multifit_nlinear_default_parameters();
    tuning.scale = gsl_multifit_nlinear_scale_levenberg;
    gsl_multifit_nlinear_workspace *solver =
        gsl_multifit_nlinear_alloc(gsl_multifit_nlinear_trust, &tuning, count, start->size);
    gsl_multifit_nlinear_fdf system = {residuals_at, jacobian_at, NULL, count, start->size, search};
    gsl_multifit_nlinear_init(start, &system, solver);
    double cost = INFINITY;
    for (int step = 0, stalled = 0; step < 200 && stalled < 2; step++) {
        bool stuck = gsl_multifit_nlinear_iterate(solver) == GSL_ENOPROG;
        double reached = sum_of_squares(gsl_multifit_nlinear_residual(solver));
        stalled = reached < cost * (1 - search->squares->least_gain) ? 0 : stalled + 1;
        cost = reached;
        if (stuck) /* it has tried ever shorter steps, and would only try them again */
            break;
    }
    move_to(search, gsl_multifit_nlinear_position(solver));
    find_errors(search, gsl_multifit_nlinear_jac(solver), errors);
    gsl_multifit_nlinear_free(solver);
    return cost;
}

double least_squares_solve(const LeastSquares *squares, double *at, double *errors)
{
    Search search = {squares};
    search.at = at;
    double start[MOST_UNKNOWNS];
    size_t count = 0;
    for (size_t i = 0; i < squares->unknown_count; i++) {
        if (squares->free[i]) {
            search.unknowns[count] = i;
            start[count++] = at[i];
        }
    }
    if (count > 0) {
        gsl_vector_view position = gsl_vector_view_array(start, count);
        return descend(&search, &position.vector, errors);
    }
    gsl_vector *residuals = gsl_vector_alloc(squares->residual_count);
    squares->find_residuals(squares->context, at, residuals->data);
    double cost = sum_of_squares(residuals);
    gsl_vector_free(residuals);
    return cost;
}
