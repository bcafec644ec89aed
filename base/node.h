/* A parsed document: scalars, lists and maps that remember where they were written.
 *
 * Nodes are immutable and may be shared. Changing a document makes a new root that shares all that
 * did not change, which is how `--set` and each point of a sweep get their own study. */
#pragma once

#include "base/arena.h"
#include "base/text.h"

typedef enum { NODE_NULL, NODE_SCALAR, NODE_LIST, NODE_MAP } NodeKind;

typedef struct Node Node;

typedef struct {
    const char *key; /* NULL in a list */
    const Node *value;
    Origin origin; /* of the key */
} Member;

struct Node {
    NodeKind kind;
    bool quoted; /* a scalar that is text even if it looks like a number */
    Origin origin;
    const char *text; /* of a scalar */
    size_t count;
    const Member *members; /* in file order */
};

const Node *node_scalar(Arena *arena, const char *text, Origin origin);

/* A list or a map, with a copy of the members. */
const Node *node_collection(Arena *arena, NodeKind kind, const Member *members, size_t count,
                            Origin origin);

/* A map's value for `key`. NULL if it has none or a null one, or if `map` is NULL or no map. */
const Node *node_get(const Node *map, const char *key);

/* The value for `key` if there is one, else the map itself: the best place to blame. */
const Node *node_blame(const Node *map, const char *key);

/* The map, which may be NULL, with one key set. */
const Node *node_with(Arena *arena, const Node *map, const char *key, const Node *value);

/* The members of `base` overridden by those of `changes`, one level deep. Either may be NULL. */
const Node *node_overlay(Arena *arena, const Node *base, const Node *changes);

/* The document with `value` at a dotted path such as "cluster.boot.mean" or "yarn.jobs.0.submit".
 * Missing maps are made, a scalar in the way is replaced, and an existing key may hold dots.
 * What follows "properties." is one key, since Java's a.b and a.b.c may both have a value. */
const Node *node_put(Arena *arena, const Node *root, const char *path, const Node *value,
                     Error *error);

/* Compact JSON. An unquoted scalar becomes a number or a boolean if it reads as one. */
void node_write_json(const Node *node, Text *json);
