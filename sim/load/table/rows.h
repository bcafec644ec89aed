/* A table as people save it, read as a stream of rows under named columns.
 *
 * It finds the separator, the decimal mark and the headings, and passes over titles, comments,
 * empty rows, repeated headings and totals.
 *
 *     Rows *rows = rows_over(lines, INT_UNSET);
 *     int latency = rows_find(rows, "latency");
 *     while (rows_next(rows))
 *         if (!rows_number(rows, latency, &value, error)) ...
 *     ok = rows_finish(rows, error);
 *     rows_close(rows);
 */
#pragma once

#include "sim/load/table/layout.h"

enum { MOST_ROW_BYTES = LINES_HEAD_BYTES / 2 };

typedef struct Rows Rows;

/* Over lines that nothing has read yet, and that stay the caller's. NULL if they hold no table.
 * `decimal` is a DecimalMark or INT_UNSET. */
Rows *rows_over(Lines *lines, int decimal);
void rows_close(Rows *rows);

const Layout *rows_layout(const Rows *rows);

/* The column with this heading, whatever its case, spacing and punctuation, or else with this
 * number, counted from 1. Returns its index in the layout, or -1. */
int rows_find(const Rows *rows, const char *name);

/* False at the end, and on a failure, which rows_finish() then reports. */
bool rows_next(Rows *rows);
bool rows_finish(const Rows *rows, Error *error);

/* From then on, each row adds to what the layout knows of its open columns. */
void rows_study_columns(Rows *rows);

/* Starts again at the first row, with all that is known of the layout. A pipe cannot. */
bool rows_rewind(Rows *rows);

/* From then on, a last row with an open quote or with fewer cells than any other is left out. */
void rows_allow_cut(Rows *rows);
bool rows_ended_cut(const Rows *rows);

/* After rows_allow_cut(): whether the file ends in this cell, without a line end. */
bool rows_may_be_cut(const Rows *rows, int column);

/* Of the current row; before the first, of the headings. */
Origin rows_origin(const Rows *rows);

/* Empty if the row is too short. */
const char *rows_text(const Rows *rows, int column);

/* NAN if the value is missing. Anything else that is no number is an error. */
bool rows_number(Rows *rows, int column, double *number, Error *error);

/* The same for a load, which is not negative. It may be like "1.2K req/s", and is then given for
 * each `per` of the column. */
bool rows_load(Rows *rows, int column, double *number, Error *error);

/* Whether the row holds no number or date at all, as a footnote does. */
bool rows_is_prose(const Rows *rows);
