/* Fluid fidelity, as its own files see it: fluid.c is the solver, fluid_quick.c and fluid_slow.c
 * take the workers' queues through time, fluid_line.c has the requests that are yet to get a
 * worker, and fluid_admit.c counts the latencies. */
#pragma once

#include "sim/cluster/solver/fluid/groups.h"
#include "sim/cluster/solver/fluid/latency_mixture.h"
#include "sim/cluster/solver/fluid/line.h"
#include "sim/cluster/solver/fluid/segment.h"

/* The most pieces in which a spread of waits is kept for the quantiles. */
enum { PIECES = 32 };

/* A timeout shapes the waits if it is below this many times the length of a typical wait. */
enum { CUT_SHORT = 8 };

/* What a closed loop keeps beside its workers. */
typedef struct {
    double unsent;
    Diffusion diffusion;
} LoopState;

/* The last result of station_wait(). There is none when zeroed. */
typedef struct {
    Station station;
    double load;
    Wait wait;
} KnownWait;

typedef struct Fluid Fluid;

/* Each `serve` returns how many requests are dropped. Each `step_s` gives the longest time that it
 * may be asked to serve, and is NULL if there is no such limit. */
typedef struct {
    double (*serve_open)(Fluid *fluid, WorkerQueue *queue, double rate, double seconds);
    double (*serve_closed)(Fluid *fluid, double rate, double seconds);
    double (*open_step_s)(Fluid *fluid, const WorkerQueue *queue, double rate);
    double (*closed_step_s)(Fluid *fluid, double rate);
    bool holds_those_in_service; /* in a queue's backlog, beside those that chance makes wait */
} Dynamics;

extern const Dynamics quick_dynamics, slow_dynamics;

/* What is served in a segment. */
typedef enum { SERVING_NONE, SERVING_LINE, SERVING_OPEN, SERVING_CLOSED } Serving;

struct Fluid {
    const ClusterModel *model;
    double variability, timeout_s;
    bool drops_late; /* when a request has waited for the timeout, and not when it arrives */
    Groups groups;
    ClosedLoop loop;
    KnownWait known_wait;

    Segment segment;
    Serving serving;
    const Dynamics *dynamics;
    LoopState closed, closed_at_start;
    Line line, line_at_start;
    Line doomed, doomed_at_start; /* requests at workers that they will not reach in time */
    size_t latencies_at_start;

    double copies; /* of the worker being served */
    double random_wait_s;
    bool keeps_latencies;
    LatencyMixture latencies;
    Histogram reported; /* of the segment so far */
};

Station fluid_station(const Fluid *fluid, const WorkerQueue *queue);

void fluid_admit(Fluid *fluid, WorkerQueue *queue, Sojourns sojourns);

/* Admits requests evenly while their fixed wait moves from `sojourns.fixed_s` to `to_s`. */
void fluid_admit_ramp(Fluid *fluid, WorkerQueue *queue, Sojourns sojourns, double to_s);

/* Where the timeout cuts the random waits short, their density falls by exp(-slope) from 0 to the
 * longest. */
void fluid_admit_cut_short(Fluid *fluid, WorkerQueue *queue, Sojourns sojourns, double slope);

/* Sends requests of a closed loop, which wait as its stations say. */
void fluid_send(Fluid *fluid, double count);

/* Whether a shared queue holds, or is about to hold, more than chance would put in it. */
bool fluid_line_is_in_use(const Fluid *fluid, double rate);

/* Each of these adds to what a rewound slice has dropped, held and waiting. The first may end the
 * segment. */
void fluid_serve_line(Fluid *fluid, Slice *slice);
void fluid_serve_none(Fluid *fluid, Slice *slice);

/* If the solver drops late, takes over a `count` of requests that arrived between the two times and
 * will wait too long. */
void fluid_doom(Fluid *fluid, double *count, double from_s, double to_s);

/* Serves none of the line in a rewound slice, and adds to what that has dropped, held and waiting.
 */
void fluid_let_wait(Line *line, double patience_s, Slice *slice);

/* Routes all that is in the line to the workers. */
void fluid_hand_over_line(Fluid *fluid, Time now);

/* The least that the dynamics can take for the queue's Diffusion.wait_s. */
double fluid_backlog_wait_s(const Fluid *fluid, const WorkerQueue *queue);
