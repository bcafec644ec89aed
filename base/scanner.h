/* Reads JSON where it lies, without building a tree. Values are checked and stepped over, and
 * converted only when asked for.
 *
 * After the first mistake `problem` is set, and every call does nothing and finds nothing. */
#pragma once

#include "base/text.h"

enum { SCANNER_MOST_DEPTH = 64, SCANNER_MOST_WORD_BYTES = 256 };

/* A piece of someone else's text, not terminated. Absent when zeroed. */
typedef struct {
    const char *bytes;
    size_t length;
} Span;

typedef struct {
    const char *start, *at, *end;
    const char *problem;
    bool entered;                       /* nothing has been read since an opening bracket */
    char word[SCANNER_MOST_WORD_BYTES]; /* the last key or string read, cut short if need be */
} Scanner;

static inline Span span_of(const Text *text)
{
    return (Span){text->bytes, text->length};
}

static inline bool span_equal(Span a, Span b)
{
    return a.length == b.length && (a.length == 0 || memcmp(a.bytes, b.bytes, a.length) == 0);
}

/* Without a byte-order mark, and without white space at either end. */
Span span_trimmed(Span span);

/* Takes the first line off `rest`, and returns it without its newline. */
Span span_take_line(Span *rest);

/* Adds someone else's bytes to a message, with '?' for those that are not text. */
void span_add_printable(Span span, Text *message);

void scanner_start(Scanner *scanner, Span json);

/* Notes a mistake, such as "expected a number", and returns false. */
bool scanner_refuse(Scanner *scanner, const char *problem);

static inline bool is_json_space(char character)
{
    return character == ' ' || character == '\t' || character == '\r' || character == '\n';
}

/* The first character of the next value, or NUL. */
static inline char scanner_peek(Scanner *scanner)
{
    if (scanner->problem)
        return '\0';
    for (const char *at = scanner->at; at < scanner->end; scanner->at = ++at)
        if (!is_json_space(*at))
            return *at;
    return '\0';
}

/* Steps into an array ('[') or an object ('{'). */
bool scanner_enter(Scanner *scanner, char bracket);

/* Each moves to the next value, or steps out and returns false. A member's key is in `word`. */
bool scanner_next_item(Scanner *scanner);
bool scanner_next_member(Scanner *scanner);

/* Each reads one value. Python's NaN and Infinity count as numbers. */
double scanner_number(Scanner *scanner);
bool scanner_boolean(Scanner *scanner);
const char *scanner_string(Scanner *scanner);
Span scanner_skip(Scanner *scanner);
Span scanner_skip_object(Scanner *scanner);

/* Steps over a null, if that is the next value. */
bool scanner_null(Scanner *scanner);

/* Whether all the text was read without a mistake. If not, the error gives the column. */
bool scanner_finish(Scanner *scanner, Error *error);
