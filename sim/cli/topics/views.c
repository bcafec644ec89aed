/* The views that are written in SQL, in sim/store/. A test holds these columns to theirs. */
#include "sim/cli/topics/topics.h"

static const Definition revision_columns[] = {
    {"study", "The study's name."},
    {"revision", "Its number, from 1."},
    {"shown", "1 for the revision that the other views show."},
    {"created", "When it was first run, in UTC."},
    {"file", "The study's file."},
    {"sets", "Each `--set`, as a JSON array."},
    {"replications", "As the study was run."},
    {"seed", "As the study was run."},
    {"text", "The contents of the file."},
    {"version", "Of Tirasim."},
    {"sources", "A hash of the build's source files."},
    {"compiler", "Of the build."},
    {"libraries", "Of the build."},
    {"libm", "The C library of the machine that began the revision."},
    {"cpu", "That machine's kind of CPU."},
    {0},
};

static const Definition search_columns[] = {
    {"study", "The study's name."},
    {"policy", "The policy's name."},
    {"params", "The swept values as JSON, without the case."},
    {"metric", "What was tuned for."},
    {"runs", "The runs that the search spent."},
    {"settings", "The chosen settings as JSON; NULL if the policy ran as written."},
    {"warning", "What `tune` warned of, such as a choice at the edge of its range."},
    {"same_load", "1 if the search met load on which the comparison is scored."},
    {0},
};

static const Definition candidate_columns[] = {
    {"study", "The study's name."},
    {"policy", "The policy's name."},
    {"params", "The swept values as JSON, without the case."},
    {"settings", "The candidate, as JSON."},
    {"after_runs", "The runs that the search had spent before its first."},
    {"runs", "Its own runs."},
    {"estimate", "The search's estimate of its metric."},
    {"slo_violation", "With an error budget, the estimate of its violations."},
    {"over_budget", "1 if it is estimated to miss the budget."},
    {"chosen", "1 if the search chose it."},
    {"failure", "The message of the failed run that ruled it out."},
    {0},
};

static const struct {
    const char *name, *meaning;
    const Definition *columns;
} views[] = {
    {"revisions", "Each revision of each study.", revision_columns},
    {"searches", "Each policy and point that `tune` has searched.", search_columns},
    {"candidates", "Each setting that `tune` has tried.", candidate_columns},
};

void add_view_topics(Topics *topics, Arena *arena)
{
    static const Column columns[] = {{"column", CELL_TEXT}, {"meaning", CELL_TEXT}, {0}};
    for (size_t i = 0; i < COUNT_OF(views); i++) {
        Table table = {columns};
        for (const Definition *column = views[i].columns; column->term; column++) {
            table_add_text(&table, column->term);
            table_add_text(&table, column->meaning);
        }
        Topic topic = topic_of(views[i].name, views[i].meaning, table, arena);
        topic.is_minor = true;
        arena_push(arena, topics, topic);
    }
}
