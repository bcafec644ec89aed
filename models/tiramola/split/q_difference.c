/* The criterion q-value_difference: split where, on one side of the cut, another action comes
 * closest to the leaf's best one, or beats it by most. The sample holds all actions' experiences.
 */
#include "models/tiramola/split/criteria.h"

typedef struct {
    Splitter *splitter;
    size_t count;
    int best;
    double best_count;
    double longest_tie;  /* among the scores, for a rank test */
    double lowest;       /* the value of the best cut so far, or NAN */
    RankedColumn column; /* the one in hand */
} Search;

/* One side of a cut, growing by a member at a time from one end of the sorted sample. The
 * splitter's `groups` has the action of each member on it, and -1 for the rest. */
typedef struct {
    Sums scores[ENGINE_MOST_ACTIONS];     /* by action */
    double overlaps[ENGINE_MOST_ACTIONS]; /* with the best action, at the last rank test */
} Side;

static TestStatistic rank_against_best(const Search *search, Side *side, int other)
{
    Splitter *splitter = search->splitter;
    const TestLevel *level = &splitter->settings->level;
    double own = side->scores[other].count, best = side->scores[search->best].count;
    if (!ranks_may_reach(level->test, own, best, side->overlaps[other], search->longest_tie,
                         level->least_significant))
        return (TestStatistic){0};
    GroupPair pair = {splitter->groups, other, search->best, (int64_t)own, (int64_t)best};
    TestStatistic statistic = rank_statistic(level->test, splitter->by_score, search->count, pair);
    side->overlaps[other] = statistic.overlap;
    return statistic;
}

static bool differs_from_best(const Search *search, Side *side, int action)
{
    const TestLevel *level = &search->splitter->settings->level;
    const Sums *own = &side->scores[action];
    const Sums *best = &side->scores[search->best];
    if (test_uses_ranks(level->test))
        return level_is_reached(level, rank_against_best(search, side, action));
    return t_may_reach(level->test, own, best, level->least_significant) &&
           level_is_reached(level, t_statistic(level->test, own, best));
}

/* The least lead of the best action over one that differs significantly; else infinite. */
static inline double least_lead(const Search *search, Side *side)
{
    const TiramolaSettings *settings = search->splitter->settings;
    double least = INFINITY;
    for (int action = 0; action < settings->actions.count; action++)
        if (action != search->best && side->scores[action].count >= settings->min_measurements &&
            differs_from_best(search, side, action))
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
    int member = member_at(search->column, rank);
    splitter->groups[member] = splitter->actions[member];
    sums_add(&side->scores[splitter->actions[member]], splitter->scores[member]);
    double here = side->scores[search->best].count;
    return lesser(here, search->best_count - here) >= splitter->settings->min_measurements &&
           !cut_parts_ties(search->column, cut);
}

static void try_column(Search *search, Split *split)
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
            *split = split_of_cut(search->column, cut);
        }
    }
}

bool split_by_q_difference(Splitter *splitter, LeafSample *sample, int best_action, Split *split)
{
    const TiramolaSettings *settings = splitter->settings;
    Search search = {splitter, sample->rows.count, best_action, .lowest = NAN};
    for (size_t i = 0; i < search.count; i++)
        search.best_count += splitter->actions[i] == best_action;
    sample_rank(sample, &splitter->rows);
    if (test_uses_ranks(settings->stat_test)) {
        sample_sort_scores(sample, &splitter->rows, splitter->scores, splitter->by_score);
        search.longest_tie = longest_tie_in(splitter->by_score, search.count);
    }
    for (int column = 0; column < settings->columns.splittable; column++) {
        search.column = sample_column(sample, &splitter->rows, column);
        if (measurement_at(search.column, 0) < measurement_at(search.column, search.count - 1))
            try_column(&search, split);
    }
    return !isnan(search.lowest);
}
