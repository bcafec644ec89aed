/* Works out from the start of a file how its table is laid out. */
#pragma once

#include "base/arena.h"
#include "sim/load/lines.h"
#include "sim/load/table/cell.h"
#include "sim/load/table/fields.h"
#include "sim/load/table/trend.h"

typedef struct {
    const char *heading; /* empty if it has none */
    size_t cell;         /* its place in a row */
    bool is_step;        /* its heading is one of ten or more numbers that count up */

    /* From the first rows. */
    CellContent content;
    int decimal;         /* a DecimalMark, or INT_UNSET if they do not show it */
    const char *first;   /* the text of the first value */
    double least_change; /* from one number to the next; INFINITY without two that differ */
    bool ordered;        /* its numbers only rise, or only fall */
    Trend trend;         /* of its numbers, from the top */
    Time per;            /* if its cells are like "980 req/s"; else 0 */
    bool has_other_unit; /* they are like "12 ms" */
} TableColumn;

typedef struct {
    Dialect dialect;
    long heading_line, first_line; /* from 1; `heading_line` is 0 if there are no headings */
    long last_line;                /* where the last of the first rows starts */
    TableColumn *columns;
    size_t column_count;

    /* Without headings. */
    bool starts_with_time; /* the first column is surely the time */
    bool commas_are_open;  /* they may be the decimal marks of a single column */
} Layout;

/* False if there are no rows of values. `decimal` is the user's DecimalMark, or INT_UNSET. */
bool layout_find(Head head, int decimal, Arena *arena, Layout *layout);

/* Whether later rows may show what the first do not: the values of an empty column, or that a total
 * rises. */
bool column_is_open(const TableColumn *column);

/* Adds a later cell to what is known of such a column. Returns whether it stays open. */
bool column_note_cell(TableColumn *column, const char *text);

/* Seconds, or a finer unit, since 2001. */
static inline bool is_unix_time(double number)
{
    return number >= 1e9;
}

/* Whether a line is a comment, or a fence or rule of a pasted table. */
bool is_comment(const char *line);
