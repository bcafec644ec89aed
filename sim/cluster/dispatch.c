#include "sim/cluster/dispatch.h"

#include "base/extremes.h"

#include <float.h>
#include <stdlib.h>

#define VECTOR_OF(count)                                                                           \
    __attribute__((vector_size((count) * sizeof(double)), aligned(sizeof(double)), may_alias))

typedef double Pair VECTOR_OF(2);
typedef double HalfRow VECTOR_OF(SERVER_LANES / 2);
typedef double Row VECTOR_OF(SERVER_LANES);
typedef __typeof__((Pair){0} < (Pair){0}) PairMask;

/* How many requests early a node is fetched into the cache. */
enum { LOOK_AHEAD = 8 };

/* Constants in each copy of a loop, so that the compiler can fit it to them. */
typedef struct {
    VectorPath path;
    size_t width;
    bool lone;         /* there is one node */
    size_t head_width; /* 0 unless the servers are found through `heads` */
} Variant;

VECTOR_INLINE Pair masked(Pair values, PairMask keep)
{
    return (Pair)((PairMask)values & keep);
}

/* `a < b ? then : otherwise`, where the compiler would make that a jump which cannot be predicted.
 */
VECTOR_INLINE double if_less(double a, double b, double then, double otherwise)
{
    PairMask less = (Pair){a, a} < (Pair){b, b};
    return ((Pair)(((PairMask)(Pair){then, then} & less) |
                   ((PairMask)(Pair){otherwise, otherwise} & ~less)))[0];
}

/* The first server to fall free is now busy until `finish`, and moves back to its new rank. */
VECTOR_INLINE void occupy_few(double *frees, size_t width, double finish)
{
    for (size_t rank = 0; rank < width; rank++) {
        double stays = rank ? greater(finish, frees[rank]) : finish;
        frees[rank] = rank + 1 < width ? lesser(stays, frees[rank + 1]) : stays;
    }
}

VECTOR_INLINE void occupy_row(double *restrict row, const double *restrict behind, double finish)
{
#pragma GCC unroll 1
    for (int lane = 0; lane < SERVER_LANES; lane++)
        row[lane] = lesser(greater(row[lane], finish), behind[lane]);
}

/* Moves a row up by one lane, in shuffles as wide as the path's registers. */
VECTOR_INLINE void shift_row(const double *row, double *shifted, VectorPath path)
{
    if (path == VECTORS_AVX512) {
        *(Row *)shifted =
            __builtin_shufflevector(*(const Row *)row, (Row){INFINITY}, 1, 2, 3, 4, 5, 6, 7, 8);
    } else if (path == VECTORS_AVX2) {
        const HalfRow *halves = (const HalfRow *)row;
        ((HalfRow *)shifted)[0] = __builtin_shufflevector(halves[0], halves[1], 1, 2, 3, 4);
        ((HalfRow *)shifted)[1] =
            __builtin_shufflevector(halves[1], (HalfRow){INFINITY}, 1, 2, 3, 4);
    } else {
        for (int lane = 0; lane < SERVER_LANES; lane += 2)
            *(Pair *)&shifted[lane] =
                (Pair){row[lane + 1], lane + 2 < SERVER_LANES ? row[lane + 2] : INFINITY};
    }
}

VECTOR_INLINE void occupy(double *frees, Variant variant, double finish)
{
    if (variant.width < SERVER_LANES) {
        occupy_few(frees, variant.width, finish);
        return;
    }
    double behind_last[SERVER_LANES];
    shift_row(frees, behind_last, variant.path);
    double *row = frees;
#pragma GCC unroll 8
    for (size_t left = variant.width / SERVER_LANES - 1; left > 0; left--, row += SERVER_LANES)
        occupy_row(row, row + SERVER_LANES, finish);
    occupy_row(row, behind_last, finish);
}

static const uint64_t ROW_MASK = (1U << ROW_BITS) - 1;

/* `free` must be finite, since a row's number would make infinity a NaN. */
VECTOR_INLINE double head_entry(double free, uint64_t row)
{
    return ((Pair)(((PairMask)(Pair){free, free} & ~(int64_t)ROW_MASK) | (int64_t)row))[0];
}

/* The servers of a node among which the next to fall free comes first. */
typedef struct {
    double *frees, *heads;
    uint64_t row;
} Servers;

VECTOR_INLINE Servers next_servers(double *all_frees, double *all_heads, size_t node,
                                   Variant variant)
{
    Servers servers = {all_frees + node * variant.width};
    if (variant.head_width) {
        servers.heads = all_heads + node * variant.head_width;
        memcpy(&servers.row, servers.heads, sizeof servers.row);
        servers.row &= ROW_MASK;
        servers.frees += servers.row * SERVER_LANES;
    }
    return servers;
}

VECTOR_INLINE void occupy_next(Servers servers, Variant variant, double finish)
{
    if (variant.head_width) {
        double second = servers.frees[1];
        occupy(servers.heads, (Variant){variant.path, variant.head_width},
               head_entry(if_less(finish, second, finish, second), servers.row));
        variant.width = SERVER_LANES;
    }
    occupy(servers.frees, variant, finish);
}

/* What vector instructions prepare for the open loop, or take over from it, a batch at a time. */
typedef struct {
    double gaps_s[VARIATE_BATCH], sizes[VARIATE_BATCH], sojourns_s[VARIATE_BATCH];
} Scratch;

VECTOR_INLINE void widen_variates(const Dispatch *restrict dispatch, Scratch *restrict scratch)
{
    for (int i = dispatch->next; i < VARIATE_BATCH; i++) {
        scratch->gaps_s[i] = dispatch->gaps[i] * dispatch->mean_gap_s;
        scratch->sizes[i] = dispatch->sizes[i];
    }
}

VECTOR_INLINE void count_latencies(Dispatch *restrict dispatch, const Scratch *restrict scratch,
                                   int first)
{
    int32_t bins[VARIATE_BATCH];
    int end = dispatch->next;
    for (int i = first; i < end; i++)
        bins[i] = octave_bin((float)scratch->sojourns_s[i], LATENCY_BITS);
#pragma GCC unroll 4
    for (int i = first; i < end; i++)
        dispatch->latencies[bins[i]]++;
}

/* In overload no branch could predict which requests are dropped, so one is taken as a request of
 * no size, which changes nothing at a busy node. */
VECTOR_INLINE void dispatch_open(Dispatch *restrict dispatch, NodeTally *restrict nodes,
                                 double *restrict all_frees, Variant variant,
                                 Scratch *restrict scratch)
{
    size_t width = variant.width;
    bool follows_first = variant.lone && width >= SERVER_LANES;
    double arrival = dispatch->arrival, first_free = all_frees[0];
    int i = dispatch->next;
    for (; i < VARIATE_BATCH && arrival < dispatch->end; i++) {
        size_t route = variant.lone ? 0 : dispatch->routes[i];
        NodeTally *node = &nodes[route];
        Servers servers = next_servers(all_frees, dispatch->heads, route, variant);
        if (variant.head_width && i + LOOK_AHEAD < VARIATE_BATCH)
            __builtin_prefetch(dispatch->heads +
                               dispatch->routes[i + LOOK_AHEAD] * variant.head_width);
        double service_s = scratch->sizes[i] * node->service_s;
        double latest = arrival + dispatch->patience_s;
        if (!follows_first)
            first_free = servers.frees[0];
        PairMask admitted = (Pair){first_free, first_free} <= (Pair){latest, latest};
        double start = variant.head_width ? if_less(arrival, first_free, first_free, arrival)
                                          : greater(first_free, arrival);
        double finish = start + masked((Pair){service_s, service_s}, admitted)[0];
        if (follows_first) /* known sooner than from the vectors */
            first_free = lesser(finish, servers.frees[server_slot(width, 1)]);
        occupy_next(servers, variant, finish);
        Pair counted = masked((Pair){finish - arrival, 1}, admitted);
        *(Pair *)&node->sojourn_sum_s += counted;
        scratch->sojourns_s[i] = counted[0];
        arrival += scratch->gaps_s[i];
    }
    dispatch->arrival = arrival;
    dispatch->next = i;
}

VECTOR_INLINE uint64_t free_by(const double *group, double time)
{
    uint64_t servers = 0;
    for (uint64_t slot = 0; slot < WIDEST_UNROLLED; slot++)
        servers |= (uint64_t)(group[slot] <= time) << slot;
    return servers;
}

/* Times are not negative, so their bits are in the same order, and those can be vectorised. */
VECTOR_INLINE double earliest_of(const double *frees, size_t width)
{
    int64_t earliest = INT64_MAX;
    for (size_t slot = 0; slot < width; slot++) {
        int64_t bits = 0;
        memcpy(&bits, &frees[slot], sizeof bits);
        earliest = bits < earliest ? bits : earliest;
    }
    double time = 0;
    memcpy(&time, &earliest, sizeof time);
    return time;
}

/* Searches the groups in turn, from the one that has had the longest rest. */
VECTOR_INLINE Vacancies find_vacancies(const double *frees, size_t width, size_t group, double time)
{
    uint64_t servers = 0;
    for (size_t searched = 0; searched < width && !servers; searched += WIDEST_UNROLLED) {
        group = group + WIDEST_UNROLLED < width ? group + WIDEST_UNROLLED : 0;
        servers = free_by(frees + group, time);
    }
    return (Vacancies){servers, group};
}

VECTOR_INLINE void dispatch_unordered(Dispatch *restrict dispatch, size_t width,
                                      Scratch *restrict scratch)
{
    double arrival = dispatch->arrival;
    int i = dispatch->next;
    for (; i < VARIATE_BATCH && arrival < dispatch->end; arrival += scratch->gaps_s[i++]) {
        size_t route = dispatch->routes[i];
        NodeTally *node = &dispatch->nodes[route];
        Vacancies *vacant = &dispatch->vacancies[route];
        double *frees = dispatch->frees + route * width, start = arrival;
        if (!vacant->servers)
            *vacant = find_vacancies(frees, width, vacant->group, arrival);
        if (!vacant->servers) {
            start = earliest_of(frees, width);
            scratch->sojourns_s[i] = 0;
            if (start > arrival + dispatch->patience_s)
                continue;
            *vacant = find_vacancies(frees, width, vacant->group, start);
            vacant->servers &= -vacant->servers; /* those that tie are not idle yet */
        }
        double finish = start + scratch->sizes[i] * node->service_s;
        frees[vacant->group + (size_t)__builtin_ctzll(vacant->servers)] = finish;
        vacant->servers &= vacant->servers - 1;
        *(Pair *)&node->sojourn_sum_s += (Pair){finish - arrival, 1};
        scratch->sojourns_s[i] = finish - arrival;
    }
    dispatch->arrival = arrival;
    dispatch->next = i;
}

/* The winning thread is busy until `free`, and replays its matches. Returns the new winner. */
VECTOR_INLINE uint64_t replay_matches(uint64_t *tree, size_t count, uint64_t winner, double free)
{
    uint64_t entry = thread_entry(free, winner);
    for (size_t at = (count + thread_entry(0, winner)) / 2; at > 0; at /= 2) {
        uint64_t rival = tree[at], earlier = rival < entry ? rival : entry;
        tree[at] = rival ^ entry ^ earlier;
        entry = earlier;
    }
    return entry;
}

/* Requests take threads in order of arrival, and so reach each node in that order too. */
VECTOR_INLINE void dispatch_closed(Dispatch *restrict dispatch, Variant variant)
{
    double arrival = dispatch->arrival;
    uint64_t winner = dispatch->threads[0];
    int i = dispatch->next;
    for (; i < VARIATE_BATCH && arrival < dispatch->end; i++) {
        double sent = greater(thread_free(winner), arrival);
        if (sent <= arrival + dispatch->patience_s) {
            NodeTally *node = &dispatch->nodes[dispatch->routes[i]];
            Servers servers =
                next_servers(dispatch->frees, dispatch->heads, dispatch->routes[i], variant);
            double finish = greater(servers.frees[0], sent) + dispatch->sizes[i] * node->service_s;
            occupy_next(servers, variant, finish);
            winner = replay_matches(dispatch->threads, dispatch->thread_count, winner,
                                    finish + dispatch->base_latency_s);
            node->admitted++;
            node->sojourn_sum_s += finish - sent;
            node->unfinished += finish > dispatch->end;
            dispatch->latencies[octave_bin((float)(finish - sent), LATENCY_BITS)]++;
        }
        arrival += dispatch->gaps[i] * dispatch->mean_gap_s;
    }
    dispatch->threads[0] = winner;
    dispatch->arrival = arrival;
    dispatch->next = i;
}

/* At a lone node each request depends on the last. A local copy of the node stays in registers,
 * which spares each the trip through memory. */
VECTOR_INLINE void dispatch_lone(Dispatch *dispatch, VectorPath path, size_t width,
                                 Scratch *scratch)
{
    double frees[WIDEST_UNROLLED];
    NodeTally node = dispatch->nodes[0];
    memcpy(frees, dispatch->frees, width * sizeof *frees);
    dispatch_open(dispatch, &node, frees, (Variant){path, width, true}, scratch);
    memcpy(dispatch->frees, frees, width * sizeof *frees);
    dispatch->nodes[0] = node;
}

VECTOR_INLINE void dispatch_in_order(Dispatch *dispatch, Variant variant, Scratch *scratch)
{
    if (dispatch->threads)
        dispatch_closed(dispatch, variant);
    else if (!variant.head_width && dispatch->node_count == 1)
        dispatch_lone(dispatch, variant.path, variant.width, scratch);
    else
        dispatch_open(dispatch, dispatch->nodes, dispatch->frees, variant, scratch);
}

VECTOR_INLINE void dispatch_if_width(Dispatch *dispatch, VectorPath path, size_t width,
                                     Scratch *scratch)
{
    if (dispatch->width != width)
        return;
    if (width >= WIDEST_UNROLLED && dispatch->unordered)
        dispatch_unordered(dispatch, width, scratch);
    else if (dispatch_head_width(width, dispatch->node_count))
        dispatch_in_order(dispatch, (Variant){path, width, false, width / SERVER_LANES}, scratch);
    else
        dispatch_in_order(dispatch, (Variant){path, width}, scratch);
}

/* Each width gets loops of its own. */
VECTOR_INLINE void dispatch_by_width(Dispatch *dispatch, VectorPath path, Scratch *scratch)
{
    dispatch_if_width(dispatch, path, 1, scratch);
    dispatch_if_width(dispatch, path, 2, scratch);
    dispatch_if_width(dispatch, path, 4, scratch);
    dispatch_if_width(dispatch, path, 8, scratch);
    dispatch_if_width(dispatch, path, 16, scratch);
    dispatch_if_width(dispatch, path, 32, scratch);
    dispatch_if_width(dispatch, path, 48, scratch);
    dispatch_if_width(dispatch, path, 64, scratch);
    dispatch_if_width(dispatch, path, 128, scratch);
    dispatch_if_width(dispatch, path, 256, scratch);
    dispatch_if_width(dispatch, path, 512, scratch);
    dispatch_if_width(dispatch, path, 1024, scratch);
}

VECTOR_INLINE void dispatch_any(Dispatch *dispatch, VectorPath path)
{
    Scratch scratch;
    int first = dispatch->next;
    bool open = !dispatch->threads;
    if (open)
        widen_variates(dispatch, &scratch);
    dispatch_by_width(dispatch, path, &scratch);
    if (open)
        count_latencies(dispatch, &scratch, first);
}

VECTOR_PATHS(dispatch_any, (Dispatch * dispatch), dispatch, path);

void dispatch_requests(Dispatch *dispatch)
{
    dispatch_any_paths[dispatch->path](dispatch);
}

static int by_time(const void *left, const void *right)
{
    double a = *(const double *)left, b = *(const double *)right;
    return (a > b) - (a < b);
}

static void place_in_order(const double *times, size_t width, double *slots)
{
    double sorted[1U << ROW_BITS];
    qsort(memcpy(sorted, times, width * sizeof *times), width, sizeof *times, by_time);
    for (size_t rank = 0; rank < width; rank++)
        slots[server_slot(width, rank)] = sorted[rank];
}

static void order_heads(const double *frees, size_t head_width, double *heads)
{
    for (size_t row = 0; row < head_width; row++)
        heads[row] = head_entry(lesser(frees[row * SERVER_LANES], DBL_MAX), row);
    place_in_order(heads, head_width, heads);
}

void dispatch_prepare(Dispatch *dispatch, bool few_wait)
{
    size_t width = dispatch->width, head_width = dispatch_head_width(width, dispatch->node_count);
    bool was_unordered = dispatch->unordered;
    dispatch->unordered = few_wait && !dispatch->threads && width >= WIDEST_UNROLLED;
    if (dispatch->unordered) {
        memset(dispatch->vacancies, 0, dispatch->node_count * sizeof *dispatch->vacancies);
        return;
    }
    size_t run = head_width ? SERVER_LANES : width;
    for (size_t slot = 0; was_unordered && slot < dispatch->node_count * width; slot += run)
        place_in_order(dispatch->frees + slot, run, dispatch->frees + slot);
    for (size_t node = 0; head_width && node < dispatch->node_count; node++)
        order_heads(dispatch->frees + node * width, head_width,
                    dispatch->heads + node * head_width);
}

/* With every thread free, the lowest number wins each match. Returns the winner below `at`. */
static uint64_t play_matches(uint64_t *tree, size_t count, size_t at)
{
    if (at >= count)
        return at - count;
    uint64_t left = play_matches(tree, count, 2 * at),
             right = play_matches(tree, count, 2 * at + 1);
    tree[at] = left < right ? right : left;
    return left < right ? left : right;
}

void dispatch_free_threads(Dispatch *dispatch)
{
    if (dispatch->threads)
        dispatch->threads[0] = play_matches(dispatch->threads, dispatch->thread_count, 1);
}
