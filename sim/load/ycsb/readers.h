/* The four forms in which a log can show load. Each reader is ready when zeroed, and takes the
 * lines that its `_match` function has accepted. Errors name no place: the caller adds it. */
#pragma once

#include "sim/load/lines.h"
#include "sim/load/ycsb/runs.h"

enum { RAW_MOST_DAYS = 100 };

/* Status lines: "20 sec: 9100 operations; 480.5 current ops/sec; [READ: Count=4805, ...]" */

typedef struct {
    int64_t elapsed_s;
    double operations;        /* so far; NAN in Tiramola's fork, which gives the rate */
    double rate;              /* NAN if the line has none */
    const char *clock, *rest; /* where the seconds start, and where the anchor ends */
} StatusLine;

typedef struct {
    StatusRuns runs;
    bool repeating; /* the latest status line was a copy of the one before */
} StatusReader;

bool status_match(const char *line, StatusLine *status);
bool status_take(StatusReader *reader, Line line, const StatusLine *status, Error *error);

/* Takes a line with more groups of the latest status line. */
void status_continue(StatusReader *reader, const char *line);

/* go-ycsb's reports: "READ - Takes(s): 20.0, Count: 49000, ...", or the same as a table or JSON */

enum { GO_MOST_NAMES = 64, GO_NAME_BYTES = 48 };

typedef struct {
    Progress progress;
    bool in_table;
    Requests block, previous; /* so far, at the block being read and at the one before */
    double block_s;
    char names[GO_MOST_NAMES][GO_NAME_BYTES]; /* in this block */
    size_t name_count;
    size_t known_count; /* the names in the run's block before */
    bool unsorted;      /* a block has shown that the names come in any order */
} GoReader;

bool go_match(const GoReader *reader, const char *line);
bool go_take(GoReader *reader, char *line, Error *error);

/* At the end of the log, and at the banner with which each run begins. */
bool go_end_run(GoReader *reader, Error *error);

/* Raw measurements: "READ,1650000000123,812". They come in no order, and intervals count from the
 * earliest, so one pass finds the span and a second counts. */

typedef struct {
    RequestKind kind;
    int64_t time_us;
} RawRow;

typedef struct {
    int64_t earliest_us, latest_us; /* of reads and writes; 0 if there are none */
    Requests all;
} RawReader;

bool raw_match(const char *line, RawRow *row);
bool raw_take(RawReader *reader, RawRow row, Error *error);
bool raw_count(const RawReader *reader, Lines *lines, SeriesBuilder *builder, Error *error);

/* The final summary: "[OVERALL], RunTime(ms), 30452", or the same as JSON objects */

typedef struct {
    SeriesBuilder builder; /* an interval for each run */
    Requests all;
    Requests run; /* of the run being read */
    double run_ms, throughput;
    bool has_run_ms, has_throughput;
    bool overall_last; /* as in some forks */
    Text object;       /* a JSON object that is still open */
} SummaryReader;

/* Takes any line. */
bool summary_take(SummaryReader *reader, Line line, Error *error);

/* For both kinds of JSON: the start of the value of a member of a flat object, without any quote,
 * or NULL. `key` has its quotes. */
const char *flat_member(const char *object, const char *key);
