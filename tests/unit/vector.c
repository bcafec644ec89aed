/* The vector solver against a plain simulation of the same requests, through random changes of the
 * load and of the workers. */
#include "sim/cluster/solver/solver.h"
#include "sim/core/variates.h"
#include "tests/support/support.h"

#include <gsl/gsl_sort_double.h>

enum { MOST_WORKERS = 4, MOST_CPUS = 600, ROUNDS = 12, SLICES = 6, SLICE_REQUESTS = 9000 };

typedef struct {
    Worker workers[MOST_WORKERS];
    double frees[MOST_WORKERS][MOST_CPUS]; /* seconds from the start */
    size_t count;
    int grants;
    double now, timeout_s;

    Variates gaps, sizes, places;
    float batch_gaps[VARIATE_BATCH], batch_sizes[VARIATE_BATCH];
    uint32_t batch_places[VARIATE_BATCH];
    int next;
    double next_gap; /* at a rate of 1 */
    ARRAY(double) sojourns_s;
    double reported, reported_sum_s; /* as served, by the solver */
} Plain;

static const Distribution unit_gap = {DISTRIBUTION_EXPONENTIAL, 1, 1};

static void take_request(Plain *plain, double arrival, Histogram *latencies)
{
    if (plain->next == VARIATE_BATCH) {
        variates_draw(&plain->gaps, plain->batch_gaps);
        variates_draw(&plain->sizes, plain->batch_sizes);
        variates_draw_bits(&plain->places, plain->batch_places);
        plain->next = 0;
    }
    int i = plain->next++;
    plain->next_gap = plain->batch_gaps[i];
    size_t node = plain->batch_places[i] * plain->count >> 32U;
    double *first = plain->frees[node];
    for (int cpu = 1; cpu < plain->workers[node].cpus; cpu++)
        first = plain->frees[node][cpu] < *first ? &plain->frees[node][cpu] : first;
    if (*first > arrival + plain->timeout_s)
        return;
    *first = fmax(*first, arrival) + plain->batch_sizes[i] * plain->workers[node].service_s;
    latencies->count++;
    for (size_t k = 0; k < latencies->bound_count; k++)
        latencies->slower[k] += *first - arrival > latencies->bounds_s[k];
    array_push(&plain->sojourns_s, *first - arrival);
}

/* The bounds are the edges of bins, so the counts are exact but for the rounding of a float. */
static void check_slice(void *solver, Plain *plain, double rate)
{
    static const double bounds_s[] = {0.125, 0.5, 1, 1.5, 2, 3, 6};
    Histogram expected = {bounds_s, COUNT_OF(bounds_s)}, latencies = expected;
    Time from = from_seconds(plain->now);
    Slice slice = {from, from + from_seconds(ceil(SLICE_REQUESTS / rate)), {rate, 1}};
    NodeActivity nodes[MOST_WORKERS];
    vector_solver.serve(solver, &slice, nodes, &latencies);

    double end = to_seconds(slice.to), offered = 0;
    for (; plain->now + plain->next_gap / rate < end; offered++) {
        plain->now += plain->next_gap / rate;
        take_request(plain, plain->now, &expected);
    }
    plain->next_gap -= (end - plain->now) * rate;
    plain->now = end;

    assert_near(slice.offered, offered, 0);
    assert_near(slice.dropped, offered - expected.count, 0);
    assert_near(latencies.count, expected.count, 0);
    for (size_t i = 0; i < COUNT_OF(bounds_s); i++)
        assert_near(latencies.slower[i], expected.slower[i], 1);
    plain->reported_sum_s += slice.latency_sum_s;
    plain->reported += slice.served;
}

/* One worker may go and one may come, of any size, and all change speed. */
static void change_workers(void *solver, Plain *plain, Stream *stream)
{
    static const int sizes[] = {1, 9, 33, 65, 66, 129, 257, 257, MOST_CPUS, MOST_CPUS};
    if (plain->count == MOST_WORKERS || (plain->count && stream_below(stream, 2))) {
        vector_solver.end_worker(solver, plain->workers[0].vm, false);
        plain->count--;
        memmove(plain->workers, plain->workers + 1, plain->count * sizeof *plain->workers);
        memmove(plain->frees, plain->frees + 1, plain->count * sizeof *plain->frees);
    }
    if (!plain->count || stream_below(stream, 2)) {
        int cpus = sizes[stream_below(stream, COUNT_OF(sizes))];
        memset(plain->frees[plain->count], 0, sizeof *plain->frees);
        plain->workers[plain->count++] = (Worker){plain->grants++, cpus, 1, .cpu_quota = cpus};
    }
    for (size_t i = 0; i < plain->count; i++) {
        Worker *worker = &plain->workers[i];
        double service_s = 0.5 + stream_uniform(stream), stretch = service_s / worker->service_s;
        for (double *time = plain->frees[i]; time < plain->frees[i] + worker->cpus; time++)
            *time = plain->now + fmax(0, *time - plain->now) * stretch;
        worker->service_s = service_s;
        worker->share = 1 / (double)plain->count;
    }
}

static void check_history(Seed seed, Distribution service)
{
    ClusterModel model = {service, .clients.timeout = 2 * SECOND};
    void *solver = vector_solver.create(&model, seed);
    Stream stream = stream_of(seed), first = stream_of(seed_named(seed, "first arrival"));
    Plain plain = {.timeout_s = 2,
                   .gaps = variates_of(&unit_gap, seed_named(seed, "arrivals")),
                   .sizes = variates_of(&service, seed_named(seed, "service")),
                   .places = variates_of(&unit_gap, seed_named(seed, "routing")),
                   .next = VARIATE_BATCH,
                   .next_gap = distribution_draw_s(&unit_gap, &first)};
    for (int round = 0; round < ROUNDS; round++) {
        change_workers(solver, &plain, &stream);
        vector_solver.set_workers(solver, plain.workers, plain.count);
        for (int slice = 0; slice < SLICES; slice++) {
            double load = 0.3 + stream_uniform(&stream);
            check_slice(solver, &plain, load * plain.workers[0].cpus * (double)plain.count);
        }
    }
    Slice rest = {from_seconds(plain.now), from_seconds(plain.now + 1000)};
    vector_solver.serve(solver, &rest, (NodeActivity[MOST_WORKERS]){0}, NULL);
    double sum_s = 0;
    for (size_t i = 0; i < plain.sojourns_s.count; i++)
        sum_s += plain.sojourns_s.items[i];
    assert_near(plain.reported + rest.served, (double)plain.sojourns_s.count, 0);
    assert_close(plain.reported_sum_s + rest.latency_sum_s, sum_s, 1e-6);

    gsl_sort(plain.sojourns_s.items, 1, plain.sojourns_s.count);
    for (int percent = 9; percent < 100; percent += 10) {
        double exact_s = plain.sojourns_s.items[plain.sojourns_s.count * percent / 100];
        assert_close(vector_solver.quantile_s(solver, percent / 100.0), exact_s, 0.008);
        double quantile_s = vector_solver.quantile_s(solver, percent / 100.0);
        assert_near(vector_solver.slower_share(solver, quantile_s), 1 - percent / 100.0, 1e-6);
    }
    array_free(&plain.sojourns_s);
    vector_solver.destroy(solver);
}

static void queues_survive_changes_of_load_size_and_speed(void **state)
{
    for (int replication = 0; replication < 8; replication++)
        check_history(seed_of_replication(5, replication),
                      replication % 4 ? unit_gap : (Distribution){DISTRIBUTION_GAMMA, 1, 2});
}

RUN_TESTS(TEST(queues_survive_changes_of_load_size_and_speed))
