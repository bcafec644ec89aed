/* Writing for gnuplot. */
#pragma once

#include "base/names.h"
#include "base/text.h"

/* Longer names are shortened in the middle. */
enum { GNUPLOT_MOST_CHARACTERS = 40 };

/* A string expression that gnuplot draws as it stands and never runs. Returns its characters. */
size_t gnuplot_quote(Text *script, const char *text, size_t most_characters);

/* Reads the next such expression of a script into `text`, and returns its end, or NULL. */
const char *gnuplot_next_text(const char *script, Text *text);

/* A literal for `set output` that names exactly this file, and never a pipe. */
void gnuplot_quote_path(Text *script, const char *path);

/* NAME = VALUE */
void gnuplot_set_number(Text *script, const char *name, double number);
void gnuplot_set_text(Text *script, const char *name, const char *text);

/* The array NAME, counted from 1, and NAME_width, the characters in its longest text. Where texts
 * differ only in the middle, which shortening would cut out, the array NAME_stem has each without
 * the ending that they share. */
void gnuplot_set_texts(Text *script, const char *name, const char *const *texts, size_t count);

/* The array NAME, for texts that have a whole line. It ends in an empty one, so it may have no
 * others. */
void gnuplot_set_long_texts(Text *script, const char *name, const Words *texts);

/* One line of a data block. */
void gnuplot_add_row(Text *script, const double *numbers, size_t count);

#define GNUPLOT_ROW(script, ...)                                                                   \
    gnuplot_add_row(script, (const double[]){__VA_ARGS__},                                         \
                    sizeof((const double[]){__VA_ARGS__}) / sizeof(double))
