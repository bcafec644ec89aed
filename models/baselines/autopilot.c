/* The horizontal moving-window recommender of Google's Autopilot (Rzadca et al., EuroSys 2020). */
#include "models/baselines/peak.h"
#include "models/baselines/tracking.h"

typedef struct {
    TrackingSettings tracking;
    Time horizon, defer, half_life;
    double percentile, min_change;
} AutopilotSettings;

typedef struct {
    Baseline base;
    const AutopilotSettings *settings;
    Peak use, recommendations;
    ARRAY(TimedValue) ranked; /* the uses within the horizon, least first; only for a percentile */
} Autopilot;

static const Setting autopilot_settings[] = {
    TRACKING_SETTINGS(AutopilotSettings),
    {"horizon", &setting_duration, offsetof(AutopilotSettings, horizon), "72h",
     .meaning = "How far back it looks at the cluster's total use."},
    {"percentile", &setting_number, offsetof(AutopilotSettings, percentile), "100", BETWEEN(1, 100),
     .meaning = "The percentile of that use to provide for. The paper offers 100 and 95."},
    {"defer", &setting_duration, offsetof(AutopilotSettings, defer), "0",
     .meaning = "The size stays at the greatest recommendation within this time."},
    {"half_life", &setting_duration, offsetof(AutopilotSettings, half_life), "1h",
     .meaning = "VMs are removed at a pace that would halve their number in this time."},
    {"min_change", &setting_number, offsetof(AutopilotSettings, min_change), "0", BETWEEN(0, 1),
     .meaning = "A recommendation within this share of the size is ignored."},
    {0},
};

static void *autopilot_create(const void *settings, const EngineSetup *setup, Error *error)
{
    Autopilot self = {.settings = settings};
    if (!tracking_start(&self.settings->tracking, setup, &self.base, error))
        return NULL;
    return duplicate(&self, sizeof self);
}

static void autopilot_destroy(void *engine)
{
    Autopilot *self = engine;
    peak_free(&self->use);
    peak_free(&self->recommendations);
    array_free(&self->ranked);
    free(self);
}

/* Adds a use, and returns the percentile by nearest rank. */
static double rank_use(Autopilot *self, double use)
{
    const AutopilotSettings *settings = self->settings;
    Time now = self->base.now;
    if (settings->percentile == 100)
        return peak_add(&self->use, now, settings->horizon, use);
    array_reserve(&self->ranked, self->ranked.count + 1);
    TimedValue *ranked = self->ranked.items;
    size_t kept = 0;
    for (size_t i = 0; i < self->ranked.count; i++)
        if (ranked[i].time > now - settings->horizon)
            ranked[kept++] = ranked[i];
    self->ranked.count = kept + 1;
    for (; kept > 0 && ranked[kept - 1].value > use; kept--)
        ranked[kept] = ranked[kept - 1];
    ranked[kept] = (TimedValue){now, use};
    return ranked[(size_t)ceil(settings->percentile * (double)self->ranked.count / 100) - 1].value;
}

static bool autopilot_observe(void *engine, const Observation *observation, Error *error)
{
    Autopilot *self = engine;
    const AutopilotSettings *settings = self->settings;
    Baseline *base = &self->base;
    baseline_observe(base, observation);
    double use = rank_use(self, base->serving * observation->metrics[settings->tracking.metric]);
    double needed = ceil(use / tracking_target(&settings->tracking, base));
    double wanted = peak_add(&self->recommendations, base->now, settings->defer, needed);
    if (fabs(wanted - base->ordered) <= settings->min_change * base->ordered)
        return true;
    double decay = exp2(-base->setup->interval_s / to_seconds(settings->half_life));
    baseline_order(base, fmax(wanted, floor(base->ordered * decay)));
    return true;
}

const EngineType autopilot_engine = {
    .name = "autopilot",
    .summary = "Google Autopilot: provides for the peak use within a moving window.",
    .settings = autopilot_settings,
    .settings_size = sizeof(AutopilotSettings),
    .interval = "5m",
    .prepare = tracking_prepare,
    .create = autopilot_create,
    .destroy = autopilot_destroy,
    .observe = autopilot_observe,
    .suggest = baseline_suggest,
};
