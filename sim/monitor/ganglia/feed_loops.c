/* A node's timers never go through the event queue. A block catches up in rounds, in each of which
 * every node takes its next reading or send. Polls are not visited at all: a value enters the
 * window's mean once, weighted by the number of polls that would have seen it.
 *
 * The loops over all lanes have no branches. What is rare is left to loops over a LaneSet. */
#include "sim/monitor/ganglia/feeds.h"

#if defined(COMPILING_AVX512)
enum { VECTOR_LANES = 8 };
#elif defined(COMPILING_AVX2)
enum { VECTOR_LANES = 4 };
#else
enum { VECTOR_LANES = 2 };
#endif

#define BIT(n) ((LaneSet)1 << (n))
#define EIGHT_BITS(n)                                                                              \
    BIT(n), BIT((n) + 1), BIT((n) + 2), BIT((n) + 3), BIT((n) + 4), BIT((n) + 5), BIT((n) + 6),    \
        BIT((n) + 7)
static const LaneSet lane_bits[] = {EIGHT_BITS(0), EIGHT_BITS(8), EIGHT_BITS(16), EIGHT_BITS(24),
                                    EIGHT_BITS(32)};
_Static_assert(COUNT_OF(lane_bits) == BLOCK_LANES, "a bit for each lane");

/* All ones or all zeros. */
VECTOR_INLINE uint64_t mask_of(LaneSet set, size_t lane)
{
    return -(uint64_t)((set & lane_bits[lane]) != 0);
}

/* Compilers would turn a conditional into a branch, and then leave the loop unvectorised. */
VECTOR_INLINE void store_if(uint64_t mask, double *place, double value)
{
    union {
        double value;
        uint64_t bits;
    } old = {*place}, new = {value};
    old.bits ^= (old.bits ^ new.bits) & mask;
    *place = old.value;
}

VECTOR_INLINE LaneSet lane_if(bool condition, size_t lane)
{
    return lane_bits[lane] & -(LaneSet)condition;
}

VECTOR_INLINE size_t first_lane(LaneSet set)
{
    return (size_t)__builtin_ctzll(set);
}

VECTOR_INLINE void set_usage(UsageColumns *of, size_t lane, Usage usage)
{
    of->cpu_percent[lane] = usage.cpu_percent;
    of->served_rate[lane] = usage.served_rate;
    of->write_rate[lane] = usage.write_rate;
    of->active_tasks[lane] = usage.active_tasks;
    of->data_share[lane] = usage.data_share;
}

/* The mean from the last reading, which may lie before the slice, to a time within it. */
VECTOR_INLINE Usage usage_until(const Pass *pass, const FeedBlock *block, size_t lane, double time)
{
    double last = block->last_reading[lane], earlier = greater(-last, 0) / greater(time - last, 1);
    Usage mean = usage_in_lane(&pass->usage, lane), change = usage_in_lane(&block->used, lane);
    usage_add(&change, &mean, -1);
    usage_add(&mean, &change, earlier);
    return mean;
}

/* Only the draws are made lane by lane, since GSL has a part in them. */
VECTOR_INLINE void read_kind(Pass *pass, GroupKind kind, FeedBlock *block, LaneSet set,
                             size_t lanes)
{
    const Nodes *nodes = pass->nodes;
    Machine machine = nodes->machine;
    double noise = nodes->settings->noise, precision = groups[kind].precision;
    FOR_INDEPENDENT (size_t lane = 0; lane < lanes; lane++) {
        pass->streams[lane].state = reading_stream(block, lane).state;
        set_usage(&pass->since, lane, usage_until(pass, block, lane, pass->now[lane]));
    }
    for (; set; set &= set - 1) {
        size_t lane = first_lane(set);
        double seconds = (pass->now[lane] - block->last_reading[lane]) / (double)SECOND;
        Reading reading =
            reading_in_lane(&nodes->machine, noise, usage_in_lane(&pass->since, lane), block, lane);
        draw_in_lane(nodes, kind, &reading, seconds, pass->streams[lane], block, lane);
    }
    FOR_INDEPENDENT (size_t lane = 0; lane < lanes; lane++) {
        Reading reading =
            reading_in_lane(&machine, noise, usage_in_lane(&pass->since, lane), block, lane);
        double values[GROUP_MOST_METRICS] = {0};
        group_values(kind, &reading, values);
        FOR_UNROLLED (int i = 0; i < GROUP_MOST_METRICS; i++)
            pass->fresh[i][lane] = whole_steps(values[i] * precision);
    }
}

/* Each kind of group gets loops of its own. */
VECTOR_INLINE void read_group(Pass *pass, const Group *group, FeedBlock *block, LaneSet set,
                              size_t lanes)
{
    switch (group->kind) {
    case GROUP_CPU:
        read_kind(pass, GROUP_CPU, block, set, lanes);
        break;
    case GROUP_LOAD:
        read_kind(pass, GROUP_LOAD, block, set, lanes);
        break;
    case GROUP_PROCESSES:
        read_kind(pass, GROUP_PROCESSES, block, set, lanes);
        break;
    case GROUP_MEMORY:
        read_kind(pass, GROUP_MEMORY, block, set, lanes);
        break;
    case GROUP_MEMORY_TOTAL:
        read_kind(pass, GROUP_MEMORY_TOTAL, block, set, lanes);
        break;
    case GROUP_NETWORK:
        read_kind(pass, GROUP_NETWORK, block, set, lanes);
        break;
    case GROUP_DISK:
        read_kind(pass, GROUP_DISK, block, set, lanes);
        break;
    case GROUP_HOST:
        read_kind(pass, GROUP_HOST, block, set, lanes);
        break;
    }
}

/* Returns the lanes in which a value has moved far enough to be sent. gmond compares with the
 * previous reading, not with the last value sent, so a slow drift waits for the timer. */
VECTOR_INLINE LaneSet keep_readings(const Pass *pass, const Group *group, FeedBlock *block,
                                    LaneSet set, size_t lanes)
{
    double enough[GROUP_MOST_METRICS], period = (double)group->collect_every;
    FOR_UNROLLED (int i = 0; i < GROUP_MOST_METRICS; i++)
        enough[i] = i < group->count ? group->value_thresholds[i] * group->precision : INFINITY;
    LaneSet moved = 0;
    FOR_INDEPENDENT (size_t lane = 0; lane < lanes; lane++) {
        uint64_t reads = mask_of(set, lane);
        double beyond = -1, now = pass->now[lane];
        FOR_UNROLLED (int i = 0; i < GROUP_MOST_METRICS; i++) {
            double before = block->read[i][lane], fresh = pass->fresh[i][lane];
            beyond = greater(beyond, fabs(fresh - before) - enough[i]);
            store_if(reads, &block->read[i][lane], fresh);
        }
        moved |= lane_if(beyond >= 0, lane);
        block->readings[lane] += reads & 1U;
        store_if(reads, &block->last_reading[lane], now);
        store_if(reads, &block->next_reading[lane], now + period);
    }
    return moved & set;
}

VECTOR_INLINE void count_polls(Pass *pass, Feeds *feeds, const FeedBlock *block, size_t lane,
                               double polls)
{
    double weight = (polls - pass->counted[lane]) * pass->polls.weight;
    pass->counted[lane] = polls;
    FOR_UNROLLED (int i = 0; i < GROUP_MOST_METRICS; i++)
        feeds->sums[i][lane] += block->heard[i][lane] * weight;
}

VECTOR_INLINE double polls_before(const Polls *polls, double time)
{
    return lesser(whole_steps((time - polls->first - 0.5) * polls->per_ns + 0.5), polls->count);
}

static LaneSet in_outage(const Pass *pass, LaneSet set)
{
    LaneSet covered = 0;
    for (; pass->nodes->outages.current.count && set; set &= set - 1) {
        size_t lane = first_lane(set);
        covered |= lane_if(
            outages_cover(&pass->nodes->outages, pass->start + (Time)pass->now[lane]), lane);
    }
    return covered;
}

/* Each metric travels in a datagram of its own. One uniform draw settles them all: the side of the
 * chance on which it falls decides one, and its place within that side is uniform again. */
static void deliver_some(const Pass *pass, const Group *group, FeedBlock *block, size_t lane)
{
    double loss = pass->nodes->settings->loss, arrival = 1 - loss;
    double draw = stream_uniform(&block->losses[lane]);
    for (int i = 0; i < group->count; i++) {
        bool arrives = draw < arrival;
        if (arrives)
            block->heard[i][lane] = block->read[i][lane];
        draw = arrives ? draw / arrival : (draw - arrival) / loss;
    }
}

VECTOR_INLINE void send(Pass *pass, Feeds *feeds, FeedBlock *block, LaneSet set, size_t lanes)
{
    double period = (double)feeds->group->time_threshold;
    int64_t whole_below = (int64_t)(feeds->all_arrive * 0x1p53); /* in stream_uniform()'s bits */
    LaneSet audible = set & ~in_outage(pass, set), lossy = 0;
    FOR_INDEPENDENT (size_t lane = 0; lane < lanes; lane++) {
        double now = pass->now[lane];
        count_polls(pass, feeds, block, lane, polls_before(&pass->polls, now));
        Stream losses = {block->losses[lane].state};
        uint64_t whole = -(uint64_t)((int64_t)(stream_bits(&losses) >> 11U) < whole_below);
        uint64_t sends = mask_of(set, lane), heard = mask_of(audible, lane);
        uint64_t partly = heard & ~whole; /* deliver_some() will draw again */
        lossy |= lane_bits[lane] & partly;
        block->losses[lane].state ^= (block->losses[lane].state ^ losses.state) & sends & ~partly;
        store_if(sends, &block->next_send[lane], now + period);
        FOR_UNROLLED (int i = 0; i < GROUP_MOST_METRICS; i++)
            store_if(heard & whole, &block->heard[i][lane], block->read[i][lane]);
    }
    for (; lossy; lossy &= lossy - 1)
        deliver_some(pass, feeds->group, block, first_lane(lossy));
}

/* Returns false if nothing was left to do. */
VECTOR_INLINE bool take_round(Pass *pass, Feeds *feeds, FeedBlock *block, size_t lanes)
{
    LaneSet reading = 0, sending = 0;
    FOR_INDEPENDENT (size_t lane = 0; lane < lanes; lane++) {
        double now =
            lesser(lesser(block->next_reading[lane], block->next_send[lane]), pass->length);
        pass->now[lane] = now;
        reading |= lane_if(now == block->next_reading[lane], lane);
        sending |= lane_if(now == block->next_send[lane], lane);
    }
    reading &= pass->occupied;
    sending &= pass->occupied;
    if (reading) {
        read_group(pass, feeds->group, block, reading, lanes);
        sending |= keep_readings(pass, feeds->group, block, reading, lanes);
    }
    if (sending)
        send(pass, feeds, block, sending, lanes);
    return reading | sending;
}

static void catch_up(Pass *pass, Feeds *feeds, FeedBlock *block)
{
    size_t lanes = (pass->count + VECTOR_LANES - 1) / VECTOR_LANES * VECTOR_LANES;
    while (take_round(pass, feeds, block, lanes))
        continue;
    FOR_INDEPENDENT (size_t lane = 0; lane < lanes; lane++) {
        count_polls(pass, feeds, block, lane, pass->polls.count);
        pass->counted[lane] = 0;
        set_usage(&block->used, lane, usage_until(pass, block, lane, pass->length));
        block->last_reading[lane] -= pass->length;
        block->next_reading[lane] -= pass->length;
        block->next_send[lane] -= pass->length;
    }
}

static void start_block(Pass *pass, const Slice *slice, size_t first)
{
    size_t count = slice->node_count - first;
    count = count < BLOCK_LANES ? count : BLOCK_LANES;
    pass->count = count;
    pass->occupied = BIT(count) - 1;
    const NodeActivity *activity = slice->nodes + first;
    Machine machine = pass->nodes->machine;
    FOR_INDEPENDENT (size_t lane = 0; lane < count; lane++)
        set_usage(&pass->usage, lane,
                  node_usage(&machine, &activity[lane], slice->demand, slice->node_count));
}

void THIS_PATH(feeds_catch_up)(Nodes *nodes, const Slice *slice, Polls polls, Pass *pass)
{
    pass->nodes = nodes;
    pass->start = slice->from;
    pass->length = (double)(slice->to - slice->from);
    pass->polls = polls;
    for (size_t block = 0; block * BLOCK_LANES < slice->node_count; block++) {
        start_block(pass, slice, block * BLOCK_LANES);
        for (Feeds *feeds = nodes->watched; feeds < nodes->watched + nodes->watched_count; feeds++)
            catch_up(pass, feeds, feeds->blocks.items[block]);
    }
}
