/* Queues whose service is slow, so that they hold seconds of work by chance alone. */
#include "base/extremes.h"
#include "sim/cluster/solver/fluid/fluid.h"

/* Of work that is exponential at light load, and uniform over the span at full load. */
static double work_variance(const Queue *queue, double load)
{
    double per_mean = (1 - load) / queue->unit_s;
    return 1 / (per_mean * per_mean + 12 / (queue->span_s * queue->span_s));
}

/* A worker in an open loop. */
typedef struct {
    Queue queue;
    Station station;
    double timeout_s;
    double each_s; /* the work of a request */
    KnownWait *known;
} OpenQueue;

/* A segment asks for the same wait when it starts, and again for each of its slices. */
static Wait wait_at(const OpenQueue *open, double load)
{
    KnownWait *known = open->known;
    if (load != known->load || !stations_are_equal(&open->station, &known->station))
        *known =
            (KnownWait){open->station, load, station_wait(&open->station, load, open->timeout_s)};
    return known->wait;
}

static Equilibrium open_equilibrium(const void *context, double load)
{
    const OpenQueue *open = context;
    Wait wait = wait_at(open, load);
    double busy = lesser(1, load * (1 - wait.drop_share));
    return (Equilibrium){busy * (open->station.service_s + wait.slowed_s + wait.mean_s),
                         work_variance(&open->queue, load), 1 - busy, wait};
}

static Diffusion open_queue(Fluid *fluid, const WorkerQueue *queue, OpenQueue *open)
{
    Station station = fluid_station(fluid, queue);
    double each_s = station.service_s / queue->worker.cpu_quota, unit_s = station_unit_s(&station);
    *open = (OpenQueue){
        {open_equilibrium, open, queue->worker.service_s, unit_s, fluid->timeout_s + 2 * unit_s},
        station,
        fluid->timeout_s,
        each_s,
        &fluid->known_wait,
    };
    Diffusion state = queue->diffusion;
    state.held_s = queue->backlog * each_s;
    return state;
}

static double open_step_s(Fluid *fluid, const WorkerQueue *queue, double rate)
{
    OpenQueue open;
    Diffusion state = open_queue(fluid, queue, &open);
    return diffusion_step_s(&state, &open.queue, rate * open.each_s);
}

/* The waits have the shape of the like equilibrium's, drawn in towards their mean. */
static void admit_passage(Fluid *fluid, WorkerQueue *queue, double count, const Passage *passage)
{
    const Wait *wait = &passage->wait;
    double slope = (1 - passage->like_load) * fluid->timeout_s / wait->unit_s;
    double random_s = slope > -CUT_SHORT && wait->chance > 0 ? passage->spread * wait->mean_s : 0;
    Sojourns sojourns = {count, wait->mean_s - random_s, wait->chance, random_s,
                         queue->worker.service_s + wait->slowed_s};
    if (fabs(slope) < CUT_SHORT)
        fluid_admit_cut_short(fluid, queue, sojourns, slope);
    else
        fluid_admit(fluid, queue, sojourns_steadied(sojourns, wait->fixed_share));
}

static double serve_open(Fluid *fluid, WorkerQueue *queue, double rate, double seconds)
{
    OpenQueue open;
    queue->diffusion = open_queue(fluid, queue, &open);
    Passage passage = diffusion_step(&queue->diffusion, &open.queue, rate * open.each_s, seconds);
    double dropped = rate * seconds * passage.drop_share, admitted = rate * seconds - dropped;
    queue->backlog = lesser(queue->diffusion.held_s / open.each_s, queue->backlog + admitted);
    admit_passage(fluid, queue, admitted, &passage);
    return dropped;
}

/* A closed loop is taken as one queue, which holds what is at the workers or waits for a thread. */
typedef struct {
    Queue queue;
    ClosedLoop *loop;
    double full_rate; /* with every CPU busy */
} ClosedQueue;

/* Leaves the loop solved. The mean wait is that at the workers, as the latency counts it. */
static Equilibrium closed_equilibrium(const void *context, double load)
{
    const ClosedQueue *closed = context;
    ClosedLoop *loop = closed->loop;
    Wait for_thread = closed_loop_thread_wait(loop, load * closed->full_rate, SEND_PATIENCE_S);
    double rate = lesser(loop->capacity, load * closed->full_rate * (1 - for_thread.drop_share));
    closed_loop_solve(loop, rate);
    double service_s = 0, wait_s = 0, busy = lesser(1, rate / closed->full_rate);
    for (const LoopStation *node = loop->stations; node < loop->stations + loop->count; node++) {
        service_s += node->copies * node->share * (node->station.service_s + node->slowed_s);
        wait_s += node->copies * node->share * node->wait_s;
    }
    return (Equilibrium){busy * (for_thread.mean_s + wait_s + service_s),
                         work_variance(&closed->queue, busy),
                         1 - busy,
                         {for_thread.drop_share, .mean_s = wait_s}};
}

static Diffusion closed_queue(Fluid *fluid, ClosedQueue *closed)
{
    double full_rate = 0, cpus = 0;
    const LoopStation *nodes = fluid->loop.stations;
    for (const LoopStation *node = nodes; node < nodes + fluid->loop.count; node++) {
        full_rate += node->copies * station_cpus(&node->station) / node->station.service_s;
        cpus += node->copies * station_cpus(&node->station);
    }
    double unit_s = (double)fluid->loop.count / full_rate * (1 + fluid->variability) / 2;
    double span_s = 4 * (unit_s + fluid->loop.threads / full_rate);
    *closed = (ClosedQueue){
        {closed_equilibrium, closed, cpus / full_rate, unit_s, span_s}, &fluid->loop, full_rate};
    Diffusion state = fluid->closed.diffusion;
    state.held_s = fluid->closed.unsent / full_rate;
    return state;
}

static double closed_step_s(Fluid *fluid, double rate)
{
    ClosedQueue closed;
    Diffusion state = closed_queue(fluid, &closed);
    return diffusion_step_s(&state, &closed.queue, rate / closed.full_rate);
}

/* The waits have this mean, and are shared among the workers as under `like_load`. */
static void send_like(Fluid *fluid, const ClosedQueue *closed, double like_load, double wait_s,
                      double count)
{
    if (count <= 0)
        return;
    double like_wait_s = closed_equilibrium(closed, like_load).wait.mean_s;
    for (size_t i = 0; like_wait_s > 0 && i < fluid->loop.count; i++)
        closed->loop->stations[i].wait_s *= wait_s / like_wait_s;
    closed->loop->solved_rate = NAN;
    fluid_send(fluid, count);
}

static double serve_closed(Fluid *fluid, double rate, double seconds)
{
    ClosedQueue closed;
    Diffusion before = closed_queue(fluid, &closed), after = before;
    Passage passage = diffusion_step(&after, &closed.queue, rate / closed.full_rate, seconds);
    double dropped = rate * seconds * passage.drop_share, admitted = rate * seconds - dropped;
    double gained = lesser(admitted, after.held_s * closed.full_rate - fluid->closed.unsent);
    fluid->closed = (LoopState){greater(0, fluid->closed.unsent + gained), after};

    send_like(fluid, &closed, before.like_load, before.wait_s, -gained);
    send_like(fluid, &closed, passage.like_load, passage.wait.mean_s,
              admitted - greater(0, gained));
    return dropped;
}

const Dynamics slow_dynamics = {serve_open, serve_closed, open_step_s, closed_step_s, true};
