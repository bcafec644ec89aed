/* Request fidelity: every request of the model, simulated.
 *
 * Gaps, sizes and routes each come from a stream of their own, one draw a request, so the k-th
 * request is the same whatever the cluster does. Where a slice ends must not even change how a time
 * is rounded, since an overloaded closed loop would magnify that into another history. */
#include "base/extremes.h"
#include "sim/cluster/dispatch.h"
#include "sim/cluster/solver.h"

#include <gsl/gsl_randist.h>

enum { CACHE_LINE = 64 };

/* Times lose precision with their distance from the origin, which is moved on after this long. */
enum { ORIGIN_LASTS_S = 16 };

typedef struct {
    int vm;
    double busy_until; /* seconds from the end of the last slice */
} Tenant;

/* The nodes' queues. They are laid out anew whenever the workers change. */
typedef struct {
    size_t count, width;
    Tenant *known;
    NodeTally *tallies;
    double *frees, *heads;
    Vacancies *vacancies;
    void *block; /* that holds them all */
} Queues;

typedef struct {
    Variates gaps, sizes, places;
    uint32_t batch_places[VARIATE_BATCH]; /* uniform bits, which pick the routes */
    double rate;                          /* 0 while none arrive */
    double next_gap;                      /* then, until the next request at a rate of 1 */
    Time clock;                           /* from the origin to the end of the slice */

    Worker *workers;
    Queues queues;
    gsl_ran_discrete_t *skew; /* Walker's alias table; NULL if the shares are equal */
    Dispatch dispatch;
} Requests;

VECTOR_INLINE void route_evenly(const uint32_t *restrict places, uint32_t count,
                                uint32_t *restrict routes)
{
    for (int i = 0; i < VARIATE_BATCH; i++)
        routes[i] = (uint32_t)((uint64_t)places[i] * count >> 32U);
}

VECTOR_PATHS(route_evenly,
             (const uint32_t *restrict places, uint32_t count, uint32_t *restrict routes), places,
             count, routes);

static void route_batch(Requests *requests)
{
    uint32_t *routes = requests->dispatch.routes;
    route_evenly_paths[requests->dispatch.path](requests->batch_places,
                                                (uint32_t)requests->queues.count, routes);
    const gsl_ran_discrete_t *skew = requests->skew;
    for (int i = 0; skew && i < VARIATE_BATCH; i++) {
        uint32_t own = routes[i], alias = (uint32_t)skew->A[own];
        uint32_t moves = requests->batch_places[i] * 0x1p-32 >= skew->F[own];
        routes[i] = own + moves * (alias - own);
    }
}

static void draw_batch(Requests *requests)
{
    variates_draw(&requests->gaps, requests->dispatch.gaps);
    variates_draw(&requests->sizes, requests->dispatch.sizes);
    variates_draw_bits(&requests->places, requests->batch_places);
    route_batch(requests);
    requests->dispatch.next = 0;
}

static void drop_requests(Dispatch *dispatch)
{
    while (dispatch->next < VARIATE_BATCH && dispatch->arrival < dispatch->end)
        dispatch->arrival += dispatch->gaps[dispatch->next++] * dispatch->mean_gap_s;
}

static void move_origin(Requests *requests, Time shift)
{
    Dispatch *dispatch = &requests->dispatch;
    double shift_s = to_seconds(shift);
    requests->clock -= shift;
    dispatch->end = to_seconds(requests->clock);
    dispatch->arrival -= shift_s;
    for (size_t slot = 0; slot < dispatch->node_count * dispatch->width; slot++)
        dispatch->frees[slot] = greater(0, dispatch->frees[slot] - shift_s);
    for (size_t i = 0; dispatch->threads && i < dispatch->thread_count; i++) {
        uint64_t entry = dispatch->threads[i];
        dispatch->threads[i] = thread_entry(greater(0, thread_free(entry) - shift_s), entry);
    }
}

static void change_rate(Requests *requests, double rate)
{
    Dispatch *dispatch = &requests->dispatch;
    if (dispatch->end > ORIGIN_LASTS_S)
        move_origin(requests, requests->clock);
    if (requests->rate > 0)
        requests->next_gap = (dispatch->arrival - dispatch->end) * requests->rate;
    requests->rate = rate;
    dispatch->mean_gap_s = rate > 0 ? 1 / rate : 0;
    dispatch->arrival = rate > 0 ? dispatch->end + requests->next_gap / rate : INFINITY;
}

/* Returns how many arrive. */
static double take_arrivals(Requests *requests)
{
    Dispatch *dispatch = &requests->dispatch;
    double arrivals = 0;
    while (dispatch->arrival < dispatch->end) {
        if (dispatch->next == VARIATE_BATCH) {
            draw_batch(requests);
            if (dispatch->arrival > ORIGIN_LASTS_S) {
                move_origin(requests, (Time)dispatch->arrival * SECOND);
                dispatch_prepare(dispatch, dispatch->unordered);
            }
        }
        int first = dispatch->next;
        if (requests->queues.count)
            dispatch_requests(dispatch);
        else
            drop_requests(dispatch);
        arrivals += dispatch->next - first;
    }
    return arrivals;
}

/* While a server is idle, each of the others holds one request. Those in a queue are not kept
 * singly, and are reckoned from the work that is left. A closed loop books its work ahead and with
 * gaps: there the new requests are counted, and older ones taken to finish evenly. */
static void close_slice(Requests *requests, size_t node, double seconds)
{
    const Dispatch *dispatch = &requests->dispatch;
    Worker *worker = &requests->workers[node];
    NodeTally *tally = &dispatch->nodes[node];
    Tenant *tenant = &requests->queues.known[node];
    const double *frees = dispatch->frees + node * dispatch->width;
    double work_s = 0, longest_s = 0;
    int idle = 0;
    for (size_t slot = 0; slot < dispatch->width; slot++) {
        double left_s = greater(frees[slot] - dispatch->end, 0);
        idle += dispatch->end >= frees[slot];
        left_s = left_s < INFINITY ? left_s : 0;
        work_s += left_s;
        longest_s = greater(longest_s, left_s);
    }
    double backlog = work_s / tally->service_s;
    if (dispatch->threads)
        backlog = tally->unfinished +
                  worker->backlog * (1 - seconds / greater(tenant->busy_until, seconds));
    tenant->busy_until = longest_s;
    backlog = idle ? worker->cpus - idle : greater(backlog, worker->cpus);
    worker->backlog = lesser(rint(backlog), worker->backlog + tally->admitted);
    worker->admitted = (Lot){tally->admitted, tally->sojourn_sum_s};
    *tally = (NodeTally){.service_s = tally->service_s};
}

/* Whether most requests go to nodes that have no long backlog, and that keep about twice the square
 * root of their CPUs spare. Then under 5% wait, whatever the size (Halfin and Whitt, 1981). */
static bool few_will_wait(const Requests *requests)
{
    double crowded = 0;
    for (size_t i = 0; i < requests->queues.count; i++) {
        const Worker *worker = &requests->workers[i];
        double spare = worker->cpus - requests->rate * worker->share * worker->service_s;
        if (spare * fabs(spare) < 3.5 * worker->cpus || worker->backlog > 10 * worker->cpus)
            crowded += worker->share;
    }
    return crowded < 0.1;
}

static Flow serve(void *solver, double rate, double seconds)
{
    Requests *requests = solver;
    Dispatch *dispatch = &requests->dispatch;
    Queues *queues = &requests->queues;
    rate = rate > 1e-100 ? rate : 0;
    if (rate != requests->rate)
        change_rate(requests, rate);
    requests->clock += from_seconds(seconds);
    dispatch->end = to_seconds(requests->clock);
    dispatch_prepare(dispatch, queues->width >= WIDEST_UNROLLED && few_will_wait(requests));
    Flow flow = {take_arrivals(requests)};

    flow.dropped = flow.offered;
    for (size_t i = 0; i < queues->count; i++) {
        close_slice(requests, i, seconds);
        flow.dropped -= requests->workers[i].admitted.count;
    }
    if (!dispatch->threads && queues->count)
        dispatch->latencies[0] -= (uint64_t)flow.dropped;
    return flow;
}

static Queues empty_queues(const Worker *workers, size_t count)
{
    size_t most_cpus = 1;
    for (size_t i = 0; i < count; i++)
        if ((size_t)workers[i].cpus > most_cpus)
            most_cpus = workers[i].cpus;
    Queues queues = {count, dispatch_width(most_cpus)};
    size_t head_width = dispatch_head_width(queues.width, count);
    size_t each = (queues.width + head_width) * sizeof(double) + sizeof(NodeTally) +
                  sizeof(Vacancies) + sizeof(Tenant);
    char *block = queues.block = allocate(count * each + CACHE_LINE, 1);
    queues.frees = (double *)(block + -(uintptr_t)block % CACHE_LINE);
    queues.heads = queues.frees + count * queues.width;
    queues.tallies = (NodeTally *)(queues.heads + count * head_width);
    queues.vacancies = (Vacancies *)(queues.tallies + count);
    queues.known = (Tenant *)(queues.vacancies + count);
    for (size_t i = 0; i < count; i++) {
        queues.known[i].vm = workers[i].vm;
        queues.tallies[i].service_s = workers[i].service_s;
        for (size_t rank = workers[i].cpus; rank < queues.width; rank++)
            queues.frees[i * queues.width + server_slot(queues.width, rank)] = INFINITY;
    }
    return queues;
}

/* In an open loop, the work that waits at a node goes at the node's new speed. */
static void carry_over(const Queues *old, Queues *new, const Worker *workers, bool open)
{
    for (size_t i = 0, was = 0; i < new->count; i++) {
        const Worker *worker = &workers[i];
        while (was < old->count && old->known[was].vm < worker->vm)
            was++;
        if (was == old->count || old->known[was].vm != worker->vm)
            continue;
        new->known[i] = old->known[was];
        double stretch = open ? worker->service_s / old->tallies[was].service_s : 1;
        for (size_t rank = 0; rank < (size_t)worker->cpus; rank++)
            new->frees[i * new->width + server_slot(new->width, rank)] =
                stretch * old->frees[was * old->width + server_slot(old->width, rank)];
    }
}

static gsl_ran_discrete_t *skew_of(const Worker *workers, size_t count)
{
    double *shares = NEW_ARRAY(double, count + 1);
    bool even = true;
    for (size_t i = 0; i < count; i++) {
        shares[i] = workers[i].share;
        even &= shares[i] == shares[0];
    }
    gsl_ran_discrete_t *skew = even ? NULL : gsl_ran_discrete_preproc(count, shares);
    free(shares);
    return skew;
}

static void arrange(void *solver, Worker *workers, size_t count, Loop *loop)
{
    Requests *requests = solver;
    Dispatch *dispatch = &requests->dispatch;
    Queues queues = empty_queues(workers, count);
    move_origin(requests, requests->clock);
    carry_over(&requests->queues, &queues, workers, !dispatch->threads);
    dispatch->unordered = requests->queues.width >= WIDEST_UNROLLED;
    free(requests->queues.block);
    requests->queues = queues;
    requests->workers = workers;
    dispatch->node_count = count;
    dispatch->nodes = queues.tallies;
    dispatch->width = queues.width;
    dispatch->frees = queues.frees;
    dispatch->heads = queues.heads;
    dispatch->vacancies = queues.vacancies;

    gsl_ran_discrete_free(requests->skew);
    requests->skew = skew_of(workers, count);
    route_batch(requests);
}

static void *create(const ClusterModel *model, Seed seed)
{
    static const Distribution poisson_gap = {DISTRIBUTION_EXPONENTIAL, 1, 1};
    Requests *requests = NEW(Requests);
    requests->gaps = variates_of(&poisson_gap, seed_named(seed, "arrivals"));
    requests->sizes = variates_of(&model->service, seed_named(seed, "service"));
    requests->places = variates_of(&poisson_gap, seed_named(seed, "routing"));
    Stream first = stream_of(seed_named(seed, "first arrival"));
    requests->next_gap = distribution_draw_s(&poisson_gap, &first);

    Dispatch *dispatch = &requests->dispatch;
    dispatch->next = VARIATE_BATCH;
    dispatch->arrival = INFINITY;
    dispatch->path = vector_path();
    dispatch->patience_s = to_seconds(model->clients.timeout);
    if (model->clients.threads > 0) {
        dispatch->patience_s = SEND_PATIENCE_S;
        dispatch->base_latency_s = to_seconds(model->base_latency);
        dispatch->thread_count = model->clients.threads;
        dispatch->threads = NEW_ARRAY(uint64_t, dispatch->thread_count);
        dispatch_free_threads(dispatch);
    }
    return requests;
}

static void destroy(void *solver)
{
    Requests *requests = solver;
    gsl_ran_discrete_free(requests->skew);
    free(requests->queues.block);
    free(requests->dispatch.threads);
    free(requests);
}

static void start_scoring(void *solver)
{
    Dispatch *dispatch = &((Requests *)solver)->dispatch;
    memset(dispatch->latencies, 0, sizeof dispatch->latencies);
}

static double quantile_s(const void *solver, double share)
{
    const uint64_t *counts = ((const Requests *)solver)->dispatch.latencies;
    uint64_t total = 0, below = 0;
    for (int bin = 0; bin < LATENCY_BINS; bin++)
        total += counts[bin];
    double rank = share * (double)total;
    for (int bin = 0; bin < LATENCY_BINS; below += counts[bin++]) {
        if (counts[bin] && (double)(below + counts[bin]) >= rank) {
            double from_s = octave_bin_start_s(bin, LATENCY_BITS);
            double to_s = octave_bin_start_s(bin + 1, LATENCY_BITS);
            return from_s + (to_s - from_s) * (rank - (double)below) / (double)counts[bin];
        }
    }
    return NAN;
}

const SolverType request_solver = {create,        destroy,    arrange,       serve,
                                   start_scoring, quantile_s, .random = true};
