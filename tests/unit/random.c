#include "sim/core/distribution.h"
#include "tests/support/support.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics.h>

enum { DRAWS = 100000 };

static void the_generator_is_splitmix64(void **state)
{
    Stream stream = {1234567}; /* the reference implementation's first outputs for this seed */
    assert_int_equal(stream_bits(&stream), 6457827717110365317U);
    assert_int_equal(stream_bits(&stream), 3203168211198807973U);
}

static double first_draw(Seed seed)
{
    Stream stream = stream_of(seed);
    return stream_uniform(&stream);
}

static void neighbouring_branches_are_unrelated(void **state)
{
    static double boots[DRAWS], joins[DRAWS];
    for (int replication = 0; replication < DRAWS; replication++) {
        boots[replication] = first_draw(seed_named(seed_of_replication(1, replication), "boot"));
        joins[replication] = first_draw(seed_named(seed_of_replication(1, replication), "join"));
    }
    assert_near(gsl_stats_mean(boots, 1, DRAWS), 0.5, 0.004);
    assert_near(gsl_stats_correlation(boots, 1, joins, 1, DRAWS), 0, 0.013);
    assert_near(gsl_stats_lag1_autocorrelation(boots, 1, DRAWS), 0, 0.013);
    assert_int_not_equal(seed_of_replication(1, 2).bits, seed_of_replication(2, 1).bits);
}

static const double *sorted_draws(const char *text)
{
    Distribution distribution;
    read_as(&setting_distribution, text, &distribution);
    double *draws = ARENA_ARRAY(scratch_arena(), double, DRAWS);
    for (int i = 0; i < DRAWS; i++)
        draws[i] = to_seconds(distribution_draw(&distribution, seed_numbered((Seed){7}, i)));
    gsl_sort(draws, 1, DRAWS);
    return draws;
}

static void each_kind_has_its_moments(void **state)
{
    static const struct {
        const char *text;
        double mean, sd;
    } cases[] = {
        {"90s", 90, 0},
        {"{distribution: exponential, mean: 2s}", 2, 2},
        {"{distribution: lognormal, mean: 97s, sd: 20s}", 97, 20},
        {"{distribution: normal, mean: 10s, sd: 2s}", 10, 2},
        {"{distribution: gamma, mean: 10s, sd: 5s}", 10, 5},
        {"{distribution: uniform, min: 1s, max: 13s}", 7, 3.4641},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const double *draws = sorted_draws(cases[i].text);
        assert_close(gsl_stats_mean(draws, 1, DRAWS), cases[i].mean, 0.01);
        assert_close(gsl_stats_sd(draws, 1, DRAWS), cases[i].sd, 0.02);
    }
}

static void a_lognormal_may_be_given_by_its_median(void **state)
{
    const double *draws = sorted_draws("{distribution: lognormal, median: 105s, sigma: 0.3}");
    assert_close(draws[DRAWS / 2], 105, 0.01);
    assert_close(draws[DRAWS / 100 * 99], gsl_cdf_lognormal_Pinv(0.99, log(105), 0.3), 0.02);
}

static void keys_that_do_not_settle_a_kind_are_refused(void **state)
{
    assert_contains(refusal_as(&setting_distribution, "{distribution: gamma, mean: 1s}"), "'sd'");
    assert_contains(refusal_as(&setting_distribution, "{distribution: uniform, min: 2s, max: 1s}"),
                    "'max' no smaller");
    assert_contains(refusal_as(&setting_distribution, "{distribution: zipf}"), "one of constant");
}

RUN_TESTS(TEST(the_generator_is_splitmix64), TEST(neighbouring_branches_are_unrelated),
          TEST(each_kind_has_its_moments), TEST(a_lognormal_may_be_given_by_its_median),
          TEST(keys_that_do_not_settle_a_kind_are_refused))
