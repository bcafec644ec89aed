/* MDP-DT learns a model whose states are the leaves of a decision tree. It keeps every experience,
 * splits a leaf when they show that it holds two kinds of situation, and then divides the leaf's
 * experiences between the halves. */
#include "models/tiramola/engines/learner.h"
#include "models/tiramola/split/precheck.h"
#include "models/tiramola/values/mdp_model.h"

/* A Precheck pays only on a sample that keeps failing to split, which most large ones do not. */
enum { FAILURES_BEFORE_PRECHECK = 4 };

/* The experiences of one action in one leaf. */
typedef struct {
    LeafSample sample;
    Precheck *precheck; /* NULL while it is small */
    int failures;       /* of attempts that a Precheck could have ruled out */

    /* At the last attempt, which failed. */
    size_t tested_members;
    double tested_pivot;
} Outgoing;

typedef struct {
    StateAction choice;
    Transition sum;
} TransitionSum;

typedef struct {
    Learner learner;
    StateSpace space;
    Tree tree;
    MdpModel model;
    Splitter splitter;
    ARRAY(TreeStep) steps;     /* by row */
    ARRAY(Outgoing) outgoing;  /* by leaf and action */
    ARRAY(RowList) incoming;   /* the experiences that end in each leaf, oldest first */
    int samples_per_leaf;      /* 1 if the criterion pools the actions */
    ARRAY(TransitionSum) sums; /* by leaf and action; their sums are zero except during a split */
    ARRAY(TransitionSum *) summed;
} MdpDt;

static Outgoing *outgoing_of(const MdpDt *self, int leaf, int action)
{
    return &self->outgoing
                .items[leaf * self->samples_per_leaf + (self->samples_per_leaf > 1 ? action : 0)];
}

static LeafSample *sample_of(const MdpDt *self, int leaf, int action)
{
    return &outgoing_of(self, leaf, action)->sample;
}

static void drop_precheck(Outgoing *outgoing)
{
    precheck_destroy(outgoing->precheck);
    outgoing->precheck = NULL;
    outgoing->failures = 0;
}

static void add_lists_for_new_leaves(MdpDt *self)
{
    while (self->incoming.count < (size_t)tree_leaf_count(&self->tree)) {
        array_push(&self->incoming, (RowList){0});
        for (int i = 0; i < self->samples_per_leaf; i++)
            array_push(&self->outgoing, (Outgoing){0});
    }
    while (self->sums.count < self->model.table.q.count)
        array_push(&self->sums, (TransitionSum){0});
}

static void init_tree(MdpDt *self, const TiramolaSettings *settings)
{
    tree_init(&self->tree, &settings->columns, &settings->grid);
    QTable table = {settings->actions.count};
    qtable_add_states(&table, tree_leaf_count(&self->tree), settings->initial_qvalue);
    mdp_model_init(&self->model, settings, table, 0);
    add_lists_for_new_leaves(self);
}

static void free_tree(MdpDt *self)
{
    for (size_t i = 0; i < self->outgoing.count; i++)
        precheck_destroy(self->outgoing.items[i].precheck);
    arena_free(&self->splitter.rows.lists);
    array_free(&self->outgoing);
    array_free(&self->incoming);
    mdp_model_free(&self->model);
    tree_free(&self->tree);
}

static void *mdp_dt_create(const void *settings, const EngineSetup *setup, Error *error)
{
    const TiramolaSettings *own = settings;
    MdpDt *self = NEW(MdpDt);
    self->space = (StateSpace){.tree = &self->tree, .table = &self->model.table};
    self->samples_per_leaf = own->criterion == CRITERION_QVALUE_DIFFERENCE ? 1 : own->actions.count;
    learner_init(&self->learner, own, setup, &self->space, 1);
    splitter_init(&self->splitter, own);
    init_tree(self, own);
    return self;
}

static void mdp_dt_destroy(void *engine)
{
    MdpDt *self = engine;
    free_tree(self);
    splitter_free(&self->splitter);
    array_free(&self->steps);
    array_free(&self->sums);
    array_free(&self->summed);
    free(self);
}

static inline void store_observation(MdpDt *self, const Observation *observation)
{
    double *row = rows_add(&self->splitter.rows);
    row_fill(row, self->tree.columns, observation->metrics);
    self->space.state = tree_locate(&self->tree, row);
    array_push(&self->steps, (TreeStep){self->space.state, NO_ACTION});
    learner_set_current(&self->learner, &self->space);
}

static inline void add_experience(MdpDt *self, int row)
{
    const TreeStep *step = &self->steps.items[row];
    row_list_add(&sample_of(self, step->leaf, step->action)->rows, &self->splitter.rows, row);
    row_list_add(&self->incoming.items[step[1].leaf], &self->splitter.rows, row);
    mdp_model_record(&self->model, (StateAction){step->leaf, step->action},
                     (Transition){step[1].leaf, 1, step->reward});
}

static void divide_experiences(MdpDt *self, const int halves[2], Split split)
{
    RowStore *rows = &self->splitter.rows;
    for (int i = 0; i < self->samples_per_leaf; i++) {
        drop_precheck(outgoing_of(self, halves[0], i));
        outgoing_of(self, halves[0], i)->tested_members = 0;
        LeafSample *moved = sample_of(self, halves[1], i);
        sample_divide(sample_of(self, halves[0], i), moved, rows, split);
        for (size_t j = 0; j < moved->rows.count; j++)
            self->steps.items[moved->rows.items[j]].leaf = halves[1];
    }
    RowList *moved = &self->incoming.items[halves[1]];
    row_list_divide(&self->incoming.items[halves[0]], moved, rows, 1, split);
    for (size_t j = 0; j < moved->count; j++)
        self->steps.items[moved->items[j] + 1].leaf = halves[1];
}

/* Sums experiences up, each in the sum of its action and of the leaf in which it starts (`end` is
 * 0) or ends (1). Those that start in one of `left_out`, unless that is NULL, are not counted.
 * Returns how many sums that takes, and lists them in `summed`. */
static inline size_t sum_up(MdpDt *self, const RowList *rows, int end, const int left_out[2])
{
    size_t actions = self->model.table.action_count;
    size_t count = 0;
    array_reserve(&self->summed, rows->count + 1);
    for (size_t i = 0; i < rows->count; i++) {
        const TreeStep *step = &self->steps.items[rows->items[i]];
        if (left_out && (step->leaf == left_out[0]) | (step->leaf == left_out[1]))
            continue;
        TransitionSum *total = &self->sums.items[step[end].leaf * actions + step->action];
        self->summed.items[count] = total;
        count += total->sum.count++ == 0;
        total->choice = (StateAction){step->leaf, step->action};
        total->sum.target = step[1].leaf;
        total->sum.rewards += step->reward;
    }
    return count;
}

static void record_outgoing(MdpDt *self, int leaf)
{
    for (int i = 0; i < self->samples_per_leaf; i++) {
        size_t count = sum_up(self, &sample_of(self, leaf, i)->rows, 1, NULL);
        for (TransitionSum **next = self->summed.items; next < self->summed.items + count; next++) {
            mdp_model_record(&self->model, (*next)->choice, (*next)->sum);
            (*next)->sum = (Transition){0};
        }
    }
}

/* Hands what went into the old leaf from elsewhere over to its halves. The upper half goes first,
 * while the lower one's number still stands for the whole. */
static void redirect_incoming(MdpDt *self, const int halves[2], int half)
{
    size_t count = sum_up(self, &self->incoming.items[halves[half]], 0, halves);
    for (TransitionSum **next = self->summed.items; next < self->summed.items + count; next++) {
        StateAction choice = (*next)->choice;
        if (half == 1)
            drop_precheck(outgoing_of(self, choice.state, choice.action));
        mdp_model_redirect(&self->model, choice, halves[0], (*next)->sum);
        (*next)->sum = (Transition){0};
    }
}

/* Until the next observation, the suggestion stays that of the leaf which is about to go. */
static void hold_suggestion(MdpDt *self)
{
    if (self->learner.held < 0)
        self->learner.held = qtable_best(&self->model.table, self->space.state);
}

static void relocate_current(MdpDt *self)
{
    int row = self->splitter.rows.count - 1;
    self->space.state = tree_locate(&self->tree, rows_at(&self->splitter.rows, row));
    self->steps.items[row].leaf = self->space.state;
}

static void split_leaf(MdpDt *self, int leaf, Split split)
{
    if (leaf == self->space.state)
        hold_suggestion(self);
    const int halves[] = {leaf, tree_split(&self->tree, leaf, split)};
    mdp_model_split_state(&self->model, leaf);
    add_lists_for_new_leaves(self);
    divide_experiences(self, halves, split);
    relocate_current(self);
    redirect_incoming(self, halves, 1);
    redirect_incoming(self, halves, 0);
    record_outgoing(self, halves[0]);
    record_outgoing(self, halves[1]);
    mdp_model_back_up(&self->model, halves[0]);
    mdp_model_back_up(&self->model, halves[1]);
}

static bool scores_follow_values(const TiramolaSettings *settings)
{
    return settings->consider_transitions || settings->criterion == CRITERION_QVALUE_DIFFERENCE;
}

static Scoring scoring_of(const MdpDt *self, StateAction best)
{
    const TiramolaSettings *settings = self->learner.settings;
    const double *values = self->model.values.items;
    Scoring scoring = {self->steps.items, values, tree_leaf_count(&self->tree), settings->discount,
                       values[best.state]};
    if (scores_follow_values(settings))
        return scoring;
    scoring.discount = 0;
    if (settings->criterion == CRITERION_MID_POINT)
        scoring.pivot = outcomes_mean_reward(mdp_model_outcomes(&self->model, best));
    else if (criterion_tests_cuts(settings->criterion))
        scoring.pivot = 0; /* unused */
    return scoring;
}

/* Whether the actions have been tried often enough in a leaf for the criterion to be applied. */
static bool is_well_tried(const MdpDt *self, StateAction best)
{
    const TiramolaSettings *settings = self->learner.settings;
    if (mdp_model_outcomes(&self->model, best)->tries < 2.0 * settings->min_measurements)
        return false;
    bool needs_other = settings->criterion == CRITERION_QVALUE_DIFFERENCE;
    for (StateAction other = {best.state}; needs_other && other.action < settings->actions.count;
         other.action++)
        needs_other = other.action == best.action ||
                      mdp_model_outcomes(&self->model, other)->tries < settings->min_measurements;
    return !needs_other;
}

static bool is_sure_to_fail(Splitter *splitter, Outgoing *outgoing, const Scoring *scoring)
{
    size_t members = outgoing->sample.rows.count;
    if (!scores_follow_values(splitter->settings) && members == outgoing->tested_members &&
        scoring->pivot == outgoing->tested_pivot)
        return true;
    outgoing->tested_members = members;
    outgoing->tested_pivot = scoring->pivot;
    if (members < splitter->settings->least_prechecked)
        return false;
    if (!outgoing->precheck && outgoing->failures++ == FAILURES_BEFORE_PRECHECK)
        outgoing->precheck = precheck_create(splitter);
    return outgoing->precheck &&
           precheck_rules_out(outgoing->precheck, splitter, &outgoing->sample, scoring);
}

static void attempt_split(MdpDt *self, int leaf)
{
    StateAction best = {leaf, qtable_best(&self->model.table, leaf)};
    if (!is_well_tried(self, best))
        return;
    Outgoing *outgoing = outgoing_of(self, leaf, best.action);
    Scoring scoring = scoring_of(self, best);
    Split split;
    if (!is_sure_to_fail(&self->splitter, outgoing, &scoring) &&
        split_by_criterion(&self->splitter, &outgoing->sample, &scoring, best.action, &split))
        split_leaf(self, leaf, split);
}

static void chain_split(MdpDt *self)
{
    for (;;) {
        int leaves = tree_leaf_count(&self->tree);
        for (int leaf = 0; leaf < leaves; leaf++)
            attempt_split(self, leaf);
        if (tree_leaf_count(&self->tree) == leaves)
            return;
        mdp_model_iterate(&self->model, self->learner.settings->update_error);
    }
}

static void reset(MdpDt *self)
{
    hold_suggestion(self);
    free_tree(self);
    init_tree(self, self->learner.settings);
    const RowStore *rows = &self->splitter.rows;
    for (int row = 0; row < rows->count; row++)
        self->space.state = self->steps.items[row].leaf =
            tree_locate(&self->tree, rows_at(rows, row));
    for (int row = 0; row < rows->count; row++)
        if (self->steps.items[row].action != NO_ACTION)
            add_experience(self, row);
    mdp_model_iterate(&self->model, self->learner.settings->update_error);
}

static bool mdp_dt_operate(void *engine, Operation operation, double tolerance, Error *error)
{
    MdpDt *self = engine;
    switch (operation) {
    case OPERATION_VALUE_ITERATION:
        mdp_model_iterate(&self->model, tolerance);
        break;
    case OPERATION_CHAIN_SPLIT:
        chain_split(self);
        break;
    case OPERATION_RESET:
        reset(self);
        break;
    case OPERATION_ALLOW_SPLITTING:
        self->learner.splitting = true;
        break;
    }
    return true;
}

static bool mdp_dt_observe(void *engine, const Observation *observation, Error *error)
{
    MdpDt *self = engine;
    size_t count = self->steps.count;
    if (!rows_check_room(&self->splitter.rows, error))
        return false;
    if (count == 1 || (count > 1 && self->steps.items[count - 2].action == NO_ACTION)) {
        self->steps.count--; /* no experience needs the current observation */
        self->splitter.rows.count--;
    }
    store_observation(self, observation);
    return learner_end_observation(&self->learner, observation, mdp_dt_operate);
}

static bool mdp_dt_learn(void *engine, Action action, double reward, const Observation *after,
                         Error *error)
{
    MdpDt *self = engine;
    StateAction choice = {self->space.state,
                          learner_check_experience(&self->learner, action, reward, error)};
    if (choice.action < 0 || !rows_check_room(&self->splitter.rows, error))
        return false;
    int row = self->splitter.rows.count - 1;
    self->steps.items[row] = (TreeStep){choice.state, choice.action, reward};
    store_observation(self, after);
    add_experience(self, row);
    mdp_model_update(&self->model, choice);
    if (self->learner.splitting)
        attempt_split(self, choice.state);
    return learner_end_step(&self->learner, after, mdp_dt_operate);
}

const EngineType mdp_dt_engine = {
    .name = "MDP-DT",
    .summary = "Learns transitions and rewards between the leaves of a decision tree that grows.",
    .settings = mdp_dt_settings,
    .prepare = prepare_tree,
    .create = mdp_dt_create,
    .destroy = mdp_dt_destroy,
    .observe = mdp_dt_observe,
    .learn = mdp_dt_learn,
    .operate = mdp_dt_operate,
    LEARNER_MEMBERS,
};
