/* The inside of a World, for the files of this folder. */
#pragma once

#include "sim/load/load.h"
#include "sim/monitor/monitor.h"
#include "sim/run/environments/scenario.h"
#include "sim/run/run.h"
#include "sim/run/scoring/slo.h"
#include "sim/yarn/yarn.h"

enum { MOST_DECISIONS = 1000000000 }; /* of a policy in a run */
enum { WORLD_MOST_STEPS = 10000000 }; /* in a phase */

typedef enum { WORLD_CLUSTER, WORLD_SCENARIO, WORLD_JOBS } WorldKind;

/* In a scenario a step counts as a second, so both kinds of world have these durations. */
typedef struct {
    Time duration;
    int steps; /* as written */
} Length;

typedef struct {
    Length length;
    double epsilon;
    const Load *load;
} TrainingPhase;

typedef struct {
    Length length; /* TIME_UNSET for jobs that run until they are done */
    Time from;     /* in the load's own time; with stretches, of the first that is scored */
    bool learn;
    double stretch_share;             /* of the shuffled stretches, the first part that is scored */
    int first_stretch, stretch_count; /* of those that can be scored; 0 without `stretch` */
} EvaluationPhase;

typedef struct {
    Time interval;
    bool wait_for_actions;
    const Formula *reward;
    Slo slo;
} Control;

struct World {
    WorldKind kind;
    const Load *load;
    Digest load_identity;
    const ClusterSettings *cluster;
    MonitorChoice monitor;
    const YarnSettings *yarn;
    Scenario *scenario;
    Control control;
    TrainingPhase train;
    EvaluationPhase evaluate;

    MetricList metrics; /* marking those that the reward reads */
    Digest identity;
};

static inline Time world_evaluation_start(const World *world)
{
    return world->train.length.duration;
}

static inline Time world_end(const World *world)
{
    return world->train.length.duration + world->evaluate.length.duration;
}

/* A study of jobs alone need not say when it ends. */
static inline Time world_end_or_never(const World *world)
{
    return world->evaluate.length.duration == TIME_UNSET ? TIME_NEVER : world_end(world);
}

/* The demand at a time of the run, from the load of its phase. A walk forwards keeps `cursors`,
 * which start at 0. No piece reaches across the start of evaluation. */
LoadPiece world_load_at(const World *world, Time time, size_t cursors[2]);

/* Counts of VMs. */
typedef struct {
    int least, initial, most;
} SizeBounds;

SizeBounds world_bounds(const World *world);
