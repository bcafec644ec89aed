/* A study's `cluster` block, as the cluster's own files see it. */
#pragma once

#include "sim/cluster/model/model.h"

enum { MOST_PROFILE_DEPTH = 8, MOST_SERVICE_SD_PER_MEAN = 30 };
enum { MOST_VMS = 10000, MOST_CPUS = 1024, MOST_THREADS = 1000000 };

#define LEAST_CPUS 0.001

typedef struct {
    int initial, min, max;
} VmCounts;

typedef struct {
    double slowdown;
    Time time;
} WarmUp;

typedef enum { FAULT_CRASH, FAULT_SLOW, FAULT_FAILED_BOOT } FaultKind;

typedef struct {
    Moment at;
    FaultKind kind;
    int vms;
    Time duration; /* of FAULT_SLOW; TIME_UNSET for a draw of `slow_for` */
    double speed;  /* of FAULT_SLOW; NAN for `slow_speed` */
} ScriptedFault;

typedef struct {
    Time crash_every, slow_every; /* TIME_UNSET for never */
    Distribution slow_for;
    double slow_speed;
    double failed_boots;
    List script; /* of ScriptedFault */
} Faults;

struct ClusterSettings {
    Fidelity fidelity;
    VmCounts vms;
    int masters;
    Flavor flavor; /* at the start */
    List flavors;  /* of Flavor, at least one */
    int initial_flavor;
    ClusterModel model;
    bool stateful;
    Distribution boot, join, leave, resize, restart;
    double speed_while_joining;
    WarmUp warm_up;
    Faults faults;
    double busiest_cpu;  /* as in ClusterFacts */
    const Node *profile; /* with its blocks for the rest of a study */
};

/* The block laid over its profile, and that over its own profile if it names one. `whole` gets the
 * same with the blocks `control`, and `monitor` from the nearest profile that has one. */
const Node *profile_apply(Reader *reader, const Setting *table, const Node *block,
                          const Node **whole);
