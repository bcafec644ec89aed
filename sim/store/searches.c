#include "sim/store/searches.h"

#include "base/embedded.h"

extern const EmbeddedFile schema_files[];

void searches_create(Database *database)
{
    if (!searches_exist(database, "main"))
        database_run(database, "%s", embedded_find(schema_files, "searches.sql")->bytes);
}

bool searches_exist(Database *database, const char *file)
{
    return database_integer(database,
                            "SELECT 1 FROM %s.sqlite_master WHERE name = 'stored_searches'", file);
}

int64_t searches_count(Database *database, int64_t revision_id, bool same_load)
{
    if (!searches_exist(database, "main"))
        return 0;
    return database_integer(
        database,
        "SELECT count(*) FROM stored_searches WHERE revision_id = %lld AND same_load = %d",
        (long long)revision_id, same_load);
}

void search_store(Database *database, int64_t revision_id, size_t number,
                  const StoredSearch *search, const StoredCandidate *candidates, size_t count)
{
    if (!database_integer(database,
                          "INSERT OR IGNORE INTO stored_searches VALUES (%lld, %d, %Q, %Q, %Q, %d, "
                          "%Q, %Q, %d) RETURNING 1",
                          revision_id, (int)number, search->policy, search->params, search->metric,
                          search->runs, search->settings, search->warning, search->same_load))
        return;
    sqlite3_stmt *insert = database_prepare(
        database, "INSERT INTO stored_candidates VALUES (%lld, %d, ?, ?, ?, ?, ?, ?, ?, ?)",
        revision_id, (int)number);
    for (const StoredCandidate *candidate = candidates; candidate < candidates + count;
         candidate++) {
        sqlite3_bind_int(insert, 1, candidate->after_runs);
        bind_cell(insert, 2, (Cell){CELL_TEXT, .text = candidate->settings});
        sqlite3_bind_int(insert, 3, candidate->runs);
        sqlite3_bind_double(insert, 4, candidate->estimate);
        sqlite3_bind_double(insert, 5, candidate->violation);
        sqlite3_bind_int(insert, 6, candidate->over_budget);
        sqlite3_bind_int(insert, 7, candidate->chosen);
        bind_cell(insert, 8, (Cell){CELL_TEXT, .text = candidate->failure});
        database_step(database, insert);
    }
    sqlite3_finalize(insert);
}
