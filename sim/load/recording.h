/* What the reader of each form of file makes of it. */
#pragma once

#include "sim/load/trace.h"

typedef struct {
    SeriesDraft draft;
    TraceFacts facts;
    double start_s; /* the date of time 0, in seconds since 1970; NAN if undated */
} Recording;

/* Finds the file's form and reads it. Whether or not it succeeds, free the draft. */
bool recording_read(const char *path, const TableOptions *options, const Warnings *warnings,
                    Recording *recording, Error *error);
