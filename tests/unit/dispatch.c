/* The tuned loops of request fidelity, bit for bit against the plainest way to do the same. */
#include "sim/cluster/dispatch.h"
#include "tests/support/support.h"

enum { MOST_NODES = 8, MOST_SERVERS = 1024, MOST_THREADS = 100, BATCHES = 12 };

typedef struct {
    size_t nodes, servers, threads;
    bool switching; /* between the two ways to keep the servers, every few batches */
} Shape;

typedef struct {
    double frees[MOST_NODES][MOST_SERVERS], threads[MOST_THREADS];
    NodeTally tallies[MOST_NODES];
    double arrival;
} Plain;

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
        double *server = earliest(plain->frees[batch->routes[i]], shape.servers);
        double *thread = earliest(plain->threads, shape.threads);
        if (*(shape.threads ? thread : server) <= plain->arrival + batch->patience_s) {
            double sent = fmax(plain->arrival, *thread);
            *server = fmax(*server, sent) + batch->sizes[i];
            *thread = shape.threads ? *server + batch->base_latency_s : 0;
            plain->tallies[batch->routes[i]].admitted++;
            plain->tallies[batch->routes[i]].sojourn_sum_s += *server - sent;
        }
        plain->arrival += batch->gaps[i] * batch->mean_gap_s;
    }
}

/* A little overloaded, so that requests both wait and are dropped. */
static Dispatch *run_shape(Shape shape, VectorPath path, NodeTally *tallies, Plain *plain)
{
    double frees[MOST_NODES * MOST_SERVERS] = {0}, heads[MOST_NODES * MOST_SERVERS / SERVER_LANES];
    uint64_t threads[MOST_THREADS];
    Vacancies vacancies[MOST_NODES];
    size_t width = dispatch_width(shape.servers);
    Dispatch *dispatch = NEW(Dispatch);
    *dispatch = (Dispatch){.path = path,
                           .mean_gap_s = 0.9 / (double)(shape.nodes * shape.servers),
                           .end = INFINITY,
                           .patience_s = 1,
                           .node_count = shape.nodes,
                           .nodes = tallies,
                           .width = width,
                           .frees = frees,
                           .heads = heads,
                           .vacancies = vacancies,
                           .threads = shape.threads ? threads : NULL,
                           .thread_count = shape.threads,
                           .base_latency_s = 0.25};
    dispatch_free_threads(dispatch);
    for (size_t node = 0; node < shape.nodes; node++) {
        tallies[node] = (NodeTally){.service_s = 1};
        for (size_t rank = shape.servers; rank < width; rank++)
            frees[node * width + server_slot(width, rank)] = INFINITY;
    }
    Variates variates = variates_of(&(Distribution){DISTRIBUTION_EXPONENTIAL, 1, 1}, (Seed){7});
    for (int batch = 0; batch < (shape.threads ? BATCHES : 2 * BATCHES); batch++) {
        variates_draw(&variates, dispatch->gaps);
        variates_draw(&variates, dispatch->sizes);
        variates_draw_bits(&variates, dispatch->routes);
        for (int i = 0; i < VARIATE_BATCH; i++)
            dispatch->routes[i] %= (uint32_t)shape.nodes;
        dispatch->next = 0;
        if (batch % 3 == 0)
            dispatch_prepare(dispatch, shape.switching && batch % 2 == 0);
        take_plainly(plain, shape, dispatch);
        dispatch_requests(dispatch);
    }
    return dispatch;
}

static void check_shape(Shape shape)
{
    NodeTally portable[MOST_NODES], vector[MOST_NODES];
    Plain plain = {0};
    Dispatch *first = run_shape(shape, VECTORS_PORTABLE, portable, &plain);
    for (size_t node = 0; node < shape.nodes; node++) {
        assert_near(portable[node].admitted, plain.tallies[node].admitted, 0);
        /* A thread's time gives up its last bits to the thread's number. */
        assert_close(portable[node].sojourn_sum_s, plain.tallies[node].sojourn_sum_s,
                     shape.threads ? 1e-5 : 0);
    }
    for (VectorPath path = VECTORS_AVX2; path <= vector_path(); path++) {
        Dispatch *other = run_shape(shape, path, vector, &(Plain){0});
        assert_memory_equal(portable, vector, shape.nodes * sizeof *vector);
        assert_memory_equal(first->latencies, other->latencies, sizeof first->latencies);
        free(other);
    }
    free(first);
}

static void every_shape_and_path_matches_the_plain_recursion(void **state)
{
    static const size_t servers[] = {1, 2, 3, 4, 5, 8, 9, 16, 24, 33, 64, 65, 200, 300, 1024};
    static const size_t threads[] = {0, 1, 7, MOST_THREADS};
    static const size_t nodes[] = {1, 3, MOST_NODES};
    for (size_t n = 0; n < COUNT_OF(nodes); n++)
        for (size_t i = 0; i < COUNT_OF(servers); i++)
            for (size_t k = 0; k < COUNT_OF(threads); k++)
                for (int switching = 0; switching <= !threads[k]; switching++)
                    check_shape((Shape){nodes[n], servers[i], threads[k], switching});
}

RUN_TESTS(TEST(every_shape_and_path_matches_the_plain_recursion))
