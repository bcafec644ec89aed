/* One file of a trace, and the readers of its possible formats. */
#pragma once

#include "base/definition.h"
#include "sim/load/series.h"
#include "sim/load/table/rows.h"
#include "sim/load/ycsb/workload.h"

typedef enum {
    UNIT_PER_SECOND,
    UNIT_PER_STEP,
    UNIT_CUMULATIVE,
    UNIT_PER_REQUEST,
    UNIT_USERS
} LoadUnit;
typedef enum { DUPLICATES_SUM, DUPLICATES_MEAN } Duplicates;

/* What a table may leave open. Each is NULL, TIME_UNSET or INT_UNSET unless the user settles it. */
typedef struct {
    const char *column, *time_column, *series;
    Time step;
    int unit;       /* a LoadUnit */
    int date_order; /* a DateOrder */
    int decimal;    /* a DecimalMark */
    int duplicates; /* a Duplicates */
    bool rescaled;  /* so any unit will do */
    bool placed;    /* among other files, so its date matters */
} TableOptions;

static inline bool wants_all_series(const char *series)
{
    return series && same_text(series, "sum");
}

/* What is known of a load as a whole. */
typedef struct {
    char source[256];     /* what was found, in words */
    double read_fraction; /* NAN if unknown */
    Workload workload;    /* in place of a series, if its target is above 0 */
} TraceFacts;

typedef struct {
    SeriesBuilder builder;
    TraceFacts facts;
    double start_s; /* the date of time 0, in seconds since 1970; NAN if undated */
} TraceFile;

/* An open file, as a reader gets it. */
typedef struct {
    Lines *lines;
    Head head;     /* valid until a line is read */
    Origin origin; /* of the file as a whole */
    const TableOptions *options;
    const Warnings *warnings;
    Error *error;
    Rows *rows; /* NULL until trace_source_is_table() finds some */
    bool sought_rows;
} TraceSource;

/* Opens the rows, if there are any. That reads the lines above them. */
bool trace_source_is_table(TraceSource *source);

/* Whether it is a table with all of these headings, which end in NULL. */
bool trace_source_has_headings(TraceSource *source, const char *const *headings);

/* Starts again from the top, which a pipe cannot do. Warnings are not given a second time. */
bool trace_source_rewind(TraceSource *source);

/* For a file of `count` values without times. `each` is what a message calls one of them. */
bool trace_source_check_step(const TraceSource *source, Time step, size_t count, const char *each);

/* Adds to the words that say how the file was read. */
void trace_file_describe(TraceFile *file, const char *format, ...) PRINTF_LIKE(2);

/* A new format is a file that defines one of these, and a line in trace_file.c. */
typedef struct {
    const char *name; /* with which the words on how a file was read begin */
    bool (*recognises)(TraceSource *source);
    bool (*read)(TraceSource *source, TraceFile *file);
    bool has_series;  /* so that `series` means something */
    bool has_values;  /* of which `unit` says what they are */
    Definition about; /* how it is recognised, and what is taken from it */
} TraceFormat;

/* In the order in which they are tried, ending in NULL. */
extern const TraceFormat *const trace_formats[];

/* Finds the file's format and reads it. Whether or not it succeeds, free the builder. */
bool trace_file_read(const char *path, const TableOptions *options, const Warnings *warnings,
                     TraceFile *file, Error *error);
