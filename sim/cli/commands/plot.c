#include "sim/cli/compare_options.h"
#include "sim/report/figures/fonts.h"
#include "sim/report/save.h"

/* A moment, or a bare number for a scenario's steps. */
static bool read_time(Call *call, const char *option, FigureTime *time)
{
    const char *text = call_option(call, option);
    double steps = 0;
    time->given = text != NULL;
    if (text && !parse_number(text, &steps))
        return call_read_option(call, &(Setting){option, &setting_moment}, &time->moment);
    time->moment.offset = from_seconds(fmax(steps, 0));
    return true;
}

static bool read_request(Call *call, FigureRequest *request, int *kind)
{
    *request = (FigureRequest){.along = call_option(call, "along"),
                               .replication = RECORDED_FIRST,
                               .warnings = call->reader.warnings};
    const Node *name = node_scalar(call->reader.arena, call->operands[1], (Origin){"KIND"});
    return setting_read(&call->reader, &(Setting){"", &setting_choice, .choices = figure_names},
                        name, kind) &&
           call_compare_options(call, 2, &request->options) &&
           call_read_option(call, &(Setting){"replication", &setting_integer, AT_LEAST(0)},
                            &request->replication) &&
           read_time(call, "from", &request->from) && read_time(call, "to", &request->to) &&
           call_open_results(call, &request->results);
}

/* By LogAxes, from LOG_NONE. */
static const char *const log_names[] = {"none", "x", "y", "xy", NULL};

static bool read_size(const char *text, FigureStyle *style, Error *error)
{
    static const struct {
        const char *name;
        double per_inch;
    } units[] = {{"in", 1}, {"cm", 2.54}, {"mm", 25.4}, {"pt", 72}};
    double lengths[2] = {0}, scales[2] = {0};
    const char *at = text;
    for (int i = 0; i < 2 && (i == 0 || (*at && strchr("xX,", *at) && at++)); i++) {
        lengths[i] = scan_number(at, &at);
        for (size_t unit = 0; unit < COUNT_OF(units); unit++)
            scales[i] = starts_with(at, units[unit].name) ? units[unit].per_inch : scales[i];
        at += scales[i] > 0 ? 2 : 0;
    }
    for (int i = 0; i < 2; i++) /* one unit serves both */
        lengths[i] /= scales[i] > 0 ? scales[i] : fmax(scales[1 - i], 1);
    style->width = lengths[0];
    style->height = lengths[1];
    bool height_fits = !strpbrk(text, "xX,") || (style->height >= FIGURE_LEAST_HEIGHT &&
                                                 style->height <= FIGURE_LONGEST_SIDE);
    return (!*at && style->width >= FIGURE_LEAST_WIDTH && style->width <= FIGURE_LONGEST_SIDE &&
            height_fits) ||
           fail(error,
                "--size: expected WIDTH or WIDTHxHEIGHT, as in 3.3, 3.3x2.4 or 84x60mm, from "
                "%gx%g up to %g inches, and not '%s'",
                FIGURE_LEAST_WIDTH, FIGURE_LEAST_HEIGHT, FIGURE_LONGEST_SIDE, text);
}

static bool read_style(Call *call, FigureStyle *style)
{
    const char *size = call_option(call, "size"), *log = call_option(call, "log");
    *style = (FigureStyle){.title = call_option(call, "title"),
                           .x_label = call_option(call, "xlabel"),
                           .y_label = call_option(call, "ylabel"),
                           .log = log ? LOG_VALUES : LOG_USUAL};
    int axes = 0;
    if (log && *log) {
        if (!call_read_option(call, &(Setting){"log", &setting_choice, .choices = log_names},
                              &axes))
            return false;
        style->log = LOG_NONE + axes;
    }
    return !size || read_size(size, style, call->reader.error);
}

/* The script is saved first, so that a machine without gnuplot still gives it. */
static Status draw(Call *call, const Figure *figure, const char *output)
{
    Error *error = call->reader.error;
    const char *script_path = call_option(call, "script");
    Fonts fonts = {call->reader.warnings};
    fonts_check(&fonts, figure);
    fonts_free(&fonts);
    Text *script = text_in_arena(call->reader.arena), *image = text_in_arena(call->reader.arena);
    figure_script(figure, figure_format(output), output, script);
    if (script_path && !save_file(script_path, SAVE_SCRIPT, script, error))
        return STATUS_BAD_INPUT;
    if (!figure_draw(figure, figure_format(output), image, error))
        return STATUS_FAILED;
    return save_file(output, SAVE_FIGURE, image, error) ? STATUS_OK : STATUS_BAD_INPUT;
}

static Status plot(Call *call)
{
    const char *output = call_option(call, "output");
    if (!figure_format(output))
        return call_refuse(call, "-o must name a .svg, .png or .pdf file, as in -o figure.pdf");
    FigureRequest request;
    Figure figure = {0};
    int kind = 0;
    Status status = STATUS_BAD_INPUT;
    if (read_style(call, &figure.style) && read_request(call, &request, &kind) &&
        figure_makers[kind](&request, &figure, call->reader.error))
        status = draw(call, &figure, output);
    if (status == STATUS_OK)
        format_sentence(figure_caption(&figure, call->reader.arena), FORMAT_TEXT, stdout);
    figure_free(&figure);
    return status;
}

static const Option options[] = {
    {"output", 'o', "FILE", "the figure, as .svg, .png or .pdf"},
    {"script", 0, "FILE", "also save the gnuplot script with its data, for restyling"},
    {"size", 0, "WIDTH[xHEIGHT]",
     "in inches, cm, mm or pt, as 84x60mm; 3.3 is one column, and 7 the default"},
    {"title", 0, "TEXT", "a title above the figure"},
    {"xlabel", 0, "TEXT", "replaces the label of the x axis"},
    {"ylabel", 0, "TEXT", "replaces that of the y axis; of several panels, the first"},
    {"log", 0, "[AXES]", "logarithmic axes: x, y, xy or none; alone, the axis of the values",
     log_names, true},
    COMPARE_OPTIONS,
    {"along", 0, "KEY", "for sweep: the key of the x axis, pooling all others"},
    {"replication", 0, "N", "which recorded run; by default the first"},
    {"from", 0, "TIME", "where a figure over time starts, as 2d, evaluate+1h or a scenario's step"},
    {"to", 0, "TIME", "where it ends"},
    REVISION_OPTIONS,
    {0},
};

const Command plot_command = {
    "plot",
    "DB KIND -o FILE",
    2,
    SCORE_TABLE_MOST_KEYS,
    "Draw one figure, and print its caption.",
    "KIND is one of:\n"
    "  timeline     load, capacity, VMs and latency of each policy during evaluation\n"
    "  compare      means with 95% intervals, and differences from a baseline\n"
    "  sweep        a metric along one swept key, or as a heat map over two\n"
    "  sensitivity  each swept key's share of a metric's variance\n"
    "  search       the candidates that `tune` tried\n"
    "  learning     reward and states during training\n"
    "  latency      the distribution of latency\n"
    "  tradeoff     cost against SLO violations, with each policy's frontier and the budget\n"
    "  queues       use, pending demand and limits of YARN's queues",
    options,
    plot,
};
