/* The statistical tests, and the bounds that stand in for them. */
#include "models/tiramola/stats/best_split.h"
#include "sim/core/random.h"
#include "tests/support/support.h"

enum { MOST = 64 };

static double p_of(StatTest test, const double *x, size_t x_count, const double *y, size_t y_count)
{
    Sums sums[2] = {0};
    IndexedValue pooled[MOST];
    int16_t groups[MOST];
    for (size_t i = 0; i < x_count + y_count; i++) {
        groups[i] = (int16_t)(i >= x_count);
        pooled[i] = (IndexedValue){i < x_count ? x[i] : y[i - x_count], (int)i};
        sums_add(&sums[groups[i]], pooled[i].value);
    }
    indexed_sort(pooled, x_count + y_count);
    GroupPair pair = {groups, 0, 1, (int64_t)x_count, (int64_t)y_count};
    return p_value(test, test_uses_ranks(test)
                             ? rank_statistic(test, pooled, x_count + y_count, pair)
                             : t_statistic(test, &sums[0], &sums[1]));
}

#define SAMPLE(...) (const double[]){__VA_ARGS__}, COUNT_OF(((const double[]){__VA_ARGS__}))

static void p_values_match_the_reference_table(void **state)
{
    static const double expected[][4] = {
        {0.008891040067, 0.009224440488, 0.01736546406, 0.0183314957},
        {0.1664373461, 0.1852058966, 0.1904302638, 0.5498636282},
        {0, 0, 0.0468541776, 0.03262165165},
    };
    for (StatTest test = TEST_STUDENT; test <= TEST_KOLMOGOROV_SMIRNOV; test++) {
        assert_close(p_of(test, SAMPLE(1, 2, 3, 4, 5), SAMPLE(4, 6, 8, 10, 12, 14)),
                     expected[0][test], 2e-9);
        assert_close(p_of(test, SAMPLE(2, 2, 2, 4, 4), SAMPLE(4, 4, 4, 4, 2, 4)), expected[1][test],
                     2e-9);
        assert_close(p_of(test, SAMPLE(2, 2, 2), SAMPLE(4, 4, 4)), expected[2][test], 2e-9);
    }
}

static void samples_that_say_nothing_give_one(void **state)
{
    for (StatTest test = TEST_STUDENT; test <= TEST_KOLMOGOROV_SMIRNOV; test++) {
        assert_true(p_of(test, SAMPLE(1, 2, 3), (const double[]){0}, 0) == 1);
        assert_true(p_of(test, SAMPLE(0.1, 0.1, 0.1), SAMPLE(0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1)) ==
                    1);
    }
    assert_true(p_of(TEST_WELCH, SAMPLE(1), SAMPLE(7, 8, 9)) == 1);
    assert_true(p_of(TEST_STUDENT, SAMPLE(1), SAMPLE(7, 8, 9)) == 1);
}

static void a_large_offset_costs_no_digits(void **state)
{
    double offset = 1e12;
    assert_close(p_of(TEST_WELCH, SAMPLE(offset + 1, offset + 2, offset + 4),
                      SAMPLE(offset + 5, offset + 9)),
                 p_of(TEST_WELCH, SAMPLE(1, 2, 4), SAMPLE(5, 9)), 1e-12);
}

static void far_tails_are_exact_and_then_underflow(void **state)
{
    /* With one and two degrees of freedom the tail has a closed form. */
    assert_close(p_value(TEST_STUDENT, (TestStatistic){1e80, 1}), 2 / M_PI * atan(1e-40), 1e-12);
    assert_close(p_value(TEST_STUDENT, (TestStatistic){1e40, 2}), 1e-40, 1e-12);
    assert_true(p_value(TEST_STUDENT, (TestStatistic){1e4, 5000}) == 0);
    assert_true(p_value(TEST_STUDENT, (TestStatistic){1e5, 1e7}) == 0);
    assert_close(p_value(TEST_STUDENT, (TestStatistic){9, 1e7}), erfc(3 / M_SQRT2), 1e-4);
    assert_true(p_value(TEST_WELCH, (TestStatistic){NAN, NAN}) == 1);
}

static TestStatistic random_statistic(Stream *stream)
{
    return (TestStatistic){exp(12 * stream_uniform(stream) - 3), exp(9 * stream_uniform(stream))};
}

static void bounds_never_change_a_verdict(void **state)
{
    static const double levels[] = {0, 1e-305, 1e-40, 1e-7, 0.001, 0.05, 0.5, 1};
    Stream stream = {1};
    for (int trial = 0; trial < 20000; trial++) {
        TestLevel level = test_level(trial % 4, levels[trial / 4 % COUNT_OF(levels)]);
        BestSplit best_split = {&level};
        best_split_reset(&best_split);
        double lowest = 1;
        int first_lowest = -1;
        TestStatistic statistic = {0};
        for (int i = 0; i <= trial % 5; i++) {
            statistic =
                i > 0 && stream_below(&stream, 3) == 0 ? statistic : random_statistic(&stream);
            double p = p_value(level.test, statistic);
            assert_int_equal(level_is_reached(&level, statistic), p <= level.alpha && p < 1);
            best_split_offer(&best_split, statistic, (Split){i});
            if (clearly_above(lowest, p)) {
                lowest = p;
                first_lowest = i;
            }
        }
        Split split;
        assert_int_equal(best_split_choose(&best_split, &split) ? split.column : -1,
                         lowest <= level.alpha ? first_lowest : -1);
        array_free(&best_split.candidates);
    }
}

static void bounds_hold_at_the_very_level_of_a_statistic(void **state)
{
    Stream stream = {2};
    for (int trial = 0; trial < 50000; trial++) {
        TestStatistic statistic = random_statistic(&stream);
        double p = p_value(TEST_WELCH, statistic);
        TestLevel reached = test_level(TEST_WELCH, p), missed = test_level(TEST_WELCH, p * 0.999);
        assert_true(level_is_reached(&reached, statistic));
        assert_true(p < 1e-300 || !level_is_reached(&missed, statistic));
    }
}

RUN_TESTS(TEST(p_values_match_the_reference_table), TEST(samples_that_say_nothing_give_one),
          TEST(a_large_offset_costs_no_digits), TEST(far_tails_are_exact_and_then_underflow),
          TEST(bounds_never_change_a_verdict), TEST(bounds_hold_at_the_very_level_of_a_statistic))
