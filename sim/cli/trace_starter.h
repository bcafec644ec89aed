/* The starter study for a user's own trace, with a load and a cluster that suit each other. */
#pragma once

#include "base/embedded.h"
#include "base/settings.h"

extern const EmbeddedFile starter_files[];

typedef struct {
    const char *path; /* where the study is to be saved */
    const Node *load; /* a study's `load` block; its paths count from the working directory */
    const char *profile;
} TraceStarter;

/* Adds the study to `study`, and to `remarks` lines that say what was read and chosen. */
bool trace_starter_write(Reader *reader, TraceStarter starter, Text *study, Text *remarks);
