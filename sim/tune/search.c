#include "sim/tune/search.h"

#include "base/text.h"

#include <gsl/gsl_qrng.h>
#include <gsl/gsl_randist.h>
#include <math.h>

enum {
    MOST_FIRST_CANDIDATES = 64,
    MOST_DRAWS = 4096, /* for the first round, of which few may be allowed */
    WIDE_DRAWS = 40,   /* for each later candidate, and then */
    CLOSE_DRAWS = 40,  /* about the best of those */
    PARENTS = 5,
};

/* Of the allowance: after this the race has the first call on every trial. */
static const double final_stage = 0.7;

/* A candidate drops out of the race while its chance of beating the leader is less. */
static const double least_chance = 0.1;

/* A candidate that is being considered. */
typedef struct {
    int levels[MOST_DIMENSIONS];
    double place[MOST_DIMENSIONS];
} Proposal;

/* Takes the level that is nearest to a share of the dimension. */
static void propose_level(Proposal *proposal, const Problem *problem, size_t index, double share)
{
    const Dimension *dimension = &problem->dimensions[index];
    const double *places = dimension->places;
    int low = 0, high = dimension->count - 1;
    while (places && low < high) {
        int middle = (low + high) / 2;
        if (share < (places[middle] + places[middle + 1]) / 2)
            high = middle;
        else
            low = middle + 1;
    }
    proposal->levels[index] = places ? low : (int)(share * dimension->count);
    proposal->place[index] = places ? places[low] : proposal->levels[index];
}

static Digest digest_of_levels(const Search *search, const int *levels)
{
    return digest_of(levels, search->problem.dimension_count * sizeof *levels);
}

/* Levels that are refused become known too, so that they are asked about once. */
static bool is_open(Search *search, const Proposal *proposal)
{
    Digest digest = digest_of_levels(search, proposal->levels);
    if (digests_have(&search->known, digest))
        return false;
    if (search->problem.allows(search->problem.context, proposal->levels))
        return true;
    digests_add(&search->known, digest, NULL);
    return false;
}

static void add_trial(Search *search, size_t candidate, int replication)
{
    array_push(&search->trials, (Trial){candidate, replication});
    search->candidates.items[candidate].tried |= (Replications)1 << (unsigned)replication;
    search->spent++;
}

static const Candidate *add_candidate(Search *search, const Proposal *proposal, int replication)
{
    const Problem *problem = &search->problem;
    size_t count = problem->dimension_count;
    size_t values = (size_t)search->beliefs.estimates.planned * problem_responses(problem);
    array_push(&search->candidates,
               (Candidate){arena_copy(&search->arena, proposal->levels, count * sizeof(int)),
                           arena_copy(&search->arena, proposal->place, count * sizeof(double)),
                           search->spent, .values = ARENA_ARRAY(&search->arena, double, values)});
    digests_add(&search->known, digest_of_levels(search, proposal->levels), NULL);
    add_trial(search, search->candidates.count - 1, replication);
    return &search->candidates.items[search->candidates.count - 1];
}

/* The starting levels, and then a Sobol sequence that is shifted at random. */
static void spread_candidates(Search *search, int wanted)
{
    const Problem *problem = &search->problem;
    Proposal proposal = {0};
    double shifts[MOST_DIMENSIONS] = {0}, shares[MOST_DIMENSIONS] = {0};
    for (size_t i = 0; i < problem->dimension_count; i++) {
        const Dimension *dimension = &problem->dimensions[i];
        proposal.levels[i] = problem->starts_as_written ? AS_WRITTEN : dimension->start;
        proposal.place[i] =
            dimension->places ? dimension->places[dimension->start] : dimension->start;
        shifts[i] = stream_uniform(&search->stream);
    }
    gsl_qrng *sobol = gsl_qrng_alloc(gsl_qrng_sobol, (unsigned)problem->dimension_count);
    for (int draw = 0; draw < MOST_DRAWS && (int)search->trials.count < wanted; draw++) {
        if (is_open(search, &proposal))
            add_candidate(search, &proposal, 0);
        gsl_qrng_get(sobol, shares);
        for (size_t i = 0; i < problem->dimension_count; i++)
            propose_level(&proposal, problem, i, fmod(shares[i] + shifts[i], 1));
    }
    gsl_qrng_free(sobol);
}

/* Moves about three of the dimensions, by a step of any size from 0.005 to 0.5. */
static Proposal propose_near(Search *search, const double *centre)
{
    const Problem *problem = &search->problem;
    Stream *stream = &search->stream;
    double step = 0.5 * pow(0.01, stream_uniform(stream));
    Proposal proposal = {0};
    for (size_t i = 0; i < problem->dimension_count; i++) {
        const Dimension *dimension = &problem->dimensions[i];
        bool moves = stream_below(stream, (uint32_t)problem->dimension_count + 1) < 3;
        double share = dimension->places ? centre[i] : (centre[i] + 0.5) / dimension->count;
        if (moves && dimension->places)
            share +=
                gsl_ran_gaussian_ziggurat(STREAM_GSL(stream), fmax(step, 0.7 / dimension->count));
        else if (moves && stream_below(stream, 2))
            share = stream_uniform(stream);
        propose_level(&proposal, problem, i, share);
    }
    return proposal;
}

static Proposal propose_widely(Search *search, const Outlook *outlook)
{
    Stream *stream = &search->stream;
    size_t parent = stream_below(stream, PARENTS + 1);
    if (parent < PARENTS && parent < outlook->count)
        return propose_near(search,
                            search->candidates.items[outlook->contenders[parent].candidate].place);
    Proposal proposal = {0};
    for (size_t i = 0; i < search->problem.dimension_count; i++)
        propose_level(&proposal, &search->problem, i, stream_uniform(stream));
    return proposal;
}

/* Returns false if it finds no levels that are new and allowed. */
static bool add_best_proposal(Search *search, Outlook *outlook, int replication)
{
    Proposal best = {0};
    double best_gain = -1;
    for (int draw = 0; draw < WIDE_DRAWS + CLOSE_DRAWS; draw++) {
        Proposal proposal = draw < WIDE_DRAWS || best_gain < 0 ? propose_widely(search, outlook)
                                                               : propose_near(search, best.place);
        double gain = outlook_at(outlook, proposal.place).gain;
        if (gain > best_gain && is_open(search, &proposal)) {
            best = proposal;
            best_gain = gain;
        }
    }
    if (best_gain >= 0)
        outlook_expect(outlook, add_candidate(search, &best, replication)->place);
    return best_gain >= 0;
}

/* Doubles a candidate's runs, the latest replications first, until `until` trials are spent. */
static void double_runs(Search *search, size_t candidate, int until)
{
    Replications tried = search->candidates.items[candidate].tried;
    int more = replications_count(tried);
    for (int i = search->beliefs.estimates.replications;
         i-- > 0 && more > 0 && search->spent < until;)
        if (!replications_have(tried, i)) {
            add_trial(search, candidate, i);
            more--;
        }
}

/* The leader has first call only in the final stage. */
static void race(Search *search, const Outlook *outlook, bool is_final, double chance, int until)
{
    for (size_t i = is_final ? 0 : 1; i < outlook->count; i++)
        if (i == 0 || outlook->contenders[i].prospect.chance >= chance)
            double_runs(search, outlook->contenders[i].candidate, until);
}

static void plan_round(Search *search, Outlook *outlook, bool is_final)
{
    Estimates *estimates = &search->beliefs.estimates;
    int allowance = search->problem.allowance;
    int size = (int)fmax(3, ceil(0.65 * allowance / estimates->planned));
    int until = search->spent + size < allowance ? search->spent + size : allowance;
    if (estimates->replications < estimates->planned)
        add_trial(search, search->beliefs.leader, estimates->replications++);
    int raced = is_final ? size : size / 4;
    race(search, outlook, is_final, least_chance, (int)fmin(until, search->spent + raced));
    int replication = search->round % estimates->replications;
    while (search->spent < until && add_best_proposal(search, outlook, replication))
        continue;
    race(search, outlook, true, 0, until); /* if nothing new is left to try */
}

static void start(Search *search)
{
    const Problem *problem = &search->problem;
    Estimates *estimates = &search->beliefs.estimates;
    int allowance = problem->allowance;
    search->stream = stream_of(problem->seed);
    estimates->replications = 1;
    estimates->planned = (int)fmin(1.3 * sqrt(allowance), MOST_TUNING_REPLICATIONS);
    int loads = problem->distinct_loads;
    if (loads && loads < estimates->planned) /* so that each counts the same */
        estimates->planned -= estimates->planned % loads;
    estimates->effects =
        ARENA_ARRAY(&search->arena, double, (size_t)estimates->planned *problem_responses(problem));
    double wanted =
        fmax(allowance / 7.0, fmin(2.0 * (double)problem->dimension_count + 4, allowance / 2.0));
    spread_candidates(search, (int)fmin(ceil(wanted), MOST_FIRST_CANDIDATES));
}

static void continue_search(Search *search)
{
    int allowance = search->problem.allowance, planned = search->beliefs.estimates.planned;
    bool is_final = search->spent >= final_stage * allowance;
    Caution caution = is_final ? (Caution){0.9, (planned + 3) / 4} : (Caution){0.5, 1};
    Outlook *outlook = outlook_create(&search->problem, &search->beliefs, search->candidates.items,
                                      search->candidates.count, caution);
    if (outlook->count && search->spent < allowance)
        plan_round(search, outlook, is_final);
    else if (search->round < 3) /* all have failed so far */
        spread_candidates(search, (int)fmin(allowance - search->spent, search->spent));
    if (outlook->count && !search->trials.count) {
        search->choice = &search->candidates.items[search->beliefs.leader];
        search->choice_is_safe = outlook->leader_is_safe;
    }
    free(outlook);
}

void search_ask(Search *search)
{
    search->trials.count = 0;
    if (search->ended)
        return;
    if (search->round == 0)
        start(search);
    else
        continue_search(search);
    search->round++;
    search->ended = search->trials.count == 0;
}

void search_tell(Search *search, Trial trial, const double *values, const char *failure)
{
    Candidate *candidate = &search->candidates.items[trial.candidate];
    size_t count = problem_responses(&search->problem);
    if (failure && !candidate->failure)
        candidate->failure = arena_text(&search->arena, failure);
    if (!failure)
        memcpy(candidate->values + (size_t)trial.replication * count, values,
               count * sizeof *values);
}

void search_free(Search *search)
{
    array_free(&search->candidates);
    array_free(&search->trials);
    digests_free(&search->known);
    arena_free(&search->arena);
}
