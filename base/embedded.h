/* Files built into the program by tirasim_embed() in cmake/Embed.cmake. */
#pragma once

#include "base/text.h"

typedef struct {
    const char *name;  /* without its folder; NULL ends a list */
    const char *bytes; /* followed by a NUL */
    size_t size;
} EmbeddedFile;

static inline const EmbeddedFile *embedded_find(const EmbeddedFile *files, const char *name)
{
    while (files->name && !same_text(files->name, name))
        files++;
    return files->name ? files : NULL;
}
