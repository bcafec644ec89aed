#include "base/inputs.h"
#include "base/scanner.h"
#include "sim/cli/topics/limits.h"
#include "sim/load/load.h"
#include "sim/load/request_counts.h"
#include "sim/load/table/row_labels.h"
#include "sim/load/trace.h"
#include "sim/load/variation.h"
#include "sim/load/ycsb/readers.h"

const Limit load_limits[] = {
    {"Files in one trace", TRACE_MOST_FILES},
    {"Size of a trace that is one JSON document or one row, once unpacked", INPUT_MOST_FILE_BYTES,
     "bytes", "These are held whole. Other traces may have any size."},
    {"Length of a line in a trace", LINES_MOST_BYTES, "bytes"},
    {"Length of a row in a table", MOST_ROW_BYTES, "bytes"},
    {"The start of a trace by which its form is recognised", LINES_HEAD_BYTES, "bytes",
     "Only YCSB's output may begin later. A workload file given as `trace` must fit within it."},
    {"Intervals in a trace, or values in a table", SERIES_MOST_INTERVALS,
     .remark = "A table takes 16 bytes of memory a value, or 32 while it is sorted or split into "
               "series. A log takes up to about 100 bytes an interval."},
    {"Windows that have requests, in a file with a row for each request", MOST_WINDOWS,
     .remark = "Each takes up to about 130 bytes of memory, however many requests it has."},
    {"Requests among which the earliest must be, in such a file from a pipe", HELD_REQUESTS,
     .remark = "It may come later if it does not shift the edges of the windows."},
    {"Rate in a trace", MOST_RATE, "a second"},
    {"Series in the rows of a table", MOST_SERIES},
    {"Length of a name or label in JSON", SCANNER_MOST_WORD_BYTES - 1, "bytes",
     "The rest is ignored."},
    {"Runs in a YCSB log", MOST_RUNS},
    {"Runs in a YCSB log whose lines can alternate", MOST_OPEN,
     .remark = "A line can continue only one of the latest runs."},
    {"Time that YCSB's raw measurements span", RAW_MOST_DAYS, "days"},
    {"Stretches of a load", MOST_STRETCHES},
    {"Bursts in a run", MOST_BURSTS},
    {"Bursts that overlap, on average", MOST_OVERLAP},
    {"Changes of the load's noise in a run", MOST_NOISE_STEPS},
    {0},
};
