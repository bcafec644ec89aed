#include "sim/monitor/ganglia/ganglia.h"

#include "sim/monitor/ganglia/feeds.h"
#include "tests/support/support.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_statistics.h>

enum { MOST_NODES = 200 };

typedef struct {
    Monitor *monitor;
    Time now;
    int nodes;
    NodeActivity each;
    double read_fraction;
    const int *vms; /* NULL if they count from 0 */
} Rig;

static void release_monitor(void *monitor)
{
    monitor_free(monitor);
}

/* Watches one metric, or all if `only` is -1. */
static Rig rig_with(const char *settings_text, int nodes, int only)
{
    MonitorChoice choice;
    read_as(&setting_monitor, settings_text, &choice);
    bool wanted[GANGLIA_METRIC_COUNT];
    for (int metric = 0; metric < GANGLIA_METRIC_COUNT; metric++)
        wanted[metric] = only < 0 || metric == only;
    Monitor *monitor = ARENA_NEW(scratch_arena(), Monitor);
    monitor_init(monitor, choice, &(MonitorSetup){{1}, 0, wanted});
    arena_defer(scratch_arena(), release_monitor, monitor);
    return (Rig){monitor, .nodes = nodes, .each = {0, 2960, 78, 5}, .read_fraction = 1};
}

static void pass(Rig *rig, Time duration)
{
    NodeActivity nodes[MOST_NODES];
    for (int vm = 0; vm < rig->nodes; vm++) {
        nodes[vm] = rig->each;
        nodes[vm].vm = rig->vms ? rig->vms[vm] : vm;
    }
    monitor_watch(rig->monitor, &(Slice){rig->now,
                                         rig->now + duration,
                                         {0, rig->read_fraction},
                                         .flavor = {1, 1024, 10},
                                         .nodes = nodes,
                                         .node_count = rig->nodes});
    rig->now += duration;
}

static const double *window(Rig *rig, Time duration, int slices)
{
    monitor_open_window(rig->monitor, rig->now, rig->now + duration);
    for (int i = 0; i < slices; i++)
        pass(rig, duration / slices);
    return monitor_close_window(rig->monitor)->values;
}

static double cpu_now(Rig *rig, Time after)
{
    pass(rig, after - 1);
    return 100 - window(rig, 1, 1)[GANGLIA_CPU_IDLE];
}

/* Means of Tiramola's HBase runs 8 and 9, at 2,960 operations per second on each server. */
static void values_match_the_measurements(void **state)
{
    static const struct {
        GangliaMetric metric;
        double mean, share;
    } measured[] = {
        {GANGLIA_CPU_USER, 51.8, 0.02},       {GANGLIA_CPU_SYSTEM, 25.8, 0.02},
        {GANGLIA_LOAD_ONE, 2.8, 0.1},         {GANGLIA_PROC_RUN, 4.14, 0.1},
        {GANGLIA_PROC_TOTAL, 329.8, 0.01},    {GANGLIA_MEM_FREE, 187220, 0.03},
        {GANGLIA_MEM_BUFFERS, 54101, 0.03},   {GANGLIA_MEM_CACHED, 235830, 0.03},
        {GANGLIA_MEM_TOTAL, 1017876, 1e-9},   {GANGLIA_BYTES_IN, 600300, 0.02},
        {GANGLIA_BYTES_OUT, 3942500, 0.02},   {GANGLIA_PKTS_IN, 4439, 0.02},
        {GANGLIA_PKTS_OUT, 4890, 0.02},       {GANGLIA_DISK_FREE, 4.196, 0.02},
        {GANGLIA_PART_MAX_USED, 60.17, 0.02}, {GANGLIA_HOST_CPU, 2.905, 0.03},
        {GANGLIA_HOST_THREADS, 6.885, 0.03},  {GANGLIA_WRITE_IO_REQS, 1.459, 0.06},
    };
    Rig rig = rig_with("{}", 9, -1);
    const double *report = window(&rig, 6 * HOUR, 1);
    for (size_t i = 0; i < COUNT_OF(measured); i++)
        assert_close(report[measured[i].metric], measured[i].mean, measured[i].share);

    rig.read_fraction = 0.7; /* run 6 */
    rig.each.served_rate = 1705;
    report = window(&rig, 6 * HOUR, 1);
    assert_close(report[GANGLIA_BYTES_IN], 624490, 0.03);
    assert_close(report[GANGLIA_WRITE_IO_REQS], 4.0, 0.05);
}

static void a_step_shows_within_two_readings(void **state)
{
    Rig rig = rig_with("{noise: 0, loss: 0}", MOST_NODES, -1);
    rig.each.cpu_percent = 20;
    pass(&rig, HOUR);
    rig.each.cpu_percent = 80;
    /* After one period each node has averaged a uniform share of it; after two, all of it. */
    assert_near(cpu_now(&rig, 20 * SECOND), 50, 3);
    assert_near(cpu_now(&rig, 20 * SECOND), 80, 0.1);
}

static void a_slow_drift_waits_for_the_timer(void **state)
{
    Rig rig = rig_with("{noise: 0, loss: 0}", 1, -1);
    rig.each.cpu_percent = 20;
    int changes = 0;
    double last = cpu_now(&rig, HOUR);
    for (int second = 0; second < 900; second++) {
        rig.each.cpu_percent += 0.02;
        double seen = cpu_now(&rig, SECOND);
        changes += seen != last;
        last = seen;
    }
    assert_int_equal(changes, 900 / 90);
}

static void load_one_shows_63_percent_of_a_step_after_a_minute(void **state)
{
    Rig rig = rig_with("{noise: 0, loss: 0}", MOST_NODES, -1);
    rig.each.runnable = 0;
    pass(&rig, HOUR);
    rig.each.runnable = 1e9;
    pass(&rig, 70 * SECOND - 1); /* a reading is 10 s old on average */
    double seen = window(&rig, 1, 1)[GANGLIA_LOAD_ONE];
    assert_true(seen > 0.45 * 6 && seen < 0.65 * 6); /* the threshold holds back the last steps */
}

static void lost_datagrams_and_outages_leave_old_values(void **state)
{
    Rig deaf = rig_with("{noise: 0, loss: 1}", 3, -1);
    Rig cut = rig_with("{noise: 0, outages: [{at: 1h, duration: 30m}]}", 3, -1);
    pass(&deaf, HOUR);
    pass(&cut, HOUR);
    deaf.each.cpu_percent = cut.each.cpu_percent = 20;
    assert_near(cpu_now(&deaf, HOUR), 78, 1e-9);
    assert_near(cpu_now(&cut, 29 * MINUTE), 78, 1e-9);
    assert_near(cpu_now(&cut, 5 * MINUTE), 20, 1e-9);
}

/* At this noise each reading of the network's four metrics is new, and is sent. */
static void each_metric_is_lost_on_its_own(void **state)
{
    enum { SENDS = 20000, METRICS = 4 };
    const double loss = 0.3;
    Rig rig = rig_with(formatted("{loss: %g}", loss), 1, GANGLIA_BYTES_IN);
    double before[METRICS] = {0}, shares[1U << METRICS] = {0}; /* by the set of those lost */
    for (int send = 0; send < SENDS; send++) {
        pass(&rig, 40 * SECOND - 1);
        const double *seen = window(&rig, 1, 1) + GANGLIA_BYTES_IN;
        unsigned lost = 0;
        for (unsigned i = 0; i < METRICS; i++)
            lost |= (unsigned)(seen[i] == before[i]) << i;
        memcpy(before, seen, sizeof before);
        shares[lost] += 1.0 / SENDS;
    }
    for (unsigned lost = 0; lost < COUNT_OF(shares); lost++) {
        int count = __builtin_popcount(lost);
        double chance = pow(loss, count) * pow(1 - loss, METRICS - count);
        assert_near(shares[lost], chance, 4 * sqrt(chance / SENDS));
    }
}

static void a_test_of_180_s_is_the_mean_of_15_polls(void **state)
{
    Rig whole = rig_with("{}", 5, -1), polled = rig_with("{}", 5, -1);
    pass(&polled, 30 * SECOND);
    double sum = 0;
    for (int poll = 0; poll < 15; poll++)
        sum += cpu_now(&polled, 10 * SECOND);
    assert_near(100 - window(&whole, 180 * SECOND, 9)[GANGLIA_CPU_IDLE], sum / 15, 1e-9);
}

static void a_reading_of_cpu_varies_by_three_points(void **state)
{
    double seen[4000];
    Rig rig = rig_with("{}", 1, -1);
    for (size_t i = 0; i < COUNT_OF(seen); i++)
        seen[i] = cpu_now(&rig, 200 * SECOND);
    assert_close(gsl_stats_sd(seen, 1, COUNT_OF(seen)), 3, 0.1);
}

static void skipping_groups_changes_no_other(void **state)
{
    static const char settings[] =
        "{loss: 0.2, late_share: 0.5, outages: {every: 9m, duration: 1m}}";
    for (int metric = 0; metric < GANGLIA_METRIC_COUNT; metric++) {
        Rig all = rig_with(settings, 3, -1), one = rig_with(settings, 3, metric);
        for (int step = 0; step < 40; step++) {
            all.nodes = one.nodes = 3 + step * 7 % 5;
            assert_near(window(&one, MINUTE, 2)[metric], window(&all, MINUTE, 2)[metric], 0);
        }
    }
}

static void a_node_that_joins_in_an_outage_is_not_heard(void **state)
{
    Rig rig = rig_with("{noise: 0, loss: 0, outages: [{at: 10m, duration: 20m}]}", 2, -1);
    assert_near(cpu_now(&rig, 15 * MINUTE), 78, 1e-9);
    rig.nodes = 4;
    rig.each.cpu_percent = 40;
    assert_near(cpu_now(&rig, 10 * MINUTE), 78, 1e-9);
    assert_near(cpu_now(&rig, 10 * MINUTE), 40, 1e-9);
}

/* VMs come and go anywhere in the order, and so change their lanes and blocks. */
static void a_cluster_reports_the_mean_of_what_its_vms_would_alone(void **state)
{
    static const char settings[] = "{loss: 0.1, late_share: 0}";
    static const GangliaMetric metrics[] = {GANGLIA_CPU_IDLE, GANGLIA_LOAD_FIVE, GANGLIA_PKTS_IN};
    enum { VMS = 4 * BLOCK_LANES, STEPS = 12 };
    Rig cluster = rig_with(settings, 0, -1), alone[VMS];
    int numbers[VMS], members[VMS], from[VMS], to[VMS];
    Stream stream = {7};
    for (int vm = 0; vm < VMS; vm++) {
        alone[vm] = rig_with(settings, 0, -1);
        numbers[vm] = vm;
        alone[vm].vms = &numbers[vm];
        from[vm] = (int)stream_below(&stream, STEPS / 2);
        to[vm] = from[vm] + (int)stream_below(&stream, STEPS);
    }
    cluster.vms = members;
    for (int step = 0; step < STEPS; step++) {
        double sums[COUNT_OF(metrics)] = {0};
        cluster.nodes = 0;
        cluster.each.cpu_percent = 100 * stream_uniform(&stream);
        for (int vm = 0; vm < VMS; vm++) {
            alone[vm].each = cluster.each;
            alone[vm].nodes = step >= from[vm] && step <= to[vm];
            if (alone[vm].nodes)
                members[cluster.nodes++] = vm;
            const double *own = window(&alone[vm], 70 * SECOND, 2);
            for (size_t i = 0; i < COUNT_OF(metrics); i++)
                sums[i] += own[metrics[i]];
        }
        const double *report = window(&cluster, 70 * SECOND, 2);
        for (size_t i = 0; i < COUNT_OF(metrics); i++)
            assert_near(report[metrics[i]], sums[i] / cluster.nodes, 1e-9);
    }
}

static void the_ziggurat_draws_what_gsl_does(void **state)
{
    enum { DRAWS = 1000000 };
    Ziggurat ziggurat;
    ziggurat_init(&ziggurat);
    Stream ours = {1}, theirs = ours;
    int different = 0;
    for (int i = 0; i < DRAWS; i++)
        different +=
            ziggurat_draw(&ziggurat, &ours) != gsl_ran_gaussian_ziggurat(STREAM_GSL(&theirs), 1);
    assert_int_equal(different, 0);
}

static void catch_up_an_hour(VectorPath path, FeedBlock *block, Feeds *feeds)
{
    GangliaSettings settings = {.noise = 1, .loss = 0.1};
    Nodes nodes = {&settings, {1, 1024, 10}, .watched_count = 1};
    ziggurat_init(&nodes.ziggurat);
    nodes.watched[0] = (Feeds){groups, pow(0.9, 5), .blocks.items = &block};
    NodeActivity activity[BLOCK_LANES];
    for (int lane = 0; lane < BLOCK_LANES; lane++) {
        activity[lane] = (NodeActivity){lane, 70.0 * lane, 2.55 * lane, 1};
        block->seeds[lane] = block->losses[lane].state = mix64(lane);
        block->next_reading[lane] = block->next_send[lane] = lane * 0.3e9;
    }
    Slice slice = {0, HOUR, {0, 0.5}, .nodes = activity, .node_count = BLOCK_LANES};
    feeds_catch_up_paths[path](&nodes, &slice, (Polls){10e9, 1e-10, 360, 0.1}, &(Pass){0});
    *feeds = nodes.watched[0];
}

static void every_vector_path_gives_the_same_bits(void **state)
{
    FeedBlock blocks[VECTOR_PATH_COUNT] = {0};
    Feeds feeds[VECTOR_PATH_COUNT];
    VectorPath widest = widest_path_to_test();
    for (VectorPath path = VECTORS_PORTABLE; path <= widest; path++) {
        catch_up_an_hour(path, &blocks[path], &feeds[path]);
        assert_int_equal(blocks[path].readings[1], 180);
        assert_memory_equal(&blocks[path], blocks, sizeof *blocks);
        assert_memory_equal(feeds[path].sums, feeds->sums, sizeof feeds->sums);
    }
}

RUN_TESTS(TEST(a_cluster_reports_the_mean_of_what_its_vms_would_alone),
          TEST(the_ziggurat_draws_what_gsl_does), TEST(every_vector_path_gives_the_same_bits),
          TEST(a_node_that_joins_in_an_outage_is_not_heard), TEST(values_match_the_measurements),
          TEST(a_step_shows_within_two_readings), TEST(a_slow_drift_waits_for_the_timer),
          TEST(load_one_shows_63_percent_of_a_step_after_a_minute),
          TEST(lost_datagrams_and_outages_leave_old_values), TEST(each_metric_is_lost_on_its_own),
          TEST(a_test_of_180_s_is_the_mean_of_15_polls),
          TEST(a_reading_of_cpu_varies_by_three_points), TEST(skipping_groups_changes_no_other))
