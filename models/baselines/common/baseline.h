/* What the baselines share: reading the cluster's size, and turning a wanted size into an action.
 *
 * Their rules count workers, which are VMs other than the masters. */
#pragma once

#include "base/memory.h"
#include "models/engine.h"
#include "models/metrics.h"

enum { MOST_SEASON_STEPS = 1000000 }; /* of holt_winters */

/* How a baseline counts VMs. */
typedef struct {
    int masters;
    int vms_metric, serving_metric;
} FleetSettings;

extern const Setting fleet_settings[];

/* An EngineType's prepare(), for settings that begin with FleetSettings. */
bool fleet_prepare(Reader *reader, const Node *map, void *settings);

/* The first member of each baseline's state. */
typedef struct {
    const FleetSettings *fleet;
    const EngineSetup *setup;
    int serving_metric, queued_metric, booting_metric; /* -1 where the environment lacks them */
    int masters;
    int least, most; /* workers */
    /* For a rule whose metric is 0 without workers, so that nothing would bring one back. */
    bool keeps_last_worker;
    Arena arena; /* holds the arrays of the whole engine */

    /* As last observed. */
    bool observed;
    Time now;
    Time elapsed; /* since the observation before; for the first, one interval */
    int granted;  /* workers, booting ones included */
    int ordered;  /* those, and the ones that wait for their queue */
    int serving;
    int staying;        /* serving, and not leaving */
    double busiest_cpu; /* at saturation, with that many serving */
    Time newest_since;  /* when the window opened in which a VM last joined others; or TIME_UNSET */

    Action action;
} Baseline;

Baseline baseline_start(const FleetSettings *fleet, const EngineSetup *setup);

/* Reads the time and the size. The action is then no_op. */
void baseline_observe(Baseline *self, const Observation *observation);

#define WARMUP_MEANING                                                                             \
    "No VM is removed for this long after one has begun to serve, because a cold VM holds the "    \
    "others back and they then look idle. By default the time that the profile's VMs stay cold; "  \
    "outside the simulator, 0."

/* Whether the newest VM has served for `warmup`, which may be TIME_UNSET for the profile's. */
bool baseline_is_warm(const Baseline *self, Time warmup);

/* Asks for this many workers, rounded up and held within the bounds. An order that already stands
 * is left alone. Returns the change from `ordered`. */
int baseline_order(Baseline *self, double workers);

/* An EngineType's suggest() and destroy(). */
bool baseline_suggest(void *engine, Action *action, Error *error);
void baseline_destroy(void *engine);

/* The metric that a rule watches unless it is told otherwise. */
#define CPU_METRIC "%_CPU_usage"

static inline bool is_cpu_use(const MetricList *metrics, int metric)
{
    return same_text(metrics->names[metric], CPU_METRIC);
}

#define CONCURRENCY_METRIC "concurrency"

/* Whether hints.vm_concurrency gives a level for this metric. */
static inline bool knows_concurrency(const EngineSetup *setup, int metric)
{
    return setup->hints.vm_concurrency > 0 &&
           same_text(setup->metrics->names[metric], CONCURRENCY_METRIC);
}

/* Refuses a level that was left unset (NAN), unless the metric is CPU use. */
bool require_level(Reader *reader, const Node *map, int metric, const char *key, double level);

/* Fails, naming `key`, if its level was left unset and the cluster's CPU use is not known. */
bool check_default_level(const EngineSetup *setup, const char *key, double level, Error *error);

/* The level, or if that was left unset, the CPU use at this share of the present capacity. */
double baseline_level(const Baseline *self, double level, double share);
