/* The end of a page: what single runs recorded, and what it takes to repeat the study. */

#include "sim/report/page/page.h"
#include "sim/report/page/parts.h"
#include "sim/report/shell.h"

static void add_value(Table *table, Column *column, sqlite3_stmt *row, int index)
{
    int type = sqlite3_column_type(row, index);
    if (type == SQLITE_NULL)
        table_add_empty(table);
    else if (type == SQLITE_INTEGER)
        table_add_integer(table, sqlite3_column_int64(row, index));
    else if (type == SQLITE_FLOAT)
        table_add_number(table, sqlite3_column_double(row, index));
    else
        table_add_text(table, column_text(row, index));
    column->kind = type == SQLITE_TEXT ? CELL_TEXT : column->kind;
}

/* The rows of a query as a table, under a heading and a line of words, if it has any. */
static void add_query(Page *page, const char *heading, const char *words, sqlite3_stmt *row)
{
    Table table = {0};
    int width = sqlite3_column_count(row);
    Column *columns = ARENA_ARRAY(&table.arena, Column, width + 1);
    for (int i = 0; i < width; i++)
        columns[i] = (Column){arena_text(&table.arena, sqlite3_column_name(row, i))};
    table.columns = columns;
    while (database_next(store_database(page->results.store), row))
        for (int i = 0; i < width; i++)
            add_value(&table, &columns[i], row, i);
    if (table.cells.count) {
        if (heading)
            markup_element(page->html, "h2", heading);
        markup_element(page->html, "p", words);
        markup_table(page->html, format_table_rows(&table));
    }
    table_free(&table);
}

/* Text that the reader can fold and unfold, cut at a line if it is very long. */
static void add_listing(Page *page, const char *title, const char *text, bool open)
{
    Text *html = page->html;
    size_t length = utf8_prefix(text, PAGE_MOST_LISTED_BYTES);
    const char *line_end = text[length] ? memrchr(text, '\n', length) : NULL;
    text_add(html, open ? "<details open>" : "<details>");
    markup_element(html, "summary", title);
    page_printf(page, "pre", "%.*s%s", (int)(line_end ? (size_t)(line_end - text) : length), text,
                text[length] ? "\n… (cut here; the database has all of it)" : "");
    text_add(html, "</details>\n");
}

static void add_explanations(Page *page, RecordedRuns *recorded)
{
    Database *database = store_database(page->results.store);
    size_t count = 0;
    for (size_t i = 0; i < recorded->runs.count; i++) {
        const RecordedRun *run = &recorded->runs.items[i];
        sqlite3_stmt *row = database_prepare(
            database, "SELECT text FROM stored_explanations WHERE %s AND text <> ''", run->where);
        while (database_next(database, row)) {
            if (count++ == 0) {
                markup_element(page->html, "h2", "What was learnt");
                page_printf(page, "p", "At the end of %s.", recorded->place);
            }
            add_listing(page, run->policy, column_text(row, 0), count == 1);
        }
    }
}

static void add_yarn(Page *page, RecordedRuns *recorded)
{
    Database *database = store_database(page->results.store);
    const RecordedRun *run = &recorded->runs.items[0];
    const char *words =
        arena_printf(&recorded->scores.arena, "For %s in %s.", run->policy, recorded->place);
    add_query(
        page, "Queues",
        arena_printf(
            &page->arena,
            "%s Memory is in MiB, and what is pending has been asked for and not yet granted.",
            words),
        database_prepare(database,
                         "SELECT subcluster, queue, label, max(guaranteed_mb) AS "
                         "guaranteed_mb, max(max_mb) AS max_mb, max(used_mb) AS peak_used_mb, "
                         "max(pending_mb) AS peak_pending_mb, max(waiting_apps) AS "
                         "peak_waiting_apps, sum(preemptions) AS preemptions "
                         "FROM stored_queue_usage WHERE %s GROUP BY 1, 2, 3",
                         run->where));
    add_query(
        page, "Jobs", words,
        database_prepare(database,
                         "SELECT queue, outcome, count(*) AS jobs, avg(wait_s) AS mean_wait_s, "
                         "avg(run_s) AS mean_run_s, max(reason) AS \"one reason\" "
                         "FROM stored_jobs WHERE %s GROUP BY 1, 2",
                         run->where));
}

/* Of every point that was asked for, since a study of a federation mostly compares its policies. */
static void add_federation(Page *page, const ScoreTable *scores)
{
    const Revision *revision = page->results.revision;
    Database *database = store_database(page->results.store);
    if (!database_integer(database, "SELECT 1 FROM stored_federation_policies LIMIT 1"))
        return;
    Text *points = text_in_arena(&page->arena);
    for (size_t i = 0; i < scores->point_count; i++)
        text_printf(points, "%s%zu", i ? "," : "", scores->points[i].position);
    add_query(page, "Federation policies", "As they stood in the policy store.",
              database_prepare(
                  database,
                  "SELECT DISTINCT (SELECT group_concat(key || '=' || value, ', ') FROM "
                  "json_each(params)) AS point, queue_name, policy_type, router_weights, "
                  "amrm_weights, headroom_alpha FROM federation_policies WHERE params IN (SELECT "
                  "params FROM stored_points WHERE revision_id = %lld AND point IN (%s))",
                  (long long)revision->id, text_string(points)));
}

void page_add_records(Page *page)
{
    RecordedRuns recorded;
    const Words *where = &page->options->where;
    bool found = recorded_runs_find(page->results, where, RECORDED_FIRST, &recorded, &(Error){0});
    if (!found && page->by_point.scores.finished)
        markup_element(page->html, "p class=\"aside\"",
                       "None of these runs is recorded, so nothing over time or learnt is shown. "
                       "'tirasim replay' records one.");
    if (!found) {
        score_table_free(&recorded.scores);
        found = recorded_runs_find(page->results, where, FINISHED_FIRST, &recorded, &(Error){0});
    }
    if (found) {
        add_explanations(page, &recorded);
        add_yarn(page, &recorded);
        add_federation(page, &recorded.scores);
    }
    score_table_free(&recorded.scores);
}

static bool runs_code(const Revision *revision)
{
    for (size_t i = 0; i < revision->policy_count; i++)
        if (same_text(revision->policies[i].model, "external") ||
            same_text(revision->policies[i].model, "plugin"))
            return true;
    return false;
}

/* The study of a tuned revision is in no file, so the reader saves it beside the one it came from.
 */
static const char *study_file(Page *page)
{
    static const char mark[] = " (tuned)";
    const char *file = page->results.revision->source.file;
    size_t length = strlen(file);
    if (length <= strlen(mark) || !same_text(file + length - strlen(mark), mark))
        return file;
    const char *dot = strrchr(file, '.');
    length = dot && !strchr(dot, '/') ? (size_t)(dot - file) : length - strlen(mark);
    file = arena_printf(&page->arena, "%.*s.tuned.yaml", (int)length, file);
    page_printf(page, "p", "Save the study below, which has the chosen settings, as %s.", file);
    return file;
}

void page_add_source(Page *page)
{
    const Revision *revision = page->results.revision;
    const Build *build = &revision->build;
    Text *command = text_in_arena(&page->arena);
    markup_element(page->html, "h2", "To repeat it");
    text_printf(command, "tirasim run %s", shell_word(&page->arena, study_file(page)));
    for (size_t i = 0; i < revision->source.set_count; i++)
        text_printf(command, " --set %s", shell_word(&page->arena, revision->source.sets[i]));
    text_add(command, runs_code(revision) ? " --allow-code" : "");
    markup_element(page->html, "pre class=\"command\"", text_string(command));
    page_printf(page, "p",
                "Seed %llu, %d replication%s, Tirasim %s. 'tirasim replay' repeats any run from "
                "the database alone.",
                (unsigned long long)revision->seed, revision->replications,
                revision->replications == 1 ? "" : "s", build->version);
    add_listing(page, "The study", revision->text, true);
    add_listing(page, "The build",
                arena_printf(&page->arena, "sources %s\n%s\n%s\n%s\non %s", build->sources,
                             build->compiler, build->libraries, build->libm, build->cpu),
                false);
    text_add(page->html, "<details><summary>The inputs</summary>\n");
    add_query(page, NULL, "The database keeps each of these.",
              database_prepare(store_database(page->results.store),
                               "SELECT name AS input, digest AS hash FROM stored_inputs "
                               "WHERE revision_id = %lld",
                               (long long)revision->id));
    text_add(page->html, "</details>\n");
}
