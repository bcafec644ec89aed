/* Writing a finished figure, page or log. */
#pragma once

#include "base/text.h"

/* Replaces the file, unless it is a database: a slip in the arguments must not cost results. */
bool save_file(const char *path, const Text *content, Error *error);

/* The same, but it replaces only a file with that ending, or one that opens as `content` does. */
bool save_as_kind(const char *path, const char *ending, const Text *content, Error *error);
