#include "sim/run/clairvoyant/steady_values.h"

#include "base/extremes.h"

#include <assert.h>
#include <float.h>

enum { MOST_REMEMBERED = 1 << 20, LEVEL_GRAIN = 128 };

/* A late VM costs throughput only while it is late, but can spoil a whole window's latency. So can
 * a cold one, early or late: it is then taken to be cold for all the time in which it may come. */
static void allow_for_delays(SteadyValues *values, const World *world, double speed)
{
    const ClusterFacts *facts = &values->valuer.facts;
    double sd_s = transient_lead_time_sd_s(world->cluster), early_s = sd_s, extra_cold_s = 0;
    if (values->valuer.reads_latency) {
        early_s = facts->warmup_depth > 0 ? -sd_s : 2 * sd_s;
        extra_cold_s = 2 * sd_s;
    }
    values->lead = from_seconds(greater(0, facts->lead_time_s - facts->join_time_s + early_s));
    values->model = transient_model_create(world->cluster, speed, extra_cold_s);
    values->speed = speed;
}

void steady_values_init(SteadyValues *values, const World *world, PlanTerms terms)
{
    SizeBounds bounds = world_bounds(world);
    *values = (SteadyValues){.levels = NEW_ARRAY(int, bounds.most + 1)};
    window_valuer_init(&values->valuer, world, terms.miss_price);
    allow_for_delays(values, world, terms.speed);
    for (int vms = bounds.least, next = vms; vms <= bounds.most; vms++) {
        if (vms >= next || vms == bounds.most) {
            array_push(&values->sizes, vms);
            next = vms + vms / LEVEL_GRAIN;
        }
        values->levels[vms] = (int)values->sizes.count - 1;
    }
    values->slot_count = MOST_REMEMBERED / values->sizes.count;
    values->classes = NEW_ARRAY(uint64_t, values->slot_count);
    values->values = NEW_ARRAY(SteadyValue, MOST_REMEMBERED);
}

void steady_values_set_terms(SteadyValues *values, PlanTerms terms)
{
    assert((terms.miss_price > 0) == (values->valuer.miss_price > 0));
    values->valuer.miss_price = terms.miss_price;
    memset(values->classes, 0, values->slot_count * sizeof *values->classes);
    if (terms.speed != values->speed) {
        transient_model_destroy(values->model);
        allow_for_delays(values, values->valuer.world, terms.speed);
    }
}

void steady_values_free(SteadyValues *values)
{
    window_valuer_free(&values->valuer);
    transient_model_destroy(values->model);
    array_free(&values->sizes);
    free(values->levels);
    free(values->classes);
    free(values->values);
}

Window steady_serve(SteadyValues *values, const LoadCourse *course, int vms)
{
    Transient state = transient_settled(values->model, vms, course->before);
    Window window = {0};
    Time now = course->from;
    for (const LoadPiece *piece = course->pieces; now < course->to; now = piece++->until)
        window_serve(&window, values->model, &state, 0, piece->demand,
                     to_seconds(piece->until - now));
    return window;
}

static double miss_chance(SteadyValues *values, const LoadCourse *course, size_t level)
{
    Window window = steady_serve(values, course, values->sizes.items[level]);
    return window_miss_chance(&values->valuer, &window);
}

/* By bisection, the first of the levels whose chance of a miss is under `chance`, or their end. */
static size_t first_under(SteadyValues *values, const LoadCourse *course, Levels levels,
                          double chance)
{
    while (levels.first < levels.end) {
        size_t middle = (levels.first + levels.end) / 2;
        if (miss_chance(values, course, middle) < chance)
            levels.end = middle;
        else
            levels.first = middle + 1;
    }
    return levels.first;
}

/* The chance falls with the size, unless contention raises it again, as the largest would show. */
Levels steady_levels_in_doubt(SteadyValues *values, const LoadCourse *course)
{
    size_t top = values->sizes.count - 1;
    if (values->valuer.miss_price == 0)
        return (Levels){0, top + 1};
    double negligible = DBL_EPSILON / 8 / values->valuer.miss_price; /* is lost in rounding */
    double least = miss_chance(values, course, top);
    if (!(least < 1))
        return (Levels){0, top + 1};
    size_t end =
        least < negligible ? first_under(values, course, (Levels){0, top}, negligible) : top + 1;
    return (Levels){first_under(values, course, (Levels){0, end}, 1), end};
}

/* Window by window until the new VM is warm. Short windows are taken several at a time. */
static double warmup_cost(SteadyValues *values, int vms, Demand demand, double warm_reward)
{
    const ClusterFacts *facts = &values->valuer.facts;
    if (facts->warmup_depth == 0 || vms == facts->min_vms)
        return 0;
    double seconds =
        greater(to_seconds(values->valuer.world->control.interval), facts->warmup_s / 2);
    Transient state = {vms - 1};
    transient_resize(values->model, &state, vms);
    double cost = 0;
    while (state.cold_vms > 0) {
        Window window = {0};
        window_serve(&window, values->model, &state, 0, demand, seconds);
        cost += warm_reward * seconds - window_value(&values->valuer, &window);
    }
    return greater(0, cost);
}

static void find_values(SteadyValues *values, Demand demand, SteadyValue *by_level)
{
    Time interval = values->valuer.world->control.interval;
    double seconds = to_seconds(interval);
    LoadCourse course = {demand, &(LoadPiece){demand, interval}, 0, interval};
    Levels doubt = steady_levels_in_doubt(values, &course);
    for (size_t level = 0; level < values->sizes.count; level++) {
        int vms = values->sizes.items[level];
        double reward = 0, boot_cost = 1;
        if (level < doubt.first || level >= doubt.end) {
            reward = steady_sure_reward(values, doubt, level, seconds);
        } else {
            Window window = steady_serve(values, &course, vms);
            reward = window_value(&values->valuer, &window) / seconds;
            window.booting_s = seconds;
            boot_cost = greater(0, reward - window_value(&values->valuer, &window) / seconds);
        }
        /* A cold VM costs nothing where the miss is sure, or where a smaller size could bear it. */
        bool may_cost =
            level >= doubt.first && (level <= doubt.end + 1 || by_level[level - 1].warmup_cost > 0);
        by_level[level] =
            (SteadyValue){transient_capacity(values->model, vms, demand), reward, boot_cost,
                          may_cost ? warmup_cost(values, vms, demand, reward) : 0};
    }
}

const SteadyValue *steady_values_under(SteadyValues *values, Demand demand)
{
    long place = lrint(log(demand.rate + 1e-9) * TRANSIENT_RATE_STEPS);
    long mix = lrint(demand.read_fraction * TRANSIENT_MIX_STEPS);

    /* Neighbouring rates get neighbouring classes, and so do not compete for a slot. */
    uint64_t class = (mix64((uint64_t)mix + 1) >> 1U) + (uint64_t)place;
    uint64_t slot = class % values->slot_count;
    SteadyValue *by_level = &values->values[slot * values->sizes.count];
    if (values->classes[slot] != class) {
        values->classes[slot] = class;
        demand =
            (Demand){exp((double)place / TRANSIENT_RATE_STEPS), (double)mix / TRANSIENT_MIX_STEPS};
        find_values(values, demand, by_level);
    }
    return by_level;
}
