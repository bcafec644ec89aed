/* What the recorded runs of the original do not show: where we correct it, the schedules, the
 * shortcuts, the limits and the explanations. */
#include "models/tiramola/engines/learner.h"
#include "models/tiramola/values/priorities.h"
#include "sim/core/random.h"
#include "tests/support/support.h"

#define COMMON                                                                                     \
    "discount: 0.5, initial_qvalues: 0, actions: {no_op: [0], add_VMs: [1], remove_VMs: [1]}, "
#define GRID                                                                                       \
    COMMON "parameters: {number_of_VMs: {values: [1, 2, 4]}, load: {limits: [0, 10, 20]}}, "
#define TREE COMMON "parameters: [number_of_VMs, load], split_error: 0.01, min_measurements: 4, "
#define CONTEXTS "model: MDP-CD, training_window: 5, reward_importance: 1, quality_rate: 0.1, "

static const char *const every_engine[] = {
    GRID "model: MDP",
    GRID CONTEXTS "optional_parameters: {}, max_optional_parameters: 1",
    GRID "model: Q-learning, learning_rate: 0.5",
    TREE "model: MDP-DT",
    TREE "model: Q-DT, learning_rate: 0.5",
};

static const Action no_op = {ACTION_NO_OP}, add = {ACTION_ADD, 1}, removal = {ACTION_REMOVE, 1};

/* The metrics are the first and the second that `keys` names. */
static Agent started(const char *keys, int training_steps)
{
    Reader *reader = test_reader();
    Policy policy;
    if (!policy_read(reader, yaml(formatted("{%s}", keys)), NULL, &policy))
        fail_msg("%s", reader->error->message);
    EngineSetup setup = {reader->metrics, .evaluation_start_s = training_steps,
                         .training_steps = training_steps};
    Agent agent;
    assert_true(agent_start(&agent, &policy, arena_copy(reader->arena, &setup, sizeof setup),
                            reader->error));
    return agent;
}

static const char *refusal(const char *keys)
{
    Reader *reader = test_reader();
    assert_false(policy_read(reader, yaml(formatted("{%s}", keys)), NULL, &(Policy){0}));
    return reader->error->message;
}

static const StateSpace *space_of(const Agent *agent)
{
    return ((const Learner *)agent->engine)->spaces;
}

static int observe(Agent *agent, double vms, double load)
{
    assert_true(agent_observe(agent, &(Observation){(double[]){vms, load}}, &(Error){0}));
    return space_of(agent)->state;
}

static void learn(Agent *agent, Action action, double reward, double vms, double load)
{
    assert_true(
        agent_learn(agent, action, reward, &(Observation){(double[]){vms, load}}, &(Error){0}));
}

static const char *explained(const Agent *agent, ExplainFormat format)
{
    Text text = {0};
    agent_explain(agent, format, &text);
    const char *copy = formatted("%s", text_string(&text));
    text_free(&text);
    return copy;
}

static void assert_alike_and_stop(Agent *a, Agent *b)
{
    const QTable *first = space_of(a)->table, *second = space_of(b)->table;
    assert_int_equal(first->q.count, second->q.count);
    assert_memory_equal(first->q.items, second->q.items, first->q.count * sizeof(double));
    agent_stop(a);
    agent_stop(b);
}

/* The same experience for any engine that is given the same step. */
static void learn_step_in(Agent *agent, int step, double time_s, Phase phase)
{
    Stream stream = {mix64(step)};
    double vms = 1 + stream_below(&stream, 4), load = 10 + 10 * sin(step / 9.0);
    Action action = action_for_change((int)stream_below(&stream, 3) - 1);
    assert_true(agent_learn(agent, action, fmin(5 * vms, load) - 2 * vms,
                            &(Observation){(double[]){vms, load}, time_s, phase}, &(Error){0}));
}

static void learn_step(Agent *agent, int step, double time_s)
{
    learn_step_in(agent, step, time_s, PHASE_TRAIN);
}

static void a_measurement_off_the_grid_is_in_the_nearest_bin(void **state)
{
    Agent agent = started(GRID "model: MDP", 0);
    assert_int_equal(observe(&agent, -5, -1), 0);
    assert_int_equal(observe(&agent, 3, 10), 1);
    assert_int_equal(observe(&agent, 3.01, 10.01), 5);
    assert_int_equal(observe(&agent, 99, 1e300), 5);
    agent_stop(&agent);
}

static void a_measurement_on_a_threshold_goes_up_whatever_its_sign(void **state)
{
    static const double limits[] = {-2.5, -1e-300, 0, 1e-300, 3};
    Agent agent = started(
        TREE
        "model: MDP-DT, initial_parameters: {load: {limits: [-9, -2.5, -1e-300, 0, 1e-300, 3, 9]}}",
        0);
    for (int i = 0; i < (int)COUNT_OF(limits); i++) {
        assert_int_equal(observe(&agent, 1, nextafter(limits[i], -INFINITY)), i);
        assert_int_equal(observe(&agent, 1, limits[i]), i + 1);
    }
    assert_int_equal(observe(&agent, 1, -0.0), 3);
    assert_true(threshold_between(1, nextafter(1, 2)) > 1);
    agent_stop(&agent);
}

static void an_illegal_action_is_not_learnt_but_moves_on(void **state)
{
    for (int i = 0; i < 3; i++) {
        Agent agent = started(every_engine[i], 0), fresh = started(every_engine[i], 0);
        Action legal[ENGINE_MOST_ACTIONS] = {0};
        observe(&agent, 1, 5);
        assert_int_equal(agent_legal(&agent, legal), 2);
        learn(&agent, removal, 100, 4, 5);
        assert_int_equal(agent_legal(&agent, legal), 2);
        assert_int_equal(legal[1].kind, ACTION_REMOVE);
        assert_alike_and_stop(&agent, &fresh);
    }
}

static void a_refused_call_changes_nothing(void **state)
{
    for (size_t i = 0; i < COUNT_OF(every_engine); i++) {
        Agent agent = started(every_engine[i], 0), other = started(every_engine[i], 0);
        Observation after = {(double[]){4, 19}};
        Error error;
        assert_false(agent_suggest(&agent, &(Action){0}, &error));
        assert_false(agent_learn(&agent, no_op, 1, &after, &error));
        assert_contains(error.message, "no observation");
        observe(&agent, 2, 5);
        observe(&other, 2, 5);
        assert_false(agent_learn(&agent, (Action){ACTION_ADD, 7}, 1, &after, &error));
        assert_contains(error.message, "add_VMs 7 is not among");
        assert_false(agent_learn(&agent, no_op, NAN, &after, &error));
        learn(&agent, add, 3, 1, 1);
        learn(&other, add, 3, 1, 1);
        assert_alike_and_stop(&agent, &other);
    }
}

static void actions_keep_the_order_of_the_file(void **state)
{
    Agent agent =
        started("model: MDP, discount: 0, initial_qvalues: 0, actions: {resize_VMs: [1, -1], "
                "no_op: [0]}, parameters: {a: {values: [1, 2]}, b: {values: [1, 2]}}",
                0);
    Action action;
    observe(&agent, 1, 1);
    learn(&agent, (Action){ACTION_RESIZE, 1}, -1, 1, 1);
    assert_true(agent_suggest(&agent, &action, &(Error){0}));
    assert_true(action.kind == ACTION_RESIZE && action.amount == -1);
    agent_stop(&agent);
}

static void a_constant_metric_draws_no_split(void **state)
{
    for (int i = 3; i < 5; i++) {
        Agent agent = started(every_engine[i], 0);
        observe(&agent, 0.7, 0.1);
        for (int step = 0; step < 600; step++)
            learn(&agent, no_op, sin(step), 0.7, 0.1);
        assert_int_equal(agent_measure(&agent).splits, 0);
        agent_stop(&agent);
    }
}

static void operate(Agent *agent, const char *letters)
{
    static const char names[] = "vcra"; /* by Operation */
    for (; *letters; letters++)
        assert_true(
            agent_operate(agent, (Operation)(strchr(names, *letters) - names), 0.1, &(Error){0}));
}

static void strategies_are_their_operations_at_their_steps(void **state)
{
    static const struct {
        const char *name;
        int first;
        const char *at_first, *at_checkpoints;
    } strategies[] = {
        {"start", 0, "av", "v"},        {"start_chain", 0, "av", "c"}, {"half", 501, "av", "v"},
        {"half_chain", 501, "ac", "v"}, {"end", 1003, "ac", "v"},      {"always", 1003, "ac", "rc"},
    };
    for (size_t i = 0; i < COUNT_OF(strategies); i++) {
        Agent itself =
            started(formatted(TREE "model: MDP-DT, strategy: %s", strategies[i].name), 1003);
        Agent by_hand = started(TREE "model: MDP-DT, allow_splitting: false", 0);
        observe(&itself, 1, 1);
        observe(&by_hand, 1, 1);
        for (int step = 0; step < 2100; step++) {
            learn_step(&itself, step, step);
            learn_step(&by_hand, step, step);
            if (step == strategies[i].first)
                operate(&by_hand, strategies[i].at_first);
            else if (step > strategies[i].first && step % 500 == 1)
                operate(&by_hand, strategies[i].at_checkpoints);
        }
        assert_true(agent_measure(&itself).splits > 5);
        assert_alike_and_stop(&itself, &by_hand);
    }
}

/* Steps take twice the planned time, so training ends after 300 of its 600. */
static void strategies_go_by_the_clock_when_steps_are_slow(void **state)
{
    static const struct {
        const char *name;
        int first;
        bool frozen;
    } cases[] = {{"half_chain", 150}, {"end", 300}, {"end", 300, true}, {"always", 300, true}};
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Agent itself = started(formatted(TREE "model: MDP-DT, strategy: %s", cases[i].name), 600);
        Agent by_hand = started(TREE "model: MDP-DT, allow_splitting: false", 0);
        observe(&itself, 1, 1);
        observe(&by_hand, 1, 1);
        for (int step = 0; step < 400; step++) {
            Phase phase = step < 299 ? PHASE_TRAIN : PHASE_EVALUATE;
            if (cases[i].frozen && step >= 300) {
                assert_true(agent_observe(
                    &itself, &(Observation){(double[]){1, 1}, 2 * step + 2, phase}, &(Error){0}));
            } else {
                learn_step_in(&itself, step, 2 * step + 2, phase);
                learn_step(&by_hand, step, 0);
            }
            if (step == cases[i].first)
                operate(&by_hand, "ac");
        }
        assert_true(agent_measure(&itself).splits > 0);
        assert_alike_and_stop(&itself, &by_hand);
    }
}

static void lines_of_a_training_file_are_no_steps_and_have_their_own_iteration(void **state)
{
    Agent itself = started(GRID "model: MDP, value_iteration_every: 7", 0);
    Agent by_hand = started(GRID "model: MDP", 0);
    observe(&itself, 1, 1);
    observe(&by_hand, 1, 1);
    for (int step = -103; step < 20; step++) {
        learn_step(&itself, step, step);
        learn_step(&by_hand, step, 0);
        if (step == -4 || step % 7 == 1)
            operate(&by_hand, "v");
    }
    assert_alike_and_stop(&itself, &by_hand);
}

static void a_training_file_splits_only_if_splitting_starts_at_once(void **state)
{
    for (int late = 0; late < 2; late++) {
        Agent agent =
            started(formatted(TREE "model: MDP-DT, strategy: %s", late ? "half" : "start"), 100);
        observe(&agent, 1, 1);
        for (int step = -300; step < 0; step++)
            learn_step(&agent, step, step);
        assert_int_equal(agent_measure(&agent).splits == 0, late);
        agent_stop(&agent);
    }
}

/* Rewards depend a little on the measurements, so that leaves grow large before they split. */
static void learn_faint_signal(Agent *agent, int loads, bool whole_rewards)
{
    Stream stream = {(uint64_t)loads};
    double vms = 1, load = 0;
    observe(agent, vms, load);
    for (int step = 0; step < 1500; step++) {
        double reward = 2 * stream_uniform(&stream) + 0.1 * vms + 0.2 * load;
        vms = 1 + stream_below(&stream, 3);
        load = (double)stream_below(&stream, loads) / loads;
        learn(agent, step % 4 ? no_op : add, whole_rewards ? round(reward) : reward, vms, load);
    }
}

static const char *const criteria[] = {"mid_point", "any_point", "median_point", "max_point"};
static const char *const stat_tests[] = {"student_ttest", "welch_ttest", "mann_whitney_utest",
                                         "kolmogorov_smirnov"};

static void prechecks_of_large_samples_change_no_decision(void **state)
{
    static const int loads[] = {1, 4, 1000000};
    int64_t splits = 0;
    for (int i = 0; i < 192; i++) {
        const char *keys =
            formatted(TREE "model: MDP-DT, criterion: %s, stat_test: %s, consider_transitions: %s",
                      criteria[i % 4], stat_tests[i / 4 % 4], i / 16 % 2 ? "yes" : "no");
        Agent agents[] = {started(keys, 0), started(keys, 0)};
        for (int j = 0; j < 2; j++) {
            ((TiramolaSettings *)((Learner *)agents[j].engine)->settings)->least_prechecked =
                j ? SIZE_MAX : 10;
            learn_faint_signal(&agents[j], loads[i / 64], i / 32 % 2);
        }
        splits += agent_measure(&agents[0]).splits;
        assert_alike_and_stop(&agents[0], &agents[1]);
    }
    assert_true(splits > 200);
}

/* Without a discount both agents have the same scores, but only the one that leaves transitions
 * out knows when an attempt would repeat the last. */
static void attempts_that_would_repeat_change_no_decision(void **state)
{
    int64_t splits = 0;
    for (int i = 0; i < 16; i++) {
        Agent agents[2];
        for (int j = 0; j < 2; j++) {
            agents[j] = started(formatted(TREE "model: MDP-DT, criterion: %s, stat_test: %s, "
                                               "consider_transitions: %s",
                                          criteria[i % 4], stat_tests[i / 4], j ? "yes" : "no"),
                                0);
            ((TiramolaSettings *)((Learner *)agents[j].engine)->settings)->discount = 0;
            learn_faint_signal(&agents[j], 1000, false);
        }
        splits += agent_measure(&agents[0]).splits;
        assert_alike_and_stop(&agents[0], &agents[1]);
    }
    assert_true(splits > 50);
}

static void priorities_agree_with_a_scan(void **state)
{
    enum { STATES = 100 };
    double plain[STATES] = {0};
    Priorities priorities = {0};
    Stream stream = {3};
    for (int i = 0; i < 5000; i++) {
        int states = 1 + i * STATES / 5000;
        priorities_reserve(&priorities, states);
        int raised = (int)stream_below(&stream, states);
        double priority = stream_below(&stream, 9) * (1 + 1e-12 * stream_uniform(&stream));
        priorities_raise(&priorities, raised, priority);
        plain[raised] = fmax(plain[raised], priority);
        int top = 0;
        for (int j = 1; j < states; j++)
            top = clearly_above(plain[j], plain[top]) ? j : top;
        assert_int_equal(priorities_top(&priorities, 2.5), plain[top] > 2.5 ? top : -1);
        if (i % 3) {
            priorities_clear(&priorities, top);
            plain[top] = 0;
        }
    }
    priorities_free(&priorities);
}

static const char *binary_axes(int count)
{
    const char *axes = "";
    for (int i = 0; i < count; i++)
        axes = formatted("%s m%d: {values: [0, 1]},", axes, i);
    return axes;
}

static void bad_settings_are_refused_with_their_cause(void **state)
{
    const char *const cases[][2] = {
        {COMMON "model: MDP, parameters: {load: {values: [1, 2]}}", "an axis for number_of_VMs"},
        {COMMON "model: MDP, parameters: {load: {values: [2, 2]}}", "must rise, but 2 follows 2"},
        {COMMON "model: MDP, parameters: {load: {limits: [1, 2]}}", "at least 3 'limits'"},
        {COMMON "model: MDP, parameters: [load]", "an axis for each metric"},
        {"model: MDP, actions: {no_op: [0]}, discount: 1", "below 1"},
        {"model: MDP, actions: {add_VMs: [1, 1]}", "add_VMs 1 is listed twice"},
        {"model: MDP, actions: {}", "at least one action"},
        {"model: MDP, actions: {add_VMs: [1]}, discount: 0, initial_qvalues: 0, parameters: "
         "{number_of_VMs: {values: [1, 2]}}",
         "no action is legal with 2 VMs"},
        {GRID "model: MDP, criterion: any_point", "unknown key 'criterion'"},
        {TREE "model: MDP-DT, stat_test: anova", "one of student_ttest"},
        {TREE "model: Q-DT, learning_rate: 1, strategy: never", "one of none, start, half, end,"},
        {GRID CONTEXTS "max_optional_parameters: 1, optional_parameters: {load: {values: [1, 2]}}",
         "load is both"},
        {formatted(COMMON "model: MDP, parameters: {%s}", binary_axes(200)), "limit of 2000000"},
        {formatted(TREE "model: MDP-DT, initial_parameters: {%s}", binary_axes(21)),
         "limit of 2000000"},
        {formatted(GRID CONTEXTS "max_optional_parameters: 99, optional_parameters: {%s}",
                   binary_axes(99)),
         "limit of 4096 sub-models"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(refusal(cases[i][0]), cases[i][1]);
}

static void a_tree_is_explained_as_ranges_and_names_stay_text(void **state)
{
    Agent agent =
        started(COMMON "model: MDP-DT, split_error: 0.01, min_measurements: 4, parameters: [v], "
                       "initial_parameters: {\"a\\\"];\\\\N&lt;\\n\": {limits: [0, 1, 2, 3]}}",
                0);
    observe(&agent, 1, 1.5);
    learn(&agent, add, 8, 1, 0);
    assert_contains(explained(&agent, EXPLAIN_TEXT),
                    "\n1 <= a\"];\\N&lt;  < 2  ->  add_VMs 1  (1; Q 0 8 0)\n");
    assert_contains(explained(&agent, EXPLAIN_DOT),
                    "\"1 <= a\\\"];\\\\N&amp;lt;  < 2\\nadd_VMs 1: Q 8,");
    agent_stop(&agent);
}

static void a_large_grid_is_explained_by_its_visited_states(void **state)
{
    Agent agent =
        started(formatted("model: Q-learning, learning_rate: 1, discount: 0, initial_qvalues: 0, "
                          "actions: {no_op: [0]}, parameters: {%s}",
                          binary_axes(16)),
                0);
    assert_contains(explained(&agent, EXPLAIN_TEXT), "States: 65536.");
    double metrics[16] = {0};
    assert_true(agent_observe(&agent, &(Observation){metrics}, &(Error){0}));
    for (int step = 1; step <= 1000; step++) {
        for (int i = 0; i < 16; i++)
            metrics[i] = step >> i & 1;
        assert_true(agent_learn(&agent, no_op, step, &(Observation){metrics}, &(Error){0}));
    }
    assert_contains(explained(&agent, EXPLAIN_TEXT), "Q-values: 1000.");
    int arrows = 0;
    for (const char *dot = explained(&agent, EXPLAIN_DOT); (dot = strstr(dot, " -> n")); dot++)
        arrows++;
    assert_in_range(arrows, 300, 400);
    agent_stop(&agent);
}

RUN_TESTS(TEST(a_measurement_off_the_grid_is_in_the_nearest_bin),
          TEST(a_measurement_on_a_threshold_goes_up_whatever_its_sign),
          TEST(an_illegal_action_is_not_learnt_but_moves_on), TEST(a_refused_call_changes_nothing),
          TEST(actions_keep_the_order_of_the_file), TEST(a_constant_metric_draws_no_split),
          TEST(strategies_are_their_operations_at_their_steps),
          TEST(strategies_go_by_the_clock_when_steps_are_slow),
          TEST(lines_of_a_training_file_are_no_steps_and_have_their_own_iteration),
          TEST(a_training_file_splits_only_if_splitting_starts_at_once),
          TEST(prechecks_of_large_samples_change_no_decision),
          TEST(attempts_that_would_repeat_change_no_decision), TEST(priorities_agree_with_a_scan),
          TEST(bad_settings_are_refused_with_their_cause),
          TEST(a_tree_is_explained_as_ranges_and_names_stay_text),
          TEST(a_large_grid_is_explained_by_its_visited_states))
