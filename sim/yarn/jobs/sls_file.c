#include "sim/yarn/jobs/sls_file.h"

void sls_refuse(SlsFile *file, const char *format, ...)
{
    if (file->failed)
        return;
    file->failed = true;
    Text message = {0};
    va_list arguments;
    va_start(arguments, format);
    text_vprintf(&message, format, arguments);
    va_end(arguments);
    error_set(file->error, file->origin, "%s", text_string(&message));
    text_free(&message);
}

void sls_warn(SlsFile *file, const char *message)
{
    if ((size_t)names_add(&file->remarked, message) == file->warnings.count)
        array_push(&file->warnings, arena_printf(file->arena, "%s:%ld: %s", file->origin.file,
                                                 file->origin.line, message));
}

int64_t sls_integer(SlsFile *file, const json_t *object, const char *key, int64_t fallback,
                    double least, double most)
{
    if (!json_is_given(json_object_get(object, key)))
        return fallback;
    double number = json_lenient_number(object, key, NAN);
    if (number >= least && number <= most && number == floor(number))
        return (int64_t)number;
    sls_refuse(file, "in the object that starts here, %s must be a whole number from %.0f to %.0f",
               key, least, most);
    return fallback;
}

const char *sls_text(SlsFile *file, const json_t *object, const char *key, const char *fallback)
{
    const json_t *value = json_object_get(object, key);
    if (json_is_integer(value))
        return arena_printf(file->arena, "%lld", json_integer_value(value));
    if (json_is_given(value) && !json_is_string(value))
        sls_refuse(file, "in the object that starts here, %s must be text", key);
    const char *text =
        word_trimmed(file->arena, json_string_value(value), json_string_length(value));
    return text[0] ? text : fallback;
}

/* Hadoop's manual shows // comments. They become spaces, which keeps the lines. */
static void blank_comments(char *text)
{
    bool quoted = false;
    for (char *at = text; *(at += strcspn(at, "\"\\/")); at++) {
        if (*at == '"')
            quoted = !quoted;
        else if (*at == '\\' && at[1])
            at++;
        else if (!quoted && at[0] == '/' && at[1] == '/')
            memset(at, ' ', strcspn(at, "\n"));
    }
}

static const char *advance(SlsFile *file, const char *at, size_t length)
{
    const char *end = at + length;
    for (; (at = memchr(at, '\n', (size_t)(end - at))); at++)
        file->origin.line++;
    return end;
}

/* Brackets and commas between the objects are passed over, so an array of them reads the same. */
static void read_objects(SlsFile *file, const char *at, const SlsFormat *format, void *state)
{
    const char *end = at + strlen(at);
    while (!file->failed && (at = advance(file, at, strspn(at, " \t\r\n,[]"))) < end) {
        json_error_t fault;
        json_t *object = json_loadb(at, (size_t)(end - at), JSON_DISABLE_EOF_CHECK, &fault);
        if (!object) {
            file->origin.line += fault.line - 1;
            sls_refuse(file, "expected JSON objects, one after another: %s", fault.text);
            return;
        }
        format->add(file, object, state);
        json_decref(object);
        at = advance(file, at, (size_t)fault.position);
    }
}

typedef struct {
    const Input *input;
    const SlsFormat *format;
    void *state;
    char **warnings;
    size_t warning_count;
} Parsed;

static void *parse(void *context, Arena *arena, Error *error)
{
    Parsed parsed = *(Parsed *)context;
    const Input *input = parsed.input;
    if (!utf8_check(input->bytes, input->size, input->name, error))
        return NULL;
    const char *text = word_file_text(input);
    char *uncommented = strstr(text, "//") ? duplicate(text, strlen(text) + 1) : NULL;
    if (uncommented)
        blank_comments(uncommented);
    SlsFile file = {arena, error, {input->name, 1}};
    parsed.state = arena_allocate(arena, 1, parsed.format->size);
    read_objects(&file, uncommented ? uncommented : text, parsed.format, parsed.state);
    file.origin.line = 0;
    parsed.format->finish(&file, parsed.state);
    free(uncommented);
    names_free(&file.remarked);
    parsed.warnings = file.warnings.items;
    parsed.warning_count = file.warnings.count;
    arena_defer(arena, free, parsed.warnings);
    return file.failed ? NULL : arena_copy(arena, &parsed, sizeof parsed);
}

const void *sls_file_read(Reader *reader, const Node *node, const SlsFormat *format)
{
    const Input *input = reader_file(reader, node);
    if (!input)
        return NULL;
    const char *name = arena_printf(reader->arena, "%s %s", format->name, input->name);
    const Parsed *parsed =
        inputs_derive(reader->inputs, name, parse, &(Parsed){input, format}, reader->error);
    for (size_t i = 0; parsed && i < parsed->warning_count; i++)
        warn_at(reader->warnings, (Origin){0}, "%s", parsed->warnings[i]);
    return parsed ? parsed->state : NULL;
}
