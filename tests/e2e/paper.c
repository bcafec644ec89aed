/* The author's experiments, through the program. All of them take minutes; these take seconds. */
#include "tests/support/support.h"

#include <glob.h>

static const char *experiment(const char *name)
{
    return source_path(formatted("experiments/paper/%s", name));
}

static void without_exploration_mdp_earns_the_authors_very_total(void **state)
{
    const char *database =
        run_study(formatted("{replications: 1, scenario: {name: ReadLoad, clock_offset: 0}, train: "
                            "{steps: 5000, epsilon: 0}, "
                            "evaluate: {steps: 2000}, policies: {mdp: {file: '%s'}}}",
                            experiment("models/mdp-medium.yaml")));
    assert_near(query_number(database, "SELECT reward FROM results"), 7261.08338594, 1e-7);
}

static void the_script_holds_a_family_to_the_authors_figures(void **state)
{
    setenv("TIRASIM", PROGRAM, true);
    const char *table = output_of(
        run_program((const char *const[]){experiment("run.sh"), "read_load_5k", NULL}, NULL));
    assert_contains(table, "52107");
    assert_null(strstr(table, "FAILED"));
    assert_true(query_number("out/paper/paper.db", "SELECT count(*) FROM results") >= 300);
}

static void students_test_does_not_reproduce_them(void **state)
{
    output_of(tirasim("run", experiment("read_load_5k.yaml"), "-o", "student.db", "--set",
                      "policies.*.stat_test=student_ttest"));
    assert_int_equal(tirasim("check", "student.db").status, 1);
}

static void every_study_is_valid(void **state)
{
    glob_t found;
    assert_int_equal(glob(experiment("*.yaml"), 0, NULL, &found), 0);
    assert_int_equal(found.gl_pathc, 10);
    for (size_t i = 0; i < found.gl_pathc; i++)
        output_of(tirasim("run", found.gl_pathv[i], "--dry-run"));
    globfree(&found);
}

static void the_authors_model_files_load_and_decide_as_ours_do(void **state)
{
    static const char *const pairs[][3] = {
        {"mdp-tiny", "mdp_tiny", "value_iteration_every: 500"},
        {"mdp-small", "mdp_small", "value_iteration_every: 500"},
        {"mdp-medium", "mdp_medium", "value_iteration_every: 500"},
        {"mdp-big", "mdp_big", "value_iteration_every: 500"},
        {"mdp-dt", "mdpdt_grid0", "stat_test: welch_ttest, strategy: start"},
        {"mdp-dt-55", "mdpdt_grid2", "stat_test: welch_ttest, strategy: start"},
        {"q-dt", "qdt_grid0", "stat_test: welch_ttest"},
    };
    for (size_t i = 0; i < COUNT_OF(pairs); i++) {
        const char *database = run_study(formatted(
            "{replications: 1, scenario: Complex, train: {steps: 2000}, evaluate: {steps: 500}, "
            "policies: {ours: {file: '%s'}, his: {file: '%s', %s}}}",
            experiment(formatted("models/%s.yaml", pairs[i][0])),
            shared_path(formatted("paper/configs/%s.json", pairs[i][1])), pairs[i][2]));
        assert_true(query_number(database, "SELECT count(DISTINCT fingerprint) FROM results") == 1);
    }
}

RUN_TESTS(TEST(without_exploration_mdp_earns_the_authors_very_total),
          TEST(the_script_holds_a_family_to_the_authors_figures),
          TEST(students_test_does_not_reproduce_them), TEST(every_study_is_valid),
          TEST(the_authors_model_files_load_and_decide_as_ours_do))
