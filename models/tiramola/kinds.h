/* While the measurements of a sample take few values, it can be summed up by kind, and all its cuts
 * tried in a time that does not grow with it. */
#pragma once

#include "models/tiramola/criteria.h"

/* The experiences that have the same measurements and end in the same leaf. */
typedef struct {
    int row; /* of one of them */
    Sums rewards;
} Kind;

/* Empty when zeroed. It holds for as long as a Watch does. */
typedef struct {
    size_t members; /* that are summed up */
    bool too_varied;
    ARRAY(Kind) list;
    ARRAY(Split) cuts; /* one just below each value seen in each column */
} Kinds;

/* True only if the criterion is certain to find no split. */
bool kinds_rule_out(Kinds *kinds, const Splitter *splitter, const LeafSample *sample,
                    const Scoring *scoring);
void kinds_free(Kinds *kinds);
