/* Times, soonest first, at a cost that does not grow with their number: a calendar queue (Brown,
 * 1988). Time is cut into slots that hold a few each, and only those of the first are in order. */
#pragma once

#include "sim/cluster/solver/event/queues.h"

typedef struct {
    double due_s;
    uint32_t next; /* in its list, as an index; 0 ends it */
} CalendarEntry;

/* Empty when zeroed. */
typedef struct {
    double horizon_s; /* how far beyond the soonest a new time typically lies; 0 if unknown */
    size_t count;

    /* Private. */
    PendingHeap soon; /* those in the slots up to `current`; empty only if all is */
    int64_t current;
    double slots_per_s;
    uint32_t *lists; /* a ring of the later slots, each of which serves every lap */
    size_t list_count;
    ARRAY(CalendarEntry) entries;
    uint32_t unused; /* a list of entries */
} Calendar;

void calendar_free(Calendar *calendar);
void calendar_push(Calendar *calendar, double due_s);

/* Drops the soonest. */
void calendar_pop(Calendar *calendar);

/* Infinite if there is none. */
static inline double calendar_soonest_s(const Calendar *calendar)
{
    return pending_soonest(&calendar->soon);
}
