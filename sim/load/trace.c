/* A trace is kept as its intervals, then their details if it has any, then a Trailer. */
#include "sim/load/trace.h"

#include <stdio.h>

enum { BLOCK_INTERVALS = 1024 };

/* Clients of one experiment start within moments of one another. */
static const Time USUAL_STAGGER = HOUR / 4;

typedef struct {
    size_t count, detail_count;
    TraceFacts facts;
} Trailer;

typedef struct {
    const TraceRequest *request;
    const Warnings *warnings;
    const char **paths;
    size_t count;
} TraceFiles;

/* Dated files stand where their dates put them, and undated ones start with the earliest. */
static Time offset_of(const TraceFiles *files, const TraceFile *parts, size_t index)
{
    if (files->request->offsets.count)
        return ((const Time *)files->request->offsets.items)[index];
    if (isnan(parts[index].start_s))
        return 0;
    double earliest_s = INFINITY;
    for (size_t i = 0; i < files->count; i++)
        earliest_s = fmin(earliest_s, parts[i].start_s);
    Time offset = from_seconds(round((parts[index].start_s - earliest_s) * 1e3) / 1e3);
    if (offset > USUAL_STAGGER)
        warn_at(files->warnings, (Origin){files->paths[index], 0},
                "by its dates it starts %s after the earliest file; if the clocks or zones "
                "differ, set 'offsets'",
                duration_text(offset).text);
    return offset;
}

static double overall_read_fraction(const TraceFile *parts, size_t count)
{
    double reads = 0, mixed = 0;
    for (const TraceFile *part = parts; part < parts + count; part++) {
        if (isnan(part->facts.read_fraction))
            continue;
        Series series = builder_series(&part->builder);
        SeriesTotals totals = {0};
        series_total(&series, 0, TIME_NEVER, &totals);
        mixed += (double)totals.ops;
        reads += (double)totals.ops * part->facts.read_fraction;
    }
    return mixed > 0 ? reads / mixed : NAN;
}

/* Leaves the sum in the first part. */
static bool add_up(const TraceFiles *files, TraceFile *parts, Error *error)
{
    for (size_t i = 0; i < files->count; i++)
        if (parts[i].facts.workload.target > 0)
            return fail_at(error, ((Origin){files->paths[i], 0}),
                           "a workload file cannot be delayed or added to other files");
    TraceFacts *facts = &parts[0].facts;
    facts->read_fraction = overall_read_fraction(parts, files->count);
    if (files->count > 1)
        snprintf(facts->source, sizeof facts->source, "the sum of %zu files", files->count);
    Addend addends[TRACE_MOST_FILES];
    for (size_t i = 0; i < files->count; i++) {
        addends[i] = (Addend){parts[i].builder, offset_of(files, parts, i)};
        parts[i].builder = (SeriesBuilder){0};
    }
    return series_add_up(addends, files->count, &parts[0].builder, error);
}

static bool check_has_load(const TraceFiles *files, const TraceFile *sum, Error *error)
{
    for (size_t i = 0; i < sum->builder.intervals.count; i++)
        if (sum->builder.intervals.items[i].rate > 0)
            return true;
    return sum->facts.workload.target > 0 || fail_at(error, ((Origin){files->paths[0], 0}),
                                                     "no load found: every rate is 0 or missing");
}

/* The content takes over the intervals, which may be most of the program's memory. */
static void pack(TraceFile *file, Text *content)
{
    SeriesBuilder *builder = &file->builder;
    Trailer trailer = {builder->intervals.count, builder->details.count};
    TraceFacts *facts = &trailer.facts;
    memset(facts, 0, sizeof *facts); /* the digest covers padding and the rest of the text */
    memcpy(facts->source, file->facts.source, strlen(file->facts.source));
    memcpy(&facts->workload, &file->facts.workload, sizeof facts->workload);
    facts->read_fraction = file->facts.read_fraction;

    *content = (Text){(char *)builder->intervals.items, trailer.count * sizeof(Interval),
                      builder->intervals.capacity * sizeof(Interval)};
    builder->intervals.items = NULL;
    text_append(content, builder->details.items, trailer.detail_count * sizeof(IntervalDetail));
    text_append(content, &trailer, sizeof trailer);
}

static bool make_trace(void *context, Text *content, Error *error)
{
    const TraceFiles *files = context;
    TraceFile *parts = NEW_ARRAY(TraceFile, files->count);
    TableOptions options = files->request->table;
    options.placed = files->count > 1 && !files->request->offsets.count;
    bool ok = true;
    for (size_t i = 0; ok && i < files->count; i++)
        ok = trace_file_read(files->paths[i], &options, files->warnings, &parts[i], error);
    if (ok && (files->count > 1 || files->request->offsets.count))
        ok = add_up(files, parts, error);
    ok = ok && check_has_load(files, &parts[0], error);
    if (ok)
        pack(&parts[0], content);
    for (size_t i = 0; i < files->count; i++)
        builder_free(&parts[i].builder);
    free(parts);
    return ok;
}

static const Trailer *trailer_of(const Input *input)
{
    if (input->size < sizeof(Trailer) || (input->size - sizeof(Trailer)) % sizeof(Interval))
        return NULL;
    size_t size = input->size - sizeof(Trailer);
    const Trailer *trailer = (const Trailer *)(input->bytes + size);
    bool sound =
        trailer->count <= SERIES_MOST_INTERVALS &&
        (trailer->detail_count == 0 || trailer->detail_count == trailer->count) &&
        trailer->count * sizeof(Interval) + trailer->detail_count * sizeof(IntervalDetail) == size;
    return sound ? trailer : NULL;
}

static Time block_start(const Series *series, size_t block)
{
    return series_start(series, block * BLOCK_INTERVALS);
}

static void *unpack(void *context, Arena *arena, Error *error)
{
    const Input *input = context;
    const Trailer *trailer = trailer_of(input);
    if (!trailer) {
        error_set(error, (Origin){0}, "the stored series is damaged or from another version");
        return NULL;
    }
    const Interval *intervals = (const Interval *)input->bytes;
    const IntervalDetail *details =
        (const IntervalDetail *)(input->bytes + trailer->count * sizeof(Interval));
    Series series = {intervals, trailer->detail_count ? details : NULL, trailer->count};
    SeriesTotals *blocks = ARENA_ARRAY(arena, SeriesTotals, series.count / BLOCK_INTERVALS + 1);
    for (size_t i = 0; i < series.count / BLOCK_INTERVALS; i++)
        series_total(&series, block_start(&series, i), block_start(&series, i + 1), &blocks[i]);
    return arena_copy(arena, &(Trace){series, &trailer->facts, blocks}, sizeof(Trace));
}

void trace_total(const Trace *trace, Time from, Time to, SeriesTotals *totals)
{
    const Series *series = &trace->series;
    size_t first = series_find(series, from, 0) / BLOCK_INTERVALS + 1;
    size_t last = series_find(series, to, 0) / BLOCK_INTERVALS;
    if (first >= last) {
        series_total(series, from, to, totals);
        return;
    }
    series_total(series, from, block_start(series, first), totals);
    for (const SeriesTotals *block = &trace->blocks[first]; block < &trace->blocks[last]; block++)
        *totals = (SeriesTotals){fmax(totals->peak, block->peak),
                                 fmax(totals->most_rate, block->most_rate),
                                 totals->ops + block->ops, totals->mixed_ops + block->mixed_ops,
                                 totals->read_ops + block->read_ops};
    series_total(series, block_start(series, last), to, totals);
}

static bool find_paths(Reader *reader, TraceFiles *files)
{
    const Node *node = files->request->files;
    files->count = node->kind == NODE_LIST ? node->count : 1;
    if (files->count == 0 || files->count > TRACE_MOST_FILES)
        return reader_fail(reader, node, "must name from 1 to %d files", TRACE_MOST_FILES);
    size_t offsets = files->request->offsets.count;
    if (offsets && offsets != files->count)
        return reader_fail(reader, node, "names %zu files, but there are %zu 'offsets'",
                           files->count, offsets);
    files->paths = ARENA_ARRAY(reader->arena, const char *, files->count);
    for (size_t i = 0; i < files->count; i++) {
        files->paths[i] =
            reader_path(reader, node->kind == NODE_LIST ? node->members[i].value : node);
        if (!files->paths[i])
            return false;
    }
    return true;
}

/* Everything that the series depends on, the bytes of the files aside. */
static void name_trace(const TraceFiles *files, Text *name)
{
    const TableOptions *table = &files->request->table;
    text_add(name, "trace");
    for (size_t i = 0; i < files->count; i++) {
        text_printf(name, " %zu:%s", strlen(files->paths[i]), files->paths[i]);
        if (files->request->offsets.count)
            text_printf(name, "+%ld", (long)((const Time *)files->request->offsets.items)[i]);
    }
    if (table->column)
        text_printf(name, " column=%zu:%s", strlen(table->column), table->column);
    if (table->time_column)
        text_printf(name, " time_column=%zu:%s", strlen(table->time_column), table->time_column);
    if (table->series)
        text_printf(name, " series=%zu:%s", strlen(table->series), table->series);
    if (table->step != TIME_UNSET)
        text_printf(name, " step=%ld", (long)table->step);
    if (table->unit != INT_UNSET)
        text_printf(name, " unit=%d", table->unit);
    else if (table->rescaled)
        text_add(name, " rescaled");
    if (table->date_order != INT_UNSET)
        text_printf(name, " date_order=%d", table->date_order);
    if (table->decimal != INT_UNSET)
        text_printf(name, " decimal=%d", table->decimal);
    if (table->duplicates != INT_UNSET)
        text_printf(name, " duplicates=%d", table->duplicates);
}

const Trace *trace_read(Reader *reader, const TraceRequest *request)
{
    TraceFiles files = {request, reader->warnings};
    if (!find_paths(reader, &files))
        return NULL;
    Text name = {0};
    name_trace(&files, &name);
    const Trace *trace = NULL;
    const Input *input = inputs_make(reader->inputs, name.bytes, make_trace, &files, reader->error);
    if (input) {
        reader_identify(reader, &input->digest, sizeof input->digest);
        trace = inputs_derive(reader->inputs, name.bytes, unpack, (void *)input, reader->error);
    }
    if (!trace)
        reader_blame(reader, request->files);
    text_free(&name);
    return trace;
}
