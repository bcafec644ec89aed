#include "sim/load/recording.h"

#include <errno.h>
#include <stdio.h>

bool recording_read(const char *path, const TableOptions *options, const Warnings *warnings,
                    Recording *recording, Error *error)
{
    *recording = (Recording){.facts = {"a table", NAN}, .start_s = NAN};
    FILE *file = fopen(path, "re");
    if (!file)
        return fail_at(error, ((Origin){path, 0}), "%s", strerror(errno));
    char line[256];
    double last = NAN, rate = 0, step = 0;
    bool ok = true;
    for (double time, value; ok && fgets(line, sizeof line, file);) {
        if (sscanf(line, "%lf,%lf", &time, &value) != 2)
            continue;
        if (time > last)
            ok = draft_add(&recording->draft, from_seconds(step = time - last), rate, (Detail){NAN},
                           error);
        last = time;
        rate = value;
    }
    fclose(file);
    if (step == 0)
        return fail_at(error, ((Origin){path, 0}), "no load found");
    return ok && draft_add(&recording->draft, from_seconds(step), rate, (Detail){NAN}, error);
}
