/* A file of lines that only grows at its end, and that a crash may have left with a torn one. */
#pragma once

#include "base/scanner.h"

#include <sys/types.h>
#include <time.h>

typedef struct {
    char *path;     /* owned */
    int descriptor; /* -1 while there is no file */
    off_t size;     /* of what counts; the rest is cut off by the next append */
    bool overlong;  /* there is such a rest */
    time_t synced;
} LogFile;

/* Without `create`, a missing file reads as empty and is made by the first append. */
bool log_file_open(LogFile *file, const char *path, bool create, Error *error);
void log_file_close(LogFile *file);

/* Reads all of the file, and makes all of it count. */
bool log_file_read(LogFile *file, Text *content, Error *error);

/* Appends whole or not at all. The bytes outlast the process at once. They are forced to the disk
 * too, unless that was done within this second. */
bool log_file_append(LogFile *file, Span bytes, Error *error);

/* Lets only the first `size` bytes count, and leaves the file as it is for now. */
void log_file_keep(LogFile *file, off_t size);

/* The same, cutting the file at once if that can be done. */
void log_file_cut(LogFile *file, off_t size);
