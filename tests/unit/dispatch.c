/* The tuned loops of request fidelity, bit for bit against the plainest way to do the same. */
#include "sim/cluster/solver/vector/dispatch.h"
#include "tests/support/support.h"

#include <gsl/gsl_sort_double.h>

enum { MOST_NODES = 3, MOST_SERVERS = 1024, MOST_THREADS = 100, BATCHES = 24 };

typedef struct {
    size_t nodes, servers, threads;
    Distribution service;
} Shape;

typedef struct {
    double frees[MOST_NODES][MOST_SERVERS], threads[MOST_THREADS];
    double admitted[MOST_NODES], sojourn_sums_s[MOST_NODES], work_s[MOST_NODES];
    double arrival;
} Plain;

/* The last of several nodes is smaller, as it is while a cluster is being resized. */
static size_t servers_of(Shape shape, size_t node)
{
    return node + 1 == MOST_NODES ? shape.servers / 7 + 1 : shape.servers;
}

static double *earliest(double *times, size_t count)
{
    double *best = times;
    for (size_t i = 1; i < count; i++)
        best = times[i] < *best ? &times[i] : best;
    return best;
}

static void take_plainly(Plain *plain, Shape shape, const Dispatch *batch)
{
    for (int i = 0; i < VARIATE_BATCH; i++) {
        size_t node = batch->routes[i];
        double *server = earliest(plain->frees[node], servers_of(shape, node));
        double *thread = earliest(plain->threads, shape.threads);
        if (*(shape.threads ? thread : server) <= plain->arrival + batch->patience_s) {
            double sent = fmax(plain->arrival, *thread);
            *server = fmax(*server, sent) + batch->draws.sizes[i];
            *thread = shape.threads ? *server + batch->base_latency_s : 0;
            plain->admitted[node]++;
            plain->work_s[node] += batch->draws.sizes[i];
            plain->sojourn_sums_s[node] += *server - sent;
        }
        plain->arrival += batch->draws.gaps[i] * batch->mean_gap_s;
    }
}

/* A little overloaded, so that requests both wait and are dropped. */
static Dispatch *dispatch_of(Shape shape)
{
    Dispatch *dispatch = NEW(Dispatch);
    *dispatch = (Dispatch){.mean_gap_s = 0.9 / (double)(shape.nodes * shape.servers),
                           .patience_s = 0.2,
                           .nodes = server_table_new(shape.nodes, shape.servers),
                           .threads = client_threads_new(shape.threads),
                           .base_latency_s = 0.25,
                           .latencies = latency_counts_new(COUNTERS)};
    for (size_t node = 0; node < shape.nodes; node++) {
        NodeServers *servers = servers_at(&dispatch->nodes, node);
        servers->service_s = 1;
        memset(servers->frees, 0, servers_of(shape, node) * sizeof *servers->frees);
    }
    return dispatch;
}

static void dispatch_free(Dispatch *dispatch)
{
    free(dispatch->nodes.block);
    free(dispatch->threads.tree);
    free(dispatch->latencies.counters);
    free(dispatch);
}

/* `plain` may be NULL. */
static Dispatch *run_shape(Shape shape, VectorPath path, Plain *plain)
{
    Dispatch *dispatch = dispatch_of(shape);
    Variates gaps = variates_of(&(Distribution){DISTRIBUTION_EXPONENTIAL, 1, 1}, (Seed){7});
    Variates sizes = variates_of(&shape.service, (Seed){8});
    for (int batch = 0; batch < BATCHES; batch++) {
        variates_draw(&gaps, dispatch->draws.gaps);
        variates_draw(&sizes, dispatch->draws.sizes);
        variates_draw_bits(&gaps, dispatch->draws.places);
        dispatch_route_paths[path](dispatch);
        if (plain)
            take_plainly(plain, shape, dispatch);

        /* Every other batch is cut by the ends of slices. */
        for (dispatch->draws.next = 0; dispatch->draws.next < VARIATE_BATCH;) {
            dispatch->end = dispatch->arrival + (batch % 2 ? 200 : 1e6) * dispatch->mean_gap_s;
            dispatch_requests_paths[path](dispatch);
            assert_true(dispatch->draws.next == VARIATE_BATCH ||
                        dispatch->arrival >= dispatch->end);
        }
    }
    for (size_t node = 0; server_table_has_heaps(&dispatch->nodes) && node < shape.nodes; node++)
        gsl_sort(servers_at(&dispatch->nodes, node)->frees, 1, servers_of(shape, node));
    return dispatch;
}

static void check_against_plain(const Dispatch *dispatch, Shape shape, Plain *plain)
{
    /* A thread's time gives up its last bits to the thread's number. */
    double tolerance = shape.threads ? 1e-5 : 0;
    for (size_t node = 0; node < shape.nodes; node++) {
        const NodeServers *servers = servers_at(&dispatch->nodes, node);
        assert_near(servers->admitted, plain->admitted[node], 0);
        assert_near(servers->work_s, plain->work_s[node], 0);
        assert_close(servers->sojourn_sum_s, plain->sojourn_sums_s[node], tolerance);
        for (size_t rank = 0; rank < servers_of(shape, node); rank++) {
            double *next = earliest(plain->frees[node], servers_of(shape, node));
            assert_close(servers->frees[rank], *next, tolerance);
            *next = INFINITY;
        }
    }
}

static void check_shape(Shape shape)
{
    Plain plain = {0};
    Dispatch *portable = run_shape(shape, VECTORS_PORTABLE, &plain);
    check_against_plain(portable, shape, &plain);
    for (VectorPath path = VECTORS_AVX2; path <= widest_path_to_test(); path++) {
        Dispatch *other = run_shape(shape, path, NULL);
        for (size_t node = 0; node < shape.nodes; node++) {
            const NodeServers *a = servers_at(&portable->nodes, node),
                              *b = servers_at(&other->nodes, node);
            assert_near(a->sojourn_sum_s, b->sojourn_sum_s, 0);
            assert_memory_equal(a->frees, b->frees, shape.servers * sizeof *a->frees);
        }
        assert_memory_equal(portable->latencies.counters, other->latencies.counters,
                            sizeof(uint64_t) * LATENCY_BINS * COUNTERS);
        dispatch_free(other);
    }
    dispatch_free(portable);
}

static const size_t server_counts[] = {1,  2,  3,  4,  5,  6,   9,   10,  17,
                                       18, 33, 34, 65, 66, 200, 513, 1024};

/* Gamma has many requests that end almost at once, and constant service has many ties. */
static void open_loops_match_the_plain_recursion(void **state)
{
    static const Distribution services[] = {
        {DISTRIBUTION_EXPONENTIAL, 1, 1}, {DISTRIBUTION_GAMMA, 1, 3}, {DISTRIBUTION_CONSTANT, 1}};
    for (size_t nodes = 1; nodes <= MOST_NODES; nodes += 2)
        for (size_t i = 0; i < COUNT_OF(server_counts); i++)
            for (size_t k = 0; k < COUNT_OF(services); k++)
                check_shape((Shape){nodes, server_counts[i], 0, services[k]});
}

static void closed_loops_match_the_plain_recursion(void **state)
{
    static const size_t threads[] = {1, 7, MOST_THREADS};
    for (size_t nodes = 1; nodes <= MOST_NODES; nodes += 2)
        for (size_t i = 0; i < COUNT_OF(server_counts); i++)
            for (size_t k = 0; k < COUNT_OF(threads); k++)
                check_shape(
                    (Shape){nodes, server_counts[i], threads[k], {DISTRIBUTION_EXPONENTIAL, 1, 1}});
}

RUN_TESTS(TEST(open_loops_match_the_plain_recursion), TEST(closed_loops_match_the_plain_recursion))
