/* Counts single requests, which come in any order, in windows of `step` from the earliest. */
#pragma once

#include "sim/load/requests.h"
#include "sim/load/trace_file.h"

enum { HELD_REQUESTS = 1 << 16, MOST_WINDOWS = 50000000 };

typedef struct RequestCounts RequestCounts;

/* Goes through the file, and adds each request. It may be called again on the file from its top.
 * If times count from anything but 1970, it sets the date of time 0 in `file`. */
typedef bool RequestReader(TraceSource *source, void *context, RequestCounts *counts,
                           TraceFile *file);

/* Leaves the file without intervals if there were no requests. */
bool request_counts_read(TraceSource *source, RequestReader *read, void *context, TraceFile *file);

/* `kind` is REQUEST_NONE for requests that are load but no part of the mix. */
bool request_counts_add(RequestCounts *counts, Time time, double count, RequestKind kind);

/* Has the reader called again, because the times that it gave were wrong. */
void request_counts_discard(RequestCounts *counts);

/* The checks and warnings that all such readers share. */
bool requests_check_found(const TraceSource *source, const TraceFile *file);
void requests_warn_cut(const TraceSource *source);
