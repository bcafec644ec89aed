#include "sim/cli/command.h"
#include "sim/cli/topics/topics.h"

static void add_command(Table *table, const Command *command, Arena *arena)
{
    const char *part = arena_printf(arena, "tirasim %s", command->name);
    Text *introduction = text_in_arena(arena);
    text_printf(introduction, "%s\n\n  %s", command->summary, command_usage(command, arena));
    if (command->details)
        text_printf(introduction, "\n\n%s", command->details);
    part_add(table, part, text_string(introduction), NULL);
    for (const Option *option = command->options; option && option->name; option++)
        part_add_row(table, part, (Definition){option_form(option, arena), option->meaning});
}

Topic commands_topic(Arena *arena)
{
    static const Column columns[] = {
        {"command", CELL_TEXT}, {"option", CELL_TEXT}, {"meaning", CELL_TEXT}, {0}};
    Table table = {columns};
    for (const Command *const *command = commands; *command; command++)
        add_command(&table, *command, arena);
    return topic_in_parts(
        "commands",
        "Every command, as `tirasim COMMAND --help` explains it. The exit status is 0 for success, "
        "1 if a check or a run failed, and 2 for bad usage or input.",
        table, arena);
}
