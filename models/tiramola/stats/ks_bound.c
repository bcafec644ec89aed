#include "models/tiramola/stats/ks_bound.h"

#include <string.h>

enum { STRIPS_IN_A_BAND = 8 };

/* Of the limit. A band whose bound is above this is looked at strip by strip. */
#define NEAR_LIMIT 0.8

KsBound ks_bound_for(Arena *arena, size_t members)
{
    return (KsBound){.strip_of_member = ARENA_ARRAY(arena, int, members),
                     .below_by_strip = ARENA_ARRAY(arena, int, members + STRIPS_IN_A_BAND),
                     .below_by_band = ARENA_ARRAY(arena, int, members / STRIPS_IN_A_BAND + 1)};
}

void ks_bound_prepare(KsBound *bound, const IndexedValue *by_score, size_t members)
{
    bound->members = members;
    bound->strip_size = 1 + (size_t)sqrt((double)members) / 16;
    int strip = 0;
    for (size_t rank = 0; rank < members; strip++)
        for (size_t end = rank + bound->strip_size; rank < end && rank < members; rank++)
            bound->strip_of_member[by_score[rank].member] = strip;
    bound->bands = strip / STRIPS_IN_A_BAND + 1;
}

void ks_bound_rewind(KsBound *bound)
{
    bound->cut = 0;
    memset(bound->below_by_strip, 0, bound->bands * STRIPS_IN_A_BAND * sizeof(int));
    memset(bound->below_by_band, 0, bound->bands * sizeof(int));
}

/* A way up through the scores. The gap rises at each member below the cut, and falls at the rest.
 */
typedef struct {
    int64_t rise, fall;
    int64_t gap, left; /* so far, and the members still to come */
} Walk;

/* Passes up to `size` members, in an order unknown. Returns the widest that the gap can get. */
static inline int64_t walk_past(Walk *walk, int64_t size, int64_t below)
{
    size = size < walk->left ? size : walk->left;
    int64_t highest = walk->gap + below * walk->rise;
    int64_t lowest = walk->gap - (size - below) * walk->fall;
    walk->gap = highest + lowest - walk->gap;
    walk->left -= size;
    return highest > -lowest ? highest : -lowest;
}

static int64_t widest_in_band(const KsBound *bound, Walk walk, size_t band)
{
    const int *below = &bound->below_by_strip[band * STRIPS_IN_A_BAND];
    int64_t widest = 0;
    for (int strip = 0; strip < STRIPS_IN_A_BAND; strip++) {
        int64_t width = walk_past(&walk, (int64_t)bound->strip_size, below[strip]);
        widest = width > widest ? width : widest;
    }
    return widest;
}

double ks_bound_gap_at(KsBound *bound, RankedColumn column, size_t cut, double limit)
{
    for (size_t rank = bound->cut; rank < cut; rank++) {
        unsigned strip = bound->strip_of_member[member_at(column, rank)];
        bound->below_by_strip[strip]++;
        bound->below_by_band[strip / STRIPS_IN_A_BAND]++;
    }
    bound->cut = cut;

    int64_t band_size = (int64_t)bound->strip_size * STRIPS_IN_A_BAND;
    int64_t near = (int64_t)(NEAR_LIMIT * limit), widest = 0;
    Walk walk = {(int64_t)(bound->members - cut), (int64_t)cut, .left = (int64_t)bound->members};
    for (size_t band = 0; walk.left > 0; band++) {
        Walk before = walk;
        int64_t width = walk_past(&walk, band_size, bound->below_by_band[band]);
        if (width > near && width > widest)
            width = widest_in_band(bound, before, band);
        widest = width > widest ? width : widest;
    }
    return (double)widest;
}
