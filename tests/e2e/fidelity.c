/* The choice of fidelity, and how well the formulas stand in for requests under an autoscaler. */
#include "tests/support/support.h"

#include <signal.h>

static const char *const fidelities[] = {"fluid", "request"};

static double mean_of(const char *database, const char *column)
{
    return query_number(database, formatted("SELECT avg(%s) FROM results", column));
}

static const char *fixed_study(const char *world)
{
    return formatted("replications: 1\npolicies: {p: {model: static}}\n%s", world);
}

static const char *fidelity_shown(const char *world)
{
    const char *file = write_file(fresh_name(".yaml"), fixed_study(world));
    return row_text(tirasim_table("run", file, "--dry-run"), 0, "fidelity");
}

#define BRIEF "evaluate: {duration: 10m}\n"

static void only_light_loads_are_simulated_unasked(void **state)
{
    static const char *const cases[][2] = {
        {BRIEF "load: {constant: 300}", "request"},
        {BRIEF "load: {constant: 301}", "fluid"},
        {BRIEF "load: {constant: 10}\ncluster: {fidelity: fluid}", "fluid"},
        {BRIEF "load: {constant: 10}\ntrain: {duration: 1h, load: {constant: 900}}", "fluid"},
        {BRIEF "load: {constant: 10}\nsweep: {load.constant: [10, 900]}", "both"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_string_equal(fidelity_shown(cases[i][0]), cases[i][1]);
    assert_near(mean_of(run_study(fixed_study(cases[0][0])), "request_fidelity"), 1, 0);
    assert_near(mean_of(run_study(fixed_study(cases[1][0])), "request_fidelity"), 0, 0);
}

static void a_run_of_too_many_requests_is_refused(void **state)
{
    static const char world[] = "cluster: {fidelity: request}\nevaluate: {duration: 2d}\n"
                                "load: {steps: {0s: 1e9, %ds: 0}}";
    assert_string_equal(fidelity_shown(formatted(world, 990)), "request");
    const char *file = write_file("endless.yaml", fixed_study(formatted(world, 1010)));
    assert_contains(refusal_of(tirasim("run", file)), "fidelity");
}

static void autoscaled_formulas_agree_with_requests(void **state)
{
    static const char study[] =
        "replications: 4\nrecord: none\ncontrol: {interval: 1m}\nevaluate: {duration: 30m}\n"
        "load: {sine: {mean: 850, amplitude: 300, period: %s}}\n"
        "cluster: {profile: ideal, fidelity: %s, vms: {initial: 100, max: 400}, boot: 30s, %s}\n"
        "policies: {p: {model: hpa, target: 80}}";
    static const char *const cases[][2] = {
        {"2m", "service: {mean: 100ms}"},
        {"10m", "service: {mean: 800ms}, cpus: 8"},
        {"2m", "service: {mean: 100ms}, clients: {threads: 1000}"},
        {"10m", "service: {mean: 90ms}, speed_spread: 0.1"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *fluid = run_study(formatted(study, cases[i][0], "auto", cases[i][1]));
        const char *request = run_study(formatted(study, cases[i][0], "request", cases[i][1]));
        assert_close(mean_of(fluid, "offered_ops"), 850 * 1800, 1e-12);
        assert_close(mean_of(fluid, "vm_hours"), mean_of(request, "vm_hours"), 0.05);
        assert_close(mean_of(fluid, "mean_latency_ms"), mean_of(request, "mean_latency_ms"), 0.15);
    }
}

static void every_routing_agrees_through_overload_restarts_and_zero(void **state)
{
    static const char study[] =
        "replications: 4\nrecord: none\nevaluate: {duration: 20m}\n"
        "load: {steps: {0s: 60, 3m: 240, 12m: 100}}\n"
        "cluster: {profile: web, fidelity: %s, routing: %s, service: {mean: 50ms}, %s}\n"
        "policies: {p: {model: schedule, vms: {0s: 4, 4m: 20, 10m: 0, 11m: 6}}}";
    static const char *const routings[] = {"random", "round_robin", "two_choices",
                                           "least_connections", "shared"};
    static const char *const settings[] = {
        "vms: {initial: 4, min: 0}, boot: {distribution: uniform, mean: 20s, sd: 5s}",
        "vms: {initial: 4, min: 0}, restart: 5s, clients: {timeout: 1d}, cpus: 1.5",
    };
    for (size_t i = 0; i < COUNT_OF(routings); i++)
        for (size_t k = 0; k < COUNT_OF(settings); k++) {
            const char *fluid = run_study(formatted(study, "fluid", routings[i], settings[k]));
            const char *request = run_study(formatted(study, "request", routings[i], settings[k]));
            assert_close(mean_of(fluid, "served_ops"), mean_of(request, "served_ops"), 0.01);
            assert_close(mean_of(fluid, "mean_latency_ms"), mean_of(request, "mean_latency_ms"),
                         0.1);
            assert_close(mean_of(fluid, "p99_latency_ms"), mean_of(request, "p99_latency_ms"),
                         0.15);
        }
}

static double scatter_of(const char *cluster, const char *column)
{
    const char *database = run_study(fixed_study(
        formatted("load: {constant: 400}\ncontrol: {interval: 1m}\nevaluate: {duration: 8h}\n"
                  "monitor: {noise: 0}\n"
                  "cluster: {profile: ideal, vms: {initial: 10}, service: {mean: 20ms}, %s}",
                  cluster)));
    return sqrt(query_number(
        database, formatted("WITH s AS (SELECT %s AS x FROM steps WHERE time_s > 300) SELECT "
                            "avg((x - m) * (x - m)) FROM s, (SELECT avg(x) AS m FROM s)",
                            column)));
}

static void formulas_scatter_as_requests_do(void **state)
{
    static const char *const columns[] = {"json_extract(observation, '$.cpu_idle')", "latency_ms"};
    for (size_t i = 0; i < COUNT_OF(columns); i++) {
        assert_close(scatter_of("fidelity: fluid", columns[i]),
                     scatter_of("fidelity: request", columns[i]), 0.25);
        assert_near(scatter_of("scatter: false", columns[i]), 0, 1e-6);
    }
}

/* An hour of counts, in rows of `step_s`, that change every minute. */
static const char *trace_in_steps(int step_s)
{
    const char *rows = "time_s,count\n";
    for (int time_s = 0; time_s < 3600; time_s += step_s)
        rows = formatted("%s%d,%.1f\n", rows, time_s, step_s * (300.1 + time_s / 60 * 137 % 400));
    return write_file(fresh_name(".csv"), rows);
}

static const char *const clusters[] = {
    "service: {mean: 20ms}",
    "service: {mean: 20ms}, clients: {threads: 300}",
    "service: {mean: 3ms}, contention: 0.8",
};

static const char *run_on_trace(const char *fidelity, const char *cluster, int step_s,
                                const char *policy)
{
    return run_study(formatted(
        "replications: 1\nrecord: none\nload: {trace: %s}\npolicies: {p: {%s}}\n"
        "control: {interval: 1m, reward: '-total_latency - %%_CPU_usage'}\n"
        "cluster: {profile: ideal, fidelity: %s, vms: {initial: 13, max: 30}, boot: 40s, %s}",
        trace_in_steps(step_s), policy, fidelity, cluster));
}

static void assert_same_scores(const char *one, const char *other)
{
    static const char *const columns[] = {"reward",         "served_ops", "mean_latency_ms",
                                          "p99_latency_ms", "vm_hours",   "actions",
                                          "slo_violation"};
    for (size_t i = 0; i < COUNT_OF(columns); i++)
        assert_close(mean_of(one, columns[i]), mean_of(other, columns[i]), 1e-9);
}

static void finer_rows_change_nothing(void **state)
{
    for (size_t i = 0; i < 2 * COUNT_OF(clusters); i++)
        assert_same_scores(run_on_trace(fidelities[i % 2], clusters[i / 2], 60, "model: hpa"),
                           run_on_trace(fidelities[i % 2], clusters[i / 2], 4, "model: hpa"));
}

static void looking_more_often_changes_no_formula(void **state)
{
    for (size_t i = 0; i < COUNT_OF(clusters); i++)
        assert_same_scores(run_on_trace("fluid", clusters[i], 60, "model: static"),
                           run_on_trace("fluid", clusters[i], 60, "model: static, interval: 7s"));
}

/* Each would take minutes to reach the end of its first window. */
static void a_signal_stops_a_run_within_a_window(void **state)
{
    static const char *const worlds[] = {
        "load: {constant: 1e9}\ncluster: {fidelity: request}\n"
        "control: {interval: 15m}\nevaluate: {duration: 15m}",
        "load: {constant: 1e7}\ncontrol: {interval: 15m}\nevaluate: {duration: 15m}\n"
        "cluster: {profile: web, fidelity: request, service: 0.001ms, vms: {initial: 20}}",
        "load: {constant: 1000, unit: users}\ncontrol: {interval: 15m}\nevaluate: {duration: 15m}\n"
        "cluster: {profile: web, fidelity: request, service: 0.001ms, clients: {think: 0s}}",
        "load: {constant: 1e6}\ncluster: {vms: {initial: 10000}}\n"
        "control: {interval: 300d}\nevaluate: {duration: 300d}",
    };
    for (size_t i = 0; i < COUNT_OF(worlds); i++) {
        const char *file = write_file(fresh_name(".yaml"), fixed_study(worlds[i]));
        const char *const words[] = {
            "timeout", "--preserve-status", "--foreground", "-k10", "0.3", PROGRAM, "run", file,
            NULL};
        assert_int_equal(run_program(words, NULL).status, 128 + SIGTERM);
    }
}

static void a_backlog_too_large_for_memory_fails_the_run(void **state)
{
    static const char *const loads[] = {"1e6", "3e7, unit: users"};
    for (size_t i = 0; i < COUNT_OF(loads); i++) {
        const char *world = formatted("load: {constant: %s}\nevaluate: {duration: 5m}\ncluster: "
                                      "{profile: web, fidelity: request, clients: {%s}}",
                                      loads[i], i ? "think: 1h" : "timeout: 1d");
        const char *file = write_file(fresh_name(".yaml"), fixed_study(world));
        Finished run = tirasim("run", file);
        assert_int_equal(run.status, 1);
        assert_contains(run.err, "more than 20 million requests or users");
    }
}

RUN_TESTS(TEST(only_light_loads_are_simulated_unasked), TEST(a_run_of_too_many_requests_is_refused),
          TEST(a_backlog_too_large_for_memory_fails_the_run),
          TEST(autoscaled_formulas_agree_with_requests),
          TEST(every_routing_agrees_through_overload_restarts_and_zero),
          TEST(formulas_scatter_as_requests_do), TEST(finer_rows_change_nothing),
          TEST(looking_more_often_changes_no_formula), TEST(a_signal_stops_a_run_within_a_window))
