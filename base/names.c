#include "base/names.h"

#include "base/text.h"

#include <xxhash.h>

static uint32_t hash_of(const char *name)
{
    return (uint32_t)XXH3_64bits(name, strlen(name));
}

/* The slot that holds the name, or else the free one where it belongs. A NULL name is new. */
static NameSlot *slot_for(const Names *names, uint32_t hash, const char *name)
{
    size_t mask = names->slot_count - 1;
    for (size_t at = hash & mask;; at = (at + 1) & mask) {
        NameSlot *slot = &names->slots[at];
        if (!slot->number ||
            (name && slot->hash == hash && same_text(names->list.items[slot->number - 1], name)))
            return slot;
    }
}

int names_find(const Names *names, const char *name)
{
    return names->slots ? slot_for(names, hash_of(name), name)->number - 1 : -1;
}

static void double_slots(Names *names)
{
    Names old = *names;
    names->slot_count = old.slot_count ? 2 * old.slot_count : 16;
    names->slots = NEW_ARRAY(NameSlot, names->slot_count);
    for (size_t i = 0; i < old.slot_count; i++)
        if (old.slots[i].number)
            *slot_for(names, old.slots[i].hash, NULL) = old.slots[i];
    free(old.slots);
}

int names_add(Names *names, const char *name)
{
    if (2 * names->list.count >= names->slot_count)
        double_slots(names);
    uint32_t hash = hash_of(name);
    NameSlot *slot = slot_for(names, hash, name);
    if (!slot->number) {
        array_push(&names->list, duplicate(name, strlen(name) + 1));
        *slot = (NameSlot){hash, (int)names->list.count};
    }
    return slot->number - 1;
}

void names_free(Names *names)
{
    for (size_t i = 0; i < names->list.count; i++)
        free(names->list.items[i]);
    free(names->list.items);
    free(names->slots);
    *names = (Names){0};
}
