#include "sim/report/reference.h"

#include "models/protocol/message.h"
#include "sim/run/metrics/metrics.h"
#include "sim/study/study.h"

static const Column part_and_setting_columns[] = {
    {"part", CELL_TEXT},    {"key", CELL_TEXT},     {"type", CELL_TEXT},    {"unit", CELL_TEXT},
    {"default", CELL_TEXT}, {"allowed", CELL_TEXT}, {"meaning", CELL_TEXT}, {0},
};
static const Column *const setting_columns = part_and_setting_columns + 1;

typedef struct {
    const Setting *members;
    const char *path;
} Listed;

typedef struct {
    Table table;
    const char *part;     /* for the first column, if the topic has parts */
    ARRAY(Listed) listed; /* keys that several settings share are listed under the first */
} Listing;

static void list_members(Listing *listing, const Setting *table, const char *prefix);

static const char *listed_under(const Listing *listing, const Setting *members)
{
    for (size_t i = 0; i < listing->listed.count; i++)
        if (listing->listed.items[i].members == members)
            return listing->listed.items[i].path;
    return NULL;
}

static const char *default_of(const Setting *setting)
{
    if (setting->required)
        return "required";
    return setting->fallback && !same_text(setting->fallback, "{}") ? setting->fallback : NULL;
}

static void list_setting(Listing *listing, const Setting *setting, const char *path)
{
    Table *table = &listing->table;
    Arena *arena = &table->arena;
    const Setting *members = setting_members(setting);
    const char *twin = members ? listed_under(listing, members) : NULL;
    const char *meaning = setting->meaning ? setting->meaning : "";
    if (setting->search && setting->search[0])
        meaning = arena_printf(arena, "%s Tuning tries %s.", meaning, setting->search);
    Text *allowed = text_in_arena(arena);
    setting_describe_range(setting, allowed);

    if (listing->part)
        table_add_text(table, listing->part);
    table_add_text(table, path);
    table_add_text(table, setting->element
                              ? arena_printf(arena, "list of %s", setting->element->name)
                              : setting->type->name);
    table_add_text(table, setting->unit);
    table_add_text(table, default_of(setting));
    table_add_text(table, allowed->bytes);
    table_add_text(table, twin
                              ? arena_printf(arena, "%s It has the same keys as %s.", meaning, twin)
                              : meaning);

    if (members && !twin) {
        arena_push(arena, &listing->listed, (Listed){members, path});
        list_members(listing, members, arena_printf(arena, "%s.", path));
    }
}

static void list_members(Listing *listing, const Setting *table, const char *prefix)
{
    for (const Setting *setting = table; setting->name; setting++) {
        if (setting->type == &setting_inline)
            list_members(listing, setting->members, prefix);
        else
            list_setting(listing, setting,
                         arena_printf(&listing->table.arena, "%s%s", prefix, setting->name));
    }
}

/* `second` may be NULL. */
static Table settings_table(const Setting *first, const Setting *second)
{
    Listing listing = {{setting_columns}};
    list_members(&listing, first, "");
    if (second)
        list_members(&listing, second, "");
    return listing.table;
}

static void list_metrics(Table *table, const MetricInfo *metrics, int count, const char *monitor)
{
    for (const MetricInfo *metric = metrics; metric < metrics + count; metric++) {
        table_add_text(table, metric->name);
        table_add_text(table, metric->unit);
        table_add_text(table, metric->meaning);
        table_add_text(table, monitor);
    }
}

static Table metrics_table(void)
{
    static const Column columns[] = {{"metric", CELL_TEXT},
                                     {"unit", CELL_TEXT},
                                     {"meaning", CELL_TEXT},
                                     {"monitor", CELL_TEXT},
                                     {0}};
    Table table = {columns};
    list_metrics(&table, common_metrics, METRIC_OF_MONITOR, "any");
    for (const MonitorType *const *type = monitor_types; *type; type++)
        list_metrics(&table, (*type)->metrics, (*type)->metric_count, (*type)->name);
    return table;
}

static const Column column_columns[] = {
    {"column", CELL_TEXT}, {"unit", CELL_TEXT}, {"better", CELL_TEXT}, {"meaning", CELL_TEXT}, {0}};

static void list_column(Table *table, const Column *column)
{
    static const char *const betters[] = {[BETTER_HIGHER] = "higher", [BETTER_LOWER] = "lower"};
    table_add_text(table, column->name);
    table_add_text(table, column->unit);
    table_add_text(table, betters[column->better]);
    table_add_text(table, column->meaning);
}

static Table scores_table(void)
{
    Table table = {column_columns};
    for (size_t i = 0; i < score_count(); i++)
        list_column(&table, score_column(i));
    return table;
}

static Table columns_table(const Column *columns)
{
    Table table = {column_columns};
    for (const Column *column = columns; column->name; column++)
        list_column(&table, column);
    return table;
}

static void free_table(void *table)
{
    table_free(table);
}

Topic topic_of(const char *name, const char *introduction, Table table, Arena *arena)
{
    arena_defer(arena, free_table, arena_copy(arena, &table, sizeof table));
    return (Topic){name, introduction, table};
}

Topic topic_in_parts(const char *name, const char *introduction, Table table, Arena *arena)
{
    Topic topic = topic_of(name, introduction, table, arena);
    topic.has_parts = true;
    return topic;
}

void part_add_row(Table *table, const char *part, Definition row)
{
    table_add_text(table, part);
    table_add_text(table, row.term);
    for (size_t i = 3; i < columns_count(table->columns); i++)
        table_add_empty(table);
    table_add_text(table, row.meaning);
}

void part_add(Table *table, const char *part, const char *introduction, const Definition *rows)
{
    part_add_row(table, part, (Definition){NULL, introduction});
    for (; rows && rows->term; rows++)
        part_add_row(table, part, *rows);
}

static void mark_minor(Topics *topics, size_t first)
{
    for (size_t i = first; i < topics->count; i++)
        topics->items[i].is_minor = true;
}

/* The list of engines, then the keys that all have, then the keys of each. */
static void add_engines(Topics *topics, Arena *arena)
{
    static const Column columns[] = {
        {"model", CELL_TEXT}, {"period", CELL_TEXT}, {"meaning", CELL_TEXT}, {0}};
    const EngineType *const *lists[] = {engine_types, simulator_engine_types};
    Table engines = {columns};
    size_t first = topics->count;
    arena_push(arena, topics, (Topic){0});
    arena_push(arena, topics,
               topic_of("policy", "The keys that every policy has, beside those of its engine.",
                        settings_table(policy_settings, NULL), arena));
    for (size_t i = 0; i < COUNT_OF(lists); i++) {
        for (const EngineType *const *type = lists[i]; *type; type++) {
            table_add_text(&engines, (*type)->name);
            table_add_text(&engines, (*type)->interval);
            table_add_text(&engines, (*type)->summary);
            arena_push(arena, topics,
                       topic_of((*type)->name, (*type)->summary,
                                settings_table((*type)->settings, NULL), arena));
        }
    }
    mark_minor(topics, first + 1);
    topics->items[first] = topic_of("engines", "The values of a policy's `model`.", engines, arena);
}

Topics reference_topics(Arena *arena)
{
    Topics topics = {0};
    arena_push(arena, &topics,
               topic_of("settings", "The keys of a study, as `--set` and `sweep` name them.",
                        settings_table(study_settings, world_settings), arena));
    add_engines(&topics, arena);
    arena_push(arena, &topics,
               topic_of("metrics", "What engines observe of a cluster, and what a reward may name.",
                        metrics_table(), arena));
    arena_push(
        arena, &topics,
        topic_of("results", "The scores of a run, in the view `results`.", scores_table(), arena));
    for (const RecordType *view = record_types; view < record_types + RECORD_COUNT; view++)
        arena_push(arena, &topics,
                   topic_of(view->name, view->meaning, columns_table(view->columns), arena));
    mark_minor(&topics, topics.count - RECORD_COUNT);
    return topics;
}

const Topic *reference_key(const char *path, Arena *arena)
{
    const Setting *setting = NULL;
    for (const char *at = path; *at; at += *at == '.') {
        const char *key = arena_string(arena, at, strcspn(at, "."));
        if (setting)
            setting = settings_find(setting_members(setting), key);
        else if (!(setting = settings_find(study_settings, key)))
            setting = settings_find(world_settings, key);
        if (!setting)
            return NULL;
        at += strlen(key);
    }
    if (!setting)
        return NULL;
    Listing listing = {{setting_columns}};
    list_setting(&listing, setting, path);
    Topic topic = topic_of(path, "A key of a study.", listing.table, arena);
    return arena_copy(arena, &topic, sizeof topic);
}

Topic reference_protocol(Arena *arena)
{
    Listing listing = {{part_and_setting_columns}, "The setup"};
    part_add(&listing.table, "A line",
             "What the caller sends. `tirasim decide` refuses an unknown key, since a mistyped "
             "`reward` would otherwise go unnoticed.",
             message_keys);
    part_add(&listing.table, "A reply", "What the engine answers.", reply_keys);
    part_add(&listing.table, "An action",
             "An action is a name and an amount. The simulator keeps every size within the "
             "cluster's bounds, and your own controller should too.",
             action_examples);
    part_add(&listing.table, listing.part,
             "The setup tells the engine what a study would. Give it on the first line, or with "
             "`--setup`.",
             NULL);
    list_members(&listing, setup_settings, "");
    return topic_in_parts("protocol",
                          "A caller sends an engine one JSON object on a line, and gets one line "
                          "in reply. `tirasim decide` is such an engine. For a policy with `model: "
                          "external`, the simulator is the caller and your program is the engine.",
                          listing.table, arena);
}
