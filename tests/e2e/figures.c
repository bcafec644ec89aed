/* `plot`. */
#include "tests/support/figure_studies.h"
#include "tests/support/pages.h"

#include <ctype.h>

static void each_kind_names_the_policies_as_they_were_typed(void **state)
{
    static const char *const kinds[][2] = {
        {"timeline", "latency (ms)"}, {"compare", "difference from"},
        {"sweep", "cluster.boot"},    {"learning", "time (min)"},
        {"latency", "percentile"},    {"tradeoff", "SLO violations"}};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *svg = drawn(hostile(), kinds[i][0]);
        assert_contains(svg, kinds[i][1]);
        assert_contains(svg, "`touch ran`");
        assert_contains(svg, "it's_50%^2");
    }
    assert_contains(drawn(hostile(), "sweep", "--along", "case"), "`touch ran` %n");
    assert_contains(drawn(hostile(), "sweep", "--over", "case"), ">10m<");
}

static void any_mix_of_quotes_and_escapes_is_drawn(void **state)
{
    static const char marks[] = "'\"\\`@#;";
    enum { MARKS = sizeof marks - 1 };
    const char *names[2 * MARKS * MARKS];
    Text study = {0};
    text_add(&study, "replications: 1\nscenario: ReadLoad\nevaluate: {steps: 1}\npolicies:\n");
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        names[i] =
            formatted(i % 2 ? "%c%c" : "x%c%c@format", marks[i / 2 / MARKS], marks[i / 2 % MARKS]);
        text_add(&study, "  ");
        text_add_json_string(&study, names[i]);
        text_add(&study, ": {model: static}\n");
    }
    const char *svg = drawn(run_study(text_string(&study)), "compare");
    text_free(&study);
    for (size_t i = 0; i < COUNT_OF(names); i++)
        if (!strchr(names[i], '\\')) /* which gets a space of no width */
            assert_contains(svg, formatted(">%s<", names[i]));
}

static void each_format_is_what_its_name_says(void **state)
{
    output_of(tirasim("plot", hostile(), "timeline", "-o", "figure.PNG"));
    assert_memory_equal(read_file("figure.PNG"), "\x89PNG", 4);
    output_of(tirasim("plot", hostile(), "sweep", "-o", "figure.pdf"));
    assert_memory_equal(read_file("figure.pdf"), "%PDF", 4);
}

static void a_saved_script_draws_the_same_figure(void **state)
{
    const char *name = "|`touch ran`'\"@x\\.svg";
    output_of(tirasim("plot", hostile(), "compare", "-o", name, "--script", "figure.gp"));
    const char *first = read_file(name);
    unlink(name);
    output_of(run_program((const char *const[]){"gnuplot", "figure.gp", NULL}, NULL));
    assert_string_equal(read_file(name), first);
    assert_int_not_equal(access("ran", F_OK), 0);
}

static void many_policies_and_many_steps_are_thinned(void **state)
{
    Text study = {0};
    text_add(&study, "replications: 1\nscenario: {name: ReadLoad}\nevaluate: {steps: 3000}\n"
                     "policies:\n");
    for (int vms = 1; vms <= 15; vms++)
        text_printf(&study, "  size %d: {model: static, vms: %d}\n", vms, vms);
    const char *database = run_study(text_string(&study));
    text_free(&study);
    Finished plot = tirasim("plot", database, "timeline", "-o", "figure.svg");
    assert_contains(plot.out, "means over 10 steps");
    assert_contains(svg_of(plot), "size 15");
    plot = tirasim("plot", database, "timeline", "--from", "10", "--to", "90", "-o", "figure.svg");
    assert_null(strstr(output_of(plot), "means over"));
    assert_contains(drawn(database, "compare"), "size 15");
    output_of(
        tirasim("report", database, "-w", "policy=size 1", "-w", "policy=size 9", "-o", "x.html"));
    assert_contains(read_file("x.html"), ", in a single replication.");
    assert_contains(refusal_of(tirasim("plot", database, "latency", "-o", "x.svg")), "cluster");
}

/* Nothing varies, and there is no interval: every range is empty. */
static void the_barest_study_can_be_drawn(void **state)
{
    const char *database = run_study("replications: 1\nload: {constant: 0}\ntrain: {duration: 5m}\n"
                                     "evaluate: {duration: 5m}\ncontrol: {interval: 5m}\n"
                                     "policies: {only: {model: static}}\n"
                                     "sweep: {seed: [1, 2], train.epsilon: [0, 1]}\n");
    Finished report = tirasim("report", database, "-o", "bare.html");
    output_of(report);
    assert_string_equal(report.err, "");
    assert_contains(read_file("bare.html"), "at every point.");
}

/* Within one bin, what was pending becomes used. Together they never pass 8 GiB. */
static void a_queue_is_never_drawn_above_its_peak(void **state)
{
    const char *database = run_study("replications: 1\nyarn:\n  nodes: {count: 2}\n"
                                     "  jobs: [{queue: default, duration: 10h}]\n");
    query_number(database, "INSERT INTO stored_queue_usage (plan_id, replication, time_s, queue, "
                           "used_mb, pending_mb, guaranteed_mb, max_mb, preemptions) "
                           "SELECT plan_id, 0, column1, 'root.default', column2, 8192 - column2, "
                           "16384, 16384, 0 FROM stored_results, (VALUES (5000, 0), (5001, 8192)) "
                           "RETURNING 1");
    output_of(tirasim("plot", database, "queues", "-o", "x.pdf", "--script", "queues.gp"));
    assert_contains(read_file("queues.gp"), " 8 0 16 16 0\n");
    assert_null(strstr(read_file("queues.gp"), " 8 8 16 16 0\n"));
}

static void the_front_follows_the_direction_of_its_metric(void **state)
{
    const char *database = three_sizes();
    output_of(tirasim("plot", database, "tradeoff", "-o", "x.svg", "--script", "x.gp"));
    assert_contains(read_file("x.gp"), "$front << END\n192 100\n576 0\nEND");
    Finished plot =
        tirasim("plot", database, "tradeoff", "-m", "reward", "-o", "x.svg", "--script", "x.gp");
    assert_contains(output_of(plot), "against reward; lower right is better");
    assert_contains(read_file("x.gp"), "$front << END\n-4 100\n-12 0\nEND");
}

static void marks_name_the_keys_that_moved_them(void **state)
{
    const char *svg = drawn(three_keys(), "tradeoff");
    assert_contains(svg, ">12<");
    assert_contains(drawn(hostile(), "tradeoff"), "cluster.boot=10m");
    assert_contains(svg, "cost (VM-hours × price)");
    Finished plot = tirasim("plot", three_keys(), "tradeoff", "--over", "cluster.boot", "--over",
                            "train.epsilon", "-o", "x.svg", "--script", "x.gp");
    assert_contains(output_of(plot), "labelled with policies.swept.vms.");
    assert_contains(read_file("x.gp"), "set label '4' at graph 0.0");
    assert_contains(read_file("x.gp"), "set label '12' at graph 0.9");
}

static void keys_for_which_there_is_no_room_are_pooled(void **state)
{
    Finished plot = tirasim("plot", three_keys(), "sweep", "-o", "figure.svg");
    assert_contains(plot.out, "Pooled over train.epsilon,");
    assert_contains(svg_of(plot), ">exponential, mean 1m<");
    assert_contains(output_of(tirasim("plot", three_keys(), "compare", "-o", "x.svg")),
                    "Pooled over policies.swept.vms, cluster.boot, train.epsilon,");
}

static void a_timeline_begins_with_its_first_window(void **state)
{
    const char *database =
        run_study("replications: 1\nload: {constant: 900}\ntrain: {duration: 5m}\n"
                  "evaluate: {duration: 5m}\npolicies: {p: {model: static}}\n");
    output_of(tirasim("plot", database, "timeline", "-o", "x.svg", "--script", "x.gp"));
    assert_contains(read_file("x.gp"), "first_time = 5\nlast_time = 10\n");
    assert_contains(read_file("x.gp"), "$steps << END\n5 900 ");
    output_of(tirasim("plot", three_sizes(), "timeline", "--from", "evaluate+1m", "--to",
                      "evaluate+1d", "-o", "x.svg", "--script", "x.gp"));
    assert_contains(read_file("x.gp"), "first_time = 192\nlast_time = 216\n");
}

static void time_is_told_in_days_and_load_in_thousands(void **state)
{
    const char *database = three_sizes(), *svg = drawn(database, "timeline");
    assert_contains(svg, "time (days)");
    assert_contains(svg, ">8.25<");
    assert_contains(svg, ">20k<");
    assert_contains(output_of(tirasim("plot", database, "learning", "-o", "x.svg")), "over 1d");
}

static void the_tradeoff_picks_by_reward_and_not_the_cheapest(void **state)
{
    output_of(tirasim("plot", tuned(4), "tradeoff", "--best", "-o", "x.svg", "--script", "x.gp"));
    assert_contains(read_file("x.gp"), "NaN\n6 0 0 0\n\n\nNaN NaN NaN NaN\n7 0 0 0\n\n\nEND");
}

static double script_value(const char *script, const char *name)
{
    assert_contains(script, name);
    return strtod(strstr(script, name) + strlen(name) + strlen(" = "), NULL);
}

static void the_tradeoff_has_room_for_its_intervals_and_its_label(void **state)
{
    const char *database =
        run_study("replications: 8\nload: {constant: 900, noise: {sd: 0.3, correlation: 5h}}\n"
                  "cluster: {profile: web}\ncontrol: {slo: {latency: 1s, budget: 0.01}}\n"
                  "evaluate: {duration: 1h}\npolicies: {hpa: {model: hpa}, fixed: {model: static, "
                  "vms: 50}}\n");
    output_of(tirasim("plot", database, "tradeoff", "-o", "x.svg", "--script", "x.gp"));
    const json_t *rows = tirasim_table("compare", database, "--where", "policy=hpa");
    const char *script = read_file("x.gp");
    assert_true(script_value(script, "x_low") < row_number(rows, 0, "low"));
    assert_true(script_value(script, "budget_label_end") < 0.93); /* left of `fixed` */
}

static void the_tradeoff_states_its_objective(void **state)
{
    assert_contains(output_of(tirasim("plot", tuned(4), "tradeoff", "-o", "x.svg")),
                    "The objective: each window serves at least 99%");
}

/* No font has U+10FFFD, which is for private use, and DejaVu Sans has Greek. */
static void a_name_that_no_font_can_draw_is_warned_of(void **state)
{
    const char *database = run_study(CLUSTER "policies:\n  α: {model: static}\n"
                                             "  \"it's \U0010FFFD\": {model: hpa}\n");
    Finished calls[] = {tirasim("plot", database, "timeline", "-o", "x.png"),
                        tirasim("report", database, "-o", "page.html")};
    for (size_t i = 0; i < COUNT_OF(calls); i++) {
        output_of(calls[i]);
        assert_contains(calls[i].err, "no installed font can draw 'it's \U0010FFFD' (U+10FFFD)");
        assert_null(strstr(calls[i].err, "α"));
        assert_null(strstr(strstr(calls[i].err, "U+"), "no installed font"));
    }
}

static void wrong_requests_are_refused_and_cost_no_results(void **state)
{
    const char *database = hostile();
    assert_contains(refusal_of(tirasim("plot", database, "pie", "-o", "no.svg")), "timeline");
    assert_contains(refusal_of(tirasim("plot", database, "sweep", "-o", "x.gif")), ".svg");
    assert_contains(refusal_of(tirasim("plot", database, "queues", "-o", "no.svg")), "yarn");
    assert_contains(
        refusal_of(tirasim("plot", database, "timeline", "--replication", "1", "-o", "no.svg")),
        "replay");
    assert_contains(refusal_of(tirasim("report", database, "-o", database)), "not be written over");
    const char *study = write_file("mine.yaml", "seed: 1\n");
    assert_contains(refusal_of(tirasim("report", database, "-o", study)), "not an HTML page");
    assert_contains(
        refusal_of(tirasim("plot", database, "compare", "-o", "no.svg", "--script", study)),
        "not a script");
    assert_string_equal(read_file(study), "seed: 1\n");
    assert_true(query_number(database, "SELECT count(*) FROM results") == 36);
    assert_int_not_equal(access("no.svg", F_OK), 0);
}

#define without_gnuplot(...)                                                                       \
    run_program((const char *const[]){"env", "PATH=/nowhere", PROGRAM, __VA_ARGS__, NULL}, NULL)

static void without_gnuplot_all_but_drawing_works(void **state)
{
    Finished plot =
        without_gnuplot("plot", hostile(), "compare", "-o", "x.svg", "--script", "x.gp");
    assert_int_equal(plot.status, 1);
    assert_contains(plot.err, "needs gnuplot");
    assert_contains(read_file("x.gp"), "$rows");
    output_of(without_gnuplot("report", hostile(), "-o", "plain.html"));
    assert_contains(read_file("plain.html"), "Figures are left out");
    assert_contains(read_file("plain.html"), "To repeat it");
}

static void each_kind_takes_a_size_a_title_and_labels(void **state)
{
    static const char *const kinds[] = {"timeline", "compare",  "sweep",      "learning",
                                        "latency",  "tradeoff", "sensitivity"};
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        const char *svg =
            drawn(hostile(), kinds[i], "--size", "3.3x5", "--title", "It's `touch ran` <b>",
                  "--xlabel", "across 50%", "--ylabel", "up_down", "--log");
        assert_contains(svg, "viewBox=\"0 0 317 480\"");
        assert_contains(svg, "It's `touch ran` &lt;b>");
        assert_contains(svg, "across 50%");
        assert_contains(svg, "up_down");
    }
    assert_contains(drawn(hostile(), "latency", "--size", "127x76.2mm"), "viewBox=\"0 0 480 288\"");
    static const char *const bad[] = {"", "wide", "1", "3.3x", "3.3x0", "3.3x2x2", "3.3ft", "nan"};
    for (size_t i = 0; i < COUNT_OF(bad); i++)
        assert_contains(
            refusal_of(tirasim("plot", hostile(), "latency", "-o", "f.svg", "--size", bad[i])),
            "--size: expected WIDTH");
}

static void tradeoff_marks_the_budget_on_an_axis_that_suits_the_violations(void **state)
{
    const char *database = run_study(CLUSTER "control: {slo: {budget: 0.001}}\n"
                                             "policies: {fixed: {model: static}}\n"
                                             "sweep: {policies.fixed.vms: [4, 8, 14]}\n");
    const char *svg = drawn(database, "tradeoff");
    assert_contains(svg, ">budget<");
    assert_contains(svg, ">0.1<");
    assert_null(strstr(drawn(database, "tradeoff", "--log", "none"), ">0.1<"));
    assert_contains(drawn(database, "tradeoff", "--log=xy"), ">0.1<");

    /* On a linear axis up to 100%, this budget would lie on the frame. */
    database = run_study(CLUSTER "control: {slo: {budget: 0.02}}\n"
                                 "policies: {fixed: {model: static, vms: 4}}\n");
    output_of(tirasim("plot", database, "tradeoff", "-o", "x.svg", "--script", "x.gp"));
    assert_contains(read_file("x.gp"), "y_logarithmic = 1");
}

static void a_heat_map_makes_room_for_a_long_key_or_shortens_it(void **state)
{
    const char *database = run_study(CLUSTER "policies: {a: {model: hpa}, b: {model: static}}\n"
                                             "sweep: {policies.a.target: [40, 50, 60],\n"
                                             "        policies.a.scale_down.window: [1m, 9m]}\n");
    const char *key = ">policies.a.scale_down.window<";
    assert_contains(drawn(database, "sweep", "--size", "3.3"), key);
    assert_null(strstr(drawn(database, "sweep", "--size", "3.3x1.7"), key));
    assert_contains(drawn(database, "sweep", "--size", "3.3", "-m", "cost"), "(VM-hours × price)<");
}

/* The left panel's ticks are the numbers that come before its axis's label. */
static void a_narrow_comparison_keeps_its_unit_and_two_ticks(void **state)
{
    for (int vms = 11; vms < 20; vms++) {
        const char *svg =
            drawn(run_study(formatted(
                      "replications: 1\nload: {constant: 1000}\nevaluate: {duration: 1h}\n"
                      "cluster: {profile: ideal, boot: 0s, vms: {initial: 11}}\n"
                      "policies: {first: {model: static}, last: {model: static, vms: %d}}\n",
                      2 * vms)),
                  "compare", "--size", "3.3", "-m", "cost");
        const char *unit = strstr(svg, "(VM-hours × price)<");
        assert_non_null(unit);
        int ticks = 0;
        for (const char *at = svg; (at = strstr(at + 1, "</t")) && at < unit;)
            ticks += isdigit((unsigned char)at[-1]) != 0;
        assert_true(ticks >= 2);
    }
}

static void an_unrecorded_run_is_named_so_that_it_can_be_replayed(void **state)
{
    const char *database = run_study(CLUSTER "policies: {a: {model: hpa}}\n"
                                             "sweep: {policies.a.target: [40, 50, 60]}\n");
    const char *later = "--where=policies.a.target=60";
    const char *advice = refusal_of(tirasim("plot", database, "timeline", later, "-o", "x.svg"));
    assert_contains(advice, "RUN is ");
    output_of(tirasim("replay", database, split_text(strstr(advice, "RUN is "), " ").items[2]));
    assert_contains(output_of(tirasim("plot", database, "timeline", later, "-o", "x.svg")),
                    "target=60");
}

RUN_TESTS(
    TEST(an_unrecorded_run_is_named_so_that_it_can_be_replayed),
    TEST(a_narrow_comparison_keeps_its_unit_and_two_ticks),
    TEST(each_kind_names_the_policies_as_they_were_typed),
    TEST(any_mix_of_quotes_and_escapes_is_drawn), TEST(each_format_is_what_its_name_says),
    TEST(a_saved_script_draws_the_same_figure), TEST(many_policies_and_many_steps_are_thinned),
    TEST(the_barest_study_can_be_drawn), TEST(a_queue_is_never_drawn_above_its_peak),
    TEST(the_front_follows_the_direction_of_its_metric), TEST(marks_name_the_keys_that_moved_them),
    TEST(keys_for_which_there_is_no_room_are_pooled), TEST(a_timeline_begins_with_its_first_window),
    TEST(time_is_told_in_days_and_load_in_thousands),
    TEST(the_tradeoff_picks_by_reward_and_not_the_cheapest),
    TEST(the_tradeoff_has_room_for_its_intervals_and_its_label),
    TEST(the_tradeoff_states_its_objective), TEST(a_name_that_no_font_can_draw_is_warned_of),
    TEST(wrong_requests_are_refused_and_cost_no_results),
    TEST(without_gnuplot_all_but_drawing_works), TEST(each_kind_takes_a_size_a_title_and_labels),
    TEST(tradeoff_marks_the_budget_on_an_axis_that_suits_the_violations),
    TEST(a_heat_map_makes_room_for_a_long_key_or_shortens_it))
