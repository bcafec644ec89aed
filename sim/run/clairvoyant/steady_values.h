/* What each size of a cluster earns under a steady demand, and what it costs to grow into it. */
#pragma once

#include "sim/run/clairvoyant/window_value.h"

typedef struct {
    double capacity; /* operations per second */
    double reward;
    double boot_cost;   /* the reward lost while one more VM is paid for and does not serve */
    double warmup_cost; /* reward-seconds lost because the newest VM starts cold */
} SteadyValue;

typedef struct {
    WindowValuer valuer;
    TransientModel *model;
    double speed; /* of that model */
    Time lead;    /* from the order for a VM to the start of its join, with a margin for chance */

    /* The sizes that are valued, by level: every small one, and large ones under 1% apart. */
    ARRAY(int) sizes;
    int *levels; /* by size, that of the nearest at or below it */

    /* Each slot remembers the values for one class of demands. */
    size_t slot_count;
    uint64_t *classes; /* 0 for an empty slot */
    SteadyValue *values;
} SteadyValues;

void steady_values_init(SteadyValues *values, const World *world, PlanTerms terms);
void steady_values_free(SteadyValues *values);

/* Keeps the steady states that have been solved, if the speed stays. */
void steady_values_set_terms(SteadyValues *values, PlanTerms terms);

/* Some pieces of load, the first of which starts at `from` and the last of which ends at `to`. */
typedef struct {
    Demand before; /* for long enough to settle the queues */
    const LoadPiece *pieces;
    Time from, to;
} LoadCourse;

/* The course at one size. */
Window steady_serve(SteadyValues *values, const LoadCourse *course, int vms);

/* The levels from `first` up to, but without, `end`. */
typedef struct {
    size_t first, end;
} Levels;

/* Under a budget, the sizes below these are sure to miss the objective in the course, and those
 * above sure to meet it, which leaves few to be solved. Without a budget they are all. */
Levels steady_levels_in_doubt(SteadyValues *values, const LoadCourse *course);

/* The reward of a level that is not in doubt, in a course of so many seconds. */
static inline double steady_sure_reward(const SteadyValues *values, Levels doubt, size_t level,
                                        double seconds)
{
    double vm_seconds = values->sizes.items[level] * seconds, miss_chance = level < doubt.first;
    return window_value_at_price(values->valuer.miss_price, vm_seconds, seconds, miss_chance) /
           seconds;
}

/* By level, and valid until the next call. The rate is rounded by up to 0.2%. */
const SteadyValue *steady_values_under(SteadyValues *values, Demand demand);
