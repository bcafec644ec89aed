#include "sim/report/markup.h"

enum { MOST_UNWRAPPED_BYTES = 24 };

void markup_add(Text *out, const char *text)
{
    bool ascii = true;
    for (const char *at = text; *at; at++)
        ascii &= (unsigned char)*at < 0x80;
    /* The message of a failed run may quote any bytes of another program. */
    bool garbled = !ascii && !utf8_check(text, strlen(text), NULL, &(Error){0});
    for (const char *at = text; *at; at++) {
        bool forbidden = (unsigned char)*at < ' ' && !strchr("\t\n\r", *at); /* by XML */
        if (strchr("<>&\"'", *at))
            text_printf(out, "&#%d;", *at);
        else if (garbled && (unsigned char)*at >= 0x80)
            text_add(out, "?");
        else
            text_append(out, forbidden ? " " : at, 1);
    }
}

void markup_element(Text *out, const char *tag, const char *text)
{
    text_printf(out, "<%s>", tag);
    markup_add(out, text);
    text_printf(out, "</%.*s>\n", (int)strcspn(tag, " "), tag);
}

static void add_number(Text *out, const char *number, const Tail *tail)
{
    NumberText padding = tail_padding(tail, number);
    text_printf(out, *padding.text ? "<td data-pad=\"%s\">" : "<td>%s", padding.text);
    text_add(out, number[0] == '-' ? "−" : "");
    markup_add(out, number + (number[0] == '-'));
}

static bool is_number(const Cell *cell)
{
    return cell->kind == CELL_INTEGER || cell->kind == CELL_NUMBER;
}

static void add_cell(Text *out, const Cell *cell, const Column *column, const Tail *tail)
{
    if (is_number(cell))
        add_number(out, format_number(cell, column).text, tail);
    else if (cell->kind == CELL_TEXT && strlen(cell->text) > MOST_UNWRAPPED_BYTES)
        text_add(out, "<td class=\"text long\">");
    else
        text_add(out, column->kind == CELL_TEXT ? "<td class=\"text\">" : "<td>");
    if (cell->kind == CELL_TEXT)
        markup_add(out, cell->text);
    text_add(out, "</td>");
}

/* A swept key may break after its dots, so that several of them fit the page. */
static void add_heading(Text *out, const Column *column)
{
    text_add(out, column->kind == CELL_TEXT ? "<th class=\"text\">" : "<th>");
    Text name = {0};
    markup_add(&name, column->name);
    for (const char *at = text_string(&name); *at; at++)
        text_printf(out, *at == '.' ? "%c<wbr>" : "%c", *at);
    text_add(out, "</th>\n");
    text_free(&name);
}

/* What a page shows of a column. */
typedef struct {
    bool shown;
    Tail tail;
} ColumnView;

static size_t rows_shown(RowSource rows)
{
    return rows.count < MARKUP_MOST_ROWS ? rows.count : MARKUP_MOST_ROWS;
}

/* By column. Free it. */
static ColumnView *views_of(RowSource rows)
{
    size_t width = columns_count(rows.columns);
    ColumnView *views = NEW_ARRAY(ColumnView, width);
    for (size_t row = 0; row < rows_shown(rows); row++) {
        const Cell *cells = rows.cells(rows.context, row);
        for (size_t column = 0; column < width; column++) {
            views[column].shown |= cells[column].kind != CELL_EMPTY;
            if (is_number(&cells[column]))
                tail_measure(&views[column].tail,
                             format_number(&cells[column], &rows.columns[column]).text);
        }
    }
    return views;
}

void markup_table(Text *out, RowSource rows)
{
    size_t width = columns_count(rows.columns), count = rows_shown(rows);
    ColumnView *views = views_of(rows);
    text_add(out, "<div class=\"scrolls\" tabindex=\"0\"><table>\n<thead><tr>\n");
    for (size_t column = 0; column < width; column++)
        if (views[column].shown)
            add_heading(out, &rows.columns[column]);
    text_add(out, "</tr></thead>\n<tbody>\n");
    for (size_t row = 0; row < count; row++) {
        const Cell *cells = rows.cells(rows.context, row);
        text_add(out, "<tr>");
        for (size_t column = 0; column < width; column++)
            if (views[column].shown)
                add_cell(out, &cells[column], &rows.columns[column], &views[column].tail);
        text_add(out, "</tr>\n");
    }
    text_add(out, "</tbody>\n</table></div>\n");
    if (rows.count > count)
        text_printf(out, "<p class=\"aside\">The first %zu of %zu rows.</p>\n", count, rows.count);
    free(views);
}

void markup_meanings(Text *out, RowSource rows)
{
    ColumnView *views = views_of(rows);
    text_add(out, "<details class=\"aside\"><summary>What the columns mean</summary><dl>\n");
    for (size_t i = 0; rows.columns[i].name; i++) {
        const Column *column = &rows.columns[i];
        if (!views[i].shown || !column->meaning)
            continue;
        markup_element(out, "dt", column->name);
        markup_element(out, "dd", column->meaning);
    }
    text_add(out, "</dl></details>\n");
    free(views);
}
