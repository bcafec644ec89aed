/* A monitor turns a cluster's slices into readings, window by window, and never acts on it.
 *
 * Each kind gives its metrics in three ways: as it measures them, for policies; exactly, for
 * scores; and in a steady state, for the clairvoyant. */
#pragma once

#include "base/settings.h"
#include "sim/core/random.h"
#include "sim/monitor/clients.h"

enum { MONITOR_MOST_METRICS = 64 };

typedef struct {
    const char *name, *unit, *meaning;
} MetricInfo;

/* A mean of equal values is then that value, so that no engine splits on rounding errors and no
 * limit or formula is crossed by them. */
static inline double to_12_digits(double value)
{
    if (fabs(value) < 1e9 && value == (int)value)
        return value;
    double scale = fabs(value) < 1e3 ? 1e8 : 1; /* a head start for most */
    while (fabs(value) * scale < 1e11 && scale < 1e18)
        scale *= 10;
    return rint(value * scale) / scale;
}

typedef struct {
    ClientMeans clients;
    Histogram latencies; /* of those offered; without bounds if the slices have none */
    double values[MONITOR_MOST_METRICS]; /* by MonitorType.metrics */
} Readings;

typedef struct {
    Seed seed; /* the run's, from which a monitor names its own */
    Time evaluation_start;
    const bool *wanted; /* by MonitorType.metrics; the others may be left out of readings */
    bool counted;       /* the slices count single requests, and are not means over chance */
} MonitorSetup;

typedef struct {
    void *(*create)(const void *settings, const MonitorSetup *setup);
    void (*destroy)(void *state);

    /* May be NULL. Slices end at both times, and are watched between windows too. */
    void (*open_window)(void *state, Time start, Time end);
    void (*watch)(void *state, const Slice *slice);

    /* Ends the window and updates the values, which are the last window's. The clients' figures
     * come as the window's true means, and may be changed or replaced by what this monitor would
     * make of them. */
    void (*report)(void *state, Readings *readings);

    /* May be NULL. The next time after `now` at which a slice should end, or TIME_NEVER. */
    Time (*next_reading)(const void *state, Time now);
} MonitorMethods;

typedef struct {
    const char *name; /* as in monitor.kind */
    const Setting *settings;
    size_t settings_size;
    bool (*check)(Reader *reader, const Node *block, const void *settings); /* may be NULL */
    const MetricInfo *metrics; /* its own, derived ones included */
    int metric_count;
    bool pools_nodes; /* it needs only the mean of a slice's nodes */

    const MonitorMethods *measured;
    const MonitorMethods *exact; /* leaves the clients' figures as they are */

    /* The exact values, had a slice from cluster_steady_slice() lasted for ever. */
    void (*steady)(const Slice *slice, double *values);
} MonitorType;

/* Ends in NULL. The first is the default. */
extern const MonitorType *const monitor_types[];

typedef struct {
    const MonitorType *type;
    const void *settings; /* of that type */
} MonitorChoice;

/* A study's `monitor` block, into a MonitorChoice. Declare it with the default "{}". */
extern const SettingType setting_monitor;

/* A study's block over a profile's, whose keys lapse if the study names another kind. Either may be
 * NULL, and so is the result if both are. */
const Node *monitor_block(Arena *arena, const Node *profile, const Node *study);

typedef struct {
    const MonitorType *type;
    const MonitorMethods *methods; /* NULL if the clients' true means are all that is wanted */
    void *state;
    ClientTotals clients; /* since the window opened */
    Readings readings;
} Monitor;

/* Whether any of its own metrics is. */
bool monitor_is_wanted(const MonitorType *type, const bool *wanted);

/* One that measures, and one that tells the truth. */
void monitor_init(Monitor *monitor, MonitorChoice choice, const MonitorSetup *setup);
void monitor_init_exact(Monitor *monitor, MonitorChoice choice, const bool *wanted);
void monitor_free(Monitor *monitor);

/* All slices up to `start` must have been watched, and one must end at `end`. */
void monitor_open_window(Monitor *monitor, Time start, Time end);

static inline void monitor_watch(Monitor *monitor, const Slice *slice)
{
    client_totals_add(&monitor->clients, slice);
    if (slice->latencies)
        histogram_add_offered(&monitor->readings.latencies, slice, 1);
    if (monitor->methods)
        monitor->methods->watch(monitor->state, slice);
}

static inline Time monitor_next_reading(const Monitor *monitor, Time now)
{
    const MonitorMethods *methods = monitor->methods;
    return methods && methods->next_reading ? methods->next_reading(monitor->state, now)
                                            : TIME_NEVER;
}

/* Each gives readings that last until the next. The second is for an exact monitor, and takes a
 * slice from cluster_steady_slice(). */
const Readings *monitor_close_window(Monitor *monitor);
const Readings *monitor_steady(Monitor *monitor, const Slice *slice);
