#include "sim/report/shell.h"

#include "base/text.h"

const char *shell_word(Arena *arena, const char *word)
{
    static const char plain[] =
        "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789_-./=";
    if (!word[strspn(word, plain)])
        return word;
    Text *escaped = text_in_arena(arena);
    for (const char *at = word; *at; at++)
        text_printf(escaped, *at == '\'' ? "%c\\''" : "%c", *at);
    return arena_printf(arena, "'%s'", text_string(escaped));
}
