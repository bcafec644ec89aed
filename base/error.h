/* How failures and warnings leave library code, which never prints or exits.
 *
 * A function that can fail returns false or NULL and describes the cause in an Error. */
#pragma once

#include <stdbool.h>

#define PRINTF_LIKE(format_index) __attribute__((format(printf, format_index, (format_index) + 1)))

/* A place in the user's input. `file` is NULL and `line` is 0 where they are unknown. */
typedef struct {
    const char *file;
    long line;
} Origin;

typedef struct {
    char message[1024];
} Error;

void error_set(Error *error, Origin origin, const char *format, ...) PRINTF_LIKE(3);

/* Describes the errno of a failure to open the user's file. */
void error_unopened(Error *error, const char *path);

/* Puts "CONTEXT: " before the message. */
void error_prefix(Error *error, const char *format, ...) PRINTF_LIKE(2);

/* For `return fail(...)`. Macros, so that the compiler and the analyser see the false. */
#define fail_at(error, origin, ...) (error_set(error, origin, __VA_ARGS__), false)
#define fail(error, ...) fail_at(error, (Origin){0}, __VA_ARGS__)

/* Where warnings go. A NULL Warnings discards them. */
typedef struct {
    void (*emit)(void *context, const char *message);
    void *context;
} Warnings;

void warn_at(const Warnings *warnings, Origin origin, const char *format, ...) PRINTF_LIKE(3);
