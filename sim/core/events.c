/* A 4-ary heap whose entries point to slots that know their place in it, so that a cancelled event
 * leaves at once.
 *
 * Most events schedule another. So an event that has run leaves the top of the heap vacant, and the
 * next to be scheduled starts from there: one journey through the heap in place of two. */
#include "sim/core/events.h"

#include "base/prefetch.h"

#include <assert.h>

enum { ARITY = 4, RANK_SHIFT = 60, VACANT = 0 };

typedef struct EventEntry {
    Time time;
    uint64_t order; /* the rank above a serial number, or VACANT */
    uint32_t slot;
} EventEntry;

typedef struct EventSlot {
    EventHandler *handler;
    void *context;
    int64_t subject;
    size_t place;
} EventSlot;

/* An earlier order wins a tie of times. As arithmetic, this leaves no branch to mispredict. */
static bool precedes(const EventEntry *a, const EventEntry *b)
{
    return a->time - (a->order < b->order) < b->time;
}

static void put(Events *events, size_t place, EventEntry entry)
{
    events->heap.items[place] = entry;
    events->slots.items[entry.slot].place = place;
}

static void sift_up(Events *events, size_t place, EventEntry entry)
{
    const EventEntry *heap = events->heap.items;
    for (; place > 0 && precedes(&entry, &heap[(place - 1) / ARITY]); place = (place - 1) / ARITY)
        put(events, place, heap[(place - 1) / ARITY]);
    put(events, place, entry);
}

/* `first` is a first child. */
static inline size_t earliest_sibling(const Events *events, size_t first)
{
    const EventEntry *heap = events->heap.items;
    if (first + ARITY <= events->heap.count) {
        size_t left = first + precedes(&heap[first + 1], &heap[first]);
        size_t right = first + 2 + precedes(&heap[first + 3], &heap[first + 2]);
        return left + (right - left) * precedes(&heap[right], &heap[left]);
    }
    size_t earliest = first;
    for (size_t next = first + 1; next < events->heap.count; next++)
        earliest = precedes(&heap[next], &heap[earliest]) ? next : earliest;
    return earliest;
}

/* Fills the hole at `place`, moving it down or up to where the entry belongs. */
static void fill(Events *events, size_t place, EventEntry entry)
{
    while (ARITY * place + 1 < events->heap.count) {
        size_t grandchild = ARITY * (ARITY * place + 1) + 1;
        if (grandchild < events->heap.count)
            prefetch(&events->heap.items[grandchild], sizeof(EventEntry[ARITY][ARITY]));
        size_t child = earliest_sibling(events, ARITY * place + 1);
        if (precedes(&entry, &events->heap.items[child]))
            break;
        put(events, place, events->heap.items[child]);
        place = child;
    }
    sift_up(events, place, entry);
}

static void remove_at(Events *events, size_t place)
{
    array_push(&events->free_slots, events->heap.items[place].slot);
    EventEntry last = events->heap.items[--events->heap.count];
    if (place < events->heap.count)
        fill(events, place, last);
}

static bool top_is_vacant(const Events *events)
{
    return events->heap.count && events->heap.items[0].order == VACANT;
}

static uint32_t take_slot(Events *events)
{
    if (events->free_slots.count)
        return events->free_slots.items[--events->free_slots.count];
    array_push(&events->slots, (EventSlot){0});
    return (uint32_t)events->slots.count - 1;
}

EventId events_schedule(Events *events, Time time, EventRank rank, EventHandler *handler,
                        void *context, int64_t subject)
{
    assert(time >= events->now);
    bool vacant = top_is_vacant(events);
    EventEntry entry = {time, (uint64_t)rank << RANK_SHIFT | ++events->scheduled,
                        vacant ? events->heap.items[0].slot : take_slot(events)};
    events->slots.items[entry.slot] = (EventSlot){handler, context, subject};
    if (!vacant)
        array_push(&events->heap, entry);
    fill(events, vacant ? 0 : events->heap.count - 1, entry);
    return (EventId){entry.order, entry.slot};
}

bool events_pending(const Events *events, EventId id)
{
    if (!id.order)
        return false;
    size_t place = events->slots.items[id.slot].place;
    return place < events->heap.count && events->heap.items[place].order == id.order;
}

void events_cancel(Events *events, EventId id)
{
    if (events_pending(events, id))
        remove_at(events, events->slots.items[id.slot].place);
}

Time events_next_time(const Events *events)
{
    size_t next = top_is_vacant(events) ? earliest_sibling(events, 1) : 0;
    return next < events->heap.count ? events->heap.items[next].time : TIME_NEVER;
}

void events_run_until(Events *events, Time time)
{
    assert(time >= events->now);
    while (events->heap.count && events->heap.items[0].time <= time) {
        EventSlot event = events->slots.items[events->heap.items[0].slot];
        events->now = events->heap.items[0].time;
        events->heap.items[0].order = VACANT;
        for (size_t next = 1; next <= ARITY && next < events->heap.count; next++)
            prefetch(events->slots.items[events->heap.items[next].slot].context, 1);
        event.handler(event.context, event.subject);
        if (top_is_vacant(events))
            remove_at(events, 0);
    }
    events->now = time;
}

void events_free(Events *events)
{
    array_free(&events->heap);
    array_free(&events->slots);
    array_free(&events->free_slots);
}
