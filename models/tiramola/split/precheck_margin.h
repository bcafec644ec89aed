/* How far a sample is from having a significant cut, for any_point, median_point and max_point.
 *
 * One more member moves the statistic of a cut by about 1/√n, and the values of the leaves move it
 * less. So one scan of all the cuts can rule a split out for the next √n visits or so. */
#pragma once

#include "models/tiramola/split/criteria.h"

typedef struct Margin Margin;

/* It lives in the arena, and holds for as long as a Precheck does. */
Margin *margin_measure(Arena *arena, Splitter *splitter, LeafSample *sample,
                       const Scoring *scoring);

/* Takes in the members that are new. True only if no cut that the criterion tries is significant.
 */
bool margin_remains(Margin *margin, const Splitter *splitter, const RowList *members,
                    const Scoring *scoring);
