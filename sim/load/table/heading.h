/* What the words of a heading say about its column. */
#pragma once

#include "base/units.h"

/* When several columns could be the load, the best of these wins. */
typedef enum { RANK_NO_LOAD, RANK_ANY_VALUE, RANK_LOAD, RANK_OFFERED_LOAD } LoadRank;

typedef struct {
    bool is_time, is_date;
    Time time_unit; /* of its numbers, if it names one; else 0 */
    LoadRank rank;
    Time per; /* a second for "ops_per_s"; 0 unless it names a rate */
    bool is_count;
    bool is_per_step;  /* it says so outright */
    bool is_total;     /* so it may be a counter */
    bool is_formatted; /* `per` comes from the cells, and not from the heading */
    double scale;      /* 1000 for "kops/s" */

    bool is_other;        /* it names something that is no load, such as latency */
    bool names_tokens;    /* which are the sizes of requests */
    bool counts_machines; /* or users: it names them, and neither requests nor a rate */
    bool counts_users;    /* or clients or threads, in the same way */
    bool names_number;    /* "pods" or "pod_count", as against "pod-a" */
    bool names_series;    /* if the column holds text */
    bool mentions_time;   /* as "end_timestamp" does */
} Heading;

Heading heading_read(const char *text);

/* Whether its column is a load if, and only if, the numbers look like a counter's. */
static inline bool heading_may_be_counter(const Heading *heading)
{
    return heading->is_total && !heading->is_other && heading->rank < RANK_LOAD;
}
