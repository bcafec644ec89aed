#include "sim/load/recording.h"

#include "sim/load/table/load_table.h"
#include "sim/load/ycsb/log.h"

static bool read_workload(Head head, const char *path, Recording *recording, Error *error)
{
    Workload *workload = &recording->facts.workload;
    if (!workload_parse(head.text, head.size, path, workload, error))
        return false;
    return workload->target > 0 ||
           fail_at(error, ((Origin){path, 0}),
                   "no load found: this YCSB workload sets no target. To use its mix, name it as "
                   "'workload' beside a trace or a generator");
}

static bool read_lines(Lines *lines, const TableOptions *options, const Warnings *warnings,
                       Recording *recording, Error *error)
{
    Head head = lines_head(lines);
    Origin origin = lines_origin(lines);
    if (!log_recognises(head.text)) {
        if (head.is_binary)
            return fail_at(error, origin,
                           "no load found: this is not plain text. Save a spreadsheet or a UTF-16 "
                           "file as UTF-8 CSV, and unpack any archive but gzip");
        if (head.is_whole && workload_recognises(head.text))
            return read_workload(head, origin.file, recording, error);
        Rows *rows = rows_over(lines, options->decimal);
        if (rows) {
            bool ok = load_table_read(rows, options, warnings, recording, error);
            rows_close(rows);
            return ok;
        }
    }
    /* YCSB's lines may follow any amount of other text. */
    if (!log_read(lines, warnings, recording, error))
        return false;
    return recording->draft.intervals.count > 0 ||
           fail_at(error, origin, "no load found: %s",
                   head.size ? "it has no YCSB status lines, go-ycsb reports, raw measurements or "
                               "summary, and no rows of numbers"
                             : "the file is empty");
}

bool recording_read(const char *path, const TableOptions *options, const Warnings *warnings,
                    Recording *recording, Error *error)
{
    *recording = (Recording){.facts.read_fraction = NAN, .start_s = NAN};
    Lines *lines = lines_open(path, error);
    bool ok = lines && read_lines(lines, options, warnings, recording, error);
    lines_close(lines);
    return ok;
}
