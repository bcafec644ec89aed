/* Adds VMs while a metric is above one level, and removes them while it is below another. */
#include "models/baselines/common/baseline.h"

/* The default levels of CPU use, as shares of the cluster's capacity. */
#define BUSY_SHARE 0.85
#define QUIET_SHARE 0.6

typedef struct {
    FleetSettings fleet;
    int metric;
    double above, below;
    int add, remove;
    Time cooldown, warmup;
} ThresholdSettings;

typedef struct {
    Baseline base;
    const ThresholdSettings *settings;
    bool knows_range; /* of the metric, from idle to saturated */
    Time quiet_until;
} Threshold;

static const Setting threshold_settings[] = {
    {"metric", &setting_metric, offsetof(ThresholdSettings, metric), CPU_METRIC,
     .meaning = "The metric to watch."},
    {"above", &setting_number, offsetof(ThresholdSettings, above), .search = "{from: 15, to: 99}",
     .search_load = BUSY_SHARE, .search_assumes = "metric",
     .meaning = "VMs are added when the metric is above this. For CPU use the default is the "
                "profile's at 85% of capacity, or halfway from 'below' to saturation if that is "
                "more. For another metric it is 85/60 of 'below'."},
    {"below", &setting_number, offsetof(ThresholdSettings, below), .search = "{from: 5, to: 90}",
     .search_load = QUIET_SHARE, .search_assumes = "metric",
     .meaning = "VMs are removed when the metric is below this. The default is 60/85 of the way "
                "from idle to 'above'."},
    {"add", &setting_integer, offsetof(ThresholdSettings, add), "1", BETWEEN(1, 1e6), .unit = "VMs",
     .search = "{from: 1, to: 32, scale: log}", .meaning = "How many to add at a time."},
    {"remove", &setting_integer, offsetof(ThresholdSettings, remove), "1", BETWEEN(1, 1e6),
     .unit = "VMs", .search = "{from: 1, to: 16, scale: log}",
     .meaning = "How many to remove at a time."},
    {"cooldown", &setting_duration, offsetof(ThresholdSettings, cooldown), "0",
     .search = "{from: 10s, to: 30m, scale: log, whole: true}",
     .meaning = "The least time from one action to the next."},
    {"warmup", &setting_duration, offsetof(ThresholdSettings, warmup), .meaning = WARMUP_MEANING},
    {"fleet", &setting_inline, offsetof(ThresholdSettings, fleet), .members = fleet_settings},
    {0},
};

static bool threshold_prepare(Reader *reader, const Node *map, void *settings)
{
    const ThresholdSettings *own = settings;
    if (own->below > own->above)
        return reader_fail(reader, node_blame(map, "below"),
                           "'below' (%g) must not be greater than 'above' (%g)", own->below,
                           own->above);
    return require_level(reader, map, own->metric, "above", fmax(own->above, own->below)) &&
           fleet_prepare(reader, map, settings);
}

static void *threshold_create(const void *settings, const EngineSetup *setup, Error *error)
{
    const ThresholdSettings *own = settings;
    if (!check_default_level(setup, "above", fmax(own->above, own->below), error))
        return NULL;
    Threshold self = {baseline_start(&own->fleet, setup), own,
                      .knows_range =
                          is_cpu_use(setup->metrics, own->metric) && setup->hints.busiest_cpu > 0};
    self.base.keeps_last_worker = is_cpu_use(setup->metrics, own->metric);
    return duplicate(&self, sizeof self);
}

static double upper_level(const Threshold *self)
{
    double above = self->settings->above, below = self->settings->below;
    if (!isnan(above))
        return above;
    if (!self->knows_range)
        return fmax(below, below * BUSY_SHARE / QUIET_SHARE);
    return fmax(baseline_level(&self->base, NAN, BUSY_SHARE),
                fmax(below, (below + self->base.busiest_cpu) / 2));
}

static double lower_level(const Threshold *self, double above)
{
    if (!isnan(self->settings->below))
        return self->settings->below;
    double idle = self->knows_range ? self->base.setup->hints.idle_cpu : 0;
    return fmin(above, idle + (above - idle) * QUIET_SHARE / BUSY_SHARE);
}

static bool threshold_observe(void *engine, const Observation *observation, Error *error)
{
    Threshold *self = engine;
    const ThresholdSettings *settings = self->settings;
    Baseline *base = &self->base;
    baseline_observe(base, observation);
    if (base->now < self->quiet_until)
        return true;
    double value = observation->metrics[settings->metric], above = upper_level(self);
    int change = 0;
    if (value > above)
        change = baseline_order(base, base->granted + settings->add);
    else if (value < lower_level(self, above) && baseline_is_warm(base, settings->warmup))
        change = baseline_order(base, base->granted - settings->remove);
    if (change != 0)
        self->quiet_until = base->now + settings->cooldown;
    return true;
}

const EngineType threshold_engine = {
    .name = "threshold",
    .summary = "Adds VMs while a metric is above one level, and removes them below another.",
    .settings = threshold_settings,
    .settings_size = sizeof(ThresholdSettings),
    .prepare = threshold_prepare,
    .create = threshold_create,
    .destroy = baseline_destroy,
    .observe = threshold_observe,
    .suggest = baseline_suggest,
};
