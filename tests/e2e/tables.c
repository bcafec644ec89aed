/* What people read: percentages and rounded figures, in every format and on the page. */
#include "tests/support/figure_studies.h"

#include <ctype.h>

/* Four VMs fall short at the peak, by an amount that varies with the noise. */
#define NOISY                                                                                      \
    "load:\n"                                                                                      \
    "  sine: {mean: 12000, amplitude: 8000, period: 2h}\n"                                         \
    "  noise: {sd: 0.05, correlation: 10m}\n"                                                      \
    "evaluate: {duration: 4h}\n"                                                                   \
    "policies: {large: {model: static, vms: 14}, small: {model: static, vms: 4}}\n"

static const char *noisy(void)
{
    static const char *database;
    return database ? database : (database = run_study("replications: 8\n" NOISY));
}

static const char *compared(const char *format)
{
    return output_of(tirasim("compare", noisy(), "-m", "unserved", "--format", format));
}

/* Of the Markdown row that has `name`. The columns count from 0. */
static const char *cell_of(const char *markdown, const char *name, int column)
{
    assert_contains(markdown, formatted("| %s |", name));
    const char *at = strstr(markdown, formatted("| %s |", name));
    while (at[-1] != '\n')
        at--;
    for (int i = 0; i < column; i++)
        at = strchr(at + 1, '|');
    return formatted("%.*s", (int)strcspn(at + 2, "|") - 1, at + 2);
}

static int decimals_of(const char *number)
{
    const char *point = strchr(number, '.');
    return point ? (int)strspn(point + 1, "0123456789") : 0;
}

static int digits_of(const char *number)
{
    int digits = 0;
    for (const char *at = number; *at; at++)
        digits += isdigit(*at) && (digits || *at != '0');
    return digits;
}

static void a_comparison_is_the_exact_one_rounded(void **state)
{
    enum { MEAN = 3, MARGIN, DIFFERENCE, DIFFERENCE_MARGIN, P };
    const json_t *exact = tirasim_table("compare", noisy(), "-m", "unserved");
    const char *table = compared("markdown");
    const char *mean = cell_of(table, "small", MEAN), *margin = cell_of(table, "small", MARGIN);
    double share = row_number(exact, 1, "mean"), step = pow(10, -decimals_of(margin));
    assert_true(share > 0.01 && share < 1);
    assert_contains(mean, "%");
    assert_int_equal(decimals_of(mean), decimals_of(margin));
    assert_in_range(digits_of(margin), 1, 2);
    assert_near(strtod(mean, NULL), 100 * share, step / 2);
    assert_near(strtod(margin, NULL), 100 * (row_number(exact, 1, "high") - share), step / 2);
    assert_contains(cell_of(table, "small", DIFFERENCE), " pp");
    assert_contains(cell_of(table, "small", DIFFERENCE_MARGIN), " pp");
    assert_string_equal(cell_of(table, "small", P), "\\<0.001");
    assert_true(row_number(exact, 1, "p") > 0 && row_number(exact, 1, "p") < 0.001);

    assert_contains(compared("text"), "unserved (%), lower is better");
    assert_contains(compared("text"), " <0.001 ");
    assert_contains(compared("latex"), formatted("& %.*s\\%%", (int)strlen(mean) - 1, mean));
    assert_contains(compared("latex"), "& \\textless{}0.001 &");
    assert_contains(compared("latex"), "rank & policy & n & unserved & ");
    assert_contains(compared("latex"), "& p & slo\\_violation \\\\");
    assert_contains(compared("latex"), "& $\\pm$95\\% &");
    assert_null(strpbrk(compared("csv"), "%<"));

    output_of(tirasim("report", noisy(), "-m", "unserved", "-o", "page.html"));
    assert_contains(read_file("page.html"), formatted(">%s</td>", mean));
    assert_contains(read_file("page.html"), "<td>&#60;0.001</td>");
    assert_contains(read_file("page.html"), "<dt>slo_violation</dt>");
}

static void a_failed_check_never_shows_its_mean_at_the_bound(void **state)
{
    double mean = row_number(tirasim_table("compare", noisy(), "-m", "unserved"), 1, "mean");
    const char *database = run_study(formatted(
        "replications: 8\n" NOISY "expect: [{policy: small, metric: unserved, at_most: %.9f}]\n",
        mean - 1e-8));
    Finished check = tirasim("check", database, "--format", "markdown", "--junit", "check.xml");
    assert_int_equal(check.status, 1);
    const char *shown = cell_of(check.out, "FAILED", 3), *bound = cell_of(check.out, "FAILED", 4);
    assert_near(strtod(shown, NULL), 100 * mean, 1e-4);
    assert_true(strtod(shown, NULL) > strtod(bound, NULL));
    assert_contains(read_file("check.xml"),
                    formatted("the mean is %s, above the most allowed, %s", shown, bound));
}

static void a_check_shows_and_explains_p_only_beside_a_loss(void **state)
{
    const char *study = "replications: 8\nload: {constant: 1000}\nevaluate: {duration: 1h}\n"
                        "cluster: {profile: ideal, boot: 0s, vms: {initial: 4}}\n"
                        "policies: {few: {model: static, vms: 4}, many: {model: static, vms: 8}}\n"
                        "expect: [{policy: %s, metric: cost, not_worse_than: %s}]\n";
    const char *passing = run_study(formatted(study, "few", "many"));
    const char *text = output_of(tirasim("check", passing));
    assert_contains(text, "  change  at_most  verdict\n");
    assert_null(strstr(text, "p is the chance"));
    json_t *rows = tirasim_table("check", passing);
    assert_near(row_number(rows, 0, "change_%"), -50, 3);
    assert_near(row_number(rows, 0, "p"), 1, 1e-3);

    text = tirasim("check", run_study(formatted(study, "many", "few"))).out;
    assert_contains(text, " p  verdict");
    assert_contains(text, "p is the chance");
}

static void settings_are_not_rounded(void **state)
{
    const char *database = run_study("replications: 2\n" NOISY "control: {slo: {served: 0.99995}}\n"
                                     "sweep: {load.read_fraction: [0.987654, 1]}\n");
    const char *table = output_of(tirasim("compare", database));
    assert_contains(table, "\n0.987654 ");
    assert_contains(table, "at least 99.995% of its load");
    assert_contains(output_of(tirasim("sensitivity", database)), " 100%");
}

static void the_axis_of_a_share_is_in_percent(void **state)
{
    double share = row_number(tirasim_table("compare", noisy(), "-m", "unserved"), 1, "mean");
    output_of(tirasim("plot", noisy(), "compare", "-m", "unserved", "-o", "figure.svg", "--script",
                      "figure.gp"));
    const char *script = read_file("figure.gp");
    assert_contains(script, "'unserved (%)'");
    assert_contains(script, formatted("\n2 2 %.10g ", 100 * share));
}

static void long_names_stay_apart_in_a_figure(void **state)
{
    const char *database = run_study(
        "load: {constant: 1000}\nevaluate: {duration: 1h}\npolicies:\n"
        "  a-static-cluster-of-5-machines-as-its-operators-ran-it: {model: static, vms: 5}\n"
        "  a-static-cluster-of-6-machines-as-its-operators-ran-it: {model: static, vms: 6}\n");
    assert_contains(drawn(database, "compare"), "of-5…");
    assert_contains(drawn(database, "compare"), "of-6…");
}

static void the_page_of_a_tuned_study_says_how_to_repeat_it(void **state)
{
    const char *study = write_file("web.yaml", "replications: 2\ntune: {runs: 20}\n"
                                               "load: {constant: 9000}\nevaluate: {duration: 1h}\n"
                                               "policies: {fixed: {model: static}}\n");
    output_of(tirasim("tune", study));
    output_of(tirasim("report", "web.db", "-o", "page.html"));
    assert_contains(read_file("page.html"), "as web.tuned.yaml.");
    assert_contains(read_file("page.html"), "tirasim run web.tuned.yaml ");
}

static void a_latex_table_of_waits_keeps_the_jobs_that_failed(void **state)
{
    write_file("jobs.yaml", "replications: 2\n"
                            "yarn: {nodes: {count: 1}, jobs: [{duration: 1m}]}\n");
    output_of(tirasim("run", "jobs.yaml"));
    assert_contains(output_of(tirasim("compare", "jobs.db", "--format=latex")), "jobs\\_failed");
}

RUN_TESTS(TEST(a_latex_table_of_waits_keeps_the_jobs_that_failed),
          TEST(a_comparison_is_the_exact_one_rounded),
          TEST(a_failed_check_never_shows_its_mean_at_the_bound),
          TEST(a_check_shows_and_explains_p_only_beside_a_loss), TEST(settings_are_not_rounded),
          TEST(the_axis_of_a_share_is_in_percent), TEST(long_names_stay_apart_in_a_figure),
          TEST(the_page_of_a_tuned_study_says_how_to_repeat_it))
