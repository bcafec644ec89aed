#include "sim/cluster/model/transient.h"

#include "base/extremes.h"
#include "sim/cluster/model/scatter.h"
#include "sim/cluster/settings.h"

enum { MEMO_SLOTS = 1 << 19 };

/* Places on the scale of rates that stand for no load and for an endless one. */
enum { NO_LOAD = -100 * TRANSIENT_RATE_STEPS, ENDLESS_LOAD = 100 * TRANSIENT_RATE_STEPS };

/* Warm-up goes in steps, whose lengths are in units of its time constant. Over each, the slowdown
 * is at its mean, as a share of the first. */
static const struct {
    double length, coldness;
} warm_steps[] = {{0.125, 0.94}, {0.155, 0.817}, {0.2, 0.685}, {0.24, 0.551},
                  {0.31, 0.418}, {0.57, 0.272},  {0.9, 0.133}, {2, 0.035}};

/* The relative errors allowed for: in the waits while VMs are cold or a backlog moves, and in the
 * latency after a node's load has jumped. A search would otherwise play them to the limit. */
static const double unsteady_error = 0.2, jump_error = 0.03;

/* What a steady state depends on, besides the rate. */
typedef struct {
    int16_t vms, cold_vms, mix;
    int8_t warm_step, joining;
} SteadyKey;

typedef struct {
    SteadyKey key; /* of 0 VMs in an empty slot */
    int place;     /* on the scale of rates */
    float cpu_percent, latency_sd;
    double served_rate, latency_s;
} Memo;

struct TransientModel {
    ClusterSettings *settings;
    double base_s, timeout_s, variability, extra_cold_s;
    Memo *memos;
};

static ClusterModel at_speed(ClusterModel model, double speed)
{
    model.service.mean_s /= speed;
    model.service.sd_s /= speed;
    return model;
}

TransientModel *transient_model_create(const ClusterSettings *settings, double speed,
                                       double extra_cold_s)
{
    const ClusterModel *cluster = &settings->model;
    TransientModel model = {duplicate(settings, sizeof *settings),
                            to_seconds(cluster->base_latency),
                            cluster->clients.threads > 0 ? INFINITY
                                                         : to_seconds(cluster->clients.timeout),
                            model_variability(cluster),
                            extra_cold_s,
                            NEW_ARRAY(Memo, MEMO_SLOTS)};
    model.settings->model = at_speed(*cluster, speed);
    return duplicate(&model, sizeof model);
}

void transient_model_destroy(TransientModel *model)
{
    free(model->settings);
    free(model->memos);
    free(model);
}

double transient_lead_time_sd_s(const ClusterSettings *settings)
{
    return hypot(settings->boot.sd_s, settings->join.sd_s);
}

/* Steady states */

/* Cold nodes as a share of a cold cluster. That is exact in an open loop, whose nodes are
 * independent. */
static SteadyState blend(SteadyState warm, SteadyState cold, double share)
{
    double served = warm.served_rate + share * (cold.served_rate - warm.served_rate);
    double served_cold = served > 0 ? share * cold.served_rate / served : share;
    return (SteadyState){served, warm.latency_s + served_cold * (cold.latency_s - warm.latency_s),
                         warm.cpu_percent + share * (cold.cpu_percent - warm.cpu_percent)};
}

/* In a closed loop only the work that a node is given counts, so a slow node holds up the threads
 * as one with a hot key would. */
static ClusterModel with_slow_node(ClusterModel model, int nodes, double speed)
{
    double extra = (1 / speed - 1) / nodes;
    model.skew.hottest = greater(model.skew.hottest, extra) / (1 + extra);
    return at_speed(model, 1 / (1 + extra));
}

static SteadyState solve(const ClusterSettings *settings, ClusterModel model, SteadyKey key,
                         double rate)
{
    model = at_speed(model, key.joining ? settings->speed_while_joining : 1);
    Demand demand = {rate, (double)key.mix / TRANSIENT_MIX_STEPS};
    int nodes = key.vms - settings->masters;
    double cpus = settings->flavor.cpus;
    if (key.cold_vms == 0)
        return model_predict(&model, nodes, cpus, demand);
    double speed = 1 - settings->warm_up.slowdown * warm_steps[key.warm_step].coldness;
    ClusterModel cold = at_speed(model, speed);
    int modelled = model.clients.threads > 0; /* cold nodes in `model` */
    if (modelled)
        model = with_slow_node(model, nodes, speed);
    SteadyState state = model_predict(&model, nodes, cpus, demand);
    if (key.cold_vms == modelled)
        return state;
    return blend(state, model_predict(&cold, nodes, cpus, demand),
                 (double)(key.cold_vms - modelled) / (nodes - modelled));
}

/* The relative standard deviation of the latency over the speeds and keys that the nodes may have.
 * It is found from a sample whose slowest node is about two deviations slower than is typical. */
static double latency_sd(const ClusterSettings *settings, SteadyKey key, double rate,
                         double latency_s)
{
    const double wider = 1.35;
    ClusterModel model = settings->model;
    if (model.speed_spread == 0 && model.skew.scatter == 0)
        return 0;
    model = at_speed(model, exp(-1.8 * model.speed_spread / sqrt(key.vms - settings->masters)));
    model.speed_spread *= wider;
    model.skew.scatter *= wider * wider;
    return fabs(log(solve(settings, model, key, rate).latency_s / latency_s)) / 2;
}

/* Neighbouring sizes and rates have slots of their own, side by side. */
static Memo recall(TransientModel *model, SteadyKey key, int place)
{
    const VmCounts *bounds = &model->settings->vms;
    uint64_t kind = (uint64_t)key.mix << 32U | (uint64_t)key.cold_vms << 16U |
                    (uint64_t)(2 * key.warm_step + key.joining);
    uint64_t row = (uint64_t)place * ((unsigned)(bounds->max - bounds->min + 1) | 1U);
    Memo *memo = &model->memos[(mix64(kind) + row + (uint64_t)key.vms) % MEMO_SLOTS];
    if (memo->place != place || memcmp(&memo->key, &key, sizeof key) != 0) {
        const ClusterSettings *settings = model->settings;
        double rate = exp((double)place / TRANSIENT_RATE_STEPS);
        SteadyState state = solve(settings, settings->model, key, rate);
        *memo = (Memo){key,
                       place,
                       (float)state.cpu_percent,
                       (float)latency_sd(settings, key, rate, state.latency_s),
                       state.served_rate,
                       state.latency_s};
    }
    return *memo;
}

/* Where the queues are heading. */
typedef struct {
    double served_rate, cpu_percent, capacity;
    double idle_s;     /* the latency without load */
    double wait_s;     /* what queueing adds to that */
    double unit_s;     /* near full load the wait is this over the spare share of the capacity */
    double latency_sd; /* relative, from lasting causes */
} Steady;

static int node_count(const TransientModel *model, const Transient *state)
{
    return state->vms - model->settings->masters;
}

/* Nodes whose routing evens out their queues count as one. */
static int queue_count(const TransientModel *model, const Transient *state)
{
    return routing_pools(model->settings->model.routing) ? 1 : node_count(model, state);
}

static double wait_unit_s(const TransientModel *model, const Transient *state, double idle_s)
{
    double cpus = model->settings->flavor.cpus;
    int servers = (int)ceil(cpus);
    return station_unit_s(&(Station){servers, idle_s - model->base_s, model->variability,
                                     servers - cpus, model->settings->model.routing,
                                     node_count(model, state)});
}

static SteadyKey key_of(const Transient *state, Demand demand, bool joining)
{
    return (SteadyKey){(int16_t)state->vms, (int16_t)state->cold_vms,
                       (int16_t)(demand.read_fraction * TRANSIENT_MIX_STEPS + 0.5),
                       (int8_t)state->warm_step, (int8_t)joining};
}

static Steady steady_of(TransientModel *model, const Transient *state, Demand demand, bool joining)
{
    SteadyKey key = key_of(state, demand, joining);
    double place = greater(NO_LOAD, log(demand.rate) * TRANSIENT_RATE_STEPS);
    int below = NO_LOAD + (int)(place - NO_LOAD);
    /* The share of the way in rate, not in its logarithm, so that all is served where all was. */
    double step = 1.0 / TRANSIENT_RATE_STEPS, part = place - below;
    part *= 1 + (part - 1) * step / 2;

    Memo low = recall(model, key, below), high = recall(model, key, below + 1);
    double idle_s = recall(model, key, NO_LOAD).latency_s;
    double most = model->settings->model.clients.users ? INFINITY : demand.rate;
    return (Steady){lesser(most, low.served_rate + part * (high.served_rate - low.served_rate)),
                    low.cpu_percent + part * (high.cpu_percent - low.cpu_percent),
                    recall(model, key, ENDLESS_LOAD).served_rate,
                    idle_s,
                    greater(0, low.latency_s + part * (high.latency_s - low.latency_s) - idle_s),
                    wait_unit_s(model, state, idle_s),
                    low.latency_sd + part * (high.latency_sd - low.latency_sd)};
}

/* On the way there */

static bool loses_load(const Steady *steady, double rate)
{
    return steady->served_rate < rate * (1 - 1e-4);
}

/* Of the sum of the latencies of `count` requests that wait `wait_s` on average. In an M/M/1 queue
 * at load r, it is about ((1 + r) / (1 - r))^2 times what it would be if they were independent.
 * It is less where the wait has too little time to wander, or too little room below the timeout. */
static double request_variance(const TransientModel *model, const Steady *steady, int nodes,
                               double count, double wait_s)
{
    double unit_s = steady->unit_s, service_s = steady->idle_s - model->base_s;
    double stretch = 1 + wait_s / unit_s, swing_s = unit_s * stretch * (2 * stretch - 1);
    double unbounded = swing_s * swing_s - unit_s * unit_s,
           frozen = count * wait_s * (wait_s + 2 * unit_s) / nodes;
    double confined = model->timeout_s * model->timeout_s / unit_s;
    double by_waits = unbounded > 0 && frozen > 0
                          ? 1 / (1 / unbounded + 1 / frozen + 60 / (confined * confined))
                          : 0;
    return count * (service_s * service_s * model->variability + by_waits);
}

static double latency_variance(const TransientModel *model, const Steady *steady,
                               const Transient *state, double count, double wait_s)
{
    if (model->settings->fidelity == FIDELITY_REQUEST)
        return request_variance(model, steady, queue_count(model, state), count, wait_s);
    return count * wait_s * wait_s *
           scatter_wait_variance(&model->settings->model, node_count(model, state),
                                 steady->served_rate, steady->capacity);
}

/* A closed loop runs flat out until it has sent what it held back. With every thread busy, its
 * latency follows from its capacity alone, and that bounds the scatter. */
static Served serve_closed(TransientModel *model, Transient *state, Demand demand, bool joining,
                           double seconds)
{
    Steady steady = steady_of(model, state, demand, joining);
    double threads = model->settings->model.clients.threads, spare = steady.capacity - demand.rate;
    double most = steady.capacity * SEND_PATIENCE_S, unsent = lesser(state->backlog, most);
    double flat_out = spare > 0 ? lesser(seconds, unsent / spare) : seconds;
    state->backlog = flat_out < seconds ? 0 : greater(0, lesser(most, unsent - spare * seconds));

    double count = steady.served_rate * (seconds - flat_out);
    double latency_s = steady.idle_s + steady.wait_s, busy_s = threads * flat_out;
    double room_s = greater(0, threads / steady.capacity - latency_s) / 3;
    double error = state->cold_vms > 0 ? unsteady_error : 0;
    double offset_s = steady.latency_sd * latency_s + error * steady.wait_s;
    double capacity_sd = model->settings->model.speed_spread / 2;
    double served = count + steady.capacity * flat_out;
    return (Served){served,
                    count * latency_s + busy_s,
                    served * (steady.idle_s - model->base_s),
                    latency_variance(model, &steady, state, count, lesser(room_s, steady.wait_s)),
                    count * lesser(offset_s, room_s + capacity_sd * latency_s) +
                        (capacity_sd + error) * busy_s,
                    steady.cpu_percent * seconds};
}

/* Users wait for their answers, so they leave no backlog. */
static Served serve_users(TransientModel *model, Transient *state, Demand demand, bool joining,
                          double seconds)
{
    Steady steady = steady_of(model, state, demand, joining);
    double served = steady.served_rate * seconds,
           latency_sum_s = served * (steady.idle_s + steady.wait_s);
    double service_s = steady.idle_s - model->base_s;
    return (Served){served,
                    latency_sum_s,
                    served * service_s,
                    served * service_s * service_s * model->variability,
                    steady.latency_sd * latency_sum_s,
                    steady.cpu_percent * seconds};
}

/* Moves the wait that chance causes, and returns its mean. */
static double build_wait(Transient *state, const Steady *steady, double rate, double seconds)
{
    double excess = rate / steady->capacity - 1, from_s = state->wait_s;
    double to_s = excess > 0 ? lesser(steady->wait_s, steady->unit_s / excess) : steady->wait_s;
    state->wait_s = to_s;
    if (from_s >= to_s)
        return to_s;
    double rising = (to_s * to_s - from_s * from_s) / steady->unit_s;
    if (rising > seconds)
        state->wait_s = to_s = sqrt(from_s * from_s + steady->unit_s * seconds);
    return to_s - (to_s - from_s) * 0.4 * lesser(1, rising / seconds);
}

/* Where only some nodes are overloaded, the mean wait tells how many: theirs is the timeout. */
static double overloaded_share(const TransientModel *model, const Steady *steady, int nodes)
{
    if (model->timeout_s == 0) /* then every node drops some */
        return 1;
    return lesser(1, greater(1.0 / nodes, steady->wait_s / model->timeout_s));
}

static double backlog_age_s(const TransientModel *model, const Transient *state, double capacity)
{
    return state->backlog *
           lesser(model->timeout_s, state->backlog / (capacity * state->backlog_share)) / 2;
}

/* By Little's law the backlog's integral is the time waited in it, which counts as latency only
 * once a request is served. */
static void move_backlog(const TransientModel *model, Transient *state, const Steady *steady,
                         double rate, double seconds, Served *served)
{
    int nodes = queue_count(model, state);
    double from = state->backlog, to = 0, moving = 0;
    if (loses_load(steady, rate))
        to = steady->served_rate * greater(0, steady->wait_s - state->wait_s);
    if (from <= to) {
        state->backlog_share = overloaded_share(model, steady, nodes);
        double inflow = rate - steady->served_rate;
        moving = lesser(seconds, (to - from) / inflow);
        to = from + inflow * moving;
    } else if (rate < steady->capacity) {
        /* A backlog is taken to be on the cold nodes, if there are any. */
        double speed = 1 - model->settings->warm_up.slowdown * transient_coldness(state);
        double spare = greater(steady->capacity * speed - rate, (steady->capacity - rate) / 10);
        double outflow = spare * state->backlog_share;
        moving = lesser(seconds, (from - to) / outflow);
        to = moving < seconds ? to : greater(to, from - outflow * seconds);
        served->served += from - to;
    }
    double waited_s = to * seconds + (from - to) * moving / 2, age_s = state->backlog_age_s;
    state->backlog = to;
    state->backlog_age_s = lesser(age_s + waited_s, backlog_age_s(model, state, steady->capacity));
    served->latency_sum_s += age_s + waited_s - state->backlog_age_s;

    /* While the backlog moves, the chance in arrivals and service adds up in it. */
    double count = rate * moving;
    if (model->settings->fidelity == FIDELITY_REQUEST)
        served->latency_variance += count * count * steady->unit_s * moving / nodes / 2;
    served->latency_offset_s += unsteady_error * (from + to) / 2 * moving;
}

static Served serve_open(TransientModel *model, Transient *state, Demand demand, bool joining,
                         double seconds)
{
    Steady steady = steady_of(model, state, demand, joining);
    double wait_s = build_wait(state, &steady, demand.rate, seconds);
    Served served = {steady.served_rate * seconds, .cpu_percent_s = steady.cpu_percent * seconds};
    if (state->backlog > 0 || loses_load(&steady, demand.rate))
        move_backlog(model, state, &steady, demand.rate, seconds, &served);

    double offset_s = steady.latency_sd * (steady.idle_s + wait_s) +
                      (state->cold_vms > 0 ? unsteady_error * wait_s : 0);
    served.latency_sum_s += served.served * (steady.idle_s + wait_s);
    served.service_sum_s = served.served * (steady.idle_s - model->base_s);
    served.latency_variance += latency_variance(model, &steady, state, served.served, wait_s);
    served.latency_offset_s += served.served * offset_s;
    return served;
}

static void begin_warm_step(const TransientModel *model, Transient *state, int step)
{
    if (step == COUNT_OF(warm_steps) || state->cold_vms <= 0)
        state->cold_vms = step = 0;
    state->warm_step = step;
    state->warm_step_s = warm_steps[step].length * to_seconds(model->settings->warm_up.time) +
                         (step == 0 ? model->extra_cold_s : 0);
}

void transient_serve(TransientModel *model, Transient *state, Demand demand, bool joining,
                     double seconds, Served *sum)
{
    const Clients *clients = &model->settings->model.clients;
    if (node_count(model, state) == 0) { /* requests wait for the first, while they can */
        double patience_s = clients->threads > 0 ? SEND_PATIENCE_S
                            : clients->users     ? 0
                                                 : model->timeout_s;
        double backlog = lesser(state->backlog + demand.rate * seconds, demand.rate * patience_s);
        *state =
            (Transient){state->vms, .backlog = backlog, .backlog_share = 1,
                        .backlog_age_s = backlog > 0 ? backlog * backlog / demand.rate / 2 : 0};
        return;
    }
    joining = joining && model->settings->speed_while_joining != 1;
    double rate_per_vm = demand.rate / state->vms, before = state->rate_per_vm;
    bool jumped = before > 0 && fabs(rate_per_vm - before) > 0.05 * before;
    state->rate_per_vm = seconds > 0 ? rate_per_vm : before;
    while (seconds > 0) {
        bool warming = state->cold_vms > 0 && demand.rate > 0;
        double part = warming ? lesser(seconds, state->warm_step_s) : seconds;
        Served served = (clients->users         ? serve_users
                         : clients->threads > 0 ? serve_closed
                                                : serve_open)(model, state, demand, joining, part);
        served.latency_offset_s += jumped ? jump_error * served.latency_sum_s : 0;
        served_add(sum, &served);
        seconds -= part;
        state->warm_step_s -= warming ? part : 0;
        if (warming && state->warm_step_s <= 0)
            begin_warm_step(model, state, state->warm_step + 1);
    }
}

Transient transient_settled(TransientModel *model, int vms, Demand demand)
{
    Transient state = {vms};
    transient_serve(model, &state, demand, false, to_seconds(DAY), &(Served){0});
    return state;
}

double transient_capacity(TransientModel *model, int vms, Demand demand)
{
    return vms > model->settings->masters
               ? recall(model, key_of(&(Transient){vms}, demand, false), ENDLESS_LOAD).served_rate
               : 0;
}

double transient_coldness(const Transient *state)
{
    return state->cold_vms > 0 ? warm_steps[state->warm_step].coldness : 0;
}

void transient_resize(const TransientModel *model, Transient *state, int vms)
{
    const ClusterSettings *settings = model->settings;
    int added = vms - state->vms, queues = queue_count(model, state);
    state->vms = vms;
    if (added < 0) {
        state->backlog *=
            node_count(model, state) > 0 ? (double)queue_count(model, state) / queues : 0;
        state->cold_vms += added;
        if (state->cold_vms <= 0)
            begin_warm_step(model, state, 0);
    } else if (added > 0) {
        state->backlog_share *= queues > 0 ? (double)queues / queue_count(model, state) : 1;
        if (settings->warm_up.slowdown > 0 && settings->warm_up.time > 0) {
            /* Those that are part of the way count as fewer new ones. */
            state->cold_vms = added + (int)lrint(state->cold_vms * transient_coldness(state));
            begin_warm_step(model, state, 0);
        }
    }
}
