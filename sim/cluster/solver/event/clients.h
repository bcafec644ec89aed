/* Who sends the requests: an open loop, a closed loop of threads, or users who think. */
#pragma once

#include "sim/cluster/solver/draws.h"
#include "sim/cluster/solver/event/calendar.h"

/* As a request's size. */
#define NO_REQUEST (-1.0F)

typedef enum { CLIENTS_OPEN, CLIENTS_THREADS, CLIENTS_USERS } ClientKind;

typedef struct {
    ClientKind kind;
    double next_s;   /* when clients_act() is due */
    int64_t offered; /* in the slice */
    Line unsent;     /* these wait for a thread */

    /* Private. Arrivals are timed from the last change of rate, so that no rounding adds up. */
    double rate, mean_gap_s, changed_s;
    double gaps;      /* from then until the next arrival, at a rate of 1 */
    double arrival_s; /* infinite while the rate is 0 */

    Calendar idle; /* when each thread or user without a request can send one */
    double base_latency_s, think_s;
    int users, wanted_users;
    int next_think;
    float thinks[VARIATE_BATCH];
    Variates think_stream;
    Draws draws;
} EventClients;

/* They start zeroed. */
void clients_start(EventClients *clients, const ClusterModel *model, Seed seed);
void clients_free(EventClients *clients);

void clients_set_demand(EventClients *clients, Demand demand, double now_s);

/* Adds their part to a slice that ends now. */
void clients_report(EventClients *clients, double now_s, Slice *slice);

/* Goes on with another solver's requests, the next of which comes after `gap` at a rate of 1. */
void clients_take_over(EventClients *clients, const Draws *draws, double gap);

/* Makes a request of that solver theirs. Returns false if it must wait for a thread. */
bool clients_adopt(EventClients *clients, Request request, double now_s);

/* For the two functions below. */
Request closed_loop_act(EventClients *clients);
void closed_loop_answer(EventClients *clients, double now_s);

static inline Request clients_draw(EventClients *clients, double now_s)
{
    Draws *draws = &clients->draws;
    if (draws->next == VARIATE_BATCH)
        draws_refill(draws);
    int i = draws->next++;
    clients->offered++;
    clients->gaps += draws->gaps[i];
    return (Request){now_s, draws->sizes[i], draws->places[i]};
}

static inline Request clients_take_arrival(EventClients *clients)
{
    Request request = clients_draw(clients, clients->arrival_s);
    clients->arrival_s = clients->changed_s + clients->gaps * clients->mean_gap_s;
    return request;
}

/* Does what is due at `next_s`. If that sends nothing, the size is NO_REQUEST. */
static inline Request clients_act(EventClients *clients)
{
    if (clients->kind != CLIENTS_OPEN)
        return closed_loop_act(clients);
    Request request = clients_take_arrival(clients);
    clients->next_s = clients->arrival_s;
    return request;
}

/* A request that they sent has left the cluster, served or not. */
static inline void clients_answer(EventClients *clients, double now_s)
{
    if (clients->kind != CLIENTS_OPEN)
        closed_loop_answer(clients, now_s);
}
