/* A whole database as a release wrote it (tests/data/format-1/make.sh says what it holds). The
 * views in the untouched file are that release's own, and so give the truth. */
#include "sim/store/store.h"
#include "tests/support/studies.h"

static const char *const studies[] = {"cluster", "scenario", "queues", "outside"};

static const char *released(void)
{
    const char *path = fresh_name(".db");
    output_of(run_program((const char *const[]){"sh", "-c", "gunzip <\"$0\" >\"$1\"",
                                                source_path("tests/data/format-1/results.db.gz"),
                                                path, NULL},
                          NULL));
    return path;
}

/* `view` in `database` must have, in the release's columns, the rows that `truth` selects. */
static void assert_same_rows(Database *database, const char *view, const char *truth)
{
    sqlite3_stmt *row = database_prepare(
        database, "SELECT name FROM pragma_table_info(%Q, 'truth') ORDER BY cid", view);
    const char *columns = "1";
    while (database_next(database, row))
        columns = formatted("%s, \"%s\"", columns, column_text(row, 0));
    const char *ours = formatted("SELECT %s FROM %s WHERE study != 'swept'", columns, view);
    const char *theirs = formatted("SELECT %s FROM truth.%s WHERE %s", columns, view, truth);
    int64_t wrong = database_integer(
        database,
        "SELECT (SELECT count(*) FROM (%s)) != (SELECT count(*) FROM (%s)) OR EXISTS (%s "
        "EXCEPT %s)",
        ours, theirs, theirs, ours);
    if (wrong || database->failed)
        fail_msg("%s differs where %s. %s", view, truth, database->error.message);
}

static void assert_whole(const char *path)
{
    Database database = {.path = path};
    database_open(&database, false);
    const char *truth = released();
    database_attach(&database, truth, "truth");
    sqlite3_stmt *row =
        database_prepare(&database, "SELECT name FROM truth.sqlite_master WHERE type = 'view'");
    int views = 0;
    for (; database_next(&database, row); views++) {
        assert_true(count_rows(truth, column_text(row, 0)) > 0);
        assert_same_rows(&database, column_text(row, 0), "1");
    }
    assert_int_equal(views, 17);
    database_close(&database);

    static const char seen[] =
        "steps WHERE study = 'cluster' AND json_extract(observation, '$.total_latency') = "
        "1.56360687943 AND json_extract(observation, '$.write_io_reqs') = 1.42327683616";
    assert_int_equal(count_rows(path, seen), 1);
}

static void commands_see_every_row_of_it(void **state)
{
    static const char *const views[] = {"results",     "failures",           "steps",
                                        "latencies",   "explanations",       "jobs",
                                        "queue_usage", "federation_policies"};
    Error error;
    Store *store = store_open(released(), &error);
    assert_non_null(store);
    database_attach(store_database(store), released(), "truth");
    for (size_t i = 0; i < COUNT_OF(studies); i++) {
        assert_non_null(store_select(store, studies[i], 0, &error));
        for (size_t view = 0; view < COUNT_OF(views); view++)
            assert_same_rows(store_database(store), views[view],
                             formatted("study = '%s'", studies[i]));
    }
    store_close(store);
}

static void it_stays_whole_when_extended_or_merged(void **state)
{
    const char *recent = run_study(SWEPT_STUDY), *extended = released(), *target = released();
    output_of(tirasim("run", write_file("swept.yaml", SWEPT_STUDY), "-o", extended));
    output_of(tirasim("merge", "--partial", "-o", target, recent));
    output_of(tirasim("merge", "--partial", "-o", "new.db", released(), recent));
    const char *const paths[] = {extended, target, "new.db"};
    for (size_t i = 0; i < COUNT_OF(paths); i++) {
        assert_whole(paths[i]);
        assert_string_equal(view_digest(paths[i], "steps WHERE study = 'swept'"),
                            view_digest(recent, "steps"));
        assert_string_equal(view_digest(paths[i], "results WHERE study = 'swept'"),
                            view_digest(recent, "results"));
    }
}

static void its_comparisons_are_those_of_the_release(void **state)
{
    const char *path = released();
    json_t *rows = tirasim_table("compare", path, "--where", "cluster.boot=1m");
    assert_string_equal(row_text(rows, 1, "policy"), "cpu");
    assert_close(row_number(rows, 1, "mean"), 10231.318068610666, 1e-12);
    assert_close(row_number(rows, 1, "difference_low"), 549.28730922424779, 1e-9);
    assert_close(row_number(rows, 1, "cost"), 26.273671415608888, 1e-12);
    assert_contains(output_of(tirasim("check", path, "--study", "cluster")), "2 passed");
    assert_int_equal(tirasim("check", path, "--study", "outside", "--against", path).status, 1);
    output_of(tirasim("check", path, "--study", "scenario", "--against", released()));
    assert_contains(tirasim("check", path, "--study", "cluster", "--against-revision", "2").out,
                    "cpu");
}

static void every_command_reads_it_and_leaves_it_unchanged(void **state)
{
    static const char *const figures[][2] = {{"cluster", "timeline"},  {"cluster", "compare"},
                                             {"cluster", "sweep"},     {"cluster", "latency"},
                                             {"cluster", "tradeoff"},  {"scenario", "learning"},
                                             {"scenario", "timeline"}, {"queues", "queues"}};
    const char *path = released();
    for (size_t i = 0; i < COUNT_OF(figures); i++)
        output_of(tirasim("plot", path, figures[i][1], "--study", figures[i][0], "-o", "a.svg"));
    for (size_t i = 0; i < COUNT_OF(studies); i++) {
        output_of(tirasim("compare", path, "--study", studies[i]));
        output_of(tirasim("report", path, "--study", studies[i], "-o", "a.html"));
    }
    output_of(tirasim("compare", path, "--study", "cluster", "--revision", "2"));
    assert_string_equal(output_of(tirasim("explain", path, "tree")),
                        query_text(path, "SELECT text FROM explanations WHERE study = 'cluster'"));
    output_of(tirasim("merge", "--partial", "-o", "other.db", path));

    /* The stored inputs must still make a run, though a later model may give it other scores. */
    static const char *const policies[] = {"cpu", "tree", "jobs"};
    for (size_t i = 0; i < COUNT_OF(policies); i++) {
        Finished replayed = tirasim("replay", path, policies[i]);
        if (replayed.status != 0)
            assert_contains(replayed.err, "made by another build");
    }
    output_of(run_program((const char *const[]){"cmp", path, released(), NULL}, NULL));
}

RUN_TESTS(TEST(commands_see_every_row_of_it), TEST(it_stays_whole_when_extended_or_merged),
          TEST(its_comparisons_are_those_of_the_release),
          TEST(every_command_reads_it_and_leaves_it_unchanged))
