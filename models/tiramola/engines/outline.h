/* What an engine has learnt, as an outline of conditions on the metrics that ends in states. */
#pragma once

#include "models/tiramola/engines/learner.h"

enum { MOST_TEXT_LINES = 100000 }; /* of a tree or table */
enum { MOST_DRAWN = 400 };         /* boxes, beyond which a drawing is neither quick nor readable */

/* A line of an outline: the observations that meet its condition and those of its ancestors. */
typedef struct {
    int parent; /* -1 for the first */
    int depth;
    const char *condition;
    int state; /* -1 if there are lines under it */
    int64_t states, visits;
} Branch;

typedef struct {
    const Learner *learner;
    const StateSpace *space;
    Arena arena;
    ARRAY(Branch) branches; /* each after its parent, from left to right */
} Outline;

/* Of the learner's best state space. Free its arena. */
Outline outline_of(const Learner *learner);

/* Each text lives in the arena. A printable name has no control characters. */
const char *printable_name(Arena *arena, const char *name);
const char *bin_text(Arena *arena, const GridAxis *axis, int bin);
