#include "base/prefetch.h"
#include "sim/cluster/solver/vector/dispatch.h"
#include "sim/core/lanes.h"

enum { LOOK_AHEAD = 24 /* requests */, CACHED_BYTES = 32 * 1024 };

/* Constants in each copy of a loop, so that the compiler can fit it to them. */
typedef struct {
    size_t rows; /* of servers in order, behind the first */
    bool heap;
} Variant;

/* A node, or the top of its heap, in registers. Single times are held twice, in pairs, since only
 * vectors can be chosen between without a jump. */
typedef struct {
    Pair first, work_s;
    Lanes rows[MOST_IN_ORDER / LANES];
} Front;

VECTOR_INLINE void load_front(Front *front, const NodeServers *node, Variant variant)
{
    front->first = pair_of(node->frees[0]);
    front->work_s = pair_of(node->work_s);
    FOR_UNROLLED (size_t row = 0; row < variant.rows; row++)
        front->rows[row] = ((const Lanes *)&node->frees[1])[row];
}

/* Puts the top in its place. The earlier children form a rising sequence, which takes it in as a
 * row would, so no jump depends on the times. */
VECTOR_INLINE void sift_down(double *heap, size_t last)
{
    double top = heap[0];
    size_t at = 0;
    for (size_t child = 1; child < last; at = child, child = 2 * child + 1) {
        child += heap[child + 1] < heap[child];
        heap[at] = lesser(greater(heap[at], top), heap[child]);
    }
    heap[at] = greater(heap[at], top);
}

VECTOR_INLINE void store_front(const Front *front, NodeServers *node, Variant variant, size_t width)
{
    node->frees[0] = front->first[0];
    node->work_s = front->work_s[0];
    if (variant.heap)
        sift_down(node->frees, width);
    FOR_UNROLLED (size_t row = 0; row < variant.rows; row++)
        ((Lanes *)&node->frees[1])[row] = front->rows[row];
}

/* The first server is now busy until `finish`. Those that fall free sooner each move up a rank. */
VECTOR_INLINE void occupy(Front *front, Variant variant, Pair finish)
{
    Lanes *rows = front->rows;
    front->first = finish;
    if (variant.rows)
        front->first = pair_lesser(finish, pair_of(rows[0][0]));
    FOR_UNROLLED (size_t row = 0; row < variant.rows; row++) {
        Lanes next = row + 1 < variant.rows ? rows[row + 1] : lanes_of(INFINITY);
        rows[row] = lanes_taking(rows[row], lanes_shifted(rows[row], next), finish[0]);
    }
}

/* The part of a batch that lies in the slice. Vector instructions prepare it, and count its
 * latencies afterwards. */
typedef struct {
    double gaps_s[VARIATE_BATCH], sizes[VARIATE_BATCH], sojourns_s[VARIATE_BATCH];
    size_t from, to;
} Span;

VECTOR_INLINE void open_span(const Dispatch *restrict dispatch, Span *restrict span)
{
    int32_t gaps_at_most = 0;
    span->from = dispatch->draws.next;
    for (size_t i = span->from; i < VARIATE_BATCH; i++) {
        span->gaps_s[i] = dispatch->draws.gaps[i] * dispatch->mean_gap_s;
        span->sizes[i] = dispatch->draws.sizes[i];
        gaps_at_most += (int32_t)dispatch->draws.gaps[i] + 1;
    }
    double arrival = dispatch->arrival;
    bool whole = arrival + gaps_at_most * dispatch->mean_gap_s < dispatch->end;
    for (span->to = whole ? VARIATE_BATCH : span->from;
         span->to < VARIATE_BATCH && arrival < dispatch->end; span->to++)
        arrival += span->gaps_s[span->to];
}

VECTOR_INLINE void count_latencies(Dispatch *restrict dispatch, const Span *restrict span)
{
    int32_t counters[VARIATE_BATCH];
    for (int32_t i = (int32_t)span->from; i < (int32_t)span->to; i++)
        counters[i] = latency_counter(span->sojourns_s[i], i);
#pragma GCC unroll 4
    for (size_t i = span->from; i < span->to; i++)
        dispatch->latencies.counters[counters[i]]++;
}

/* Returns the request's sojourn and a count of 1, or zeros if it would wait too long. In overload
 * no branch could predict that, so such a request is taken as one of no size, which changes nothing
 * at a busy node. */
VECTOR_INLINE Pair admit(Front *front, Variant variant, Pair arrival, Pair patience_s,
                         Pair service_s)
{
    Pair first = front->first, latest = arrival + patience_s;
    Pair finish = pair_add_if_at_most(first, latest, pair_greater(first, arrival), service_s);
    front->work_s = pair_add_if_at_most(first, latest, front->work_s, service_s);
    occupy(front, variant, finish);
    return pair_if_at_most(first, latest, (Pair){(finish - arrival)[0], 1});
}

VECTOR_INLINE void dispatch_open(Dispatch *restrict dispatch, Variant variant, Span *restrict span)
{
    ServerTable nodes = dispatch->nodes;
    Pair arrival = pair_of(dispatch->arrival), patience_s = pair_of(dispatch->patience_s);
    for (size_t i = span->from, to = span->to; i < to; i++) {
        NodeServers *node = servers_at(&nodes, dispatch->routes[i]);
        if (variant.rows && nodes.count * nodes.stride > CACHED_BYTES)
            prefetch(servers_at(&nodes, dispatch->routes[(i + LOOK_AHEAD) % VARIATE_BATCH]), 1);
        Front front;
        load_front(&front, node, variant);
        Pair service_s = pair_of(span->sizes[i]) * pair_of(node->service_s);
        Pair counted = admit(&front, variant, arrival, patience_s, service_s);
        *(Pair *)&node->sojourn_sum_s += counted;
        span->sojourns_s[i] = counted[0];
        arrival += span->gaps_s[i];
        store_front(&front, node, variant, nodes.width);
    }
    dispatch->arrival = arrival[0];
}

/* At a lone node each request depends on the last, and is spared the trip through memory. */
VECTOR_INLINE void dispatch_lone(Dispatch *restrict dispatch, Variant variant, Span *restrict span)
{
    NodeServers *node = servers_at(&dispatch->nodes, 0);
    Pair arrival = pair_of(dispatch->arrival), patience_s = pair_of(dispatch->patience_s);
    Pair sums = *(Pair *)&node->sojourn_sum_s, mean_s = pair_of(node->service_s);
    Front front;
    load_front(&front, node, variant);
    for (size_t i = span->from, to = span->to; i < to; i++) {
        Pair service_s = span->sizes[i] * mean_s;
        Pair counted = admit(&front, variant, arrival, patience_s, service_s);
        sums += counted;
        span->sojourns_s[i] = counted[0];
        arrival += span->gaps_s[i];
    }
    store_front(&front, node, variant, 0);
    *(Pair *)&node->sojourn_sum_s = sums;
    dispatch->arrival = arrival[0];
}

/* Requests take threads in order of arrival, and so reach each node in that order too. */
VECTOR_INLINE void dispatch_closed(Dispatch *restrict dispatch, Variant variant,
                                   const Span *restrict span)
{
    ServerTable nodes = dispatch->nodes;
    ClientThreads threads = dispatch->threads;
    ThreadEntry winner = threads.tree[0];
    double arrival = dispatch->arrival;
    for (size_t i = span->from, to = span->to; i < to; arrival += span->gaps_s[i++]) {
        double sent = greater(thread_free(winner), arrival);
        if (sent > arrival + dispatch->patience_s)
            continue;
        NodeServers *node = servers_at(&nodes, dispatch->routes[i]);
        Front front;
        load_front(&front, node, variant);
        double service_s = span->sizes[i] * node->service_s;
        double finish = greater(node->frees[0], sent) + service_s;
        occupy(&front, variant, pair_of(finish));
        winner = client_threads_occupy(threads, winner, finish + dispatch->base_latency_s);
        node->admitted++;
        front.work_s += service_s;
        node->sojourn_sum_s += finish - sent;
        node->unfinished += finish > dispatch->end;
        dispatch->latencies.counters[latency_counter(finish - sent, 0)]++;
        store_front(&front, node, variant, nodes.width);
    }
    threads.tree[0] = winner;
    dispatch->arrival = arrival;
}

VECTOR_INLINE void dispatch_span(Dispatch *dispatch, Variant variant, Span *span)
{
    if (dispatch->threads.count)
        dispatch_closed(dispatch, variant, span);
    else if (dispatch->nodes.count == 1 && !variant.heap)
        dispatch_lone(dispatch, variant, span);
    else
        dispatch_open(dispatch, variant, span);
}

/* Each size of front gets loops of its own. */
VECTOR_INLINE void dispatch_by_size(Dispatch *dispatch, Span *span)
{
    size_t behind_first = dispatch->nodes.most_servers - 1;
    if (behind_first == 0)
        dispatch_span(dispatch, (Variant){0}, span);
    else if (behind_first <= LANES)
        dispatch_span(dispatch, (Variant){1}, span);
    else if (behind_first <= MOST_IN_ORDER / 8)
        dispatch_span(dispatch, (Variant){MOST_IN_ORDER / 8 / LANES}, span);
    else if (behind_first <= MOST_IN_ORDER / 4)
        dispatch_span(dispatch, (Variant){MOST_IN_ORDER / 4 / LANES}, span);
    else if (behind_first <= MOST_IN_ORDER / 2)
        dispatch_span(dispatch, (Variant){MOST_IN_ORDER / 2 / LANES}, span);
    else if (behind_first <= MOST_IN_ORDER)
        dispatch_span(dispatch, (Variant){MOST_IN_ORDER / LANES}, span);
    else
        dispatch_span(dispatch, (Variant){.heap = true}, span);
}

void THIS_PATH(dispatch_requests)(Dispatch *dispatch)
{
    _Alignas(sizeof(Lanes)) Span span;
    open_span(dispatch, &span);
    dispatch->draws.next = (int)span.to;
    dispatch_by_size(dispatch, &span);
    if (!dispatch->threads.count)
        count_latencies(dispatch, &span);
}

void THIS_PATH(dispatch_route)(Dispatch *dispatch)
{
    uint32_t count = (uint32_t)dispatch->nodes.count;
    for (int i = 0; i < VARIATE_BATCH; i++)
        dispatch->routes[i] = place_among(dispatch->draws.places[i], count);
}
