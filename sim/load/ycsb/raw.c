#include "sim/load/scan.h"
#include "sim/load/ycsb/readers.h"

static const int64_t US_PER_S = 1000000;

/* YCSB counts milliseconds from 1970, and go-ycsb microseconds. */
static const int64_t FIRST_MS = 100000000000, FIRST_US = 100000000000000;

bool raw_match(const char *line, RawRow *row)
{
    size_t length = group_name_length(line);
    const char *at = line + length;
    int64_t stamp = 0;
    if (length == 0 || !take_character(&at, ',') || !take_whole(&at, &stamp) || stamp < FIRST_MS ||
        !take_character(&at, ','))
        return false;
    *row = (RawRow){request_kind(line, length), stamp < FIRST_US ? stamp * 1000 : stamp};
    return true;
}

bool raw_take(RawReader *reader, RawRow row, Error *error)
{
    if (row.kind != REQUEST_READ && row.kind != REQUEST_WRITE)
        return true;
    reader->all.of[row.kind]++;
    if (reader->earliest_us == 0 || row.time_us < reader->earliest_us)
        reader->earliest_us = row.time_us;
    if (row.time_us > reader->latest_us)
        reader->latest_us = row.time_us;
    return reader->latest_us - reader->earliest_us <= RAW_MOST_DAYS * DAY / MICROSECOND ||
           fail(error, "with this row, raw measurements span more than the limit of %d days",
                RAW_MOST_DAYS);
}

static void count_rows(const RawReader *reader, Lines *lines, Requests *seconds)
{
    Line line;
    RawRow row;
    while (lines_next(lines, &line)) {
        if (!raw_match(line.text, &row))
            continue;
        /* A read-modify-write is stamped just after its write, which may be the last. */
        int64_t time_us = time_min(time_max(row.time_us, reader->earliest_us), reader->latest_us);
        seconds[(time_us - reader->earliest_us) / US_PER_S].of[row.kind]++;
    }
}

/* A read-modify-write may be stamped in a later second than its requests, and take away more than
 * that second holds. The excess belongs to the seconds before. */
static void set_rates(const Requests *seconds, Interval *intervals, size_t count)
{
    double owed = 0;
    for (size_t i = count; i-- > 0;) {
        const double *of = seconds[i].of;
        double operations =
            of[REQUEST_READ] + of[REQUEST_WRITE] - of[REQUEST_READ_MODIFY_WRITE] - owed;
        owed = fmax(0, -operations);
        intervals[i].rate = fmax(0, operations);
    }
}

bool raw_count(const RawReader *reader, Lines *lines, SeriesBuilder *builder, Error *error)
{
    if (!lines_rewind(lines))
        return fail_at(error, ((Origin){lines_origin(lines).file, 0}),
                       "raw measurements are read twice, so they must be in a file, not a pipe");
    size_t count = (size_t)((reader->latest_us - reader->earliest_us) / US_PER_S) + 1;
    Requests *seconds = NEW_ARRAY(Requests, count);
    count_rows(reader, lines, seconds);
    bool ok = lines_finish(lines, error);
    for (size_t i = 0; ok && i < count; i++) {
        IntervalDetail detail = {requests_read_fraction(seconds[i]), i > 0 && i + 1 == count};
        ok = builder_add(builder, SECOND, 0, detail, error);
    }
    if (ok)
        set_rates(seconds, builder->intervals.items, count);
    free(seconds);
    return ok;
}
