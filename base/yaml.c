/* Builds Nodes from libfyaml's events. Its own document tree would expand aliases without a limit
 * and compare every key with every other. */
#include "base/yaml.h"

#include "base/memory.h"
#include "base/names.h"

#include <libfyaml.h>

typedef struct {
    const Node *node;
    size_t values; /* that it expands to */
    int height;    /* levels of nesting within it */
} Anchor;

typedef struct {
    Arena *arena;
    const char *file;
    Error *error;
    struct fy_parser *parser;
    struct fy_diag *diagnostics;
    Names anchor_names;
    ARRAY(Anchor) anchors;
    size_t values;
    int deepest; /* the deepest level reached within the value being read */
    long line;
} Builder;

typedef ARRAY(Member) Members;

static const Node *read_value(Builder *builder, struct fy_event *event, int depth);

static Origin here(const Builder *builder)
{
    return (Origin){builder->file, builder->line};
}

static struct fy_event *next_event(Builder *builder)
{
    struct fy_event *event = fy_parser_parse(builder->parser);
    if (event) {
        const struct fy_mark *mark = fy_event_start_mark(event);
        builder->line = mark ? mark->line + 1 : builder->line;
        return event;
    }
    void *iterator = NULL;
    const struct fy_diag_error *cause = fy_diag_errors_iterate(builder->diagnostics, &iterator);
    builder->line = cause ? cause->line : builder->line;
    error_set(builder->error, here(builder), "not valid YAML: %s",
              cause ? cause->msg : "unexpected text");
    return NULL;
}

/* Reads the next value, or leaves it NULL at the end of its list, map or stream. */
static bool next_value(Builder *builder, int depth, const Node **value)
{
    struct fy_event *event = next_event(builder);
    if (!event)
        return false;
    bool ended = event->type == FYET_SEQUENCE_END || event->type == FYET_MAPPING_END;
    *value = ended ? NULL : read_value(builder, event, depth);
    fy_parser_event_free(builder->parser, event);
    return ended || *value;
}

static bool read_items(Builder *builder, int depth, Members *members)
{
    const Node *item = NULL;
    while (next_value(builder, depth, &item)) {
        if (!item)
            return true;
        array_push(members, (Member){NULL, item, item->origin});
    }
    return false;
}

/* The merge key "<<": takes over the members that the map does not set itself. */
static bool inherit(Builder *builder, const Node *source, Names *keys, Members *members)
{
    if (source->kind != NODE_MAP && source->kind != NODE_LIST)
        return fail_at(builder->error, source->origin, "'<<' needs a map or a list of maps");
    for (const Member *member = source->members; member < source->members + source->count;
         member++) {
        if (!member->key && !inherit(builder, member->value, keys, members))
            return false;
        if (member->key && (size_t)names_add(keys, member->key) == members->count)
            array_push(members, *member);
    }
    return true;
}

static bool read_pairs(Builder *builder, int depth, Names *keys, Members *members)
{
    const Node *key = NULL, *value = NULL, *inherited = NULL;
    while (next_value(builder, depth, &key)) {
        if (!key)
            return !inherited || inherit(builder, inherited, keys, members);
        if (!key->text)
            return fail_at(builder->error, key->origin, "a key must be text");
        if (!next_value(builder, depth, &value) || !value)
            return false;
        if (!key->quoted && !inherited && same_text(key->text, "<<"))
            inherited = value;
        else if ((size_t)names_add(keys, key->text) < members->count)
            return fail_at(builder->error, key->origin, "the key '%s' appears twice", key->text);
        else
            array_push(members, (Member){key->text, value, key->origin});
    }
    return false;
}

static const Node *read_collection(Builder *builder, NodeKind kind, int depth)
{
    Origin origin = here(builder);
    Members members = {0};
    Names keys = {0};
    bool ok = kind == NODE_MAP ? read_pairs(builder, depth + 1, &keys, &members)
                               : read_items(builder, depth + 1, &members);
    const Node *node = node_collection(builder->arena, kind, members.items, members.count, origin);
    array_free(&members);
    names_free(&keys);
    return ok ? node : NULL;
}

static bool means_null(const char *text)
{
    return !*text || same_text(text, "~") || same_text(text, "null");
}

static const Node *read_scalar(Builder *builder, struct fy_token *token)
{
    size_t length = 0;
    const char *text = token ? fy_token_get_text(token, &length) : "";
    Node node = {NODE_SCALAR, .origin = here(builder)};
    node.text = arena_string(builder->arena, text, length);
    node.quoted = token && fy_token_scalar_style(token) != FYSS_PLAIN;
    if (!node.quoted && means_null(node.text))
        node.kind = NODE_NULL;
    builder->values += length / 64; /* so that aliases cannot multiply a long text either */
    return arena_copy(builder->arena, &node, sizeof node);
}

static bool within_limits(Builder *builder, size_t values, int depth)
{
    builder->values += values;
    builder->deepest = depth > builder->deepest ? depth : builder->deepest;
    if (depth > YAML_MOST_DEPTH)
        return fail_at(builder->error, here(builder), "nested more than the limit of %d levels",
                       YAML_MOST_DEPTH);
    if (builder->values > YAML_MOST_VALUES)
        return fail_at(builder->error, here(builder),
                       "more than the limit of %d values, with aliases expanded", YAML_MOST_VALUES);
    return true;
}

static const Node *read_alias(Builder *builder, const char *name, int depth)
{
    int number = names_find(&builder->anchor_names, name);
    if (number < 0) {
        error_set(builder->error, here(builder), "the alias *%s has no anchor before it", name);
        return NULL;
    }
    const Anchor *anchor = &builder->anchors.items[number];
    return within_limits(builder, anchor->values, depth + anchor->height) ? anchor->node : NULL;
}

static void remember(Builder *builder, struct fy_token *name, Anchor anchor)
{
    size_t number = (size_t)names_add(&builder->anchor_names, fy_token_get_text0(name));
    if (number == builder->anchors.count)
        array_push(&builder->anchors, anchor);
    builder->anchors.items[number] = anchor;
}

static const Node *read_value(Builder *builder, struct fy_event *event, int depth)
{
    if (event->type == FYET_ALIAS)
        return read_alias(builder, fy_token_get_text0(event->alias.anchor), depth);
    size_t values_before = builder->values;
    int deepest_before = builder->deepest;
    builder->deepest = depth;
    if (!within_limits(builder, 1, depth))
        return NULL;

    const Node *node = NULL;
    struct fy_token *anchor = NULL;
    if (event->type == FYET_SCALAR) {
        node = read_scalar(builder, event->scalar.value);
        anchor = event->scalar.anchor;
    } else if (event->type == FYET_MAPPING_START) {
        node = read_collection(builder, NODE_MAP, depth);
        anchor = event->mapping_start.anchor;
    } else {
        node = read_collection(builder, NODE_LIST, depth);
        anchor = event->sequence_start.anchor;
    }
    if (node && anchor)
        remember(builder, anchor,
                 (Anchor){node, builder->values - values_before, builder->deepest - depth});
    builder->deepest = deepest_before > builder->deepest ? deepest_before : builder->deepest;
    return node;
}

/* Passes over the marks around documents to the next one's content, if there is any. */
static bool next_document(Builder *builder, const Node **document)
{
    for (struct fy_event *event; (event = next_event(builder));) {
        enum fy_event_type type = event->type;
        fy_parser_event_free(builder->parser, event);
        if (type == FYET_DOCUMENT_START)
            return next_value(builder, 0, document);
        if (type == FYET_STREAM_END)
            return true;
    }
    return false;
}

static const Node *read_stream(Builder *builder)
{
    const Node *document = NULL;
    if (!next_document(builder, &document))
        return NULL;
    if (!document)
        return arena_copy(builder->arena, &(Node){.origin = {builder->file, 1}}, sizeof(Node));
    for (const Node *another = NULL; next_document(builder, &another); another = NULL) {
        if (!another)
            return document;
        if (another->kind != NODE_NULL) {
            error_set(builder->error, another->origin, "a second document; a file may hold one");
            break;
        }
    }
    return NULL;
}

const Node *yaml_parse(Arena *arena, const char *bytes, size_t length, const char *file,
                       Error *error)
{
    if (length > YAML_MOST_BYTES) {
        error_set(error, (Origin){file, 0}, "larger than the limit of %d MiB",
                  YAML_MOST_BYTES >> 20);
        return NULL;
    }
    if (!utf8_check(bytes, length, file, error))
        return NULL;

    struct fy_diag_cfg quiet;
    fy_diag_cfg_default(&quiet);
    quiet.fp = NULL;
    Builder builder = {arena, arena_text(arena, file), error, .line = 1};
    builder.diagnostics = fy_diag_create(&quiet);
    fy_diag_set_collect_errors(builder.diagnostics, true);
    builder.parser = fy_parser_create(&(struct fy_parse_cfg){
        .flags = FYPCF_QUIET | FYPCF_JSON_NONE | FYPCF_SLOPPY_FLOW_INDENTATION,
        .diag = builder.diagnostics,
    });
    /* Without the marker an opening brace might begin a key, and libfyaml holds back every token to
     * the end of the line: a gigabyte for 12 MB of JSON on one line. */
    Text source = {0};
    text_add(&source, !length ? "\n" : bytes[0] == '{' ? "--- " : "");
    text_append(&source, bytes, length);
    fy_parser_set_string(builder.parser, source.bytes, source.length);

    const Node *document = read_stream(&builder);
    fy_parser_destroy(builder.parser);
    text_free(&source);
    fy_diag_destroy(builder.diagnostics);
    names_free(&builder.anchor_names);
    array_free(&builder.anchors);
    return document;
}

const Node *yaml_parse_value(Arena *arena, const char *text, const char *source, Error *error)
{
    if (means_null(text) || strchr("[{\"'", text[0]))
        return yaml_parse(arena, text, strlen(text), source, error);
    if (!utf8_check(text, strlen(text), source, error))
        return NULL;
    return node_scalar(arena, text, (Origin){arena_text(arena, source), 0});
}

const Node *yaml_parse_assignment(Arena *arena, const char *assignment, const char **key,
                                  Error *error)
{
    const char *equals = strchr(assignment, '=');
    if (!equals) {
        error_set(error, (Origin){"--set"}, "expected KEY=VALUE, not '%s'", assignment);
        return NULL;
    }
    *key = arena_string(arena, assignment, (size_t)(equals - assignment));
    return yaml_parse_value(arena, equals + 1, "--set", error);
}

const Node *yaml_apply_assignment(Arena *arena, const Node *document, const char *assignment,
                                  Error *error)
{
    const char *key = NULL;
    const Node *value = yaml_parse_assignment(arena, assignment, &key, error);
    return value ? node_put(arena, document, key, value, error) : NULL;
}
