/* The manual's Markdown pages, as prose and fenced blocks. */
#pragma once

#include "tests/support/support.h"

#include "base/names.h"

typedef struct {
    const char *language; /* the word after the opening fence, perhaps ""; NULL for prose */
    int first_line;       /* from 1; of a block, the line after its fence */
    Words lines;
} Passage;

typedef ARRAY(Passage) Passages;

/* README.md, CHANGELOG.md and the pages in docs/, as paths from the source folder. */
Words page_names(void);

/* In order. Prose that is all blank is left out. */
Passages page_read(const char *name);

/* The non-empty parts of a text between any of the `separators`. */
Words split_text(const char *text, const char *separators);
