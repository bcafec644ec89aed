/* The load in one file, or the sum of several, whatever their form. */
#pragma once

#include "sim/load/series.h"
#include "sim/load/workload.h"

typedef enum { UNIT_PER_SECOND, UNIT_PER_STEP } LoadUnit;

/* What a table may leave open. */
typedef struct {
    const char *column, *time_column;
    Time step;
    int unit;       /* a LoadUnit, or INT_UNSET */
    int date_order; /* a DateOrder, or INT_UNSET */
    int decimal;    /* a DecimalMark, or INT_UNSET */
    bool rescaled;  /* so any unit will do */
} TableOptions;

typedef struct {
    const Node *files; /* a path or a list of them */
    List offsets;      /* a Time for each file, or none */
    TableOptions table;
} TraceRequest;

/* What is known of a trace as a whole. */
typedef struct {
    char source[256];     /* what was found, in words */
    double read_fraction; /* NAN if unknown */
    Workload workload;    /* in place of a series, if its target is above 0 */
} TraceFacts;

typedef struct {
    Series series;
    const TraceFacts *facts;
    const double *block_peaks;
} Trace;

/* Parses the files only the first time that it is asked, and keeps the series among the reader's
 * inputs. The series, not the files, becomes part of the identity. */
const Trace *trace_read(Reader *reader, const TraceRequest *request);

/* As series_peak(), in a time that hardly grows with the trace. */
double trace_peak(const Trace *trace, size_t first, size_t last);
