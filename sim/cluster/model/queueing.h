/* The long-run behaviour of queues, by formula. */
#pragma once

#include "sim/cluster/model/sojourns.h"
#include "sim/cluster/model/station.h"

#include <stddef.h>

typedef struct {
    double drop_share; /* of the arrivals */
    double chance;     /* that an admitted request waits at all */
    double mean_s;     /* over all that are admitted */
    double unit_s;     /* the mean wait would be this over |1 - load| if everyone waited */
    double fixed_share, slowed_s; /* as in Congestion */
} Wait;

/* `load` is the offered work for each CPU, and may exceed 1. A request that would wait longer than
 * `patience_s` is dropped. Under random routing or a shared queue, this is exact for exponential
 * service, and for one server that drops nothing. */
Wait station_wait(const Station *station, double load, double patience_s);

/* A station in a closed loop, or several that are alike. */
typedef struct {
    Station station;
    double copies;
    double share; /* of all requests, for each copy */

    /* Results. */
    double wait_chance, wait_s;
    double slowed_s; /* as in Congestion */
    double crowding; /* 0 to 1: how much of the wait's variation the limit on threads removes */
} LoopStation;

/* Threads that each send a request, which spends `delay_s` and then visits one station. */
typedef struct {
    LoopStation *stations;
    size_t count;
    double threads, delay_s;

    /* Set by closed_loop_prepare(). */
    double capacity; /* requests per second with every thread busy */
    double shielding;

    /* Set by closed_loop_solve(), which does nothing if it is given the same rate again. */
    double busy_share;  /* of the threads */
    double solved_rate; /* whoever changes a station's results sets it to NAN */
} ClosedLoop;

void closed_loop_prepare(ClosedLoop *loop);

/* Fills in the stations' results for a throughput of at most the capacity. */
void closed_loop_solve(ClosedLoop *loop, double rate);

/* Of so many requests at a station of a solved loop. */
Sojourns loop_station_sojourns(const LoopStation *node, double count);

/* The wait for a free thread, which a request gives up after `patience_s`. */
Wait closed_loop_thread_wait(const ClosedLoop *loop, double rate, double patience_s);
