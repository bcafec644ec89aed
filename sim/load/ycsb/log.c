/* Whatever YCSB and go-ycsb print, among any other text. */
#include "sim/load/scan.h"
#include "sim/load/trace_file.h"
#include "sim/load/ycsb/readers.h"

typedef struct {
    StatusReader status;
    JoinedRuns joined; /* of the status lines */
    GoReader go;
    RawReader raw;
    SummaryReader summary;
    int64_t target; /* on the command line; 0 if none is shown */
} Log;

static bool recognises(TraceSource *source)
{
    const char *head = source->head.text;
    static const char *const marks[] = {
        "[OVERALL],",     "\"OVERALL\"",     " latency raw data: op",
        "Takes(s)",       "TAKES(S)",        "operation,timestamp_us,latency_us",
        "YCSB Client 0.", "Starting test.",  "** properties **",
        "site.ycsb.",     "com.yahoo.ycsb.",
    };
    StatusLine status;
    RawRow row;
    if (status_match(head, &status) || (raw_match(head, &row) && row.kind != REQUEST_NONE))
        return true;
    /* A workload file names YCSB's classes too. */
    size_t count = COUNT_OF(marks) - (workload_recognises(head) ? 2 : 0);
    for (size_t i = 0; i < count; i++)
        if (strstr(head, marks[i]))
            return true;
    return false;
}

static void note_target(Log *log, const char *line)
{
    static const char *const spellings[] = {" -target ", " target="};
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        const char *at = strstr(line, spellings[i]);
        if (at && take_text(&at, spellings[i]))
            take_whole(&at, &log->target);
    }
}

/* The summary follows its run's status lines, and gives their mix if they have no counts. */
static bool take_other_line(Log *log, Line line, Error *error)
{
    StatusRun *run = runs_latest(&log->status.runs);
    if (!run)
        return summary_take(&log->summary, line, error);
    requests_add(&run->progress.stated, log->summary.all, -1);
    bool ok = summary_take(&log->summary, line, error);
    requests_add(&run->progress.stated, log->summary.all, 1);
    run->has_summary |= log->summary.has_run_ms;
    return ok;
}

/* A log copied from a web page may have no-break spaces. */
static void plain_spaces(Line *line)
{
    char *kept = memchr(line->text, '\xC2', line->length);
    if (!kept)
        return;
    for (const char *at = kept; *at;)
        *kept++ = (char)(take_text(&at, "\u00A0") ? ' ' : *at++);
    *kept = '\0';
    line->length = (size_t)(kept - line->text);
}

static bool take_line(Log *log, Line line, Error *error)
{
    RawRow row;
    StatusLine status;
    const char *at = line.text;
    if (raw_match(line.text, &row))
        return raw_take(&log->raw, row, error);
    plain_spaces(&line);
    if (status_match(line.text, &status))
        return status_take(&log->status, line, &status, error);
    if (go_match(&log->go, line.text))
        return go_take(&log->go, line.text, error);
    if ((log->go.name_count || log->go.known_count) && strstr(line.text, "* properties *"))
        return go_end_run(&log->go, error);
    if (take_text(&at, "Command line:"))
        note_target(log, at);
    else if ((take_text(&at, "[Bucket") || take_text(&at, "Raw")) && !strstr(at, "],"))
        status_continue(&log->status, line.text);
    else
        return take_other_line(log, line, error);
    return true;
}

static bool take_lines(Log *log, Lines *lines, Error *error)
{
    Line line;
    bool ok = true;
    while (ok && lines_next(lines, &line))
        ok = take_line(log, line, error);
    if (ok && runs_join(&log->status.runs, &log->joined, error) && go_end_run(&log->go, error))
        return lines_finish(lines, error);
    return fail_at(error, lines_origin(lines), "%s", error->message);
}

static void use_series(SeriesBuilder *builder, Requests counted, const char *form, size_t runs,
                       TraceFile *file)
{
    file->builder = *builder;
    *builder = (SeriesBuilder){0};
    file->facts.read_fraction = requests_read_fraction(counted);
    trace_file_describe(file, runs > 1 ? "%s, %zu runs laid end to end" : "%s", form, runs);
}

/* Uses the first of these that the log has: status lines, go-ycsb's reports, raw measurements, the
 * summary. */
static bool choose_form(Log *log, const TraceSource *source, TraceFile *file)
{
    bool has_status = log->joined.whole.runs;
    Progress *progress = has_status ? &log->joined.whole : &log->go.progress;
    if (progress->runs) {
        use_series(&progress->builder, progress->all,
                   has_status ? "YCSB status lines" : "go-ycsb reports", progress->runs, file);
        file->start_s = has_status ? log->joined.start_s : NAN;
        if (log->joined.most_clients > 1)
            trace_file_describe(file, ", %zu clients added up", log->joined.most_clients);
        if (progress->unplaced > 0)
            warn_at(source->warnings, source->origin,
                    "%.0f operations are left out: their runs show no elapsed time",
                    progress->unplaced);
        return true;
    }
    if (log->raw.earliest_us) {
        use_series(&(SeriesBuilder){0}, log->raw.all, "raw YCSB measurements", 1, file);
        file->start_s = (double)log->raw.earliest_us / 1e6;
        return raw_count(&log->raw, source->lines, &file->builder, source->error);
    }
    size_t runs = log->summary.builder.intervals.count;
    use_series(&log->summary.builder, log->summary.all,
               "a YCSB summary, which gives only the mean rate", runs, file);
    return runs > 0 ||
           fail_at(source->error, source->origin, "no load found: %s",
                   source->head.size
                       ? "it has no YCSB status lines, go-ycsb reports, raw measurements or "
                         "summary, and no rows of numbers"
                       : "the file is empty");
}

static bool read_log(TraceSource *source, TraceFile *file)
{
    Log *log = NEW(Log);
    bool ok = take_lines(log, source->lines, source->error) && choose_form(log, source, file);
    if (!isnan(requests_read_fraction(log->summary.all)))
        file->facts.read_fraction = requests_read_fraction(log->summary.all);
    if (log->target)
        trace_file_describe(file, "; the client's target was %ld ops/s", (long)log->target);

    runs_free(&log->status.runs);
    builder_free(&log->joined.whole.builder);
    builder_free(&log->go.progress.builder);
    builder_free(&log->summary.builder);
    text_free(&log->summary.object);
    free(log);
    return ok;
}

/* Its name depends on what the log turns out to hold. */
const TraceFormat ycsb_log_format = {
    "",
    recognises,
    read_log,
    .about = {"YCSB output", "The output of YCSB, go-ycsb or YCSB-cpp is recognised by its status "
                             "lines, reports, raw measurements or summary. All other text is "
                             "ignored. It gives the load and the share of reads."},
};
