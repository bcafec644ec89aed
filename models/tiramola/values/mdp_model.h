/* A Markov decision process learnt from experience: where each action has led and what it earned,
 * and the algorithms that turn this into Q-values. Only transitions that were seen take room. */
#pragma once

#include "models/tiramola/values/priorities.h"
#include "models/tiramola/values/qtable.h"

/* With a discount next to 1, value iteration would not end in a lifetime. */
enum { MOST_PASSES = 1000000 };

typedef struct {
    int target;
    uint32_t count;
    double rewards; /* their sum */
} Transition;

/* Most actions have led to only a few states. Going through transitions a block at a time gives
 * the loops a length that the CPU can predict. */
enum { TRANSITION_BLOCK = 4 };

/* What has followed one action in one state. */
typedef struct {
    Transition *transitions; /* by rising target, then zeros up to `room`; at first `block` */
    int count, room;
    double tries;
    Transition block[TRANSITION_BLOCK];
} Outcomes;

typedef struct {
    int state, action;
} StateAction;

typedef ARRAY(StateAction) StateActions;

typedef struct {
    const TiramolaSettings *settings;
    QTable table;
    Arena arena;                /* holds the outcomes, and the predecessors of each state */
    ARRAY(double) values;       /* V, by state */
    ARRAY(Outcomes *) outcomes; /* by state, then action; NULL for a state never left */
    double discount_per_state;
    double value_sum;
    size_t changes_since_summing;

    /* Only for prioritized sweeping. */
    ARRAY(StateActions) predecessors; /* what has led to each state */
    Priorities priorities;
} MdpModel;

/* Takes over the table. Every state starts with the given value. */
void mdp_model_init(MdpModel *model, const TiramolaSettings *settings, QTable table, double value);
void mdp_model_free(MdpModel *model);

/* Never NULL. Valid until the model changes. */
static inline const Outcomes *mdp_model_outcomes(const MdpModel *model, StateAction choice)
{
    static const Outcomes untried;
    const Outcomes *outcomes = model->outcomes.items[choice.state];
    return outcomes ? &outcomes[choice.action] : &untried;
}

double outcomes_mean_reward(const Outcomes *outcomes);

/* Adds one or more experiences with the same choice and target. */
void mdp_model_record(MdpModel *model, StateAction choice, Transition seen);

/* Of the experiences in which the choice had led to `whole`, a state just split, `part` now lead to
 * one of its halves. The new state's part must come first. */
void mdp_model_redirect(MdpModel *model, StateAction choice, int whole, Transition part);

/* Adds a state, and makes both it and `state` as new: nothing tried in them, initial Q-values,
 * value 0 and priority 0. */
void mdp_model_split_state(MdpModel *model, int state);

/* Runs the update algorithm after an experience. */
void mdp_model_update(MdpModel *model, StateAction choice);

/* Backs up all legal actions of a state, then its value. Returns how far that moved. */
double mdp_model_back_up(MdpModel *model, int state);

/* Value iteration, until a pass moves no value by more than `tolerance`. */
void mdp_model_iterate(MdpModel *model, double tolerance);
