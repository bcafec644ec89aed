/* The life cycle of a service, its metrics and its monitor, through the program. */
#include "tests/support/support.h"

static const char *const fidelities[] = {"fluid", "request"};

#define EACH_FIDELITY(name)                                                                        \
    for (const char *const *(name) = fidelities; (name) < fidelities + COUNT_OF(fidelities);       \
         (name)++)

/* Of the profile `web`, in windows of 10 s unless `rest` says otherwise. */
static const char *run_web(const char *fidelity, const char *cluster, const char *rest)
{
    return run_study(formatted("replications: 1\ncluster: {profile: web, fidelity: %s, %s}\n%s%s",
                               fidelity, cluster, rest,
                               strstr(rest, "control:") ? "" : "control: {interval: 10s}\n"));
}

static double result(const char *database, const char *column)
{
    return query_number(database, formatted("SELECT %s FROM results", column));
}

static double step_at(const char *database, int time_s, const char *column)
{
    return query_number(database,
                        formatted("SELECT %s FROM steps WHERE time_s = %d", column, time_s));
}

/* The mean of what was reported from one time to another. */
static double seen(const char *database, int from_s, int to_s, const char *metric)
{
    return query_number(database,
                        formatted("SELECT avg(json_extract(observation, '$.%s')) FROM steps WHERE "
                                  "time_s BETWEEN %d AND %d",
                                  metric, from_s, to_s));
}

static void stateless_workers_start_and_stop_side_by_side(void **state)
{
    const char *database =
        run_web("fluid", "boot: 20s, join: 20s, leave: 30s, vms: {initial: 10, max: 60}",
                "load: {constant: 100}\nevaluate: {duration: 5m}\n"
                "policies: {p: {model: schedule, vms: {1m: 60, 3m: 10}}}\n");
    assert_near(step_at(database, 90, "serving_vms"), 10, 0);
    assert_near(step_at(database, 100, "serving_vms"), 60, 0);
    assert_near(step_at(database, 190, "serving_vms"), 10, 0);
    assert_close(result(database, "vm_hours"), (10 * 300 + 50 * 150) / 3600.0, 1e-9);
}

/* Two workers of 1 s a request hold about 180 each when one is removed. */
static void a_removed_worker_finishes_what_it_holds(void **state)
{
    EACH_FIDELITY (fidelity) {
        const char *database =
            run_web(*fidelity, "service: 1s, clients: {timeout: 1h}, vms: {initial: 2}",
                    "load: {steps: {0s: 20, 20s: 0}}\nevaluate: {duration: 5m}\n"
                    "policies: {p: {model: schedule, vms: {30s: 1}}}\n");
        assert_close(result(database, "served_ops"), result(database, "offered_ops"), 1e-9);
        assert_close(step_at(database, 100, "served_rate"), 2, 0.1);
    }
}

static void without_workers_requests_wait_and_the_load_is_still_reported(void **state)
{
    for (int i = 0; i < 4; i++) {
        const char *database =
            run_web(fidelities[i % 2], "vms: {initial: 0, min: 0}, clients: {timeout: 30s}",
                    formatted("load: {constant: 200}\nevaluate: {duration: 5m}\n"
                              "monitor: {kind: %s}\npolicies: {p: {model: static}}\n",
                              i < 2 ? "scrape" : "ganglia"));
        assert_close(seen(database, 60, 300, "incoming_load"), 200, 0.02);
        assert_close(seen(database, 60, 300, "backlog"), 200 * 30, 0.02);
        assert_close(seen(database, 60, 300, "concurrency"), 200 * 30, 0.02);
        assert_near(seen(database, 0, 300, "%_CPU_usage"), 0, 0);
        assert_near(seen(database, 0, 300, "cpu_idle"), 0, 0);
        assert_near(result(database, "vm_hours"), 0, 0);
        assert_near(result(database, "slo_violation"), 1, 0);
        assert_close(result(database, "slo_latency_ms"), 200, 1e-6);
        assert_near(result(database, "unattended"), 1, 1e-9);
    }
}

/* M/M/1 at 80% load holds 4 requests, of which 3.2 wait. */
static void backlog_and_concurrency_are_those_of_theory(void **state)
{
    EACH_FIDELITY (fidelity) {
        for (int shared = 0; shared < 2; shared++) {
            const char *database =
                run_web(*fidelity,
                        formatted("vms: {initial: 1}, routing: %s", shared ? "shared" : "random"),
                        "load: {constant: 40}\nevaluate: {duration: 10h}\n"
                        "policies: {p: {model: static}}\n");
            assert_close(seen(database, 600, 36000, "concurrency"), 4, 0.05);
            assert_close(seen(database, 600, 36000, "backlog"), 3.2, 0.1);
        }
    }
}

/* The backlog rises to 3,000 in 60 s, and drains in 60 s more. */
static void concurrency_follows_a_backlog(void **state)
{
    EACH_FIDELITY (fidelity) {
        for (int shared = 0; shared < 2; shared++) {
            const char *database =
                run_web(*fidelity,
                        formatted("vms: {initial: 1}, clients: {timeout: 1h}, service: 20ms, "
                                  "routing: %s",
                                  shared ? "shared" : "random"),
                        "load: {steps: {0s: 100, 1m: 0}}\nevaluate: {duration: 3m}\n"
                        "policies: {p: {model: static}}\n");
            assert_close(seen(database, 60, 60, "concurrency"), 2750, 0.08);
            assert_close(seen(database, 90, 90, "concurrency"), 1750, 0.12);
            assert_near(seen(database, 140, 180, "concurrency"), 0, 0);
        }
    }
}

static void kpa_and_keda_go_to_zero_and_back(void **state)
{
    for (int i = 0; i < 4; i++) {
        const char *database =
            run_web(fidelities[i % 2], "vms: {initial: 0, min: 0, max: 20}",
                    formatted("load: {steps: {0s: 0, 5m: 200, 20m: 0, 40m: 200}}\n"
                              "evaluate: {duration: 1h}\npolicies: {p: {model: %s}}\n",
                              i < 2 ? "kpa" : "keda"));
        assert_near(step_at(database, 290, "vms"), 0, 0);
        assert_true(step_at(database, 400, "serving_vms") > 0);
        assert_near(step_at(database, 2390, "vms"), 0, 0);
        assert_true(step_at(database, 2500, "serving_vms") > 0);
        assert_true(result(database, "unattended") < 0.1);
    }
}

/* The load takes 4 workers. */
static void the_default_reward_prefers_the_least_size_that_meets_the_objective(void **state)
{
    const char *database = run_web("fluid", "vms: {min: 0}",
                                   "load: {constant: 200}\nevaluate: {duration: 10m}\npolicies: "
                                   "{none: {model: static, vms: 0},"
                                   " few: {model: static, vms: 3}, enough: {model: static, vms: "
                                   "6}, many: {model: static, vms: "
                                   "900}}\n");
    assert_string_equal(query_text(database, "SELECT policy FROM results ORDER BY reward DESC"),
                        "enough");
    assert_close(query_number(database, "SELECT max(reward) FROM results"), -6, 1e-9);
    database = run_web(
        "fluid", "cpus: 3, vms: {initial: 2}",
        "load: {constant: 200}\nevaluate: {duration: 10m}\npolicies: {p: {model: static}}\n");
    assert_close(result(database, "reward"), -6, 1e-9);
    database = run_web("fluid", "vms: {initial: 6}",
                       "load: {constant: 200}\nevaluate: {duration: 10m}\n"
                       "control: {reward: paid_VMs}\npolicies: {p: {model: static}}\n");
    assert_close(result(database, "reward"), 6, 1e-9);
}

static void a_profile_and_a_study_change_only_the_control_keys_that_they_give(void **state)
{
    write_file("mine.yaml", "profile: web\ncontrol: {interval: 30s}\n");
    const char *database = run_study(
        "replications: 1\nload: {constant: 20}\ncluster: {profile: mine.yaml}\n"
        "control: {reward: null}\nevaluate: {duration: 2m}\npolicies: {p: {model: static}}\n");
    assert_close(result(database, "reward"), -10, 1e-9);
    assert_near(query_number(database, "SELECT count(*) FROM steps"), 4, 0);
}

/* The load takes 4 workers, and 10 leave no backlog. */
static void keda_keeps_a_busy_service_running(void **state)
{
    static const char *const routings[] = {"least_connections", "shared"};
    for (int i = 0; i < 4; i++) {
        const char *database =
            run_web(fidelities[i % 2], formatted("routing: %s, vms: {min: 0}", routings[i / 2]),
                    "load: {constant: 200}\nevaluate: {duration: 1h}\n"
                    "policies: {p: {model: keda}}\n");
        assert_near(result(database, "slo_violation"), 0, 0);
        assert_near(result(database, "vm_hours"), 8, 2);
    }
}

static void a_rule_that_stays_at_zero_is_named(void **state)
{
    const char *database = run_web("fluid", "vms: {initial: 0, min: 0}",
                                   "load: {constant: 100}\nevaluate: {duration: 1h}\n"
                                   "policies: {stuck: {model: hpa}, woken: {model: kpa}}\n");
    Finished compared = tirasim("compare", database);
    const char *text = formatted("%s%s", compared.out, compared.err);
    assert_contains(text, "no worker was serving or ordered under stuck (100%).");
}

/* The second worker serves from 70 s and the third from 80 s, so the pause ends at 110 s. */
static void a_change_of_workers_stops_them_all(void **state)
{
    EACH_FIDELITY (fidelity) {
        const char *database =
            run_web(*fidelity,
                    "routing: shared, restart: 30s, vms: {initial: 1}, clients: {timeout: 1h}, "
                    "cpu_use: {idle: 7}, warm_up: {slowdown: 0.5, time: 1d}",
                    "load: {constant: 40}\nevaluate: {duration: 10m}\n"
                    "monitor: {scrape: 1s, window: 5s}\n"
                    "control: {interval: 10s, wait_for_actions: false}\n"
                    "policies: {p: {model: schedule, vms: {60s: 2, 70s: 3}}}\n");
        assert_true(step_at(database, 70, "served_rate") > 30);
        for (int time_s = 80; time_s <= 110; time_s += 10)
            assert_near(step_at(database, time_s, "served_rate"), 0, 1e-9);
        assert_near(step_at(database, 100, "serving_vms"), 3, 0);
        assert_near(seen(database, 90, 110, "%_CPU_usage"), 7, 1e-6);
        assert_close(seen(database, 110, 110, "backlog"), 40 * 40, 0.1);
        assert_close(step_at(database, 120, "served_rate"), 3 * 25, 0.12);
        assert_near(result(database, "dropped_ops"), 0, 1e-6);
    }
}

/* It asks for 2.5 CPUs at every decision, the first of which comes after a minute. */
#define RESIZER                                                                                    \
    "policies: {p: {model: Q-learning, parameters: {number_of_VMs: {limits: [0, 5, 9]}},\n"        \
    "  initial_qvalues: 0, discount: 0, learning_rate: 0.1, actions: {set_cpus: [2.5]}}}\n"        \
    "load: {constant: 200}\nevaluate: {duration: 10m}\ncontrol: {interval: 1m}\n"

static void set_cpus_changes_capacity_and_cost_at_once(void **state)
{
    for (int i = 0; i < 4; i++) {
        double cpus = i < 2 ? 0.5 : 1;
        const char *database =
            run_web(fidelities[i % 2],
                    formatted("cpus: %g, vms: {initial: 1}, service: 20ms, routing: random", cpus),
                    RESIZER);
        assert_close(step_at(database, 60, "served_rate"), 50 * cpus, 0.01);
        assert_close(step_at(database, 180, "served_rate"), 125, 0.01);
        assert_near(seen(database, 120, 600, "number_of_CPUs"), 2.5, 0);
        assert_close(seen(database, 180, 600, "%_CPU_usage"), 100, 0.01);
        assert_close(result(database, "cpu_hours"), (cpus + 9 * 2.5) / 60, 1e-9);
        assert_close(result(database, "cost"), result(database, "cpu_hours") / cpus, 1e-9);
        assert_near(result(database, "actions"), 1, 0);
    }
}

static void a_container_has_whole_cpus_and_set_cpus_stays_within_them(void **state)
{
    const char *database =
        run_web("fluid", "cpus: 1.2, vms: {initial: 8}",
                RESIZER "yarn: {nodes: {count: 1, memory_mb: 65536, vcores: 6}, properties: "
                        "{resource-calculator: DominantResourceCalculator}}\n");
    assert_near(step_at(database, 600, "serving_vms"), 3, 0);
    assert_near(seen(database, 120, 600, "number_of_CPUs"), 2, 0);
}

/* They send once, too early for the scraped rate to show it, and then only wait. */
static void rules_on_the_load_wake_for_users_who_wait(void **state)
{
    const char *database = run_web(
        "auto", "vms: {initial: 0, min: 0}, clients: {think: 1s}",
        "load: {constant: 20, unit: users}\ncontrol: {interval: 1m}\nevaluate: {duration: 20m}\n"
        "policies: {react: {model: react}, forecast: {model: holt_winters}}\n");
    assert_near(query_number(database, "SELECT min(serving_vms) FROM steps WHERE time_s >= 600"), 1,
                0);
}

/* By the response time law, N = X (R + Z). */
static void users_wait_for_their_answers(void **state)
{
    const char *database = run_web("auto", "vms: {initial: 1}, clients: {think: 1s}",
                                   "load: {constant: 100, unit: users}\n"
                                   "evaluate: {duration: 1h}\npolicies: {p: {model: static}}\n");
    assert_close(result(database, "served_ops"), 50 * 3600, 0.02);
    assert_close(result(database, "mean_latency_ms"), 1000, 0.05);
    assert_near(result(database, "dropped_ops"), 0, 0);
    assert_near(seen(database, 0, 3600, "users"), 100, 0);
    assert_close(seen(database, 600, 3600, "incoming_load"), 50, 0.02);
    assert_close(seen(database, 600, 3600, "concurrency"), 50, 0.05);
    assert_near(result(database, "most_needed_vms"), 2, 0);
}

static void users_without_a_worker_miss_the_objective(void **state)
{
    const char *database = run_web("auto", "vms: {initial: 0, min: 0}",
                                   "load: {constant: 100, unit: users}\n"
                                   "evaluate: {duration: 1h}\npolicies: {p: {model: static}}\n");
    assert_near(result(database, "slo_violation"), 1, 0);
    assert_near(seen(database, 0, 3600, "slo_missed"), 1, 0);
    assert_near(result(database, "late"), 1, 1e-3);
}

static Finished dry_run(const char *rest)
{
    const char *study =
        formatted("evaluate: {duration: 1h}\npolicies: {p: {model: static}}\n%s", rest);
    return tirasim("run", write_file(fresh_name(".yaml"), study), "--dry-run");
}

static void users_are_simulated_singly_within_the_limit_on_requests(void **state)
{
    const char *study = "load: {constant: 1000, unit: users}\ncluster: {%s}\n";
    assert_contains(output_of(dry_run(formatted(study, "clients: {think: 1s}"))), "request");
    assert_contains(refusal_of(dry_run(formatted(study, "fidelity: fluid"))), "load.unit: users");
    assert_contains(refusal_of(dry_run(formatted(study, "clients: {threads: 5}"))),
                    "load.unit: users");
    assert_contains(dry_run(formatted(study, "profile: web, clients: {timeout: 1s}")).err,
                    "no effect in a closed loop of users");
    assert_contains(refusal_of(dry_run(formatted(study, "profile: web, service: 0.001ms"))),
                    "the limit is 10^12");
}

/* A count of 100 a second over 45 s has a standard deviation of 1.49 a second. */
static void the_scraped_load_lags_and_scatters_as_a_count_does(void **state)
{
    EACH_FIDELITY (fidelity) {
        const char *database =
            run_web(*fidelity, "vms: {initial: 20}",
                    "load: {steps: {0s: 100, 10h: 600}}\nevaluate: {duration: 11h}\n"
                    "control: {interval: 1m}\n"
                    "policies: {p: {model: static}, often: {model: static, interval: 30s}}\n");
        const char *load = "json_extract(observation, '$.incoming_load')";
        assert_close(
            query_number(database, formatted("SELECT avg((%s - 100) * (%s - 100)) FROM steps WHERE "
                                             "policy = 'p' AND time_s <= 36000",
                                             load, load)),
            100.0 / 45, 0.2);
        assert_true(
            query_number(database, formatted("SELECT max(spread) FROM (SELECT max(%s) - min(%s) AS "
                                             "spread FROM steps WHERE time_s > 60 GROUP BY time_s)",
                                             load, load)) < 1e-6);
        assert_close(seen(database, 36060, 36060, "incoming_load"), 600, 0.03);
        assert_close(seen(database, 0, 36000, "%_CPU_usage"), 10, 0.01);
        assert_true(isnan(seen(database, 0, 36000, "mem_free")));
    }
}

static void a_study_changes_or_replaces_the_monitor_of_its_profile(void **state)
{
    const char *study = "load: {constant: 1}\ncluster: {profile: web}\nmonitor: %s\n";
    output_of(dry_run(formatted(study, "{window: 2m}")));
    output_of(dry_run(formatted(study, "{kind: ganglia, loss: 0}")));
    assert_contains(refusal_of(dry_run(formatted(study, "{loss: 0}"))),
                    "'loss' needs 'kind: ganglia', and this monitor is 'scrape'");
    assert_contains(refusal_of(dry_run(formatted(study, "{scrape: 45s}"))), ".yaml:5:");
    assert_contains(refusal_of(dry_run(formatted(study, "{scrape: 45s}"))), "2 to 1000 times");
}

/* Each of n workers under random routing is an M/M/1 queue, whose latency is exponential with a
 * rate of 50 - load / n. Its 95th percentile is within 200 ms from 8 workers on, and its mean
 * from 6. */
static void percentiles_are_those_of_theory(void **state)
{
    EACH_FIDELITY (fidelity) {
        const char *study =
            "load: {constant: 250}\nevaluate: {duration: 2h}\n"
            "control: {interval: 10m, reward: slo_missed, slo: {latency: 200ms%s}}\n"
            "policies: {p: {model: static}}\n";
        const char *cluster = "routing: random, vms: {initial: 7}";
        const char *tail = run_web(*fidelity, cluster, formatted(study, ", percentile: 95"));
        const char *mean = run_web(*fidelity, cluster, formatted(study, ""));
        double rate = 50 - 250.0 / 7;
        assert_close(result(tail, "p50_latency_ms"), 1e3 * log(2) / rate, 0.03);
        assert_close(result(tail, "p95_latency_ms"), 1e3 * log(20) / rate, 0.03);
        assert_close(result(mean, "late"), exp(-0.2 * rate), 0.05);
        const char *at_p99 = formatted(
            "load: {constant: 250}\nevaluate: {duration: 2h}\n"
            "control: {interval: 10m, slo: {latency: %.6fms}}\npolicies: {p: {model: static}}\n",
            result(mean, "p99_latency_ms"));
        assert_close(result(run_web(*fidelity, cluster, at_p99), "late"), 0.01, 1e-3);
        assert_close(seen(mean, 0, 7200, "tail_latency"), 1e3 * log(20) / rate, 0.08);
        assert_near(result(mean, "slo_violation"), 0, 0);
        assert_true(result(tail, "slo_violation") > 0.9);
        assert_close(result(tail, "reward"), result(tail, "slo_violation"), 1e-9);
        assert_near(result(mean, "most_needed_vms"), 6, 0);
        assert_near(result(tail, "most_needed_vms"), 8, 0);
        assert_near(result(tail, "slo_percentile"), 95, 0);
    }
}

static void unequal_workers_report_their_tail_on_request(void **state)
{
    const char *study = "load: {constant: 100}\nevaluate: {duration: 10m}\n"
                        "control: {reward: %s}\npolicies: {p: {model: static}}\n";
    const char *unasked = run_web("fluid", "speed_spread: 0.05", formatted(study, "paid_VMs"));
    const char *asked = run_web("fluid", "speed_spread: 0.05", formatted(study, "tail_latency"));
    assert_true(isnan(seen(unasked, 0, 600, "tail_latency")));
    assert_close(result(asked, "reward"), result(asked, "p95_latency_ms"), 0.01);
}

static void the_starter_study_runs(void **state)
{
    output_of(tirasim("init", "web.yaml", "--profile", "web"));
    Finished run = tirasim("run", "web.yaml", "--set", "replications=1");
    assert_contains(output_of(run), "kpa");
    assert_contains(refusal_of(tirasim("init", "other.yaml", "--profile", "webs")), "hbase or web");
}

RUN_TESTS(TEST(stateless_workers_start_and_stop_side_by_side),
          TEST(a_removed_worker_finishes_what_it_holds),
          TEST(without_workers_requests_wait_and_the_load_is_still_reported),
          TEST(backlog_and_concurrency_are_those_of_theory), TEST(concurrency_follows_a_backlog),
          TEST(kpa_and_keda_go_to_zero_and_back), TEST(a_rule_that_stays_at_zero_is_named),
          TEST(the_default_reward_prefers_the_least_size_that_meets_the_objective),
          TEST(keda_keeps_a_busy_service_running),
          TEST(a_profile_and_a_study_change_only_the_control_keys_that_they_give),
          TEST(a_change_of_workers_stops_them_all),
          TEST(set_cpus_changes_capacity_and_cost_at_once),
          TEST(a_container_has_whole_cpus_and_set_cpus_stays_within_them),
          TEST(users_without_a_worker_miss_the_objective), TEST(users_wait_for_their_answers),
          TEST(rules_on_the_load_wake_for_users_who_wait),
          TEST(users_are_simulated_singly_within_the_limit_on_requests),
          TEST(the_scraped_load_lags_and_scatters_as_a_count_does),
          TEST(a_study_changes_or_replaces_the_monitor_of_its_profile),
          TEST(percentiles_are_those_of_theory), TEST(unequal_workers_report_their_tail_on_request),
          TEST(the_starter_study_runs))
