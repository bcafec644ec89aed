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
    int metric;
    double target;
} Aim;

typedef struct {
    TrackingSettings tracking;
    List further_aims;
    Rules up, down;
    bool behavior;
    Time initialisation;
    int missing_metric;
} HpaSettings;

typedef struct {
    Baseline base;
    const HpaSettings *settings;
    Time grown;                /* when it last added VMs */
    Peak highest, lowest;      /* of the recommendations; the latter negated */
    ARRAY(TimedValue) changes; /* recent ones, oldest first */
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

static const Setting aim_settings[] = {
    {"metric", &setting_metric, offsetof(Aim, metric), .required = true,
     .meaning = "A mean over the VMs."},
    {"target", &setting_number, offsetof(Aim, target), ABOVE(0), .required = true,
     .meaning = "The value to hold it at."},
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
    {"also", &setting_list, offsetof(HpaSettings, further_aims), .element = &setting_group,
     .members = aim_settings, .element_size = sizeof(Aim),
     .meaning = "Further metrics, as in [{metric: total_latency, target: 8}]. The one that asks "
                "for the most VMs decides."},
    {"scale_up", &setting_group, offsetof(HpaSettings, up), .members = up_settings,
     .meaning = "The rules for growing."},
    {"scale_down", &setting_group, offsetof(HpaSettings, down), .members = down_settings,
     .meaning = "The rules for shrinking."},
    {"behavior", &setting_boolean, offsetof(HpaSettings, behavior), "true",
     .meaning = "False acts as an autoscaler without a behavior block: in place of the rules' "
                "limits, it grows to at most twice the size, or to 4."},
    {"cpu_initialization", &setting_duration, offsetof(HpaSettings, initialisation), "5m",
     .meaning = "A VM that begins to serve within this time of its order stays unready for CPU use "
                "until it has served for a whole interval."},
    {"missing_metric", &setting_metric, offsetof(HpaSettings, missing_metric),
     .meaning = "A metric that counts the serving VMs that reported nothing. By default none do."},
    {0},
};

static void *hpa_create(const void *settings, const EngineSetup *setup, Error *error)
{
    const HpaSettings *own = settings;
    Hpa self = {.settings = own};
    if (!tracking_start(&own->tracking, setup, &self.base, error))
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

static bool in_band(const Hpa *self, double ratio)
{
    return ratio >= 1 - self->settings->down.tolerance && ratio <= 1 + self->settings->up.tolerance;
}

/* Kubernetes keeps utilisation in whole percent. */
static double ratio_of(double mean, double target, bool utilisation)
{
    return (utilisation ? floor(mean) : mean) / target;
}

/* Serving VMs, by what their reports are worth. */
typedef struct {
    double reporting, missing;
    double initialising; /* among those reporting */
} Pods;

/* VMs without a usable sample are assumed to do whatever speaks against the change. */
static double recommend(const Hpa *self, Aim aim, const double *metrics, Pods pods)
{
    bool utilisation = is_cpu_use(self->base.setup->metrics, aim.metric);
    double ready = pods.reporting - (utilisation ? pods.initialising : 0), missing = pods.missing;
    double present = self->base.ordered, unready = present - ready - missing;
    if (ready <= 0)
        return present;
    double ratio = ratio_of(metrics[aim.metric], aim.target, utilisation);
    if (missing == 0 && (unready == 0 || ratio <= 1))
        return in_band(self, ratio) ? present : ceil(ratio * ready);
    double total = metrics[aim.metric] * ready, counted = ready + missing;
    if (ratio > 1)
        counted += unready;
    else
        total += missing * (utilisation ? fmax(100, aim.target) : aim.target);
    double cautious = ratio_of(total / counted, aim.target, utilisation);
    double wanted = ceil(cautious * counted);
    if (in_band(self, cautious) || (ratio > 1) != (cautious > 1))
        return present;
    return cautious > 1 ? fmax(wanted, present) : fmin(wanted, present);
}

static double largest_recommendation(const Hpa *self, const double *metrics, Pods pods)
{
    const TrackingSettings *tracking = &self->settings->tracking;
    Aim first = {tracking->metric, tracking_target(tracking, &self->base)};
    double largest = recommend(self, first, metrics, pods);
    const Aim *further = self->settings->further_aims.items;
    for (size_t i = 0; i < self->settings->further_aims.count; i++)
        largest = fmax(largest, recommend(self, further[i], metrics, pods));
    return largest;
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
    array_push(&self->changes, (TimedValue){self->base.now, change});
    if (change > 0)
        self->grown = self->base.now;
}

static Pods count_pods(const Hpa *self, const Baseline *before, const double *metrics)
{
    const HpaSettings *settings = self->settings;
    const Baseline *base = &self->base;
    Pods pods = {0};
    if (settings->missing_metric != INT_UNSET)
        pods.missing = fmax(0, metrics[settings->missing_metric]);
    pods.reporting = fmin(base->serving, base->granted) - pods.missing;
    if (base->now - self->grown < settings->initialisation)
        pods.initialising = fmax(0, fmin(base->serving, before->granted) - before->serving);
    return pods;
}

static bool hpa_observe(void *engine, const Observation *observation, Error *error)
{
    Hpa *self = engine;
    Baseline *base = &self->base, before = *base;
    baseline_observe(base, observation);
    if (self->highest.samples.count == 0)
        restrain(self, base->ordered);
    Pods pods = count_pods(self, &before, observation->metrics);
    double wanted = base->ordered;
    if (pods.reporting > 0 && base->ordered >= base->least && base->ordered <= base->most)
        wanted = restrain(self, largest_recommendation(self, observation->metrics, pods));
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
