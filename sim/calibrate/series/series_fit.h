/* Fits the constants of the cluster model to recorded runs, by replaying them again and again. */
#pragma once

#include "sim/calibrate/series/spans.h"

typedef struct {
    const Node *block;   /* the keys that were given, and those that were fitted */
    const char *guessed; /* those of them that the runs do not identify, with commas; or "" */
} SeriesFit;

/* `block` holds keys of a cluster, which the fit leaves alone. If they are faulty, so is the
 * result, which lives in the reader's arena and is the same on any number of threads. */
SeriesFit series_fit(const Recording *recording, const Node *block, int threads, Reader *reader);
