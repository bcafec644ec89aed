/* The load in one file, or the sum of several, whatever their form. */
#pragma once

#include "sim/load/trace_file.h"

enum { TRACE_MOST_FILES = 1000 };

typedef struct {
    const Node *files; /* a path or a list of them */
    List offsets;      /* a Time for each file, or none */
    TableOptions table;
} TraceRequest;

typedef struct {
    Series series;
    const TraceFacts *facts;
    const SeriesTotals *blocks; /* of its whole blocks of intervals */
} Trace;

/* Parses the files only the first time that it is asked, and keeps the series among the reader's
 * inputs. The series, not the files, becomes part of the identity. */
const Trace *trace_read(Reader *reader, const TraceRequest *request);

/* As series_total(), in a time that hardly grows with the trace. */
void trace_total(const Trace *trace, Time from, Time to, SeriesTotals *totals);
