#include "sim/cli/command.h"

/* In the order of `tirasim --help`. */
/* clang-format off */
#define COMMANDS(X) \
    X(init) \
    X(example) \
    X(run) \
    X(tune) \
    X(compare) \
    X(sensitivity) \
    X(check) \
    X(plot) \
    X(report) \
    X(replay) \
    X(explain) \
    X(merge) \
    X(trace) \
    X(queues) \
    X(calibrate) \
    X(decide) \
    X(describe)
/* clang-format on */

#define DECLARE(name) extern const Command name##_command;
#define LIST(name) &name##_command,

COMMANDS(DECLARE)

const Command *const commands[] = {COMMANDS(LIST) NULL};
