#include "sim/load/table/trial.h"

#include "base/settings.h"
#include "sim/load/table/heading.h"

/* Whether each row would be one number if its comma were a decimal mark. */
static bool could_be_one_column(const Trial *trial, Arena *arena)
{
    for (const Row *row = &trial->rows.items[trial->first]; row < end_of(trial); row++)
        if (row->values && row->width > 1 &&
            (row->width > 2 ||
             !cell_number(arena_printf(arena, "%s,%s", row->cells[0], row->cells[1]), DECIMAL_COMMA,
                          &(double){0})))
            return false;
    return trial->dialect.separator == ',' && trial->valued_width == 2;
}

/* The mark under which more of the numbers can be read, or INT_UNSET. */
static int shown_decimal(const Trial *trial, size_t from, size_t to)
{
    long commas = 0;
    for (size_t r = trial->first; r < trial->rows.count; r++) {
        const Row *row = &trial->rows.items[r];
        for (size_t i = from; i < to && i < row->width; i++)
            if (row->contents[i] == CONTENT_NUMBER)
                commas += cell_leans_to_comma(row->cells[i]);
    }
    if (commas == 0)
        return INT_UNSET;
    return commas > 0 ? DECIMAL_COMMA : DECIMAL_POINT;
}

/* "5 B" is five billion, unless the cells around it are like "2 KiB". */
static void study_units(const Trial *trial, TableColumn *column)
{
    size_t others = 0, plain = 0;
    for (const Row *row = &trial->rows.items[trial->first]; row < end_of(trial); row++) {
        Quantity quantity;
        if (!cell_quantity(cell_at(row, column->cell), &quantity))
            plain += is_value(content_at(row, column->cell));
        else if (quantity.is_other)
            others++;
        else if (!column->per)
            column->per = quantity.per;
    }
    column->has_other_unit = others > 0 && plain == 0 && !column->per;
}

static DecimalMark mark_of(const TableColumn *column)
{
    return column->decimal == DECIMAL_COMMA ? DECIMAL_COMMA : DECIMAL_POINT;
}

static void study_column(const Trial *trial, TableColumn *column)
{
    size_t counts[CONTENT_CLOCK + 1] = {0};
    Trend *trend = &column->trend;
    double number = 0;
    for (size_t r = trial->first; r < trial->rows.count; r++) {
        const Row *row = &trial->rows.items[r];
        CellContent content = row->values ? content_at(row, column->cell) : CONTENT_NOTHING;
        counts[content]++;
        if (is_value(content) && !*column->first)
            column->first = row->cells[column->cell];
        if (content != CONTENT_NUMBER ||
            !cell_number(row->cells[column->cell], mark_of(column), &number))
            continue;
        if (trend->count && number != trend->last)
            column->least_change = fmin(column->least_change, fabs(number - trend->last));
        trend_add(trend, number);
    }
    study_units(trial, column);
    counts[CONTENT_NOTHING] = 0;
    for (CellContent content = CONTENT_TEXT; content <= CONTENT_CLOCK; content++)
        if (counts[content] && counts[content] >= counts[column->content])
            column->content = content;
    column->ordered = (trend->rises == 0 || trend->falls == 0) &&
                      trend->rises + trend->falls + 1 == counts[CONTENT_NUMBER];
}

bool column_is_open(const TableColumn *column)
{
    Heading heading = heading_read(column->heading);
    return column->content == CONTENT_NOTHING ||
           (column->content == CONTENT_NUMBER && heading_may_be_counter(&heading));
}

bool column_note_cell(TableColumn *column, const char *text)
{
    double number = 0;
    if (cell_number(text, mark_of(column), &number))
        trend_add(&column->trend, number);
    if (column->content != CONTENT_NOTHING || cell_is_missing(text))
        return true;
    Quantity quantity;
    column->content = cell_content(text);
    column->per = cell_quantity(text, &quantity) ? quantity.per : 0;
    return column_is_open(column);
}

static const char *heading_of(const Trial *trial, size_t cell, Arena *arena)
{
    const char *name = cell < trial->indent ? "" : cell_at(trial->headings, cell - trial->indent);
    const char *unit = cell_at(trial->units, cell);
    unit += strspn(unit, "([");
    int length = (int)strcspn(unit, ")]");
    return length && *name ? arena_printf(arena, "%s (%.*s)", name, length, unit) : name;
}

void trial_describe(const Trial *trial, int decimal, Arena *arena, Layout *layout)
{
    const Row *first = &trial->rows.items[trial->first];
    *layout = (Layout){trial->dialect, trial->headings ? trial->headings->line : 0, first->line,
                       end_of(trial)[-1].line, ARENA_ARRAY(arena, TableColumn, trial->width)};
    layout->starts_with_time = trial->scores[SCORE_TIMED];
    layout->commas_are_open = !trial->headings && !layout->starts_with_time &&
                              decimal == INT_UNSET && could_be_one_column(trial, arena);
    size_t width = headed_width(trial);
    for (const Row *row = first; row < end_of(trial); row++)
        if (row->values && row->width > width)
            width = row->width;
    int common = shown_decimal(trial, 0, width);
    for (size_t cell = 0; cell < width; cell++) {
        int own = decimal != INT_UNSET ? decimal : shown_decimal(trial, cell, cell + 1);
        const Row *headings = trial->headings;
        TableColumn column = {heading_of(trial, cell, arena),
                              cell,
                              headings && cell - headings->first_step < headings->steps,
                              .decimal = own != INT_UNSET ? own : common,
                              .first = "",
                              .least_change = INFINITY};
        study_column(trial, &column);
        /* Tabs are doubled to line columns up. */
        if (trial->dialect.separator != '\t' || *column.heading ||
            column.content != CONTENT_NOTHING)
            layout->columns[layout->column_count++] = column;
    }
}
