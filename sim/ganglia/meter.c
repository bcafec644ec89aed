#include "sim/ganglia/meter.h"

static void add_activity(NodeActivity *sum, const NodeActivity *node, double weight)
{
    sum->served_rate += node->served_rate * weight;
    sum->cpu_percent += node->cpu_percent * weight;
    sum->runnable += node->runnable * weight;
}

static void end_stretch(Meter *meter)
{
    for (size_t i = 0; i < meter->nodes.count; i++) {
        NodeActivity mean = {0};
        add_activity(&mean, &meter->nodes.items[i], 1 / meter->seconds);
        Usage usage = node_usage(&meter->machine, &mean, meter->demand, meter->nodes.count);
        usage_add(&meter->total, &usage, usage.data_share * meter->seconds);
    }
    meter->nodes.count = 0;
    meter->seconds = 0;
}

static bool continues_stretch(const Meter *meter, const Slice *slice)
{
    bool same = slice->node_count == meter->nodes.count &&
                slice->demand.rate == meter->demand.rate &&
                slice->demand.read_fraction == meter->demand.read_fraction;
    for (size_t i = 0; same && i < slice->node_count; i++)
        same = slice->nodes[i].vm == meter->nodes.items[i].vm;
    return same;
}

void meter_watch(Meter *meter, const Slice *slice, Machine machine)
{
    if (!continues_stretch(meter, slice)) {
        end_stretch(meter);
        meter->demand = slice->demand;
        meter->machine = machine;
        for (size_t i = 0; i < slice->node_count; i++)
            array_push(&meter->nodes, (NodeActivity){slice->nodes[i].vm});
    }
    double seconds = to_seconds(slice->to - slice->from);
    meter->seconds += seconds;
    for (size_t i = 0; i < slice->node_count; i++)
        add_activity(&meter->nodes.items[i], &slice->nodes[i], seconds);
}

Usage meter_take(Meter *meter)
{
    end_stretch(meter);
    Usage total = meter->total;
    meter->total = (Usage){0};
    return total;
}

void meter_free(Meter *meter)
{
    array_free(&meter->nodes);
}
