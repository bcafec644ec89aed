#include "sim/cluster/model/queueing.h"

#include "base/extremes.h"

#include <math.h>

/* exp(-FAR) is lost in rounding. */
enum { FAR = 36 };

/* The mean of a density on [0, 1] that is proportional to exp(-slope * x). */
static double truncated_mean(double slope)
{
    return fabs(slope) < 1e-4 ? 0.5 - slope / 12 : 1 / slope - 1 / expm1(slope);
}

/* Up to the patience, the wait that an arrival would meet has a density proportional to
 * exp(-(1 - load) * wait / unit) (Barrer, 1957). */
static Wait wait_within(const Congestion *congestion, double load, double patience_s)
{
    double unit_s = congestion->unit_s, odds = congestion->odds, spare = 1 - load;
    if (spare * patience_s > FAR * unit_s) {
        double chance = odds / (spare + odds);
        return (Wait){0, chance, chance * unit_s / spare, unit_s, congestion->fixed_share};
    }
    if (spare * patience_s < -FAR * unit_s)
        return (Wait){-spare / load, 1, patience_s + unit_s / spare, unit_s};

    double slope = spare * patience_s / unit_s;
    double waiting = odds * (spare == 0 ? patience_s / unit_s : -expm1(-slope) / spare);
    double dropped = odds * exp(-slope), chance = waiting / (1 + waiting);
    return (Wait){dropped / (1 + waiting + dropped), chance,
                  chance * patience_s * truncated_mean(slope), unit_s};
}

/* A balancer evens out the numbers that workers hold, and not their waits, which scatter with the
 * service times of those ahead. So drops begin while the mean wait is some standard deviations
 * short of the patience. And where the patience is about a service time, hardly any can wait. The
 * constants are fitted to simulations. */
static Wait balanced_wait(const Station *station, const Congestion *congestion, double load,
                          double patience_s)
{
    double each_s = station->service_s / station_cpus(station);
    double others = 1 - 1.0 / station->workers;
    double deviations = 1.9 * congestion->pooled * others * others / (1 + 5 * greater(0, load - 1));
    double half = deviations * sqrt(each_s * station->variability) / 2;
    double root = sqrt(half * half + patience_s) - half;
    Wait wait = wait_within(congestion, load, root * root);
    double turns = patience_s / (0.75 * each_s * (1 + station->variability));
    if (turns < FAR)
        wait.drop_share += (station_loss_share(station, load) - wait.drop_share) * exp(-turns);
    return wait;
}

Wait station_wait(const Station *station, double load, double patience_s)
{
    Congestion congestion = station_congestion(station, load);
    Wait wait = congestion.pooled > 0 ? balanced_wait(station, &congestion, load, patience_s)
                                      : wait_within(&congestion, load, patience_s);
    wait.slowed_s = congestion.slowed_s;
    return wait;
}

/* The closed loop is solved by approximate mean value analysis. A thread does not queue behind
 * itself, so each station is taken as an open queue at a slightly lower load. Schweitzer (1979)
 * lowers it by 1 / threads. Here that share, the shielding, is found from how much the longest
 * queues would shrink with one thread fewer, which also holds at the knee of the throughput curve.
 */

typedef struct {
    double requests;    /* in the loop */
    double sensitivity; /* their derivative by the logarithm of the rate */
    double shielding;   /* that these queues suggest */
} Population;

static double station_load(const LoopStation *node, double rate)
{
    return rate * node->share * node->station.service_s / station_cpus(&node->station);
}

/* How steeply the wait grows with the load: the derivative of the one's logarithm by the other's.
 */
static inline double wait_elasticity(const Station *station, double load, double chance)
{
    double stretch = 1 / (1 - load);
    if (station->routing == ROUTING_RANDOM)
        return station->servers * (1 - load) + (2 - chance) * load * stretch;
    double step = 1e-3 * greater(1 - load, 1e-9);
    double wait_s = station_wait(station, load, INFINITY).mean_s;
    double less_s = station_wait(station, load * (1 - step), INFINITY).mean_s;
    return less_s > 0 ? greater(0, wait_s / less_s - 1) / step : 0;
}

/* The usual case of solve_station(), in which it comes down to Pollaczek and Khinchine's formula.
 */
static double solve_lone_server(LoopStation *node, double load)
{
    double unit_s = (1 + node->station.variability) / 2 * node->station.service_s;
    node->wait_chance = load;
    node->wait_s = load * unit_s * (1 / (1 - load));
    return wait_elasticity(&node->station, load, load);
}

/* Sets the node's wait, and returns its elasticity to the rate. */
static double solve_station(LoopStation *node, double rate, double threads, double shielding)
{
    const Station *station = &node->station;
    double servers = station_reach(station);
    node->wait_chance = node->wait_s = node->slowed_s = 0;
    if (threads <= servers && station->throttled == 0)
        return 0;
    double seen = (1 - shielding) / (1 + shielding * (station->variability - 1) / 2);
    double load = lesser(station_load(node, rate) * seen, 1 - 1e-12);
    if (station->servers == 1 && station->routing == ROUTING_RANDOM && station->throttled == 0)
        return solve_lone_server(node, load);
    Congestion congestion = station_congestion(station, load);
    if (threads > station->servers - 1)
        node->slowed_s = congestion.slowed_s;
    if (threads <= servers)
        return 0;
    double chance = congestion.odds / (1 - load + congestion.odds);
    if (servers > 1)
        chance = chance * (threads - servers) / (threads - 1);
    else if (station->routing == ROUTING_RANDOM)
        chance = load;
    node->wait_chance = chance;
    node->wait_s = chance * congestion.unit_s * (1 / (1 - load));
    return wait_elasticity(station, load, chance);
}

static Population populate(ClosedLoop *loop, double rate, double shielding)
{
    double delayed = rate * loop->delay_s, queued = 0, sensitivity = 0, steepness = 0;
    for (LoopStation *node = loop->stations; node < loop->stations + loop->count; node++) {
        double elasticity = solve_station(node, rate, loop->threads, shielding);
        double flow = rate * node->share;
        double requests = flow * (node->station.service_s + node->slowed_s + node->wait_s);
        double growth = requests + flow * node->wait_s * elasticity;
        queued += node->copies * requests;
        sensitivity += node->copies * growth;
        if (requests > 0)
            steepness += node->copies * growth * growth / requests;
        node->crowding = routing_pools(node->station.routing) ? node->copies * growth : growth;
    }
    return (Population){delayed + queued, delayed + sensitivity,
                        steepness / (sensitivity * (delayed + sensitivity))};
}

static LoopStation *bottleneck(const ClosedLoop *loop)
{
    LoopStation *busiest = loop->stations;
    double most = 0;
    for (LoopStation *node = loop->stations; node < loop->stations + loop->count; node++) {
        double load = station_load(node, 1);
        busiest = load > most ? node : busiest;
        most = greater(load, most);
    }
    return busiest;
}

/* Newton's method between the inverses of rate and population, which lie almost on a line. */
static Population fill_threads(ClosedLoop *loop, double limit)
{
    Population population = {0};
    for (int step = 0; step < 50; step++) {
        population = populate(loop, loop->capacity, loop->shielding);
        double excess = (population.requests / loop->threads - 1) * population.requests /
                        population.sensitivity;
        double before = loop->capacity;
        loop->capacity = lesser(limit, before / greater(1 + excess, 0.5));
        if (fabs(loop->capacity - before) < 1e-6 * before)
            break;
    }
    return population;
}

void closed_loop_prepare(ClosedLoop *loop)
{
    double limit = 1 / station_load(bottleneck(loop), 1);
    loop->capacity = limit;
    loop->solved_rate = NAN;
    loop->shielding = 1 / loop->threads;
    for (int round = 0; round < 2; round++)
        loop->shielding = lesser(1, fill_threads(loop, limit).shielding);
    fill_threads(loop, limit);
}

static bool at_capacity(const ClosedLoop *loop, double rate)
{
    return rate / loop->capacity > 1 - 1e-9;
}

/* From 0 while threads are plentiful to 1 at capacity. The form is exact for a lone M/M/1 queue. */
static double saturation(const ClosedLoop *loop, double rate)
{
    double used = rate / loop->capacity;
    double scale = 1 + (1 / loop->shielding - 1) * 2 / (1 + loop->stations->station.variability);
    if (at_capacity(loop, rate))
        return 1;
    if ((1 - used) * (scale - 1) > FAR)
        return 0;
    double power = pow(used, scale - 1);
    return scale * power * (1 - used) / (1 - power * used);
}

void closed_loop_solve(ClosedLoop *loop, double rate)
{
    if (rate == loop->solved_rate)
        return;
    loop->solved_rate = rate;
    double saturated = saturation(loop, rate);
    Population population = populate(loop, rate, saturated * loop->shielding);
    double per_growth = saturated > 0 && rate > 0 ? saturated / population.sensitivity : 0;
    for (size_t i = 0; i < loop->count; i++)
        loop->stations[i].crowding *= per_growth;

    loop->busy_share = at_capacity(loop, rate) ? 1 : lesser(1, population.requests / loop->threads);

    /* At capacity every thread is busy, and those not accounted for are at the bottleneck. */
    double missing = loop->threads - population.requests;
    if (at_capacity(loop, rate) || missing < 0) {
        LoopStation *busiest = bottleneck(loop);
        double extra_s = missing / (rate * busiest->share * busiest->copies);
        busiest->wait_s = greater(0, busiest->wait_s + extra_s);
    }
}

/* Where threads run short, a queue's length varies less, and a wait varies mostly with the service
 * times of those ahead. This shapes only the quantiles, and its weights suit the 99th. */
static double random_part_s(const LoopStation *node)
{
    if (node->crowding == 0)
        return node->wait_s;
    const Station *station = &node->station;
    double crowding = lesser(node->crowding, 1), by_length_s = node->wait_s * (1 - crowding);
    double by_service =
        node->wait_s * station->service_s /
        (station->routing == ROUTING_SHARED ? station_reach(station) : station->servers) *
        station->variability;
    return lesser(node->wait_s, sqrt(by_length_s * by_length_s + crowding * by_service / 2));
}

Sojourns loop_station_sojourns(const LoopStation *node, double count)
{
    double random_s = random_part_s(node);
    return (Sojourns){count, node->wait_s - random_s, node->wait_chance, random_s,
                      node->station.service_s + node->slowed_s};
}

Wait closed_loop_thread_wait(const ClosedLoop *loop, double rate, double patience_s)
{
    /* The threads are the servers of one more queue. Only as many count as can work at once. */
    double parallel = loop->capacity * loop->delay_s;
    double spare = loop->capacity - rate;
    if (spare * patience_s > FAR)
        return (Wait){0};
    if (spare * patience_s < -FAR)
        return (Wait){-spare / rate, 1, patience_s + 1 / spare};
    for (size_t i = 0; i < loop->count; i++)
        parallel += loop->stations[i].copies * loop->stations[i].station.servers;
    int servers = (int)lesser(lesser(parallel, loop->threads), 1000);
    Station clients = {servers, servers / loop->capacity, loop->stations->station.variability};
    return station_wait(&clients, rate / loop->capacity, patience_s);
}
