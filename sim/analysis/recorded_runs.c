#include "sim/analysis/recorded_runs.h"

#include "sim/analysis/reshape.h"
#include "sim/store/schema.h"

typedef struct {
    const Point *point;
    int replication, count;
} Choice;

/* The policies that are left, as a list of their positions for SQL. */
static const char *list_policies(ScoreTable *scores)
{
    Text *list = text_in_arena(&scores->arena);
    const Revision *revision = scores->revision;
    for (size_t i = 0; i < revision->policy_count; i++)
        if (score_table_policy(scores, revision->policies[i].name, NULL) >= 0)
            text_printf(list, "%s%zu", list->length ? "," : "", i);
    return text_string(list);
}

static Choice choose(Database *database, const ScoreTable *scores, const char *runs,
                     int replication)
{
    sqlite3_stmt *row = database_prepare(
        database,
        "SELECT point, replication, count(*) FROM %s AND replication < %d AND %d IN (%d, "
        "replication) GROUP BY point, replication ORDER BY point, replication",
        runs, scores->revision->replications, replication, RECORDED_FIRST);
    Choice best = {0};
    const Point *point = scores->points, *end = point + scores->point_count;
    while (database_next(database, row)) {
        size_t position = (size_t)sqlite3_column_int64(row, 0);
        while (point < end && point->position < position)
            point++;
        if (point < end && point->position == position && sqlite3_column_int(row, 2) > best.count)
            best = (Choice){point, sqlite3_column_int(row, 1), sqlite3_column_int(row, 2)};
    }
    return best;
}

static void list_runs(Database *database, const char *runs, Choice choice, RecordedRuns *recorded)
{
    ScoreTable *scores = &recorded->scores;
    sqlite3_stmt *row = database_prepare(
        database,
        "SELECT policy, plan_id FROM %s AND point = %lld AND replication = %d ORDER BY policy",
        runs, (long long)choice.point->position, choice.replication);
    while (database_next(database, row)) {
        size_t policy = (size_t)sqlite3_column_int64(row, 0);
        const char *where = arena_printf(&scores->arena, "plan_id = %lld AND replication = %d",
                                         sqlite3_column_int64(row, 1), choice.replication);
        arena_push(&scores->arena, &recorded->runs,
                   (RecordedRun){scores->revision->policies[policy].name, where});
    }
    recorded->place = arena_printf(
        &scores->arena, "replication %d%s%s", choice.replication, scores->varying ? " at " : "",
        score_table_describe(scores, choice.point->values, scores->varying));
}

/* For SQL: the rows of a stored table that are of the policies left. */
static const char *runs_in(ScoreTable *scores, const char *table)
{
    return arena_printf(&scores->arena,
                        "stored_slots CROSS JOIN stored_%s AS run USING (plan_id) WHERE "
                        "revision_id = %lld AND policy IN (%s)",
                        table, (long long)scores->revision->id, list_policies(scores));
}

/* Fails, naming the finished runs that would serve if they were replayed. */
static bool advise_replay(Database *database, ScoreTable *scores, int replication, Error *error)
{
    enum { MOST_NAMED = 6 };
    const char *runs = runs_in(scores, "results");
    Choice choice = choose(database, scores, runs, replication < 0 ? 0 : replication);
    if (!choice.point)
        return fail(error, "no such run has finished");
    sqlite3_stmt *row = database_prepare(
        database,
        "SELECT policy, " RUN_NAME_SQL " FROM (SELECT policy, plan_id, replication FROM %s AND "
        "point = %lld AND replication = %d) AS run JOIN stored_plans AS plan ON plan.id = plan_id "
        "ORDER BY policy LIMIT %d",
        runs, (long long)choice.point->position, choice.replication, MOST_NAMED);
    Text *names = text_in_arena(&scores->arena);
    while (database_next(database, row))
        text_printf(names, "%s%s for %s", names->length ? ", " : "", column_text(row, 1),
                    scores->revision->policies[sqlite3_column_int(row, 0)].name);
    return fail(error,
                "no such run has its steps recorded. `record: all` records every run, and "
                "'tirasim replay DB RUN' one, where RUN is %s%s",
                text_string(names), choice.count > MOST_NAMED ? ", and so on" : "");
}

bool recorded_runs_find(OpenRevision results, const Words *where, int replication,
                        RecordedRuns *recorded, Error *error)
{
    *recorded = (RecordedRuns){0};
    ScoreTable *scores = &recorded->scores;
    if (!score_table_load(results, NULL, 0, scores, error) ||
        !reshape_keep_points(scores, where, error) ||
        !reshape_keep_policies(scores, where, NULL, error))
        return false;
    const char *runs = runs_in(scores, replication == FINISHED_FIRST ? "results" : "recordings");
    Database *database = store_database(results.store);
    Choice choice = choose(database, scores, runs, replication == FINISHED_FIRST ? 0 : replication);
    if (choice.point)
        list_runs(database, runs, choice, recorded);
    return database_check(database, error) &&
           (choice.point || advise_replay(database, scores, replication, error));
}
