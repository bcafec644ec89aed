#include "base/text.h"

#include "base/memory.h"
#include "base/units.h"

#include <ctype.h>
#include <errno.h>
#include <iconv.h>
#include <stdio.h>

static char *room_for(Text *text, size_t length)
{
    if (!text->bytes || text->length + length >= text->capacity)
        text->bytes = array_grow(text->bytes, &text->capacity, text->length + length + 64, 1);
    return text->bytes + text->length;
}

void text_append(Text *text, const void *bytes, size_t length)
{
    char *end = room_for(text, length);
    if (length)
        memcpy(end, bytes, length);
    end[length] = '\0';
    text->length += length;
}

void text_add(Text *text, const char *string)
{
    text_append(text, string, strlen(string));
}

void text_vprintf(Text *text, const char *format, va_list arguments)
{
    va_list again;
    va_copy(again, arguments);
    char *end = room_for(text, 0);
    size_t room = text->capacity - text->length;
    int length = vsnprintf(end, room, format, arguments);
    if (length > 0 && (size_t)length >= room)
        vsnprintf(room_for(text, (size_t)length), (size_t)length + 1, format, again);
    va_end(again);
    text->length += length > 0 ? (size_t)length : 0;
}

void text_printf(Text *text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(text, format, arguments);
    va_end(arguments);
}

void text_add_number(Text *text, double number)
{
    char digits[32];
    double read_back = 0;
    for (int precision = 15; precision <= 17; precision++) {
        snprintf(digits, sizeof digits, "%.*g", precision, number);
        if (parse_number(digits, &read_back) && read_back == number)
            break;
    }
    text_add(text, digits);
}

void text_add_json_string(Text *text, const char *string)
{
    text_add(text, "\"");
    for (const char *at = string; *at; at++) {
        if (*at == '"' || *at == '\\')
            text_printf(text, "\\%c", *at);
        else if ((unsigned char)*at < ' ')
            text_printf(text, "\\u%04x", (unsigned)*at);
        else
            text_append(text, at, 1);
    }
    text_add(text, "\"");
}

const char *text_string(const Text *text)
{
    return text->bytes ? text->bytes : "";
}

void text_clear(Text *text)
{
    text->length = 0;
    if (text->bytes)
        text->bytes[0] = '\0';
}

void text_free(Text *text)
{
    free(text->bytes);
    *text = (Text){0};
}

static size_t valid_utf8_length(const char *bytes, size_t length)
{
    iconv_t decoder = iconv_open("WCHAR_T", "UTF-8");
    char *at = (char *)bytes;
    for (bool more = true; more;) {
        char decoded[4096];
        char *out = decoded;
        size_t room = sizeof decoded;
        more = iconv(decoder, &at, &length, &out, &room) == (size_t)-1 && errno == E2BIG;
    }
    iconv_close(decoder);
    return (size_t)(at - bytes);
}

bool utf8_check(const char *bytes, size_t length, const char *file, Error *error)
{
    size_t valid = valid_utf8_length(bytes, strnlen(bytes, length));
    if (valid == length)
        return true;
    Origin origin = {file, 1};
    for (size_t i = 0; i < valid; i++)
        origin.line += bytes[i] == '\n';
    return fail_at(error, origin, "this is not UTF-8 text; save the file with the encoding UTF-8");
}

size_t utf8_prefix(const char *string, size_t most)
{
    size_t length = strnlen(string, most);
    while (length > 0 && ((unsigned char)string[length] & 0xC0U) == 0x80U)
        length--;
    return length;
}

/* Levenshtein's distance, blind to case, between the first characters of two words. */
static size_t edit_distance(const char *a, const char *b)
{
    enum { COMPARED = 64 };
    size_t rows = strnlen(a, COMPARED), columns = strnlen(b, COMPARED);
    size_t cost[COMPARED + 1] = {0};
    for (size_t j = 0; j <= columns; j++)
        cost[j] = j;
    for (size_t i = 1; i <= rows; i++) {
        size_t diagonal = cost[0]++;
        for (size_t j = 1; j <= columns; j++) {
            bool differ = tolower((unsigned char)a[i - 1]) != tolower((unsigned char)b[j - 1]);
            size_t replaced = diagonal + differ;
            size_t gapped = 1 + (cost[j] < cost[j - 1] ? cost[j] : cost[j - 1]);
            diagonal = cost[j];
            cost[j] = replaced < gapped ? replaced : gapped;
        }
    }
    return cost[columns];
}

void suggestion_offer(Suggestion *suggestion, const char *candidate)
{
    size_t distance = edit_distance(suggestion->word, candidate);
    /* A word that is a part of a longer name is more likely a shortening than a typing slip. */
    if (strlen(suggestion->word) >= 3 && strcasestr(candidate, suggestion->word))
        distance = (distance + 2) / 3;
    if (!suggestion->nearest || distance < suggestion->distance) {
        suggestion->nearest = candidate;
        suggestion->distance = distance;
    }
}
