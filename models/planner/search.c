#include "models/planner/search.h"

#include "base/extremes.h"

#include <math.h>
#include <stdlib.h>

/* For each stage and each size that is weighed. */
typedef struct {
    const SearchProblem *problem;
    int count;
    int sizes[SEARCH_MOST_CHANGES];
    double size_reward[SEARCH_MOST_CHANGES];                          /* prices_of_size() */
    double rate[FORECAST_MOST_STAGES + 1][SEARCH_MOST_CHANGES];       /* reward in a step */
    double warmup[FORECAST_MOST_STAGES + 1][SEARCH_MOST_CHANGES];     /* more, after an addition */
    double cumulative[FORECAST_MOST_STAGES + 1][SEARCH_MOST_CHANGES]; /* reward before the stage */
    double best[FORECAST_MOST_STAGES + 1][SEARCH_MOST_CHANGES];       /* reward from its start on */
} Search;

int search_changes(int vms, int min_vms, int max_vms, int most, int changes[SEARCH_MOST_CHANGES])
{
    static const int amounts[SEARCH_MOST_CHANGES / 2] = {
        1, 2, 3, 4, 6, 9, 13, 20, 32, 64, 128, 256, SEARCH_LARGEST_CHANGE};
    int count = 0;
    for (int i = SEARCH_MOST_CHANGES / 2 - 1; i >= 0; i--)
        if (amounts[i] <= most && amounts[i] <= vms - min_vms)
            changes[count++] = -amounts[i];
    changes[count++] = 0;
    for (int i = 0; i < SEARCH_MOST_CHANGES / 2; i++)
        if (amounts[i] <= most && amounts[i] <= max_vms - vms)
            changes[count++] = amounts[i];
    return count;
}

static void tabulate_rewards(Search *self)
{
    const SearchProblem *problem = self->problem;
    double growth[SEARCH_MOST_CHANGES];
    for (int i = 0; i < self->count; i++) {
        growth[i] = capacity_growth(problem->capacity, self->sizes[i]);
        self->size_reward[i] = prices_of_size(&problem->reward->prices, self->sizes[i]);
        self->cumulative[0][i] = 0;
        self->rate[problem->stage_count][i] = 0;
        self->warmup[problem->stage_count][i] = 0;
        self->best[problem->stage_count][i] = 0;
    }
    for (int s = 0; s < problem->stage_count; s++) {
        double loads[FORECAST_OUTCOMES];
        forecast_outcomes(problem->forecast, s, loads);
        double level = problem->level + problem->level_trend * fmin(s + 1, 4);
        level = fmax(level, problem->level / 2);
        for (int i = 0; i < self->count; i++) {
            LoadReward reward = reward_model_of_load(problem->reward, level * growth[i], loads);
            self->rate[s][i] = self->size_reward[i] + reward.settled;
            self->warmup[s][i] = reward.warmup;
            self->cumulative[s + 1][i] =
                self->cumulative[s][i] + self->rate[s][i] * (stage_starts[s + 1] - stage_starts[s]);
        }
    }
}

/* The reward from the start of a stage on, if the size is then changed. The old size serves until
 * the change is complete, and nothing else can be done until a window after that. A change of more
 * than max_step takes several actions. */
static double value_of_change(const Search *self, int stage, int from, int to)
{
    const SearchProblem *problem = self->problem;
    int last = problem->stage_count, amount = abs(self->sizes[to] - self->sizes[from]);
    int actions = amount > problem->max_step ? (amount - 1) / problem->max_step + 1 : 1;
    Delay delay = to > from ? problem->adding : problem->removing;
    double further = delay.further * (amount - actions);
    double wait = actions * (delay.first + 1) - 1 + further;
    double done = stage_starts[stage] + wait;
    if (done >= stage_starts[last])
        return -INFINITY;
    int during = stage;
    while (stage_starts[during + 1] <= done)
        during++;
    int next = during;
    while (next < last && stage_starts[next] < done + 0.5)
        next++;
    double into = done - stage_starts[during];
    double value = self->cumulative[during][from] + into * self->rate[during][from] -
                   self->cumulative[stage][from] + self->cumulative[next][to] -
                   self->cumulative[during][to] - into * self->rate[during][to] +
                   self->best[next][to];
    if (to < from)
        return value;
    /* New VMs are paid for while they boot. Each that joins starts the warm-up again, unseen, at
     * about twice the mean loss of the window that follows the last. */
    double warmups = actions + 2 * further * (1 - problem->reward->warmup_decay);
    return value + wait * (self->size_reward[to] - self->size_reward[from]) +
           warmups * self->warmup[during][to];
}

static double value_of_staying(const Search *self, int stage, int size)
{
    return self->cumulative[stage + 1][size] - self->cumulative[stage][size] +
           self->best[stage + 1][size];
}

/* Improves best[stage] by changes in one direction, 1 or -1. Neighbouring sizes have about the same
 * best target, so each climbs from the last one's and does not try them all. */
static void weigh_changes(Search *self, int stage, int direction)
{
    int to = direction > 0 ? self->count - 1 : 0;
    for (int from = to - direction; from >= 0 && from < self->count; from -= direction) {
        double value = value_of_change(self, stage, from, to);
        for (; to - direction != from; to -= direction) {
            double nearer = value_of_change(self, stage, from, to - direction);
            if (nearer < value)
                break;
            value = nearer;
        }
        if (to - direction != from)
            value = greater(value, value_of_change(self, stage, from, from + direction));
        self->best[stage][from] = greater(self->best[stage][from], value);
    }
}

static int first_change(const Search *self, int from)
{
    double best = value_of_staying(self, 0, from), rounding = 1e-9 * fabs(best);
    int change = 0, most = self->problem->max_step;
    for (int to = 0; to < self->count; to++) {
        double value = to == from ? best : value_of_change(self, 0, from, to);
        if (value > best + rounding) {
            best = value;
            change = self->sizes[to] - self->sizes[from];
        }
    }
    return change > most ? most : change < -most ? -most : change;
}

int search_best_change(const SearchProblem *problem)
{
    Search self;
    self.problem = problem;
    self.count = search_changes(problem->vms, problem->min_vms, problem->max_vms, problem->max_vms,
                                self.sizes);
    int present = 0;
    for (int i = 0; i < self.count; i++) {
        present = self.sizes[i] == 0 ? i : present;
        self.sizes[i] += problem->vms;
    }
    tabulate_rewards(&self);
    for (int stage = problem->stage_count - 1; stage > 0; stage--) {
        for (int size = 0; size < self.count; size++)
            self.best[stage][size] = value_of_staying(&self, stage, size);
        weigh_changes(&self, stage, 1);
        weigh_changes(&self, stage, -1);
    }
    return first_change(&self, present);
}
