/* The load balancer: which worker a request goes to. */
#pragma once

#include "sim/cluster/solver/draws.h"
#include "sim/cluster/solver/event/backend.h"

#define NO_WORKER UINT32_MAX

typedef struct {
    uint32_t level, rank;
} Standing;

/* The workers in order of the requests that they hold. One request more or less moves a worker to
 * the edge of its level, and that edge past it, so no step depends on the number of workers. */
typedef struct {
    ARRAY(Standing) standings; /* by worker */
    ARRAY(uint32_t) workers;   /* by rank */
    ARRAY(uint32_t) ends;      /* by level: the workers at that level or below */
} Ranking;

/* Zeroed but for `routing`, it has no workers. */
typedef struct {
    Routing routing;
    uint32_t count;           /* of workers, which are the first backends */
    gsl_ran_discrete_t *skew; /* random */
    uint32_t turn;            /* round robin */
    uint32_t ranked;          /* `count` for least connections and a shared queue, and else 0 */
    Ranking ranking;
} Router;

void router_set_workers(Router *router, const Worker *workers, const Backend *backends,
                        size_t count);
void router_free(Router *router);

VECTOR_INLINE void ranking_move(Ranking *ranking, uint32_t worker, Standing to)
{
    Standing *standings = ranking->standings.items;
    uint32_t *workers = ranking->workers.items, other = workers[to.rank];
    uint32_t from = standings[worker].rank;
    workers[from] = other;
    standings[other].rank = from;
    workers[to.rank] = worker;
    standings[worker] = to;
}

/* The backend holds one request more. */
VECTOR_INLINE void router_count_up(Router *router, uint32_t backend)
{
    if (backend >= router->ranked)
        return;
    Ranking *ranking = &router->ranking;
    uint32_t level = ranking->standings.items[backend].level;
    if (level + 1 == ranking->ends.count)
        array_push(&ranking->ends, router->ranked);
    ranking_move(ranking, backend, (Standing){level + 1, --ranking->ends.items[level]});
}

/* The backend holds one request fewer. */
VECTOR_INLINE void router_count_down(Router *router, uint32_t backend)
{
    if (backend >= router->ranked)
        return;
    Ranking *ranking = &router->ranking;
    uint32_t level = ranking->standings.items[backend].level - 1;
    ranking_move(ranking, backend, (Standing){level, ranking->ends.items[level]++});
}

VECTOR_INLINE uint32_t ranking_lowest(const Ranking *ranking, uint32_t place)
{
    const uint32_t *workers = ranking->workers.items;
    uint32_t level = ranking->standings.items[workers[0]].level;
    return workers[place_among(place, ranking->ends.items[level])];
}

typedef struct {
    uint32_t first, second;
} TwoChoices;

/* They differ, unless there is only one worker. */
VECTOR_INLINE TwoChoices two_choices(uint32_t count, uint32_t place)
{
    uint32_t first = place_among(place, count);
    uint32_t second = first + 1 + place_among((uint32_t)mix64(place), count - 1);
    return (TwoChoices){first, second - (second < count ? 0 : count)};
}

VECTOR_INLINE uint32_t emptier_of(const Backend *backends, TwoChoices two)
{
    return backend_held(&backends[two.second]) < backend_held(&backends[two.first]) ? two.second
                                                                                    : two.first;
}

/* NO_WORKER if the request must wait at the balancer. */
VECTOR_INLINE uint32_t router_choose(Router *router, const Backend *backends, uint32_t place)
{
    uint32_t count = router->count, chosen = 0;
    if (count == 0)
        return NO_WORKER;
    switch (router->routing) {
    case ROUTING_RANDOM:
        chosen = place_among(place, count);
        return router->skew ? place_skewed(router->skew, place, chosen) : chosen;
    case ROUTING_ROUND_ROBIN:
        chosen = router->turn < count ? router->turn : 0;
        router->turn = chosen + 1;
        return chosen;
    case ROUTING_TWO_CHOICES:
        return emptier_of(backends, two_choices(count, place));
    case ROUTING_LEAST_CONNECTIONS:
        return ranking_lowest(&router->ranking, place);
    case ROUTING_SHARED:
        chosen = ranking_lowest(&router->ranking, place);
        break;
    }
    return backend_has_free_server(&backends[chosen]) ? chosen : NO_WORKER;
}
