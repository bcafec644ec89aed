/* How the load that a verdict is scored on is kept from the search. */
#pragma once

#include "sim/study/study.h"

typedef struct {
    bool splits_stretches; /* the verdict has the first half of their order, the search the rest */
    bool shares_load;      /* somewhere nothing keeps them apart, and only the seeds differ */
} HeldBack;

#define REPORTED_SHARE "0.5"

/* Over all the study's points. */
HeldBack held_back_in(const Study *study);

/* Whether `tune.on` keeps a case for tuning alone. */
bool tunes_only_on(const Study *study, const char *case_name);

static inline int stretches_tuned_on(HeldBack held_back, int count)
{
    return held_back.splits_stretches ? count / 2 : count;
}
