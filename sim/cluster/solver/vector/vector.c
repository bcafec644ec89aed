/* Request fidelity at speed, for random routing to workers with whole CPUs.
 *
 * Where a slice ends must not even change how a time
 * is rounded, since an overloaded closed loop would magnify that into another history. */
#include "base/extremes.h"
#include "sim/cluster/solver/backlogs.h"
#include "sim/cluster/solver/handover.h"
#include "sim/cluster/solver/vector/dispatch.h"

#include <gsl/gsl_sort_double.h>

/* Times lose precision with their distance from the origin, which is moved on after this long. */
enum { ORIGIN_LASTS_S = 16 };

typedef struct {
    double rate;     /* 0 while none arrive */
    double next_gap; /* then, until the next request at a rate of 1 */
    Time clock;      /* from the origin to the end of the slice */

    Backlogs backlogs;
    VectorPath path;
    gsl_ran_discrete_t *skew;
    Dispatch dispatch;
    double still_to_stay_s; /* summed over the requests held at the end of the last slice */
} VectorSolver;

static void route_batch(VectorSolver *vector)
{
    Dispatch *dispatch = &vector->dispatch;
    dispatch_route_paths[vector->path](dispatch);
    const gsl_ran_discrete_t *skew = vector->skew;
    for (int i = 0; skew && i < VARIATE_BATCH; i++)
        dispatch->routes[i] = place_skewed(skew, dispatch->draws.places[i], dispatch->routes[i]);
}

static void move_origin(VectorSolver *vector, Time shift)
{
    Dispatch *dispatch = &vector->dispatch;
    double shift_s = to_seconds(shift);
    vector->clock -= shift;
    dispatch->end = to_seconds(vector->clock);
    dispatch->arrival -= shift_s;
    server_table_shift(&dispatch->nodes, shift_s);
    client_threads_shift(&dispatch->threads, shift_s);
}

static void change_rate(VectorSolver *vector, double rate)
{
    Dispatch *dispatch = &vector->dispatch;
    if (dispatch->end > ORIGIN_LASTS_S)
        move_origin(vector, vector->clock);
    if (vector->rate > 0)
        vector->next_gap = (dispatch->arrival - dispatch->end) * vector->rate;
    vector->rate = rate;
    dispatch->mean_gap_s = rate > 0 ? 1 / rate : 0;
    dispatch->arrival = rate > 0 ? dispatch->end + vector->next_gap / rate : INFINITY;
}

/* Returns how many arrive. */
static double take_arrivals(VectorSolver *vector)
{
    Dispatch *dispatch = &vector->dispatch;
    double arrivals = 0;
    while (dispatch->arrival < dispatch->end) {
        if (dispatch->draws.next == VARIATE_BATCH) {
            draws_refill(&dispatch->draws);
            route_batch(vector);
            if (dispatch->arrival > ORIGIN_LASTS_S)
                move_origin(vector, (Time)dispatch->arrival * SECOND);
        }
        int first = dispatch->draws.next;
        dispatch_requests_paths[vector->path](dispatch);
        arrivals += dispatch->draws.next - first;
    }
    return arrivals;
}

/* While a server is idle, each of the others holds one request. Those in a queue are not kept
 * singly, and are reckoned from the work that is left. A closed loop assigns its work ahead and
 * with gaps: there the new requests are counted, and older ones taken to finish evenly. Returns the
 * sum of the times for which the node's requests will still stay. */
static double close_slice(const Dispatch *dispatch, NodeServers *node, WorkerQueue *queue,
                          double seconds)
{
    double work_s = 0, longest_s = 0;
    int idle = 0;
    for (int rank = 0; rank < queue->worker.cpus; rank++) {
        double left_s = greater(node->frees[rank] - dispatch->end, 0);
        idle += left_s == 0;
        work_s += left_s;
        longest_s = greater(longest_s, left_s);
    }
    double backlog = work_s / node->service_s;
    if (dispatch->threads.count)
        backlog =
            node->unfinished + queue->backlog * (1 - seconds / greater(node->busy_for_s, seconds));
    backlog = idle ? queue->worker.cpus - idle : greater(backlog, queue->worker.cpus);
    queue->backlog = lesser(rint(backlog), queue->backlog + node->admitted);
    queue->admitted = (RequestGroup){node->admitted, node->sojourn_sum_s};
    node->busy_for_s = longest_s;
    queue->worked_s = greater(0, lesser(node->work_s - work_s, queue->worker.cpus * seconds));
    node->work_s -= queue->worked_s;
    node->sojourn_sum_s = node->admitted = node->unfinished = 0;
    return work_s * (1 + greater(1, queue->backlog / queue->worker.cpus)) / 2;
}

static void serve(void *solver, Slice *slice, NodeActivity *nodes, Histogram *latencies)
{
    VectorSolver *vector = solver;
    Dispatch *dispatch = &vector->dispatch;
    double rate = draws_rate(slice->demand);
    solver_shorten_slice(slice, rate);
    double seconds = to_seconds(slice->to - slice->from);
    if (rate != vector->rate)
        change_rate(vector, rate);
    vector->clock += slice->to - slice->from;
    dispatch->end = to_seconds(vector->clock);

    slice->offered = slice->dropped = take_arrivals(vector);
    double stays_s = vector->still_to_stay_s;
    vector->still_to_stay_s = 0;
    for (size_t i = 0; i < dispatch->nodes.count; i++) {
        WorkerQueue *queue = &vector->backlogs.queues.items[i];
        vector->still_to_stay_s +=
            close_slice(dispatch, servers_at(&dispatch->nodes, i), queue, seconds);
        stays_s += queue->admitted.sojourn_sum_s;
        slice->dropped -= queue->admitted.count;
        slice->waiting += greater(0, queue->backlog - queue->worker.cpus);
    }
    slice->held_s = greater(0, stays_s - vector->still_to_stay_s);
    if (!dispatch->threads.count)
        dispatch->latencies.counters[0] -= (uint64_t)slice->dropped;
    dispatch->latencies.total += slice->offered - slice->dropped;
    backlogs_record(&vector->backlogs, slice, nodes);
    if (latencies)
        latency_counts_report(&dispatch->latencies, dispatch->base_latency_s, latencies);
}

static ServerTable idle_nodes(const Worker *workers, size_t count)
{
    size_t most_cpus = 1;
    for (size_t i = 0; i < count; i++)
        if ((size_t)workers[i].cpus > most_cpus)
            most_cpus = workers[i].cpus;
    ServerTable nodes = server_table_new(count, most_cpus);
    for (size_t i = 0; i < count; i++) {
        NodeServers *node = servers_at(&nodes, i);
        node->vm = workers[i].vm;
        node->service_s = workers[i].service_s;
        memset(node->frees, 0, workers[i].cpus * sizeof *node->frees);
    }
    return nodes;
}

/* In an open loop, the work that waits at a node goes at the node's new speed. */
static void carry_over(const Dispatch *dispatch, const Worker *workers, ServerTable *nodes)
{
    const ServerTable *old = &dispatch->nodes;
    for (size_t i = 0, at = 0; i < nodes->count; i++) {
        while (at < old->count && servers_at(old, at)->vm < workers[i].vm)
            at++;
        if (at == old->count || servers_at(old, at)->vm != workers[i].vm)
            continue;
        NodeServers *was = servers_at(old, at), *node = servers_at(nodes, i);
        double slowdown = dispatch->threads.count ? 1 : node->service_s / was->service_s;
        for (int rank = 0; rank < workers[i].cpus; rank++)
            node->frees[rank] = slowdown * was->frees[rank];
        if (server_table_has_heaps(old) && !server_table_has_heaps(nodes))
            gsl_sort(node->frees, 1, workers[i].cpus);
        node->work_s = slowdown * was->work_s;
        node->busy_for_s = was->busy_for_s;
    }
}

static double set_workers(void *solver, const Worker *workers, size_t count)
{
    VectorSolver *vector = solver;
    Dispatch *dispatch = &vector->dispatch;
    ServerTable nodes = idle_nodes(workers, count);
    move_origin(vector, vector->clock);
    carry_over(dispatch, workers, &nodes);
    free(dispatch->nodes.block);
    dispatch->nodes = nodes;
    backlogs_set_workers(&vector->backlogs, workers, count);

    gsl_ran_discrete_free(vector->skew);
    vector->skew = skew_of(workers, count);
    route_batch(vector);

    ClosedLoop loop = {0};
    double capacity = solver_capacity(&loop, vector->backlogs.model, workers, count);
    free(loop.stations);
    return capacity;
}

static void end_worker(void *solver, int vm, bool failed)
{
    backlogs_end_worker(&((VectorSolver *)solver)->backlogs, vm, failed);
}

bool vector_takes(const void *solver, const Worker *workers, size_t count)
{
    for (size_t i = 0; i < count; i++)
        if (workers[i].paused || workers[i].cpu_quota != workers[i].cpus)
            return false;
    const Backlogs *backlogs = &((const VectorSolver *)solver)->backlogs;
    for (size_t i = 0; i < backlogs->queues.count; i++) {
        const Worker *worker = worker_numbered(workers, count, backlogs->queues.items[i].worker.vm);
        if (worker && worker->cpus != backlogs->queues.items[i].worker.cpus)
            return false;
    }
    return count > 0;
}

Handover vector_hand_over(void *solver, const Worker *workers, size_t count)
{
    VectorSolver *vector = solver;
    const Dispatch *dispatch = &vector->dispatch;
    const Backlogs *backlogs = &vector->backlogs;
    change_rate(vector, 0);
    Handover handover = {&dispatch->draws, vector->next_gap, &dispatch->latencies,
                         backlogs->departed.lost, backlogs->departed.draining.count};
    for (size_t i = 0; i < backlogs->queues.count; i++) {
        const WorkerQueue *queue = &backlogs->queues.items[i];
        RequestGroup held = queue->held;
        if (held.count == 0 || !worker_numbered(workers, count, queue->worker.vm))
            continue;
        handover.count += held.count;
        array_push(&handover.workers,
                   (HeldRequests){queue->worker, held.count, held.sojourn_sum_s / held.count,
                                  servers_at(&dispatch->nodes, i)->work_s});
    }
    RequestGroup draining = backlogs->departed.draining;
    if (draining.count > 0) {
        double each_s = 1 / backlogs->departed.draining_rate;
        handover.draining = (HeldRequests){{-1, 1, each_s, .cpu_quota = 1},
                                           draining.count,
                                           draining.sojourn_sum_s / draining.count,
                                           draining.count * each_s};
    }
    return handover;
}

static void *create(const ClusterModel *model, Seed seed)
{
    VectorSolver *vector = NEW(VectorSolver);
    vector->backlogs = (Backlogs){model, .timed = true};
    vector->path = vector_path();

    Dispatch *dispatch = &vector->dispatch;
    vector->next_gap = draws_start(&dispatch->draws, model, seed);
    dispatch->arrival = INFINITY;
    dispatch->threads = client_threads_new(model->clients.threads);
    dispatch->patience_s =
        model->clients.threads ? SEND_PATIENCE_S : to_seconds(model->clients.timeout);
    dispatch->base_latency_s = to_seconds(model->base_latency);
    dispatch->latencies = latency_counts_new(COUNTERS);
    return vector;
}

static void destroy(void *solver)
{
    VectorSolver *vector = solver;
    gsl_ran_discrete_free(vector->skew);
    free(vector->dispatch.nodes.block);
    free(vector->dispatch.threads.tree);
    free(vector->dispatch.latencies.counters);
    backlogs_free(&vector->backlogs);
    free(vector);
}

static void start_scoring(void *solver)
{
    latency_counts_clear(&((VectorSolver *)solver)->dispatch.latencies);
}

static double quantile_s(const void *solver, double share)
{
    return latency_counts_quantile_s(&((const VectorSolver *)solver)->dispatch.latencies, share);
}

static double slower_share(const void *solver, double sojourn_s)
{
    const VectorSolver *vector = solver;
    return latency_counts_slower_share(&vector->dispatch.latencies, sojourn_s);
}

static const char *unsupported(const ClusterModel *model)
{
    if (model->routing != ROUTING_RANDOM)
        return "cluster.routing";
    if (model->clients.users)
        return "load.unit: users";
    if (model->fractional_cpus)
        return "cluster.cpus";
    if (model->restarts)
        return "cluster.restart";
    return model->may_be_empty ? "cluster.vms.min" : NULL;
}

const SolverType vector_solver = {
    .unsupported = unsupported,
    .create = create,
    .destroy = destroy,
    .set_workers = set_workers,
    .end_worker = end_worker,
    .serve = serve,
    .start_scoring = start_scoring,
    .quantile_s = quantile_s,
    .slower_share = slower_share,
};
