/* What follows from a cluster's settings without running it. */
#include "sim/cluster/model/keys.h"
#include "sim/cluster/settings.h"

const ClusterModel *cluster_model(const ClusterSettings *settings)
{
    return &settings->model;
}

const ClusterSettings *cluster_expecting_keys(Arena *arena, const ClusterSettings *settings,
                                              KeyPopularity keys)
{
    ClusterSettings *copy = arena_copy(arena, settings, sizeof *settings);
    copy->model.skew = keys_skew(keys);
    return copy;
}

Fidelity cluster_fidelity(const ClusterSettings *settings)
{
    return settings->fidelity;
}

const ClusterSettings *cluster_with_fidelity(Arena *arena, const ClusterSettings *settings,
                                             Fidelity fidelity)
{
    ClusterSettings *copy = arena_copy(arena, settings, sizeof *settings);
    copy->fidelity = fidelity;
    return copy;
}

const Node *cluster_profile_monitor(const ClusterSettings *settings)
{
    return node_get(settings->profile, "monitor");
}

/* Users send no faster than idle workers answer, or than the largest cluster serves. */
double cluster_request_rate(const ClusterSettings *settings, double rate)
{
    const ClusterModel *model = &settings->model;
    if (!model->clients.users)
        return rate;
    double cycle_s =
        model->clients.think.mean_s + to_seconds(model->base_latency) + model->service.mean_s;
    return fmin(rate / cycle_s, cluster_steady_capacity(settings, settings->vms.max, 1));
}

SteadyState cluster_steady_state(const ClusterSettings *settings, int vms, Demand demand)
{
    return model_predict(&settings->model, vms - settings->masters, settings->flavor.cpus, demand);
}

Slice cluster_steady_slice(const ClusterSettings *settings, double vms, Demand demand,
                           SteadyState state, NodeActivity *node)
{
    double workers = vms - settings->masters;
    int whole_vms = (int)lrint(workers) + settings->masters;
    *node = (NodeActivity){0, workers > 0 ? state.served_rate / workers : 0, state.cpu_percent,
                           state.runnable};
    bool users = settings->model.clients.users;
    double offered = users ? state.served_rate : demand.rate, held = state.runnable * workers;
    double busy = state.served_rate * model_service_s(&settings->model, (int)fmax(1, rint(workers)),
                                                      demand.read_fraction);
    return (Slice){
        .to = SECOND,
        .demand = demand,
        .offered = offered,
        .served = state.served_rate,
        .dropped = fmax(0, offered - state.served_rate),
        .latency_sum_s = state.served_rate > 0 ? state.served_rate * state.latency_s : 0,
        .update_latency_ratio = settings->model.writes.latency_ratio,
        .size = {.vms = whole_vms, .serving = whole_vms, .paid = whole_vms},
        .flavor = settings->flavor,
        .cost = vms * settings->flavor.price_per_hour / 3600,
        .nodes = node,
        .node_count = workers > 0,
        .workers = (size_t)lrint(fmax(0, workers)),
        .users = users,
        .held_s = held,
        .waiting = fmax(0, held - busy),
        .paid_cpus = vms * settings->flavor.cpus,
    };
}

double cluster_steady_capacity(const ClusterSettings *settings, int vms, double read_fraction)
{
    return cluster_steady_state(settings, vms, (Demand){INFINITY, read_fraction}).served_rate;
}

/* The demand is a rate, whatever the load counts. */
static SteadyState state_at_rate(const ClusterSettings *settings, int vms, Demand demand)
{
    ClusterModel model = settings->model;
    model.clients.users = false;
    int workers = vms - settings->masters;
    return model_predict(&model, workers > 0 ? workers : 1, settings->flavor.cpus, demand);
}

double cluster_idle_latency_s(const ClusterSettings *settings, double read_fraction)
{
    return state_at_rate(settings, settings->vms.initial, (Demand){0, read_fraction}).latency_s;
}

double cluster_steady_concurrency(const ClusterSettings *settings, double share)
{
    int vms = (settings->vms.min + settings->vms.max) / 2;
    double capacity = state_at_rate(settings, vms, (Demand){INFINITY, 1}).served_rate;
    return state_at_rate(settings, vms, (Demand){share * capacity, 1}).runnable;
}

ClusterFacts cluster_facts(const ClusterSettings *settings)
{
    return (ClusterFacts){
        .initial_vms = settings->vms.initial,
        .min_vms = settings->vms.min,
        .max_vms = settings->vms.max,
        .masters = settings->masters,
        .flavor = settings->flavor,
        .flavors = settings->flavors.items,
        .flavor_count = (int)settings->flavors.count,
        .workers_differ = settings->model.speed_spread > 0,
        .busiest_cpu = settings->busiest_cpu,
        .idle_cpu = settings->model.cpu_use.idle,
        .lead_time_s = settings->boot.mean_s + settings->join.mean_s,
        .join_time_s = settings->stateful ? settings->join.mean_s : 0,
        .leave_time_s = settings->stateful ? settings->leave.mean_s : 0,
        .restart_s = settings->restart.mean_s,
        .warmup_depth = settings->warm_up.slowdown,
        .warmup_s = to_seconds(settings->warm_up.time),
    };
}
