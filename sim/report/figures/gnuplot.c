#include "sim/report/figures/gnuplot.h"

#include <ctype.h>
#include <math.h>

static const char joined_quote[] = "'.\"\\047\".'";

/* Within single quotes only the quote is special to the parser, and doubling it fails at the start
 * of a string and twice in a row, so it is joined on. The drivers still pass "]]>" and
 * "&#x" into SVG unescaped and read "\U+" as a code point, so a zero-width space splits those. */
static void add_byte(Text *script, const char *at)
{
    if (*at == '\'')
        text_add(script, joined_quote);
    else
        text_append(script, (unsigned char)*at < ' ' ? " " : at, 1);
    if (starts_with(at, "]>") || starts_with(at, "&#") || *at == '\\')
        text_add(script, "\u200B");
}

size_t gnuplot_quote(Text *script, const char *text, size_t most_characters)
{
    size_t count = utf8_characters(text), seen = 0;
    size_t head = count > most_characters ? most_characters / 2 : count;
    size_t tail = count > most_characters ? count - (most_characters - head - 1) : count;
    text_add(script, "'");
    for (const char *at = text; *at; at++) {
        seen += utf8_starts_character(*at);
        if (seen <= head || seen > tail)
            add_byte(script, at);
        else if (seen == head + 1 && utf8_starts_character(*at))
            text_add(script, "…");
    }
    text_add(script, "'");
    return count > most_characters ? most_characters : count;
}

const char *gnuplot_next_text(const char *script, Text *text)
{
    const char *at = strchr(script, '\'');
    text_clear(text);
    for (at = at ? at + 1 : ""; *at; at++) {
        if (starts_with(at, joined_quote))
            at += strlen(joined_quote) - 1;
        else if (*at == '\'')
            return at + 1;
        text_append(text, at, 1);
    }
    return NULL;
}

void gnuplot_quote_path(Text *script, const char *path)
{
    text_add(script, path[0] == '|' || path[0] == '~' ? "\"./" : "\"");
    for (const char *at = path; *at; at++) {
        bool special = (unsigned char)*at < ' ' || strchr("\"`@\\", *at);
        text_printf(script, special ? "\\%03o\".\"" : "%c", *at);
    }
    text_add(script, "\"");
}

static void add_number(Text *script, double number)
{
    if (isfinite(number))
        text_printf(script, "%.10g", number);
    else
        text_add(script, "NaN");
}

void gnuplot_set_number(Text *script, const char *name, double number)
{
    text_printf(script, "%s = ", name);
    add_number(script, number);
    text_add(script, "\n");
}

void gnuplot_set_text(Text *script, const char *name, const char *text)
{
    text_printf(script, "%s = ", name);
    gnuplot_quote(script, text, 2 * GNUPLOT_MOST_CHARACTERS);
    text_add(script, "\n");
}

/* The bytes of `text` up to the end of the last word in which it differs from `other`. */
static size_t differing_length(const char *text, const char *other)
{
    size_t end = strlen(text);
    for (size_t its = strlen(other); end && its && text[end - 1] == other[its - 1]; its--)
        end--;
    while (text[end] && (isalnum((unsigned char)text[end]) || !utf8_starts_character(text[end])))
        end++;
    return end;
}

/* Against the other text that begins most like it. Empty if the two already differ near an end. */
static void add_stem(Text *stem, const char *text, const char *const *texts, size_t count)
{
    enum { NEAR_AN_END = 6 };
    const char *likest = NULL;
    size_t most = NEAR_AN_END;
    for (size_t i = 0; i < count; i++) {
        size_t same = 0;
        while (text[same] && text[same] == texts[i][same])
            same++;
        if (same > most && text[same] != texts[i][same]) {
            most = same;
            likest = texts[i];
        }
    }
    size_t length = likest ? differing_length(text, likest) : 0;
    if (likest && length + NEAR_AN_END < strlen(text))
        text_printf(stem, "%.*s…", (int)length, text);
}

void gnuplot_set_texts(Text *script, const char *name, const char *const *texts, size_t count)
{
    size_t widest = 0;
    Text stem = {0};
    text_printf(script, "array %s[%zu]; array %s_stem[%zu]\n", name, count, name, count);
    for (size_t i = 0; i < count; i++) {
        text_clear(&stem);
        add_stem(&stem, texts[i], texts, count);
        bool cut = stem.length && utf8_characters(texts[i]) > GNUPLOT_MOST_CHARACTERS;
        text_printf(script, "%s[%zu] = ", name, i + 1);
        size_t width = gnuplot_quote(script, cut ? stem.bytes : texts[i], GNUPLOT_MOST_CHARACTERS);
        widest = width > widest ? width : widest;
        text_printf(script, "; %s_stem[%zu] = ", name, i + 1);
        gnuplot_quote(script, text_string(&stem), GNUPLOT_MOST_CHARACTERS);
        text_add(script, "\n");
    }
    text_free(&stem);
    text_printf(script, "%s_width = %zu\n", name, widest);
}

void gnuplot_set_long_texts(Text *script, const char *name, const Words *texts)
{
    text_printf(script, "array %s[%zu]\n", name, texts->count + 1);
    for (size_t i = 0; i <= texts->count; i++) {
        text_printf(script, "%s[%zu] = ", name, i + 1);
        gnuplot_quote(script, i < texts->count ? texts->items[i] : "", 100);
        text_add(script, "\n");
    }
}

void gnuplot_add_row(Text *script, const double *numbers, size_t count)
{
    for (size_t i = 0; i < count; i++) {
        add_number(script, numbers[i]);
        text_add(script, i + 1 < count ? " " : "\n");
    }
}
