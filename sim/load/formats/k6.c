/* k6's results, as CSV or as JSON lines. A request makes a point of a dozen metrics, of which one
 * is the load. */
#include "base/names.h"
#include "base/scanner.h"
#include "sim/load/date.h"
#include "sim/load/formats/request_table.h"
#include "sim/load/name_list.h"
#include "sim/load/request_counts.h"

enum { MOST_METRICS = 100 }; /* that are kept for a message */

typedef struct {
    const char *wanted;
    bool found;
    Names others;
} Metrics;

static Metrics metrics_start(const TraceSource *source, TraceFile *file)
{
    const char *wanted = source->options->series;
    if (!wanted || wants_all_series(wanted))
        wanted = "http_reqs"; /* which the other metrics describe again */
    trace_file_describe(file, " of %s", quoted_name(wanted).text);
    return (Metrics){wanted};
}

static bool is_wanted(void *context, const char *name)
{
    Metrics *metrics = context;
    if (same_text(name, metrics->wanted))
        return metrics->found = true;
    if (!metrics->found && metrics->others.list.count < MOST_METRICS)
        names_add(&metrics->others, name);
    return false;
}

static bool metrics_finish(Metrics *metrics, bool ok, const TraceSource *source,
                           const TraceFile *file)
{
    NameList list = {0};
    for (size_t i = 0; i < metrics->others.list.count; i++)
        name_list_add(&list, quoted_name(metrics->others.list.items[i]));
    names_free(&metrics->others);
    if (ok && !metrics->found && list.count)
        return fail_at(
            source->error, source->origin,
            "k6 recorded no %s; set 'series' to the metric that counts the requests: it has %s",
            quoted_name(metrics->wanted).text, list.text);
    return ok && requests_check_found(source, file);
}

static bool is_csv(TraceSource *source)
{
    return trace_source_has_headings(
        source, (const char *[]){"metric_name", "timestamp", "metric_value", NULL});
}

static bool read_csv(TraceSource *source, TraceFile *file)
{
    const Rows *rows = source->rows;
    Metrics metrics = metrics_start(source, file);
    RequestColumns columns = {rows_find(rows, "timestamp"),
                              rows_find(rows, "method"),
                              rows_find(rows, "metric_value"),
                              rows_find(rows, "metric_name"),
                              is_wanted,
                              &metrics};
    return metrics_finish(&metrics, request_table_read(source, &columns, file), source, file);
}

const TraceFormat k6_csv_format = {
    "k6's points",
    is_csv,
    read_csv,
    .has_series = true,
    .about = {"k6's CSV", "It is recognised by the headings `metric_name`, `timestamp` and "
                          "`metric_value`, and is read as k6's JSON lines are."},
};

typedef struct {
    char type[16], metric[SCANNER_MOST_WORD_BYTES];
    Span data;
} Entry;

static Entry read_entry(Scanner *scanner)
{
    Entry entry = {0};
    scanner_enter(scanner, '{');
    while (scanner_next_member(scanner)) {
        if (same_text(scanner->word, "type"))
            memcpy(entry.type, scanner_string(scanner), sizeof entry.type - 1);
        else if (same_text(scanner->word, "metric"))
            memcpy(entry.metric, scanner_string(scanner), sizeof entry.metric);
        else if (same_text(scanner->word, "data"))
            entry.data = scanner_skip(scanner);
        else
            scanner_skip(scanner);
    }
    return entry;
}

typedef struct {
    Time time;
    double count;
    RequestKind kind;
} Point;

static RequestKind read_tags(Scanner *scanner)
{
    RequestKind kind = REQUEST_NONE;
    scanner_enter(scanner, '{');
    while (scanner_next_member(scanner)) {
        if (same_text(scanner->word, "method") && scanner_peek(scanner) == '"')
            kind = method_kind(scanner_string(scanner));
        else
            scanner_skip(scanner);
    }
    return kind;
}

static bool read_point(Span data, Point *point)
{
    Scanner scanner;
    *point = (Point){TIME_UNSET, NAN, REQUEST_NONE};
    scanner_start(&scanner, data);
    scanner_enter(&scanner, '{');
    while (scanner_next_member(&scanner)) {
        if (same_text(scanner.word, "time"))
            point->time = parse_instant(scanner_string(&scanner));
        else if (same_text(scanner.word, "value"))
            point->count = scanner_number(&scanner);
        else if (same_text(scanner.word, "tags") && scanner_peek(&scanner) == '{')
            point->kind = read_tags(&scanner);
        else
            scanner_skip(&scanner);
    }
    return !scanner.problem && point->time != TIME_UNSET;
}

static bool read_line(TraceSource *source, Line line, Metrics *metrics, RequestCounts *counts)
{
    Scanner scanner;
    scanner_start(&scanner, (Span){line.text, line.length});
    if (!scanner_peek(&scanner))
        return true;
    Entry entry = read_entry(&scanner);
    if (scanner.problem && line.is_last) {
        requests_warn_cut(source);
        return true;
    }
    Error *error = source->error;
    if (!scanner_finish(&scanner, error))
        return fail_at(error, lines_origin(source->lines), "%s", error->message);
    if (!same_text(entry.type, "Point") || !is_wanted(metrics, entry.metric))
        return true;
    Point point;
    if (!read_point(entry.data, &point))
        return fail_at(
            error, lines_origin(source->lines),
            "this point's data needs a time like 2024-01-31T12:00:00Z, and a number as its value");
    return request_counts_add(counts, point.time, point.count, point.kind);
}

static bool read_lines(TraceSource *source, void *metrics, RequestCounts *counts, TraceFile *file)
{
    Line line;
    while (lines_next(source->lines, &line))
        if (!read_line(source, line, metrics, counts))
            return false;
    return lines_finish(source->lines, source->error);
}

static bool is_json(TraceSource *source)
{
    Scanner scanner;
    scanner_start(&scanner, (Span){source->head.text, source->head.size});
    Entry entry = read_entry(&scanner);
    return *entry.type && *entry.metric && entry.data.bytes;
}

static bool read_json(TraceSource *source, TraceFile *file)
{
    Metrics metrics = metrics_start(source, file);
    return metrics_finish(&metrics, request_counts_read(source, read_lines, &metrics, file), source,
                          file);
}

const TraceFormat k6_json_format = {
    "k6's points",
    is_json,
    read_json,
    .has_series = true,
    .about = {"k6's JSON lines",
              "They are recognised by objects with `type`, `metric` and `data`. The load is the "
              "sum of the values of `http_reqs`, or of the metric that `series` names."},
};
