#include "base/error.h"

#include "base/text.h"

#include <errno.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

static Text located(Origin origin, const char *format, va_list arguments)
{
    Text text = {0};
    if (origin.file && origin.line > 0)
        text_printf(&text, "%s:%ld: ", origin.file, origin.line);
    else if (origin.file)
        text_printf(&text, "%s: ", origin.file);
    text_vprintf(&text, format, arguments);
    return text;
}

/* Takes the text, cutting it between characters if it is too long. */
static void store(Error *error, Text text)
{
    const char *message = text_string(&text);
    int length = (int)utf8_prefix(message, sizeof error->message - 1);
    snprintf(error->message, sizeof error->message, "%.*s", length, message);
    text_free(&text);
}

void error_set(Error *error, Origin origin, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    store(error, located(origin, format, arguments));
    va_end(arguments);
}

void error_unopened(Error *error, const char *path)
{
    bool from_windows = errno == ENOENT && strchr(path, '\\');
    error_set(error, (Origin){path, 0}, "%s%s", strerror(errno),
              from_windows ? "; write / between folders, not \\" : "");
}

void error_prefix(Error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    Text text = located((Origin){0}, format, arguments);
    va_end(arguments);
    text_printf(&text, ": %s", error->message);
    store(error, text);
}

void warn_at(const Warnings *warnings, Origin origin, const char *format, ...)
{
    if (!warnings)
        return;
    va_list arguments;
    va_start(arguments, format);
    Text text = located(origin, format, arguments);
    va_end(arguments);
    warnings->emit(warnings->context, text_string(&text));
    text_free(&text);
}
