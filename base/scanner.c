#include "base/scanner.h"

#include "base/units.h"

#include <jansson.h>

Span span_trimmed(Span span)
{
    static const Span mark = {"\xEF\xBB\xBF", 3};
    if (span.length >= mark.length && span_equal((Span){span.bytes, mark.length}, mark))
        span = (Span){span.bytes + mark.length, span.length - mark.length};
    while (span.length > 0 && is_json_space(span.bytes[0]))
        span = (Span){span.bytes + 1, span.length - 1};
    while (span.length > 0 && is_json_space(span.bytes[span.length - 1]))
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

void scanner_start(Scanner *scanner, Span json)
{
    scanner->start = scanner->at = json.bytes ? json.bytes : "";
    scanner->end = scanner->start + json.length;
    scanner->problem = NULL;
    scanner->entered = false;
    scanner->word[0] = '\0';
}

bool scanner_refuse(Scanner *scanner, const char *problem)
{
    if (!scanner->problem)
        scanner->problem = problem;
    return false;
}

static bool take(Scanner *scanner, char character)
{
    bool found = scanner->at < scanner->end && *scanner->at == character;
    scanner->at += found;
    return found;
}

static bool take_token(Scanner *scanner, char character)
{
    return scanner_peek(scanner) == character && take(scanner, character);
}

static bool take_literal(Scanner *scanner, const char *literal)
{
    while (*literal && take(scanner, *literal))
        literal++;
    return !*literal || scanner_refuse(scanner, "expected a JSON value");
}

/* Digits and names make up most of a line, so they are looked at eight bytes at a time. */
#define IN_EACH_BYTE(value) ((value)*UINT64_C(0x0101010101010101))

static uint64_t eight_bytes(const char *at)
{
    uint64_t bytes = 0;
    memcpy(&bytes, at, sizeof bytes);
    return bytes;
}

static bool all_digits(uint64_t bytes)
{
    bytes ^= IN_EACH_BYTE('0'); /* a digit is now 0 to 9, and stays below 16 with 6 added */
    return ((bytes | (bytes + IN_EACH_BYTE(6))) & IN_EACH_BYTE(0xF0)) == 0;
}

/* Printable ASCII other than a quote or a backslash: each term sets the top bit of any other. */
static bool all_plain(uint64_t bytes)
{
    return ((bytes | (bytes - IN_EACH_BYTE(' ')) | ((bytes ^ IN_EACH_BYTE('"')) - IN_EACH_BYTE(1)) |
             ((bytes ^ IN_EACH_BYTE('\\')) - IN_EACH_BYTE(1))) &
            IN_EACH_BYTE(0x80)) == 0;
}

static bool take_digits(Scanner *scanner)
{
    const char *first = scanner->at, *at = first;
    while (scanner->end - at >= 8 && all_digits(eight_bytes(at)))
        at += 8;
    while (at < scanner->end && *at >= '0' && *at <= '9')
        at++;
    scanner->at = at;
    return at > first || scanner_refuse(scanner, "expected a number");
}

static bool take_number(Scanner *scanner)
{
    if (scanner_peek(scanner) == 'N')
        return take_literal(scanner, "NaN");
    if (scanner->problem)
        return false;
    take(scanner, '-');
    if (take(scanner, 'I'))
        return take_literal(scanner, "nfinity");
    if ((!take(scanner, '0') && !take_digits(scanner)) ||
        (take(scanner, '.') && !take_digits(scanner)))
        return false;
    if (!take(scanner, 'e') && !take(scanner, 'E'))
        return true;
    if (!take(scanner, '+'))
        take(scanner, '-');
    return take_digits(scanner);
}

double scanner_number(Scanner *scanner)
{
    scanner_peek(scanner);
    const char *first = scanner->at, *end = NULL;
    return take_number(scanner) ? scan_number(first, &end) : NAN;
}

bool scanner_boolean(Scanner *scanner)
{
    char first = scanner_peek(scanner);
    if (first != 't' && first != 'f')
        return scanner_refuse(scanner, "expected true or false");
    return take_literal(scanner, first == 't' ? "true" : "false") && first == 't';
}

bool scanner_null(Scanner *scanner)
{
    return scanner_peek(scanner) == 'n' && take_literal(scanner, "null");
}

static void keep_word(Scanner *scanner, const char *text, size_t length)
{
    if (length >= sizeof scanner->word)
        length = utf8_prefix(text, sizeof scanner->word - 1);
    memcpy(scanner->word, text, length);
    scanner->word[length] = '\0';
}

/* A string with escapes or with characters beyond ASCII is left to jansson. */
static void decode_string(Scanner *scanner, const char *quote)
{
    while (scanner->at < scanner->end && *scanner->at && *scanner->at != '"')
        scanner->at += *scanner->at == '\\' && scanner->at + 1 < scanner->end ? 2 : 1;
    json_t *string = NULL;
    if (take(scanner, '"'))
        string = json_loadb(quote, (size_t)(scanner->at - quote), JSON_DECODE_ANY, NULL);
    if (string)
        keep_word(scanner, json_string_value(string), json_string_length(string));
    else
        scanner_refuse(scanner, "expected a whole string in UTF-8");
    json_decref(string);
}

const char *scanner_string(Scanner *scanner)
{
    scanner->word[0] = '\0';
    if (!take_token(scanner, '"')) {
        scanner_refuse(scanner, "expected a name in double quotes");
        return scanner->word;
    }
    const char *first = scanner->at, *at = first;
    while (scanner->end - at >= 8 && all_plain(eight_bytes(at)))
        at += 8;
    while (at < scanner->end && (signed char)*at >= ' ' && *at != '"' && *at != '\\')
        at++;
    scanner->at = at;
    if (take(scanner, '"'))
        keep_word(scanner, first, (size_t)(at - first));
    else
        decode_string(scanner, first - 1);
    return scanner->word;
}

bool scanner_enter(Scanner *scanner, char bracket)
{
    scanner->entered = take_token(scanner, bracket);
    return scanner->entered || scanner_refuse(scanner, bracket == '[' ? "expected a JSON array"
                                                                      : "expected a JSON object");
}

static bool next(Scanner *scanner, char closer, const char *problem)
{
    bool first = scanner->entered;
    scanner->entered = false;
    if (scanner->problem || take_token(scanner, closer))
        return false;
    return first || take_token(scanner, ',') || scanner_refuse(scanner, problem);
}

bool scanner_next_item(Scanner *scanner)
{
    return next(scanner, ']', "expected ',' or ']'");
}

bool scanner_next_member(Scanner *scanner)
{
    if (!next(scanner, '}', "expected ',' or '}'"))
        return false;
    scanner_string(scanner);
    return take_token(scanner, ':') || scanner_refuse(scanner, "expected ':'");
}

static void skip_value(Scanner *scanner, int depth)
{
    char first = scanner_peek(scanner);
    if (depth > SCANNER_MOST_DEPTH) {
        scanner_refuse(scanner, "nested deeper than the limit of 64 levels");
    } else if (first == '{' || first == '[') {
        scanner_enter(scanner, first);
        while (first == '{' ? scanner_next_member(scanner) : scanner_next_item(scanner))
            skip_value(scanner, depth + 1);
    } else if (first == '"') {
        scanner_string(scanner);
    } else if (first == 't' || first == 'f') {
        scanner_boolean(scanner);
    } else if (!scanner_null(scanner)) {
        take_number(scanner);
    }
}

Span scanner_skip(Scanner *scanner)
{
    scanner_peek(scanner);
    const char *first = scanner->at;
    skip_value(scanner, 0);
    return scanner->problem ? (Span){0} : (Span){first, (size_t)(scanner->at - first)};
}

Span scanner_skip_object(Scanner *scanner)
{
    if (scanner_peek(scanner) != '{')
        scanner_refuse(scanner, "expected a JSON object");
    return scanner_skip(scanner);
}

bool scanner_finish(Scanner *scanner, Error *error)
{
    scanner_peek(scanner);
    if (scanner->at < scanner->end)
        scanner_refuse(scanner, "expected the end of the line");
    return !scanner->problem ||
           fail(error, "%s at column %td", scanner->problem, scanner->at - scanner->start + 1);
}
