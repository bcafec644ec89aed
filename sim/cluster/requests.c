/* Request fidelity: every request of the model, simulated.
 *
 * Gaps, sizes and routes each come from a stream of their own, one draw a request, so the k-th
 * request is the same whatever the cluster does. */
#include "sim/cluster/dispatch.h"
#include "sim/cluster/extremes.h"
#include "sim/cluster/solver.h"

#include <gsl/gsl_randist.h>

enum { CACHE_LINE = 64 };

typedef struct {
    int vm;
    double busy_until; /* closed loop: as it stood when the slice began */
} Tenant;

/* The nodes' queues. They are laid out anew whenever the workers change. */
typedef struct {
    size_t count, width;
    Tenant *known;
    NodeTally *tallies;
    double *frees, *heads;
    void *block; /* that holds them all */
} Queues;

typedef struct {
    Variates gaps, sizes, places;
    uint32_t batch_places[VARIATE_BATCH]; /* uniform bits, which pick the routes */
    double next_gap;                      /* until the next request, at a rate of 1 */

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

/* Returns how many arrive. */
static double take_arrivals(Requests *requests, double rate)
{
    Dispatch *dispatch = &requests->dispatch;
    double arrivals = 0;
    dispatch->mean_gap_s = 1 / rate;
    dispatch->arrival = requests->next_gap / rate;
    while (dispatch->arrival < dispatch->end) {
        if (dispatch->next == VARIATE_BATCH)
            draw_batch(requests);
        int first = dispatch->next;
        if (requests->queues.count)
            dispatch_requests(dispatch);
        else
            drop_requests(dispatch);
        arrivals += dispatch->next - first;
    }
    requests->next_gap = (dispatch->arrival - dispatch->end) * rate;
    return arrivals;
}

/* Single requests are not kept, so the backlog is reckoned from the work that is left. A closed
 * loop books its work ahead and with gaps: there the new requests are counted, and older ones taken
 * to finish evenly. Also moves the node's clock on to the next slice. */
static void close_slice(Requests *requests, size_t node)
{
    const Dispatch *dispatch = &requests->dispatch;
    Worker *worker = &requests->workers[node];
    NodeTally *tally = &dispatch->nodes[node];
    double *frees = dispatch->frees + node * dispatch->width, work_s = 0;
    for (size_t slot = 0; slot < dispatch->width; slot++) {
        frees[slot] = greater(0, frees[slot] - dispatch->end);
        work_s += frees[slot] < INFINITY ? frees[slot] : 0;
    }
    double backlog = work_s / tally->service_s,
           busy_until = requests->queues.known[node].busy_until;
    if (dispatch->threads)
        backlog = tally->unfinished +
                  worker->backlog * (1 - dispatch->end / greater(busy_until, dispatch->end));
    worker->backlog = lesser(rint(backlog), worker->backlog + tally->admitted);
    worker->admitted = (Lot){tally->admitted, tally->sojourn_sum_s};
    *tally = (NodeTally){.service_s = tally->service_s};
}

static Flow serve(void *solver, double rate, double seconds)
{
    Requests *requests = solver;
    Dispatch *dispatch = &requests->dispatch;
    Queues *queues = &requests->queues;
    for (size_t i = 0; i < queues->count; i++) {
        const double *frees = queues->frees + i * queues->width;
        double latest = 0;
        for (size_t slot = 0; dispatch->threads && slot < queues->width; slot++)
            latest = frees[slot] < INFINITY ? greater(latest, frees[slot]) : latest;
        queues->known[i].busy_until = latest;
    }
    dispatch_order_servers(dispatch);
    dispatch->end = seconds;
    Flow flow = {rate > 1e-100 ? take_arrivals(requests, rate) : 0};

    flow.dropped = flow.offered;
    for (size_t i = 0; i < queues->count; i++) {
        close_slice(requests, i);
        flow.dropped -= requests->workers[i].admitted.count;
    }
    if (!dispatch->threads && queues->count)
        dispatch->latencies[0] -= (uint64_t)flow.dropped;
    for (size_t i = 0; dispatch->threads && i < dispatch->thread_count; i++) {
        uint64_t entry = dispatch->threads[i];
        dispatch->threads[i] = thread_entry(greater(0, thread_free(entry) - seconds), entry);
    }
    return flow;
}

static Queues empty_queues(const Worker *workers, size_t count)
{
    size_t most_cpus = 1;
    for (size_t i = 0; i < count; i++)
        if ((size_t)workers[i].cpus > most_cpus)
            most_cpus = workers[i].cpus;
    Queues queues = {count, dispatch_width(most_cpus)};
    size_t head_width = dispatch_head_width(queues.width);
    size_t each = (queues.width + head_width) * sizeof(double) + sizeof(NodeTally) + sizeof(Tenant);
    char *block = queues.block = allocate(count * each + CACHE_LINE, 1);
    queues.frees = (double *)(block + -(uintptr_t)block % CACHE_LINE);
    queues.heads = queues.frees + count * queues.width;
    queues.tallies = (NodeTally *)(queues.heads + count * head_width);
    queues.known = (Tenant *)(queues.tallies + count);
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
    carry_over(&requests->queues, &queues, workers, !dispatch->threads);
    free(requests->queues.block);
    requests->queues = queues;
    requests->workers = workers;
    dispatch->node_count = count;
    dispatch->nodes = queues.tallies;
    dispatch->width = queues.width;
    dispatch->frees = queues.frees;
    dispatch->heads = queues.heads;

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
