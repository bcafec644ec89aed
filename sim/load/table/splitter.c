#include "sim/load/table/splitter.h"

#include "sim/load/table/cell.h"

void splitter_start(Splitter *splitter, Dialect dialect)
{
    *splitter = (Splitter){dialect, .complete = true};
    csv_init(&splitter->parser, CSV_REPALL_NL);
    csv_set_delim(&splitter->parser, (unsigned char)dialect.separator);
    csv_set_blk_size(&splitter->parser, 1 << 16);
}

void splitter_free(Splitter *splitter)
{
    csv_free(&splitter->parser);
    array_free(&splitter->bytes);
    array_free(&splitter->starts);
}

static void join_clock(Splitter *splitter)
{
    size_t count = splitter->starts.count;
    if (count < 2 || !strchr(splitter_cell(splitter, count - 1), ':') ||
        cell_holding(splitter_cell(splitter, count - 2)) != HOLDS_DATE)
        return;
    splitter->bytes.items[splitter->starts.items[--splitter->starts.count] - 1] = ' ';
}

static void add_cell(void *text, size_t length, void *context)
{
    Splitter *splitter = context;
    if (length == 0 && splitter->dialect.separator == ' ')
        return;
    size_t start = splitter->bytes.count;
    array_push(&splitter->starts, start);
    array_reserve(&splitter->bytes, start + length + 1);
    if (length)
        memcpy(splitter->bytes.items + start, text, length);
    splitter->bytes.items[start + length] = '\0';
    splitter->bytes.count += length + 1;
    if (splitter->dialect.joins_clock)
        join_clock(splitter);
}

static void end_row(int terminator, void *context)
{
    ((Splitter *)context)->complete = true;
}

bool splitter_feed(Splitter *splitter, char *line, size_t length)
{
    if (splitter->complete)
        splitter->bytes.count = splitter->starts.count = 0;
    splitter->complete = false;
    if (splitter->dialect.separator == ' ')
        for (char *tab = line; (tab = strchr(tab, '\t'));)
            *tab = ' ';
    if (length && line[length - 1] == ';') /* as LIMBO ends its rows */
        length--;
    line[length] = '\n';
    csv_parse(&splitter->parser, line, length + 1, add_cell, end_row, splitter);
    line[length] = '\0';
    return splitter->complete;
}
