/* What a reader of only the first lines should learn, and what should make them wary. */
#include "sim/analysis/policy_keys.h"

#include "sim/report/check_report.h"
#include "sim/report/page/parts.h"
#include "sim/report/summary.h"

#include <assert.h>

enum { MOST_NAMED = 5 };

static void add_mean(Text *words, const Comparison *comparison, const Standing *standing)
{
    Rounding rounding = summary_mean_rounding(comparison, standing);
    text_add(words, rounded(standing->mean, rounding).text);
    if (!rounding.trimmed)
        text_printf(words, "\u00A0±\u00A0%s",
                    rounded(standing->margin, rounding_of_margin(rounding)).text);
}

static void add_companions(Text *words, const Comparison *comparison, const Runs *runs)
{
    size_t added = 0;
    for (size_t metric = 1; metric < comparison->shown; metric++) {
        Estimate own = runs_estimate(runs, metric);
        Rounding rounding =
            summary_companion_rounding(comparison, runs, metric, own.mean, estimate_margin(own));
        if (own.n && summary_shows_companion(comparison, metric))
            text_printf(words, "%s%s %s",
                        added++ ? ", " : " Beside that: ", comparison->scores.metrics[metric]->name,
                        rounded(own.mean, rounding).text);
    }
    text_add(words, added ? "." : "");
}

/* The `count` standings behind the leader. Returns whether any cannot be told apart from it. */
static bool add_followers(Text *words, const ScoreTable *scores, const Standing *followers,
                          size_t count)
{
    size_t tied = 0;
    for (size_t i = 0; i < count; i++)
        if (followers[i].near_best && tied++ < MOST_NAMED)
            text_printf(words, "%s%s", tied > 1 ? " or " : " It cannot be told apart from ",
                        scores->policies[followers[i].policy].name);
    if (tied > MOST_NAMED)
        text_printf(words, " or %zu more", tied - MOST_NAMED);
    if (tied)
        text_add(words, ".");
    else if (count && scores->policy_count <= COMPARISON_MOST_TIED)
        text_printf(words, " Paired by replication, it is significantly ahead of %s%s.",
                    scores->policies[followers[0].policy].name, count > 1 ? " and the rest" : "");
    return tied;
}

static void add_leads(Text *words, Comparison *by_point, int policy)
{
    ScoreTable *scores = &by_point->scores;
    size_t leads = 0;
    for (size_t point = 0; point < scores->point_count; point++) {
        const Standing *standings = standings_at(by_point, point);
        int best = standings[standings_leader(scores, standings)].rank;
        for (size_t i = 0; i < scores->policy_count; i++)
            leads += standings[i].policy == policy && best && standings[i].rank == best;
    }
    text_printf(words, " It leads, alone or not, at %zu of the %zu points.", leads,
                scores->point_count);
}

/* The settings that were picked, for each policy that has any. */
static void add_picks(Text *words, Comparison *comparison)
{
    ScoreTable *scores = &comparison->scores;
    size_t named = 0;
    for (size_t i = 0; i < scores->policy_count && named < MOST_NAMED; i++) {
        int policy = comparison->standings[i].policy;
        const Runs *runs = &scores->points[0].runs[policy];
        if (!runs->picked_keys)
            continue;
        text_printf(words, "%s%s at %s",
                    named++ ? "; "
                            : " Each policy is judged at its best setting, on runs that had "
                              "no part in picking it: ",
                    scores->policies[policy].name,
                    score_table_describe(scores, runs->picked, runs->picked_keys));
    }
    text_add(words, named ? "." : "");
}

static void add_budget_claim(Text *claim, const char *policy, const Standing *leader, bool shared)
{
    if (budget_is_missed(leader->budget))
        text_printf(claim, "%s misses the error budget by the least, and has a cost", policy);
    else
        text_printf(claim, "%s %s the least cost within the error budget", policy,
                    shared ? "shares" : "has");
}

/* Of the contenders at one point. The clairvoyant is a reference, and wins nothing. */
static void describe_ranking(Page *page, Comparison *comparison, Text *claim, Text *detail)
{
    ScoreTable *scores = &comparison->scores;
    size_t place = standings_leader(scores, comparison->standings), followers = 0;
    const Standing *leader = &comparison->standings[place];
    const char *metric = scores->metrics[0]->name;
    if (!leader->rank && scores->policy_count > 1) {
        text_printf(claim, "Neither more nor less of %s is better, so there is no ranking.",
                    metric);
        return;
    }
    while (place + followers + 1 < scores->policy_count && leader[followers + 1].rank)
        followers++;
    bool shared = followers && leader[1].rank == leader->rank;
    const char *verb = shared ? "shares the best" : "has the best";
    if (!followers && !place && scores->policy_count > 1)
        verb = "is the only one with a mean";
    const char *name = scores->policies[leader->policy].name;
    if (comparison->by_budget && leader->rank)
        add_budget_claim(claim, name, leader, shared);
    else
        text_printf(claim, "%s %s %s", name, leader->rank ? verb : "has a mean", metric);
    text_printf(claim, "%s%s: ", page_is_pooled(page) ? " overall" : "",
                place ? " after the clairvoyant" : "");
    add_mean(claim, comparison, leader);
    const char *unit = scores->metrics[0]->unit;
    if (unit && !unit_is_percentage(unit))
        text_printf(claim, " %s", unit);
    if (leader->n == 1)
        text_add(claim, ", in a single replication");
    else if (add_followers(detail, scores, leader + 1, followers) && !shared)
        text_add(claim, ", but its lead is not significant");
    text_add(claim, ".");
    if (leader->budget == BUDGET_PERHAPS_KEPT || leader->budget == BUDGET_PERHAPS_MISSED)
        text_add(claim, " There are too few replications to be sure whether it keeps the budget.");
    else if (leader->budget == BUDGET_MISSED && !(comparison->by_budget && leader->rank))
        text_add(claim, " It misses the error budget.");
    if (page_is_pooled(page) && !page_picks(page))
        add_leads(detail, &page->by_point, leader->policy);
    add_companions(detail, comparison, &scores->points[0].runs[leader->policy]);
    add_picks(detail, comparison);
}

/* A policy's lowest and highest means over the points. All NULL if it has none. */
typedef struct {
    const Standing *ends[2];
    const Point *points[2];
} Extremes;

static Extremes range_of(Comparison *comparison, int policy)
{
    ScoreTable *scores = &comparison->scores;
    Extremes range = {0};
    for (size_t i = 0; i < comparison_rows(comparison); i++) {
        const Standing *standing = &comparison->standings[i];
        for (int end = 0; end < 2 && standing->policy == policy && standing->n; end++) {
            const Standing *known = range.ends[end];
            if (!known || (end ? standing->mean > known->mean : standing->mean < known->mean)) {
                range.ends[end] = standing;
                range.points[end] = &scores->points[i / scores->policy_count];
            }
        }
    }
    return range;
}

static NumberText mean_text(const Comparison *comparison, const Standing *standing)
{
    return rounded(standing->mean, summary_mean_rounding(comparison, standing));
}

/* A gap far within the intervals is none, even if rounding turns 774.9 and 775.1 into 770 and 780.
 */
static bool is_negligible(const Comparison *comparison, Extremes range)
{
    const Standing *low = range.ends[0], *high = range.ends[1];
    return high->mean - low->mean < fmin(low->margin, high->margin) / 4 ||
           same_text(mean_text(comparison, low).text, mean_text(comparison, high).text);
}

/* Of one policy at several points, at some of which it has a mean. */
static void describe_range(Comparison *comparison, Text *claim, Text *detail)
{
    ScoreTable *scores = &comparison->scores;
    Extremes range = range_of(comparison, 0);
    assert(range.ends[0] && range.ends[1]);
    text_printf(claim, "The %s of %s", scores->metrics[0]->name, scores->policies[0].name);
    if (is_negligible(comparison, range)) {
        text_printf(claim, " is about %s at every point.",
                    mean_text(comparison, range.ends[0]).text);
        return;
    }
    for (int end = 0; end < 2; end++) {
        text_add(claim, end ? " to " : " ranges from ");
        add_mean(claim, comparison, range.ends[end]);
        text_printf(detail, end ? ", and highest at %s" : "It is lowest at %s",
                    score_table_describe(scores, range.points[end]->values, scores->varying));
    }
    text_add(claim, ".");
    text_add(detail, ". The best of many points is partly luck, which 'tirasim compare --best' "
                     "allows for.");
}

static void withhold_verdict(Page *page, Text *claim, Text *detail)
{
    text_add(claim, "No policy can fairly be called the best.");
    text_printf(detail, "Each would have to be judged at the best of its swept settings, but %s.",
                page->unfair);
}

/* What the sweep does to each policy that it moves. */
static void add_ranges(Page *page)
{
    ScoreTable *scores = &page->by_point.scores;
    for (size_t i = 0, named = 0; i < scores->policy_count && named < MOST_NAMED; i++) {
        Extremes range = range_of(&page->by_point, page->overall.standings[i].policy);
        if (!range.ends[0] || is_negligible(&page->by_point, range))
            continue;
        KeySet keys = policy_keys_relevant(scores, range.ends[0]->policy);
        Text *words = text_in_arena(&page->arena);
        text_printf(words, "The %s of %s ranges", scores->metrics[0]->name,
                    scores->policies[range.ends[0]->policy].name);
        for (int end = 0; end < 2; end++) {
            text_add(words, end ? " to " : " from ");
            add_mean(words, &page->by_point, range.ends[end]);
            text_printf(words, " at %s",
                        score_table_describe(scores, range.points[end]->values,
                                             keys ? keys : scores->varying));
        }
        page_printf(page, "p", "%s.", text_string(words));
        named++;
    }
}

static NumberText estimated_share(Estimate share)
{
    return rounded(share.mean, rounding_alone("share", share.mean, estimate_margin(share)));
}

/* A reward need not charge for a poor service, so its winner may give one. */
static void add_service_caution(Page *page, Comparison *comparison)
{
    static const double least_gap = 0.1;
    ScoreTable *scores = &comparison->scores;
    const Standing *leader =
        &comparison->standings[standings_leader(scores, comparison->standings)];
    const Runs *runs = scores->points[0].runs;
    Estimate own = score_table_estimate(scores, &runs[leader->policy], "slo_violation"),
             fewest = own;
    const char *other = NULL;
    for (size_t i = 0; i < scores->policy_count; i++) {
        Estimate share = score_table_estimate(scores, &runs[i], "slo_violation");
        other = share.mean < fewest.mean ? scores->policies[i].name : other;
        fewest = share.mean < fewest.mean ? share : fewest;
    }
    if (!leader->rank || !other || own.mean < fmax(2 * fewest.mean, fewest.mean + least_gap))
        return;
    page_printf(page, "p class=\"note\"",
                "%s misses the SLO %s of the time, and %s %s. If that matters, "
                "charge for it in control.reward, or judge by --metric slo_violation.",
                scores->policies[leader->policy].name, estimated_share(own).text, other,
                estimated_share(fewest).text);
}

static void add_findings(Page *page)
{
    const Findings *findings = &page->findings;
    bool broken = findings_fail(findings);
    page_printf(page, broken ? "p class=\"failure\"" : "p", "%s %s",
                broken ? "Expectations are broken." : "No expectation is broken.",
                check_report_count(findings, &page->arena));
    for (size_t i = 0, named = 0; i < findings->list.count; i++) {
        const Finding *finding = &findings->list.items[i];
        if (finding->verdict >= (broken ? VERDICT_FAILED : VERDICT_UNDECIDED) &&
            named++ < MOST_NAMED)
            markup_element(page->html, "p class=\"failure\"",
                           check_report_sentence(findings, finding, &page->arena));
    }
}

void page_add_verdict(Page *page)
{
    Comparison *comparison = page_is_pooled(page) ? &page->overall : &page->by_point;
    Text *claim = text_in_arena(&page->arena), *detail = text_in_arena(&page->arena);
    bool lone = page->swept.count && !page_is_pooled(page);
    if (!score_table_has(&comparison->scores, -1, 0))
        text_printf(claim, "There is no %s to judge by.", comparison->scores.metrics[0]->name);
    else if (lone)
        describe_range(comparison, claim, detail);
    else if (page->unfair)
        withhold_verdict(page, claim, detail);
    else
        describe_ranking(page, comparison, claim, detail);
    text_add(page->html, "<section class=\"verdict\">\n<h2>Verdict</h2>\n");
    markup_element(page->html, "p class=\"claim\"", text_string(claim));
    markup_element(page->html, "p", text_string(detail));
    if (page_is_pooled(page))
        add_ranges(page);
    if (!lone && !page->unfair && !comparison->by_budget)
        add_service_caution(page, comparison);
    if (*comparison->objective)
        markup_element(page->html, "p", comparison->objective);
    if (page->findings.list.count)
        add_findings(page);
    const Names *notes = &comparison->scores.notes;
    for (size_t i = 0; i < notes->list.count; i++)
        markup_element(page->html, "p class=\"note\"", notes->list.items[i]);
    text_add(page->html, "</section>\n");
}
