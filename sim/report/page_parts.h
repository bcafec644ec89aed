/* What the files that write a page share. */
#pragma once

#include "sim/results/findings.h"

typedef struct {
    Shown shown;
    const Question *question;
    const Warnings *warnings;
    Text *html;
    Comparison by_point;
    Comparison overall; /* pooled over the points; only if several have several policies */
    Words swept;        /* the keys that change among the points */
    Findings findings;  /* on the study's expectations */
} Page;

static inline bool page_is_pooled(const Page *page)
{
    return page->overall.standings != NULL;
}

void page_add_verdict(Page *page);

/* What was learnt, the jobs, the queues and the federation, where a run has them. */
void page_add_records(Page *page);
void page_add_recipe(Page *page);
