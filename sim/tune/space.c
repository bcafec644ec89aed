#include "sim/tune/space.h"

#include "base/yaml.h"
#include "sim/run/world.h"
#include "sim/study/assignment.h"

#include <gsl/gsl_sort.h>

/* A range without `step` or `count` has so many steps. One with too many levels is thinned. */
enum { RANGE_STEPS = 1000, MOST_LEVELS = 2000 };

/* A key of `tune.search` for one policy, or NULL. The policy's own key wins over that of all. */
static const char *path_for(const char *key, const char *policy, const Node *written,
                            const EngineType *type, const Node *search, Arena *arena)
{
    const char *own = arena_printf(arena, "policies.%s.", policy);
    if (starts_with(key, own))
        return key + strlen(own);
    const char *path = key_of_every_policy(key);
    if (!path || node_get(search, arena_printf(arena, "%s%s", own, path)))
        return NULL;
    return policy_has_path(written, type, path, arena) ? path : NULL;
}

/* A policy that is null, as after --set policies.NAME=null, may keep its entries. */
static bool check_key(Reader *reader, const Study *study, const Member *entry)
{
    if (key_of_every_policy(entry->key))
        return study_assign_strictly(reader, study->document, entry->key, entry->value) != NULL;
    for (size_t i = 0; study->policies && i < study->policies->count; i++)
        if (starts_with(entry->key, arena_printf(reader->arena, "policies.%s.",
                                                 study->policies->members[i].key)))
            return true;
    return fail_at(reader->error, entry->origin,
                   "tune.search: '%s' is not a setting of one of the study's policies; write "
                   "policies.NAME.KEY, and put other settings in 'sweep'",
                   entry->key);
}

bool space_check_keys(Reader *reader, const Study *study)
{
    const Node *search = study->tune.search;
    for (size_t i = 0; i < search->count; i++)
        if (!check_key(reader, study, &search->members[i]))
            return false;
    return true;
}

/* What a space is made from. */
typedef struct {
    Reader *reader;
    const PlanCursor *cursor;
    const Node *written; /* the policy's own keys */
    Space *space;
} Maker;

static const Setting *setting_at(const Setting *table, const char *path, Arena *arena)
{
    size_t length = strcspn(path, ".");
    const Setting *setting = table ? settings_find(table, arena_string(arena, path, length)) : NULL;
    return setting && path[length] ? setting_at(setting_members(setting), path + length + 1, arena)
                                   : setting;
}

static const Node *node_at(const Node *map, const char *path, Arena *arena)
{
    size_t length = strcspn(path, ".");
    const Node *node = node_get(map, arena_string(arena, path, length));
    return path[length] ? node_at(node, path + length + 1, arena) : node;
}

/* Of a number, or of a duration in seconds; otherwise NAN. */
static double quantity_of(const char *text)
{
    double number = 0;
    Time duration = 0;
    if (text && parse_number(text, &number))
        return number;
    return text && parse_duration(text, &duration) ? to_seconds(duration) : NAN;
}

static const char *text_of(const Node *node)
{
    return node && node->kind == NODE_SCALAR ? node->text : NULL;
}

/* Quantities are put in order. A range's lie where its scale has them, and a list's evenly. */
static void make_levels(SearchedKey *key, Dimension *dimension, bool is_list, Arena *arena)
{
    const Axis *axis = &key->axis;
    size_t count = axis->count < MOST_LEVELS ? axis->count : MOST_LEVELS;
    Member *given = ARENA_ARRAY(arena, Member, count);
    double *amounts = ARENA_ARRAY(arena, double, count);
    bool ordered = count > 1;
    for (size_t i = 0; i < count; i++) {
        given[i].value = axis_value(axis, i ? i * (axis->count - 1) / (count - 1) : 0, arena);
        amounts[i] = quantity_of(text_of(given[i].value));
        amounts[i] = axis->range.logarithmic ? log(fmax(amounts[i], axis->range.from)) : amounts[i];
        ordered &= !isnan(amounts[i]);
    }
    key->levels = given;
    *dimension = (Dimension){(int)count};
    if (!ordered)
        return;
    size_t *order = ARENA_ARRAY(arena, size_t, count);
    gsl_sort_index(order, amounts, 1, count);
    Member *levels = ARENA_ARRAY(arena, Member, count);
    double *places = ARENA_ARRAY(arena, double, count);
    double least = amounts[order[0]], span = amounts[order[count - 1]] - least;
    for (size_t i = 0; i < count; i++) {
        levels[i] = given[order[i]];
        places[i] = is_list ? (double)i / (double)(count - 1) : (amounts[order[i]] - least) / span;
    }
    key->levels = levels;
    dimension->places = places;
}

/* The level nearest to a value, or without one the middle. */
static int level_of(const SearchedKey *key, const Dimension *dimension, const char *value)
{
    double wanted = quantity_of(value), least = INFINITY;
    int nearest = 0;
    for (int i = 0; i < dimension->count; i++) {
        const char *text = text_of(key->levels[i].value);
        double gap = !(value && text && same_text(text, value));
        if (dimension->places)
            gap =
                isnan(wanted) ? fabs(dimension->places[i] - 0.5) : fabs(quantity_of(text) - wanted);
        nearest = gap < least ? i : nearest;
        least = fmin(least, gap);
    }
    return nearest;
}

static const char *whole_path(const Space *space, const char *path, Arena *arena)
{
    return arena_printf(arena, "policies.%s.%s", space->policy, path);
}

static bool is_searched_over(const Setting *setting, const char *range)
{
    return setting->search && same_text(setting->search, range);
}

/* A size is bounded by the cluster too. */
static Range allowed_range(const Setting *setting, const World *world)
{
    if (!setting)
        return (Range){0};
    if (!is_searched_over(setting, SEARCH_SIZES))
        return setting->range;
    SizeBounds bounds = world_bounds(world);
    return (Range){.bounded = true, .low = bounds.least, .high = bounds.most};
}

/* Of a worker at the initial size, or 0 without a cluster. */
static double vm_capacity(const World *world)
{
    if (world->kind != WORLD_CLUSTER)
        return 0;
    ClusterFacts facts = cluster_facts(world->cluster);
    int workers = (int)fmax(1, facts.initial_vms - facts.masters);
    return cluster_steady_capacity(world->cluster, facts.masters + workers, 1) / workers;
}

/* Roughly, where it follows the cluster. NULL if it is not known. */
static const char *default_value(const Setting *setting, const World *world, Arena *arena)
{
    if (is_searched_over(setting, SEARCH_SIZES))
        return arena_printf(arena, "%d", world_bounds(world).initial);
    if (is_searched_over(setting, SEARCH_CAPACITIES))
        return arena_printf(arena, "%g", vm_capacity(world));
    if (setting->search_load == 0 || world->kind != WORLD_CLUSTER)
        return setting->fallback;
    ClusterFacts facts = cluster_facts(world->cluster);
    return arena_printf(
        arena, "%g", facts.idle_cpu + setting->search_load * (facts.busiest_cpu - facts.idle_cpu));
}

static bool add_key(Maker *maker, const char *path, const Node *values)
{
    Reader *reader = maker->reader;
    Arena *arena = reader->arena;
    Space *space = maker->space;
    if (space->count == MOST_DIMENSIONS)
        return reader_fail(reader, values, "more than the limit of %d keys for one policy",
                           MOST_DIMENSIONS);
    const Setting *setting = setting_at(maker->cursor->plan.policy.type->settings, path, arena);
    setting = setting ? setting : setting_at(policy_settings, path, arena);
    if (setting && setting->type == &setting_integer && is_range(values))
        values = node_with(arena, values, "whole", node_scalar(arena, "true", values->origin));
    SearchedKey *key = &space->keys[space->count];
    *key = (SearchedKey){path,
                         values,
                         {path, values->origin},
                         .allowed = allowed_range(setting, maker->cursor->plan.world)};
    if (!axis_read(reader, values, RANGE_STEPS, &key->axis))
        return false;
    if (key->axis.range.from > key->axis.range.to)
        return reader_fail(reader, values, "the range is empty: 'from' is above 'to'");
    Dimension *dimension = &space->dimensions[space->count++];
    make_levels(key, dimension, !is_range(values), arena);
    const char *value = text_of(node_at(maker->written, path, arena));
    if (!value && setting)
        value = default_value(setting, maker->cursor->plan.world, arena);
    dimension->start = level_of(key, dimension, value);
    return true;
}

/* The axis or the case that sets this very key of the policy, or NULL. */
static const char *varied_by(const Maker *maker, const char *path)
{
    Arena *arena = maker->reader->arena;
    return sweep_find_key(&maker->cursor->study->sweep, whole_path(maker->space, path, arena),
                          key_covered, arena);
}

static bool add_entry(Maker *maker, const Member *entry)
{
    Reader *reader = maker->reader;
    const char *path =
        path_for(entry->key, maker->space->policy, maker->written, maker->cursor->plan.policy.type,
                 maker->cursor->study->tune.search, reader->arena);
    const char *rival = path ? varied_by(maker, path) : NULL;
    reader_enter(reader, entry->key);
    bool ok = rival ? reader_fail(reader, entry->value, "is also set by %s", rival)
                    : !path || add_key(maker, path, entry->value);
    reader_leave(reader);
    return ok;
}

static const char *range_of_sizes(const Plan *plan, Arena *arena)
{
    SizeBounds bounds = world_bounds(plan->world);
    int least = bounds.least > 1 ? bounds.least : 1;
    return least < bounds.most
               ? arena_printf(arena, "{from: %d, to: %d, scale: log}", least, bounds.most)
               : NULL;
}

static const char *range_of_capacities(const Plan *plan, Arena *arena)
{
    double each = vm_capacity(plan->world);
    return each > 0 ? arena_printf(arena, "{from: %.3g, to: %.3g}", 0.1 * each, 1.5 * each) : NULL;
}

/* The declared range as it holds for this policy, or NULL. */
static const char *declared_range(const Maker *maker, const Setting *setting, const char *path)
{
    Arena *arena = maker->reader->arena;
    const Plan *plan = &maker->cursor->plan;
    if (is_searched_over(setting, SEARCH_SIZES))
        return range_of_sizes(plan, arena);
    if (is_searched_over(setting, SEARCH_CAPACITIES))
        return range_of_capacities(plan, arena);
    const char *assumed = setting->search_assumes;
    const char *given = assumed ? text_of(node_get(maker->written, assumed)) : NULL;
    const char *usual =
        given ? settings_find(plan->policy.type->settings, assumed)->fallback : NULL;
    if (!given || (usual && same_text(given, usual)))
        return setting->search;
    double value = quantity_of(text_of(node_at(maker->written, path, arena)));
    return value > 0 ? arena_printf(arena, "{from: %g, to: %g, scale: log}", value / 4, value * 4)
                     : NULL;
}

static bool add_declared(Maker *maker, const Setting *table, const char *prefix)
{
    Arena *arena = maker->reader->arena;
    bool ok = true;
    for (const Setting *setting = table; ok && setting->name; setting++) {
        const char *path = arena_printf(arena, "%s%s", prefix, setting->name);
        const char *range = declared_range(maker, setting, path);
        if (range && same_text(range, SEARCH_NONE))
            continue;
        if (setting->type == &setting_inline) {
            ok = add_declared(maker, setting->members, prefix);
        } else if (setting->type == &setting_group) {
            ok = add_declared(maker, setting->members, arena_printf(arena, "%s.", path));
        } else if (range && !varied_by(maker, path)) {
            const Node *values = yaml_parse_value(arena, range, "tune", maker->reader->error);
            ok = values && add_key(maker, path, values);
        }
    }
    return ok;
}

bool space_read(Reader *reader, const PlanCursor *cursor, Space *space)
{
    const Study *study = cursor->study;
    const Plan *plan = &cursor->plan;
    *space = (Space){study_policy_at(study, cursor->slot)};
    Maker maker = {reader, cursor, node_get(node_get(cursor->document, "policies"), space->policy),
                   space};
    const Node *search = study->tune.search;
    bool ok = true;
    reader_enter(reader, "tune.search");
    for (size_t i = 0; ok && i < search->count; i++)
        ok = add_entry(&maker, &search->members[i]);
    space->declared = space->count == 0;
    if (ok && space->declared) {
        /* An engine that is told a budget takes no random actions. */
        bool explores = plan->policy.type->explores && isnan(plan->slo_budget) &&
                        world_evaluation_start(plan->world) > 0;
        ok = add_declared(&maker, plan->policy.type->settings, "") &&
             (!explores || add_declared(&maker, policy_settings, ""));
    }
    reader_leave(reader);
    return ok;
}

const Node *space_settings(const Space *space, const int *levels, bool whole_paths, Arena *arena)
{
    Member members[MOST_DIMENSIONS];
    size_t count = 0;
    for (size_t i = 0; i < space->count; i++) {
        const SearchedKey *key = &space->keys[i];
        if (levels[i] != AS_WRITTEN)
            members[count++] =
                (Member){whole_paths ? whole_path(space, key->path, arena) : key->path,
                         key->levels[levels[i]].value, key->axis.origin};
    }
    return node_collection(arena, NODE_MAP, members, count, (Origin){0});
}

bool space_at_edge(const Space *space, size_t index, int level)
{
    static const double nearness = 0.01;
    const SearchedKey *key = &space->keys[index];
    const Dimension *dimension = &space->dimensions[index];
    if (level == AS_WRITTEN || !dimension->places || dimension->count < 3)
        return false;
    double place = dimension->places[level];
    bool high = place > 0.5;
    double end = quantity_of(key->levels[high ? dimension->count - 1 : 0].value->text);
    bool is_bound = key->allowed.bounded && end == (high ? key->allowed.high : key->allowed.low);
    return fmin(place, 1 - place) <= nearness && !is_bound && (high || end != 0);
}
