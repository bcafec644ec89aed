#include "models/tiramola/values/mdp_model.h"

/* A change below this share of the largest value is rounding, which may never settle. */
#define ROUNDING 1e-14

static bool sweeps(const MdpModel *model)
{
    return model->settings->update_algorithm == UPDATE_PRIORITIZED_SWEEPING;
}

/* Also ends the drift of the running sum. */
static void sum_values(MdpModel *model)
{
    double sum = 0;
    for (size_t state = 0; state < model->values.count; state++)
        sum += model->values.items[state];
    model->value_sum = sum;
    model->changes_since_summing = 0;
}

static void set_value(MdpModel *model, int state, double value)
{
    model->value_sum += value - model->values.items[state];
    model->values.items[state] = value;
    if (++model->changes_since_summing > model->values.count)
        sum_values(model);
}

static void catch_up_with_table(MdpModel *model, double value)
{
    size_t states = qtable_state_count(&model->table);
    while (model->values.count < states) {
        array_push(&model->values, value);
        array_push(&model->outcomes, NULL);
        if (sweeps(model))
            array_push(&model->predecessors, (StateActions){0});
    }
    model->discount_per_state = model->settings->discount / (double)states;
    if (sweeps(model))
        priorities_reserve(&model->priorities, states);
}

void mdp_model_init(MdpModel *model, const TiramolaSettings *settings, QTable table, double value)
{
    *model = (MdpModel){settings, table};
    catch_up_with_table(model, value);
    sum_values(model);
}

void mdp_model_free(MdpModel *model)
{
    arena_free(&model->arena);
    array_free(&model->predecessors);
    array_free(&model->outcomes);
    array_free(&model->values);
    priorities_free(&model->priorities);
    qtable_free(&model->table);
}

double outcomes_mean_reward(const Outcomes *outcomes)
{
    double rewards = 0;
    for (int i = 0; i < outcomes->count; i++)
        rewards += outcomes->transitions[i].rewards;
    return rewards / outcomes->tries;
}

/* Where the transition to `target` is, or belongs. */
static inline int place_of(const Outcomes *outcomes, int target)
{
    int place = 0;
    for (int first = 0; first < outcomes->count; first += TRANSITION_BLOCK) {
        const Transition *block = &outcomes->transitions[first];
#pragma GCC unroll 4
        for (int i = 0; i < TRANSITION_BLOCK; i++)
            place += (block[i].target < target) & (block[i].count > 0);
    }
    return place;
}

static bool is_at(const Outcomes *outcomes, int place, int target)
{
    return place < outcomes->count && outcomes->transitions[place].target == target;
}

static Outcomes *new_outcomes(Arena *arena, int action_count)
{
    Outcomes *row = ARENA_ARRAY(arena, Outcomes, action_count);
    for (Outcomes *outcomes = row; outcomes < row + action_count; outcomes++) {
        outcomes->transitions = outcomes->block;
        outcomes->room = TRANSITION_BLOCK;
    }
    return row;
}

static void add_transition(MdpModel *model, StateAction choice, int place, int target)
{
    Outcomes *outcomes = &model->outcomes.items[choice.state][choice.action];
    if (outcomes->count == outcomes->room) {
        Transition *moved = ARENA_ARRAY(&model->arena, Transition, outcomes->room *= 4);
        memcpy(moved, outcomes->transitions, outcomes->count * sizeof *moved);
        outcomes->transitions = moved;
    }
    Transition *gap = &outcomes->transitions[place];
    memmove(gap + 1, gap, (outcomes->count++ - place) * sizeof *gap);
    *gap = (Transition){target};
    if (sweeps(model))
        arena_push(&model->arena, &model->predecessors.items[target], choice);
}

void mdp_model_record(MdpModel *model, StateAction choice, Transition seen)
{
    Outcomes **row = &model->outcomes.items[choice.state];
    if (!*row)
        *row = new_outcomes(&model->arena, model->table.action_count);
    Outcomes *outcomes = &(*row)[choice.action];
    int place = place_of(outcomes, seen.target);
    if (!is_at(outcomes, place, seen.target))
        add_transition(model, choice, place, seen.target);
    outcomes->transitions[place].count += seen.count;
    outcomes->transitions[place].rewards += seen.rewards;
    outcomes->tries += seen.count;
    model->table.visits.items[choice.state] += seen.count;
}

static void drop_choice(StateActions *choices, StateAction choice)
{
    size_t i = 0;
    while (choices->items[i].state != choice.state || choices->items[i].action != choice.action)
        i++;
    choices->items[i] = choices->items[--choices->count];
}

static void drop_transition(MdpModel *model, StateAction choice, int place)
{
    Outcomes *outcomes = &model->outcomes.items[choice.state][choice.action];
    Transition *gone = &outcomes->transitions[place];
    if (sweeps(model))
        drop_choice(&model->predecessors.items[gone->target], choice);
    memmove(gone, gone + 1, (--outcomes->count - place) * sizeof *gone);
    outcomes->transitions[outcomes->count] = (Transition){0};
}

void mdp_model_redirect(MdpModel *model, StateAction choice, int whole, Transition part)
{
    Outcomes *outcomes = &model->outcomes.items[choice.state][choice.action];
    int place = place_of(outcomes, whole);
    Transition *rest = &outcomes->transitions[place];
    if (part.target == whole) {
        rest->rewards = part.rewards;
        return;
    }
    if ((rest->count -= part.count) == 0)
        drop_transition(model, choice, place);
    add_transition(model, choice, outcomes->count, part.target);
    outcomes->transitions[outcomes->count - 1] = part;
}

static void forget_tries(MdpModel *model, int state)
{
    Outcomes *row = model->outcomes.items[state];
    for (int action = 0; row && action < model->table.action_count; action++) {
        Outcomes *outcomes = &row[action];
        for (int i = 0; sweeps(model) && i < outcomes->count; i++)
            drop_choice(&model->predecessors.items[outcomes->transitions[i].target],
                        (StateAction){state, action});
        memset(outcomes->transitions, 0, outcomes->count * sizeof *outcomes->transitions);
        outcomes->tries = outcomes->count = 0;
    }
    model->table.visits.items[state] = 0;
}

void mdp_model_split_state(MdpModel *model, int state)
{
    double initial = model->settings->initial_qvalue;
    qtable_add_states(&model->table, 1, initial);
    catch_up_with_table(model, 0);
    for (int action = 0; action < model->table.action_count; action++)
        qtable_row(&model->table, state)[action] = initial;
    forget_tries(model, state);
    set_value(model, state, 0);
    if (sweeps(model))
        priorities_clear(&model->priorities, state);
}

static inline double tried_qvalue(const MdpModel *model, const Outcomes *outcomes)
{
    double discount = model->settings->discount;
    double total = 0;
    const double *values = model->values.items;
    for (int first = 0; first < outcomes->count; first += TRANSITION_BLOCK) {
        const Transition *block = &outcomes->transitions[first];
#pragma GCC unroll 4
        for (int i = 0; i < TRANSITION_BLOCK; i++)
            total += block[i].rewards + discount * block[i].count * values[block[i].target];
    }
    return total / outcomes->tries;
}

/* An action never tried is taken to earn nothing and to lead anywhere. In a state never left that
 * holds for all of them, and their common Q-value is the state's value. */
static void fill_untried_state(MdpModel *model, int state)
{
    double *q = qtable_row(&model->table, state);
    for (int action = 0; action < model->table.action_count; action++)
        q[action] = q[action] == ILLEGAL ? ILLEGAL : model->values.items[state];
}

/* Returns the greatest of the new Q-values. */
static inline double back_up_actions(MdpModel *model, int state, double value_sum)
{
    const Outcomes *outcomes = model->outcomes.items[state];
    double *q = qtable_row(&model->table, state);
    double best = ILLEGAL;
    for (int action = 0; action < model->table.action_count; action++) {
        if (q[action] != ILLEGAL) {
            q[action] = outcomes[action].tries > 0
                            ? tried_qvalue(model, &outcomes[action])
                            : model->settings->discount * value_sum / (double)model->values.count;
            best = greater(q[action], best);
        }
    }
    return best;
}

/* Most states of a large grid are never left, and take one multiplication. */
static inline double backed_up_value(MdpModel *model, int state, double value_sum)
{
    return model->outcomes.items[state] ? back_up_actions(model, state, value_sum)
                                        : model->discount_per_state * value_sum;
}

double mdp_model_back_up(MdpModel *model, int state)
{
    double value = backed_up_value(model, state, model->value_sum);
    double change = fabs(value - model->values.items[state]);
    set_value(model, state, value);
    if (!model->outcomes.items[state])
        fill_untried_state(model, state);
    return change;
}

/* Returns whether another pass is needed. */
static bool back_up_every_state(MdpModel *model, double tolerance)
{
    double *values = model->values.items;
    double running_sum = model->value_sum;
    double fresh_sum = 0;
    double change = 0;
    double size = 0;
    for (int state = 0; state < (int)model->values.count; state++) {
        double value = backed_up_value(model, state, running_sum);
        running_sum = (running_sum - values[state]) + value;
        fresh_sum += value;
        change = greater(fabs(value - values[state]), change);
        size = greater(fabs(value), size);
        values[state] = value;
    }
    model->value_sum = fresh_sum;
    model->changes_since_summing = 0;
    return change > tolerance && change > ROUNDING * size;
}

void mdp_model_iterate(MdpModel *model, double tolerance)
{
    for (int pass = 0; pass < MOST_PASSES && back_up_every_state(model, tolerance);)
        pass++;
    for (int state = 0; state < (int)model->values.count; state++)
        if (!model->outcomes.items[state])
            fill_untried_state(model, state);
}

static void raise_predecessors(MdpModel *model, int state, double change)
{
    const StateActions *predecessors = &model->predecessors.items[state];
    for (size_t i = 0; i < predecessors->count; i++) {
        const Outcomes *outcomes = mdp_model_outcomes(model, predecessors->items[i]);
        double count = outcomes->transitions[place_of(outcomes, state)].count;
        priorities_raise(&model->priorities, predecessors->items[i].state,
                         change * (count / outcomes->tries));
    }
}

static void sweep(MdpModel *model, int state)
{
    const TiramolaSettings *settings = model->settings;
    for (int updates = 0; updates < settings->max_updates && state >= 0; updates++) {
        double change = mdp_model_back_up(model, state);
        if (change > settings->update_error) /* a lower priority is never acted on */
            raise_predecessors(model, state, change);
        priorities_clear(&model->priorities, state);
        state = priorities_top(&model->priorities, settings->update_error);
    }
}

void mdp_model_update(MdpModel *model, StateAction choice)
{
    switch (model->settings->update_algorithm) {
    case UPDATE_NONE:
        break;
    case UPDATE_SINGLE:
        qtable_row(&model->table, choice.state)[choice.action] =
            tried_qvalue(model, mdp_model_outcomes(model, choice));
        set_value(model, choice.state, qtable_value(&model->table, choice.state));
        break;
    case UPDATE_VALUE_ITERATION:
        mdp_model_iterate(model, model->settings->update_error);
        break;
    case UPDATE_PRIORITIZED_SWEEPING:
        sweep(model, choice.state);
        break;
    }
}
