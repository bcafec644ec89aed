#include "sim/load/formats/request_table.h"

#include "sim/load/request_counts.h"
#include "sim/load/table/load_columns.h"
#include "sim/load/table/time_column.h"

typedef struct {
    const RequestColumns *columns;
    int date_order; /* the user's, or the one that an earlier pass found */
    TimeColumn times;
    size_t shortest_time; /* of those in the first rows, in bytes up to any fraction */
    bool skipped_dates;   /* that could be read two ways */
} RequestTable;

enum { MODEL_ROWS = 100 }; /* the first rows show what a whole time is like */

/* Where a time has two columns, the second. */
static int end_of_time(const TimeColumn *times)
{
    return times->clock_column > times->column ? times->clock_column : times->column;
}

/* A date or a Unix time that ends the file may have lost digits, and still be one. */
static bool has_cut_time(RequestTable *table, const Rows *rows)
{
    bool may_be_cut = rows_may_be_cut(rows, end_of_time(&table->times));
    if (!may_be_cut && table->times.row_count >= MODEL_ROWS)
        return false;
    size_t length = strcspn(rows_text(rows, end_of_time(&table->times)), ".");
    if (may_be_cut)
        return length < table->shortest_time && !isnan(time_column_start_s(&table->times));
    if (table->times.row_count == 0 || length < table->shortest_time)
        table->shortest_time = length;
    return false;
}

static bool count_row(RequestTable *table, Rows *rows, Time time, RequestCounts *counts,
                      Error *error)
{
    const RequestColumns *columns = table->columns;
    TimeColumn *times = &table->times;
    times->month_first.count = 0; /* in place of keeping both readings, the file is read again */
    if (times->order == INT_UNSET && times->orders_differ) {
        table->skipped_dates = true;
        return true;
    }
    double count = 1;
    RequestKind kind =
        columns->method < 0 ? REQUEST_NONE : method_kind(rows_text(rows, columns->method));
    return (columns->count < 0 || rows_number(rows, columns->count, &count, error)) &&
           request_counts_add(counts, time, count, kind);
}

static bool count_rows(RequestTable *table, TraceSource *source, RequestCounts *counts)
{
    const RequestColumns *columns = table->columns;
    Rows *rows = source->rows;
    bool is_cut = false;
    rows_allow_cut(rows);
    while (rows_next(rows)) {
        if (columns->filter >= 0 &&
            !columns->admits(columns->context, rows_text(rows, columns->filter)))
            continue;
        Time time = 0;
        if ((is_cut = has_cut_time(table, rows)))
            continue;
        if (time_column_read(&table->times, rows, &time, source->error)) {
            if (!count_row(table, rows, time, counts, source->error))
                return false;
        } else if (!time_column_skip_note(&table->times, rows, source->error)) {
            if (!(is_cut =
                      table->times.row_count && rows_may_be_cut(rows, end_of_time(&table->times))))
                return false;
            source->error->message[0] = '\0';
        }
    }
    if (is_cut || rows_ended_cut(rows))
        requests_warn_cut(source);
    return rows_finish(rows, source->error);
}

static bool read_requests(TraceSource *source, void *context, RequestCounts *counts,
                          TraceFile *file)
{
    RequestTable *table = context;
    table->skipped_dates = false;
    table->times =
        time_column_of(rows_layout(source->rows), table->columns->time, table->date_order, true);
    bool ok = count_rows(table, source, counts) && time_column_finish(&table->times, source);
    time_column_free(&table->times);
    file->start_s = time_column_start_s(&table->times);
    if (table->skipped_dates) {
        table->date_order = table->times.order;
        request_counts_discard(counts);
    }
    return ok;
}

bool request_table_read(TraceSource *source, const RequestColumns *columns, TraceFile *file)
{
    RequestTable table = {columns, source->options->date_order};
    trace_file_describe(file, ", %s as the time",
                        column_name(rows_layout(source->rows), columns->time).text);
    return request_counts_read(source, read_requests, &table, file);
}

static bool read_with(TraceSource *source, RequestColumns columns, TraceFile *file)
{
    return request_time_choose(source, &columns.time) &&
           request_table_read(source, &columns, file) && requests_check_found(source, file);
}

/* JMeter's results as CSV */

static bool is_jmeter(TraceSource *source)
{
    return trace_source_has_headings(source,
                                     (const char *[]){"timeStamp", "elapsed", "label", NULL}) &&
           (same_text(
                rows_layout(source->rows)->columns[rows_find(source->rows, "timeStamp")].heading,
                "timeStamp") ||
            rows_find(source->rows, "responseCode") >= 0) &&
           (!source->options->column || source->options->unit == UNIT_PER_REQUEST);
}

/* A transaction's row repeats the rows of its requests. */
static bool is_own_sample(void *context, const char *message)
{
    return !starts_with(message, "Number of samples in transaction");
}

static bool read_jmeter(TraceSource *source, TraceFile *file)
{
    int message = rows_find(source->rows, "responseMessage");
    return read_with(
        source,
        (RequestColumns){rows_find(source->rows, "timeStamp"), -1, -1, message, is_own_sample},
        file);
}

const TraceFormat jmeter_format = {
    "JMeter's results without their transactions",
    is_jmeter,
    read_jmeter,
    .about = {"JMeter's CSV",
              "It is recognised by the headings `timeStamp`, `elapsed` and `label`. Each row is a "
              "request. The rows of transactions repeat other rows, and are left out. It gives no "
              "share of reads. JMeter's XML is not read."},
};

/* Traces of language models, whose tokens are the sizes of requests */

static bool is_inference_trace(TraceSource *source)
{
    const TableOptions *options = source->options;
    if (options->column || options->unit != INT_UNSET || !trace_source_is_table(source))
        return false;
    const Layout *layout = rows_layout(source->rows);
    bool has_tokens = false;
    for (const TableColumn *column = layout->columns;
         column < layout->columns + layout->column_count; column++) {
        Heading heading = column_heading(column);
        if (heading.rank != RANK_NO_LOAD && !heading.counts_machines)
            return false;
        has_tokens |= heading.names_tokens;
    }
    return has_tokens && (options->time_column || request_time_find(layout) >= 0);
}

static bool read_inference_trace(TraceSource *source, TraceFile *file)
{
    return read_with(source, (RequestColumns){-1, -1, -1, -1}, file);
}

const TraceFormat inference_trace_format = {
    "a language model's requests, one a row",
    is_inference_trace,
    read_inference_trace,
    .about = {"LLM trace",
              "It is recognised by a column of times, a heading with the word `tokens`, and no "
              "heading that names a load. Each row is a request. The tokens are the sizes of the "
              "requests, and are not counted as load. It gives no share of reads."},
};

/* Any table that is said to be one */

static bool is_request_table(TraceSource *source)
{
    return source->options->unit == UNIT_PER_REQUEST && trace_source_is_table(source);
}

static bool read_request_table(TraceSource *source, TraceFile *file)
{
    return read_with(source, (RequestColumns){-1, rows_find(source->rows, "method"), -1, -1}, file);
}

const TraceFormat request_table_format = {
    "a table of requests, one a row",
    is_request_table,
    read_request_table,
    .about = {"Table of requests",
              "With `unit: per_request`, each row of any table is a request. The time may be the "
              "only column. A column headed `method` gives the share of reads."},
};
