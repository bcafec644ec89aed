#include "models/tiramola/watch.h"

#include "models/tiramola/kinds.h"
#include "models/tiramola/leeway.h"
#include "models/tiramola/settlement.h"

/* In visits. A survey costs about as much as the attempts of a few. */
enum { WORTH_A_SURVEY = 3, LONGEST_PAUSE = 62 };

struct Watch {
    size_t alike; /* the first members, which score the same whatever the values of the leaves */

    Kinds kinds;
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
    kinds_free(&watch->kinds);
    settlement_destroy(watch->settlement);
    leeway_destroy(watch->leeway);
    free(watch);
}

static bool scores_are_equal(Watch *watch, const LeafSample *sample, const Scoring *scoring)
{
    const int *rows = sample->rows.items;
    while (watch->alike < sample->rows.count && score_alike(scoring, rows[0], rows[watch->alike]))
        watch->alike++;
    return watch->alike == sample->rows.count;
}

static bool has_leeway(Watch *watch, Splitter *splitter, LeafSample *sample, const Scoring *scoring)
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
    watch->waiting = watch->pause =
        watch->pause < LONGEST_PAUSE ? 2 * watch->pause + 2 : watch->pause;
    watch->leeway = leeway_survey(splitter, sample, scoring);
    return watch->leeway && leeway_remains(watch->leeway, splitter, &sample->rows, scoring);
}

bool watch_rules_out(Watch *watch, Splitter *splitter, LeafSample *sample, const Scoring *scoring)
{
    if (scores_are_equal(watch, sample, scoring) ||
        kinds_rule_out(&watch->kinds, splitter, sample, scoring))
        return true;
    if (watch->settlement)
        return settlement_rules_out(watch->settlement, splitter, sample, scoring);
    return criterion_tests_cuts(splitter->settings->criterion) &&
           has_leeway(watch, splitter, sample, scoring);
}
