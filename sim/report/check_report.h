/* The findings of a check, for people, for programs and for a CI server. */
#pragma once

#include "sim/analysis/check/findings.h"
#include "sim/report/format.h"

/* A row for each finding. For the eye, a lone study is not named. */
Table check_report_table(const Findings *findings, bool for_the_eye);

/* One line that names a finding and gives its verdict with the reason. */
const char *check_report_sentence(const Findings *findings, const Finding *finding, Arena *arena);

/* One line with the counts, and what would settle a check that is only undecided. */
const char *check_report_count(const Findings *findings, Arena *arena);

/* The table, a line for each finding that is not in order, and the counts. In a format for programs
 * or LaTeX, only the table goes to `out`, and the lines become warnings. */
void check_report_print(Findings *findings, Format format, FILE *out);

/* A suite for each study and a case for each finding. One that is undecided is an error. */
void check_report_junit(Findings *findings, Text *xml);
