#include "sim/cluster/dispatch.h"

#include "sim/cluster/extremes.h"

typedef double Row
    __attribute__((vector_size(SERVER_LANES * sizeof(double)), aligned(sizeof(double))));

typedef double Pair __attribute__((vector_size(2 * sizeof(double)), aligned(sizeof(double))));
typedef __typeof__((Pair){0} < (Pair){0}) PairMask;

VECTOR_INLINE Pair masked(Pair values, PairMask keep)
{
    return (Pair)((PairMask)values & keep);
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

VECTOR_INLINE void occupy(double *frees, size_t width, double finish)
{
    if (width < SERVER_LANES) {
        occupy_few(frees, width, finish);
        return;
    }
    Row first, never = {INFINITY};
    double behind_last[SERVER_LANES];
    memcpy(&first, frees, sizeof first);
    first = __builtin_shufflevector(first, never, 1, 2, 3, 4, 5, 6, 7, 8);
    memcpy(behind_last, &first, sizeof first);
    double *row = frees;
    for (; row < frees + width - SERVER_LANES; row += SERVER_LANES)
        occupy_row(row, row + SERVER_LANES, finish);
    occupy_row(row, behind_last, finish);
}

VECTOR_INLINE void count_latencies(Dispatch *restrict dispatch, const float *sojourns, int from,
                                   int to)
{
    int32_t bins[VARIATE_BATCH];
    for (int i = from; i < to; i++)
        bins[i] = octave_bin(sojourns[i], LATENCY_BITS);
    for (int i = from; i < to; i++)
        dispatch->latencies[bins[i]]++;
}

/* In overload no branch could predict which requests are dropped, so one is taken as a request of
 * no size, which changes nothing at a busy node. */
VECTOR_INLINE void dispatch_open(Dispatch *restrict dispatch, size_t width)
{
    float sojourns[VARIATE_BATCH];
    NodeTally *restrict nodes = dispatch->nodes;
    double *restrict all_frees = dispatch->frees;
    double arrival = dispatch->arrival;
    int i = dispatch->next;
    for (; i < VARIATE_BATCH && arrival < dispatch->end; i++) {
        NodeTally *node = &nodes[dispatch->routes[i]];
        double *frees = all_frees + dispatch->routes[i] * width;
        double service_s = dispatch->sizes[i] * node->service_s;
        double latest = arrival + dispatch->patience_s;
        PairMask admitted = (Pair){frees[0], frees[0]} <= (Pair){latest, latest};
        double finish =
            greater(frees[0], arrival) + masked((Pair){service_s, service_s}, admitted)[0];
        occupy(frees, width, finish);
        Pair counted = masked((Pair){finish - arrival, 1}, admitted);
        *(Pair *)&node->sojourn_sum_s += counted;
        sojourns[i] = (float)counted[0];
        arrival += dispatch->gaps[i] * dispatch->mean_gap_s;
    }
    count_latencies(dispatch, sojourns, dispatch->next, i);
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
VECTOR_INLINE void dispatch_closed(Dispatch *restrict dispatch, size_t width)
{
    double arrival = dispatch->arrival;
    uint64_t winner = dispatch->threads[0];
    int i = dispatch->next;
    for (; i < VARIATE_BATCH && arrival < dispatch->end; i++) {
        double sent = greater(thread_free(winner), arrival);
        if (sent <= arrival + dispatch->patience_s) {
            NodeTally *node = &dispatch->nodes[dispatch->routes[i]];
            double *frees = dispatch->frees + dispatch->routes[i] * width;
            double finish = greater(frees[0], sent) + dispatch->sizes[i] * node->service_s;
            occupy(frees, width, finish);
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

VECTOR_INLINE void dispatch_at_width(Dispatch *dispatch, size_t width)
{
    if (dispatch->threads)
        dispatch_closed(dispatch, width);
    else
        dispatch_open(dispatch, width);
}

/* Each usual width gets loops of its own. */
VECTOR_INLINE void dispatch_any(Dispatch *dispatch)
{
    switch (dispatch->width) {
    case 1:
        dispatch_at_width(dispatch, 1);
        break;
    case 2:
        dispatch_at_width(dispatch, 2);
        break;
    case 4:
        dispatch_at_width(dispatch, 4);
        break;
    case SERVER_LANES:
        dispatch_at_width(dispatch, SERVER_LANES);
        break;
    default:
        if (dispatch->width > SERVER_LANES)
            dispatch_at_width(dispatch, dispatch->width);
    }
}

VECTOR_PATHS(dispatch_any, (Dispatch * dispatch), dispatch);

void dispatch_requests(Dispatch *dispatch)
{
    dispatch_any_paths[dispatch->path](dispatch);
}
