#include "models/tiramola/watch.h"

#include "models/tiramola/leeway.h"
#include "models/tiramola/settlement.h"

enum { MOST_KINDS = 64, MOST_CUTS = 64 };

/* In visits. A survey costs about as much as the attempts of a few. */
enum { WORTH_A_SURVEY = 3, LONGEST_PAUSE = 62 };

/* Scores that vary by less than this share of their size vary by rounding, as sums do not show. */
#define FAINTEST_VARIATION 1e-9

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

    Settlement *settlement; /* for mid_point */

    Leeway *leeway; /* for the criteria that test cuts */
    int served;     /* the visits that it has ruled out */
    int pause;      /* the visits between surveys, which grows while they do not pay */
    int waiting;    /* what is left of that */
};

Watch *watch_create(const Splitter *splitter)
{
    Watch *watch = NEW(Watch);
    if (splitter->settings->criterion == CRITERION_MID_POINT)
        watch->settlement = settlement_create(splitter);
    return watch;
}

void watch_destroy(Watch *watch)
{
    if (!watch)
        return;
    array_free(&watch->kinds);
    array_free(&watch->cuts);
    settlement_destroy(watch->settlement);
    leeway_destroy(watch->leeway);
    free(watch);
}

static bool tests_cuts(Criterion criterion)
{
    return criterion == CRITERION_ANY_POINT || criterion == CRITERION_MEDIAN_POINT ||
           criterion == CRITERION_MAX_POINT;
}

static bool scores_are_equal(Watch *watch, const Sample *sample, const Scoring *scoring)
{
    const int *rows = sample->rows.items;
    while (watch->alike < sample->rows.count && score_alike(scoring, rows[0], rows[watch->alike]))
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
    if (test_uses_ranks(settings->stat_test) || !tests_cuts(settings->criterion))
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

static bool has_leeway(Watch *watch, Splitter *splitter, Sample *sample, const Scoring *scoring)
{
    if (watch->leeway && leeway_remains(watch->leeway, splitter, &sample->rows, scoring)) {
        if (++watch->served == WORTH_A_SURVEY)
            watch->pause = watch->waiting = 0;
        return true;
    }
    leeway_destroy(watch->leeway);
    watch->leeway = NULL;
    if (watch->waiting-- > 0)
        return false;
    watch->served = 0;
    watch->waiting = watch->pause = watch->pause < LONGEST_PAUSE ? 2 * watch->pause + 2 : watch->pause;
    watch->leeway = leeway_survey(splitter, sample, scoring);
    return watch->leeway && leeway_remains(watch->leeway, splitter, &sample->rows, scoring);
}

bool watch_rules_out(Watch *watch, Splitter *splitter, Sample *sample, const Scoring *scoring)
{
    if (scores_are_equal(watch, sample, scoring) || no_cut_passes(watch, splitter, sample, scoring))
        return true;
    if (watch->settlement)
        return settlement_rules_out(watch->settlement, splitter, sample, scoring);
    return tests_cuts(splitter->settings->criterion) &&
           has_leeway(watch, splitter, sample, scoring);
}
