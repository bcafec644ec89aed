/* The physical model of how a cluster serves requests, which both fidelities solve.
 *
 * A request spends the base latency, and is then routed to one of n nodes. Each is a
 * first-come-first-served queue with a server for each CPU. With one CPU a node and exponential
 * service, the mean latency at throughput X is about Z + (n / K) / (1 - X / K), where K = a n^b:
 * Z is `base_latency`, a is 1 / `service.mean_s`, and b is 1 - `contention`. */
#pragma once

#include "base/extremes.h"
#include "sim/cluster/cluster.h"
#include "sim/cluster/model/station.h"
#include "sim/core/distribution.h"

/* A closed loop drops what it cannot send within this time. */
#define SEND_PATIENCE_S 1.0

typedef struct {
    int threads;        /* 0 for an open loop */
    Time timeout;       /* of an open loop */
    Distribution think; /* of users, between an answer and their next request */
    bool users;         /* the demand is a number of users in a closed loop, and not a rate */
} Clients;

typedef struct {
    double speed_at_10_percent, speed_at_30_percent; /* of writes, relative to reads alone */
    double latency_ratio;                            /* an update's over a read's */
} WriteCost;

typedef struct {
    double idle, busy; /* percent */
} CpuUse;

/* How unevenly keys spread the requests, wherever they happen to fall. Zero if they are uniform. */
typedef struct {
    double hottest; /* the most popular key's share of the requests */
    double scatter; /* the sum of the squares of the other keys' shares */
} KeySkew;

/* Plain numbers, so that a fit can fill them in and call model_predict(). */
typedef struct {
    Distribution service; /* of a read, on an average VM that is the only node */
    double contention;    /* service takes n to this power times as long on n nodes */
    Time base_latency;
    double speed_spread; /* the standard deviation of the logarithm of a VM's speed */
    Clients clients;
    WriteCost writes;
    CpuUse cpu_use;
    bool scatter; /* whether fluid fidelity allows for chance beyond the long-run means */
    KeySkew skew; /* for model_predict() alone: a run places the keys themselves */
    Routing routing;

    /* What the life cycle can ask of a solver. */
    bool may_be_empty;    /* actions can take the last worker */
    bool restarts;        /* workers can be paused */
    bool fractional_cpus; /* of some flavour */
} ClusterModel;

/* A VM that takes requests. */
typedef struct {
    int vm;
    int cpus;
    double service_s; /* mean, at its present speed */
    double share;     /* of all requests, under random routing */
    double cpu_quota; /* above cpus - 1; j busy servers each run at min(1, cpu_quota / j) */
    bool paused;      /* it keeps its requests and takes new ones, and works on none */
} Worker;

/* The mean service time while all its servers are busy. */
static inline double worker_slowest_s(const Worker *worker)
{
    return worker->service_s * (worker->cpus / worker->cpu_quota);
}

static inline bool workers_are_alike(const Worker *one, const Worker *other)
{
    return one->service_s == other->service_s && one->share == other->share &&
           one->cpu_quota == other->cpu_quota;
}

/* Among workers by rising `vm`. NULL if it is not there. */
const Worker *worker_numbered(const Worker *workers, size_t count, int vm);

/* The worker as one of so many. */
Station model_station(const ClusterModel *model, const Worker *worker, int workers);

/* The model in a study's settings. */
const ClusterModel *cluster_model(const ClusterSettings *settings);

/* The mean service time on an average VM. */
double model_service_s(const ClusterModel *model, int nodes, double read_fraction);

/* The service time's variance over its squared mean. */
double model_variability(const ClusterModel *model);

/* The speed of a VM that lies this many standard deviations above the middle. The mean is 1. */
double model_speed(const ClusterModel *model, double deviations);

/* `utilisation` is the busy share of the node's servers. */
static inline double model_cpu_percent(const ClusterModel *model, double utilisation)
{
    const CpuUse *use = &model->cpu_use;
    return use->idle + (use->busy - use->idle) * lesser(utilisation, 1);
}

/* The long-run behaviour of warm nodes whose speeds and shares of the load are a typical sample:
 * about what runs give on average. `nodes` leaves out the masters. An infinite rate, or number of
 * users, gives the capacity. */
SteadyState model_predict(const ClusterModel *model, int nodes, double cpus, Demand demand);

/* In the same state, the share of the offered requests that are dropped, or whose latency is above
 * the bound. */
double model_late_share(const ClusterModel *model, int nodes, double cpus, Demand demand,
                        double bound_s);
