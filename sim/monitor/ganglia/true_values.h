/* The true value of each Ganglia metric on a node, given what the node is doing.
 *
 * The constants are fits to Tiramola's logs of HBase 1.1.2 on VMs of 1 CPU, 1 GB of RAM and 10 GB
 * of disk (bopopescu/MyTiramola), and every profile uses them. */
#pragma once

#include "base/extremes.h"
#include "sim/monitor/ganglia/ganglia.h"

typedef struct {
    double cpus, ram_mb, disk_gb;
} Machine;

static inline Machine machine_of(Flavor flavor)
{
    return (Machine){flavor.cpus, flavor.ram_mb, flavor.storage_gb};
}

/* What the metrics follow: a node's means over some time, or their integrals. */
typedef struct {
    double cpu_percent;
    double served_rate, write_rate; /* operations per second */
    double active_tasks;            /* running or in disk wait */
    double data_share;              /* of the cluster's data */
} Usage;

static inline void usage_add(Usage *sum, const Usage *usage, double weight)
{
    sum->cpu_percent += usage->cpu_percent * weight;
    sum->served_rate += usage->served_rate * weight;
    sum->write_rate += usage->write_rate * weight;
    sum->active_tasks += usage->active_tasks * weight;
    sum->data_share += usage->data_share * weight;
}

/* Requests beyond the server's handler threads wait in its queue, where the kernel does not count
 * them. Six for each CPU gives the measured load_one, from 0.6 at half load to 4.8 in overload. */
static inline double active_tasks(const Machine *machine, double requests)
{
    double most = 6 * machine->cpus;
    return most * requests / (most + requests);
}

static inline Usage node_usage(const Machine *machine, const NodeActivity *node, Demand demand,
                               size_t node_count)
{
    return (Usage){node->cpu_percent, node->served_rate,
                   node->served_rate * (1 - demand.read_fraction),
                   active_tasks(machine, node->runnable), 1 / (double)node_count};
}

/* From 0 to 1. Writes are committed in groups, so their side effects soon level off. */
static inline double write_pressure(const Usage *usage)
{
    return usage->write_rate / (usage->write_rate + 170);
}

/* Each of these fills one group's values, in the order of GangliaMetric. They are inline so that
 * loops over the nodes can be vectorised. */

static inline void cpu_values(const Usage *usage, double *values)
{
    double busy = usage->cpu_percent < 100 ? usage->cpu_percent : 100;
    double waiting = 0.18 + 0.6 * write_pressure(usage);
    waiting = waiting < busy ? waiting : busy;
    values[0] = (busy - waiting) * (2.0 / 3);
    values[1] = (busy - waiting) * (1.0 / 3);
    values[2] = 0;
    values[3] = waiting;
    values[4] = 100 - busy;
}

/* Memory and threads follow a node's share of the data. The measurements reach a third. */
static inline double measured_share(const Usage *usage)
{
    return usage->data_share < 1.0 / 3 ? usage->data_share : 1.0 / 3;
}

static inline void process_values(const Machine *machine, const Usage *usage, double *values)
{
    values[0] = 0.4 + 0.00126 * usage->served_rate + 9.8 * write_pressure(usage);
    values[1] = 320 + 86 * measured_share(usage);
}

static inline void memory_total_values(const Machine *machine, const Usage *usage, double *values)
{
    values[0] = 1017876 * machine->ram_mb / 1024; /* KB; the kernel keeps the rest */
}

static inline void memory_values(const Machine *machine, const Usage *usage, double *values)
{
    double gigabytes = machine->ram_mb / 1024, share = measured_share(usage);
    values[0] = gigabytes * (231700 - 390000 * share);
    values[1] = 0;
    values[2] = gigabytes * (55700 - 13800 * share) * (1 - 0.8 * write_pressure(usage));
    values[3] = gigabytes * (289800 - 474000 * share);
}

static inline void network_values(const Machine *machine, const Usage *usage, double *values)
{
    values[0] = 131000 + 158 * usage->served_rate + 435 * usage->write_rate;
    values[1] = 713000 + 1091 * (usage->served_rate - usage->write_rate);
    values[2] = 1026 + 1.15 * usage->served_rate;
    values[3] = 970 + 1.32 * usage->served_rate;
}

static inline void disk_values(const Machine *machine, const Usage *usage, double *values)
{
    double usable_gb = 1.053 * machine->disk_gb; /* flavours count in GiB, Ganglia in GB */
    double used_gb = lesser(5.84 + 4.36 * usage->data_share, usable_gb);
    values[0] = usable_gb - used_gb;
    values[1] = usable_gb > 0 ? 100 * used_gb / usable_gb : 100;
}

static inline void host_values(const Machine *machine, const Usage *usage, double *values)
{
    values[0] = 1.73 + 0.0004 * usage->served_rate;
    values[1] = 6.8 + 10 * write_pressure(usage);
    values[2] = 2.9 * write_pressure(usage);
    values[3] = 1.4 + 3.4 * write_pressure(usage);
}

/* What is left of the three load averages after some seconds; the rest is the new activity. */
void load_decays(double seconds, double decays[3]);

/* All metrics after `usage` has lasted `seconds`, which may be infinite. The load averages in
 * `values` are carried on from what they hold. */
void true_values(const Machine *machine, const Usage *usage, double seconds, double *values);
