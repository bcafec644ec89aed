#include "models/planner/search.h"

#include <math.h>
#include <stdlib.h>

/* For each stage and each size that is weighed. */
typedef struct {
    const Outlook *outlook;
    int count;
    int sizes[SEARCH_MOST_CHANGES];
    double rent[SEARCH_MOST_CHANGES];                             /* payoff_of_size() */
    double rate[FORECAST_MOST_STAGES + 1][SEARCH_MOST_CHANGES];   /* reward in a step */
    double warmup[FORECAST_MOST_STAGES + 1][SEARCH_MOST_CHANGES]; /* more, after an addition */
    double held[FORECAST_MOST_STAGES + 1][SEARCH_MOST_CHANGES];   /* reward before the stage */
    double best[FORECAST_MOST_STAGES + 1][SEARCH_MOST_CHANGES];   /* reward from its start on */
} Search;

int search_changes(int vms, int min_vms, int max_vms, int most, int changes[SEARCH_MOST_CHANGES])
{
    static const int amounts[SEARCH_MOST_CHANGES / 2] = {1,  2,  3,  4,  5,  6,   8,   10,
                                                         13, 17, 24, 36, 64, 128, 256, 512};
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
    const Outlook *outlook = self->outlook;
    double growth[SEARCH_MOST_CHANGES];
    for (int i = 0; i < self->count; i++) {
        growth[i] = capacity_growth(outlook->capacity, self->sizes[i]);
        self->rent[i] = payoff_of_size(outlook->payoff, self->sizes[i]);
        self->held[0][i] = 0;
        self->rate[outlook->stage_count][i] = 0;
        self->warmup[outlook->stage_count][i] = 0;
        self->best[outlook->stage_count][i] = 0;
    }
    for (int s = 0; s < outlook->stage_count; s++) {
        double loads[FORECAST_OUTCOMES];
        forecast_outcomes(outlook->forecast, s, loads);
        double level = outlook->level + outlook->level_trend * fmin(s + 1, 4);
        level = fmax(level, outlook->level / 2);
        for (int i = 0; i < self->count; i++) {
            LoadPayoff payoff =
                payoff_of_load(outlook->payoff, level * growth[i], loads, FORECAST_OUTCOMES);
            self->rate[s][i] = self->rent[i] + payoff.settled;
            self->warmup[s][i] = payoff.fresh < 0 ? payoff.fresh : 0;
            self->held[s + 1][i] =
                self->held[s][i] + self->rate[s][i] * (stage_starts[s + 1] - stage_starts[s]);
        }
    }
}

/* The reward from the start of a stage on, if the size is then changed. The old size serves until
 * the change is complete, and nothing else can be done until a window after that. */
static double value_of_change(const Search *self, int stage, int from, int to)
{
    const Outlook *outlook = self->outlook;
    int last = outlook->stage_count, amount = abs(self->sizes[to] - self->sizes[from]);
    Delay delay = to > from ? outlook->adding : outlook->removing;
    double further = delay.further * (amount - 1), wait = delay.first + further;
    double done = stage_starts[stage] + wait;
    int during = stage;
    while (during < last && stage_starts[during + 1] <= done)
        during++;
    int next = during;
    while (next < last && stage_starts[next] < done + 0.5)
        next++;
    double into = done - stage_starts[during];
    double value = self->held[during][from] + into * self->rate[during][from] -
                   self->held[stage][from] + self->held[next][to] - self->held[during][to] -
                   into * self->rate[during][to] + self->best[next][to];
    if (to < from)
        return value;
    /* New VMs are paid for while they boot. Each that joins starts the warm-up again, unseen, at
     * about twice the mean loss of the window that follows the last. */
    double warmups = 1 + 2 * further * (1 - outlook->payoff->lingering);
    return value + wait * (self->rent[to] - self->rent[from]) + warmups * self->warmup[during][to];
}

/* Sets best[stage][from], and returns the size to go to. */
static int choose(Search *self, int stage, int from)
{
    double reach =
        (double)self->outlook->max_step * (stage_starts[stage + 1] - stage_starts[stage]);
    double best =
        self->held[stage + 1][from] - self->held[stage][from] + self->best[stage + 1][from];
    double rounding = 1e-9 * fabs(best);
    int choice = from;
    for (int to = 0; to < self->count; to++) {
        if (to == from || abs(self->sizes[to] - self->sizes[from]) > reach)
            continue;
        double value = value_of_change(self, stage, from, to);
        if (value > best + rounding) {
            best = value;
            choice = to;
        }
    }
    self->best[stage][from] = best;
    return choice;
}

int search_best_change(const Outlook *outlook)
{
    Search self;
    self.outlook = outlook;
    self.count = search_changes(outlook->vms, outlook->min_vms, outlook->max_vms, outlook->max_vms,
                                self.sizes);
    int present = 0;
    for (int i = 0; i < self.count; i++) {
        present = self.sizes[i] == 0 ? i : present;
        self.sizes[i] += outlook->vms;
    }
    tabulate_rewards(&self);
    for (int stage = outlook->stage_count - 1; stage > 0; stage--)
        for (int from = 0; from < self.count; from++)
            choose(&self, stage, from);
    return self.sizes[choose(&self, 0, present)] - outlook->vms;
}
