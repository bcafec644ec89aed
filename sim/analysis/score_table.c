#include "sim/analysis/score_table.h"

#include "base/units.h"
#include "sim/analysis/budget.h"
#include "sim/analysis/regret.h"
#include "sim/study/result_columns.h"

#include <jansson.h>

/* Adds a JSON value in the form in which swept values are shown and matched. A text stands for
 * itself, and the members of a map are sorted so that equal maps match. */
static void add_value(Text *text, const char *json)
{
    double number = 0;
    if (parse_number(json, &number)) {
        text_add_number(text, number);
        return;
    }
    json_t *value = json_loads(json, JSON_DECODE_ANY | JSON_DECODE_INT_AS_REAL, NULL);
    if (json_is_string(value)) {
        text_add(text, json_string_value(value));
    } else {
        char *dump = json_dumps(value, JSON_ENCODE_ANY | JSON_COMPACT | JSON_SORT_KEYS |
                                           JSON_REAL_PRECISION(15));
        text_add(text, dump ? dump : "");
        free(dump);
    }
    json_decref(value);
}

/* The values of one key as `params` spells them. Points repeat them, so each is parsed once. */
typedef struct {
    Names seen;
    ARRAY(int) positions; /* of each among the key's values */
} Spellings;

typedef struct {
    ScoreTable *scores;
    Spellings spellings[SCORE_TABLE_MOST_KEYS];
    Text *json, *value;
    Runs *runs;         /* to which the rows in hand belong */
    ARRAY(double) rows; /* by replication, then metric */
    ARRAY(uint64_t) fingerprints;
} Loader;

/* Copies the key or value that follows the punctuation at `at`, and returns its end. */
static const char *take_item(const char *at, Text *item)
{
    const char *start = at += *at != '\0';
    bool quoted = false;
    for (int depth = 0; *at && (quoted || depth > 0 || !strchr(":,}", *at)); at++) {
        if (quoted && *at == '\\' && at[1])
            at++;
        else if (*at == '"')
            quoted = !quoted;
        else if (!quoted)
            depth += (*at == '[' || *at == '{') - (*at == ']' || *at == '}');
    }
    text_clear(item);
    text_append(item, start, (size_t)(at - start));
    return at;
}

static int position_of_value(Loader *loader, size_t key, const char *json)
{
    Spellings *spellings = &loader->spellings[key];
    size_t spelling = (size_t)names_add(&spellings->seen, json);
    if (spelling == spellings->positions.count) {
        text_clear(loader->value);
        add_value(loader->value, json);
        array_push(&spellings->positions,
                   names_add(&loader->scores->keys[key].values, text_string(loader->value)));
    }
    return spellings->positions.items[spelling];
}

/* Every point has the same keys in the same order. */
static void load_point(void *context, size_t position, const char *params)
{
    Loader *loader = context;
    ScoreTable *scores = loader->scores;
    int *values = ARENA_ARRAY(&scores->arena, int, scores->key_count);
    for (size_t key = 0; key < scores->key_count; key++) {
        const char *colon = take_item(params, loader->json);
        params = take_item(colon, loader->json);
        values[key] = position_of_value(loader, key, text_string(loader->json));
    }
    scores->points[scores->point_count++] =
        (Point){values, ARENA_ARRAY(&scores->arena, Runs, scores->policy_count), position, NAN};
}

static void file_runs(Loader *loader)
{
    Arena *arena = &loader->scores->arena;
    size_t count = loader->fingerprints.count, width = loader->scores->metric_count;
    if (count == 0)
        return;
    double *numbers = ARENA_ARRAY(arena, double, count *width);
    for (size_t replication = 0; replication < count; replication++)
        for (size_t metric = 0; metric < width; metric++)
            numbers[metric * count + replication] =
                loader->rows.items[replication * width + metric];
    *loader->runs =
        (Runs){numbers, arena_copy(arena, loader->fingerprints.items, count * sizeof(uint64_t)),
               (int)count, (int)count};
    loader->rows.count = loader->fingerprints.count = 0;
}

static void load_row(void *context, const ResultRow *row)
{
    Loader *loader = context;
    ScoreTable *scores = loader->scores;
    if (row->point >= scores->point_count)
        return;
    Runs *runs = &scores->points[row->point].runs[row->policy];
    if (runs != loader->runs)
        file_runs(loader);
    loader->runs = runs;
    for (int i = (int)loader->fingerprints.count; i <= row->replication; i++) {
        bool present = i == row->replication;
        array_push(&loader->fingerprints, present ? row->fingerprint : 0);
        for (size_t metric = 0; metric < scores->metric_count; metric++)
            array_push(&loader->rows, present ? row->values[metric] : NAN);
    }
    scores->finished++;
}

static bool load_rows(ScoreTable *scores, Error *error)
{
    const char **columns = ARENA_ARRAY(&scores->arena, const char *, scores->metric_count);
    for (size_t i = 0; i < scores->metric_count; i++)
        columns[i] = follows_reward(scores->metrics[i]) ? "reward" : scores->metrics[i]->name;
    Store *store = scores->store;
    Loader loader = {scores, .json = text_in_arena(&scores->arena),
                     .value = text_in_arena(&scores->arena)};
    bool ok = store_points(store, load_point, &loader, error) &&
              (!scores->metric_count ||
               store_results(store, columns, scores->metric_count, load_row, &loader, error));
    file_runs(&loader);
    for (size_t key = 0; key < scores->key_count; key++) {
        names_free(&loader.spellings[key].seen);
        array_free(&loader.spellings[key].positions);
    }
    array_free(&loader.rows);
    array_free(&loader.fingerprints);
    return ok;
}

/* Regret and score follow from other metrics, which are loaded after those asked for. */
static void list_metrics(ScoreTable *scores, const Column *const *metrics, size_t count)
{
    static const char *const sources[] = {"reward", "cost", "slo_violation", "slo_budget"};
    const Column **all = ARENA_ARRAY(&scores->arena, const Column *, count + COUNT_OF(sources));
    scores->metrics = all;
    bool derives = false;
    for (size_t i = 0; i < count; i++)
        derives |= follows_reward(all[scores->metric_count++] = metrics[i]);
    for (size_t i = 0; derives && i < COUNT_OF(sources); i++)
        if (score_table_metric(scores, sources[i]) < 0)
            all[scores->metric_count++] = metric_find(sources[i], &(Error){0});
}

/* The stored column has only what a policy was told. */
static void fill_budgets(ScoreTable *scores, size_t metric)
{
    for (const Point *point = scores->points; point < scores->points + scores->point_count; point++)
        for (const Runs *runs = point->runs; runs < point->runs + scores->policy_count; runs++)
            for (int i = 0; i < runs->count; i++)
                runs->numbers[metric * runs->count + i] =
                    runs->fingerprints[i] ? point->budget : NAN;
}

bool score_table_load(OpenRevision results, const Column *const *metrics, size_t metric_count,
                      ScoreTable *scores, Error *error)
{
    const Revision *revision = results.revision;
    *scores = (ScoreTable){results.store, revision, .policies = revision->policies,
                           .policy_count = revision->policy_count,
                           .replications = revision->replications};
    if (revision->key_count >= SCORE_TABLE_MOST_KEYS)
        return fail(error, "results with %d or more swept keys cannot be compared",
                    SCORE_TABLE_MOST_KEYS);
    for (size_t i = 0; i < metric_count; i++)
        if (!metric_offered(metrics[i], revision->policies, revision->policy_count, error))
            return false;

    Arena *arena = &scores->arena;
    list_metrics(scores, metrics, metric_count);
    scores->points = ARENA_ARRAY(arena, Point, revision->point_count);
    scores->keys = ARENA_ARRAY(arena, SweptKey, revision->key_count);
    for (; scores->key_count < revision->key_count; scores->key_count++)
        scores->keys[scores->key_count].name = revision->keys[scores->key_count];
    scores->varying = ((KeySet)1 << scores->key_count) - 1;
    if (!load_rows(scores, error))
        return false;
    bool budgeted = budget_find(scores);
    for (size_t i = 0; budgeted && i < scores->metric_count; i++)
        if (same_text(scores->metrics[i]->name, "slo_budget"))
            fill_budgets(scores, i);
    for (size_t i = 0; i < metric_count; i++)
        if (follows_reward(metrics[i]))
            regret_derive(scores, i);
    scores->metric_count = metric_count;
    return true;
}

void score_table_free(ScoreTable *scores)
{
    for (size_t key = 0; key < scores->key_count; key++)
        names_free(&scores->keys[key].values);
    names_free(&scores->notes);
    arena_free(&scores->arena);
    *scores = (ScoreTable){0};
}

void score_table_note(ScoreTable *scores, const char *format, ...)
{
    Text note = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&note, format, arguments);
    va_end(arguments);
    names_add(&scores->notes, text_string(&note));
    text_free(&note);
}

MetricSeries score_table_series(const ScoreTable *scores, const Runs *runs, const char *metric)
{
    int position = score_table_metric(scores, metric);
    return position < 0 || !runs ? (MetricSeries){0} : runs_series(runs, position);
}

Estimate score_table_estimate(const ScoreTable *scores, const Runs *runs, const char *metric)
{
    return estimate_mean(score_table_series(scores, runs, metric));
}

bool score_table_has(const ScoreTable *scores, int policy, size_t metric)
{
    for (size_t point = 0; point < scores->point_count; point++)
        for (int i = 0; i < (int)scores->policy_count; i++)
            if ((policy < 0 || policy == i) &&
                runs_estimate(&scores->points[point].runs[i], metric).n)
                return true;
    return false;
}

int score_table_policy(const ScoreTable *scores, const char *name, Error *error)
{
    for (size_t i = 0; i < scores->policy_count; i++)
        if (same_text(scores->policies[i].name, name))
            return (int)i;
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; error && i < scores->policy_count; i++)
        suggestion_offer(&suggestion, scores->policies[i].name);
    if (error)
        error_set(error, (Origin){0}, "'%s' is not among those compared; the nearest is '%s'", name,
                  suggestion.nearest);
    return -1;
}

int score_table_key(const ScoreTable *scores, const char *name, Error *error)
{
    Suggestion suggestion = {.word = name};
    for (size_t i = 0; i < scores->key_count; i++) {
        if (same_text(scores->keys[i].name, name))
            return (int)i;
        if (error)
            suggestion_offer(&suggestion, scores->keys[i].name);
    }
    if (suggestion.nearest)
        error_set(error, (Origin){0}, "'%s' is not swept; the nearest that is: '%s'", name,
                  suggestion.nearest);
    else if (error)
        error_set(error, (Origin){0}, "'%s' is not swept, as nothing is", name);
    return -1;
}

int score_table_metric(const ScoreTable *scores, const char *name)
{
    for (size_t i = 0; i < scores->metric_count; i++)
        if (same_text(scores->metrics[i]->name, name))
            return (int)i;
    return -1;
}

static bool same_quantity(const char *a, const char *b)
{
    double x = 0, y = 0;
    Time s = 0, t = 0;
    if (parse_number(a, &x) && parse_number(b, &y))
        return equal_but_for_noise(x, y); /* a range's steps are not exact */
    return parse_duration(a, &s) && parse_duration(b, &t) && s == t;
}

int key_value(const SweptKey *key, const Node *value)
{
    Text json = {0}, text = {0};
    node_write_json(value, &json);
    add_value(&text, text_string(&json));
    int found = names_find(&key->values, text_string(&text));
    for (size_t i = 0; found < 0 && i < key->values.list.count; i++)
        if (same_quantity(key->values.list.items[i], text_string(&text)))
            found = (int)i;
    text_free(&json);
    text_free(&text);
    return found;
}

const char *score_table_describe(ScoreTable *scores, const int *values, KeySet keys)
{
    Text text = {0};
    for (size_t key = 0; key < scores->key_count; key++)
        if (key_in(keys, key))
            text_printf(&text, "%s%s=%s", text.length ? ", " : "", scores->keys[key].name,
                        scores->keys[key].values.list.items[values[key]]);
    const char *kept = arena_text(&scores->arena, text_string(&text));
    text_free(&text);
    return kept;
}

Groups score_table_group(const ScoreTable *scores, KeySet differing)
{
    size_t count = scores->point_count;
    int *group_of = NEW_ARRAY(int, count);
    Names seen = {0};
    Text signature = {0};
    for (size_t point = 0; point < count; point++) {
        text_clear(&signature);
        for (size_t key = 0; key < scores->key_count; key++)
            if (key_in(scores->varying & ~differing, key))
                text_printf(&signature, "%x ", scores->points[point].values[key]);
        group_of[point] = names_add(&seen, text_string(&signature));
    }

    /* One block holds the groups, and after them their points. */
    Groups groups = {allocate(1, seen.list.count * sizeof(Group) + count * sizeof(Point *)),
                     seen.list.count};
    const Point **room = (const Point **)(groups.items + groups.count);
    for (size_t point = 0; point < count; point++)
        groups.items[group_of[point]].count++;
    for (size_t i = 0; i < groups.count; i++) {
        room += groups.items[i].count;
        groups.items[i].points = room;
    }
    for (size_t point = count; point-- > 0;)
        *--groups.items[group_of[point]].points = &scores->points[point];
    free(group_of);
    names_free(&seen);
    text_free(&signature);
    return groups;
}
