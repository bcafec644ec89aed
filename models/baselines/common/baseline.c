#include "models/baselines/common/baseline.h"

/* Far above any cluster, and small enough that sums of counts cannot overflow. */
enum { MOST_COUNTED = 100000000 };

const Setting fleet_settings[] = {
    {"masters", &setting_integer, offsetof(FleetSettings, masters), BETWEEN(0, 1000), .unit = "VMs",
     .meaning = "VMs that count in number_of_VMs and serve nothing. By default the profile's; "
                "outside the simulator, none."},
    {"serving_metric", &setting_metric, offsetof(FleetSettings, serving_metric),
     .meaning = SERVING_METRIC_MEANING},
    {0},
};

bool fleet_prepare(Reader *reader, const Node *map, void *settings)
{
    FleetSettings *fleet = settings;
    return (fleet->vms_metric = reader_metric(reader, map, "number_of_VMs")) >= 0;
}

static int count_of(double value)
{
    return value > 0 ? (int)(value < MOST_COUNTED ? value + 0.5 : MOST_COUNTED) : 0;
}

Baseline baseline_start(const FleetSettings *fleet, const EngineSetup *setup)
{
    int masters = fleet->masters == INT_UNSET ? setup->hints.masters : fleet->masters;
    return (Baseline){fleet,
                      setup,
                      metric_or_usual(setup->metrics, fleet->serving_metric, SERVING_METRIC),
                      metric_list_find(setup->metrics, QUEUED_METRIC),
                      metric_list_find(setup->metrics, BOOTING_METRIC),
                      masters,
                      .least = count_of((double)setup->min_vms - masters),
                      .most = count_of((double)setup->max_vms - masters),
                      .busiest_cpu = setup->hints.busiest_cpu,
                      .newest_since = TIME_UNSET};
}

void baseline_observe(Baseline *self, const Observation *observation)
{
    const double *metrics = observation->metrics;
    Time now = from_seconds(observation->time_s > 0 ? observation->time_s : 0);
    self->elapsed = self->observed ? now - self->now : from_seconds(self->setup->interval_s);
    self->now = now;
    self->observed = true;
    double vms = metrics[self->fleet->vms_metric];
    self->granted = count_of(vms - self->masters);
    self->ordered = self->granted + count_of(reported_or(metrics, self->queued_metric, 0));
    int serving = count_of(reported_or(metrics, self->serving_metric, vms) - self->masters);
    if (serving != self->serving)
        self->busiest_cpu = setup_busiest_cpu(self->setup, serving + self->masters);
    if (self->serving > 0 && serving > self->serving)
        self->newest_since = now - from_seconds(self->setup->interval_s);
    self->serving = serving;
    int booted = count_of(self->granted - reported_or(metrics, self->booting_metric, 0));
    self->staying = serving < booted ? serving : booted;
    self->action = (Action){ACTION_NO_OP};
}

bool baseline_is_warm(const Baseline *self, Time warmup)
{
    if (warmup == TIME_UNSET)
        warmup = from_seconds(self->setup->hints.warmup_s);
    return self->newest_since == TIME_UNSET || self->now - self->newest_since >= warmup;
}

int baseline_order(Baseline *self, double workers)
{
    int wanted = count_of(ceil(workers));
    if (wanted == 0 && self->ordered > 0 && self->keeps_last_worker)
        wanted = 1;
    wanted = wanted > self->most ? self->most : wanted;
    wanted = wanted < self->least ? self->least : wanted;
    if (wanted == self->ordered)
        self->action = (Action){ACTION_NO_OP};
    else if (wanted == self->granted)
        self->action = (Action){ACTION_ADD, 0}; /* withdraws the queued order */
    else
        self->action = action_for_change(wanted - self->granted);
    return wanted - self->ordered;
}

bool baseline_suggest(void *engine, Action *action, Error *error)
{
    *action = ((const Baseline *)engine)->action;
    return true;
}

void baseline_destroy(void *engine)
{
    arena_free(&((Baseline *)engine)->arena);
    free(engine);
}

bool require_level(Reader *reader, const Node *map, int metric, const char *key, double level)
{
    return !isnan(level) || is_cpu_use(reader->metrics, metric) ||
           reader_fail(reader, map, "the key '%s' is missing: it has a default only for %s", key,
                       CPU_METRIC);
}

bool check_default_level(const EngineSetup *setup, const char *key, double level, Error *error)
{
    return !isnan(level) || setup->hints.busiest_cpu > 0 ||
           fail(error, "set '%s': its default needs a modelled cluster's CPU use", key);
}

double baseline_level(const Baseline *self, double level, double share)
{
    double idle = self->setup->hints.idle_cpu;
    return isnan(level) ? idle + share * (self->busiest_cpu - idle) : level;
}
