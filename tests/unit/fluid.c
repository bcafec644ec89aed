/* The fluid solver while workers come, go and pause. */
#include "sim/cluster/solver/solver.h"
#include "tests/support/support.h"

enum { MOST_WORKERS = 64 };

typedef struct {
    ClusterModel model;
    bool each_node;
    int looks; /* into which each time is cut */

    void *solver;
    Worker workers[MOST_WORKERS];
    size_t count;
    int next_vm;
    Time now;
    double offered, served, dropped, latency_sum_s, held_s, cpu_percent_s, counted, waiting;
} Trial;

static ClusterModel model_of(Routing routing, double service_s, Time timeout)
{
    return (ClusterModel){{DISTRIBUTION_EXPONENTIAL, service_s, service_s},
                          .clients.timeout = timeout,
                          .cpu_use = {0, 100},
                          .routing = routing};
}

static void start(Trial *trial)
{
    trial->solver = fluid_solver.create(&trial->model, (Seed){1});
    fluid_solver.set_workers(trial->solver, NULL, 0);
    fluid_solver.start_scoring(trial->solver);
}

static void set_paused(Trial *trial, bool paused)
{
    for (size_t i = 0; i < trial->count; i++) {
        trial->workers[i].paused = paused;
        trial->workers[i].share = 1 / (double)trial->count;
    }
    fluid_solver.set_workers(trial->solver, trial->workers, trial->count);
}

static void add_workers(Trial *trial, size_t count, double cpus, double speed)
{
    for (; count > 0 && trial->count < MOST_WORKERS; count--)
        trial->workers[trial->count++] = (Worker){trial->next_vm++, (int)ceil(cpus),
                                                  trial->model.service.mean_s / speed, 0, cpus};
    set_paused(trial, false);
}

static void end_worker(Trial *trial, size_t place, bool failed)
{
    fluid_solver.end_worker(trial->solver, trial->workers[place].vm, failed);
    for (trial->count--; place < trial->count; place++)
        trial->workers[place] = trial->workers[place + 1];
    set_paused(trial, false);
}

static void take_slice(Trial *trial, double rate, Time end)
{
    Slice slice = {trial->now,
                   end,
                   {rate, 1},
                   .node_count = trial->count,
                   .workers = trial->count,
                   .each_node = trial->each_node};
    NodeActivity nodes[MOST_WORKERS];
    Histogram latencies = {&(double){0.1}, 1};
    fluid_solver.serve(trial->solver, &slice, nodes, &latencies);
    assert_true(slice.from == trial->now && slice.to > slice.from && slice.to <= end);
    assert_true(slice.served >= 0 && slice.dropped >= 0 && slice.latency_sum_s >= 0);
    assert_true(slice.held_s >= 0 && slice.waiting >= 0 && latencies.slower[0] >= 0);
    for (size_t i = 0; i < slice.node_count; i++)
        trial->cpu_percent_s +=
            nodes[i].cpu_percent / (double)slice.node_count * to_seconds(slice.to - slice.from);
    for (size_t i = 0; trial->each_node && i < trial->count; i++)
        assert_true(slice.node_count == trial->count && nodes[i].vm == trial->workers[i].vm);
    trial->now = slice.to;
    trial->offered += slice.offered;
    trial->served += slice.served;
    trial->dropped += slice.dropped;
    trial->latency_sum_s += slice.latency_sum_s;
    trial->held_s += slice.held_s;
    trial->counted += latencies.count;
    trial->waiting = slice.waiting;
    assert_close(trial->served + trial->dropped + slice.backlog, trial->offered, 1e-8);
}

static void offer(Trial *trial, double rate, double seconds)
{
    Time from = trial->now;
    for (int look = 0; look <= trial->looks; look++)
        for (Time end = from + from_seconds(seconds) * (look + 1) / (trial->looks + 1);
             trial->now < end;)
            take_slice(trial, rate, end);
}

/* 15 million requests pile up in 300 s, and eight workers are there from then on. */
static Trial work_off_backlog(Routing routing)
{
    Trial trial = {model_of(routing, 2e-5, DAY), .looks = 59};
    start(&trial);
    add_workers(&trial, 1, 1, 1);
    offer(&trial, 1e5, 300);
    assert_close(trial.waiting, 15e6, 1e-6);
    add_workers(&trial, 7, 1, 1);
    offer(&trial, 1e5, 600);
    assert_near(trial.dropped, 0, 1e-6);
    assert_close(trial.held_s, trial.latency_sum_s, 1e-3);
    return trial;
}

/* The time waited is the area of a triangle. */
static void new_workers_help_with_a_backlog_only_if_the_queue_is_shared(void **state)
{
    Trial shared = work_off_backlog(ROUTING_SHARED);
    assert_close(shared.latency_sum_s, 15e6 * (300 + 50) / 2, 1e-4);
    assert_close(fluid_solver.quantile_s(shared.solver, 0.9999), 150, 0.02);
    fluid_solver.destroy(shared.solver);

    Trial balanced = work_off_backlog(ROUTING_LEAST_CONNECTIONS);
    assert_close(balanced.latency_sum_s, 15e6 * (300 + 300) / 2, 1e-4);
    assert_close(fluid_solver.quantile_s(balanced.solver, 0.9999), 300, 0.02);
    fluid_solver.destroy(balanced.solver);
}

/* Of 30 s of requests the last 10 s survive, and are gone in 2.5 s. */
static void requests_wait_for_a_worker_until_the_timeout(void **state)
{
    for (int routing = 0; routing <= ROUTING_SHARED; routing++)
        for (int paused = 0; paused <= 1; paused++) {
            Trial trial = {model_of((Routing)routing, 1e-4, 10 * SECOND), .looks = 6};
            start(&trial);
            add_workers(&trial, paused ? 2 : 0, 1, 1);
            set_paused(&trial, true);
            offer(&trial, 4000, 30);
            assert_close(trial.waiting, 40000, 1e-9);
            assert_near(trial.served + trial.cpu_percent_s, 0, 0);
            add_workers(&trial, paused ? 0 : 2, 1, 1);
            offer(&trial, 4000, 60);
            assert_close(trial.dropped, 80000, 1e-6);
            assert_close(trial.latency_sum_s, 40000 * (10 + 2.5) / 2, 1e-3);
            assert_close(trial.counted, trial.served, 1e-9);
            fluid_solver.destroy(trial.solver);
        }
}

/* Five equal workers are one queue, from which the newcomers must stay apart. */
static void a_crash_loses_only_that_workers_backlog(void **state)
{
    Trial trial = {model_of(ROUTING_RANDOM, 0.001, HOUR), true};
    start(&trial);
    add_workers(&trial, 5, 1, 1);
    offer(&trial, 10000, 10);
    add_workers(&trial, 3, 1, 1);
    end_worker(&trial, 6, true);
    offer(&trial, 0, 1);
    assert_near(trial.dropped, 0, 1e-6);
    end_worker(&trial, 2, true);
    end_worker(&trial, 3, true);
    offer(&trial, 0, 20);
    assert_close(trial.dropped, 2 * 9000, 1e-3);
    fluid_solver.destroy(trial.solver);
}

static void change_at_random(Trial *trial, Stream *stream, double cpus)
{
    uint32_t kind = stream_below(stream, 8);
    if (kind < 2)
        add_workers(trial, 1 + stream_below(stream, 12), cpus, kind ? 1 : 0.5);
    else if (kind == 2)
        set_paused(trial, true);
    for (uint32_t left = stream_below(stream, 12); kind > 5 && left && trial->count; left--)
        end_worker(trial, stream_below(stream, (uint32_t)trial->count), kind == 7);
}

static Trial run_at_random(int number, int looks, bool each_node)
{
    static const double cpus[] = {1, 1, 4, 0.5, 1.5, 2, 1};
    Stream stream = stream_of(seed_numbered((Seed){5}, (uint64_t)number));
    double service_s = pow(10, -4 * stream_uniform(&stream));
    Time timeout = number % 11 ? from_seconds(pow(10, 4 * stream_uniform(&stream) - 1)) : 0;
    Trial trial = {model_of((Routing)(number % 5), service_s, timeout), each_node, looks};
    trial.model.scatter = number % 4;
    trial.model.restarts = number % 2;
    trial.model.clients.threads = number % 3 ? 0 : 1 + (int)stream_below(&stream, 200);
    start(&trial);
    for (int step = 0; step < 20; step++) {
        change_at_random(&trial, &stream, cpus[number % 7]);
        double rate = stream_below(&stream, 12) * 2 * cpus[number % 7] / service_s;
        offer(&trial, rate, pow(10, 3 * stream_uniform(&stream) - 1));
    }
    assert_true(trial.counted == 0 || isfinite(fluid_solver.quantile_s(trial.solver, 0.99)));
    fluid_solver.destroy(trial.solver);
    return trial;
}

/* Scatter can make a segment's sum of latencies fall, which a look in between cannot take back. */
static void nothing_is_lost_and_watching_changes_nothing(void **state)
{
    for (int number = 0; number < 1000; number++) {
        Trial plain = run_at_random(number, 0, false), often = run_at_random(number, 3, false);
        assert_near(often.served, plain.served, 1e-6 * plain.offered);
        assert_close(often.latency_sum_s, plain.latency_sum_s, plain.model.scatter ? 0.03 : 1e-6);

        Trial singly = run_at_random(number, 0, true);
        assert_near(singly.served, plain.served, 0);
        assert_near(singly.latency_sum_s, plain.latency_sum_s, 0);
    }
}

RUN_TESTS(TEST(a_crash_loses_only_that_workers_backlog),
          TEST(new_workers_help_with_a_backlog_only_if_the_queue_is_shared),
          TEST(requests_wait_for_a_worker_until_the_timeout),
          TEST(nothing_is_lost_and_watching_changes_nothing))
