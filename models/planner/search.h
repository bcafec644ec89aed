/* Finds the best next change of size, by dynamic programming over the forecast. */
#pragma once

#include "models/planner/forecast.h"
#include "models/planner/reward_model.h"

enum { SEARCH_MOST_CHANGES = 27, SEARCH_LARGEST_CHANGE = 512 };

/* The steps that a change of size takes, beyond the window that follows it. */
typedef struct {
    double first, further; /* for one VM, and for each one more */
} Delay;

typedef struct {
    const Capacity *capacity;
    const RewardModel *reward;
    const Forecast *forecast;
    int stage_count;
    double level, level_trend; /* capacity_level() now, and its change in a step */
    Delay adding, removing;
    int vms, min_vms, max_vms, max_step;
} SearchProblem;

/* The changes worth weighing from `vms`, 0 included, in rising order: every small one, and larger
 * ones ever further apart, up to `most` VMs and within the bounds. Returns how many. */
int search_changes(int vms, int min_vms, int max_vms, int most, int changes[SEARCH_MOST_CHANGES]);

/* Within the problem's bounds and `max_step`. */
int search_best_change(const SearchProblem *problem);
