#include "models/planner/forecast.h"

#include "base/extremes.h"
#include "base/memory.h"
#include "models/planner/regression.h"

#include <gsl/gsl_sort_double.h>
#include <math.h>
#include <stdint.h>

const int stage_starts[] = {
    0, 1, 2, 3, 4, 6, 8, 12, 16, 24, 32, 48, 64, 96, 128, 192, 256, 384, FORECAST_FURTHEST_STEP};

enum { STEPS_BETWEEN_SOLUTIONS = 16, RECENT_CASES = 50, REMEMBERED_CASES = 2000 };

static const double headroom_per_step = 0.02;

/* The spans, in steps, of the means that describe the recent past. */
static const int spans[] = {2, 3, 6, 12, 36, 144};
enum { SEASONAL_TERMS = 6, TERMS = COUNT_OF(spans) + SEASONAL_TERMS, LONGEST_SPAN = 144 };

/* The outcomes of a normal variable whose mean absolute value is 1. */
static const double deviations[FORECAST_OUTCOMES] = {-1.98, -1.01, -0.46, 0,   0.46, 1.01,
                                                     1.65,  2.33,  2.98,  3.5, 4.2};

/* Real loads jump more often than that, so the rare outcomes are also read from past errors. */
enum { FIRST_RARE_OUTCOME = 7, KEPT_ERRORS = 2048, STEPS_BETWEEN_TAILS = 32 };

typedef struct {
    Regression regression;
    double coefficients[TERMS];
    double error;         /* the recent mean absolute error */
    double squared_error; /* the mean, over a longer time */
    int64_t cases;
    double errors[KEPT_ERRORS];     /* a ring; above 0 where the load was higher than forecast */
    double tail[FORECAST_OUTCOMES]; /* their quantiles, for the rare outcomes */
    double large;                   /* a little below the least of those */
} Stage;

/* Loads are kept as square roots, in which quiet and busy hours have errors of like size. */
struct Forecast {
    int64_t short_season, long_season; /* steps, or 0 */
    double clock;                      /* steps since the first load */
    int64_t count;                     /* of steps recorded */
    int64_t mask;                      /* a step's place in the rings below */
    double *totals;                    /* of the steps before each */
    bool *observed;                    /* not filled in between two windows */
    double bound; /* under the present load, if that was not measured; else 0 */
    int stage_count, reaction_stage;
    Stage stages[FORECAST_MOST_STAGES];
};

static int64_t season_steps(double steps, int used)
{
    return steps >= 2 && steps * used < SEASONS_MOST_STEPS ? llrint(steps) : 0;
}

Forecast *forecast_create(double short_season, double long_season)
{
    Forecast *self = NEW(Forecast);
    self->short_season = season_steps(short_season, SHORT_SEASONS_USED);
    self->long_season = season_steps(long_season, LONG_SEASONS_USED);
    int64_t size = 2048;
    while (size < 2048 + self->short_season * SHORT_SEASONS_USED ||
           size < 2048 + self->long_season * LONG_SEASONS_USED)
        size *= 2;
    self->mask = size - 1;
    self->totals = NEW_ARRAY(double, size);
    self->observed = NEW_ARRAY(bool, size);
    for (int s = 0; s < FORECAST_MOST_STAGES; s++)
        self->stages[s].regression.terms = TERMS;
    self->stage_count = 1;
    return self;
}

void forecast_destroy(Forecast *self)
{
    free(self->totals);
    free(self->observed);
    free(self);
}

int forecast_lead(int stage)
{
    return (stage_starts[stage] + stage_starts[stage + 1] + 1) / 2;
}

/* The first stage that looks `steps` ahead, or else the last. */
static int stage_at(const Forecast *self, double steps)
{
    int stage = 0;
    while (stage + 1 < self->stage_count && forecast_lead(stage) < steps)
        stage++;
    return stage;
}

int forecast_set_horizon(Forecast *self, double steps, double reaction)
{
    self->stage_count = 1;
    while (self->stage_count < FORECAST_MOST_STAGES && stage_starts[self->stage_count] < steps)
        self->stage_count++;
    self->reaction_stage = stage_at(self, reaction);
    return self->stage_count;
}

/* The mean of the `span` steps that end with `last`, or of as many as there were. */
static double mean_to(const Forecast *self, int64_t last, int64_t span)
{
    int64_t first = last + 1 > span ? last + 1 - span : 0;
    return (self->totals[(last + 1) & self->mask] - self->totals[first & self->mask]) /
           (double)(last + 1 - first);
}

/* What the load was, on average, whole seasons before an origin and its target. */
typedef struct {
    int seasons;
    double lately, now, then;
} SeasonalMeans;

static SeasonalMeans seasonal_means(const Forecast *self, int64_t origin, int lead, int64_t season,
                                    int most)
{
    SeasonalMeans sum = {0};
    if (season == 0)
        return sum;
    int64_t back = (lead / season + 1) * season;
    for (; sum.seasons < most && back <= origin; back += season, sum.seasons++) {
        sum.lately += mean_to(self, origin - back, 12);
        sum.now += mean_to(self, origin - back + 1, 3);
        sum.then += mean_to(self, origin - back + lead + 1, 3);
    }
    double count = sum.seasons ? sum.seasons : 1;
    return (SeasonalMeans){sum.seasons, sum.lately / count, sum.now / count, sum.then / count};
}

/* Every term is a difference of loads, so that a forecast with no evidence is "no change". */
static void fill_features(const Forecast *self, int64_t origin, int lead, Row *row)
{
    double now = mean_to(self, origin, 1);
    int term = row->count = 0;
    for (size_t i = 0; i < COUNT_OF(spans); i++)
        row_add(row, term++, mean_to(self, origin, spans[i]) - now);
    SeasonalMeans usual =
        seasonal_means(self, origin, lead, self->short_season, SHORT_SEASONS_USED);
    if (usual.seasons == 0)
        return;
    SeasonalMeans last = seasonal_means(self, origin, lead, self->short_season, 1);
    row_add(row, term++, usual.then - usual.now);
    row_add(row, term++, usual.now - now);
    row_add(row, term++, usual.lately - usual.now);
    row_add(row, term++, (last.then - last.now) - (usual.then - usual.now));
    SeasonalMeans longer = seasonal_means(self, origin, lead, self->long_season, LONG_SEASONS_USED);
    if (longer.seasons == 0)
        return;
    row_add(row, term++, (longer.then - longer.now) - (usual.then - usual.now));
    row_add(row, term, longer.now - usual.now);
}

double forecast_root(const Forecast *self, int stage)
{
    Row row;
    fill_features(self, self->count - 1, forecast_lead(stage), &row);
    return mean_to(self, self->count - 1, 1) + row_times(&row, self->stages[stage].coefficients);
}

/* Of an outcome among so many errors, counted from the largest. */
static size_t rank_of(int outcome, size_t count)
{
    double rarer = 0;
    for (int i = FORECAST_OUTCOMES - 1; i > outcome; i--)
        rarer += outcome_chances[i];
    return (size_t)((rarer + outcome_chances[outcome] / 2) * (double)count);
}

/* Only the errors that were large last time need sorting, unless too few of those are left. */
static void measure_tail(Stage *stage)
{
    size_t count = stage->cases < KEPT_ERRORS ? stage->cases : KEPT_ERRORS;
    size_t sorted = count / 20 + 1, found = 0;
    double large[KEPT_ERRORS], largest[KEPT_ERRORS];
    for (size_t i = 0; i < count; i++) {
        large[found] = stage->errors[i];
        found += stage->errors[i] >= stage->large;
    }
    if (found > rank_of(FIRST_RARE_OUTCOME, count)) {
        sorted = found < sorted ? found : sorted;
        gsl_sort_largest(largest, sorted, large, 1, found);
    } else {
        gsl_sort_largest(largest, sorted, stage->errors, 1, count);
    }
    stage->large = largest[sorted - 1];
    for (int i = FIRST_RARE_OUTCOME; i < FORECAST_OUTCOMES; i++)
        stage->tail[i] = largest[rank_of(i, count)];
}

static void learn(Forecast *self, int index)
{
    Stage *stage = &self->stages[index];
    int64_t target = self->count - 1, origin = target - forecast_lead(index);
    if (origin < 0 || !self->observed[origin & self->mask])
        return;
    Row row;
    fill_features(self, origin, forecast_lead(index), &row);
    double change = mean_to(self, target, 1) - mean_to(self, origin, 1);
    double error = change - row_times(&row, stage->coefficients);
    stage->errors[stage->cases++ % KEPT_ERRORS] = error;
    if (index <= self->reaction_stage && stage->cases % STEPS_BETWEEN_TAILS == 0)
        measure_tail(stage);
    stage->error += (fabs(error) - stage->error) / fmin((double)stage->cases, RECENT_CASES);
    stage->squared_error +=
        (error * error - stage->squared_error) / fmin((double)stage->cases, REMEMBERED_CASES);
    regression_add(&stage->regression, &row, change, 1);
    if (stage->cases % STEPS_BETWEEN_SOLUTIONS == 0) {
        /* Coefficients are expected to be small, and the overlapping cases of a distant stage count
         * for less. The second part keeps the rounding errors of a constant load from being fitted.
         */
        double ridge = 3 * forecast_lead(index) * stage->squared_error +
                       1e-6 * pow(mean_to(self, target, LONGEST_SPAN), 2);
        regression_solve(&stage->regression, ridge, stage->coefficients);
        regression_discount(&stage->regression,
                            1 - (double)STEPS_BETWEEN_SOLUTIONS / REMEMBERED_CASES);
    }
}

static void record(Forecast *self, double value, bool observed)
{
    self->observed[self->count & self->mask] = observed;
    self->totals[(self->count + 1) & self->mask] = self->totals[self->count & self->mask] + value;
    self->count++;
}

bool forecast_add(Forecast *self, double steps, double load, bool at_least)
{
    double value = sqrt(fmax(load, 0));
    if (self->count == 0) {
        record(self, value, true);
        return true;
    }
    self->clock += steps;
    self->bound = at_least ? value : 0;
    self->clock = fmin(self->clock, (double)(self->count + self->mask));
    int64_t gap = llrint(self->clock) + 1 - self->count;
    if (at_least || gap < 1) /* sooner than a step: the next one will do */
        return false;
    double before = mean_to(self, self->count - 1, 1);
    for (int64_t i = 1; i <= gap; i++)
        record(self, before + (value - before) * (double)i / (double)gap, i == gap);
    return true;
}

void forecast_learn(Forecast *self)
{
    for (int s = 0; s < self->stage_count; s++)
        learn(self, s);
}

/* While loads are only bounds, it looks further ahead from the last that was measured, and expects
 * more than the bound: the more so, the longer that has lasted. */
void forecast_outcomes(const Forecast *self, int stage, double loads[FORECAST_OUTCOMES])
{
    double unmeasured = self->bound > 0 ? fmax(1, self->clock + 1 - (double)self->count) : 0;
    stage = stage_at(self, forecast_lead(stage) + unmeasured);
    bool correctable = stage > self->reaction_stage && self->bound == 0;
    const Stage *spread = &self->stages[correctable ? self->reaction_stage : stage];
    double middle = forecast_root(self, stage), below = 0;
    double headroom =
        greater(spread->error, self->bound * lesser(headroom_per_step * unmeasured, 0.5));
    for (int i = 0; i < FORECAST_OUTCOMES; i++) {
        double error = deviations[i] * spread->error;
        double root = middle + (i < FIRST_RARE_OUTCOME ? error : greater(error, spread->tail[i]));
        if (self->bound > 0)
            root = greater(root, self->bound + headroom * (below + outcome_chances[i] / 2));
        loads[i] = root > 0 ? root * root : 0;
        below += outcome_chances[i];
    }
}
