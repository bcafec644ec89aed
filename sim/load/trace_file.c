#include "sim/load/trace_file.h"

extern const TraceFormat ycsb_log_format, k6_json_format, json_series_format, access_log_format,
    sysbench_format, workload_format, one_row_format, k6_csv_format, jmeter_format, locust_format,
    request_table_format, wide_table_format, inference_trace_format, table_format;

/* Those that ask for the rows come after those that look at the head. */
const TraceFormat *const trace_formats[] = {
    &access_log_format,      /* formats/access_log.c */
    &ycsb_log_format,        /* ycsb/log.c */
    &k6_json_format,         /* formats/k6.c */
    &json_series_format,     /* formats/json_series.c */
    &sysbench_format,        /* formats/sysbench.c */
    &workload_format,        /* ycsb/workload.c */
    &one_row_format,         /* formats/one_row.c */
    &k6_csv_format,          /* formats/k6.c */
    &jmeter_format,          /* formats/request_table.c */
    &locust_format,          /* formats/load_table.c */
    &wide_table_format,      /* formats/wide_table.c */
    &request_table_format,   /* formats/request_table.c */
    &inference_trace_format, /* formats/request_table.c */
    &table_format,           /* formats/load_table.c */
    NULL,
};

bool trace_source_is_table(TraceSource *source)
{
    if (!source->sought_rows && !source->head.is_binary)
        source->rows = rows_over(source->lines, source->options->decimal);
    source->sought_rows = true;
    return source->rows;
}

bool trace_source_has_headings(TraceSource *source, const char *const *headings)
{
    if (!trace_source_is_table(source))
        return false;
    while (*headings && rows_find(source->rows, *headings) >= 0)
        headings++;
    return !*headings;
}

bool trace_source_rewind(TraceSource *source)
{
    source->warnings = NULL;
    return source->rows ? rows_rewind(source->rows) : lines_rewind(source->lines);
}

bool trace_source_check_step(const TraceSource *source, Time step, size_t count, const char *each)
{
    const TableOptions *options = source->options;
    if (step == TIME_UNSET)
        return fail_at(source->error, source->origin,
                       "the file has no times; set 'step' to how long each %s lasts%s", each,
                       options->unit == INT_UNSET && !options->rescaled
                           ? ", and 'unit' to what the numbers are"
                           : "");
    return series_check_size((double)count, (double)count * to_seconds(step), source->error) ||
           fail_at(source->error, source->origin, "%s", source->error->message);
}

void trace_file_describe(TraceFile *file, const char *format, ...)
{
    Text words = {0};
    text_add(&words, file->facts.source);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&words, format, arguments);
    va_end(arguments);
    memcpy(file->facts.source, words.bytes,
           utf8_prefix(words.bytes, sizeof file->facts.source - 1));
    text_free(&words);
}

static bool read_source(TraceSource *source, TraceFile *file)
{
    size_t i = 0;
    while (trace_formats[i] && !trace_formats[i]->recognises(source))
        i++;
    if (!trace_formats[i] && source->head.is_binary)
        return fail_at(source->error, source->origin,
                       "no load found: this is not plain text. Save a spreadsheet or a UTF-16 "
                       "file as UTF-8 CSV, and unpack any archive but gzip");
    /* YCSB's lines may follow any amount of other text. */
    const TraceFormat *format = trace_formats[i] ? trace_formats[i] : &ycsb_log_format;
    if (source->options->unit == UNIT_USERS && !format->has_values)
        return fail_at(source->error, source->origin,
                       "'unit' is users, but this file holds requests and no numbers of users");
    const char *series = source->options->series;
    if (series && !wants_all_series(series) && !format->has_series)
        warn_at(source->warnings, source->origin,
                "'series' is ignored: all of this file is one series");
    trace_file_describe(file, "%s", format->name);
    return format->read(source, file);
}

bool trace_file_read(const char *path, const TableOptions *options, const Warnings *warnings,
                     TraceFile *file, Error *error)
{
    *file = (TraceFile){.facts.read_fraction = NAN, .start_s = NAN};
    Lines *lines = lines_open(path, error);
    if (!lines)
        return false;
    TraceSource source = {lines, lines_head(lines), {path, 0}, options, warnings, error};
    bool ok = read_source(&source, file);
    rows_close(source.rows);
    lines_close(lines);
    return ok;
}
