/* The constants are fits to Tiramola's logs of HBase 1.1.2 on VMs of 1 CPU, 1 GB of RAM and 10 GB
 * of disk (bopopescu/MyTiramola), and every profile uses them. */
#include "sim/monitor/ganglia/true_values.h"

#include <math.h>
#include <string.h>

/* Memory and threads follow a node's share of the data. The measurements reach a third. */
static double measured_share(const Usage *usage)
{
    return usage->data_share < 1.0 / 3 ? usage->data_share : 1.0 / 3;
}

void process_values(const Machine *machine, const Usage *usage, double *values)
{
    values[0] = 0.4 + 0.00126 * usage->served_rate + 9.8 * write_pressure(usage);
    values[1] = 320 + 86 * measured_share(usage);
}

void memory_total_values(const Machine *machine, const Usage *usage, double *values)
{
    values[0] = 1017876 * machine->ram_mb / 1024; /* KB; the kernel keeps the rest */
}

void memory_values(const Machine *machine, const Usage *usage, double *values)
{
    double gigabytes = machine->ram_mb / 1024, share = measured_share(usage);
    values[0] = gigabytes * (231700 - 390000 * share);
    values[1] = 0;
    values[2] = gigabytes * (55700 - 13800 * share) * (1 - 0.8 * write_pressure(usage));
    values[3] = gigabytes * (289800 - 474000 * share);
}

void network_values(const Machine *machine, const Usage *usage, double *values)
{
    values[0] = 131000 + 158 * usage->served_rate + 435 * usage->write_rate;
    values[1] = 713000 + 1091 * (usage->served_rate - usage->write_rate);
    values[2] = 1026 + 1.15 * usage->served_rate;
    values[3] = 970 + 1.32 * usage->served_rate;
}

void disk_values(const Machine *machine, const Usage *usage, double *values)
{
    double usable_gb = 1.053 * machine->disk_gb; /* flavours count in GiB, Ganglia in GB */
    double used_gb = fmin(5.84 + 4.36 * usage->data_share, usable_gb);
    values[0] = usable_gb - used_gb;
    values[1] = usable_gb > 0 ? 100 * used_gb / usable_gb : 100;
}

void host_values(const Machine *machine, const Usage *usage, double *values)
{
    values[0] = 1.73 + 0.0004 * usage->served_rate;
    values[1] = 6.8 + 10 * write_pressure(usage);
    values[2] = 2.9 * write_pressure(usage);
    values[3] = 1.4 + 3.4 * write_pressure(usage);
}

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
