#include "models/tiramola/split/ks_bound.h"

#include <float.h>

/* Strips of √n / 10 members leave the bound on λ about 0.05 too high. */
enum { STRIPS_PER_ROOT = 10 };

enum { STRIP_LANES = 8 };

typedef float StripLanes __attribute__((vector_size(STRIP_LANES * 4), aligned(4), may_alias));

KsBound ks_bound_for(Arena *arena, size_t members)
{
    return (KsBound){.strip_of_member = ARENA_ARRAY(arena, int, members),
                     .sizes = ARENA_ARRAY(arena, float, members + STRIP_LANES),
                     .below = ARENA_ARRAY(arena, float, members + STRIP_LANES)};
}

void ks_bound_prepare(KsBound *bound, const IndexedValue *by_score, size_t members)
{
    size_t size = 1 + (size_t)sqrt((double)members) / STRIPS_PER_ROOT;
    bound->members = members;
    bound->largest_strip = size;
    bound->strips = (members + size * STRIP_LANES - 1) / (size * STRIP_LANES) * STRIP_LANES;
    size_t rank = 0;
    for (size_t lane = 0; lane < STRIP_LANES; lane++) {
        for (size_t strip = lane; strip < bound->strips; strip += STRIP_LANES) {
            size_t end = rank + size < members ? rank + size : members;
            bound->sizes[strip] = (float)(end - rank);
            for (; rank < end; rank++)
                bound->strip_of_member[by_score[rank].member] = (int)strip;
        }
    }
}

void ks_bound_rewind(KsBound *bound)
{
    bound->cut = 0;
    bound->gap = 0;
    memset(bound->below, 0, bound->strips * sizeof *bound->below);
}

/* On the way up through the scores, the gap rises at each member below the cut and falls at the
 * rest. This is at least the widest that it is between two strips. The sums are in members, so
 * that single precision holds them well. */
VECTORISED static double widest_between_strips(const KsBound *bound)
{
    float share = (float)((double)bound->cut / (double)bound->members);
    StripLanes gap = {0};
    float highest[STRIP_LANES] = {0}, lowest[STRIP_LANES] = {0};
    for (size_t strip = 0; strip < bound->strips; strip += STRIP_LANES) {
        gap += *(StripLanes *)&bound->below[strip] - *(StripLanes *)&bound->sizes[strip] * share;
        for (int lane = 0; lane < STRIP_LANES; lane++) {
            highest[lane] = gap[lane] > highest[lane] ? gap[lane] : highest[lane];
            lowest[lane] = gap[lane] < lowest[lane] ? gap[lane] : lowest[lane];
        }
    }
    double start = 0, widest = 0;
    for (int lane = 0; lane < STRIP_LANES; start += gap[lane++])
        widest = greater(greater(start + highest[lane], -(start + lowest[lane])), widest);
    double rounding = 2 * FLT_EPSILON * ((double)bound->strips * widest + 2 * (double)bound->cut);
    return (widest + rounding) * (double)bound->members;
}

double ks_bound_gap_at(KsBound *bound, RankedColumn column, size_t cut)
{
    for (size_t rank = bound->cut; rank < cut; rank++)
        bound->below[bound->strip_of_member[member_at(column, rank)]]++;
    bound->cut = cut;
    /* It passes both ends of a strip furthest if all its rises come before all its falls. */
    double rise = (double)(bound->members - cut), fall = (double)cut;
    double within = (double)bound->largest_strip * rise * fall / (double)bound->members;
    bound->gap = widest_between_strips(bound) + (bound->largest_strip > 1 ? within : 0);
    return bound->gap;
}
