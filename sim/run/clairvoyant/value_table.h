/* An approximate value function: what can still be earned from each size at each stage.
 *
 * It comes from dynamic programming backwards over some thousands of stages. For that, each size
 * needs a value in each stage whatever came before, and each added VM a cost of its own. */
#pragma once

#include "sim/run/clairvoyant/stages.h"
#include "sim/run/clairvoyant/steady_values.h"

/* How a size is valued in a stage. */
typedef enum {
    VALUE_BY_STAGE,  /* as if the stage were a window: right for a reward that is a sum */
    VALUE_BY_WINDOW, /* as if it were kept through the window: right for a size that is */
} Valuation;

typedef struct {
    SteadyValues steady;
    Stages stages;
    size_t usable;          /* so many stages have enough after them, or the end of the run */
    bool valuations_differ; /* so far: some window is not worth the sum of its stages */

    Time join, leave;

    struct StateValue *entries; /* by stage, with one more for the end, and by level */
    double *rewards;            /* by level, in the stage at hand */
    Window *rests; /* by stage: what remains of its window after it, at the best sizes */
} ValueTable;

/* The table is zeroed, or has served for the same world on other terms. */
void value_table_prepare(ValueTable *table, const World *world, PlanTerms terms);
void value_table_free(ValueTable *table);

/* `from` is the start of evaluation, or the end of a stage. False if cancelled. */
bool value_table_fill(ValueTable *table, Valuation valuation, Time from, const atomic_bool *cancel);

/* The reward-seconds of the size at a level, if it is kept through the usable stages. */
double value_table_held(const ValueTable *table, size_t level);

/* The size to make for, from `vms` at the start of a stage. */
int value_table_goal(const ValueTable *table, size_t stage, int vms);

/* Reward-seconds paid before a stage for each VM that starts to join in it, on the way to `vms`. */
double value_table_boot_cost(const ValueTable *table, size_t stage, int vms);

/* The reward-seconds to come after a stage, for a cluster that reaches `vms` at the time `ready`.
 */
double value_table_after(const ValueTable *table, size_t stage, const Transient *state, int vms,
                         Time ready);
