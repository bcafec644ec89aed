/* The baselines, on the worked examples of their sources: the tests of Kubernetes' controller and
 * replica calculator, the EC2 Auto Scaling guide, and cases worked from the published formulas. */
#include "models/agent.h"
#include "models/baselines/peak.h"
#include "tests/support/support.h"

enum { VMS, SERVING, QUEUED, CPU, LOAD, RAW, MISSING, METRICS };

typedef struct {
    double time_s;
    int vms, queued, booting, leaving, missing;
    double value; /* of every metric that a rule may watch */
} Seen;

static const ClusterHints no_hints;

static double sublinear(const void *context, int vms, double read_fraction)
{
    return 1000 * sqrt(vms - 1);
}

static const ClusterHints hints = {1, 15, 85, 200, sublinear};

static void stop(void *agent)
{
    agent_stop(agent);
}

/* NULL, with the message, if the policy is refused. */
static Agent *try_start(const char *text, ClusterHints known, const char **message)
{
    Reader *reader = test_reader();
    *reader->metrics = (Vocabulary){{"number_of_VMs", "serving_VMs", "queued_VMs", "%_CPU_usage",
                                     "incoming_load", "raw", "missing"},
                                    .count = METRICS};
    *message = reader->error->message;
    Policy policy;
    if (!policy_read(reader, yaml(text), NULL, &policy))
        return NULL;
    EngineSetup *setup = ARENA_NEW(scratch_arena(), EngineSetup);
    *setup = (EngineSetup){reader->metrics, 1, 2000, .evaluation_start_s = 3600, .hints = known};
    setup->interval_s = policy.interval == TIME_UNSET ? 300 : to_seconds(policy.interval);
    Agent *agent = ARENA_NEW(scratch_arena(), Agent);
    arena_defer(scratch_arena(), stop, agent);
    return agent_start(agent, &policy, setup, reader->error) ? agent : NULL;
}

static Agent *start_with(const char *text, ClusterHints known)
{
    const char *message = NULL;
    Agent *agent = try_start(text, known, &message);
    if (!agent) {
        fail_msg("%s", message);
        abort();
    }
    return agent;
}

static Agent *start(const char *text)
{
    return start_with(text, no_hints);
}

static const char *refusal(const char *text)
{
    const char *message = NULL;
    assert_null(try_start(text, no_hints, &message));
    return message;
}

static Action decide(Agent *agent, Seen seen)
{
    const double metrics[METRICS] = {seen.vms,    seen.vms - seen.booting + seen.leaving,
                                     seen.queued, seen.value,
                                     seen.value,  seen.value,
                                     seen.missing};
    Error error;
    Action action;
    assert_true(agent_observe(agent, &(Observation){metrics, seen.time_s}, &error));
    assert_true(agent_suggest(agent, &action, &error));
    return action;
}

#define size_after(agent, ...) size_chosen(agent, (Seen){__VA_ARGS__})

static int size_chosen(Agent *agent, Seen seen)
{
    return seen.vms + action_change(decide(agent, seen));
}

static void schedule_orders_each_size_at_its_time(void **state)
{
    Agent *agent = start("{model: schedule, vms: {evaluate+1m: 3, 10m: 20}}");
    assert_near(agent_next_decision_s(agent), 600, 0);
    assert_int_equal(size_after(agent, 599, 4), 4);
    assert_int_equal(size_after(agent, 600, 4), 20);
    assert_near(agent_next_decision_s(agent), 3660, 0);
    assert_int_equal(decide(agent, (Seen){900, 12, .queued = 8}).kind, ACTION_NO_OP);
    Action withdrawal = decide(agent, (Seen){3660, 3, .queued = 17});
    assert_true(withdrawal.kind == ACTION_ADD && withdrawal.amount == 0);
    assert_true(isinf(agent_next_decision_s(agent)));
}

static void threshold_steps_and_cools_down(void **state)
{
    Agent *agent = start("{model: threshold, above: 80, below: 50, add: 2, cooldown: 10m}");
    assert_int_equal(size_after(agent, 0, 5, .value = 80), 5);
    assert_int_equal(size_after(agent, 300, 5, .value = 81), 7);
    assert_int_equal(size_after(agent, 600, 7, .value = 10), 7);
    assert_int_equal(size_after(agent, 900, 7, .value = 49), 6);
    assert_int_equal(size_after(agent, 9000, 1, .value = 0), 1);
}

/* Checks that a threshold holds from `below` to `above`, and acts just beyond them. */
static void assert_levels(const char *keys, ClusterHints known, double below, double above)
{
    Agent *agent = start_with(formatted("{model: threshold, %s}", keys), known);
    assert_int_equal(size_after(agent, 0, 5, .value = below - 0.01), 4);
    assert_int_equal(size_after(agent, 0, 5, .value = below + 0.01), 5);
    assert_int_equal(size_after(agent, 0, 5, .value = above - 0.01), 5);
    assert_int_equal(size_after(agent, 0, 5, .value = above + 0.01), 6);
}

static void threshold_finds_a_missing_level(void **state)
{
    assert_levels("", hints, 57, 74.5);
    assert_levels("above: 66", hints, 51, 66);
    assert_levels("below: 20", hints, 20, 74.5);
    assert_levels("below: 75", hints, 75, 80); /* within reach of a CPU that saturates at 85 */
    assert_levels("above: 85", no_hints, 60, 85);
    assert_levels("metric: raw, above: 17", hints, 12, 17);
    assert_levels("metric: raw, below: 12", hints, 12, 17);
}

static void threshold_keeps_a_vm_that_is_warming_up(void **state)
{
    Agent *agent = start("{model: threshold, above: 80, below: 60, interval: 1m, warmup: 3m}");
    assert_int_equal(size_after(agent, 60, 5, .value = 90), 6);
    assert_int_equal(size_after(agent, 360, 6, .value = 50), 6);
    assert_int_equal(size_after(agent, 420, 6, .value = 50), 6);
    assert_int_equal(size_after(agent, 480, 6, .value = 50), 5);
}

static void default_levels_lie_within_the_range_of_the_cpu(void **state)
{
    static const char *const models[] = {"threshold", "hpa", "target_tracking", "step_scaling",
                                         "autopilot"};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        const char *policy = formatted("{model: %s}", models[i]);
        Agent *busy = start_with(policy, hints), *idle = start_with(policy, hints);
        int grown = 0, shrunk = 0;
        for (int minute = 0; minute < 20; minute++) {
            grown = size_after(busy, 60 * minute, 10, .value = 83);
            shrunk = size_after(idle, 60 * minute, 10, .value = 30);
        }
        assert_true(grown > 10 && shrunk < 10);
        assert_contains(refusal(policy), "its default needs a modelled cluster");
    }
}

static void hpa_recommends_as_kubernetes_does(void **state)
{
    static const struct {
        int target;
        Seen seen;
        int expected;
    } cases[] = {
        {30, {0, 3, .value = 50}, 5},
        {30, {0, 3, .booting = 1, .value = 60}, 4},
        {50, {0, 5, .leaving = 2, .value = 28}, 3},
        {50, {0, 5, .booting = 2, .value = 30}, 2},
        {50, {0, 5, .booting = 4, .value = 10}, 1},
        {100, {0, 3, .value = 102}, 3},
        {100, {0, 4, .missing = 2, .value = 24.75}, 3},
        {100, {0, 2, .missing = 1, .value = 190}, 2},
        {100, {0, 2, .missing = 1, .value = 60}, 2},
        {50, {0, 3, .booting = 1, .missing = 1, .value = 45}, 3},
        {50, {0, 3, .booting = 1, .missing = 1, .value = 200}, 4},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Agent *agent = start(
            formatted("{model: hpa, target: %d, missing_metric: missing, scale_down: {window: 0}}",
                      cases[i].target));
        assert_int_equal(size_chosen(agent, cases[i].seen), cases[i].expected);
    }
}

static void hpa_leaves_out_the_first_cpu_sample_of_a_new_vm(void **state)
{
    Agent *agent = start("{model: hpa, target: 50}");
    assert_int_equal(size_after(agent, 0, 4, .value = 75), 6);
    assert_int_equal(size_after(agent, 15, 6, .booting = 2, .value = 75), 6);
    assert_int_equal(size_after(agent, 30, 6, .value = 75), 6);
    assert_int_equal(size_after(agent, 45, 6, .value = 75), 9);
    assert_int_equal(size_after(agent, 60, 9, .booting = 3, .value = 75), 9);
    assert_int_equal(size_after(agent, 345, 9, .value = 75), 14); /* past its initialisation */
}

static void hpa_follows_the_metric_that_asks_for_most(void **state)
{
    assert_int_equal(size_after(start("{model: hpa, target: 60, also: {metric: raw, target: 40}}"),
                                0, 4, .value = 60),
                     6);
    assert_int_equal(size_after(start("{model: hpa, target: 30, also: {metric: raw, target: 40}}"),
                                0, 4, .value = 60),
                     8);
}

static Agent *start_hpa(const char *rules)
{
    return start(formatted("{model: hpa, metric: raw, target: 1, %s}", rules));
}

/* The size that follows a recommendation. */
static int hpa_size(Agent *agent, double time_s, int vms, int recommended)
{
    return size_after(agent, time_s, vms, .value = (recommended - 0.01) / vms);
}

static void hpa_limits_its_rate_as_kubernetes_does(void **state)
{
    static const struct {
        int before, vms, recommended, expected;
        const char *rules;
    } cases[] = {
        {10, 10, 50, 20, ""},
        {1, 1, 50, 5, ""},
        {1, 1, 50, 4, "behavior: false"},
        {3, 3, 1000, 4, "scale_up: {policies: {type: Percent, value: 1, period: 60s}}"},
        {10, 10, 500, 110,
         "scale_up: {policies: [{type: Pods, value: 100}, {type: Percent, value: 100}]}"},
        {10, 10, 500, 20,
         "scale_up: {select: Min, policies: [{type: Pods, value: 100}, {type: Percent, value: "
         "100}]}"},
        {10, 10, 500, 10, "scale_up: {select: Disabled}"},
        {100, 100, 2, 98,
         "scale_down: {window: 0, policies: [{type: Pods, value: 2}, {type: Percent, value: 1}]}"},
        {85, 100, 500, 235, "scale_up: {policies: {type: Pods, value: 150, period: 120s}}"},
        {85, 100, 500, 255, "scale_up: {policies: {type: Percent, value: 200, period: 120s}}"},
        {85, 100, 500, 100, "scale_up: {policies: {type: Pods, value: 5, period: 120s}}"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Agent *agent = start_hpa(cases[i].rules);
        hpa_size(agent, 0, cases[i].before, cases[i].vms);
        assert_int_equal(hpa_size(agent, 15, cases[i].vms, cases[i].recommended),
                         cases[i].expected);
    }
    Agent *agent = start_hpa(
        "scale_up: {policies: {type: Percent, value: 300, period: 5m}}, scale_down: {window: 0}");
    assert_int_equal(hpa_size(agent, 0, 4, 8), 8);
    assert_int_equal(hpa_size(agent, 15, 8, 6), 6);
    assert_int_equal(hpa_size(agent, 30, 6, 24), 16);
}

static void hpa_waits_before_it_shrinks(void **state)
{
    Agent *old = start_hpa("behavior: false"), *new = start_hpa("");
    hpa_size(old, 0, 4, 4);
    hpa_size(old, 60, 4, 5);
    assert_int_equal(hpa_size(old, 120, 5, 3), 5);
    assert_int_equal(hpa_size(old, 360, 5, 3), 5);
    assert_int_equal(hpa_size(old, 600, 5, 3), 3);
    assert_int_equal(hpa_size(new, 0, 5, 3), 5);
    assert_int_equal(hpa_size(new, 285, 5, 3), 5);
    assert_int_equal(hpa_size(new, 300, 5, 3), 3);
}

static void target_tracking_scales_out_soon_and_in_late(void **state)
{
    Agent *agent = start("{model: target_tracking, target: 50}");
    assert_int_equal(size_after(agent, 60, 3, .value = 75), 3);
    assert_int_equal(size_after(agent, 120, 3, .value = 75), 3);
    assert_int_equal(size_after(agent, 180, 3, .value = 75), 5);
    assert_int_equal(size_after(agent, 240, 5, .value = 75), 5); /* two are still warming up */
    for (int minute = 5; minute < 19; minute++)
        assert_int_equal(size_after(agent, 60 * minute, 5, .value = 35), 5);
    assert_int_equal(size_after(agent, 60 * 19, 5, .value = 35), 4);
}

static void step_scaling_follows_the_guide(void **state)
{
    Agent *agent = start("{model: step_scaling, high_periods: 1, low_periods: 1, "
                         "out: [{from: 70, percent: 30}, {from: 60, percent: 10}], "
                         "in: [{from: 40, percent: 10}, {from: 30, percent: 30}]}");
    assert_int_equal(size_after(agent, 0, 10, .value = 60), 11);
    assert_int_equal(size_after(agent, 60, 11, .value = 62), 11); /* the same step, in warm-up */
    assert_int_equal(size_after(agent, 600, 11, .value = 70), 14);
    assert_int_equal(size_after(agent, 660, 14, .value = 10), 14);
    assert_int_equal(size_after(agent, 1200, 14, .value = 40), 13);
    assert_int_equal(size_after(agent, 1800, 13, .value = 30), 10);
    assert_int_equal(size_after(agent, 2400, 5, .value = 40), 4);

    agent = start("{model: step_scaling, high_periods: 1, min_adjustment: 2, "
                  "out: [{from: 60, percent: 25}, {from: 70, vms: 3}, {from: 80, size: 9}]}");
    assert_int_equal(size_after(agent, 0, 4, .value = 60), 6);
    assert_int_equal(size_after(agent, 60, 4, .value = 70), 7);
    assert_int_equal(size_after(agent, 120, 4, .value = 80), 9);
}

static void react_follows_its_formula(void **state)
{
    Agent *agent = start("{model: react, vm_capacity: 100}");
    assert_int_equal(size_after(agent, 0, 10, .value = 1500), 16);
    assert_int_equal(size_after(agent, 0, 10, .value = 420), 6);
    assert_int_equal(size_after(agent, 0, 10, .value = 905), 12);
    assert_int_equal(size_after(agent, 0, 10, .value = 950), 10);
    /* 3900 needs 16 workers: six more, a fifth of that to spare, and the master. */
    assert_int_equal(size_after(start_with("{model: react}", hints), 0, 11, .value = 3900), 18);
}

static const char *forecast_of(const char *keys, const double loads[4], int *size)
{
    Agent *agent = start(formatted(
        "{model: holt_winters, season: 10m, lead_time: 5m, vm_capacity: 1, utilisation: 0.5, %s}",
        keys));
    for (int step = 0; step < 4; step++) {
        *size = size_after(agent, 300 * step, 1, .value = loads[step]);
        assert_true(step == 3 || *size == fmax(1, 2 * loads[step]));
    }
    Text text = {0};
    agent_explain(agent, EXPLAIN_TEXT, &text);
    const char *copy = formatted("%s", text_string(&text));
    text_free(&text);
    return copy;
}

static void holt_winters_forecasts_the_worked_example(void **state)
{
    int size = 0;
    assert_contains(forecast_of("", (double[]){10, 20, 14, 24}, &size), " 16.528 29.611\n");
    assert_int_equal(size, 60);
    /* A line plus a pattern, which touches zero: the additive form continues it exactly. */
    assert_contains(forecast_of("", (double[]){0, 20, 4, 24}, &size), " 8 28\n");
}

static void autopilot_provides_for_the_peak_and_decays(void **state)
{
    Agent *agent = start("{model: autopilot, target: 50, horizon: 1h}");
    assert_int_equal(size_after(agent, 0, 50, .value = 100), 100);
    assert_int_equal(size_after(agent, 3300, 100, .value = 5), 100);
    assert_int_equal(size_after(agent, 3600, 100, .value = 5), 94);

    agent = start("{model: autopilot, target: 10, percentile: 90, half_life: 0}");
    for (int step = 1; step < 10; step++)
        size_after(agent, 300 * step, 10, .value = 1);
    assert_int_equal(size_after(agent, 3000, 10, .value = 10), 1);
    assert_int_equal(size_after(agent, 3300, 10, .value = 10), 10);
}

static void peak_matches_a_plain_search(void **state)
{
    enum { COUNT = 2000, SPAN = 17 };
    double values[COUNT];
    Peak peak = {0};
    for (int now = 0; now < COUNT; now++) {
        double expected = values[now] = round(5 * sin(now * now) + 40 * sin(now / 30.0));
        for (int then = now; then > now - SPAN && then >= 0; then--)
            expected = fmax(expected, values[then]);
        assert_near(peak_add(&peak, now, SPAN, values[now]), expected, 0);
    }
    assert_true(peak.samples.count <= 2 * SPAN + 1);
    peak_free(&peak);
}

static void mistakes_are_named(void **state)
{
    assert_contains(refusal("{model: schedule, vms: {10: 4}}"), "'10' must be a time such as 10m");
    assert_contains(refusal("{model: schedule, vms: 4}"), "expected times and sizes");
    assert_contains(refusal("{model: threshold, above: 50, below: 80}"), "must not be greater");
    assert_contains(refusal("{model: threshold, metric: raw}"), "'above' is missing");
    assert_contains(refusal("{model: hpa, metric: raw}"), "'target' is missing");
    assert_contains(refusal("{model: step_scaling, out: {from: 5}}"), "exactly one of");
    assert_contains(refusal("{model: step_scaling, out: {from: 5, vms: 1}, in: {from: 6, vms: 1}}"),
                    "at 6 both");
    assert_contains(refusal("{model: react}"), "set 'vm_capacity'");
    assert_contains(refusal("{model: holt_winters, vm_capacity: 1, season: 30d, interval: 1s}"),
                    "limit of 1000000 intervals");
}

RUN_TESTS(TEST(schedule_orders_each_size_at_its_time), TEST(threshold_steps_and_cools_down),
          TEST(threshold_finds_a_missing_level), TEST(threshold_keeps_a_vm_that_is_warming_up),
          TEST(hpa_leaves_out_the_first_cpu_sample_of_a_new_vm),
          TEST(hpa_follows_the_metric_that_asks_for_most),
          TEST(default_levels_lie_within_the_range_of_the_cpu),
          TEST(hpa_recommends_as_kubernetes_does), TEST(hpa_limits_its_rate_as_kubernetes_does),
          TEST(hpa_waits_before_it_shrinks), TEST(target_tracking_scales_out_soon_and_in_late),
          TEST(step_scaling_follows_the_guide), TEST(react_follows_its_formula),
          TEST(holt_winters_forecasts_the_worked_example),
          TEST(autopilot_provides_for_the_peak_and_decays), TEST(peak_matches_a_plain_search),
          TEST(mistakes_are_named))
