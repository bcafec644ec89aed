/* A run that has ended, as one block of bytes. This is how it travels to the database, whether
 * from another thread or from another machine running the same build. */
#pragma once

#include "sim/run/run.h"

enum { PLATFORM_NAME_BYTES = 24 };

/* What the last bits of a result can depend on, beyond the build. */
typedef struct {
    char libm[PLATFORM_NAME_BYTES], cpu[PLATFORM_NAME_BYTES];
} Platform;

typedef struct {
    uint32_t plan; /* its place among the study's plans */
    int replication;
    bool record; /* whether its steps are wanted */
} RunLabel;

typedef struct {
    RunLabel label;
    Platform platform;
    bool failed;
    uint64_t fingerprint;
} ParcelHead;

typedef Text Parcel;

Parcel parcel_of_outcome(RunLabel label, const Platform *platform, const Outcome *outcome);
Parcel parcel_of_failure(RunLabel label, const Platform *platform, const char *message);

const ParcelHead *parcel_head(const Parcel *parcel);
const char *parcel_message(const Parcel *parcel); /* of a failure */
const double *parcel_scores(const Parcel *parcel);

/* Reads the records: for each RecordKind in turn, the counts of rows and of columns, and then the
 * cells. */
typedef struct {
    const char *next;
} ParcelCursor;

ParcelCursor parcel_records(const Parcel *parcel);
size_t parcel_next_count(ParcelCursor *cursor);
Cell parcel_next_cell(ParcelCursor *cursor); /* its text lies in the parcel */
