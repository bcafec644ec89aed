/* What a newcomer meets: `tirasim init`, `tirasim example`, and messages that name the next step.
 */
#include "tests/support/pages.h"

#include <sys/stat.h>
#include <unistd.h>

/* Hourly counts under a heading that does not say so, which rise through each day. */
static const char *hourly_trace(const char *name, int hours)
{
    Text *table = text_in_arena(scratch_arena());
    text_add(table, "time_s,value\n");
    for (int hour = 0; hour < hours; hour++)
        text_printf(table, "%d,%d\n", 3600 * hour, 10 + 3 * abs(12 - (hour + 12) % 24));
    return write_file(name, text_string(table));
}

static void init_writes_a_study_that_runs_and_replaces_nothing(void **state)
{
    output_of(tirasim("init"));
    output_of(tirasim("run", "study.yaml", "--set", "replications=1"));
    assert_near(query_number("study.db", "SELECT count(reward) FROM results"), 3, 0);
    assert_contains(refusal_of(tirasim("init", write_file("mine.yaml", "mine"))), "exists");
    assert_string_equal(read_file("mine.yaml"), "mine");
}

static void a_trace_is_made_to_suit_each_profile(void **state)
{
    static const char *const profiles[] = {"hbase", "cassandra", "ideal", "web"};
    const char *trace = hourly_trace("day.csv", 24);
    for (size_t i = 0; i < COUNT_OF(profiles); i++) {
        const char *study = fresh_name(".yaml"), *database = fresh_name(".db");
        assert_contains(
            output_of(tirasim("init", study, "--trace", trace, "--profile", profiles[i])),
            "replays all of it");
        output_of(tirasim("run", study, "-o", database, "--set", "replications=1"));
        const char *of_fixed = "FROM results WHERE policy = 'fixed'";
        assert_near(query_number(database, formatted("SELECT slo_violation %s", of_fixed)), 0,
                    0.01);
        assert_true(query_number(database, formatted("SELECT most_needed_vms - least_needed_vms %s",
                                                     of_fixed)) > 0);
    }
}

static void a_long_trace_gives_each_replication_a_day(void **state)
{
    output_of(tirasim("init", "days.yaml", "--trace", hourly_trace("days.csv", 5 * 24 + 3)));
    output_of(tirasim("run", "days.yaml"));
    assert_near(query_number("days.db", "SELECT count(DISTINCT stretch) FROM results"), 5, 0);
    assert_near(query_number("days.db", "SELECT count(*) FROM results"), 3 * 5, 0);
}

static void days_without_load_are_pointed_out(void **state)
{
    const char *trace =
        write_file("lull.csv", "time_h,ops_per_s\n0,5\n12,0\n72,9\n96,0\n119,7\n120,7\n");
    assert_contains(output_of(tirasim("init", "lull.yaml", "--trace", trace)),
                    "no load at all in 2 of them");
    trace = hourly_trace("busy.csv", 5 * 24);
    assert_null(strstr(output_of(tirasim("init", "busy.yaml", "--trace", trace)), "no load"));
}

static void the_users_own_keys_are_kept(void **state)
{
    output_of(tirasim("init", "own.yaml", "--trace", hourly_trace("own.csv", 6), "--set", "scale=2",
                      "--set", "load.unit=per_second", "--set", "stretch=2h"));
    assert_contains(read_file("own.yaml"),
                    "load:\n  trace: own.csv\n  scale: 2\n  unit: per_second\n"
                    "  stretch: 2h\n\n");
    assert_contains(read_file("own.yaml"), "replications: 3 ");
}

static void a_load_that_keeps_its_size_gets_a_cluster_to_suit_it(void **state)
{
    /* A VM of this profile serves 1,000 requests a second, of which it is to use 70%. */
    const char *trace = hourly_trace("sized.csv", 24);
    assert_contains(output_of(tirasim("init", "sized.yaml", "--trace", trace, "--profile=ideal",
                                      "--set=peak=4000")),
                    "Its peak of 4000 requests a second suits 6 VMs.");
    assert_contains(read_file("sized.yaml"), "{model: static, vms: 6}");
    assert_contains(output_of(tirasim("init", "huge.yaml", "--trace", trace, "--set=peak=1e7")),
                    "too much for the profile");
}

/* Each of these costs the same, but their sums are rounded differently. */
static void policies_that_have_no_time_to_act_share_a_rank(void **state)
{
    Text *table = text_in_arena(scratch_arena());
    text_add(table, "time_s,ops_per_s\n");
    for (int second = 0; second < 61; second++)
        text_printf(table, "%d,%d\n", second, 100 + second % 7);
    output_of(
        tirasim("init", "brief.yaml", "--trace", write_file("brief.csv", text_string(table))));
    json_t *rows = tirasim_table("run", "brief.yaml");
    for (size_t row = 0; row < 3; row++)
        assert_near(row_number(rows, row, "rank"), 1, 0);
}

static void traces_are_found_from_another_folder_whatever_their_names(void **state)
{
    assert_int_equal(mkdir("studies", 0700), 0);
    const char *first = hourly_trace("a: #1 $(vms).csv", 3), *second = hourly_trace("b.csv", 3);
    output_of(tirasim("init", "studies/two.yaml", "--trace", first, "--trace", second));
    output_of(tirasim("run", "studies/two.yaml", "--dry-run"));
}

static void every_example_can_be_used_where_it_is_copied(void **state)
{
    Words lines = split_text(output_of(tirasim("example")), "\n");
    assert_true(lines.count > 15);
    for (size_t i = 0; i < lines.count; i++) {
        if (lines.items[i][0] != ' ')
            continue;
        const char *name = split_text(lines.items[i], " ").items[0], *folder = fresh_name("");
        assert_int_equal(mkdir(folder, 0700) || chdir(folder), 0);
        Words said = split_text(output_of(tirasim("example", name)), " \n");
        const char *file = said.items[said.count - 1];
        if (same_text(name, "plugin"))
            assert_contains(read_file("plugin/per_vm.c"), "tirasim/models.h");
        else if (strstr(file, ".yaml"))
            output_of(tirasim("run", file, "--dry-run", "--allow-code"));
        else
            output_of(tirasim("init", "--trace", file));
        assert_int_equal(chdir(".."), 0);
    }
}

static void examples_share_files_but_replace_no_edit(void **state)
{
    output_of(tirasim("example", "parameters"));
    output_of(tirasim("example", "discount.yaml"));
    assert_string_equal(read_file("models/q-dt.yaml"),
                        read_file(source_path("experiments/paper/models/q-dt.yaml")));
    write_file("models/q-dt.yaml", "edited");
    assert_int_equal(unlink("discount.yaml"), 0);
    assert_contains(refusal_of(tirasim("example", "discount")), "q-dt.yaml: exists already");
    assert_int_not_equal(access("discount.yaml", F_OK), 0);
    assert_string_equal(read_file("models/q-dt.yaml"), "edited");
}

static void a_mistake_is_told_its_next_step(void **state)
{
    const char *bare = write_file("bare.txt", "10\n20\n50\n");
    assert_contains(refusal_of(tirasim("init", bare)), "--trace bare.txt");
    assert_contains(refusal_of(tirasim("init", "new.yaml", "--trace", bare)), "--set KEY=VALUE");
    assert_int_not_equal(access("new.yaml", F_OK), 0);
    assert_int_equal(mkfifo("pipe", 0600), 0);
    assert_contains(refusal_of(tirasim("init", "new.yaml", "--trace", "pipe")),
                    "save it in a file");
    assert_contains(output_of(tirasim("init", "my study.yaml")), "tirasim run 'my study.yaml'");
    assert_contains(refusal_of(tirasim("trace", bare)), "--set KEY=VALUE");
    assert_contains(refusal_of(tirasim("init", "new.yaml", "--set", "peak=9")), "with --trace");
    assert_contains(refusal_of(tirasim("compare", write_file("boot.yaml", "{}"))), "give boot.db");
    assert_contains(refusal_of(tirasim("example", "discont")), "the nearest is 'discount'");
    assert_string_equal(output_of(tirasim("help", "run")), output_of(tirasim("run", "--help")));
}

RUN_TESTS(TEST(init_writes_a_study_that_runs_and_replaces_nothing),
          TEST(a_trace_is_made_to_suit_each_profile),
          TEST(a_long_trace_gives_each_replication_a_day), TEST(the_users_own_keys_are_kept),
          TEST(days_without_load_are_pointed_out),
          TEST(a_load_that_keeps_its_size_gets_a_cluster_to_suit_it),
          TEST(policies_that_have_no_time_to_act_share_a_rank),
          TEST(traces_are_found_from_another_folder_whatever_their_names),
          TEST(every_example_can_be_used_where_it_is_copied),
          TEST(examples_share_files_but_replace_no_edit), TEST(a_mistake_is_told_its_next_step))
