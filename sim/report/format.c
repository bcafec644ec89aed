#include "sim/report/format.h"

#include "base/text.h"

#include <csv.h>
#include <ctype.h>
#include <math.h>

const char *const format_names[] = {"text", "csv", "json", "markdown", "latex", NULL};

typedef struct {
    const char *row_start, *separator, *row_end;
    void (*add_text)(Text *out, const char *text);
    bool exact, aligned;
} Style;

static void add_plain(Text *out, const char *text)
{
    size_t start = out->length;
    text_add(out, text);
    for (char *at = out->bytes + start; *at; at++)
        if ((unsigned char)*at < ' ')
            *at = ' ';
}

/* A spreadsheet runs a cell that opens like a formula, unless an apostrophe comes first. */
static void add_csv(Text *out, const char *text)
{
    Text field = {0};
    text_add(&field, text[0] && strchr("=+-@\t\r", text[0]) ? "'" : "");
    text_add(&field, text);
    if (strpbrk(text, ",;\"\t\r\n")) {
        size_t room = 2 * field.length + 2;
        char *quoted = allocate(room, 1);
        text_append(out, quoted, csv_write(quoted, room, field.bytes, field.length));
        free(quoted);
    } else {
        text_add(out, text_string(&field));
    }
    text_free(&field);
}

static void add_markdown(Text *out, const char *text)
{
    for (const char *at = text; *at; at++) {
        bool within_word =
            at > text && isalnum((unsigned char)at[-1]) && isalnum((unsigned char)at[1]);
        if (strchr("\\`*[]<>|&~$", *at) || (*at == '_' && !within_word))
            text_add(out, "\\");
        text_append(out, (unsigned char)*at < ' ' ? " " : at, 1);
    }
}

static void add_latex(Text *out, const char *text)
{
    static const char named[] = "\\~^<>|`'";
    static const char *const names[] = {"backslash", "asciitilde", "asciicircum", "less",
                                        "greater",   "bar",        "asciigrave",  "quotesingle"};
    for (const char *at = text; *at; at++) {
        if (strchr(named, *at))
            text_printf(out, "\\text%s{}", names[strchr(named, *at) - named]);
        else if (strchr("#$%&_{}", *at))
            text_printf(out, "\\%c", *at);
        else if (*at == '"')
            text_add(out, "\\texttt{\"}");
        else if (*at == '-' && at[1] == '-') /* would join into a dash */
            text_add(out, "-{}");
        else if (at == text && strchr("[*", *at)) /* would be read as part of the last \\ */
            text_printf(out, "{%c}", *at);
        else
            text_append(out, (unsigned char)*at < ' ' ? " " : at, 1);
    }
}

static const Style styles[] = {
    [FORMAT_TEXT] = {"", "  ", "", add_plain, .aligned = true},
    [FORMAT_CSV] = {"", ",", "", add_csv, .exact = true},
    [FORMAT_JSON] = {.add_text = text_add_json_string, .exact = true},
    [FORMAT_MARKDOWN] = {"| ", " | ", " |", add_markdown},
    [FORMAT_LATEX] = {"", " & ", " \\\\", add_latex},
};

/* printf() takes most of the time of a long table, so it gets only the rare magnitudes. */
void format_rounded(Text *out, double number)
{
    double size = fabs(number), scale = 1;
    if (size != 0 && !(size >= 1e-4 && size < 1e15)) {
        text_printf(out, "%.4g", number);
        return;
    }
    while (size > 0 && size * scale < 1000)
        scale *= 10;
    text_add_number(out, rint(number * scale) / scale + 0.0);
}

static void add_cell(Text *out, const Cell *cell, const Style *style)
{
    if (cell->kind == CELL_TEXT)
        style->add_text(out, cell->text);
    else if (cell->kind == CELL_INTEGER && cell->integer == (int32_t)cell->integer)
        text_add_number(out, (double)cell->integer);
    else if (cell->kind == CELL_INTEGER)
        text_printf(out, "%lld", (long long)cell->integer);
    else if (cell->kind == CELL_NUMBER && style->exact)
        text_add_number(out, cell->number + 0.0);
    else if (cell->kind == CELL_NUMBER)
        format_rounded(out, cell->number);
}

static void print_json(const Table *table, size_t width, FILE *out)
{
    Text row = {0}, *keys = NEW_ARRAY(Text, width);
    for (size_t column = 0; column < width; column++) {
        text_add(&keys[column], column ? ", " : "");
        text_add_json_string(&keys[column], table->columns[column].name);
        text_add(&keys[column], ": ");
    }
    fputs("[", out);
    for (size_t first = 0; first < table->cells.count; first += width) {
        text_clear(&row);
        for (size_t column = 0; column < width; column++) {
            const Cell *cell = &table->cells.items[first + column];
            text_append(&row, keys[column].bytes, keys[column].length);
            if (cell->kind == CELL_EMPTY || (cell->kind == CELL_NUMBER && isinf(cell->number)))
                text_add(&row, "null");
            else
                add_cell(&row, cell, &styles[FORMAT_JSON]);
        }
        fprintf(out, "%s\n {%s}", first ? "," : "", text_string(&row));
    }
    fputs("\n]\n", out);
    for (size_t column = 0; column < width; column++)
        text_free(&keys[column]);
    free(keys);
    text_free(&row);
}

typedef struct {
    const Table *table;
    const Style *style;
    size_t width;
    size_t *column_widths; /* in characters */
    Text cells;            /* rendered and not yet printed, each followed by a NUL */
    size_t printed;        /* bytes of them */
    Text line;
} Printer;

/* Row 0 is the heading. */
static void render_row(Printer *printer, size_t row)
{
    const Table *table = printer->table;
    for (size_t column = 0; column < printer->width; column++) {
        Cell heading = {CELL_TEXT, .text = table->columns[column].name};
        size_t start = printer->cells.length;
        add_cell(&printer->cells,
                 row ? &table->cells.items[(row - 1) * printer->width + column] : &heading,
                 printer->style);
        text_append(&printer->cells, "", 1);
        size_t width = utf8_characters(printer->cells.bytes + start);
        if (width > printer->column_widths[column])
            printer->column_widths[column] = width;
    }
}

static void add_spaces(Text *line, size_t count)
{
    static const char spaces[] = "                ";
    for (; count > strlen(spaces); count -= strlen(spaces))
        text_add(line, spaces);
    text_append(line, spaces, count);
}

/* An aligned table has been rendered whole by now, to find its widths. */
static void print_row(Printer *printer, size_t row, FILE *out)
{
    const Style *style = printer->style;
    if (!style->aligned) {
        printer->cells.length = printer->printed = 0;
        render_row(printer, row);
    }
    Text *line = &printer->line;
    text_clear(line);
    for (size_t column = 0; column < printer->width; column++) {
        const char *cell = text_string(&printer->cells) + printer->printed;
        printer->printed += strlen(cell) + 1;
        size_t padding =
            style->aligned ? printer->column_widths[column] - utf8_characters(cell) : 0;
        size_t before = printer->table->columns[column].kind == CELL_TEXT ? 0 : padding;
        text_add(line, column ? style->separator : style->row_start);
        add_spaces(line, before);
        text_add(line, cell);
        add_spaces(line, padding - before);
    }
    while (style->aligned && line->length && line->bytes[line->length - 1] == ' ')
        line->bytes[--line->length] = '\0';
    fprintf(out, "%s%s\n", text_string(line), style->row_end);
}

static void print_alignments(const Table *table, const char *left, const char *right, FILE *out)
{
    for (const Column *column = table->columns; column->name; column++)
        fputs(column->kind == CELL_TEXT ? left : right, out);
}

static void print_heading(Printer *printer, Format format, FILE *out)
{
    if (format == FORMAT_LATEX) {
        fputs("\\begin{tabular}{", out);
        print_alignments(printer->table, "l", "r", out);
        fputs("}\n\\hline\n", out);
    }
    print_row(printer, 0, out);
    if (format == FORMAT_LATEX)
        fputs("\\hline\n", out);
    if (format == FORMAT_MARKDOWN) {
        print_alignments(printer->table, "|---", "|--:", out);
        fputs("|\n", out);
    }
}

void format_table(const Table *table, Format format, FILE *out)
{
    size_t width = columns_count(table->columns), rows = table_row_count(table);
    if (format == FORMAT_JSON) {
        print_json(table, width, out);
        return;
    }
    Printer printer = {table, &styles[format], width, NEW_ARRAY(size_t, width)};
    for (size_t row = 0; printer.style->aligned && row <= rows; row++)
        render_row(&printer, row);
    print_heading(&printer, format, out);
    for (size_t row = 1; row <= rows; row++)
        print_row(&printer, row, out);
    if (format == FORMAT_LATEX)
        fputs("\\hline\n\\end{tabular}\n", out);
    free(printer.column_widths);
    text_free(&printer.cells);
    text_free(&printer.line);
}

void format_sentence(const char *text, Format format, FILE *out)
{
    Text line = {0};
    styles[format].add_text(&line, text);
    fprintf(out, format == FORMAT_MARKDOWN ? "%s\n\n" : "%s\n", text_string(&line));
    text_free(&line);
}

static bool is_empty_throughout(const Table *table, size_t column, size_t width)
{
    for (size_t i = column; i < table->cells.count; i += width)
        if (table->cells.items[i].kind != CELL_EMPTY)
            return false;
    return true;
}

void format_drop_empty_columns(Table *table)
{
    size_t width = columns_count(table->columns), kept = 0, count = 0;
    Column *columns = ARENA_ARRAY(&table->arena, Column, width + 1);
    bool *keep = ARENA_ARRAY(&table->arena, bool, width);
    for (size_t column = 0; column < width; column++) {
        keep[column] = table->cells.count == 0 || !is_empty_throughout(table, column, width);
        if (keep[column])
            columns[kept++] = table->columns[column];
    }
    for (size_t first = 0; first < table->cells.count; first += width)
        for (size_t column = 0; column < width; column++)
            if (keep[column])
                table->cells.items[count++] = table->cells.items[first + column];
    table->columns = columns;
    table->cells.count = count;
}
