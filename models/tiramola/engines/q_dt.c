/* Q-DT is Q-learning on the leaves of a decision tree. A leaf splits when
 * the observations that raised its best Q-value differ from those that lowered it. */
#include "models/tiramola/engines/learner.h"
#include "models/tiramola/split/criteria.h"

/* The corrections of one action's Q-value in one leaf. In memory two RowGroups follow it: the
 * observations whose correction was not above 0, and those whose correction was. */
typedef struct {
    Sums corrections;
    bool tested;       /* as it stands, and found to give no split */
    LeafSample sample; /* only if observations are stored */
} History;

typedef struct {
    Learner learner;
    StateSpace space;
    Tree tree;
    QTable table;
    Splitter splitter;
    ARRAY(char) histories; /* leaf by leaf, and action by action */
    size_t group_size, history_size;
    bool stores;               /* observations; t-tests without reuse need only their sums */
    ARRAY(double) corrections; /* of each stored observation */
    double *current, *spare;   /* rows */
} QDt;

static History *history_of(const QDt *self, int leaf, int action)
{
    size_t number = (size_t)leaf * self->table.action_count + action;
    return (History *)&self->histories.items[number * self->history_size];
}

static RowGroup *group_of(const QDt *self, History *history, bool raised)
{
    return (RowGroup *)((char *)(history + 1) + raised * self->group_size);
}

static void clear_sums(const QDt *self, History *history)
{
    history->tested = true;
    history->corrections = (Sums){0};
    group_of(self, history, false)->count = group_of(self, history, true)->count = 0;
}

static void add_to_sums(const QDt *self, History *history, const double *row, double correction)
{
    history->tested = false;
    sums_add(&history->corrections, correction);
    group_add(group_of(self, history, correction > 0), row, self->splitter.rows.width);
}

static void add_new_leaves(QDt *self)
{
    int known = qtable_state_count(&self->table);
    int leaves = tree_leaf_count(&self->tree);
    qtable_add_states(&self->table, leaves - known, self->learner.settings->initial_qvalue);
    array_reserve(&self->histories, self->table.q.count * self->history_size);
    for (int leaf = known; leaf < leaves; leaf++) {
        for (int action = 0; action < self->table.action_count; action++) {
            history_of(self, leaf, action)->sample = (LeafSample){0};
            clear_sums(self, history_of(self, leaf, action));
        }
    }
}

static void *q_dt_create(const void *settings, const EngineSetup *setup, Error *error)
{
    const TiramolaSettings *own = settings;
    QDt *self = NEW(QDt);
    self->space = (StateSpace){.tree = &self->tree, .table = &self->table};
    self->table.action_count = own->actions.count;
    self->group_size = group_size(own->columns.width);
    self->history_size = sizeof(History) + 2 * self->group_size;
    self->stores = own->reuse_measurements || test_uses_ranks(own->stat_test);
    self->current = NEW_ARRAY(double, own->columns.width);
    self->spare = NEW_ARRAY(double, own->columns.width);
    learner_init(&self->learner, own, setup, &self->space, 1);
    splitter_init(&self->splitter, own);
    tree_init(&self->tree, &own->columns, &own->grid);
    add_new_leaves(self);
    return self;
}

static void q_dt_destroy(void *engine)
{
    QDt *self = engine;
    array_free(&self->histories);
    array_free(&self->corrections);
    splitter_free(&self->splitter);
    qtable_free(&self->table);
    tree_free(&self->tree);
    free(self->current);
    free(self->spare);
    free(self);
}

static void make_current(QDt *self, const Observation *observation)
{
    row_fill(self->current, self->tree.columns, observation->metrics);
    self->space.state = tree_locate(&self->tree, self->current);
    learner_set_current(&self->learner, &self->space);
}

static void add_to_history(QDt *self, History *history, const double *row, double correction)
{
    add_to_sums(self, history, row, correction);
    if (self->stores) {
        RowStore *rows = &self->splitter.rows;
        row_list_add(&history->sample.rows, rows, rows->count);
        array_push(&self->corrections, correction);
        memcpy(rows_add(rows), row, rows->width * sizeof *row);
    }
}

static bool find_split(QDt *self, int leaf, Split *split)
{
    const TiramolaSettings *settings = self->learner.settings;
    History *history = history_of(self, leaf, qtable_best(&self->table, leaf));
    const Sums *all = &history->corrections;
    const RowGroup *lowered = group_of(self, history, false);
    const RowGroup *raised = group_of(self, history, true);
    double total = all->origin * all->count + all->sum;
    /* The Q-value is still rising steadily: twice the deviation is less than the mean. */
    bool rising = 4 * (all->squares * all->count - all->sum * all->sum) < total * fabs(total);
    bool few =
        (all->count < settings->min_measurements) | (lesser(lowered->count, raised->count) < 2);
    if (history->tested | few | rising)
        return false;
    history->tested = true;
    if (test_uses_ranks(settings->stat_test)) {
        if (!groups_vary(&self->splitter, lowered, raised))
            return false;
        const RowList *rows = &history->sample.rows;
        splitter_reserve(&self->splitter, rows->count);
        for (size_t i = 0; i < rows->count; i++)
            self->splitter.groups[i] = (int16_t)(self->corrections.items[rows->items[i]] > 0);
    }
    return split_between_groups(&self->splitter, lowered, raised, &history->sample, split);
}

/* Makes a history's sums those of its sample. */
static void recount(QDt *self, int leaf, History *history)
{
    const RowList *rows = &history->sample.rows;
    clear_sums(self, history);
    for (size_t i = 0; i < rows->count; i++)
        add_to_sums(self, history, rows_at(&self->splitter.rows, rows->items[i]),
                    self->corrections.items[rows->items[i]]);
    self->table.visits.items[leaf] += (int64_t)rows->count;
}

static void split_leaf(QDt *self, int leaf, Split split)
{
    int upper = tree_split(&self->tree, leaf, split);
    add_new_leaves(self);
    self->table.visits.items[leaf] = 0;
    for (int action = 0; action < self->table.action_count; action++) {
        qtable_row(&self->table, upper)[action] = qtable_row(&self->table, leaf)[action];
        History *low = history_of(self, leaf, action);
        History *high = history_of(self, upper, action);
        if (self->learner.settings->reuse_measurements)
            sample_divide(&low->sample, &high->sample, &self->splitter.rows, split);
        else
            low->sample.rows.count = low->sample.order.count = 0;
        recount(self, leaf, low);
        recount(self, upper, high);
    }
    self->space.state = tree_locate(&self->tree, self->current);
}

static bool q_dt_operate(void *engine, Operation operation, double tolerance, Error *error)
{
    if (operation != OPERATION_ALLOW_SPLITTING)
        return learner_refuse("Q-DT", operation, error);
    ((Learner *)engine)->splitting = true;
    return true;
}

static bool q_dt_observe(void *engine, const Observation *observation, Error *error)
{
    make_current(engine, observation);
    return learner_end_observation(engine, observation, q_dt_operate);
}

static double value_of_current(const QDt *self)
{
    bool untouched_root = self->tree.root < 0 && self->table.visits.items[0] == 0;
    return untouched_root ? 0 : qtable_value(&self->table, self->space.state);
}

static bool q_dt_learn(void *engine, Action action, double reward, const Observation *after,
                       Error *error)
{
    QDt *self = engine;
    const TiramolaSettings *settings = self->learner.settings;
    int number = learner_check_experience(&self->learner, action, reward, error);
    if (number < 0 || !rows_check_room(&self->splitter.rows, error))
        return false;
    int leaf = self->space.state;
    double *before = self->current;
    self->current = self->spare;
    self->spare = before;
    make_current(self, after);

    double *q = &qtable_row(&self->table, leaf)[number];
    double correction =
        settings->learning_rate * (reward + settings->discount * value_of_current(self) - *q);
    *q += correction;
    self->table.visits.items[leaf]++;
    add_to_history(self, history_of(self, leaf, number), before, correction);
    Split split;
    if (self->learner.splitting && find_split(self, leaf, &split))
        split_leaf(self, leaf, split);
    return learner_end_step(&self->learner, after, q_dt_operate);
}

const EngineType q_dt_engine = {
    .name = "Q-DT",
    .summary = "Learns Q-values, without a model, for the leaves of a decision tree that grows.",
    .settings = q_dt_settings,
    .prepare = prepare_tree,
    .create = q_dt_create,
    .destroy = q_dt_destroy,
    .observe = q_dt_observe,
    .learn = q_dt_learn,
    .operate = q_dt_operate,
    LEARNER_MEMBERS,
};
