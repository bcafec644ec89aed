/* KEDA, with a VM for each pod. It moves the cluster to and from zero itself, and leaves the other
 * sizes to a Horizontal Pod Autoscaler that it feeds with a total, such as a queue's length.
 * The HPA's windows do not delay the move to zero, and readiness plays no part. */
#include "models/baselines/common/hpa_behavior.h"

typedef struct {
    FleetSettings fleet;
    int metric;
    double target, activation;
    Time polling, cooldown;
    BehaviorSettings behavior;
} KedaSettings;

typedef struct {
    Baseline base;
    const KedaSettings *settings;
    Behavior behavior;
    double target;
    Time next_poll;
    Time active_until; /* a cooldown after the last active poll */
} Keda;

static const Setting keda_settings[] = {
    {"metric", &setting_metric, offsetof(KedaSettings, metric), "backlog",
     .meaning = "A total over the cluster, such as the requests that wait. In a study the default "
                "is concurrency, which adds those in service."},
    {"target", &setting_number, offsetof(KedaSettings, target), ABOVE(0),
     .search = "{from: 0.05, to: 100, scale: log}", .search_assumes = "metric",
     .meaning = "The amount of it for each VM. By default 5, or for concurrency what a VM of the "
                "profile holds at 70% of its capacity."},
    {"activation", &setting_number, offsetof(KedaSettings, activation), "0", AT_LEAST(0),
     .meaning = "The trigger is active while the metric is above this."},
    {"polling", &setting_duration, offsetof(KedaSettings, polling), "30s",
     .meaning = "The time between looks at the trigger, which move the size to and from zero."},
    {"cooldown", &setting_duration, offsetof(KedaSettings, cooldown), "5m",
     .meaning = "The time from the last active look to zero, if the least size is 0."},
    {"rules", &setting_inline, offsetof(KedaSettings, behavior), .members = behavior_settings},
    {"behavior", &setting_boolean, offsetof(KedaSettings, behavior.has_block),
     .meaning = "Whether its HPA has a behavior block, as for hpa. By default only if you set "
                "'policies', 'select' or scale_up.window, which need one."},
    {"fleet", &setting_inline, offsetof(KedaSettings, fleet), .members = fleet_settings},
    {0},
};

static bool limits_rate(const Node *rules)
{
    return node_get(rules, "policies") || node_get(rules, "select");
}

static bool keda_prepare(Reader *reader, const Node *map, void *settings)
{
    KedaSettings *own = settings;
    /* Ample workers leave no backlog, so KEDA's SQS scaler adds the requests in service. */
    int held = node_get(map, "metric") ? -1 : optional_metric(reader, CONCURRENCY_METRIC);
    own->metric = held >= 0 ? held : own->metric;
    reader_identify(reader, &own->metric, sizeof own->metric);

    bool *has_block = &own->behavior.has_block;
    const Node *up = node_get(map, "scale_up"), *down = node_get(map, "scale_down");
    if (!node_get(map, "behavior"))
        *has_block = limits_rate(up) || limits_rate(down) || node_get(up, "window");
    reader_identify(reader, has_block, sizeof *has_block);
    return fleet_prepare(reader, map, settings);
}

static void *keda_create(const void *settings, const EngineSetup *setup, Error *error)
{
    const KedaSettings *own = settings;
    Keda self = {baseline_start(&own->fleet, setup), own, {&own->behavior}, own->target};
    if (isnan(self.target))
        self.target = knows_concurrency(setup, own->metric) ? 0.7 * setup->hints.vm_concurrency : 5;
    return duplicate(&self, sizeof self);
}

/* The size after KEDA's own look at the trigger. */
static int poll_trigger(Keda *self, double total)
{
    const Baseline *base = &self->base;
    self->next_poll = base->now + self->settings->polling;
    if (total > self->settings->activation) {
        self->active_until = base->now + self->settings->cooldown;
        return base->ordered > 0 ? base->ordered : 1;
    }
    return base->least == 0 && base->now >= self->active_until ? 0 : base->ordered;
}

static bool keda_observe(void *engine, const Observation *observation, Error *error)
{
    Keda *self = engine;
    const KedaSettings *settings = self->settings;
    Baseline *base = &self->base;
    baseline_observe(base, observation);
    double total = observation->metrics[settings->metric];
    int size = base->now >= self->next_poll ? poll_trigger(self, total) : base->ordered;
    if (size == 0 || base->ordered == 0) {
        baseline_order(base, size);
        return true;
    }
    bool in_band = behavior_tolerates(&settings->behavior, total / (self->target * size));
    behavior_sync(&self->behavior, base, in_band ? size : ceil(total / self->target));
    return true;
}

const EngineType keda_engine = {
    .name = "keda",
    .summary = "KEDA: scales on a queue's length, down to zero.",
    .settings = keda_settings,
    .settings_size = sizeof(KedaSettings),
    .interval = "15s",
    .prepare = keda_prepare,
    .create = keda_create,
    .destroy = baseline_destroy,
    .observe = keda_observe,
    .suggest = baseline_suggest,
};
