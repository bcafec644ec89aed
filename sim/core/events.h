/* The clock and the event queue. Empty, at time 0, when zeroed.
 *
 * Events run in order of time, then of rank, then of scheduling, so ties never depend on the shape
 * of the heap. */
#pragma once

#include "base/memory.h"
#include "base/units.h"

/* Among simultaneous events, the world changes before anything reacts to it. */
typedef enum { RANK_CHANGE, RANK_REACTION, RANK_OBSERVATION } EventRank;

typedef void EventHandler(void *context, int64_t subject);

/* Names a scheduled event. Zero names none, and so does the name of an event that is over. */
typedef struct {
    uint64_t order;
    uint32_t slot;
} EventId;

typedef struct {
    Time now;

    /* Private. */
    ARRAY(struct EventEntry) heap;
    ARRAY(struct EventSlot) slots;
    ARRAY(uint32_t) free_slots;
    uint64_t scheduled;
} Events;

/* Calls `handler(context, subject)` at `time`, which must not be in the past. */
EventId events_schedule(Events *events, Time time, EventRank rank, EventHandler *handler,
                        void *context, int64_t subject);

bool events_pending(const Events *events, EventId id);

/* Does nothing if the event is not pending. */
void events_cancel(Events *events, EventId id);

/* TIME_NEVER if there is no event. */
Time events_next_time(const Events *events);

/* Runs every event up to and including `time`, and leaves the clock there. */
void events_run_until(Events *events, Time time);

void events_free(Events *events);
