/* Forecasts of the load, with their uncertainty. Time is counted in steps of one interval.
 *
 * The future is cut into stages that lengthen with distance. Each has a regression of its own, kept
 * up to date, on recent loads, on means over longer spans, and on what happened whole seasons ago.
 */
#pragma once

#include <stdbool.h>

/* A season is ignored unless those of its repeats that are used span fewer steps than this. */
enum { SEASONS_MOST_STEPS = (1 << 17) - 2048, SHORT_SEASONS_USED = 7, LONG_SEASONS_USED = 3 };
enum { FORECAST_MOST_STAGES = 18, FORECAST_FURTHEST_STEP = 512, FORECAST_OUTCOMES = 11 };

/* Six equally likely loads, and the highest seventh in ever rarer parts: a reward may punish one
 * overload as much as a thousand idle VMs. */
static const double outcome_chances[FORECAST_OUTCOMES] = {
    1 / 7., 1 / 7., 1 / 7., 1 / 7., 1 / 7., 1 / 7., 1 / 7. - 0.05, 0.035, 0.011, 0.003, 0.001};

/* Stage s runs from stage_starts[s] to stage_starts[s + 1] steps from now. */
extern const int stage_starts[FORECAST_MOST_STAGES + 1];

/* The step that stands for a stage, counted from the last one seen. */
int forecast_lead(int stage);

typedef struct Forecast Forecast;

/* The seasons are in steps, and are ignored if 0 or too long to remember. */
Forecast *forecast_create(double short_season, double long_season);
void forecast_destroy(Forecast *self);

/* Learns from now on to see `steps` ahead, and returns the number of stages in that. Forecasts grow
 * no less certain beyond `reaction` steps, since a plan can be changed for what is known by then.
 */
int forecast_set_horizon(Forecast *self, double steps, double reaction);

/* The load of a window that ended `steps` after the last. If `at_least`, it may have been more.
 * Returns whether it became the newest step. */
bool forecast_add(Forecast *self, double steps, double load, bool at_least);

/* Learns from the forecasts that would have been made for the newest step. */
void forecast_learn(Forecast *self);

/* The expected square root of the load in a stage. Needs a load to have been added. */
double forecast_root(const Forecast *self, int stage);

/* The loads of a stage, by outcome_chances. Needs a load to have been added. */
void forecast_outcomes(const Forecast *self, int stage, double loads[FORECAST_OUTCOMES]);
