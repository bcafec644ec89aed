/* The policies of a study side by side: means, differences from a baseline, and a ranking. */
#pragma once

#include "sim/analysis/budget.h"

/* Beyond this many contenders, the tests between every two are left out. */
enum { COMPARISON_MOST_TIED = 200 };

/* What to compare. When zeroed, it asks for the usual comparison. */
typedef struct {
    const char *metric; /* by default the reward, or with an error budget, the cost within it */
    const char *baseline;
    Words where;         /* KEY=VALUE, for a swept key or `policy` */
    Words over;          /* keys to pool */
    const char *between; /* a key whose values contend; for jobs alone, by default the first */
    bool keep_keys;      /* leaves out that default */
    bool best;
    Words tuned;   /* the keys that `best` picks; by default those of policies, or else all */
    Words pick_on; /* KEY=VALUE */
    KeySet also_over, also_tuned; /* further keys, by position */
} CompareOptions;

/* One policy at one point. What cannot be known is NAN. */
typedef struct {
    int policy;
    int rank; /* from 1, shared by equal means; 0 if there is none */
    int n;
    bool near_best;                       /* it cannot be told apart from the leader */
    double mean, margin;                  /* the 95% interval is the mean, give or take that */
    double difference, difference_margin; /* from the baseline, paired by replication */
    double p;                             /* adjusted over all the differences in the comparison */
    double effect;
    Merit merit;
    BudgetStatus budget;
    const char *tied_with; /* the ranks that cannot be told from this one, as "2-4,6"; or NULL */
} Standing;

typedef struct {
    ScoreTable scores; /* the metric compared, then the `shown - 1` to be shown beside it */
    size_t shown;
    const char *contender; /* "policy", or the key whose values contend */
    bool jobs_alone;
    bool by_budget;  /* the metric is cost, and those over the error budget come last */
    bool one_budget; /* every point has the same error budget, which `objective` states */
    size_t baseline;
    Standing *standings; /* by point, then from best to worst */
    Text *method; /* sentences on what was held back, pooled and picked; each after a space */
    const char *objective; /* a sentence on what counts as a violation; may be empty */
} Comparison;

/* Whether or not this succeeds, free its `scores`. */
bool comparison_make(OpenRevision results, const CompareOptions *options, Comparison *comparison,
                     Error *error);

/* How many standings it has. */
static inline size_t comparison_rows(const Comparison *comparison)
{
    return comparison->scores.point_count * comparison->scores.policy_count;
}

static inline const Standing *standings_at(const Comparison *comparison, size_t point)
{
    return &comparison->standings[point * comparison->scores.policy_count];
}

/* The position among a point's standings of the best policy that cannot see the future. */
size_t standings_leader(const ScoreTable *scores, const Standing *standings);

/* The reward, or for a study of YARN jobs alone, their wait. */
const Column *metric_usual(Store *store);

/* Makes the options give one ranking for all the points. The mean over a policy's candidate
 * settings says nothing of the policy, so its best is picked, and only the other keys are pooled.
 * If no pick would be fair, it pools all and returns the reason. */
const char *compare_options_widen(CompareOptions *options, const ScoreTable *scores);

/* Fills the standings from the scores and the baseline. */
void comparison_rank(Comparison *comparison);
