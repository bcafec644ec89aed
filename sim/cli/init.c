#include "sim/cli/command.h"

#include "base/embedded.h"

#include <errno.h>

extern const EmbeddedFile starter_files[];

static Status init(Call *call)
{
    const char *path = call->operand_count > 0 ? call->operands[0] : "study.yaml";
    Error *error = call->reader.error;
    FILE *file = fopen(path, "wxe");
    if (!file) {
        error_set(error, (Origin){path}, "%s",
                  errno == EEXIST
                      ? "exists already; name another file, as in 'tirasim init new.yaml'"
                      : strerror(errno));
        return STATUS_BAD_INPUT;
    }
    bool written = fputs(starter_files[0].bytes, file) != EOF;
    if (fclose(file) != 0 || !written) {
        error_set(error, (Origin){path}, "cannot write it: %s", strerror(errno));
        remove(path);
        return STATUS_FAILED;
    }
    printf("Wrote %s. Next: tirasim run %s\n", path, path);
    return STATUS_OK;
}

const Command init_command = {
    .name = "init",
    .operands = "[FILE]",
    .most_operands = 1,
    .summary = "Write a commented starter study.",
    .details = "FILE is study.yaml by default. It needs no other file, and replaces none.",
    .perform = init,
};
