#include "sim/cli/command.h"

#include "base/yaml.h"
#include "sim/cli/examples.h"
#include "sim/report/save.h"
#include "sim/study/study.h"

#include <sys/stat.h>
#include <unistd.h>

extern const EmbeddedFile example_parts[]; /* the files that the bundled studies name */

static Status list_examples(Examples examples)
{
    for (size_t i = 0; i < examples.count; i++) {
        const Example *example = &examples.items[i];
        if (i == 0 || !same_text(example->group, example[-1].group))
            printf("%s%s:\n", i ? "\n" : "", example->group);
        printf("  %-22s %s\n", example->name, example->about);
    }
    return STATUS_OK;
}

/* A bundled file, and where its copy goes. */
typedef struct {
    const char *path;
    const Text *content;
} Copy;

typedef ARRAY(Copy) Copies;

static void add_copy(Arena *arena, Copies *copies, const char *path, const EmbeddedFile *file)
{
    for (size_t i = 0; i < copies->count; i++)
        if (same_text(copies->items[i].path, path))
            return;
    Text *content = text_in_arena(arena);
    text_append(content, file->bytes, file->size);
    arena_push(arena, copies, (Copy){path, content});
}

/* The files that a study names. */
static void add_parts(Arena *arena, Copies *copies, const Node *node)
{
    for (size_t i = 0; i < node->count; i++)
        add_parts(arena, copies, node->members[i].value);
    if (node->kind != NODE_SCALAR)
        return;
    const char *slash = strrchr(node->text, '/');
    const EmbeddedFile *part = embedded_find(example_parts, slash ? slash + 1 : node->text);
    if (part)
        add_copy(arena, copies, node->text, part);
}

/* Writes none unless all may be written, since a study must not run with another's file. */
static bool save_copies(Reader *reader, Copies copies)
{
    for (const Copy *copy = copies.items; copy < copies.items + copies.count; copy++)
        if (access(copy->path, F_OK) == 0 &&
            !save_check(copy->path, SAVE_EXAMPLE, copy->content, reader->error))
            return false;
    for (const Copy *copy = copies.items; copy < copies.items + copies.count; copy++) {
        const char *slash = strrchr(copy->path, '/');
        if (slash) /* if this fails, saving says why */
            mkdir(arena_string(reader->arena, copy->path, (size_t)(slash - copy->path)),
                  ACCESSPERMS);
        if (!save_file(copy->path, SAVE_EXAMPLE, copy->content, reader->error))
            return false;
    }
    return true;
}

/* Adds what is to be copied, and returns the user's next step. */
static const char *plan_copies(Reader *reader, const Example *example, Copies *copies)
{
    Arena *arena = reader->arena;
    const EmbeddedFile *file = example->file;
    if (example->is_folder) {
        for (; file->name; file++)
            add_copy(arena, copies, arena_printf(arena, "%s/%s", example->name, file->name), file);
        return arena_printf(arena, "in that folder, follow the comment that opens %s/study.yaml",
                            example->name);
    }
    add_copy(arena, copies, file->name, file);
    if (!is_study_name(file->name))
        return arena_printf(arena, "tirasim init --trace %s", file->name);
    add_parts(arena, copies, yaml_parse(arena, file->bytes, file->size, file->name, reader->error));
    return arena_printf(arena, "tirasim run %s", file->name);
}

static Status copy_example(Reader *reader, const Example *example)
{
    Copies copies = {0};
    const char *next = plan_copies(reader, example, &copies);
    if (!save_copies(reader, copies))
        return STATUS_BAD_INPUT;
    for (size_t i = 0; i < copies.count; i++)
        printf("%s %s", i ? "," : "Wrote", copies.items[i].path);
    printf(".\nNext: %s\n", next);
    return STATUS_OK;
}

static Status perform(Call *call)
{
    Arena *arena = call->reader.arena;
    Examples examples = examples_list(arena);
    if (!call->operand_count)
        return list_examples(examples);
    Suggestion suggestion = {.word = example_name(arena, call->operands[0])};
    for (size_t i = 0; i < examples.count; i++) {
        if (same_text(examples.items[i].name, suggestion.word))
            return copy_example(&call->reader, &examples.items[i]);
        suggestion_offer(&suggestion, examples.items[i].name);
    }
    return call_refuse(call,
                       "no example '%s'; the nearest is '%s', and 'tirasim example' lists all",
                       call->operands[0], suggestion.nearest ? suggestion.nearest : "none");
}

const Command example_command = {
    .name = "example",
    .operands = "[NAME]",
    .most_operands = 1,
    .summary = "Copy a bundled study or trace into this folder, or list them.",
    .details = "A study comes with the files that it names. Among them are the experiments of the\n"
               "Tiramola paper, with the results that 'tirasim check' holds them to. No file with\n"
               "other contents is replaced.",
    .perform = perform,
};
