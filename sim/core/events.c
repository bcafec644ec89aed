/* A 4-ary heap whose entries point to slots that know their place in it, so that a cancelled event
 * leaves at once. */
#include "sim/core/events.h"

#include <assert.h>

enum { ARITY = 4, RANK_SHIFT = 60 };

typedef struct EventEntry {
    Time time;
    uint64_t order; /* the rank above a serial number */
    uint32_t slot;
} EventEntry;

typedef struct EventSlot {
    EventHandler *handler;
    void *context;
    int64_t subject;
    size_t place;
} EventSlot;

static bool precedes(const EventEntry *a, const EventEntry *b)
{
    return a->time < b->time || (a->time == b->time && a->order < b->order);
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

/* Moves the hole at `place` down to a leaf, and returns where it ends. */
static size_t sink_hole(Events *events, size_t place)
{
    const EventEntry *heap = events->heap.items;
    size_t count = events->heap.count;
    for (size_t first; (first = ARITY * place + 1) < count;) {
        size_t earliest = first;
        for (size_t child = first + 1; child < first + ARITY && child < count; child++)
            earliest = precedes(&heap[child], &heap[earliest]) ? child : earliest;
        put(events, place, heap[earliest]);
        place = earliest;
    }
    return place;
}

static void remove_at(Events *events, size_t place)
{
    array_push(&events->free_slots, events->heap.items[place].slot);
    EventEntry last = events->heap.items[--events->heap.count];
    if (place < events->heap.count)
        sift_up(events, sink_hole(events, place), last);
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
    EventEntry entry = {time, (uint64_t)rank << RANK_SHIFT | ++events->scheduled,
                        take_slot(events)};
    events->slots.items[entry.slot] = (EventSlot){handler, context, subject};
    array_push(&events->heap, entry);
    sift_up(events, events->heap.count - 1, entry);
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
    return events->heap.count ? events->heap.items[0].time : TIME_NEVER;
}

void events_run_until(Events *events, Time time)
{
    assert(time >= events->now);
    while (events->heap.count && events->heap.items[0].time <= time) {
        EventSlot event = events->slots.items[events->heap.items[0].slot];
        events->now = events->heap.items[0].time;
        remove_at(events, 0);
        event.handler(event.context, event.subject);
    }
    events->now = time;
}

void events_free(Events *events)
{
    array_free(&events->heap);
    array_free(&events->slots);
    array_free(&events->free_slots);
}
