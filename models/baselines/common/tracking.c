#include "models/baselines/common/tracking.h"

/* The default target of CPU use, as a share of the cluster's capacity. */
#define TARGET_SHARE 0.8

const Setting tracking_settings[] = {
    {"metric", &setting_metric, offsetof(TrackingSettings, metric), CPU_METRIC,
     .meaning = "A mean over the VMs, which falls as VMs are added."},
    {"target", &setting_number, offsetof(TrackingSettings, target), ABOVE(0),
     .search = "{from: 10, to: 99}", .search_assumes = "metric", .search_load = TARGET_SHARE,
     .meaning = "The value to hold it at. For CPU use the default is the profile's at 80% of "
                "capacity."},
    {"fleet", &setting_inline, offsetof(TrackingSettings, fleet), .members = fleet_settings},
    {0},
};

bool tracking_prepare(Reader *reader, const Node *map, void *settings)
{
    const TrackingSettings *own = settings;
    return require_level(reader, map, own->metric, "target", own->target) &&
           fleet_prepare(reader, map, settings);
}

bool tracking_start(const TrackingSettings *settings, const EngineSetup *setup, Baseline *baseline,
                    Error *error)
{
    *baseline = baseline_start(&settings->fleet, setup);
    baseline->keeps_last_worker = true;
    return check_default_level(setup, "target", settings->target, error);
}

double tracking_target(const TrackingSettings *settings, const Baseline *baseline)
{
    return baseline_level(baseline, settings->target, TARGET_SHARE);
}
