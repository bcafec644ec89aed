/* Fluid fidelity: the model solved by formula.
 *
 * Queueing theory gives each queue's long-run state. On the way there a backlog fills or drains at
 * a constant rate, so a stretch of time has a few phases, each of which is integrated exactly. */
#include "base/extremes.h"
#include "sim/cluster/mixture.h"
#include "sim/cluster/solver.h"

/* The most pieces in which a spread of waits is kept for the quantiles. */
enum { PIECES = 32 };

/* A timeout shapes the waits if it is below this many times the length of a typical wait. */
enum { CUT_SHORT = 8 };

typedef struct {
    const ClusterModel *model;
    double variability, timeout_s;
    Worker *workers;
    size_t count;
    Loop *loop;
    double unsent;

    bool scoring;
    Mixture latencies;
} Fluid;

static void admit(Fluid *fluid, Worker *worker, Sojourns sojourns)
{
    worker->admitted.count += sojourns.count;
    worker->admitted.sojourn_sum_s +=
        sojourns.count * (sojourns.fixed_s + sojourns.random_s + sojourns.service_s);
    if (fluid->scoring)
        mixture_add(&fluid->latencies, &sojourns);
}

/* Near full load a queue takes long to reach its long-run length. It wanders there like a Brownian
 * motion, whose square grows in proportion to time. Returns the mean wait over `seconds`. */
static double build_queue(Worker *worker, double target_s, double unit_s, double seconds)
{
    double from_s = worker->queueing_s;
    worker->queueing_s = target_s;
    if (from_s >= target_s)
        return target_s;
    double rising = (target_s * target_s - from_s * from_s) / unit_s;
    if (rising > seconds) {
        rising = seconds;
        worker->queueing_s = sqrt(from_s * from_s + unit_s * seconds);
    }
    double to_s = worker->queueing_s;
    double mean_s = 2 * (to_s + from_s * from_s / (to_s + from_s)) / 3;
    return to_s - (to_s - mean_s) * rising / seconds;
}

/* Admits requests evenly while their fixed wait moves from `sojourns.fixed_s` to `to_s`. */
static void admit_ramp(Fluid *fluid, Worker *worker, Sojourns sojourns, double to_s)
{
    double from_s = sojourns.fixed_s;
    double change = fabs(to_s - from_s) / (greater(from_s, to_s) + sojourns.service_s);
    int pieces = 1 + (int)(change * (PIECES - 1));
    sojourns.count /= pieces;
    for (int i = 0; i < pieces; i++) {
        sojourns.fixed_s = from_s + (to_s - from_s) * (i + 0.5) / pieces;
        admit(fluid, worker, sojourns);
    }
}

/* Where the timeout cuts the waits short, their density falls by exp(-slope) from 0 to the longest,
 * and is admitted piece by piece. */
static void admit_cut_short(Fluid *fluid, Worker *worker, Sojourns sojourns, double slope)
{
    double weights[PIECES], ratio = exp(-slope / PIECES), total = 0, moment = 0;
    for (int i = 0; i < PIECES; i++) {
        weights[i] = i ? weights[i - 1] * ratio : 1;
        total += weights[i];
        moment += weights[i] * (i + 0.5);
    }
    double waiting = sojourns.count * sojourns.chance, service_s = sojourns.service_s;
    admit(fluid, worker, (Sojourns){sojourns.count - waiting, .service_s = service_s});
    for (int i = 0; i < PIECES && waiting > 0; i++) {
        double wait_s =
            (sojourns.fixed_s + sojourns.random_s) / sojourns.chance * (i + 0.5) * total / moment;
        admit(fluid, worker,
              (Sojourns){waiting * weights[i] / total, wait_s, .service_s = service_s});
    }
}

/* Where an overloaded queue settles. From above, only chance takes it there, as in build_queue().
 */
static double overload_wait_s(const Fluid *fluid, Wait wait, double backlog_s, double seconds)
{
    double room_s = greater(0, fluid->timeout_s - backlog_s);
    return greater(wait.mean_s, fluid->timeout_s - sqrt(room_s * room_s + wait.unit_s * seconds));
}

/* Returns how many requests are dropped. */
static double serve_open(Fluid *fluid, Worker *worker, double rate, double seconds)
{
    double service_s = worker->service_s, each_s = service_s / worker->cpus, load = rate * each_s;
    Station station = {worker->cpus, service_s, fluid->variability};
    Wait wait = station_wait(&station, load, fluid->timeout_s);

    /* In overload the wait stands just short of the timeout, and the backlog is all of it. */
    double backlog_s = worker->backlog * each_s;
    double settled_s = load > 1 ? overload_wait_s(fluid, wait, backlog_s, seconds) : 0;
    double random_s = load > 1 ? lesser(wait.unit_s / (load - 1), wait.mean_s) : wait.mean_s;
    random_s = build_queue(worker, random_s, wait.unit_s, seconds);
    double dropped = 0;

    /* Beyond where it would settle, an overloaded queue admits nothing. Nor does any other beyond
     * the timeout, where a drop in speed can put it. */
    double shut = lesser(seconds, backlog_s - (load > 1 ? settled_s : fluid->timeout_s));
    if (shut > 0) {
        dropped += rate * shut;
        backlog_s -= shut;
        seconds -= shut;
    }
    if (seconds > 0 && (load > 1 ? backlog_s < settled_s : backlog_s > 0)) {
        double needed = load == 1 ? INFINITY : (settled_s - backlog_s) / (load - 1);
        double moving = lesser(needed, seconds);
        double to_s = moving == needed ? settled_s : backlog_s + (load - 1) * moving;
        double room_s = greater(0, fluid->timeout_s - (backlog_s + to_s) / 2);
        admit_ramp(fluid, worker,
                   (Sojourns){rate * moving, backlog_s, 1, lesser(random_s, room_s), service_s},
                   to_s);
        backlog_s = to_s;
        seconds -= moving;
    }
    double lost = rate * seconds * wait.drop_share;
    Sojourns rest = {rate * seconds - lost, settled_s, wait.chance, load > 1 ? 0 : random_s,
                     service_s};
    if (fabs(1 - load) * fluid->timeout_s < CUT_SHORT * wait.unit_s && rest.count > 0 &&
        settled_s <= wait.mean_s)
        admit_cut_short(fluid, worker, rest, (1 - load) * fluid->timeout_s / wait.unit_s);
    else
        admit(fluid, worker, rest);
    worker->backlog = backlog_s / each_s;
    return dropped + lost;
}

/* Where threads run short, a queue's length varies less, and a wait varies mostly with the service
 * times of those ahead. This shapes only the quantiles, and its weights suit the 99th. */
static double random_part_s(const Branch *branch)
{
    if (branch->crowding == 0)
        return branch->wait_s;
    const Station *station = &branch->station;
    double crowding = lesser(branch->crowding, 1), by_length_s = branch->wait_s * (1 - crowding);
    double by_service =
        branch->wait_s * station->service_s / station->servers * station->variability;
    return lesser(branch->wait_s, sqrt(by_length_s * by_length_s + crowding * by_service / 2));
}

static void send_at(Fluid *fluid, double rate, double seconds)
{
    if (rate * seconds <= 0)
        return;
    loop_solve(fluid->loop, rate);
    for (size_t i = 0; i < fluid->count; i++) {
        const Branch *branch = &fluid->loop->branches[i];
        double random_s = random_part_s(branch);
        admit(fluid, &fluid->workers[i],
              (Sojourns){rate * seconds * branch->share, branch->wait_s - random_s,
                         branch->wait_chance, random_s, branch->station.service_s});
    }
}

/* Returns how many requests are dropped. */
static double serve_closed(Fluid *fluid, double rate, double seconds)
{
    double capacity = fluid->loop->capacity, most = capacity * SEND_PATIENCE_S;
    double flat_out = seconds, dropped = greater(0, fluid->unsent - most);
    fluid->unsent -= dropped;
    if (rate < capacity)
        flat_out = lesser(seconds, fluid->unsent / (capacity - rate));
    double unsent = flat_out < seconds ? 0 : fluid->unsent + (rate - capacity) * seconds;
    fluid->unsent = greater(0, lesser(unsent, most));
    dropped += greater(0, unsent - most);
    send_at(fluid, capacity, flat_out);

    double lost_rate = rate * loop_drop_share(fluid->loop, rate, SEND_PATIENCE_S);
    send_at(fluid, rate - lost_rate, seconds - flat_out);
    return dropped + lost_rate * (seconds - flat_out);
}

static Flow serve(void *solver, double rate, double seconds)
{
    Fluid *fluid = solver;
    Flow flow = {rate * seconds};
    for (size_t i = 0; i < fluid->count; i++)
        fluid->workers[i].admitted = (Lot){0};
    if (fluid->count == 0) {
        flow.dropped = flow.offered + fluid->unsent;
        fluid->unsent = 0;
    } else if (fluid->loop->threads > 0) {
        flow.dropped = serve_closed(fluid, rate, seconds);
    } else {
        for (Worker *worker = fluid->workers; worker < fluid->workers + fluid->count; worker++)
            flow.dropped += serve_open(fluid, worker, rate * worker->share, seconds);
    }
    flow.unsent = fluid->unsent;
    return flow;
}

static void arrange(void *solver, Worker *workers, size_t count, Loop *loop)
{
    Fluid *fluid = solver;
    fluid->workers = workers;
    fluid->count = count;
    fluid->loop = loop;
}

static void *create(const ClusterModel *model, Seed seed)
{
    Fluid fluid = {model, model_variability(model), to_seconds(model->clients.timeout)};
    return duplicate(&fluid, sizeof fluid);
}

static void destroy(void *solver)
{
    Fluid *fluid = solver;
    mixture_free(&fluid->latencies);
    free(fluid);
}

static void start_scoring(void *solver)
{
    Fluid *fluid = solver;
    mixture_free(&fluid->latencies);
    fluid->scoring = true;
}

static double quantile_s(const void *solver, double share)
{
    const Fluid *fluid = solver;
    return mixture_quantile_s(&fluid->latencies, &fluid->model->service, share);
}

const SolverType fluid_solver = {create, destroy, arrange, serve, start_scoring, quantile_s};
