#include "sim/load/table/rows.h"

#include "base/settings.h"
#include "sim/load/scan.h"

struct Rows {
    Lines *lines;
    Arena arena;
    Layout layout;
    Fields fields;
    Origin origin;
    size_t first_spare; /* the cell after the last heading, if commas or blanks separate */

    ARRAY(TableColumn *) studied;

    bool allows_cut, ended_cut;
    bool has_line_end;   /* the latest line */
    size_t fewest_cells; /* in a row so far; 0 before the first */
};

static size_t first_spare(const Layout *layout)
{
    if (!layout->heading_line || !strchr(", ", layout->dialect.separator))
        return SIZE_MAX;
    size_t headed = layout->column_count;
    while (headed > 0 && !*layout->columns[headed - 1].heading)
        headed--;
    return headed;
}

static void start(Rows *rows)
{
    Lines *lines = rows->lines;
    rows->origin = (Origin){lines_origin(lines).file, rows->layout.heading_line};
    fields_start(&rows->fields, rows->layout.dialect);
    Line line;
    while (lines_origin(lines).line + 1 < rows->layout.first_line && lines_next(lines, &line))
        continue;
}

Rows *rows_over(Lines *lines, int decimal)
{
    Rows *rows = NEW(Rows);
    if (!layout_find(lines_head(lines), decimal, &rows->arena, &rows->layout)) {
        rows_close(rows);
        return NULL;
    }
    rows->lines = lines;
    rows->first_spare = first_spare(&rows->layout);
    start(rows);
    return rows;
}

bool rows_rewind(Rows *rows)
{
    if (!lines_rewind(rows->lines))
        return false;
    fields_free(&rows->fields);
    rows->studied.count = rows->fewest_cells = 0;
    rows->ended_cut = false;
    start(rows);
    return true;
}

void rows_close(Rows *rows)
{
    if (!rows)
        return;
    fields_free(&rows->fields);
    arena_free(&rows->arena);
    free(rows);
}

const Layout *rows_layout(const Rows *rows)
{
    return &rows->layout;
}

/* `whole` is false to match a heading up to its unit in brackets. */
static bool names_match(const char *heading, const char *name, bool whole)
{
    static const char punctuation[] = " \t_-.()[]";
    for (;; heading++, name++) {
        name += strspn(name, punctuation);
        if (!whole && !*name && strspn(after_spaces(heading), "([") > 0)
            return true;
        heading += strspn(heading, punctuation);
        if (!*heading || !*name || strncasecmp(heading, name, 1) != 0)
            return !*heading && !*name;
    }
}

int rows_find(const Rows *rows, const char *name)
{
    const TableColumn *columns = rows->layout.columns;
    int count = (int)rows->layout.column_count;
    for (int i = 0; i < count; i++)
        if (same_text(columns[i].heading, name))
            return i;
    for (int whole = 1; whole >= 0; whole--)
        for (int i = 0; i < count; i++)
            if (*columns[i].heading && names_match(columns[i].heading, name, whole))
                return i;
    int64_t number = 0;
    return take_whole(&name, &number) && !*name && number <= count ? (int)number - 1 : -1;
}

static bool is_total(const char *label)
{
    static const char *const words[] = {"total",   "totals",  "grand total", "sum",
                                        "average", "avg",     "mean",        "median",
                                        "min",     "minimum", "max",         "maximum"};
    size_t length = strcspn(label, ":");
    for (size_t i = 0; i < COUNT_OF(words); i++)
        if (strlen(words[i]) == length && strncasecmp(label, words[i], length) == 0)
            return true;
    return false;
}

/* In a column of text "total" may name a series, but then the row has a time like any other. */
static bool is_row_of_totals(const Rows *rows, size_t label_column)
{
    const Layout *layout = &rows->layout;
    size_t first_value = label_column;
    while (first_value < layout->column_count && !is_value(layout->columns[first_value].content))
        first_value++;
    return first_value < layout->column_count &&
           (first_value == label_column || !*rows_text(rows, (int)first_value)) &&
           is_total(rows_text(rows, (int)label_column));
}

static bool holds_data(const Rows *rows)
{
    const Fields *fields = &rows->fields;
    size_t cell = 0;
    while (cell < fields->cells.count && !*fields_cell(fields, cell))
        cell++;
    const char *label = fields_cell(fields, cell);
    if (is_digit(*label))
        return true;
    if (!*label)
        return false;
    for (size_t i = 0; i < rows->layout.column_count; i++) {
        const TableColumn *column = &rows->layout.columns[i];
        if (column->cell == cell)
            return !is_row_of_totals(rows, i) &&
                   !(same_text(label, column->heading) && rows_is_prose(rows));
    }
    return true;
}

/* A number beyond the last heading is most often half of one with the separator in it. */
static bool spills_over(const Rows *rows)
{
    return is_digit(*fields_cell(&rows->fields, rows->first_spare));
}

void rows_study_columns(Rows *rows)
{
    for (size_t i = 0; i < rows->layout.column_count; i++)
        if (column_is_open(&rows->layout.columns[i]))
            arena_push(&rows->arena, &rows->studied, &rows->layout.columns[i]);
}

static void study_row(Rows *rows)
{
    for (size_t i = rows->studied.count; i-- > 0 && rows->origin.line > rows->layout.last_line;) {
        TableColumn *column = rows->studied.items[i];
        const char *text = fields_cell(&rows->fields, column->cell);
        if (*text && !column_note_cell(column, text))
            rows->studied.items[i] = rows->studied.items[--rows->studied.count];
    }
}

void rows_allow_cut(Rows *rows)
{
    rows->allows_cut = true;
}

bool rows_ended_cut(const Rows *rows)
{
    return rows->ended_cut;
}

bool rows_may_be_cut(const Rows *rows, int column)
{
    return !rows->has_line_end && rows->layout.columns[column].cell + 1 >= rows->fields.cells.count;
}

static bool is_cut(Rows *rows, Line line)
{
    size_t cells = rows->fields.cells.count;
    rows->has_line_end = line.has_end;
    rows->ended_cut =
        line.is_last && (cells < rows->fewest_cells || (!line.has_end && spills_over(rows)));
    if (cells < rows->fewest_cells || rows->fewest_cells == 0)
        rows->fewest_cells = cells;
    return rows->ended_cut;
}

/* A quote that opened lines ago in a file with a proper end is a fault, and no cut. */
static bool end_in_quote(Rows *rows, Line last)
{
    rows->ended_cut =
        rows->allows_cut && (!last.has_end || rows->origin.line == lines_origin(rows->lines).line);
    return !rows->ended_cut && lines_fail(rows->lines, rows->origin.line,
                                          "a quote opens in this row and is never closed");
}

bool rows_next(Rows *rows)
{
    Fields *fields = &rows->fields;
    Line line = {0};
    size_t size = 0;
    while (lines_next(rows->lines, &line)) {
        if (fields->complete) {
            if (!is_digit(line.text[0]) && is_comment(line.text))
                continue;
            rows->origin.line = lines_origin(rows->lines).line;
            size = 0;
        }
        if ((size += line.length + 1) > MOST_ROW_BYTES)
            return lines_fail(
                rows->lines, rows->origin.line,
                "this row is longer than the limit of 512 KiB; is a quote left open?");
        if (!fields_feed(fields, line.text, line.length) || !holds_data(rows) ||
            (rows->allows_cut && is_cut(rows, line)))
            continue;
        study_row(rows);
        return !spills_over(rows) ||
               lines_fail(rows->lines, rows->origin.line,
                          "this row has more numbers than there are headings; a number with "
                          "the separator in it needs quotes");
    }
    return !fields->complete && end_in_quote(rows, line);
}

bool rows_finish(const Rows *rows, Error *error)
{
    return lines_finish(rows->lines, error);
}

Origin rows_origin(const Rows *rows)
{
    return rows->origin;
}

const char *rows_text(const Rows *rows, int column)
{
    return fields_cell(&rows->fields, rows->layout.columns[column].cell);
}

static bool read_cell(Rows *rows, int index, const char *text, double *number, Error *error)
{
    return cell_read(text, index, rows->layout.dialect.separator,
                     &rows->layout.columns[index].decimal, number, error) ||
           fail_at(error, rows->origin, "%s", error->message);
}

/* Most cells hold a whole number, or one with the decimal mark that is known by now. */
static inline bool read_plain(const Rows *rows, int index, const char *text, double *number)
{
    const char *end = text;
    int64_t whole = 0;
    if (take_whole(&end, &whole) && !*end) {
        *number = (double)whole;
        return true;
    }
    int decimal = rows->layout.columns[index].decimal;
    return decimal_is_known(decimal) && cell_number(text, (DecimalMark)decimal, number);
}

bool rows_number(Rows *rows, int index, double *number, Error *error)
{
    const char *text = rows_text(rows, index);
    return read_plain(rows, index, text, number) || read_cell(rows, index, text, number, error);
}

static bool read_quantity(Rows *rows, int index, const char *text, double *number, Error *error)
{
    Time per = rows->layout.columns[index].per;
    Quantity quantity;
    if (!*text || is_digit(text[strlen(text) - 1]) || !cell_quantity(text, &quantity) ||
        quantity.is_other || (quantity.per && !per))
        return read_cell(rows, index, text, number, error);
    if (!read_cell(rows, index, quantity.number, number, error))
        return false;
    *number *= quantity.scale * (quantity.per ? (double)per / (double)quantity.per : 1);
    return true;
}

bool rows_load(Rows *rows, int index, double *number, Error *error)
{
    const char *text = rows_text(rows, index);
    return (read_plain(rows, index, text, number) ||
            read_quantity(rows, index, text, number, error)) &&
           (*number >= 0 || cell_check_load(*number, error) ||
            fail_at(error, rows->origin, "%s", error->message));
}

bool rows_is_prose(const Rows *rows)
{
    for (size_t i = 0; i < rows->fields.cells.count; i++)
        if (is_value(cell_content(fields_cell(&rows->fields, i))))
            return false;
    return true;
}
