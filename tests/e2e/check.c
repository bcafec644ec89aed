#include "tests/support/support.h"

#include <expat.h>
#include <stdio.h>

/* A fixed size's reward in a scenario is the same in every replication and for every seed. */
static const char study[] = "name: guard\nreplications: 3\nrecord: none\n"
                            "scenario: {name: ReadLoad}\nevaluate: {steps: 500}\n"
                            "policies:\n"
                            "  good: {model: static, vms: 8}\n"
                            "  '<poor>': {model: static, vms: 2}\n"
                            "sweep: {evaluate.steps: [500, 1000]}\n";

static const char *run_with(const char *assignment)
{
    const char *database = fresh_name(".db");
    output_of(tirasim("run", write_file("guard.yaml", study), "-o", database, "--set", assignment));
    return database;
}

static const char *failure_of(Finished finished)
{
    if (finished.status != 1)
        fail_msg("exit status %d: %s%s", finished.status, finished.out, finished.err);
    return finished.out;
}

static const char *baseline(void)
{
    static const char *database;
    return database = database ? database : run_with("seed=1");
}

static Finished against_baseline(const char *assignment)
{
    return tirasim("check", run_with(assignment), "--against", baseline(), "--junit", "junit.xml");
}

static void the_same_results_pass_whatever_the_seed(void **state)
{
    assert_contains(output_of(against_baseline("seed=1")), "8 checks: 8 passed.");
    assert_contains(output_of(against_baseline("replications=1")), "8 checks: 8 passed.");
    assert_contains(output_of(against_baseline("seed=2")), "another seed");
}

static void a_loss_fails_by_name_and_a_gain_only_changes_fingerprints(void **state)
{
    const char *text = failure_of(against_baseline("policies.good.vms=4"));
    assert_contains(text, "FAILED guard: good at evaluate.steps=500, reward");
    assert_null(strstr(text, "FAILED guard: <poor>"));
    assert_contains(output_of(against_baseline("policies.<poor>.vms=7")),
                    "changed guard: <poor> at evaluate.steps=1000: 3 of 3 fingerprints");
}

static void the_tolerance_and_the_metric_can_be_chosen(void **state)
{
    const char *worse = run_with("policies.good.vms=4"), *base = baseline();
    output_of(tirasim("check", worse, "--against", base, "-m", "reward", "--tolerance", "60%"));
    output_of(tirasim("check", worse, "--against", base, "-m", "reward", "--margin", "1e6"));
    const char *text = failure_of(tirasim("check", worse, "--against", base, "--margin", "1e6"));
    assert_contains(text, "FAILED guard: good at evaluate.steps=500, unserved");
    assert_null(strstr(text, "500, reward"));
    failure_of(tirasim("check", worse, "--against", base, "--metric", "unserved"));
    output_of(tirasim("check", base, "--against", worse, "--metric", "unserved"));
    assert_contains(refusal_of(tirasim("check", worse, "--against", base, "--tolerance", "5")),
                    "--tolerance");
    assert_contains(refusal_of(tirasim("check", worse, "--against", base, "--metric", "cost")),
                    "no cost");
}

static void what_has_gone_missing_fails(void **state)
{
    assert_contains(failure_of(against_baseline("policies.good=null")), "MISSING guard: good");
    assert_contains(failure_of(against_baseline("sweep={evaluate.steps: [500, 700]}")),
                    "MISSING guard: good at evaluate.steps=1000");
}

static void a_study_that_has_gone_missing_fails_unless_another_is_asked_for(void **state)
{
    const char *both = run_with("name=second"), *one = run_with("seed=1");
    output_of(tirasim("run", "guard.yaml", "-o", both));
    assert_contains(failure_of(tirasim("check", one, "--against", both)), "MISSING second");
    output_of(tirasim("check", one, "--against", both, "--study", "guard"));
    assert_contains(failure_of(tirasim("check", both, "--against", one)), "not in the baseline");
    assert_contains(output_of(tirasim("check", both, "--against", one, "--partial")),
                    "second: it is not in the baseline");
}

static void one_replication_is_too_few_to_tell(void **state)
{
    const char *database = run_with("policies.good.vms=4");
    output_of(tirasim("run", "guard.yaml", "-o", database, "--set", "policies.good.vms=4", "--set",
                      "replications=1"));
    Finished check = tirasim("check", database, "--against", baseline(), "--junit", "j.xml");
    assert_int_equal(check.status, 3);
    assert_contains(check.out, "4 passed, 4 undecided; about 10 replications would settle it.");
    assert_contains(read_file("j.xml"), "failures=\"0\" errors=\"4\" skipped=\"0\"");
}

static void unchanged_runs_are_never_undecided(void **state)
{
    const char *database = run_with("replications=1");
    output_of(tirasim("run", "guard.yaml", "-o", database, "--set", "replications=1", "--set",
                      "seed=2", "--set", "policies.<poor>.vms=8", "--set",
                      "expect={not_worse_than: good}"));
    assert_contains(output_of(tirasim("check", database)), "2 checks: 2 passed");
    assert_contains(tirasim("check", database, "--against-revision", "1").out, "4 passed, 4 undec");
}

static const char *run_sized(const char *reward, int vms)
{
    return run_study(
        formatted("name: sized\nreplications: 6\nrecord: none\nevaluate: {duration: 2h}\n"
                  "load: {sine: {mean: 22000, amplitude: 12000, period: 2h}}\n"
                  "control: {reward: %s}\npolicies: {p: {model: static, vms: %d}}\n",
                  reward, vms));
}

static void a_gain_in_reward_excuses_no_loss_in_service_or_cost(void **state)
{
    const char *base = run_sized("-number_of_VMs", 12), *small = run_sized("-number_of_VMs", 5);
    const char *text = failure_of(tirasim("check", small, "--against", base));
    assert_contains(text, "FAILED sized: p, slo_violation");
    assert_contains(text, "FAILED sized: p, unserved");
    assert_contains(text, "4 checks: 2 passed, 2 failed.");
    output_of(tirasim("check", small, "--against", base, "-m", "reward", "-m", "cost"));
    assert_contains(failure_of(tirasim("check", run_sized("number_of_VMs", 14), "--against", base)),
                    "FAILED sized: p, cost");
}

/* An idle M/M/1 node takes its service time, and the default objective allows ten times that. */
static void an_objective_that_has_moved_is_named(void **state)
{
    static const char format[] = "name: moved\nreplications: 2\nload: {constant: 400}\n"
                                 "cluster: {profile: ideal, service: %s}\n"
                                 "evaluate: {duration: 1h}\npolicies: {p: {model: static}}";
    const char *fast = run_study(formatted(format, "1ms"));
    const char *slow = run_study(formatted(format, "2ms"));
    const char *text = tirasim("check", slow, "--against", fast).out;
    assert_contains(text, "at most 20 ms.\" Then:");
    assert_contains(text, "at most 10 ms.");
    assert_null(strstr(output_of(tirasim("check", fast, "--against", fast)), "objective"));
}

static const char *run_shard(void)
{
    const char *database = fresh_name(".db");
    output_of(tirasim("run", write_file("guard.yaml", study), "-o", database, "--shard", "0/3",
                      "--set", "expect={metric: actions, at_most: 0}"));
    return database;
}

static void missing_runs_fail_unless_the_check_is_partial(void **state)
{
    const char *shard = run_shard();
    assert_contains(failure_of(tirasim("check", shard)), "of 12 runs are missing");
    assert_contains(failure_of(tirasim("check", shard, "--against", baseline())), "--partial");
    assert_contains(output_of(tirasim("check", shard, "--partial")), "of 12 runs are missing");
    output_of(tirasim("check", shard, "--against", baseline(), "--partial"));
    failure_of(tirasim("check", run_with("policies.good=null"), "--against", shard, "--partial"));
}

static void what_the_baseline_lacks_is_no_pass(void **state)
{
    const char *shard = run_shard(), *more = run_with("policies.new={model: static}");
    assert_contains(failure_of(tirasim("check", baseline(), "--against", shard)),
                    "of the baseline's 12 runs are missing");
    output_of(tirasim("check", baseline(), "--against", shard, "--partial"));
    assert_contains(failure_of(tirasim("check", more, "--against", baseline())),
                    "lacks 2 of the 6");
    output_of(tirasim("check", more, "--against", baseline(), "--partial"));
}

static void a_revision_can_be_the_baseline(void **state)
{
    const char *database = run_with("seed=1");
    output_of(tirasim("run", "guard.yaml", "-o", database, "--set", "policies.good.vms=4"));
    failure_of(tirasim("check", database, "--against-revision", "1"));
    output_of(tirasim("check", database, "--revision", "1", "--against-revision", "2"));
}

static void junit_is_well_formed_and_counts_the_failures(void **state)
{
    failure_of(against_baseline("policies.<poor>.vms=1"));
    const char *xml = read_file("junit.xml");
    XML_Parser parser = XML_ParserCreate(NULL);
    assert_int_equal(XML_Parse(parser, xml, (int)strlen(xml), true), XML_STATUS_OK);
    XML_ParserFree(parser);
    assert_contains(xml, "<testsuite name=\"guard\" tests=\"8\" failures=\"4\"");
}

static int status_expecting(const char *expectation)
{
    return tirasim("check", run_with(formatted("expect=[%s]", expectation))).status;
}

static void each_kind_of_expectation_passes_and_fails(void **state)
{
    assert_int_equal(status_expecting("{metric: actions, at_most: 0}"), 0);
    assert_int_equal(status_expecting("{policy: good, at_least: 1e6}"), 1);
    assert_int_equal(status_expecting("{not_worse_than: '<poor>'}"), 0);
    assert_contains(failure_of(tirasim("check", run_with("expect=[{not_worse_than: good}]"))),
                    "FAILED guard: not worse than good: <poor>");
    assert_int_equal(status_expecting("{not_worse_than: good, slack: 0.9}"), 0);
    assert_int_equal(status_expecting("{at_least: 0, where: {evaluate.steps: 7}}"), 1);
    assert_int_equal(status_expecting("{metric: cost, at_most: 5}"), 1);
    assert_contains(refusal_of(tirasim("check", baseline())), "no `expect`");
}

/* s·μ + 3·σ·√(1/n + 1/n′) is 0.01·μ + 3·100·√(1/6 + 1/3). The file is gone when it is checked. */
static void a_published_mean_has_the_stated_tolerance(void **state)
{
    double ours = query_number(baseline(), "SELECT reward FROM results"), noise = 300 * sqrt(0.5);
    write_file("published.csv", formatted("label,evaluate.steps,mean\nnear,500,%f\nfar,500,%f\n",
                                          (ours + noise - 1) / 0.99, (ours - noise - 20) / 1.01));
    const char *database =
        run_with("expect={file: published.csv, policy: good, sd: 100, n: 6, slack: 0.01}");
    remove("published.csv");
    json_t *rows = parse_json(failure_of(tirasim("check", database, "--format", "json")));
    assert_string_equal(row_text(rows, 0, "verdict"), "ok");
    assert_string_equal(row_text(rows, 1, "verdict"), "FAILED");
    assert_near(row_number(rows, 0, "at_least"), ours - 1, 1e-3);
}

/* One mean in 50 that is 3.2 standard errors out is found by chance in 7% of checks. */
static void among_many_published_means_a_near_miss_is_undecided(void **state)
{
    double ours = query_number(baseline(), "SELECT reward FROM results");
    const char *rows = formatted("evaluate.steps,mean\n500,%f\n", ours + 3.2 * 100 / sqrt(3));
    const char *expect = "expect={file: many.csv, policy: good, sd: 100}";
    write_file("many.csv", rows);
    failure_of(tirasim("check", run_with(expect)));
    for (int i = 1; i < 50; i++)
        rows = formatted("%s500,%f\n", rows, ours);
    write_file("many.csv", rows);
    Finished check = tirasim("check", run_with(expect));
    assert_int_equal(check.status, 3);
    assert_contains(check.out, "49 passed, 1 undecided; about");
}

static void failed_runs_fail_the_check(void **state)
{
    const char *database = run_with("seed=1");
    failure_of(tirasim("run", "guard.yaml", "-o", database, "--allow-code", "--set",
                       "policies.new={model: external, command: ['false']}"));
    assert_contains(failure_of(tirasim("check", database, "--against", baseline())),
                    "new: 6 of its runs failed");
    const char *mended = run_with("policies.new={model: static, vms: 5}");
    assert_contains(failure_of(tirasim("check", mended, "--against", database)),
                    "6 of the baseline's 18 runs are missing or have failed");
}

static void a_baseline_of_another_study_is_no_pass(void **state)
{
    assert_contains(refusal_of(against_baseline("name=other")), "nothing to check");
}

/* Two stretches say little, however often each is replayed. */
static void replications_of_one_stretch_count_as_one(void **state)
{
    write_file("two.csv", "time,rate\n0,300\n600,900\n1200,900\n");
    write_file("two.yaml", "replications: 40\nrecord: none\n"
                           "load: {trace: two.csv, stretch: 15m}\n"
                           "cluster: {profile: web, vms: {initial: 30, max: 50}}\n"
                           "control: {interval: 1m}\npolicies: {p: {model: hpa, target: 70}}\n"
                           "expect: [{metric: cost, at_least: 0}]");
    output_of(tirasim("run", "two.yaml", "-o", "two.db"));
    assert_contains(output_of(tirasim("check", "two.db")), "count stretches");
    assert_contains(output_of(tirasim("check", "two.db", "--against", "two.db")), "4 passed");
    output_of(tirasim("run", "two.yaml", "-o", "dear.db", "--set", "policies.p.target=50"));
    const char *text = tirasim("check", "dear.db", "--against", "two.db", "-m", "cost").out;
    assert_null(strstr(text, "FAILED"));
    assert_contains(text, "40 of 40 fingerprints");
    assert_contains(text, "too few stretches (2) to tell");
    assert_contains(text, "stretches of the load, with a replication for each, would settle it.");
}

RUN_TESTS(TEST(replications_of_one_stretch_count_as_one),
          TEST(the_same_results_pass_whatever_the_seed),
          TEST(a_loss_fails_by_name_and_a_gain_only_changes_fingerprints),
          TEST(the_tolerance_and_the_metric_can_be_chosen), TEST(what_has_gone_missing_fails),
          TEST(a_study_that_has_gone_missing_fails_unless_another_is_asked_for),
          TEST(a_gain_in_reward_excuses_no_loss_in_service_or_cost),
          TEST(an_objective_that_has_moved_is_named),
          TEST(missing_runs_fail_unless_the_check_is_partial),
          TEST(what_the_baseline_lacks_is_no_pass), TEST(unchanged_runs_are_never_undecided),
          TEST(among_many_published_means_a_near_miss_is_undecided),
          TEST(one_replication_is_too_few_to_tell), TEST(a_revision_can_be_the_baseline),
          TEST(junit_is_well_formed_and_counts_the_failures),
          TEST(each_kind_of_expectation_passes_and_fails),
          TEST(a_published_mean_has_the_stated_tolerance), TEST(failed_runs_fail_the_check),
          TEST(a_baseline_of_another_study_is_no_pass))
