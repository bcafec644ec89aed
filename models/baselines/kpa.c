/* Knative's pod autoscaler (KPA), with a VM for each pod. It sizes the cluster for a long mean of a
 * total, and panics when a short mean asks for far more.
 *
 * A panic keeps the greatest size that either mean has given, until a stable window has passed
 * without such a demand. The wait for zero begins only once a VM has served for a stable window.
 * Knative wakes at the first request; this wakes at its next decision, with both windows empty. */
#include "models/baselines/common/demand.h"
#include "models/baselines/common/history.h"

typedef struct {
    FleetSettings fleet;
    int metric;
    double target, utilisation;
    Time stable_window, panic_window;
    double panic_threshold;
    double max_up_rate, max_down_rate;
    Time scale_down_delay;
    int activation_scale;
    Time zero_grace;

    /* These follow from the rest. */
    bool watches_load;
    int read_metric;
} KpaSettings;

typedef struct {
    Baseline base;
    const KpaSettings *settings;
    double target; /* NAN: the modelled cluster's capacity */
    History metric;
    Peak results;
    Time panic_renewed; /* TIME_UNSET outside a panic */
    double panic_size;  /* the greatest since it began */
    Time serving_since; /* TIME_UNSET while no VM serves */
    Time idle_since;    /* the start of the wait for zero, or TIME_UNSET */
} Kpa;

static const Setting kpa_settings[] = {
    {"metric", &setting_metric, offsetof(KpaSettings, metric), CONCURRENCY_METRIC,
     .meaning = "A total over the cluster. With incoming_load it scales on requests per second."},
    {"target", &setting_number, offsetof(KpaSettings, target), ABOVE(0),
     .meaning = "What one VM can take of it. By default the profile's, for concurrency and for "
                "the load; otherwise 100, or 200 for the load."},
    {"utilisation", &setting_number, offsetof(KpaSettings, utilisation), "0.7", BETWEEN(0.01, 1),
     .search = "{from: 0.1, to: 1}", .meaning = "The share of the target to aim at."},
    {"stable_window", &setting_duration, offsetof(KpaSettings, stable_window), "60s", AT_LEAST(1),
     .search = "{from: 6s, to: 20m, scale: log, whole: true}",
     .meaning = "The length of the long mean."},
    {"panic_window", &setting_duration, offsetof(KpaSettings, panic_window), ABOVE(0),
     .meaning = "The length of the short mean. By default a tenth of the long one, in whole "
                "seconds and at least 1s."},
    {"panic_threshold", &setting_number, offsetof(KpaSettings, panic_threshold), "2", AT_LEAST(1),
     .search = "{from: 1.1, to: 10, scale: log}",
     .meaning = "The ratio of wanted to serving VMs that starts a panic, in which no VM is "
                "removed."},
    {"max_up_rate", &setting_number, offsetof(KpaSettings, max_up_rate), "1000", AT_LEAST(1),
     .meaning = "The most that one decision multiplies the serving VMs by."},
    {"max_down_rate", &setting_number, offsetof(KpaSettings, max_down_rate), "2", AT_LEAST(1),
     .meaning = "The most that one decision divides them by."},
    {"scale_down_delay", &setting_duration, offsetof(KpaSettings, scale_down_delay), "0",
     .search = "{from: 5s, to: 1h, scale: log, whole: true}",
     .meaning = "The size stays at the greatest result within this time."},
    {"activation_scale", &setting_integer, offsetof(KpaSettings, activation_scale), "1",
     AT_LEAST(1), .unit = "VMs", .meaning = "The least size while there is any load."},
    {"zero_grace", &setting_duration, offsetof(KpaSettings, zero_grace), "30s",
     .meaning = "The wait before the last VM goes, if the least size is 0."},
    {"fleet", &setting_inline, offsetof(KpaSettings, fleet), .members = fleet_settings},
    {0},
};

static bool kpa_prepare(Reader *reader, const Node *map, void *settings)
{
    KpaSettings *own = settings;
    if (own->panic_window == TIME_UNSET)
        own->panic_window = from_seconds(fmax(1, round(to_seconds(own->stable_window) / 10)));
    if (own->panic_window > own->stable_window)
        return reader_fail(reader, node_blame(map, "panic_window"),
                           "'panic_window' must not be longer than 'stable_window'");
    const char *name = reader->metrics->names[own->metric];
    own->watches_load = same_text(name, "incoming_load") || same_text(name, "total_load");
    own->read_metric = own->watches_load ? optional_metric(reader, "%_read_load") : -1;
    return fleet_prepare(reader, map, settings);
}

static double default_target(const KpaSettings *settings, const EngineSetup *setup)
{
    if (settings->watches_load)
        return setup->hints.capacity ? NAN : 200;
    return knows_concurrency(setup, settings->metric) ? setup->hints.vm_concurrency : 100;
}

static void *kpa_create(const void *settings, const EngineSetup *setup, Error *error)
{
    const KpaSettings *own = settings;
    Kpa self = {baseline_start(&own->fleet, setup),
                own,
                isnan(own->target) ? default_target(own, setup) : own->target,
                .panic_renewed = TIME_UNSET,
                .serving_since = TIME_UNSET,
                .idle_since = TIME_UNSET};
    return duplicate(&self, sizeof self);
}

/* The VMs that the metric's mean over a window asks for. */
static double raw_size(const Kpa *self, const Observation *observation, Time window)
{
    const KpaSettings *settings = self->settings;
    HistoryCursor latest = history_end(&self->metric);
    double mean = round(history_mean_back(&latest, window) * 1e6) / 1e6;
    if (!isnan(self->target))
        return ceil(mean / (self->target * settings->utilisation));
    const DemandSettings modelled = {
        .read_metric = settings->read_metric, .backlog_metric = -1, .vm_capacity = NAN};
    return ceil(demand_for(&modelled, &self->base, observation, mean / settings->utilisation));
}

static double limit_rate(const KpaSettings *settings, double raw, double ready)
{
    double size = fmin(fmax(raw, floor(ready / settings->max_down_rate)),
                       ceil(ready * settings->max_up_rate));
    return raw > 0 ? fmax(size, settings->activation_scale) : size;
}

/* The result from the raw sizes of the two windows. */
static double recommend(Kpa *self, double stable, double panic)
{
    const KpaSettings *settings = self->settings;
    Time now = self->base.now;
    double ready = fmax(1, self->base.staying), size = limit_rate(settings, stable, ready);
    if (panic / ready >= settings->panic_threshold) {
        self->panic_renewed = now;
    } else if (self->panic_renewed < now - settings->stable_window) {
        self->panic_renewed = TIME_UNSET;
        self->panic_size = 0;
        return size;
    }
    self->panic_size = fmax(self->panic_size, fmax(size, limit_rate(settings, panic, ready)));
    return self->panic_size;
}

/* The size while the result is 0 and that is allowed. */
static int approach_zero(Kpa *self)
{
    const Baseline *base = &self->base;
    if (base->staying == 0)
        return base->ordered;
    if (base->now - self->serving_since < self->settings->stable_window)
        return 1;
    if (self->idle_since == TIME_UNSET)
        self->idle_since = base->now;
    return base->now - self->idle_since < self->settings->zero_grace ? base->ordered : 0;
}

static bool kpa_observe(void *engine, const Observation *observation, Error *error)
{
    Kpa *self = engine;
    const KpaSettings *settings = self->settings;
    Baseline *base = &self->base;
    bool first = !base->observed;
    baseline_observe(base, observation);
    if (first && base->staying > 1) { /* it has no history by which to remove any */
        self->panic_renewed = base->now;
        self->panic_size = base->staying;
    }
    if (base->staying == 0)
        self->serving_since = self->idle_since = TIME_UNSET;
    else if (self->serving_since == TIME_UNSET)
        self->serving_since = base->now;

    double value = observation->metrics[settings->metric], stable = 0, panic = 0;
    if (base->ordered == 0 && value == 0) {
        history_clear(&self->metric);
    } else {
        history_add(&self->metric, base, settings->stable_window, value);
        stable = raw_size(self, observation, settings->stable_window);
        panic = raw_size(self, observation, settings->panic_window);
    }
    double size =
        peak_add(&self->results, base, settings->scale_down_delay, recommend(self, stable, panic));
    if (size > 0)
        self->idle_since = TIME_UNSET;
    baseline_order(base, size > 0 || base->least > 0 ? size : approach_zero(self));
    return true;
}

const EngineType kpa_engine = {
    .name = "kpa",
    .summary = "Knative's pod autoscaler: follows the requests in flight, and panics at a burst.",
    .settings = kpa_settings,
    .settings_size = sizeof(KpaSettings),
    .interval = "2s",
    .prepare = kpa_prepare,
    .create = kpa_create,
    .destroy = baseline_destroy,
    .observe = kpa_observe,
    .suggest = baseline_suggest,
};
