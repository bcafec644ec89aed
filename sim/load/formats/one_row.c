/* A file that is one row of numbers: a column on its side. */
#include "base/scanner.h"
#include "sim/load/scan.h"
#include "sim/load/table/series_set.h"

enum { FEWEST_NUMBERS = 10, SAMPLE_BYTES = 4096 };

/* Commas separate only if nothing else does: in "1,5 2,5" they are decimal marks. */
static char separator_of(Span row)
{
    for (const char *each = ";\t|"; *each; each++)
        if (memchr(row.bytes, *each, row.length - 1)) /* any row may end in a semicolon */
            return *each;
    for (size_t i = 1; i + 1 < row.length; i++)
        if (row.bytes[i] == ' ' && is_digit(row.bytes[i - 1]) && is_digit(row.bytes[i + 1]))
            return ' ';
    return memchr(row.bytes, ',', row.length) ? ',' : ' ';
}

static Span sample_of(Span row)
{
    return (Span){row.bytes, row.length < SAMPLE_BYTES ? row.length : SAMPLE_BYTES};
}

typedef struct {
    size_t numbers, texts;
} CellCounts;

/* Of the start of a line. */
static CellCounts count_cells(Span line)
{
    char text[SAMPLE_BYTES + 1] = {0};
    Span sample = sample_of(line);
    memcpy(text, sample.bytes, sample.length);
    CellCounts counts = {0};
    Fields fields;
    fields_start(&fields, (Dialect){separator_of(sample)});
    bool is_whole = fields_feed(&fields, text, sample.length);
    if (!is_whole) /* the sample ends in a quoted cell */
        fields_feed(&fields, (char[]){'"', '\0'}, 1);
    for (size_t i = 0; i + (sample.length < line.length) < fields.cells.count; i++) {
        CellContent content = cell_content(fields.cells.items[i]);
        counts.numbers += content == CONTENT_NUMBER;
        counts.texts += content != CONTENT_NUMBER && content != CONTENT_NOTHING;
    }
    fields_free(&fields);
    return counts;
}

/* Absent unless the only other lines are comments, and titles too short to be headings. */
static Span find_row(Span text, long *number)
{
    Span row = {0};
    for (long at = 1; text.length; at++) {
        Span line = span_trimmed(span_take_line(&text));
        if (line.length == 0 || *line.bytes == '#')
            continue;
        CellCounts counts = count_cells(line);
        if (!row.bytes && counts.numbers >= FEWEST_NUMBERS && counts.texts == 0) {
            row = line;
            *number = at;
        } else if (counts.numbers > counts.texts ||
                   counts.numbers + counts.texts >= FEWEST_NUMBERS ||
                   (counts.numbers && at > FEWEST_NUMBERS)) {
            return (Span){0};
        }
    }
    return row;
}

static bool recognises(TraceSource *source)
{
    return !source->head.is_binary &&
           find_row((Span){source->head.text, source->head.size}, &(long){0}).bytes;
}

/* The mark under which more of the numbers can be read, or INT_UNSET. */
static int shown_decimal(const Fields *fields)
{
    long commas = 0;
    for (size_t i = 0; i < fields->cells.count; i++)
        commas += cell_leans_to_comma(fields->cells.items[i]);
    return commas == 0 ? INT_UNSET : commas > 0 ? DECIMAL_COMMA : DECIMAL_POINT;
}

static bool read_cells(const Fields *fields, SeriesSet *set)
{
    const TraceSource *source = set->source;
    const TableOptions *options = source->options;
    if (!fields->complete)
        return fail_at(source->error, set->origin, "a quote opens in this row and is never closed");
    size_t count = fields->cells.count;
    while (count && !*fields->cells.items[count - 1])
        count--;
    if (!trace_source_check_step(source, options->step, count, "number"))
        return false;
    int decimal = options->decimal == INT_UNSET ? shown_decimal(fields) : options->decimal;
    SeriesBuilder *samples = &series_set_add(set, "its cells", heading_read(""))->samples;
    for (size_t i = 0; i < count; i++) {
        double value = 0;
        if (!cell_read(fields->cells.items[i], (int)i, fields->dialect.separator, &decimal, &value,
                       source->error) ||
            !cell_check_load(value, source->error))
            return fail_at(source->error, set->origin, "%s", source->error->message);
        array_push(&samples->intervals, (Interval){(Time)i * options->step, value});
    }
    return true;
}

static bool read_row(TraceSource *source, TraceFile *file)
{
    Line all;
    if (!lines_take_all(source->lines, &all))
        return lines_finish(source->lines, source->error);
    SeriesSet set = {source, source->origin, NAN, .is_whole_table = true};
    Span row = find_row((Span){all.text, all.length}, &set.origin.line);
    if (!row.bytes)
        return fail_at(source->error, source->origin,
                       "a row is longer than the limit of 512 KiB, and is not the only one");
    char *text = all.text + (row.bytes - all.text);
    text[row.length] = '\0';
    Fields fields;
    fields_start(&fields, (Dialect){separator_of(sample_of(row))});
    fields_feed(&fields, text, row.length);
    bool ok = read_cells(&fields, &set) && series_set_add_up(&set, file);
    fields_free(&fields);
    series_set_free(&set);
    return ok;
}

const TraceFormat one_row_format = {
    "one row",
    recognises,
    read_row,
    .has_values = true,
    .about = {"One row of numbers", "A file that is a single row of ten or more numbers is read as "
                                    "if it were a column. It needs `step` and `unit`."},
};
