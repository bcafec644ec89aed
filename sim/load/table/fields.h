/* Splits lines into cells, through libcsv. */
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
    struct csv_parser parser;
    ARRAY(char) bytes;    /* the cells of the row, each terminated */
    ARRAY(size_t) starts; /* where each begins */
    bool complete;        /* false inside a quoted cell that goes on in the next line */
} Fields;

void fields_start(Fields *fields, Dialect dialect);
void fields_free(Fields *fields);

/* Takes a line that has no line end and is terminated, and may change it. Returns whether that
 * completes a row. */
bool fields_feed(Fields *fields, char *line, size_t length);

/* Empty beyond the end of the row. */
static inline const char *fields_cell(const Fields *fields, size_t index)
{
    return index < fields->starts.count ? fields->bytes.items + fields->starts.items[index] : "";
}
