#include "sim/yarn/scheduler/lineup.h"

#include <assert.h>
#include <string.h>

/* How many items come before this rank. */
static size_t position_of(const Lineup *lineup, const Rank *rank)
{
    if (!lineup->count)
        return 0;
    const LineupPlace *places = lineup->room + lineup->first;
    if (!rank_precedes(&places[0].rank, rank))
        return 0;
    if (rank_precedes(&places[lineup->count - 1].rank, rank))
        return lineup->count;
    size_t low = 1, high = lineup->count - 1;
    while (low < high) {
        size_t middle = (low + high) / 2;
        if (rank_precedes(&places[middle].rank, rank))
            low = middle + 1;
        else
            high = middle;
    }
    return low;
}

void *lineup_after(const Lineup *lineup, Rank rank)
{
    rank.order++;
    size_t at = position_of(lineup, &rank);
    return at < lineup->count ? lineup_at(lineup, at) : NULL;
}

static void make_room(Lineup *lineup)
{
    if (2 * lineup->count >= lineup->capacity) {
        lineup->capacity = 2 * lineup->capacity + 4;
        lineup->room = reallocate(lineup->room, lineup->capacity, sizeof(LineupPlace));
    }
    memmove(lineup->room, lineup->room + lineup->first, lineup->count * sizeof(LineupPlace));
    lineup->first = 0;
}

void lineup_add(Lineup *lineup, Rank rank, void *item)
{
    if (lineup->first + lineup->count == lineup->capacity)
        make_room(lineup);
    size_t at = position_of(lineup, &rank);
    LineupPlace *places = lineup->room + lineup->first;
    if (lineup->first && 2 * at < lineup->count) {
        memmove(places - 1, places, at * sizeof(LineupPlace));
        lineup->first--;
    } else {
        memmove(places + at + 1, places + at, (lineup->count - at) * sizeof(LineupPlace));
    }
    lineup->room[lineup->first + at] = (LineupPlace){rank, item};
    lineup->count++;
}

void lineup_remove(Lineup *lineup, Rank rank)
{
    size_t at = position_of(lineup, &rank);
    LineupPlace *places = lineup->room + lineup->first;
    assert(at < lineup->count && places[at].rank.order == rank.order);
    lineup->count--;
    if (2 * at < lineup->count) {
        memmove(places + 1, places, at * sizeof(LineupPlace));
        lineup->first++;
    } else {
        memmove(places + at, places + at + 1, (lineup->count - at) * sizeof(LineupPlace));
    }
}

void lineup_move(Lineup *lineup, Rank from, Rank to)
{
    size_t at = position_of(lineup, &from);
    LineupPlace *places = lineup->room + lineup->first;
    assert(at < lineup->count && places[at].rank.order == from.order);
    bool stays = (at == 0 || rank_precedes(&places[at - 1].rank, &to)) &&
                 (at + 1 == lineup->count || rank_precedes(&to, &places[at + 1].rank));
    void *item = places[at].item;
    size_t target = stays ? at : position_of(lineup, &to);
    if (target > at)
        memmove(places + at, places + at + 1, (--target - at) * sizeof(LineupPlace));
    else if (target < at)
        memmove(places + target + 1, places + target, (at - target) * sizeof(LineupPlace));
    places[target] = (LineupPlace){to, item};
}

void lineup_free(Lineup *lineup)
{
    free(lineup->room);
    *lineup = (Lineup){0};
}
