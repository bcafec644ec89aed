/* Request fidelity for any model: each request has a record, and arrives and leaves by an event.
 *
 * A request waits at its worker, or at the balancer if no worker can take it, and in an open loop
 * is dropped once it has waited for the timeout. Latencies are counted as requests finish. The end
 * of a slice is no event, so where it falls changes nothing. */
#include "sim/cluster/solver/event/clients.h"
#include "sim/cluster/solver/event/routing.h"
#include "sim/cluster/solver/event/tournament.h"
#include "sim/cluster/solver/handover.h"

static const char too_many[] =
    "more than 20 million requests or users would be held at once, which is the limit of "
    "'fidelity: request' for this cluster; unless the load is of users, use 'fidelity: fluid'";

typedef ARRAY(Backend) Backends;

typedef struct {
    const ClusterModel *model;
    double now_s;     /* where the last slice ended */
    double timeout_s; /* infinite in a closed loop */
    double capacity, backlog;

    Backends backends; /* the workers, and then those that only finish what they hold */
    Backends earlier_backends;
    Tournament next_events; /* unless the backends are independent */
    Router router;
    Line unrouted; /* at the balancer */

    double dropped;       /* in the slice, apart from the lines' */
    double sojourn_sum_s; /* in the slice */
    int uncounted;
    double sojourns_s[VARIATE_BATCH];
    Stream retries;

    EventClients clients;
    LatencyCounts latencies; /* of the requests served since scoring began */
} EventSolver;

/* Nothing but a backend may act before `quiet_until_s`. */
static void order_backends(EventSolver *solver, double quiet_until_s)
{
    const Backends *backends = &solver->backends;
    for (size_t i = 0; i < backends->count; i++)
        quiet_until_s = lesser(quiet_until_s, backends->items[i].next_s);
    tournament_reset(&solver->next_events, backends->count, quiet_until_s);
    for (uint32_t i = 0; i < backends->count; i++)
        tournament_set(&solver->next_events, i, backends->items[i].next_s, true);
}

/* Returns whether a worker takes the request. */
VECTOR_INLINE bool route(EventSolver *solver, Request request, double now_s)
{
    uint32_t index = router_choose(&solver->router, solver->backends.items, request.place);
    if (index == NO_WORKER)
        return false;
    Backend *backend = &solver->backends.items[index];
    router_count_up(&solver->router, index);
    backend_receive(backend, request, now_s, solver->timeout_s);
    tournament_set(&solver->next_events, index, backend->next_s, true);
    return true;
}

static void route_unrouted(EventSolver *solver, double now_s)
{
    RequestQueue *queue = &solver->unrouted.queue;
    line_advance(&solver->unrouted, now_s);
    while (queue->count && route(solver, request_queue_first(queue), now_s))
        request_queue_pop(queue);
}

static void hold_at_balancer(EventSolver *solver, Request request, double now_s)
{
    line_advance(&solver->unrouted, now_s);
    request_queue_push(&solver->unrouted.queue, request);
}

VECTOR_INLINE void client_event(EventSolver *solver, double now_s)
{
    Request request = clients_act(&solver->clients);
    if (request.size != NO_REQUEST && !route(solver, request, now_s))
        hold_at_balancer(solver, request, now_s);
}

/* Counting them one by one would hold up the events, as a bin takes long to find. */
static void count_sojourns(EventSolver *solver)
{
    double sum_s = 0;
    for (int i = 0; i < solver->uncounted; i++) {
        sum_s += solver->sojourns_s[i];
        solver->latencies.counters[latency_bin((float)solver->sojourns_s[i], LATENCY_BITS)]++;
    }
    solver->sojourn_sum_s += sum_s;
    solver->latencies.total += solver->uncounted;
    solver->uncounted = 0;
}

VECTOR_INLINE void answer(EventSolver *solver, Backend *backend, Pending request, double now_s)
{
    backend->served++;
    solver->sojourns_s[solver->uncounted++] = now_s - request.since_s;
    if (solver->uncounted == VARIATE_BATCH)
        count_sojourns(solver);
    clients_answer(&solver->clients, now_s);
}

VECTOR_INLINE void take_event(EventSolver *solver, Backend *backend)
{
    double now_s = backend->next_s;
    if (backend_finishes_alone(backend)) {
        answer(solver, backend, backend->running.items[0], now_s);
        return;
    }
    backend_advance(backend, now_s);
    if (backend->finish_s <= now_s) {
        answer(solver, backend, pending_pop(&backend->running), now_s);
        backend_start_waiting(backend);
    } else {
        request_queue_pop(&backend->waiting);
        solver->dropped++;
    }
    backend_plan(backend, solver->timeout_s);
}

VECTOR_INLINE void backend_event(EventSolver *solver, double now_s)
{
    uint32_t index = tournament_winner(&solver->next_events);
    Backend *backend = &solver->backends.items[index];
    take_event(solver, backend);
    tournament_set(&solver->next_events, index, backend->next_s, false);
    router_count_down(&solver->router, index);
    if (solver->unrouted.queue.count)
        route_unrouted(solver, now_s);
}

static void run_events(EventSolver *solver, double end_s)
{
    for (;;) {
        double backend_s = tournament_time_s(&solver->next_events);
        double client_s = solver->clients.next_s;
        if (backend_s <= client_s) {
            if (backend_s >= end_s)
                return;
            backend_event(solver, backend_s);
        } else {
            if (client_s >= end_s)
                return;
            client_event(solver, client_s);
        }
    }
}

static void run_in_order(EventSolver *solver, double end_s)
{
    while (tournament_horizon_s(&solver->next_events) < end_s) {
        run_events(solver, tournament_horizon_s(&solver->next_events));
        order_backends(solver, lesser(solver->clients.next_s, end_s));
    }
    run_events(solver, end_s);
}

VECTOR_INLINE void catch_up(EventSolver *solver, Backend *backend, double now_s)
{
    while (backend->next_s <= now_s)
        take_event(solver, backend);
}

/* An open loop does not wait for answers. If its balancer looks at only one or two workers for each
 * request, a backend's events can wait until it is looked at, and need no common order. */
static bool backends_are_independent(const EventSolver *solver)
{
    return solver->clients.kind == CLIENTS_OPEN && solver->router.count && !solver->router.ranked;
}

static void run_independently(EventSolver *solver, double end_s)
{
    Router *router = &solver->router;
    Backend *backends = solver->backends.items;
    while (solver->clients.next_s < end_s) {
        Request request = clients_act(&solver->clients);
        if (router->routing == ROUTING_TWO_CHOICES) {
            TwoChoices two = two_choices(router->count, request.place);
            catch_up(solver, &backends[two.first], request.since_s);
            catch_up(solver, &backends[two.second], request.since_s);
        }
        Backend *chosen = &backends[router_choose(router, backends, request.place)];
        catch_up(solver, chosen, request.since_s);
        backend_receive(chosen, request, request.since_s, solver->timeout_s);
    }
    double last_s = nextafter(end_s, 0);
    for (size_t i = 0; i < solver->backends.count; i++)
        catch_up(solver, &backends[i], last_s);
}

/* About the most requests that can come or go in a second. */
static double busiest_rate(const EventSolver *solver, Demand demand)
{
    const ClusterModel *model = solver->model;
    double rate = demand.rate;
    if (model->clients.users && rate > 0)
        rate = lesser(solver->capacity, rate / model->clients.think.mean_s);
    return solver->backlog > MOST_SLICE_REQUESTS ? rate + solver->capacity : rate;
}

static void report(EventSolver *solver, Slice *slice, NodeActivity *nodes)
{
    const ClusterModel *model = solver->model;
    slice->served = slice->backlog = slice->waiting = slice->held_s = 0;
    slice->dropped = solver->dropped;
    clients_report(&solver->clients, solver->now_s, slice);
    line_report(&solver->unrouted, solver->now_s, slice);
    for (size_t i = 0; i < solver->backends.count; i++) {
        NodeActivity node = backend_report(&solver->backends.items[i], model, solver->now_s, slice);
        if (i < solver->router.count)
            nodes[i] = node;
    }
    count_sojourns(solver);
    slice->latency_sum_s = solver->sojourn_sum_s + slice->served * to_seconds(model->base_latency);
    solver->dropped = solver->sojourn_sum_s = 0;
    solver->backlog = slice->backlog;
}

static void serve(void *state, Slice *slice, NodeActivity *nodes, Histogram *latencies)
{
    EventSolver *solver = state;
    solver_shorten_slice(slice, busiest_rate(solver, slice->demand));
    double start_s = to_seconds(slice->from);
    solver->now_s = to_seconds(slice->to);
    if (solver->backlog > MOST_HELD ||
        (solver->model->clients.users && slice->demand.rate > MOST_HELD)) {
        slice->failure = too_many;
    } else {
        clients_set_demand(&solver->clients, slice->demand, start_s);
        route_unrouted(solver, start_s);
        if (backends_are_independent(solver))
            run_independently(solver, solver->now_s);
        else
            run_in_order(solver, solver->now_s);
    }
    report(solver, slice, nodes);
    if (latencies)
        latency_counts_report(&solver->latencies, to_seconds(solver->model->base_latency),
                              latencies);
}

/* Moves each known worker's backend out of `earlier`, whose first `known` were the workers. */
static void seat_workers(EventSolver *solver, Backends *earlier, size_t known,
                         const Worker *workers, size_t count)
{
    for (size_t i = 0, old = 0; i < count; i++) {
        while (old < known && earlier->items[old].worker.vm < workers[i].vm)
            old++;
        array_push(&solver->backends, (Backend){0});
        if (old < known && earlier->items[old].worker.vm == workers[i].vm) {
            solver->backends.items[i] = earlier->items[old];
            earlier->items[old++] = (Backend){0};
        }
        backend_set_worker(&solver->backends.items[i], &workers[i], solver->now_s);
    }
}

/* A backend that is no worker any more takes no part in pauses, whose end it would not hear of. */
static void keep_draining(EventSolver *solver, Backends *earlier)
{
    for (Backend *old = earlier->items; earlier->count > 0; old++, earlier->count--) {
        if (backend_held(old) == 0) {
            backend_free(old);
            continue;
        }
        Worker worker = old->worker;
        worker.paused = false;
        backend_set_worker(old, &worker, solver->now_s);
        array_push(&solver->backends, *old);
    }
}

static double set_workers(void *state, const Worker *workers, size_t count)
{
    EventSolver *solver = state;
    Backends earlier = solver->backends;
    solver->backends = solver->earlier_backends;
    seat_workers(solver, &earlier, solver->router.count, workers, count);
    keep_draining(solver, &earlier);
    solver->earlier_backends = earlier;

    router_set_workers(&solver->router, workers, solver->backends.items, count);
    for (size_t i = 0; i < solver->backends.count; i++)
        backend_plan(&solver->backends.items[i], solver->timeout_s);
    order_backends(solver, solver->now_s);

    ClosedLoop loop = {0};
    solver->capacity = solver_capacity(&loop, solver->model, workers, count);
    free(loop.stations);
    return solver->capacity;
}

static Request another_request(EventSolver *solver, double since_s)
{
    const Distribution *service = &solver->model->service;
    double size = distribution_draw_s(service, &solver->retries) / service->mean_s;
    return (Request){since_s, (float)size, (uint32_t)stream_bits(&solver->retries)};
}

/* Users give up nothing, and so send the request again. */
static void lose_request(EventSolver *solver, double since_s)
{
    if (solver->clients.kind == CLIENTS_USERS) {
        hold_at_balancer(solver, another_request(solver, since_s), solver->now_s);
    } else {
        solver->dropped++;
        clients_answer(&solver->clients, solver->now_s);
    }
}

static void end_worker(void *state, int vm, bool failed)
{
    EventSolver *solver = state;
    for (size_t i = 0; failed && i < solver->backends.count; i++) {
        Backend *backend = &solver->backends.items[i];
        while (backend->worker.vm == vm && backend_held(backend))
            lose_request(solver, backend_evict(backend));
    }
}

static void *create(const ClusterModel *model, Seed seed)
{
    EventSolver *solver = NEW(EventSolver);
    solver->model = model;
    solver->latencies = latency_counts_new(1);
    solver->router.routing = model->routing;
    solver->retries = stream_of(seed_named(seed, "retries"));
    clients_start(&solver->clients, model, seed);
    solver->timeout_s =
        solver->clients.kind == CLIENTS_OPEN ? to_seconds(model->clients.timeout) : INFINITY;
    solver->unrouted.timeout_s = solver->timeout_s;
    tournament_reset(&solver->next_events, 0, 0);
    return solver;
}

/* The requests get equal sizes, and the ages that keep their mean latency. */
static void adopt(EventSolver *solver, const HeldRequests *held)
{
    array_push(&solver->backends, (Backend){0});
    Backend *backend = &solver->backends.items[solver->backends.count - 1];
    double now_s = solver->now_s, each_s = held->work_s / held->count;
    backend_set_worker(backend, &held->worker, now_s);
    for (int64_t i = 0; i < (int64_t)held->count; i++) {
        double left_s = each_s * (1 + floor((double)i / held->worker.cpus));
        double age_s = greater(0, lesser(held->sojourn_s - left_s, solver->timeout_s));
        Request request = another_request(solver, now_s - lesser(age_s, now_s));
        request.size = (float)(each_s / held->worker.service_s);
        if (clients_adopt(&solver->clients, request, now_s))
            backend_admit(backend, request);
    }
}

void event_take_over(void *state, const Handover *handover, Time now)
{
    EventSolver *solver = state;
    solver->now_s = to_seconds(now);
    solver->backlog = handover->count;
    solver->dropped = handover->lost;
    latency_counts_copy(&solver->latencies, handover->latencies);
    clients_take_over(&solver->clients, handover->draws, handover->next_gap);
    if (handover->count > MOST_HELD)
        return;
    for (size_t i = 0; i < handover->workers.count; i++)
        adopt(solver, &handover->workers.items[i]);
    solver->router.count = (uint32_t)handover->workers.count;
    if (handover->draining.count > 0)
        adopt(solver, &handover->draining);
}

static void destroy(void *state)
{
    EventSolver *solver = state;
    for (size_t i = 0; i < solver->backends.count; i++)
        backend_free(&solver->backends.items[i]);
    array_free(&solver->backends);
    array_free(&solver->earlier_backends);
    array_free(&solver->next_events.entries);
    router_free(&solver->router);
    free(solver->unrouted.queue.items);
    clients_free(&solver->clients);
    free(solver->latencies.counters);
    free(solver);
}

static void start_scoring(void *state)
{
    latency_counts_clear(&((EventSolver *)state)->latencies);
}

static double quantile_s(const void *state, double share)
{
    return latency_counts_quantile_s(&((const EventSolver *)state)->latencies, share);
}

static double slower_share(const void *state, double sojourn_s)
{
    return latency_counts_slower_share(&((const EventSolver *)state)->latencies, sojourn_s);
}

const SolverType event_solver = {
    .create = create,
    .destroy = destroy,
    .set_workers = set_workers,
    .end_worker = end_worker,
    .serve = serve,
    .start_scoring = start_scoring,
    .quantile_s = quantile_s,
    .slower_share = slower_share,
};
