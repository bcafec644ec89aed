/* A cluster profile fitted to recorded runs, and how well it replays them. */
#pragma once

#include "base/table.h"
#include "sim/calibrate/series/series_fit.h"

/* In one replay that simulates each of them. A fit takes some hundreds of replays. */
#define MOST_REPLAYED_REQUESTS 5e7

/* Everything in it lives in the reader's arena. */
typedef struct {
    const Recording *recording;
    SeriesFit fit;
    bool lacks_delays;
    Replayed *replayed; /* by window */
} SeriesCalibration;

/* `given` holds keys of a cluster block, which the fit leaves alone, and may be NULL. */
bool calibrate_series(const Recording *recording, const Node *given, int threads, Reader *reader,
                      SeriesCalibration *calibration);

/* Fills an empty table with the errors, on the rows fitted and on any that were held out. */
void series_calibration_errors(const SeriesCalibration *calibration, Table *table);

/* YAML for `cluster.profile`. */
void series_calibration_write_profile(const SeriesCalibration *calibration, Text *yaml);
