#include "sim/cli/command.h"
#include "sim/report/figures/load.h"
#include "sim/report/save.h"

static const Column columns[] = {
    {"file", CELL_TEXT, .meaning = "The files that were read."},
    {"intervals", CELL_INTEGER, .meaning = "The stretches of constant rate."},
    {"duration_s", CELL_NUMBER, "s", "How long the load lasts."},
    {"total_ops", CELL_NUMBER, "ops", "The integral of the rate."},
    {"read_fraction", CELL_NUMBER, "share", "The share of reads among the requests."},
    {"peak_ops_per_s", CELL_NUMBER, "ops/s", "The highest rate."},
    {0},
};

static void print_row(const Call *call, const char *files, const Load *load)
{
    LoadSummary summary = load_summarise(load);
    Stretches stretches = load_stretches(load);
    if (call->format == FORMAT_TEXT) {
        fprintf(stderr, "Read as %s.\n", summary.source);
        if (stretches.count)
            fprintf(stderr, "Whole stretches of %s: %d.\n", duration_text(stretches.length).text,
                    stretches.count);
        if (load_has_chance(load))
            fprintf(stderr, "Noise and bursts differ between replications, and are left out.\n");
    }

    Table table = {columns};
    table_add_text(&table, files);
    if (isnan(summary.intervals))
        table_add_empty(&table);
    else
        table_add_integer(&table, (int64_t)summary.intervals);
    table_add_number(&table, summary.duration_s);
    table_add_number(&table, summary.total_ops);
    table_add_number(&table, load_read_fraction(load));
    table_add_number(&table, load_peak(load));
    format_table(&table, call->format, stdout);
    table_free(&table);
}

static bool draw(const Load *load, const char *title, const char *path, Error *error)
{
    Figure figure = {0};
    Text image = {0};
    figure_load(load, title, &figure);
    bool drawn = figure_draw(&figure, figure_format(path), &image, error) &&
                 save_file(path, SAVE_FIGURE, &image, error);
    figure_free(&figure);
    text_free(&image);
    return drawn;
}

static Status perform(Call *call)
{
    Reader *reader = &call->reader;
    const char *output = call_option(call, "output");
    if (output && !figure_format(output))
        return call_refuse(call, "-o must name a .svg, .png or .pdf file");
    for (int i = 0; output && i < call->operand_count; i++)
        if (same_file(output, call->operands[i]))
            return call_refuse(call, "-o names a file that is to be read");
    const Node *block = call_load_block(call, call_operand_list(call));
    const Load *load = NULL;
    if (!block || !setting_read(reader, &(Setting){.type = &setting_load}, block, &load)) {
        call_explain_set(call);
        return STATUS_BAD_INPUT;
    }

    Text files = {0};
    for (int i = 0; i < call->operand_count; i++)
        text_printf(&files, "%s%s", i ? " + " : "", call->operands[i]);
    print_row(call, text_string(&files), load);
    bool ok = !output || draw(load, text_string(&files), output, reader->error);
    text_free(&files);
    return ok ? STATUS_OK : STATUS_FAILED;
}

static const Option options[] = {
    {"set", 0, "KEY=VALUE", "a key of a study's load, such as unit=per_step or peak=30000"},
    {"output", 'o', "FILE", "also draw the load, as .svg, .png or .pdf"},
    FORMAT_OPTION,
    {0},
};

const Command trace_command = {
    "trace",
    "FILE...",
    1,
    INT_MAX,
    "Show what Tirasim reads in a load file.",
    "A file is a table, an access log, the output of YCSB, sysbench, k6, JMeter or Locust, or\n"
    "JSON from Prometheus or CloudWatch, and may be compressed with gzip. The loads of several\n"
    "files add up. 'tirasim describe load' lists the keys.",
    options,
    perform,
};
