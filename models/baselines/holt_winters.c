/* Sizes the cluster for the most that Holt-Winters smoothing forecasts before new VMs could serve.
 * The weights and the start are those of ConPaaS. */
#include "models/baselines/common/demand.h"

typedef enum { FORM_AUTO, FORM_MULTIPLICATIVE, FORM_ADDITIVE } Form;
static const char *const form_names[] = {"auto", "multiplicative", "additive", NULL};

typedef struct {
    DemandSettings demand;
    Time season, lead_time;
    double utilisation;
    double alpha, beta, gamma;
    Form form;
} HoltWintersSettings;

typedef struct {
    Baseline base;
    const HoltWintersSettings *settings;
    size_t period, ahead;      /* steps in a season, and to look ahead */
    ARRAY(double) first_loads; /* the loads of the first two seasons */
    bool additive;
    double level, trend;
    double *seasonal; /* NULL until the first two seasons are complete */
    size_t next;      /* the coming step's place in the season */
} HoltWinters;

static const Setting holt_winters_settings[] = {
    {"season", &setting_duration, offsetof(HoltWintersSettings, season), "1d", ABOVE(0),
     .meaning = "The period of the load. For the first two it follows the present load."},
    {"lead_time", &setting_duration, offsetof(HoltWintersSettings, lead_time),
     .search = "{from: 15s, to: 1h, scale: log, whole: true}",
     .meaning = "From ordering a VM to its serving. By default the profile's; outside the "
                "simulator, 0."},
    {"utilisation", &setting_number, offsetof(HoltWintersSettings, utilisation), "0.9",
     BETWEEN(0.01, 1), .search = "{from: 0.1, to: 1}",
     .meaning = "The share of the capacity that the forecast load should use."},
    {"alpha", &setting_number, offsetof(HoltWintersSettings, alpha), "0.2", BETWEEN(0, 1),
     .search = "{from: 0.01, to: 1, scale: log}",
     .meaning = "The weight of the newest load in the level."},
    {"beta", &setting_number, offsetof(HoltWintersSettings, beta), "0.1", BETWEEN(0, 1),
     .search = "{from: 0.001, to: 0.5, scale: log}", .meaning = "Its weight in the trend."},
    {"gamma", &setting_number, offsetof(HoltWintersSettings, gamma), "0.05", BETWEEN(0, 1),
     .search = "{from: 0.005, to: 0.8, scale: log}",
     .meaning = "Its weight in the seasonal pattern."},
    {"form", &setting_choice, offsetof(HoltWintersSettings, form), "auto", .choices = form_names,
     .meaning = "How the seasonal pattern acts on the level. With auto it multiplies, unless the "
                "load falls below 5% of its mean in the first two seasons."},
    {"demand", &setting_inline, offsetof(HoltWintersSettings, demand), .members = demand_settings,
     .search = SEARCH_NONE},
    {0},
};

static void *holt_winters_create(const void *settings, const EngineSetup *setup, Error *error)
{
    const HoltWintersSettings *own = settings;
    if (!demand_check(&own->demand, setup, error))
        return NULL;
    double period = fmax(1, round(to_seconds(own->season) / setup->interval_s));
    if (period > MOST_SEASON_STEPS) {
        error_set(error, (Origin){0}, "'season' is more than the limit of %d intervals",
                  MOST_SEASON_STEPS);
        return NULL;
    }
    double lead_s =
        own->lead_time == TIME_UNSET ? setup->hints.lead_time_s : to_seconds(own->lead_time);
    HoltWinters self = {baseline_start(&own->demand.fleet, setup), own, (size_t)period,
                        (size_t)fmin(period, 1 + ceil(lead_s / setup->interval_s))};
    return duplicate(&self, sizeof self);
}

/* Takes a part out of a load. A part too small to divide by is left in. */
static double remove_part(const HoltWinters *self, double load, double part)
{
    if (self->additive)
        return load - part;
    return part > 1e-9 ? load / part : load;
}

static void smooth(HoltWinters *self, double load)
{
    const HoltWintersSettings *weights = self->settings;
    double *seasonal = &self->seasonal[self->next];
    double level = weights->alpha * remove_part(self, load, *seasonal) +
                   (1 - weights->alpha) * (self->level + self->trend);
    self->trend = weights->beta * (level - self->level) + (1 - weights->beta) * self->trend;
    self->level = level;
    if (self->additive || level > 0)
        *seasonal =
            weights->gamma * remove_part(self, load, level) + (1 - weights->gamma) * *seasonal;
    self->next = self->next + 1 < self->period ? self->next + 1 : 0;
}

static void start_smoothing(HoltWinters *self)
{
    const double *loads = self->first_loads.items;
    double period = (double)self->period, means[2] = {0}, least = INFINITY;
    for (size_t t = 0; t < self->first_loads.count; t++) {
        means[t >= self->period] += loads[t] / period;
        least = fmin(least, loads[t]);
    }
    self->trend = (means[1] - means[0]) / period;
    self->level = means[0] - self->trend * (period + 1) / 2;
    bool near_zero = fmin(least, fmin(self->level, self->level + 2 * period * self->trend)) <=
                     0.05 * (means[0] + means[1]) / 2;
    Form form = self->settings->form;
    self->additive = form == FORM_ADDITIVE || (form == FORM_AUTO && near_zero);

    self->seasonal = ARENA_ARRAY(&self->base.arena, double, self->period);
    double mean = 0;
    for (size_t t = 0; t < self->first_loads.count; t++) {
        double half = remove_part(self, loads[t], self->level + (double)(t + 1) * self->trend) / 2;
        self->seasonal[t < self->period ? t : t - self->period] += half;
        mean += half / period;
    }
    for (size_t i = 0; i < self->period; i++)
        self->seasonal[i] = remove_part(self, self->seasonal[i], mean);
    for (size_t t = 0; t < self->first_loads.count; t++)
        smooth(self, loads[t]);
}

/* At most a season ahead. */
static double forecast(const HoltWinters *self, size_t steps)
{
    double base = self->level + (double)steps * self->trend;
    size_t place = self->next + steps - 1;
    double seasonal = self->seasonal[place < self->period ? place : place - self->period];
    return self->additive ? base + seasonal : base * seasonal;
}

static bool holt_winters_observe(void *engine, const Observation *observation, Error *error)
{
    HoltWinters *self = engine;
    const DemandSettings *demand = &self->settings->demand;
    baseline_observe(&self->base, observation);
    double load = observation->metrics[demand->load_metric];
    if (self->seasonal) {
        smooth(self, load);
    } else {
        arena_push(&self->base.arena, &self->first_loads, load);
        if (self->first_loads.count == 2 * self->period)
            start_smoothing(self);
    }
    double expected = self->seasonal ? 0 : load;
    for (size_t steps = 1; self->seasonal && steps <= self->ahead; steps++)
        expected = fmax(expected, forecast(self, steps));
    double wanted = fmax(load, expected / self->settings->utilisation);
    baseline_order(&self->base, demand_for(demand, &self->base, observation, wanted));
    return true;
}

static void holt_winters_explain(const void *engine, ExplainFormat format, Text *text)
{
    const HoltWinters *self = engine;
    if (format != EXPLAIN_TEXT || !self->seasonal)
        return;
    text_add(text, "Load expected in the next intervals:");
    for (size_t steps = 1; steps <= self->ahead; steps++)
        text_printf(text, " %.5g", forecast(self, steps));
    text_add(text, "\n");
}

const EngineType holt_winters_engine = {
    .name = "holt_winters",
    .summary = "Sizes the cluster for a seasonal forecast of the load.",
    .settings = holt_winters_settings,
    .settings_size = sizeof(HoltWintersSettings),
    .interval = "5m",
    .prepare = demand_prepare,
    .create = holt_winters_create,
    .destroy = baseline_destroy,
    .observe = holt_winters_observe,
    .suggest = baseline_suggest,
    .explain = holt_winters_explain,
};
