/* Series in one JSON document: the answer of Prometheus to query_range, and those of CloudWatch to
 * get-metric-statistics and get-metric-data. Members may come in any order. */
#include "base/names.h"
#include "base/scanner.h"
#include "sim/load/date.h"
#include "sim/load/rules.h"
#include "sim/load/scan.h"
#include "sim/load/table/series_set.h"

/* The year 2200, to which dates go too. */
static const double LAST_UNIX_S = 7.2e9;

typedef struct {
    Scanner scanner;
    SeriesSet set;
    const char *product;     /* NULL until a member shows it */
    const char *result_type; /* of Prometheus */
    const char *failure;     /* as Prometheus reports one */
    const char *label;       /* of the Datapoints */
    bool has_datapoints, lacks_sum;
    Names ids; /* of MetricDataResults, numbered as their series are */
} Document;

static bool at_key(const Scanner *scanner, const char *key)
{
    return same_text(scanner->word, key);
}

static const char *keep_string(Document *document)
{
    return scanner_null(&document->scanner)
               ? ""
               : arena_text(&document->set.arena, scanner_string(&document->scanner));
}

/* Unix seconds, or a date. */
static Time read_time(Scanner *scanner)
{
    Time time = TIME_UNSET;
    if (scanner_peek(scanner) == '"') {
        time = parse_instant(scanner_string(scanner));
    } else {
        double seconds = scanner_number(scanner);
        if (seconds >= 0 && seconds < LAST_UNIX_S)
            time = MICROSECOND * llrint(seconds * 1e6);
    }
    if (time < 0)
        scanner_refuse(scanner, "expected Unix seconds or a date like 2024-01-31T12:00:00Z");
    return time;
}

/* A number, perhaps in quotes; NAN if it is missing. */
static double read_value(Scanner *scanner)
{
    double value = NAN;
    if (scanner_peek(scanner) != '"')
        value = scanner_null(scanner) ? NAN : scanner_number(scanner);
    else if (!cell_number(scanner_string(scanner), DECIMAL_POINT, &value))
        value = cell_is_missing(scanner->word) ? NAN : INFINITY;
    if (value < 0 || isinf(value))
        scanner_refuse(scanner, "expected a load that is finite and not negative");
    return value;
}

static Readings *add_series(Document *document, const char *product)
{
    document->product = product;
    return series_set_add(&document->set, "the result", heading_read(""));
}

static void set_heading(Document *document, Readings *readings, const char *heading)
{
    if (!*heading)
        return;
    readings->name = arena_text(&document->set.arena, quoted_name(heading).text);
    readings->heading = heading_read(heading);
    array_push(&readings->labels, heading);
}

static void read_labels(Document *document, Readings *readings)
{
    Scanner *scanner = &document->scanner;
    scanner_enter(scanner, '{');
    while (scanner_next_member(scanner)) {
        bool is_name = at_key(scanner, "__name__");
        const char *value = keep_string(document);
        if (!is_name) {
            array_push(&readings->labels, value);
            continue;
        }
        set_heading(document, readings, value);
        if (ends_with(value, "_total") || ends_with(value, "_count"))
            readings->unit = UNIT_CUMULATIVE;
    }
}

static void read_pairs(Scanner *scanner, Readings *readings)
{
    static const char problem[] = "expected a time and a value";
    scanner_enter(scanner, '[');
    while (scanner_next_item(scanner) && scanner_enter(scanner, '[')) {
        Interval sample = {0};
        if (scanner_next_item(scanner) || scanner_refuse(scanner, problem))
            sample.end = read_time(scanner);
        if (scanner_next_item(scanner) || scanner_refuse(scanner, problem))
            sample.rate = read_value(scanner);
        if (scanner_next_item(scanner))
            scanner_refuse(scanner, problem);
        array_push(&readings->samples.intervals, sample);
    }
}

static void read_prometheus_result(Document *document)
{
    Scanner *scanner = &document->scanner;
    if (scanner_peek(scanner) != '{') { /* part of a scalar, which is refused for its type */
        scanner_skip(scanner);
        return;
    }
    Readings *readings = add_series(document, "Prometheus");
    scanner_enter(scanner, '{');
    while (scanner_next_member(scanner)) {
        if (at_key(scanner, "metric"))
            read_labels(document, readings);
        else if (at_key(scanner, "values"))
            read_pairs(scanner, readings);
        else
            scanner_skip(scanner);
    }
}

static void read_datapoint(Document *document)
{
    Scanner *scanner = &document->scanner;
    Interval sample = {TIME_UNSET, NAN};
    bool has_sum = false;
    scanner_enter(scanner, '{');
    while (scanner_next_member(scanner)) {
        has_sum |= at_key(scanner, "Sum");
        if (at_key(scanner, "Timestamp"))
            sample.end = read_time(scanner);
        else if (at_key(scanner, "Sum"))
            sample.rate = read_value(scanner);
        else
            scanner_skip(scanner);
    }
    if (sample.end == TIME_UNSET)
        scanner_refuse(scanner, "expected a Timestamp in the datapoint that ends");
    document->lacks_sum |= !has_sum;
    array_push(&document->set.list.items[document->set.list.count - 1].samples.intervals, sample);
}

/* The Timestamps and the Values of a result, either of which may come first. */
typedef struct {
    const char *id, *label;
    ARRAY(Time) times;
    ARRAY(double) values;
} Page;

static void read_page(Document *document, Page *page)
{
    Scanner *scanner = &document->scanner;
    scanner_enter(scanner, '{');
    while (scanner_next_member(scanner)) {
        if (at_key(scanner, "Id")) {
            page->id = keep_string(document);
        } else if (at_key(scanner, "Label")) {
            page->label = keep_string(document);
        } else if (at_key(scanner, "Timestamps")) {
            for (scanner_enter(scanner, '['); scanner_next_item(scanner);)
                array_push(&page->times, read_time(scanner));
        } else if (at_key(scanner, "Values")) {
            for (scanner_enter(scanner, '['); scanner_next_item(scanner);)
                array_push(&page->values, read_value(scanner));
        } else {
            scanner_skip(scanner);
        }
    }
}

static void read_metric_data(Document *document)
{
    Page page = {"", ""};
    read_page(document, &page);
    size_t index = (size_t)names_add(&document->ids, page.id);
    if (index == document->set.list.count) {
        Readings *readings = add_series(document, "CloudWatch");
        array_push(&readings->labels, page.id);
        set_heading(document, readings, page.label);
    }
    if (page.times.count != page.values.count)
        scanner_refuse(&document->scanner,
                       "expected as many Values as Timestamps in the result that ends");
    else
        for (size_t i = 0; i < page.times.count; i++)
            array_push(&document->set.list.items[index].samples.intervals,
                       (Interval){page.times.items[i], page.values.items[i]});
    array_free(&page.times);
    array_free(&page.values);
}

/* A document has one such list. */
static void read_list(Document *document, void (*read_item)(Document *))
{
    Scanner *scanner = &document->scanner;
    if (document->set.list.count)
        scanner_refuse(scanner, "expected only one list of results");
    if (read_item == read_datapoint) {
        add_series(document, "CloudWatch")->unit = UNIT_PER_STEP;
        document->has_datapoints = true;
    }
    for (scanner_enter(scanner, '['); scanner_next_item(scanner);)
        read_item(document);
}

static void read_members(Document *document, bool is_top)
{
    Scanner *scanner = &document->scanner;
    scanner_enter(scanner, '{');
    while (scanner_next_member(scanner)) {
        if (is_top && at_key(scanner, "data") && scanner_peek(scanner) == '{')
            read_members(document, false);
        else if (at_key(scanner, "resultType"))
            document->result_type = keep_string(document);
        else if (at_key(scanner, "error") && scanner_peek(scanner) == '"')
            document->failure = keep_string(document);
        else if (at_key(scanner, "Label"))
            document->label = keep_string(document);
        else if (at_key(scanner, "result"))
            read_list(document, read_prometheus_result);
        else if (at_key(scanner, "Datapoints"))
            read_list(document, read_datapoint);
        else if (at_key(scanner, "MetricDataResults"))
            read_list(document, read_metric_data);
        else
            scanner_skip(scanner);
    }
}

static bool check_syntax(Scanner *scanner, const TraceSource *source)
{
    if (scanner_peek(scanner))
        scanner_refuse(scanner, "expected only one JSON document");
    if (!scanner->problem)
        return true;
    Origin origin = {source->origin.file, 1};
    for (const char *end;
         (end = memchr(scanner->start, '\n', (size_t)(scanner->at - scanner->start)));
         origin.line++)
        scanner->start = end + 1;
    scanner_finish(scanner, source->error);
    return fail_at(source->error, origin, "%s", source->error->message);
}

static bool check_content(const Document *document, const TraceSource *source)
{
    if (document->failure && *document->failure)
        return fail_at(source->error, source->origin, "no load found: the query failed with %s",
                       quoted_name(document->failure).text);
    if (document->result_type && !same_text(document->result_type, "matrix"))
        return fail_at(source->error, source->origin,
                       "no load found: the resultType is %s, which has one time; ask query_range, "
                       "which gives a matrix",
                       quoted_name(document->result_type).text);
    return !document->lacks_sum || fail_at(source->error, source->origin,
                                           "no load found: the datapoints have no Sum, and other "
                                           "statistics are not load; ask for --statistics Sum");
}

static bool check_no_machines(const SeriesSet *set)
{
    const TraceSource *source = set->source;
    for (const Readings *each = set->list.items; each < set->list.items + set->list.count; each++)
        if (each->heading.counts_machines && each->unit != UNIT_CUMULATIVE &&
            !source->options->column && source->options->unit != UNIT_USERS)
            return fail_at(source->error, source->origin,
                           "%s seems to count machines or users, not requests; if it is the load "
                           "all the same, name it as the 'column'",
                           each->name);
    return true;
}

static bool read_document(Document *document, TraceSource *source, TraceFile *file)
{
    SeriesSet *set = &document->set;
    read_members(document, true);
    if (!check_syntax(&document->scanner, source) || !check_content(document, source))
        return false;
    if (document->has_datapoints && document->label) {
        set_heading(document, set->list.items, document->label);
        set->list.items->heading.scale = 1;
    }
    if (document->result_type)
        set->unit_hint =
            ". rate() gives per_second, and increase() per_step if its range is the step";
    else
        set->times.grid = MINUTE;
    if (document->product)
        trace_file_describe(file, " from %s", document->product);
    return series_set_choose(set, source->options->series, file) && check_no_machines(set) &&
           series_set_add_up(set, file);
}

/* With other text before it, a document is refused as such and not taken for a table. The type of
 * a result may come too late to be seen. */
static bool recognises(TraceSource *source)
{
    static const char *const keys[] = {"\"resultType\"", "\"errorType\"", "\"Datapoints\"",
                                       "\"MetricDataResults\""};
    const char *text = source->head.text + strspn(source->head.text, " \t\r\n");
    for (size_t i = 0; i < COUNT_OF(keys); i++) {
        const char *key = strstr(text, keys[i]);
        if (key && *after_spaces(key + strlen(keys[i])) == ':')
            return true;
    }
    return *text == '{' && strstr(text, "\"result\"") && strstr(text, "\"values\"");
}

static bool read_json(TraceSource *source, TraceFile *file)
{
    Line all;
    if (!lines_take_all(source->lines, &all))
        return lines_finish(source->lines, source->error);
    Document document = {.set = {source, source->origin, .start_s = 0}};
    scanner_start(&document.scanner, (Span){all.text, all.length});
    bool ok = read_document(&document, source, file);
    series_set_free(&document.set);
    names_free(&document.ids);
    return ok;
}

const TraceFormat json_series_format = {
    "JSON",
    recognises,
    read_json,
    .has_series = true,
    .has_values = true,
    .about = {"Prometheus or CloudWatch JSON",
              "An answer from either is recognised by a key such as `resultType`, `Datapoints` or "
              "`MetricDataResults`. It holds one or more series."},
};

const Definition json_series_rules[] = {
    {"Prometheus' `query_range`",
     "Each result is a series, named by the values of its labels. `__name__` serves as its "
     "heading, and a name that ends in `_total` or `_count` is a running total. `rate()` drops the "
     "name, so it needs `unit: per_second`. `increase()` needs `unit: per_step`, and a range that "
     "equals the query's step."},
    {"CloudWatch's `get-metric-statistics`",
     "There is one series. Its values are `Sum`, which is a count for each period. The other "
     "statistics are not read as load."},
    {"CloudWatch's `get-metric-data`",
     "Each `Id` is a series, whose pages are joined. Both the `Id` and the `Label` name it, and "
     "the `Label` serves as its heading."},
    {"CloudWatch's period",
     "CloudWatch leaves out idle periods. So unless `step` is set, the period is taken to be the "
     "longest time that divides all the spacings between values."},
    {0},
};
