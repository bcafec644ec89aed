/* The reward of a window, from its load, the cluster's size and its capacity, in two learnt parts:
 * how much is served, and what that is worth. Each has a curve over the utilisation, and another
 * for the warm-up after an addition. So it learns of warm-up, and of rewards that dislike
 * latency, without being told of either. */
#pragma once

#include "models/planner/capacity.h"

enum { PAYOFF_KNOTS = 21 };

typedef struct {
    double lost[2][PAYOFF_KNOTS]; /* share of min(load, capacity); [1] counts by freshness */
    double lingering;             /* the share of the warm-up that is left after a step */
    double base, per_served, per_unserved, per_vm, per_vm_squared;
    double extra[2][PAYOFF_KNOTS]; /* reward */
} Payoff;

/* Also sets the freshness of the experiences. The time constant of the warm-up is taken to be at
 * most `slowest` steps. */
void payoff_fit(Payoff *self, Experiences *seen, const Capacity *capacity, double slowest);

/* The reward of a window is the sum of this and payoff_of_load(). */
double payoff_of_size(const Payoff *self, int vms);

typedef struct {
    double settled;
    double fresh; /* added by the whole warm-up after an addition */
} LoadPayoff;

/* The mean over `count` equally likely loads. */
LoadPayoff payoff_of_load(const Payoff *self, double capacity, const double *loads, int count);

double payoff_served(const Payoff *self, double capacity, double load);
