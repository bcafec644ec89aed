/* Reads and checks the world of a study. */
#include "sim/run/world.h"

#include "sim/run/environments/yarn_link.h"
#include "sim/run/fidelity.h"
#include "sim/run/metrics/metrics.h"
#include "sim/run/phases.h"

static const Setting control_settings[] = {
    {"interval", &setting_duration, offsetof(Control, interval), "5m", AT_LEAST(0.001),
     .meaning = "The window in which every policy is scored, and the time between the decisions "
                "of those that have no period of their own."},
    {"wait_for_actions", &setting_boolean, offsetof(Control, wait_for_actions), "true",
     .meaning = "Opens a policy's next window only when its last action is complete or held up by "
                "its queue, as Tiramola does. Engines with a native period never wait."},
    {"reward", &setting_formula, offsetof(Control, reward), "total_throughput - 800 * paid_VMs",
     .meaning = "Over any metrics. Engines learn from its value on their reports, and runs are "
                "scored by its value on the truth. The profile web has a default of its own."},
    {"slo", &setting_group, offsetof(Control, slo), .members = slo_settings,
     .meaning = "The service-level objective."},
    {0},
};

static const Setting load_settings[] = {
    {"load", &setting_load, offsetof(World, load), .meaning = "What the clients offer."},
    {0},
};

static const Setting cluster_settings[] = {
    {"cluster", &setting_cluster, offsetof(World, cluster), "{}",
     .meaning = "The cluster that serves it."},
    {0},
};

static const Setting monitor_settings[] = {
    {"monitor", &setting_monitor, offsetof(World, monitor), "{}",
     .meaning = "What measures the cluster for the policies."},
    {0},
};

static const Setting timed_settings[] = {
    {"control", &setting_group, offsetof(World, control), .members = control_settings,
     .meaning = "When policies decide, and how they are judged."},
    {"yarn", &setting_yarn, offsetof(World, yarn),
     .meaning = "The YARN queues that grant the VMs, and the jobs that compete for them."},
    {0},
};

static const Setting scenario_settings[] = {
    {"scenario", &setting_scenario, offsetof(World, scenario),
     .meaning = "One of the scenarios of Lolos et al., in place of a load and a cluster."},
    {0},
};

const Setting world_settings[] = {
    {"load", &setting_inline, .members = load_settings},
    {"cluster", &setting_inline, .members = cluster_settings},
    {"monitor", &setting_inline, .members = monitor_settings},
    {"timed", &setting_inline, .members = timed_settings},
    {"scenario", &setting_inline, .members = scenario_settings},
    {"phases", &setting_inline, .members = phase_settings},
    {0},
};

static bool refuse_keys(Reader *reader, const Node *study, const Setting *table, const char *reason)
{
    for (const Setting *setting = table; setting->name; setting++)
        if (node_get(study, setting->name))
            return reader_fail(reader, node_get(study, setting->name), "%s: %s", setting->name,
                               reason);
    return true;
}

static bool check_yarn(Reader *reader, const Node *study, const World *world,
                       const Resource *container)
{
    YarnSetup times = {.evaluation_start = world_evaluation_start(world),
                       .end = world_end_or_never(world)};
    return !world->yarn || yarn_check(world->yarn, container, &times, reader->error) ||
           reader_blame(reader, node_get(study, "yarn"));
}

/* The load comes first, so that it has an identity of its own by which points can share it. */
static bool read_load(Reader *reader, const Node *study, World *world)
{
    bool ok = settings_fill(reader, load_settings, study, world);
    world->load_identity = reader_take_identity(reader);
    reader_identify(reader, &world->load_identity, sizeof world->load_identity);
    return ok;
}

static bool read_cluster(Reader *reader, const Node *study, World *world)
{
    if (!settings_fill(reader, cluster_settings, study, world))
        return false;
    const Node *block = node_blame(study, "cluster");
    const Node *think = node_get(node_get(block, "clients"), "think");
    if (load_is_users(world->load))
        world->cluster = cluster_for_users(reader, block, world->cluster);
    else if (think)
        warn_at(reader->warnings, think->origin,
                "cluster.clients.think has no effect without 'load.unit: users'");
    return world->cluster != NULL;
}

static bool read_monitor(Reader *reader, const Node *study, World *world)
{
    const Node *block = monitor_block(reader->arena, cluster_profile_monitor(world->cluster),
                                      node_get(study, "monitor"));
    return settings_fill(reader, monitor_settings,
                         block ? node_with(reader->arena, study, "monitor", block) : study, world);
}

static bool read_timed(Reader *reader, const Node *study, World *world)
{
    const Node *block =
        cluster_control_block(reader->arena, world->cluster, node_get(study, "control"));
    return settings_fill(reader, timed_settings,
                         block ? node_with(reader->arena, study, "control", block) : study, world);
}

static bool read_cluster_world(Reader *reader, const Node *study, const EvaluationStarts *starts,
                               World *world)
{
    if (!read_load(reader, study, world) || !read_cluster(reader, study, world) ||
        !read_monitor(reader, study, world))
        return false;
    metrics_list(world->monitor.type, &world->metrics);
    if (!read_timed(reader, study, world) || !phases_read(reader, study, world) ||
        !phases_fit_to_loads(reader, study, starts, world))
        return false;
    if (world_end(world) / world->control.interval > 2 * (Time)WORLD_MOST_STEPS)
        return reader_fail(reader, node_blame(study, "control"),
                           "control.interval gives more than the limit of %d windows in a run",
                           2 * WORLD_MOST_STEPS);
    world->cluster =
        cluster_expecting_keys(reader->arena, world->cluster, load_key_popularity(world->load));
    slo_complete(&world->control.slo, world->cluster, load_read_fraction(world->load));
    world->metrics.on_request[METRIC_TAIL_LATENCY] =
        isnan(world->control.slo.percentile) && cluster_facts(world->cluster).workers_differ;
    if (!fidelity_settle(reader, study, world))
        return false;
    ClusterFacts facts = cluster_facts(world->cluster);
    for (const Flavor *flavor = facts.flavors; flavor < facts.flavors + facts.flavor_count;
         flavor++) {
        Resource container = yarn_link_container(flavor);
        if (!check_yarn(reader, study, world, &container))
            return false;
    }
    return true;
}

static bool read_jobs_world(Reader *reader, const Node *study, World *world)
{
    static const Setting keys_of_vms[] = {{"queue"}, {"user"}, {"label"}, {0}};
    metrics_list(monitor_types[0], &world->metrics); /* for the default reward */
    return refuse_keys(reader, study, cluster_settings, "needs a 'load' to serve") &&
           refuse_keys(reader, study, monitor_settings, "needs a 'load' to measure") &&
           refuse_keys(reader, node_get(study, "yarn"), keys_of_vms,
                       "under yarn this is for the cluster's VMs, which need a 'load'; give it in "
                       "each job") &&
           settings_fill(reader, timed_settings, study, world) &&
           phases_read(reader, study, world) && check_yarn(reader, study, world, NULL);
}

static bool read_scenario_world(Reader *reader, const Node *study, World *world)
{
    static const char reason[] = "does not apply to a scenario, which has its own load and reward";
    world->control.interval = SECOND;
    if (!refuse_keys(reader, study, load_settings, reason) ||
        !refuse_keys(reader, study, cluster_settings, reason) ||
        !refuse_keys(reader, study, monitor_settings, reason) ||
        !refuse_keys(reader, study, timed_settings, reason) ||
        !settings_fill(reader, scenario_settings, study, world) ||
        !phases_read(reader, study, world))
        return false;
    const Node *train = node_get(study, "train"), *evaluate = node_blame(study, "evaluate");
    if (node_get(train, "duration") || world->evaluate.length.steps == INT_UNSET)
        return reader_fail(
            reader, node_get(train, "duration") ? train : evaluate,
            "a scenario has no clock: give evaluate.steps, and train.steps to train");
    scenario_tabulate(world->scenario, reader, world_end(world) / SECOND);
    scenario_list_metrics(&world->metrics);
    return true;
}

static bool read_any_world(Reader *reader, const Node *study, const EvaluationStarts *starts,
                           World *world)
{
    if (node_get(study, "scenario")) {
        world->kind = WORLD_SCENARIO;
        return read_scenario_world(reader, study, world);
    }
    if (node_get(study, "load")) {
        world->kind = WORLD_CLUSTER;
        return read_cluster_world(reader, study, starts, world);
    }
    world->kind = WORLD_JOBS;
    return node_get(study, "yarn")
               ? read_jobs_world(reader, study, world)
               : reader_fail(reader, study, "a study needs 'load', 'scenario' or 'yarn' jobs");
}

const World *world_read(Reader *reader, const Node *study, const EvaluationStarts *starts)
{
    World *world = ARENA_NEW(reader->arena, World);
    MetricList *metrics_before = reader->metrics;
    reader->metrics = &world->metrics;
    reader_take_identity(reader);
    bool ok = read_any_world(reader, study, starts, world);
    reader_identify(reader, &world->kind, sizeof world->kind);
    world->identity = reader_take_identity(reader);
    reader->metrics = metrics_before;
    return ok ? world : NULL;
}

bool world_needs_policy(const World *world)
{
    return world->kind != WORLD_JOBS;
}

void world_note_training(const World *world, EvaluationStarts *starts)
{
    if (world->kind == WORLD_CLUSTER && !world->train.load)
        evaluation_starts_note(starts, world->load_identity, world->train.length.duration);
}

LoadPiece world_load_at(const World *world, Time time, size_t cursors[2])
{
    Time evaluation_start = world_evaluation_start(world);
    bool training = time < evaluation_start, own_load = training && world->train.load;
    Time offset = own_load ? 0 : world->evaluate.from - evaluation_start;
    LoadPiece piece =
        load_at(own_load ? world->train.load : world->load, time + offset, &cursors[own_load]);
    piece.until -= piece.until == TIME_NEVER ? 0 : offset;
    if (training)
        piece.until = time_min(piece.until, evaluation_start);
    return piece;
}

SizeBounds world_bounds(const World *world)
{
    if (world->kind == WORLD_SCENARIO)
        return (SizeBounds){SCENARIO_LEAST_VMS, SCENARIO_INITIAL_VMS, SCENARIO_MOST_VMS};
    ClusterFacts facts = cluster_facts(world->cluster);
    return (SizeBounds){facts.min_vms, facts.initial_vms, facts.max_vms};
}
