/* gmond's collection groups: when each is read, what a reading gives, and when it is sent. */
#pragma once

#include "base/extremes.h"
#include "base/units.h"
#include "sim/core/random.h"
#include "sim/core/vectors.h"
#include "sim/monitor/ganglia/true_values.h"
#include "sim/monitor/ganglia/ziggurat.h"

typedef enum {
    GROUP_CPU,
    GROUP_LOAD,
    GROUP_PROCESSES,
    GROUP_MEMORY,
    GROUP_MEMORY_TOTAL,
    GROUP_NETWORK,
    GROUP_DISK,
    GROUP_HOST
} GroupKind;

enum { GROUP_COUNT = GROUP_HOST + 1, GROUP_MOST_METRICS = 5, GROUP_MOST_DRAWS = 4 };

typedef struct {
    GroupKind kind;
    GangliaMetric first;
    int count;
    Time collect_every, time_threshold;
    double value_thresholds[GROUP_MOST_METRICS];
    double precision; /* steps in one unit: 10 for one decimal */
} Group;

extern const Group groups[GROUP_COUNT];

/* What goes into one reading of one group on one node. */
typedef struct {
    const Machine *machine;
    Usage usage;  /* since the previous reading */
    double noise; /* multiplies each metric's usual spread */
    double draws[GROUP_MOST_DRAWS];
} Reading;

/* For the function below. */
double draw_task_count(Stream *stream, double mean, double noise);
void draw_load_averages(Reading *reading, Stream *stream, double seconds);

/* Makes the draws of a reading, and returns how many they are. It comes with those of the previous
 * one, `seconds` ago, which is infinite for a node that has always run. */
VECTOR_INLINE int group_draw(GroupKind kind, Reading *reading, double seconds,
                             const Ziggurat *ziggurat, Stream stream)
{
    double *draws = reading->draws, means[GROUP_MOST_METRICS];
    switch (kind) {
    case GROUP_CPU:
        draws[0] = ziggurat_draw(ziggurat, &stream);
        return 1;
    case GROUP_LOAD:
        draw_load_averages(reading, &stream, seconds);
        return 3;
    case GROUP_PROCESSES:
        process_values(reading->machine, &reading->usage, means);
        draws[0] = draw_task_count(&stream, means[0], reading->noise);
        draws[1] = ziggurat_draw(ziggurat, &stream);
        return 2;
    case GROUP_MEMORY:
    case GROUP_NETWORK:
    case GROUP_HOST:
        FOR_UNROLLED (int i = 0; i < GROUP_MOST_DRAWS; i++)
            draws[i] = ziggurat_draw(ziggurat, &stream);
        return GROUP_MOST_DRAWS;
    default:
        return 0;
    }
}

/* The nearest whole number that is not negative. */
static inline double whole_steps(double steps)
{
    const double rounder = 0x1p52; /* a sum this large has no bits left for a fraction */
    return greater(steps + rounder, rounder) - rounder;
}

VECTOR_INLINE void vary(const Reading *reading, double share, double *values)
{
    FOR_UNROLLED (int i = 0; i < GROUP_MOST_DRAWS; i++)
        values[i] *= 1 + share * reading->noise * reading->draws[i];
}

/* The values of a reading that has its draws. Those that the group lacks are left as they are. */
VECTOR_INLINE void group_values(GroupKind kind, const Reading *reading, double *values)
{
    enum { CPU_NOISE_SD = 3 }; /* points of CPU use */
    const Machine *machine = reading->machine;
    const double *draws = reading->draws;
    Usage usage = reading->usage;
    switch (kind) {
    case GROUP_CPU:
        usage.cpu_percent =
            greater(usage.cpu_percent + CPU_NOISE_SD * reading->noise * draws[0], 0);
        cpu_values(&usage, values);
        break;
    case GROUP_LOAD:
        FOR_UNROLLED (int i = 0; i < 3; i++)
            values[i] = draws[i];
        break;
    case GROUP_PROCESSES:
        process_values(machine, &usage, values);
        values[0] = draws[0];
        values[1] += reading->noise * draws[1];
        break;
    case GROUP_MEMORY:
        memory_values(machine, &usage, values);
        vary(reading, 0.05, values);
        break;
    case GROUP_MEMORY_TOTAL:
        memory_total_values(machine, &usage, values);
        break;
    case GROUP_NETWORK:
        network_values(machine, &usage, values);
        vary(reading, 0.05, values);
        break;
    case GROUP_DISK:
        disk_values(machine, &usage, values);
        break;
    case GROUP_HOST:
        host_values(machine, &usage, values);
        vary(reading, 0.1, values);
        break;
    }
}
