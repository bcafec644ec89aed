#include "sim/tune/record.h"

#include "sim/store/searches.h"

static const char *json_of(const Node *node, Arena *arena)
{
    Text *json = text_in_arena(arena);
    node_write_json(node, json);
    return text_string(json);
}

static const char *settings_of(const PolicySearch *search, const Candidate *candidate, Arena *arena)
{
    return json_of(space_settings(&search->space, candidate->levels, false, arena), arena);
}

static void warn_of_failures(const PolicySearch *search, Text *words, Arena *arena)
{
    const Search *own = &search->search;
    const Candidate *first = NULL;
    size_t count = 0;
    for (size_t i = own->candidates.count; i-- > 0;)
        if (own->candidates.items[i].failure) {
            first = &own->candidates.items[i];
            count++;
        }
    if (first)
        text_printf(words, " %zu of its %zu candidates failed%s. The first was %s: %s.", count,
                    own->candidates.count, own->choice ? "" : ", so it runs as written",
                    settings_of(search, first, arena), first->failure);
    if (search->refusal && !search->space.declared)
        text_printf(words, " Some settings in its ranges were passed over: %s.", search->refusal);
}

static void warn_of_choice(const PolicySearch *search, const Candidate *choice, Text *words)
{
    const Space *space = &search->space;
    if (choice->over_budget)
        text_printf(words,
                    " No setting that was tried keeps the budget. This is the nearest, and missed "
                    "the objective %s of the time.",
                    share_text(choice->violation).text);
    else if (!search->search.choice_is_safe)
        text_add(words, " No setting that was tried keeps the budget with a margin for luck. This "
                        "is the nearest; more runs or more stretches would tell.");
    for (size_t i = 0; i < space->count; i++)
        if (space_at_edge(space, i, choice->levels[i]))
            text_printf(words,
                        " Its %s, %s, lies at the edge of its range; a wider one may do better.",
                        space->keys[i].path, space->keys[i].levels[choice->levels[i]].value->text);
}

static const char *warning_of(const PolicySearch *search, Arena *arena)
{
    Text *words = text_in_arena(arena);
    if (search->search.choice)
        warn_of_choice(search, search->search.choice, words);
    warn_of_failures(search, words, arena);
    if (!search->space.count && search->runs_code)
        text_add(words, " It runs as written, since tune.search names none of its settings.");
    return words->length ? words->bytes + 1 : NULL;
}

static void store_search(const PolicySearch *search, size_t number, Writer *writer)
{
    Arena arena = {0};
    const Search *own = &search->search;
    int cases = (int)search->tuning->case_count;
    StoredCandidate *candidates = ARENA_ARRAY(&arena, StoredCandidate, own->candidates.count);
    for (size_t i = 0; i < own->candidates.count; i++) {
        const Candidate *candidate = &own->candidates.items[i];
        bool ran = !candidate->failure;
        candidates[i] =
            (StoredCandidate){settings_of(search, candidate, &arena),
                              candidate->born * cases,
                              replications_count(candidate->tried) * cases,
                              ran ? search_sign(search) * candidate->loss : NAN,
                              ran && own->problem.budget_count ? candidate->violation : NAN,
                              ran && candidate->over_budget,
                              candidate == own->choice,
                              candidate->failure};
    }
    const Sweep *sweep = &search->tuning->study->sweep;
    StoredSearch stored = {search->space.policy,
                           json_of(sweep_values(sweep, search->point, &arena), &arena),
                           search->metric->name,
                           own->spent * cases,
                           own->choice ? settings_of(search, own->choice, &arena) : NULL,
                           warning_of(search, &arena),
                           search->tuning->held_back.shares_load};
    search_store(writer_database(writer), writer_revision(writer), number, &stored, candidates,
                 own->candidates.count);
    arena_free(&arena);
}

bool tuning_store(const Tuning *tuning, Writer *writer, Error *error)
{
    Database *database = writer_database(writer);
    database_begin(database);
    searches_create(database);
    for (size_t i = 0; i < tuning->count; i++)
        store_search(&tuning->searches[i], i, writer);
    return database_commit(database, error);
}
