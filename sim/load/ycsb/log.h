/* Whatever YCSB and go-ycsb print, among any other text. */
#pragma once

#include "sim/load/lines.h"
#include "sim/load/recording.h"

/* Whether the start of a file shows it to be such a log. */
bool log_recognises(const char *head);

/* Uses the first of these that the log has: status lines, go-ycsb's reports, raw measurements, the
 * summary. Leaves the recording empty if it has none. */
bool log_read(Lines *lines, const Warnings *warnings, Recording *recording, Error *error);
