/* A training file that is being appended to, from which an engine can be rebuilt exactly.
 *
 * The file stays one of Tiramola's, with a line for each experience. What that format has no place
 * for goes in a note, under the key "tirasim" at the end of the line's first observation: a list of
 * the messages since the previous experience, and last this one's own, without its measurements.
 * Messages that no experience has followed yet wait in FILE.pending. */
#pragma once

#include "models/library/decider.h"

typedef struct Journal Journal;

/* Creates the file if need be, and locks it. Changes nothing in it. */
Journal *journal_open(const char *path, const Warnings *warnings, Error *error);
void journal_close(Journal *journal);

/* Makes a decider that has been through everything in the journal. An empty `setup` is filled with
 * the last one recorded. */
Decider *journal_replay(Journal *journal, const ModelSource *model, Text *setup, Error *error);

/* Writes a message ahead of the engine's taking it. If it succeeds, follow it with one of the two
 * below. */
bool journal_write(Journal *journal, const Message *message, Error *error);
void journal_commit(Journal *journal, const Message *message);
void journal_take_back(Journal *journal, const Message *message);
