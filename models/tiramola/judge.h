/* Whether evidence is significant, and which of many candidate splits is the most so. A p-value is
 * worked out only when cheap bounds leave the answer open. */
#pragma once

#include "models/tiramola/significance.h"
#include "models/tiramola/tree.h"

double evidence_p(StatTest test, Evidence evidence);

/* A test at a level. */
typedef struct {
    StatTest test;
    double level;    /* the largest p that is significant; a p of 1 never is */
    double hopeless; /* no statistic below this is significant */
    double certain;  /* any strength above this is */
} Judge;

Judge judge_of(StatTest test, double level);
bool judge_accepts(const Judge *judge, Evidence evidence);

typedef struct {
    Evidence evidence;
    double strength; /* at most */
    Split split;
} Entrant;

/* Finds the significant split of lowest p; of equals, the first entered. Set `judge`, and leave the
 * rest zero. */
typedef struct {
    const Judge *judge;
    double bar; /* a statistic below this cannot win */
    double lead;
    ARRAY(Entrant) entrants;
} Contest;

static inline void contest_open(Contest *contest)
{
    contest->bar = contest->judge->hopeless;
    contest->lead = 0;
    contest->entrants.count = 0;
}

/* A t² below this cannot win with so many degrees of freedom, or fewer. It is the start of the
 * series for the t² at which Wallace's upper bound on z² reaches the bar. */
static inline double contest_least_t2(const Contest *contest, double per_freedom)
{
    double x = contest->bar * per_freedom;
    return contest->bar * (1 + x * (0.5 + x * (1.0 / 6)));
}

void contest_enter(Contest *contest, Evidence evidence, Split split);
bool contest_winner(const Contest *contest, Split *split);
