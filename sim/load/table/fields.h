/* Splits lines into cells. */
#pragma once

#include "base/memory.h"
#include "base/text.h"

#include <csv.h>

typedef struct {
    char separator;   /* a space stands for any run of blanks */
    bool joins_clock; /* a time of day after a date is part of the same cell */
} Dialect;

typedef struct {
    Dialect dialect;
    ARRAY(char *) cells; /* of the latest complete row */
    bool complete;       /* false inside a quoted cell that goes on in the next line */

    /* Private. */
    struct csv_parser parser;
    Text unquoted; /* the cells from the parser, each terminated */
} Fields;

void fields_start(Fields *fields, Dialect dialect);
void fields_free(Fields *fields);

/* Takes a terminated line without its line end, and returns whether that completes a row. The
 * cells may point into the line, which is changed. */
bool fields_feed(Fields *fields, char *line, size_t length);

/* Empty beyond the end of the row. */
static inline const char *fields_cell(const Fields *fields, size_t index)
{
    return index < fields->cells.count ? fields->cells.items[index] : "";
}
