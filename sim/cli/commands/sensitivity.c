#include "sim/analysis/sensitivity/sensitivity.h"
#include "sim/cli/compare_options.h"

static const Column columns[] = {
    {"policy", CELL_TEXT},
    {"key", CELL_TEXT},
    {"first_order", CELL_NUMBER},
    {"first_order_low", CELL_NUMBER},
    {"first_order_high", CELL_NUMBER},
    {"total", CELL_NUMBER},
    {"total_low", CELL_NUMBER},
    {"total_high", CELL_NUMBER},
    {"chance", CELL_NUMBER},
    {0},
};

/* Even on a grid without noise, a tenth of a percentage point is all that matters. */
static Rounding rounding_of_share(double share, double margin)
{
    Rounding rounding = rounding_by_margin("share", share, margin);
    rounding.decimals = (int16_t)(rounding.decimals > 0);
    return rounding;
}

static void add_share(Table *table, Share share)
{
    Rounding rounding = rounding_of_share(share.value, (share.high - share.low) / 2);
    table_add_rounded(table, share.value, rounding);
    table_add_rounded(table, share.low, rounding);
    table_add_rounded(table, share.high, rounding);
}

static void print_table(const ScoreTable *scores, const Sensitivity *sensitivity, Format format)
{
    Table table = {columns};
    for (size_t i = 0; i < sensitivity->effects.count; i++) {
        const KeyEffect *effect = &sensitivity->effects.items[i];
        table_add_text(&table, scores->policies[effect->policy].name);
        table_add_text(&table, scores->keys[effect->key].name);
        for (Order order = 0; order < ORDER_COUNT; order++)
            add_share(&table, effect->shares[order]);
        table_add_rounded(&table, effect->chance, rounding_of_share(effect->chance, NAN));
    }
    format_table(&table, format, stdout);
    table_free(&table);
}

static void print(Comparison *comparison, const Sensitivity *sensitivity, Format format)
{
    ScoreTable *scores = &comparison->scores;
    if (format_has_prose(format))
        format_sentence(
            arena_printf(&scores->arena,
                         "%s, revision %d: shares of the variance of %s over %zu points, %s.%s",
                         scores->revision->study, scores->revision->number,
                         scores->metrics[0]->name, scores->point_count,
                         sensitivity->estimated ? "estimated from a sample" : "on a full grid",
                         text_string(comparison->method)),
            format, stdout);
    fputs(format == FORMAT_TEXT ? "\n" : "", stdout);
    print_table(scores, sensitivity, format);
    if (format_has_prose(format)) {
        puts("");
        format_sentence("first_order is what a key causes alone, and total includes its "
                        "interactions; chance is the noise of the replications.",
                        format, stdout);
    }
    for (size_t i = 0; i < scores->notes.list.count; i++)
        format_remark("note", scores->notes.list.items[i], format, stdout);
}

static Status perform(Call *call)
{
    OpenRevision results;
    CompareOptions options;
    if (!call_compare_options(call, 1, &options) || !call_open_results(call, &results))
        return STATUS_BAD_INPUT;
    options.keep_keys = true;
    Comparison comparison;
    Sensitivity sensitivity;
    bool ok = comparison_make(results, &options, &comparison, call->reader.error) &&
              sensitivity_find(&comparison.scores, call->reader.warnings, &sensitivity,
                               call->reader.error);
    if (ok)
        print(&comparison, &sensitivity, call->format);
    score_table_free(&comparison.scores);
    return ok ? STATUS_OK : STATUS_BAD_INPUT;
}

const Command sensitivity_command = {
    .name = "sensitivity",
    .operands = "DB",
    .least_operands = 1,
    .most_operands = 1,
    .summary = "Show which swept keys matter: their shares of a metric's variance.",
    .details = "The shares are Sobol' indices, with 95% intervals. They are exact on a grid, and "
               "are estimated\non a `sample`. --where and --over may be repeated.",
    .options = (const Option[]){SCORE_OPTIONS, REVISION_OPTIONS, FORMAT_OPTION, {0}},
    .perform = perform,
};
