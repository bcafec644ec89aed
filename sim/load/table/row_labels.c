#include "sim/load/table/row_labels.h"

void row_labels_add(RowLabels *columns, const Rows *rows)
{
    for (LabelColumn *column = columns->items; column < columns->items + columns->count; column++)
        array_push(&column->of_row, names_add(&column->labels, rows_text(rows, column->index)));
}

static void column_free(LabelColumn *column)
{
    names_free(&column->labels);
    array_free(&column->of_row);
}

void row_labels_free(RowLabels *columns)
{
    for (size_t i = 0; i < columns->count; i++)
        column_free(&columns->items[i]);
    array_free(columns);
}

/* A phase can come again, as day does after night. Then the rows are still in order of time, and
 * no label stands alone between others, as it would in series that take turns. */
static bool are_phases(const LabelColumn *column, const Interval *rows)
{
    const int *labels = column->of_row.items;
    for (size_t i = 2; i < column->of_row.count; i++) {
        Time earlier = rows[i - 1].end - rows[i - 2].end, later = rows[i].end - rows[i - 1].end;
        if (!earlier || !later || (earlier > 0) != (later > 0) ||
            (labels[i - 1] != labels[i - 2] && labels[i - 1] != labels[i]))
            return false;
    }
    return column->of_row.count > 2;
}

typedef struct {
    Time first, last;
} TimeRange;

static int by_first(const void *left, const void *right)
{
    const TimeRange *a = left, *b = right;
    return (a->first > b->first) - (a->first < b->first);
}

static bool follow_in_turn(const TimeRange *ranges, size_t count)
{
    size_t i = 1;
    while (i < count && ranges[i].first > ranges[i - 1].last)
        i++;
    return i >= count;
}

static bool overlap(const LabelColumn *column, const Interval *rows)
{
    size_t count = column->labels.list.count;
    TimeRange *ranges = NEW_ARRAY(TimeRange, count);
    for (size_t i = 0; i < count; i++)
        ranges[i] = (TimeRange){TIME_NEVER, TIME_UNSET};
    for (size_t i = 0; i < column->of_row.count; i++) {
        TimeRange *range = &ranges[column->of_row.items[i]];
        *range =
            (TimeRange){time_min(range->first, rows[i].end), time_max(range->last, rows[i].end)};
    }
    if (!follow_in_turn(ranges, count))
        qsort(ranges, count, sizeof *ranges, by_first);
    bool apart = follow_in_turn(ranges, count);
    free(ranges);
    return !apart && !are_phases(column, rows);
}

static void keep_series_columns(RowLabels *columns, const char *wanted, const Interval *rows)
{
    size_t kept = 0;
    for (size_t i = 0; i < columns->count; i++) {
        LabelColumn column = columns->items[i];
        if (column.labels.list.count == 1 || (wanted && names_find(&column.labels, wanted) >= 0) ||
            overlap(&column, rows)) {
            columns->items[i] = columns->items[kept];
            columns->items[kept++] = column;
        }
    }
    while (columns->count > kept)
        column_free(&columns->items[--columns->count]);
}

/* Divides the series of the rows by one more column, and returns how many there are then. Series
 * are numbered in the order of their first rows. */
static size_t divide(int *series, size_t count, const LabelColumn *column)
{
    if (column->labels.list.count == 1)
        return count;
    if (count == 1) {
        memcpy(series, column->of_row.items, column->of_row.count * sizeof *series);
        return column->labels.list.count;
    }
    Names pairs = {0};
    for (size_t row = 0; row < column->of_row.count; row++) {
        char key[16] = {0}; /* the pair as one number, in digits of which none is NUL */
        size_t length = 0;
        for (uint64_t pair = series[row] + count * column->of_row.items[row]; pair; pair /= 64)
            key[length++] = (char)('0' + pair % 64);
        series[row] = names_add(&pairs, key);
    }
    count = pairs.list.count;
    names_free(&pairs);
    return count;
}

/* Adds the `count` series of `whole` to the set, and frees it. */
static void split(const RowLabels *columns, const int *series, size_t count, Readings whole,
                  SeriesSet *set)
{
    size_t first = set->list.count;
    for (size_t row = 0; set->list.count < first + count; row++) {
        if (first + series[row] < set->list.count)
            continue;
        Readings part = {.name = whole.name, .heading = whole.heading, .unit = whole.unit};
        for (const LabelColumn *each = columns->items; each < columns->items + columns->count;
             each++)
            array_push(&part.labels, each->labels.list.items[each->of_row.items[row]]);
        for (size_t i = 0; i < whole.labels.count; i++)
            array_push(&part.labels, whole.labels.items[i]);
        array_push(&set->list, part);
    }
    array_free(&whole.labels);
    if (count == 1) {
        set->list.items[first].samples = whole.samples;
        return;
    }
    for (size_t row = 0; row < whole.samples.intervals.count; row++)
        array_push(&set->list.items[first + series[row]].samples.intervals,
                   whole.samples.intervals.items[row]);
    builder_free(&whole.samples);
}

bool row_labels_split(RowLabels *columns, const char *wanted, SeriesSet *set)
{
    keep_series_columns(columns, wanted, set->list.items->samples.intervals.items);
    if (columns->count == 0)
        return true;
    int *series = NEW_ARRAY(int, columns->items->of_row.count);
    size_t count = 1, whole_count = set->list.count;
    for (size_t i = 0; i < columns->count; i++)
        count = divide(series, count, &columns->items[i]);
    if (count <= MOST_SERIES) {
        Readings *wholes = duplicate(set->list.items, whole_count * sizeof *wholes);
        set->list.count = 0;
        for (size_t i = 0; i < whole_count; i++)
            split(columns, series, count, wholes[i], set);
        free(wholes);
    }
    free(series);
    return count <= MOST_SERIES ||
           fail_at(set->source->error, set->source->origin,
                   "the labels name more than the limit of %d series. If each row is one request, "
                   "set 'unit' to per_request; if all are one series, set 'duplicates'",
                   MOST_SERIES);
}
