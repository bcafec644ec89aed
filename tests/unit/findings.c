/* The rates at which `check` raises false alarms and catches real losses, by simulation. */
#include "sim/results/findings.h"
#include "sim/results/metrics.h"
#include "tests/support/support.h"

#include <gsl/gsl_randist.h>
#include <gsl/gsl_rng.h>

typedef struct {
    int policies, replications;
    double spread; /* of one run, as a share of the mean */
    double loss;   /* of the first policy */
    bool skewed;   /* a long tail of bad runs, as learning engines have */
} Trial;

static void draw(gsl_rng *random, Trial trial, double mean, double *values)
{
    for (int i = 0; i < trial.replications; i++) {
        double noise = trial.skewed ? 2 - gsl_ran_gamma(random, 4, 0.5) : gsl_ran_ugaussian(random);
        values[i] = mean + trial.spread * noise;
    }
}

/* The share of many whole studies in which some finding has this verdict. */
static double rate_of(Verdict verdict, Trial trial, int studies)
{
    gsl_rng *random = gsl_rng_alloc(gsl_rng_mt19937);
    const Column *reward = metric_find("reward", &(Error){0});
    int found = 0;
    for (int study = 0; study < studies; study++) {
        Findings findings = {usual_strictness};
        for (int policy = 0; policy < trial.policies; policy++) {
            double now[30], then[30];
            draw(random, trial, policy ? 1 : 1 - trial.loss, now);
            draw(random, trial, 1, then);
            MetricSeries ours = {now, trial.replications}, theirs = {then, trial.replications};
            Finding finding = {.metric = reward, .mean = estimate_mean(ours).mean};
            finding_test(&finding, estimate_unpaired(ours, theirs), estimate_mean(theirs).mean,
                         usual_strictness);
            array_push(&findings.list, finding);
        }
        findings_settle(&findings);
        found += findings.counts[verdict] > 0;
        findings_free(&findings);
    }
    gsl_rng_free(random);
    return (double)found / studies;
}

/* The runs are noisy, so that the tolerance does not help. */
static void false_alarms_stay_under_one_percent_of_studies(void **state)
{
    assert_in_range(1e4 * rate_of(VERDICT_FAILED, (Trial){1, 30, 0.1}, 8000), 20, 100);
    assert_in_range(1e4 * rate_of(VERDICT_FAILED, (Trial){20, 10, 0.1}, 3000), 10, 100);
    assert_in_range(1e4 * rate_of(VERDICT_FAILED, (Trial){5, 10, 0.1, .skewed = true}, 4000), 0,
                    100);
    assert_in_range(1e4 * rate_of(VERDICT_FAILED, (Trial){5, 3, 0.1}, 3000), 0, 100);
}

static void a_loss_of_three_and_a_half_percent_is_caught(void **state)
{
    assert_true(rate_of(VERDICT_FAILED, (Trial){20, 30, 0.02, 0.035}, 300) > 0.99);
}

static void a_significant_loss_within_the_tolerance_passes(void **state)
{
    assert_true(rate_of(VERDICT_OK, (Trial){1, 30, 0.0001, 0.005}, 100) == 1);
    assert_true(rate_of(VERDICT_OK, (Trial){1, 30, 0.01, -0.2}, 100) == 1);
}

static void too_few_replications_are_never_called_a_pass(void **state)
{
    assert_true(rate_of(VERDICT_OK, (Trial){1, 2, 0.02, 0.035}, 1000) < 0.01);
    assert_true(rate_of(VERDICT_UNDECIDED, (Trial){1, 1, 0.02, 0.5}, 10) == 1);
}

RUN_TESTS(TEST(false_alarms_stay_under_one_percent_of_studies),
          TEST(a_loss_of_three_and_a_half_percent_is_caught),
          TEST(a_significant_loss_within_the_tolerance_passes),
          TEST(too_few_replications_are_never_called_a_pass))
