/* Ways to cut and combine a score table before it is compared. Each changes it in place. */
#pragma once

#include "sim/analysis/score_table.h"

/* Picks points. Conditions on different keys must all hold, and of those on one key, any. */
typedef struct {
    size_t key;
    int value; /* -1 matches nothing */
} Condition;

typedef ARRAY(Condition) Filter;

/* Conditions live in the table's arena. Adds one for each member of a map from swept keys to
 * values. It may be NULL. */
void filter_add_map(Filter *filter, ScoreTable *scores, const Node *map);

/* Adds one from KEY=VALUE, or fails if no point has that. */
bool filter_add_word(Filter *filter, ScoreTable *scores, const char *word, Error *error);

bool filter_admits(const Filter *filter, const Point *point);

/* Keeps the points that each KEY=VALUE admits, and the policies that policy=NAME names, with `also`
 * unless that is NULL. */
bool reshape_keep_points(ScoreTable *scores, const Words *where, Error *error);
bool reshape_keep_policies(ScoreTable *scores, const Words *where, const char *also, Error *error);

/* The keys that have more than one value among the points. */
KeySet score_table_changing_keys(const ScoreTable *scores);

/* Whether every value of some keys was run with every value of the others, as in a grid. */
bool score_table_is_crossed(const ScoreTable *scores, KeySet keys);

/* Replications that replay the same stretch of a trace are not independent, so this replaces them
 * by their mean. It needs the metric `stretch`. Returns whether there were any. */
bool reshape_join_stretches(ScoreTable *scores);

/* Joins the points that differ only in `keys`, each weighing the same. */
void reshape_pool(ScoreTable *scores, KeySet keys);

/* Gives each policy the values of `keys` that are best for the first metric, `by_budget` within the
 * error budget. They are picked on some runs and reported on the others, since the winner among
 * many is partly a lucky one: on the first half of the replications, or if `picking` has
 * conditions, on the points that it admits. */
bool reshape_pick_best(ScoreTable *scores, KeySet keys, bool by_budget, const Filter *picking,
                       Error *error);

/* Makes the values of a key contend with one another, as policies do. False, changing nothing,
 * if the points mostly have values of their own, as in a random sample. */
bool reshape_pivot(ScoreTable *scores, size_t key);
