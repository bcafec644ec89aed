#include "sim/run/metrics/metrics.h"

#include <assert.h>
#include <pthread.h>
#include <string.h>

const MetricInfo common_metrics[METRIC_OF_MONITOR] = {
    [METRIC_VMS] = {"number_of_VMs", "VMs", "Granted and not being removed, the master included."},
    [METRIC_SERVING_VMS] = {"serving_VMs", "VMs", "Serving, the master included."},
    [METRIC_BOOTING_VMS] = {"booting_VMs", "VMs", "Granted, and still booting or joining."},
    [METRIC_QUEUED_VMS] = {"queued_VMs", "VMs", "Ordered, and held up by the YARN queue."},
    [METRIC_PAID_VMS] = {"paid_VMs", "VMs", "Granted and not yet released: booting or serving."},
    [METRIC_HEADROOM_VMS] = {"queue_headroom_VMs", "VMs",
                             "How many more the queue has room for; without YARN, the bounds."},
    [METRIC_RAM_SIZE] = {"RAM_size", "MB", "Of one VM."},
    [METRIC_CPUS] = {"number_of_CPUs", "CPUs", "Of one VM."},
    [METRIC_STORAGE] = {"storage_capacity", "GB", "Of one VM."},

    [METRIC_INCOMING_LOAD] = {"incoming_load", "ops/s", "The clients' target, or what users sent."},
    [METRIC_READ_LOAD] = {"%_read_load", "0 to 1", "The requested share of reads."},
    [METRIC_THROUGHPUT] = {"total_throughput", "ops/s", "Served."},
    [METRIC_READ_THROUGHPUT] = {"read_throughput", "ops/s", "Reads served."},
    [METRIC_UPDATE_THROUGHPUT] = {"update_throughput", "ops/s", "Updates served."},
    [METRIC_READ_LATENCY] = {"read_latency", "ms", "The mean; without reads, that of updates."},
    [METRIC_UPDATE_LATENCY] = {"update_latency", "ms", "The mean; without updates, that of reads."},

    [METRIC_NEXT_LOAD] = {"next_load", "ops/s", "Twice incoming_load, less the last window's."},
    [METRIC_LATENCY] = {"total_latency", "ms", "The mean over reads and updates."},
    [METRIC_READ_SHARE] = {"%_read_throughput", "0 to 1", "read_throughput / total_throughput."},

    [METRIC_BACKLOG] = {"backlog", "requests", "Waiting at the window's end."},
    [METRIC_CONCURRENCY] = {"concurrency", "requests", "The mean number waiting or being served."},
    [METRIC_USERS] = {"users", "users", "At the window's end; 0 unless the load counts users."},
    [METRIC_TAIL_LATENCY] =
        {"tail_latency", "ms",
         "At control.slo.percentile, or else the 95th, of the offered requests. It is read from a "
         "histogram with about three bounds in each doubling, and is the last bound if it falls "
         "among the dropped. Where workers differ in speed it can make a run ten times as slow, so "
         "there it is reported only if the objective has a percentile, or a reward or policy names "
         "it."},
    [METRIC_SLO_MISSED] = {"slo_missed", "0 or 1", "1 if the window missed control.slo."},
};

static void add_new(MetricList *list, const MetricInfo *metrics, int count)
{
    MetricList before = *list;
    assert(list->count + count <= METRIC_LIST_MOST);
    for (int i = 0; i < count; i++)
        if (metric_list_find(&before, metrics[i].name) < 0)
            list->names[list->count++] = metrics[i].name;
}

void metrics_list(const MonitorType *monitor, MetricList *list)
{
    assert(monitor->metric_count <= MONITOR_MOST_METRICS);
    add_new(list, common_metrics, METRIC_OF_MONITOR);
    add_new(list, monitor->metrics, monitor->metric_count);
}

static MetricList of_all_monitors;

static void list_all_monitors(void)
{
    for (const MonitorType *const *type = monitor_types; *type; type++)
        metrics_list(*type, &of_all_monitors);
}

const MetricList *metrics_of_all_monitors(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, list_all_monitors);
    return &of_all_monitors;
}

static void set_vm_metrics(const VmMetrics *vms, double weight, double *metrics)
{
    metrics[METRIC_VMS] = vms->vms / weight;
    metrics[METRIC_SERVING_VMS] = vms->serving / weight;
    metrics[METRIC_BOOTING_VMS] = vms->booting / weight;
    metrics[METRIC_QUEUED_VMS] = vms->queued / weight;
    metrics[METRIC_PAID_VMS] = vms->paid / weight;
    metrics[METRIC_RAM_SIZE] = vms->ram_mb / weight;
    metrics[METRIC_CPUS] = vms->cpus / weight;
    metrics[METRIC_STORAGE] = vms->storage_gb / weight;
}

static double mean_latency_ms(const ClientMeans *clients)
{
    double reads = ratio_or_zero(clients->read_throughput, clients->throughput);
    return reads * clients->read_latency_ms + (1 - reads) * clients->update_latency_ms;
}

/* Infinite if it falls among the dropped, or if all requests are still waiting. A steady state has
 * no histogram, and its latency is taken as exponential. */
static double tail_latency_s(const Readings *readings, const Slo *slo)
{
    const ClientMeans *clients = &readings->clients;
    double share = slo_share(slo);
    if (readings->latencies.count == 0 && clients->served_share < share)
        return INFINITY;
    if (readings->latencies.bound_count == 0)
        return -log1p(-share) * mean_latency_ms(clients) / 1e3;
    return histogram_quantile_s(&readings->latencies, share);
}

bool readings_meet_slo(const Readings *readings, const Slo *slo)
{
    const ClientMeans *clients = &readings->clients;
    return slo_met(slo, 1, clients->served_share,
                   isnan(slo->percentile) ? mean_latency_ms(clients) / 1e3
                                          : tail_latency_s(readings, slo));
}

static void set_client_metrics(const ClientMeans *clients, double previous_load, double *metrics)
{
    double load = clients->load;
    metrics[METRIC_INCOMING_LOAD] = load;
    metrics[METRIC_READ_LOAD] = clients->read_fraction;
    metrics[METRIC_THROUGHPUT] = clients->throughput;
    metrics[METRIC_READ_THROUGHPUT] = clients->read_throughput;
    metrics[METRIC_UPDATE_THROUGHPUT] = clients->update_throughput;
    metrics[METRIC_READ_LATENCY] = clients->read_latency_ms;
    metrics[METRIC_UPDATE_LATENCY] = clients->update_latency_ms;
    metrics[METRIC_NEXT_LOAD] = isnan(previous_load) ? load : 2 * load - previous_load;
    metrics[METRIC_LATENCY] = mean_latency_ms(clients);
    metrics[METRIC_READ_SHARE] = ratio_or_zero(clients->read_throughput, clients->throughput);
    metrics[METRIC_BACKLOG] = clients->backlog;
    metrics[METRIC_CONCURRENCY] = clients->concurrency;
    metrics[METRIC_USERS] = clients->users;
}

void metrics_assemble(const MetricList *list, const WindowTotals *window, double *metrics)
{
    set_vm_metrics(&window->vms, window->vms_weight, metrics);
    metrics[METRIC_HEADROOM_VMS] = window->headroom_vms;
    set_client_metrics(&window->readings->clients, window->previous_load, metrics);
    metrics[METRIC_TAIL_LATENCY] = NAN;
    if (list->used[METRIC_TAIL_LATENCY])
        metrics[METRIC_TAIL_LATENCY] =
            1e3 * fmin(tail_latency_s(window->readings, window->slo), window->slo->longest_s);
    if (list->used[METRIC_SLO_MISSED])
        metrics[METRIC_SLO_MISSED] = !readings_meet_slo(window->readings, window->slo);

    const bool *end = list->used + list->count; /* most runs use a few of the metrics */
    for (const bool *used = list->used; (used = memchr(used, true, end - used)); used++) {
        ptrdiff_t i = used - list->used;
        metrics[i] = to_12_digits(
            i < METRIC_OF_MONITOR ? metrics[i] : window->readings->values[i - METRIC_OF_MONITOR]);
    }
}
