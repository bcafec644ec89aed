/* A figure is data, written as gnuplot variables and blocks, and a script from plots/ that draws
 * it. A new kind is a function that writes the data, a script, and a line in figure.c. */
#pragma once

#include "base/units.h"
#include "sim/analysis/comparison.h"
#include "sim/analysis/recorded_runs.h"
#include "sim/report/figures/gnuplot.h"

/* When zeroed, it leaves a figure its usual span. */
typedef struct {
    bool given;
    Moment moment; /* a scenario's steps count as seconds */
} FigureTime;

typedef struct {
    OpenRevision results;
    CompareOptions options;
    const char *along;   /* for `sweep`: the key of the x axis, all others being pooled */
    int replication;     /* of a recorded run, or RECORDED_FIRST */
    FigureTime from, to; /* of a figure over time */
    const Warnings *warnings;
} FigureRequest;

/* By whether x and y are logarithmic. */
typedef enum {
    LOG_USUAL,
    LOG_NONE,
    LOG_X,
    LOG_Y,
    LOG_XY,
    LOG_VALUES /* the metric's axis */
} LogAxes;

/* What the user asks of a figure's looks. Zero and NULL leave the usual. */
typedef struct {
    double width, height; /* in inches */
    const char *title, *x_label, *y_label;
    LogAxes log;
} FigureStyle;

/* Empty when zeroed. */
typedef struct {
    const char *script; /* its name in plots/ */
    FigureStyle style;
    Text data;
    bool fitted_to_width; /* the data suit no other width than that of `style` */
    Text caption;
    Comparison comparison; /* what it shows, whose arena also serves the maker */
} Figure;

/* Fails, saying why, if the results have nothing for this kind to show. */
typedef bool FigureMaker(const FigureRequest *request, Figure *figure, Error *error);

FigureMaker figure_timeline, figure_compare, figure_sweep, figure_learning, figure_latency,
    figure_tradeoff, figure_queues, figure_search, figure_sensitivity;

/* Both by kind, and the names end in NULL. */
extern const char *const figure_names[];
extern FigureMaker *const figure_makers[];

/* "svg", "png" or "pdf", by the ending of a path, which may be NULL. NULL for any other. */
const char *figure_format(const char *path);

/* A whole script for an image in such a format. It writes to `output`, or with NULL to
 * its standard output. */
void figure_script(const Figure *figure, const char *format, const char *output, Text *script);

/* Runs that script, and adds the image to `image`. */
bool figure_draw(const Figure *figure, const char *format, Text *image, Error *error);

void figure_free(Figure *figure);

/* For the makers. */

/* The width on which scripts lay out the figure. A narrow one is laid out wider and then shrunk, to
 * get smaller text. */
double figure_layout_width(const Figure *figure);

/* Whether an axis is to be logarithmic. `of_values` is the one that a bare --log means. */
bool figure_is_logarithmic(const Figure *figure, LogAxes axis, bool of_values, bool usually);

enum {
    FIGURE_MOST_ROWS = 150,
    FIGURE_MOST_POLICIES = 30,
    FIGURE_MOST_QUEUES = 12,
    LINE_MOST_PLACES = 60, /* more values along an axis share places, and are averaged */
    MAP_MOST_PLACES = 30,
    TRADEOFF_MOST_MARKS = 2000,
    TRADEOFF_MOST_NAMES = 12,
    TRADEOFF_MOST_BUDGETS = 6,
};

/* In inches. */
#define FIGURE_LEAST_WIDTH 2.5
#define FIGURE_LEAST_HEIGHT 1.2
#define FIGURE_LONGEST_SIDE 40.0

/* The labels down the side of a figure of rows. Set the arena, and leave the rest zero. */
typedef struct {
    Arena *arena;
    Words labels, headings; /* both by row, and empty in a row of the other kind */
} FigureRows;

/* Returns the row's number, from 1. */
double figure_rows_add(FigureRows *rows, const char *text, bool is_heading);

/* Sets `label` and `heading`. */
void figure_set_rows(Figure *figure, const FigureRows *rows);

/* Whether a legend, or a row of panels for each, has room for so many. */
bool figure_fits_policies(size_t count, Error *error);

/* Sets `count`, `name` and `look`: a policy has the same look in every figure of its study. */
void figure_set_policies(Figure *figure, const Revision *revision, const char *const *names,
                         size_t count);

/* What a metric's values are multiplied by to be drawn, since the axis of a share is in percent. */
static inline double figure_scale(const Column *metric)
{
    return unit_is_share(metric->unit) ? 100 : 1;
}

/* Its own caption, and then what its comparison held back, pooled and picked. */
const char *figure_caption(const Figure *figure, Arena *arena);

/* Sets `difference_unit`, and `metric_label`: the title of an axis, as "p99_latency_ms (ms)". */
void figure_set_metric(Figure *figure, const Column *metric);

/* Makes the figure's comparison, with its notes given as warnings and its contenders set as the
 * figure's policies. */
bool figure_comparison(const FigureRequest *request, Figure *figure, Error *error);

/* Does that again, pooled over `keys` too, for a figure that has no room for them. */
bool figure_pool(FigureRequest request, KeySet keys, Figure *figure, Error *error);

/* By point, then policy: the mean that the study expects, or NAN. NULL if there is none, as where
 * points were pooled or picked. */
const double *figure_expected_means(Comparison *comparison);
