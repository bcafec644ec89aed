#include "sim/monitor/ganglia/true_values.h"

#include <math.h>
#include <string.h>

void load_decays(double seconds, double decays[3])
{
    static const double per_tick[] = {1884.0 / 2048, 2014.0 / 2048, 2037.0 / 2048}; /* Linux's */
    for (int i = 0; i < 3; i++) {
        double two_ticks = per_tick[i] * per_tick[i]; /* spares pow() between gmond's readings */
        decays[i] = seconds == 20 ? two_ticks * two_ticks : pow(per_tick[i], seconds / 5);
    }
}

void true_values(const Machine *machine, const Usage *usage, double seconds, double *values)
{
    cpu_values(usage, values + GANGLIA_CPU_USER);
    process_values(machine, usage, values + GANGLIA_PROC_RUN);
    memory_values(machine, usage, values + GANGLIA_MEM_FREE);
    memory_total_values(machine, usage, values + GANGLIA_MEM_TOTAL);
    network_values(machine, usage, values + GANGLIA_BYTES_IN);
    disk_values(machine, usage, values + GANGLIA_DISK_FREE);
    host_values(machine, usage, values + GANGLIA_HOST_CPU);

    double decays[3];
    load_decays(seconds, decays);
    double *loads = values + GANGLIA_LOAD_ONE;
    for (int i = 0; i < 3; i++)
        loads[i] = loads[i] * decays[i] + usage->active_tasks * (1 - decays[i]);
    ganglia_derive(values);
    if (usage->data_share == 0) /* there is no node */
        memset(values, 0, GANGLIA_METRIC_COUNT * sizeof *values);
}
