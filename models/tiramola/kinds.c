#include "models/tiramola/kinds.h"

enum { MOST_KINDS = 64, MOST_CUTS = 64 };

/* Scores that vary by less than this share of their size vary by rounding, as sums do not show. */
#define FAINTEST_VARIATION 1e-9

static void note_cuts(Kinds *kinds, const double *row, int columns)
{
    for (int column = 0; column < columns; column++) {
        bool known = false;
        for (size_t i = 0; i < kinds->cuts.count; i++)
            known |= kinds->cuts.items[i].column == column &&
                     kinds->cuts.items[i].threshold == row[column];
        if (!known)
            array_push(&kinds->cuts, (Split){column, row[column]});
    }
}

static void add_to_kind(Kinds *kinds, const Splitter *splitter, const Scoring *scoring, int row)
{
    int columns = splitter->settings->columns.splittable;
    const double *measurements = rows_at(&splitter->rows, row);
    size_t kind = 0;
    for (; kind < kinds->list.count; kind++) {
        int other = kinds->list.items[kind].row;
        if (end_alike(scoring, row, other) && memcmp(measurements, rows_at(&splitter->rows, other),
                                                     columns * sizeof *measurements) == 0)
            break;
    }
    if (kind == kinds->list.count) {
        array_push(&kinds->list, (Kind){row});
        note_cuts(kinds, measurements, columns);
        kinds->too_varied = kind == MOST_KINDS || kinds->cuts.count > (size_t)columns + MOST_CUTS;
    }
    sums_add(&kinds->list.items[kind].rewards, scoring->steps[row].reward);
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

static bool cut_may_pass(const Kinds *kinds, const Splitter *splitter, const Scoring *scoring,
                         Split cut)
{
    const TiramolaSettings *settings = splitter->settings;
    Sums sides[2] = {0};
    for (const Kind *kind = kinds->list.items; kind < kinds->list.items + kinds->list.count; kind++)
        sums_merge(&sides[split_sends_up(cut, rows_at(&splitter->rows, kind->row))], &kind->rewards,
                   score_of(scoring, kind->row));
    double fewer = lesser(sides[0].count, sides[1].count);
    if (settings->criterion == CRITERION_MID_POINT)
        return fewer > 0;
    if (fewer < settings->min_measurements)
        return false;
    if (test_uses_ranks(settings->stat_test) || !criterion_tests_cuts(settings->criterion))
        return true;
    double spread = sums_spread(&sides[0]) + sums_spread(&sides[1]);
    double faintest = FAINTEST_VARIATION * sides[0].origin;
    if (spread > 0 && spread < faintest * faintest * (sides[0].count + sides[1].count))
        return true;
    Evidence evidence = t_evidence(settings->stat_test, &sides[0], &sides[1]);
    evidence.statistic *= STATISTIC_SLACK;
    return judge_accepts(&settings->judge, evidence);
}

bool kinds_rule_out(Kinds *kinds, const Splitter *splitter, const LeafSample *sample,
                    const Scoring *scoring)
{
    while (!kinds->too_varied && kinds->members < sample->rows.count)
        add_to_kind(kinds, splitter, scoring, sample->rows.items[kinds->members++]);
    for (size_t i = 0; !kinds->too_varied && i < kinds->cuts.count; i++)
        if (cut_may_pass(kinds, splitter, scoring, kinds->cuts.items[i]))
            return false;
    return !kinds->too_varied;
}

void kinds_free(Kinds *kinds)
{
    array_free(&kinds->list);
    array_free(&kinds->cuts);
}
