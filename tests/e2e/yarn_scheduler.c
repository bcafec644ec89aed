/* The scheduler's limits, order and preemption, through studies whose outcome can be worked out by
 * hand. */
#include "tests/support/yarn_study.h"

#define TEN_NODES "nodes: {count: 10, memory_mb: 10240, vcores: 10}"
#define TWO_QUEUES "root.queues: 'a,b', root.a.capacity: 25, root.b.capacity: 75"
#define POLICIES "org.apache.hadoop.yarn.server.resourcemanager.scheduler.policy."

static const char *run_trace(const char *first, const char *second, const char *properties)
{
    const char *trace = write_file(fresh_name(".json"), formatted("%s%s", first, second));
    return run_yarn(formatted(TEN_NODES ", job_trace: %s, properties: {" TWO_QUEUES ", %s}", trace,
                              properties));
}

static void the_master_limit_lets_few_applications_run_on_an_idle_cluster(void **state)
{
    static const char block[] =
        TEN_NODES ", properties: {maximum-am-resource-percent: %s}, jobs: "
                  "{am: {memory_mb: 2048}, duration: 1h, arrivals: {count: 20}}";
    const char *database = run_yarn(formatted(block, "0.1"));
    assert_near(jobs_where(database, "wait_s < 60"), 5, 0);
    assert_near(usage_at(database, "root.default", 60, "waiting_apps"), 15, 0);
    assert_near(usage_at(database, "root.default", 60, "used_mb"), 5 * 3072, 0);
    assert_near(jobs_where(database, "outcome = 'succeeded'"), 20, 0);
    assert_near(jobs_where(run_yarn(formatted(block, "0.4")), "wait_s < 60"), 20, 0);
    assert_near(jobs_where(run_yarn(formatted(block, "0")), "wait_s < 60"), 1, 0);
    assert_near(jobs_where(run_yarn(formatted(block, "-1.0")), "wait_s < 60"), 1, 0);
}

static void a_master_that_does_not_fit_is_passed_over(void **state)
{
    const char *database = run_yarn(
        TEN_NODES
        ", jobs: [{name: large, am: {memory_mb: 4096}, duration: 1h, arrivals: {count: 3}}, "
        "{name: small, submit: 1s, duration: 2h, arrivals: {count: 3}}]");
    assert_string_equal(
        query_text(database, "SELECT group_concat(job) FROM jobs WHERE wait_s < 60"),
        "large-0,large-1,small-0,small-1");
    assert_near(job_number(database, "large-2", "start_s"), 3602, 0);
    assert_near(job_number(database, "small-2", "start_s"), 3602, 0);
}

static void one_user_stops_near_the_guarantee(void **state)
{
    const char *job = sls_job("j", "a", 0, 200, 1024, 600, "");
    assert_near(usage_at(run_trace(job, "", ""), "root.a", 60, "used_mb"), 25600 + 1024, 0);
    assert_near(usage_at(run_trace(job, "", "user-limit-factor: 2"), "root.a", 60, "used_mb"),
                51200 + 1024, 0);
    assert_near(usage_at(run_trace(job, "", "user-limit-factor: -1"), "root.a", 60, "used_mb"),
                102400, 0);
    const char *capped = run_trace(job, "", "user-limit-factor: -1, root.a.maximum-capacity: 50");
    assert_near(usage_at(capped, "root.a", 60, "used_mb"), 51200, 0);
}

static void the_default_calculator_ignores_vcores(void **state)
{
    static const char block[] =
        "nodes: {count: 2, memory_mb: 16384, vcores: 4}, properties: {resource-calculator: %s}, "
        "jobs: {name: j, duration: 1m, worker: {count: 20, vcores: 4}}";
    const char *database = run_yarn(formatted(block, "DefaultResourceCalculator"));
    assert_string_equal(job_outcome(database, "j"), "succeeded");
    assert_near(usage_at(database, "root.default", 60, "used_vcores"), 21, 0);
    assert_contains(job_outcome(run_yarn(formatted(block, "DominantResourceCalculator")), "j"),
                    "failed: allocation timed out with 1 of 20");
}

static void busy_queues_share_by_their_guarantees(void **state)
{
    const char *a = sls_job("a", "a", 0, 200, 1024, 600, ""),
               *b = sls_job("b", "b", 0, 200, 1024, 600, "");
    const char *database = run_trace(a, b, "user-limit-factor: -1");
    assert_near(usage_at(database, "root.a", 60, "used_mb"), 25600, 0);
    assert_near(usage_at(database, "root.b", 60, "used_mb"), 76800, 0);
    assert_near(usage_at(database, "root.b", 60, "pending_mb"), (200 - 74) * 1024, 0);
}

static void priority_decides_between_queues_that_are_both_short(void **state)
{
    const char *trace =
        write_file("both.json", formatted("%s%s", sls_job("a", "a", 0, 200, 1024, 600, ""),
                                          sls_job("b", "b", 0, 200, 1024, 600, "")));
    static const char block[] =
        TEN_NODES ", job_trace: %s, properties: {root.queues: 'a,b,c', root.a.capacity: 25, "
                  "root.b.capacity: 25, root.c.capacity: 50, root.b.priority: 1, "
                  "user-limit-factor: -1, root.ordering-policy: %s}";
    assert_near(usage_at(run_yarn(formatted(block, trace, "utilization")), "root.b", 60, "used_mb"),
                51200, 0);
    assert_near(usage_at(run_yarn(formatted(block, trace, "priority-utilization")), "root.b", 60,
                         "used_mb"),
                76800, 0);
}

/* 98 slots serve two jobs of 98 tasks: one after the other, or side by side. */
static void a_leaf_is_served_first_come_or_fairly(void **state)
{
    static const struct {
        const char *properties;
        double first_end_s;
    } cases[] = {
        {"root.b.ordering-policy: fifo", 600},
        {"root.b.ordering-policy: fair", 1200},
        {"root.b.ordering-policy: " POLICIES "FifoOrderingPolicy", 600},
        {"root.b.ordering-policy: " POLICIES "FairOrderingPolicy", 1200},
        {"minimum-user-limit-percent: 50", 1200},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *database =
            run_trace(sls_job("first", "b", 0, 98, 1024, 600, "\"job.user\": \"ann\","),
                      sls_job("second", "b", 0, 98, 1024, 600, "\"job.user\": \"bob\","),
                      formatted("user-limit-factor: -1, %s", cases[i].properties));
        assert_near(job_number(database, "first", "end_s"), cases[i].first_end_s, 0);
        assert_near(job_number(database, "second", "end_s"), 1200, 0);
    }
}

static void priorities_count_only_up_to_the_clusters_cap(void **state)
{
    static const char block[] = "nodes: {}, properties: {yarn.cluster.max-application-priority: "
                                "%d}, jobs: [{duration: 1h}, "
                                "{name: low, submit: 1m, priority: 1, duration: 1h}, {name: high, "
                                "submit: 2m, duration: 1h}]";
    assert_near(job_number(run_yarn(formatted(block, 0)), "high", "start_s"), 7203, 0);
    assert_near(job_number(run_yarn(formatted(block, 5)), "high", "start_s"), 3602, 0);
}

static void a_job_that_can_never_start_names_its_limit(void **state)
{
    const char *database =
        run_yarn("nodes: [{count: 10, memory_mb: 6144}, {label: gpu}], properties: {" TWO_QUEUES
                 ", root.a.maximum-capacity: 5}, "
                 "jobs: [{name: capped, queue: a, duration: 1m, worker: {memory_mb: 4096}}, "
                 "{name: behind, queue: a, duration: 1m, arrivals: {count: 2}}, "
                 "{name: large, queue: b, duration: 1m, worker: {memory_mb: 8192}}]");
    assert_contains(job_outcome(database, "capped"),
                    "blocked: the maximum of root.a (maximum-capacity) is 3072 MiB");
    assert_contains(job_outcome(database, "behind-0"),
                    "behind a request for which the maximum of root.a");
    assert_contains(job_outcome(database, "behind-1"), "blocked: the master limit of root.a");
    assert_string_equal(job_outcome(database, "large"),
                        "blocked: no live node is as large as 8192 MiB");
    assert_near(query_number(database, "SELECT jobs_unfinished FROM results"), 4, 0);
    assert_true(isnan(query_number(database, "SELECT job_wait_s FROM results")));
}

static void the_comparison_names_a_blocked_job(void **state)
{
    const char *database = run_yarn("nodes: [{memory_mb: 4096}, {label: gpu}], jobs: {name: huge, "
                                    "duration: 1m, worker: {memory_mb: 8192}}");
    assert_contains(output_of(tirasim("compare", database)),
                    "Jobs blocked before they started, in all runs: 1. One is huge: no live node "
                    "is as large as 8192 MiB.");
}

/* Small tasks end one by one all over the cluster, and there are always more of them. */
static void a_large_container_does_not_starve(void **state)
{
    const char *tasks = "";
    for (int i = 0; i < 100; i++)
        tasks = formatted("%s{\"duration.ms\": %d},", tasks, 200000 + 1000 * i);
    const char *small = formatted("{\"job.queue.name\": \"a\", \"job.tasks\": [%s"
                                  "{\"count\": 5000, \"duration.ms\": 300000}]}",
                                  tasks);
    const char *database =
        run_trace(small, sls_job("large", "b", 60, 1, 8192, 60, ""), "user-limit-factor: -1");
    assert_in_range(job_number(database, "large", "start_s"), 208, 300);
}

static void capacities_follow_the_nodes(void **state)
{
    const char *database =
        run_yarn("nodes: [{count: 2}, {count: 6, join: 10m, outages: {from: 20m, until: 30m}}], "
                 "properties: {" TWO_QUEUES "}, jobs: {name: j, queue: b, duration: 1h}");
    static const int expected[][2] = {{540, 4096}, {600, 16384}, {1200, 4096}, {1800, 16384}};
    for (size_t i = 0; i < COUNT_OF(expected); i++)
        assert_near(usage_at(database, "root.a", expected[i][0], "guaranteed_mb"), expected[i][1],
                    0);
    assert_close(query_number(database, "SELECT yarn_utilization FROM results"),
                 2 * 3601.0 / (16 * 3601 + 48 * 2401), 1e-9);
}

static void labelled_requests_stay_on_their_nodes(void **state)
{
    const char *database =
        run_yarn("nodes: [{count: 4}, {label: gpu}], properties: "
                 "{root.default.accessible-node-labels.gpu.capacity: 100}, "
                 "jobs: [{name: fits, duration: 1m, worker: {count: 8, label: gpu}}, "
                 "{name: excess, submit: 5m, duration: 1m, worker: {count: 9, label: gpu}}]");
    assert_string_equal(job_outcome(database, "fits"), "succeeded");
    assert_contains(job_outcome(database, "excess"),
                    "timed out with 8 of 9 containers: the cluster is full");
    assert_near(query_number(database, "SELECT max(used_mb) FROM queue_usage WHERE label = 'gpu'"),
                8192, 0);
}

/* The round after the submission marks a container, and the fifth after that kills it. */
static void preemption_returns_a_guarantee_after_its_wait(void **state)
{
    const char *hog = sls_job("hog", "a", 0, 99, 1024, 3600, ""),
               *owner = sls_job("owner", "b", 60, 200, 1024, 3000, "");
    const char *database = run_trace(hog, owner, "user-limit-factor: -1, " PREEMPTION);
    assert_near(job_number(database, "owner", "start_s"), 63 + 15 + 18, 0);
    assert_in_range(usage_at(database, "root.a", 2400, "used_mb"), 25600,
                    28160); /* the dead zone */
    assert_near(job_number(database, "hog", "containers - preemptions"), 100, 0);
    assert_near(query_number(database, "SELECT sum(preemptions) FROM queue_usage"),
                query_number(database, "SELECT preemptions FROM results"), 0);
    const char *spared = run_trace(
        hog, owner, "user-limit-factor: -1, root.a.disable_preemption: true, " PREEMPTION);
    assert_near(job_number(spared, "owner", "start_s"), 3600, 0);
}

static void the_monitor_preempts_only_with_its_policy(void **state)
{
    const char *hog = sls_job("hog", "a", 0, 99, 1024, 3600, ""),
               *owner = sls_job("owner", "b", 60, 7, 1024, 3600, "");
    static const char properties[] =
        "user-limit-factor: -1, " PREEMPTION ", yarn.resourcemanager.scheduler.monitor.policies: "
        "'a.QueueConfigurationAutoRefreshPolicy%s'";
    const char *with = formatted(properties, ", b.ProportionalCapacityPreemptionPolicy");
    assert_near(job_number(run_trace(hog, owner, with), "hog", "preemptions"), 8, 0);
    assert_near(job_number(run_trace(hog, owner, formatted(properties, "")), "hog", "preemptions"),
                0, 0);
}

/* Two borrowers hold 20 of 40 slots each, and the owner claims 8. */
static void the_borrower_of_lower_priority_gives_back_first(void **state)
{
    write_file("borrowers.json", formatted("%s%s%s", sls_job("low", "low", 0, 19, 1024, 7200, ""),
                                           sls_job("high", "high", 0, 19, 1024, 7200, ""),
                                           sls_job("owner", "owner", 600, 7, 1024, 1800, "")));
    static const char block[] =
        "nodes: {count: 10, memory_mb: 4096}, job_trace: borrowers.json, properties: {" PREEMPTION
        ", user-limit-factor: -1, root: {queues: 'low,high,owner', low.capacity: 25, "
        "high.capacity: 25, owner.capacity: 50, high.priority: 1, ordering-policy: %s}}";
    const char *database = run_yarn(formatted(block, "priority-utilization"));
    assert_near(job_number(database, "low", "preemptions"), 8, 0);
    assert_near(job_number(database, "high", "preemptions"), 0, 0);
    assert_in_range(job_number(run_yarn(formatted(block, "utilization")), "high", "preemptions"), 4,
                    5);
}

/* Each node has 3 GiB free, so the owner's container reserves one and waits for it to drain. */
static void nothing_is_preempted_for_a_reserved_container(void **state)
{
    const char *database =
        run_trace(sls_job("hog", "a", 0, 10, 7168, 1800, ""),
                  sls_job("owner", "b", 60, 1, 8192, 60, ""), "user-limit-factor: -1, " PREEMPTION);
    assert_near(job_number(database, "hog", "preemptions"), 0, 0);
    assert_near(job_number(database, "owner", "start_s"), 1800, 0);
    assert_near(usage_at(database, "root.b", 600, "used_mb"), 1024 + 8192, 0);
    assert_near(usage_at(database, "root.b", 600, "pending_mb"), 8192, 0);
}

/* The hog's eleventh task reserves a node. Nothing of its size fits in a round's 5 GiB, so no task
 * is killed, but the reservation goes and the owner gets that node's spare room too. */
static void a_reservation_beyond_the_rounds_budget_is_dropped(void **state)
{
    const char *database = run_trace(
        sls_job("hog", "a", 0, 11, 7168, 1800, ""), sls_job("owner", "b", 60, 40, 1024, 1800, ""),
        "user-limit-factor: -1, " PREEMPTION
        ", yarn.resourcemanager.monitor.capacity.preemption.total_preemption_per_round: 0.05");
    const int running = 1024 + 10 * 7168;
    assert_near(usage_at(database, "root.a", 0, "used_mb"), running + 7168, 0);
    assert_near(usage_at(database, "root.a", 600, "used_mb"), running, 0);
    assert_near(usage_at(database, "root.b", 600, "used_mb"), 102400 - running, 0);
    assert_near(job_number(database, "hog", "preemptions"), 0, 0);
}

/* Queue b can use nothing that is freed for it, so the same task is killed for ever. */
static void endless_preemption_ends_the_run(void **state)
{
    write_file("circle.json", formatted("%s%s", sls_job("victim", "a", 0, 2, 3072, 600, ""),
                                        sls_job("large", "b", 1, 9, 8192, 600, "")));
    const char *database = run_yarn(
        "nodes: [{count: 8, memory_mb: 4096}, {label: gpu}], job_trace: circle.json, properties: "
        "{" PREEMPTION
        ", root.queues: 'a,b', root.a.capacity: 2, root.b.capacity: 98, user-limit-factor: -1}");
    assert_contains(job_outcome(database, "large"), "blocked: no live node");
    assert_contains(job_outcome(database, "victim"), "blocked: ");
    assert_true(job_number(database, "victim", "preemptions") > 100);
}

static const char service_study[] =
    "{replications: 1, load: {constant: 100}, control: {interval: 1m}, train: {duration: 10m}, "
    "evaluate: {duration: 30m}, policies: {fixed: {model: static}}, "
    "cluster: {profile: ideal, ram_mb: 4096, cpus: 1, boot: 30s, vms: {initial: 6, min: 1, max: "
    "9}}, "
    "yarn: {%s}}";

static double step_at(const char *database, int time_s, const char *expression)
{
    return query_number(database,
                        formatted("SELECT %s FROM steps WHERE time_s = %d", expression, time_s));
}

static void vms_come_before_jobs_and_return_with_their_nodes(void **state)
{
    const char *database = run_study(formatted(
        service_study, "nodes: [{count: 2}, {outages: {from: evaluate+5m, until: evaluate+15m}}], "
                       "jobs: {name: j, duration: 1m}"));
    assert_near(step_at(database, 60, "serving_vms"), 6, 0);
    assert_near(step_at(database, 1200, "serving_vms"), 4, 0);
    assert_near(step_at(database, 1200, "json_extract(observation, '$.queued_VMs')"), 2, 0);
    assert_near(step_at(database, 1560, "serving_vms"), 6, 0);
    assert_contains(job_outcome(database, "j"), "waiting: the cluster is full");
}

/* Ordered while no node is up, a VM of 4096 MiB is rounded to 6000, which no node could hold. */
static void vms_are_rounded_for_the_nodes_that_return(void **state)
{
    const char *database = run_study(formatted(
        service_study, "nodes: {count: 9, memory_mb: 5000, outages: {from: 12m, until: 15m}}, "
                       "properties: {yarn.scheduler.minimum-allocation-mb: 3000}"));
    assert_near(step_at(database, 1200, "serving_vms"), 6, 0);
    assert_near(usage_at(database, "root.default", 1200, "used_mb"), 6 * 5000, 0);
}

static void headroom_counts_the_containers_that_would_fit(void **state)
{
    static const struct {
        const char *properties;
        int vms;
    } cases[] = {
        {"", 16 - 6},
        {"yarn.scheduler.minimum-allocation-mb: 8192", 8 - 6},
        {"resource-calculator: DominantResourceCalculator", 9 - 6},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *block = formatted("nodes: {memory_mb: 65536, vcores: 9}, properties: {%s}",
                                      cases[i].properties);
        assert_near(step_at(run_study(formatted(service_study, block)), 1200,
                            "json_extract(observation, '$.queue_headroom_VMs')"),
                    cases[i].vms, 0);
    }
}

static void setting_a_property_keeps_those_whose_names_begin_alike(void **state)
{
    const char *study =
        write_file("alike.yaml",
                   "{replications: 1, yarn: {nodes: [{}, {label: red}, {label: blue}], properties: "
                   "{root: {default: {accessible-node-labels: red, state: STOPPED}}}, jobs: ["
                   "{name: red, duration: 1m, worker: {label: red}}, "
                   "{name: blue, duration: 1m, worker: {label: blue}}]}}");
    output_of(tirasim("run", study, "-o", "alike.db", "--set",
                      "yarn.properties.root.default.accessible-node-labels.red.capacity=100",
                      "--set", "yarn.properties.root.default.state=null"));
    assert_string_equal(job_outcome("alike.db", "red"), "succeeded");
    assert_contains(job_outcome("alike.db", "blue"), "may not use the label 'blue'");
}

static void users_past_their_limit_return_as_it_rises(void **state)
{
    const char *others = "";
    for (int user = 0; user < 4; user++)
        others = formatted("%s%s", others,
                           sls_job(formatted("short%d", user), "b", 0, 30, 1024, 100,
                                   formatted("\"job.user\": \"u%d\",", user)));
    const char *database = run_trace(others, sls_job("long", "b", 0, 70, 1024, 1000, ""),
                                     "minimum-user-limit-percent: 20, maximum-am-resource-percent: "
                                     "1, root.b.maximum-capacity: 75");
    /* Five users get 15 slots each, so the short jobs take three turns and the long one then has
     * the queue. */
    assert_near(jobs_where(database, "job LIKE 'short%' AND end_s <= 300"), 4, 0);
    assert_near(usage_at(database, "root.b", 360, "used_mb"), 71 * 1024, 0);
    assert_near(job_number(database, "long", "end_s <= 1300"), 1, 0);
}

static void a_queue_that_cannot_hold_vms_is_refused(void **state)
{
    static const char *const cases[][2] = {
        {"nodes: {}, queue: serving", "there is no queue 'serving'"},
        {"nodes: {memory_mb: 2048}", "(no live node is larger)"},
        {"nodes: [{memory_mb: 2048}, {label: gpu}]", "has room for 4096 MiB"},
        {"nodes: {}, properties: {yarn.acl.enable: true, root: {acl_submit_applications: ann, "
         "acl_administer_queue: ann}}",
         "the user 'cluster' may not submit"},
        {"nodes: {}, properties: {root.state: STOPPED}", "root.default is stopped"},
        {"nodes: {}, properties: {yarn.scheduler.maximum-allocation-mb: 2048}",
         "maximum allocation"},
        {"properties: {}", "there are no nodes"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *study = write_file(fresh_name(".yaml"), formatted(service_study, cases[i][0]));
        assert_contains(refusal_of(tirasim("run", study)), cases[i][1]);
    }
}

static void properties_sweep_and_the_environment_replays(void **state)
{
    write_file(
        "env.xml",
        "<configuration><property name='yarn.scheduler.capacity.root.queues' value='default'/>"
        "<property name='yarn.scheduler.capacity.root.default.capacity' value='100'/>"
        "<property name='yarn.scheduler.capacity.user-limit-factor' "
        "value='${env.TIRASIM_TEST_FACTOR}'/></configuration>");
    write_file(
        "env.yaml",
        "{replications: 1, sweep: {yarn.properties.root.default.maximum-capacity: [10, 100]}, "
        "yarn: {scheduler: env.xml, " TEN_NODES ", jobs: {duration: 1m, worker: {count: 30}}}}");
    static const char succeeded[] = "SELECT sum(jobs_succeeded) FROM results";
    setenv("TIRASIM_TEST_FACTOR", "0.1", 1);
    output_of(tirasim("run", "env.yaml", "-o", "env.db"));
    assert_near(query_number("env.db", succeeded), 0, 0);
    setenv("TIRASIM_TEST_FACTOR", "1", 1);
    output_of(tirasim("run", "env.yaml", "-o", "env.db"));
    assert_near(query_number("env.db", succeeded), 1, 0);
    unsetenv("TIRASIM_TEST_FACTOR");
    remove("env.xml");
    output_of(tirasim("replay", "env.db",
                      query_text("env.db", "SELECT run FROM results WHERE jobs_succeeded")));
}

static void the_command_prints_the_tree(void **state)
{
    const char *file = source_path("tests/data/yarn/cases/labels-root-not-configured.xml");
    json_t *rows =
        tirasim_table("queues", file, "--memory", "10240", "--vcores", "10", "--label",
                      "red=8192:8", "--set", "root.a.capacity=70", "--set", "root.b.capacity=30");
    assert_string_equal(row_text(rows, 1, "queue"), "root.a");
    assert_near(row_number(rows, 1, "capacity"), 0.7, 0);
    assert_near(row_number(rows, 1, "min_memory_mb"), 7167, 0);
    assert_string_equal(row_text(rows, 4, "label"), "red");
    assert_near(row_number(rows, 4, "min_memory_mb"), 7372, 0);
    assert_contains(refusal_of(tirasim("queues", file)), "--memory MB --vcores N");
    assert_contains(refusal_of(tirasim("queues", file, "--memory=1", "--vcores=1", "--label=red")),
                    "NAME=MB:VCORES");
}

RUN_TESTS(TEST(the_master_limit_lets_few_applications_run_on_an_idle_cluster),
          TEST(a_master_that_does_not_fit_is_passed_over), TEST(one_user_stops_near_the_guarantee),
          TEST(the_default_calculator_ignores_vcores), TEST(busy_queues_share_by_their_guarantees),
          TEST(priority_decides_between_queues_that_are_both_short),
          TEST(a_leaf_is_served_first_come_or_fairly),
          TEST(priorities_count_only_up_to_the_clusters_cap),
          TEST(a_job_that_can_never_start_names_its_limit),
          TEST(the_comparison_names_a_blocked_job), TEST(a_large_container_does_not_starve),
          TEST(capacities_follow_the_nodes), TEST(labelled_requests_stay_on_their_nodes),
          TEST(preemption_returns_a_guarantee_after_its_wait),
          TEST(the_monitor_preempts_only_with_its_policy),
          TEST(the_borrower_of_lower_priority_gives_back_first),
          TEST(nothing_is_preempted_for_a_reserved_container),
          TEST(a_reservation_beyond_the_rounds_budget_is_dropped),
          TEST(vms_are_rounded_for_the_nodes_that_return), TEST(endless_preemption_ends_the_run),
          TEST(vms_come_before_jobs_and_return_with_their_nodes),
          TEST(headroom_counts_the_containers_that_would_fit),
          TEST(setting_a_property_keeps_those_whose_names_begin_alike),
          TEST(users_past_their_limit_return_as_it_rises),
          TEST(a_queue_that_cannot_hold_vms_is_refused),
          TEST(properties_sweep_and_the_environment_replays), TEST(the_command_prints_the_tree))
