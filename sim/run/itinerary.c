/* The clairvoyant's dynamic programme: the best size for each stage, given what each size earns in
 * each stage and what it costs to grow into it. */
#include "sim/run/appraiser.h"
#include "sim/run/clairvoyant.h"

enum { MOST_CELLS = 1 << 22 }; /* stages times sizes on a cluster; beyond it stages get longer */

typedef struct {
    SizeBounds bounds;
    bool single_steps; /* the size moves by one VM at most */
    /* The rewards are those of the whole stage. */
    void (*find_worths)(void *context, size_t stage, Worth *worths_by_size);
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
static void find_ways(const Problem *problem, int sizes, const double *values, const Worth *worths,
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
        grown.value -= worths[size].growth_cost;
        ways[size] = better(ways[size], grown);
    }
}

static void solve(const Problem *problem, Itinerary *itinerary)
{
    const SizeBounds *bounds = &problem->bounds;
    int sizes = bounds->most - bounds->least + 1;
    int *came_from = NEW_ARRAY(int, itinerary->stage_count *sizes);
    double *values = NEW_ARRAY(double, sizes);
    Worth *worths = NEW_ARRAY(Worth, sizes);
    Way *ways = NEW_ARRAY(Way, sizes);
    for (int size = 0; size < sizes; size++)
        values[size] = bounds->least + size == bounds->initial ? 0 : -INFINITY;

    for (size_t stage = 0; stage < itinerary->stage_count; stage++) {
        problem->find_worths(problem->context, stage, worths);
        find_ways(problem, sizes, values, worths, ways);
        for (int size = 0; size < sizes; size++) {
            values[size] = ways[size].value + worths[size].reward;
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
    free(worths);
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

static void find_scenario_worths(void *context, size_t stage, Worth *worths)
{
    const World *world = context;
    int64_t training_steps = world_evaluation_start(world) / SECOND;
    int64_t step = first_planned_step(world) + (int64_t)stage;
    Conditions conditions = scenario_conditions(world->scenario, step, training_steps);
    for (int vms = SCENARIO_LEAST_VMS; vms <= SCENARIO_MOST_VMS; vms++)
        worths[vms - SCENARIO_LEAST_VMS].reward =
            scenario_counts(step, training_steps) ? scenario_reward(&conditions, vms) : 0;
}

Itinerary itinerary_for_scenario(const World *world)
{
    Itinerary itinerary = {first_planned_step(world) * SECOND, SECOND};
    itinerary.stage_count = (world_end(world) - itinerary.start) / SECOND;
    solve(&(Problem){world_bounds(world), true, find_scenario_worths, (void *)world}, &itinerary);
    time_orders(&itinerary, SCENARIO_INITIAL_VMS, 0, 0);
    return itinerary;
}

/* Clusters */

typedef struct {
    const World *world;
    const Itinerary *itinerary;
    ClusterFacts facts;
    Appraiser *appraiser;
    size_t load_cursors[2];
} Forecast;

static Demand mean_demand(Forecast *forecast, Time from, Time to)
{
    double operations = 0, reads = 0;
    for (Time time = from; time < to;) {
        LoadPiece piece = world_load_at(forecast->world, time, forecast->load_cursors);
        double amount = piece.demand.rate * to_seconds(time_min(piece.until, to) - time);
        operations += amount;
        reads += amount * piece.demand.read_fraction;
        time = piece.until;
    }
    return (Demand){operations / to_seconds(to - from), operations > 0 ? reads / operations : 1};
}

static bool can_serve_by(const ClusterFacts *facts, int vms, Time time)
{
    int added = vms - facts->initial_vms;
    return added <= 0 || facts->lead_time_s + (added - 1) * facts->join_time_s <= to_seconds(time);
}

/* Growth before the first stage falls in training, which is not scored. */
static void find_cluster_worths(void *context, size_t stage, Worth *worths)
{
    Forecast *forecast = context;
    const ClusterFacts *facts = &forecast->facts;
    const Itinerary *itinerary = forecast->itinerary;
    Time start = itinerary->start + (Time)stage * itinerary->stage_length;
    Time end = time_min(start + itinerary->stage_length, world_end(forecast->world));
    const Worth *steady = appraise(forecast->appraiser, mean_demand(forecast, start, end));
    for (int size = 0; size <= facts->max_vms - facts->min_vms; size++) {
        worths[size] = (Worth){steady[size].reward * to_seconds(end - start),
                               stage > 0 ? steady[size].growth_cost : 0};
        if (!can_serve_by(facts, facts->min_vms + size, start))
            worths[size].growth_cost = INFINITY;
    }
}

Itinerary itinerary_for_cluster(const World *world)
{
    SizeBounds bounds = world_bounds(world);
    Time duration = world->evaluate.length.duration;
    Time most_stages = MOST_CELLS / (bounds.most - bounds.least + 1);
    Time stage_length = time_max(time_min(world->control.interval, MINUTE), duration / most_stages);
    Itinerary itinerary = {world_evaluation_start(world), stage_length,
                           (duration + stage_length - 1) / stage_length};

    ClusterFacts facts = cluster_facts(world->cluster);
    Forecast forecast = {world, &itinerary, facts, appraiser_create(world)};
    solve(&(Problem){bounds, false, find_cluster_worths, &forecast}, &itinerary);
    appraiser_destroy(forecast.appraiser);

    time_orders(&itinerary, bounds.initial, from_seconds(facts.lead_time_s - facts.join_time_s),
                from_seconds(facts.join_time_s));
    itinerary.order_times[0] = 0; /* so that the first size is settled and warm in time */
    return itinerary;
}
