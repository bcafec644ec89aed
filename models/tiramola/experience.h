/* MDP-DT's experiences, and how an attempt to split scores them. */
#pragma once

#include "models/tiramola/sample.h"

enum { NO_ACTION = -1 };

/* What goes with each stored observation. With an action it is an experience, which ended in the
 * next observation. The last one is the current observation. */
typedef struct {
    int leaf;
    int action;
    double reward;
} Step;

typedef struct {
    const Step *steps;    /* by row */
    const double *values; /* by leaf */
    int leaves;
    double discount; /* 0 if transitions are not considered */
    double pivot;    /* the score that parts good experiences from bad */
} Scoring;

static inline double score_of(const Scoring *scoring, int row)
{
    const Step *step = &scoring->steps[row];
    return step->reward + scoring->discount * scoring->values[step[1].leaf];
}
