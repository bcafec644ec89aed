/* sysbench's reports on a database:
 *
 *     [ 10s ] thds: 8 tps: 50.00 qps: 1000.00 (r/w/o: 700.00/200.00/100.00) ...
 *     [  10s] threads: 8, tps: 50.00, reads: 700.00, writes: 200.00, ...        (before 1.0)
 *
 * The other queries are mostly BEGIN and COMMIT, and are no load. */
#include "sim/load/requests.h"
#include "sim/load/scan.h"
#include "sim/load/trace_file.h"

typedef struct {
    int64_t end_s;
    double reads, writes; /* per second */
} Report;

typedef struct {
    SeriesBuilder *builder;
    Report latest;
    bool is_waiting; /* `latest` is a run's first, whose length its second will give */
    size_t runs;
    Requests all;
} Reports;

/* The mark that must follow shows that the number is not cut short. */
static bool take_rate(const char **at, double *rate, char mark)
{
    *at = after_spaces(*at);
    if (!is_digit(**at))
        return false;
    *rate = scan_number(*at, at);
    return take_character(at, mark) && isfinite(*rate);
}

static bool take_named_rate(const char **at, const char *name, double *rate)
{
    take_text(at, name);
    take_text(at, "/s");
    return take_character(at, ':') && take_rate(at, rate, ',');
}

static bool match_rates(const char *at, Report *report)
{
    const char *rates = strstr(at, "(r/w/o:");
    if (rates)
        return take_text(&rates, "(r/w/o:") && take_rate(&rates, &report->reads, '/') &&
               take_rate(&rates, &report->writes, '/');
    rates = strstr(at, " reads");
    return rates && take_named_rate(&rates, " reads", &report->reads) &&
           take_named_rate(&rates, " writes", &report->writes);
}

/* Where the text goes on after "[ 10s ] thds:", or NULL. */
static const char *find_report(const char *text, Report *report)
{
    while ((text = strchr(text, '['))) {
        text = after_spaces(text + 1);
        if (take_whole(&text, &report->end_s) &&
            (take_text(&text, "s ] ") || take_text(&text, "s] ")) &&
            (take_text(&text, "thds:") || take_text(&text, "threads:")))
            return text;
    }
    return NULL;
}

static bool add_latest(Reports *reports, int64_t length_s, Error *error)
{
    const Report *report = &reports->latest;
    Requests made = {{[REQUEST_READ] = report->reads * (double)length_s,
                      [REQUEST_WRITE] = report->writes * (double)length_s}};
    requests_add(&reports->all, made, 1);
    return length_s == 0 ||
           builder_add(reports->builder, length_s * SECOND, report->reads + report->writes,
                       (IntervalDetail){requests_read_fraction(made)}, error);
}

/* A run's only report covers the time from its start. */
static bool end_run(Reports *reports, Error *error)
{
    return !reports->is_waiting || add_latest(reports, reports->latest.end_s, error);
}

static bool take_report(Reports *reports, Report report, Error *error)
{
    int64_t length_s = report.end_s - reports->latest.end_s;
    bool opens = reports->runs == 0 || length_s <= 0;
    if (!series_check_size(0, (double)report.end_s, error) ||
        !(opens ? end_run(reports, error)
                : !reports->is_waiting || add_latest(reports, length_s, error)))
        return false;
    reports->latest = report;
    reports->is_waiting = opens;
    reports->runs += opens;
    return opens || add_latest(reports, length_s, error);
}

static bool recognises(TraceSource *source)
{
    return find_report(source->head.text, &(Report){0}) ||
           strstr(source->head.text, "Running the test with following options:");
}

static bool read_reports(TraceSource *source, TraceFile *file)
{
    Reports reports = {&file->builder};
    Error *error = source->error;
    Line line;
    bool ok = true;
    while (ok && lines_next(source->lines, &line)) {
        Report report;
        const char *rest = find_report(line.text, &report);
        ok = !rest || !match_rates(rest, &report) || take_report(&reports, report, error);
    }
    if (!ok || !end_run(&reports, error))
        return fail_at(error, lines_origin(source->lines), "%s", error->message);
    file->facts.read_fraction = requests_read_fraction(reports.all);
    if (reports.runs > 1)
        trace_file_describe(file, ", %zu runs laid end to end", reports.runs);
    return lines_finish(source->lines, error) &&
           (file->builder.intervals.count > 0 ||
            fail_at(error, source->origin,
                    "no load found: sysbench reports no reads and writes here; run a database "
                    "test with --report-interval"));
}

const TraceFormat sysbench_format = {
    "sysbench's reports of reads and writes",
    recognises,
    read_reports,
    .about =
        {"sysbench output",
         "It is recognised by the lines that `--report-interval` prints, in versions before and "
         "since 1.0. The load is their reads and writes. The other queries are mostly BEGIN and "
         "COMMIT, and are left out. A line's time is the end of its interval, and a run's first "
         "interval is as long as its second. A time that does not rise starts a new run."},
};
