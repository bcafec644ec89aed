/* Taking apart the lists and class names that Hadoop's settings are written in. */
#pragma once

#include "base/names.h"
#include "base/settings.h"

/* A copy without the white space at either end. */
char *word_trimmed(Arena *arena, const char *text, size_t length);

/* The trimmed item up to the next separator, moving `*cursor` past it. NULL after the last. */
char *word_next(Arena *arena, const char **cursor, char separator);

/* What follows the last dot. */
const char *word_last_component(const char *name);

/* The position of `word` in a list that ends in NULL, whatever its case, or -1. */
int word_position(const char *const *words, const char *word);

/* The shortest decimal that reads back as this float: 0.3, not 0.300000012. */
double word_float_as_written(float number);

/* A file's text, after any byte-order mark. */
static inline const char *word_file_text(const Input *file)
{
    return file->bytes + utf8_mark_length(file->bytes);
}

/* An empty set that is freed with the arena. */
Names *word_set(Arena *arena);

/* The members of nested maps as a List of Member, with their keys joined by dots: `--set` and
 * sweeps nest what Hadoop writes as one name. A map for which `is_whole` holds is kept as a value.
 * `is_whole` may be NULL. */
List word_flatten(Arena *arena, const Node *map, bool (*is_whole)(const Node *map));
