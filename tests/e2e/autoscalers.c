/* `kpa`, `keda`, `pi`, predictive scaling and the actions that set a size, through the program. */
#include "tests/support/support.h"

/* `times` observations, a period apart, each of which must order `size`. */
typedef struct {
    double time_s;
    int vms, serving;
    double value; /* of every metric that a rule may watch */
    int size;
    int times; /* 0 is once */
} Row;

static int size_in(const char *reply, int vms)
{
    const json_t *action =
        json_object_get(parse_json(formatted("%.*s", (int)strcspn(reply, "\n"), reply)), "action");
    assert_non_null(action);
    int amount = (int)json_integer_value(json_array_get(action, 1));
    bool removes = same_text(json_string_value(json_array_get(action, 0)), "remove_VMs");
    return removes ? vms - amount : vms + amount;
}

static void check_rows(const char *model, int least, double period_s, const Row *rows, size_t count)
{
    Text lines = {0};
    for (const Row *row = rows; row < rows + count; row++)
        for (int i = 0; i == 0 || i < row->times; i++)
            text_printf(&lines,
                        "{\"time_s\": %.17g, \"measurements\": {\"number_of_VMs\": %d, "
                        "\"serving_VMs\": %d, \"%%_CPU_usage\": %.17g, \"concurrency\": %.17g, "
                        "\"backlog\": %.17g, \"incoming_load\": %.17g}}\n",
                        row->time_s + i * period_s, row->vms, row->serving, row->value, row->value,
                        row->value, row->value);
    const char *path = write_file("model.yaml", formatted("{%s, interval: %gs}", model, period_s));
    const char *setup = formatted("--setup={\"min_vms\": %d, \"max_vms\": 200}", least);
    Finished finished =
        run_program((const char *const[]){PROGRAM, "decide", path, setup, NULL}, lines.bytes);
    text_free(&lines);
    const char *reply = output_of(finished);
    for (const Row *row = rows; row < rows + count; row++)
        for (int i = 0; i == 0 || i < row->times; i++, reply += strcspn(reply, "\n") + 1)
            if (size_in(reply, row->vms) != row->size)
                fail_msg("%s at %g s: %d, not %d", model, row->time_s + i * period_s,
                         size_in(reply, row->vms), row->size);
}

#define assert_sizes(model, least, period_s, ...)                                                  \
    check_rows(model, least, period_s, (const Row[]){__VA_ARGS__},                                 \
               sizeof((const Row[]){__VA_ARGS__}) / sizeof(Row))

#define KPA "model: kpa, utilisation: 1, "

/* The values in the tests of pkg/autoscaler/scaling in knative/serving. Further rows build up the
 * means that those tests are handed; a first size above 1 would begin in panic. */
static void kpa_gives_the_sizes_in_the_tests_of_knative(void **state)
{
    assert_sizes(KPA "target: 10", 1, 6, {6, 1, 1, 1, 1}, {66, 8, 8, 50, 5});
    assert_sizes(KPA "target: 10", 1, 6, {6, 1, 1, 0, 1}, {12, 1, 1, 100, 10});
    assert_sizes(KPA "target: 10, max_up_rate: 10", 1, 6, {6, 1, 0, 1000, 10});
    assert_sizes(KPA "target: 10, max_down_rate: 1.1", 1, 6, {6, 1, 1, 1, 1},
                 {12, 100, 100, 1, 90});
    assert_sizes(KPA "target: 1, max_up_rate: 1.1", 1, 6, {6, 1, 1, 1, 1}, {66, 2, 2, 3.1, 3});
    assert_sizes(KPA "target: 1, max_down_rate: 10", 1, 6, {6, 1, 1, 1, 1}, {12, 10, 10, 7, 4},
                 {18, 10, 10, 25, 25}, {48, 40, 40, 41, 41}, {74, 55, 55, 58, 58},
                 {80, 58, 55, 56, 50});
    assert_sizes(KPA "target: 10, activation_scale: 2", 0, 6, {6, 0, 0, 0, 0}, {12, 0, 0, 1, 2});
    assert_sizes(KPA "target: 10, scale_down_delay: 5m, panic_threshold: 100", 1, 6,
                 {540, 1, 1, 40, 4}, {600, 4, 4, 30, 4}, {660, 4, 4, 0, 4}, {840, 4, 4, 0, 3},
                 {900, 3, 3, 0, 2});
}

static void kpa_holds_a_panic_for_a_stable_window(void **state)
{
    assert_sizes("model: kpa", 1, 2, {2, 1, 1, 60, 1, 30}, {62, 1, 1, 600, 4}, {64, 4, 4, 600, 6},
                 {66, 6, 6, 600, 9}, {68, 9, 9, 60, 9, 28}, {124, 9, 9, 60, 4}, {126, 4, 4, 60, 2});
    assert_sizes("model: kpa", 1, 2, {2, 8, 8, 60, 8, 31}, {64, 8, 8, 60, 4});
    assert_sizes("model: kpa, metric: incoming_load", 1, 2, {2, 1, 1, 700, 5});
}

static void kpa_goes_to_zero_after_its_grace(void **state)
{
    assert_sizes("model: kpa", 0, 2, {2, 1, 1, 30, 1, 30}, {62, 1, 1, 0, 1, 44}, {150, 1, 1, 0, 0},
                 {152, 0, 0, 0, 0, 5}, {162, 0, 0, 200, 3});
    assert_sizes("model: kpa, zero_grace: 0", 0, 2, {2, 2, 0, 0, 2, 50}, {102, 1, 1, 0, 1, 30},
                 {162, 1, 1, 0, 0});
    assert_sizes("model: kpa", 0, 10, {0, 1, 1, 0, 1, 8}, {80, 1, 1, 1, 1}, {90, 1, 1, 0, 1, 8},
                 {170, 1, 1, 0, 0});
}

static void keda_moves_to_and_from_zero_at_its_polls(void **state)
{
    assert_sizes("model: keda", 0, 15, {15, 0, 0, 0, 0}, {30, 0, 0, 100, 0}, {45, 0, 0, 100, 1},
                 {60, 1, 0, 100, 4});
    assert_sizes("model: keda", 0, 15, {15, 4, 4, 20, 4}, {30, 4, 4, 0, 4, 19}, {315, 4, 4, 0, 0});
    assert_sizes("model: keda, activation: 10", 0, 30, {30, 4, 4, 10, 0}, {60, 0, 0, 10, 0},
                 {90, 0, 0, 11, 1});
    assert_sizes("model: keda", 2, 15, {15, 0, 0, 0, 2}, {30, 2, 2, 0, 2, 30});
}

static void keda_has_a_behavior_block_if_a_rule_needs_one(void **state)
{
    assert_sizes("model: keda, scale_down: {window: 1m}", 1, 15, {15, 1, 1, 100, 4});
    assert_sizes("model: keda, behavior: true", 1, 15, {15, 1, 1, 100, 5});
    assert_sizes("model: keda, scale_up: {policies: {type: Pods, value: 1}}", 1, 15,
                 {15, 1, 1, 100, 2});
}

/* Worked by the formulas in docs/policies.md. */
static void pi_closes_in_without_winding_up(void **state)
{
    const char *model = "model: pi, target: 50";
    assert_sizes(model, 1, 60, {60, 10, 10, 98.5, 18}, {120, 18, 18, 985.0 / 18, 18, 3},
                 {300, 18, 18, 985.0 / 18, 19}, {360, 19, 19, 985.0 / 19, 19, 10});
    assert_sizes(model, 1, 60, {60, 20, 20, 9.5, 8}, {120, 8, 8, 23.75, 8}, {180, 8, 8, 23.75, 7});
    assert_sizes(model, 1, 60, {60, 4, 4, 95, 7}, {120, 7, 4, 95, 7, 3}, {300, 7, 4, 95, 8});
    assert_sizes(model, 1, 60, {60, 200, 200, 100, 200, 10}, {660, 200, 200, 25, 125});
    assert_sizes(model, 1, 60, {60, 10, 10, 98.5, 18}, {120, 4, 4, 100, 7});
}

/* No alarm ever goes on, so only the forecast acts. */
#define PREDICTIVE                                                                                 \
    "model: target_tracking, target: 50, predictive: true, low_share: 0, high_periods: 99999"

enum { HOUR_S = 3600, DAY_S = 24 * HOUR_S, TEN_S = 10 * HOUR_S };

static void predictive_scaling_orders_before_the_hour(void **state)
{
    assert_sizes(
        PREDICTIVE, 1, 300, {300, 2, 2, 20, 2, 120}, {TEN_S + 300, 10, 10, 40, 10, 12},
        {TEN_S + HOUR_S + 300, 2, 2, 20, 2, 274}, {DAY_S + TEN_S - 300, 2, 2, 20, 8, 2},
        {DAY_S + TEN_S + 300, 10, 10, 46, 10, 12}, {DAY_S + TEN_S + HOUR_S + 300, 2, 2, 20, 2, 274},
        {2 * DAY_S + TEN_S - 300, 2, 2, 20, 9, 13}, {2 * DAY_S + TEN_S + HOUR_S, 2, 2, 20, 2});
}

/* The first day is the only busy one. It counts on the same weekday for two weeks. */
static void predictive_scaling_prefers_the_same_weekday(void **state)
{
    assert_sizes(PREDICTIVE ", buffer_time: 0", 1, DAY_S, {DAY_S, 1, 1, 1200, 24},
                 {2 * DAY_S, 1, 1, 0, 12}, {6 * DAY_S, 1, 1, 0, 4}, {7 * DAY_S, 1, 1, 0, 24},
                 {8 * DAY_S, 1, 1, 0, 1, 6}, {14 * DAY_S, 1, 1, 0, 12},
                 {15 * DAY_S, 1, 1, 0, 1, 8});
}

/* The example of the EC2 Auto Scaling guide: a forecast of 50 raises a maximum of 40 to 55. */
static void a_forecast_may_raise_the_maximum(void **state)
{
#define CAPPED "model: target_tracking, predictive: true, target: 50, max_capacity: 40"
    assert_sizes(CAPPED, 1, HOUR_S, {HOUR_S, 40, 40, 62.5, 40, 30});
    assert_sizes(CAPPED ", max_capacity_buffer: 10", 1, HOUR_S, {HOUR_S, 40, 40, 62.5, 40, 23},
                 {DAY_S, 40, 40, 62.5, 50}, {DAY_S + HOUR_S, 50, 50, 100, 55});
}

static void only_rules_that_can_wake_go_to_zero(void **state)
{
    static const char *const on_cpu[] = {"threshold",       "hpa",          "pi",
                                         "target_tracking", "step_scaling", "autopilot"};
    for (size_t i = 0; i < COUNT_OF(on_cpu); i++) {
        const char *model = formatted("model: %s", on_cpu[i]);
        assert_sizes(model, 0, 300, {300, 1, 1, 0, 1, 50});
        assert_sizes(model, 0, 300, {300, 0, 0, 0, 0, 50});
    }
    static const char *const on_totals[] = {
        "model: react, vm_capacity: 100", "model: holt_winters, vm_capacity: 100, season: 10m",
        "model: threshold, metric: backlog, above: 5, below: 1", "model: keda"};
    for (size_t i = 0; i < COUNT_OF(on_totals); i++)
        assert_sizes(on_totals[i], 0, 300, {300, 1, 1, 0, 0}, {600, 0, 0, 0, 0, 9},
                     {3300, 0, 0, 10, 1});
}

static void they_follow_a_daily_load_in_a_study(void **state)
{
    const char *database = run_study(
        "replications: 1\nrecord: none\nload: {sine: {mean: 9000, amplitude: 5000, period: 1d}}\n"
        "cluster: {profile: ideal, cpus: 1, service: 1ms, vms: {initial: 12, min: 1, max: 40}}\n"
        "train: {duration: 1d}\nevaluate: {duration: 1d}\npolicies: {pi: {model: pi},\n"
        "  kpa: {model: kpa, metric: incoming_load, interval: 30s},\n"
        "  predictive: {model: target_tracking, predictive: true}}");
    /* The load takes 9 VMs on average, and the rules aim at 70% or 80% of the capacity. */
    assert_near(query_number(database, "SELECT count(*) FROM results WHERE unserved < 0.001 AND "
                                       "vm_hours / 24 BETWEEN 9 / 0.85 AND 9 / 0.6"),
                3, 0);
}

static void set_vms_is_held_within_the_bounds(void **state)
{
    static const struct {
        const char *world;
        int ordered, reached;
    } cases[] = {{"scenario: ReadLoad\nevaluate: {steps: 20}", 7, 7},
                 {"load: {constant: 100}\ncluster: {profile: ideal, vms: {initial: 4, min: 2, max: "
                  "9}}\nevaluate: {duration: 1h}",
                  50, 9}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *database = run_study(
            formatted("replications: 1\nrecord: all\n%s\npolicies: {p: {model: MDP, discount: 0, "
                      "initial_qvalues: 0,\n  parameters: {number_of_VMs: {limits: [0, 50, 100]}}, "
                      "actions: {set_VMs: [%d]}}}",
                      cases[i].world, cases[i].ordered));
        assert_near(query_number(database, "SELECT vms FROM steps ORDER BY time_s DESC"),
                    cases[i].reached, 0);
        assert_string_equal(query_text(database, "SELECT max(action) FROM steps"),
                            formatted("[\"set_VMs\", %d]", cases[i].ordered));
    }
}

static void set_actions_are_learnt_and_survive_a_restart(void **state)
{
    const char *model = write_file(
        "model.yaml", "{model: MDP, discount: 0, initial_qvalues: 0, parameters: {number_of_VMs: "
                      "{values: [4, 5]}}, actions: {set_VMs: [3, 5, 6], set_cpus: [0.25, 1.1]}}");
    const char *const words[] = {PROGRAM, "decide", model, "--train=set.txt", NULL};
#define SEEN "\"measurements\": {\"number_of_VMs\": 4, \"total_throughput\": 9000}}\n"
    const char *replies =
        output_of(run_program(words, "{" SEEN "{\"action\": [\"set_cpus\", 1.1000001], " SEEN
                                     "{\"action\": [\"set_cpus\", 0], " SEEN));
    assert_contains(replies, "{\"action\": [\"set_VMs\", 5], \"legal\": [[\"set_VMs\", 5], "
                             "[\"set_cpus\", 0.25], [\"set_cpus\", 1.1]]");
    assert_contains(replies, "set_cpus with 0.001 to");
    assert_contains(read_file("set.txt"), "[\"set_cpus\", 1.1]");
    assert_contains(output_of(run_program(words, "{" SEEN)), "{\"action\": [\"set_cpus\", 1.1]");
}

static void no_rule_leaves_a_saturated_cluster_small(void **state)
{
    /* Cold VMs and hot keys each hold the other VMs back, which then look idle. */
    write_file("saturated.yaml",
               "replications: 12\nload: {constant: 60000}\nevaluate: {duration: 4h}\nrecord: all\n"
               "cluster: {profile: hbase, vms: {initial: 4, max: 15}}\n"
               "cases: {uniform: {}, skewed: {load.workload: C}}\n"
               "policies: {a: {model: threshold}, b: {model: hpa}, c: {model: pi},\n"
               "           d: {model: step_scaling}}\n");
    output_of(tirasim("run", "saturated.yaml"));
    assert_near(query_number("saturated.db", "SELECT min(vms) FROM steps WHERE time_s > 12600"), 15,
                0);
}

RUN_TESTS(TEST(no_rule_leaves_a_saturated_cluster_small),
          TEST(kpa_gives_the_sizes_in_the_tests_of_knative),
          TEST(kpa_holds_a_panic_for_a_stable_window), TEST(kpa_goes_to_zero_after_its_grace),
          TEST(keda_moves_to_and_from_zero_at_its_polls),
          TEST(keda_has_a_behavior_block_if_a_rule_needs_one),
          TEST(pi_closes_in_without_winding_up), TEST(predictive_scaling_orders_before_the_hour),
          TEST(predictive_scaling_prefers_the_same_weekday), TEST(a_forecast_may_raise_the_maximum),
          TEST(only_rules_that_can_wake_go_to_zero), TEST(they_follow_a_daily_load_in_a_study),
          TEST(set_vms_is_held_within_the_bounds),
          TEST(set_actions_are_learnt_and_survive_a_restart))
