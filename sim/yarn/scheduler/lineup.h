/* Items kept in order of rank, in one array. The scheduler's lines are short or are served from one
 * end, where this beats a tree. Empty when zeroed. */
#pragma once

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>

/* Compared field by field, the least first. No two items of a lineup have the same rank. */
typedef struct {
    int64_t tier;
    double load;
    int64_t order;
} Rank;

static inline bool rank_precedes(const Rank *a, const Rank *b)
{
    if (a->tier != b->tier)
        return a->tier < b->tier;
    return a->load != b->load ? a->load < b->load : a->order < b->order;
}

typedef struct {
    Rank rank;
    void *item;
} LineupPlace;

typedef struct {
    LineupPlace *room;
    size_t first, count, capacity;
} Lineup;

static inline void *lineup_at(const Lineup *lineup, size_t position)
{
    return lineup->room[lineup->first + position].item;
}

static inline Rank lineup_first_rank(const Lineup *lineup)
{
    return lineup->room[lineup->first].rank;
}

/* The first item of a later rank, or NULL. */
void *lineup_after(const Lineup *lineup, Rank rank);

void lineup_add(Lineup *lineup, Rank rank, void *item);
void lineup_remove(Lineup *lineup, Rank rank);
void lineup_move(Lineup *lineup, Rank from, Rank to);
void lineup_free(Lineup *lineup);
