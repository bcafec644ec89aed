#include "sim/report/format.h"
#include "sim/report/figures/gnuplot.h"
#include "sim/report/markup.h"
#include "tests/support/support.h"

#include <gsl/gsl_rng.h>

static const Column columns[] = {{"name", CELL_TEXT}, {"value", CELL_NUMBER}, {0}};

static const char *printed(Table *table, Format format)
{
    char *bytes = NULL;
    size_t size = 0;
    FILE *out = open_memstream(&bytes, &size);
    format_table(table, format, out);
    fclose(out);
    table_free(table);
    arena_defer(scratch_arena(), free, bytes);
    return bytes;
}

static const char *one_row(const char *name, double value, Format format)
{
    Table table = {columns};
    table_add_text(&table, name);
    table_add_number(&table, value);
    return printed(&table, format);
}

static void text_is_aligned_by_characters(void **state)
{
    Table table = {columns};
    table_add_text(&table, "αβγδεζ");
    table_add_number(&table, 52107.34);
    table_add_text(&table, "a\nb");
    table_add_number(&table, 0.123456);
    table_add_text(&table, "none");
    table_add_empty(&table);
    assert_string_equal(printed(&table, FORMAT_TEXT), "name         value\n"
                                                      "αβγδεζ  52107\n"
                                                      "a b         0.1235\n"
                                                      "none\n");
}

static const char *shares(Format format)
{
    static const Column own[] = {{"share", CELL_NUMBER, "share"}, {"p", CELL_NUMBER}, {0}};
    Table table = {own};
    table_add_number(&table, 0.25);
    table_add_rounded(&table, 1e-9, rounding_of_p(1e-9, 0.05));
    table_add_number(&table, 0.00125);
    table_add_rounded(&table, -0.123456, rounding_by_margin("share", -0.123456, 0.004));
    return printed(&table, format);
}

static void each_format_escapes_and_aligns_percentages(void **state)
{
    assert_string_equal(shares(FORMAT_TEXT), "  share         p\n"
                                             "25%       <0.001\n"
                                             " 0.125%  -12.3%\n");
    assert_contains(shares(FORMAT_MARKDOWN), "| 25% | \\<0.001 |\n| 0.125% | -12.3% |\n");
    assert_contains(shares(FORMAT_LATEX),
                    "25\\%\\phantom{.000} & \\textless{}0.001\\phantom{\\%} \\\\\n"
                    "0.125\\% & $-$12.3\\%\\phantom{00} \\\\\n");
    assert_string_equal(shares(FORMAT_CSV), "share,p\n0.25,1e-09\n0.00125,-0.123456\n");
}

static void rounding_never_gives_a_needless_exponent_or_sign(void **state)
{
    assert_contains(one_row("a", 9999.7, FORMAT_MARKDOWN), "| a | 10000 |");
    assert_contains(one_row("a", -0.0, FORMAT_MARKDOWN), "| a | 0 |");
    assert_contains(one_row("a", 2e20, FORMAT_MARKDOWN), "| a | 2e+20 |");
}

static void exact_formats_read_back_to_the_same_bits(void **state)
{
    assert_string_equal(one_row("a", 0.1, FORMAT_CSV), "name,value\na,0.1\n");
    assert_string_equal(one_row("a", -52107.34, FORMAT_CSV), "name,value\na,-52107.34\n");
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    for (int i = 0; i < 2000; i++) {
        double value = (gsl_rng_uniform(random) - 0.5) / 3 * pow(10, i % 41 - 20);
        assert_true(row_number(parse_json(one_row("a", value, FORMAT_JSON)), 0, "value") == value);
    }
    gsl_rng_free(random);
}

static void json_has_null_for_what_is_missing_or_infinite(void **state)
{
    assert_contains(one_row(NULL, INFINITY, FORMAT_JSON), "{\"name\": null, \"value\": null}");
    assert_string_equal(row_text(parse_json(one_row("\"\\\n", 1, FORMAT_JSON)), 0, "name"),
                        "\"\\\n");
    assert_int_equal(json_array_size(parse_json(printed(&(Table){columns}, FORMAT_JSON))), 0);
}

static void a_name_never_becomes_a_formula(void **state)
{
    for (const char *opening = "=+-@"; *opening; opening++)
        assert_contains(one_row(formatted("%c1", *opening), 1, FORMAT_CSV),
                        formatted("\n'%c1,1\n", *opening));
    assert_contains(one_row("a;=1,\"b\"", 1, FORMAT_CSV), "\n\"a;=1,\"\"b\"\"\",1\n");
}

static void markup_in_a_name_stays_text(void **state)
{
    assert_contains(one_row("<b>|`x`(_y_) slo_ok", 1, FORMAT_MARKDOWN),
                    "| \\<b\\>\\|\\`x\\`(\\_y\\_) slo_ok |");
    assert_contains(one_row("[a]_50%^{\\input}&", 1, FORMAT_LATEX),
                    "{[}a]\\_50\\%\\textasciicircum{}\\{\\textbackslash{}input\\}\\& & 1 \\\\");
    assert_contains(one_row("--a'\"", 1, FORMAT_LATEX), "-{}-a\\textquotesingle{}\\texttt{\"} & 1");
    Text html = {0};
    markup_element(&html, "p class=\"x\"", "<i a='1'>\"&\001");
    assert_string_equal(text_string(&html),
                        "<p class=\"x\">&#60;i a=&#39;1&#39;&#62;&#34;&#38; </p>\n");
    text_clear(&html);
    markup_add(&html, "α");
    markup_add(&html, "caf\xE9");
    assert_string_equal(text_string(&html), "αcaf?");
    text_free(&html);
}

static void gnuplot_gets_one_closed_literal(void **state)
{
    Text script = {0};
    assert_int_equal(gnuplot_quote(&script, "it's\n`x`", 40), 8);
    assert_int_equal(gnuplot_quote(&script, "αβγδεζηθ", 5), 5);
    assert_string_equal(text_string(&script), "'it'.\"\\047\".'s `x`''αβ…ηθ'");
    text_free(&script);
}

RUN_TESTS(TEST(text_is_aligned_by_characters), TEST(each_format_escapes_and_aligns_percentages),
          TEST(rounding_never_gives_a_needless_exponent_or_sign),
          TEST(exact_formats_read_back_to_the_same_bits),
          TEST(json_has_null_for_what_is_missing_or_infinite), TEST(a_name_never_becomes_a_formula),
          TEST(markup_in_a_name_stays_text), TEST(gnuplot_gets_one_closed_literal))
