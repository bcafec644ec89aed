#include "sim/cli/compare_options.h"
#include "sim/report/check_report.h"
#include "sim/report/save.h"

/* A share, written 0.02 or 2%. */
static bool read_share(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    const char *end = NULL;
    double percent = scan_number(node->text, &end);
    if (end > node->text && same_text(end, "%"))
        node = node_scalar(reader->arena, arena_printf(reader->arena, "%.15g", percent / 100),
                           node->origin);
    return setting_number.read(reader, setting, node, field);
}

static bool read_check_options(Call *call, CheckOptions *options)
{
    static const SettingType share = {"number", sizeof(double), read_share};
    static const Range below_1 = {.bounded = true, .excludes_high = true, .high = 1};
    *options = default_check_options;
    options->partial = call_option(call, "partial") != NULL;
    return call_read_option(call, &(Setting){"tolerance", &share, .range = below_1},
                            &options->allowance.tolerance) &&
           call_read_option(call, &(Setting){"margin", &setting_number, AT_LEAST(0)},
                            &options->allowance.margin) &&
           call_read_option(call, &(Setting){"alpha", &share, .range = below_1}, &options->alpha);
}

static bool holds_study(Store *store, const char *study)
{
    const char *const *name = store_studies(store);
    while (*name && !same_text(*name, study))
        name++;
    return *name;
}

static bool check_study(Call *call, Store *store, Store *baseline, const char *study,
                        Findings *findings)
{
    Error *error = call->reader.error;
    OpenRevision ours, theirs;
    Words metrics = call_words(call, "metric");
    if (!call_select_revision(call, store, study, "revision", &ours))
        return false;
    bool ok = true;
    if (!baseline)
        ok = findings_expect(findings, ours, error);
    else if (holds_study(baseline, study))
        ok = call_select_revision(call, baseline, study, "against-revision", &theirs) &&
             findings_against(findings, ours, theirs, &metrics, error);
    else
        findings_lack(findings, study, "it is not in the baseline, so it goes unchecked");
    return ok && findings_absent_runs(findings, ours, error);
}

/* In the order in which they were run. */
static bool check_studies(Call *call, Store *store, Store *baseline, Findings *findings)
{
    const char *only = call_option(call, "study");
    if (only)
        return check_study(call, store, baseline, only, findings);
    const char *const *studies = store_studies(store);
    size_t count = 0;
    while (studies[count])
        count++;
    while (count--)
        if (!check_study(call, store, baseline, studies[count], findings))
            return false;
    for (const char *const *name = baseline ? store_studies(baseline) : NULL; name && *name; name++)
        if (!holds_study(store, *name))
            findings_miss(findings, *name,
                          "it is only in the baseline; --study checks one study alone");
    return true;
}

/* Whether any result was held to anything, or is known to be bad. */
static bool found_anything(const Findings *findings)
{
    for (size_t i = 0; i < findings->list.count; i++)
        if (findings->list.items[i].policy)
            return true;
    return false;
}

static bool refuse_empty_check(Call *call, Store *store, Store *baseline, const char *against)
{
    Error *error = call->reader.error;
    const char *study = call_option(call, "study");
    study = study ? study : store_studies(store)[0];
    if (baseline && !holds_study(baseline, study))
        return fail(error, "nothing to check: %s has the study '%s', not '%s'; `name` sets it",
                    against, store_studies(baseline)[0], study);
    if (baseline)
        return fail(error, "nothing to check: no policy of '%s' has runs on both sides", study);
    return fail(error,
                "nothing to check: the study '%s' has no `expect`%s; add one, or give --against",
                study, call_option(call, "partial") ? " on the runs that have finished" : "");
}

static bool gather(Call *call, Findings *findings)
{
    Error *error = call->reader.error;
    const char *against = call_option(call, "against");
    if (!against && call_option(call, "against-revision"))
        against = call->operands[0];
    if (!against && call_option(call, "metric"))
        return fail(error, "--metric goes with --against; each expectation names its own");
    Store *store = call_open_store(call, call->operands[0]);
    Store *baseline = store && against ? call_open_store(call, against) : NULL;
    if (!store || (against && !baseline) || !read_check_options(call, &findings->options) ||
        !check_studies(call, store, baseline, findings))
        return false;
    return found_anything(findings) || refuse_empty_check(call, store, baseline, against);
}

static Status check(Call *call)
{
    const char *junit = call_option(call, "junit");
    Findings findings = {0};
    bool ok = gather(call, &findings);
    if (ok) {
        findings_settle(&findings);
        check_report_print(&findings, call->format, stdout);
    }
    if (ok && junit) {
        Text *xml = text_in_arena(call->reader.arena);
        check_report_junit(&findings, xml);
        ok = save_file(junit, SAVE_JUNIT, xml, call->reader.error);
    }
    Status status = findings.counts[VERDICT_UNDECIDED] ? STATUS_UNDECIDED : STATUS_OK;
    status = findings_fail(&findings) ? STATUS_FAILED : status;
    findings_free(&findings);
    return ok ? status : STATUS_BAD_INPUT;
}

static const Option check_options[] = {
    {"against", 0, "DB", "hold the results to this database's, in place of `expect`"},
    {"against-revision", 0, "N", "to this revision of it, or without --against, of DB itself"},
    {"metric", 'm', "METRIC", "hold only this metric to the baseline; may be repeated"},
    {"tolerance", 0, "SHARE",
     "the loss that passes in every metric, as 0.02 or 2% of the baseline's mean"},
    {"margin", 0, "AMOUNT",
     "for a baseline near 0: a loss that passes, in the unit of --metric or reward"},
    {"alpha", 0, "SHARE", "the chance of any false alarm in the whole check; by default 0.5%"},
    {"partial", 0, NULL, "accept runs that are missing, here or in the baseline"},
    {"junit", 0, "FILE", "also write the findings as JUnit XML"},
    {"study", 0, "NAME", "check one study; by default, all in the database"},
    {"revision", 0, "N", "which revision of it; by default the one last run"},
    FORMAT_OPTION,
    {0},
};

const Command check_command = {
    "check",
    "DB",
    1,
    1,
    "Hold results to the study's `expect`, or to a baseline database.",
    "Against a baseline it holds reward, slo_violation, unserved and cost. A loss of 1% passes;\n"
    "of slo_violation 10% or 0.001, and of unserved 10% or 0.0001, whichever is more.\n"
    "A --metric that has no better direction may change neither way.\n"
    "\n"
    "It exits with 0 if everything was checked and passed. It exits with 1 on a broken\n"
    "expectation, a loss significantly beyond the tolerance, or runs that failed or are missing.\n"
    "Otherwise it exits with 3, and says about how many replications would settle the check.",
    check_options,
    check,
};
