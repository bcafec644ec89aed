/* One worker as the formulas see it, and how readily a queue forms there under each routing. */
#pragma once

#include <stdbool.h>

typedef enum {
    ROUTING_RANDOM,
    ROUTING_ROUND_ROBIN,
    ROUTING_TWO_CHOICES,
    ROUTING_LEAST_CONNECTIONS,
    ROUTING_SHARED,
} Routing;

/* Whether a request's route depends on what the workers hold, so that they act as one pool. */
static inline bool routing_pools(Routing routing)
{
    return routing != ROUTING_RANDOM && routing != ROUTING_ROUND_ROBIN;
}

/* A first-come-first-served queue, to which part of a Poisson stream is routed. */
typedef struct {
    int servers;
    double service_s;   /* mean */
    double variability; /* of the service time: its variance over its squared mean */
    double throttled;   /* below 1: the CPUs that it lacks while all its servers are busy */
    Routing routing;
    int workers; /* among which the routing chooses, this one included; a pool's are all alike */
} Station;

static inline bool stations_are_equal(const Station *one, const Station *other)
{
    return one->servers == other->servers && one->service_s == other->service_s &&
           one->variability == other->variability && one->throttled == other->throttled &&
           one->routing == other->routing && one->workers == other->workers;
}

static inline double station_cpus(const Station *station)
{
    return station->servers - station->throttled;
}

/* The servers that a request can count on to find a free one. */
static inline double station_reach(const Station *station)
{
    bool finds_any =
        station->routing == ROUTING_LEAST_CONNECTIONS || station->routing == ROUTING_SHARED;
    return (double)station->servers * (finds_any ? station->workers : 1);
}

/* Near full load the mean wait is this over the spare share of the capacity. It is also half the
 * variance that chance adds to the work in a second. */
double station_unit_s(const Station *station);

/* If no request gave up, and at a load below 1, one would wait with the odds `odds / (1 - load)`,
 * and then for a mean of `unit_s / (1 - load)`. Both carry on smoothly into overload. */
typedef struct {
    double odds, unit_s;
    double pooled; /* the share of a wait that all the workers of a balanced pool have in common */
    double fixed_share; /* of a wait; the rest is about exponential */
    double slowed_s;    /* what throttling adds to the mean service time */
} Congestion;

/* The share of the requests that a balanced pool would drop if none could wait. */
double station_loss_share(const Station *station, double load);

/* `load` is the offered work for each CPU. The time taken is bounded for any number of workers. */
Congestion station_congestion(const Station *station, double load);
