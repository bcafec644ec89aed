/* One revision of a study as a single HTML page that needs no other file. */
#pragma once

#include "sim/analysis/comparison.h"

enum { PAGE_MOST_LISTED_BYTES = 40000 };

/* Without gnuplot, the page says so in place of its figures, and so does a warning. */
bool page_write(OpenRevision results, const CompareOptions *options, const Warnings *warnings,
                Text *html, Error *error);
