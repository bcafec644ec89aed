#include "sim/load/table/fields.h"

#include "sim/load/table/cell.h"

void fields_start(Fields *fields, Dialect dialect)
{
    *fields = (Fields){dialect, .complete = true};
    csv_init(&fields->parser, CSV_REPALL_NL);
    csv_set_delim(&fields->parser, (unsigned char)dialect.separator);
    csv_set_blk_size(&fields->parser, 1 << 16);
}

void fields_free(Fields *fields)
{
    csv_free(&fields->parser);
    array_free(&fields->bytes);
    array_free(&fields->starts);
}

static void join_clock(Fields *fields)
{
    size_t count = fields->starts.count;
    if (count < 2 || !strchr(fields_cell(fields, count - 1), ':') ||
        cell_holding(fields_cell(fields, count - 2)) != HOLDS_DATE)
        return;
    fields->bytes.items[fields->starts.items[--fields->starts.count] - 1] = ' ';
}

static void add_cell(void *text, size_t length, void *context)
{
    Fields *fields = context;
    if (length == 0 && fields->dialect.separator == ' ')
        return;
    size_t start = fields->bytes.count;
    array_push(&fields->starts, start);
    array_reserve(&fields->bytes, start + length + 1);
    if (length)
        memcpy(fields->bytes.items + start, text, length);
    fields->bytes.items[start + length] = '\0';
    fields->bytes.count += length + 1;
    if (fields->dialect.joins_clock)
        join_clock(fields);
}

static void end_row(int terminator, void *context)
{
    ((Fields *)context)->complete = true;
}

bool fields_feed(Fields *fields, char *line, size_t length)
{
    if (fields->complete)
        fields->bytes.count = fields->starts.count = 0;
    fields->complete = false;
    if (fields->dialect.separator == ' ')
        for (char *tab = line; (tab = strchr(tab, '\t'));)
            *tab = ' ';
    if (length && line[length - 1] == ';') /* as LIMBO ends its rows */
        length--;
    line[length] = '\n';
    csv_parse(&fields->parser, line, length + 1, add_cell, end_row, fields);
    line[length] = '\0';
    return fields->complete;
}
