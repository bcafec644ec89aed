/* What `tirasim check` finds: results held to a study's expectations, or to a baseline's runs. */
#pragma once

#include "sim/results/comparison.h"

typedef enum {
    VERDICT_OK,
    VERDICT_UNDECIDED, /* too few replications to tell */
    VERDICT_FAILED,
    VERDICT_MISSING, /* which fails too */
    VERDICT_COUNT
} Verdict;

/* One metric of one policy at one point. What does not apply is NAN or NULL. */
typedef struct {
    const char *study, *label, *policy, *point;
    const Column *metric;
    int n;
    double mean;
    double expected;          /* a published mean, or that of the rival or the baseline */
    double at_least, at_most; /* the means that are within the tolerance */
    const char *source;       /* the rival or the baseline, in words */
    bool tested;              /* a mean beyond the tolerance fails only if it is significant */
    double p;                 /* one-sided, for a loss; adjusted by findings_settle() */
    double margin;            /* of the 95% interval of the difference */
    int compared, changed;    /* fingerprints */
    Verdict verdict;
    const char *cause; /* of a failure that the numbers do not explain */
} Finding;

typedef struct {
    double tolerance; /* the share of the expected value by which a mean may be worse */
    double margin;    /* or that much in the metric's own unit, if it is more */
    double alpha;     /* the chance of any false alarm among all the tests */
} Strictness;

/* Set `strictness` and leave the rest zero. */
typedef struct {
    Strictness strictness;
    ARRAY(Finding) list;
    Names notes;
    size_t counts[VERDICT_COUNT];
    Arena arena;
} Findings;

extern const Strictness usual_strictness;

/* Adds a finding for each policy and point that each of the study's expectations covers. */
bool findings_expect(Findings *findings, Shown ours, Error *error);

/* Adds one for each metric, policy and point of the baseline. `metrics` may be empty. */
bool findings_against(Findings *findings, Shown ours, Shown baseline, const Words *metrics,
                      Error *error);

/* Adds one for a study that only the baseline has. The name must outlast the findings. */
void findings_lose_study(Findings *findings, const char *study);

/* Adds one for each policy of which runs have failed. */
bool findings_failures(Findings *findings, Shown ours, Error *error);

/* Gives the verdicts, once every test is in. */
void findings_settle(Findings *findings);

static inline bool findings_pass(const Findings *findings)
{
    return findings->counts[VERDICT_FAILED] + findings->counts[VERDICT_MISSING] == 0;
}

void findings_free(Findings *findings);

/* For the two ways of checking. */

/* Whether the mean, moved by a margin, is outside its bounds by more than rounding. */
bool finding_is_beyond(const Finding *finding, double margin);

/* A finding about some runs, with nothing expected yet. It is valid until the next is added. */
Finding *findings_add(Findings *findings, const Samples *samples, const Point *point, size_t policy,
                      size_t metric);

/* Makes it a test for a loss against `reference`, given the estimate of ours less that. */
void finding_test(Finding *finding, Estimate difference, double reference, Strictness strictness);

void findings_note(Findings *findings, const char *study, const char *note);
