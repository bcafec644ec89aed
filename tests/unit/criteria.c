/* The split criteria, with all their screens and running sums, against the definitions worked out
 * the slow way on random samples; and the Precheck against the criteria. */
#include "models/tiramola/split/cut_ranges.h"
#include "models/tiramola/split/precheck.h"
#include "sim/core/random.h"
#include "tests/support/support.h"

enum { MOST = 260, COLUMNS = 5, WIDTH = 8, ACTIONS = 3, BEST = 1 };

typedef struct {
    double items[MOST];
    int count;
} Numbers;

typedef struct {
    TiramolaSettings settings;
    Splitter splitter;
    LeafSample sample;
    TreeStep steps[MOST + 1];
    double pivot;
} Trial;

static double mean_of(const Numbers *x)
{
    double sum = 0;
    for (int i = 0; i < x->count; i++)
        sum += x->items[i] - x->items[0];
    return x->items[0] + sum / x->count;
}

static double variance_of(const Numbers *x)
{
    double mean = mean_of(x);
    double sum = 0;
    for (int i = 0; i < x->count; i++)
        sum += (x->items[i] - mean) * (x->items[i] - mean);
    return sum / (x->count - 1);
}

static double slow_t_test(StatTest test, const Numbers *x, const Numbers *y)
{
    double m = x->count, n = y->count;
    if (m < 2 || n < 2)
        return 1;
    double d = mean_of(x) - mean_of(y), u = variance_of(x) / m, v = variance_of(y) / n;
    if (u + v == 0)
        return d == 0;
    if (test == TEST_WELCH)
        return p_value(test,
                       (TestStatistic){d * d / (u + v),
                                       (u + v) * (u + v) / (u * u / (m - 1) + v * v / (n - 1))});
    double pooled = ((m - 1) * u * m + (n - 1) * v * n) / (m + n - 2);
    return p_value(test, (TestStatistic){d * d / (pooled * (1 / m + 1 / n)), m + n - 2});
}

static double count_up_to(const Numbers *x, double limit)
{
    int count = 0;
    for (int i = 0; i < x->count; i++)
        count += x->items[i] <= limit;
    return count;
}

static double slow_rank_test(StatTest test, const Numbers *x, const Numbers *y)
{
    double m = x->count, n = y->count, u = 0, gap = 0, ties = 0;
    for (int i = 0; i < x->count + y->count; i++) {
        double at = i < x->count ? x->items[i] : y->items[i - x->count];
        double under = nextafter(at, -INFINITY);
        double x_to = count_up_to(x, at), y_to = count_up_to(y, at),
               y_under = count_up_to(y, under);
        double run = x_to + y_to - count_up_to(x, under) - y_under;
        u += i < x->count ? (y_to + y_under) / 2 : 0;
        gap = fmax(gap, fabs(x_to / m - y_to / n));
        ties += run * run - 1;
    }
    double w = sqrt(m * n / (m + n)), lambda = (w + 0.12 + 0.11 / w) * gap;
    if (test == TEST_KOLMOGOROV_SMIRNOV)
        return p_value(test, (TestStatistic){4 * lambda * lambda});
    double c = 1 - ties / (pow(m + n, 3) - (m + n));
    double z = fabs(fabs(u - m * n / 2) - 0.5) / sqrt(c * m * n * (m + n + 1) / 12);
    return c == 0 ? 1 : erfc(z / M_SQRT2);
}

static double slow_p(const Trial *trial, const Numbers *x, const Numbers *y)
{
    StatTest test = trial->settings.stat_test;
    return test_uses_ranks(test) ? slow_rank_test(test, x, y) : slow_t_test(test, x, y);
}

static double measurement(const Trial *trial, size_t member, int column)
{
    return rows_at(&trial->splitter.rows, trial->sample.rows.items[member])[column];
}

static const TreeStep *step_of(const Trial *trial, size_t member)
{
    return &trial->steps[trial->sample.rows.items[member]];
}

static Split slow_mid_point(const Trial *trial)
{
    Split best = {-1};
    double lowest = 1;
    for (int column = 0; column < COLUMNS; column++) {
        Numbers groups[2] = {0};
        for (size_t i = 0; i < trial->sample.rows.count; i++) {
            Numbers *group = &groups[step_of(trial, i)->reward >= trial->pivot];
            group->items[group->count++] = measurement(trial, i, column);
        }
        if (fmin(groups[0].count, groups[1].count) < trial->settings.min_measurements)
            break;
        double p = slow_p(trial, &groups[0], &groups[1]);
        if (clearly_above(lowest, p)) {
            lowest = p;
            best = (Split){column, (mean_of(&groups[0]) + mean_of(&groups[1])) / 2};
        }
    }
    return lowest <= trial->settings.split_error ? best : (Split){-1};
}

static double entropy_of(const Numbers *scores, double pivot)
{
    double f = count_up_to(scores, pivot) / scores->count;
    return f == 0 || f == 1 ? 0 : -f * log2(f) - (1 - f) * log2(1 - f);
}

static double slow_lead(const Trial *trial, Numbers sides[2][ACTIONS])
{
    double least = INFINITY;
    for (int side = 0; side < 2; side++)
        for (int other = 0; other < ACTIONS; other++)
            if (other != BEST && sides[side][other].count >= trial->settings.min_measurements &&
                slow_p(trial, &sides[side][other], &sides[side][BEST]) <=
                    trial->settings.split_error)
                least = fmin(least, mean_of(&sides[side][BEST]) - mean_of(&sides[side][other]));
    return least;
}

/* Lower is better, and infinite is no candidate. */
static double slow_cost(const Trial *trial, Split split)
{
    Numbers sides[2][ACTIONS];
    for (int i = 0; i < 2 * ACTIONS; i++)
        sides[i % 2][i / 2].count = 0;
    for (size_t i = 0; i < trial->sample.rows.count; i++) {
        const TreeStep *step = step_of(trial, i);
        Numbers *side =
            &sides[measurement(trial, i, split.column) >= split.threshold][step->action];
        side->items[side->count++] = step->reward;
    }
    const Numbers *low = &sides[0][BEST], *high = &sides[1][BEST];
    Criterion criterion = trial->settings.criterion;
    if (fmin(low->count, high->count) < trial->settings.min_measurements)
        return INFINITY;
    if (criterion == CRITERION_QVALUE_DIFFERENCE)
        return slow_lead(trial, sides);
    if (criterion == CRITERION_INFO_GAIN) {
        double left = low->count * entropy_of(low, trial->pivot) +
                      high->count * entropy_of(high, trial->pivot);
        double below = count_up_to(low, trial->pivot) * high->count;
        return below == count_up_to(high, trial->pivot) * low->count ? INFINITY : left;
    }
    double p = slow_p(trial, low, high);
    double cost = criterion == CRITERION_MAX_POINT ? -fabs(mean_of(low) - mean_of(high)) : p;
    return p > trial->settings.split_error || (criterion == CRITERION_MAX_POINT && cost == 0)
               ? INFINITY
               : cost;
}

static int by_size(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

static int slow_median(const double *sorted, int count, int least)
{
    int half = count / 2;
    for (int i = 0; i < 2 * (half - least); i++) {
        int cut = i % 2 ? half + (i + 1) / 2 : half - i / 2;
        if (sorted[cut - 1] != sorted[cut])
            return cut;
    }
    return 0;
}

static Split slow_cuts(const Trial *trial)
{
    int count = (int)trial->sample.rows.count;
    Split best = {-1};
    double lowest = 0;
    for (int column = 0; column < COLUMNS; column++) {
        double sorted[MOST];
        for (int i = 0; i < count; i++)
            sorted[i] = measurement(trial, i, column);
        qsort(sorted, count, sizeof *sorted, by_size);
        int median = slow_median(sorted, count, trial->settings.min_measurements);
        for (int cut = 1; cut < count; cut++) {
            if (sorted[cut - 1] == sorted[cut] ||
                (trial->settings.criterion == CRITERION_MEDIAN_POINT && cut != median))
                continue;
            Split split = {column, (sorted[cut - 1] + sorted[cut]) / 2};
            double cost = slow_cost(trial, split);
            if (cost < INFINITY && (best.column < 0 || clearly_above(lowest, cost))) {
                lowest = cost;
                best = split;
            }
        }
    }
    return best;
}

/* The columns are continuous, tied, constant, far from 0, and a rescaling of the first. */
static void add_member(Trial *trial, Stream *stream, double signal, bool whole_rewards)
{
    int number = trial->splitter.rows.count;
    row_list_add(&trial->sample.rows, &trial->splitter.rows, number);
    double *row = memset(rows_add(&trial->splitter.rows), 0, WIDTH * sizeof *row);
    row[0] = stream_uniform(stream) - 0.5;
    row[1] = stream_below(stream, 4);
    row[2] = 0.1;
    row[3] = 1e6 + stream_below(stream, 1000);
    row[4] = -8 * row[0];
    bool pooled = trial->settings.criterion == CRITERION_QVALUE_DIFFERENCE;
    int action = pooled ? (int)stream_below(stream, ACTIONS) : BEST;
    double reward = 3 * stream_uniform(stream) + signal * action * (row[0] + (row[1] > 1));
    trial->steps[number] = (TreeStep){0, action, 100 + (whole_rewards ? round(reward) : reward)};
}

static int compare_with_slow_way(Trial *trial)
{
    Split expected =
        trial->settings.criterion == CRITERION_MID_POINT ? slow_mid_point(trial) : slow_cuts(trial);
    Scoring scoring = {trial->steps, &(double){0}, 1, 0, trial->pivot};
    Split split;
    if (!split_by_criterion(&trial->splitter, &trial->sample, &scoring, BEST, &split))
        split = (Split){-1};
    assert_int_equal(split.column, expected.column);
    assert_near(split.threshold, expected.threshold, 1e-8);
    return split.column >= 0;
}

/* Compares three times: on a fresh sample, on one that has grown, and on a half of that. */
static int try_sample(Criterion criterion, StatTest test, int members, Stream *stream)
{
    static const double levels[] = {0.001, 0.02, 0.3};
    Trial trial = {{.actions.count = ACTIONS,
                    .criterion = criterion,
                    .stat_test = test,
                    .columns = {NULL, COLUMNS, COLUMNS, WIDTH}},
                   .pivot = 102};
    trial.settings.min_measurements = 1 + (int)stream_below(stream, 5);
    trial.settings.split_error = levels[stream_below(stream, COUNT_OF(levels))];
    trial.settings.level = test_level(test, trial.settings.split_error);
    splitter_init(&trial.splitter, &trial.settings);
    double signal = stream_below(stream, 3);
    bool whole_rewards = stream_below(stream, 2);
    int splits = 0;
    for (int i = 0; i < members + 3; i++) {
        add_member(&trial, stream, signal, whole_rewards);
        splits += i == members - 1 || i == members + 2 ? compare_with_slow_way(&trial) : 0;
    }
    LeafSample lower = trial.sample;
    trial.sample = (LeafSample){0};
    sample_divide(&lower, &trial.sample, &trial.splitter.rows, (Split){3, 1e6 + 300});
    splits += compare_with_slow_way(&trial);
    splitter_free(&trial.splitter);
    return splits;
}

static void every_criterion_and_test_finds_the_split_of_its_definition(void **state)
{
    enum { SAMPLES = 60 };
    Stream stream = {7};
    for (Criterion criterion = CRITERION_MID_POINT; criterion <= CRITERION_INFO_GAIN; criterion++) {
        for (StatTest test = TEST_STUDENT; test <= TEST_KOLMOGOROV_SMIRNOV; test++) {
            int splits =
                try_sample(criterion, test, test_uses_ranks(test) ? 80 : MOST - 3, &stream);
            for (int i = 0; i < SAMPLES; i++)
                splits += try_sample(criterion, test, 2 + i * 3 / 4, &stream);
            assert_in_range(splits, 10, 3 * SAMPLES - 2); /* both outcomes were met */
        }
    }
}

enum { LONGEST = 750, LEAVES = 4 };

/* A leaf that is never split, whatever its attempts find. */
typedef struct {
    TiramolaSettings settings;
    Splitter splitter;
    LeafSample sample;
    TreeStep steps[LONGEST + 1];
    double values[LEAVES];
    Stream stream;
    int style;           /* of the rewards: even, whole, skewed, or all the same */
    double restlessness; /* of the values */
    bool turns_sharply;  /* from no slope to a step, with each member as telling as it can be */
} GrowingLeaf;

/* The columns are continuous, tied, nearly constant and constant. */
static void add_visit(GrowingLeaf *growing, double slope)
{
    Stream *stream = &growing->stream;
    int number = growing->splitter.rows.count;
    row_list_add(&growing->sample.rows, &growing->splitter.rows, number);
    double *row = rows_add(&growing->splitter.rows);
    row[0] = stream_uniform(stream);
    row[1] = stream_below(stream, 5);
    row[2] = stream_below(stream, 100) == 0;
    row[3] = 7;
    double even = 3 * stream_uniform(stream) + slope * (row[0] - 0.5);
    if (growing->turns_sharply)
        even = 3 * stream_uniform(stream) +
               (number > LONGEST * 2 / 3) * slope * (row[0] < 0.5 ? -1 : 1);
    const double rewards[] = {even, round(even), exp(even), 1};
    growing->steps[number].reward = 100 + rewards[growing->style];
    growing->steps[number + 1].leaf = (int)stream_below(stream, 1 + number / 100 % LEAVES);
    if (growing->turns_sharply) /* so that the values can make a step too */
        growing->steps[number + 1].leaf = (row[0] < 0.5) * (stream_below(stream, 4) != 0);
    else if (row[0] > 0.9)
        growing->steps[number + 1].leaf = (int)stream_below(stream, 2);
    growing->values[stream_below(stream, LEAVES)] +=
        growing->restlessness * (stream_uniform(stream) - 0.5);
}

/* Counts the attempts that were ruled out, and the times that a split came within reach. */
static void grow_a_leaf(Criterion criterion, StatTest test, int variant, int counts[2])
{
    static const double levels[] = {0.001, 0.02, 0.0001}, restlessness[] = {0, 0.002, 0.03, 0.5};
    static const double pivots[] = {101.6, 101.6, 105, 101.1};
    GrowingLeaf growing = {{.min_measurements = 1 + variant % 5,
                            .criterion = criterion,
                            .stat_test = test,
                            .columns = {NULL, LANES, LANES, LANES},
                            .level = test_level(test, levels[variant % 3])},
                           .values = {0, 0.01, 0.5, -0.4},
                           .stream = {(uint64_t)variant},
                           .style = variant % 4,
                           .restlessness = restlessness[variant < 20 ? variant / 4 % 4 : 3],
                           .turns_sharply = variant >= 16};
    splitter_init(&growing.splitter, &growing.settings);
    Precheck *precheck = precheck_create(&growing.splitter);
    int last_found = -LONGEST;
    double slope = variant % 3 && !growing.turns_sharply ? 1 : 4;
    for (int visit = 0; visit < LONGEST; visit++) {
        /* So that the statistics keep crossing their limit. */
        add_visit(&growing, visit - last_found < 40 ? -slope : slope);
        if (visit < 10)
            continue;
        Scoring scoring = {growing.steps, growing.values, LEAVES, 0.5,
                           pivots[growing.style] + growing.values[0]};
        bool ruled_out = precheck_rules_out(precheck, &growing.splitter, &growing.sample, &scoring);
        bool found =
            split_by_criterion(&growing.splitter, &growing.sample, &scoring, 0, &(Split){0});
        assert_false(ruled_out && found);
        counts[0] += ruled_out;
        counts[1] += found && last_found < visit - 1;
        last_found = found ? visit : last_found;
    }
    precheck_destroy(precheck);
    splitter_free(&growing.splitter);
}

static void a_precheck_rules_out_many_attempts_and_none_that_would_split(void **state)
{
    enum { VARIANTS = 24 };
    for (Criterion criterion = CRITERION_MID_POINT; criterion <= CRITERION_MAX_POINT; criterion++) {
        for (StatTest test = TEST_STUDENT; test <= TEST_KOLMOGOROV_SMIRNOV; test++) {
            int counts[2] = {0};
            for (int variant = 0; variant < VARIANTS; variant++)
                grow_a_leaf(criterion, test, variant, counts);
            assert_true(counts[0] > 100);
            assert_true(counts[1] > 30);
        }
    }
}

static double statistic_of_cut(Splitter *splitter, RankedColumn column, size_t cut, size_t count)
{
    Sums sides[2] = {0};
    for (size_t rank = 0; rank < count; rank++) {
        splitter->groups[member_at(column, rank)] = (int16_t)(rank < cut);
        sums_add(&sides[rank < cut], splitter->scores[member_at(column, rank)]);
    }
    StatTest test = splitter->settings->stat_test;
    GroupPair pair = {splitter->groups, 1, 0, (int64_t)cut, (int64_t)(count - cut)};
    return test_uses_ranks(test) ? rank_statistic(test, splitter->by_score, count, pair).value
                                 : t_statistic(test, &sides[0], &sides[1]).value;
}

/* 0 if no range has the cut. */
static double root_of_range(CutRanges ranges, int column, size_t cut, size_t count)
{
    bool lower = 2 * cut <= count;
    double side = (double)(lower ? cut : count - cut);
    for (const CutRange *range = ranges.items; range < ranges.items + ranges.count; range++)
        if (range->column == column && range->fewest <= side && side <= range->most &&
            lower == (range->high == INFINITY))
            return range->root;
    return 0;
}

static void assert_ranges_bound_cuts(Splitter *splitter, LeafSample *sample, const Scoring *scoring)
{
    size_t count = sample->rows.count, least = fewest_on_a_side(splitter->settings);
    splitter_score(splitter, sample, scoring);
    sample_rank(sample, &splitter->rows);
    sample_sort_scores(sample, &splitter->rows, splitter->scores, splitter->by_score);
    Arena arena = {0};
    CutRanges ranges = cut_ranges_scan(&arena, splitter, sample, count);
    for (int number = 0; number < LANES; number++) {
        RankedColumn column = sample_column(sample, &splitter->rows, number);
        for (size_t cut = least; cut <= count - least; cut++) {
            double root = root_of_range(ranges, number, cut, count);
            assert_true(cut_parts_ties(column, cut) ||
                        STATISTIC_SLACK * root * root >=
                            fmin(statistic_of_cut(splitter, column, cut, count),
                                 splitter->settings->level.least_significant));
        }
    }
    arena_free(&arena);
}

static void the_range_of_a_cut_bounds_its_statistic(void **state)
{
    for (int variant = 0; variant < 48; variant++) {
        StatTest test = variant % 4;
        GrowingLeaf growing = {{.min_measurements = 1 + variant % 5,
                                .criterion = CRITERION_ANY_POINT,
                                .stat_test = test,
                                .columns = {NULL, LANES, LANES, LANES},
                                .level = test_level(test, 0.0001)},
                               .stream = {(uint64_t)variant},
                               .style = variant / 4 % 3};
        splitter_init(&growing.splitter, &growing.settings);
        for (int visit = 0; visit < LONGEST - 13 * variant; visit++)
            add_visit(&growing, 0.01 * variant);
        assert_ranges_bound_cuts(&growing.splitter, &growing.sample,
                                 &(Scoring){growing.steps, growing.values, LEAVES, 0.5});
        splitter_free(&growing.splitter);
    }
}

RUN_TESTS(TEST(every_criterion_and_test_finds_the_split_of_its_definition),
          TEST(the_range_of_a_cut_bounds_its_statistic),
          TEST(a_precheck_rules_out_many_attempts_and_none_that_would_split))
