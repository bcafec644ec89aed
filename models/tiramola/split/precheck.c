#include "models/tiramola/split/precheck.h"

#include "models/tiramola/split/precheck_by_value.h"
#include "models/tiramola/split/precheck_margin.h"
#include "models/tiramola/split/precheck_mid_point.h"

enum { LONGEST_PAUSE = 62 }; /* in visits */

/* Measuring the margin costs about as much as this many attempts. */
static const int attempts_per_measurement[] = {
    [TEST_STUDENT] = 4, [TEST_WELCH] = 4, [TEST_MANN_WHITNEY] = 2, [TEST_KOLMOGOROV_SMIRNOV] = 1};

struct Precheck {
    Arena arena, margin_arena;
    size_t alike; /* the first members, which score the same whatever the values of the leaves */

    ValueGroups value_groups;
    MidPointGroups *mid_point; /* for mid_point */

    Margin *margin; /* for the criteria that test cuts */
    int served;     /* the visits that it has ruled out */
    int pause;      /* the visits between measurements, which grows while they do not pay */
    int waiting;    /* what is left of that */
};

Precheck *precheck_create(const Splitter *splitter)
{
    Precheck *precheck = NEW(Precheck);
    precheck->value_groups.arena = &precheck->arena;
    if (splitter->settings->criterion == CRITERION_MID_POINT)
        precheck->mid_point = mid_point_groups_create(&precheck->arena, splitter);
    return precheck;
}

void precheck_destroy(Precheck *precheck)
{
    if (!precheck)
        return;
    arena_free(&precheck->arena);
    arena_free(&precheck->margin_arena);
    free(precheck);
}

static bool scores_are_equal(Precheck *precheck, const LeafSample *sample, const Scoring *scoring)
{
    const int *rows = sample->rows.items;
    while (precheck->alike < sample->rows.count &&
           score_alike(scoring, rows[0], rows[precheck->alike]))
        precheck->alike++;
    return precheck->alike == sample->rows.count;
}

static bool margin_serves(Precheck *precheck, const Splitter *splitter, const LeafSample *sample,
                          const Scoring *scoring)
{
    if (!precheck->margin || !margin_remains(precheck->margin, splitter, &sample->rows, scoring)) {
        arena_free(&precheck->margin_arena);
        precheck->margin = NULL;
        return false;
    }
    if (++precheck->served == attempts_per_measurement[splitter->settings->stat_test])
        precheck->pause = precheck->waiting = 0;
    return true;
}

static bool has_margin(Precheck *precheck, Splitter *splitter, LeafSample *sample,
                       const Scoring *scoring)
{
    if (margin_serves(precheck, splitter, sample, scoring))
        return true;
    if (precheck->waiting-- > 0)
        return false;
    precheck->served = 0;
    precheck->waiting = precheck->pause =
        precheck->pause < LONGEST_PAUSE ? 2 * precheck->pause + 2 : precheck->pause;
    precheck->margin = margin_measure(&precheck->margin_arena, splitter, sample, scoring);
    return margin_serves(precheck, splitter, sample, scoring);
}

bool precheck_rules_out(Precheck *precheck, Splitter *splitter, LeafSample *sample,
                        const Scoring *scoring)
{
    if (scores_are_equal(precheck, sample, scoring) ||
        value_groups_rule_out(&precheck->value_groups, splitter, sample, scoring))
        return true;
    if (precheck->mid_point)
        return mid_point_groups_rule_out(precheck->mid_point, splitter, sample, scoring);
    return criterion_tests_cuts(splitter->settings->criterion) &&
           has_margin(precheck, splitter, sample, scoring);
}
