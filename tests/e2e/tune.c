/* `tirasim tune`, mostly on clusters whose best settings queueing theory gives. */
#include "tests/support/studies.h"

#include <sys/stat.h>

/* Each VM is an M/M/1 queue that serves 50 requests a second. */
#define QUEUES                                                                                     \
    "replications: 4\n"                                                                            \
    "record: none\n"                                                                               \
    "cluster: {profile: ideal, fidelity: fluid, cpus: 1, boot: 0s,\n"                              \
    "          vms: {initial: 20, min: 1, max: 200},\n"                                            \
    "          service: {distribution: exponential, mean: 20ms}}\n"                                \
    "control: {interval: 10m, slo: {latency: 100ms, budget: 0.01}}\n"

/* A mean latency of 100 ms allows 40 requests a second on each, so 12 VMs fail and 13 suffice. */
#define STEADY QUEUES "load: {constant: 495}\nevaluate: {duration: 30m}\n"
#define FIXED "policies: {p: {model: static}}\ntune: {runs: 40}\n"

#define NOISY                                                                                      \
    QUEUES "load: {constant: 400, noise: {sd: 0.2, correlation: 1h}}\n"                            \
           "evaluate: {duration: 3h}\n"

#define tune(study, database, ...)                                                                 \
    tirasim("tune", write_file("study.yaml", study), "-o", database, __VA_ARGS__)

/* As written, the policy keeps the initial size. */
static double chosen_vms(const char *database, const char *where)
{
    return query_number(
        database,
        formatted("SELECT coalesce(json_extract(settings, '$.vms'), 20) FROM searches WHERE %s",
                  where));
}

static void it_finds_the_least_size_that_theory_allows(void **state)
{
    assert_contains(output_of(tune(STEADY FIXED, "a.db", "--write", "a.yaml")), "vms=13");
    assert_near(query_number("a.db", "SELECT avg(vm_hours) FROM results"), 6.5, 1e-9);
    assert_in_range(count_rows("a.db", "stored_results"), 10, 40 + 4);
    assert_contains(tirasim("run", "a.yaml", "-o", "a.db").err, " 0 new runs");
    output_of(tirasim("replay", "a.db", "p"));

    output_of(tune(STEADY FIXED, "a.db", "--set=tune.metric=vm_hours"));
    assert_near(chosen_vms("a.db", "1"), 1, 0);
}

static void a_choice_keeps_its_budget_on_fresh_seeds(void **state)
{
    int kept = 0;
    for (int seed = 1; seed <= 6; seed++) {
        const char *database = fresh_name(".db");
        output_of(tune(NOISY FIXED, database, formatted("--set=seed=%d", seed),
                       "--set=tune.runs=100", "--set=replications=100",
                       "--set=control.slo.budget=0.1"));
        kept += query_number(database, "SELECT avg(slo_violation) FROM results") <= 0.1;
        assert_in_range(chosen_vms(database, "1"), 12, 16);
    }
    assert_in_range(kept, 5, 6);
}

static void it_repeats_on_any_threads_and_carries_on_from_what_is_stored(void **state)
{
    const char *study =
        NOISY "policies: {a: {model: threshold}, b: {model: static}}\ntune: {runs: 40}\n";
    const char *printed = output_of(tune(study, "one.db", "-j1"));
    assert_string_equal(output_of(tune(study, "three.db", "-j3")), printed);
    execute_sql("three.db", "DELETE FROM stored_results WHERE plan_id > 20; DELETE FROM "
                            "stored_searches; DELETE FROM stored_candidates");
    int kept = count_rows("three.db", "stored_results");
    assert_contains(tune(study, "three.db", "-j2").err, formatted("%d already stored", kept));
    assert_string_equal(view_digest("three.db", "candidates"), view_digest("one.db", "candidates"));

    output_of(tirasim("merge", "-o", "merged.db", "one.db", "three.db"));
    assert_string_equal(view_digest("merged.db", "candidates"),
                        view_digest("one.db", "candidates"));
    assert_contains(tune(study, "merged.db", "-j1").err, " 0 new runs");

    output_of(tirasim("report", "one.db", "-o", "page.html"));
    assert_contains(read_file("page.html"), "<h2>Tuning</h2>");
    assert_contains(read_file("page.html"), "runs spent"); /* the axis of the figure */
}

static void the_verdict_meets_stretches_that_the_search_never_did(void **state)
{
    output_of(tune(QUEUES FIXED
                   "load: {sine: {mean: 400, amplitude: 100, period: 5h}, to: 7h, stretch: 1h}\n",
                   "days.db", "--set=replications=9"));
    const char *searched = "SELECT DISTINCT stretch FROM stored_results WHERE plan_id NOT IN "
                           "(SELECT plan_id FROM stored_slots) OR replication >= 9";
    assert_int_equal(count_rows("days.db", formatted("(%s)", searched)), 3);
    assert_int_equal(count_rows("days.db", "(SELECT DISTINCT stretch FROM results)"), 4);
    assert_int_equal(count_rows("days.db", "results"), 9);
    assert_int_equal(count_rows("days.db", formatted("results WHERE stretch IN (%s)", searched)),
                     0);
}

static void one_setting_serves_the_cases_that_it_is_tuned_on(void **state)
{
    const char *study =
        STEADY FIXED "cases: {calm: {load.constant: 95}, usual: {}, busy: {load.constant: 975}}\n";
    output_of(tune(study, "all.db", "--set=tune.runs=120"));
    assert_near(chosen_vms("all.db", "1"), 25, 0);
    output_of(tune(study, "on.db", "--set=tune.on=[calm, usual]", "--set=tune.runs=80"));
    assert_near(chosen_vms("on.db", "1"), 13, 0);
    assert_int_equal(count_rows("on.db", "results WHERE json_extract(params, '$.case') = 'busy'"),
                     4);
    assert_int_equal(count_rows("on.db", "results"), 4);
}

static void each_point_is_tuned_and_budgets_share_runs(void **state)
{
    output_of(tune(STEADY FIXED "sweep: {load.constant: [95, 975]}\n", "points.db", "--write",
                   "points.yaml"));
    assert_near(chosen_vms("points.db", "params LIKE '%95%'"), 3, 0);
    assert_near(chosen_vms("points.db", "params LIKE '%975%'"), 25, 0);
    assert_contains(tirasim("run", "points.yaml", "-o", "points.db").err, " 0 new runs");
    assert_contains(refusal_of(tirasim("run", "points.yaml", "--set=sweep.load.constant=[5]")),
                    "has no settings at");
    assert_contains(tirasim("run", "points.yaml", "--set=policies.p.vms=5").err,
                    "policies.p.vms is overridden by the list 'tuned'");

    output_of(tune(NOISY FIXED "sweep: {control.slo.budget: [0.01, 0.5]}\n", "front.db", "-j1"));
    assert_true(chosen_vms("front.db", "params LIKE '%0.01%'") >
                chosen_vms("front.db", "params LIKE '%0.5%'"));
    assert_true(count_rows("front.db", "stored_results") < 2 * (40 + 4));
}

static void tuning_again_keeps_the_earlier_settings_that_it_does_not_search(void **state)
{
    output_of(tune(STEADY "policies: {p: {model: hpa}}\nsweep: {load.constant: [95]}\n"
                          "tuned: [{at: {load.constant: 95},\n"
                          "         policies: {p: {target: 11, scale_down.window: 77s}}}]\n"
                          "tune: {runs: 4, search: {policies.p.target: [33]}}\n",
                   "again.db", "--write", "again.yaml"));
    assert_contains(read_file("again.yaml"), "target: 33");
    assert_contains(read_file("again.yaml"), "scale_down.window: 77s");
}

/* It orders `params.vms` VMs, and gives up if they are more than 30. */
static const char own_engine[] =
    "read -r line; vms=$(echo \"$line\" | sed 's/.*\"vms\": *\\([0-9]*\\).*/\\1/')\n"
    "if [ \"$vms\" -gt 30 ]; then echo too many >&2; exit 1; fi\n"
    "while echo \"{\\\"action\\\": [\\\"set_VMs\\\", $vms]}\"; read -r line; do :; done\n";

static void a_written_study_runs_elsewhere_and_failing_candidates_are_passed_over(void **state)
{
    mkdir("here", 0700);
    mkdir("there", 0700);
    write_file("here/engine.sh", own_engine);
    write_file("here/load.csv", "time_s,ops_per_s\n0,495\n900,495\n");
    write_file(
        "here/own.yaml", QUEUES
        "load: {trace: load.csv}\n"
        "policies: {p: {model: external, command: [sh, engine.sh], inputs: [engine.sh], metrics: "
        "[number_of_VMs], params: {vms: 20, note: 'a: b'}}}\n"
        "tune: {runs: 30, search: {policies.p.params.vms: {from: 8, to: 40, whole: true}}}\n");
    assert_contains(refusal_of(tirasim("tune", "here/own.yaml")), "--allow-code");
    Finished tuned = tirasim("tune", "here/own.yaml", "--allow-code", "--write", "there/own.yaml");
    assert_contains(output_of(tuned), "params.vms=13");
    assert_contains(tuned.err, "too many");
    assert_true(count_rows("own.db", "candidates WHERE failure LIKE '%too many%'") > 0);
    output_of(tirasim("run", "there/own.yaml", "--allow-code", "-o", "there.db"));
    assert_string_equal(query_text("there.db", "SELECT group_concat(fingerprint) FROM results"),
                        query_text("own.db", "SELECT group_concat(fingerprint) FROM results"));

    Finished hopeless = tirasim("tune", "here/own.yaml", "--allow-code",
                                "--set=tune.search.policies.p.params.vms=[31, 32]");
    assert_int_equal(hopeless.status, 1);
    assert_contains(hopeless.err, "2 of its 2 candidates failed, so it runs as written");
}

static void it_says_when_the_budget_or_the_range_is_too_tight(void **state)
{
    Finished tuned = tune(STEADY FIXED, "tight.db", "--set=control.slo.latency=10ms");
    output_of(tuned);
    assert_contains(tuned.err, "No setting that was tried keeps the budget");
    tuned =
        tune(STEADY FIXED, "tight.db", "--set=tune.search={policies.*.vms: {from: 15, to: 30}}");
    assert_contains(tuned.err, "vms, 15, lies at the edge");
    tuned = tune(STEADY FIXED, "tight.db", "--set=cluster.vms.min=15");
    assert_contains(output_of(tuned), "vms=15");
    assert_null(strstr(tuned.err, "edge"));
}

static void what_cannot_be_tuned_is_refused_before_any_run(void **state)
{
    static const char *const cases[][2] = {
        {"tune.search={policies.p.vms: []}", "expected a list of values"},
        {"tune.search={policies.p.vms: {from: 9, to: 3}}", "the range is empty"},
        {"tune.search={policies.p.vms: {from: 300, to: 400}}", "outside the cluster's bounds"},
        {"tune.search={policies.p.vm: [1, 2]}", "the nearest is 'vms'"},
        {"tune.search={policies.q.vms: [1, 2]}", "not a setting of one of the study's policies"},
        {"tune.search={cluster.boot: [1s, 2s]}", "put other settings in 'sweep'"},
        {"tune.search=[a]", "expected keys and their values"},
        {"tune.metric=rewrd", "the nearest is 'reward'"},
        {"tune.metric=regret", "needs a policy {model: clairvoyant}"},
        {"tune.on=[a]", "has no 'cases'"},
        {"tune.runs=0", "tune.runs"},
        {"sweep.policies.p.vms=[3, 4]", "nothing to tune"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(refusal_of(tune(STEADY FIXED, "none.db", "--set", cases[i][0])),
                        cases[i][1]);
    assert_contains(
        refusal_of(tune(STEADY FIXED, "none.db", "--write", write_file("mine.yaml", "a: b"))),
        "will not be written over");
    assert_contains(refusal_of(tune(STEADY FIXED, "none.db", "--write", "absent/tuned.yaml")),
                    "absent/tuned.yaml: cannot write it");
    assert_contains(refusal_of(tune(STEADY FIXED, "none.db", "--write", ".")), "cannot write it");
    assert_int_not_equal(stat("none.db", &(struct stat){0}), 0);
}

static void every_built_in_rule_has_ranges_that_can_be_run(void **state)
{
    static const char *const models[] = {"threshold",
                                         "hpa",
                                         "target_tracking",
                                         "step_scaling",
                                         "autopilot",
                                         "holt_winters",
                                         "react",
                                         "kpa",
                                         "keda",
                                         "pi"};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        output_of(tune(STEADY FIXED, "rules.db", "--set=tune.runs=8",
                       formatted("--set=policies.p.model=%s", models[i])));
        assert_true(count_rows("rules.db", "candidates") >= 4);
        assert_int_equal(count_rows("rules.db", "candidates WHERE failure NOT NULL"), 0);
    }
}

static void tiramolas_engines_are_tuned_with_their_exploration(void **state)
{
    static const char *const files[] = {"mdp-dt", "q-dt", "mdp-small"};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        const char *printed = output_of(tune(
            formatted("replications: 1\nscenario: {name: ReadLoad}\ntrain: {steps: 100}\nevaluate: "
                      "{steps: 50}\ntune: {runs: 12}\npolicies: {p: {file: '%s/%s.yaml'}}",
                      source_path("experiments/paper/models"), files[i]),
            "learners.db", "-j1"));
        assert_contains(printed, "discount=");
        assert_contains(printed, "epsilon=");
    }
}

static void the_planner_has_no_exploration_to_tune_under_a_budget(void **state)
{
    const char *study =
        STEADY "train: {duration: 1h}\npolicies: {p: {model: planner}, q: {model: static}}";
    assert_null(strstr(output_of(tune(study, "none.db", "--dry-run")), "epsilon"));
    assert_contains(output_of(tune(study, "none.db", "--dry-run", "--set=control.slo.budget=null")),
                    "epsilon");
}

static void the_first_candidate_is_the_policy_as_it_runs_untuned(void **state)
{
    const char *study =
        "replications: 2\nrecord: none\ncluster: {profile: hbase}\nevaluate: {duration: 2h}\n"
        "load: {sine: {mean: 20000, amplitude: 9000, period: 2h}}\ntune: {runs: 1}\n"
        "policies: {a: {model: threshold}, b: {model: hpa}, c: {model: static}, d: {model: "
        "react},\n"
        "           e: {model: step_scaling}, f: {model: keda}, g: {model: pi, kp: 5}}\n";
    assert_contains(output_of(tune(study, "first.db", "--write", "first.yaml")), "as written");
    assert_int_equal(count_rows("first.db", "searches WHERE settings = '{}'"), 7);
    assert_contains(tirasim("run", "study.yaml", "-o", "first.db").err, " 0 new runs");
    assert_contains(tirasim("run", "first.yaml", "-o", "first.db").err, " 0 new runs");

    /* Within a range that is given, it is the nearest value. HBase's CPU use goes from 16 to 87. */
    output_of(
        tune(study, "first.db", "--set=tune.search={policies.b.target: [10, 30, 50, 75, 95]}"));
    assert_contains(query_text("first.db", "SELECT settings FROM searches WHERE policy = 'b'"),
                    "75");
}

static void stretches_are_split_only_where_the_load_is_the_same(void **state)
{
    static const struct {
        const char *searched, *reported; /* the cases */
        int stretches;                   /* that are reported on */
        bool same_load;
    } cases[] = {
        {"{load.sine.mean: 300}", "{}", 6, false},
        {"{load.to: 2h}", "{evaluate.from: 2h}", 4, false},
        {"{load.scale: 0.5}", "{}", 3, false},
        {"{load.to: 3h}", "{load.from: 2h}", 4, true},
        {"{load.stretch: 6h}", "{load.stretch: 6h}", 1, true},
    };
    const char *study =
        QUEUES FIXED "load: {sine: {mean: 400, amplitude: 100, period: 5h}, to: 6h, stretch: 1h}\n";
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *database = fresh_name(".db");
        Finished tuned = tune(
            formatted("%scases: {a: %s, b: %s}\n", study, cases[i].searched, cases[i].reported),
            database, "--set=tune={runs: 6, on: [a]}", "--set=replications=6");
        output_of(tuned);
        assert_int_equal(count_rows(database, "(SELECT DISTINCT stretch FROM results)"),
                         cases[i].stretches);
        Finished compared = tirasim("compare", database);
        assert_contains(output_of(compared), cases[i].same_load
                                                 ? "load that they were tuned on"
                                                 : "stretches of the load that tuning never saw");
        assert_true(cases[i].same_load || !strstr(compared.out, "more replications than"));
    }
}

static void the_verdict_says_if_it_met_the_load_of_the_search(void **state)
{
    assert_contains(output_of(tune(STEADY FIXED, "same.db", "-j1")),
                    "load that they were tuned on");
    output_of(tirasim("report", "same.db", "-o", "same.html"));
    assert_contains(read_file("same.html"), "load that they were tuned on");
    assert_contains(tirasim("compare", "same.db", "--format=csv").err, "they were tuned on");
    assert_contains(output_of(tune(NOISY FIXED, "drawn.db", "-j1")), "load that tuning never saw");
    assert_contains(tirasim("compare", "drawn.db", "--format=latex").err, "tuning never saw");
    assert_int_equal(count_rows("drawn.db", "searches WHERE NOT same_load"), 1);
}

static void a_dry_run_names_a_policy_with_nothing_to_search(void **state)
{
    Finished dry = tune(STEADY "policies: {a: {model: hpa}, ideal: {model: clairvoyant}}\n",
                        "dry.db", "--dry-run");
    assert_contains(output_of(dry), "target");
    assert_contains(dry.err, "ideal has nothing to search");
    assert_null(strstr(dry.err, " a has nothing"));
}

RUN_TESTS(TEST(a_dry_run_names_a_policy_with_nothing_to_search),
          TEST(the_verdict_says_if_it_met_the_load_of_the_search),
          TEST(stretches_are_split_only_where_the_load_is_the_same),
          TEST(the_first_candidate_is_the_policy_as_it_runs_untuned),
          TEST(tuning_again_keeps_the_earlier_settings_that_it_does_not_search),
          TEST(it_finds_the_least_size_that_theory_allows),
          TEST(a_choice_keeps_its_budget_on_fresh_seeds),
          TEST(it_repeats_on_any_threads_and_carries_on_from_what_is_stored),
          TEST(the_verdict_meets_stretches_that_the_search_never_did),
          TEST(one_setting_serves_the_cases_that_it_is_tuned_on),
          TEST(each_point_is_tuned_and_budgets_share_runs),
          TEST(a_written_study_runs_elsewhere_and_failing_candidates_are_passed_over),
          TEST(it_says_when_the_budget_or_the_range_is_too_tight),
          TEST(what_cannot_be_tuned_is_refused_before_any_run),
          TEST(every_built_in_rule_has_ranges_that_can_be_run),
          TEST(tiramolas_engines_are_tuned_with_their_exploration),
          TEST(the_planner_has_no_exploration_to_tune_under_a_budget))
