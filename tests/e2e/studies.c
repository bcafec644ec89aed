/* `tirasim run`: sweeps, reuse, revisions and refusals. */
#include "tests/support/studies.h"

#include <sys/stat.h>
#include <unistd.h>

#define run_swept(database, ...)                                                                   \
    tirasim("run", write_file("swept.yaml", SWEPT_STUDY), "-o", database, __VA_ARGS__)

static const char *log_of(Finished finished)
{
    output_of(finished);
    return finished.err;
}

static void a_run_that_a_key_does_not_affect_is_computed_once(void **state)
{
    json_t *counts = tirasim_table("run", write_file("s.yaml", SWEPT_STUDY), "--dry-run");
    assert_near(row_number(counts, 0, "rows"), 12, 0);
    assert_near(row_number(counts, 0, "runs"), 9, 0);
    assert_int_not_equal(access("s.db", F_OK), 0);

    assert_contains(log_of(tirasim("run", "s.yaml")), "s.db: 9 new runs");
    assert_int_equal(count_rows("s.db", "results"), 12);
    assert_int_equal(
        count_rows("s.db", "(SELECT DISTINCT run FROM results WHERE policy = 'fixed')"), 3);
    assert_int_equal(
        count_rows(
            "s.db",
            "(SELECT DISTINCT reward FROM results WHERE policy = 'cpu' AND replication = 0)"),
        2);
    assert_int_equal(
        count_rows("s.db", "results WHERE json_extract(params, '$.\"policies.*.above\"') = 75"), 6);
}

static void rows_do_not_depend_on_threads_or_on_what_is_recorded(void **state)
{
    output_of(run_swept("one.db", "-j1", "--set", "record=none"));
    output_of(run_swept("five.db", "-j5", "--set", "record=all"));
    assert_string_equal(view_digest("one.db", "results"), view_digest("five.db", "results"));
    assert_int_equal(count_rows("one.db", "steps"), 0);
    assert_int_equal(count_rows("five.db", "steps"), 12 * 24);

    assert_contains(log_of(run_swept("one.db", "-j2")), "2 new runs");
    assert_int_equal(count_rows("one.db", "steps"), 2 * 24);
    assert_int_equal(count_rows("one.db", "steps WHERE replication = 0 AND params LIKE '%50%'"),
                     2 * 24);
    assert_string_equal(view_digest("one.db", "results"), view_digest("five.db", "results"));
}

static void a_changed_study_is_a_revision_that_costs_only_its_new_runs(void **state)
{
    output_of(run_swept("grown.db", "-j2"));
    const char *first = view_digest("grown.db", "results");
    assert_contains(log_of(run_swept("grown.db", "--set", "replications=5")), " 6 new runs");
    output_of(run_swept("fresh.db", "--set", "replications=5"));
    assert_string_equal(view_digest("grown.db", "results"), view_digest("fresh.db", "results"));
    assert_int_equal(count_rows("grown.db", "all_results WHERE revision = 1"), 12);
    assert_int_equal(count_rows("grown.db", "stored_contents"),
                     count_rows("fresh.db", "stored_contents"));

    assert_contains(log_of(run_swept("grown.db", "-j2")), " 0 new runs");
    assert_string_equal(view_digest("grown.db", "results"), first);
    assert_int_equal(count_rows("grown.db", "revisions"), 2);
    assert_near(query_number("grown.db", "SELECT revision FROM revisions WHERE shown"), 1, 0);
    assert_string_equal(query_text("grown.db", "SELECT text FROM revisions"), SWEPT_STUDY);

    assert_contains(log_of(run_swept("grown.db", "--set", "name=it's another")), " 0 new runs");
    assert_int_equal(count_rows("grown.db", "results"), 24);
    assert_contains(log_of(run_swept("grown.db", "--set", "seed=2")), " 9 new runs");
}

static void runs_are_keyed_by_the_bytes_of_inputs_and_not_their_names(void **state)
{
    static const char study[] =
        "{name: t, replications: 1, load: {trace: t.csv}, policies: {p: {model: static}}}";
    static const char offered[] = "SELECT offered_ops FROM results";
    mkdir("moved", 0700);
    write_file("t.csv", "time_s,ops_per_s\n0,1000\n600,1000\n");
    write_file("moved/t.csv", read_file("t.csv"));
    output_of(tirasim("run", write_file("t.yaml", study)));
    assert_contains(log_of(tirasim("run", write_file("moved/t.yaml", study))), " 0 new runs");
    assert_int_equal(count_rows("t.db", "revisions"), 1);
    assert_close(query_number("t.db", offered), 1.2e6, 1e-9);

    write_file("t.csv", "time_s,ops_per_s\n0,2000\n600,2000\n");
    output_of(tirasim("run", "t.yaml"));
    assert_close(query_number("t.db", offered), 2.4e6, 1e-9);
}

static void files_distributions_seeds_and_cases_can_be_swept(void **state)
{
    write_file("low.csv", "time_s,ops_per_s\n0,1000\n600,1000\n");
    write_file("high.csv", "time_s,ops_per_s\n0,3000\n600,3000\n");
    const char *database =
        run_study("replications: 1\n"
                  "policies: {p: {model: static}}\n"
                  "cases: {small: {policies.*.vms: 5}, large: {policies.p.vms: 8}}\n"
                  "sweep:\n"
                  "  load.trace: [low.csv, high.csv]\n"
                  "  cluster.boot: [1m, {distribution: lognormal, mean: 97s, sd: 20s}]\n"
                  "  seed: {from: 1, to: 2, step: 1}\n");
    assert_int_equal(count_rows(database, "(SELECT DISTINCT run FROM results)"), 16);
    assert_int_equal(count_rows(database,
                                "results WHERE json_extract(params, '$.case') = 'large' AND "
                                "json_extract(params, '$.\"load.trace\"') = 'high.csv' AND "
                                "round(offered_ops) = 3.6e6 AND round(vm_hours * 3) = 8"),
                     4);
}

static void the_narrower_key_wins_between_a_case_and_the_sweep(void **state)
{
    const char *database = run_study("replications: 1\nevaluate: {duration: 1h}\n"
                                     "policies: {p: {model: static}, q: {model: static}}\n"
                                     "cases: {only: {policies.p.vms: 8, load.peak: 500}}\n"
                                     "sweep: {policies.*.vms: [5], load: [{constant: 100}]}\n");
    assert_close(query_number(database, "SELECT vm_hours FROM results WHERE policy = 'p'"), 8,
                 1e-9);
    assert_close(query_number(database, "SELECT vm_hours FROM results WHERE policy = 'q'"), 5,
                 1e-9);
    assert_close(query_number(database, "SELECT offered_ops FROM results"), 500 * 3600, 1e-9);
    assert_int_equal(count_rows(database, "revisions WHERE seed = 1"), 1);
}

static void a_setting_that_the_sweep_overrides_is_pointed_out(void **state)
{
    assert_contains(log_of(run_swept("never.db", "--dry-run", "--set", "policies.*.above=60")),
                    "overridden by sweep.policies.*.above");
    assert_contains(log_of(run_swept("never.db", "--dry-run", "--set", "policies.cpu.above=60")),
                    "overridden by sweep.policies.*.above");
    assert_contains(
        log_of(run_swept("never.db", "--dry-run", "--set", "train={duration: 1h, epsilon: 0.1}",
                         "--set", "cases={a: {train: {duration: 2h}}}")),
        "drops train.epsilon");
    json_t *counts =
        tirasim_table("run", "swept.yaml", "--dry-run", "--set", "sweep.policies.*.above=[60]");
    assert_near(row_number(counts, 0, "points"), 1, 0);
}

static void a_warning_at_every_point_does_not_flood_the_terminal(void **state)
{
    write_file("short.csv", "time_s,ops_per_s\n0,1000\n600,1000\n");
    write_file("long.yaml", "load: {trace: short.csv}\npolicies: {p: {model: static}}\n"
                            "sweep: {load.to: {from: 1h, to: 2h, step: 1s}}\n");
    const char *log = log_of(tirasim("run", "long.yaml", "--dry-run"));
    assert_contains(log, "the load ends");
    assert_contains(log, "further warnings are left out");
    assert_in_range(strlen(log), 1, 10000);

    /* A sweep over training reads its points twice. The objective comes after the flood. */
    log =
        log_of(tirasim("run", "long.yaml", "--format", "csv", "--set", "replications=1", "--set",
                       "sweep={load.to: {from: 1h, to: 65m, step: 1s}, train.duration: [0s, 1m]}"));
    assert_contains(log, "further warnings are left out");
    assert_contains(log, "The objective");
    assert_in_range(strlen(log), 1, 10000);
}

static void a_wrong_point_is_refused_before_any_run(void **state)
{
    static const char *const cases[][2] = {
        {"sweep.load.sine.mean=[20000, fast]", "\"load.sine.mean\":\"fast\""},
        {"sweep.clutser.cpus=[1, 2]", "the nearest is 'cluster'"},
        {"sweep.policies.*.abve=[1, 2]",
         "no policy has the setting 'abve'; the nearest is 'above'"},
        {"sweep.policies.cpv.model=[static]", "no policy 'cpv'"},
        {"cases={a: {policies.cpu: null}}", "at every point"},
        {"policies.*.discount=0.5", "no policy has"},
        {"policies=null", "'policies' is missing"},
        {"policies=[a]", "a name for each"},
        {"replications=0", "replications"},
        {"replications=90000000", "limit"},
        {"expect=[{policy: nobody, metric: reward, at_most: 1}]", "nobody"},
        {"seed", "KEY=VALUE"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(refusal_of(run_swept("never.db", "--set", cases[i][0])), cases[i][1]);
    assert_contains(refusal_of(run_swept("never.db", "--shard", "3/3")), "I/N");
    assert_contains(refusal_of(run_swept("never.db", "-j", "0")), "--jobs");
    assert_contains(refusal_of(tirasim("run", write_file("empty.yaml", ""))), "not a study");
    assert_int_not_equal(access("never.db", F_OK), 0);
}

static void the_first_wrong_point_is_the_one_named(void **state)
{
    const char *wide = "sweep.monitor.loss={from: 0, to: 2, step: 0.001}";
    assert_string_equal(refusal_of(run_swept("never.db", "--set", wide, "-j1")),
                        refusal_of(run_swept("never.db", "--set", wide, "-j8")));
}

static void an_outside_engine_is_reused_only_if_it_lists_its_inputs(void **state)
{
    write_file("outside.yaml", EXTERNAL_STUDY);
    write_engine("no_op", 0);
    assert_contains(refusal_of(tirasim("run", "outside.yaml")), "--allow-code");
    output_of(tirasim("run", "outside.yaml", "--allow-code"));
    write_engine("add_VMs", 1);
    assert_contains(log_of(tirasim("run", "outside.yaml", "--allow-code")), " 2 new runs");
    assert_int_equal(count_rows("outside.db", "results WHERE actions > 0"), 2);
    assert_int_equal(count_rows("outside.db", "all_results WHERE revision = 1 AND actions = 0"), 2);

    const char *listed = "--set=policies.mine.inputs=[engine.sh]";
    assert_contains(log_of(tirasim("run", "outside.yaml", "--allow-code", listed)), " 2 new runs");
    assert_contains(log_of(tirasim("run", "outside.yaml", "--allow-code", listed)), " 0 new runs");
}

static void a_failed_run_spares_the_others_and_is_tried_again(void **state)
{
    write_file("flaky.yaml", EXTERNAL_STUDY);
    const char *const words[] = {
        PROGRAM, "run", "flaky.yaml", "--allow-code", "--set=policies.fixed.model=static", NULL};
    for (int attempt = 1; attempt <= 2; attempt++) {
        write_file("engine.sh", formatted("echo broken %d >&2; exit 3\n", attempt));
        Finished failed = run_program(words, NULL);
        assert_int_equal(failed.status, 1);
        assert_contains(failed.err, "mine, replication ");
        assert_null(
            strstr(strstr(failed.err, "failed:") + 1, "failed:")); /* one cause, said once */
        assert_contains(failed.err, "2 failed");
        assert_int_equal(count_rows("flaky.db", "results"), 2);
        assert_int_equal(count_rows("flaky.db", "failures"), 2);
        assert_contains(query_text("flaky.db", "SELECT message FROM failures"),
                        formatted("broken %d", attempt));
    }
    write_engine("no_op", 0);
    assert_contains(log_of(run_program(words, NULL)), " 2 new runs");
    assert_int_equal(count_rows("flaky.db", "failures"), 0);
}

static void a_progress_bar_is_drawn_only_on_a_terminal(void **state)
{
    assert_null(strchr(log_of(run_swept("piped.db", "-j1")), '\r'));
    const char *line = formatted("'%s' run swept.yaml -o terminal.db", PROGRAM);
    Finished shown =
        run_program((const char *const[]){"script", "-qec", line, "/dev/null", NULL}, NULL);
    if (shown.status == 127)
        skip_because("the program 'script' is not installed");
    assert_contains(output_of(shown), "####] 9 of 9 runs");
}

static void an_unknown_option_is_named(void **state)
{
    assert_contains(refusal_of(tirasim("run", "swept.yaml", "-xj2")), "no option -x;");
    assert_contains(refusal_of(tirasim("run", "--dry-run", "-xj2")), "no option -x;");
    assert_contains(refusal_of(tirasim("run", "swept.yaml", "--job5")), "no option --job5;");
    assert_contains(refusal_of(tirasim("run", "swept.yaml", "--dry-run=1")), "takes no value");
}

RUN_TESTS(TEST(an_unknown_option_is_named), TEST(a_run_that_a_key_does_not_affect_is_computed_once),
          TEST(rows_do_not_depend_on_threads_or_on_what_is_recorded),
          TEST(a_changed_study_is_a_revision_that_costs_only_its_new_runs),
          TEST(runs_are_keyed_by_the_bytes_of_inputs_and_not_their_names),
          TEST(files_distributions_seeds_and_cases_can_be_swept),
          TEST(the_narrower_key_wins_between_a_case_and_the_sweep),
          TEST(a_setting_that_the_sweep_overrides_is_pointed_out),
          TEST(a_warning_at_every_point_does_not_flood_the_terminal),
          TEST(a_wrong_point_is_refused_before_any_run),
          TEST(the_first_wrong_point_is_the_one_named),
          TEST(an_outside_engine_is_reused_only_if_it_lists_its_inputs),
          TEST(a_failed_run_spares_the_others_and_is_tried_again),
          TEST(a_progress_bar_is_drawn_only_on_a_terminal))
