/* A set of strings, numbered from 0 in the order in which they were added. Keep what belongs to a
 * name in an array beside it. Empty when zeroed. */
#pragma once

#include "base/memory.h"

#include <stdint.h>

typedef ARRAY(const char *) Words;

typedef struct {
    uint32_t hash; /* so that a probe seldom looks at another name */
    int number;    /* the name's plus 1, or 0 in a free slot */
} NameSlot;

typedef struct {
    ARRAY(char *) list; /* owned copies */
    NameSlot *slots;    /* open addressing */
    size_t slot_count;
} Names;

/* The name's number, or -1. */
int names_find(const Names *names, const char *name);

/* The name's number, adding it if it is new. */
int names_add(Names *names, const char *name);

void names_free(Names *names);
