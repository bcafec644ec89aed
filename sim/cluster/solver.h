/* What the two fidelities have in common: each pushes requests through the serving workers. */
#pragma once

#include "sim/cluster/model.h"
#include "sim/cluster/queueing.h"

/* Some requests, and the time that they spend at their worker, waiting and in service. */
typedef struct {
    double count, sojourn_sum_s;
} Lot;

typedef struct {
    int vm;
    int cpus;
    double service_s; /* mean, at its present speed */
    double share;     /* of all requests */

    /* The solver's. A new worker has zeros. */
    double backlog;    /* requests admitted and not yet served */
    double queueing_s; /* fluid: the mean wait that chance has built up, beyond the backlog */
    Lot admitted;      /* in the last stretch */

    Lot held; /* the ledger's: the backlog before that stretch */
} Worker;

/* The clients' side of a stretch of time, in requests. */
typedef struct {
    double offered, dropped;
    double unsent; /* at its end: waiting for a thread, and in no worker's backlog */
} Flow;

typedef struct {
    void *(*create)(const ClusterModel *model, Seed seed);
    void (*destroy)(void *solver);

    /* Gives the workers, by rising `vm`, for use until the next call. There may be none. If the
     * loop has threads, it is prepared and has a branch for each worker. */
    void (*arrange)(void *solver, Worker *workers, size_t count, Loop *loop);

    Flow (*serve)(void *solver, double rate, double seconds);

    /* The quantiles are of the time at a worker, for requests admitted since start_scoring(). */
    void (*start_scoring)(void *solver);
    double (*quantile_s)(const void *solver, double share);

    bool random; /* whether it varies from moment to moment under a constant load */
} SolverType;

extern const SolverType fluid_solver, request_solver;
