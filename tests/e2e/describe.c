#include "tests/support/support.h"

static void the_reference_page_is_current(void **state)
{
    if (!same_text(read_file(source_path("docs/reference.md")),
                   output_of(tirasim("describe", "all", "--format", "markdown"))))
        fail_msg("run: build/tirasim describe all --format markdown > docs/reference.md");
}

static void every_setting_has_a_meaning(void **state)
{
    const json_t *rows = tirasim_table("describe", "settings");
    assert_true(json_array_size(rows) > 100);
    for (size_t row = 0; row < json_array_size(rows); row++)
        if (!row_text(rows, row, "meaning")[0])
            fail_msg("%s has no meaning", row_text(rows, row, "key"));
}

static void a_topic_may_be_a_key_or_an_engine(void **state)
{
    const json_t *rows = tirasim_table("describe", "control.interval");
    assert_string_equal(row_text(rows, 0, "default"), "5m");
    assert_contains(output_of(tirasim("describe", "mdp-dt")), "split_error");
    assert_contains(refusal_of(tirasim("describe", "metric")), "the nearest is 'metrics'");
}

/* The text in `column` of the first row whose `key` is `value`. */
static const char *look_up(const json_t *rows, const char *key, const char *value,
                           const char *column)
{
    for (size_t row = 0; row < json_array_size(rows); row++) {
        const char *text = json_string_value(json_object_get(json_array_get(rows, row), key));
        if (text && same_text(text, value))
            return row_text(rows, row, column);
    }
    fail_msg("no row has the %s '%s'", key, value);
    return "";
}

static void the_topics_are_listed_and_print_in_every_format(void **state)
{
    static const char *const topics[][2] = {{"commands", "shard"},
                                            {"formats", "Locust"},
                                            {"hadoop", "HomePolicyManager"},
                                            {"protocol", "masters"},
                                            {"limits", "Swept keys"}};
    static const char *const formats[] = {"text", "csv", "json", "markdown", "latex"};
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        assert_contains(output_of(tirasim("describe")), topics[i][0]);
        assert_contains(output_of(tirasim("describe", "--help")), topics[i][0]);
        for (size_t j = 0; j < COUNT_OF(formats); j++)
            assert_contains(output_of(tirasim("describe", topics[i][0], "--format", formats[j])),
                            topics[i][1]);
    }
}

static void every_row_has_a_meaning(void **state)
{
    static const char *const topics[] = {"commands", "formats", "hadoop", "protocol", "metrics"};
    for (size_t i = 0; i < COUNT_OF(topics); i++) {
        const json_t *rows = tirasim_table("describe", topics[i]);
        assert_true(json_array_size(rows) > 30);
        for (size_t row = 0; row < json_array_size(rows); row++)
            assert_true(json_string_length(json_object_get(json_array_get(rows, row), "meaning")) >
                        0);
    }
}

static void the_options_are_those_of_the_help(void **state)
{
    const json_t *rows = tirasim_table("describe", "commands");
    assert_contains(look_up(rows, "command", "tirasim run", "meaning"),
                    "tirasim run STUDY [OPTIONS]");
    assert_contains(output_of(tirasim("plot", "--help")),
                    look_up(rows, "option", "--along KEY", "meaning"));
    assert_contains(output_of(tirasim("describe", "commands", "--format", "markdown")),
                    "| --log \\[AXES\\] |");
}

/* Copies out the next piece of `code` in a text, and moves past it. NULL if there is none. */
static const char *next_code(const char **text)
{
    const char *open = strchr(*text, '`'), *close = open ? strchr(open + 1, '`') : NULL;
    if (!close)
        return NULL;
    *text = close + 1;
    return formatted("%.*s", (int)(close - open - 1), open + 1);
}

static void the_listed_numbers_are_read(void **state)
{
    const char *text = look_up(tirasim_table("describe", "formats"), "what", "Numbers", "meaning");
    for (int i = 0; i < 5; i++) {
        const char *number = next_code(&text);
        assert_non_null(number);
        write_file("load.csv", formatted("time;qps\n0;%s\n60;%s\n", number, number));
        assert_true(row_number(tirasim_table("trace", "load.csv"), 0, "peak_ops_per_s") == 1234.5);
    }
}

static void the_headings_for_calibrate_are_listed(void **state)
{
    const char *vms = look_up(tirasim_table("describe", "formats"), "what", "vms", "meaning");
    assert_contains(vms, "`number_of_VMs`");
    assert_contains(vms, "`nodes`");
}

static void code_in_a_markdown_table_is_not_escaped(void **state)
{
    assert_contains(output_of(tirasim("describe", "formats", "--format", "markdown")),
                    "as in `trace: [a.log, b.log]`.");
}

static void decide_takes_the_listed_actions_and_gives_the_listed_keys(void **state)
{
    const json_t *rows = tirasim_table("describe", "protocol");
    write_file("model.yaml", "model: static\n");
    const char *const words[] = {PROGRAM, "decide", "model.yaml", NULL};
    const char *measurements = "\"measurements\": {\"number_of_VMs\": 4}";
    int actions = 0;
    for (size_t row = 1; row < json_array_size(rows); row++) {
        if (!same_text(row_text(rows, row, "part"), "An action") ||
            !same_text(row_text(rows, row - 1, "part"), "An action"))
            continue;
        const char *lines = formatted("{%s}\n{%s, \"action\": %s}\n", measurements, measurements,
                                      row_text(rows, row, "key"));
        json_t *reply = parse_json(strchr(output_of(run_program(words, lines)), '\n'));
        assert_null(json_object_get(reply, "error"));
        for (void *at = json_object_iter(reply); at; at = json_object_iter_next(reply, at))
            look_up(rows, "key", json_object_iter_key(at), "meaning");
        actions++;
    }
    assert_int_equal(actions, 6);
    assert_string_equal(look_up(rows, "key", "max_vms", "default"), "100");
}

/* A study refuses a property that nothing reads, so each of these is known. */
static void hadoops_properties_are_read_and_may_have_their_defaults(void **state)
{
    static const char lead[] = "The default is ";
    const json_t *rows = tirasim_table("describe", "hadoop");
    const char *properties = "";
    int count = 0;
    for (size_t row = 0; row < json_array_size(rows); row++) {
        const char *text = strstr(row_text(rows, row, "meaning"), lead);
        if (!text)
            continue;
        const char *name = row_text(rows, row, "what");
        if (starts_with(name, "QUEUE."))
            name = formatted("root.default%s", name + strlen("QUEUE"));
        properties = formatted("%s%s: %s, ", properties, name, next_code(&text));
        count++;
    }
    assert_true(count > 40);
    write_file("jobs.json", "{\"job.count\": 30, \"job.tasks\": [{\"duration.ms\": 60000}]}");
    const char *study = "replications: 1\nyarn:\n  job_trace: jobs.json\n  properties: {%s}\n"
                        "  federation: {subclusters: {east: {nodes: {count: 2}}}}\n";
    write_file("unset.yaml", formatted(study, ""));
    write_file("set.yaml", formatted(study, properties));
    output_of(tirasim("run", "unset.yaml"));
    output_of(tirasim("run", "set.yaml"));
    const char *query = "SELECT fingerprint FROM results";
    assert_string_equal(query_text("set.db", query), query_text("unset.db", query));
}

static void the_views_have_the_listed_columns(void **state)
{
    write_file("study.yaml", "replications: 1\nload: {constant: 9000}\nevaluate: {duration: 10m}\n"
                             "policies: {fixed: {model: static}}\ntune: {runs: 4}\n");
    output_of(tirasim("tune", "study.yaml"));
    static const char *const views[] = {"revisions", "searches", "candidates"};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        const json_t *rows = tirasim_table("describe", views[i]);
        const char *listed = "";
        for (size_t row = 0; row < json_array_size(rows); row++)
            listed = formatted("%s%s%s", listed, row ? "," : "", row_text(rows, row, "column"));
        const char *query =
            formatted("SELECT group_concat(name) FROM pragma_table_info('%s')", views[i]);
        assert_string_equal(query_text("study.db", query), listed);
    }
}

static void limits_are_written_for_people(void **state)
{
    static const char *const limits[][2] = {
        {"Swept keys", "40"},
        {"Length of a formula", "4,096 characters"},
        {"Length of a row in a table", "512 KiB"},
        {"Length of a line in a trace", "64 MiB"},
        {"Points times policies times replications", "100 million"},
        {"Decisions of a policy in a run", "1 billion"},
        {"Rate in a trace", "10^15 a second"},
        {"Passes of one value iteration", "1 million. It then stops."},
    };
    const json_t *rows = tirasim_table("describe", "limits");
    for (size_t i = 0; i < COUNT_OF(limits); i++)
        assert_string_equal(look_up(rows, "what", limits[i][0], "limit"), limits[i][1]);
}

static void wrong_usage_points_to_help(void **state)
{
    assert_contains(refusal_of(tirasim("rnu")), "the nearest is 'run'");
    assert_contains(refusal_of(tirasim("run")), "tirasim run --help");
    assert_contains(refusal_of(tirasim("run", "a.yaml", "--fast")), "no option --fast");
    assert_contains(output_of(tirasim("run", "--help")), "--shard");
}

RUN_TESTS(TEST(the_reference_page_is_current), TEST(every_setting_has_a_meaning),
          TEST(a_topic_may_be_a_key_or_an_engine),
          TEST(the_topics_are_listed_and_print_in_every_format), TEST(every_row_has_a_meaning),
          TEST(the_options_are_those_of_the_help), TEST(the_listed_numbers_are_read),
          TEST(the_headings_for_calibrate_are_listed),
          TEST(decide_takes_the_listed_actions_and_gives_the_listed_keys),
          TEST(code_in_a_markdown_table_is_not_escaped), TEST(limits_are_written_for_people),
          TEST(hadoops_properties_are_read_and_may_have_their_defaults),
          TEST(the_views_have_the_listed_columns), TEST(wrong_usage_points_to_help))
