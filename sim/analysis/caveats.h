/* What the reader of a comparison must know besides its numbers. All but the first add notes to the
 * scores, and only where there is something to say. */
#pragma once

#include "sim/analysis/score_table.h"

/* The columns that the scores must have been loaded with. */
enum { CAVEAT_COLUMN_COUNT = 10 };
extern const char *const caveat_columns[CAVEAT_COLUMN_COUNT];

/* A sentence on what `slo_violation` counted at these points, or "" if it does not apply. */
const char *caveats_objective(ScoreTable *scores);

/* Runs that have failed or are missing, and jobs that never started. */
bool caveats_absences(ScoreTable *scores, Error *error);

/* A load that puts the policies to no test, or is the same in every replication. */
void caveats_load(ScoreTable *scores);

/* For when reshape_join_stretches() has joined any. */
void caveats_joined_stretches(ScoreTable *scores);

/* A search that met the load which is scored. If that was held back instead, this returns what it
 * is, in words, and otherwise NULL. */
const char *caveats_tuning(ScoreTable *scores);

/* Policies that leave much of the load to a cluster without workers. */
void caveats_unattended(ScoreTable *scores);

/* Policies that do significantly better than the clairvoyant. */
void caveats_clairvoyant(ScoreTable *scores);
