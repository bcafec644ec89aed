/* What a reader of only the first lines should learn, and what should make them wary. */
#include "sim/report/markup.h"
#include "sim/report/page_parts.h"
#include "sim/report/verdicts.h"

enum { MOST_NAMED = 5 };

static void add_mean(Text *words, const Standing *standing)
{
    format_rounded(words, standing->mean);
    if (standing->margin > 0) {
        text_add(words, " ± ");
        format_rounded(words, standing->margin);
    }
}

static void add_companions(Text *words, const Comparison *comparison, size_t point, int policy)
{
    const Samples *samples = &comparison->samples;
    size_t added = 0;
    for (size_t metric = 1; metric < comparison->shown; metric++) {
        const Column *column = samples->metrics[metric];
        double mean = estimate_mean(runs_series(&samples->points[point].runs[policy], metric)).mean;
        bool share = column->unit && same_text(column->unit, "share");
        if (isnan(mean))
            continue;
        text_printf(words, "%s%s ", added++ ? ", " : " Beside that: ", column->name);
        format_rounded(words, share ? round(1e4 * mean) / 100 : mean);
        text_add(words, share ? "%" : "");
    }
    text_add(words, added ? "." : "");
}

/* The `count` standings behind the leader. Returns whether any cannot be told apart from it. */
static bool add_rivals(Text *words, const Samples *samples, const Standing *rivals, size_t count)
{
    size_t tied = 0;
    for (size_t i = 0; i < count; i++)
        if (rivals[i].near_best && tied++ < MOST_NAMED)
            text_printf(words, "%s%s", tied > 1 ? ", " : " It cannot be told apart from ",
                        samples->policies[rivals[i].policy].name);
    if (tied > MOST_NAMED)
        text_printf(words, " and %zu more", tied - MOST_NAMED);
    if (tied)
        text_add(words, ".");
    else if (count && samples->policy_count <= COMPARISON_MOST_TIED)
        text_printf(words, " It is significantly ahead of %s%s.",
                    samples->policies[rivals[0].policy].name, count > 1 ? " and the rest" : "");
    return tied;
}

static void add_leads(Text *words, const Comparison *by_point, int policy)
{
    const Samples *samples = &by_point->samples;
    size_t leads = 0;
    for (size_t point = 0; point < samples->point_count; point++) {
        const Standing *standings = standings_at(by_point, point);
        int best = standings[standings_leader(samples, standings)].rank;
        for (size_t i = 0; i < samples->policy_count; i++)
            leads += standings[i].policy == policy && best && standings[i].rank == best;
    }
    text_printf(words, " It leads, alone or not, at %zu of the %zu points.", leads,
                samples->point_count);
}

/* Of the contenders at one point. The clairvoyant is a reference, and wins nothing. */
static void judge_contest(const Page *page, const Comparison *comparison, Text *claim, Text *detail)
{
    const Samples *samples = &comparison->samples;
    size_t place = standings_leader(samples, comparison->standings), rivals = 0;
    const Standing *leader = &comparison->standings[place];
    const char *metric = samples->metrics[0]->name;
    if (!leader->n) {
        text_printf(claim, "There is no %s to judge by.", metric);
        return;
    }
    if (!leader->rank && samples->policy_count > 1) {
        text_printf(claim, "Neither more nor less of %s is better, so there is no ranking.",
                    metric);
        return;
    }
    while (place + rivals + 1 < samples->policy_count && leader[rivals + 1].rank)
        rivals++;
    bool shared = rivals && leader[1].rank == leader->rank;
    const char *verb = shared ? "shares the best" : "has the best";
    text_printf(claim, "%s %s %s%s%s: ", samples->policies[leader->policy].name,
                leader->rank ? verb : "has a mean", metric, page_is_pooled(page) ? " overall" : "",
                place ? " after the clairvoyant" : "");
    add_mean(claim, leader);
    bool doubtful = add_rivals(detail, samples, leader + 1, rivals) && !shared;
    text_add(claim, doubtful ? ", but its lead is not significant." : ".");
    if (page_is_pooled(page))
        add_leads(detail, &page->by_point, leader->policy);
    add_companions(detail, comparison, 0, leader->policy);
}

/* Of one policy at several points. */
static void judge_range(const Comparison *comparison, Text *claim, Text *detail)
{
    const Samples *samples = &comparison->samples;
    const Standing *standings = comparison->standings;
    size_t ends[2] = {0};
    for (size_t i = 0; i < samples->point_count; i++) {
        ends[0] =
            standings[i].mean < standings[ends[0]].mean || !standings[ends[0]].n ? i : ends[0];
        ends[1] =
            standings[i].mean > standings[ends[1]].mean || !standings[ends[1]].n ? i : ends[1];
    }
    if (!standings[ends[0]].n) {
        text_printf(claim, "There is no %s to judge by.", samples->metrics[0]->name);
        return;
    }
    text_printf(claim, "The %s of %s ranges", samples->metrics[0]->name, samples->policies[0].name);
    for (int end = 0; end < 2; end++) {
        text_add(claim, end ? " to " : " from ");
        add_mean(claim, &standings[ends[end]]);
        text_add(detail, end ? ", and highest at " : "It is lowest at ");
        samples_describe(samples, samples->points[ends[end]].values, samples->varying, detail);
    }
    text_add(claim, ".");
    text_add(detail, ". The best of many points is partly luck, which 'tirasim compare --best' "
                     "allows for.");
}

static void add_findings(Page *page)
{
    const Findings *findings = &page->findings;
    Text words = {0};
    text_add(&words,
             findings_pass(findings) ? "No expectation is broken. " : "Expectations are broken. ");
    verdicts_tally(findings, &words);
    markup_element(page->html, findings_pass(findings) ? "p" : "p class=\"failure\"",
                   text_string(&words));
    for (size_t i = 0, named = 0; i < findings->list.count && named < MOST_NAMED; i++) {
        if (findings->list.items[i].verdict < VERDICT_FAILED)
            continue;
        text_clear(&words);
        verdict_sentence(&findings->list.items[i], &words);
        markup_element(page->html, "p class=\"failure\"", text_string(&words));
        named++;
    }
    text_free(&words);
}

void page_add_verdict(Page *page)
{
    const Comparison *comparison = page_is_pooled(page) ? &page->overall : &page->by_point;
    Text claim = {0}, detail = {0};
    if (page->swept.count && !page_is_pooled(page))
        judge_range(comparison, &claim, &detail);
    else
        judge_contest(page, comparison, &claim, &detail);
    text_add(page->html, "<section class=\"verdict\">\n<h2>Verdict</h2>\n");
    markup_element(page->html, "p class=\"claim\"", text_string(&claim));
    markup_element(page->html, "p", text_string(&detail));
    if (page->findings.list.count)
        add_findings(page);
    const Names *notes = &comparison->samples.notes;
    for (size_t i = 0; i < notes->list.count; i++)
        markup_element(page->html, "p class=\"note\"", notes->list.items[i]);
    text_add(page->html, "</section>\n");
    text_free(&claim);
    text_free(&detail);
}
