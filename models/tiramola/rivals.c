/* The criterion q-value_difference: split where, on one side of the cut, another action comes
 * closest to the leaf's best one, or beats it by most. The sample holds all actions' experiences.
 */
#include "models/tiramola/criteria.h"

typedef struct {
    Splitter *splitter;
    size_t count;
    int best;
    double best_count;
    double longest_tie; /* among the scores, for a rank test */
    double lowest;      /* the value of the best cut so far, or NAN */
} Search;

/* One side of a cut, growing by a member at a time from one end of the sorted sample. The
 * splitter's `groups` has the action of each member on it, and -1 for the rest. */
typedef struct {
    Sums scores[ENGINE_MOST_ACTIONS];     /* by action */
    double overlaps[ENGINE_MOST_ACTIONS]; /* with the best action, at the last rank test */
} Side;

static Evidence rank_rival(const Search *search, Side *side, int rival)
{
    Splitter *splitter = search->splitter;
    const Judge *judge = &splitter->settings->judge;
    double own = side->scores[rival].count, best = side->scores[search->best].count;
    if (!ranks_may_reach(judge->test, own, best, side->overlaps[rival], search->longest_tie,
                         judge->hopeless))
        return (Evidence){0};
    Contrast contrast = {splitter->groups, rival, search->best, (int64_t)own, (int64_t)best};
    Evidence evidence = rank_evidence(judge->test, splitter->by_score, search->count, contrast);
    side->overlaps[rival] = evidence.overlap;
    return evidence;
}

static bool is_rival(const Search *search, Side *side, int action)
{
    const Judge *judge = &search->splitter->settings->judge;
    const Sums *own = &side->scores[action];
    const Sums *best = &side->scores[search->best];
    if (test_uses_ranks(judge->test))
        return judge_accepts(judge, rank_rival(search, side, action));
    return t_may_reach(judge->test, own, best, judge->hopeless) &&
           judge_accepts(judge, t_evidence(judge->test, own, best));
}

/* The least lead of the best action over a rival; infinite if it has none. */
static inline double least_lead(const Search *search, Side *side)
{
    const TiramolaSettings *settings = search->splitter->settings;
    double least = INFINITY;
    for (int action = 0; action < settings->actions.count; action++)
        if (action != search->best && side->scores[action].count >= settings->min_measurements &&
            is_rival(search, side, action))
            least =
                lesser(least, sums_difference(&side->scores[search->best], &side->scores[action]));
    return least;
}

static void empty_side(const Search *search, Side *side)
{
    memset(search->splitter->groups, -1, search->count * sizeof *search->splitter->groups);
    for (int action = 0; action < search->splitter->settings->actions.count; action++) {
        side->scores[action] = (Sums){0};
        side->overlaps[action] = 0;
    }
}

/* Adds the member at a rank to the side. Returns whether `cut`, which then bounds it, will do. */
static inline bool grow_side(const Search *search, Side *side, size_t rank, size_t cut)
{
    const Splitter *splitter = search->splitter;
    int member = splitter->by_measurement[rank].member;
    splitter->groups[member] = splitter->actions[member];
    sums_add(&side->scores[splitter->actions[member]], splitter->scores[member]);
    double here = side->scores[search->best].count;
    return lesser(here, search->best_count - here) >= splitter->settings->min_measurements &&
           !cut_parts_ties(splitter->by_measurement, cut);
}

static void try_column(Search *search, int column, Split *split)
{
    double *upper_leads = search->splitter->weights; /* by cut */
    Side side;
    empty_side(search, &side);
    for (size_t cut = search->count - 1; cut > 0; cut--)
        if (grow_side(search, &side, cut, cut))
            upper_leads[cut] = least_lead(search, &side);
    empty_side(search, &side);
    for (size_t cut = 1; cut < search->count; cut++) {
        if (!grow_side(search, &side, cut - 1, cut))
            continue;
        double lead = lesser(least_lead(search, &side), upper_leads[cut]);
        if (lead < INFINITY && (isnan(search->lowest) || clearly_above(search->lowest, lead))) {
            search->lowest = lead;
            *split = split_of_cut(search->splitter->by_measurement, column, cut);
        }
    }
}

bool split_by_rivals(Splitter *splitter, LeafSample *sample, int best_action, Split *split)
{
    const TiramolaSettings *settings = splitter->settings;
    Search search = {splitter, sample->rows.count, best_action, .lowest = NAN};
    for (size_t i = 0; i < search.count; i++)
        search.best_count += splitter->actions[i] == best_action;
    sample_rank(sample, &splitter->rows);
    if (test_uses_ranks(settings->stat_test)) {
        sample_sort_scores(sample, splitter->scores, splitter->by_score);
        search.longest_tie = pooled_longest_tie(splitter->by_score, search.count);
    }
    for (int column = 0; column < settings->columns.splittable; column++) {
        sample_sort(sample, &splitter->rows, column, splitter->by_measurement);
        if (splitter->by_measurement[0].value < splitter->by_measurement[search.count - 1].value)
            try_column(&search, column, split);
    }
    return !isnan(search.lowest);
}
