/* The cluster through `tirasim run`. */
#include "tests/support/support.h"

static const char *const fidelities[] = {"fluid", "request"};

static const char *study(const char *fidelity, const char *cluster, const char *rest)
{
    return formatted("replications: 1\ncluster: {fidelity: %s, %s}\ncontrol: {interval: 1m}\n%s",
                     fidelity, cluster, rest);
}

static double result(const char *database, const char *column)
{
    return query_number(database, formatted("SELECT %s FROM results", column));
}

static double step(const char *database, const char *column, int time_s)
{
    return query_number(database,
                        formatted("SELECT %s FROM steps WHERE time_s = %d", column, time_s));
}

static void one_node_is_an_mm1_queue(void **state)
{
    for (size_t i = 0; i < COUNT_OF(fidelities); i++) {
        const char *database = run_study(study(
            fidelities[i], "profile: ideal, vms: {initial: 1}",
            "load: {constant: 750}\nevaluate: {duration: 3h}\npolicies: {fixed: {model: static}}"));
        assert_close(result(database, "served_ops"), 750 * 3 * 3600, 0.002);
        assert_close(result(database, "mean_latency_ms"), 4, 0.01);
        assert_close(result(database, "p99_latency_ms"), 4 * log(100), 0.02);
    }
}

static void new_vms_serve_after_their_boot_and_the_backlog_drains(void **state)
{
    for (size_t i = 0; i < COUNT_OF(fidelities); i++) {
        const char *database =
            run_study(study(fidelities[i], "profile: ideal, vms: {initial: 2}, boot: 2m",
                            "load: {constant: 3000}\nevaluate: {duration: 10m}\npolicies: "
                            "{planned: {model: schedule, vms: {2m: 4}}}"));
        assert_close(step(database, "served_rate", 240), 2000, 0.01);
        assert_close(step(database, "latency_ms", 240), 10000, 0.01);
        assert_close(step(database, "served_rate", 300), 3000 + 2000 * 10 / 60.0, 0.01);
        assert_close(step(database, "latency_ms", 420), 4, 0.05);
        assert_close(result(database, "vm_hours"), (2 * 2 + 4 * 8) / 60.0, 1e-9);
    }
}

static void a_scripted_crash_counts_from_the_evaluation(void **state)
{
    const char *database = run_study(study(
        "fluid",
        "profile: ideal, boot: 2m, faults: {script: [{at: evaluate+90s, kind: crash, vms: 2}]}",
        "load: {constant: 3000}\ntrain: {duration: 10m}\nevaluate: {duration: 10m}\npolicies: "
        "{fixed: {model: static}}"));
    assert_near(step(database, "serving_vms", 660), 4, 0);
    assert_near(step(database, "serving_vms", 780), 2, 0);
    assert_close(step(database, "served_rate", 780), 2000, 1e-9);
    assert_near(step(database, "serving_vms", 840), 4, 0);
}

static void skewed_keys_and_writes_cost_throughput(void **state)
{
    static const char *const loads[] = {"read_fraction: 1", "workload: c", "read_fraction: 0.9"};
    double served[COUNT_OF(loads)];
    for (size_t i = 0; i < COUNT_OF(loads); i++)
        served[i] =
            result(run_study(study("fluid", "vms: {initial: 15}, speed_spread: 0",
                                   formatted("load: {constant: 60000, %s}\nevaluate: {duration: "
                                             "1m}\npolicies: {fixed: {model: static}}",
                                             loads[i]))),
                   "served_ops");
    assert_true(served[1] < 0.85 * served[0]);
    assert_near(served[2] / served[0], 0.51, 0.02);
}

static void memory_does_not_grow_with_the_requests(void **state)
{
    static const char *const durations[] = {"10s", "10m"};
    double peak_mb[COUNT_OF(durations)];
    for (size_t i = 0; i < COUNT_OF(durations); i++) {
        const char *text = study("request", "profile: ideal, cpus: 8, clients: {timeout: 1h}",
                                 formatted("load: {constant: 50000}\nevaluate: {duration: "
                                           "%s}\npolicies: {fixed: {model: static}}",
                                           durations[i]));
        Finished run =
            tirasim("run", write_file(fresh_name(".yaml"), text), "-o", fresh_name(".db"));
        output_of(run);
        peak_mb[i] = run.peak_mb;
    }
    assert_near(peak_mb[1], peak_mb[0], 5);
}

static void the_example_studies_show_what_they_say(void **state)
{
    output_of(tirasim("run", source_path("experiments/faults.yaml"), "-o", "faults.db", "--set",
                      "replications=2"));
    const char *served = "SELECT avg(served_ops) FROM results WHERE policy = 'fixed' AND "
                         "json_extract(params, '$.case') %s 'none'";
    assert_true(query_number("faults.db", formatted(served, "=")) >
                query_number("faults.db", formatted(served, "!=")));

    output_of(tirasim("run", source_path("experiments/flavors.yaml"), "-o", "flavors.db", "--set",
                      "replications=1"));
    assert_near(query_number("flavors.db", "SELECT count(DISTINCT json_extract(observation, "
                                           "'$.number_of_CPUs')) FROM steps WHERE policy = 'up'"),
                3, 0);
}

RUN_TESTS(TEST(one_node_is_an_mm1_queue),
          TEST(new_vms_serve_after_their_boot_and_the_backlog_drains),
          TEST(a_scripted_crash_counts_from_the_evaluation),
          TEST(skewed_keys_and_writes_cost_throughput),
          TEST(memory_does_not_grow_with_the_requests),
          TEST(the_example_studies_show_what_they_say))
