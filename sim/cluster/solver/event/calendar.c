#include "sim/cluster/solver/event/calendar.h"

#include "base/extremes.h"

/* With fewer times than this, the heap is quick enough on its own. */
enum { FEWEST_LISTS = 16 };

/* Keeps the number of any slot within 63 bits. */
static const double most_slots_per_s = 1e8;

void calendar_free(Calendar *calendar)
{
    array_free(&calendar->soon);
    array_free(&calendar->entries);
    free(calendar->lists);
}

static int64_t slot_of(const Calendar *calendar, double due_s)
{
    return (int64_t)(due_s * calendar->slots_per_s);
}

static uint32_t *list_of(const Calendar *calendar, int64_t slot)
{
    return &calendar->lists[(size_t)slot & (calendar->list_count - 1)];
}

static inline void insert(Calendar *calendar, double due_s)
{
    int64_t slot = slot_of(calendar, due_s);
    if (calendar->count++ == 0)
        calendar->current = slot;
    if (slot <= calendar->current) {
        pending_push(&calendar->soon, (Pending){due_s});
        return;
    }
    if (!calendar->unused) {
        calendar->unused = (uint32_t)calendar->entries.count;
        array_push(&calendar->entries, (CalendarEntry){0});
    }
    uint32_t *list = list_of(calendar, slot), index = calendar->unused;
    calendar->unused = calendar->entries.items[index].next;
    calendar->entries.items[index] = (CalendarEntry){due_s, *list};
    *list = index;
}

/* A lap of the ring lasts twice the horizon. */
static void resize(Calendar *calendar, size_t list_count)
{
    Calendar old = *calendar;
    *calendar = (Calendar){old.horizon_s,
                           .slots_per_s =
                               lesser(most_slots_per_s, (double)list_count / (2 * old.horizon_s)),
                           .lists = NEW_ARRAY(uint32_t, list_count), .list_count = list_count};
    array_push(&calendar->entries, (CalendarEntry){0});
    for (size_t i = 0; i < old.soon.count; i++)
        insert(calendar, old.soon.items[i].due);
    for (size_t i = 0; i < old.list_count; i++)
        for (uint32_t index = old.lists[i]; index; index = old.entries.items[index].next)
            insert(calendar, old.entries.items[index].due_s);
    calendar_free(&old);
}

void calendar_push(Calendar *calendar, double due_s)
{
    insert(calendar, due_s);
    if (calendar->count > calendar->list_count + FEWEST_LISTS && calendar->horizon_s > 0)
        resize(calendar, calendar->list_count ? 2 * calendar->list_count : FEWEST_LISTS);
}

static void open_next_slot(Calendar *calendar)
{
    uint32_t *link = list_of(calendar, ++calendar->current);
    for (uint32_t index = *link; index; index = *link) {
        CalendarEntry *entry = &calendar->entries.items[index];
        if (slot_of(calendar, entry->due_s) > calendar->current) {
            link = &entry->next;
            continue;
        }
        pending_push(&calendar->soon, (Pending){entry->due_s});
        *link = entry->next;
        entry->next = calendar->unused;
        calendar->unused = index;
    }
}

void calendar_pop(Calendar *calendar)
{
    pending_pop(&calendar->soon);
    calendar->count--;
    while (calendar->count > 0 && calendar->soon.count == 0)
        open_next_slot(calendar);
    if (calendar->list_count > FEWEST_LISTS && calendar->count < calendar->list_count / 8)
        resize(calendar, calendar->list_count / 2);
}
