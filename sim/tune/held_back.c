#include "sim/tune/held_back.h"

#include "sim/run/world.h"

bool tunes_only_on(const Study *study, const char *case_name)
{
    const char *const *names = study->tune.on.items;
    for (size_t i = 0; i < study->tune.on.count; i++)
        if (same_text(names[i], case_name))
            return true;
    return false;
}

/* What any replication may be scored on. */
static LoadSpan scored_span(const World *world)
{
    int later = world_stretch_count(world) - 1;
    Time from = world->evaluate.from;
    Time last = later > 0 ? from + later * load_stretches(world->load).length : from;
    return (LoadSpan){world->load, from, last + world->evaluate.length.duration};
}

/* Halves of the stretches are apart only if both worlds cut the load alike. A generator with noise
 * or bursts gives each seed a load of its own. */
static void compare_loads(const World *searched, const World *reported, HeldBack *held_back)
{
    if (searched->kind != WORLD_CLUSTER || reported->kind != WORLD_CLUSTER)
        return;
    SpanOverlap overlap = load_spans_overlap(scored_span(searched), scored_span(reported));
    int count = world_stretch_count(searched);
    if (overlap == SPANS_COINCIDE && count > 1 && count == world_stretch_count(reported))
        held_back->splits_stretches = true;
    else if (overlap != SPANS_APART &&
             (load_is_trace(reported->load) || !load_has_chance(reported->load)))
        held_back->shares_load = true;
}

/* The world of a point, or NULL. It lasts until the cursor moves. */
static const World *world_at(PlanCursor *cursor, size_t point)
{
    size_t slot = point * cursor->study->policy_count;
    return cursor_visit(cursor, slot, &(Error){0}) ? cursor->plan.world : NULL;
}

static bool is_for_tuning(const Study *study, size_t point)
{
    const Sweep *sweep = &study->sweep;
    return study->tune.on.count &&
           tunes_only_on(study, sweep->cases[point / sweep->points_per_case].key);
}

HeldBack held_back_in(const Study *study)
{
    HeldBack held_back = {0};
    PlanCursor reporting = {study}, searching = {study};
    size_t count = study->sweep.point_count, per_case = study->sweep.points_per_case;
    for (size_t point = 0; point < count; point++) {
        const World *reported = is_for_tuning(study, point) ? NULL : world_at(&reporting, point);
        if (reported && !study->tune.on.count)
            compare_loads(reported, reported, &held_back);
        for (size_t other = point % per_case; reported && other < count; other += per_case)
            if (is_for_tuning(study, other) && world_at(&searching, other))
                compare_loads(searching.plan.world, reported, &held_back);
    }
    cursor_free(&reporting);
    cursor_free(&searching);
    return held_back;
}
