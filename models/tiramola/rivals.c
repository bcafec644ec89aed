/* The criterion q-value_difference: split where, on one side of the cut, another action comes
 * closest to the leaf's best one, or beats it by most. The sample holds all actions' experiences.
 */
#include "models/tiramola/criteria.h"

typedef struct {
    Splitter *splitter;
    size_t count;
    int best;
    double lowest; /* the value of the best cut so far, or NAN */
} Search;

/* One side of a cut, growing by a member at a time from one end of the sorted sample. */
typedef struct {
    size_t from, to;                  /* its ranks */
    Sums scores[ENGINE_MOST_ACTIONS]; /* by action */
    double
        leads[ENGINE_MOST_ACTIONS]; /* of the best action over each rival; NAN if not yet known */
} Side;

static Evidence rival_evidence(const Search *search, const Side *side, int rival)
{
    Splitter *splitter = search->splitter;
    StatTest test = splitter->settings->stat_test;
    if (!test_uses_ranks(test))
        return t_evidence(test, &side->scores[rival], &side->scores[search->best]);
    memset(splitter->groups, GROUP_NEITHER, search->count);
    for (size_t rank = side->from; rank < side->to; rank++) {
        int member = splitter->by_measurement[rank].member;
        int action = splitter->actions[member];
        splitter->groups[member] =
            (uint8_t)(GROUP_NEITHER - 2 * (action == rival) - (action == search->best));
    }
    return rank_evidence(test, splitter->by_score, search->count, splitter->groups);
}

/* Infinite if the action is no rival, or could not make the best cut anyway. */
static double lead_over(const Search *search, const Side *side, int rival)
{
    const TiramolaSettings *settings = search->splitter->settings;
    if (rival == search->best || side->scores[rival].count < settings->min_measurements)
        return INFINITY;
    double lead = sums_difference(&side->scores[search->best], &side->scores[rival]);
    bool counts = !(lead >= search->lowest) &&
                  judge_accepts(&settings->judge, rival_evidence(search, side, rival));
    return counts ? lead : INFINITY;
}

static double least_lead(const Search *search, Side *side)
{
    double least = INFINITY;
    for (int action = 0; action < search->splitter->settings->actions.count; action++) {
        if (isnan(side->leads[action]))
            side->leads[action] = lead_over(search, side, action);
        least = smaller(least, side->leads[action]);
    }
    return least;
}

static void add_member(const Search *search, Side *side, int member)
{
    const Splitter *splitter = search->splitter;
    int taken = splitter->actions[member];
    sums_add(&side->scores[taken], splitter->scores[member]);
    for (int action = 0; action < splitter->settings->actions.count; action++)
        side->leads[action] = action == taken || taken == search->best ? NAN : side->leads[action];
}

static void empty_side(const Search *search, Side *side, size_t end)
{
    side->from = side->to = end;
    for (int action = 0; action < search->splitter->settings->actions.count; action++) {
        side->scores[action] = (Sums){0};
        side->leads[action] = NAN;
    }
}

static bool admits(const Search *search, const Side *side, size_t cut, size_t best_count)
{
    double here = side->scores[search->best].count;
    double least = search->splitter->settings->min_measurements;
    return here >= least && (double)best_count - here >= least &&
           !cut_parts_ties(search->splitter->by_measurement, cut);
}

static void try_column(Search *search, int column, size_t best_count, Split *split)
{
    const Pooled *sorted = search->splitter->by_measurement;
    double *upper_leads = search->splitter->weights; /* by cut */
    Side side;
    empty_side(search, &side, search->count);
    for (size_t cut = search->count - 1; cut > 0; cut--) {
        add_member(search, &side, sorted[--side.from].member);
        if (admits(search, &side, cut, best_count))
            upper_leads[cut] = least_lead(search, &side);
    }
    empty_side(search, &side, 0);
    for (size_t cut = 1; cut < search->count; cut++) {
        add_member(search, &side, sorted[side.to++].member);
        if (!admits(search, &side, cut, best_count))
            continue;
        double lead = smaller(least_lead(search, &side), upper_leads[cut]);
        if (lead < INFINITY && (isnan(search->lowest) || clearly_above(search->lowest, lead))) {
            search->lowest = lead;
            *split = split_of_cut(sorted, column, cut);
        }
    }
}

bool split_by_rivals(Splitter *splitter, Sample *sample, int best_action, Split *split)
{
    const TiramolaSettings *settings = splitter->settings;
    Search search = {splitter, sample->rows.count, best_action, NAN};
    size_t best_count = 0;
    for (size_t i = 0; i < search.count; i++)
        best_count += splitter->actions[i] == best_action;
    if (search.count - best_count < (size_t)settings->min_measurements)
        return false;
    sample_rank(sample, &splitter->rows);
    if (test_uses_ranks(settings->stat_test))
        splitter_sort_scores(splitter, search.count);
    for (int column = 0; column < settings->columns.splittable; column++) {
        sample_sort(sample, &splitter->rows, column, splitter->by_measurement);
        try_column(&search, column, best_count, split);
    }
    return !isnan(search.lowest);
}
