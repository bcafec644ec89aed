#include "tests/support/cluster_rig.h"

static void watch(void *context, const Slice *slice)
{
    Rig *rig = context;
    assert_int_equal(slice->from, rig->watched_until);
    assert_true(slice->to > slice->from);
    assert_true(slice->served >= 0 && slice->dropped >= 0 && isfinite(slice->latency_sum_s));
    rig->watched_until = slice->to;
    rig->totals.offered += slice->offered;
    rig->totals.served += slice->served;
    rig->totals.dropped += slice->dropped;
    rig->totals.latency_sum_s += slice->latency_sum_s;
    rig->totals.cost += slice->cost;
    for (size_t i = 0; i < slice->node_count && i < RIG_MOST_NODES; i++)
        rig->nodes[i] = slice->nodes[i];
}

Rig *rig_start(const char *block, int replication, VmSource source)
{
    Rig *rig = NEW(Rig);
    read_as(&setting_cluster, formatted("{%s}", block), &rig->settings);
    ClusterSetup setup = {&rig->events,
                          seed_of_replication(1, replication),
                          cluster_facts(rig->settings).initial_vms,
                          .source = source,
                          .watch = watch,
                          .watcher = rig};
    rig->cluster = cluster_create(rig->settings, &setup);
    cluster_start_scoring(rig->cluster);
    return rig;
}

void rig_stop(Rig *rig)
{
    cluster_destroy(rig->cluster);
    events_free(&rig->events);
    free(rig);
}

Totals rig_offer(Rig *rig, double rate, Time duration)
{
    rig->totals = (Totals){0};
    cluster_offer(rig->cluster, (Demand){rate, 1});
    events_run_until(&rig->events, rig->events.now + duration);
    cluster_advance(rig->cluster);
    return rig->totals;
}
