/* The error budget: each point's, and the order in which it puts policies. */
#pragma once

#include "sim/analysis/score_table.h"

/* How good some runs are. Without a budget, `excess` is 0. */
typedef struct {
    double excess; /* of their mean violations over the budget; 0 within it */
    double loss;   /* the less the better; NAN if they have no value */
} Merit;

static inline Merit merit_in_budget(double cost, double violations, double budget)
{
    return (Merit){violations > budget + ROUNDING_NOISE ? violations - budget : 0, cost};
}

/* Negative if `a` is better. Those within the budget come first, and those without a value last. */
int merit_compare(Merit a, Merit b);

/* By one metric, and `by_budget` first by the table's slo_violation against its slo_budget. */
Merit merit_of(const ScoreTable *scores, const Runs *runs, size_t metric, bool by_budget);

typedef enum {
    BUDGET_NONE,
    BUDGET_KEPT,
    BUDGET_PERHAPS_KEPT, /* by the mean, but the 95% interval reaches across, or there is none */
    BUDGET_PERHAPS_MISSED,
    BUDGET_MISSED,
} BudgetStatus;

BudgetStatus budget_status(const ScoreTable *scores, const Runs *runs);

static inline bool budget_is_missed(BudgetStatus status)
{
    return status >= BUDGET_PERHAPS_MISSED;
}

/* Gives each point its budget from the stored study, since one run may serve several budgets.
 * Returns whether any has one. */
bool budget_find(ScoreTable *scores);

/* False is certain, and takes no reading. */
bool budget_may_exist(const Revision *revision);
