/* What the files that write a page share. */
#pragma once

#include "sim/analysis/check/findings.h"
#include "sim/report/figures/fonts.h"
#include "sim/report/markup.h"

typedef struct {
    OpenRevision results;
    const CompareOptions *options;
    const Warnings *warnings;
    Text *html;
    CompareOptions overall_options;
    Comparison by_point;
    Comparison overall; /* all points in one; only if there is a sweep and something to rank */
    const char *unfair; /* why the best of the policies' own settings cannot be picked, or NULL */
    Words swept;        /* the keys that change among the points */
    Findings findings;  /* on the study's expectations */
    Fonts fonts;
    int drawing_count;
    bool cannot_draw; /* gnuplot is missing, or failed */
    Arena arena;
} Page;

static inline bool page_is_pooled(const Page *page)
{
    return page->overall.standings != NULL;
}

/* Whether the overall comparison picks settings that stand side by side in the other. */
static inline bool page_picks(const Page *page)
{
    return page->overall_options.best && !page->options->best;
}

/* Adds <TAG>text</TAG>, in which nothing is markup. */
#define page_printf(page, tag, ...)                                                                \
    markup_element((page)->html, tag, arena_printf(&(page)->arena, __VA_ARGS__))

void page_add_verdict(Page *page);

/* What `tune` chose, if it made the revision. */
void page_add_searches(Page *page);

/* What was learnt, the jobs, the queues and the federation, where a run has them. */
void page_add_records(Page *page);
void page_add_source(Page *page);
