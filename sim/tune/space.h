/* The settings of one policy that are searched: those that `tune.search` names, or else those for
 * which its engine declares a range. */
#pragma once

#include "sim/study/study.h"
#include "sim/tune/problem.h"

typedef struct {
    const char *path;   /* within the policy */
    const Node *values; /* as written */
    Axis axis;
    const Member *levels; /* its values, in the order of its Dimension */
    Range allowed;        /* as its setting declares; unbounded for an engine's own `params` */
} SearchedKey;

typedef struct {
    const char *policy;
    SearchedKey keys[MOST_DIMENSIONS];
    Dimension dimensions[MOST_DIMENSIONS];
    size_t count; /* 0 if there is nothing to search */
    bool declared;
} Space;

/* Refuses a key of `tune.search` that names no setting of a policy, or one that also varies. */
bool space_check_keys(Reader *reader, const Study *study);

/* Of the policy at which the cursor stands. */
bool space_read(Reader *reader, const PlanCursor *cursor, Space *space);

/* A map from each searched path to its value, unless that is AS_WRITTEN. The paths are the study's
 * if `whole_paths`, and otherwise the policy's. */
const Node *space_settings(const Space *space, const int *levels, bool whole_paths, Arena *arena);

/* Whether a level lies at an end of a range that the setting would let one widen. */
bool space_at_edge(const Space *space, size_t index, int level);
