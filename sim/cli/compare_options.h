/* The options that the commands on results share. What is opened here is closed with the call. */
#pragma once

#include "sim/analysis/check/findings.h"
#include "sim/cli/command.h"

/* clang-format off */
#define REVISION_OPTIONS \
    {"study", 0, "NAME", "which study of the database; by default the one last run"}, \
    {"revision", 0, "N", "which revision of it; by default the one last run"}

#define SCORE_OPTIONS \
    {"metric", 'm', "METRIC", "a result column, regret or score; by default reward, or cost under a budget"}, \
    {"where", 'w', "KEY=VALUE", "keep only these points, or with policy=NAME these policies"}, \
    {"over", 0, "KEY", "pool the values of a swept key, each weighing the same"}

#define COMPARE_OPTIONS \
    SCORE_OPTIONS, \
    {"baseline", 'b', "POLICY", "what differences count from; by default the first policy with results"}, \
    {"between", 0, "KEY", "compare the values of a swept key as if they were policies"}, \
    {"best", 0, NULL, "pick the best setting on some runs, and report it on the rest"}, \
    {"pick-on", 0, "KEY=VALUE", "for --best: pick on these points, not on half the replications"}
/* clang-format on */

Store *call_open_store(Call *call, const char *path);

/* Shows a study, or the one last run, at the revision that an option names. */
bool call_select_revision(Call *call, Store *store, const char *study, const char *revision_option,
                          OpenRevision *results);

/* The database that is the first operand, as REVISION_OPTIONS ask. */
bool call_open_results(Call *call, OpenRevision *results);

/* From COMPARE_OPTIONS. The operands from `first_key` on are the keys for --best. */
bool call_compare_options(Call *call, int first_key, CompareOptions *options);
