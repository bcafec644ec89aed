/* `report`: its verdict, and its page. */
#include "tests/support/figure_studies.h"

static void jobs_alone_get_queues_and_a_verdict_between_their_cases(void **state)
{
    const char *study = write_file(
        "jobs.yaml",
        "replications: 3\n"
        "yarn:\n"
        "  nodes: {count: 2}\n"
        "  federation:\n"
        "    subclusters: {east: {}, west: {}}\n"
        "    policies: {'*': {router: uniform_random, amrm: home}}\n"
        "  jobs: [{queue: default, duration: 10m, worker: {count: 3},\n"
        "          arrivals: {count: 40, gap: {distribution: exponential, mean: 30s}}}]\n"
        "cases: {small: {}, large: {yarn.nodes.count: 20}}\n");
    assert_contains(output_of(tirasim("run", study)), "job_wait_s");
    assert_contains(drawn("jobs.db", "queues"), "west: root.default");
    assert_contains(refusal_of(tirasim("plot", "jobs.db", "queues", "--from", "9d", "-o", "x.svg")),
                    "in that span");
    output_of(tirasim("report", "jobs.db", "-o", "jobs.html"));
    assert_contains(read_file("jobs.html"), "large has the best job_wait_s");
    assert_contains(read_file("jobs.html"), "<h2>Queues</h2>");

    output_of(tirasim("run", study, "-o", "unrecorded.db", "--set", "record=none"));
    output_of(tirasim("report", "unrecorded.db", "-o", "jobs.html"));
    assert_contains(read_file("jobs.html"), "<h2>Federation policies</h2>");
    assert_contains(strstr(read_file("jobs.html"), "<h2>Federation"), "case=large</td>");
    output_of(tirasim("report", "unrecorded.db", "-w", "case=small", "-o", "jobs.html"));
    assert_contains(strstr(read_file("jobs.html"), "<h2>Federation"), "case=small</td>");
    assert_null(strstr(read_file("jobs.html"), "case=large"));
    assert_contains(read_file("jobs.html"), "None of these runs is recorded");
}

static void the_verdict_warns_of_a_winner_that_serves_badly(void **state)
{
    const char *database = three_sizes();
    output_of(tirasim("report", database, "-o", "page.html"));
    assert_contains(read_file("page.html"), "small misses the SLO 100% of the time, and enough 0%");
    output_of(tirasim("report", database, "-m", "slo_violation", "-o", "page.html"));
    assert_null(strstr(read_file("page.html"), "misses the SLO"));
}

static void the_verdict_says_what_a_sweep_moves(void **state)
{
    const char *database =
        run_study("replications: 2\nload: {constant: 1000}\nevaluate: {duration: 1h}\n"
                  "policies: {steady: {model: static}, swept: {model: static}}\n"
                  "cases:\n"
                  "  five: {policies.swept.vms: 5}\n  four: {policies.swept.vms: 4}\n  six: "
                  "{policies.swept.vms: 6}\n");
    output_of(tirasim("report", database, "-m", "most_needed_vms", "-o", "page.html"));
    assert_null(strstr(read_file("page.html"), "ranges from"));
    output_of(tirasim("report", database, "-m", "vm_hours", "-o", "page.html"));
    assert_contains(read_file("page.html"), "swept ranges from 4 at case=four to 6 at case=six.");
    assert_contains(read_file("page.html"), "swept at case=four.");
    assert_null(strstr(read_file("page.html"), "steady ranges"));
}

static void a_negligible_range_is_not_reported(void **state)
{
    const char *database = run_study("replications: 3\nevaluate: {duration: 1h}\n"
                                     "load: {constant: 1000, noise: {sd: 0.3, correlation: 10m}}\n"
                                     "policies: {a: {model: static}, b: {model: static}}\n"
                                     "sweep: {load.constant: [1000, 1000.001]}\n");
    output_of(tirasim("report", database, "-o", "page.html"));
    assert_null(strstr(read_file("page.html"), "ranges from"));
    output_of(tirasim("report", database, "-w", "policy=a", "-o", "page.html"));
    assert_contains(read_file("page.html"), "The reward of a is about");
}

static void the_verdict_rests_on_each_best_setting_picked_fairly(void **state)
{
    output_of(tirasim("report", tuned(4), "-o", "page.html"));
    const char *html = read_file("page.html");
    assert_contains(html, "wide has the best reward overall: 100.");
    assert_contains(html, "wide at policies.wide.vms=7.");
    assert_contains(html, "24 rows from 16 runs, in fluid fidelity");
    output_of(tirasim("report", tuned(1), "-o", "page.html"));
    assert_contains(read_file("page.html"), "No policy can fairly be called the best.");
}

static void a_study_whose_runs_all_failed_has_a_page_that_says_so(void **state)
{
    const char *study = write_file("failed.yaml", CLUSTER
                                   "sweep: {seed: [1, 2]}\n"
                                   "policies: {broken: {model: external, command: ['false']}}\n");
    assert_int_equal(tirasim("run", study, "--allow-code").status, 1);
    output_of(tirasim("report", "failed.db", "-o", "failed.html"));
    assert_contains(read_file("failed.html"), "There is no reward to judge by");
    assert_contains(read_file("failed.html"), "4 of its runs failed");
    assert_contains(read_file("failed.html"), "tirasim run failed.yaml --allow-code");

    assert_int_equal(
        tirasim("run", study, "--allow-code", "--set", "policies.sound.model=static").status, 1);
    output_of(tirasim("report", "failed.db", "-o", "failed.html"));
    assert_contains(read_file("failed.html"), "sound is the only one with a mean reward");
    assert_null(strstr(drawn("failed.db", "compare"), "difference from"));

    assert_int_equal(tirasim("run", study, "--allow-code", "--set", "policies.sound.model=static",
                             "--set", "policies.cpu.model=hpa")
                         .status,
                     1);
    assert_contains(drawn("failed.db", "compare"), "difference from sound");
}

static size_t occurrences(const char *text, const char *part)
{
    size_t count = 0;
    for (const char *at = text; (at = strstr(at, part)); at++)
        count++;
    return count;
}

static void the_page_gives_the_verdict_first_and_needs_no_other_file(void **state)
{
    output_of(tirasim("report", hostile(), "-o", "page.html"));
    const char *html = read_file("page.html"), *at = html;
    static const char *const order[] = {"Verdict",        "best reward", "Expectations are broken",
                                        "<table",         "<svg",        "tirasim run",
                                        "replications: 2"};
    for (size_t i = 0; i < COUNT_OF(order); i++) {
        assert_contains(at, order[i]);
        at = strstr(at, order[i]);
    }
    assert_int_equal(occurrences(html, "<figure class=\"wide\">\n<svg"), 9);
    assert_int_equal(occurrences(html, "<figure class=\"narrow\">\n<svg"), 9);
    assert_int_equal(occurrences(html, "</svg>"), 18);
    assert_int_equal(occurrences(html, "<b ") + occurrences(html, "<script"), 0);
    assert_int_equal(occurrences(html, "href="), occurrences(html, "href='#"));
}

static void a_browser_finds_the_figures_and_no_markup_of_a_user(void **state)
{
    output_of(tirasim("report", hostile(), "-o", "page.html"));
    Finished browser = run_program(
        (const char *const[]){"chromium", "--headless", "--disable-gpu", "--disable-quic",
                              "--no-first-run", "--disable-background-networking",
                              "--disable-component-update", "--disable-sync",
                              "--user-data-dir=browser", "--dump-dom", "page.html",
                              geteuid() == 0 ? "--no-sandbox" : NULL, NULL},
        NULL);
    if (browser.status == 127)
        skip_because("Chromium is not installed");
    const char *dom = output_of(browser);
    assert_int_equal(occurrences(dom, "</svg>\n\n<figcaption>"), 18);
    assert_contains(dom, "<td class=\"text\">&lt;b id=\"mine\"&gt;]]&gt;&amp;#x1;</td>");
    assert_null(strstr(dom, "<b "));
}

RUN_TESTS(TEST(jobs_alone_get_queues_and_a_verdict_between_their_cases),
          TEST(the_verdict_warns_of_a_winner_that_serves_badly),
          TEST(the_verdict_says_what_a_sweep_moves), TEST(a_negligible_range_is_not_reported),
          TEST(the_verdict_rests_on_each_best_setting_picked_fairly),
          TEST(a_study_whose_runs_all_failed_has_a_page_that_says_so),
          TEST(the_page_gives_the_verdict_first_and_needs_no_other_file),
          TEST(a_browser_finds_the_figures_and_no_markup_of_a_user))
