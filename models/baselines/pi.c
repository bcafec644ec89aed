/* A proportional-integral controller with a clamped integral. Its error is counted in VMs, so the
 * same gains suit any size. */
#include "models/baselines/common/tracking.h"

typedef struct {
    TrackingSettings tracking;
    double kp, ki, tolerance;
    Time warmup;
} PiSettings;

typedef struct {
    Baseline base;
    const PiSettings *settings;
    double integral; /* workers */
    int last_order;  /* workers */
} Pi;

static const Setting pi_settings[] = {
    {"tracking", &setting_inline, offsetof(PiSettings, tracking), .members = tracking_settings},
    {"kp", &setting_number, offsetof(PiSettings, kp), "0.25", AT_LEAST(0),
     .search = "{from: 0.01, to: 2, scale: log}", .meaning = "The proportional gain."},
    {"ki", &setting_number, offsetof(PiSettings, ki), "0.5", AT_LEAST(0), .unit = "per minute",
     .search = "{from: 0.005, to: 2, scale: log}", .meaning = "The integral gain."},
    {"tolerance", &setting_number, offsetof(PiSettings, tolerance), "0.05", AT_LEAST(0),
     .search = "{from: 0, to: 0.3}",
     .meaning = "An error within this share of the size is ignored."},
    {"warmup", &setting_duration, offsetof(PiSettings, warmup), .meaning = WARMUP_MEANING},
    {0},
};

static void *pi_create(const void *settings, const EngineSetup *setup, Error *error)
{
    Pi self = {.settings = settings};
    if (!tracking_start(&self.settings->tracking, setup, &self.base, error))
        return NULL;
    return duplicate(&self, sizeof self);
}

/* Integrates the workers that are missing, and returns the size. Those on order are not missing,
 * so a slow boot does not wind the integral up. */
static double control(Pi *self, double mean)
{
    const PiSettings *settings = self->settings;
    const Baseline *base = &self->base;
    double present = base->ordered;
    double missing = base->serving * mean / tracking_target(&settings->tracking, base) - present;
    bool holds = base->serving == 0 || (missing > -1 && missing <= 0) ||
                 fabs(missing) <= settings->tolerance * present ||
                 (missing < 0 && !baseline_is_warm(base, settings->warmup));
    if (holds || base->ordered != self->last_order)
        self->integral = present;
    if (holds)
        return present;
    double gain = fmin(1, settings->ki * (to_seconds(base->elapsed) / 60));
    self->integral = fmin(fmax(self->integral + gain * missing, base->least), base->most);
    double size = ceil(self->integral + settings->kp * missing);
    return missing > 0 ? fmax(size, present) : fmin(size, present);
}

static bool pi_observe(void *engine, const Observation *observation, Error *error)
{
    Pi *self = engine;
    Baseline *base = &self->base;
    baseline_observe(base, observation);
    double size = control(self, observation->metrics[self->settings->tracking.metric]);
    self->last_order = base->ordered + baseline_order(base, size);
    return true;
}

const EngineType pi_engine = {
    .name = "pi",
    .summary = "A proportional-integral controller that holds a metric at a target.",
    .settings = pi_settings,
    .settings_size = sizeof(PiSettings),
    .interval = "1m",
    .prepare = tracking_prepare,
    .create = pi_create,
    .destroy = baseline_destroy,
    .observe = pi_observe,
    .suggest = baseline_suggest,
};
