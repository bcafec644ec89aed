/* The one way in which a command writes a finished file. */
#pragma once

#include "base/text.h"

typedef enum {
    SAVE_PAGE,
    SAVE_FIGURE,
    SAVE_SCRIPT,
    SAVE_JUNIT,
    SAVE_PROFILE,
    SAVE_TUNED,
    SAVE_TRAINING, /* may be a controller's only record, so only its very copy replaces it */
    SAVE_EXAMPLE,  /* may have been edited, so the same holds */
    SAVE_STUDY,    /* replaces nothing */
} SaveKind;

/* Replaces a file only if it is empty or its contents are of that kind, so that a slip in the
 * arguments costs nothing, and only once all of `content` is on the disk. The file keeps its
 * permissions, and a symbolic link its target. A pipe or a device is simply written to. */
bool save_file(const char *path, SaveKind kind, const Text *content, Error *error);

/* Fails now if that would refuse the file that is there, for a command with long work before it.
 * Only the kinds that a copy replaces need their `content`. */
bool save_check(const char *path, SaveKind kind, const Text *content, Error *error);
