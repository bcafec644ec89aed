/* A scan notes each test's difference and error for ranges of cuts. Later, bounds say how far the
 * difference can have grown and the error shrunk. */
#include "models/tiramola/split/precheck_margin.h"

#include "models/tiramola/split/cut_ranges.h"

/* Of the size of a score. More than the rounding in two scores and their difference. */
#define SCORE_ROUNDING 1e-15

/* A leaf in which members end, and the value that it had when the first of them was scored. */
typedef struct {
    int leaf;
    double value;
} NextLeaf;

/* While scores move against each other by less than `drift`, no member passes more than `passed`.
 */
typedef struct {
    double drift, passed;
} RankShift;

struct Margin {
    Arena *arena;
    size_t members, most_new;
    double mean, spread, largest; /* of the scores */
    NewMembers all;
    CutRanges ranges;
    ARRAY(NextLeaf) next_leaves;
    ARRAY(RankShift) rank_shifts; /* for a rank test, by rising drift */
};

/* Members that score alike keep together whatever the values are, and so pass none of each other.
 */
static void note_rank_shifts(Margin *margin, const IndexedValue *sorted, const int *rows,
                             const Scoring *scoring)
{
    size_t count = margin->members;
    size_t *first_unlike = NEW_ARRAY(size_t, count); /* after each rank */
    first_unlike[count - 1] = count;
    for (size_t rank = count - 1; rank > 0; rank--) {
        bool alike = sorted[rank - 1].value == sorted[rank].value &&
                     score_alike(scoring, rows[sorted[rank - 1].member], rows[sorted[rank].member]);
        first_unlike[rank - 1] = alike ? first_unlike[rank] : rank;
    }
    /* The spans that start at `stride` ranks in a row are bounded together, by what they share. */
    for (size_t passed = 1; passed * passed < 4 * count; passed = next_size(passed)) {
        size_t stride = 1 + passed / 6;
        double narrowest = INFINITY;
        for (size_t rank = 0; rank + passed < count && first_unlike[rank] < count; rank += stride) {
            size_t end = first_unlike[rank] > rank + passed ? first_unlike[rank] : rank + passed;
            narrowest = lesser(sorted[end].value - sorted[rank + stride - 1].value, narrowest);
        }
        arena_push(margin->arena, &margin->rank_shifts, (RankShift){narrowest, (double)passed});
    }
    free(first_unlike);
}

static void note_scores(Margin *margin, const double *scores, const int *rows,
                        const Scoring *scoring)
{
    bool *known = NEW_ARRAY(bool, scoring->leaves);
    Sums sums = {0};
    for (size_t i = 0; i < margin->members; i++) {
        int leaf = scoring->steps[rows[i] + 1].leaf;
        if (!known[leaf])
            arena_push(margin->arena, &margin->next_leaves,
                       (NextLeaf){leaf, scoring->values[leaf]});
        known[leaf] = true;
        sums_add(&sums, scores[i]);
    }
    margin->mean = sums_mean(&sums);
    margin->spread = sqrt(sums.squares);
    margin->largest = fabs(sums.origin) + margin->spread;
    free(known);
}

Margin *margin_measure(Arena *arena, Splitter *splitter, LeafSample *sample, const Scoring *scoring)
{
    const TiramolaSettings *settings = splitter->settings;
    size_t count = sample->rows.count;
    bool median = settings->criterion == CRITERION_MEDIAN_POINT;
    Margin *margin = ARENA_NEW(arena, Margin);
    *margin = (Margin){arena, count, median ? (size_t)sqrt((double)count) : count};
    splitter_score(splitter, sample, scoring);
    sample_rank(sample, &splitter->rows);
    note_scores(margin, splitter->scores, sample->rows.items, scoring);
    if (test_uses_ranks(settings->stat_test)) {
        sample_sort_scores(sample, &splitter->rows, splitter->scores, splitter->by_score);
        note_rank_shifts(margin, splitter->by_score, sample->rows.items, scoring);
    }
    margin->ranges = cut_ranges_scan(arena, splitter, sample, margin->most_new);
    return margin;
}

static double measured_value(Margin *margin, const Scoring *scoring, int leaf)
{
    for (size_t i = 0; i < margin->next_leaves.count; i++)
        if (margin->next_leaves.items[i].leaf == leaf)
            return margin->next_leaves.items[i].value;
    arena_push(margin->arena, &margin->next_leaves, (NextLeaf){leaf, scoring->values[leaf]});
    return scoring->values[leaf];
}

static double influence_of(Margin *margin, StatTest test, const Scoring *scoring, int row)
{
    if (test_uses_ranks(test))
        return test == TEST_MANN_WHITNEY ? 0.5 : 1;
    const TreeStep *step = &scoring->steps[row];
    double value = measured_value(margin, scoring, step[1].leaf);
    return fabs(step->reward + scoring->discount * value - margin->mean);
}

static void add_member(Margin *margin, const double *row, double influence)
{
    margin->all = (NewMembers){margin->all.count + 1, margin->all.influence + influence};
    for (CutRange *range = margin->ranges.items;
         range < margin->ranges.items + margin->ranges.count; range++)
        if (row[range->column] < range->low || row[range->column] > range->high)
            range->near = (NewMembers){range->near.count + 1, range->near.influence + influence};
}

/* The most that two scores can have moved against each other. */
static double score_drift(const Margin *margin, const Scoring *scoring)
{
    double least = INFINITY, most = -INFINITY, largest = 0;
    for (size_t i = 0; i < margin->next_leaves.count; i++) {
        NextLeaf next = margin->next_leaves.items[i];
        double value = scoring->values[next.leaf];
        least = lesser(value - next.value, least);
        most = greater(value - next.value, most);
        largest = greater(fabs(value) + fabs(next.value), largest);
    }
    return scoring->discount * (most - least) +
           SCORE_ROUNDING * (margin->largest + margin->all.influence + largest);
}

static double most_passed(const Margin *margin, double drift)
{
    for (size_t i = 0; i < margin->rank_shifts.count; i++)
        if (drift < margin->rank_shifts.items[i].drift)
            return margin->rank_shifts.items[i].passed;
    return INFINITY;
}

/* At least the degrees of freedom of a t-test. Welch's are few where the smaller side has nearly
 * all of the variance. */
static double most_freedom(const Margin *margin, const CutRange *range, StatTest test, double drift,
                           double error)
{
    double members = (double)margin->members + margin->all.count;
    double larger_error = (margin->spread + margin->all.influence + drift * sqrt(members)) /
                          ((double)margin->members - range->most - 1);
    double share = 1 - larger_error * larger_error / (error * error);
    return test == TEST_WELCH && share > 0
               ? lesser((range->most + range->near.count - 1) / (share * share), members)
               : members;
}

/* `drift` is in scores for a t-test, and in members passed for a rank test. */
static bool range_is_safe(const Margin *margin, const CutRange *range, const TestLevel *level,
                          double drift)
{
    if (range->fewest == 0)
        return range->near.count == 0;
    double smaller = range->fewest, larger = (double)margin->members - range->most;
    double shift = test_uses_ranks(level->test) ? drift / larger : drift;
    double influence =
        range->near.influence / smaller + (margin->all.influence - range->near.influence) / larger;
    double difference = range->root * range->error + influence + shift;
    /* New members take nothing from a sum of squares, so only the larger counts shrink the error.
     */
    double growth = (1 + 2 * range->near.count / smaller) *
                    (1 + 4 * margin->all.count / (double)margin->members);
    if (level->test == TEST_KOLMOGOROV_SMIRNOV) {
        /* The old members' part of the statistic can only shrink as the sample grows. Drift costs
         * the lesser of the shares passed on the two sides, so at most that of the whole. */
        double root =
            range->root + (influence * growth + drift / (double)margin->members) / range->error;
        return STATISTIC_SLACK * root * root <= level->least_significant;
    }
    double error = range->error / growth - shift / sqrt(smaller);
    if (!(error > 0))
        return false;
    double statistic = STATISTIC_SLACK * (difference / error) * (difference / error);
    return statistic <= level->least_significant ||
           !level_is_reached(
               level,
               (TestStatistic){statistic, most_freedom(margin, range, level->test, drift, error)});
}

bool margin_remains(Margin *margin, const Splitter *splitter, const RowList *members,
                    const Scoring *scoring)
{
    const TestLevel *level = &splitter->settings->level;
    if (members->count > margin->members + margin->most_new)
        return false;
    for (size_t i = margin->members + (size_t)margin->all.count; i < members->count; i++)
        add_member(margin, rows_at(&splitter->rows, members->items[i]),
                   influence_of(margin, level->test, scoring, members->items[i]));
    double drift = score_drift(margin, scoring);
    if (test_uses_ranks(level->test))
        drift = most_passed(margin, drift);
    for (size_t i = 0; i < margin->ranges.count; i++)
        if (!range_is_safe(margin, &margin->ranges.items[i], level, drift))
            return false;
    return true;
}
