#include "models/library/log_file.h"

#include "base/memory.h"

#include <errno.h>
#include <fcntl.h>
#include <sys/stat.h>
#include <unistd.h>

static bool refuse(const LogFile *file, const char *verb, Error *error)
{
    return fail_at(error, (Origin){file->path}, "cannot %s: %s", verb, strerror(errno));
}

static bool open_descriptor(LogFile *file, bool create, Error *error)
{
    file->descriptor =
        open(file->path, O_RDWR | O_APPEND | O_CLOEXEC | (create ? O_CREAT : 0), 0666);
    return file->descriptor >= 0 || (!create && errno == ENOENT) ||
           refuse(file, "open it for appending", error);
}

bool log_file_open(LogFile *file, const char *path, bool create, Error *error)
{
    *file = (LogFile){.path = duplicate(path, strlen(path) + 1)};
    return open_descriptor(file, create, error);
}

void log_file_close(LogFile *file)
{
    if (file->descriptor >= 0) {
        if (file->synced)
            fdatasync(file->descriptor);
        close(file->descriptor);
    }
    free(file->path);
}

bool log_file_read(LogFile *file, Text *content, Error *error)
{
    struct stat status = {0};
    if (file->descriptor < 0)
        return true;
    if (fstat(file->descriptor, &status) != 0 || !S_ISREG(status.st_mode))
        return fail_at(error, (Origin){file->path}, "not a plain file");
    char chunk[1 << 14];
    ssize_t length = 0;
    while ((length = pread(file->descriptor, chunk, sizeof chunk, (off_t)content->length)) > 0)
        text_append(content, chunk, (size_t)length);
    file->size = (off_t)content->length;
    file->overlong = false;
    return length == 0 || refuse(file, "read it", error);
}

void log_file_keep(LogFile *file, off_t size)
{
    file->overlong = file->overlong || size < file->size;
    file->size = size;
}

void log_file_cut(LogFile *file, off_t size)
{
    log_file_keep(file, size);
    file->overlong = file->overlong && ftruncate(file->descriptor, size) != 0;
}

static bool write_all(LogFile *file, Span bytes)
{
    while (bytes.length > 0) {
        ssize_t length = write(file->descriptor, bytes.bytes, bytes.length);
        if (length < 0)
            return false;
        file->size += length;
        bytes = (Span){bytes.bytes + length, bytes.length - (size_t)length};
    }
    time_t now = time(NULL);
    if (now != file->synced && fdatasync(file->descriptor) != 0)
        return false;
    file->synced = now;
    return true;
}

bool log_file_append(LogFile *file, Span bytes, Error *error)
{
    if (file->descriptor < 0 && !open_descriptor(file, true, error))
        return false;
    off_t size = file->size;
    log_file_cut(file, size);
    if (!file->overlong && write_all(file, bytes))
        return true;
    refuse(file, "append to it", error);
    log_file_cut(file, size);
    return false;
}
