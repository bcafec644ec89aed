/* Hadoop's XML configuration files, through expat. */
#include "sim/yarn/queues/properties.h"

#include <expat.h>

typedef enum { FIELD_NAME, FIELD_VALUE, FIELD_FINAL, FIELD_COUNT } Field;

static const char *const field_names[] = {"name", "value", "final", NULL};

typedef struct {
    const Input *file;
    Arena *arena;
    Error *error;
    XML_Parser parser;
    bool refused;
    int depth;
    int property_depth; /* of the open <property>, or 0 */
    long property_line;
    int open_field; /* or -1 */
    Text fields[FIELD_COUNT];
    ARRAY(Property) found;
} Parse;

static Origin place(const Parse *parse)
{
    return (Origin){parse->file->name, (long)XML_GetCurrentLineNumber(parse->parser)};
}

static void refuse(Parse *parse, const char *message)
{
    error_set(parse->error, place(parse), "%s", message);
    parse->refused = true;
    XML_StopParser(parse->parser, XML_FALSE);
}

static void open_property(Parse *parse, const char **attributes)
{
    parse->property_depth = parse->depth;
    parse->property_line = place(parse).line;
    for (int field = 0; field < FIELD_COUNT; field++)
        text_clear(&parse->fields[field]);
    for (; *attributes; attributes += 2) {
        int field = word_position(field_names, attributes[0]);
        if (field >= 0)
            text_add(&parse->fields[field], attributes[1]);
    }
}

static void open_element(void *context, const char *name, const char **attributes)
{
    Parse *parse = context;
    const char *colon = strrchr(name, ':');
    parse->depth++;
    if (parse->depth == 1 && !same_text(name, "configuration")) {
        refuse(parse, "expected a Hadoop <configuration>, such as capacity-scheduler.xml");
    } else if (same_text(colon ? colon + 1 : name, "include")) {
        refuse(parse, "xi:include is not followed; name each file in the list of files instead");
    } else if (same_text(name, "property") && parse->property_depth) {
        refuse(parse, "a <property> inside another");
    } else if (same_text(name, "property")) {
        open_property(parse, attributes);
    } else if (parse->property_depth && parse->depth == parse->property_depth + 1) {
        parse->open_field = word_position(field_names, name);
        if (parse->open_field >= 0)
            text_clear(&parse->fields[parse->open_field]);
    }
}

static void close_property(Parse *parse)
{
    const Text *name = &parse->fields[FIELD_NAME], *value = &parse->fields[FIELD_VALUE];
    Property property = {word_trimmed(parse->arena, text_string(name), name->length),
                         arena_string(parse->arena, value->bytes, value->length),
                         {parse->file->name, parse->property_line},
                         .final = same_text(text_string(&parse->fields[FIELD_FINAL]), "true")};
    if (property.name[0] && property.value[0])
        array_push(&parse->found, property);
    parse->property_depth = 0;
}

static void close_element(void *context, const char *name)
{
    Parse *parse = context;
    if (parse->depth == parse->property_depth)
        close_property(parse);
    if (--parse->depth <= parse->property_depth)
        parse->open_field = -1;
}

static void add_characters(void *context, const char *characters, int length)
{
    Parse *parse = context;
    if (parse->open_field >= 0)
        text_append(&parse->fields[parse->open_field], characters, (size_t)length);
}

static int refuse_external_entity(XML_Parser parser, const char *context, const char *base,
                                  const char *system_id, const char *public_id)
{
    refuse(XML_GetUserData(parser), "external entities are not read");
    return XML_STATUS_ERROR;
}

static void *parse_file(void *file, Arena *arena, Error *error)
{
    Parse parse = {file, arena, error, XML_ParserCreate(NULL), .open_field = -1};
    XML_SetUserData(parse.parser, &parse);
    XML_SetElementHandler(parse.parser, open_element, close_element);
    XML_SetCharacterDataHandler(parse.parser, add_characters);
    XML_SetExternalEntityRefHandler(parse.parser, refuse_external_entity);
    bool ok = XML_Parse(parse.parser, parse.file->bytes, (int)parse.file->size, XML_TRUE) ==
              XML_STATUS_OK;
    if (!ok && !parse.refused)
        error_set(error, place(&parse), "not valid XML in its encoding (UTF-8 unless declared): %s",
                  XML_ErrorString(XML_GetErrorCode(parse.parser)));
    XML_ParserFree(parse.parser);
    for (int field = 0; field < FIELD_COUNT; field++)
        text_free(&parse.fields[field]);
    arena_defer(arena, free, parse.found.items);
    PropertyList list = {parse.found.items, parse.found.count};
    return ok ? arena_copy(arena, &list, sizeof list) : NULL;
}

const PropertyList *property_file_parse(Reader *reader, const Input *file)
{
    if (file->size > XML_MOST_BYTES) {
        error_set(reader->error, (Origin){file->name}, "larger than the limit of %d MiB",
                  XML_MOST_BYTES >> 20);
        return NULL;
    }
    const char *name = arena_printf(reader->arena, "hadoop xml %s", file->name);
    return inputs_derive(reader->inputs, name, parse_file, (void *)file, reader->error);
}
