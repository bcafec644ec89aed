#include "sim/load/table/choice.h"

#include "sim/load/table/heading.h"

#include <stdio.h>

enum { MOST_LISTED = 12 };

ColumnName column_name(const Layout *layout, int column)
{
    ColumnName name;
    const char *heading = layout->columns[column].heading;
    if (*heading)
        snprintf(name.text, sizeof name.text, "'%.*s'", (int)utf8_prefix(heading, 60), heading);
    else
        snprintf(name.text, sizeof name.text, "column %d", column + 1);
    return name;
}

static void list_column(const Layout *layout, int column, int place, Text *list)
{
    if (place < MOST_LISTED)
        text_printf(list, "%s%s", place ? ", " : "", column_name(layout, column).text);
    else if (place == MOST_LISTED)
        text_add(list, " and more");
}

static bool find_named(const Rows *rows, const char *key, const char *name, int *column,
                       Error *error)
{
    const Layout *layout = rows_layout(rows);
    if ((*column = rows_find(rows, name)) >= 0)
        return true;
    Text list = {0};
    for (int i = 0; i < (int)layout->column_count; i++)
        list_column(layout, i, i, &list);
    error_set(error, rows_origin(rows), "'%s' is '%s', but the table has only %s", key, name,
              text_string(&list));
    text_free(&list);
    return false;
}

/* Seconds, or a finer unit, since 2001. */
static bool may_hold_unix_times(const TableColumn *column)
{
    double first = 0;
    return parse_number(column->first, &first) && first >= 1e9;
}

/* Without a telling heading, the times are the first of several columns of numbers, unless only
 * the last has Unix times. */
static int unnamed_time(const Layout *layout, const TableOptions *options, int load)
{
    const TableColumn *columns = layout->columns;
    int first = -1, last = -1;
    for (int i = 0; i < (int)layout->column_count; i++) {
        last = columns[i].holding == HOLDS_NUMBER ? i : last;
        first = first < 0 ? last : first;
    }
    if (first == last)
        return -1;
    bool time_last = columns[last].ordered && may_hold_unix_times(&columns[last]) &&
                     !may_hold_unix_times(&columns[first]);
    int time = time_last ? last : first;
    if (time == load || heading_read(columns[time].heading).likeness != LIKE_NO_LOAD)
        return -1;
    bool plain_pairs = !layout->heading_line && options->step == TIME_UNSET;
    return columns[time].ordered || plain_pairs ? time : -1;
}

/* Dates come first, then times of day, then numbers; among equals a heading of time, then the
 * leftmost. */
static int find_time(const Layout *layout, const TableOptions *options, int load)
{
    static const int merits[] = {
        [HOLDS_TEXT] = 0, [HOLDS_NUMBER] = 1, [HOLDS_CLOCK] = 3, [HOLDS_DATE] = 5};
    int best = -1, best_merit = 0;
    for (int i = 0; i < (int)layout->column_count; i++) {
        const TableColumn *column = &layout->columns[i];
        bool named = heading_read(column->heading).is_time;
        if (i == load || column->holding == HOLDS_NOTHING ||
            (!named && column->holding < HOLDS_DATE))
            continue;
        int merit = merits[column->holding] + 1 + named;
        if (merit > best_merit) {
            best = i;
            best_merit = merit;
        }
    }
    return best >= 0 ? best : unnamed_time(layout, options, load);
}

static bool choose_time(const Rows *rows, const TableOptions *options, Choice *choice, Error *error)
{
    const char *name = options->time_column;
    if (!name)
        choice->time = find_time(rows_layout(rows), options, choice->load);
    else if (!same_text(name, "none") &&
             !find_named(rows, "time_column", name, &choice->time, error))
        return false;
    return true;
}

/* -1 for a column that cannot be the load. One headed as a rate always can, so that a fault in its
 * cells is reported and no other column takes its place. */
static int load_merit(const Layout *layout, int index, int time)
{
    const TableColumn *column = &layout->columns[index];
    Heading heading = heading_read(column->heading);
    bool numeric = column->holding == HOLDS_NUMBER && (*column->heading || !layout->heading_line);
    if (index == time || heading.is_time || !(numeric || heading.per || heading.is_count))
        return -1;
    return (int)heading.likeness;
}

static bool find_load(const Rows *rows, Choice *choice, Error *error)
{
    const Layout *layout = rows_layout(rows);
    int best = 0, found = 0;
    Text list = {0};
    for (int i = 0; i < (int)layout->column_count; i++) {
        int merit = load_merit(layout, i, choice->time);
        if (merit < best)
            continue;
        if (merit > best) {
            text_clear(&list);
            found = 0;
        }
        best = merit;
        choice->load = i;
        list_column(layout, i, found++, &list);
    }
    if (found == 0)
        error_set(error, rows_origin(rows),
                  "no load found: the table has no column of numbers besides its times%s",
                  layout->dialect.separator == ' '
                      ? ", if blanks separate its cells. If they do not, a time in it may be "
                        "unlike 2024-01-31 12:00:00+01:00"
                      : "");
    else if (found > 1)
        error_set(error, rows_origin(rows),
                  "the load could be any of %s; set 'column' to one of them", list.bytes);
    text_free(&list);
    return found == 1;
}

static bool choose_unit(const Rows *rows, const TableOptions *options, Choice *choice, Error *error)
{
    const Layout *layout = rows_layout(rows);
    Heading heading = heading_read(layout->columns[choice->load].heading);
    choice->scale = heading.scale;
    if (options->unit != INT_UNSET) {
        choice->per = options->unit == UNIT_PER_SECOND ? SECOND : 0;
        return true;
    }
    choice->unit_assumed = !heading.per && !heading.is_count;
    choice->per = choice->unit_assumed ? SECOND : heading.per;
    return !choice->unit_assumed || options->rescaled ||
           fail_at(error, rows_origin(rows),
                   "%s could hold rates or counts; set 'unit' to per_second or per_step, or "
                   "rescale the load with 'peak'",
                   column_name(layout, choice->load).text);
}

bool choice_make(const Rows *rows, const TableOptions *options, Choice *choice, Error *error)
{
    *choice = (Choice){-1, -1};
    if ((options->column && !find_named(rows, "column", options->column, &choice->load, error)) ||
        !choose_time(rows, options, choice, error) ||
        (!options->column && !find_load(rows, choice, error)))
        return false;
    if (choice->time < 0 && options->step == TIME_UNSET)
        return fail_at(error, rows_origin(rows),
                       "no column of times found; set 'step' to how long each row lasts, or name "
                       "the 'time_column'");
    return choose_unit(rows, options, choice, error);
}
