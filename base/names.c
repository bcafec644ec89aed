#include "base/names.h"

#include "base/text.h"

#include <xxhash.h>

static int *slot_for(const Names *names, const char *name)
{
    size_t mask = names->slot_count - 1;
    size_t at = XXH3_64bits(name, strlen(name)) & mask;
    while (names->slots[at] && !same_text(names->list.items[names->slots[at] - 1], name))
        at = (at + 1) & mask;
    return &names->slots[at];
}

int names_find(const Names *names, const char *name)
{
    return names->slots ? *slot_for(names, name) - 1 : -1;
}

static void double_slots(Names *names)
{
    free(names->slots);
    names->slot_count = names->slot_count ? 2 * names->slot_count : 16;
    names->slots = NEW_ARRAY(int, names->slot_count);
    for (size_t i = 0; i < names->list.count; i++)
        *slot_for(names, names->list.items[i]) = (int)i + 1;
}

int names_add(Names *names, const char *name)
{
    if (2 * names->list.count >= names->slot_count)
        double_slots(names);
    int *slot = slot_for(names, name);
    if (!*slot) {
        array_push(&names->list, duplicate(name, strlen(name) + 1));
        *slot = (int)names->list.count;
    }
    return *slot - 1;
}

void names_free(Names *names)
{
    for (size_t i = 0; i < names->list.count; i++)
        free(names->list.items[i]);
    free(names->list.items);
    free(names->slots);
    *names = (Names){0};
}
