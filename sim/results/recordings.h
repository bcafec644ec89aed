/* Finds the recorded runs that a figure or page shows: one for each policy, all of one point and
 * replication, so that they met the same world. */
#pragma once

#include "sim/results/comparison.h"

typedef struct {
    const char *policy;
    size_t position;   /* of the policy in the study */
    const char *where; /* SQL that picks the run's rows from a table such as stored_steps */
} Recording;

typedef struct {
    ARRAY(Recording) runs;
    const char *place; /* "replication 0 at KEY=VALUE" */
    Samples samples;   /* the points, without results */
} Recordings;

/* Of the points that `where` admits, takes the first with the most policies recorded. `replication`
 * may be -1 for any. Fails if none is recorded. Either way, free the recordings. */
bool recordings_find(Shown shown, const Words *where, int replication, Recordings *recordings,
                     Error *error);
void recordings_free(Recordings *recordings);
