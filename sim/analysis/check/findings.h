/* What `tirasim check` finds: results held to a study's expectations, or to a baseline's runs. */
#pragma once

#include "sim/analysis/check/loss.h"
#include "sim/analysis/comparison.h"

typedef enum {
    VERDICT_OK,
    VERDICT_UNDECIDED, /* too few replications to tell */
    VERDICT_FAILED,
    VERDICT_MISSING, /* which fails too */
    VERDICT_COUNT
} Verdict;

typedef enum {
    HELD_TO_BOUNDS,    /* which the mean keeps or breaks */
    HELD_TO_PUBLISHED, /* a mean outside its bounds fails if that is significant */
    HELD_TO_RUNS,      /* and here a mean within them must be significantly so, to pass */
} HeldTo;

/* One metric of one policy at one point. What does not apply is NAN or NULL. */
typedef struct {
    const char *study, *label, *policy, *point;
    const Column *metric;
    int n;
    bool counts_stretches;    /* so that replications add to `n` only while there are new ones */
    double mean, margin;      /* the 95% interval is the mean, give or take that */
    double expected;          /* a published mean, or that of another policy or the baseline */
    double at_least, at_most; /* the means that are within the tolerance */
    const char *source;       /* that policy or the baseline, in words */
    HeldTo held_to;
    Loss loss;
    double p;              /* of the loss; adjusted by findings_settle() */
    bool same_runs;        /* by their fingerprints, as those that they are held to */
    int compared, changed; /* fingerprints, against a baseline with the same seed */
    Verdict verdict;
    int replications;  /* if it is undecided: see loss_replications() */
    const char *cause; /* of a failure that the numbers do not explain */
} Finding;

typedef struct {
    Allowance allowance;
    double alpha; /* the chance of any false alarm among all the tests */
    bool partial; /* runs may be missing, on either side */
} CheckOptions;

/* Set `options` and leave the rest zero. */
typedef struct {
    CheckOptions options;
    ARRAY(Finding) list;
    Names notes;
    size_t counts[VERDICT_COUNT];
    Arena arena;
} Findings;

extern const CheckOptions default_check_options;

/* Adds a finding for each policy and point that each of the study's expectations covers. */
bool findings_expect(Findings *findings, OpenRevision ours, Error *error);

/* Adds one for each metric, policy and point of the baseline. Without `metrics`, it holds the usual
 * one, the violations, the unserved load and the cost. */
bool findings_against(Findings *findings, OpenRevision ours, OpenRevision baseline,
                      const Words *metrics, Error *error);

/* Adds one that is missing, about a whole study. The texts must outlast the findings. */
void findings_miss(Findings *findings, const char *study, const char *cause);

/* The same for runs that are lacking, or only a note if the check may be partial. */
void findings_lack(Findings *findings, const char *study, const char *cause);

/* Adds one for each policy of which runs have failed, and one if any have yet to run. */
bool findings_absent_runs(Findings *findings, OpenRevision ours, Error *error);

/* Whether its mean is, by more than rounding. */
bool finding_is_out_of_bounds(const Finding *finding);

/* Gives the verdicts, once every test is in. */
void findings_settle(Findings *findings);

static inline bool findings_fail(const Findings *findings)
{
    return findings->counts[VERDICT_FAILED] + findings->counts[VERDICT_MISSING] > 0;
}

void findings_free(Findings *findings);

/* For the two ways of checking. */

/* As score_table_load(), but replications of one stretch count as one. It keeps the notes. */
bool findings_load(Findings *findings, OpenRevision results, const Column *const *metrics,
                   size_t count, ScoreTable *scores, Error *error);

/* Whether a result may be absent from these scores, and then needs no finding. */
static inline bool findings_allow_absence(const Findings *findings, const ScoreTable *scores)
{
    return findings->options.partial && !score_table_is_complete(scores);
}

/* A finding about some runs, with nothing expected yet. It is valid until the next is added. */
Finding *findings_add(Findings *findings, ScoreTable *scores, const Point *point, size_t policy,
                      size_t metric);

/* Makes it a test for a loss against other runs. Both must have values of the metric. They are
 * paired if they have the same seed and share a replication. */
void finding_test(Finding *finding, const Runs *ours, const Runs *theirs, size_t metric,
                  bool same_seed, Allowance allowance);

void findings_note(Findings *findings, const char *study, const char *note);
