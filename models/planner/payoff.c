#include "models/planner/payoff.h"

#include <math.h>
#include <string.h>

static const Axis utilisation = {0, 2, PAYOFF_KNOTS};

/* The curves come last, so that they get only what the plain terms cannot explain. */
enum { TERM_BASE, TERM_SERVED, TERM_VMS, TERM_UNSERVED, TERM_VMS_SQUARED, FIRST_CURVE_TERM };

static double lesser(double a, double b)
{
    return a < b ? a : b;
}

static void add_curves(Row *row, int first, Place place, double freshness)
{
    row_add_curve(row, first, place, 1);
    if (freshness > 0.01)
        row_add_curve(row, first + PAYOFF_KNOTS, place, freshness);
}

/* The rate of decay that best explains, by their age, what the busy windows lost. */
static double find_lingering(const Experiences *seen, const Capacity *capacity, double slowest)
{
    enum { RATES = 6 };
    double time_constants[RATES];
    for (int i = 0; i < RATES; i++)
        time_constants[i] = slowest * pow(0.6, RATES - 1 - i);
    double count = 0, losses = 0, loss_squares = 0;
    double sums[RATES] = {0}, squares[RATES] = {0}, products[RATES] = {0};
    for (const Experience *window = seen->items; window < seen->items + seen->count; window++) {
        double most = capacity_of(capacity, window);
        if (window->load < 0.85 * most)
            continue;
        double loss = 1 - window->served / lesser(window->load, most);
        count++;
        losses += loss;
        loss_squares += loss * loss;
        for (int i = 0; i < RATES; i++) {
            double freshness = exp(-window->age / time_constants[i]);
            sums[i] += freshness;
            squares[i] += freshness * freshness;
            products[i] += freshness * loss;
        }
    }
    double best = 0, best_fit = 0.35; /* a correlation; a weaker one is no evidence of warm-up */
    for (int i = 0; i < RATES; i++) {
        double fit = (count * products[i] - sums[i] * losses) /
                     sqrt((count * squares[i] - sums[i] * sums[i] + 1) *
                          (count * (loss_squares + 0.01) - losses * losses));
        if (fit > best_fit) {
            best_fit = fit;
            best = exp(-1 / time_constants[i]);
        }
    }
    return best;
}

/* Weights are in windows of evidence. */
static void restrain_curves(Regression *regression, int first, double smoothness)
{
    for (int curve = 0; curve < 2; curve++)
        regression_smooth(regression, first + curve * PAYOFF_KNOTS, PAYOFF_KNOTS, smoothness);
    for (int term = first; term < regression->terms; term++)
        regression_pull(regression, term, 0, 0.02);
    regression_pull(regression, first, 0, 100);
    regression_pull(regression, first + PAYOFF_KNOTS, 0, 100);
}

void payoff_fit(Payoff *self, Experiences *seen, const Capacity *capacity, double slowest)
{
    double lingering = find_lingering(seen, capacity, slowest);
    Regression loss = {.terms = 2 * PAYOFF_KNOTS};
    Regression worth = {.terms = FIRST_CURVE_TERM + 2 * PAYOFF_KNOTS};
    for (int i = 0; i < seen->count; i++) {
        Experience *window = &seen->items[i];
        window->freshness = pow(lingering, window->age);
        double most = capacity_of(capacity, window);
        if (seen->load_hidden) /* a load above the capacity shows only that the latter is wrong */
            most = fmax(most, window->load);
        Place place = axis_place(utilisation, window->load / most);
        Row row = {0};
        add_curves(&row, 0, place, window->freshness);
        if (window->load > 0)
            regression_add(&loss, &row, fmax(-1, 1 - window->served / lesser(window->load, most)),
                           1);
        row.count = 0;
        row_add(&row, TERM_BASE, 1);
        row_add(&row, TERM_SERVED, window->served);
        row_add(&row, TERM_VMS, window->vms);
        row_add(&row, TERM_UNSERVED, window->load - window->served);
        row_add(&row, TERM_VMS_SQUARED, (double)window->vms * window->vms);
        add_curves(&row, FIRST_CURVE_TERM, place, window->freshness);
        regression_add(&worth, &row, window->reward, 1);
    }
    restrain_curves(&loss, 0, 2);
    restrain_curves(&worth, FIRST_CURVE_TERM, 0.5);
    regression_pull(&worth, TERM_UNSERVED, 0, 1e-3 * capacity->unit * capacity->unit);
    regression_pull(&worth, TERM_VMS_SQUARED, 0, 0.01 * pow(capacity->usual_size, 4));

    double found[REGRESSION_MOST_TERMS];
    regression_solve(&worth, 0, found);
    *self = (Payoff){.lingering = lingering,
                     .base = found[TERM_BASE],
                     .per_served = found[TERM_SERVED],
                     .per_unserved = found[TERM_UNSERVED],
                     .per_vm = found[TERM_VMS],
                     .per_vm_squared = found[TERM_VMS_SQUARED]};
    memcpy(self->extra, found + FIRST_CURVE_TERM, sizeof self->extra);
    regression_solve(&loss, 0, found);
    memcpy(self->lost, found, sizeof self->lost);
}

double payoff_of_size(const Payoff *self, int vms)
{
    return self->base + (self->per_vm + self->per_vm_squared * vms) * vms;
}

double payoff_served(const Payoff *self, double capacity, double load)
{
    return lesser(load, capacity) *
           (1 - curve_at(self->lost[0], axis_place(utilisation, load / capacity)));
}

LoadPayoff payoff_of_load(const Payoff *self, double capacity, const double *loads, int count)
{
    LoadPayoff sum = {0};
    double per_capacity = 1 / capacity, gain = self->per_served - self->per_unserved;
    for (int i = 0; i < count; i++) {
        Place place = axis_place(utilisation, loads[i] * per_capacity);
        double at_best = gain * lesser(loads[i], capacity);
        sum.settled += self->per_unserved * loads[i] +
                       at_best * (1 - curve_at(self->lost[0], place)) +
                       curve_at(self->extra[0], place);
        sum.fresh += curve_at(self->extra[1], place) - at_best * curve_at(self->lost[1], place);
    }
    return (LoadPayoff){sum.settled / count, sum.fresh / (count * (1 - self->lingering))};
}
