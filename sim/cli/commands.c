#include "sim/cli/command.h"

/* In the order of `tirasim --help`. */
#include "lists.h"

#define DECLARE(name) extern const Command name##_command;
#define LIST(name) &name##_command,

COMMANDS(DECLARE)

const Command *const commands[] = {COMMANDS(LIST) NULL};
