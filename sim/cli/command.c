#include "sim/cli/command.h"

#include "base/build.h"
#include "base/parallel.h"
#include "base/yaml.h"
#include "sim/cli/warning_log.h"

#include <ctype.h>
#include <errno.h>
#include <getopt.h>
#include <gsl/gsl_errno.h>
#include <signal.h>

enum { MOST_OPTIONS = 32, FIRST_LONG_OPTION = 256 };

static void print_overview(const Command *const *available, FILE *out)
{
    fputs("Tirasim replays load traces against a modelled cluster and compares autoscaling "
          "policies.\n\nUsage: tirasim COMMAND [ARGUMENTS]\n\n",
          out);
    for (const Command *const *command = available; *command; command++)
        fprintf(out, "  %-11s %s\n", (*command)->name, (*command)->summary);
    fputs("\nTo begin, use 'tirasim init' or 'tirasim init --trace FILE', and then 'tirasim run "
          "study.yaml'.\n"
          "'tirasim COMMAND --help' explains a command, and 'tirasim --version' names this "
          "build.\nExit status: 0, success; 1, a check or a run failed; 2, bad usage or input.\n",
          out);
}

const char *command_usage(const Command *command, Arena *arena)
{
    return arena_printf(arena, "tirasim %s %s%s", command->name, command->operands,
                        command->options ? " [OPTIONS]" : "");
}

const char *option_form(const Option *option, Arena *arena)
{
    return arena_printf(arena, "%s--%s%s%s",
                        option->letter ? arena_printf(arena, "-%c, ", option->letter) : "",
                        option->name, option->value ? " " : "", option->value ? option->value : "");
}

static void print_help(const Command *command, Arena *arena)
{
    printf("Usage: %s\n\n%s\n", command_usage(command, arena), command->summary);
    if (command->details)
        printf("\n%s\n", command->details);
    for (const Option *option = command->options; option && option->name; option++) {
        int indent = option->letter ? 0 : 4;
        printf("%s  %*s%-*s %s\n", option == command->options ? "\n" : "", indent, "", 28 - indent,
               option_form(option, arena), option->meaning);
    }
}

/* A command's options in the form that getopt_long() takes. */
typedef struct {
    struct option words[MOST_OPTIONS + 2];
    char letters[2 * MOST_OPTIONS + 3];
} GetoptTables;

static GetoptTables getopt_tables(const Command *command)
{
    GetoptTables tables = {.words = {{"help", no_argument, NULL, 'h'}}, .letters = ":h"};
    char *letter = tables.letters + 2;
    for (int i = 0; command->options && command->options[i].name && i < MOST_OPTIONS; i++) {
        const Option *option = &command->options[i];
        tables.words[i + 1] =
            (struct option){option->name,
                            option->optional ? optional_argument
                            : option->value  ? required_argument
                                             : no_argument,
                            NULL, option->letter ? option->letter : FIRST_LONG_OPTION + i};
        if (option->letter)
            *letter++ = option->letter;
        if (option->letter && option->value)
            *letter++ = ':';
    }
    return tables;
}

/* getopt_long() leaves in `optopt` 0 for an unknown word, the code of a switch that was given a
 * value, or else an unknown letter. Only in the first two cases has it passed the whole word. */
static bool refuse_option(const Command *command, const GetoptTables *tables, const char *last_word,
                          Error *error)
{
    for (const struct option *word = tables->words; word->name; word++)
        if (word->val == optopt)
            return fail(error, "--%s takes no value", word->name);
    char letter[] = {'-', isascii(optopt) ? (char)optopt : '?', '\0'};
    return fail(error, "%s has no option %s; see 'tirasim %s --help'", command->name,
                optopt ? letter : last_word, command->name);
}

static bool is_choice(const Option *option, const char *word)
{
    const char *const *choice = option->choices;
    while (*choice && !same_text(*choice, word))
        choice++;
    return *choice;
}

static bool parse_options(const Command *command, int argc, char **argv, Call *call)
{
    GetoptTables tables = getopt_tables(command);
    Error *error = call->reader.error;
    for (int code; (code = getopt_long(argc, argv, tables.letters, tables.words, NULL)) != -1;) {
        if (code == ':')
            return fail(error, "%s needs a value", argv[optind - 1]);
        if (code == '?')
            return refuse_option(command, &tables, argv[optind - 1], error);
        const struct option *word = tables.words;
        while (word->val != code)
            word++;
        if (word->has_arg == optional_argument && !optarg && optind < argc &&
            is_choice(&command->options[word - tables.words - 1], argv[optind]))
            optarg = argv[optind++];
        arena_push(call->reader.arena, &call->options,
                   (GivenOption){word->name, optarg ? optarg : ""});
    }
    call->operands = argv + optind;
    call->operand_count = argc - optind;
    return true;
}

const char *call_option(const Call *call, const char *name)
{
    for (size_t i = call->options.count; i-- > 0;)
        if (same_text(call->options.items[i].name, name))
            return call->options.items[i].value;
    return NULL;
}

Words call_words(Call *call, const char *name)
{
    Words words = {0};
    for (size_t i = 0; i < call->options.count; i++)
        if (same_text(call->options.items[i].name, name))
            arena_push(call->reader.arena, &words, call->options.items[i].value);
    return words;
}

bool call_read_option(Call *call, const Setting *setting, void *field)
{
    const char *value = call_option(call, setting->name);
    if (!value)
        return true;
    Arena *arena = call->reader.arena;
    Origin origin = {arena_printf(arena, "--%s", setting->name)};
    bool ok = setting_read(&call->reader, setting, node_scalar(arena, value, origin), field);
    reader_take_identity(&call->reader); /* an option is no part of a run's key */
    return ok;
}

bool call_read_jobs(Call *call, int usual, int *threads)
{
    static const Setting jobs = {"jobs", &setting_integer, BETWEEN(1, PARALLEL_MOST_THREADS)};
    *threads = usual;
    return call_read_option(call, &jobs, threads);
}

bool is_study_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    return dot && (same_text(dot, ".yaml") || same_text(dot, ".yml"));
}

const Node *call_word_list(Call *call, Words words)
{
    Arena *arena = call->reader.arena;
    Member *items = ARENA_ARRAY(arena, Member, words.count);
    for (size_t i = 0; i < words.count; i++)
        items[i].value = node_scalar(arena, words.items[i], (Origin){0});
    return node_collection(arena, NODE_LIST, items, words.count, (Origin){0});
}

const Node *call_operand_list(Call *call)
{
    return call_word_list(call, (Words){(const char **)call->operands, call->operand_count});
}

const Node *call_apply_sets(Call *call, const Node *document)
{
    Arena *arena = call->reader.arena;
    Error *error = call->reader.error;
    document = document ? document : node_collection(arena, NODE_MAP, NULL, 0, (Origin){0});
    Words sets = call_words(call, "set");
    for (size_t i = 0; document && i < sets.count; i++)
        document = yaml_apply_assignment(arena, document, sets.items[i], error);
    return document;
}

const Node *call_load_block(Call *call, const Node *trace)
{
    for (size_t i = 0; i < call->options.count; i++) {
        GivenOption *option = &call->options.items[i];
        if (same_text(option->name, "set") && starts_with(option->value, "load."))
            option->value += strlen("load.");
    }
    return call_apply_sets(call, node_with(call->reader.arena, NULL, "trace", trace));
}

bool call_explain_set(Call *call)
{
    Error *error = call->reader.error;
    if (!strstr(error->message, "set '"))
        return false;
    const char *cause = arena_text(call->reader.arena, error->message);
    return fail(error, "%s. To set a key, add --set KEY=VALUE", cause);
}

static bool prints_tables(const Command *command)
{
    for (const Option *option = command->options; option && option->name; option++)
        if (option->choices == format_names)
            return true;
    return false;
}

static Status parse_and_perform(const Command *command, int argc, char **argv, Call *call)
{
    static const Setting format = {"format", &setting_choice, .choices = format_names};
    if (!parse_options(command, argc, argv, call))
        return STATUS_BAD_INPUT;
    if (call_option(call, "help")) {
        print_help(command, call->reader.arena);
        return STATUS_OK;
    }
    if (call->operand_count < command->least_operands ||
        call->operand_count > command->most_operands)
        return call_refuse(call, "usage: tirasim %s %s; see 'tirasim %s --help'", command->name,
                           command->operands, command->name);
    if (prints_tables(command) && !call_read_option(call, &format, &call->format))
        return STATUS_BAD_INPUT;
    return command->perform(call);
}

static Status run_command(const Command *command, int argc, char **argv)
{
    Arena arena = {0};
    Error error = {0};
    WarningLog log = {0};
    Warnings warnings = {warning_log_print, &log};
    Call call = {.reader = {&arena, inputs_in_arena(&arena), &error, &warnings}};

    Status status = parse_and_perform(command, argc, argv, &call);
    if (fflush(stdout) != 0 && status == STATUS_OK) {
        error_set(&error, (Origin){0}, "cannot write the output: %s", strerror(errno));
        status = STATUS_FAILED;
    }
    if (status != STATUS_OK && error.message[0])
        fprintf(stderr, "tirasim: %s\n", error.message);

    arena_free(&arena);
    warning_log_free(&log);
    return status;
}

Status command_main(const Command *const *available, int argc, char **argv)
{
    gsl_set_error_handler_off(); /* the default aborts; we check results instead */
    signal(SIGXFSZ, SIG_IGN);    /* a file-size limit then fails the write, as a full disk does */
    if (argc < 2) {
        print_overview(available, stderr);
        return STATUS_BAD_INPUT;
    }
    bool help =
        same_text(argv[1], "--help") || same_text(argv[1], "-h") || same_text(argv[1], "help");
    if (help && argc > 2 && argv[2][0] != '-' && !same_text(argv[2], "help"))
        return command_main(available, 3, (char *[]){argv[0], argv[2], (char[]){"--help"}, NULL});
    if (help) {
        print_overview(available, stdout);
        return STATUS_OK;
    }
    if (same_text(argv[1], "--version")) {
        printf("tirasim %s (sources %.12s)\n", build_version, build_sources);
        return STATUS_OK;
    }
    Suggestion suggestion = {.word = argv[1]};
    for (const Command *const *command = available; *command; command++) {
        if (same_text((*command)->name, argv[1]))
            return run_command(*command, argc - 1, argv + 1);
        suggestion_offer(&suggestion, (*command)->name);
    }
    fprintf(stderr,
            "tirasim: unknown command '%s'; the nearest is '%s', and 'tirasim --help' lists all\n",
            argv[1], suggestion.nearest ? suggestion.nearest : "--help");
    return STATUS_BAD_INPUT;
}
