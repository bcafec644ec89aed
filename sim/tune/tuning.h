/* Tunes every policy of a study at every point of its sweep. The searches advance together, and
 * each round of them all is one batch. */
#pragma once

#include "sim/batch/batch.h"
#include "sim/tune/held_back.h"
#include "sim/tune/search.h"
#include "sim/tune/space.h"

enum { TUNING_MOST_SEARCHES = 2000, TUNING_MOST_RUNS = 10000000 };

typedef struct Tuning Tuning;

/* One policy at one point of the sweep, over all the cases that are tuned on. */
typedef struct {
    Tuning *tuning;
    size_t point; /* counted within a case */
    size_t policy;
    Space space;
    const Column *metric;
    bool runs_code;
    Search search;       /* never begun if the space is empty */
    const char *refusal; /* why the first candidate that could not be read was refused */
    int *stretches;      /* by case: how many its load has, or 0 */
    bool has_share;      /* of the stretches, which its runs must not be held to */
} PolicySearch;

typedef struct {
    size_t number; /* among the study's cases; 0 if it has none */
    PlanCursor cursor;
} TuningCase;

struct Tuning {
    Reader *reader;
    const Study *study;
    TuningCase *cases; /* those that are tuned on */
    size_t case_count;
    HeldBack held_back;
    PolicySearch *searches; /* by point, then policy */
    size_t count;
    size_t allowance; /* the runs of them all */
};

/* It lives in the reader's arena. NULL, with the error set, if `tune` is wrong or leaves nothing to
 * search. */
Tuning *tuning_create(Reader *reader, const NewRevision *revision);

/* Goes on until every search has ended, or the options cancel it. Fails if the database does. */
bool tuning_perform(Tuning *tuning, Writer *writer, const BatchOptions *options,
                    RunProgress *progress);

static inline size_t search_slot(const PolicySearch *search, size_t tuning_case)
{
    const Study *study = search->tuning->study;
    size_t first_point = search->tuning->cases[tuning_case].number * study->sweep.points_per_case;
    return (first_point + search->point) * study->policy_count + search->policy;
}

/* From a score to a loss, and back. */
static inline double search_sign(const PolicySearch *search)
{
    return search->metric->better == BETTER_HIGHER ? -1 : 1;
}
