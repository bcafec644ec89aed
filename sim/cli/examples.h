/* The traces and studies that are built into the program for `tirasim example`. */
#pragma once

#include "base/arena.h"
#include "base/embedded.h"
#include "base/memory.h"

typedef struct {
    const char *group, *name, *about;
    const EmbeddedFile *file;
    bool is_folder; /* then `file` opens the list of its files, among which is study.yaml */
} Example;

typedef ARRAY(Example) Examples;

/* Group by group. They live in the arena. */
Examples examples_list(Arena *arena);

/* A file's name without its extensions. */
const char *example_name(Arena *arena, const char *file);
