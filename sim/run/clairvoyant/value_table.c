#include "sim/run/clairvoyant/value_table.h"

#include "base/extremes.h"

enum { MOST_ENTRIES = 1 << 20, MOST_STAGES = 1 << 13 };

/* Of one size at the start of one stage, in reward-seconds up to the end of the table. */
typedef struct StateValue {
    double held; /* if the size never changes */
    double best;
    float boot_cost, warmup_cost; /* as in SteadyValue */
    int goal;                     /* the level at which the best changes in a row end */
} StateValue;

static size_t level_count(const ValueTable *table)
{
    return table->steady.sizes.count;
}

static size_t most_stages(const ValueTable *table)
{
    size_t most = MOST_ENTRIES / level_count(table);
    return most < MOST_STAGES ? most : MOST_STAGES;
}

static StateValue *entries_at(const ValueTable *table, size_t stage)
{
    return &table->entries[stage * level_count(table)];
}

void value_table_prepare(ValueTable *table, const World *world, PlanTerms terms)
{
    table->valuations_differ = false;
    if (table->entries) {
        steady_values_set_terms(&table->steady, terms);
        return;
    }
    ClusterFacts facts = cluster_facts(world->cluster);
    *table = (ValueTable){
        .join = from_seconds(facts.join_time_s),
        .leave = from_seconds(facts.leave_time_s),
    };
    steady_values_init(&table->steady, world, terms);
    table->entries = NEW_ARRAY(StateValue, (most_stages(table) + 1) * level_count(table));
    table->rewards = NEW_ARRAY(double, level_count(table));
    table->rests = NEW_ARRAY(Window, most_stages(table));
}

void value_table_free(ValueTable *table)
{
    if (!table->entries)
        return;
    steady_values_free(&table->steady);
    stages_free(&table->stages);
    free(table->entries);
    free(table->rewards);
    free(table->rests);
}

/* A time, as a share of the way through a stage. */
typedef struct {
    size_t stage;
    double share;
} Place;

/* No earlier than `stage`, and no later than the end of the table. */
static Place place_of(const ValueTable *table, size_t stage, Time time)
{
    const Stage *stages = table->stages.list.items;
    while (stage + 1 < table->stages.list.count && stages[stage].to < time)
        stage++;
    const Stage *found = &stages[stage];
    return (Place){stage,
                   lesser(1, (double)(time - found->from) / (double)(found->to - found->from))};
}

static double between(double from, double to, double share)
{
    return from + share * (to - from);
}

/* What is to come from a place on with the level `to`, over what holding `from` would bring. */
static inline double gain_at(const ValueTable *table, Place place, size_t from, size_t to)
{
    const StateValue *start = entries_at(table, place.stage), *end = start + level_count(table);
    return between(start[to].best - start[from].held, end[to].best - end[from].held, place.share);
}

/* Only the part of a boot that falls in evaluation counts. */
static double scored_boot_s(const ValueTable *table, size_t stage)
{
    Time since_start =
        table->stages.list.items[stage].from - world_evaluation_start(table->steady.valuer.world);
    return to_seconds(time_min(table->steady.lead, since_start));
}

static LoadCourse course_of(const ValueTable *table, const Stage *first, const Stage *last)
{
    return (LoadCourse){first->mean, &table->stages.pieces.items[first->first_piece], first->from,
                        last->to};
}

static Window serve_stage(ValueTable *table, const Stage *stage, int vms)
{
    LoadCourse course = course_of(table, stage, stage);
    return steady_serve(&table->steady, &course, vms);
}

/* Of each size, if it is kept from the stage `first` to the stage `last`. */
static void find_rewards(ValueTable *table, const Stage *first, const Stage *last)
{
    const SteadyValue *steady = steady_values_under(&table->steady, last->mean);
    LoadCourse course = course_of(table, first, last);
    double seconds = to_seconds(course.to - course.from);
    bool level_load = first == last && last->piece_count == 1;
    Levels doubt = level_load ? (Levels){0} : steady_levels_in_doubt(&table->steady, &course);
    for (size_t level = 0; level < level_count(table); level++) {
        /* The mean will do for a level load, and for a size that stays far from full. */
        if (level_load || (first == last && steady[level].capacity > 4 * last->peak_rate)) {
            table->rewards[level] = steady[level].reward;
        } else if (level < doubt.first || level >= doubt.end) {
            table->rewards[level] = steady_sure_reward(&table->steady, doubt, level, seconds);
        } else {
            Window window = steady_serve(&table->steady, &course, table->steady.sizes.items[level]);
            table->rewards[level] = window_value(&table->steady.valuer, &window) / window.seconds;
        }
    }
}

/* Values each size as kept through a stage. Returns the one that earns most in it. */
static int value_staying(ValueTable *table, Valuation valuation, size_t index)
{
    const Stage *stages = table->stages.list.items, *stage = &stages[index], *first = stage;
    if (valuation == VALUE_BY_STAGE || stage->ends_window ||
        index + 1 == table->stages.list.count) {
        while (valuation == VALUE_BY_WINDOW && first > stages && !first[-1].ends_window)
            first--;
        find_rewards(table, first, stage);
    }
    const SteadyValue *steady = steady_values_under(&table->steady, stage->mean);
    StateValue *now = entries_at(table, index), *next = now + level_count(table);
    double seconds = to_seconds(stage->to - stage->from);
    size_t best = 0;
    for (size_t level = 0; level < level_count(table); level++) {
        double value = table->rewards[level] * seconds;
        now[level] = (StateValue){value + next[level].held, value + next[level].best,
                                  (float)steady[level].boot_cost, (float)steady[level].warmup_cost,
                                  (int)level};
        best = table->rewards[level] > table->rewards[best] ? level : best;
    }
    return table->steady.sizes.items[best];
}

/* Weighs the step from each level to the next in one direction. The old size serves until the step
 * is done, and the best from there on may begin with another. */
static void value_changing(ValueTable *table, size_t stage, int direction)
{
    const int *sizes = table->steady.sizes.items;
    StateValue *now = entries_at(table, stage);
    Time start = table->stages.list.items[stage].from;
    Time each = direction > 0 ? table->join : table->leave;
    double paid_s = scored_boot_s(table, stage) + to_seconds(each);
    size_t count = level_count(table);
    Place done = {0};
    for (size_t i = 1, placed_for = 0; i < count; i++) {
        size_t from = direction > 0 ? count - 1 - i : i, to = from + direction;
        size_t vms = abs(sizes[to] - sizes[from]);
        if (vms != placed_for)
            done = place_of(table, stage, start + from_seconds((double)vms * to_seconds(each)));
        placed_for = vms;
        double value = now[from].held + gain_at(table, done, from, to);
        if (direction > 0)
            value -= (double)vms * (now[to].boot_cost * paid_s + now[to].warmup_cost);
        if (value > now[from].best) {
            now[from].best = value;
            now[from].goal = now[to].goal;
        }
    }
}

/* Whether a window in which the smallest size is followed by a good one is worth its two halves. */
static bool adds_up(ValueTable *table, const Stage *stage, const Window *good)
{
    WindowValuer *valuer = &table->steady.valuer;
    Window window = serve_stage(table, stage, valuer->facts.min_vms);
    double apart = window_value(valuer, &window) + window_value(valuer, good);
    window_add(&window, good);
    return fabs(window_value(valuer, &window) - apart) <= 1e-9 * fabs(apart);
}

bool value_table_fill(ValueTable *table, Valuation valuation, Time from, const atomic_bool *cancel)
{
    const World *world = table->steady.valuer.world;
    stages_cut(&table->stages, world, from, most_stages(table));
    const Stage *stages = table->stages.list.items;
    size_t count = table->stages.list.count;
    table->usable = stages[count - 1].to == world_end(world) ? count : count - count / 4;

    memset(entries_at(table, count), 0, level_count(table) * sizeof(StateValue));
    Window rest = {0};
    for (size_t i = count; i-- > 0;) {
        if (cancel && *cancel)
            return false;
        int best_vms = value_staying(table, valuation, i);
        value_changing(table, i, -1);
        if (stages[i].from >= table->steady.lead)
            value_changing(table, i, 1);
        table->rests[i] = stages[i].ends_window ? (Window){0} : rest;
        rest = serve_stage(table, &stages[i], best_vms);
        if (!stages[i].ends_window && !table->valuations_differ)
            table->valuations_differ =
                table->steady.valuer.reads_latency || !adds_up(table, &stages[i], &rest);
        window_add(&rest, &table->rests[i]);
    }
    return true;
}

double value_table_held(const ValueTable *table, size_t level)
{
    return entries_at(table, 0)[level].held - entries_at(table, table->usable)[level].held;
}

int value_table_goal(const ValueTable *table, size_t stage, int vms)
{
    int level = table->steady.levels[vms];
    return table->steady.sizes.items[entries_at(table, stage)[level].goal];
}

double value_table_boot_cost(const ValueTable *table, size_t stage, int vms)
{
    return entries_at(table, stage)[table->steady.levels[vms]].boot_cost *
           scored_boot_s(table, stage);
}

double value_table_after(const ValueTable *table, size_t stage, const Transient *state, int vms,
                         Time ready)
{
    const int *sizes = table->steady.sizes.items;
    size_t from = table->steady.levels[state->vms], to = table->steady.levels[vms];
    const StateValue *next = entries_at(table, stage + 1);
    Time end = table->stages.list.items[stage].to;
    ready = vms == state->vms ? end : ready;
    Place done = place_of(table, stage, ready);
    double gain = gain_at(table, done, from, to);
    if (vms > sizes[to])
        gain = between(gain, gain_at(table, done, from, to + 1),
                       (double)(vms - sizes[to]) / (sizes[to + 1] - sizes[to]));

    /* The loss to a cold VM falls faster than its slowdown does. */
    double coldness = transient_coldness(state);
    double owed = next[from].warmup_cost * coldness * coldness * state->cold_vms;
    if (vms > state->vms)
        owed += next[to].boot_cost * to_seconds(ready - end) + next[to].warmup_cost;
    return next[from].held + gain - owed;
}
