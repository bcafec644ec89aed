/* What the reader of each form of file makes of it. */
#pragma once

#include "sim/load/series.h"
#include "sim/load/ycsb/workload.h"

typedef enum { UNIT_PER_SECOND, UNIT_PER_STEP } LoadUnit;
typedef enum { DUPLICATES_SUM, DUPLICATES_MEAN } Duplicates;

/* What a table may leave open. Each is NULL, TIME_UNSET or INT_UNSET unless the user settles it. */
typedef struct {
    const char *column, *time_column;
    Time step;
    int unit;       /* a LoadUnit */
    int date_order; /* a DateOrder */
    int decimal;    /* a DecimalMark */
    int duplicates; /* a Duplicates */
    bool rescaled;  /* so any unit will do */
    bool placed;    /* among other files, so its date matters */
} TableOptions;

/* What is known of a load as a whole. */
typedef struct {
    char source[256];     /* what was found, in words */
    double read_fraction; /* NAN if unknown */
    Workload workload;    /* in place of a series, if its target is above 0 */
} TraceFacts;

typedef struct {
    SeriesDraft draft;
    TraceFacts facts;
    double start_s; /* the date of time 0, in seconds since 1970; NAN if undated */
} Recording;

/* Finds the file's form and reads it. Whether or not it succeeds, free the draft. */
bool recording_read(const char *path, const TableOptions *options, const Warnings *warnings,
                    Recording *recording, Error *error);
