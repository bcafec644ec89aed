/* What a search is asked to do, in numbers alone: find the levels with the least mean loss, among
 * those whose mean violations keep the budget of every case. */
#pragma once

#include "base/arena.h"
#include "sim/core/random.h"

enum { MOST_DIMENSIONS = 32, MOST_TUNING_REPLICATIONS = 64 };

/* The level of a setting that is left as it is written, or at its default. */
enum { AS_WRITTEN = -1 };

/* The values that one setting may take, which are known by their numbers. */
typedef struct {
    int count;
    const double *places; /* of each level, rising from 0 to 1; NULL if they have no order */
    int start;            /* the level of the first candidate */
} Dimension;

typedef struct {
    const Dimension *dimensions;
    size_t dimension_count;
    bool starts_as_written; /* the first candidate's levels are AS_WRITTEN, placed at `start` */
    int allowance; /* of trials, each being one candidate on one replication of every case */
    const double *budgets;
    size_t budget_count; /* 0, or one for each case */
    bool loss_is_amount; /* as a cost is: never negative, and scaled by a replication's load */
    int distinct_loads;  /* that the replications meet in turn; 0 if they never come round again */
    Seed seed;
    bool (*allows)(void *context, const int *levels); /* whether such a candidate can be run */
    void *context;
} Problem;

/* A set of the replications that a search uses, which it numbers from 0. */
typedef uint64_t Replications;

static inline bool replications_have(Replications set, int replication)
{
    return set >> (unsigned)replication & 1U;
}

static inline int replications_count(Replications set)
{
    return __builtin_popcountll(set);
}

/* The loss, and then the violations of each case that has a budget. */
static inline size_t problem_responses(const Problem *problem)
{
    return 1 + problem->budget_count;
}

typedef struct {
    const int *levels;
    const double *place; /* by dimension; the level itself where there is no order */
    int born;            /* the trials that came before its first */
    const char *failure; /* of its first run that failed, which rules it out; or NULL */
    Replications tried;
    double *values; /* by replication, then response */

    /* Estimates over all replications in use, whether or not it has met them. */
    double loss;
    double violation; /* in the case that is nearest to its budget, or furthest over */
    double excess;    /* a logarithm; at most 0 if the budgets hold with a margin for luck */
    bool over_budget; /* even without the margin */
} Candidate;
