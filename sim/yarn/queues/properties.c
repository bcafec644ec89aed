#include "sim/yarn/queues/properties.h"

enum { MOST_SUBSTITUTIONS = 20, MOST_VALUE_BYTES = 1 << 20 };

static bool read_files(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    static const Setting files_setting = {.type = &setting_list, .element = &setting_file};
    List files;
    if (!setting_read(reader, &files_setting, node, &files))
        return false;
    ARRAY(Property) all = {0};
    bool ok = true;
    for (size_t i = 0; ok && i < files.count; i++) {
        const PropertyList *list = property_file_parse(reader, ((const Input **)files.items)[i]);
        ok = list != NULL;
        for (size_t j = 0; ok && j < list->count; j++)
            array_push(&all, list->items[j]);
    }
    arena_defer(reader->arena, free, all.items);
    *(PropertyList *)field = (PropertyList){all.items, all.count};
    return ok;
}

const SettingType setting_property_files = {"file or list of files", sizeof(PropertyList),
                                            read_files, KEYED_BY_READ};

/* YAML takes both `[a, b]` and `[memory=1024, vcores=1]` for lists. NULL if they nest. */
static const char *written_value(Arena *arena, const Node *node)
{
    if (node->kind == NODE_SCALAR)
        return node->text;
    Text items = {0};
    bool flat = true;
    for (size_t i = 0; flat && i < node->count; i++) {
        flat = node->members[i].value->kind == NODE_SCALAR;
        text_printf(&items, "%s%s", i ? "," : "", flat ? node->members[i].value->text : "");
    }
    const char *joined = text_string(&items);
    joined = arena_printf(arena, strchr(joined, '=') ? "[%s]" : "%s", joined);
    text_free(&items);
    return flat ? joined : NULL;
}

static bool read_map(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    if (node->kind != NODE_MAP)
        return reader_fail(reader, node, "expected names and values, as in {root.a.capacity: 30}");
    List flat = word_flatten(reader->arena, node, NULL);
    Property *items = ARENA_ARRAY(reader->arena, Property, flat.count);
    Names *withdrawn = word_set(reader->arena); /* by `--set NAME=null`, however it was nested */
    for (size_t i = 0; i < node->count; i++)
        if (node->members[i].value->kind == NODE_NULL)
            names_add(withdrawn, node->members[i].key);
    size_t count = 0;
    for (size_t i = 0; i < flat.count; i++) {
        const Member *member = (const Member *)flat.items + i;
        const char *value = written_value(reader->arena, member->value);
        if (!value)
            return reader_fail(reader, member->value, "%s: expected a list of words", member->key);
        if (names_find(withdrawn, member->key) < 0)
            items[count++] =
                (Property){member->key, value, member->value->origin, .from_study = true};
    }
    *(PropertyList *)field = (PropertyList){items, count};
    return true;
}

const SettingType setting_properties = {"names and values", sizeof(PropertyList), read_map,
                                        KEYED_AS_WRITTEN};

static void enforce(Properties *all, const char *name, Property *property)
{
    Property **earlier = &all->in_force[names_add(all->names, name)];
    if (*earlier && (*earlier)->final && !property->from_study) {
        property->used = true;
        return;
    }
    if (*earlier)
        (*earlier)->used = true;
    *earlier = property;
}

static void free_key(void *text)
{
    text_free(text);
}

Properties *properties_combine(Reader *reader, const PropertyList *lists, size_t count)
{
    size_t most_names = 0;
    for (size_t i = 0; i < count; i++)
        most_names += 2 * lists[i].count;
    Arena *arena = reader->arena;
    Properties *all = ARENA_NEW(arena, Properties);
    *all = (Properties){reader, word_set(arena), ARENA_ARRAY(arena, Property *, most_names)};
    arena_defer(arena, free_key, &all->key);
    for (size_t i = 0; i < count; i++) {
        for (size_t j = 0; j < lists[i].count; j++) {
            Property *property = &lists[i].items[j];
            enforce(all, property->name, property); /* a short name may be a variable's */
            if (property->from_study && !starts_with(property->name, "yarn."))
                enforce(all, arena_printf(arena, CAPACITY_PREFIX "%s", property->name), property);
        }
    }
    return all;
}

Property *scope_peek(Scope scope, const char *key)
{
    Text *name = &scope.all->key;
    text_clear(name);
    text_add(name, scope.prefix);
    text_add(name, key);
    int number = names_find(scope.all->names, name->bytes);
    return number < 0 ? NULL : scope.all->in_force[number];
}

/* Of the property; failing that, of the list that names its queue, or of the file. */
static Origin origin_of(Scope scope, const char *key)
{
    const Property *property = scope_peek(scope, key);
    const char *dot = scope.queue ? strrchr(scope.queue, '.') : NULL;
    if (!property && dot)
        property = scope_peek((Scope){scope.all, CAPACITY_PREFIX},
                              arena_printf(scope.all->reader->arena, "%.*s.queues",
                                           (int)(dot - scope.queue), scope.queue));
    if (property)
        return property->origin;
    return (Origin){scope.all->names->list.count ? scope.all->in_force[0]->origin.file : NULL};
}

void scope_refuse(Scope scope, const char *key, const char *code, const char *format, ...)
{
    if (scope.all->failed)
        return;
    scope.all->failed = true;
    Text message = {0};
    if (scope.queue)
        text_printf(&message, "queue %s: ", scope.queue);
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    error_set(scope.all->reader->error, origin_of(scope, key), "%s [%s]", text_string(&message),
              code);
    text_free(&message);
}

void scope_warn(Scope scope, const char *key, const char *message)
{
    warn_at(scope.all->reader->warnings, origin_of(scope, key), "%s%s %s", scope.prefix, key,
            message);
}

/* "=VALUE", or nothing if it is not set. */
static bool capture_environment(void *name, Text *content, Error *error)
{
    const char *value = getenv(name);
    if (value)
        text_printf(content, "=%s", value);
    return true;
}

/* `reference` is NAME, NAME-DEFAULT or NAME:-DEFAULT. The value is an input like a file: it is part
 * of the run's key, and is stored for replays. */
static const char *environment_value(Properties *all, const char *reference)
{
    Reader *reader = all->reader;
    const char *dash = strchrnul(reference, '-');
    bool empty_is_unset = *dash && dash > reference && dash[-1] == ':';
    char *name =
        arena_string(reader->arena, reference, (size_t)(dash - reference - empty_is_unset));
    Error error;
    const Input *input = inputs_make(reader->inputs, arena_printf(reader->arena, "${env.%s}", name),
                                     capture_environment, name, &error);
    if (!input)
        return NULL;
    reader_identify(reader, input->bytes, input->size);
    if (input->size > (empty_is_unset ? 1U : 0U))
        return input->bytes + 1;
    return *dash ? dash + 1 : NULL;
}

static const char *variable_value(Properties *all, const char *name)
{
    if (starts_with(name, "env."))
        return environment_value(all, name + strlen("env."));
    Property *property = scope_peek((Scope){all, ""}, name);
    if (!property)
        return NULL;
    property->used = true;
    return property->value;
}

/* The first innermost ${NAME}, and its length. */
static const char *find_reference(const char *text, size_t *length)
{
    for (const char *at = text; (at = strstr(at, "${")); at += 2) {
        *length = 3 + strcspn(at + 2, "}$ ");
        if (*length > 3 && at[*length - 1] == '}')
            return at;
    }
    return NULL;
}

/* NULL if there is no end to it. */
static const char *expand(Properties *all, const char *written)
{
    Arena *arena = all->reader->arena;
    const char *text = written;
    for (int i = 0; i < MOST_SUBSTITUTIONS; i++) {
        size_t length = 0;
        const char *reference = find_reference(text, &length);
        const char *value =
            reference ? variable_value(all, arena_string(arena, reference + 2, length - 3)) : NULL;
        if (!value)
            return text;
        if (strstr(value, arena_string(arena, reference, length)))
            return written;
        if (strlen(text) + strlen(value) > MOST_VALUE_BYTES)
            return NULL;
        text = arena_printf(arena, "%.*s%s%s", (int)(reference - text), text, value,
                            reference + length);
    }
    return find_reference(text, &(size_t){0}) ? NULL : text;
}

const char *scope_text(Scope scope, const char *key)
{
    Property *property = scope_peek(scope, key);
    if (!property)
        return NULL;
    property->used = true;
    const char *text = expand(scope.all, property->value);
    if (!text)
        scope_refuse(scope, key, "bad_value", "%s needs more than %d substitutions, or 1 MiB", key,
                     MOST_SUBSTITUTIONS);
    return text ? word_trimmed(scope.all->reader->arena, text, strlen(text)) : NULL;
}

static double checked_number(Scope scope, const char *key, double fallback, Range range, bool whole)
{
    const char *text = scope_text(scope, key);
    double number = 0;
    if (!text)
        return fallback;
    if (parse_number(text, &number) && number >= range.low && number <= range.high &&
        (!whole || number == floor(number)))
        return number;
    scope_refuse(scope, key, "bad_value", "%s%s must be a %snumber from %.15g to %.15g, not '%s'",
                 scope.queue ? "" : scope.prefix, key, whole ? "whole " : "", range.low, range.high,
                 text);
    return fallback;
}

double scope_number(Scope scope, const char *key, double fallback, double least, double most)
{
    return checked_number(scope, key, fallback, (Range){.low = least, .high = most}, false);
}

int64_t scope_integer(Scope scope, const char *key, int64_t fallback, double least, double most)
{
    Range range = {.low = least, .high = most};
    return (int64_t)checked_number(scope, key, (double)fallback, range, true);
}

bool scope_flag(Scope scope, const char *key, bool fallback)
{
    static const char *const words[] = {"false", "true", NULL};
    const char *text = scope_text(scope, key);
    int value = text ? word_position(words, text) : fallback;
    if (value < 0)
        scope_warn(scope, key, "is neither true nor false, so its default holds");
    return value < 0 ? fallback : value;
}

Time scope_duration(Scope scope, const char *key, Time fallback, Time least)
{
    const char *text = scope_text(scope, key);
    if (!text)
        return fallback;
    double milliseconds = 0;
    Time duration = -1;
    if (parse_number(text, &milliseconds))
        duration = milliseconds < 0 ? -1 : from_seconds(milliseconds / 1000);
    else if (!parse_duration(text, &duration))
        duration = -1;
    if (duration >= least)
        return duration;
    scope_refuse(scope, key, "bad_value",
                 "%s%s must be milliseconds or a duration such as 3s, at least %s, not '%s'",
                 scope.prefix, key, duration_text(least).text, text);
    return fallback;
}
