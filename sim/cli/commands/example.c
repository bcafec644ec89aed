#include "sim/cli/command.h"

#include "base/embedded.h"
#include "base/yaml.h"
#include "sim/report/save.h"
#include "sim/study/study.h"

#include <sys/stat.h>
#include <unistd.h>

extern const EmbeddedFile example_traces[], example_studies[], paper_studies[];
extern const EmbeddedFile example_parts[]; /* the files that those studies name */

static const struct {
    const char *heading;
    const EmbeddedFile *files;
} groups[] = {
    {"Traces", example_traces},
    {"Studies", example_studies},
    {"The experiments of the Tiramola paper", paper_studies},
};

/* The first sentence of the comment with which the file opens. */
static const char *description(Arena *arena, const EmbeddedFile *file)
{
    Text *text = text_in_arena(arena);
    for (const char *at = file->bytes + strlen("# "); *at; at++) {
        text_append(text, *at == '\n' ? " " : at, 1);
        if (strchr(".?", *at) && strchr(" \n", at[1]))
            break;
        at += starts_with(at, "\n# ") ? strlen("# ") : 0;
    }
    return text_string(text);
}

static Status list_examples(Arena *arena)
{
    for (size_t i = 0; i < COUNT_OF(groups); i++) {
        printf("%s%s:\n", i ? "\n" : "", groups[i].heading);
        for (const EmbeddedFile *file = groups[i].files; file->name; file++)
            printf("  %-22s %s\n", file_stem(arena, file->name), description(arena, file));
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

static bool copy_example(Call *call, const EmbeddedFile *file)
{
    Reader *reader = &call->reader;
    bool is_study = is_study_name(file->name);
    Copies copies = {0};
    add_copy(reader->arena, &copies, file->name, file);
    if (is_study)
        add_parts(reader->arena, &copies,
                  yaml_parse(reader->arena, file->bytes, file->size, file->name, reader->error));
    if (!save_copies(reader, copies))
        return false;
    for (size_t i = 0; i < copies.count; i++)
        printf("%s %s", i ? "," : "Wrote", copies.items[i].path);
    printf(".\nNext: tirasim %s %s\n", is_study ? "run" : "init --trace", file->name);
    return true;
}

static Status example(Call *call)
{
    Arena *arena = call->reader.arena;
    if (!call->operand_count)
        return list_examples(arena);
    Suggestion suggestion = {.word = file_stem(arena, call->operands[0])};
    for (size_t i = 0; i < COUNT_OF(groups); i++)
        for (const EmbeddedFile *file = groups[i].files; file->name; file++) {
            const char *stem = file_stem(arena, file->name);
            if (same_text(stem, suggestion.word))
                return copy_example(call, file) ? STATUS_OK : STATUS_BAD_INPUT;
            suggestion_offer(&suggestion, stem);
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
    .perform = example,
};
