#include "base/rounding.h"
#include "tests/support/support.h"

#include <ctype.h>
#include <gsl/gsl_rng.h>

enum { CASES = 50000 };

static const char *interval(double mean, double margin, Rounding rounding)
{
    return formatted("%s|%s", rounded(mean, rounding).text,
                     rounded(margin, rounding_of_margin(rounding)).text);
}

static const char *mean_of(const char *unit, double mean, double margin)
{
    return interval(mean, margin, rounding_by_margin(unit, mean, margin));
}

static const char *difference_of(const char *unit, double difference, double margin)
{
    return interval(difference, margin, rounding_of_difference(unit, difference, margin));
}

static const char *p_of(double p, double level)
{
    return formatted("%s", rounded(p, rounding_of_p(p, level)).text);
}

static void a_mean_ends_where_its_margin_does(void **state)
{
    assert_string_equal(mean_of(NULL, 52107.34, 1234.5), "52100|1200");
    assert_string_equal(mean_of(NULL, 2668.2, 44.22), "2670|40");
    assert_string_equal(mean_of("ms", -0.8271, 0.119), "-0.83|0.12");
    assert_string_equal(mean_of("ms", 7, 0.96), "7.0|1.0");
    assert_string_equal(mean_of(NULL, 7.2, 2.97), "7|3");
    assert_string_equal(mean_of(NULL, -0.3, 50), "0|50");
    assert_string_equal(mean_of(NULL, -0.003, 0.5), "0.0|0.5");
    assert_string_equal(rounded(0.31, rounding_alone(NULL, 0.31, 50)).text, "0.3");
}

static void without_a_margin_four_digits_remain(void **state)
{
    assert_string_equal(mean_of(NULL, 398.84, NAN), "398.8|");
    assert_string_equal(mean_of(NULL, 123456.7, 0), "123457|0");
    assert_string_equal(mean_of(NULL, 2400, 3e-13), "2400|0");
    assert_string_equal(mean_of(NULL, 2400.00004, 2e-5), "2400.000|<0.001");
    assert_string_equal(mean_of(NULL, -0.0, 0), "0|0");
    assert_string_equal(mean_of(NULL, NAN, NAN), "|");
    assert_string_equal(mean_of(NULL, -INFINITY, NAN), "-inf|");
}

static void rare_magnitudes_get_an_exponent(void **state)
{
    assert_string_equal(mean_of(NULL, 2.3456e20, 1.2e18), "2.346e+20|1.2e+18");
    assert_string_equal(mean_of(NULL, 2.3456e-9, 4e-11), "2.35e-09|4e-11");
    assert_string_equal(mean_of(NULL, 1.7e308, 0), "1.7e+308|0");
    assert_string_equal(mean_of(NULL, 5e-324, 0), "0|0");
}

static void a_share_reads_as_none_or_all_only_if_it_is(void **state)
{
    assert_string_equal(mean_of("share", 0.04618, 0.0031), "4.6%|0.3%");
    assert_string_equal(mean_of("%", 4.618, 0.31), "4.6%|0.3%");
    assert_string_equal(mean_of("share", 0, 0), "0%|0%");
    assert_string_equal(mean_of("share", 1, 0), "100%|0%");
    assert_string_equal(mean_of("share", 0.0004, 0.005), "<0.1%|0.5%");
    assert_string_equal(mean_of("share", 0.9996, 0.005), ">99.9%|0.5%");
    assert_string_equal(mean_of("share", 0.952, 0.43), "95%|43%");
    assert_string_equal(share_text(3e-9).text, "<0.0001%");
    assert_string_equal(share_text(0.99996).text, "99.996%");
    assert_string_equal(share_text(1 - 3e-9).text, ">99.9999%");
    assert_string_equal(rounded(0.99999, rounding_of_setting("share", 0.99999)).text, "99.999%");
}

static void shares_differ_by_percentage_points(void **state)
{
    assert_string_equal(difference_of("share", -0.0123, 0.004), "-1.2 pp|0.4 pp");
    assert_string_equal(difference_of("share", 0.0001, 0.004), "0.0 pp|0.4 pp");
    assert_string_equal(difference_of("share", -3e-8, 0), "-0.000003 pp|0 pp");
    assert_string_equal(difference_of("ms", 12.3, 4), "12|4");
}

static void p_is_seen_on_its_side_of_the_level(void **state)
{
    assert_string_equal(p_of(0, 0.05), "<0.001");
    assert_string_equal(p_of(0.00099, 0.05), "<0.001");
    assert_string_equal(p_of(0.001, 0.05), "0.001");
    assert_string_equal(p_of(0.04996, 0.05), "0.04996");
    assert_string_equal(p_of(0.0052, 0.005), "0.0052");
    assert_string_equal(p_of(1, 0.05), "1.000");
    assert_string_equal(p_of(NAN, 0.05), "");
}

static void a_rough_mean_does_not_pass_a_finer_one(void **state)
{
    Rounding rough = rounding_by_margin(NULL, 470, 500), fine = rounding_by_margin(NULL, 490, 210);
    assert_string_equal(rounded(470, rounding_in_order(rough, 470, fine, 490)).text, "470");
    assert_string_equal(rounded(520, rounding_in_order(rough, 520, fine, 490)).text, "500");
}

/* What a reader makes of a number, from its text alone. */
typedef struct {
    double value;
    double step; /* of its last digit, not counting the zeros that end a whole number */
    int digits;  /* from the first that is not 0 up to that one */
    int side;    /* -1 after "<", and 1 after ">" */
} Reading;

static Reading read_back(NumberText number)
{
    Reading reading = {.side = (number.text[0] == '>') - (number.text[0] == '<')};
    const char *first = number.text + (reading.side != 0), *end = first + strcspn(first, "e% ");
    const char *point = strchr(first, '.');
    int place = *end == 'e' ? (int)strtol(end + 1, NULL, 10) : 0;
    place -= point ? (int)(end - point - 1) : 0;
    for (; !point && end > first + 1 && end[-1] == '0'; end--)
        place++;
    for (const char *at = first; at < end; at++)
        reading.digits += isdigit(*at) && (reading.digits || *at != '0');
    double scale = strchr(first, '%') ? 0.01 : 1;
    reading.value = scale * strtod(first, NULL);
    reading.step = scale * pow(10, place);
    return reading;
}

static double spread(gsl_rng *random, double least_power, double most_power)
{
    return pow(10, least_power + (most_power - least_power) * gsl_rng_uniform(random));
}

static double with_sign(gsl_rng *random, double size)
{
    return gsl_rng_uniform_int(random, 2) ? size : -size;
}

static void what_is_printed_is_true_and_supported(void **state)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (int i = 0; i < CASES; i++) {
        double mean = with_sign(random, i % 4 ? spread(random, -6, 9) : spread(random, -200, 200));
        double margin = fabs(mean) * spread(random, -5, 2);
        Rounding rounding = rounding_by_margin(NULL, mean, margin);
        NumberText text = rounded(mean, rounding);
        Reading centre = read_back(text),
                width = read_back(rounded(margin, rounding_of_margin(rounding)));
        assert_near(centre.value, mean, 0.5001 * width.step);
        assert_close(width.value, margin, 0.15);
        assert_in_range(width.digits, 1, 2);
        assert_true(centre.value == 0 ? text.text[0] != '-' : centre.step > margin / 30);
        assert_true(centre.value == 0 || fabs(centre.value - mean) <= 0.5001 * centre.step);
    }
    gsl_rng_free(random);
}

static void any_share_reads_truly(void **state)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (int i = 0; i < CASES; i++) {
        double share = i % 2 ? spread(random, -11, 0) : 1 - spread(random, -11, 0);
        double margin = i % 3 ? spread(random, -9, 0.5) : 0;
        Reading read = read_back(rounded(share, rounding_by_margin("share", share, margin)));
        assert_true(read.value > 0 && read.value < 1);
        if (read.side)
            assert_true(read.side * (share - read.value) > 0);
        else
            assert_near(read.value, share, 0.5001 * fmin(read.step, 0.01));
    }
    gsl_rng_free(random);
}

static void a_value_reads_on_its_side_of_both_bounds(void **state)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (int i = 0; i < CASES; i++) {
        const char *unit = i % 2 ? "share" : NULL;
        double value = unit ? spread(random, -8, -0.1) : with_sign(random, spread(random, -8, 18));
        double bounds[] = {value * (1 + with_sign(random, spread(random, -11, -1))),
                           value * (1 + with_sign(random, spread(random, -11, -1)))};
        Rounding rounding = rounding_by_margin(unit, value, fabs(value) * spread(random, -4, 1));
        rounding = rounding_apart(rounding, value, bounds, COUNT_OF(bounds));
        for (size_t end = 0; end < COUNT_OF(bounds); end++) {
            Reading own = read_back(rounded(value, rounding)),
                    bound = read_back(rounded(bounds[end], rounding));
            double gap = own.value == bound.value ? own.side - bound.side : own.value - bound.value;
            assert_true(gap * (value - bounds[end]) > 0);
        }
    }
    gsl_rng_free(random);
}

RUN_TESTS(TEST(a_mean_ends_where_its_margin_does), TEST(without_a_margin_four_digits_remain),
          TEST(rare_magnitudes_get_an_exponent), TEST(a_share_reads_as_none_or_all_only_if_it_is),
          TEST(shares_differ_by_percentage_points), TEST(p_is_seen_on_its_side_of_the_level),
          TEST(a_rough_mean_does_not_pass_a_finer_one), TEST(what_is_printed_is_true_and_supported),
          TEST(any_share_reads_truly), TEST(a_value_reads_on_its_side_of_both_bounds))
