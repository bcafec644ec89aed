/* Text and tables for HTML and XML. */
#pragma once

#include "sim/report/format.h"

enum { MARKUP_MOST_ROWS = 200 };

/* Safe as the content of an element or of a quoted attribute. */
void markup_add(Text *out, const char *text);

/* <TAG>text</TAG>, where `tag` may have attributes after its name. */
void markup_element(Text *out, const char *tag, const char *text);

/* An HTML table without its empty columns, and with numbers rounded for the eye. A long one is cut,
 * with a word on how many rows it has. */
void markup_table(Text *out, RowSource rows);

/* The meanings of the columns that such a table shows, folded away. */
void markup_meanings(Text *out, RowSource rows);
