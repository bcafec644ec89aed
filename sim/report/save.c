#include "sim/report/save.h"

#include <errno.h>
#include <stdio.h>
#include <sys/stat.h>

static bool is_database(const char *path)
{
    static const char magic[] = "SQLite format 3";
    struct stat status;
    FILE *file = stat(path, &status) == 0 && S_ISREG(status.st_mode) ? fopen(path, "rb") : NULL;
    if (!file)
        return false;
    char start[sizeof magic];
    bool found =
        fread(start, sizeof start, 1, file) == 1 && memcmp(start, magic, sizeof magic) == 0;
    fclose(file);
    return found;
}

bool save_file(const char *path, const Text *content, Error *error)
{
    Origin origin = {path};
    if (is_database(path))
        return fail_at(error, origin, "is a database, and will not be written over");
    FILE *file = fopen(path, "wb");
    if (!file)
        return fail_at(error, origin, "%s", strerror(errno));
    bool written = fwrite(text_string(content), 1, content->length, file) == content->length;
    return (fclose(file) == 0 && written) || fail_at(error, origin, "%s", strerror(errno));
}
