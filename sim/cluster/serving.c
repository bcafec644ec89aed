/* Serves requests up to the present: keeps the solver told of the workers, and cuts time
 * into slices. */
#include "base/extremes.h"
#include "sim/cluster/model/sojourns.h"
#include "sim/cluster/state.h"

#include <assert.h>

/* Warm-up goes in steps, so that speeds are constant for a while. Each step is a quarter longer
 * than the last, and after them all less than 1% of the slowdown is left. */
enum { WARM_STEPS = 11 };

/* In units of the warm-up time. */
static double warm_step_start(int step)
{
    return (pow(1.25, step) - 1) / 2;
}

static void take_warm_step(Vm *vm, const WarmUp *warm_up)
{
    if (vm->warm_steps == WARM_STEPS || warm_up->slowdown == 0) {
        vm->warmth = 1;
        vm->next_warmth = TIME_NEVER;
        return;
    }
    double from = warm_step_start(vm->warm_steps), to = warm_step_start(vm->warm_steps + 1);
    vm->warmth = 1 - warm_up->slowdown * (exp(-from) - exp(-to)) / (to - from);
    vm->next_warmth += from_seconds((to - from) * to_seconds(warm_up->time));
    vm->warm_steps++;
}

void serving_begin_cold(Cluster *cluster, Vm *vm)
{
    vm->next_warmth = cluster->loaded;
    vm->warm_steps = 0;
    take_warm_step(vm, &cluster->settings->warm_up);
}

static void warm(Cluster *cluster)
{
    for (size_t i = 0; i < cluster->vms.count; i++)
        if (cluster->vms.items[i].next_warmth <= cluster->loaded)
            take_warm_step(&cluster->vms.items[i], &cluster->settings->warm_up);
    cluster->stale = true;
}

/* Lists the serving workers, with service times relative to the usual one. */
static void list_workers(Cluster *cluster)
{
    cluster->workers.count = 0;
    cluster->price_per_hour = cluster->paid_cpus = 0;
    cluster->next_warmth = TIME_NEVER;
    for (size_t i = 0; i < cluster->vms.count; i++) {
        const Vm *vm = &cluster->vms.items[i];
        cluster->price_per_hour += vm->flavor.price_per_hour;
        cluster->paid_cpus += vm->flavor.cpus;
        if (vm->master || !vm_serves(vm))
            continue;
        double speed = vm->speed * vm->slow_speed * vm->warmth;
        array_push(&cluster->workers, (Worker){vm->number, (int)ceil(vm->flavor.cpus), 1 / speed,
                                               .cpu_quota = vm->flavor.cpus,
                                               .paused = cluster->paused_at != TIME_NEVER});
        cluster->next_warmth = time_min(cluster->next_warmth, vm->next_warmth);
    }
}

static void refresh(Cluster *cluster)
{
    if (!cluster->stale)
        return;
    cluster->stale = false;
    list_workers(cluster);
    const ClusterSettings *settings = cluster->settings;
    Worker *workers = cluster->workers.items;
    size_t count = cluster->workers.count;
    if (count) {
        double usual_s =
            model_service_s(&settings->model, (int)count, cluster->demand.read_fraction);
        if (cluster->in_state[VM_JOINING])
            usual_s /= settings->speed_while_joining;
        for (size_t i = 0; i < count; i++) {
            workers[i].service_s *= usual_s;
            cluster->slowest_s = greater(cluster->slowest_s, worker_slowest_s(&workers[i]));
        }
        keys_share_out(&cluster->keys, workers, count);
    }
    array_reserve(&cluster->activity, count);
    cluster->capacity = cluster->solver_type->set_workers(cluster->solver, workers, count);
}

/* The present, or the next step of a warm-up if that comes first. */
static Time latest_slice_end(const Cluster *cluster)
{
    Time now = cluster->setup.events->now;
    if (cluster->demand.rate > 0 && cluster->next_warmth != TIME_NEVER)
        return time_min(now, cluster->served_until + cluster->next_warmth - cluster->loaded);
    return now;
}

static void serve_slice(Cluster *cluster)
{
    const ClusterSetup *setup = &cluster->setup;
    Histogram *latencies = setup->latency_bound_count
                               ? &(Histogram){setup->latency_bounds_s, setup->latency_bound_count}
                               : NULL;
    Slice slice = {
        .from = cluster->served_until,
        .to = latest_slice_end(cluster),
        .demand = cluster->demand,
        .latencies = latencies,
        .update_latency_ratio = cluster->settings->model.writes.latency_ratio,
        .size = cluster_size(cluster),
        .flavor = cluster_flavor(cluster),
        .nodes = cluster->activity.items,
        .node_count = cluster->workers.count,
        .workers = cluster->workers.count,
        .each_node = !setup->pools_nodes,
        .users = cluster->settings->model.clients.users,
        .paid_cpus = cluster->paid_cpus,
    };
    cluster->solver_type->serve(cluster->solver, &slice, cluster->activity.items, latencies);
    slice.cost = cluster->price_per_hour * to_seconds(slice.to - slice.from) / 3600;
    cluster->served_until = slice.to;
    cluster->backlog = slice.backlog;
    cluster->failure = slice.failure;
    if (cluster->demand.rate > 0)
        cluster->loaded += slice.to - slice.from;
    if (setup->watch)
        setup->watch(setup->watcher, &slice);
}

void cluster_advance(Cluster *cluster)
{
    const atomic_bool *cancel = cluster->setup.cancel;
    while (cluster->served_until < cluster->setup.events->now && !(cancel && *cancel) &&
           !cluster->failure) {
        refresh(cluster);
        serve_slice(cluster);
        if (cluster->next_warmth <= cluster->loaded)
            warm(cluster);
    }
}

static bool same_but_for_rounding(double a, double b)
{
    return fabs(a - b) <= 1e-13 * a;
}

void cluster_offer(Cluster *cluster, Demand demand)
{
    bool same_mix = same_but_for_rounding(demand.read_fraction, cluster->demand.read_fraction);
    if (same_mix && same_but_for_rounding(demand.rate, cluster->demand.rate))
        return;
    cluster_advance(cluster);
    cluster->stale |= !same_mix;
    cluster->demand = demand;
}

void cluster_set_keys(Cluster *cluster, KeyPopularity keys)
{
    cluster_advance(cluster);
    keys_place(&cluster->keys, keys, seed_named(cluster->setup.seed, "keys"));
    cluster->stale = true;
}

/* In a closed loop the worker with the most requests collects the threads, and the others are busy
 * in proportion to their shares. Chance may give it far more of the keys than the model expects. */
double cluster_busiest_cpu(const Cluster *cluster, int vms)
{
    const ClusterModel *model = &cluster->settings->model;
    double expected =
        cluster_steady_state(cluster->settings, vms, (Demand){INFINITY, 1}).cpu_percent;
    int count = vms - cluster->settings->masters;
    bool closed = model->clients.threads > 0 || model->clients.users;
    if (!closed || model->routing != ROUTING_RANDOM || cluster->keys.count == 0 || count < 1)
        return expected;
    Worker *workers = NEW_ARRAY(Worker, count);
    keys_share_out(&cluster->keys, workers, (size_t)count);
    double largest = 0;
    for (int i = 0; i < count; i++)
        largest = greater(largest, workers[i].share);
    free(workers);
    return lesser(expected, model_cpu_percent(model, 1 / (count * largest)));
}

double cluster_capacity(Cluster *cluster)
{
    refresh(cluster);
    return cluster->capacity;
}

double cluster_backlog(const Cluster *cluster)
{
    return cluster->backlog;
}

const char *cluster_failure(const Cluster *cluster)
{
    return cluster->failure;
}

void cluster_start_scoring(Cluster *cluster)
{
    cluster_advance(cluster);
    cluster->solver_type->start_scoring(cluster->solver);
    cluster->slowest_s = 0;
    cluster->stale = true;
}

/* The solvers' tails are approximate, by formula or by bin, and must not pass what the timeout
 * allows at the slowest worker. */
static bool timeout_bounds_latency(const ClusterModel *model)
{
    return model->clients.threads == 0 && !model->clients.users && !model->restarts;
}

double cluster_latency_quantile(const Cluster *cluster, double share)
{
    const ClusterModel *model = &cluster->settings->model;
    double sojourn_s = cluster->solver_type->quantile_s(cluster->solver, share);
    double service = distribution_quantile_s(&model->service, share) / model->service.mean_s;
    double most_s = to_seconds(model->clients.timeout) + service * cluster->slowest_s;
    if (timeout_bounds_latency(model) && sojourn_s > most_s)
        sojourn_s = most_s;
    return to_seconds(model->base_latency) + sojourn_s;
}

double cluster_slower_share(const Cluster *cluster, double latency_s)
{
    const double negligible = 2e-9; /* a formula's tail never quite ends */
    const ClusterModel *model = &cluster->settings->model;
    double sojourn_s = latency_s - to_seconds(model->base_latency);
    double share = cluster->solver_type->slower_share(cluster->solver, sojourn_s);
    if (timeout_bounds_latency(model)) {
        Sojourns slowest = {1, to_seconds(model->clients.timeout), .service_s = cluster->slowest_s};
        ServiceShape shape = service_shape(&model->service);
        share = fmin(share, sojourns_beyond(&slowest, &shape, sojourn_s));
    }
    return share < negligible ? 0 : share;
}

void serving_start(Cluster *cluster)
{
    const ClusterSettings *settings = cluster->settings;
    const char *unsupported = NULL;
    cluster->solver_type = solver_for(&settings->model, settings->fidelity, &unsupported);
    assert(cluster->solver_type && cluster->setup.latency_bound_count <= MOST_LATENCY_BOUNDS);
    cluster->solver = cluster->solver_type->create(&settings->model, cluster->setup.seed);
    cluster->demand = (Demand){0, 1};
    cluster->served_until = cluster->setup.events->now;
    cluster->stale = true;
}

void serving_free(Cluster *cluster)
{
    cluster->solver_type->destroy(cluster->solver);
    array_free(&cluster->keys);
    array_free(&cluster->workers);
    array_free(&cluster->activity);
}
