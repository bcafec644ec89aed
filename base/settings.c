/* Walks tables of settings. The types of single values are in setting_types.c. */
#include "base/settings.h"

#include "base/yaml.h"

const Setting *setting_members(const Setting *setting)
{
    if (setting->members)
        return setting->members;
    return setting->element ? setting->element->members : setting->type->members;
}

const Setting *settings_find(const Setting *table, const char *key)
{
    for (const Setting *setting = table; setting && setting->name; setting++) {
        const Setting *found = NULL;
        if (setting->type == &setting_inline)
            found = settings_find(setting->members, key);
        else if (same_text(setting->name, key))
            found = setting;
        if (found)
            return found;
    }
    return NULL;
}

static void offer_keys(const Setting *table, Suggestion *suggestion)
{
    for (const Setting *setting = table; setting->name; setting++) {
        if (setting->type == &setting_inline)
            offer_keys(setting->members, suggestion);
        else
            suggestion_offer(suggestion, setting->name);
    }
}

static bool check_key(Reader *reader, const Setting *const *tables, const Member *member)
{
    for (const Setting *const *table = tables; *table; table++)
        if (settings_find(*table, member->key))
            return true;

    Suggestion suggestion = {.word = member->key};
    for (const Setting *const *table = tables; *table; table++)
        offer_keys(*table, &suggestion);
    reader_complain(reader, &(Node){.origin = member->origin},
                    "unknown key '%s'; the nearest is '%s'", member->key,
                    suggestion.nearest ? suggestion.nearest : "");
    if (!reader->lenient_file || !member->origin.file ||
        !same_text(reader->lenient_file, member->origin.file))
        return false;
    warn_at(reader->warnings, (Origin){0}, "%s", reader->error->message);
    return true;
}

static const char *first_key(const Setting *table)
{
    return table->type == &setting_inline ? first_key(table->members) : table->name;
}

bool settings_check_keys(Reader *reader, const Setting *const *tables, const Node *map)
{
    if (!map || map->kind == NODE_NULL)
        return true;
    if (map->kind != NODE_MAP)
        return reader_fail(reader, map, "expected keys and values, as in {%s: ...}",
                           first_key(tables[0]));
    for (size_t i = 0; i < map->count; i++)
        if (!check_key(reader, tables, &map->members[i]))
            return false;
    return true;
}

bool setting_read(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    const SettingType *type = setting->type;
    if (!type->read(reader, setting, node, field))
        return false;
    if (type->keying == KEYED_BY_VALUE)
        reader_identify(reader, field, type->size);
    else if (type->keying == KEYED_AS_WRITTEN)
        reader_identify_node(reader, node);
    return true;
}

static void *parse_fallback(void *text, Arena *arena, Error *error)
{
    return (void *)yaml_parse(arena, text, strlen(text), "default", error);
}

/* `scalar` is the default as a plain value. Only other types may keep the node that they read. */
static const Node *fallback_node(Reader *reader, const Setting *setting, const Node *scalar)
{
    const char *text = setting->fallback;
    if (text[0] == '{' || text[0] == '[')
        return inputs_derive(reader->inputs, text, parse_fallback, (void *)text, reader->error);
    return setting->type->keying == KEYED_BY_VALUE
               ? scalar
               : arena_copy(reader->arena, scalar, sizeof *scalar);
}

static void leave_unset(Reader *reader, const SettingType *type, void *field)
{
    if (type->unset)
        memcpy(field, type->unset, type->size);
    else
        memset(field, 0, type->size);
    reader_identify(reader, NULL, 0);
}

static bool fill_one(Reader *reader, const Setting *setting, const Node *map, void *field)
{
    if (setting->type == &setting_inline)
        return settings_fill(reader, setting->members, map, field);

    const Node *node = node_get(map, setting->name);
    if (!node && setting->required)
        return reader_fail(reader, map, "the key '%s' is missing. %s", setting->name,
                           setting->meaning ? setting->meaning : "");
    if (!node && !setting->fallback && setting->type != &setting_group) {
        leave_unset(reader, setting->type, field);
        return true;
    }
    Node scalar = {NODE_SCALAR, .origin = map ? map->origin : (Origin){0},
                   .text = setting->fallback};
    if (!node && setting->fallback && !(node = fallback_node(reader, setting, &scalar)))
        return false;
    reader_enter(reader, setting->name);
    bool ok = setting_read(reader, setting, node, field);
    reader_leave(reader);
    return ok;
}

bool settings_fill(Reader *reader, const Setting *table, const Node *map, void *target)
{
    for (const Setting *setting = table; setting->name; setting++)
        if (!fill_one(reader, setting, map, (char *)target + setting->offset))
            return false;
    return true;
}

bool settings_read(Reader *reader, const Setting *table, const Node *map, void *target)
{
    return settings_check_keys(reader, (const Setting *const[]){table, NULL}, map) &&
           settings_fill(reader, table, map, target);
}

static bool read_group(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    return settings_read(reader, setting->members, node, field);
}

const SettingType setting_group = {"group", .read = read_group, .keying = KEYED_BY_READ};
const SettingType setting_inline = {"group", .read = read_group, .keying = KEYED_BY_READ};

static bool read_list(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    Setting element = *setting;
    element.type = setting->element;
    size_t size = setting->element_size ? setting->element_size : element.type->size;
    size_t count = node->kind == NODE_LIST ? node->count : 1;
    char *items = arena_allocate(reader->arena, count, size);
    reader_identify(reader, &count, sizeof count);
    for (size_t i = 0; i < count; i++) {
        const Node *item = node->kind == NODE_LIST ? node->members[i].value : node;
        if (!setting_read(reader, &element, item, items + i * size))
            return false;
    }
    *(List *)field = (List){items, count};
    return true;
}

const SettingType setting_list = {"list", sizeof(List), read_list, .keying = KEYED_BY_READ};
