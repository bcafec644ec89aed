/* Each test divides a difference between the two sides by its standard error: the difference of the
 * mean scores, U as a share of all pairs, or Kolmogorov's D. The survey notes both for tiers of
 * cuts. Later, bounds say how far the difference can have grown and the error shrunk. */
#include "models/tiramola/leeway.h"

/* Of the size of a score. More than the rounding in two scores and their difference. */
#define SCORE_ROUNDING 1e-15

/* With less than this between the root of Kolmogorov's statistic and its limit, the survey would
 * cost more than it can save. */
#define LEAST_HEADROOM 0.3

/* Of one cut, or the worst of several. */
typedef struct {
    double statistic, variance;
} Reading;

/* The members that have come since the survey. A member's pull, over the size of the side that it
 * joins, is the most that it can add to the difference. */
typedef struct {
    double count, pull;
} Newcomers;

/* The cuts of one column that left from `fewest` to `most` members on their smaller side. A tier
 * with a `fewest` of 0 has those that were too near an end to be tried. */
typedef struct {
    int column;
    double fewest, most;
    double low, high;   /* only a measurement outside these can join a smaller side */
    double root, error; /* of the highest statistic, and of the lowest variance */
    Newcomers near;     /* those with such a measurement */
} Tier;

/* A leaf in which members end, and the value that it had when the first of them was scored. */
typedef struct {
    int leaf;
    double value;
} Destination;

/* While scores move against each other by less than `drift`, no member passes more than `passed`.
 */
typedef struct {
    double drift, passed;
} Crowding;

struct Leeway {
    size_t members, most_newcomers;
    double mean, spread, largest; /* of the scores */
    Newcomers all;
    ARRAY(Tier) tiers;
    ARRAY(Destination) destinations;
    ARRAY(Crowding) crowdings; /* for a rank test, by rising drift */
};

typedef struct {
    Splitter *splitter;
    const LeafSample *sample;
    size_t count;
    double untied_share; /* for Mann-Whitney */
    Reading *readings;   /* by cut, of the column in hand */
} Survey;

/* The sizes of tiers and crowds. */
static size_t next_size(size_t size)
{
    return size + size / 2 + 1;
}

static void read_t_tests(const Survey *survey, size_t first)
{
    Splitter *splitter = survey->splitter;
    const Pooled *sorted = splitter->by_measurement;
    splitter_sum_from_ranks(splitter, first, survey->count);
    Sums below = {0};
    for (size_t cut = 1; cut <= survey->count - first; cut++) {
        sums_add(&below, splitter->scores[sorted[cut - 1].member]);
        if (cut < first)
            continue;
        const Sums *above = &splitter->from_rank[cut];
        double difference = sums_difference(&below, above);
        double variance = t_variance(splitter->settings->stat_test, &below, above);
        survey->readings[cut] = (Reading){difference * difference / variance, variance};
    }
}

static void read_mann_whitney(const Survey *survey, size_t first)
{
    const Splitter *splitter = survey->splitter;
    double excess = 0;
    for (size_t cut = 1; cut <= survey->count - first; cut++) {
        excess += splitter->weights[splitter->by_measurement[cut - 1].member];
        double below = (double)cut, above = (double)(survey->count - cut);
        double variance = mann_whitney_variance(below, above, survey->untied_share);
        double corrected = fabs(excess) + 0.5;
        survey->readings[cut] =
            (Reading){corrected * corrected / variance, variance / (below * above * below * above)};
    }
}

/* Looks at the bands again whenever the bound has used up a quarter of the headroom. */
static bool read_kolmogorov(const Survey *survey, size_t first)
{
    Splitter *splitter = survey->splitter;
    double limit = sqrt(splitter->settings->judge.hopeless);
    double gap = 0, tolerated = 0;
    bands_rewind(&splitter->bands);
    for (size_t cut = first; cut <= survey->count - first; cut++) {
        double below = (double)cut, above = (double)(survey->count - cut);
        double scale = kolmogorov_scale(below, above), per_gap = scale / (below * above);
        gap += (double)survey->count;
        if (gap * per_gap > tolerated) {
            gap = bands_gap_at(&splitter->bands, splitter->by_measurement, cut, limit / per_gap);
            double headroom = limit - gap * per_gap;
            if (headroom < LEAST_HEADROOM)
                return false;
            tolerated = limit - headroom * 3 / 4;
        }
        survey->readings[cut] = (Reading){gap * per_gap * gap * per_gap, 1 / (scale * scale)};
    }
    return true;
}

/* Of the cuts that leave at least `first` members on each side. False if that was given up. */
static bool read_cuts(const Survey *survey, size_t first)
{
    StatTest test = survey->splitter->settings->stat_test;
    if (test == TEST_KOLMOGOROV_SMIRNOV)
        return read_kolmogorov(survey, first);
    (test == TEST_MANN_WHITNEY ? read_mann_whitney : read_t_tests)(survey, first);
    return true;
}

static Tier tier_of(const Survey *survey, int column, size_t fewest, size_t most)
{
    const Pooled *sorted = survey->splitter->by_measurement;
    return (Tier){column, (double)fewest, (double)most, sorted[most].value,
                  sorted[survey->count - most - 1].value};
}

static void add_tier(Leeway *leeway, const Survey *survey, int column, size_t fewest, size_t most)
{
    Reading worst = {0, INFINITY};
    for (size_t i = 2 * fewest; i <= 2 * most + 1; i++) {
        size_t cut = i % 2 ? survey->count - i / 2 : i / 2;
        if (!cut_parts_ties(survey->splitter->by_measurement, cut))
            worst = (Reading){greater(survey->readings[cut].statistic, worst.statistic),
                              lesser(survey->readings[cut].variance, worst.variance)};
    }
    Tier tier = tier_of(survey, column, fewest, most);
    tier.root = sqrt(worst.statistic);
    tier.error = sqrt(worst.variance);
    if (worst.variance < INFINITY)
        array_push(&leeway->tiers, tier);
}

/* The smaller side of the cut nearest the middle, or 0. */
static size_t most_even_side(const Pooled *sorted, size_t count)
{
    size_t side = count / 2;
    while (side > 0 && cut_parts_ties(sorted, side) && cut_parts_ties(sorted, count - side))
        side--;
    return side;
}

static bool survey_column(Leeway *leeway, const Survey *survey, int column)
{
    Splitter *splitter = survey->splitter;
    sample_sort(survey->sample, &splitter->rows, column, splitter->by_measurement);
    size_t first = fewest_on_a_side(splitter->settings);
    size_t last = most_even_side(splitter->by_measurement, survey->count);
    array_push(&leeway->tiers, tier_of(survey, column, 0, first - 1));
    if (last < first)
        return true;
    /* The median cut of a grown sample is at least as even, less the newcomers. */
    if (splitter->settings->criterion == CRITERION_MEDIAN_POINT &&
        last > first + leeway->most_newcomers)
        first = last - leeway->most_newcomers;
    if (!read_cuts(survey, first))
        return false;
    for (size_t fewest = first, next = 0; fewest <= last; fewest = next) {
        next = next_size(fewest);
        add_tier(leeway, survey, column, fewest, next <= last ? next - 1 : last);
    }
    return true;
}

/* Members that score alike keep together whatever the values are, and so pass none of each other.
 */
static void note_crowding(Leeway *leeway, const Survey *survey, const Scoring *scoring)
{
    const Pooled *sorted = survey->splitter->by_score;
    const int *rows = survey->sample->rows.items;
    size_t count = survey->count;
    size_t *first_unlike = NEW_ARRAY(size_t, count); /* after each rank */
    first_unlike[count - 1] = count;
    for (size_t rank = count - 1; rank > 0; rank--) {
        bool alike = sorted[rank - 1].value == sorted[rank].value &&
                     score_alike(scoring, rows[sorted[rank - 1].member], rows[sorted[rank].member]);
        first_unlike[rank - 1] = alike ? first_unlike[rank] : rank;
    }
    for (size_t passed = 1; passed * passed < count; passed = next_size(passed)) {
        double narrowest = INFINITY;
        for (size_t rank = 0; rank + passed < count && first_unlike[rank] < count; rank++) {
            size_t end = first_unlike[rank] > rank + passed ? first_unlike[rank] : rank + passed;
            narrowest = lesser(sorted[end].value - sorted[rank].value, narrowest);
        }
        array_push(&leeway->crowdings, (Crowding){narrowest, (double)passed});
    }
    free(first_unlike);
}

static void prepare_ranks(Leeway *leeway, Survey *survey, LeafSample *sample,
                          const Scoring *scoring)
{
    Splitter *splitter = survey->splitter;
    sample_sort_scores(sample, splitter->scores, splitter->by_score);
    note_crowding(leeway, survey, scoring);
    if (splitter->settings->stat_test == TEST_MANN_WHITNEY)
        survey->untied_share =
            pooled_centred_ranks(splitter->by_score, survey->count, splitter->weights);
    else
        bands_form(&splitter->bands, splitter->by_score, survey->count);
}

static void note_scores(Leeway *leeway, const Survey *survey, const Scoring *scoring)
{
    bool *known = NEW_ARRAY(bool, scoring->leaves);
    Sums sums = {0};
    for (size_t i = 0; i < survey->count; i++) {
        int leaf = scoring->steps[survey->sample->rows.items[i] + 1].leaf;
        if (!known[leaf])
            array_push(&leeway->destinations, (Destination){leaf, scoring->values[leaf]});
        known[leaf] = true;
        sums_add(&sums, survey->splitter->scores[i]);
    }
    leeway->mean = sums_mean(&sums);
    leeway->spread = sqrt(sums.squares);
    leeway->largest = fabs(sums.origin) + leeway->spread;
    free(known);
}

Leeway *leeway_survey(Splitter *splitter, LeafSample *sample, const Scoring *scoring)
{
    const TiramolaSettings *settings = splitter->settings;
    size_t count = sample->rows.count;
    bool median = settings->criterion == CRITERION_MEDIAN_POINT;
    Leeway *leeway = NEW(Leeway);
    *leeway = (Leeway){count, median ? (size_t)sqrt((double)count) : count};
    Survey survey = {splitter, sample, count, .readings = NEW_ARRAY(Reading, count)};
    splitter_score(splitter, sample, scoring);
    sample_rank(sample, &splitter->rows);
    note_scores(leeway, &survey, scoring);
    if (test_uses_ranks(settings->stat_test))
        prepare_ranks(leeway, &survey, sample, scoring);
    bool ok = true;
    for (int column = 0; ok && column < settings->columns.splittable; column++)
        ok = survey_column(leeway, &survey, column);
    free(survey.readings);
    if (!ok)
        leeway_destroy(leeway);
    return ok ? leeway : NULL;
}

void leeway_destroy(Leeway *leeway)
{
    if (!leeway)
        return;
    array_free(&leeway->tiers);
    array_free(&leeway->destinations);
    array_free(&leeway->crowdings);
    free(leeway);
}

static double surveyed_value(Leeway *leeway, const Scoring *scoring, int leaf)
{
    for (size_t i = 0; i < leeway->destinations.count; i++)
        if (leeway->destinations.items[i].leaf == leaf)
            return leeway->destinations.items[i].value;
    array_push(&leeway->destinations, (Destination){leaf, scoring->values[leaf]});
    return scoring->values[leaf];
}

static double pull_of(Leeway *leeway, StatTest test, const Scoring *scoring, int row)
{
    if (test_uses_ranks(test))
        return test == TEST_MANN_WHITNEY ? 0.5 : 1;
    const TreeStep *step = &scoring->steps[row];
    double value = surveyed_value(leeway, scoring, step[1].leaf);
    return fabs(step->reward + scoring->discount * value - leeway->mean);
}

static void take_in(Leeway *leeway, const double *row, double pull)
{
    leeway->all = (Newcomers){leeway->all.count + 1, leeway->all.pull + pull};
    for (Tier *tier = leeway->tiers.items; tier < leeway->tiers.items + leeway->tiers.count; tier++)
        if (row[tier->column] < tier->low || row[tier->column] > tier->high)
            tier->near = (Newcomers){tier->near.count + 1, tier->near.pull + pull};
}

/* The most that two scores can have moved against each other. */
static double score_drift(const Leeway *leeway, const Scoring *scoring)
{
    double least = INFINITY, most = -INFINITY, largest = 0;
    for (size_t i = 0; i < leeway->destinations.count; i++) {
        Destination destination = leeway->destinations.items[i];
        double value = scoring->values[destination.leaf];
        least = lesser(value - destination.value, least);
        most = greater(value - destination.value, most);
        largest = greater(fabs(value) + fabs(destination.value), largest);
    }
    return scoring->discount * (most - least) +
           SCORE_ROUNDING * (leeway->largest + leeway->all.pull + largest);
}

static double most_passed(const Leeway *leeway, double drift)
{
    for (size_t i = 0; i < leeway->crowdings.count; i++)
        if (drift < leeway->crowdings.items[i].drift)
            return leeway->crowdings.items[i].passed;
    return INFINITY;
}

/* At least the degrees of freedom of a t-test. Welch's are few where the smaller side has nearly
 * all of the variance. */
static double most_freedom(const Leeway *leeway, const Tier *tier, StatTest test, double drift,
                           double error)
{
    double members = (double)leeway->members + leeway->all.count;
    double larger_error = (leeway->spread + leeway->all.pull + drift * sqrt(members)) /
                          ((double)leeway->members - tier->most - 1);
    double share = 1 - larger_error * larger_error / (error * error);
    return test == TEST_WELCH && share > 0
               ? lesser((tier->most + tier->near.count - 1) / (share * share), members)
               : members;
}

/* `drift` is in scores for a t-test, and in members passed for a rank test. */
static bool tier_is_safe(const Leeway *leeway, const Tier *tier, const Judge *judge, double drift)
{
    if (tier->fewest == 0)
        return tier->near.count == 0;
    double smaller = tier->fewest, larger = (double)leeway->members - tier->most;
    double shift = test_uses_ranks(judge->test) ? drift / larger : drift;
    double pull = tier->near.pull / smaller + (leeway->all.pull - tier->near.pull) / larger;
    double difference = tier->root * tier->error + pull + shift;
    /* Newcomers take nothing from a sum of squares, so only the larger counts shrink the error. */
    double growth = (1 + 2 * tier->near.count / smaller) *
                    (1 + 4 * leeway->all.count / (double)leeway->members);
    double error = tier->error / growth - shift / sqrt(smaller);
    if (!(error > 0))
        return false;
    double statistic = STATISTIC_SLACK * (difference / error) * (difference / error);
    return statistic <= judge->hopeless ||
           !judge_accepts(
               judge, (Evidence){statistic, most_freedom(leeway, tier, judge->test, drift, error)});
}

bool leeway_remains(Leeway *leeway, const Splitter *splitter, const RowList *members,
                    const Scoring *scoring)
{
    const Judge *judge = &splitter->settings->judge;
    if (members->count > leeway->members + leeway->most_newcomers)
        return false;
    for (size_t i = leeway->members + (size_t)leeway->all.count; i < members->count; i++)
        take_in(leeway, rows_at(&splitter->rows, members->items[i]),
                pull_of(leeway, judge->test, scoring, members->items[i]));
    double drift = score_drift(leeway, scoring);
    if (test_uses_ranks(judge->test))
        drift = most_passed(leeway, drift);
    for (size_t i = 0; i < leeway->tiers.count; i++)
        if (!tier_is_safe(leeway, &leeway->tiers.items[i], judge, drift))
            return false;
    return true;
}
