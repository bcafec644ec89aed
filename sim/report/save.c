#include "sim/report/save.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

typedef struct {
    char bytes[16]; /* as text; empty unless it is a regular file */
} Opening;

static Opening opening_of(const char *path)
{
    Opening opening = {0};
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (file) {
        opening.bytes[fread(opening.bytes, 1, sizeof opening.bytes - 1, file)] = 0;
        fclose(file);
    }
    return opening;
}

bool save_file(const char *path, const Text *content, Error *error)
{
    Origin origin = {path};
    if (same_text(opening_of(path).bytes, "SQLite format 3"))
        return fail_at(error, origin, "is a database, and will not be written over");
    FILE *file = fopen(path, "wb");
    if (!file)
        return fail_at(error, origin, "%s", strerror(errno));
    bool written = fwrite(text_string(content), 1, content->length, file) == content->length;
    return (fclose(file) == 0 && written) || fail_at(error, origin, "%s", strerror(errno));
}

bool save_as_kind(const char *path, const char *ending, const Text *content, Error *error)
{
    const char *dot = strrchr(path, '.');
    Opening old = opening_of(path);
    if ((dot && strcasecmp(dot, ending) == 0) ||
        strncmp(old.bytes, text_string(content), strlen(old.bytes)) == 0)
        return save_file(path, content, error);
    return fail_at(error, (Origin){path},
                   "holds something else, and will not be written over; name a %s file", ending);
}
