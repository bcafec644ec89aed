#include "sim/load/table/load_columns.h"

#include <stdio.h>

ShownName column_name(const Layout *layout, int column)
{
    ShownName name = quoted_name(layout->columns[column].heading);
    if (!*layout->columns[column].heading)
        snprintf(name.text, sizeof name.text, "column %d", column + 1);
    return name;
}

Heading column_heading(const TableColumn *column)
{
    Heading heading = heading_read(column->heading);
    if (column->per)
        return (Heading){.rank = heading.rank > RANK_LOAD ? heading.rank : RANK_LOAD,
                         .per = column->per,
                         .is_formatted = true,
                         .scale = 1};
    if (heading_may_be_counter(&heading) && trend_hardly_falls_either_way(&column->trend))
        heading.rank = RANK_LOAD;
    return heading;
}

static bool find_named(const TraceSource *source, const char *key, const char *name, int *column)
{
    const Layout *layout = rows_layout(source->rows);
    if ((*column = rows_find(source->rows, name)) >= 0)
        return true;
    NameList list = {0};
    for (int i = 0; i < (int)layout->column_count; i++)
        name_list_add(&list, column_name(layout, i));
    return fail_at(source->error, rows_origin(source->rows),
                   "'%s' is '%s', but the table has only %s", key, name, list.text);
}

static bool may_hold_unix_times(const TableColumn *column)
{
    double first = 0;
    return parse_number(column->first, &first) && is_unix_time(first);
}

/* Without a telling heading, the times are the first of several columns of numbers, unless only
 * the last has Unix times. */
static int unnamed_time(const Layout *layout, const TableOptions *options, int load)
{
    const TableColumn *columns = layout->columns;
    int first = -1, last = -1;
    for (int i = 0; i < (int)layout->column_count; i++) {
        last = columns[i].content == CONTENT_NUMBER ? i : last;
        first = first < 0 ? last : first;
    }
    if (first == last)
        return -1;
    bool time_last = columns[last].ordered && may_hold_unix_times(&columns[last]) &&
                     !may_hold_unix_times(&columns[first]);
    int time = time_last ? last : first;
    if (time == load || column_heading(&columns[time]).rank != RANK_NO_LOAD ||
        column_heading(&columns[time]).counts_users)
        return -1;
    bool plain_pairs = !layout->heading_line && options->step == TIME_UNSET;
    return columns[time].ordered || plain_pairs || (time == 0 && layout->starts_with_time) ? time
                                                                                           : -1;
}

/* Dates come first, then times of day, then numbers; among equals a heading of time, then the
 * leftmost. Beside the time of a request stand its durations, so there Unix times count as well. */
static int named_time(const Layout *layout, int load, bool of_requests)
{
    static const int scores[] = {
        [CONTENT_TEXT] = 1, [CONTENT_NUMBER] = 5, [CONTENT_CLOCK] = 9, [CONTENT_DATE] = 13};
    int best = -1, best_score = 0;
    for (int i = 0; i < (int)layout->column_count; i++) {
        const TableColumn *column = &layout->columns[i];
        Heading heading = column_heading(column);
        bool named = heading.is_time || (of_requests && heading.mentions_time);
        if (i == load || column->content == CONTENT_NOTHING ||
            (!named && column->content < CONTENT_DATE))
            continue;
        int score = scores[column->content] + named +
                    (of_requests ? may_hold_unix_times(column) + heading.mentions_time : 0);
        if (score > best_score) {
            best = i;
            best_score = score;
        }
    }
    return best;
}

int request_time_find(const Layout *layout)
{
    int time = named_time(layout, -1, true);
    for (int i = 0; time < 0 && i < (int)layout->column_count; i++)
        if (may_hold_unix_times(&layout->columns[i]) &&
            !column_heading(&layout->columns[i]).is_other)
            time = i;
    return time;
}

/* Naming a column other than the first says that there are two. */
static bool check_commas(const TraceSource *source)
{
    const TableOptions *options = source->options;
    const Rows *rows = source->rows;
    if (!rows_layout(rows)->commas_are_open ||
        (options->column && rows_find(rows, options->column) > 0) ||
        (options->time_column && rows_find(rows, options->time_column) >= 0))
        return true;
    return fail_at(source->error, source->origin,
                   "each row could be two numbers, or one with a decimal comma; set 'decimal' to "
                   "point for two columns, or to comma for one");
}

bool request_time_choose(const TraceSource *source, int *time)
{
    const Layout *layout = rows_layout(source->rows);
    if (source->options->time_column)
        return find_named(source, "time_column", source->options->time_column, time);
    if (*time < 0)
        *time = request_time_find(layout);
    if (*time < 0 && (!layout->heading_line || layout->column_count == 1) &&
        layout->columns[0].content == CONTENT_NUMBER)
        *time = 0;
    return check_commas(source) &&
           (*time >= 0 || fail_at(source->error, rows_origin(source->rows),
                                  "no column of times found; name the 'time_column'"));
}

static bool choose_time(const TraceSource *source, int load, int *time)
{
    const Layout *layout = rows_layout(source->rows);
    const char *name = source->options->time_column;
    if (name)
        return same_text(name, "none") || find_named(source, "time_column", name, time);
    if ((*time = named_time(layout, load, false)) < 0)
        *time = unnamed_time(layout, source->options, load);
    if (*time < 0)
        *time = named_time(layout, load, true);
    return true;
}

/* Without the row numbers of R and pandas, which have no heading. */
static bool holds_numbers(const Layout *layout, const TableColumn *column)
{
    return column->content == CONTENT_NUMBER && !column->has_other_unit &&
           (*column->heading || !layout->heading_line);
}

/* A series may begin long after the first rows, and may be called "d" or "m". */
static bool can_be_series(const Layout *layout, int index, int time)
{
    const TableColumn *column = &layout->columns[index];
    return index != time && !(column_heading(column).is_time && strlen(column->heading) > 1) &&
           (holds_numbers(layout, column) ||
            (column->content == CONTENT_NOTHING && *column->heading));
}

enum { NEVER_LOAD = -2, LOAD_AT_LAST_RESORT = -1 }; /* scores below every LoadRank */
enum { LOAD_OF_USERS = RANK_OFFERED_LOAD + 1 };

/* A total that rises is like any other column if `unit` says that the load is no counter. */
static LoadRank rank_under(int unit, const TableColumn *column)
{
    LoadRank rank = column_heading(column).rank;
    bool is_counter = !column->per && rank > heading_read(column->heading).rank;
    return is_counter && unit != INT_UNSET && unit != UNIT_CUMULATIVE ? RANK_ANY_VALUE : rank;
}

/* A column headed as a rate can be the load whatever it holds, so that a fault in its cells is
 * reported and no other column takes its place. */
static int load_score(const Layout *layout, int index, int time, int unit)
{
    const TableColumn *column = &layout->columns[index];
    Heading heading = column_heading(column);
    if (index == time || heading.is_time ||
        (heading.mentions_time && heading.rank == RANK_NO_LOAD) ||
        !(holds_numbers(layout, column) || heading.per || heading.is_count))
        return NEVER_LOAD;
    if (unit == UNIT_USERS && heading.counts_users)
        return LOAD_OF_USERS;
    if (column->has_other_unit || (heading.counts_machines && heading.names_number))
        return LOAD_AT_LAST_RESORT;
    return heading.counts_machines ? RANK_NO_LOAD : (int)rank_under(unit, column);
}

typedef struct {
    int column, score;
    NameList tied;
    bool beside_machines;
    size_t series_count; /* that `series: sum` would add */
} BestLoad;

static BestLoad best_load(const Layout *layout, int time, int unit)
{
    BestLoad best = {-1, LOAD_AT_LAST_RESORT};
    for (int i = 0; i < (int)layout->column_count; i++) {
        int score = load_score(layout, i, time, unit);
        best.beside_machines |=
            score > NEVER_LOAD && column_heading(&layout->columns[i]).counts_machines;
        best.series_count += can_be_series(layout, i, time);
        if (score < best.score)
            continue;
        if (score > best.score)
            best.tied = (NameList){0};
        best.score = score;
        best.column = i;
        name_list_add(&best.tied, column_name(layout, i));
    }
    return best;
}

/* Where machines are counted, a lone column of CPU use is one more figure about them. */
static bool is_clear(const Layout *layout, const BestLoad *best)
{
    if (best->tied.count != 1)
        return false;
    Heading heading = column_heading(&layout->columns[best->column]);
    return best->score == LOAD_OF_USERS ||
           (!heading.counts_machines && !(heading.is_other && best->beside_machines));
}

static bool refuse_load(const TraceSource *source, const BestLoad *best)
{
    const Layout *layout = rows_layout(source->rows);
    Origin origin = rows_origin(source->rows);
    Error *error = source->error;
    if (best->tied.count == 0)
        return fail_at(error, origin,
                       "no load found: the table has no column of numbers besides its times%s",
                       layout->dialect.separator == ' '
                           ? ", if blanks separate its cells. If they do not, a time in it may be "
                             "unlike 2024-01-31 12:00:00+01:00"
                           : "");
    if (best->tied.count > 1)
        error_set(error, origin, "the load could be any of %s; set 'column' to one of them",
                  best->tied.text);
    else
        error_set(error, origin,
                  "no heading names requests or a rate, and %s seems to be no load; "
                  "set 'column' to the load, if the table has it%s",
                  best->tied.text,
                  column_heading(&layout->columns[best->column]).counts_users
                      ? ", or 'unit' to users if these are users who wait for their answers"
                      : "");
    return best->series_count > 1 && !source->options->series &&
           fail(error, "%s, or 'series' to sum if all %zu columns of numbers are parts of it",
                error->message, best->series_count);
}

/* With a `heading`, only those that have it. */
static bool choose_series(const Layout *layout, const char *heading, LoadColumns *chosen)
{
    for (int i = 0; i < (int)layout->column_count; i++)
        if (can_be_series(layout, i, chosen->time) &&
            (!heading || same_text(heading, layout->columns[i].heading)))
            array_push(&chosen->loads, i);
    return chosen->loads.count > 0;
}

static bool choose_loads(const TraceSource *source, LoadColumns *chosen)
{
    const Layout *layout = rows_layout(source->rows);
    const char *series = source->options->series;
    BestLoad best = best_load(layout, chosen->time, source->options->unit);
    if (series && !wants_all_series(series) && choose_series(layout, series, chosen))
        return true;
    bool by_rows = chosen->labels.count && (is_clear(layout, &best) || !wants_all_series(series));
    if (series && !by_rows && best.series_count > 1)
        return choose_series(layout, NULL, chosen);
    chosen->could_be_requests = !is_clear(layout, &best);
    if (chosen->could_be_requests)
        return refuse_load(source, &best);
    array_push(&chosen->loads, best.column);
    return true;
}

bool load_columns_choose(const TraceSource *source, LoadColumns *chosen)
{
    const Layout *layout = rows_layout(source->rows);
    const TableOptions *options = source->options;
    int load = -1;
    *chosen = (LoadColumns){-1};
    if (!check_commas(source) ||
        (options->column && !find_named(source, "column", options->column, &load)) ||
        !choose_time(source, load, &chosen->time))
        return false;
    for (int i = 0; i < (int)layout->column_count; i++)
        if (i != load && i != chosen->time && layout->columns[i].content == CONTENT_TEXT &&
            heading_read(layout->columns[i].heading).names_series)
            array_push(&chosen->labels, i);
    if (load >= 0)
        array_push(&chosen->loads, load);
    else if (!choose_loads(source, chosen))
        return false;
    chosen->could_be_requests = chosen->time < 0 && options->step == TIME_UNSET;
    return !chosen->could_be_requests || fail_at(source->error, rows_origin(source->rows),
                                                 "no column of times found; set 'step' to how long "
                                                 "each row lasts, or name the 'time_column'");
}

static bool same_indices(const int *first, size_t count, const int *second, size_t other_count)
{
    return count == other_count && (count == 0 || !memcmp(first, second, count * sizeof *first));
}

bool load_columns_still_hold(const TraceSource *source, const LoadColumns *chosen)
{
    LoadColumns now;
    bool same =
        load_columns_choose(source, &now) && now.time == chosen->time &&
        same_indices(now.loads.items, now.loads.count, chosen->loads.items, chosen->loads.count) &&
        same_indices(now.labels.items, now.labels.count, chosen->labels.items,
                     chosen->labels.count);
    load_columns_free(&now);
    return same;
}

void load_columns_free(LoadColumns *chosen)
{
    array_free(&chosen->loads);
    array_free(&chosen->labels);
}
