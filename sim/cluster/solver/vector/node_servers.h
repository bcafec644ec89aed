/* A first-come-first-served node's servers, as the times at which they fall free.
 *
 * A request takes the first, which must then find its new rank. Where the servers fit in vector
 * registers they are kept in order, and otherwise as a binary heap. Times are seconds from a recent
 * moment, the origin, and are never negative. */
#pragma once

#include <stdbool.h>
#include <stddef.h>

enum { MOST_IN_ORDER = 64 }; /* behind the first */

typedef struct {
    double sojourn_sum_s, admitted; /* in this slice; added to as a pair */
    double unfinished;              /* closed loop: those admitted that outlast the slice */
    double work_s;                  /* admitted, and not yet reported as done */
    double busy_for_s;              /* from the start of the slice until the last falls free */
    double service_s;               /* mean */
    int vm;
    double frees[]; /* the first server, and `width` more */
} NodeServers;

/* Nodes of one width, side by side. Spare servers never fall free, and stay behind the real ones.
 */
typedef struct {
    size_t count;
    size_t most_servers, width;
    size_t stride; /* bytes from each to the next */
    char *block;
} ServerTable;

/* All their servers are spare at first. Free `block`. */
ServerTable server_table_new(size_t count, size_t most_servers);

static inline NodeServers *servers_at(const ServerTable *nodes, size_t index)
{
    return (NodeServers *)(nodes->block + index * nodes->stride);
}

static inline bool server_table_has_heaps(const ServerTable *nodes)
{
    return nodes->width > MOST_IN_ORDER;
}

/* Moves the origin on. */
void server_table_shift(ServerTable *nodes, double seconds);
