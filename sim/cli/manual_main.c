/* Writes the man page from the commands' declarations, so that it cannot go stale. The build runs
 * it: tirasim-manual FILE */
#include "sim/cli/command.h"

#include "base/build.h"

static void put_escaped(const char *text, size_t length, FILE *page)
{
    fputs("\\&", page); /* or a leading dot or quote would make the line a request */
    for (size_t i = 0; i < length; i++) {
        const char *escape = text[i] == '\\'   ? "\\e"
                             : text[i] == '-'  ? "\\-"
                             : text[i] == '\'' ? "\\(aq"
                                               : NULL;
        if (escape)
            fputs(escape, page);
        else
            fputc(text[i], page);
    }
    fputc('\n', page);
}

/* An empty line starts a paragraph, and an indented one is shown as it stands. */
static void put_text(const char *text, FILE *page)
{
    while (*text) {
        size_t length = strcspn(text, "\n");
        bool verbatim = *text == ' ';
        fputs(length == 0 ? ".PP\n" : verbatim ? ".nf\n" : "", page);
        if (length > 0)
            put_escaped(text, length, page);
        fputs(verbatim ? ".fi\n" : "", page);
        text += length + (text[length] == '\n');
    }
}

static void put_command(const Command *command, FILE *page)
{
    fprintf(page, ".SS \"tirasim %s %s\"\n", command->name, command->operands);
    put_text(command->summary, page);
    if (command->details) {
        fputs(".PP\n", page);
        put_text(command->details, page);
    }
    Arena arena = {0};
    for (const Option *option = command->options; option && option->name; option++) {
        fputs(".TP\n.B\n", page);
        put_text(option_form(option, &arena), page);
        put_text(option->meaning, page);
    }
    arena_free(&arena);
}

static const char opening[] =
    ".SH NAME\n"
    "tirasim \\- compare cluster autoscaling policies on load traces\n"
    ".SH SYNOPSIS\n"
    ".B tirasim\n"
    ".I COMMAND\n"
    ".RI [ ARGUMENTS ]\n"
    ".SH DESCRIPTION\n"
    "Tirasim replays a load trace against a modelled elastic cluster, lets autoscaling policies\n"
    "steer that cluster, and stores what happened in SQLite.\n"
    "Results go to standard output; progress and warnings go to standard error.\n"
    ".SH COMMANDS\n";

static const char closing[] =
    ".SH EXIT STATUS\n"
    "0, success; 1, a check or a run failed; 2, bad usage or input.\n"
    ".SH EXAMPLES\n"
    ".nf\n"
    "tirasim init\n"
    "tirasim run study.yaml\n"
    "tirasim report study.db \\-o report.html\n"
    ".fi\n"
    ".SH FILES\n"
    "Under the prefix of the installation, such as /usr, the manual is in\n"
    ".IR share/doc/tirasim ,\n"
    "and example studies and traces are in\n"
    ".IR share/tirasim .\n";

int main(int argc, char **argv)
{
    FILE *page = argc == 2 ? fopen(argv[1], "w") : NULL;
    if (!page)
        return STATUS_BAD_INPUT;
    fprintf(page, ".TH TIRASIM 1 \"\" \"Tirasim %s\"\n%s", build_version, opening);
    for (const Command *const *command = commands; *command; command++)
        put_command(*command, page);
    fputs(closing, page);
    return fclose(page) == 0 ? STATUS_OK : STATUS_FAILED;
}
