/* Prints a Table. A user's text stays text in every format. */
#pragma once

#include "base/table.h"
#include "base/text.h"

#include <stdio.h>

typedef enum { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_LATEX } Format;

/* By Format, ending in NULL. */
extern const char *const format_names[];

/* CSV and JSON carry full precision; the others round for the eye. */
void format_table(const Table *table, Format format, FILE *out);

/* Rows that are made as they are printed, so that a long table is never held whole. */
typedef struct {
    const Column *columns;
    size_t count;
    const Cell *(*cells)(void *context, size_t row); /* valid until the next call */
    void *context;
} RowSource;

/* The rows of a table, which must outlast them. */
RowSource format_table_rows(const Table *table);

/* Like format_table(), but the formats that round leave out the columns that are empty. */
void format_rows(const RowSource *source, Format format, FILE *out);

/* A cell of CELL_NUMBER or CELL_INTEGER, as people read it. */
NumberText format_number(const Cell *cell, const Column *column);

/* The most that the numbers of a column have after their whole parts. Zero it, and measure each. */
typedef struct {
    size_t fraction; /* characters, with the point and any exponent */
    char unit[4];
} Tail;

void tail_measure(Tail *tail, const char *number);

/* What, written invisibly after a number that is flush right, lines up its decimal point with those
 * of the others: ".00" for 5% below 0.25%. */
NumberText tail_padding(const Tail *tail, const char *number);

/* Whether sentences can stand around a table. Other output is a table alone, for a program. */
static inline bool format_has_prose(Format format)
{
    return format == FORMAT_TEXT || format == FORMAT_MARKDOWN;
}

static inline bool format_is_exact(Format format)
{
    return format == FORMAT_CSV || format == FORMAT_JSON;
}

/* A line of text, or a paragraph of Markdown. */
void format_sentence(const char *text, Format format, FILE *out);

/* The same where the format has prose. Otherwise it goes to standard error, as a "note" or a
 * "warning". */
void format_remark(const char *kind, const char *text, Format format, FILE *out);
