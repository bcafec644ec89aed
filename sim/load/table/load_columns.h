/* Which columns of a table hold the time, the load, and the labels of its series. */
#pragma once

#include "sim/load/name_list.h"
#include "sim/load/table/heading.h"
#include "sim/load/trace_file.h"

typedef struct {
    int time;               /* -1 if there is no such column */
    ARRAY(int) loads;       /* several only if `series` is set */
    ARRAY(int) labels;      /* whose text may name series */
    bool could_be_requests; /* after a refusal: `unit: per_request` would settle it too */
} LoadColumns;

/* What stays ambiguous is an error that names the key that settles it. Free the result either way.
 */
bool load_columns_choose(const TraceSource *source, LoadColumns *chosen);
void load_columns_free(LoadColumns *chosen);

/* Whether the choice would be the same, now that later rows have shown more of the columns. */
bool load_columns_still_hold(const TraceSource *source, const LoadColumns *chosen);

/* For a table in which each row is a request: its column of times, or -1. */
int request_time_find(const Layout *layout);

/* The same, unless `time_column` or the caller has named one. Fails if there is none. */
bool request_time_choose(const TraceSource *source, int *time);

/* What its heading and its first cells say of a column. */
Heading column_heading(const TableColumn *column);

/* "'count'", or "column 2" if it has no heading. */
ShownName column_name(const Layout *layout, int column);
