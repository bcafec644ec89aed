/* What Tiramola gets by polling Ganglia. A group that nothing reads is skipped, which changes no
 * other. */
#include "sim/monitor/ganglia/feeds.h"

#include <gsl/gsl_randist.h>

typedef struct {
    Seed seed, clients_seed;
    Nodes nodes;
    Pass pass;
    ARRAY(int) vms; /* rising, in the order of the feeds' lanes */

    Time window_end;
    Time first_poll;    /* TIME_NEVER between windows */
    Time complete_from; /* polls before this lack a node, and are dropped */
    double polls;
    size_t summed_lanes; /* those that the window's polls have used */
} Ganglia;

static bool is_wanted(const Group *group, const bool *wanted)
{
    for (int i = 0; i < group->count; i++)
        if (ganglia_needs(wanted, group->first + i))
            return true;
    return false;
}

static void *aligned_zeros(size_t size)
{
    return memset(allocate_aligned(size), 0, size);
}

static void *create(const void *settings, const MonitorSetup *setup)
{
    Ganglia *ganglia = aligned_zeros(sizeof *ganglia);
    Seed seed = seed_named(setup->seed, "monitor");
    ganglia->seed = seed_named(seed, "gmond");
    ganglia->clients_seed = seed_named(setup->seed, "client reports");
    ganglia->first_poll = TIME_NEVER;

    Nodes *nodes = &ganglia->nodes;
    nodes->settings = settings;
    nodes->outages = outages_create(nodes->settings->outages, seed_named(seed, "outages"),
                                    setup->evaluation_start);
    ziggurat_init(&nodes->ziggurat);
    for (const Group *group = groups; group < groups + GROUP_COUNT; group++)
        if (is_wanted(group, setup->wanted))
            nodes->watched[nodes->watched_count++] =
                (Feeds){group, pow(1 - nodes->settings->loss, group->count)};
    return ganglia;
}

static void destroy(void *state)
{
    Ganglia *ganglia = state;
    for (int i = 0; i < ganglia->nodes.watched_count; i++) {
        Feeds *feeds = &ganglia->nodes.watched[i];
        for (size_t block = 0; block < feeds->blocks.count; block++)
            free(feeds->blocks.items[block]);
        array_free(&feeds->blocks);
    }
    array_free(&ganglia->vms);
    outages_free(&ganglia->nodes.outages);
    free(ganglia);
}

static FeedBlock *block_of(const Feeds *feeds, size_t node)
{
    return feeds->blocks.items[node / BLOCK_LANES];
}

static void copy_lane(FeedBlock *to, size_t to_lane, const FeedBlock *from, size_t from_lane)
{
    for (size_t column = 0; column < sizeof(FeedBlock); column += sizeof(Column))
        memcpy((char *)to + column + to_lane * sizeof(double),
               (const char *)from + column + from_lane * sizeof(double), sizeof(double));
}

/* Leaves zeros behind. */
static void move_node(Ganglia *ganglia, size_t to, size_t from)
{
    static const FeedBlock empty;
    ganglia->vms.items[to] = ganglia->vms.items[from];
    for (int i = 0; i < ganglia->nodes.watched_count; i++) {
        const Feeds *feeds = &ganglia->nodes.watched[i];
        copy_lane(block_of(feeds, to), to % BLOCK_LANES, block_of(feeds, from), from % BLOCK_LANES);
        copy_lane(block_of(feeds, from), from % BLOCK_LANES, &empty, 0);
    }
}

/* Over the first `count` nodes, in steps. */
static double mean_heard(const Feeds *feeds, int metric, size_t count)
{
    double mean = 0;
    for (size_t node = 0; node < count; node++)
        mean += block_of(feeds, node)->heard[metric][node % BLOCK_LANES] / (double)count;
    return mean;
}

/* Outages aside, the collector hears a node's first values for certain, since Tiramola restarts
 * Ganglia until it does. One that has not been heard leaves the mean of those before it as it is.
 * The VMs that serve from time 0 have always run; later ones start with idle load averages. */
static void start_feed(const Nodes *nodes, const Feeds *feeds, const Slice *slice, size_t node,
                       Seed seed, Time age)
{
    const Group *group = feeds->group;
    FeedBlock *block = block_of(feeds, node);
    size_t lane = node % BLOCK_LANES;
    seed = seed_numbered(seed, group->first - groups[0].first);
    block->seeds[lane] = seed.bits;
    block->losses[lane] = stream_of(seed_numbered(seed, 1));
    block->last_reading[lane] = 0;
    block->next_reading[lane] = (double)(group->collect_every - age % group->collect_every);
    block->next_send[lane] = (double)(group->time_threshold - age % group->time_threshold);

    Usage usage =
        node_usage(&nodes->machine, &slice->nodes[node], slice->demand, slice->node_count);
    Reading reading = {&nodes->machine, usage, nodes->settings->noise};
    draw_in_lane(nodes, group->kind, &reading, slice->from > 0 ? 0 : INFINITY,
                 reading_stream(block, lane), block, lane);
    double values[GROUP_MOST_METRICS] = {0};
    group_values(group->kind, &reading, values);
    block->readings[lane]++;
    bool unheard = slice->from > 0 && node > 0 && outages_cover(&nodes->outages, slice->from);
    for (int i = 0; i < group->count; i++) {
        block->read[i][lane] = whole_steps(values[i] * group->precision);
        block->heard[i][lane] = unheard ? mean_heard(feeds, i, node) : block->read[i][lane];
    }
}

static void start_node(Ganglia *ganglia, const Slice *slice, size_t node)
{
    const Nodes *nodes = &ganglia->nodes;
    ganglia->vms.items[node] = slice->nodes[node].vm;
    Seed seed = seed_numbered(ganglia->seed, (uint64_t)slice->nodes[node].vm);
    Stream stream = stream_of(seed);
    Time age = from_seconds(1200 * stream_uniform(&stream)); /* of gmond; it sets every phase */
    if (slice->from > 0 && stream_uniform(&stream) < nodes->settings->late_share)
        ganglia->complete_from = slice->from + nodes->settings->late_by;
    for (int i = 0; i < nodes->watched_count; i++)
        start_feed(nodes, &nodes->watched[i], slice, node, seed, age);
}

/* Closes the gaps that they leave. The nodes before `from` stay. */
static void drop_departed(Ganglia *ganglia, const Slice *slice, size_t from)
{
    size_t kept = from, next = from;
    for (size_t node = from; node < ganglia->vms.count; node++) {
        while (next < slice->node_count && slice->nodes[next].vm < ganglia->vms.items[node])
            next++;
        if (next == slice->node_count || slice->nodes[next].vm != ganglia->vms.items[node])
            move_node(ganglia, node, node); /* which only clears it */
        else if (kept++ < node)
            move_node(ganglia, kept - 1, node);
    }
    ganglia->vms.count = kept;
}

/* Opens gaps for the slice's other nodes, none of which is before `from`, and starts them there. */
static void add_arrived(Ganglia *ganglia, const Slice *slice, size_t from)
{
    enum { NO_VM = -1 };
    size_t count = slice->node_count, old = ganglia->vms.count;
    array_reserve(&ganglia->vms, count);
    ganglia->vms.count = count;
    for (int i = 0; i < ganglia->nodes.watched_count; i++)
        while (ganglia->nodes.watched[i].blocks.count * BLOCK_LANES < count)
            array_push(&ganglia->nodes.watched[i].blocks, aligned_zeros(sizeof(FeedBlock)));
    for (size_t node = count; node-- > old;) {
        if (old > 0 && ganglia->vms.items[old - 1] == slice->nodes[node].vm)
            move_node(ganglia, node, --old);
        else
            ganglia->vms.items[node] = NO_VM;
    }
    for (size_t node = from; node < count; node++)
        if (ganglia->vms.items[node] == NO_VM)
            start_node(ganglia, slice, node);
}

/* Makes the lanes match the slice's nodes, one for one. */
static void follow_membership(Ganglia *ganglia, const Slice *slice)
{
    size_t same = 0, known = ganglia->vms.count;
    size_t most = known < slice->node_count ? known : slice->node_count;
    while (same < most && ganglia->vms.items[same] == slice->nodes[same].vm)
        same++;
    drop_departed(ganglia, slice, same);
    if (ganglia->vms.count < slice->node_count)
        add_arrived(ganglia, slice, same);
}

static int64_t polls_before(Time first, Time interval, Time time)
{
    return time <= first ? 0 : (time - first - 1) / interval + 1;
}

static Polls polls_within(const Ganglia *ganglia, const Slice *slice)
{
    Time first = ganglia->first_poll, interval = ganglia->nodes.settings->poll_interval;
    Time earliest = time_max(slice->from + 1, ganglia->complete_from);
    first += polls_before(first, interval, earliest) * interval;
    return (Polls){(double)(first - slice->from), 1 / (double)interval,
                   (double)polls_before(first, interval, slice->to + 1),
                   1 / (double)slice->node_count};
}

static void watch(void *state, const Slice *slice)
{
    Ganglia *ganglia = state;
    Nodes *nodes = &ganglia->nodes;
    if (!nodes->watched_count)
        return;
    nodes->machine = machine_of(slice->flavor);
    outages_advance(&nodes->outages, (Period){slice->from, slice->to});
    follow_membership(ganglia, slice);
    if (!slice->node_count)
        return;
    Polls polls = polls_within(ganglia, slice);
    ganglia->polls += polls.count;
    if (ganglia->summed_lanes < slice->node_count)
        ganglia->summed_lanes = slice->node_count < BLOCK_LANES ? slice->node_count : BLOCK_LANES;
    feeds_catch_up_paths[vector_path()](nodes, slice, polls, &ganglia->pass);
}

/* The last poll is at the end. */
static void open_window(void *state, Time start, Time end)
{
    Ganglia *ganglia = state;
    const GangliaSettings *settings = ganglia->nodes.settings;
    Time polled = time_max(0, end - start - settings->poll_delay - 1);
    ganglia->first_poll = end - polled / settings->poll_interval * settings->poll_interval;
    ganglia->window_end = end;
    for (int i = 0; i < ganglia->nodes.watched_count; i++)
        for (int metric = 0; metric < ganglia->nodes.watched[i].group->count; metric++)
            memset(ganglia->nodes.watched[i].sums[metric], 0,
                   ganglia->summed_lanes * sizeof(double));
    ganglia->polls = 0;
    ganglia->summed_lanes = 0;
}

/* In steps. If all polls were dropped, Tiramola would have polled until one was whole. */
static double window_mean(const Ganglia *ganglia, const Feeds *feeds, int metric)
{
    if (ganglia->polls == 0)
        return mean_heard(feeds, metric, ganglia->vms.count);
    double sum = 0;
    for (size_t lane = 0; lane < ganglia->summed_lanes; lane++)
        sum += feeds->sums[metric][lane];
    return sum / ganglia->polls;
}

static double random_factor(Stream *stream, double sd)
{
    double factor = 1 + gsl_ran_gaussian_ziggurat(STREAM_GSL(stream), sd);
    return factor > 0 ? factor : 0;
}

/* In Tiramola's HBase logs, repeating a test moves throughput by 0.35% while the target is met and
 * by 1.5% when it is not, and latency by 3.7%. */
static void disturb_clients(double noise, Seed seed, ClientMeans *clients)
{
    Stream stream = stream_of(seed);
    bool saturated = clients->throughput < 0.97 * clients->load;
    double throughput = random_factor(&stream, noise * (saturated ? 0.015 : 0.0035));
    double latency = random_factor(&stream, noise * 0.037);
    clients->throughput *= throughput;
    clients->read_throughput *= throughput;
    clients->update_throughput *= throughput;
    clients->read_latency_ms *= latency;
    clients->update_latency_ms *= latency;
}

static void report(void *state, Readings *readings)
{
    Ganglia *ganglia = state;
    for (int i = 0; i < ganglia->nodes.watched_count; i++) {
        const Feeds *feeds = &ganglia->nodes.watched[i];
        const Group *group = feeds->group;
        for (int metric = 0; metric < group->count; metric++)
            readings->values[group->first + metric] =
                window_mean(ganglia, feeds, metric) / group->precision;
    }
    ganglia->first_poll = TIME_NEVER;
    ganglia_derive(readings->values);
    if (!ganglia->vms.count)
        memset(readings->values, 0, sizeof readings->values);
    disturb_clients(ganglia->nodes.settings->noise,
                    seed_numbered(ganglia->clients_seed, ganglia->window_end), &readings->clients);
}

const MonitorMethods ganglia_measured = {create, destroy, open_window, watch, report};
