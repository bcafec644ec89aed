/* A table with a column for each step, and a row for each series. */
#include "sim/load/table/series_set.h"

typedef struct {
    TraceSource *source;
    int first, count; /* the columns of the steps */
    Time step;
    int unit;
    SeriesSet set;
    double *row;   /* the values of the current row */
    double *total; /* of the rows that can be added as they come */
    size_t total_rows, chosen_rows, held_values;
} WideTable;

static int first_step(const Layout *layout)
{
    int column = 0;
    while (column < (int)layout->column_count && !layout->columns[column].is_step)
        column++;
    return column;
}

/* Beside a column of times, numbered columns are series and not steps. */
static bool recognises(TraceSource *source)
{
    if (source->options->column || source->options->time_column || !trace_source_is_table(source))
        return false;
    const Layout *layout = rows_layout(source->rows);
    int first = first_step(layout);
    for (const TableColumn *column = layout->columns; column < layout->columns + first; column++)
        if (column->content > CONTENT_NUMBER ||
            (column->content == CONTENT_NUMBER && heading_read(column->heading).is_time))
            return false;
    return first < (int)layout->column_count;
}

static bool has_label(const WideTable *table, const char *label)
{
    for (int column = 0; column < table->first; column++)
        if (same_text(rows_text(table->source->rows, column), label))
            return true;
    return false;
}

static bool repeats_headings(const WideTable *table)
{
    const Rows *rows = table->source->rows;
    for (int column = 0; column <= table->first; column++)
        if (!same_text(rows_text(rows, column), rows_layout(rows)->columns[column].heading))
            return false;
    return true;
}

static bool is_chosen(const WideTable *table)
{
    const TraceSource *source = table->source;
    const char *wanted = source->options->series;
    if (wanted && !wants_all_series(wanted))
        return has_label(table, wanted);
    const char *label = rows_text(source->rows, 0);
    if (strcasecmp(label, "total") != 0 && strcasecmp(label, "grand total") != 0)
        return !repeats_headings(table);
    warn_at(source->warnings, rows_origin(source->rows), "left out this row of totals");
    return false;
}

static void add_series(WideTable *table, const double *values)
{
    Readings *readings = series_set_add(&table->set, "its rows", heading_read(""));
    readings->unit = table->unit;
    for (int i = 0; i < table->count; i++)
        array_push(&readings->samples.intervals, (Interval){i * table->step, values[i]});
}

/* Rows with no gaps or resets of their own are added at once, since there may be very many. */
static bool add_row(WideTable *table)
{
    Rows *rows = table->source->rows;
    Error *error = table->source->error;
    bool is_plain = table->unit != UNIT_CUMULATIVE;
    for (int i = 0; i < table->count; i++) {
        if (!rows_load(rows, table->first + i, &table->row[i], error))
            return false;
        is_plain &= !isnan(table->row[i]);
    }
    table->chosen_rows++;
    if (is_plain) {
        table->total_rows++;
        for (int i = 0; i < table->count; i++)
            table->total[i] += table->row[i];
        return true;
    }
    add_series(table, table->row);
    return (table->held_values += table->count) <= SERIES_MOST_INTERVALS ||
           fail_at(error, rows_origin(rows), "more than the limit of %d values",
                   SERIES_MOST_INTERVALS);
}

static bool read_rows(WideTable *table, TraceFile *file)
{
    const TraceSource *source = table->source;
    const char *wanted = source->options->series;
    while (rows_next(source->rows))
        if (is_chosen(table) && !add_row(table))
            return false;
    if (!rows_finish(source->rows, source->error))
        return false;
    if (wanted && table->chosen_rows == 0)
        return fail_at(source->error, source->origin,
                       "'series' is %s, but no row has a cell with that text",
                       quoted_name(wanted).text);
    if (table->total_rows)
        add_series(table, table->total);
    trace_file_describe(file, " (the sum of %zu row%s)", table->chosen_rows,
                        table->chosen_rows == 1 ? "" : "s");
    return series_set_add_up(&table->set, file);
}

static bool read_table(TraceSource *source, TraceFile *file)
{
    const Layout *layout = rows_layout(source->rows);
    WideTable table = {source,
                       first_step(layout),
                       0,
                       source->options->step,
                       source->options->unit,
                       {source, rows_origin(source->rows), NAN}};
    for (size_t column = 0; column < layout->column_count; column++)
        table.count += layout->columns[column].is_step;
    if (rows_find(source->rows, "HashFunction") >= 0) { /* Azure Functions 2019 */
        table.step = table.step == TIME_UNSET ? MINUTE : table.step;
        table.unit = table.unit == INT_UNSET ? UNIT_PER_STEP : table.unit;
    }
    if (!trace_source_check_step(source, table.step, (size_t)table.count, "column"))
        return false;
    table.row = ARENA_ARRAY(&table.set.arena, double, table.count);
    table.total = ARENA_ARRAY(&table.set.arena, double, table.count);
    bool ok = read_rows(&table, file);
    series_set_free(&table.set);
    return ok;
}

const TraceFormat wide_table_format = {
    "a table of a column for each step",
    recognises,
    read_table,
    .has_series = true,
    .has_values = true,
    .about = {"Wide table",
              "It is recognised by headings of text followed by ten or more headings that count up "
              "by 1. Each of those columns is a step. Each row is a series, and any of its cells "
              "of text names it. By default all rows are added, except a row of totals. It needs "
              "`step` and `unit`, unless the heading `HashFunction` shows that it is the Azure "
              "Functions trace, which has a count for each minute."},
};
