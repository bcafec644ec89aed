/* The timers and thresholds are those of Debian's gmond.conf, which Tiramola kept. */
#include "sim/monitor/ganglia/groups.h"

#include <gsl/gsl_randist.h>

/* A count of runnable tasks is Poisson at the usual noise, and its mean at none. */
double draw_task_count(Stream *stream, double mean, double noise)
{
    return mean + noise * (gsl_ran_poisson(STREAM_GSL(stream), mean) - mean);
}

void draw_load_averages(Reading *reading, Stream *stream, double seconds)
{
    double decays[3];
    load_decays(seconds, decays);
    double active = reading->usage.active_tasks;
    if (isfinite(seconds)) /* the kernel counts at each of four ticks */
        active = draw_task_count(stream, 4 * active, reading->noise) / 4;
    for (int i = 0; i < 3; i++)
        reading->draws[i] = reading->draws[i] * decays[i] + active * (1 - decays[i]);
}

const Group groups[GROUP_COUNT] = {
    {GROUP_CPU, GANGLIA_CPU_USER, 5, 20 * SECOND, 90 * SECOND, {1, 1, 1, 1, 5}, 10},
    {GROUP_LOAD, GANGLIA_LOAD_ONE, 3, 20 * SECOND, 90 * SECOND, {1, 1, 1}, 100},
    {GROUP_PROCESSES, GANGLIA_PROC_RUN, 2, 80 * SECOND, 950 * SECOND, {1, 1}, 1},
    {GROUP_MEMORY, GANGLIA_MEM_FREE, 4, 40 * SECOND, 180 * SECOND, {1024, 1024, 1024, 1024}, 1},
    {GROUP_MEMORY_TOTAL, GANGLIA_MEM_TOTAL, 1, 1200 * SECOND, 1200 * SECOND, {INFINITY}, 1},
    {GROUP_NETWORK, GANGLIA_BYTES_IN, 4, 40 * SECOND, 300 * SECOND, {4096, 4096, 256, 256}, 100},
    {GROUP_DISK, GANGLIA_DISK_FREE, 2, 40 * SECOND, 180 * SECOND, {1, 1}, 1000},
    /* The cloud host's own metrics. Their timing is not on record, so it is that of the disk. */
    {GROUP_HOST, GANGLIA_HOST_CPU, 4, 40 * SECOND, 180 * SECOND, {1, 1, 1, 1}, 100},
};
