/* A table of counts, rates or running totals over time. */
#include "sim/load/table/load_columns.h"
#include "sim/load/table/row_labels.h"
#include "sim/load/table/time_column.h"

typedef struct {
    TraceSource *source;
    LoadColumns chosen;
    TimeColumn times;
    RowLabels labels;
    SeriesSet set; /* until the rows are split, a series for each column of load */

    Time latest, spacing; /* of the latest row, and from the row before it */
    size_t irregular;     /* spacings that are far from the one before */
    Error fault;          /* of the first value that cannot be read, if that is reported later */
    bool chose_wrongly;   /* later rows showed that the columns must be read anew */
} TableReader;

static void note_spacing(TableReader *table, Time time)
{
    Time spacing = time - table->latest, change = llabs(spacing - table->spacing);
    size_t rows = table->times.row_count;
    table->latest = time;
    if (change == 0 && spacing != 0)
        return;
    table->set.times.is_uneven |= (rows > 1 && spacing == 0) || (rows > 2 && change > 0);
    table->irregular += rows > 2 && (spacing == 0 || change > llabs(spacing) / 4);
    table->spacing = spacing;
}

/* A name may be a heading, one label, several together, or the number of a series without. */
static bool may_be_wanted(const TableReader *table, const Readings *readings)
{
    const char *wanted = table->source->options->series;
    if (!wanted || wants_all_series(wanted) || strstr(wanted, readings->labels.items[0]) ||
        starts_with(wanted, "series "))
        return true;
    for (size_t i = 0; i < table->labels.count; i++) {
        const char *label = rows_text(table->source->rows, table->labels.items[i].index);
        if (*label && strstr(wanted, label))
            return true;
    }
    return false;
}

/* Other series in the same column may be in any unit, so a fault waits until the rows are split. */
static bool add_value(TableReader *table, int column, Readings *readings, Time time)
{
    Rows *rows = table->source->rows;
    double value = 0;
    Error fault;
    if (!rows_load(rows, column, &value, &fault)) {
        value = NAN;
        if (table->labels.count == 0) {
            *table->source->error = fault;
            return false;
        }
        if (!*table->fault.message && may_be_wanted(table, readings))
            table->fault = fault;
    }
    value *= readings->heading.scale;
    const Interval *items = readings->samples.intervals.items;
    size_t count = readings->samples.intervals.count;
    if (count && items[count - 1].end == time && items[count - 1].rate != value &&
        !table->set.first_clash.line)
        table->set.first_clash = rows_origin(rows);
    array_push(&readings->samples.intervals, (Interval){time, value});
    return true;
}

static bool add_row(TableReader *table, Time time)
{
    const TraceSource *source = table->source;
    note_spacing(table, time);
    if (table->times.row_count * table->chosen.loads.count > SERIES_MOST_INTERVALS)
        return fail_at(source->error, rows_origin(source->rows), "more than the limit of %d values",
                       SERIES_MOST_INTERVALS);
    for (size_t i = 0; i < table->set.list.count; i++)
        if (!add_value(table, table->chosen.loads.items[i], &table->set.list.items[i], time))
            return false;
    if (table->labels.count)
        row_labels_add(&table->labels, source->rows);
    return true;
}

static bool read_rows(TableReader *table)
{
    const TraceSource *source = table->source;
    while (rows_next(source->rows)) {
        Time time = 0;
        if (time_column_read(&table->times, source->rows, &time, source->error)
                ? !add_row(table, time)
                : !time_column_skip_note(&table->times, source->rows, source->error))
            return false;
    }
    return rows_finish(source->rows, source->error) && time_column_finish(&table->times, source) &&
           (table->times.row_count > 0 ||
            fail_at(source->error, source->origin, "no load found: the table has no rows"));
}

/* Adds to a refusal of the columns, once the times have shown whether each row could be a request.
 */
static bool offer_requests(TableReader *table)
{
    Rows *rows = table->source->rows;
    Time time = 0;
    while (table->chosen.time >= 0 && !table->set.times.is_uneven && rows_next(rows))
        if (time_column_read(&table->times, rows, &time, &(Error){0}))
            note_spacing(table, time);
    return series_set_offer_requests(&table->set);
}

static void add_series(TableReader *table)
{
    const Layout *layout = rows_layout(table->source->rows);
    for (size_t i = 0; i < table->chosen.loads.count; i++) {
        int index = table->chosen.loads.items[i];
        const TableColumn *column = &layout->columns[index];
        Readings *readings =
            series_set_add(&table->set, column_name(layout, index).text, column_heading(column));
        array_push(&readings->labels, column->heading);
    }
}

static void describe_times(TableReader *table)
{
    const Layout *layout = rows_layout(table->source->rows);
    const TimeColumn *times = &table->times;
    TimeForm *form = &table->set.times;
    table->set.start_s = time_column_start_s(times);
    form->name = "";
    form->unit_guessed = times->unit_guessed;
    if (table->chosen.time < 0)
        return;
    const TableColumn *column = &layout->columns[table->chosen.time];
    form->name = arena_text(&table->set.arena, column_name(layout, table->chosen.time).text);
    form->may_be_days = times->may_be_days;
    form->is_named = heading_read(column->heading).is_time;
    form->is_doubtful = times->unit_guessed && !layout->heading_line &&
                        !table->source->options->time_column && !column->ordered;
    form->is_irregular = times->row_count >= 10 && 2 * table->irregular > times->row_count;
    /* Rows of several hosts that `duplicates` is to combine go back in time for that reason. */
    form->is_local =
        time_column_is_local(times) && (table->labels.count || !table->chosen.labels.count);
}

/* It may be the times of requests, counted from any start. */
static bool is_lone_rising_column(const Layout *layout)
{
    return layout->column_count == 1 && !layout->heading_line &&
           (layout->columns->ordered || trend_hardly_falls_either_way(&layout->columns->trend));
}

/* Later rows may have shown a better column, or the unit in the cells of one that was empty. */
static bool choice_holds(const TableReader *table)
{
    const TableColumn *columns = rows_layout(table->source->rows)->columns;
    for (size_t i = 0; i < table->set.list.count; i++)
        if (columns[table->chosen.loads.items[i]].per &&
            !table->set.list.items[i].heading.is_formatted)
            return false;
    return load_columns_still_hold(table->source, &table->chosen);
}

static bool read_series(TableReader *table, TraceFile *file)
{
    const TableOptions *options = table->source->options;
    SeriesSet *set = &table->set;
    bool is_chosen = load_columns_choose(table->source, &table->chosen);
    const Layout *layout = rows_layout(table->source->rows);
    table->times = time_column_of(layout, table->chosen.time, options->date_order, false);
    set->times.is_uneven = table->chosen.time < 0 && !options->time_column &&
                           (request_time_find(layout) >= 0 || is_lone_rising_column(layout));
    if (!is_chosen)
        return table->chosen.could_be_requests && offer_requests(table);
    if (options->series || options->duplicates == INT_UNSET)
        for (size_t i = 0; i < table->chosen.labels.count; i++)
            array_push(&table->labels, (LabelColumn){table->chosen.labels.items[i]});
    add_series(table);
    bool is_read = read_rows(table);
    table->chose_wrongly = is_read && !choice_holds(table);
    if (!is_read || table->chose_wrongly)
        return false;
    for (size_t i = 0; i < set->list.count; i++)
        time_column_correct(&table->times, &set->list.items[i].samples);
    describe_times(table);
    if (!row_labels_split(&table->labels, options->series, set))
        return false;
    set->is_whole_table = !options->series;
    if (set->list.count > 1)
        set->first_clash.line = 0; /* it may be between two series */
    return series_set_choose(set, options->series, file) &&
           (!*table->fault.message || fail(table->source->error, "%s", table->fault.message)) &&
           series_set_add_up(set, file);
}

static bool read_with(TableReader *table, TraceFile *file)
{
    table->set.source = table->source;
    table->set.origin = rows_origin(table->source->rows);
    bool ok = read_series(table, file);
    load_columns_free(&table->chosen);
    time_column_free(&table->times);
    row_labels_free(&table->labels);
    series_set_free(&table->set);
    return ok;
}

/* The columns are chosen by the first rows, and once more if the rest disagree. */
static bool read_table(TraceSource *source, TraceFile *file)
{
    TableReader first = {source};
    rows_study_columns(source->rows);
    bool ok = read_with(&first, file);
    if (!first.chose_wrongly)
        return ok;
    if (!rows_rewind(source->rows))
        return fail_at(source->error, source->origin,
                       "a column shows what it holds only far down, so the table is read twice, "
                       "and must be in a file, not a pipe");
    return read_with(&(TableReader){source}, file);
}

const TraceFormat table_format = {
    "a table",
    trace_source_is_table,
    read_table,
    .has_series = true,
    .has_values = true,
    .about = {"Table", "Any other table holds rates, counts, a running total or numbers of users, "
                       "usually beside a column of times. It gives no share of reads."},
};

/* Locust's history. Its Requests/s is a late mean over 10 s that freezes when requests stop. */

static const char LOCUST_COUNTER[] = "Total Request Count";
static const Time LOCUST_REPORT_PERIOD = 3 * SECOND; /* of its workers */

static bool is_locust(TraceSource *source)
{
    return trace_source_has_headings(source, (const char *[]){"Name", LOCUST_COUNTER, NULL});
}

static bool read_locust(TraceSource *source, TraceFile *file)
{
    TableOptions options = *source->options;
    TraceSource locust = *source;
    TableReader table = {&locust};
    locust.options = &options;
    if (!options.series || wants_all_series(options.series))
        options.series = "Aggregated"; /* which the rows of single endpoints repeat */
    if (options.column
            ? rows_find(source->rows, options.column) == rows_find(source->rows, LOCUST_COUNTER)
            : options.unit != UNIT_USERS) {
        options.column = LOCUST_COUNTER;
        options.unit = UNIT_CUMULATIVE;
        table.set.shortest_interval = LOCUST_REPORT_PERIOD;
    }
    int method = rows_find(source->rows, "Type");
    if (method >= 0)
        array_push(&table.labels, (LabelColumn){method});
    return read_with(&table, file);
}

const TraceFormat locust_format = {
    "Locust's history",
    is_locust,
    read_locust,
    .has_series = true,
    .has_values = true,
    .about = {"Locust's history",
              "It is recognised by the headings `Name` and `Total Request Count`. The load is that "
              "running total, on the rows named `Aggregated` or on those that `series` names. "
              "Workers report every 3 s, so intervals are joined until each lasts that long. "
              "`Requests/s` is not used, because it is a late mean over 10 s that freezes when "
              "requests stop. With `unit: users` the load is `User Count`."},
};
