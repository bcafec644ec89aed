/* How load files are read, in words for `tirasim describe formats`. Each TraceFormat adds a few
 * sentences of its own. */
#pragma once

#include "base/definition.h"

extern const Definition request_rules[];     /* request_counts.c */
extern const Definition ycsb_rules[];        /* ycsb/rules.c */
extern const Definition json_series_rules[]; /* formats/json_series.c */

/* table/rules.c */
extern const Definition table_rules[], running_total_rules[], series_rules[];
