#include "sim/report/format.h"

#include "base/text.h"

#include <csv.h>
#include <math.h>

const char *const format_names[] = {"text", "csv", "json", "markdown", "latex", NULL};

typedef struct {
    const char *row_start, *separator, *row_end;
    void (*add_text)(Text *out, const char *text);
    bool exact, aligned;
} Style;

static void add_plain(Text *out, const char *text)
{
    for (const char *at = text; *at; at++)
        text_append(out, (unsigned char)*at < ' ' ? " " : at, 1);
}

/* A spreadsheet runs a cell that opens like a formula, unless an apostrophe comes first. */
static void add_csv(Text *out, const char *text)
{
    Text field = {0};
    text_printf(&field, "%s%s", text[0] && strchr("=+-@\t\r", text[0]) ? "'" : "", text);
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
        bool within_word = at > text && at[-1] != ' ' && at[1] && at[1] != ' ';
        if (strchr("\\`*[]<>|&~$", *at) || (*at == '_' && !within_word))
            text_add(out, "\\");
        text_append(out, (unsigned char)*at < ' ' ? " " : at, 1);
    }
}

static void add_latex(Text *out, const char *text)
{
    static const char named[] = "\\~^<>|`";
    static const char *const names[] = {"backslash", "asciitilde", "asciicircum", "less",
                                        "greater",   "bar",        "asciigrave"};
    for (const char *at = text; *at; at++) {
        if (strchr(named, *at))
            text_printf(out, "\\text%s{}", names[strchr(named, *at) - named]);
        else if (strchr("#$%&_{}", *at))
            text_printf(out, "\\%c", *at);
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

static void add_cell(Text *out, const Cell *cell, const Style *style)
{
    if (cell->kind == CELL_TEXT)
        style->add_text(out, cell->text);
    else if (cell->kind == CELL_INTEGER)
        text_printf(out, "%lld", (long long)cell->integer);
    else if (cell->kind == CELL_NUMBER && style->exact)
        text_add_number(out, cell->number);
    else if (cell->kind == CELL_NUMBER)
        text_printf(out, fabs(cell->number) >= 1e4 && fabs(cell->number) < 1e15 ? "%.0f" : "%.4g",
                    cell->number);
}

static void print_json(const Table *table, size_t width, FILE *out)
{
    Text row = {0};
    fputs("[", out);
    for (size_t first = 0; first < table->cells.count; first += width) {
        text_clear(&row);
        for (size_t column = 0; column < width; column++) {
            const Cell *cell = &table->cells.items[first + column];
            text_add(&row, column ? ", " : "");
            text_add_json_string(&row, table->columns[column].name);
            text_add(&row, ": ");
            if (cell->kind == CELL_EMPTY || (cell->kind == CELL_NUMBER && isinf(cell->number)))
                text_add(&row, "null");
            else
                add_cell(&row, cell, &styles[FORMAT_JSON]);
        }
        fprintf(out, "%s\n {%s}", first ? "," : "", text_string(&row));
    }
    fputs("\n]\n", out);
    text_free(&row);
}

typedef struct {
    const Table *table;
    const Style *style;
    size_t width;
    size_t *column_widths; /* in characters */
    Text cell, line;
} Printer;

/* Puts a cell's text in printer->cell and returns its width. Row 0 is the heading. */
static size_t render(Printer *printer, size_t row, size_t column)
{
    const Table *table = printer->table;
    Cell heading = {CELL_TEXT, .text = table->columns[column].name};
    text_clear(&printer->cell);
    add_cell(&printer->cell,
             row ? &table->cells.items[(row - 1) * printer->width + column] : &heading,
             printer->style);
    size_t characters = 0;
    for (const char *at = text_string(&printer->cell); *at; at++)
        characters += ((unsigned char)*at & 0xC0U) != 0x80U;
    return characters;
}

static void measure_columns(Printer *printer, size_t rows)
{
    for (size_t row = 0; row <= rows; row++) {
        for (size_t column = 0; column < printer->width; column++) {
            size_t width = render(printer, row, column);
            if (width > printer->column_widths[column])
                printer->column_widths[column] = width;
        }
    }
}

static void print_row(Printer *printer, size_t row, FILE *out)
{
    const Style *style = printer->style;
    Text *line = &printer->line;
    text_clear(line);
    for (size_t column = 0; column < printer->width; column++) {
        size_t width = render(printer, row, column);
        int padding = style->aligned ? (int)(printer->column_widths[column] - width) : 0;
        int before = printer->table->columns[column].kind == CELL_TEXT ? 0 : padding;
        text_printf(line, "%s%*s%s%*s", column ? style->separator : style->row_start, before, "",
                    text_string(&printer->cell), padding - before, "");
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
    if (printer.style->aligned)
        measure_columns(&printer, rows);
    print_heading(&printer, format, out);
    for (size_t row = 1; row <= rows; row++)
        print_row(&printer, row, out);
    if (format == FORMAT_LATEX)
        fputs("\\hline\n\\end{tabular}\n", out);
    free(printer.column_widths);
    text_free(&printer.cell);
    text_free(&printer.line);
}
