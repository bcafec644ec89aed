/* Reads a policy into a world. */
#include "models/metrics.h"
#include "sim/run/clairvoyant/clairvoyant.h"
#include "sim/run/world.h"

const EngineType *const simulator_engine_types[] = {&clairvoyant_engine, NULL};

static bool check_fit(Reader *reader, const Node *map, const World *world, const Policy *policy)
{
    SizeBounds bounds = world_bounds(world);
    int vms = policy_initial_vms(policy, bounds.initial);
    if (vms < bounds.least || vms > bounds.most)
        return reader_fail(reader, node_blame(map, "vms"),
                           "%d VMs is outside the cluster's bounds, %d to %d", vms, bounds.least,
                           bounds.most);
    if (world->kind == WORLD_SCENARIO && node_get(map, "interval"))
        return reader_fail(reader, node_get(map, "interval"),
                           "interval: in a scenario every policy decides at every step");
    if (policy->interval != TIME_UNSET && world_end(world) / policy->interval > MOST_DECISIONS)
        return reader_fail(reader, node_blame(map, "interval"),
                           "interval: gives more than the limit of %d decisions", MOST_DECISIONS);
    return true;
}

/* A rule's defaults may need a modelled cluster, which it finds out when it starts. Rules start at
 * no cost, so in a scenario each is tried here. */
static bool check_start(Reader *reader, const Node *map, const Plan *plan)
{
    const EngineType *type = plan->policy.type;
    if (plan->world->kind != WORLD_SCENARIO || type->learn || type->runs_code ||
        type == &clairvoyant_engine)
        return true;
    Error error;
    Run *run = run_open(plan, &(RunRequest){0}, &error);
    void *engine = type->create(plan->policy.settings, run_setup(run), &error);
    bool started = engine != NULL;
    if (started)
        type->destroy(engine);
    run_close(run);
    return started || reader_fail(reader, map, "%s", error.message);
}

static bool read_policy(Reader *reader, const Node *map, Plan *plan)
{
    const World *world = plan->world;
    Policy *policy = &plan->policy;
    if (!policy_read(reader, map, simulator_engine_types, policy) ||
        !check_fit(reader, map, world, policy) || !check_start(reader, map, plan))
        return false;
    const EngineType *type = policy->type;
    double study_epsilon = type->explores ? world->train.epsilon : 0;
    plan->epsilon = isnan(policy->epsilon) ? study_epsilon : policy->epsilon;
    plan->slo_budget =
        type->reads_budget && world->kind == WORLD_CLUSTER ? world->control.slo.budget : NAN;
    if (!isnan(plan->slo_budget))
        metric_list_use(&plan->metrics, MISSED_METRIC);
    plan->repeatable = !type->repeatable || type->repeatable(policy->settings);
    return training_read(reader, policy, world->control.reward, &plan->training);
}

static bool read_stepped(Reader *reader, const Node *map, Plan *plan)
{
    static const EngineType no_engine = {.name = "stepped"};
    static const Setting settings[] = {
        {"metrics", &setting_list, offsetof(Plan, reads), .element = &setting_metric},
        {"interval", &setting_duration, offsetof(Plan, policy.interval), AT_LEAST(0.001)},
        {"reward", &setting_formula, offsetof(Plan, policy.reward)},
        {0},
    };
    plan->policy.type = &no_engine;
    plan->repeatable = false;
    if (!settings_read(reader, settings, map, plan))
        return false;
    if (plan->reads.count == 0)
        metric_list_use_all(&plan->metrics);
    return check_fit(reader, map, plan->world, &plan->policy);
}

typedef bool PolicyReader(Reader *reader, const Node *map, Plan *plan);

static bool read_plan(Reader *reader, const World *world, const Node *map, PolicyReader *read,
                      Plan *plan)
{
    *plan =
        (Plan){.world = world, .metrics = world->metrics, .slo_budget = NAN, .repeatable = true};
    MetricList *metrics_before = reader->metrics;
    reader->metrics = &plan->metrics;
    reader_take_identity(reader);
    bool ok = !world_needs_policy(world) || read(reader, map, plan);
    reader_identify(reader, &world->identity, sizeof world->identity);
    reader_identify(reader, &plan->epsilon, sizeof plan->epsilon);
    reader_identify(reader, &plan->slo_budget, sizeof plan->slo_budget);
    plan->identity = reader_take_identity(reader);
    reader->metrics = metrics_before;
    return ok;
}

bool plan_read(Reader *reader, const World *world, const Node *policy, Plan *plan)
{
    return read_plan(reader, world, policy, read_policy, plan);
}

bool plan_read_stepped(Reader *reader, const World *world, const Node *map, Plan *plan)
{
    return read_plan(reader, world, map, read_stepped, plan);
}
