/* A solver takes requests through the workers, and reports what was served. The cluster tells it of
 * the workers and the demand, and knows nothing of its queues. */
#pragma once

#include "sim/cluster/model/model.h"
#include "sim/cluster/model/queueing.h"

/* Requests or users at once in the event solver. Each takes 16 bytes, in rings that double. */
enum { MOST_HELD = 20000000 };

typedef struct {
    /* The first setting that it cannot solve, or NULL. A solver of every model needs none. */
    const char *(*unsupported)(const ClusterModel *model);

    void *(*create)(const ClusterModel *model, Seed seed);
    void (*destroy)(void *solver);

    /* Copies the workers, which come by rising `vm`; there may be none. Those that it knows keep
     * their queues. Returns the most operations per second that they can serve. */
    double (*set_workers)(void *solver, const Worker *workers, size_t count);

    /* The VM's requests are dropped if it has failed, and else are still served. It may be new
     * since the last set_workers(). That follows before anything more is served. */
    void (*end_worker)(void *solver, int vm, bool failed);

    /* Given the slice's times and demand, fills in its counts, latency, backlog and what was held,
     * and one of `nodes` for each worker, or their mean if the slice allows that. It may bring
     * `slice->to` forward. Unless `latencies` is NULL, it comes empty, with the bounds that it had
     * for every earlier slice. */
    void (*serve)(void *solver, Slice *slice, NodeActivity *nodes, Histogram *latencies);

    /* The quantiles are of the time at a worker, for the requests since start_scoring(): those
     * admitted if the solver knows their fate by then, and else those served. */
    void (*start_scoring)(void *solver);
    double (*quantile_s)(const void *solver, double share);
    double (*slower_share)(const void *solver, double sojourn_s); /* 0 if there are none */
} SolverType;

extern const SolverType fluid_solver, vector_solver, event_solver;

/* The vector solver, until there are workers that it cannot take (vector_takes()). */
extern const SolverType handover_solver;

/* The quickest solver of this fidelity for the model. If there is none, gives NULL and names the
 * setting in the way. */
const SolverType *solver_for(const ClusterModel *model, Fidelity fidelity, const char **setting);

/* What solvers share. */

enum { LONGEST_SLICE_S = 3600, MOST_SLICE_REQUESTS = 2000000 };

/* Ends a slice of simulated requests soon enough for watchers to see the slices vary, unless it
 * would hold only a handful. None is so long as to keep a cancelled run waiting. `rate` is
 * that of the requests. */
void solver_shorten_slice(Slice *slice, double rate);

/* The most operations per second that the workers can serve. If the clients are a closed loop, this
 * prepares `loop`, with a station for each worker or one for a pool. It starts zeroed; free its
 * `stations`. */
double solver_capacity(ClosedLoop *loop, const ClusterModel *model, const Worker *workers,
                       size_t count);

/* Turns running totals into their growth since `reported`, and brings that up to date. */
void solver_take_new_latencies(Histogram *totals, Histogram *reported);
