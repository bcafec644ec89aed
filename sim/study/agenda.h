/* The runs of a study that remain to be performed. Not safe to share between threads. */
#pragma once

#include "sim/results/writer.h"
#include "sim/study/survey.h"

/* One of `count` equal parts of a study's runs, from 0. */
typedef struct {
    int index, count;
} Shard;

typedef struct {
    RunLabel label;
    uint32_t slot; /* at which its plan can be read */
} Task;

typedef struct {
    const Survey *survey;
    Shard shard;
    size_t total;   /* distinct runs in the shard */
    size_t pending; /* of those, the ones not yet taken */

    /* Private. Runs are numbered by plan, then replication. */
    uint8_t *stored; /* a bit for each run */
    size_t next;
    bool has_stale; /* a run is stored that must not be reused */
} Agenda;

/* At first, all of the shard's runs. */
Agenda agenda_create(const Survey *survey, Shard shard);
void agenda_free(Agenda *agenda);

/* Enters the study in the database, fills in `plan_ids`, and strikes off the runs that are stored.
 */
bool agenda_consult(Agenda *agenda, Writer *writer, int64_t *plan_ids, Error *error);

/* False if none is left. */
bool agenda_take(Agenda *agenda, Task *task);
