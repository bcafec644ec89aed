/* For solvers that know a request's fate when it arrives. Such a solver says what each worker
 * admits and how long that will take, and this reports the requests when they are served. Each
 * offered request is served, dropped or in the backlog. */
#pragma once

#include "sim/cluster/model/diffusion.h"
#include "sim/cluster/solver/solver.h"

/* Some requests, and the time that they spend at their worker, waiting and in service. */
typedef struct {
    double count, sojourn_sum_s;
} RequestGroup;

typedef struct {
    Worker worker;
    int copies; /* the workers that it stands for; all else is for one of them */

    /* The solver's. A new worker has zeros. */
    double backlog;        /* requests admitted and not yet served */
    RequestGroup admitted; /* in the slice */
    double worked_s;       /* CPU time in the slice, if `timed` */
    Diffusion diffusion;   /* fluid: what chance has built up */

    RequestGroup held; /* the backlog before the slice */
} WorkerQueue;

/* The requests of workers that have gone. */
typedef struct {
    RequestGroup draining;
    double draining_rate; /* requests per second */
    double lost;          /* dropped between slices, as by failures, and not yet reported */
} Departed;

typedef struct {
    const ClusterModel *model;
    bool timed; /* if not, each request is taken to use the mean service time */
    ARRAY(WorkerQueue) queues, earlier_queues;
    Departed departed;
} Backlogs;

/* Empties `queues`, and returns those that it held. They last until the next call. */
const WorkerQueue *backlogs_start_anew(Backlogs *backlogs);

/* These two do as SolverType says, where each worker has a queue of its own. */
void backlogs_set_workers(Backlogs *backlogs, const Worker *workers, size_t count);
void backlogs_end_worker(Backlogs *backlogs, int vm, bool failed);

/* A worker goes, with these requests. */
void backlogs_depart(Backlogs *backlogs, const Worker *worker, RequestGroup held, bool failed);

/* Completes a slice in which the solver has put what was offered, what was dropped, and the backlog
 * that is at no worker. Fills in a node for each queue. */
void backlogs_record(Backlogs *backlogs, Slice *slice, NodeActivity *nodes);

void backlogs_free(Backlogs *backlogs);
