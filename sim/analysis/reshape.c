#include "sim/analysis/reshape.h"

#include "base/yaml.h"
#include "sim/analysis/budget.h"
#include "sim/analysis/policy_keys.h"

#include <stdio.h>

static const char policy_prefix[] = "policy=";

void filter_add_map(Filter *filter, ScoreTable *scores, const Node *map)
{
    for (size_t key = 0; key < scores->key_count; key++) {
        const Node *value = node_get(map, scores->keys[key].name);
        if (value)
            arena_push(&scores->arena, filter,
                       (Condition){key, key_value(&scores->keys[key], value)});
    }
}

static bool refuse_value(const SweptKey *key, const char *value, Error *error)
{
    enum { LISTED = 8 };
    Text known = {0};
    for (size_t i = 0; i < key->values.list.count && i <= LISTED; i++)
        text_printf(&known, "%s%s", i ? ", " : "", i < LISTED ? key->values.list.items[i] : "...");
    error_set(error, (Origin){0}, "%s is never %s; it is %s", key->name, value,
              text_string(&known));
    text_free(&known);
    return false;
}

bool filter_add_word(Filter *filter, ScoreTable *scores, const char *word, Error *error)
{
    const char *equals = strchr(word, '=');
    if (!equals)
        return fail(error, "expected KEY=VALUE, not '%s'", word);
    int key = score_table_key(scores, arena_string(&scores->arena, word, equals - word), error);
    if (key < 0)
        return false;
    int value = names_find(&scores->keys[key].values, equals + 1);
    const Node *node = value < 0 ? yaml_parse_value(&scores->arena, equals + 1, word, error) : NULL;
    if (node)
        value = key_value(&scores->keys[key], node);
    arena_push(&scores->arena, filter, (Condition){key, value});
    return value >= 0 || refuse_value(&scores->keys[key], equals + 1, error);
}

bool filter_admits(const Filter *filter, const Point *point)
{
    KeySet options = 0, met = 0;
    for (size_t i = 0; i < filter->count; i++) {
        Condition condition = filter->items[i];
        options |= (KeySet)1 << condition.key;
        met |= (KeySet)(point->values[condition.key] == condition.value) << condition.key;
    }
    return met == options;
}

static void keep_points(ScoreTable *scores, const Filter *filter, bool admitted)
{
    size_t count = 0;
    for (size_t i = 0; i < scores->point_count; i++)
        if (filter_admits(filter, &scores->points[i]) == admitted)
            scores->points[count++] = scores->points[i];
    scores->point_count = count;
}

bool reshape_keep_points(ScoreTable *scores, const Words *where, Error *error)
{
    Filter filter = {0};
    for (size_t i = 0; i < where->count; i++)
        if (!starts_with(where->items[i], policy_prefix) &&
            !filter_add_word(&filter, scores, where->items[i], error))
            return false;
    keep_points(scores, &filter, true);
    return scores->point_count || fail(error, "no point meets every --where");
}

KeySet score_table_changing_keys(const ScoreTable *scores)
{
    KeySet keys = 0;
    for (size_t i = 1; i < scores->point_count; i++)
        for (size_t key = 0; key < scores->key_count; key++)
            keys |= (KeySet)(scores->points[i].values[key] != scores->points[0].values[key]) << key;
    return keys & scores->varying;
}

static size_t count_groups(const ScoreTable *scores, KeySet differing)
{
    Groups groups = score_table_group(scores, differing);
    free(groups.items);
    return groups.count;
}

bool score_table_is_crossed(const ScoreTable *scores, KeySet keys)
{
    return count_groups(scores, ~keys) * count_groups(scores, keys) == count_groups(scores, 0);
}

static void keep_policies(ScoreTable *scores, const bool *kept)
{
    StoredPolicy *policies = ARENA_ARRAY(&scores->arena, StoredPolicy, scores->policy_count);
    size_t count = 0;
    for (size_t policy = 0; policy < scores->policy_count; policy++) {
        if (!kept[policy])
            continue;
        for (size_t i = 0; i < scores->point_count; i++)
            scores->points[i].runs[count] = scores->points[i].runs[policy];
        policies[count++] = scores->policies[policy];
    }
    scores->policies = policies;
    scores->policy_count = count;
}

bool reshape_keep_policies(ScoreTable *scores, const Words *where, const char *also, Error *error)
{
    bool *named = ARENA_ARRAY(&scores->arena, bool, scores->policy_count), any = false;
    for (size_t i = 0; i < where->count; i++) {
        if (!starts_with(where->items[i], policy_prefix))
            continue;
        int policy = score_table_policy(scores, where->items[i] + strlen(policy_prefix), error);
        if (policy < 0)
            return false;
        any = named[policy] = true;
    }
    int extra = also ? score_table_policy(scores, also, NULL) : -1;
    if (extra >= 0)
        named[extra] = true;
    if (any)
        keep_policies(scores, named);
    return true;
}

/* Numbers a point's stretches in the order of their first replications, and gives each
 * replication's number in `places`. Returns how many there are, or 0 if none comes twice. */
static int place_stretches(const ScoreTable *scores, const Point *point, int *places)
{
    Names seen = {0};
    bool repeats = false;
    for (int i = 0; i < scores->revision->replications; i++) {
        double stretch = NAN;
        for (size_t policy = 0; isnan(stretch) && policy < scores->policy_count; policy++)
            stretch = series_at(score_table_series(scores, &point->runs[policy], "stretch"), i);
        if (isnan(stretch))
            continue;
        char name[32];
        snprintf(name, sizeof name, "%.0f", stretch);
        repeats |= names_find(&seen, name) >= 0;
        places[i] = names_add(&seen, name);
    }
    int count = repeats ? (int)seen.list.count : 0;
    names_free(&seen);
    return count;
}

static Runs average_by_place(ScoreTable *scores, const Runs *runs, const int *places, int count)
{
    size_t cells = scores->metric_count * count;
    double *means = ARENA_ARRAY(&scores->arena, double, cells), *counts = NEW_ARRAY(double, cells);
    for (size_t i = 0; i < scores->metric_count * runs->count; i++) {
        size_t cell = i / runs->count * count + places[i % runs->count];
        if (!isnan(runs->numbers[i]))
            means[cell] += (runs->numbers[i] - means[cell]) / ++counts[cell];
    }
    for (size_t cell = 0; cell < cells; cell++)
        means[cell] = counts[cell] > 0 ? means[cell] : NAN;
    free(counts);
    return (Runs){means, runs->fingerprints, count, runs->fingerprint_count};
}

bool reshape_join_stretches(ScoreTable *scores)
{
    bool joined = false;
    int *places = NEW_ARRAY(int, scores->revision->replications);
    for (Point *point = scores->points; point < scores->points + scores->point_count; point++) {
        int count = place_stretches(scores, point, places);
        if (!count)
            continue;
        for (size_t policy = 0; policy < scores->policy_count; policy++)
            point->runs[policy] = average_by_place(scores, &point->runs[policy], places, count);
        scores->replications = count < scores->replications ? count : scores->replications;
        memset(places, 0, scores->revision->replications * sizeof *places);
        joined = true;
    }
    free(places);
    return joined;
}

typedef Point GroupJoiner(ScoreTable *scores, Group group, void *context);

/* Replaces each group of points that differ only in `keys` by one. */
static void join_groups(ScoreTable *scores, KeySet keys, GroupJoiner *join, void *context)
{
    Groups groups = score_table_group(scores, keys);
    Point *points = ARENA_ARRAY(&scores->arena, Point, groups.count);
    for (size_t i = 0; i < groups.count; i++)
        points[i] = join(scores, groups.items[i], context);
    scores->points = points;
    scores->point_count = groups.count;
    scores->varying &= ~keys;
    array_free(&groups);
}

static Point point_like(ScoreTable *scores, Group group, size_t policy_count)
{
    return (Point){group.points[0]->values, ARENA_ARRAY(&scores->arena, Runs, policy_count)};
}

/* Those of a group at which some policy has the metric. Free its points. */
static Group points_with(const ScoreTable *scores, Group group, size_t metric)
{
    Group having = {NEW_ARRAY(const Point *, group.count)};
    for (size_t i = 0; i < group.count; i++) {
        size_t policy = 0;
        while (policy < scores->policy_count &&
               !runs_estimate(&group.points[i]->runs[policy], metric).n)
            policy++;
        if (policy < scores->policy_count)
            having.points[having.count++] = group.points[i];
    }
    return having;
}

static void pool_metric(ScoreTable *scores, Group group, size_t metric, Point *pooled)
{
    MetricSeries *parts = NEW_ARRAY(MetricSeries, group.count);
    Group having = points_with(scores, group, metric);
    if (metric == 0 && having.count < group.count)
        score_table_note(scores, "Points at which no policy has a %s are left out of the pool.",
                         scores->metrics[0]->name);
    for (size_t policy = 0; policy < scores->policy_count; policy++) {
        for (size_t i = 0; i < having.count; i++)
            parts[i] = runs_series(&having.points[i]->runs[policy], metric);
        MetricSeries series = runs_series(&pooled->runs[policy], metric);
        series_pool(parts, having.count, (double *)series.values, series.count);
        if (metric == 0 && having.count && estimate_mean(series).n == 0)
            score_table_note(scores, "%s has no %s at some points, and so no pooled mean.",
                             scores->policies[policy].name, scores->metrics[0]->name);
    }
    free(having.points);
    free(parts);
}

static Point pool_group(ScoreTable *scores, Group group, void *context)
{
    Point pooled = point_like(scores, group, scores->policy_count);
    for (size_t policy = 0; policy < scores->policy_count; policy++) {
        Runs *runs = &pooled.runs[policy];
        for (size_t i = 0; i < group.count; i++) {
            const Runs *part = &group.points[i]->runs[policy];
            runs->count = part->count > runs->count ? part->count : runs->count;
            runs->picked = part->picked;
            runs->picked_keys = part->picked_keys;
            runs->part_over_budget |=
                part->part_over_budget || merit_of(scores, part, 0, true).excess > 0;
        }
        runs->numbers = ARENA_ARRAY(&scores->arena, double, scores->metric_count * runs->count);
    }
    for (size_t metric = 0; metric < scores->metric_count; metric++)
        pool_metric(scores, group, metric, &pooled);
    return pooled;
}

void reshape_pool(ScoreTable *scores, KeySet keys)
{
    if (keys)
        join_groups(scores, keys, pool_group, NULL);
}

/* The runs on which a pick is made. */
typedef struct {
    ScoreTable trial;
    Names places; /* what the trial's points have in the keys that both scores vary */
    int hidden;   /* the replications that are not to be reported */
    bool by_budget;
    KeySet *relevant; /* by policy: the keys being picked that make a difference to it */
} Picking;

/* A copy without the replications from `first` up to `end`. */
static Runs runs_without(ScoreTable *scores, Runs runs, int first, int end)
{
    size_t size = scores->metric_count * runs.count * sizeof(double);
    runs.numbers = arena_copy(&scores->arena, runs.numbers, size);
    for (size_t metric = 0; metric < scores->metric_count; metric++)
        for (int i = first; i < end && i < runs.count; i++)
            runs.numbers[metric * runs.count + i] = NAN;
    return runs;
}

static Merit trial_merit(Picking *picking, const Point *point, size_t policy)
{
    ScoreTable *trial = &picking->trial;
    int found =
        names_find(&picking->places, score_table_describe(trial, point->values, trial->varying));
    if (found < 0)
        return (Merit){0, NAN};
    Runs runs = trial->points[found].runs[policy];
    if (picking->hidden)
        runs = runs_without(trial, runs, picking->hidden, runs.count);
    return merit_of(trial, &runs, 0, picking->by_budget);
}

static Point pick_in_group(ScoreTable *scores, Group group, void *context)
{
    Picking *picking = context;
    Point best = point_like(scores, group, scores->policy_count);
    for (size_t policy = 0; policy < scores->policy_count; policy++) {
        const Point *winner = NULL;
        Merit highest = {0, NAN};
        for (size_t i = 0; i < group.count; i++) {
            Merit merit = trial_merit(picking, group.points[i], policy);
            if (merit_compare(merit, highest) < 0) {
                winner = group.points[i];
                highest = merit;
            }
        }
        if (!winner)
            continue;
        best.runs[policy] = runs_without(scores, winner->runs[policy], 0, picking->hidden);
        best.runs[policy].picked = winner->values;
        best.runs[policy].picked_keys = picking->relevant[policy];
    }
    return best;
}

/* A copy that shares the runs, and keeps whatever it allocates in an arena of its own. */
static ScoreTable score_table_view(const ScoreTable *scores)
{
    ScoreTable view = *scores;
    view.notes = (Names){0};
    view.arena = (Arena){0};
    view.points = arena_copy(&view.arena, scores->points, scores->point_count * sizeof(Point));
    return view;
}

bool reshape_pick_best(ScoreTable *scores, KeySet keys, bool by_budget, const Filter *picking,
                       Error *error)
{
    const Column *metric = scores->metrics[0];
    if (metric->better == BETTER_NEITHER)
        return fail(error, "no %s is best: neither more nor less is better", metric->name);
    int hidden = picking->count ? 0 : scores->replications / 2;
    if (!picking->count && !hidden)
        return fail(error, "--best needs two replications, one to pick on and one to report on, "
                           "or --pick-on");

    Picking pick = {score_table_view(scores), .hidden = hidden, .by_budget = by_budget};
    pick.relevant = ARENA_ARRAY(&scores->arena, KeySet, scores->policy_count);
    for (size_t policy = 0; policy < scores->policy_count; policy++)
        pick.relevant[policy] = keys & policy_keys_relevant(scores, (int)policy);
    KeySet split = 0;
    for (size_t i = 0; i < picking->count; i++)
        split |= (KeySet)1 << picking->items[i].key;
    keep_points(&pick.trial, picking, true);
    reshape_pool(&pick.trial, split);
    if (split)
        keep_points(scores, picking, false);
    for (size_t i = 0; i < pick.trial.point_count; i++) {
        int first =
            names_add(&pick.places, score_table_describe(&pick.trial, pick.trial.points[i].values,
                                                         pick.trial.varying));
        pick.trial.points[first] = pick.trial.points[i]; /* a random sweep may repeat a point */
    }
    bool both = pick.trial.point_count && scores->point_count;
    join_groups(scores, keys, pick_in_group, &pick);
    scores->picked = keys;
    names_free(&pick.places);
    names_free(&pick.trial.notes);
    arena_free(&pick.trial.arena);
    return both || fail(error, "--pick-on must leave some points to pick on and some to report on");
}

typedef struct {
    size_t key;
    int *places; /* by the key's value: its position among those present, plus 1 */
    size_t count;
} Pivot;

static Point pivot_group(ScoreTable *scores, Group group, void *context)
{
    const Pivot *pivot = context;
    Point joined = point_like(scores, group, scores->policy_count * pivot->count);
    for (size_t i = 0; i < group.count; i++) {
        const Point *point = group.points[i];
        size_t place = (size_t)pivot->places[point->values[pivot->key]] - 1;
        for (size_t policy = 0; policy < scores->policy_count; policy++)
            joined.runs[policy * pivot->count + place] = point->runs[policy];
    }
    return joined;
}

bool reshape_pivot(ScoreTable *scores, size_t key)
{
    const Names *values = &scores->keys[key].values;
    Pivot pivot = {key, ARENA_ARRAY(&scores->arena, int, values->list.count)};
    for (size_t i = 0; i < scores->point_count; i++) {
        int *place = &pivot.places[scores->points[i].values[key]];
        *place = *place ? *place : (int)++pivot.count;
    }
    if (count_groups(scores, (KeySet)1 << key) * pivot.count > 2 * scores->point_count)
        return false;

    size_t count = scores->policy_count * pivot.count;
    StoredPolicy *contenders = ARENA_ARRAY(&scores->arena, StoredPolicy, count);
    for (size_t value = 0; value < values->list.count; value++) {
        for (size_t i = 0; pivot.places[value] && i < scores->policy_count; i++) {
            StoredPolicy policy = scores->policies[i];
            const char *text = values->list.items[value];
            policy.name = scores->policy_count == 1
                              ? text
                              : arena_printf(&scores->arena, "%s %s", policy.name, text);
            contenders[i * pivot.count + pivot.places[value] - 1] = policy;
        }
    }
    join_groups(scores, (KeySet)1 << key, pivot_group, &pivot);
    scores->policies = contenders;
    scores->policy_count = count;
    return true;
}
