/* Text and tables for HTML and XML. */
#pragma once

#include "base/table.h"
#include "base/text.h"

/* Safe as the content of an element or of a quoted attribute. */
void markup_add(Text *out, const char *text);

/* <TAG>text</TAG>, where `tag` may have attributes after its name. */
void markup_element(Text *out, const char *tag, const char *text);

/* A longer table is cut, with a word on how many rows it has. */
enum { MARKUP_MOST_ROWS = 200 };

/* An HTML table, with numbers rounded for the eye. It may hold only the first of `all_rows`. */
void markup_table(Text *out, const Table *table, size_t all_rows);
