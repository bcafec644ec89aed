#include "sim/cli/command.h"

#include "sim/cli/trace_starter.h"
#include "sim/report/save.h"
#include "sim/report/shell.h"

#include <sys/stat.h>

static bool write_for_profile(Call *call, const char *profile, Text *study)
{
    if (call_option(call, "set"))
        return fail(call->reader.error, "--set goes with --trace; otherwise edit the study");
    const char *name = arena_printf(call->reader.arena, "%s.yaml", profile);
    const EmbeddedFile *file = starter_files;
    while (file->name && strcasecmp(file->name, name) != 0)
        file++;
    if (!file->name)
        return fail(call->reader.error, "without --trace, --profile must be hbase or web, not '%s'",
                    profile);
    text_add(study, file->bytes);
    return true;
}

static bool write_for_trace(Call *call, TraceStarter starter, Text *study, Text *remarks)
{
    Words files = call_words(call, "trace");
    struct stat file;
    for (size_t i = 0; i < files.count; i++)
        if (stat(files.items[i], &file) == 0 && (S_ISFIFO(file.st_mode) || S_ISCHR(file.st_mode)))
            return fail_at(call->reader.error, (Origin){files.items[i]},
                           "a study reads its trace each time it runs, so save it in a file first");
    const Node *trace = call_word_list(call, files);
    starter.load = call_load_block(call, files.count > 1 ? trace : trace->members[0].value);
    return (starter.load && trace_starter_write(&call->reader, starter, study, remarks)) ||
           call_explain_set(call);
}

static Status init(Call *call)
{
    const char *path = call->operand_count > 0 ? call->operands[0] : "study.yaml";
    const char *profile = call_option(call, "profile") ? call_option(call, "profile") : "hbase";
    bool has_trace = call_option(call, "trace") != NULL;
    struct stat file;
    if (!has_trace && !is_study_name(path) && stat(path, &file) == 0 && file.st_size > 0 &&
        S_ISREG(file.st_mode))
        return call_refuse(call, "%s exists already; if it is your load, give it as --trace %s",
                           path, path);
    Text *study = text_in_arena(call->reader.arena), *remarks = text_in_arena(call->reader.arena);
    bool ok = has_trace
                  ? write_for_trace(call, (TraceStarter){path, .profile = profile}, study, remarks)
                  : write_for_profile(call, profile, study);
    if (!ok || !save_file(path, SAVE_STUDY, study, call->reader.error))
        return STATUS_BAD_INPUT;
    printf("%sWrote %s, with the cluster profile %s.\nNext: tirasim run %s\n", text_string(remarks),
           path, profile, shell_word(call->reader.arena, path));
    return STATUS_OK;
}

static const Option options[] = {
    {"trace", 0, "FILE", "your own load, in any form that 'tirasim trace' reads; may be repeated"},
    {"set", 0, "KEY=VALUE", "a key of that load, such as unit=per_step; scale=1 keeps its size"},
    {"profile", 0, "NAME", "the cluster: hbase (the default) or web; with --trace, any profile"},
    {0},
};

const Command init_command = {
    .name = "init",
    .operands = "[STUDY]",
    .most_operands = 1,
    .summary = "Write a commented starter study, for a made-up load or for your own trace.",
    .details =
        "A study is a YAML file that names a load, a cluster and the policies to compare. It is\n"
        "saved as STUDY, by default study.yaml, and replaces no file.\n"
        "\n"
        "With --trace, the load is rescaled so that its peak takes 70% of the capacity of a\n"
        "cluster well within the profile's range. If you set its scale or peak, the cluster is\n"
        "sized to suit the load instead. A trace of four days or more is cut into days, one for\n"
        "each replication. The objective for the 95th percentile of latency is 6 times the mean\n"
        "at 70%. All of this is written in the study, for you to change.",
    .options = options,
    .perform = init,
};
