#include "sim/report/check_report.h"

#include "sim/report/markup.h"

static const char *const verdict_names[] = {"ok", "undecided", "FAILED", "MISSING"};

enum { CHANGE_COLUMN = 8 };

static const Column columns[] = {
    {"study", CELL_TEXT},
    {"label", CELL_TEXT},
    {"policy", CELL_TEXT},
    {"point", CELL_TEXT},
    {"metric", CELL_TEXT},
    {"n", CELL_INTEGER, .meaning = "The replications."},
    {"mean", CELL_NUMBER, .meaning = "Of the metric, over those."},
    {"expected", CELL_NUMBER, .meaning = "The mean that it is held to."},
    [CHANGE_COLUMN] = {"change_%", CELL_NUMBER,
                       .meaning = "How far the mean is from that, as a part of it."},
    {"at_least", CELL_NUMBER, .meaning = "The least mean that is allowed."},
    {"at_most", CELL_NUMBER, .meaning = "The greatest mean that is allowed."},
    {"p", CELL_NUMBER, .meaning = "The chance of so bad a result if the true mean were allowed."},
    {"changed_runs", CELL_INTEGER},
    {"verdict", CELL_TEXT,
     .meaning = "It is undecided where the replications are too few to tell."},
    {"replications_needed", CELL_INTEGER, .meaning = "About how many in all would decide it."},
    {0},
};

static double percent_from_expected(const Finding *finding, double value)
{
    double change = value - finding->expected;
    return finding->expected != 0 ? 100 * change / fabs(finding->expected) : NAN;
}

/* How people see the numbers of a finding. Each is seen on its true side of what it is held to. */
typedef struct {
    Rounding mean, expected, at_least, at_most, change, p;
} Roundings;

/* A number that the study gives keeps its digits, and has no fewer decimals than the mean. */
static Rounding rounding_of_given(const char *unit, double value, Rounding mean)
{
    Rounding own = rounding_of_setting(unit, value);
    if (own.decimals < mean.decimals)
        own.decimals = mean.decimals;
    return own;
}

static Rounding rounding_of_change(const Finding *finding, double margin)
{
    double change = percent_from_expected(finding, finding->mean);
    double bounds[] = {percent_from_expected(finding, finding->at_least),
                       percent_from_expected(finding, finding->at_most)};
    Rounding rounding = rounding_by_margin("%", change, 100 * margin / fabs(finding->expected));
    rounding.never_zero = false;
    return rounding_apart(rounding, change, bounds, COUNT_OF(bounds));
}

/* Paired runs know their difference better than their means, and the verdict rests on that. */
static Roundings roundings_of(const Findings *findings, const Finding *finding)
{
    if (!finding->metric)
        return (Roundings){0};
    const char *unit = finding->metric->unit;
    double tested = finding->loss.excess.error > 0 ? estimate_margin(finding->loss.excess) : NAN;
    double bounds[] = {finding->at_least, finding->at_most};
    Rounding mean = rounding_alone(unit, finding->mean, fmin(finding->margin, tested));
    mean = rounding_apart(mean, finding->mean, bounds, COUNT_OF(bounds));
    Roundings roundings = {.change = rounding_of_change(finding, tested),
                           .p = rounding_of_p(finding->p, findings->options.alpha)};
    roundings.mean = roundings.expected = roundings.at_least = roundings.at_most = mean;
    if (finding->held_to == HELD_TO_PUBLISHED)
        roundings.expected = rounding_of_given(unit, finding->expected, mean);
    if (finding->held_to == HELD_TO_BOUNDS) {
        roundings.at_least = rounding_of_given(unit, finding->at_least, mean);
        roundings.at_most = rounding_of_given(unit, finding->at_most, mean);
    }
    return roundings;
}

/* The test looks for a loss, so it tells people nothing about a mean that is allowed. */
static double p_for_people(const Finding *finding)
{
    return finding_is_out_of_bounds(finding) ? finding->p : NAN;
}

/* Where the cells have a % sign, the heading needs none. */
static const Column *columns_for_people(Arena *arena)
{
    Column *own = arena_copy(arena, columns, sizeof columns);
    own[CHANGE_COLUMN].name = "change";
    return own;
}

Table check_report_table(const Findings *findings, bool for_the_eye)
{
    const Finding *list = findings->list.items;
    size_t count = findings->list.count;
    bool one_study = count && same_text(list[0].study, list[count - 1].study);
    Table rows = {columns}, *table = &rows;
    if (for_the_eye)
        table->columns = columns_for_people(&table->arena);
    for (size_t i = 0; i < count; i++) {
        const Finding *finding = &list[i];
        table_add_text(table, for_the_eye && one_study ? NULL : finding->study);
        table_add_text(table, finding->label);
        table_add_text(table, finding->policy ? finding->policy : "all");
        table_add_text(table, finding->point);
        table_add_text(table, finding->metric ? finding->metric->name : NULL);
        table_add_integer_if(table, finding->metric, finding->n);
        Roundings roundings = roundings_of(findings, finding);
        table_add_rounded(table, finding->mean, roundings.mean);
        table_add_rounded(table, finding->expected, roundings.expected);
        table_add_rounded(table, percent_from_expected(finding, finding->mean), roundings.change);
        table_add_rounded(table, finding->at_least, roundings.at_least);
        table_add_rounded(table, finding->at_most, roundings.at_most);
        table_add_rounded(table, for_the_eye ? p_for_people(finding) : finding->p, roundings.p);
        table_add_integer_if(table, finding->compared, finding->changed);
        table_add_text(table, verdict_names[finding->verdict]);
        table_add_integer_if(table, finding->replications, finding->replications);
    }
    return rows;
}

static const char *name_of(const Finding *finding, Arena *arena)
{
    Text *name = text_in_arena(arena);
    if (finding->label)
        text_printf(name, "%s: ", finding->label);
    text_add(name, finding->policy ? finding->policy : "the whole study");
    if (finding->point)
        text_printf(name, " at %s", finding->point);
    if (finding->metric)
        text_printf(name, ", %s", finding->metric->name);
    return text_string(name);
}

static const char *samples_of(const Finding *finding)
{
    return finding->counts_stretches ? "stretches" : "replications";
}

static const char *advice_of(const Finding *finding, Arena *arena)
{
    if (!finding->replications)
        return arena_printf(arena,
                            "more %s are unlikely to settle it, as a mean is so near its limit",
                            samples_of(finding));
    return arena_printf(arena, "about %d %s would settle it", finding->replications,
                        finding->counts_stretches
                            ? "stretches of the load, with a replication for each,"
                            : "replications");
}

static void add_numbers(Text *reason, const Finding *finding, Roundings roundings)
{
    NumberText expected = rounded(finding->expected, roundings.expected),
               change = rounded(percent_from_expected(finding, finding->mean), roundings.change),
               p = rounded(p_for_people(finding), roundings.p);
    text_printf(reason, "the mean is %s", rounded(finding->mean, roundings.mean).text);
    if (finding->source)
        text_printf(reason, " against %s for %s", expected.text, finding->source);
    else if (*expected.text)
        text_printf(reason, " against an expected %s", expected.text);
    if (*change.text)
        text_printf(reason, " (%s%s)", *change.text == '-' ? "" : "+", change.text);
    if (finding->verdict == VERDICT_UNDECIDED && finding->loss.excess.error > 0) {
        double margin = estimate_margin(finding->loss.excess);
        Rounding rounding = rounding_of_difference(finding->metric->unit, 0, margin);
        text_printf(reason, ", give or take %s",
                    rounded(margin, rounding_of_margin(rounding)).text);
    }
    if (finding->mean < finding->at_least)
        text_printf(reason, ", below the least allowed, %s",
                    rounded(finding->at_least, roundings.at_least).text);
    if (finding->mean > finding->at_most)
        text_printf(reason, ", above the most allowed, %s",
                    rounded(finding->at_most, roundings.at_most).text);
    if (*p.text)
        text_printf(reason, "; p %s%s", *p.text == '<' ? "" : "= ", p.text);
}

static const char *reason_of(const Findings *findings, const Finding *finding, Arena *arena)
{
    if (finding->cause)
        return finding->cause;
    Text *reason = text_in_arena(arena);
    if (finding->verdict == VERDICT_UNDECIDED)
        text_printf(reason, "too few %s (%d) to tell; ", samples_of(finding), finding->n);
    add_numbers(reason, finding, roundings_of(findings, finding));
    if (finding->verdict == VERDICT_UNDECIDED)
        text_printf(reason, "; %s", advice_of(finding, arena));
    return text_string(reason);
}

const char *check_report_sentence(const Findings *findings, const Finding *finding, Arena *arena)
{
    return arena_printf(arena, "%s %s: %s: %s", verdict_names[finding->verdict], finding->study,
                        name_of(finding, arena), reason_of(findings, finding, arena));
}

/* The undecided finding that would stay so, or else that needs the most replications. */
static const Finding *hardest_to_settle(const Findings *findings)
{
    const Finding *hardest = NULL;
    for (size_t i = 0; i < findings->list.count; i++) {
        const Finding *finding = &findings->list.items[i];
        if (finding->verdict != VERDICT_UNDECIDED)
            continue;
        if (!finding->replications)
            return finding;
        if (!hardest || finding->replications > hardest->replications)
            hardest = finding;
    }
    return hardest;
}

const char *check_report_count(const Findings *findings, Arena *arena)
{
    static const char *const words[] = {"passed", "undecided", "failed", "missing"};
    size_t count = findings->list.count;
    Text *sentence = text_in_arena(arena);
    text_printf(sentence, "%zu check%s", count, count == 1 ? "" : "s");
    for (int verdict = 0; verdict < VERDICT_COUNT; verdict++)
        if (verdict == VERDICT_OK || findings->counts[verdict])
            text_printf(sentence, "%s %zu %s", verdict ? "," : ":", findings->counts[verdict],
                        words[verdict]);
    const Finding *hardest = hardest_to_settle(findings);
    if (hardest && !findings_fail(findings))
        text_printf(sentence, "; %s", advice_of(hardest, arena));
    return arena_printf(arena, "%s.", text_string(sentence));
}

/* Once for each policy and point, whose findings share their runs. */
static void note_changed_fingerprints(Findings *findings)
{
    Arena *arena = &findings->arena;
    for (size_t i = 0; i < findings->list.count; i++) {
        Finding runs = findings->list.items[i];
        runs.metric = NULL;
        if (runs.changed)
            names_add(&findings->notes,
                      arena_printf(arena, "changed %s: %s: %d of %d fingerprints", runs.study,
                                   name_of(&runs, arena), runs.changed, runs.compared));
    }
}

static void explain_p(Findings *findings, Format format, FILE *out)
{
    bool shown = false;
    for (size_t i = 0; i < findings->list.count; i++)
        shown |= !isnan(p_for_people(&findings->list.items[i]));
    if (shown && format_has_prose(format))
        format_sentence(arena_printf(&findings->arena,
                                     "p is the chance of so bad a result if the true mean were "
                                     "allowed. A check fails at %g or less.",
                                     findings->options.alpha),
                        format, out);
}

void check_report_print(Findings *findings, Format format, FILE *out)
{
    Table table = check_report_table(findings, !format_is_exact(format));
    RowSource rows = format_table_rows(&table);
    format_rows(&rows, format, out);
    table_free(&table);
    fputs(format_has_prose(format) ? "\n" : "", out);

    explain_p(findings, format, out);
    note_changed_fingerprints(findings);
    for (size_t i = 0; i < findings->notes.list.count; i++)
        format_remark("note", findings->notes.list.items[i], format, out);
    const Finding *list = findings->list.items;
    for (Verdict verdict = VERDICT_UNDECIDED; verdict < VERDICT_COUNT; verdict++)
        for (size_t i = 0; i < findings->list.count; i++)
            if (list[i].verdict == verdict)
                format_remark("warning",
                              check_report_sentence(findings, &list[i], &findings->arena), format,
                              out);
    if (format_has_prose(format))
        format_sentence(check_report_count(findings, &findings->arena), format, out);
}

static void add_attribute(Text *xml, const char *name, const char *value)
{
    text_printf(xml, " %s=\"", name);
    markup_add(xml, value);
    text_add(xml, "\"");
}

static void add_case(Findings *findings, const Finding *finding, Text *xml)
{
    Arena *arena = &findings->arena;
    const char *reason = reason_of(findings, finding, arena);
    text_add(xml, "  <testcase");
    add_attribute(xml, "classname", finding->study);
    add_attribute(xml, "name", name_of(finding, arena));
    text_add(xml, ">\n");
    if (finding->verdict != VERDICT_OK) {
        text_add(xml, finding->verdict == VERDICT_UNDECIDED ? "<error" : "<failure");
        add_attribute(xml, "message", reason);
        text_add(xml, "/>\n");
    }
    if (finding->changed)
        reason = arena_printf(arena, "%s; %d of %d fingerprints changed", reason, finding->changed,
                              finding->compared);
    markup_element(xml, "system-out", reason);
    text_add(xml, "  </testcase>\n");
}

static void add_counts(const size_t *counts, size_t tests, Text *xml)
{
    text_printf(xml, " tests=\"%zu\" failures=\"%zu\" errors=\"%zu\" skipped=\"0\">\n", tests,
                counts[VERDICT_FAILED] + counts[VERDICT_MISSING], counts[VERDICT_UNDECIDED]);
}

void check_report_junit(Findings *findings, Text *xml)
{
    const Finding *list = findings->list.items;
    text_add(xml, "<?xml version=\"1.0\" encoding=\"UTF-8\"?>\n<testsuites name=\"tirasim check\"");
    add_counts(findings->counts, findings->list.count, xml);
    for (size_t first = 0, end = 0; first < findings->list.count; first = end) {
        size_t counts[VERDICT_COUNT] = {0};
        while (end < findings->list.count && same_text(list[end].study, list[first].study))
            counts[list[end++].verdict]++;
        text_add(xml, " <testsuite");
        add_attribute(xml, "name", list[first].study);
        add_counts(counts, end - first, xml);
        for (size_t i = first; i < end; i++)
            add_case(findings, &list[i], xml);
        text_add(xml, " </testsuite>\n");
    }
    text_add(xml, "</testsuites>\n");
}
