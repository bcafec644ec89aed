/* Access logs of Apache and nginx: ... [02/Mar/2026:14:05:09 +0100] "GET /item HTTP/1.1" ... */
#include "sim/load/date.h"
#include "sim/load/request_counts.h"
#include "sim/load/scan.h"

extern const TraceFormat ycsb_log_format;

enum { STAMP_BYTES = 48, MODEL_LINES = 100 }; /* the first lines show what a whole one is like */

/* The latest, since most lines have the stamp of the line above. */
typedef struct {
    char text[STAMP_BYTES];
    size_t length;
    Time time;
} Stamp;

static bool read_stamp(const char *text, size_t length, Stamp *stamp)
{
    if (length == stamp->length && memcmp(text, stamp->text, length) == 0)
        return true;
    Stamp read = {.length = length};
    memcpy(read.text, text, length);
    if ((read.time = parse_instant(read.text)) == TIME_UNSET)
        return false;
    *stamp = read;
    return true;
}

/* Where the text goes on after its first stamp, or NULL. */
static const char *find_stamp(const char *text, Stamp *stamp)
{
    while ((text = strchr(text, '['))) {
        text++;
        if (!is_digit(text[0]) || !is_digit(text[1]) || text[2] != '/' || !is_letter(text[3]))
            continue;
        const char *end = memchr(text, ']', strnlen(text, STAMP_BYTES));
        if (end && read_stamp(text, (size_t)(end - text), stamp))
            return end + 1;
    }
    return NULL;
}

static RequestKind kind_after(const char *rest)
{
    const char *quote = strchr(rest, '"');
    return quote ? method_kind(quote + 1) : REQUEST_NONE;
}

/* The fields that follow the stamp, or -1 if a quote is left open. */
static long count_fields(const char *rest)
{
    long fields = 0;
    bool quoted = false;
    for (; *rest; rest++) {
        fields += !quoted && rest[0] == ' ' && rest[1] > ' ';
        quoted ^= *rest == '"';
        rest += rest[0] == '\\' && rest[1];
    }
    return quoted ? -1 : fields;
}

static bool is_cut(Line line, const char *rest, long fewest_fields)
{
    if (!rest)
        return !line.has_end;
    long fields = count_fields(rest);
    return fields < 1 || (!line.has_end && fields < fewest_fields);
}

static bool read_requests(TraceSource *source, void *context, RequestCounts *counts,
                          TraceFile *file)
{
    Stamp stamp = {0};
    Origin first_unstamped = {0};
    long stamped = 0, unstamped = 0, fewest_fields = 0;
    Line line;
    while (lines_next(source->lines, &line)) {
        const char *rest = find_stamp(line.text, &stamp);
        if (!rest && !*after_spaces(line.text))
            continue;
        if (line.is_last && is_cut(line, rest, fewest_fields)) {
            requests_warn_cut(source);
        } else if (rest) {
            if (stamped < MODEL_LINES && (stamped++ == 0 || count_fields(rest) < fewest_fields))
                fewest_fields = count_fields(rest);
            if (!request_counts_add(counts, stamp.time, 1, kind_after(rest)))
                return false;
        } else if (unstamped++ == 0) {
            first_unstamped = lines_origin(source->lines);
        }
    }
    if (unstamped)
        warn_at(source->warnings, first_unstamped,
                "left out %ld line%s without a time stamp, of which this is the first", unstamped,
                unstamped > 1 ? "s" : "");
    return lines_finish(source->lines, source->error);
}

/* Requests can hold any text, so a file that starts with one is a log whatever follows. */
static bool recognises(TraceSource *source)
{
    Stamp stamp = {0};
    const char *head = source->head.text;
    for (const char *at = head; (at = find_stamp(at, &stamp));)
        if (take_text(&at, " \"") && (is_letter(*at) || *at == '-'))
            return !memchr(head, '\n', (size_t)(at - head)) || !ycsb_log_format.recognises(source);
    return false;
}

static bool read_log(TraceSource *source, TraceFile *file)
{
    return request_counts_read(source, read_requests, NULL, file) &&
           requests_check_found(source, file);
}

const TraceFormat access_log_format = {
    "an access log",
    recognises,
    read_log,
    .about = {"Access log",
              "A log of Apache or nginx is recognised by a stamp and a request, as in "
              "`[02/Mar/2026:14:05:09 +0100] \"GET`, among any other fields. Each line is a "
              "request, and its method gives the share of reads. Lines without a stamp are left "
              "out with a warning. Access logs written as JSON are not read."},
};
