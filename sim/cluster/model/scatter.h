/* The scatter that chance gives a cluster's CPU use and latency around their means.
 *
 * The work that arrives is above or below its mean in each 10 s, by one draw for the whole cluster.
 * The draws are keyed by time alone, so every policy meets the same ones. CPU use and waits respond
 * in proportion, which leaves their means as they are. */
#pragma once

#include "sim/cluster/model/model.h"

typedef struct {
    const ClusterModel *model;
    Seed seed;

    /* Private. */
    Time drawn_until;
    double integral_s; /* of the draws over time, since the start */
} Scatter;

void scatter_start(Scatter *scatter, Time now);

/* How far CPU use moves, relative to the room that each node has. */
typedef struct {
    double shared; /* by all nodes */
    double apart;  /* neighbours, in opposite ways */
} CpuScatter;

/* Scatters the waits, and returns what is left for scatter_cpus(). The slice runs from the last
 * start. `random_wait_s` is the part of its latency due to chance. Each node stands for its number
 * of `copies`. */
CpuScatter scatter_add(Scatter *scatter, double random_wait_s, NodeActivity *activity,
                       const double *copies, Slice *slice);

void scatter_cpus(const CpuUse *use, CpuScatter scatter, NodeActivity *nodes, const Slice *slice);

/* A whole number with this mean, or the nearest without scatter. A policy that asks whether any
 * request waits must mostly hear 0 where one seldom does. */
double scatter_count(const Scatter *scatter, double mean, Time now);

/* The variance that scatter gives the sum of many waits, for each one, over their squared mean. */
double scatter_wait_variance(const ClusterModel *model, int nodes, double rate, double capacity);
