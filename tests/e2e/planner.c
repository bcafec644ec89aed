/* The planner must be sound whatever the reward, the load and the cluster. */
#include "sim/core/random.h"
#include "tests/support/support.h"

static double between(Stream *stream, double low, double high)
{
    return low * pow(high / low, stream_uniform(stream));
}

/* A VM costs 1, and missing an objective costs more than the largest cluster. */
static const char *random_reward(Stream *stream, int kind, int max_vms, double service_ms)
{
    static const char *const sizes[] = {"paid_VMs", "serving_VMs", "number_of_VMs"};
    double fine = max_vms * between(stream, 1, 10), limit_ms = service_ms * between(stream, 4, 10);
    double per_request = between(stream, 3, 10) * service_ms / 1000;
    const char *const terms[] = {
        formatted("-%f * (total_latency > %f)", fine, limit_ms),
        formatted("-%f * total_latency", 0.003 * fine / service_ms),
        formatted("%f * total_throughput - %f * max(0, total_latency - %f)", per_request,
                  0.01 * fine / service_ms, limit_ms),
        formatted("%f * total_throughput * (total_latency < %f)", per_request, limit_ms),
        formatted("-%f * (%%_CPU_usage > %f)", fine, between(stream, 75, 90)),
        formatted("-%f * abs(%%_CPU_usage - 70)", 0.01 * fine),
        formatted("-%f * max(0, incoming_load - total_throughput)", per_request),
        formatted("-%f * (total_throughput < 0.9 * incoming_load)", fine),
    };
    return formatted("%s - %s", terms[kind % COUNT_OF(terms)], sizes[stream_below(stream, 3)]);
}

static const char *random_load(Stream *stream, double peak)
{
    if (stream_below(stream, 2)) {
        double period_h = between(stream, 8, 24);
        return formatted("{sine: {mean: %f, amplitude: %f, period: %.0fh}}", 0.6 * peak,
                         between(stream, 0.1, 0.4) * peak, period_h);
    }
    return formatted("{trace: '%s', from: %.0fh, peak: %f}",
                     source_path("traces/synthetic-weekly.csv"), between(stream, 1, 100), peak);
}

/* Every fifth is a slow service whose requests are simulated, so that chance shows. */
static const char *random_world(int index)
{
    Stream stream = stream_of(seed_of_replication(11, index));
    bool requests = index % 5 == 4;
    int max_vms = (int)between(&stream, 30, requests ? 60 : 600);
    double service_ms = requests ? between(&stream, 200, 400) : between(&stream, 2, 50);
    const char *load = random_load(&stream, 0.5 * max_vms * 1000 / service_ms);
    const char *reward = random_reward(&stream, index, max_vms, service_ms);
    int initial = (int)(max_vms * between(&stream, 0.5, 1));
    double boot_s = between(&stream, 10, 180);
    int threads = stream_below(&stream, 4) ? 0 : 20 * max_vms;
    return formatted(
        "load: %s\ncontrol: {interval: 2m, reward: '%s'}\n%sevaluate: {duration: 2d}\n"
        "cluster: {profile: ideal, fidelity: %s, vms: {initial: %d, min: 2, max: %d},\n"
        "  service: {distribution: exponential, mean: %fms}, boot: %.0fs, clients: {threads: "
        "%d}}\n",
        load, reward, stream_below(&stream, 2) ? "train: {duration: 12h}\n" : "",
        requests ? "request" : "fluid", initial, max_vms, service_ms, boot_s, threads);
}

static double result_of(const char *database, const char *column, const char *policy)
{
    return query_number(database,
                        formatted("SELECT %s FROM results WHERE policy = '%s'", column, policy));
}

/* Gains are in shares of what the HPA pays for its VMs. One run can be unlucky, and without
 * training it pays for its lessons, so a small loss passes. */
static void it_keeps_up_with_an_hpa_in_random_worlds(void **state)
{
    enum { WORLDS = 32 };
    double mean_gain = 0;
    for (int i = 0; i < WORLDS; i++) {
        const char *world = random_world(i);
        const char *database = run_study(
            formatted("replications: 1\nrecord: none\n%spolicies: {planner: {model: planner}, "
                      "hpa: {model: hpa, target: 60, interval: 1m}}",
                      world));
        double hpa_vms = result_of(database, "vm_hours / 48", "hpa");
        double vms = result_of(database, "vm_hours / 48", "planner");
        double gain =
            (result_of(database, "reward", "planner") - result_of(database, "reward", "hpa")) /
            hpa_vms;
        if (!(gain > -0.1 && vms < 1.2 * hpa_vms))
            fail_msg("it gained %.2f with %.1f VMs against %.1f in\n%s", gain, vms, hpa_vms, world);
        mean_gain += fmin(gain, 1) / WORLDS;
    }
    assert_true(mean_gain > 0.15);
}

/* At a constant load of 40 VMs' work, CPU use stays within 80% from 50 VMs on. */
static void it_finds_a_threshold_from_any_start(void **state)
{
    const char *database = run_study(
        "replications: 1\nrecord: all\nload: {constant: 40000}\nevaluate: {duration: 1d}\n"
        "cluster: {profile: ideal, fidelity: fluid, boot: 1m, vms: {min: 2, max: 400}}\n"
        "control: {interval: 2m, reward: '-paid_VMs - 1000 * (%_CPU_usage > 80)'}\n"
        "sweep: {cluster.vms.initial: [2, 42, 400]}\npolicies: {planner: {model: planner}}");
    assert_true(query_number(database, "SELECT min(vms) FROM steps WHERE time_s > 72000") >= 50);
    assert_true(query_number(database, "SELECT max(vms) FROM steps WHERE time_s > 72000") <= 56);
}

/* The windows of an outage must not pass for all that there is to learn. */
static void it_learns_once_the_load_arrives(void **state)
{
    const char *database = run_study(
        "replications: 1\nload: {steps: {0s: 0, 20h: 40000}}\nevaluate: {duration: 1d}\n"
        "cluster: {profile: ideal, fidelity: fluid, boot: 1m, vms: {initial: 20, max: 400}}\n"
        "control: {interval: 1m, reward: '-paid_VMs - 1000 * (%_CPU_usage > 80)'}\n"
        "policies: {planner: {model: planner}}");
    assert_near(query_number(database, "SELECT vms FROM steps WHERE time_s = 36000"), 1, 0);
    assert_near(query_number(database, "SELECT avg(vms) FROM steps WHERE time_s > 82800"), 55, 5);
}

/* Each backlog lasts many windows, and a window has so few requests that chance looks like a
 * shortfall. About 23 VMs keep the limit, and a run that gives up earns -42 or less. */
static void it_recovers_from_long_backlogs(void **state)
{
    const char *database = run_study(
        "replications: 8\nrecord: none\nload: {constant: 16}\nevaluate: {duration: 12h}\n"
        "cluster: {profile: ideal, fidelity: request, boot: 45s, clients: {timeout: 60s},\n"
        "  vms: {initial: 2, min: 2, max: 40}, service: {distribution: exponential, mean: 1s}}\n"
        "control: {interval: 30s, wait_for_actions: false,\n"
        "  reward: '-paid_VMs - 40 * (total_latency > 5000)'}\n"
        "sweep: {train.duration: [0s, 4h]}\npolicies: {planner: {model: planner}}");
    assert_true(result_of(database, "avg(reward)", "planner") > -30);
}

/* An M/M/1 node keeps a mean of 100 ms up to 40 requests a second, so this load needs 50 VMs on
 * average. The reward is the default one, and must play no part. */
static void it_spends_its_budget_and_no_more(void **state)
{
    const char *database = run_study(
        "replications: 2\nrecord: none\ntrain: {duration: 2d}\nevaluate: {duration: 3d}\n"
        "cluster: {profile: ideal, fidelity: fluid, boot: 2m, vms: {initial: 10, max: 200},\n"
        "  service: {distribution: exponential, mean: 20ms}}\n"
        "load: {sine: {mean: 2000, amplitude: 1200, period: 1d},\n"
        "       noise: {sd: 0.15, correlation: 1h}}\n"
        "control: {interval: 1m, slo: {latency: 100ms}}\n"
        "sweep: {control.slo.budget: [0.005, 0.05]}\npolicies: {planner: {model: planner}}");
    double vms[2];
    for (int i = 0; i < 2; i++) {
        double budget = i ? 0.05 : 0.005;
        const char *runs = formatted("FROM results WHERE slo_budget = %g", budget);
        double missed = query_number(database, formatted("SELECT avg(slo_violation) %s", runs));
        assert_near(missed, 0.7 * budget, 0.3 * budget);
        vms[i] = query_number(database, formatted("SELECT avg(vm_hours) / 72 %s", runs));
    }
    assert_true(50 < vms[1] && vms[1] < vms[0] && vms[0] < 62);
}

/* Each VM that joins this cluster is cold, and spoils a window or two whatever the load. */
static void it_counts_the_misses_that_new_vms_cause(void **state)
{
    const char *database = run_study(
        "replications: 2\nrecord: none\ntrain: {duration: 3d}\nevaluate: {duration: 6d}\n"
        "cluster: {profile: hbase}\nload: {sine: {mean: 17000, amplitude: 13000, period: 1d}}\n"
        "control: {interval: 1m, slo: {budget: 0.005}}\npolicies: {planner: {model: planner}}");
    assert_true(result_of(database, "avg(slo_violation)", "planner") <= 0.005);
}

static void it_keeps_a_percentile_from_an_empty_start(void **state)
{
    const char *database =
        run_study("replications: 1\nrecord: none\nevaluate: {duration: 3d}\n"
                  "cluster: {profile: web, vms: {initial: 0, min: 0}}\n"
                  "load: {sine: {mean: 1000, amplitude: 600, period: 1d}}\n"
                  "control: {interval: 1m, slo: {latency: 100ms, percentile: 95, budget: 0.02}}\n"
                  "sweep: {cluster.routing: [random, least_connections]}\n"
                  "policies: {planner: {model: planner}}");
    assert_true(result_of(database, "max(slo_violation)", "planner") <= 0.02);
    /* Under random routing the percentile is 3 / (50 - load) s, so a worker can take 20. */
    assert_true(result_of(database, "max(vm_hours) / 72", "planner") < 1.25 * 1000 / 20);
}

static Finished decide_under_budget(const char *measurement)
{
    const char *const words[] = {PROGRAM, "decide", write_file("model.yaml", "model: planner"),
                                 "--setup={\"slo_latency_ms\": 100, \"slo_budget\": 0.01}", NULL};
    return run_program(
        words, formatted("{\"measurements\": {\"number_of_VMs\": 10, \"incoming_load\": 400%s}}\n",
                         measurement));
}

static void decide_tells_it_the_objective(void **state)
{
    assert_contains(output_of(decide_under_budget(", \"total_latency\": 500")), "add_VMs");
    assert_contains(output_of(decide_under_budget(", \"slo_missed\": 1")), "add_VMs");
    assert_contains(decide_under_budget("").out, "needs the metric slo_missed");
}

RUN_TESTS(TEST(it_spends_its_budget_and_no_more), TEST(it_counts_the_misses_that_new_vms_cause),
          TEST(it_keeps_a_percentile_from_an_empty_start), TEST(decide_tells_it_the_objective),
          TEST(it_recovers_from_long_backlogs), TEST(it_keeps_up_with_an_hpa_in_random_worlds),
          TEST(it_finds_a_threshold_from_any_start), TEST(it_learns_once_the_load_arrives))
