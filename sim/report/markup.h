/* Text and tables for HTML and XML. */
#pragma once

#include "base/table.h"
#include "base/text.h"

/* Safe as the content of an element or of a quoted attribute. */
void markup_add(Text *out, const char *text);

/* <TAG>text</TAG>, where `tag` may have attributes after its name. */
void markup_element(Text *out, const char *tag, const char *text);

/* An HTML table of the first `most_rows`, with numbers rounded for the eye. */
void markup_table(Text *out, const Table *table, size_t most_rows);
