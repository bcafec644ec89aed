/* The limits that users can meet, each from the constant that enforces it. The range of a single
 * key is in its Setting instead. There are several lists because the private headers of different
 * parts cannot be included together. */
#pragma once

typedef struct {
    const char *what; /* NULL ends a list */
    double most;
    const char *unit;   /* or NULL. "bytes" become KiB, MiB or GiB */
    const char *remark; /* whole sentences, or NULL */
} Limit;

extern const Limit load_limits[], engine_limits[], yarn_limits[];
