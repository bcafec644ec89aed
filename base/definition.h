/* A row of the reference manual, written beside the code that it describes. */
#pragma once

typedef struct {
    const char *term;    /* NULL ends a list */
    const char *meaning; /* whole sentences, with `code` in backticks */
} Definition;
