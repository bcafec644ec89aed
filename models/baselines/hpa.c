/* The Horizontal Pod Autoscaler of Kubernetes (autoscaling/v2), with a VM for each pod. */
#include "models/baselines/peak.h"
#include "models/baselines/tracking.h"

typedef enum { LIMIT_PODS, LIMIT_PERCENT } LimitKind;
static const char *const limit_names[] = {"Pods", "Percent", NULL};

typedef enum { SELECT_MAX, SELECT_MIN, SELECT_DISABLED } Selection;
static const char *const selection_names[] = {"Max", "Min", "Disabled", NULL};

typedef struct {
    LimitKind kind;
    int value;
    Time period;
} Limit;

typedef struct {
    Time window;
    List limits;
    Selection select;
    double tolerance;
} Rules;

typedef struct {
    TrackingSettings tracking;
    Rules up, down;
    bool behavior;
    int missing_metric;
} HpaSettings;

typedef struct {
    Baseline base;
    const HpaSettings *settings;
    double target;
    bool utilisation;      /* the metric is a percentage */
    Peak highest, lowest;  /* of the recommendations; the latter negated */
    ARRAY(Sample) changes; /* recent ones, oldest first */
} Hpa;

/* Kubernetes' own bound. */
static const Time longest_period = 30 * MINUTE;

static const Setting limit_settings[] = {
    {"type", &setting_choice, offsetof(Limit, kind), .required = true, .choices = limit_names,
     .meaning = "Whether the value counts VMs or a percentage of them."},
    {"value", &setting_integer, offsetof(Limit, value), AT_LEAST(1), .required = true,
     .meaning = "The largest change within the period."},
    {"period", &setting_duration, offsetof(Limit, period), "15s", BETWEEN(1, 1800),
     .meaning = "The time over which changes add up."},
    {0},
};

#define RULES_SETTINGS(usual_window, usual_limits)                                                 \
    {"window", &setting_duration, offsetof(Rules, window), usual_window,                           \
     .meaning = "The size moves only as far as every recommendation within this time allows."},    \
        {"policies",                                                                               \
         &setting_list,                                                                            \
         offsetof(Rules, limits),                                                                  \
         usual_limits,                                                                             \
         .element = &setting_group,                                                                \
         .members = limit_settings,                                                                \
         .element_size = sizeof(Limit),                                                            \
         .meaning = "Limits on the rate of change."},                                              \
        {"select",                                                                                 \
         &setting_choice,                                                                          \
         offsetof(Rules, select),                                                                  \
         "Max",                                                                                    \
         .choices = selection_names,                                                               \
         .meaning =                                                                                \
             "Which limit holds: the one that allows most, or least, or no change at all."},       \
    {                                                                                              \
        "tolerance", &setting_number, offsetof(Rules, tolerance), "0.1", AT_LEAST(0),              \
            .meaning = "The share by which the metric may pass the target without a change."       \
    }

static const Setting up_settings[] = {
    RULES_SETTINGS("0", "[{type: Pods, value: 4}, {type: Percent, value: 100}]"), {0}};
static const Setting down_settings[] = {RULES_SETTINGS("5m", "[{type: Percent, value: 100}]"), {0}};

static const Setting hpa_settings[] = {
    TRACKING_SETTINGS(HpaSettings),
    {"scale_up", &setting_group, offsetof(HpaSettings, up), .members = up_settings,
     .meaning = "The rules for growing."},
    {"scale_down", &setting_group, offsetof(HpaSettings, down), .members = down_settings,
     .meaning = "The rules for shrinking."},
    {"behavior", &setting_boolean, offsetof(HpaSettings, behavior), "true",
     .meaning = "False acts as an autoscaler without a behavior block: in place of the rules' "
                "limits, it grows to at most twice the size, or to 4."},
    {"missing_metric", &setting_metric, offsetof(HpaSettings, missing_metric),
     .meaning = "A metric that counts the serving VMs that reported nothing. By default none do."},
    {0},
};

static void *hpa_create(const void *settings, const EngineSetup *setup, Error *error)
{
    const HpaSettings *own = settings;
    Hpa self = {.settings = own,
                .utilisation = same_text(setup->metrics->names[own->tracking.metric], CPU_METRIC)};
    if (!tracking_start(&own->tracking, setup, &self.base, &self.target, error))
        return NULL;
    return duplicate(&self, sizeof self);
}

static void hpa_destroy(void *engine)
{
    Hpa *self = engine;
    peak_free(&self->highest);
    peak_free(&self->lowest);
    array_free(&self->changes);
    free(self);
}

static double ratio_of(const Hpa *self, double mean)
{
    return (self->utilisation ? floor(mean) : mean) / self->target;
}

static bool in_band(const Hpa *self, double ratio)
{
    return ratio >= 1 - self->settings->down.tolerance && ratio <= 1 + self->settings->up.tolerance;
}

/* VMs without a usable sample are assumed to do whatever speaks against the change. */
static double recommend(const Hpa *self, double mean, double ready, double missing)
{
    double present = self->base.ordered, unready = present - ready - missing;
    double ratio = ratio_of(self, mean);
    if (missing == 0 && (unready == 0 || ratio <= 1))
        return in_band(self, ratio) ? present : ceil(ratio * ready);
    double total = mean * ready, counted = ready + missing;
    if (ratio > 1)
        counted += unready;
    else
        total += missing * (self->utilisation ? fmax(100, self->target) : self->target);
    double cautious = ratio_of(self, total / counted), wanted = ceil(cautious * counted);
    if (in_band(self, cautious) || (ratio > 1) != (cautious > 1))
        return present;
    return cautious > 1 ? fmax(wanted, present) : fmin(wanted, present);
}

/* The largest change that the rules allow in a direction of 1 or -1. */
static double allowed_change(const Hpa *self, const Rules *rules, int direction)
{
    if (rules->select == SELECT_DISABLED)
        return 0;
    const Limit *limits = rules->limits.items;
    double allowed = INFINITY;
    for (const Limit *limit = limits; limit < limits + rules->limits.count; limit++) {
        double start = self->base.ordered;
        for (size_t i = 0; i < self->changes.count; i++)
            if (self->changes.items[i].time > self->base.now - limit->period)
                start -= self->changes.items[i].value;
        double bound = start + (double)direction * limit->value;
        if (limit->kind == LIMIT_PERCENT)
            bound = direction > 0 ? ceil(start * (1 + limit->value / 100.0))
                                  : trunc(start * (1 - limit->value / 100.0));
        double change = direction * (bound - self->base.ordered);
        if (limit == limits || (rules->select == SELECT_MAX) == (change > allowed))
            allowed = change;
    }
    return fmax(allowed, 0);
}

static double restrain(Hpa *self, double recommended)
{
    const HpaSettings *settings = self->settings;
    Time now = self->base.now;
    double present = self->base.ordered;
    if (!settings->behavior) /* here a recommendation exactly one window old still counts */
        return fmin(peak_add(&self->highest, now, settings->down.window + 1, recommended),
                    fmax(2 * present, 4));
    double low = -peak_add(&self->lowest, now, settings->up.window, -recommended);
    double high = peak_add(&self->highest, now, settings->down.window, recommended);
    if (low > present)
        return fmin(low, present + allowed_change(self, &settings->up, 1));
    if (high < present)
        return fmax(high, present - allowed_change(self, &settings->down, -1));
    return present;
}

static void remember_change(Hpa *self, int change)
{
    size_t kept = 0;
    for (size_t i = 0; i < self->changes.count; i++)
        if (self->changes.items[i].time > self->base.now - longest_period)
            self->changes.items[kept++] = self->changes.items[i];
    self->changes.count = kept;
    array_push(&self->changes, (Sample){self->base.now, change});
}

static bool hpa_observe(void *engine, const Observation *observation, Error *error)
{
    Hpa *self = engine;
    const HpaSettings *settings = self->settings;
    Baseline *base = &self->base;
    baseline_observe(base, observation);
    if (self->highest.samples.count == 0)
        restrain(self, base->ordered);
    double missing = settings->missing_metric == INT_UNSET
                         ? 0
                         : fmax(0, observation->metrics[settings->missing_metric]);
    double ready = fmin(base->serving, base->granted) - missing, wanted = base->ordered;
    if (ready > 0 && base->ordered >= base->least && base->ordered <= base->most)
        wanted = restrain(
            self, recommend(self, observation->metrics[settings->tracking.metric], ready, missing));
    int change = baseline_order(base, wanted);
    if (change != 0)
        remember_change(self, change);
    return true;
}

const EngineType hpa_engine = {
    .name = "hpa",
    .summary = "Kubernetes' Horizontal Pod Autoscaler: scales in proportion to a metric.",
    .settings = hpa_settings,
    .settings_size = sizeof(HpaSettings),
    .interval = "15s",
    .prepare = tracking_prepare,
    .create = hpa_create,
    .destroy = hpa_destroy,
    .observe = hpa_observe,
    .suggest = baseline_suggest,
};
