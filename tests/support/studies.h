/* Small studies, and ways to look at their databases, for the tests of running. */
#pragma once

#include "tests/support/support.h"

/* Two policies on a varying load, with a sweep that only `cpu` feels: 4 slots and 3 plans. */
#define SWEPT_STUDY                                                                                \
    "name: swept\n"                                                                                \
    "replications: 3\n"                                                                            \
    "load: {sine: {mean: 20000, amplitude: 9000, period: 1h}}\n"                                   \
    "evaluate: {duration: 2h}\n"                                                                   \
    "policies: {fixed: {model: static}, cpu: {model: threshold, above: 80, below: 40}}\n"          \
    "sweep: {policies.*.above: [50, 75]}\n"

/* A study of one external policy, whose engine is the script "engine.sh". */
#define EXTERNAL_STUDY                                                                             \
    "name: outside\n"                                                                              \
    "replications: 2\n"                                                                            \
    "scenario: {name: ReadLoad}\n"                                                                 \
    "evaluate: {steps: 5}\n"                                                                       \
    "policies: {mine: {model: external, command: [sh, engine.sh]}}\n"

/* Writes an "engine.sh" that always answers with this action. */
void write_engine(const char *action, int amount);

/* `source` is a view, perhaps with a WHERE. */
int count_rows(const char *database, const char *source);

/* A hash of every cell of a view, in its own order. */
const char *view_digest(const char *path, const char *view);

void execute_sql(const char *path, const char *sql);
