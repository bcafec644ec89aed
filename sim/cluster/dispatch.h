/* The inner loops of request fidelity, which take a batch of requests through their nodes.
 *
 * At a first-come-first-served node a request's fate is known when it arrives: it takes the server
 * that falls free first (Kiefer and Wolfowitz, 1955). So no request needs an event. All times are
 * seconds from a recent moment, the origin. */
#pragma once

#include "sim/cluster/octaves.h"
#include "sim/core/variates.h"

enum { LATENCY_BITS = 7, LATENCY_BINS = OCTAVES << LATENCY_BITS };
enum { SERVER_LANES = 8, WIDEST_UNROLLED = 64, THREAD_BITS = 20, ROW_BITS = 7 };

typedef struct {
    double sojourn_sum_s, admitted; /* in this slice; added to as a pair */
    double service_s;               /* mean */
    double unfinished;              /* closed loop: those admitted that outlast the slice */
} NodeTally;

/* Some idle servers of a node, all in one group of WIDEST_UNROLLED neighbours. */
typedef struct {
    uint64_t servers; /* a bit for each */
    size_t group;     /* the first one's slot */
} Vacancies;

typedef struct {
    /* The batch. */
    float gaps[VARIATE_BATCH];  /* after each request, at a rate of 1 */
    float sizes[VARIATE_BATCH]; /* with a mean of 1 */
    uint32_t routes[VARIATE_BATCH];
    int next;

    VectorPath path;
    double arrival;    /* of the next request */
    double mean_gap_s; /* 1 over the rate */
    double end;        /* of the slice */
    double patience_s;

    size_t node_count;
    NodeTally *nodes;
    size_t width;  /* from dispatch_width() */
    double *frees; /* `width` for each node: when its servers fall free, placed by server_slot() */

    /* Many servers are kept in order only within each row. Then each node has a queue of its rows,
     * laid out like `frees`. An entry is when a row's first server falls free, ending in the row's
     * number. */
    double *heads; /* dispatch_head_width() for each node */

    /* Any idle server is as good as the first. So where few requests of an open loop wait, wide
     * nodes are faster with their servers in no order, and a search when `vacancies` run out. */
    bool unordered;
    Vacancies *vacancies; /* for each node */

    /* Closed loop: when the threads fall free, as a tournament tree. Each inner node holds the
     * loser of its match, and place 0 the winner. An entry is a time's bits, ending in a thread's
     * number. */
    uint64_t *threads;
    size_t thread_count;
    double base_latency_s;

    uint64_t latencies[LATENCY_BINS]; /* an open loop counts what it drops in the first */
} Dispatch;

/* The room for nodes of this many servers. Spare servers never fall free. */
static inline size_t dispatch_width(size_t servers)
{
    size_t width = 1;
    while (width < servers)
        width *= 2;
    return servers > 32 && servers <= 48 ? 48 : width;
}

/* Heads save work and take longer, which matters if a node's requests follow closely on another. */
static inline size_t dispatch_head_width(size_t width, size_t node_count)
{
    bool pay = width > WIDEST_UNROLLED || (width == WIDEST_UNROLLED && node_count >= 8);
    return pay ? width / SERVER_LANES : 0;
}

/* Where the server that is `rank`-th to fall free is kept. Ranks run down the columns of a table
 * whose rows are vectors, so that moving every server up by one rank needs only one shuffle. */
static inline size_t server_slot(size_t width, size_t rank)
{
    size_t rows = (width + SERVER_LANES - 1) / SERVER_LANES;
    return rows == 1 ? rank : rank % rows * SERVER_LANES + rank / rows;
}

static inline uint64_t thread_entry(double free, uint64_t numbered)
{
    const uint64_t number_mask = (1U << THREAD_BITS) - 1;
    uint64_t bits = 0;
    memcpy(&bits, &free, sizeof bits);
    return (bits & ~number_mask) | (numbered & number_mask);
}

static inline double thread_free(uint64_t entry)
{
    double free = 0;
    memcpy(&free, &entry, sizeof free);
    return free;
}

/* Sets up the tournament, with every thread free at time 0. */
void dispatch_free_threads(Dispatch *dispatch);

/* Call it whenever others have changed `frees`, and first set `unordered` if that upset their
 * order. `few_wait` only picks the faster of two ways to the same result. */
void dispatch_prepare(Dispatch *dispatch, bool few_wait);

/* Takes requests until the slice ends or the batch is used up. There must be a node. */
void dispatch_requests(Dispatch *dispatch);
