/* What the two kinds of SLS file share: JSON objects one after another. */
#pragma once

#include "sim/yarn/json.h"
#include "sim/yarn/words.h"

/* Reading goes on after a bad value; the first error is kept. */
typedef struct {
    Arena *arena;
    Error *error;
    Origin origin; /* of the object in hand */
    bool failed;
    Names remarked; /* each warning is given once */
    ARRAY(char *) warnings;
} SlsFile;

typedef struct {
    const char *name;
    size_t size; /* of the state, which starts zeroed */
    void (*add)(SlsFile *file, const json_t *object, void *state);
    void (*finish)(SlsFile *file, void *state); /* called whether or not it has failed */
} SlsFormat;

/* The state after all the objects of the file that `node` names. It is built once. */
const void *sls_file_read(Reader *reader, const Node *node, const SlsFormat *format);

void sls_refuse(SlsFile *file, const char *format, ...) PRINTF_LIKE(2);
void sls_warn(SlsFile *file, const char *message);

/* A whole number, bare or quoted. */
int64_t sls_integer(SlsFile *file, const json_t *object, const char *key, int64_t fallback,
                    double least, double most);

/* A copy in the arena. */
const char *sls_text(SlsFile *file, const json_t *object, const char *key, const char *fallback);
