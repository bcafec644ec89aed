#include "sim/cli/examples.h"

#include "base/definition.h"
#include "base/text.h"

extern const EmbeddedFile example_traces[], example_studies[], paper_studies[];
extern const EmbeddedFile external_example[], plugin_example[];

static const Definition traces[] = {
    {"synthetic-daily.log.gz", "A daily cycle with two bursts a day, as a YCSB client logs it."},
    {"synthetic-flash-crowd.csv", "A flash crowd, as a table of rates."},
    {"synthetic-weekly.csv", "Two weeks of daily cycles, as a table of counts."},
};

static const char own_policy[] = "A policy of your own";

static const Example folders[] = {
    {own_policy, "external", "A Python program beside a built-in policy.", external_example, true},
    {own_policy, "plugin", "A plug-in in C beside a built-in policy.", plugin_example, true},
};

const char *example_name(Arena *arena, const char *file)
{
    return arena_string(arena, file, strcspn(file, "."));
}

/* The first sentence of the comment with which the study opens. */
static const char *description(Arena *arena, const EmbeddedFile *study)
{
    Text *text = text_in_arena(arena);
    for (const char *at = study->bytes + strlen("# "); *at; at++) {
        text_append(text, *at == '\n' ? " " : at, 1);
        if (strchr(".?", *at) && strchr(" \n", at[1]))
            break;
        at += starts_with(at, "\n# ") ? strlen("# ") : 0;
    }
    return text_string(text);
}

static void add_studies(Arena *arena, Examples *examples, const char *group,
                        const EmbeddedFile *files)
{
    for (const EmbeddedFile *file = files; file->name; file++)
        arena_push(
            arena, examples,
            (Example){group, example_name(arena, file->name), description(arena, file), file});
}

Examples examples_list(Arena *arena)
{
    Examples examples = {0};
    for (const Definition *trace = traces; trace < traces + COUNT_OF(traces); trace++)
        arena_push(arena, &examples,
                   (Example){"Synthetic traces", example_name(arena, trace->term), trace->meaning,
                             embedded_find(example_traces, trace->term)});
    add_studies(arena, &examples, "Studies", example_studies);
    for (size_t i = 0; i < COUNT_OF(folders); i++)
        arena_push(arena, &examples, folders[i]);
    add_studies(arena, &examples, "The experiments of the Tiramola paper", paper_studies);
    return examples;
}
