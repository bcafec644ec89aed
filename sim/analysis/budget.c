#include "sim/analysis/budget.h"

#include "base/units.h"
#include "base/yaml.h"
#include "sim/analysis/stored_study.h"
#include "sim/study/sweep.h"

int merit_compare(Merit a, Merit b)
{
    if (isnan(a.loss) || isnan(b.loss))
        return (isnan(a.loss) != 0) - (isnan(b.loss) != 0);
    if (!equal_but_for_noise(a.excess, b.excess))
        return a.excess < b.excess ? -1 : 1;
    if (!equal_but_for_noise(a.loss, b.loss))
        return a.loss < b.loss ? -1 : 1;
    return 0;
}

Merit merit_of(const ScoreTable *scores, const Runs *runs, size_t metric, bool by_budget)
{
    double mean = runs_estimate(runs, metric).mean;
    double loss = scores->metrics[metric]->better == BETTER_LOWER ? mean : -mean;
    if (!by_budget)
        return (Merit){0, loss};
    return merit_in_budget(loss, score_table_estimate(scores, runs, "slo_violation").mean,
                           score_table_estimate(scores, runs, "slo_budget").mean);
}

BudgetStatus budget_status(const ScoreTable *scores, const Runs *runs)
{
    double budget = score_table_estimate(scores, runs, "slo_budget").mean;
    if (isnan(budget))
        return BUDGET_NONE;
    Estimate violations = score_table_estimate(scores, runs, "slo_violation");
    bool sure = fabs(violations.mean - budget) >= estimate_margin(violations);
    if (merit_in_budget(0, violations.mean, budget).excess > 0)
        return sure ? BUDGET_MISSED : BUDGET_PERHAPS_MISSED;
    return sure ? BUDGET_KEPT : BUDGET_PERHAPS_KEPT;
}

bool budget_may_exist(const Revision *revision)
{
    bool named = strstr(revision->text, "budget");
    for (size_t i = 0; i < revision->source.set_count; i++)
        named |= strstr(revision->source.sets[i], "budget") != NULL;
    return named;
}

/* What a point's swept value or its case puts at a path, or else `written`. */
static const Node *node_at_point(ScoreTable *scores, const Point *point, const Node *own_case,
                                 const char *path, const Node *written)
{
    int key = score_table_key(scores, path, NULL);
    if (key >= 0)
        return yaml_parse_value(&scores->arena, point_value(scores, point, key), path, &(Error){0});
    for (size_t i = 0; own_case && i < own_case->count; i++)
        if (same_text(own_case->members[i].key, path))
            return own_case->members[i].value;
    return written;
}

bool budget_find(ScoreTable *scores)
{
    static const char *const paths[][2] = {
        {"control", "control"}, {"control.slo", "slo"}, {"control.slo.budget", "budget"}};
    if (!budget_may_exist(scores->revision))
        return false;
    const Node *study = stored_study(scores->revision, &scores->arena),
               *cases = stored_study_cases(study);
    int case_key = score_table_key(scores, CASE_KEY, NULL);
    bool any = false;
    for (Point *point = scores->points; point < scores->points + scores->point_count; point++) {
        const Node *own_case =
            case_key < 0 ? NULL : node_get(cases, point_value(scores, point, case_key));
        const Node *node = study;
        for (size_t i = 0; i < COUNT_OF(paths); i++)
            node = node_at_point(scores, point, own_case, paths[i][0], node_get(node, paths[i][1]));
        any |= node && node->kind == NODE_SCALAR && parse_number(node->text, &point->budget);
    }
    return any;
}
