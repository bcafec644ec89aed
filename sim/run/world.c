/* Reads and checks the world of a study. */
#include "sim/run/world.h"

#include "sim/run/metrics.h"

static const Setting control_settings[] = {
    {"interval", &setting_duration, offsetof(Control, interval), "5m", AT_LEAST(0.001),
     .meaning = "The window in which every policy is scored, and the time between the decisions "
                "of those that have no period of their own."},
    {"wait_for_actions", &setting_boolean, offsetof(Control, wait_for_actions), "true",
     .meaning = "Opens a policy's next window only when its last action is complete or held up by "
                "its queue, as Tiramola does. Engines with a native period never wait."},
    {"reward", &setting_formula, offsetof(Control, reward),
     "total_throughput - 800 * number_of_VMs",
     .meaning = "Over any metrics. Engines learn from its value on their reports, and runs are "
                "scored by its value on the truth."},
    {"slo", &setting_group, offsetof(Control, slo), .members = objective_settings,
     .meaning = "The service-level objective."},
    {0},
};

static const Setting length_settings[] = {
    {"duration", &setting_duration, offsetof(Length, duration),
     .meaning = "How long the phase lasts. By default there is no training, and evaluation takes "
                "the rest of the trace."},
    {"steps", &setting_integer, offsetof(Length, steps), BETWEEN(0, WORLD_MOST_STEPS),
     .meaning = "The same as a number of control intervals, or of a scenario's steps."},
    {0},
};

static const Setting train_settings[] = {
    {"length", &setting_inline, offsetof(TrainingPhase, length), .members = length_settings},
    {"load", &setting_load, offsetof(TrainingPhase, load),
     .meaning = "A load for training alone, which then lasts as long by default. Evaluation starts "
                "`load` from its beginning."},
    {0},
};

/* Apart from the world's key, so that sweeping it does not repeat runs that never explore. */
static const Setting exploration_settings[] = {
    {"epsilon", &setting_number, offsetof(TrainingPhase, epsilon), "0.5", BETWEEN(0, 1),
     .meaning = "The chance that a learning engine takes a random legal action."},
    {0},
};

static const Setting all_train_settings[] = {
    {"phase", &setting_inline, .members = train_settings},
    {"exploration", &setting_inline, .members = exploration_settings},
    {0},
};

static bool read_training(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    Reader unkeyed = {reader->arena, reader->inputs, reader->error, .path = {"train"}, .depth = 1};
    return settings_check_keys(reader, (const Setting *const[]){all_train_settings, NULL}, node) &&
           settings_fill(reader, train_settings, node, field) &&
           settings_fill(&unkeyed, exploration_settings, node, field);
}

static const SettingType setting_training = {"group", sizeof(TrainingPhase), read_training,
                                             KEYED_BY_READ, .members = all_train_settings};

static const Setting evaluate_settings[] = {
    {"length", &setting_inline, offsetof(EvaluationPhase, length), .members = length_settings},
    {"learn", &setting_boolean, offsetof(EvaluationPhase, learn), "true",
     .meaning = "Whether engines go on learning. False freezes what training taught them."},
    {0},
};

static const Setting phase_settings[] = {
    {"train", &setting_training, offsetof(World, train), "{}",
     .meaning = "The first phase, in which learning engines explore. It is not scored."},
    {"evaluate", &setting_group, offsetof(World, evaluate), .members = evaluate_settings,
     .meaning = "The phase that is scored."},
    {0},
};

static const Setting served_load_settings[] = {
    {"load", &setting_load, offsetof(World, load), .meaning = "What the clients offer."},
    {"cluster", &setting_cluster, offsetof(World, cluster), "{}",
     .meaning = "The cluster that serves it."},
    {"monitor", &setting_group, offsetof(World, monitor), .members = monitor_settings,
     .meaning = "Ganglia, and how it is polled."},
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
    {"served load", &setting_inline, .members = served_load_settings},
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

static bool resolve_steps(Reader *reader, const Node *phase, Time step, Length *length)
{
    if (length->steps == INT_UNSET)
        return true;
    if (length->duration != TIME_UNSET)
        return reader_fail(reader, phase, "give a phase 'duration' or 'steps', not both");
    if (length->steps > TIME_LIMIT / step)
        return reader_fail(reader, phase, "the phase is longer than the limit of 50 years");
    length->duration = length->steps * step;
    return true;
}

static bool read_phases(Reader *reader, const Node *study, World *world)
{
    Time step = world->control.interval;
    if (!settings_fill(reader, phase_settings, study, world) ||
        !resolve_steps(reader, node_get(study, "train"), step, &world->train.length) ||
        !resolve_steps(reader, node_get(study, "evaluate"), step, &world->evaluate.length))
        return false;
    if (world->train.load && world->kind != WORLD_CLUSTER)
        return reader_fail(reader, node_get(study, "train"), "train.load needs a 'load' to follow");
    Time *training = &world->train.length.duration;
    if (*training == TIME_UNSET)
        *training = world->train.load ? load_length(world->train.load) : 0;
    if (*training == TIME_NEVER)
        return reader_fail(reader, node_get(study, "train"),
                           "train.load never ends, so train.duration is needed");
    if (world->evaluate.length.duration == 0)
        return reader_fail(reader, node_get(study, "evaluate"),
                           "evaluate: must last some time, since only it is scored");
    return true;
}

static bool check_lasts(Reader *reader, const Node *phase, const char *key, Time available,
                        Time needed)
{
    return needed <= available ||
           reader_fail(reader, phase,
                       "%s lasts %s, but the run needs %s of it; shorten the phase, or set "
                       "%s.repeat to loop it",
                       key, duration_text(available).text, duration_text(needed).text, key);
}

/* A trace is never looped or padded unasked, so the phases must fit in their loads. */
static bool fit_phases_to_loads(Reader *reader, const Node *study, World *world)
{
    const Node *train = node_blame(study, "train");
    Time training = world->train.length.duration, *evaluation = &world->evaluate.length.duration;
    Time available = load_length(world->load), spent = world->train.load ? 0 : training;
    if (world->train.load &&
        !check_lasts(reader, train, "train.load", load_length(world->train.load), training))
        return false;
    if (*evaluation != TIME_UNSET)
        return check_lasts(reader, node_get(study, "evaluate"), "load", available,
                           spent + *evaluation);
    if (available == TIME_NEVER)
        return reader_fail(reader, node_get(study, "load"),
                           "this load never ends, so evaluate.duration is needed");
    if (available <= spent)
        return reader_fail(reader, train,
                           "training takes all %s of the load and leaves none to evaluate; shorten "
                           "it, or set load.repeat and evaluate.duration",
                           duration_text(available).text);
    *evaluation = available - spent;
    return true;
}

static bool check_yarn(Reader *reader, const Node *study, const World *world,
                       const Resource *container)
{
    bool bounded = world->evaluate.length.duration != TIME_UNSET;
    return !world->yarn || yarn_check_service(world->yarn, container, bounded, reader->error) ||
           reader_blame(reader, node_get(study, "yarn"));
}

static void list_cluster_metrics(Vocabulary *metrics)
{
    for (int metric = 0; metric < METRIC_COUNT; metric++)
        metrics->names[metrics->count++] = cluster_metrics[metric].name;
}

static bool read_cluster_world(Reader *reader, const Node *study, World *world)
{
    list_cluster_metrics(&world->metrics);
    if (!settings_fill(reader, served_load_settings, study, world) ||
        !settings_fill(reader, timed_settings, study, world) ||
        !read_phases(reader, study, world) || !fit_phases_to_loads(reader, study, world))
        return false;
    if (world_end(world) / world->control.interval > 2 * (Time)WORLD_MOST_STEPS)
        return reader_fail(reader, node_blame(study, "control"),
                           "control.interval gives more than the limit of %d windows in a run",
                           2 * WORLD_MOST_STEPS);
    ClusterFacts facts = cluster_facts(world->cluster);
    for (const Flavor *flavor = facts.flavors; flavor < facts.flavors + facts.flavor_count;
         flavor++)
        if (!check_yarn(reader, study, world, &(Resource){flavor->ram_mb, flavor->cpus}))
            return false;
    return true;
}

static bool read_jobs_world(Reader *reader, const Node *study, World *world)
{
    list_cluster_metrics(&world->metrics);
    return refuse_keys(reader, study, served_load_settings, "needs a 'load' to serve") &&
           settings_fill(reader, timed_settings, study, world) &&
           read_phases(reader, study, world) && check_yarn(reader, study, world, NULL);
}

static bool read_scenario_world(Reader *reader, const Node *study, World *world)
{
    static const char reason[] = "does not apply to a scenario, which has its own load and reward";
    world->control.interval = SECOND;
    if (!refuse_keys(reader, study, served_load_settings, reason) ||
        !refuse_keys(reader, study, timed_settings, reason) ||
        !settings_fill(reader, scenario_settings, study, world) ||
        !read_phases(reader, study, world))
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

static bool read_any_world(Reader *reader, const Node *study, World *world)
{
    if (node_get(study, "scenario")) {
        world->kind = WORLD_SCENARIO;
        return read_scenario_world(reader, study, world);
    }
    if (node_get(study, "load")) {
        world->kind = WORLD_CLUSTER;
        return read_cluster_world(reader, study, world);
    }
    world->kind = WORLD_JOBS;
    return node_get(study, "yarn")
               ? read_jobs_world(reader, study, world)
               : reader_fail(reader, study, "a study needs 'load', 'scenario' or 'yarn' jobs");
}

const World *world_read(Reader *reader, const Node *study)
{
    World *world = ARENA_NEW(reader->arena, World);
    Vocabulary *metrics_before = reader->metrics;
    reader->metrics = &world->metrics;
    reader_take_identity(reader);
    bool ok = read_any_world(reader, study, world);
    reader_identify(reader, &world->kind, sizeof world->kind);
    world->identity = reader_take_identity(reader);
    reader->metrics = metrics_before;
    return ok ? world : NULL;
}

bool world_needs_policy(const World *world)
{
    return world->kind != WORLD_JOBS;
}

LoadPiece world_load_at(const World *world, Time time, size_t cursors[2])
{
    Time evaluation_start = world_evaluation_start(world);
    if (time < evaluation_start) {
        const Load *load = world->train.load ? world->train.load : world->load;
        LoadPiece piece = load_at(load, time, &cursors[world->train.load != NULL]);
        return (LoadPiece){piece.demand, time_min(piece.until, evaluation_start)};
    }
    Time origin = world->train.load ? evaluation_start : 0;
    LoadPiece piece = load_at(world->load, time - origin, &cursors[0]);
    piece.until += piece.until == TIME_NEVER ? 0 : origin;
    return piece;
}

SizeBounds world_bounds(const World *world)
{
    if (world->kind == WORLD_SCENARIO)
        return (SizeBounds){SCENARIO_LEAST_VMS, SCENARIO_INITIAL_VMS, SCENARIO_MOST_VMS};
    ClusterFacts facts = cluster_facts(world->cluster);
    return (SizeBounds){facts.min_vms, facts.initial_vms, facts.max_vms};
}
