#include "models/planner/budget.h"

#include "base/extremes.h"
#include "base/memory.h"
#include "models/planner/forecast.h"
#include "models/planner/forecast_errors.h"
#include "models/planner/miss_model.h"
#include "models/planner/ratio.h"

#include <math.h>

enum { COLD_WINDOWS = 2 }; /* in which a miss may be put down to a VM that has joined */
enum { CERTAIN = 36 };     /* log odds, beyond which the other chance is lost in rounding */
enum { SIZES_EACH_WAY = 64, MOST_SIZES = 2 * SIZES_EACH_WAY + 1 };

/* In windows. So many more misses than it aims at raise the price by a factor of e. */
static const double price_inertia = 10;

/* In windows. It aims below the budget until it has so many misses in hand. */
static const double reserve = 12;

/* In windows. The misses before this are those of a first size that it did not choose. */
static const double settling = 60;

struct BudgetPlanner {
    BudgetProblem problem;
    bool started;
    BudgetWindow last;
    double clock; /* steps */

    MissModel misses;

    Forecast *forecast;
    ForecastErrors *errors[FORECAST_MOST_STAGES]; /* up to `first_free` */
    Prediction predictions[FORECAST_MOST_STAGES];
    int stage_count;
    int first_free;    /* the first stage in which a VM that is ordered now serves throughout */
    Ratio boot_steps;  /* by Little's law: the ends of windows at which a new VM is booting */
    Ratio join_misses; /* that a new VM causes, as by being cold, where the load was no risk */
    int since_join;    /* windows; 0 for one in which a VM joined */
    bool safe_join;    /* the latest came where the load was no risk */

    double usual_vms;
    double log_price; /* of a missed window, in usual sizes */
    double credit;    /* windows that the budget has allowed in this phase, less those missed */
};

static double boot_steps(const BudgetPlanner *self)
{
    return ratio_value(self->boot_steps, 0, 1e-9);
}

static double join_misses(const BudgetPlanner *self)
{
    return ratio_value(self->join_misses, 0, 1);
}

static void set_horizon(BudgetPlanner *self)
{
    double lead = floor(boot_steps(self) + 0.7) + 2;
    self->stage_count = forecast_set_horizon(self->forecast, 8 * lead + 4, 0);
    self->first_free = 0;
    while (self->first_free + 2 < self->stage_count && stage_starts[self->first_free + 1] < lead)
        self->first_free++;
}

/* At the price that this gives, the cluster would grow by a share to avoid a budget of misses. */
static double log_price_for(const BudgetPlanner *self, double share)
{
    return log(share / greater(self->problem.budget, 1e-4));
}

BudgetPlanner *budget_planner_create(const BudgetProblem *problem)
{
    BudgetPlanner *self = NEW(BudgetPlanner);
    self->problem = *problem;
    self->since_join = COLD_WINDOWS;
    self->forecast = forecast_create(problem->short_season_s / problem->step_s,
                                     problem->long_season_s / problem->step_s);
    miss_model_init(&self->misses, problem->min_vms, problem->max_vms);
    self->log_price = log_price_for(self, 0.1);
    set_horizon(self);
    return self;
}

void budget_planner_destroy(BudgetPlanner *self)
{
    for (int stage = 0; stage < FORECAST_MOST_STAGES; stage++)
        forecast_errors_destroy(self->errors[stage]);
    forecast_destroy(self->forecast);
    free(self);
}

static void learn_joins(BudgetPlanner *self, const BudgetWindow *window)
{
    const BudgetWindow *last = &self->last;
    int joined = window->serving_vms - last->serving_vms;
    self->boot_steps.numerator += greater(0, last->vms - last->serving_vms) * window->steps;
    self->since_join = joined > 0 ? 0 : self->since_join + (self->since_join < COLD_WINDOWS);
    if (self->since_join == COLD_WINDOWS)
        return;
    bool safe =
        self->misses.count > 0 && last->serving_vms > 0 &&
        window->load < 0.9 * miss_model_limit(&self->misses, last->serving_vms, window->read_share);
    self->safe_join = safe && (joined > 0 ? !last->missed : self->safe_join);
    if (self->safe_join)
        ratio_add(&self->join_misses, 200, window->missed, greater(joined, 0));
    if (joined > 0) {
        ratio_add(&self->boot_steps, 100, 0, joined);
        set_horizon(self);
    }
}

/* An integral controller. The run may end at any time, so it keeps some of the budget in hand. */
static void adjust_price(BudgetPlanner *self, const BudgetWindow *window)
{
    double budget = self->problem.budget;
    self->usual_vms += (window->vms - self->usual_vms) / lesser(self->clock + 1, 10000);
    if (window->phase != self->last.phase)
        self->credit = 0;
    self->credit += (budget - window->missed) * window->steps;
    if (self->clock < settling)
        return;
    double aim = budget * greater(0.3, lesser(0.75 + 0.25 * self->credit / reserve, 1.2));
    self->log_price += (window->missed - aim) * window->steps / price_inertia;
    self->log_price = greater(log(0.2), lesser(self->log_price, log_price_for(self, 30)));
}

/* Beyond `first_free` the scale grows no more, since the plan can be changed for what is known. */
static void predict(BudgetPlanner *self, bool learns)
{
    int64_t step = llrint(self->clock);
    double root = sqrt(self->last.load);
    for (int stage = 0; stage < self->stage_count; stage++) {
        double middle = forecast_root(self->forecast, stage);
        if (stage > self->first_free) {
            self->predictions[stage] = (Prediction){middle, self->predictions[stage - 1].scale};
            continue;
        }
        ForecastErrors **errors = &self->errors[stage];
        if (!*errors)
            *errors = forecast_errors_create(forecast_lead(stage), 3600 / self->problem.step_s);
        if (learns)
            forecast_errors_learn(*errors, step, root);
        self->predictions[stage] = forecast_errors_predict(*errors, step, root, middle);
    }
}

void budget_planner_observe(BudgetPlanner *self, const BudgetWindow *window, bool learns)
{
    bool first = !self->started;
    self->started = true;
    MissCase seen = {window->serving_vms, window->load, window->read_share, window->served,
                     window->missed};
    if (learns && !first)
        learn_joins(self, window);
    bool steady = self->since_join >= (join_misses(self) > 0.1 ? COLD_WINDOWS : 1);
    if ((learns || self->misses.count == 0) && seen.load > 0 && seen.vms > 0)
        miss_model_learn(&self->misses, seen, steady);
    self->clock += first ? 0 : window->steps;
    adjust_price(self, window);
    self->last = *window;
    if (forecast_add(self->forecast, window->steps, window->load, false) && learns)
        forecast_learn(self->forecast);
    predict(self, learns);
}

/* Dynamic programming over the stages. Costs are in VM-steps. */

typedef struct {
    int vms;
    double limit, log_limit; /* the root of miss_model_limit() */
    double cost;             /* from the stage at hand on */
} Size;

static double price(const BudgetPlanner *self)
{
    return exp(self->log_price) * greater(self->usual_vms, 1);
}

/* Every size near the present one, and others ever further apart, in rising order. */
static int list_sizes(const BudgetPlanner *self, Size sizes[MOST_SIZES])
{
    int now = self->last.vms, count = 0;
    for (int i = -SIZES_EACH_WAY; i <= SIZES_EACH_WAY; i++) {
        double part = (double)i / SIZES_EACH_WAY;
        double stretch = trunc(now * part * part * part * (i < 0 ? -part : 4 * part));
        int vms =
            (int)greater(self->problem.min_vms, lesser(now + i + stretch, self->problem.max_vms));
        if (count > 0 && vms <= sizes[count - 1].vms)
            continue;
        double limit = sqrt(miss_model_limit(&self->misses, vms, self->last.read_share));
        sizes[count++] = (Size){vms, limit, log(limit)};
    }
    return count;
}

/* A miss comes from a load above its forecast, or from chance near the limit. A load that is
 * expected to be over the limit counts as several, or the plan would be to give up the peaks. */
static double expected_misses(const BudgetPlanner *self, int stage, double log_load,
                              const Size *size)
{
    Prediction load = self->predictions[stage];
    const ForecastErrors *errors =
        self->errors[stage < self->first_free ? stage : self->first_free];
    double limit = size->limit, share = greater(load.middle / limit, 1e-9);
    double log_odds = 2 * miss_model_steepness(&self->misses) * (log_load - size->log_limit);
    double by_chance = fabs(log_odds) > CERTAIN ? log_odds > 0 : 1 / (1 + exp(-log_odds));
    return forecast_errors_above(errors, (limit - load.middle) / load.scale) + by_chance +
           20 * greater(0, share - 1);
}

/* Before `first_free`, VMs that are ordered now are paid for and do not serve. */
static void add_stage(const BudgetPlanner *self, int stage, Size *sizes, int count)
{
    double steps = stage_starts[stage + 1] - stage_starts[stage], each = price(self), misses = 0;
    double log_load = log(greater(self->predictions[stage].middle, 1e-300));
    for (int i = 0; i < count; i++) {
        if (stage >= self->first_free || sizes[i].vms <= self->last.vms)
            misses = expected_misses(self, stage, log_load, &sizes[i]);
        sizes[i].cost += steps * (sizes[i].vms + each * misses);
    }
}

/* Lets each size change at the start of the stage. An addition pays for its boot and its join. */
static void allow_changes(const BudgetPlanner *self, Size *sizes, int count)
{
    double adding = boot_steps(self) + 0.6 + price(self) * join_misses(self);
    for (int i = count - 2; i >= 0; i--)
        sizes[i].cost =
            lesser(sizes[i].cost, sizes[i + 1].cost + adding * (sizes[i + 1].vms - sizes[i].vms));
    for (int i = 1; i < count; i++)
        sizes[i].cost = lesser(sizes[i].cost, sizes[i - 1].cost);
}

/* Of a change that is ordered now. A VM that is removed is taken to join again in half a day, and
 * the part of that time which the plan covers bears its share. */
static double cost_of_joins(const BudgetPlanner *self, int change)
{
    double share = lesser(1, stage_starts[self->stage_count] * self->problem.step_s / 43200);
    return price(self) * join_misses(self) * (change > 0 ? change : -change * share);
}

int budget_planner_size(const BudgetPlanner *self)
{
    if (self->misses.count == 0)
        return self->problem.min_vms > self->last.vms || self->last.load == 0
                   ? self->problem.min_vms
                   : self->last.vms;
    Size sizes[MOST_SIZES];
    int count = list_sizes(self, sizes), best = 0;
    for (int stage = self->stage_count - 1; stage >= 0; stage--) {
        add_stage(self, stage, sizes, count);
        if (stage > self->first_free)
            allow_changes(self, sizes, count);
    }
    for (int i = 0; i < count; i++) {
        sizes[i].cost += cost_of_joins(self, sizes[i].vms - self->last.vms);
        best = sizes[i].cost < sizes[best].cost ? i : best;
    }
    return sizes[best].vms;
}

void budget_planner_explain(const BudgetPlanner *self, Text *text)
{
    if (self->misses.count == 0)
        return;
    int vms = self->last.vms;
    text_printf(text, "At %d VMs, half of the windows miss the objective under a load of %.5g.\n",
                vms, miss_model_limit(&self->misses, vms, self->last.read_share));
    text_printf(text, "It orders VMs %d intervals ahead, and expects each to cause %.2f misses.\n",
                forecast_lead(self->first_free), join_misses(self));
    text_printf(text, "It would now hold %.0f more VMs for an interval to avoid one miss.\n",
                price(self));
}
