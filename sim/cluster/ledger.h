/* The cluster's books. A solver says what each worker admits and how long that will take; the
 * ledger reports requests when they are served. Each offered request is served, dropped or in the
 * backlog. */
#pragma once

#include "sim/cluster/solver.h"

typedef struct {
    const ClusterModel *model;
    double backlog;

    /* Private. */
    Lot orphans;        /* at workers that have left */
    double orphan_rate; /* at which those finish them */
    double lost;        /* at workers that have failed, and not yet reported */
} Ledger;

/* Fills in the slice's counts and latency, and `activity` for each of its nodes. */
void ledger_record(Ledger *ledger, Flow flow, Worker *workers, NodeActivity *activity,
                   Slice *slice);

/* The backlog of a worker that goes is lost if it has failed, and else is still served. */
void ledger_close_worker(Ledger *ledger, const Worker *worker, bool failed);
