/* Fluid fidelity: the model solved by formula, for its means over chance. */
#include "sim/cluster/solver/fluid/fluid.h"

#include "base/extremes.h"

Station fluid_station(const Fluid *fluid, const WorkerQueue *queue)
{
    bool pooled = routing_pools(fluid->model->routing);
    return model_station(fluid->model, &queue->worker,
                         pooled ? queue->copies : (int)fluid->groups.workers.count);
}

/* What each worker has held since the start, by Little's law. Of the time that the admitted will
 * spend there, that of a backlog is yet to come. */
static double held_s(const WorkerQueue *queue, double backlog_before)
{
    double each_s = queue->worker.service_s / queue->worker.cpu_quota;
    double to_come_s =
        (queue->backlog * queue->backlog - backlog_before * backlog_before) * each_s / 2;
    return queue->admitted.sojourn_sum_s - to_come_s;
}

static double waiting(const Fluid *fluid, const WorkerQueue *queue, double rate)
{
    double capacity = queue->worker.cpu_quota / queue->worker.service_s;
    double by_chance = lesser(rate, capacity) * queue->diffusion.wait_s;
    if (!fluid->dynamics->holds_those_in_service)
        return queue->backlog + (rate > capacity ? 0 : by_chance);
    return greater(queue->backlog - queue->worker.cpus, lesser(queue->backlog, by_chance));
}

static void serve_workers(Fluid *fluid, Slice *slice)
{
    Backlogs *backlogs = &fluid->groups.backlogs;
    double seconds = to_seconds(slice->to - slice->from);
    for (size_t i = 0; i < backlogs->queues.count; i++) {
        WorkerQueue *queue = &backlogs->queues.items[i];
        double rate = slice->demand.rate * queue->worker.share, before = queue->backlog;
        fluid->copies = queue->copies;
        slice->dropped += fluid->copies * fluid->dynamics->serve_open(fluid, queue, rate, seconds);
        slice->held_s += fluid->copies * held_s(queue, before);
        slice->waiting += fluid->copies * waiting(fluid, queue, rate);
    }
    fluid_doom(fluid, &slice->dropped, to_seconds(slice->from), to_seconds(slice->to));
}

static double longest_step_s(Fluid *fluid, double rate)
{
    const Dynamics *dynamics = fluid->dynamics;
    const Backlogs *backlogs = &fluid->groups.backlogs;
    double seconds = INFINITY;
    if (fluid->serving == SERVING_CLOSED && dynamics->closed_step_s)
        return dynamics->closed_step_s(fluid, rate);
    if (fluid->serving != SERVING_OPEN || !dynamics->open_step_s)
        return seconds;
    for (size_t i = 0; i < backlogs->queues.count; i++) {
        const WorkerQueue *queue = &backlogs->queues.items[i];
        seconds = lesser(seconds, dynamics->open_step_s(fluid, queue, rate * queue->worker.share));
    }
    return seconds;
}

/* With quicker service, a queue at 90% load settles within a second. */
static const Dynamics *dynamics_for(const ClusterModel *model)
{
    double unit_s = model->service.mean_s * (1 + model_variability(model)) / 2;
    return model->scatter && unit_s > 0.004 ? &slow_dynamics : &quick_dynamics;
}

/* While the groups of a pool are apart, the routing outweighs chance. Returns for how long. */
static double balance_pool(Fluid *fluid, double rate)
{
    double seconds = groups_balance(&fluid->groups, rate, fluid->line.count);
    WorkerQueue *queue = fluid->groups.backlogs.queues.items;
    const Dynamics *before = fluid->dynamics;
    fluid->dynamics =
        fluid->groups.backlogs.queues.count > 1 ? &quick_dynamics : dynamics_for(fluid->model);
    if (fluid->dynamics != before)
        queue->diffusion.wait_s = fluid_backlog_wait_s(fluid, queue);
    if (fluid->model->clients.threads > 0 && fluid->groups.pool.class_count > 1) {
        fluid->loop.stations->station = fluid_station(fluid, queue);
        closed_loop_prepare(&fluid->loop);
    }
    return seconds;
}

/* Settles what the segment will serve, and returns for how long that holds. */
static double prepare(Fluid *fluid, const Slice *slice)
{
    Groups *groups = &fluid->groups;
    bool closed = fluid->model->clients.threads > 0, pooled = routing_pools(fluid->model->routing);
    double rate = slice->demand.rate;
    fluid->serving = SERVING_NONE;
    if (groups->workers.count == 0 || groups->workers.items->paused)
        return INFINITY;
    if (!pooled && !closed)
        groups_join_equals(groups);
    double seconds = pooled ? balance_pool(fluid, rate) : INFINITY;
    fluid->serving = closed                              ? SERVING_CLOSED
                     : fluid_line_is_in_use(fluid, rate) ? SERVING_LINE
                                                         : SERVING_OPEN;
    if (fluid->serving != SERVING_LINE && !line_is_empty(&fluid->line)) {
        fluid_hand_over_line(fluid, slice->from);
        seconds = pooled ? balance_pool(fluid, rate) : INFINITY;
    }
    return lesser(seconds, longest_step_s(fluid, rate));
}

/* Of the segment that has ended. A pause lengthens waits at the workers that were reckoned before
 * it began. */
static void keep_latencies(Fluid *fluid)
{
    const ClusterModel *model = fluid->model;
    double from_s = to_seconds(fluid->segment.reported.from),
           to_s = to_seconds(fluid->segment.reported.to);
    if (!model->restarts || model->routing == ROUTING_SHARED || model->clients.threads > 0)
        latency_mixture_keep(&fluid->latencies);
    else if (fluid->serving == SERVING_NONE)
        latency_mixture_delay(&fluid->latencies, from_s, to_s - from_s, fluid->timeout_s);
    else
        latency_mixture_keep_queued(&fluid->latencies, (from_s + to_s) / 2);
}

static void start_segment(Fluid *fluid, const Slice *slice)
{
    Backlogs *backlogs = &fluid->groups.backlogs;
    keep_latencies(fluid);
    if (fluid->reported.count > 0)
        fluid->reported = (Histogram){0};
    double seconds = prepare(fluid, slice);
    line_tidy(&fluid->line);
    line_tidy(&fluid->doomed);
    fluid->line_at_start = fluid->line;
    fluid->doomed_at_start = fluid->doomed;
    fluid->closed_at_start = fluid->closed;
    fluid->latencies_at_start = fluid->latencies.added.count;
    for (size_t i = 0; i < backlogs->queues.count; i++)
        backlogs->queues.items[i].admitted = (RequestGroup){0};
    segment_start(&fluid->segment, slice, seconds, backlogs);
}

static void serve_closed_loop(Fluid *fluid, Slice *slice)
{
    const Backlogs *backlogs = &fluid->groups.backlogs;
    slice->dropped = fluid->dynamics->serve_closed(fluid, slice->demand.rate,
                                                   to_seconds(slice->to - slice->from));
    double in_service_s = 0;
    for (size_t i = 0; i < backlogs->queues.count; i++) {
        const WorkerQueue *queue = &backlogs->queues.items[i];
        slice->held_s += queue->copies * queue->admitted.sojourn_sum_s;
        in_service_s += queue->copies * queue->admitted.count * queue->worker.service_s;
    }
    slice->waiting = greater(0, slice->held_s - in_service_s) / to_seconds(slice->to - slice->from);
}

static void hold_departed(const Departed *departed, Slice *slice)
{
    double count = departed->draining.count;
    if (count == 0)
        return;
    double seconds = lesser(to_seconds(slice->to - slice->from), count / departed->draining_rate);
    double left = greater(0, count - departed->draining_rate * seconds);
    slice->held_s += (count + left) / 2 * seconds;
    slice->waiting += floor(left);
}

/* From the start of the segment, which the slice is taken back to. */
static void solve_segment(Fluid *fluid, Slice *slice)
{
    segment_rewind(&fluid->segment, &fluid->groups.backlogs, slice);
    latency_mixture_undo(&fluid->latencies, fluid->latencies_at_start);
    line_rewind(&fluid->line, &fluid->line_at_start);
    line_rewind(&fluid->doomed, &fluid->doomed_at_start);
    fluid->closed = fluid->closed_at_start;
    fluid->random_wait_s = 0;
    slice->dropped = slice->held_s = slice->waiting = 0;
    switch (fluid->serving) {
    case SERVING_NONE:
        fluid_serve_none(fluid, slice);
        break;
    case SERVING_LINE:
        fluid_serve_line(fluid, slice);
        break;
    case SERVING_OPEN:
        serve_workers(fluid, slice);
        break;
    case SERVING_CLOSED:
        serve_closed_loop(fluid, slice);
        break;
    }
    fluid_let_wait(&fluid->doomed, fluid->timeout_s, slice);
    hold_departed(&fluid->groups.backlogs.departed, slice);
    slice->backlog = fluid->closed.unsent + fluid->line.count + fluid->doomed.count;
}

static void serve(void *solver, Slice *slice, NodeActivity *nodes, Histogram *latencies)
{
    Fluid *fluid = solver;
    fluid->keeps_latencies |= latencies != NULL;
    if (segment_is_over(&fluid->segment, slice))
        start_segment(fluid, slice);
    solve_segment(fluid, slice);
    slice->node_count = fluid->groups.backlogs.queues.count;
    backlogs_record(&fluid->groups.backlogs, slice, nodes);
    CpuScatter cpus = segment_scatter(&fluid->segment, fluid->random_wait_s, nodes, slice);
    groups_report_each_equal(&fluid->groups, nodes, slice);
    scatter_cpus(&fluid->model->cpu_use, cpus, nodes, slice);
    segment_take_rest(&fluid->segment, nodes, slice);
    groups_report(&fluid->groups, nodes, slice);
    if (latencies) {
        latency_mixture_count_added(&fluid->latencies, &fluid->model->service,
                                    to_seconds(fluid->model->base_latency), latencies);
        solver_take_new_latencies(latencies, &fluid->reported);
    }
}

static double set_workers(void *solver, const Worker *workers, size_t count)
{
    Fluid *fluid = solver;
    fluid->segment.until = 0;
    groups_set_workers(&fluid->groups, workers, count);
    if (routing_pools(fluid->model->routing) && fluid->model->clients.threads == 0)
        return fluid->groups.pool.capacity;
    return solver_capacity(&fluid->loop, fluid->model, workers, count);
}

static void end_worker(void *solver, int vm, bool failed)
{
    groups_end_worker(&((Fluid *)solver)->groups, vm, failed);
}

/* Of users the formulas know only the steady state, and not the way there. */
static const char *unsupported(const ClusterModel *model)
{
    return model->clients.users ? "load.unit: users" : NULL;
}

/* Requests are dropped when they would be in request fidelity. */
static void *create(const ClusterModel *model, Seed seed)
{
    const char *setting = NULL;
    Fluid fluid = {model,
                   model_variability(model),
                   to_seconds(model->clients.timeout),
                   solver_for(model, FIDELITY_REQUEST, &setting) == &event_solver,
                   .groups.backlogs.model = model,
                   .segment.scatter = {model, seed_named(seed, "scatter")},
                   .dynamics = dynamics_for(model)};
    return duplicate(&fluid, sizeof fluid);
}

static void destroy(void *solver)
{
    Fluid *fluid = solver;
    latency_mixture_free(&fluid->latencies);
    groups_free(&fluid->groups);
    line_free(&fluid->line);
    line_free(&fluid->doomed);
    segment_free(&fluid->segment);
    free(fluid->loop.stations);
    free(fluid);
}

static void start_scoring(void *solver)
{
    Fluid *fluid = solver;
    latency_mixture_free(&fluid->latencies);
    fluid->keeps_latencies = true;
    fluid->segment.until = 0;
}

static double quantile_s(const void *solver, double share)
{
    const Fluid *fluid = solver;
    return latency_mixture_quantile_s(&fluid->latencies, &fluid->model->service, share);
}

static double slower_share(const void *solver, double sojourn_s)
{
    const Fluid *fluid = solver;
    return latency_mixture_slower_share(&fluid->latencies, &fluid->model->service, sojourn_s);
}

const SolverType fluid_solver = {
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
