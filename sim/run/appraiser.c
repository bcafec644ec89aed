#include "sim/run/appraiser.h"

#include "sim/run/metrics.h"

enum { GRAIN = 500, MOST_REMEMBERED = 1 << 20 }; /* classes in a factor of e; Worths */

struct Appraiser {
    const ClusterSettings *cluster;
    ClusterFacts facts;
    Evaluator *reward;
    bool needs_ganglia;
    double metrics[METRIC_COUNT];

    /* Each slot remembers one class of demands. */
    size_t sizes, slot_count;
    uint64_t *classes; /* 0 for an empty slot */
    Worth *worths;
};

Appraiser *appraiser_create(const World *world)
{
    bool wanted[GANGLIA_METRIC_COUNT];
    Appraiser *appraiser = NEW(Appraiser);
    appraiser->cluster = world->cluster;
    appraiser->facts = cluster_facts(world->cluster);
    appraiser->reward = evaluator_create(world->control.reward);
    appraiser->needs_ganglia = metrics_need_ganglia(&world->metrics, wanted);
    appraiser->sizes = appraiser->facts.max_vms - appraiser->facts.min_vms + 1;
    appraiser->slot_count = MOST_REMEMBERED / appraiser->sizes;
    appraiser->classes = NEW_ARRAY(uint64_t, appraiser->slot_count);
    appraiser->worths = NEW_ARRAY(Worth, MOST_REMEMBERED);
    return appraiser;
}

void appraiser_destroy(Appraiser *appraiser)
{
    evaluator_destroy(appraiser->reward);
    free(appraiser->classes);
    free(appraiser->worths);
    free(appraiser);
}

/* The reward while `vms` VMs are paid for and the cluster is in the given state. */
static double reward_of(Appraiser *appraiser, int vms, Demand demand, SteadyState state)
{
    double *metrics = appraiser->metrics;
    const ClusterFacts *facts = &appraiser->facts;
    Tally second = {0};
    tally_add(&second, &(Slice){.to = SECOND,
                                .demand = demand,
                                .served = state.served_rate,
                                .latency_sum_s = state.served_rate * state.latency_s,
                                .update_latency_ratio = 1});
    metrics_of_vms((ClusterSize){vms, vms, .paid = vms}, facts->flavor, metrics);
    metrics[METRIC_HEADROOM_VMS] = facts->max_vms - vms;
    metrics_of_clients(&second, metrics);
    if (appraiser->needs_ganglia) {
        Machine machine = machine_of(facts->flavor);
        int nodes = vms - facts->masters;
        NodeActivity node = {0, state.served_rate / nodes, state.cpu_percent, state.runnable};
        Usage usage = node_usage(&machine, &node, demand, nodes);
        all_levels(&machine, &usage, INFINITY, metrics + METRIC_GANGLIA);
    }
    metrics_derive(NAN, metrics);
    double reward = evaluate(appraiser->reward, metrics);
    return isfinite(reward) ? reward : -1e100;
}

/* A cluster with a share of its capacity behaves as a whole one under a load so much larger. */
static SteadyState weakened(const ClusterSettings *cluster, int vms, Demand demand, double share)
{
    SteadyState state =
        cluster_steady_state(cluster, vms, (Demand){demand.rate / share, demand.read_fraction});
    state.served_rate *= share;
    return state;
}

/* The reward-seconds lost to the dip after a join, by the midpoint rule over its first three time
 * constants. */
static double warmup_cost(Appraiser *appraiser, int vms, Demand demand, double warm_reward)
{
    static const double remaining[] = {0.779, 0.472, 0.223, 0.082};
    static const double time_constants[] = {0.5, 0.5, 1, 1};
    const ClusterFacts *facts = &appraiser->facts;
    double cost = 0;
    for (size_t i = 0; facts->warmup_depth > 0 && i < COUNT_OF(remaining); i++) {
        SteadyState state =
            weakened(appraiser->cluster, vms, demand, 1 - facts->warmup_depth * remaining[i]);
        cost += (warm_reward - reward_of(appraiser, vms, demand, state)) * time_constants[i];
    }
    return fmax(0, cost * facts->warmup_s);
}

/* A VM is paid for while it boots and joins, and then slows the others. */
static Worth worth_of(Appraiser *appraiser, int vms, Demand demand)
{
    SteadyState state = cluster_steady_state(appraiser->cluster, vms, demand);
    double reward = reward_of(appraiser, vms, demand, state);
    double idle_vm_cost = fmax(0, reward - reward_of(appraiser, vms + 1, demand, state));
    return (Worth){reward, idle_vm_cost * appraiser->facts.lead_time_s +
                               warmup_cost(appraiser, vms, demand, reward)};
}

/* Never 0. Neighbouring rates get neighbouring numbers, and so do not compete for a slot. */
static uint64_t class_of(Demand demand)
{
    uint64_t mix = (uint64_t)lrint(demand.read_fraction * GRAIN);
    return (mix64(mix + 1) >> 1U) + (uint64_t)lrint(log(demand.rate + 1e-9) * GRAIN);
}

const Worth *appraise(Appraiser *appraiser, Demand demand)
{
    uint64_t class = class_of(demand), slot = class % appraiser->slot_count;
    Worth *worths = &appraiser->worths[slot * appraiser->sizes];
    if (appraiser->classes[slot] != class) {
        appraiser->classes[slot] = class;
        for (int vms = appraiser->facts.min_vms; vms <= appraiser->facts.max_vms; vms++)
            worths[vms - appraiser->facts.min_vms] = worth_of(appraiser, vms, demand);
    }
    return worths;
}
