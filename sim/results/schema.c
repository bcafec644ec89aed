#include "sim/results/schema.h"

#include "base/embedded.h"
#include "sim/run/run.h"

extern const EmbeddedFile schema_files[];

enum {
    APPLICATION_ID = 0x54697261, /* "Tira" */
    FORMAT = 1,                  /* raise it only for a change that older builds would misread */
    CACHE_KB = 40000, /* holds the index of a million plans, which are entered in no order */
};

/* A view over the table stored_NAME, whose rows are known as `run`. */
typedef struct {
    const char *name;
    const char *first_columns;
    const char *condition;
} View;

enum { VIEW_COUNT = 2 + RECORD_COUNT };

static View view_at(int index)
{
    if (index == 0)
        return (View){"results", ", printf('%016x', run.fingerprint) AS fingerprint", "1"};
    if (index == 1)
        return (View){"failures", "",
                      "NOT EXISTS (SELECT 1 FROM stored_results WHERE plan_id = run.plan_id AND "
                      "replication = run.replication) AND "
                      "NOT EXISTS (SELECT 1 FROM stored_failures WHERE plan_id = run.plan_id AND "
                      "replication = run.replication AND attempt > run.attempt)"};
    /* The steps of a run that many points share are shown once, unless all were asked for. */
    const RecordType *type = &record_types[index - 2];
    return (View){type->name, "", type->always ? "1" : "(slot.leads OR revision.records_all)"};
}

bool schema_recognise(Database *database)
{
    sqlite3_stmt *row = database_prepare(
        database, "SELECT application_id, user_version, (SELECT count(*) FROM main.sqlite_master) "
                  "FROM pragma_application_id, pragma_user_version");
    bool ours = false;
    while (database_next(database, row)) {
        int application = sqlite3_column_int(row, 0), format = sqlite3_column_int(row, 1);
        ours = application == APPLICATION_ID;
        if (!ours && (application || format || sqlite3_column_int(row, 2)))
            database_fail(database, "not a Tirasim database, but one of another program");
        else if (format > FORMAT)
            database_fail(database,
                          "written by a newer Tirasim, in format %d; this one reads up to %d",
                          format, FORMAT);
    }
    return ours && !database->failed;
}

static bool has_column(Database *database, const char *view, const char *column)
{
    return database_integer(
        database, "SELECT 1 FROM pragma_table_info('stored_%q') WHERE name = %Q", view, column);
}

void schema_list_columns(Database *database, const char *file, const char *view, Text *list)
{
    sqlite3_stmt *row =
        database_prepare(database,
                         "SELECT printf(', \"%%w\"', name) FROM pragma_table_info('stored_%q', %Q) "
                         "WHERE name NOT IN "
                         "('plan_id', 'replication', 'build_id', 'fingerprint', 'attempt')",
                         view, file);
    while (database_next(database, row))
        text_add(list, column_text(row, 0));
}

/* The declared column of a view, or NULL past the last. */
static const Column *declared_column(int view, size_t index)
{
    if (view < 2)
        return view == 0 && index < score_count() ? score_column(index) : NULL;
    const Column *columns = record_types[view - 2].columns;
    return columns && columns[index].name ? &columns[index] : NULL;
}

/* `heading` is "VIEW NAME" or the like, and `shown` picks the revisions. The joins are CROSS to fix
 * their order, which is that of the study, and in which each is a search by key. */
static void create_view(Database *database, const char *heading, View view, const char *revision,
                        const char *columns, const char *shown)
{
    database_run(database,
                 "CREATE %s%s AS\n"
                 "SELECT revision.study AS study,%s policy.name AS policy, point.params AS params, "
                 "run.replication AS replication,\n" RUN_NAME_SQL " AS run%s%s\n"
                 "FROM (SELECT id, study, number, replications, records_all FROM stored_revisions "
                 "AS revision WHERE %s) AS revision\n"
                 "CROSS JOIN (SELECT revision_id, point AS place, policy AS rank, plan_id AS id, "
                 "leads FROM stored_slots) AS slot ON slot.revision_id = revision.id\n"
                 "CROSS JOIN (SELECT revision_id, policy AS rank, name FROM stored_policies) AS "
                 "policy ON policy.revision_id = revision.id AND policy.rank = slot.rank\n"
                 "CROSS JOIN stored_points AS point "
                 "ON point.revision_id = revision.id AND point.point = slot.place\n"
                 "CROSS JOIN stored_plans AS plan ON plan.id = slot.id\n"
                 "CROSS JOIN stored_%s AS run "
                 "ON run.plan_id = slot.id AND run.replication < revision.replications\n"
                 "WHERE %s",
                 heading, view.name, revision, view.first_columns, columns, shown, view.name,
                 view.condition);
}

static void recreate_views(Database *database, View view)
{
    Text columns = {0};
    schema_list_columns(database, "main", view.name, &columns);
    database_run(database, "DROP VIEW IF EXISTS main.%s; DROP VIEW IF EXISTS main.all_%s",
                 view.name, view.name);
    create_view(database, "VIEW ", view, "", text_string(&columns),
                "turn = (SELECT max(turn) FROM stored_revisions WHERE study = revision.study)");
    create_view(database, "VIEW all_", view, " revision.number AS revision,", text_string(&columns),
                "1");
    text_free(&columns);
}

static void complete_view(Database *database, int index, bool changed)
{
    static const char *const types[] = {[CELL_EMPTY] = "",
                                        [CELL_INTEGER] = "INTEGER",
                                        [CELL_NUMBER] = "REAL",
                                        [CELL_TEXT] = "TEXT"};
    View view = view_at(index);
    if (!has_column(database, view.name, "plan_id")) {
        database_run(database,
                     "CREATE TABLE stored_%s (plan_id INTEGER NOT NULL, replication INTEGER NOT "
                     "NULL); CREATE INDEX stored_%s_by_run ON stored_%s (plan_id, replication)",
                     view.name, view.name, view.name);
        changed = true;
    }
    const Column *column = NULL;
    for (size_t i = 0; (column = declared_column(index, i)); i++) {
        if (has_column(database, view.name, column->name))
            continue;
        database_run(database, "ALTER TABLE stored_%s ADD COLUMN \"%w\" %s", view.name,
                     column->name, types[column->kind]);
        changed = true;
    }
    if (changed)
        recreate_views(database, view);
}

bool schema_open_for_writing(Database *database, Error *error)
{
    database_open(database, true);
    database_run(database, "PRAGMA cache_size = -%d", CACHE_KB);
    database_begin(database);
    bool fresh = !schema_recognise(database);
    if (fresh)
        database_run(database, "%s; PRAGMA application_id = %d; PRAGMA user_version = %d",
                     schema_files[0].bytes, APPLICATION_ID, FORMAT);
    for (int i = 0; i < VIEW_COUNT; i++)
        complete_view(database, i, fresh);
    return database_commit(database, error);
}

/* What an older file lacks is shown as empty. */
static void show_view(Database *database, int index, const char *shown)
{
    View view = view_at(index);
    if (!has_column(database, view.name, "plan_id"))
        database_run(database, "CREATE TEMP TABLE stored_%s (plan_id, replication)", view.name);
    Text columns = {0};
    schema_list_columns(database, "main", view.name, &columns);
    const Column *column = NULL;
    for (size_t i = 0; (column = declared_column(index, i)); i++)
        if (!has_column(database, view.name, column->name))
            text_printf(&columns, ", NULL AS \"%s\"", column->name);
    database_run(database, "DROP VIEW IF EXISTS temp.%s", view.name);
    create_view(database, "TEMP VIEW ", view, "", text_string(&columns), shown);
    text_free(&columns);
}

void schema_show(Database *database, int64_t revision_id)
{
    char *shown = sqlite3_mprintf("id = %lld", revision_id);
    for (int i = 0; i < VIEW_COUNT; i++)
        show_view(database, i, shown);
    sqlite3_free(shown);
}
