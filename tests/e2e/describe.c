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

static void wrong_usage_points_to_help(void **state)
{
    assert_contains(refusal_of(tirasim("rnu")), "the nearest is 'run'");
    assert_contains(refusal_of(tirasim("run")), "tirasim run --help");
    assert_contains(refusal_of(tirasim("run", "a.yaml", "--fast")), "no option --fast");
    assert_contains(output_of(tirasim("run", "--help")), "--shard");
}

RUN_TESTS(TEST(the_reference_page_is_current), TEST(every_setting_has_a_meaning),
          TEST(a_topic_may_be_a_key_or_an_engine), TEST(wrong_usage_points_to_help))
