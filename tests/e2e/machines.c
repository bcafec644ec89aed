/* Shards with `merge`, and MPI. */
#include "tests/support/studies.h"

#include <unistd.h>

static void assert_same_views(const char *database, const char *expected)
{
    static const char *const views[] = {"results", "steps", "latencies", "failures"};
    for (size_t i = 0; i < COUNT_OF(views); i++)
        assert_string_equal(view_digest(database, views[i]), view_digest(expected, views[i]));
}

static const char *shard_of(const char *study, const char *shard)
{
    const char *database = fresh_name(".db");
    output_of(tirasim("run", write_file("study.yaml", study), "-o", database, "--shard", shard,
                      "--allow-code"));
    return database;
}

static void merged_shards_give_the_rows_of_one_process(void **state)
{
    const char *a = shard_of(SWEPT_STUDY, "0/3"), *b = shard_of(SWEPT_STUDY, "1/3"),
               *c = shard_of(SWEPT_STUDY, "2/3"), *whole = run_study(SWEPT_STUDY);
    json_t *gaps = tirasim_table("merge", "-o", "merged.db", c, a, "--partial");
    assert_int_equal(json_array_size(gaps), count_rows(b, "results"));
    for (size_t i = 0; i < json_array_size(gaps); i++)
        assert_int_equal(
            count_rows(b, formatted("results WHERE policy = '%s' AND params = '%s' AND "
                                    "replication BETWEEN %g AND %g",
                                    row_text(gaps, i, "policy"), row_text(gaps, i, "params"),
                                    row_number(gaps, i, "first_missing"),
                                    row_number(gaps, i, "last_missing"))),
            1);

    assert_int_equal(tirasim("merge", "-o", "merged.db", a).status, 1);
    assert_int_equal(tirasim("merge", "--complete", "-o", "merged.db", a).status, 1);
    assert_int_equal(json_array_size(tirasim_table("merge", "--complete", "-o", "merged.db", a, b,
                                                   b, "merged.db")),
                     0);
    assert_same_views("merged.db", whole);
    assert_int_equal(count_rows("merged.db", "revisions"), 1);
    assert_contains(tirasim("run", "study.yaml", "-o", "merged.db").err, " 0 new runs");
    output_of(tirasim("replay", "merged.db", "cpu"));
}

static int shown_seed(const char *database)
{
    assert_int_equal(count_rows(database, "revisions WHERE shown"), 1);
    return (int)query_number(database, "SELECT seed FROM revisions WHERE shown");
}

static void a_merge_shows_another_revision_only_if_all_shards_are_newer(void **state)
{
    const char *old = run_study(SWEPT_STUDY "seed: 1"), *target = run_study(SWEPT_STUDY "seed: 2");
    const char *a = shard_of(SWEPT_STUDY "seed: 3", "0/2");
    const char *b = shard_of(SWEPT_STUDY "seed: 3", "1/2");
    Finished merged = tirasim("merge", "-o", target, old);
    output_of(merged);
    assert_contains(merged.err, "'swept' shows revision 1,");
    assert_contains(merged.err, "kept as revision 2");
    assert_int_equal(shown_seed(target), 2);

    output_of(tirasim("merge", "-o", target, shard_of(SWEPT_STUDY "seed: 1", "0/2")));
    assert_int_equal(shown_seed(target), 2); /* a late shard of an old revision */
    output_of(tirasim("merge", "-o", target, a, old, b));
    assert_int_equal(shown_seed(target), 2);
    assert_contains(tirasim("merge", "-o", target, a, b).err, "shows revision 3,");
    assert_int_equal(shown_seed(target), 3);
    assert_int_equal(count_rows(target, "all_results"), 36);

    output_of(tirasim("merge", "-o", "fresh.db", a, b, old));
    assert_int_equal(shown_seed("fresh.db"), 3);

    output_of(tirasim("run", write_file("study.yaml", SWEPT_STUDY "seed: 1"), "-o", target));
    output_of(tirasim("merge", "-o", "copy.db", target));
    assert_int_equal(shown_seed("copy.db"), 1);
}

static void shards_of_different_builds_are_not_mixed(void **state)
{
    const char *a = shard_of(SWEPT_STUDY, "0/2"), *b = shard_of(SWEPT_STUDY, "1/2");
    execute_sql(b, "UPDATE stored_builds SET digest = 'other', version = '9.9';"
                   "UPDATE stored_revisions SET digest = 'other';"
                   "UPDATE stored_plans SET key = randomblob(16)");
    assert_contains(refusal_of(tirasim("merge", "-o", "mixed.db", a, b)), "by 9.9");
    assert_contains(refusal_of(tirasim("merge", "-o", "mixed.db", a, "absent.db")), "absent.db");
    assert_int_not_equal(access("mixed.db", F_OK), 0);

    output_of(tirasim("merge", "-o", "mixed.db", a, "--partial"));
    assert_contains(refusal_of(tirasim("merge", "-o", "mixed.db", b)), "different builds");
    assert_contains(tirasim("merge", "-o", "mixed.db", b, "--any-builds").err, "missing");
    assert_same_views("mixed.db", b);
    assert_int_equal(count_rows("mixed.db", "all_results"), 12);
}

static void shards_of_different_machines_are_pointed_out(void **state)
{
    const char *a = shard_of(SWEPT_STUDY, "0/2"), *b = shard_of(SWEPT_STUDY, "1/2");
    execute_sql(b, "UPDATE stored_builds SET cpu = 'vax'");
    assert_contains(tirasim("merge", "-o", "two.db", a, b).err, "on vax, whose last bits");
    assert_int_equal(count_rows("two.db", "results"), 12);
}

static void takes_of_an_outside_engine_are_kept_apart(void **state)
{
    write_engine("no_op", 0);
    const char *a = shard_of(EXTERNAL_STUDY, "0/2"), *b = shard_of(EXTERNAL_STUDY, "1/2");
    output_of(tirasim("merge", "-o", "outside.db", a, b));
    assert_int_equal(count_rows("outside.db", "results WHERE actions = 0"), 2);

    write_engine("add_VMs", 1);
    output_of(tirasim("merge", "-o", "outside.db", shard_of(EXTERNAL_STUDY, "0/2"),
                      shard_of(EXTERNAL_STUDY, "1/2")));
    assert_int_equal(count_rows("outside.db", "results WHERE actions > 0"), 2);
    assert_int_equal(count_rows("outside.db", "all_results"), 4);
}

/* The program reads a file that nothing names, so both takes have one digest. */
static void takes_within_one_file_stay_apart(void **state)
{
    write_file("engine.sh", "while read -r line; do cat reply; done");
    write_file("takes.yaml", EXTERNAL_STUDY);
    for (int amount = 1; amount <= 2; amount++) {
        write_file("reply", formatted("{\"action\": [\"add_VMs\", %d]}\n", amount));
        output_of(tirasim("run", "takes.yaml", "--allow-code"));
    }
    for (int again = 0; again < 2; again++) {
        output_of(tirasim("merge", "-o", "both.db", "takes.db"));
        assert_same_views("both.db", "takes.db");
        assert_string_equal(view_digest("both.db", "all_results"),
                            view_digest("takes.db", "all_results"));
    }
}

#define on_three_ranks(...)                                                                        \
    run_program((const char *const[]){"mpirun", "--oversubscribe", "-n", "3",                      \
                                      build_path("tirasim-mpi"), __VA_ARGS__, NULL},               \
                NULL)

static void prepare_mpi(void)
{
    if (access(build_path("tirasim-mpi"), X_OK) != 0)
        skip_because("MPI was not found, so tirasim-mpi is not built");
    setenv("OMPI_ALLOW_RUN_AS_ROOT", "1", true);
    setenv("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1", true);
    setenv("OMPI_MCA_oob_tcp_if_include", "lo", true); /* so that it needs no network */
    setenv("OMPI_MCA_btl", "self,vader", true);
    setenv("LSAN_OPTIONS", "detect_leaks=0", true); /* Open MPI leaks */
}

static void a_slurm_task_that_mpi_left_alone_runs_nothing(void **state)
{
    prepare_mpi();
    Finished alone = run_program((const char *const[]){"mpirun", "-n", "1", "env", "SLURM_PROCID=1",
                                                       build_path("tirasim-mpi"), "run",
                                                       write_file("study.yaml", SWEPT_STUDY), NULL},
                                 NULL);
    assert_int_equal(alone.status, 1);
    assert_contains(alone.err, "srun --mpi=list");
    assert_int_not_equal(access("study.db", F_OK), 0);
}

static void ranks_give_the_rows_of_one_process(void **state)
{
    prepare_mpi();
    const char *study = write_file("study.yaml", SWEPT_STUDY), *more = "--set=replications=200";
    output_of(tirasim("run", study, "-o", "one.db", more));
    assert_contains(output_of(on_three_ranks("run", study, "-o", "ranks.db", more, "-j2")), "cpu");
    assert_same_views("ranks.db", "one.db");
    assert_contains(on_three_ranks("run", study, "-o", "ranks.db", more).err, " 0 new runs");
    assert_contains(refusal_of(on_three_ranks("run", study, "--set=sede=1")), "'seed'");

    const char *tune = "--set=tune={runs: 30, search: {policies.cpu.add: {from: 1, to: 9}}}";
    /* mpirun gives rank 0 a terminal, so it also suggests the next command. */
    assert_contains(output_of(on_three_ranks("tune", study, "-o", "ranks.db", tune)),
                    output_of(tirasim("tune", study, "-o", "one.db", tune)));
    assert_string_equal(view_digest("ranks.db", "candidates"), view_digest("one.db", "candidates"));

    write_file(
        "engine.sh",
        "echo >>engine.sh; while read -r line; do echo '{\"action\": [\"no_op\", 0]}'; done\n");
    write_file("edited.yaml", EXTERNAL_STUDY);
    Finished edited = on_three_ranks("run", "edited.yaml", "--allow-code", "--set=replications=30");
    assert_contains(edited.err, "engine.sh has changed");
    assert_int_equal(count_rows("edited.db", "failures"), 30);
}

RUN_TESTS(TEST(merged_shards_give_the_rows_of_one_process),
          TEST(a_merge_shows_another_revision_only_if_all_shards_are_newer),
          TEST(shards_of_different_builds_are_not_mixed),
          TEST(shards_of_different_machines_are_pointed_out),
          TEST(takes_of_an_outside_engine_are_kept_apart), TEST(takes_within_one_file_stay_apart),
          TEST(a_slurm_task_that_mpi_left_alone_runs_nothing),
          TEST(ranks_give_the_rows_of_one_process))
