#include "sim/cli/command.h"

#include "base/embedded.h"
#include "base/yaml.h"
#include "sim/report/save.h"
#include "sim/study/study.h"

#include <sys/stat.h>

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

static bool copy(Call *call, const EmbeddedFile *file, const char *path)
{
    Arena *arena = call->reader.arena;
    const char *slash = strrchr(path, '/');
    if (slash) /* if this fails, saving says why */
        mkdir(arena_printf(arena, "%.*s", (int)(slash - path), path), ACCESSPERMS);
    Text *content = text_in_arena(arena);
    text_append(content, file->bytes, file->size);
    return save_file(path, SAVE_EXAMPLE, content, call->reader.error);
}

/* Copies the files that a study names, and adds their paths to `copied`. */
static bool copy_parts(Call *call, const Node *node, Names *copied)
{
    for (size_t i = 0; i < node->count; i++)
        if (!copy_parts(call, node->members[i].value, copied))
            return false;
    if (node->kind != NODE_SCALAR || names_find(copied, node->text) >= 0)
        return true;
    const char *slash = strrchr(node->text, '/');
    const EmbeddedFile *part = embedded_find(example_parts, slash ? slash + 1 : node->text);
    if (part)
        names_add(copied, node->text);
    return !part || copy(call, part, node->text);
}

static bool copy_example(Call *call, const EmbeddedFile *file)
{
    Reader *reader = &call->reader;
    bool is_study = is_study_name(file->name);
    const Node *study =
        is_study ? yaml_parse(reader->arena, file->bytes, file->size, file->name, reader->error)
                 : NULL;
    Names parts = {0};
    bool ok = copy(call, file, file->name) && (!study || copy_parts(call, study, &parts));
    if (ok) {
        printf("Wrote %s", file->name);
        for (size_t i = 0; i < parts.list.count; i++)
            printf(", %s", parts.list.items[i]);
        printf(".\nNext: tirasim %s %s\n", is_study ? "run" : "init --trace", file->name);
    }
    names_free(&parts);
    return ok;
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
