/* The control loop and the scores, through `tirasim run`. */
#include "tests/support/support.h"

#define IDEAL                                                                                      \
    "replications: 1\n"                                                                            \
    "cluster: {profile: ideal, vms: {initial: 2, min: 1, max: 8}, cpus: 1, boot: 150s,\n"          \
    "          service: {distribution: exponential, mean: 1ms}, clients: {timeout: 1s}}\n"

#define DAILY                                                                                      \
    "replications: 2\n"                                                                            \
    "load: {sine: {mean: 22000, amplitude: 10000, period: 6h}}\n"                                  \
    "cluster: {vms: {initial: 8, min: 4, max: 15}}\n"

#define TREE                                                                                       \
    "{model: MDP-DT, parameters: [number_of_VMs, next_load, load_one], initial_parameters: {},\n"  \
    " actions: {no_op: [0], add_VMs: [1], remove_VMs: [1]}, initial_qvalues: 0, discount: 0.5,\n"  \
    " split_error: 0.01, min_measurements: 5}"

static double result(const char *database, const char *policy, const char *column)
{
    return query_number(
        database, formatted("SELECT avg(%s) FROM results WHERE policy = '%s'", column, policy));
}

static const char *fingerprints(const char *study)
{
    return query_text(run_study(study), "SELECT group_concat(fingerprint) FROM "
                                        "(SELECT * FROM results ORDER BY policy, replication)");
}

static const char *refusal(const char *study)
{
    return refusal_of(tirasim("run", write_file("bad.yaml", study), "-o", "bad.db"));
}

static void only_evaluation_is_scored(void **state)
{
    const char *database =
        run_study(IDEAL "load: {constant: 3000}\ncontrol: {interval: 1m}\n"
                        "train: {duration: 630s}\nevaluate: {duration: 20m}\n"
                        "policies: {p: {model: schedule, vms: {evaluate+10m: 4}}}");
    assert_near(result(database, "p", "offered_ops"), 3000 * 1200, 1e-3);
    assert_near(result(database, "p", "vm_hours"), (2 * 600 + 4 * 600) / 3600.0, 1e-9);
    assert_near(result(database, "p", "actions"), 1, 0);
    /* Short of capacity until the VMs serve, 750 s in: twelve whole windows and part of the next.
     */
    assert_near(result(database, "p", "slo_violation"), 13.0 / 20, 1e-9);
    assert_near(result(database, "p", "under_timeshare"), 750.0 / 1200, 1e-9);
    assert_near(result(database, "p", "reward"),
                result(database, "p", "served_ops") / 1200 - 800 * 3, 1e-6);
    assert_near(query_number(database, "SELECT count(*) FROM steps WHERE phase = 'train'"), 11, 0);
    assert_string_equal(query_text(database, "SELECT action FROM steps WHERE time_s = 1230"),
                        "[\"add_VMs\", 2]");
}

static void the_next_window_waits_for_the_action(void **state)
{
    static const char study[] =
        IDEAL "load: {constant: 9000}\nevaluate: {duration: 10m}\n"
              "control: {interval: 1m, wait_for_actions: %s}\n"
              "policies: {p: {model: threshold, metric: incoming_load, above: 1, below: 0}}";
    static const char sql[] = "SELECT vms FROM steps WHERE time_s = 300";
    /* Decisions at 60 and 60 + 150 + 60 s, against one every minute. */
    assert_near(query_number(run_study(formatted(study, "true")), sql), 4, 0);
    assert_near(query_number(run_study(formatted(study, "false")), sql), 6, 0);
}

static void recording_changes_nothing(void **state)
{
    static const char study[] =
        DAILY "record: %s\ntrain: {duration: 2d}\nevaluate: {duration: 6h}\n"
              "control: {reward: total_throughput - 800 * number_of_VMs - 10 * load_five}\n"
              "policies: {tree: " TREE ", cpu: {model: threshold}, seer: {model: clairvoyant}}";
    assert_string_equal(fingerprints(formatted(study, "all")),
                        fingerprints(formatted(study, "none")));
}

/* Everything at once: preemption, faults, outages, resizing, and a reward that reads Ganglia. */
static const char *run_eventful(const char *fidelity, const char *record, int noise)
{
    return run_study(formatted(
        "replications: 1\nrecord: %s\n"
        "load: {sine: {mean: 250, amplitude: 180, period: 20m}, workload: A}\n"
        "cluster: {fidelity: %s, service: {mean: 10ms}, vms: {initial: 12, min: 3, max: 16},\n"
        "  flavors: [{cpus: 1, ram_mb: 1024}, {cpus: 2, ram_mb: 2048}], resize: 20s,\n"
        "  faults: {crash_every: 2h, failed_boots: 0.2, slow_every: 1h}}\n"
        "monitor: {noise: %d, outages: [{every: 10m, duration: 2m}]}\n"
        "yarn: {nodes: {count: 2, memory_mb: 8192, vcores: 16}, queue: a,\n"
        "  properties: {root.queues: 'a,b', root.a.capacity: 40, root.b.capacity: 60,\n"
        "    root.a.user-limit-factor: -1, yarn.resourcemanager.scheduler.monitor.enable: true},\n"
        "  jobs: [{type: TENSORFLOW, queue: b, submit: 10m, duration: 10m,\n"
        "          am: {memory_mb: 1024}, worker: {count: 6, memory_mb: 1024}}]}\n"
        "control: {interval: 1m, reward: total_throughput - 9 * load_one - queued_VMs}\n"
        "train: {duration: 630s, epsilon: 1}\nevaluate: {duration: 20m}\n"
        "policies: {fixed: {model: static}, restless: {model: static, interval: 7s},\n"
        "  seer: {model: clairvoyant}, hpa: {model: hpa},\n"
        "  tree: {model: MDP-DT, parameters: [load_one], initial_qvalues: 0, discount: 0.5,\n"
        "         split_error: 0.01, min_measurements: 5,\n"
        "         actions: {no_op: [0], resize_VMs: [-1, 1], add_VMs: [1]}}}",
        record, fidelity, noise));
}

static const char *fingerprints_where(const char *database, const char *condition)
{
    return query_text(
        database, formatted("SELECT group_concat(fingerprint) FROM results WHERE %s", condition));
}

static void watching_changes_nothing_in_an_eventful_world(void **state)
{
    static const char blind[] = "policy IN ('fixed', 'seer')";
    static const struct {
        const char *fidelity;
        double slack; /* where a slice ends, the backlog of single requests is an estimate */
    } cases[] = {{"fluid", 1e-9}, {"request, clients: {threads: 0}", 1e-3}, {"request", 1e-3}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *plain = run_eventful(cases[i].fidelity, "none", 1);
        const char *recorded = run_eventful(cases[i].fidelity, "all", 1);
        const char *noisy = run_eventful(cases[i].fidelity, "none", 9);
        assert_true(query_number(recorded, "SELECT min(vms) FROM steps WHERE policy = 'fixed'") <
                    11);
        assert_string_equal(fingerprints_where(recorded, "1"), fingerprints_where(plain, "1"));
        assert_string_equal(fingerprints_where(noisy, blind), fingerprints_where(plain, blind));
        assert_close(result(plain, "restless", "reward"), result(plain, "fixed", "reward"),
                     cases[i].slack);
        assert_near(result(plain, "tree", "offered_ops"), result(plain, "hpa", "offered_ops"),
                    1e-6);
    }
}

static void noise_reaches_engines_and_not_scores(void **state)
{
    static const char study[] = DAILY "evaluate: {duration: 12h}\nmonitor: {noise: %d}\n"
                                      "control: {reward: total_throughput - 50 * %%_CPU_usage}\n"
                                      "policies: {fixed: {model: static}, cpu: {model: threshold}}";
    const char *quiet = run_study(formatted(study, 0)), *noisy = run_study(formatted(study, 10));
    assert_near(result(noisy, "fixed", "reward"), result(quiet, "fixed", "reward"), 0);
    assert_true(result(noisy, "cpu", "reward") != result(quiet, "cpu", "reward"));
    assert_near(query_number(quiet,
                             "SELECT max(abs(json_extract(observation, '$.total_throughput') - "
                             "served_rate)) FROM steps WHERE policy = 'fixed'"),
                0, 1e-6);
    assert_near(query_number(quiet, "SELECT count(*) FROM json_each((SELECT observation FROM "
                                    "steps LIMIT 1))"),
                44 + 9, 0);
}

static void a_policys_interval_does_not_move_the_common_clock(void **state)
{
    const char *database =
        run_study(DAILY "evaluate: {duration: 6h}\n"
                        "policies: {slow: {model: static}, quick: {model: static, interval: 7s}}");
    assert_close(result(database, "quick", "reward"), result(database, "slow", "reward"), 1e-4);
    assert_near(query_number(database, "SELECT count(*) FROM steps WHERE policy = 'quick'"), 72, 0);
}

static void training_may_have_its_own_load(void **state)
{
    write_file("hour.csv", "time_s,ops_per_s\n0,100\n1800,300\n");
    const char *database = run_study(IDEAL "load: {trace: hour.csv}\n"
                                           "train: {duration: 2h, load: {constant: 900}}\n"
                                           "policies: {p: {model: static}}");
    assert_near(result(database, "p", "offered_ops"), 1800 * 400, 1e-3);
    assert_near(query_number(database, "SELECT min(offered_rate) FROM steps WHERE phase = 'train'"),
                900, 1e-9);
}

/* The load of hour h is 100 (h + 1) ops/s. */
static const char *offered_by_point(const char *keys)
{
    write_file("ramp.csv", "time_s,ops_per_s\n0,100\n3600,200\n7200,300\n10800,400\n14400,500\n");
    const char *database = run_study(formatted(
        IDEAL "load: {trace: ramp.csv}\nrecord: all\npolicies: {p: {model: static}}\n%s", keys));
    return query_text(database, "SELECT group_concat(CAST(round(offered_ops / 3600) AS INTEGER) || "
                                "' after ' || (SELECT CAST(round(offered_rate) AS INTEGER) FROM "
                                "steps WHERE run = results.run LIMIT 1), ', ') FROM results");
}

static void points_are_scored_on_the_same_stretch_of_their_load(void **state)
{
    assert_string_equal(offered_by_point("sweep: {train.duration: [1h, 3h, 2h]}"),
                        "900 after 300, 900 after 100, 900 after 200");
    assert_string_equal(
        offered_by_point("train: {steps: 12}\nsweep: {control.interval: [5m, 10m]}"),
        "1200 after 200, 1200 after 100");
    assert_string_equal(offered_by_point("evaluate: {from: 4h}\nsweep: {train.duration: [0s, 2h]}"),
                        "500 after 500, 500 after 300");
    assert_string_equal(offered_by_point("cases: {a: {train.duration: 3h}, b: {},\n"
                                         "  own: {train: {duration: 1h, load: {constant: 7}}},\n"
                                         "  other: {train.duration: 1h, load.peak: 1000}}"),
                        "900 after 100, 900 after 400, 900 after 7, 2800 after 200");
    assert_contains(refusal("load: {trace: ramp.csv}\npolicies: {p: {model: static}}\n"
                            "train: {duration: 2h}\nevaluate: {from: 1h}"),
                    "bad.yaml:4: evaluate.from is 1h, which leaves no room");
}

static const char *run_with_objective(const char *load, const char *slo)
{
    return run_study(formatted(IDEAL "load: {constant: %s}\nevaluate: {duration: 6h}\n"
                                     "control: {interval: 1m, slo: %s}\n"
                                     "policies: {p: {model: static}}",
                               load, slo));
}

/* Two M/M/1 nodes of 1 ms take 1 ms when idle, 5 ms at 80% load and 20 ms at 95%. */
static void the_default_objective_is_ten_times_the_idle_latency(void **state)
{
    const char *busy = run_with_objective("1900", "{}");
    assert_near(result(busy, "p", "slo_latency_ms"), 10, 1e-6);
    assert_near(result(busy, "p", "slo_violation"), 1, 0.02);
    assert_near(result(busy, "p", "most_needed_vms"), 3, 0);
    assert_near(result(run_with_objective("1600", "{}"), "p", "slo_violation"), 0, 0);
    const char *lenient = run_with_objective("1900", "{latency: none}");
    assert_near(result(lenient, "p", "slo_violation"), 0, 0);
    assert_true(isnan(result(lenient, "p", "slo_latency_ms")));
    assert_contains(refusal("load: {constant: 1}\ncontrol: {slo: {latency: off}}\n"
                            "policies: {p: {model: static}}"),
                    "not 'off'; for no limit, write 'none'");
}

/* One request in 60 is over 1%, and one is in service at the end of four windows in ten. */
static void a_request_in_service_does_not_miss_the_objective(void **state)
{
    const char *database = run_study(
        "replications: 1\nload: {constant: 1}\nevaluate: {duration: 1d}\ncontrol: {interval: 1m}\n"
        "cluster: {profile: ideal, fidelity: request, cpus: 4, service: 500ms}\n"
        "policies: {p: {model: static}}");
    assert_near(result(database, "p", "slo_violation"), 0, 0);
}

/* A CPU serves 1,000 ops/s, so the load needs four small VMs or one large. */
static void demand_is_counted_in_the_flavour_that_serves(void **state)
{
    const char *database = run_study(
        "replications: 1\nload: {constant: 3500}\ntrain: {duration: 1h}\nevaluate: {duration: 1h}\n"
        "cluster: {profile: ideal, vms: {initial: 2, max: 8}, flavors: [{cpus: 1}, {cpus: 4}]}\n"
        "policies: {fixed: {model: static}, larger: {model: Q-learning, initial_qvalues: 0,\n"
        "  parameters: {number_of_CPUs: {values: [1, 4]}}, actions: {resize_VMs: [1]},\n"
        "  discount: 0.5, learning_rate: 0.5}}");
    assert_near(result(database, "fixed", "under_accuracy"), 2, 1e-9);
    assert_near(result(database, "larger", "most_needed_vms"), 1, 0);
    assert_near(result(database, "larger", "over_accuracy"), 1, 1e-9);
}

static void frozen_engines_stop_learning(void **state)
{
    static const char study[] = DAILY "train: {duration: 3d}\nevaluate: {duration: %s, learn: %s}\n"
                                      "policies: {p: " TREE "}";
    double trained = result(run_study(formatted(study, "5m", "false")), "p", "splits");
    assert_near(result(run_study(formatted(study, "9d", "false")), "p", "splits"), trained, 0.5);
    assert_true(result(run_study(formatted(study, "9d", "true")), "p", "splits") > trained + 1);
}

/* The hottest of YCSB's keys gets 3.78% of the requests, so its node serves 1/n of the rest
 * besides. With 7 nodes of 1,000 ops/s that node is offered 1,139, which leaves 2% unserved; with
 * 8, 0.4%. */
static void demand_allows_for_hot_keys(void **state)
{
    const char *database = run_study(IDEAL "load: {constant: 6500}\nevaluate: {duration: 1h}\n"
                                           "control: {slo: {latency: none}}\n"
                                           "policies: {p: {model: static}}\n"
                                           "cases: {even: {}, hot: {load.workload: C}}");
    assert_string_equal(query_text(database, "SELECT group_concat(most_needed_vms) FROM results"),
                        "7,8");
}

static void what_is_constant_is_reported_as_constant(void **state)
{
    const char *database = run_study(
        "replications: 1\nload: {constant: 20000.1, read_fraction: 0.95}\nevaluate: {duration: "
        "1d}\n"
        "cluster: {faults: {slow_every: 1h}}\ncontrol: {reward: incoming_load == 20000.1}\n"
        "policies: {p: {model: hpa}}");
    assert_near(result(database, "p", "reward"), 1, 1e-12);
    assert_string_equal(
        query_text(database,
                   "SELECT group_concat(DISTINCT json_extract(observation, '$.next_load', "
                   "'$.\"%_read_throughput\"', '$.mem_total')) FROM steps"),
        "[20000.1,0.95,1017876]");
}

/* Two VMs boot for 150 s of the hour, and neither end of the window shows them. */
static void the_truth_is_a_mean_over_the_window(void **state)
{
    const char *database = run_study(IDEAL "load: {constant: 10}\nevaluate: {duration: 1h}\n"
                                           "control: {interval: 1h, reward: booting_VMs}\n"
                                           "policies: {p: {model: schedule, vms: {10m: 4}}}");
    assert_near(result(database, "p", "reward"), 2 * 150 / 3600.0, 1e-12);
}

static void a_reward_that_is_no_number_fails_the_run(void **state)
{
    write_file("zero.yaml", IDEAL "load: {constant: 10}\nevaluate: {duration: 1h}\n"
                                  "control: {reward: 1 / booting_VMs}\n"
                                  "policies: {p: {model: static}}");
    assert_int_equal(tirasim("run", "zero.yaml", "-o", "zero.db").status, 1);
    assert_contains(query_text("zero.db", "SELECT message FROM failures"), "control.reward is inf");
}

static void impossible_studies_are_refused(void **state)
{
#define ONE "policies: {p: {model: static}}\n"
    write_file("hour.csv", "time_s,ops_per_s\n0,100\n1800,300\n");
    assert_contains(refusal(ONE), "needs 'load', 'scenario' or 'yarn'");
    assert_contains(refusal(ONE "load: {constant: 5}"), "bad.yaml:2: this load never ends");
    assert_contains(refusal(ONE "load: {trace: hour.csv}\nevaluate: {duration: 2h}"),
                    "load.repeat");
    assert_contains(refusal(ONE "load: {trace: hour.csv}\ntrain: {duration: 1h}"), "leaves none");
    assert_contains(refusal(ONE "load: {trace: hour.csv}\ncontrol: {reward: throughput - 1}"),
                    "bad.yaml:3: control.reward: unknown metric 'throughput'");
    assert_contains(refusal(ONE "scenario: ReadLoad\nevaluate: {steps: 9}\ncluster: {cpus: 2}"),
                    "bad.yaml:4: cluster: does not apply");
    assert_contains(refusal("load: {trace: hour.csv}\npolicies: {p: {model: static, vms: 900}}"),
                    "outside the cluster's bounds");
    static const char *const rules[] = {"threshold", "hpa", "target_tracking", "step_scaling",
                                        "autopilot"};
    for (size_t i = 0; i < COUNT_OF(rules); i++)
        assert_contains(
            refusal(formatted("scenario: Complex\nevaluate: {steps: 9}\npolicies: {p: {model: %s}}",
                              rules[i])),
            "bad.yaml:3: policies.p: set '");
}

RUN_TESTS(TEST(only_evaluation_is_scored), TEST(the_next_window_waits_for_the_action),
          TEST(recording_changes_nothing), TEST(watching_changes_nothing_in_an_eventful_world),
          TEST(noise_reaches_engines_and_not_scores),
          TEST(a_policys_interval_does_not_move_the_common_clock),
          TEST(training_may_have_its_own_load), TEST(frozen_engines_stop_learning),
          TEST(points_are_scored_on_the_same_stretch_of_their_load),
          TEST(the_default_objective_is_ten_times_the_idle_latency),
          TEST(a_request_in_service_does_not_miss_the_objective),
          TEST(demand_is_counted_in_the_flavour_that_serves), TEST(demand_allows_for_hot_keys),
          TEST(what_is_constant_is_reported_as_constant), TEST(the_truth_is_a_mean_over_the_window),
          TEST(a_reward_that_is_no_number_fails_the_run), TEST(impossible_studies_are_refused))
