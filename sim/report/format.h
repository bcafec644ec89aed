/* Prints a Table. A user's text stays text in every format. */
#pragma once

#include "base/table.h"

#include <stdio.h>

typedef enum { FORMAT_TEXT, FORMAT_CSV, FORMAT_JSON, FORMAT_MARKDOWN, FORMAT_LATEX } Format;

/* By Format, ending in NULL. */
extern const char *const format_names[];

/* CSV and JSON carry full precision; the others round for the eye. */
void format_table(const Table *table, Format format, FILE *out);
