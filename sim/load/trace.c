/* A trace is kept as its intervals, then their details if it has any, then a Trailer. */
#include "sim/load/trace.h"

#include <stdio.h>

enum { MOST_FILES = 1000, PEAK_BLOCK = 1024 };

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
} Job;

static double total_ops(const Series *series)
{
    double total = 0;
    for (size_t i = 0; i < series->count; i++)
        total += series->intervals[i].rate *
                 to_seconds(series->intervals[i].end - series_start(series, i));
    return total;
}

/* Dated files stand where their dates put them, and undated ones start with the earliest. */
static Time offset_of(const Job *job, const Recording *parts, size_t index)
{
    if (job->request->offsets.count)
        return ((const Time *)job->request->offsets.items)[index];
    if (isnan(parts[index].start_s))
        return 0;
    double earliest_s = INFINITY;
    for (size_t i = 0; i < job->count; i++)
        earliest_s = fmin(earliest_s, parts[i].start_s);
    Time offset = from_seconds(round((parts[index].start_s - earliest_s) * 1e3) / 1e3);
    if (offset > USUAL_STAGGER)
        warn_at(job->warnings, (Origin){job->paths[index], 0},
                "by its dates it starts %s after the earliest file; if the clocks or zones "
                "differ, set 'offsets'",
                duration_text(offset).text);
    return offset;
}

static double overall_read_fraction(const Recording *parts, size_t count)
{
    double reads = 0, mixed = 0;
    for (const Recording *part = parts; part < parts + count; part++) {
        if (isnan(part->facts.read_fraction))
            continue;
        Series series = draft_series(&part->draft);
        double ops = total_ops(&series);
        mixed += ops;
        reads += ops * part->facts.read_fraction;
    }
    return mixed > 0 ? reads / mixed : NAN;
}

/* Adds the parts in pairs, then the sums in pairs, so that no interval is copied often. */
static bool add_drafts(Recording *parts, size_t count, Error *error)
{
    for (size_t width = 1; width < count; width *= 2) {
        for (size_t i = 0; i + width < count; i += 2 * width) {
            Series other = draft_series(&parts[i + width].draft);
            if (!draft_merge(&parts[i].draft, &other, 0, error))
                return false;
            draft_free(&parts[i + width].draft);
        }
    }
    return true;
}

static bool delay(SeriesDraft *draft, Time offset, Error *error)
{
    if (offset == 0)
        return true;
    SeriesDraft delayed = {0};
    Series series = draft_series(draft);
    bool ok = draft_merge(&delayed, &series, offset, error);
    draft_free(draft);
    *draft = delayed;
    return ok;
}

/* Leaves the sum in the first part. */
static bool add_up(const Job *job, Recording *parts, Error *error)
{
    for (size_t i = 0; i < job->count; i++) {
        if (parts[i].facts.workload.target > 0)
            return fail_at(error, ((Origin){job->paths[i], 0}),
                           "a workload file cannot be delayed or added to other files");
        if (!delay(&parts[i].draft, offset_of(job, parts, i), error))
            return false;
    }
    TraceFacts *facts = &parts[0].facts;
    facts->read_fraction = overall_read_fraction(parts, job->count);
    if (job->count > 1)
        snprintf(facts->source, sizeof facts->source, "the sum of %zu files", job->count);
    return add_drafts(parts, job->count, error);
}

static bool check_has_load(const Job *job, const Recording *sum, Error *error)
{
    for (size_t i = 0; i < sum->draft.intervals.count; i++)
        if (sum->draft.intervals.items[i].rate > 0)
            return true;
    return sum->facts.workload.target > 0 || fail_at(error, ((Origin){job->paths[0], 0}),
                                                     "no load found: every rate is 0 or missing");
}

/* The content takes over the intervals, which may be most of the program's memory. */
static void pack(Recording *recording, Text *content)
{
    SeriesDraft *draft = &recording->draft;
    Trailer trailer = {draft->intervals.count, draft->details.count};
    TraceFacts *facts = &trailer.facts;
    memset(facts, 0, sizeof *facts); /* the digest covers padding and the rest of the text */
    memcpy(facts->source, recording->facts.source, strlen(recording->facts.source));
    memcpy(&facts->workload, &recording->facts.workload, sizeof facts->workload);
    facts->read_fraction = recording->facts.read_fraction;

    *content = (Text){(char *)draft->intervals.items, trailer.count * sizeof(Interval),
                      draft->intervals.capacity * sizeof(Interval)};
    draft->intervals.items = NULL;
    text_append(content, draft->details.items, trailer.detail_count * sizeof(Detail));
    text_append(content, &trailer, sizeof trailer);
}

static bool make_trace(void *context, Text *content, Error *error)
{
    const Job *job = context;
    Recording *parts = NEW_ARRAY(Recording, job->count);
    TableOptions options = job->request->table;
    options.placed = job->count > 1 && !job->request->offsets.count;
    bool ok = true;
    for (size_t i = 0; ok && i < job->count; i++)
        ok = recording_read(job->paths[i], &options, job->warnings, &parts[i], error);
    if (ok && (job->count > 1 || job->request->offsets.count))
        ok = add_up(job, parts, error);
    ok = ok && check_has_load(job, &parts[0], error);
    if (ok)
        pack(&parts[0], content);
    for (size_t i = 0; i < job->count; i++)
        draft_free(&parts[i].draft);
    free(parts);
    return ok;
}

static const Trailer *trailer_of(const Input *input)
{
    if (input->size < sizeof(Trailer) || (input->size - sizeof(Trailer)) % sizeof(Interval))
        return NULL;
    size_t size = input->size - sizeof(Trailer);
    const Trailer *trailer = (const Trailer *)(input->bytes + size);
    bool sound = trailer->count <= SERIES_MOST_INTERVALS &&
                 (trailer->detail_count == 0 || trailer->detail_count == trailer->count) &&
                 trailer->count * sizeof(Interval) + trailer->detail_count * sizeof(Detail) == size;
    return sound ? trailer : NULL;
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
    const Detail *details = (const Detail *)(input->bytes + trailer->count * sizeof(Interval));
    Series series = {intervals, trailer->detail_count ? details : NULL, trailer->count};
    double *peaks = ARENA_ARRAY(arena, double, series.count / PEAK_BLOCK + 1);
    for (size_t block = 0; block < series.count / PEAK_BLOCK; block++)
        peaks[block] = series_peak(&series, block * PEAK_BLOCK, (block + 1) * PEAK_BLOCK);
    return arena_copy(arena, &(Trace){series, &trailer->facts, peaks}, sizeof(Trace));
}

double trace_peak(const Trace *trace, size_t first, size_t last)
{
    size_t first_block = (first + PEAK_BLOCK - 1) / PEAK_BLOCK, last_block = last / PEAK_BLOCK;
    if (first_block >= last_block)
        return series_peak(&trace->series, first, last);
    double peak = fmax(series_peak(&trace->series, first, first_block * PEAK_BLOCK),
                       series_peak(&trace->series, last_block * PEAK_BLOCK, last));
    for (size_t block = first_block; block < last_block; block++)
        peak = fmax(peak, trace->block_peaks[block]);
    return peak;
}

static bool find_paths(Reader *reader, Job *job)
{
    const Node *files = job->request->files;
    job->count = files->kind == NODE_LIST ? files->count : 1;
    if (job->count == 0 || job->count > MOST_FILES)
        return reader_fail(reader, files, "must name from 1 to %d files", MOST_FILES);
    size_t offsets = job->request->offsets.count;
    if (offsets && offsets != job->count)
        return reader_fail(reader, files, "names %zu files, but there are %zu 'offsets'",
                           job->count, offsets);
    job->paths = ARENA_ARRAY(reader->arena, const char *, job->count);
    for (size_t i = 0; i < job->count; i++) {
        job->paths[i] =
            reader_path(reader, files->kind == NODE_LIST ? files->members[i].value : files);
        if (!job->paths[i])
            return false;
    }
    return true;
}

/* Everything that the series depends on, the bytes of the files aside. */
static void name_job(const Job *job, Text *name)
{
    const TableOptions *table = &job->request->table;
    text_add(name, "trace");
    for (size_t i = 0; i < job->count; i++) {
        text_printf(name, " %zu:%s", strlen(job->paths[i]), job->paths[i]);
        if (job->request->offsets.count)
            text_printf(name, "+%ld", (long)((const Time *)job->request->offsets.items)[i]);
    }
    if (table->column)
        text_printf(name, " column=%zu:%s", strlen(table->column), table->column);
    if (table->time_column)
        text_printf(name, " time_column=%zu:%s", strlen(table->time_column), table->time_column);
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
    Job job = {request, reader->warnings};
    if (!find_paths(reader, &job))
        return NULL;
    Text name = {0};
    name_job(&job, &name);
    const Trace *trace = NULL;
    const Input *input = inputs_make(reader->inputs, name.bytes, make_trace, &job, reader->error);
    if (input) {
        reader_identify(reader, &input->digest, sizeof input->digest);
        trace = inputs_derive(reader->inputs, name.bytes, unpack, (void *)input, reader->error);
    }
    if (!trace)
        reader_blame(reader, request->files);
    text_free(&name);
    return trace;
}
