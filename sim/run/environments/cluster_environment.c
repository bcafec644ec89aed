/* A cluster under load as an environment. Two clocks run over the same slices: the common one, on
 * which the scorer judges the truth, and the policy's, on which the observer reports. */
#include "sim/run/environments/yarn_link.h"
#include "sim/run/metrics/observer.h"
#include "sim/run/scores.h"
#include "sim/run/scoring/scorer.h"

typedef struct {
    EnvironmentSetup setup;
    const World *world;
    Events events;
    Cluster *cluster;
    YarnLink yarn;
    int max_vms;

    size_t load_cursors[2];
    Time load_changes;

    double latency_bounds_s[MOST_LATENCY_BOUNDS];
    Scorer scorer;
    Time scorer_window_ends;
    double actions;

    Observer observer;
    Time interval; /* the policy's */
    bool waits_for_actions;
} ClusterRun;

static void watch(void *environment, const Slice *slice)
{
    ClusterRun *run = environment;
    scorer_watch(&run->scorer, slice);
    monitor_watch(&run->observer.monitor, slice);
}

static void offer_load(ClusterRun *run)
{
    LoadPiece piece = world_load_at(run->world, run->events.now, run->load_cursors);
    cluster_offer(run->cluster, piece.demand);
    run->load_changes = piece.until;
}

/* Windows count from the start of their phase, whose last one may be short. */
static void open_scorer_window(ClusterRun *run)
{
    const World *world = run->world;
    Time now = run->events.now, evaluation_start = world_evaluation_start(world);
    bool training = now < evaluation_start;
    if (now == 0 || now == evaluation_start) {
        const Load *load = training && world->train.load ? world->train.load : world->load;
        cluster_set_keys(run->cluster, load_key_popularity(load));
    }
    if (now == evaluation_start)
        cluster_start_scoring(run->cluster);
    run->scorer_window_ends =
        time_min(now + world->control.interval, training ? evaluation_start : world_end(world));
    scorer_open_window(&run->scorer, now, run->scorer_window_ends);
}

static double steady_capacity(const void *environment, int vms, double read_fraction)
{
    const ClusterRun *run = environment;
    return cluster_steady_capacity(run->world->cluster, vms, read_fraction);
}

static double busiest_cpu_of(const void *environment, int vms)
{
    const ClusterRun *run = environment;
    return cluster_busiest_cpu(run->cluster, vms);
}

static void set_policy_clock(ClusterRun *run, EngineSetup *for_engine)
{
    const World *world = run->world;
    const Policy *policy = &run->setup.plan->policy;
    run->interval = policy->interval == TIME_UNSET ? world->control.interval : policy->interval;
    /* A policy that answers for a budget must see every window. */
    run->waits_for_actions = world->control.wait_for_actions && !policy->type->interval &&
                             isnan(run->setup.plan->slo_budget);

    for_engine->interval_s = to_seconds(run->interval);
    for_engine->training_steps = time_max(0, (world_evaluation_start(world) - 1) / run->interval);
}

static bool reads_each_node(const EnvironmentSetup *setup)
{
    const World *world = setup->plan->world;
    const MonitorType *type = world->monitor.type;
    return !type->pools_nodes &&
           (monitor_is_wanted(type, setup->metrics->used + METRIC_OF_MONITOR) ||
            monitor_is_wanted(type, world->metrics.used + METRIC_OF_MONITOR));
}

static void *create(const EnvironmentSetup *setup, EngineSetup *for_engine)
{
    const World *world = setup->plan->world;
    ClusterFacts facts = cluster_facts(world->cluster);
    ClusterRun *run = NEW(ClusterRun);
    run->setup = *setup;
    run->world = world;
    run->max_vms = facts.max_vms;
    scorer_init(&run->scorer, world);
    observer_init(&run->observer, setup);
    set_policy_clock(run, for_engine);
    for_engine->hints = (ClusterHints){
        .masters = facts.masters,
        .idle_cpu = facts.idle_cpu,
        .busiest_cpu = facts.busiest_cpu,
        .lead_time_s = facts.lead_time_s,
        .capacity = steady_capacity,
        .context = run,
        .busiest_cpu_of = busiest_cpu_of,
        .warmup_s = facts.warmup_depth > 0 ? 2 * facts.warmup_s : 0,
        .vm_concurrency = cluster_steady_concurrency(world->cluster, 0.7) / 0.7,
    };

    ClusterSetup cluster_setup = {
        .events = &run->events,
        .seed = seed_named(setup->seed, "cluster"),
        .initial_vms = policy_initial_vms(&setup->plan->policy, facts.initial_vms),
        .evaluation_start = world_evaluation_start(world),
        .source = yarn_link_start(&run->yarn, world, &run->events, setup->seed, setup->step_log),
        .watch = watch,
        .watcher = run,
        .pools_nodes = !reads_each_node(setup),
        .cancel = setup->cancel,
        .latency_bounds_s = run->latency_bounds_s,
        .latency_bound_count =
            slo_latency_bounds(&world->control.slo, world->cluster,
                               setup->metrics->used[METRIC_TAIL_LATENCY], run->latency_bounds_s),
    };
    run->cluster = run->yarn.cluster = cluster_create(world->cluster, &cluster_setup);
    open_scorer_window(run);
    offer_load(run);
    return run;
}

static void destroy(void *environment)
{
    ClusterRun *run = environment;
    cluster_destroy(run->cluster);
    if (run->yarn.yarn)
        yarn_destroy(run->yarn.yarn);
    events_free(&run->events);
    scorer_free(&run->scorer);
    observer_free(&run->observer);
    free(run);
}

static int headroom_vms(const ClusterRun *run)
{
    return run->yarn.yarn ? yarn_link_headroom(&run->yarn)
                          : run->max_vms - cluster_size(run->cluster).vms;
}

static bool close_scorer_window(ClusterRun *run, Error *error)
{
    Step step;
    cluster_advance(run->cluster);
    if (!scorer_close_window(&run->scorer, run->events.now, run->cluster, headroom_vms(run), &step,
                             error))
        return false;
    if (run->setup.step_log) {
        step.capacity = cluster_capacity(run->cluster);
        step_log_window(run->setup.step_log, &step);
    }
    if (run->events.now < world_end(run->world))
        open_scorer_window(run);
    return true;
}

static bool run_until(ClusterRun *run, Time time, Error *error)
{
    while (run->events.now < time) {
        Time stop = time_min(time, time_min(run->scorer_window_ends, run->load_changes));
        stop = time_min(stop, events_next_time(&run->events)); /* to look for a cancellation */
        events_run_until(&run->events, stop);
        if (stop == run->scorer_window_ends && !close_scorer_window(run, error))
            return false;
        if (stop == run->load_changes && stop < world_end(run->world))
            offer_load(run);
        if (!not_cancelled(run->setup.cancel, error))
            return false;
        if (cluster_failure(run->cluster))
            return fail(error, "%s", cluster_failure(run->cluster));
    }
    return true;
}

static bool run_until_settled(ClusterRun *run, Time latest, Error *error)
{
    while (run->events.now < latest && !cluster_settled(run->cluster))
        if (!run_until(run, time_min(latest, events_next_time(&run->events)), error))
            return false;
    return true;
}

/* Slices end there, and wherever the policy's monitor reads the cluster on the way. */
static bool run_and_watch_until(ClusterRun *run, Time time, Error *error)
{
    do {
        Time reading = monitor_next_reading(&run->observer.monitor, run->events.now);
        if (!run_until(run, time_min(time, reading), error))
            return false;
        cluster_advance(run->cluster);
    } while (run->events.now < time);
    return true;
}

static void act(ClusterRun *run, Action action)
{
    if (action.kind == ACTION_NO_OP)
        return;
    Cluster *cluster = run->cluster;
    ClusterSize before = cluster_size(cluster);
    bool changed = false;
    if (action.kind == ACTION_RESIZE) {
        changed = cluster_resize(cluster, action.amount);
    } else if (action.kind == ACTION_SET_CPUS) {
        changed = cluster_set_cpus(cluster, action_value(action));
    } else {
        cluster_scale(cluster, action_change(action, before.vms));
        ClusterSize after = cluster_size(cluster);
        changed = after.vms + after.queued != before.vms + before.queued;
    }
    run->actions += changed && run->events.now >= world_evaluation_start(run->world);
}

static bool advance(void *environment, const Action *action, double deadline_s, StepResult *result,
                    Error *error)
{
    ClusterRun *run = environment;
    Events *events = &run->events;
    Time end = world_end(run->world);
    Time deadline = isfinite(deadline_s) ? from_seconds(deadline_s) : TIME_NEVER;
    deadline = deadline > events->now ? deadline : TIME_NEVER;
    if (action)
        act(run, *action);
    events_run_until(events, events->now); /* the queue answers at once */
    if (run->waits_for_actions &&
        !run_until_settled(run, time_min(end, deadline - run->interval), error))
        return false;

    Time decision = time_min(events->now + run->interval, deadline);
    cluster_advance(run->cluster);
    monitor_open_window(&run->observer.monitor, events->now, decision);
    if (!run_and_watch_until(run, time_min(decision, end), error))
        return false;

    *result = (StepResult){.observed = decision <= end, .last = decision >= end};
    if (result->observed)
        observer_close_window(&run->observer, decision, run->cluster, headroom_vms(run), result);
    return true;
}

static void record_latencies(const Cluster *cluster, Table *table)
{
    static const double quantiles[] = {0.001, 0.01,  0.02,  0.05,  0.1,    0.15,   0.2,
                                       0.3,   0.4,   0.5,   0.6,   0.7,    0.8,    0.85,
                                       0.9,   0.93,  0.95,  0.97,  0.98,   0.99,   0.993,
                                       0.995, 0.997, 0.998, 0.999, 0.9995, 0.9998, 0.9999};
    for (size_t i = 0; i < COUNT_OF(quantiles); i++) {
        table_add_number(table, quantiles[i]);
        table_add_number(table, 1e3 * cluster_latency_quantile(cluster, quantiles[i]));
    }
}

static void score(void *environment, const EngineSize *size, Outcome *outcome)
{
    ClusterRun *run = environment;
    scorer_score(&run->scorer, run->cluster, outcome->scores);
    outcome->scores[SCORE_ACTIONS] = run->actions;
    outcome->scores[SCORE_REQUEST_FIDELITY] =
        cluster_fidelity(run->world->cluster) == FIDELITY_REQUEST;
    if (run->setup.step_log)
        record_latencies(run->cluster, &outcome->records[RECORD_LATENCIES]);
    yarn_link_score(&run->yarn, run->setup.step_log, outcome);
}

const EnvironmentType cluster_environment = {create, destroy, advance, score};
