#include "sim/monitor/monitor.h"

#include <string.h>

bool monitor_is_wanted(const MonitorType *type, const bool *wanted)
{
    return memchr(wanted, true, type->metric_count * sizeof *wanted);
}

void monitor_init(Monitor *monitor, MonitorChoice choice, const MonitorSetup *setup)
{
    const MonitorMethods *methods = choice.type->measured;
    *monitor = (Monitor){choice.type, methods, methods->create(choice.settings, setup)};
}

void monitor_init_exact(Monitor *monitor, MonitorChoice choice, const bool *wanted)
{
    *monitor = (Monitor){choice.type};
    if (!monitor_is_wanted(choice.type, wanted))
        return;
    monitor->methods = choice.type->exact;
    monitor->state = monitor->methods->create(choice.settings, &(MonitorSetup){.wanted = wanted});
}

void monitor_free(Monitor *monitor)
{
    if (monitor->methods)
        monitor->methods->destroy(monitor->state);
}

void monitor_open_window(Monitor *monitor, Time start, Time end)
{
    monitor->clients = (ClientTotals){0};
    if (monitor->readings.latencies.bound_count)
        monitor->readings.latencies = (Histogram){0};
    if (monitor->methods && monitor->methods->open_window)
        monitor->methods->open_window(monitor->state, start, end);
}

const Readings *monitor_close_window(Monitor *monitor)
{
    monitor->readings.clients = client_totals_means(&monitor->clients);
    if (monitor->methods)
        monitor->methods->report(monitor->state, &monitor->readings);
    return &monitor->readings;
}

const Readings *monitor_steady(Monitor *monitor, const Slice *slice)
{
    ClientTotals clients = {0};
    client_totals_add(&clients, slice);
    monitor->readings.clients = client_totals_means(&clients);
    if (monitor->methods)
        monitor->type->steady(slice, monitor->readings.values);
    return &monitor->readings;
}
