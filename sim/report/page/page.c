#include "sim/report/page/page.h"

#include "base/embedded.h"
#include "sim/analysis/reshape.h"
#include "sim/analysis/run_count.h"

#include "sim/report/check_report.h"
#include "sim/report/page/parts.h"
#include "sim/report/summary.h"

extern const EmbeddedFile report_files[];

/* Beyond these, `compare` is drawn pooled, and further keys get no figure of their own. */
enum { MOST_DRAWN_ROWS = 40, MOST_DRAWN_KEYS = 6 };

static bool gather(Page *page, Error *error)
{
    OpenRevision results = page->results;
    if (!comparison_make(results, page->options, &page->by_point, error) ||
        !findings_expect(&page->findings, results, error))
        return false;
    findings_settle(&page->findings);
    ScoreTable *scores = &page->by_point.scores;
    KeySet changing = score_table_changing_keys(scores);
    for (size_t key = 0; key < scores->key_count; key++)
        if (key_in(changing, key))
            arena_push(&page->arena, &page->swept, scores->keys[key].name);
    page->unfair = compare_options_widen(&page->overall_options, scores);
    if (!changing || (scores->policy_count == 1 && !page_picks(page)))
        return true;
    return comparison_make(results, &page->overall_options, &page->overall, error);
}

static void add_comparison(Page *page, const char *heading, Comparison *comparison)
{
    markup_element(page->html, "h2", heading);
    page_printf(page, "p", "The mean %s", summary_title(comparison));
    if (comparison->scores.point_count > 1)
        markup_element(page->html, "p", "A point is one combination of the swept values.");
    RowSource rows = summary_rows(comparison, SUMMARY_ROUNDED);
    markup_table(page->html, rows);
    if (*summary_legend(comparison))
        markup_element(page->html, "p class=\"aside\"", summary_legend(comparison));
    markup_meanings(page->html, rows);
}

static void add_tables(Page *page)
{
    if (page_is_pooled(page))
        add_comparison(page, "Overall", &page->overall);
    add_comparison(page, page->swept.count ? "Point by point" : "Comparison", &page->by_point);
    if (!page->findings.list.count)
        return;
    markup_element(page->html, "h2", "Expectations");
    Table table = check_report_table(&page->findings, true);
    markup_table(page->html, format_table_rows(&table));
    markup_meanings(page->html, format_table_rows(&table));
    table_free(&table);
}

/* Each figure's ids get a prefix, since one page holds them all. Its titles go: a browser
 * would show gnuplot's inner names as tooltips. */
static void add_svg(Text *html, const char *svg, int number)
{
    static const char *const openings[] = {"id=\"", "id='", "href='#", "href=\"#", "url(#"};
    bool in_tag = false;
    for (const char *at = strstr(svg, "<svg"); at && *at; at++) {
        if (starts_with(at, "<title>") && strstr(at, "</title>")) {
            at = strstr(at, "</title>") + strlen("</title>") - 1;
            continue;
        }
        in_tag = *at == '<' || (in_tag && *at != '>');
        size_t i = 0;
        while (in_tag && i < COUNT_OF(openings) && !starts_with(at, openings[i]))
            i++;
        if (in_tag && i < COUNT_OF(openings)) {
            text_printf(html, "%sf%d-", openings[i], number);
            at += strlen(openings[i]) - 1;
        } else {
            text_append(html, at, 1);
        }
    }
}

static bool add_drawing(Page *page, const Figure *figure, const char *screen, Error *error)
{
    Text *html = page->html, *svg = text_in_arena(&page->arena);
    if (!figure_draw(figure, "svg", svg, error))
        return false;
    text_printf(html, "<figure class=\"%s\">\n", screen);
    add_svg(html, text_string(svg), page->drawing_count++);
    markup_element(html, "figcaption", figure_caption(figure, &page->arena));
    text_add(html, "</figure>\n");
    return true;
}

/* Text that shrinks with a figure cannot be read on a phone, so each is drawn again at that width,
 * and the style sheet shows one of the two. */
static bool add_phone_drawing(Page *page, FigureMaker *make, const FigureRequest *request,
                              Figure *figure, Error *error)
{
    figure->style.width = 3.5;
    if (figure->fitted_to_width) {
        figure_free(figure);
        if (!make(request, figure, error))
            return false;
    }
    return add_drawing(page, figure, "narrow", error);
}

/* A kind of figure that has nothing to show for this study is passed over. */
static void add_figure(Page *page, FigureMaker *make, const FigureRequest *request)
{
    Figure figure = {0};
    Error error;
    bool made = !page->cannot_draw && make(request, &figure, &error);
    if (made && page->drawing_count == 0)
        markup_element(page->html, "h2", "Figures");
    if (made && add_drawing(page, &figure, "wide", &error) &&
        add_phone_drawing(page, make, request, &figure, &error)) {
        fonts_check(&page->fonts, &figure);
    } else if (made) {
        page->cannot_draw = true;
        page_printf(page, "p class=\"note\"", "Figures are left out: %s", error.message);
        warn_at(page->warnings, (Origin){0}, "Figures are left out: %s", error.message);
    }
    figure_free(&figure);
}

static void add_figures(Page *page)
{
    FigureRequest usual = {page->results, *page->options, .replication = RECORDED_FIRST};
    FigureRequest request = usual;
    bool fits = comparison_rows(&page->by_point) <= MOST_DRAWN_ROWS;
    request.options = page->overall_options;
    if (page->overall.scores.policy_count > 1 && (!fits || page_picks(page)))
        add_figure(page, figure_compare, &request);
    if (fits)
        add_figure(page, figure_compare, &usual);

    if (page->swept.count > 1) /* a lone key causes all of the variance */
        add_figure(page, figure_sensitivity, &usual);
    if (page->swept.count <= 2)
        add_figure(page, figure_sweep, &usual);
    request = usual;
    for (size_t i = 0; page->swept.count > 1 && i < page->swept.count && i < MOST_DRAWN_KEYS; i++) {
        request.along = page->swept.items[i];
        add_figure(page, figure_sweep, &request);
    }
    if (!usual.options.best) /* which must pick by the same metric throughout the page */
        usual.options.metric = NULL;
    add_figure(page, figure_search, &usual);
    add_figure(page, figure_timeline, &usual);
    add_figure(page, figure_tradeoff, &usual);
    add_figure(page, figure_latency, &usual);
    add_figure(page, figure_learning, &usual);
    add_figure(page, figure_queues, &usual);
}

static void add_count(Text *html, long long count, const char *noun)
{
    text_printf(html, "%lld %s%s", count, noun, count == 1 ? "" : "s");
}

/* Nothing for runs that have no cluster, or that did not record it. */
static void add_fidelity(Page *page)
{
    static const char *const words[] = {"",
                                        ", in fluid fidelity (the queueing is solved by formula)",
                                        ", in request fidelity (every request is simulated)",
                                        ", some in fluid and some in request fidelity"};
    int64_t kinds = database_integer(
        store_database(page->results.store),
        "SELECT max(request_fidelity = 0) + 2 * max(request_fidelity = 1) FROM results");
    text_add(page->html, words[kinds]);
}

static void add_head(Page *page)
{
    const Revision *revision = page->results.revision;
    Text *html = page->html;
    text_add(html, "<!DOCTYPE html>\n<html lang=\"en\">\n<head>\n<meta charset=\"utf-8\">\n"
                   "<meta name=\"viewport\" content=\"width=device-width, initial-scale=1\">\n"
                   "<meta http-equiv=\"Content-Security-Policy\" "
                   "content=\"default-src 'none'; style-src 'unsafe-inline'; img-src data:\">\n");
    markup_element(html, "title", revision->study);
    text_printf(html, "<style>\n%s</style>\n</head>\n<body>\n",
                embedded_find(report_files, "page.css")->bytes);
    markup_element(html, "h1", revision->study);
    text_printf(html, "<p class=\"aside\">Revision %d: ", revision->number);
    long long rows = page->by_point.scores.finished, runs = run_count(page->results).finished;
    if (rows != runs) {
        add_count(html, rows, "row");
        text_add(html, " from ");
    }
    add_count(html, runs, "run");
    add_fidelity(page);
    text_add(html, ", begun on ");
    markup_add(html, arena_printf(&page->arena, "%.*s", (int)strcspn(revision->created, "T"),
                                  revision->created));
    text_add(html, ".</p>\n");
}

bool page_write(OpenRevision results, const CompareOptions *options, const Warnings *warnings,
                Text *html, Error *error)
{
    Page page = {results,
                 options,
                 warnings,
                 html,
                 *options,
                 .findings = {default_check_options},
                 .fonts = {warnings}};
    bool ok = gather(&page, error);
    if (ok) {
        add_head(&page);
        page_add_verdict(&page);
        add_tables(&page);
        page_add_searches(&page);
        add_figures(&page);
        page_add_records(&page);
        page_add_source(&page);
        text_add(html, "</body>\n</html>\n");
    }
    score_table_free(&page.by_point.scores);
    score_table_free(&page.overall.scores);
    fonts_free(&page.fonts);
    arena_free(&page.arena);
    findings_free(&page.findings);
    return ok && database_check(store_database(results.store), error);
}
