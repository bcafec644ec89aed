/* A cluster on its own clock, with totals of what it reports. */
#pragma once

#include "sim/cluster/cluster.h"
#include "tests/support/support.h"

enum { RIG_MOST_NODES = 64 };

typedef struct {
    double offered, served, dropped, latency_sum_s, cost;
} Totals;

typedef struct {
    const ClusterSettings *settings;
    Events events;
    Cluster *cluster;
    Totals totals;
    Time watched_until;
    NodeActivity nodes[RIG_MOST_NODES]; /* the first of the last slice */
} Rig;

/* `block` is what stands between the braces of a `cluster` block. Scoring starts at once. */
Rig *rig_start(const char *block, int replication, VmSource source)
    __attribute__((returns_nonnull));
void rig_stop(Rig *rig);

/* Offers reads at this rate for a while, and returns the totals of that while alone. */
Totals rig_offer(Rig *rig, double rate, Time duration);

static inline double mean_latency_s(Totals totals)
{
    return totals.latency_sum_s / totals.served;
}
