/* The reference manual, as tables made from the declarations of settings, engines and columns. */
#pragma once

#include "base/definition.h"
#include "base/table.h"

typedef struct {
    const char *name, *introduction;
    Table table; /* a row's meaning is its last cell */

    /* The first column names the part that a row is in. Each part opens with a row whose second
     * cell is empty, and whose meaning introduces it. */
    bool has_parts;
    bool is_minor; /* in the contents, it shares the line of the topic before it */
} Topic;

typedef ARRAY(Topic) Topics;

/* In the manual's order. They live in the arena. */
Topics reference_topics(Arena *arena);

/* One key of a study, by its dotted path, and every key within it. NULL if there is none. */
const Topic *reference_key(const char *path, Arena *arena);

/* The topic takes over the table, which is freed with the arena. */
Topic topic_of(const char *name, const char *introduction, Table table, Arena *arena);
Topic topic_in_parts(const char *name, const char *introduction, Table table, Arena *arena);

/* For the table of such a topic. Any cells between a row's term and its meaning stay empty. */
void part_add_row(Table *table, const char *part, Definition row);

/* Opens a part. `rows` may be NULL. */
void part_add(Table *table, const char *part, const char *introduction, const Definition *rows);

/* The lines and replies of `tirasim decide` and of the model `external`. */
Topic reference_protocol(Arena *arena);
