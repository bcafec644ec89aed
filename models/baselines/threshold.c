/* Adds VMs while a metric is above one level, and removes them while it is below another. */
#include "models/baselines/baseline.h"

#include "base/memory.h"

/* The default levels of CPU use, as shares of the cluster's capacity. */
static const double busy_share = 0.85, quiet_share = 0.6;

typedef struct {
    FleetSettings fleet;
    int metric;
    double above, below;
    int add, remove;
    Time cooldown;
} ThresholdSettings;

typedef struct {
    Baseline base;
    const ThresholdSettings *settings;
    double above, below;
    Time quiet_until;
} Threshold;

static const Setting threshold_settings[] = {
    {"metric", &setting_metric, offsetof(ThresholdSettings, metric), CPU_METRIC,
     .meaning = "The metric to watch."},
    {"above", &setting_number, offsetof(ThresholdSettings, above),
     .meaning = "VMs are added when the metric is above this. For CPU use the default is "
                "the profile's at 85% of capacity, or in that proportion to 'below'."},
    {"below", &setting_number, offsetof(ThresholdSettings, below),
     .meaning = "VMs are removed when the metric is below this. For CPU use the default is "
                "the profile's at 60% of capacity, or in that proportion to 'above'."},
    {"add", &setting_integer, offsetof(ThresholdSettings, add), "1", BETWEEN(1, 1e6), .unit = "VMs",
     .meaning = "How many to add at a time."},
    {"remove", &setting_integer, offsetof(ThresholdSettings, remove), "1", BETWEEN(1, 1e6),
     .unit = "VMs", .meaning = "How many to remove at a time."},
    {"cooldown", &setting_duration, offsetof(ThresholdSettings, cooldown), "0",
     .meaning = "The least time from one action to the next."},
    FLEET_SETTINGS(ThresholdSettings),
    {0},
};

static bool threshold_prepare(Reader *reader, const Node *map, void *settings)
{
    const ThresholdSettings *own = settings;
    if (own->below > own->above)
        return reader_fail(reader, node_blame(map, "below"),
                           "'below' (%g) must not be greater than 'above' (%g)", own->below,
                           own->above);
    return require_level(reader, map, own->metric, "above", own->above) &&
           require_level(reader, map, own->metric, "below", own->below) &&
           fleet_prepare(reader, map, settings);
}

static void *threshold_create(const void *settings, const EngineSetup *setup, Error *error)
{
    const ThresholdSettings *own = settings;
    Threshold self = {baseline_start(&own->fleet, setup), own, own->above, own->below};
    if (isnan(own->below) &&
        !baseline_default_level(&self.base, "above", busy_share, &self.above, error))
        return NULL;
    double idle = setup->hints.idle_cpu;
    if (isnan(self.above))
        self.above = fmax(self.below, idle + (self.below - idle) * busy_share / quiet_share);
    if (isnan(self.below))
        self.below = fmin(self.above, idle + (self.above - idle) * quiet_share / busy_share);
    return duplicate(&self, sizeof self);
}

static bool threshold_observe(void *engine, const Observation *observation, Error *error)
{
    Threshold *self = engine;
    const ThresholdSettings *settings = self->settings;
    Baseline *base = &self->base;
    baseline_observe(base, observation);
    if (base->now < self->quiet_until)
        return true;
    double value = observation->metrics[settings->metric];
    int change = 0;
    if (value > self->above)
        change = baseline_order(base, base->granted + settings->add);
    else if (value < self->below)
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
    .destroy = free,
    .observe = threshold_observe,
    .suggest = baseline_suggest,
};
