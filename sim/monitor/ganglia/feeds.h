/* One collection group on all nodes: its readings, its sends, and what the collector has heard.
 *
 * Each reading has a random stream of its own, keyed by VM, group and number. Nodes lie side by
 * side in blocks, one in each lane, so that vector instructions serve several at once. */
#pragma once

#include "sim/core/vectors.h"
#include "sim/monitor/ganglia/groups.h"
#include "sim/monitor/ganglia/outages.h"

enum { BLOCK_LANES = 40 };

typedef double Column[BLOCK_LANES] __attribute__((aligned(CACHE_LINE)));

typedef struct {
    Column cpu_percent, served_rate, write_rate, active_tasks, data_share;
} UsageColumns;

static inline Usage usage_in_lane(const UsageColumns *of, size_t lane)
{
    return (Usage){of->cpu_percent[lane], of->served_rate[lane], of->write_rate[lane],
                   of->active_tasks[lane], of->data_share[lane]};
}

/* Times are nanoseconds from the start of the next slice. Values are in steps, as in GroupValues.
 * Every member has 8 bytes a lane, and nothing has been heard in a lane without a node. */
typedef struct {
    uint64_t seeds[BLOCK_LANES], readings[BLOCK_LANES];
    Stream losses[BLOCK_LANES]; /* one draw for each send */
    Column last_reading, next_reading, next_send;
    UsageColumns used;                /* the mean since the last reading */
    Column draws[GROUP_MOST_DRAWS];   /* of the last reading */
    Column read[GROUP_MOST_METRICS];  /* on the node */
    Column heard[GROUP_MOST_METRICS]; /* by the collector */
} FeedBlock;

typedef struct {
    const Group *group;
    double all_arrive; /* the chance that a send loses no datagram */
    ARRAY(FeedBlock *) blocks;
    Column sums[GROUP_MOST_METRICS]; /* of the mean node over the window's polls, in parts */
} Feeds;

/* The polls of a slice: they come after its start, up to and including its end. */
typedef struct {
    double first; /* in nanoseconds from its start */
    double per_ns, count;
    double weight; /* of one node in a poll */
} Polls;

typedef struct {
    const GangliaSettings *settings;
    Machine machine;
    Outages outages;
    Ziggurat ziggurat;
    Feeds watched[GROUP_COUNT];
    int watched_count;
} Nodes;

typedef uint64_t LaneSet;

/* Room for the work on one block in one slice. It starts as zeros, and is kept from slice to slice
 * because clearing it would cost a small cluster more than its readings do. */
typedef struct {
    const Nodes *nodes;
    Time start;
    double length; /* of the slice, in nanoseconds */
    Polls polls;
    size_t count; /* of the block's nodes */
    LaneSet occupied;
    UsageColumns usage;

    Column now;                       /* each node's next event */
    Column counted;                   /* the polls that are in the sums */
    UsageColumns since;               /* the mean from the last reading until then */
    Stream streams[BLOCK_LANES];      /* of the round's readings */
    Column fresh[GROUP_MOST_METRICS]; /* the round's readings */
} Pass;

VECTOR_INLINE Reading reading_in_lane(const Machine *machine, double noise, Usage usage,
                                      const FeedBlock *block, size_t lane)
{
    Reading reading = {machine, usage, noise};
    FOR_UNROLLED (int i = 0; i < GROUP_MOST_DRAWS; i++)
        reading.draws[i] = block->draws[i][lane];
    return reading;
}

/* Readings have the even numbers, and the losses have 1. */
static inline Stream reading_stream(const FeedBlock *block, size_t lane)
{
    return stream_of(seed_numbered((Seed){block->seeds[lane]}, 2 * block->readings[lane]));
}

/* Gives a reading its draws, and keeps them. */
VECTOR_INLINE void draw_in_lane(const Nodes *nodes, GroupKind kind, Reading *reading,
                                double seconds, Stream stream, FeedBlock *block, size_t lane)
{
    int count = group_draw(kind, reading, seconds, &nodes->ziggurat, stream);
    FOR_UNROLLED (int i = 0; i < count; i++)
        block->draws[i][lane] = reading->draws[i];
}

/* Takes each watched group through the readings and sends that fall within the slice. */
VECTOR_FUNCTION(feeds_catch_up, Nodes *nodes, const Slice *slice, Polls polls, Pass *pass);
