#include "sim/report/figures/figure.h"

#include "base/embedded.h"
#include "sim/analysis/check/stored_expectations.h"
#include "sim/analysis/reshape.h"
#include "sim/report/figures/tool.h"

extern const EmbeddedFile report_files[];

const char *const figure_names[] = {"timeline", "compare", "sweep",  "learning",    "latency",
                                    "tradeoff", "queues",  "search", "sensitivity", NULL};
FigureMaker *const figure_makers[] = {figure_timeline, figure_compare, figure_sweep,
                                      figure_learning, figure_latency, figure_tradeoff,
                                      figure_queues,   figure_search,  figure_sensitivity};

const char *figure_format(const char *path)
{
    static const char *const formats[] = {"svg", "png", "pdf"};
    const char *dot = path ? strrchr(path, '.') : NULL;
    for (size_t i = 0; dot && i < COUNT_OF(formats); i++)
        if (strcasecmp(dot + 1, formats[i]) == 0)
            return formats[i];
    return NULL;
}

static const double usual_width = 7;

static double zoom_of(const Figure *figure)
{
    return figure->style.width > 0 && figure->style.width < 5 ? 0.84 : 1;
}

double figure_layout_width(const Figure *figure)
{
    return (figure->style.width > 0 ? figure->style.width : usual_width) / zoom_of(figure);
}

bool figure_is_logarithmic(const Figure *figure, LogAxes axis, bool of_values, bool usually)
{
    LogAxes log = figure->style.log;
    return log == axis || log == LOG_XY || (log == LOG_VALUES && of_values) ||
           (usually && (log == LOG_USUAL || log == LOG_VALUES));
}

static void set_text(Text *script, const char *name, const char *text)
{
    text_printf(script, "has_%s = %d; given_%s = ", name, text != NULL, name);
    gnuplot_quote(script, text ? text : "", 200);
    text_add(script, "\n");
}

static void set_style(const Figure *figure, Text *script)
{
    const FigureStyle *style = &figure->style;
    gnuplot_set_number(script, "zoom", zoom_of(figure));
    text_printf(script, "width = %f\nwanted_height = %f\n", figure_layout_width(figure),
                style->height / zoom_of(figure));
    set_text(script, "title", style->title);
    set_text(script, "x_label", style->x_label);
    set_text(script, "y_label", style->y_label);
    text_printf(script, "log_usual = %d; log_x = %d; log_y = %d; log_any = %d\n",
                figure_is_logarithmic(figure, LOG_USUAL, false, true),
                figure_is_logarithmic(figure, LOG_X, false, false),
                figure_is_logarithmic(figure, LOG_Y, true, false), style->log > LOG_NONE);
}

void figure_script(const Figure *figure, const char *format, const char *output, Text *script)
{
    text_add(script, "# A figure from Tirasim: its data, the shared style, then the drawing.\n"
                     "# Edit it, and run gnuplot on it.\n\n");
    gnuplot_set_text(script, "format", format);
    text_add(script, "output = ");
    gnuplot_quote_path(script, output ? output : "");
    text_add(script, "\n");
    set_style(figure, script);
    text_printf(script, "%s\n%s\n%s", text_string(&figure->data),
                embedded_find(report_files, "style.gp")->bytes,
                embedded_find(report_files, figure->script)->bytes);
}

bool figure_draw(const Figure *figure, const char *format, Text *image, Error *error)
{
    static const Tool gnuplot = {{"gnuplot", "--default-settings", "/dev/stdin"}, "gnuplot-nox"};
    Text script = {0};
    figure_script(figure, format, NULL, &script);
    bool ok = tool_run(&gnuplot, text_string(&script), image, error);
    text_free(&script);
    return ok;
}

void figure_free(Figure *figure)
{
    text_free(&figure->data);
    text_free(&figure->caption);
    score_table_free(&figure->comparison.scores);
}

double figure_rows_add(FigureRows *rows, const char *text, bool is_heading)
{
    arena_push(rows->arena, &rows->labels, is_heading ? "" : text);
    arena_push(rows->arena, &rows->headings, is_heading ? text : "");
    return (double)rows->labels.count;
}

void figure_set_rows(Figure *figure, const FigureRows *rows)
{
    gnuplot_set_texts(&figure->data, "label", rows->labels.items, rows->labels.count);
    gnuplot_set_long_texts(&figure->data, "heading", &rows->headings);
}

bool figure_fits_policies(size_t count, Error *error)
{
    return count <= FIGURE_MOST_POLICIES ||
           fail(error, "%zu policies are more than the %d that fit; use --where policy=NAME", count,
                FIGURE_MOST_POLICIES);
}

void figure_set_policies(Figure *figure, const Revision *revision, const char *const *names,
                         size_t count)
{
    gnuplot_set_number(&figure->data, "count", (double)count);
    gnuplot_set_texts(&figure->data, "name", names, count);
    text_add(&figure->data, "array look[count] = [");
    for (size_t i = 0; i < count; i++) {
        size_t look = i;
        for (size_t policy = 0; policy < revision->policy_count; policy++)
            look = revision->policies[policy].name == names[i] ? policy : look;
        text_printf(&figure->data, "%zu%s", look + 1, i + 1 < count ? ", " : "]\n");
    }
}

void figure_set_metric(Figure *figure, const Column *metric)
{
    Arena *arena = &figure->comparison.scores.arena;
    bool percent = unit_is_percentage(metric->unit);
    const char *unit =
        metric->unit ? arena_printf(arena, " (%s)", percent ? "%" : metric->unit) : "";
    gnuplot_set_text(&figure->data, "difference_unit", percent ? " (pp)" : unit);
    gnuplot_set_text(&figure->data, "metric_label",
                     arena_printf(arena, "%s%s", metric->name, unit));
}

bool figure_comparison(const FigureRequest *request, Figure *figure, Error *error)
{
    Comparison *comparison = &figure->comparison;
    if (!comparison_make(request->results, &request->options, comparison, error))
        return false;
    ScoreTable *scores = &comparison->scores;
    for (size_t i = 0; i < scores->notes.list.count; i++)
        warn_at(request->warnings, (Origin){0}, "%s", scores->notes.list.items[i]);
    if (!score_table_has(scores, -1, 0))
        return fail(error, "no finished run has a %s", scores->metrics[0]->name);

    const char **names = ARENA_ARRAY(&scores->arena, const char *, scores->policy_count);
    for (size_t i = 0; i < scores->policy_count; i++)
        names[i] = scores->policies[i].name;
    figure_set_policies(figure, scores->revision, names, scores->policy_count);
    figure_set_metric(figure, scores->metrics[0]);
    return true;
}

const char *figure_caption(const Figure *figure, Arena *arena)
{
    const Text *method = figure->comparison.method;
    return arena_printf(arena, "%s%s", text_string(&figure->caption),
                        method ? text_string(method) : "");
}

bool figure_pool(FigureRequest request, KeySet keys, Figure *figure, Error *error)
{
    if (!keys)
        return true;
    request.options.also_over |= keys;
    request.warnings = NULL;
    figure_free(figure);
    return figure_comparison(&request, figure, error);
}

static size_t mark_expected(ScoreTable *scores, const Expectation *expectation, double *means)
{
    Filter filter = {0};
    filter_add_map(&filter, scores, expectation->where);
    size_t marked = 0;
    for (size_t point = 0; point < scores->point_count; point++) {
        if (!filter_admits(&filter, &scores->points[point]))
            continue;
        for (size_t i = 0; i < scores->policy_count; i++) {
            if (expectation->policy && !same_text(expectation->policy, scores->policies[i].name))
                continue;
            means[point * scores->policy_count + i] = expectation->mean;
            marked++;
        }
    }
    return marked;
}

const double *figure_expected_means(Comparison *comparison)
{
    ScoreTable *scores = &comparison->scores;
    List list = {0};
    if (scores->varying == ((KeySet)1 << scores->key_count) - 1 &&
        !expectations_recall(scores->store, scores->revision, &scores->arena, &list, &(Error){0}))
        list.count = 0;
    size_t count = comparison_rows(comparison), marked = 0;
    double *means = ARENA_ARRAY(&scores->arena, double, count);
    for (size_t i = 0; i < count; i++)
        means[i] = NAN;
    const Expectation *expectations = list.items;
    for (size_t i = 0; i < list.count; i++)
        if (expectations[i].metric == scores->metrics[0] && !isnan(expectations[i].mean))
            marked += mark_expected(scores, &expectations[i], means);
    return marked ? means : NULL;
}
