/* What the two kinds of SLS file share: JSON objects one after another. */
#pragma once

#include "base/scanner.h"
#include "sim/yarn/words.h"

enum { SLS_MOST_SHAPES = 1000 }; /* pairs of a size and a priority in a job */

/* A trace may hold millions of values, so they are not built into trees: each is noted where it
 * lies in the text, and is followed by those that it holds. */
typedef struct {
    Span json;
    size_t extent;     /* how many values it is, with all that it holds */
    size_t key_length; /* 0 outside an object */
    char key[32];      /* not terminated, and cut short if it is longer than any that SLS knows */
} SlsValue;

/* Over what an array or an object holds. */
#define EACH_VALUE(inner, outer)                                                                   \
    for (const SlsValue *(inner) = (outer) + 1; (inner) < (outer) + (outer)->extent;               \
         (inner) += (inner)->extent)

/* Reading goes on after a bad value; the first error is kept. */
typedef struct {
    Arena *arena;
    Error *error;
    Origin origin; /* of the object in hand */
    bool failed;
    Names warned; /* each warning is given once */
    ARRAY(char *) warnings;
    ARRAY(SlsValue) values; /* of the object in hand */
    Text string;
} SlsFile;

typedef struct {
    const char *name;
    size_t size; /* of the state, which starts zeroed */
    void (*add)(SlsFile *file, const SlsValue *object, void *state);
    void (*finish)(SlsFile *file, void *state); /* called whether or not it has failed */
} SlsFormat;

/* The state after all the objects of the file that `node` names. It is built once. */
const void *sls_file_read(Reader *reader, const Node *node, const SlsFormat *format);

#define sls_refuse(file, ...)                                                                      \
    ((file)->failed = (file)->failed || !fail_at((file)->error, (file)->origin, __VA_ARGS__))

void sls_warn(SlsFile *file, const char *message);

/* NULL if the key is absent or null. */
const SlsValue *sls_member(const SlsValue *object, const char *key);

/* Whether there is a value, and it starts with this bracket or quote. */
static inline bool sls_is(const SlsValue *value, char opening)
{
    return value && value->json.bytes[0] == opening;
}

/* NULL if the value is no string. It lasts until the next is asked for. */
const char *sls_string(SlsFile *file, const SlsValue *value);

/* A whole number, bare or quoted. */
int64_t sls_integer(SlsFile *file, const SlsValue *object, const char *key, int64_t fallback,
                    double least, double most);

/* A copy in the arena. */
const char *sls_text(SlsFile *file, const SlsValue *object, const char *key, const char *fallback);
