/* Turns the trials of all searches into a batch, and its scores into their outcomes. */
#include "sim/run/scores.h"
#include "sim/tune/tuning.h"

typedef ARRAY(BatchItem) Items;

/* No study has so many replications, so none that is reported on has these seeds. The remainder by
 * the count of stretches is the place in their order. */
static int replication_for(const Tuning *tuning, int replication, int stretches)
{
    int own = stretches_tuned_on(tuning->held_back, stretches);
    if (own == 0)
        return STUDY_MOST_RUNS + replication;
    int cycle = STUDY_MOST_RUNS / stretches + 1 + replication / own;
    return (cycle + 1) * stretches - 1 - replication % own;
}

static void add_items(const PolicySearch *search, Items *items, Arena *arena)
{
    const Search *own = &search->search;
    for (const Trial *trial = own->trials.items; trial < own->trials.items + own->trials.count;
         trial++) {
        const int *levels = own->candidates.items[trial->candidate].levels;
        const Node *settings = space_settings(&search->space, levels, true, arena);
        if (search->has_share)
            settings = node_with(arena, settings, "evaluate.stretch_share",
                                 node_scalar(arena, "1", (Origin){0}));
        for (size_t i = 0; i < search->tuning->case_count; i++)
            arena_push(arena, items,
                       (BatchItem){search_slot(search, i), settings,
                                   replication_for(search->tuning, trial->replication,
                                                   search->stretches[i]),
                                   1});
    }
}

static size_t score_index(const Column *metric)
{
    size_t index = 0;
    while (score_column(index) != metric)
        index++;
    return index;
}

/* `results` has one for each case. */
static void tell(PolicySearch *search, Trial trial, const RunResult *results, Arena *arena)
{
    size_t cases = search->tuning->case_count;
    double *values = ARENA_ARRAY(arena, double, 1 + cases);
    const char *failure = NULL;
    for (size_t i = 0; i < cases && !failure; i++) {
        const double *scores = results[i].scores;
        double score = scores ? scores[score_index(search->metric)] : NAN;
        if (!isfinite(score))
            failure = scores ? arena_printf(arena, "the run has no %s", search->metric->name)
                             : results[i].failure;
        values[0] += search_sign(search) * score / (double)cases;
        values[1 + i] = scores ? fmax(scores[SCORE_SLO_VIOLATION], 0) : 0;
    }
    search_tell(&search->search, trial, values, failure);
}

static bool perform_round(Tuning *tuning, const Items *items, Writer *writer,
                          const BatchOptions *options, RunProgress *progress, Reader *reader)
{
    Batch batch = {tuning->study, items->items, items->count};
    const CheckedBatch *checked = batch_check(reader, batch, true, options->threads);
    RunResult *results = ARENA_ARRAY(reader->arena, RunResult, items->count);
    size_t total = progress->total;
    if (!checked || !batch_evaluate(checked, writer, options, progress, results, reader))
        return false;
    progress->reused += total + items->count - progress->total; /* those that searches share */
    progress->total = total + items->count;
    for (size_t i = 0; i < tuning->count && !*options->cancel; i++) {
        PolicySearch *search = &tuning->searches[i];
        for (size_t k = 0; k < search->search.trials.count; k++, results += tuning->case_count)
            tell(search, search->search.trials.items[k], results, reader->arena);
        if (search->search.trials.count)
            search_ask(&search->search);
    }
    return true;
}

bool tuning_perform(Tuning *tuning, Writer *writer, const BatchOptions *options,
                    RunProgress *progress)
{
    bool ok = true;
    for (size_t asked = 1; ok && asked && !*options->cancel;) {
        Arena arena = {0};
        Reader reader = {&arena, tuning->reader->inputs, tuning->reader->error};
        Items items = {0};
        for (size_t i = 0; i < tuning->count; i++)
            add_items(&tuning->searches[i], &items, &arena);
        asked = items.count;
        ok = !asked || perform_round(tuning, &items, writer, options, progress, &reader);
        arena_free(&arena);
    }
    return ok;
}
