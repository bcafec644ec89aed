/* The clairvoyant's dynamic programme: the best size for each stage, given what each size earns in
 * each stage and what it costs to grow into it. */
#include "sim/run/clairvoyant.h"
#include "sim/run/metrics.h"

enum { MOST_CELLS = 1 << 22 }; /* stages times sizes on a cluster; beyond it stages get longer */

/* The terms of one size in one stage. */
typedef struct {
    double reward;
    double entry_cost, cost_per_vm; /* of growing into this size at the stage's start */
} Terms;

typedef struct {
    SizeBounds bounds;
    bool single_steps; /* the size moves by one VM at most */
    void (*find_terms)(void *context, size_t stage, Terms *terms_by_size);
    void *context;
} Problem;

typedef struct {
    double value;
    int from; /* an index of a size */
} Way;

static Way better(Way held, Way other)
{
    return other.value > held.value ? other : held;
}

/* The best way into each size. Staying wins a tie. VMs join one at a time, so growth pays
 * for each size that it passes through. */
static void find_ways(const Problem *problem, int sizes, const double *values, const Terms *terms,
                      Way *ways)
{
    Way shrunk = {-INFINITY};
    for (int size = sizes - 1; size >= 0; size--) {
        Way stayed = {values[size], size};
        ways[size] = better(stayed, shrunk);
        shrunk = problem->single_steps ? stayed : ways[size];
    }
    Way grown = {-INFINITY};
    for (int size = 1; size < sizes; size++) {
        Way smaller = {values[size - 1], size - 1};
        grown = problem->single_steps ? smaller : better(smaller, grown);
        grown.value -= terms[size].entry_cost + terms[size].cost_per_vm;
        ways[size] = better(ways[size], grown);
    }
}

static void solve(const Problem *problem, Itinerary *itinerary)
{
    const SizeBounds *bounds = &problem->bounds;
    int sizes = bounds->most - bounds->least + 1;
    int *came_from = NEW_ARRAY(int, itinerary->stage_count *sizes);
    double *values = NEW_ARRAY(double, sizes);
    Terms *terms = NEW_ARRAY(Terms, sizes);
    Way *ways = NEW_ARRAY(Way, sizes);
    for (int size = 0; size < sizes; size++)
        values[size] = bounds->least + size == bounds->initial ? 0 : -INFINITY;

    for (size_t stage = 0; stage < itinerary->stage_count; stage++) {
        problem->find_terms(problem->context, stage, terms);
        find_ways(problem, sizes, values, terms, ways);
        for (int size = 0; size < sizes; size++) {
            values[size] = ways[size].value + terms[size].reward;
            came_from[stage * sizes + size] = ways[size].from;
        }
    }

    Way best = {-INFINITY};
    for (int size = 0; size < sizes; size++)
        best = better(best, (Way){values[size], size});
    itinerary->vms = NEW_ARRAY(int, itinerary->stage_count);
    for (size_t stage = itinerary->stage_count; stage-- > 0;) {
        itinerary->vms[stage] = bounds->least + best.from;
        best.from = came_from[stage * sizes + best.from];
    }
    free(came_from);
    free(values);
    free(terms);
    free(ways);
}

/* VMs boot side by side and join one after another, so each addition is timed back from the next.
 */
static void time_orders(Itinerary *itinerary, int initial_vms, Time boot, Time join)
{
    itinerary->order_times = NEW_ARRAY(Time, itinerary->stage_count);
    Time next_join = TIME_NEVER, next_order = TIME_NEVER;
    for (size_t stage = itinerary->stage_count; stage-- > 0;) {
        Time order = itinerary->start + (Time)stage * itinerary->stage_length;
        int added = itinerary->vms[stage] - (stage ? itinerary->vms[stage - 1] : initial_vms);
        if (added > 0) {
            next_join = time_min(order, next_join) - from_seconds(added * to_seconds(join));
            next_join = time_max(next_join, 0);
            order = next_join - boot;
        }
        itinerary->order_times[stage] = next_order = time_min(order, next_order);
    }
}

/* Scenarios */

/* Training matters only for reaching the best size by its end. */
static int64_t first_planned_step(const World *world)
{
    return time_max(0, world_evaluation_start(world) / SECOND - SCENARIO_MOST_VMS);
}

static void find_scenario_terms(void *context, size_t stage, Terms *terms)
{
    const World *world = context;
    int64_t training_steps = world_evaluation_start(world) / SECOND;
    int64_t step = first_planned_step(world) + (int64_t)stage;
    Conditions conditions = scenario_conditions(world->scenario, step, training_steps);
    for (int vms = SCENARIO_LEAST_VMS; vms <= SCENARIO_MOST_VMS; vms++)
        terms[vms - SCENARIO_LEAST_VMS].reward =
            scenario_counts(step, training_steps) ? scenario_reward(&conditions, vms) : 0;
}

Itinerary itinerary_for_scenario(const World *world)
{
    Itinerary itinerary = {first_planned_step(world) * SECOND, SECOND};
    itinerary.stage_count = (world_end(world) - itinerary.start) / SECOND;
    solve(&(Problem){world_bounds(world), true, find_scenario_terms, (void *)world}, &itinerary);
    time_orders(&itinerary, SCENARIO_INITIAL_VMS, 0, 0);
    return itinerary;
}

/* Clusters */

typedef struct {
    const World *world;
    const Itinerary *itinerary;
    ClusterFacts facts;
    Evaluator *reward;
    bool needs_ganglia;
    size_t load_cursors[2];
    double metrics[METRIC_COUNT];
} Forecast;

/* The reward while `vms` VMs are paid for and the cluster is in the given state. */
static double reward_of(Forecast *forecast, int vms, Demand demand, SteadyState state)
{
    double *metrics = forecast->metrics;
    const ClusterFacts *facts = &forecast->facts;
    Tally second = {0};
    tally_add(&second, &(Slice){.to = SECOND,
                                .demand = demand,
                                .served = state.served_rate,
                                .latency_sum_s = state.served_rate * state.latency_s,
                                .update_latency_ratio = 1});
    metrics_of_vms((ClusterSize){vms, vms, .paid = vms}, facts->max_vms - vms, facts->flavor,
                   metrics);
    metrics_of_clients(&second, metrics);
    if (forecast->needs_ganglia) {
        Machine machine = machine_of(facts->flavor);
        double share = 1.0 / (vms - facts->masters), rate = state.served_rate * share;
        Usage usage = {state.cpu_percent, rate, rate * (1 - demand.read_fraction),
                       active_tasks(&machine, state.runnable), share};
        all_levels(&machine, &usage, INFINITY, metrics + METRIC_GANGLIA);
    }
    metrics_derive(NAN, metrics);
    double reward = evaluate(forecast->reward, metrics);
    return isfinite(reward) ? reward : -1e100;
}

/* A cluster with a share of its capacity behaves as a whole one under a load so much larger. */
static SteadyState weakened(const ClusterSettings *cluster, int vms, Demand demand, double share)
{
    SteadyState state =
        cluster_steady_state(cluster, vms, (Demand){demand.rate / share, demand.read_fraction});
    state.served_rate *= share;
    return state;
}

/* The reward-seconds lost to the dip after a join, by the midpoint rule over its first three time
 * constants. */
static double warmup_cost(Forecast *forecast, int vms, Demand demand, double warm_reward)
{
    static const double remaining[] = {0.779, 0.472, 0.223, 0.082};
    static const double time_constants[] = {0.5, 0.5, 1, 1};
    const ClusterFacts *facts = &forecast->facts;
    double cost = 0;
    for (size_t i = 0; facts->warmup_depth > 0 && i < COUNT_OF(remaining); i++) {
        SteadyState state =
            weakened(forecast->world->cluster, vms, demand, 1 - facts->warmup_depth * remaining[i]);
        cost += (warm_reward - reward_of(forecast, vms, demand, state)) * time_constants[i];
    }
    return fmax(0, cost * facts->warmup_s);
}

/* Adds what each size earns in a part of a stage, at the mean demand of that part. */
static Demand add_rewards(Forecast *forecast, Time from, Time to, Terms *terms)
{
    double operations = 0, reads = 0, seconds = to_seconds(to - from);
    for (Time time = from; time < to;) {
        LoadPiece piece = world_load_at(forecast->world, time, forecast->load_cursors);
        double amount = piece.demand.rate * to_seconds(time_min(piece.until, to) - time);
        operations += amount;
        reads += amount * piece.demand.read_fraction;
        time = piece.until;
    }
    Demand demand = {operations / seconds, operations > 0 ? reads / operations : 1};
    for (int vms = forecast->facts.min_vms; vms <= forecast->facts.max_vms; vms++) {
        SteadyState state = cluster_steady_state(forecast->world->cluster, vms, demand);
        terms[vms - forecast->facts.min_vms].reward +=
            reward_of(forecast, vms, demand, state) * seconds;
    }
    return demand;
}

static void find_growth_costs(Forecast *forecast, Time start, Demand demand, Terms *terms)
{
    const ClusterFacts *facts = &forecast->facts;
    double boot_s = facts->lead_time_s - facts->join_time_s;
    for (int vms = facts->min_vms; vms <= facts->max_vms; vms++) {
        SteadyState state = cluster_steady_state(forecast->world->cluster, vms, demand);
        double reward = reward_of(forecast, vms, demand, state);
        double idle_vm_cost = fmax(0, reward - reward_of(forecast, vms + 1, demand, state));
        /* Before any VM could have arrived, only the sizes up to the initial one are possible. */
        bool in_time =
            vms <= facts->initial_vms ||
            boot_s + (vms - facts->initial_vms) * facts->join_time_s <= to_seconds(start);
        Terms *own = &terms[vms - facts->min_vms];
        own->entry_cost = in_time ? warmup_cost(forecast, vms, demand, reward) : INFINITY;
        own->cost_per_vm = idle_vm_cost * facts->lead_time_s;
    }
}

static void find_cluster_terms(void *context, size_t stage, Terms *terms)
{
    Forecast *forecast = context;
    const Itinerary *itinerary = forecast->itinerary;
    Time start = itinerary->start + (Time)stage * itinerary->stage_length;
    Time end = time_min(start + itinerary->stage_length, world_end(forecast->world));
    memset(terms, 0, (forecast->facts.max_vms - forecast->facts.min_vms + 1) * sizeof *terms);
    Demand demand = add_rewards(forecast, start, end, terms);
    find_growth_costs(forecast, start, demand, terms);
}

Itinerary itinerary_for_cluster(const World *world)
{
    SizeBounds bounds = world_bounds(world);
    Time duration = world->evaluate.length.duration;
    Time most_stages = MOST_CELLS / (bounds.most - bounds.least + 1);
    Time stage_length = time_max(time_min(world->control.interval, MINUTE), duration / most_stages);
    Itinerary itinerary = {world_evaluation_start(world), stage_length,
                           (duration + stage_length - 1) / stage_length};

    bool wanted[GANGLIA_METRIC_COUNT];
    Forecast forecast = {world, &itinerary, cluster_facts(world->cluster),
                         evaluator_create(world->control.reward),
                         metrics_need_ganglia(&world->metrics, wanted)};
    solve(&(Problem){bounds, false, find_cluster_terms, &forecast}, &itinerary);
    evaluator_destroy(forecast.reward);

    const ClusterFacts *facts = &forecast.facts;
    time_orders(&itinerary, bounds.initial, from_seconds(facts->lead_time_s - facts->join_time_s),
                from_seconds(facts->join_time_s));
    return itinerary;
}
