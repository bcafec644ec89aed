#include "sim/report/format.h"

#include "base/text.h"

#include <csv.h>
#include <ctype.h>
#include <math.h>

const char *const format_names[] = {"text", "csv", "json", "markdown", "latex", NULL};

typedef struct {
    const char *row_start, *separator, *row_end;
    void (*add_text)(Text *out, const char *text);
    void (*add_number)(Text *out, const char *number, const char *padding); /* NULL if exact */
    bool aligned;
    bool keyed; /* each cell follows its column's name, and there is no heading */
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
        if (starts_with(at, "±")) { /* which plain LaTeX would take from a bitmap font */
            text_add(out, "$\\pm$");
            at += strlen("±") - 1;
            continue;
        }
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

static void add_spaces(Text *line, size_t count)
{
    static const char spaces[] = "                ";
    for (; count > strlen(spaces); count -= strlen(spaces))
        text_add(line, spaces);
    text_append(line, spaces, count);
}

static void add_plain_number(Text *out, const char *number, const char *padding)
{
    text_add(out, number);
    add_spaces(out, strlen(padding));
}

/* Markdown has no way to pad. */
static void add_markdown_number(Text *out, const char *number, const char *padding)
{
    add_markdown(out, number);
}

static void add_latex_number(Text *out, const char *number, const char *padding)
{
    text_add(out, number[0] == '-' ? "$-$" : "");
    add_latex(out, number + (number[0] == '-'));
    if (!*padding)
        return;
    text_add(out, "\\phantom{");
    add_latex(out, padding);
    text_add(out, "}");
}

static const Style styles[] = {
    [FORMAT_TEXT] = {"", "  ", "", add_plain, add_plain_number, .aligned = true},
    [FORMAT_CSV] = {"", ",", "", add_csv},
    [FORMAT_JSON] = {" {", ", ", "}", text_add_json_string, .keyed = true},
    [FORMAT_MARKDOWN] = {"| ", " | ", " |", add_markdown, add_markdown_number},
    [FORMAT_LATEX] = {"", " & ", " \\\\", add_latex, add_latex_number},
};

NumberText format_number(const Cell *cell, const Column *column)
{
    if (cell->kind == CELL_INTEGER) {
        NumberText whole;
        snprintf(whole.text, sizeof whole.text, "%lld", (long long)cell->integer);
        return whole;
    }
    return rounded(cell->number, cell->rounding.chosen
                                     ? cell->rounding
                                     : rounding_by_margin(column->unit, cell->number, NAN));
}

static Tail tail_of(const char *number)
{
    number += strcspn(number, ".e% ");
    Tail tail = {strcspn(number, "% ")};
    number += tail.fraction;
    for (size_t i = 0; number[i] && i + 1 < sizeof tail.unit; i++)
        tail.unit[i] = number[i];
    return tail;
}

void tail_measure(Tail *tail, const char *number)
{
    Tail own = tail_of(number);
    tail->fraction = own.fraction > tail->fraction ? own.fraction : tail->fraction;
    if (own.unit[0])
        memcpy(tail->unit, own.unit, sizeof own.unit);
}

NumberText tail_padding(const Tail *tail, const char *number)
{
    Tail own = tail_of(number);
    NumberText padding = {{0}};
    char *out = padding.text;
    for (size_t i = own.fraction; i < tail->fraction; i++)
        *out++ = i ? '0' : '.';
    if (!own.unit[0])
        memcpy(out, tail->unit, sizeof tail->unit);
    return padding;
}

static void add_exact_number(Text *out, const Cell *cell)
{
    if (cell->kind == CELL_NUMBER)
        text_add_number(out, cell->number + 0.0);
    else if (cell->integer == (int32_t)cell->integer)
        text_add_number(out, (double)cell->integer);
    else
        text_printf(out, "%lld", (long long)cell->integer);
}

typedef struct {
    size_t whole; /* the most characters of a number before its tail */
    Tail tail;
    size_t characters; /* of its widest cell, if the style aligns them */
    bool shown;
    Text key; /* what stands before each cell */
} ColumnLayout;

typedef struct {
    const RowSource *source;
    const Style *style;
    size_t width;
    ColumnLayout *layouts; /* by column */
    Text cell, line;
} Printer;

/* Renders a cell into `cell`, and returns its characters if the style needs them. */
static size_t render(Printer *printer, const Cell *cell, size_t column)
{
    const Style *style = printer->style;
    Text *out = &printer->cell;
    text_clear(out);
    if (cell->kind == CELL_TEXT) {
        style->add_text(out, cell->text);
    } else if (cell->kind == CELL_EMPTY ||
               (style->keyed && cell->kind == CELL_NUMBER && isinf(cell->number))) {
        text_add(out, style->keyed ? "null" : "");
    } else if (style->add_number) {
        NumberText number = format_number(cell, &printer->source->columns[column]);
        style->add_number(out, number.text,
                          tail_padding(&printer->layouts[column].tail, number.text).text);
    } else {
        add_exact_number(out, cell);
    }
    return style->aligned ? utf8_characters(text_string(out)) : 0;
}

/* Returns the characters that the column's numbers take so far, with their points in line. */
static size_t measure_number(ColumnLayout *layout, const char *number)
{
    size_t whole = strcspn(number, ".e% ");
    layout->whole = whole > layout->whole ? whole : layout->whole;
    tail_measure(&layout->tail, number);
    return layout->whole + layout->tail.fraction + strlen(layout->tail.unit);
}

static void measure_row(Printer *printer, const Cell *cells, bool shows)
{
    for (size_t column = 0; column < printer->width; column++) {
        const Cell *cell = &cells[column];
        if (cell->kind == CELL_EMPTY)
            continue;
        ColumnLayout *layout = &printer->layouts[column];
        size_t characters =
            cell->kind == CELL_TEXT
                ? render(printer, cell, column)
                : measure_number(layout,
                                 format_number(cell, &printer->source->columns[column]).text);
        if (printer->style->aligned && characters > layout->characters)
            layout->characters = characters;
        layout->shown |= shows;
    }
}

static void print_row(Printer *printer, const Cell *cells, bool last, FILE *out)
{
    const Style *style = printer->style;
    const char *opening = style->row_start;
    Text *line = &printer->line;
    text_clear(line);
    for (size_t column = 0; column < printer->width; column++) {
        if (!printer->layouts[column].shown)
            continue;
        size_t padding =
            printer->layouts[column].characters - render(printer, &cells[column], column);
        size_t before = printer->source->columns[column].kind == CELL_TEXT ? 0 : padding;
        text_add(line, opening);
        text_add(line, text_string(&printer->layouts[column].key));
        add_spaces(line, before);
        text_append(line, text_string(&printer->cell), printer->cell.length);
        add_spaces(line, padding - before);
        opening = style->separator;
    }
    while (style->aligned && line->length && line->bytes[line->length - 1] == ' ')
        line->bytes[--line->length] = '\0';
    fprintf(out, "%s%s%s\n", text_string(line), style->row_end, style->keyed && !last ? "," : "");
}

static void print_alignments(const Printer *printer, const char *left, const char *right, FILE *out)
{
    for (size_t column = 0; column < printer->width; column++)
        if (printer->layouts[column].shown)
            fputs(printer->source->columns[column].kind == CELL_TEXT ? left : right, out);
}

static void print_heading(Printer *printer, const Cell *headings, Format format, FILE *out)
{
    if (format == FORMAT_LATEX) {
        fputs("{\\small\\setlength{\\tabcolsep}{3pt}%\n\\begin{tabular}{", out);
        print_alignments(printer, "l", "r", out);
        fputs("}\n\\hline\n", out);
    }
    if (format == FORMAT_JSON)
        fputs("[\n", out);
    else
        print_row(printer, headings, false, out);
    if (format == FORMAT_LATEX)
        fputs("\\hline\n", out);
    if (format == FORMAT_MARKDOWN) {
        print_alignments(printer, "|---", "|--:", out);
        fputs("|\n", out);
    }
}

static void print_rows(const RowSource *source, Format format, bool keeps_empty, FILE *out)
{
    size_t width = columns_count(source->columns);
    Printer printer = {source, &styles[format], width, NEW_ARRAY(ColumnLayout, width)};
    Cell *headings = NEW_ARRAY(Cell, width);
    for (size_t column = 0; column < width; column++) {
        headings[column] = (Cell){CELL_TEXT, .text = source->columns[column].name};
        if (printer.style->keyed) {
            text_add_json_string(&printer.layouts[column].key, headings[column].text);
            text_add(&printer.layouts[column].key, ": ");
        }
    }
    measure_row(&printer, headings, keeps_empty);
    for (size_t row = 0; !format_is_exact(format) && row < source->count; row++)
        measure_row(&printer, source->cells(source->context, row), true);

    print_heading(&printer, headings, format, out);
    for (size_t row = 0; row < source->count; row++)
        print_row(&printer, source->cells(source->context, row), row + 1 == source->count, out);
    if (format == FORMAT_LATEX)
        fputs("\\hline\n\\end{tabular}}\n", out);
    if (format == FORMAT_JSON)
        fputs("]\n", out);
    for (size_t column = 0; column < width; column++)
        text_free(&printer.layouts[column].key);
    free(headings);
    free(printer.layouts);
    text_free(&printer.cell);
    text_free(&printer.line);
}

void format_rows(const RowSource *source, Format format, FILE *out)
{
    print_rows(source, format, format_is_exact(format) || source->count == 0, out);
}

static const Cell *stored_cells(void *context, size_t row)
{
    const Table *table = context;
    return &table->cells.items[row * columns_count(table->columns)];
}

RowSource format_table_rows(const Table *table)
{
    return (RowSource){table->columns, table_row_count(table), stored_cells, (void *)table};
}

void format_table(const Table *table, Format format, FILE *out)
{
    RowSource source = format_table_rows(table);
    print_rows(&source, format, true, out);
}

void format_sentence(const char *text, Format format, FILE *out)
{
    Text line = {0};
    styles[format].add_text(&line, text);
    fprintf(out, format == FORMAT_MARKDOWN ? "%s\n\n" : "%s\n", text_string(&line));
    text_free(&line);
}

void format_remark(const char *kind, const char *text, Format format, FILE *out)
{
    if (format_has_prose(format)) {
        format_sentence(text, format, out);
        return;
    }
    fprintf(stderr, "tirasim: %s: ", kind);
    format_sentence(text, FORMAT_TEXT, stderr);
}
