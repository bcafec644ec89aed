#include "models/protocol/cursor.h"

#include "base/units.h"

#include <jansson.h>

static bool is_space(char character)
{
    return character == ' ' || character == '\t' || character == '\r' || character == '\n';
}

Span span_trimmed(Span span)
{
    static const Span mark = {"\xEF\xBB\xBF", 3};
    if (span.length >= mark.length && span_equal((Span){span.bytes, mark.length}, mark))
        span = (Span){span.bytes + mark.length, span.length - mark.length};
    while (span.length > 0 && is_space(span.bytes[0]))
        span = (Span){span.bytes + 1, span.length - 1};
    while (span.length > 0 && is_space(span.bytes[span.length - 1]))
        span.length--;
    return span;
}

Span span_take_line(Span *rest)
{
    const char *newline = memchr(rest->bytes, '\n', rest->length);
    Span line = {rest->bytes, newline ? (size_t)(newline - rest->bytes) : rest->length};
    size_t taken = line.length + (newline != NULL);
    *rest = (Span){rest->bytes + taken, rest->length - taken};
    return line;
}

void span_add_printable(Span span, Text *message)
{
    bool is_utf8 = utf8_check(span.bytes, span.length, NULL, &(Error){0});
    for (size_t i = 0; i < span.length; i++) {
        unsigned char byte = (unsigned char)span.bytes[i];
        bool printable = byte >= 0x80 ? is_utf8 : byte >= ' ' || byte == '\n' || byte == '\t';
        text_append(message, printable ? &span.bytes[i] : "?", 1);
    }
}

void cursor_start(Cursor *cursor, Span json)
{
    cursor->start = cursor->at = json.bytes ? json.bytes : "";
    cursor->end = cursor->start + json.length;
    cursor->problem = NULL;
    cursor->entered = false;
    cursor->word[0] = '\0';
}

bool cursor_refuse(Cursor *cursor, const char *problem)
{
    if (!cursor->problem)
        cursor->problem = problem;
    return false;
}

char cursor_peek(Cursor *cursor)
{
    if (cursor->problem)
        return '\0';
    for (; cursor->at < cursor->end; cursor->at++)
        if (!is_space(*cursor->at))
            return *cursor->at;
    return '\0';
}

static bool take(Cursor *cursor, char character)
{
    bool found = cursor->at < cursor->end && *cursor->at == character;
    cursor->at += found;
    return found;
}

static bool take_token(Cursor *cursor, char character)
{
    return cursor_peek(cursor) == character && take(cursor, character);
}

static bool take_literal(Cursor *cursor, const char *literal)
{
    while (*literal && take(cursor, *literal))
        literal++;
    return !*literal || cursor_refuse(cursor, "expected a JSON value");
}

static bool take_digits(Cursor *cursor)
{
    const char *first = cursor->at, *at = first;
    while (at < cursor->end && *at >= '0' && *at <= '9')
        at++;
    cursor->at = at;
    return at > first || cursor_refuse(cursor, "expected a number");
}

static bool take_number(Cursor *cursor)
{
    if (cursor_peek(cursor) == 'N')
        return take_literal(cursor, "NaN");
    if (cursor->problem)
        return false;
    take(cursor, '-');
    if (take(cursor, 'I'))
        return take_literal(cursor, "nfinity");
    if ((!take(cursor, '0') && !take_digits(cursor)) || (take(cursor, '.') && !take_digits(cursor)))
        return false;
    if (!take(cursor, 'e') && !take(cursor, 'E'))
        return true;
    if (!take(cursor, '+'))
        take(cursor, '-');
    return take_digits(cursor);
}

double cursor_number(Cursor *cursor)
{
    cursor_peek(cursor);
    const char *first = cursor->at, *end = NULL;
    return take_number(cursor) ? scan_number(first, &end) : NAN;
}

bool cursor_boolean(Cursor *cursor)
{
    char first = cursor_peek(cursor);
    if (first != 't' && first != 'f')
        return cursor_refuse(cursor, "expected true or false");
    return take_literal(cursor, first == 't' ? "true" : "false") && first == 't';
}

bool cursor_null(Cursor *cursor)
{
    return cursor_peek(cursor) == 'n' && take_literal(cursor, "null");
}

static void keep_word(Cursor *cursor, const char *text, size_t length)
{
    if (length >= sizeof cursor->word)
        length = utf8_prefix(text, sizeof cursor->word - 1);
    memcpy(cursor->word, text, length);
    cursor->word[length] = '\0';
}

/* A string with escapes or with characters beyond ASCII is left to jansson. */
static void decode_string(Cursor *cursor, const char *quote)
{
    while (cursor->at < cursor->end && *cursor->at && *cursor->at != '"')
        cursor->at += *cursor->at == '\\' && cursor->at + 1 < cursor->end ? 2 : 1;
    json_t *string = NULL;
    if (take(cursor, '"'))
        string = json_loadb(quote, (size_t)(cursor->at - quote), JSON_DECODE_ANY, NULL);
    if (string)
        keep_word(cursor, json_string_value(string), json_string_length(string));
    else
        cursor_refuse(cursor, "expected a whole string in UTF-8");
    json_decref(string);
}

const char *cursor_string(Cursor *cursor)
{
    cursor->word[0] = '\0';
    if (!take_token(cursor, '"')) {
        cursor_refuse(cursor, "expected a name in double quotes");
        return cursor->word;
    }
    const char *first = cursor->at, *at = first;
    while (at < cursor->end && (signed char)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    cursor->at = at;
    if (take(cursor, '"'))
        keep_word(cursor, first, (size_t)(at - first));
    else
        decode_string(cursor, first - 1);
    return cursor->word;
}

bool cursor_enter(Cursor *cursor, char bracket)
{
    cursor->entered = take_token(cursor, bracket);
    return cursor->entered || cursor_refuse(cursor, bracket == '[' ? "expected a JSON array"
                                                                   : "expected a JSON object");
}

static bool next(Cursor *cursor, char closer, const char *problem)
{
    bool first = cursor->entered;
    cursor->entered = false;
    if (cursor->problem || take_token(cursor, closer))
        return false;
    return first || take_token(cursor, ',') || cursor_refuse(cursor, problem);
}

bool cursor_next_item(Cursor *cursor)
{
    return next(cursor, ']', "expected ',' or ']'");
}

bool cursor_next_member(Cursor *cursor)
{
    if (!next(cursor, '}', "expected ',' or '}'"))
        return false;
    cursor_string(cursor);
    return take_token(cursor, ':') || cursor_refuse(cursor, "expected ':'");
}

static void skip_value(Cursor *cursor, int depth)
{
    char first = cursor_peek(cursor);
    if (depth > CURSOR_MOST_DEPTH) {
        cursor_refuse(cursor, "nested deeper than the limit of 64 levels");
    } else if (first == '{' || first == '[') {
        cursor_enter(cursor, first);
        while (first == '{' ? cursor_next_member(cursor) : cursor_next_item(cursor))
            skip_value(cursor, depth + 1);
    } else if (first == '"') {
        cursor_string(cursor);
    } else if (first == 't' || first == 'f') {
        cursor_boolean(cursor);
    } else if (!cursor_null(cursor)) {
        take_number(cursor);
    }
}

Span cursor_skip(Cursor *cursor)
{
    cursor_peek(cursor);
    const char *first = cursor->at;
    skip_value(cursor, 0);
    return cursor->problem ? (Span){0} : (Span){first, (size_t)(cursor->at - first)};
}

Span cursor_skip_object(Cursor *cursor)
{
    if (cursor_peek(cursor) != '{')
        cursor_refuse(cursor, "expected a JSON object");
    return cursor_skip(cursor);
}

bool cursor_finish(Cursor *cursor, Error *error)
{
    cursor_peek(cursor);
    if (cursor->at < cursor->end)
        cursor_refuse(cursor, "expected the end of the line");
    return !cursor->problem ||
           fail(error, "%s at column %td", cursor->problem, cursor->at - cursor->start + 1);
}
