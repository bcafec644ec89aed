#include "sim/cli/compare_options.h"

#include "sim/study/study.h"

static void close_store(void *store)
{
    store_close(store);
}

Store *call_open_store(Call *call, const char *path)
{
    Store *store = store_open(path, call->reader.error);
    arena_defer(call->reader.arena, close_store, store);
    if (!store && is_study_name(path))
        error_set(call->reader.error, (Origin){path},
                  "not a Tirasim database; give %s.db, in which 'tirasim run' stores this study's "
                  "results",
                  file_stem(call->reader.arena, path));
    return store;
}

bool call_select_revision(Call *call, Store *store, const char *study, const char *revision_option,
                          OpenRevision *results)
{
    int number = 0;
    if (!call_read_option(call, &(Setting){revision_option, &setting_integer, AT_LEAST(1)},
                          &number))
        return false;
    *results = (OpenRevision){store, store_select(store, study, number, call->reader.error)};
    return results->revision;
}

bool call_open_results(Call *call, OpenRevision *results)
{
    const char *study = call_option(call, "study");
    Store *store = call_open_store(call, call->operands[0]);
    if (!store || !call_select_revision(call, store, study, "revision", results))
        return false;
    if (!study && store_studies(store)[1])
        warn_at(call->reader.warnings, (Origin){call->operands[0]},
                "showing '%s', the study last run; --study picks another, such as '%s'",
                results->revision->study, store_studies(store)[1]);
    return true;
}

bool call_compare_options(Call *call, int first_key, CompareOptions *options)
{
    *options = (CompareOptions){.metric = call_option(call, "metric"),
                                .baseline = call_option(call, "baseline"),
                                .where = call_words(call, "where"),
                                .over = call_words(call, "over"),
                                .between = call_option(call, "between"),
                                .best = call_option(call, "best") || call_option(call, "pick-on"),
                                .tuned = {(const char **)call->operands + first_key,
                                          (size_t)(call->operand_count - first_key)},
                                .pick_on = call_words(call, "pick-on")};
    return options->best || !options->tuned.count ||
           fail(call->reader.error, "unexpected '%s': only --best takes keys",
                options->tuned.items[0]);
}
