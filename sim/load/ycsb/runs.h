/* The runs in one log of status lines. They may follow one another, or belong to clients that
 * shared an output, and then their lines alternate. */
#pragma once

#include "sim/load/ycsb/progress.h"

enum { MOST_RUNS = 1000000, MOST_OPEN = 256 }; /* only the newest runs can still get a line */

/* What a status line says that bears on which run printed it. */
typedef struct {
    Time elapsed;
    double operations;    /* so far; NAN in Tiramola's fork */
    double rate;          /* since the run's previous line; NAN if not stated */
    double start_s;       /* the line's date less `elapsed`; NAN if undated */
    uint64_t label, text; /* hashes of what precedes the line's own text, and of that text */
} RunReport;

typedef struct {
    Progress progress;
    Requests counted; /* so far, where lines count from the start of the run */
    RunReport first, last;
    size_t first_line, last_line; /* counting status lines alone */
    bool alternates;              /* with another run */
    bool has_summary;             /* one has followed its last line */
    bool is_doubled;              /* its lines come twice */
    bool is_copy;                 /* it was opened only by the copy of another run's first line */
    bool is_followed;             /* by the same client's next run */
} StatusRun;

/* Empty when zeroed. */
typedef struct {
    ARRAY(StatusRun) list;
    size_t latest; /* the run of the latest line */
    size_t line_count;
} StatusRuns;

/* NULL before the first line. */
static inline StatusRun *runs_latest(const StatusRuns *runs)
{
    return runs->list.count ? &runs->list.items[runs->latest] : NULL;
}

/* Whether the line is the copy of a run's last, as when stdout and stderr are merged. */
bool runs_skip_copy(StatusRuns *runs, const RunReport *report);

/* The run that the line continues or opens. NULL if there are too many. */
StatusRun *runs_assign(StatusRuns *runs, const RunReport *report, Error *error);

typedef struct {
    Progress whole;      /* its `runs` are those laid end to end, a group of clients being one */
    size_t most_clients; /* in a group */
    double start_s;      /* NAN if undated */
} JoinedRuns;

/* Adds up the runs whose lines alternate, and lays the others end to end. */
bool runs_join(StatusRuns *runs, JoinedRuns *joined, Error *error);

void runs_free(StatusRuns *runs);
