/* gmond's collection groups: when each is read, what a reading gives, and when it is sent. */
#pragma once

#include "base/units.h"
#include "sim/core/random.h"
#include "sim/ganglia/levels.h"

enum { GROUP_COUNT = 8, GROUP_MOST_METRICS = 5 };

/* One reading of one group on one node. */
typedef struct {
    const Machine *machine;
    Usage usage;    /* since the previous reading */
    double seconds; /* since the previous reading; infinite for a node that has always run */
    double noise;   /* multiplies each metric's usual spread */
    Stream stream;
    double *memory; /* three values that the group keeps from one reading to the next */
} Reading;

typedef struct {
    GangliaMetric first;
    int count;
    Time collect_every, time_threshold;
    double value_thresholds[GROUP_MOST_METRICS];
    double precision; /* steps in one unit: 10 for one decimal */
    void (*read)(Reading *reading, double *values);
} Group;

extern const Group groups[GROUP_COUNT];

/* Takes a reading, rounded as gmond reports it. */
static inline void group_read(const Group *group, Reading *reading, double *values)
{
    group->read(reading, values);
    for (int i = 0; i < group->count; i++)
        values[i] =
            values[i] > 0 ? (double)llrint(values[i] * group->precision) / group->precision : 0;
}
