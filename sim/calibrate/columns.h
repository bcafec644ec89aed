/* Which column of a table holds which measurement. */
#pragma once

#include "sim/calibrate/selection.h"

/* By Field: the metric that holds it in an observation. */
extern const char *const field_metrics[];

/* The column that the user named, or -1 with the error set. */
int column_named(const Rows *rows, const char *name, Error *error);

/* Sets each field's column, or -1 for an optional one that the table lacks. */
bool columns_identify(const Rows *rows, const Selection *selection, int columns[FIELD_COUNT],
                      Error *error);

/* The unit that a latency's heading names, and otherwise a millisecond. */
Time column_time_unit(const char *heading);

/* Sentences for the reference: what a column holds and how it is found, and which headings are
 * passed over. */
void column_describe(Field field, Text *words);
void column_describe_statistics(Text *words);
