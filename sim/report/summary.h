/* A comparison in words and as a table. */
#pragma once

#include "sim/analysis/comparison.h"
#include "sim/report/format.h"

typedef enum {
    SUMMARY_EXACT,
    SUMMARY_ROUNDED, /* for people, so an interval is one margin in place of two ends */
    SUMMARY_NARROW,  /* the same in fewer columns, for a paper's page; `mean` has the metric's name
                      */
} SummaryForm;

/* These three live in the comparison's arena. */
RowSource summary_rows(Comparison *comparison, SummaryForm form);
const char *summary_title(Comparison *comparison);  /* what is compared */
const char *summary_legend(Comparison *comparison); /* what the columns mean; may be empty */

/* Whether people are shown a metric beside the first. They are spared a budget that the objective
 * states, and a reward that has no part in the ranking. */
bool summary_shows_companion(const Comparison *comparison, size_t metric);

/* How people see the mean of a standing, and that of a metric beside it. Rounding never puts a mean
 * out of order with the others at its point, or on the wrong side of the error budget. */
Rounding summary_mean_rounding(const Comparison *comparison, const Standing *standing);
Rounding summary_companion_rounding(const Comparison *comparison, const Runs *runs, size_t metric,
                                    double mean, double margin);

/* The table with its title, legend and notes. In a format for programs or LaTeX, only the table
 * goes to `out`, and the notes to standard error. */
void summary_print_comparison(Comparison *comparison, Format format, FILE *out);

/* The usual comparison of a revision, or a digest of a long one. */
bool summary_print(OpenRevision results, const char *metric, Format format, FILE *out,
                   Error *error);
