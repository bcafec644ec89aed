#include "base/parallel.h"
#include "sim/calibrate/calibration.h"
#include "sim/cli/command.h"
#include "sim/cli/commands/calibrate_figure.h"
#include "sim/cli/compare_options.h"
#include "sim/load/table/cell.h"
#include "sim/report/save.h"

#include <sys/stat.h>
#include <unistd.h>

static bool read_tests(Call *call, const char *option, List *list)
{
    Words texts = call_words(call, option);
    RowTest *tests = ARENA_ARRAY(call->reader.arena, RowTest, texts.count);
    *list = (List){tests, texts.count};
    for (size_t i = 0; i < texts.count; i++)
        if (!row_test_parse(call->reader.arena, texts.items[i], &tests[i]))
            return fail(call->reader.error,
                        "--%s takes COLUMN=VALUE,... or COLUMN!=VALUE,..., not '%s'", option,
                        texts.items[i]);
    return true;
}

static bool read_column(Call *call, const char *text, Selection *selection)
{
    Arena *arena = call->reader.arena;
    const char *equals = strchr(text, '=');
    if (!equals)
        return fail(call->reader.error, "--column takes WHAT=HEADING, not '%s'", text);
    const Node *what = node_scalar(arena, arena_string(arena, text, (size_t)(equals - text)),
                                   (Origin){"--column"});
    int field = 0;
    if (!setting_read(&call->reader, &(Setting){"", &setting_choice, .choices = field_names}, what,
                      &field))
        return false;
    selection->columns[field] = equals + 1;
    return true;
}

static bool read_selection(Call *call, Selection *selection)
{
    static const char *const unit_names[] = {"s", "ms", "us", "ns", NULL};
    static const Time units[] = {SECOND, MILLISECOND, MICROSECOND, 1, 0};
    const char *load = call_option(call, "load"), *users = call_option(call, "users");
    *selection = (Selection){.decimal = INT_UNSET,
                             .over_time = call_option(call, "replay"),
                             .load = users ? users : load,
                             .load_is_users = users};
    if (load && users)
        return fail(call->reader.error, "give --load or --users, not both");
    if (selection->load && !selection->over_time)
        return fail(call->reader.error, "--load and --users need --replay");
    Words columns = call_words(call, "column");
    for (size_t i = 0; i < columns.count; i++)
        if (!read_column(call, columns.items[i], selection))
            return false;
    int unit = COUNT_OF(units) - 1;
    if (!call_read_option(call, &(Setting){"latency-unit", &setting_choice, .choices = unit_names},
                          &unit))
        return false;
    selection->latency_unit = units[unit];
    return call_read_option(call, &(Setting){"decimal", &setting_choice, .choices = decimal_marks},
                            &selection->decimal) &&
           read_tests(call, "where", &selection->where) &&
           read_tests(call, "hold-out", &selection->hold_out);
}

/* One of the two stays empty. */
typedef struct {
    Measurements measurements;
    Recording recording;
} Data;

static bool add_file(Call *call, const char *path, const Selection *selection, Data *data)
{
    return selection->over_time
               ? recording_add_file(&data->recording, path, selection, &call->reader)
               : measurements_add_file(&data->measurements, path, selection, &call->reader);
}

static bool holds_out_any(const Data *data)
{
    bool found = false;
    for (size_t i = 0; i < data->measurements.count; i++)
        found |= data->measurements.items[i].held_out;
    for (size_t i = 0; i < data->recording.windows.count; i++)
        found |= data->recording.windows.items[i].held_out;
    return found;
}

static bool read_data(Call *call, Data *data)
{
    Selection selection;
    if (!read_selection(call, &selection))
        return false;
    for (int i = 0; i < call->operand_count; i++)
        if (!add_file(call, call->operands[i], &selection, data))
            return false;
    Words tests = call_words(call, "test");
    bool holds_out = selection.hold_out.count > 0 || tests.count > 0;
    selection.hold_out.count = 0;
    selection.holds_out_all = true;
    for (size_t i = 0; i < tests.count; i++)
        if (!add_file(call, tests.items[i], &selection, data))
            return false;
    return !holds_out || holds_out_any(data) ||
           fail(call->reader.error, "--hold-out or --test picks no measurement");
}

/* The new profile may lie in any folder, so it names a file that it builds on in full. */
static bool read_given(Call *call, const Node **given)
{
    Arena *arena = call->reader.arena;
    if (!(*given = call_apply_sets(call, NULL)))
        return false;
    const Node *base = node_get(*given, "profile");
    char *path =
        base && base->text && strpbrk(base->text, "./") ? realpath(base->text, NULL) : NULL;
    if (path) {
        arena_defer(arena, free, path);
        *given = node_with(arena, *given, "profile", node_scalar(arena, path, base->origin));
    }
    return true;
}

static bool is_input(Call *call, const char *path)
{
    bool found = false;
    for (int i = 0; i < call->operand_count; i++)
        found |= same_file(path, call->operands[i]);
    Words tests = call_words(call, "test");
    for (size_t i = 0; i < tests.count; i++)
        found |= same_file(path, tests.items[i]);
    for (size_t i = 0; i < inputs_count(call->reader.inputs); i++)
        found |= same_file(path, inputs_at(call->reader.inputs, i)->name);
    return found;
}

static bool check_output(Call *call, const char *path)
{
    return !path || !is_input(call, path) ||
           fail_at(call->reader.error, (Origin){path}, "is an input, and will not be written over");
}

/* A name that the user did not choose is never that of a file which exists. */
static const char *unused_name(Arena *arena, const char *like, const char *ending)
{
    const char *slash = strrchr(like, '/'), *name = slash ? slash + 1 : like;
    const char *dot = strrchr(name, '.');
    int stem = (int)(dot && dot > name ? (size_t)(dot - like) : strlen(like));
    const char *path = arena_printf(arena, "%.*s%s", stem, like, ending);
    for (int number = 2; access(path, F_OK) == 0; number++)
        path = arena_printf(arena, "%.*s-%d%s", stem, like, number, ending);
    return path;
}

/* What either kind of fit gives. Empty when zeroed. */
typedef struct {
    Text profile;
    Table errors;
    const char *remark; /* on the errors, or NULL */
    Figure figure;
} Result;

static bool fit_steady_state(Call *call, const Data *data, const Node *given, Result *result)
{
    Calibration calibration;
    if (!calibrate(&data->measurements, given, &call->reader, &calibration))
        return false;
    calibration_write_profile(&calibration, call->reader.arena, &result->profile);
    calibration_errors(&calibration, &result->errors);
    if (calibration.cross_validated)
        result->remark =
            "Each fifth of the rows was held out in turn. The profile is fitted to all.";
    figure_fit(&calibration, &result->figure);
    return true;
}

static bool fit_replay(Call *call, const Data *data, const Node *given, Result *result)
{
    SeriesCalibration calibration;
    int threads = 0;
    if (!call_read_jobs(call, processor_count(), &threads) ||
        !calibrate_series(&data->recording, given, threads, &call->reader, &calibration))
        return false;
    series_calibration_write_profile(&calibration, &result->profile);
    series_calibration_errors(&calibration, &result->errors);
    if (!holds_out_any(data))
        result->remark = "The fit has seen all these runs. To test it, use --hold-out or --test.";
    figure_replay(&calibration, &result->figure);
    return true;
}

static void report(const Call *call, const Result *result)
{
    if (call->format == FORMAT_TEXT)
        printf("%s\n", text_string(&result->profile));
    format_table(&result->errors, call->format, stdout);
    if (!format_has_prose(call->format) || !result->remark)
        return;
    putchar('\n');
    format_sentence(result->remark, call->format, stdout);
}

/* A figure that was not asked for may fail, as where gnuplot is missing. */
static Status draw(Call *call, const Figure *figure, const char *profile_path)
{
    const char *asked = call_option(call, "plot");
    struct stat status;
    bool is_stream = starts_with(profile_path, "/dev/std") ||
                     starts_with(profile_path, "/dev/fd/") || stat(profile_path, &status) != 0 ||
                     !S_ISREG(status.st_mode);
    if (!asked && is_stream)
        return STATUS_OK;
    const char *path = asked ? asked : unused_name(call->reader.arena, profile_path, ".svg");
    Text image = {0};
    Error failure;
    bool drawn = figure_draw(figure, figure_format(path), &image, &failure) &&
                 save_file(path, SAVE_FIGURE, &image, &failure);
    if (drawn)
        fprintf(stderr, "Drew %s.\n", path);
    else if (asked)
        *call->reader.error = failure;
    else
        warn_at(call->reader.warnings, (Origin){0}, "no figure: %s", failure.message);
    text_free(&image);
    return drawn || !asked ? STATUS_OK : STATUS_FAILED;
}

static Status deliver(Call *call, const Result *result)
{
    Arena *arena = call->reader.arena;
    const char *path = call_option(call, "output"), *slash = strrchr(call->operands[0], '/');
    if (!path)
        path = unused_name(arena, slash ? slash + 1 : call->operands[0], ".profile.yaml");
    bool saved = check_output(call, path) && check_output(call, call_option(call, "plot")) &&
                 save_file(path, SAVE_PROFILE, &result->profile, call->reader.error);
    if (saved) {
        report(call, result);
        fflush(stdout);
        fprintf(stderr, "Wrote %s.\n", path);
    }
    return saved ? draw(call, &result->figure, path) : STATUS_BAD_INPUT;
}

static bool check_plot(Call *call)
{
    const char *plot = call_option(call, "plot"), *output = call_option(call, "output");
    if (plot && !figure_format(plot))
        return fail(call->reader.error, "--plot must name a .svg, .png or .pdf file");
    return !plot || !output || !(same_text(plot, output) || same_file(plot, output)) ||
           fail(call->reader.error, "-o and --plot name the same file");
}

static Status perform(Call *call)
{
    Data data = {0};
    Result result = {0};
    const Node *given = NULL;
    Status status = STATUS_BAD_INPUT;
    if (check_plot(call) && read_given(call, &given) && read_data(call, &data) &&
        (call_option(call, "replay") ? fit_replay : fit_steady_state)(call, &data, given, &result))
        status = deliver(call, &result);
    array_free(&data.measurements);
    recording_free(&data.recording);
    text_free(&result.profile);
    table_free(&result.errors);
    figure_free(&result.figure);
    return status;
}

static const Option options[] = {
    {"output", 'o', "FILE", "the profile; by default NAME.profile.yaml in the working folder"},
    {"plot", 0, "FILE", "the figure, as .svg, .png or .pdf; by default beside the profile"},
    {"replay", 0, NULL, "the rows are time series of runs; fit a replay of their loads and sizes"},
    {"load", 0, "FILE", "the runs' load, if no column has it; {COLUMN} stands for a run's cell"},
    {"users", 0, "FILE", "the same for a load that is a number of users"},
    {"set", 0, "KEY=VALUE", "a key of a study's cluster, which is kept as given and not fitted"},
    {"where", 0, "COLUMN=A,B", "read only the rows with one of these values; != for the others"},
    {"hold-out", 0, "COLUMN=A,B", "keep these rows out of the fit, and report the error on them"},
    {"test", 0, "FILE", "the same for all of this file"},
    {"column", 0, "WHAT=HEADING",
     "the column of vms, latency and so on: a heading, a number, or none"},
    {"latency-unit", 0, "UNIT", "s, ms, us or ns; by default what the heading says, or else ms"},
    {"decimal", 0, "MARK", "point or comma, where the numbers leave it open"},
    {"jobs", 'j', "N", "for --replay: threads; by default one for each processor"},
    FORMAT_OPTION,
    {0},
};

const Command calibrate_command = {
    "calibrate",
    "FILE...",
    1,
    INT_MAX,
    "Fit a cluster profile to measurements, and report its error.",
    "A file is a Tiramola training file, or a table with columns for the cluster's size, the\n"
    "offered load and the throughput (both in operations per second) and the mean latency.\n"
    "Columns for read_fraction, cpus, cpu_use, read_latency and update_latency settle more\n"
    "of the profile. Unless rows are held out, the error comes from cross-validation.\n"
    "\n"
    "With --replay, a table holds autoscaled runs, one after another, with columns for the\n"
    "time, the size or the cpus, the load or the users, and the mean latency. Columns for\n"
    "throughput, requests, cpu_use, backlog and the size ordered settle more.",
    options,
    perform,
};
