/* A Markov decision process learnt from experience: where each action has led and what it earned,
 * and the algorithms that turn this into Q-values. Only transitions that were seen take room. */
#pragma once

#include "models/tiramola/priorities.h"
#include "models/tiramola/qtable.h"

typedef struct {
    int target;
    double count;
    double rewards; /* their sum */
} Transition;

/* What has followed one action in one state. */
typedef struct {
    ARRAY(Transition) transitions; /* by rising target */
    double tries;
} Outcomes;

typedef struct {
    int state, action;
} Choice;

typedef ARRAY(Choice) Choices;

typedef struct {
    const TiramolaSettings *settings;
    QTable table;
    ARRAY(double) values;       /* V, by state */
    ARRAY(Outcomes *) outcomes; /* by state, then action; NULL for a state never left */
    double value_sum;
    size_t changes_since_summing;

    /* Only for prioritized sweeping. */
    ARRAY(Choices) predecessors; /* what has led to each state */
    Priorities priorities;
} Model;

/* Takes over the table. Every state starts with the given value. */
void model_init(Model *model, const TiramolaSettings *settings, QTable table, double value);
void model_free(Model *model);

/* Never NULL. Valid until the model changes. */
const Outcomes *model_outcomes(const Model *model, Choice choice);

void model_record(Model *model, Choice choice, int target, double reward);

/* Drops all records of the choice's leading to `target`, if there are any. */
void model_forget(Model *model, Choice choice, int target);

/* Adds a state, and makes both it and `state` as new: initial Q-values, value 0 and priority 0. */
void model_split_state(Model *model, int state);

/* Runs the update algorithm after an experience. */
void model_update(Model *model, Choice choice);

/* Backs up all legal actions of a state, then its value. Returns how far that moved. */
double model_back_up(Model *model, int state);

/* Value iteration, until a pass moves no value by more than `tolerance`. */
void model_iterate(Model *model, double tolerance);
