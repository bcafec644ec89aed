/* The declarations. The checks of settings against one another are in prepare.c. */
#include "models/tiramola/settings.h"

#define FIELD(name) offsetof(TiramolaSettings, name)

enum { MOST_AMOUNT = 1000000 };

#define AMOUNTS(kind, least, most)                                                                 \
    &setting_list, (kind) * sizeof(List), BETWEEN(least, most), .element = &setting_integer

/* In the order of ActionKind. They fill an array of lists. */
static const Setting action_settings[] = {
    {"no_op", AMOUNTS(ACTION_NO_OP, 0, 0), .meaning = "Doing nothing, written [0]."},
    {"add_VMs", AMOUNTS(ACTION_ADD, 1, MOST_AMOUNT),
     .meaning = "The numbers of VMs that may be added."},
    {"remove_VMs", AMOUNTS(ACTION_REMOVE, 1, MOST_AMOUNT),
     .meaning = "The numbers of VMs that may be removed."},
    {"resize_VMs", AMOUNTS(ACTION_RESIZE, -MOST_AMOUNT, MOST_AMOUNT),
     .meaning = "The signed steps that may be taken along the list of flavours."},
    {"set_VMs", AMOUNTS(ACTION_SET_VMS, 0, MOST_AMOUNT),
     .meaning = "The sizes that may be ordered."},
    {"set_cpus", &setting_list, ACTION_SET_CPUS * sizeof(List), BETWEEN(0.001, MOST_AMOUNT),
     .element = &setting_number, .meaning = "The numbers of CPUs that each worker may be given."},
    {0},
};

static bool add_action(Reader *reader, const Node *node, Action action, Action *actions, int *count)
{
    if (*count == ENGINE_MOST_ACTIONS)
        return reader_fail(reader, node, "more than the limit of %d actions", ENGINE_MOST_ACTIONS);
    for (int i = 0; i < *count; i++)
        if (actions[i].kind == action.kind && actions[i].amount == action.amount)
            return reader_fail(reader, node, "%s %.10g is listed twice", action_names[action.kind],
                               action_value(action));
    actions[(*count)++] = action;
    return true;
}

static Action listed_action(ActionKind kind, List values, size_t place)
{
    if (kind == ACTION_SET_CPUS)
        return (Action){kind, (int)action_amount(kind, ((const double *)values.items)[place])};
    return (Action){kind, ((const int *)values.items)[place]};
}

static bool read_actions(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    List amounts[ACTION_KINDS];
    if (!settings_read(reader, action_settings, node, amounts))
        return false;
    Action actions[ENGINE_MOST_ACTIONS];
    int count = 0;
    for (size_t i = 0; i < node->count; i++) {
        const Setting *known = settings_find(action_settings, node->members[i].key);
        if (!known)
            continue;
        ActionKind kind = (ActionKind)(known - action_settings);
        for (size_t j = 0; j < amounts[kind].count; j++) {
            Action action = listed_action(kind, amounts[kind], j);
            if (!add_action(reader, node->members[i].value, action, actions, &count))
                return false;
        }
    }
    *(Actions *)field =
        (Actions){arena_copy(reader->arena, actions, count * sizeof *actions), count};
    return count > 0 || reader_fail(reader, node, "needs at least one action, as in {no_op: [0]}");
}

static const SettingType setting_actions = {"actions", sizeof(Actions), read_actions,
                                            KEYED_AS_WRITTEN, .members = action_settings};

static const Setting common[] = {
    {"actions", &setting_actions, FIELD(actions), .required = true,
     .meaning =
         "What the engine may do. Of actions with equal Q-values it takes the first written."},
    {"discount", &setting_number, FIELD(discount), .required = true,
     .range = {.bounded = true, .excludes_high = true, .high = 1}, .search = "{from: 0, to: 0.97}",
     .meaning = "The weight of the next state's value against the immediate reward."},
    {"initial_qvalues", &setting_number, FIELD(initial_qvalue), BETWEEN(-MOST_REWARD, MOST_REWARD),
     .required = true, .meaning = "The Q-value of every action before anything is learnt."},
    {0},
};

static const Setting on_a_grid[] = {
    {"parameters", &setting_axes, FIELD(grid), .required = true,
     .meaning = "An axis for each metric. The states are all combinations of their bins."},
    {0},
};

static const Setting on_a_tree[] = {
    {"parameters", &setting_list, FIELD(split_metrics), .element = &setting_metric,
     .required = true, .meaning = "The metrics that a split may use. Of equals, the first wins."},
    {"initial_parameters", &setting_axes, FIELD(grid), "{}",
     .meaning = "An axis for each metric on which the tree is cut from the start."},
    {"split_error", &setting_number, FIELD(split_error), BETWEEN(0, 1), .required = true,
     .search = "{from: 1e-05, to: 0.3, scale: log}",
     .meaning = "The largest p-value that allows a split."},
    {"min_measurements", &setting_integer, FIELD(min_measurements), .required = true,
     .search = "{from: 2, to: 50, scale: log}",
     .meaning = "The fewest experiences on each side of a split (for Q-DT, on both together). "
                "Below 1 counts as 1."},
    {"stat_test", &setting_choice, FIELD(stat_test), "student_ttest",
     .choices = (const char *const[]){"student_ttest", "welch_ttest", "mann_whitney_utest",
                                      "kolmogorov_smirnov", NULL},
     .meaning = "The test that a split must pass. The published results need welch_ttest."},
    {"allow_splitting", &setting_boolean, FIELD(allow_splitting), "true",
     .meaning = "Whether leaves may split from the start. A strategy takes its place."},
    {"strategy", &setting_choice, FIELD(strategy), "none",
     .choices = (const char *const[]){"none", "start", "half", "end", "start_chain", "half_chain",
                                      "always", NULL},
     .meaning = "When in training splitting begins, and what MDP-DT does then and every 500 steps. "
                "Halfway is by the clock. The lines of a training_file are not steps, and may "
                "cause splits under start and start_chain but under no later strategy."},
    {0},
};

static const Setting with_a_rate[] = {
    {"learning_rate", &setting_number, FIELD(learning_rate), BETWEEN(0, 1), .required = true,
     .search = "{from: 0.01, to: 0.9, scale: log}",
     .meaning = "The share of its error by which a Q-value is corrected."},
    {0},
};

static const Setting with_a_model[] = {
    {"update_algorithm", &setting_choice, FIELD(update_algorithm), "single_update",
     .choices = (const char *const[]){"no_update", "single_update", "value_iteration",
                                      "prioritized_sweeping", NULL},
     .search = "[single_update, prioritized_sweeping, value_iteration]",
     .meaning = "How Q-values are brought up to date after each experience."},
    {"max_updates", &setting_integer, FIELD(max_updates), "100", BETWEEN(0, 1e7),
     .meaning = "The most states that prioritized sweeping backs up after one experience."},
    {"value_iteration_every", &setting_integer, FIELD(value_iteration_every), "0", AT_LEAST(0),
     .unit = "steps",
     .meaning = "Runs value iteration with error 0.1 after step 1, counting from 0, and then this "
                "often. 0 is never."},
    {0},
};

#define INCLUDE(table) "", &setting_inline, .members = (table)

#define UPDATE_ERROR(fallback)                                                                     \
    "update_error", &setting_number, FIELD(update_error), fallback, AT_LEAST(0),                   \
        .meaning = "The change in a state's value that is too small to pass on."

const Setting mdp_settings[] = {
    {INCLUDE(common)}, {INCLUDE(on_a_grid)}, {INCLUDE(with_a_model)}, {UPDATE_ERROR("0.01")}, {0},
};

const Setting mdp_cd_settings[] = {
    {INCLUDE(mdp_settings)},
    {"optional_parameters", &setting_axes, FIELD(optional_axes), .required = true,
     .meaning = "Further axes. Each subset of them, added to `parameters`, makes a sub-model."},
    {"max_optional_parameters", &setting_integer, FIELD(max_optional_axes), AT_LEAST(0),
     .required = true, .meaning = "The most optional axes in one sub-model."},
    {"training_window", &setting_number, FIELD(training_window), ABOVE(0), .required = true,
     .search = "{from: 1, to: 50, scale: log}",
     .meaning = "The tries of an action in a state after which its predictions count in full."},
    {"reward_importance", &setting_number, FIELD(reward_importance), BETWEEN(0, 1),
     .required = true, .search = "{from: 0, to: 1}",
     .meaning = "The weight of predicting the reward, against predicting the next state."},
    {"quality_rate", &setting_number, FIELD(quality_rate), BETWEEN(0, 1), .required = true,
     .search = "{from: 0.005, to: 0.5, scale: log}",
     .meaning = "How fast a sub-model's quality follows its latest predictions."},
    {0},
};

const Setting mdp_dt_settings[] = {
    {INCLUDE(common)},
    {INCLUDE(on_a_tree)},
    {INCLUDE(with_a_model)},
    {UPDATE_ERROR("0.1")},
    {"criterion", &setting_choice, FIELD(criterion), "mid_point",
     .choices = (const char *const[]){"mid_point", "any_point", "median_point", "max_point",
                                      "q-value_difference", "info_gain", NULL},
     .search = "[mid_point, any_point, max_point, q-value_difference, info_gain]",
     .meaning = "How the metric and the threshold of a split are chosen."},
    {"consider_transitions", &setting_boolean, FIELD(consider_transitions), "true",
     .search = "[true, false]",
     .meaning = "Whether an experience is scored with the value of the state that it led to, or "
                "by its reward alone."},
    {0},
};

const Setting q_learning_settings[] = {
    {INCLUDE(common)}, {INCLUDE(on_a_grid)}, {INCLUDE(with_a_rate)}, {0}};

const Setting q_dt_settings[] = {
    {INCLUDE(common)},
    {INCLUDE(on_a_tree)},
    {INCLUDE(with_a_rate)},
    {"reuse_measurements", &setting_boolean, FIELD(reuse_measurements), "false",
     .search = "[false, true]",
     .meaning = "Whether the halves of a split leaf inherit its history."},
    {0},
};
