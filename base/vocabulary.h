/* The names of the metrics in an observation, and which of them something reads.
 *
 * An observation is an array of doubles in this order. In the simulator the vocabulary is closed:
 * it lists what the environment reports. Outside, it is open and grows by what the engine asks. */
#pragma once

#include <stdbool.h>

enum { VOCABULARY_MOST_METRICS = 256 };

typedef struct {
    const char *names[VOCABULARY_MOST_METRICS]; /* not owned */
    bool used[VOCABULARY_MOST_METRICS];
    int count;
    bool open;
} Vocabulary;

/* The metric's position, or -1. */
int vocabulary_find(const Vocabulary *vocabulary, const char *name);

/* The same, marking it as used. An open vocabulary with room adds a new name. */
int vocabulary_use(Vocabulary *vocabulary, const char *name);

void vocabulary_use_all(Vocabulary *vocabulary);
