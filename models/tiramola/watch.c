#include "models/tiramola/watch.h"

enum { MOST_KINDS = 64, MOST_CUTS = 64 };

/* Scores that vary by less than this share of their size vary by rounding, as sums do not show. */
#define FAINTEST_VARIATION 1e-9

/* Allows for the different rounding of sums that were put together from parts. */
#define STATISTIC_SLACK 1.001

/* The experiences that have the same measurements and end in the same leaf. */
typedef struct {
    int row; /* of one of them */
    Sums rewards;
} Kind;

struct Watch {
    size_t alike; /* the first members, which score the same whatever the values of the leaves */

    /* While measurements take few values, the sample is summed up by kind. */
    size_t sorted_members;
    bool too_varied;
    ARRAY(Kind) kinds;
    ARRAY(Split) cuts; /* one just below each value seen in each column */

    /* For mid_point, members far from the pivot are summed up once, as bad (0) or good (1). */
    size_t settled_members; /* those that were looked at then */
    Group *settled[2];
    RowList unsettled;
    RowList witnesses[2]; /* of the settled that end in each leaf, the one nearest to the pivot */
};

Watch *watch_create(const Splitter *splitter)
{
    Watch *watch = NEW(Watch);
    for (int good = 0; good < 2; good++)
        watch->settled[good] = allocate(1, group_size(splitter->rows.width));
    return watch;
}

void watch_destroy(Watch *watch)
{
    if (!watch)
        return;
    for (int good = 0; good < 2; good++) {
        free(watch->settled[good]);
        array_free(&watch->witnesses[good]);
    }
    array_free(&watch->unsettled);
    array_free(&watch->kinds);
    array_free(&watch->cuts);
    free(watch);
}

static bool end_alike(const Scoring *scoring, int a, int b)
{
    return scoring->discount == 0 || scoring->steps[a + 1].leaf == scoring->steps[b + 1].leaf;
}

static bool scores_are_equal(Watch *watch, const Sample *sample, const Scoring *scoring)
{
    const int *rows = sample->rows.items;
    while (watch->alike < sample->rows.count && end_alike(scoring, rows[0], rows[watch->alike]) &&
           scoring->steps[rows[0]].reward == scoring->steps[rows[watch->alike]].reward)
        watch->alike++;
    return watch->alike == sample->rows.count;
}

static void note_cuts(Watch *watch, const double *row, int columns)
{
    for (int column = 0; column < columns; column++) {
        bool known = false;
        for (size_t i = 0; i < watch->cuts.count; i++)
            known |= watch->cuts.items[i].column == column &&
                     watch->cuts.items[i].threshold == row[column];
        if (!known)
            array_push(&watch->cuts, (Split){column, row[column]});
    }
}

static void add_to_kind(Watch *watch, const Splitter *splitter, const Scoring *scoring, int row)
{
    int columns = splitter->settings->columns.splittable;
    const double *measurements = rows_at(&splitter->rows, row);
    size_t kind = 0;
    for (; kind < watch->kinds.count; kind++) {
        int other = watch->kinds.items[kind].row;
        if (end_alike(scoring, row, other) && memcmp(measurements, rows_at(&splitter->rows, other),
                                                     columns * sizeof *measurements) == 0)
            break;
    }
    if (kind == watch->kinds.count) {
        array_push(&watch->kinds, (Kind){row});
        note_cuts(watch, measurements, columns);
        watch->too_varied = kind == MOST_KINDS || watch->cuts.count > (size_t)columns + MOST_CUTS;
    }
    sums_add(&watch->kinds.items[kind].rewards, scoring->steps[row].reward);
}

/* Adds the members of `part`, all moved so that its first one is `origin`. */
static void sums_merge(Sums *sums, const Sums *part, double origin)
{
    if (sums->count == 0)
        sums->origin = origin;
    double shift = origin - sums->origin;
    sums->count += part->count;
    sums->sum += part->sum + part->count * shift;
    sums->squares += part->squares + (2 * part->sum + part->count * shift) * shift;
}

static bool cut_may_pass(const Watch *watch, const Splitter *splitter, const Scoring *scoring,
                         Split cut)
{
    const TiramolaSettings *settings = splitter->settings;
    Sums sides[2] = {0};
    for (const Kind *kind = watch->kinds.items; kind < watch->kinds.items + watch->kinds.count;
         kind++)
        sums_merge(&sides[split_sends_up(cut, rows_at(&splitter->rows, kind->row))], &kind->rewards,
                   score_of(scoring, kind->row));
    double fewer = lesser(sides[0].count, sides[1].count);
    if (settings->criterion == CRITERION_MID_POINT)
        return fewer > 0;
    if (fewer < settings->min_measurements)
        return false;
    if (test_uses_ranks(settings->stat_test) || settings->criterion > CRITERION_MAX_POINT)
        return true;
    double spread = sums_spread(&sides[0]) + sums_spread(&sides[1]);
    double faintest = FAINTEST_VARIATION * sides[0].origin;
    if (spread > 0 && spread < faintest * faintest * (sides[0].count + sides[1].count))
        return true;
    Evidence evidence = t_evidence(settings->stat_test, &sides[0], &sides[1]);
    evidence.statistic *= STATISTIC_SLACK;
    return judge_accepts(&settings->judge, evidence);
}

static bool no_cut_passes(Watch *watch, const Splitter *splitter, const Sample *sample,
                          const Scoring *scoring)
{
    while (!watch->too_varied && watch->sorted_members < sample->rows.count)
        add_to_kind(watch, splitter, scoring, sample->rows.items[watch->sorted_members++]);
    for (size_t i = 0; !watch->too_varied && i < watch->cuts.count; i++)
        if (cut_may_pass(watch, splitter, scoring, watch->cuts.items[i]))
            return false;
    return !watch->too_varied;
}

static bool is_good(const Scoring *scoring, int row)
{
    return score_of(scoring, row) >= scoring->pivot;
}

/* A distance from the pivot within which lie about √n of n members: the least among √n of them. */
static double unsettling_distance(const RowList *rows, const Scoring *scoring)
{
    double distance = INFINITY;
    for (size_t i = 0; i < rows->count; i += (size_t)sqrt((double)rows->count))
        distance = lesser(distance, fabs(score_of(scoring, rows->items[i]) - scoring->pivot));
    return distance;
}

static void settle(Watch *watch, const Splitter *splitter, const RowList *rows,
                   const Scoring *scoring)
{
    double distance = unsettling_distance(rows, scoring);
    int *places = NEW_ARRAY(int, 2 * (size_t)scoring->leaves); /* in `witnesses`, plus 1 */
    watch->settled_members = rows->count;
    watch->settled[0]->count = watch->settled[1]->count = 0;
    watch->unsettled.count = watch->witnesses[0].count = watch->witnesses[1].count = 0;
    for (size_t i = 0; i < rows->count; i++) {
        int row = rows->items[i];
        if (fabs(score_of(scoring, row) - scoring->pivot) < distance) {
            array_push(&watch->unsettled, row);
            continue;
        }
        bool good = is_good(scoring, row);
        group_add(watch->settled[good], rows_at(&splitter->rows, row), splitter->rows.width);
        RowList *witnesses = &watch->witnesses[good];
        int *place = &places[2 * scoring->steps[row + 1].leaf + good];
        if (*place == 0) {
            array_push(witnesses, row);
            *place = (int)witnesses->count;
        }
        int *witness = &witnesses->items[*place - 1];
        if ((scoring->steps[row].reward < scoring->steps[*witness].reward) == good)
            *witness = row;
    }
    free(places);
}

static bool is_still_settled(const Watch *watch, const RowList *rows, const Scoring *scoring)
{
    size_t newer = rows->count - watch->settled_members;
    bool holds = newer * newer < 8 * watch->settled_members;
    for (int good = 0; good < 2; good++)
        for (size_t i = 0; holds && i < watch->witnesses[good].count; i++)
            holds = is_good(scoring, watch->witnesses[good].items[i]) == good;
    return holds;
}

static void add_to_pair(Splitter *splitter, const Scoring *scoring, const RowList *rows,
                        size_t first)
{
    for (size_t i = first; i < rows->count; i++)
        group_add(splitter->pair[is_good(scoring, rows->items[i])],
                  rows_at(&splitter->rows, rows->items[i]), splitter->rows.width);
}

static bool groups_do_not_differ(Watch *watch, Splitter *splitter, const RowList *rows,
                                 const Scoring *scoring)
{
    if (!is_still_settled(watch, rows, scoring))
        settle(watch, splitter, rows, scoring);
    Group **pair = splitter->pair;
    for (int good = 0; good < 2; good++)
        memcpy(pair[good], watch->settled[good], group_size(splitter->rows.width));
    add_to_pair(splitter, scoring, &watch->unsettled, 0);
    add_to_pair(splitter, scoring, rows, watch->settled_members);
    return lesser(pair[0]->count, pair[1]->count) < splitter->settings->min_measurements ||
           (!test_uses_ranks(splitter->settings->stat_test) &&
            !split_between_groups(splitter, pair[0], pair[1], NULL, &(Split){0}));
}

bool watch_rules_out(Watch *watch, Splitter *splitter, const Sample *sample, const Scoring *scoring)
{
    return scores_are_equal(watch, sample, scoring) ||
           no_cut_passes(watch, splitter, sample, scoring) ||
           (splitter->settings->criterion == CRITERION_MID_POINT &&
            groups_do_not_differ(watch, splitter, &sample->rows, scoring));
}
