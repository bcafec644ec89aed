/* The sizes that the clairvoyant means to have, and when. */
#pragma once

#include "sim/run/clairvoyant/value_table.h"

typedef struct {
    Time order; /* when the VMs that it adds are ordered; never before that of the size before */
    Time from;  /* when they start to join, or the VMs that it removes start to leave */
    int vms;
} PlannedSize;

/* In order of time. The first is the size at time 0. */
typedef ARRAY(PlannedSize) SizePlan;

/* Exact: the greatest total over the counted steps, moving one VM at a time. */
SizePlan plan_scenario(const World *world);

typedef struct {
    SizePlan sizes;
    int fixed_vms; /* the size that seems best if it may never change */
} ClusterPlan;

/* The best that a search finds, by window_value(). Its sizes are empty if `cancel`, which may be
 * NULL, is set. `table` is zeroed, or left from an earlier plan for the world, which saves work. */
ClusterPlan plan_cluster(const World *world, PlanTerms terms, ValueTable *table,
                         const atomic_bool *cancel);
