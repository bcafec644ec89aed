#include "sim/report/searches.h"

#include "base/yaml.h"
#include "sim/store/searches.h"

enum { POLICY, PARAMS, SETTINGS, CANDIDATES, RUNS, WIDTH };

/* {"a":1,"b":"2m"} as a=1, b=2m. NULL if it is empty. */
static const char *in_words(const char *json, Arena *arena)
{
    const Node *map = yaml_parse(arena, json, strlen(json), "", &(Error){0});
    Text *words = text_in_arena(arena);
    for (size_t i = 0; map && map->kind == NODE_MAP && i < map->count; i++) {
        const Node *value = map->members[i].value;
        text_printf(words, "%s%s=", i ? ", " : "", map->members[i].key);
        if (value->kind == NODE_SCALAR)
            text_add(words, value->text);
        else
            node_write_json(value, words);
    }
    return words->bytes;
}

static const char *name_of(const Cell *row, Arena *arena)
{
    return row[PARAMS].kind == CELL_TEXT
               ? arena_printf(arena, "%s at %s", row[POLICY].text, row[PARAMS].text)
               : row[POLICY].text;
}

SearchReport search_report(OpenRevision results)
{
    static const Column columns[] = {{"policy", CELL_TEXT},   {"params", CELL_TEXT},
                                     {"settings", CELL_TEXT}, {"candidates", CELL_INTEGER},
                                     {"runs", CELL_INTEGER},  {0}};
    SearchReport report = {{columns}};
    Table *table = &report.table;
    Arena *arena = &table->arena;
    Database *database = store_database(results.store);
    if (!searches_exist(database, "main"))
        return report;
    sqlite3_stmt *row = database_prepare(
        database,
        "SELECT policy, params, settings, (SELECT count(*) FROM stored_candidates "
        "WHERE revision_id = own.revision_id AND search = own.search), runs, warning "
        "FROM stored_searches AS own WHERE revision_id = %lld ORDER BY search",
        results.revision->id);
    while (database_next(database, row)) {
        const char *settings = in_words(column_text(row, SETTINGS), arena);
        table_add_text(table, column_text(row, POLICY));
        table_add_text(table, in_words(column_text(row, PARAMS), arena));
        table_add_text(table, settings ? settings : "as written");
        table_add_integer(table, sqlite3_column_int(row, CANDIDATES));
        table_add_integer(table, sqlite3_column_int(row, RUNS));
        const char *name = name_of(&table->cells.items[table->cells.count - WIDTH], arena);
        if (column_text(row, WIDTH)[0])
            arena_push(arena, &report.warnings,
                       arena_printf(arena, "%s: %s", name, column_text(row, WIDTH)));
    }
    return report;
}

void search_report_print(OpenRevision results, Format format, FILE *out)
{
    SearchReport report = search_report(results);
    Arena *arena = &report.table.arena;
    if (format_has_prose(format)) {
        fputs("\n", out);
        format_sentence("The settings chosen, on other replications than those above:", format,
                        out);
        fputs(format == FORMAT_TEXT ? "\n" : "", out);
        RowSource rows = format_table_rows(&report.table);
        format_rows(&rows, format, out);
    }
    for (size_t i = 0; !format_has_prose(format) && i < report.table.cells.count; i += WIDTH) {
        const Cell *row = &report.table.cells.items[i];
        format_remark("note",
                      arena_printf(arena, "%s: %s", name_of(row, arena), row[SETTINGS].text),
                      format, out);
    }
    fflush(out);
    for (size_t i = 0; i < report.warnings.count; i++)
        format_remark("warning", report.warnings.items[i], FORMAT_CSV, out);
    table_free(&report.table);
}
