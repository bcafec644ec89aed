#include "sim/calibrate/columns.h"
#include "sim/cli/topics/topics.h"
#include "sim/load/rules.h"
#include "sim/load/trace_file.h"

static void add_forms(Table *table)
{
    static const char part[] = "Forms of file";
    part_add(table, part, "A file is read as the first of these forms that fits it.", NULL);
    for (const TraceFormat *const *format = trace_formats; *format; format++)
        part_add_row(table, part, (*format)->about);
}

static void add_calibration_columns(Table *table, Arena *arena)
{
    static const char part[] = "Columns for calibrate";
    Text *words = text_in_arena(arena);
    text_add(words, "`tirasim calibrate` finds its columns by whole words in their headings, "
                    "ignoring case and punctuation. It tries the words in the order given here, "
                    "and `--column` overrides its choice. ");
    column_describe_statistics(words);
    part_add(table, part, text_string(words), NULL);
    for (Field field = 0; field < FIELD_COUNT; field++) {
        text_clear(words);
        column_describe(field, words);
        part_add_row(table, part, (Definition){field_names[field], text_string(words)});
    }
}

Topic formats_topic(Arena *arena)
{
    static const Column columns[] = {
        {"part", CELL_TEXT}, {"what", CELL_TEXT}, {"meaning", CELL_TEXT}, {0}};
    Table table = {columns};
    add_forms(&table);
    part_add(&table, "A row for each request",
             "These rules hold for access logs, k6, JMeter, LLM traces and tables of requests.",
             request_rules);
    part_add(&table, "YCSB output", "A log can show its load in four forms, which come first here.",
             ycsb_rules);
    part_add(&table, "Tables",
             "A table that leaves something open is refused, and the message names the key that "
             "settles it.",
             table_rules);
    part_add(&table, "Running totals",
             "A running total is a counter of all requests so far. `unit: cumulative` says that a "
             "column is one.",
             running_total_rules);
    part_add(&table, "Several series",
             "A table may hold several series, such as one for each server, in its rows or in its "
             "columns.",
             series_rules);
    part_add(&table, "Prometheus and CloudWatch",
             "Each series in their JSON follows the rules for tables.", json_series_rules);
    add_calibration_columns(&table, arena);
    return topic_in_parts(
        "formats",
        "The files that `load.trace` can name, and how each is read. The form of a file is found "
        "from its content, and any file may be compressed with gzip. Keys such as `step` and "
        "`unit` stand beside `trace` in a study's `load`.",
        table, arena);
}
