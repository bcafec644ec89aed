#include "sim/report/save.h"

#include "base/arena.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

static bool opens_with(const char *text, const char *opening)
{
    return strncasecmp(text, opening, strlen(opening)) == 0;
}

/* Passes the declaration and the comments that come before the root element. */
static bool has_root(const char *xml, const char *root)
{
    while (xml && (starts_with(xml, "<?") || starts_with(xml, "<!")))
        xml = strchr(xml + 1, '<');
    return xml && opens_with(xml, root);
}

static bool is_of_kind(const char *opening, SaveKind kind)
{
    opening += utf8_mark_length(opening);
    opening += strspn(opening, " \t\r\n");
    switch (kind) {
    case SAVE_PAGE:
        return has_root(opening, "<html");
    case SAVE_FIGURE:
        return has_root(opening, "<svg") || starts_with(opening, "\x89PNG") ||
               starts_with(opening, "%PDF");
    case SAVE_SCRIPT:
        return starts_with(opening, "# A figure from Tirasim");
    case SAVE_JUNIT:
        return has_root(opening, "<testsuite");
    case SAVE_PROFILE:
        return starts_with(opening, "# Fitted by tirasim calibrate");
    case SAVE_TUNED:
        return starts_with(opening, "# Tuned by tirasim tune");
    default:
        return false;
    }
}

static bool holds_exactly(FILE *file, const Text *content)
{
    size_t same = 0;
    while (same < content->length && getc_unlocked(file) == (unsigned char)content->bytes[same])
        same++;
    return same == content->length && getc_unlocked(file) == EOF;
}

static bool may_replace(const char *path, SaveKind kind, const Text *content, Error *error)
{
    static const char *const objections[] = {
        [SAVE_PAGE] = "is not an HTML page",
        [SAVE_FIGURE] = "is not a figure",
        [SAVE_SCRIPT] = "is not a script from tirasim plot",
        [SAVE_JUNIT] = "is not a JUnit report",
        [SAVE_PROFILE] = "is not a profile from tirasim calibrate",
        [SAVE_TUNED] = "is not a study from tirasim tune",
        [SAVE_TRAINING] = "exists already with other contents",
        [SAVE_EXAMPLE] = "exists already with other contents",
        [SAVE_STUDY] = "exists already",
    };
    FILE *file = fopen(path, "r+be"); /* so that a read-only file is refused */
    if (!file)
        return fail_at(error, (Origin){path}, "%s", strerror(errno));
    char opening[1024] = {0};
    bool empty = fread(opening, 1, sizeof opening - 1, file) == 0 && !ferror(file);
    bool may = empty || is_of_kind(opening, kind) ||
               ((kind == SAVE_TRAINING || kind == SAVE_EXAMPLE) && fseek(file, 0, SEEK_SET) == 0 &&
                holds_exactly(file, content));
    fclose(file);
    return may || fail_at(error, (Origin){path},
                          "%s, and will not be written over; remove it, or choose another %s",
                          objections[kind], kind == SAVE_EXAMPLE ? "folder" : "name");
}

static bool write_all(int file, const Text *content)
{
    for (size_t done = 0; done < content->length;) {
        ssize_t length = write(file, content->bytes + done, content->length - done);
        if (length < 0)
            return false;
        done += (size_t)length;
    }
    return true;
}

static const char *beside(Arena *arena, const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    return arena_printf(arena, "%.*s%s", slash ? (int)(slash + 1 - path) : 0, path, name);
}

/* Unlike realpath(), it also finds a target that does not exist yet. */
static const char *follow_links(Arena *arena, const char *path)
{
    char target[PATH_MAX];
    for (ssize_t length; (length = readlink(path, target, sizeof target - 1)) > 0;) {
        target[length] = '\0';
        path = beside(arena, target[0] == '/' ? "" : path, target);
    }
    return path;
}

/* Only root may give a file away, so the group alone is kept, where we belong to it. */
static bool keep_permissions(int file, const struct stat *old)
{
    mode_t mode = old->st_mode & ACCESSPERMS;
    if (fchown(file, (uid_t)-1, old->st_gid) != 0)
        mode &= ~(mode_t)S_IRWXG;
    return fchmod(file, mode) == 0;
}

/* Writes a new file beside the target, and renames it. Returns 0, or the errno. */
static int replace(const char *path, const struct stat *old, const Text *content)
{
    Arena arena = {0};
    const char *target = follow_links(&arena, path), *part = NULL;
    int file = -1, attempt = 0;
    do {
        part = beside(&arena, target, arena_printf(&arena, ".tirasim-%d.part", attempt++));
        file = open(part, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, DEFFILEMODE);
    } while (file < 0 && errno == EEXIST);
    bool ok = file >= 0 && (!old || keep_permissions(file, old)) && write_all(file, content) &&
              fsync(file) == 0 && rename(part, target) == 0;
    int failure = ok ? 0 : errno;
    if (file >= 0) {
        close(file);
        if (!ok)
            unlink(part);
    }
    arena_free(&arena);
    return failure;
}

/* Our own output, by whatever name. It may be a file that the shell has opened. */
static FILE *standard_stream(const struct stat *target)
{
    FILE *streams[] = {stdout, stderr};
    for (size_t i = 0; i < 2; i++) {
        struct stat open;
        if (fstat(fileno(streams[i]), &open) == 0 && open.st_dev == target->st_dev &&
            open.st_ino == target->st_ino)
            return streams[i];
    }
    return NULL;
}

/* Returns 0, or the errno. */
static int append(const char *path, FILE *stream, const Text *content)
{
    fflush(stdout);
    int file = stream ? dup(fileno(stream)) : open(path, O_WRONLY | O_APPEND | O_CLOEXEC);
    int failure = file >= 0 && write_all(file, content) ? 0 : errno;
    if (file >= 0)
        close(file);
    return failure;
}

static bool cannot_write(const char *path, int failure, Error *error)
{
    return fail_at(error, (Origin){path}, "cannot write it: %s", strerror(failure));
}

bool save_file(const char *path, SaveKind kind, const Text *content, Error *error)
{
    struct stat old;
    int failure = 0;
    if (stat(path, &old) != 0)
        failure = errno == ENOENT ? replace(path, NULL, content) : errno;
    else if (!S_ISREG(old.st_mode) || standard_stream(&old) || starts_with(path, "/dev/fd/"))
        failure = append(path, standard_stream(&old), content);
    else if (may_replace(path, kind, content, error))
        failure = replace(path, &old, content);
    else
        return false;
    return !failure || cannot_write(path, failure, error);
}

static bool can_create(const char *path, Error *error)
{
    Arena arena = {0};
    int failure = access(beside(&arena, follow_links(&arena, path), "."), W_OK) ? errno : 0;
    arena_free(&arena);
    return !failure || cannot_write(path, failure, error);
}

bool save_check(const char *path, SaveKind kind, const Text *content, Error *error)
{
    struct stat old;
    if (stat(path, &old) != 0)
        return errno == ENOENT ? can_create(path, error) : cannot_write(path, errno, error);
    if (S_ISDIR(old.st_mode))
        return cannot_write(path, EISDIR, error);
    return !S_ISREG(old.st_mode) || standard_stream(&old) || starts_with(path, "/dev/fd/") ||
           may_replace(path, kind, content, error);
}
