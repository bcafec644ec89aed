/* The source is attached as `source`. Its ids mean nothing in `main`: builds are matched by what
 * they are, revisions by their digests, and plans by the slots in which they stand. */
#include "sim/store/merge.h"

#include "sim/run/run.h"
#include "sim/store/new_revision.h"
#include "sim/store/schema.h"
#include "sim/store/searches.h"

/* Pairs each plan of a revision of the source, as `theirs`, with that of one of ours. */
#define PAIRED_SLOTS_SQL                                                                           \
    "source.stored_slots AS theirs CROSS JOIN main.stored_slots AS ours ON theirs.revision_id = "  \
    "%lld AND ours.revision_id = %lld AND ours.point = theirs.point AND ours.policy = "            \
    "theirs.policy"

/* The rows of one of the source's tables, as `run`, with the plan that they have here. */
#define MAPPED_SQL                                                                                 \
    "temp.plan_map AS map CROSS JOIN source.stored_%s AS run ON run.plan_id = map.theirs"

#define SAME_RUN_SQL "WHERE plan_id = map.ours AND replication = run.replication"

/* Two takes of an engine that is not repeatable, which must not pass for one. */
static bool takes_differ(Database *database, int64_t theirs, int64_t ours)
{
    return database_integer(
        database,
        "SELECT 1 FROM " PAIRED_SLOTS_SQL " CROSS JOIN main.stored_plans AS plan ON plan.id = "
        "ours.plan_id AND owner_id CROSS JOIN source.stored_results AS a ON a.plan_id = "
        "theirs.plan_id CROSS JOIN main.stored_results AS b ON b.plan_id = ours.plan_id AND "
        "b.replication = a.replication WHERE a.fingerprint != b.fingerprint LIMIT 1",
        theirs, ours);
}

/* The id that a revision of the source has here, or 0. Two takes of one source stay two. */
static int64_t find_revision(Database *database, int64_t theirs)
{
    sqlite3_stmt *row = database_prepare(
        database,
        "SELECT ours.id FROM main.stored_revisions AS ours JOIN source.stored_revisions AS theirs "
        "USING (study, digest) WHERE theirs.id = %lld AND ours.id NOT IN (SELECT map.ours FROM "
        "temp.revision_map AS map) "
        "ORDER BY ours.created = theirs.created DESC, ours.id DESC",
        theirs);
    int64_t ours = 0;
    while (database_next(database, row))
        if (!ours && !takes_differ(database, theirs, sqlite3_column_int64(row, 0)))
            ours = sqlite3_column_int64(row, 0);
    return ours;
}

static int64_t copy_revision(Database *database, int64_t theirs)
{
    int64_t ours = database_integer(
        database,
        "INSERT INTO main.stored_revisions SELECT NULL, study, (SELECT ifnull(max(number), 0) + 1 "
        "FROM main.stored_revisions WHERE study = revision.study), 0, digest, created, map.ours, "
        "file, sets, seed, replications, records_all FROM source.stored_revisions AS revision JOIN "
        "temp.build_map AS map ON map.theirs = build_id WHERE id = %lld RETURNING id",
        theirs);
    static const char *const parts[][2] = {{"inputs", "name, digest"},
                                           {"policies", "policy, name, model"},
                                           {"points", "point, params"}};
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        database_run(database,
                     "INSERT INTO main.stored_%s SELECT %lld, %s FROM source.stored_%s "
                     "WHERE revision_id = %lld",
                     parts[i][0], ours, parts[i][1], parts[i][0], theirs);
    database_run(database,
                 "INSERT OR IGNORE INTO main.stored_plans SELECT NULL, key, iif(owner_id, %lld, 0) "
                 "FROM source.stored_slots CROSS JOIN source.stored_plans ON id = plan_id "
                 "WHERE revision_id = %lld",
                 ours, theirs);
    database_run(database,
                 "INSERT INTO main.stored_slots SELECT %lld, point, policy, ours.id, leads FROM "
                 "source.stored_slots CROSS JOIN source.stored_plans AS theirs ON theirs.id = "
                 "plan_id CROSS JOIN main.stored_plans AS ours ON ours.key = theirs.key AND "
                 "ours.owner_id = iif(theirs.owner_id, %lld, 0) WHERE revision_id = %lld",
                 ours, ours, theirs);
    return ours;
}

/* The revision that each study showed before the merge, and those that the sources show. */
static void note_shown(Database *database)
{
    database_run(database,
                 "CREATE TEMP TABLE shown AS SELECT study, id, julianday(created) AS day, "
                 "max(turn) FROM main.stored_revisions GROUP BY study;"
                 "CREATE TEMP TABLE offered (study, id, day, source)");
}

/* A revision dates from when it was first run, here or in the source. */
static void note_offered(Database *database, const char *source, int64_t theirs, int64_t ours)
{
    database_run(database,
                 "INSERT INTO temp.offered SELECT a.study, a.id, min(julianday(a.created), "
                 "julianday(b.created)), %Q FROM main.stored_revisions AS a, "
                 "source.stored_revisions AS b WHERE a.id = %lld AND b.id = %lld",
                 source, ours, theirs);
}

/* What was shown, unless the sources so far all show something newer; then the newest. */
static int64_t revision_to_show(Database *database, const char *study)
{
    return database_integer(
        database,
        "SELECT ifnull((SELECT id FROM temp.shown WHERE study = %Q AND day >= (SELECT min(day) "
        "FROM temp.offered WHERE study = shown.study)), (SELECT id FROM temp.offered WHERE "
        "study = %Q GROUP BY id ORDER BY min(day) DESC, id DESC))",
        study, study);
}

static void warn_of_hidden(Database *database)
{
    sqlite3_stmt *row = database_prepare(
        database, "SELECT min(source), revision.study, number FROM temp.offered JOIN "
                  "main.stored_revisions AS revision USING (id) WHERE turn < (SELECT max(turn) "
                  "FROM main.stored_revisions WHERE study = revision.study) GROUP BY id");
    while (database_next(database, row))
        warn_at(database->warnings, (Origin){column_text(row, 0)},
                "holds another revision of '%s' than the one shown; it is kept as revision %d",
                column_text(row, 1), sqlite3_column_int(row, 2));
}

static void merge_revisions(Database *database)
{
    database_run(
        database,
        "INSERT OR IGNORE INTO main.stored_contents SELECT * FROM source.stored_contents;"
        "INSERT OR IGNORE INTO main.stored_builds SELECT NULL, digest, version, sources, "
        "compiler, libraries, libm, cpu FROM source.stored_builds;"
        "INSERT INTO temp.build_map SELECT theirs.id, ours.id FROM source.stored_builds AS "
        "theirs JOIN main.stored_builds AS ours USING (digest, libm, cpu)");
    sqlite3_stmt *row =
        database_prepare(database, "SELECT id FROM source.stored_revisions ORDER BY id");
    while (database_next(database, row)) {
        int64_t theirs = sqlite3_column_int64(row, 0), ours = find_revision(database, theirs);
        ours = ours ? ours : copy_revision(database, theirs);
        database_run(database,
                     "INSERT INTO temp.revision_map VALUES (%lld, %lld);"
                     "INSERT OR IGNORE INTO temp.plan_map SELECT theirs.plan_id, ours.plan_id "
                     "FROM " PAIRED_SLOTS_SQL,
                     theirs, ours, theirs, ours);
    }
}

/* The runs of candidates are of plans that stand in no slot, and are matched by their keys. */
static void merge_searches(Database *database)
{
    static const char *const parts[][2] = {
        {"searches", "policy, params, metric, runs, settings, warning, same_load"},
        {"candidates",
         "after_runs, settings, runs, estimate, slo_violation, over_budget, chosen, failure"}};
    database_run(
        database,
        "INSERT OR IGNORE INTO main.stored_plans SELECT NULL, key, owner_id FROM "
        "source.stored_plans WHERE owner_id <= 0 AND id NOT IN (SELECT theirs FROM temp.plan_map);"
        "INSERT OR IGNORE INTO temp.plan_map SELECT theirs.id, ours.id FROM source.stored_plans "
        "AS theirs JOIN main.stored_plans AS ours USING (key, owner_id) WHERE owner_id <= 0 AND "
        "theirs.id NOT IN (SELECT map.theirs FROM temp.plan_map AS map)");
    if (!searches_exist(database, "source"))
        return;
    searches_create(database);
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        database_run(database,
                     "INSERT OR IGNORE INTO main.stored_%s SELECT ours, search, %s FROM "
                     "source.stored_%s JOIN temp.revision_map ON theirs = revision_id",
                     parts[i][0], parts[i][1], parts[i][0]);
}

/* The source's revisions take their turns in its order, and then each study's choice has the last.
 */
static void choose_shown(Database *database, const char *source)
{
    sqlite3_stmt *row = database_prepare(
        database, "SELECT theirs, ours, study, turn = max(turn) OVER (PARTITION BY study) FROM "
                  "source.stored_revisions JOIN temp.revision_map ON theirs = id ORDER BY turn");
    while (database_next(database, row)) {
        int64_t theirs = sqlite3_column_int64(row, 0), ours = sqlite3_column_int64(row, 1);
        revision_make_current(ours, database);
        if (sqlite3_column_int(row, 3)) {
            note_offered(database, source, theirs, ours);
            revision_make_current(revision_to_show(database, column_text(row, 2)), database);
        }
    }
}

/* Copies a table's rows for the runs that temp.CHOSEN lists. An older source may lack the table. */
static void copy_records(Database *database, const char *view, const char *chosen)
{
    Text columns = {0};
    schema_list_columns(database, "source", view, &columns);
    if (columns.length)
        database_run(database,
                     "INSERT INTO main.stored_%s (plan_id, replication%s) SELECT ours, "
                     "run.replication%s FROM source.stored_%s AS run CROSS JOIN temp.%s AS chosen "
                     "ON theirs = plan_id AND chosen.replication = run.replication",
                     view, columns.bytes, columns.bytes, view, chosen);
    text_free(&columns);
}

static void copy_results(Database *database)
{
    Text columns = {0};
    schema_list_columns(database, "source", "results", &columns);
    database_run(
        database,
        "INSERT OR IGNORE INTO main.stored_results (plan_id, replication, build_id, "
        "fingerprint%s) SELECT map.ours, replication, build.ours, fingerprint%s FROM " MAPPED_SQL
        " CROSS JOIN temp.build_map AS build ON build.theirs = build_id",
        text_string(&columns), text_string(&columns), "results");
    text_free(&columns);
}

/* Returns how many runs were already here with another fingerprint. Those stay as they are. */
static int64_t merge_runs(Database *database)
{
    int64_t clashes = database_integer(database,
                                       "SELECT count(*) FROM " MAPPED_SQL
                                       " WHERE fingerprint != (SELECT fingerprint FROM "
                                       "main.stored_results " SAME_RUN_SQL ")",
                                       "results");
    database_run(database,
                 "INSERT INTO temp.new_runs SELECT theirs, replication, ours FROM " MAPPED_SQL
                 " WHERE NOT EXISTS (SELECT 1 FROM main.stored_results " SAME_RUN_SQL ")",
                 "results");
    copy_results(database);
    database_run(database,
                 "INSERT INTO temp.new_recordings SELECT theirs, replication, ours FROM " MAPPED_SQL
                 " CROSS JOIN source.stored_results AS result USING (plan_id, replication) WHERE "
                 "NOT EXISTS (SELECT 1 FROM main.stored_recordings " SAME_RUN_SQL ") AND "
                 "result.fingerprint = (SELECT fingerprint FROM main.stored_results " SAME_RUN_SQL
                 ");"
                 "INSERT INTO main.stored_recordings SELECT ours, replication FROM "
                 "temp.new_recordings;"
                 "INSERT OR IGNORE INTO main.stored_failures SELECT ours, replication, attempt, "
                 "message FROM " MAPPED_SQL,
                 "recordings", "failures");
    for (const RecordType *type = record_types; type < record_types + RECORD_COUNT; type++)
        copy_records(database, type->name, type->always ? "new_runs" : "new_recordings");
    return clashes;
}

static bool merge_one(Database *database, const char *source, Error *error)
{
    static const char pairs[] = "(theirs INTEGER PRIMARY KEY, ours INTEGER)";
    static const char runs[] = "(theirs INTEGER, replication INTEGER, ours INTEGER, "
                               "PRIMARY KEY (theirs, replication)) WITHOUT ROWID";
    database_attach(database, source, "source");
    /* BEGIN IMMEDIATE would lock the source for writing too; this locks only the output. */
    database_run(database,
                 "BEGIN; DELETE FROM main.stored_builds WHERE 0;"
                 "CREATE TEMP TABLE build_map %s; CREATE TEMP TABLE plan_map %s;"
                 "CREATE TEMP TABLE revision_map %s;"
                 "CREATE TEMP TABLE new_runs %s; CREATE TEMP TABLE new_recordings %s",
                 pairs, pairs, pairs, runs, runs);
    merge_revisions(database);
    merge_searches(database);
    choose_shown(database, source);
    long clashes = (long)merge_runs(database);
    database_run(database, "DROP TABLE build_map; DROP TABLE plan_map; DROP TABLE new_runs;"
                           "DROP TABLE new_recordings; DROP TABLE revision_map");
    if (!database_commit(database, error)) {
        error_prefix(error, "cannot add %s", source);
        return false;
    }
    if (clashes)
        warn_at(database->warnings, (Origin){source},
                "%ld runs have other fingerprints than those already merged, which are kept; were "
                "they made on another kind of machine?",
                clashes);
    database_run(database, "DETACH source");
    return true;
}

bool merge_databases(const char *output, const char *const *sources, size_t source_count,
                     const Warnings *warnings, Error *error)
{
    Database database = {.path = output, .warnings = warnings};
    schema_open_for_writing(&database);
    note_shown(&database);
    bool ok = database_commit(&database, error);
    database_set_cache(&database, true);
    for (size_t i = 0; ok && i < source_count; i++)
        ok = same_file(output, sources[i]) || merge_one(&database, sources[i], error);
    warn_of_hidden(&database);
    database_close(&database);
    return ok;
}
