/* The service-level objective, and the number of VMs that it takes to meet it. */
#pragma once

#include "sim/cluster/cluster.h"

typedef struct {
    Time latency;  /* the most for the mean; TIME_UNSET for no limit */
    double served; /* the least share of the offered load */
} Objective;

extern const Setting objective_settings[];

/* Amounts are operations, or rates. */
bool objective_met(const Objective *objective, double offered, double served, double latency_s);

/* Finds the fewest VMs that meet the objective in the steady state. It remembers the rates at
 * which each size is known to do or to fail, so that it seldom has to solve the model. For that
 * the share of reads is rounded to a thousandth. */
typedef struct {
    const ClusterSettings *cluster;
    const Objective *objective;
    int least, most;               /* the cluster's bounds */
    struct SizeKnowledge **by_mix; /* each NULL until needed, and then by size */
} Sizer;

Sizer sizer_create(const ClusterSettings *cluster, const Objective *objective);
void sizer_free(Sizer *sizer);

/* One more than the largest size if none will do. */
int sizer_needed_vms(Sizer *sizer, Demand demand);
