#include "sim/load/rules.h"

const Definition ycsb_rules[] = {
    {"Status lines",
     "The lines that `-s` prints are read in any version and locale, and so are those of YCSB-cpp. "
     "Each gives one interval, whose rate is the change in operations divided by the change in "
     "seconds. For Tiramola's fork of YCSB, the rate is the line's `lambda`."},
    {"go-ycsb's reports", "Each report gives one interval, whether it is plain, a table or JSON. "
                          "The banner of properties starts a new run."},
    {"Raw measurements", "Those of YCSB or go-ycsb are counted for each second, from the earliest "
                         "request. The file is read twice, so it cannot come through a pipe."},
    {"The final summary",
     "As text or JSON, it gives one interval for each run, at the run's mean throughput."},
    {"Which of them is used",
     "The load comes from the first of the four forms above that the log has. The rows of "
     "`measurementtype=timeseries` are latencies, and give no load."},
    {"Operations", "Failed operations count as load. Scans count as reads, and inserts and deletes "
                   "as writes. A read-modify-write is one operation, but both of its requests "
                   "count towards the share of reads."},
    {"Several runs", "Runs that follow one another in a file are laid end to end."},
    {"A short last interval",
     "A run's last interval is often a fraction of a second that YCSB rounds. It is replayed but "
     "does not count as the peak, so after rescaling it can briefly exceed `peak`. The same holds "
     "for a run of one interval under 5 s beside a longer run."},
    {"Clients with a log each",
     "Their loads add up, as in `trace: [a.log, b.log]`. Files with dates are placed by their "
     "first dates, and files without start with the earliest. If the clients' clocks or time zones "
     "differ, give their starts, as in `offsets: [0s, 5s]`."},
    {"Clients that share a log",
     "Runs whose lines alternate are clients, and their loads add up. Each `0 sec: 0 operations` "
     "opens a run. A later line continues the run that has the same label and, if the line has a "
     "date, the same start to within 2 s. If several runs fit, it continues the one whose count of "
     "operations agrees with the line's rate."},
    {"What a log measures",
     "YCSB is a closed loop, so a log shows what the tested database achieved, which is a lower "
     "bound on the demand. A dip followed by a burst may be a stall of that database. Without a "
     "`-target`, the log shows the database's capacity."},
    {0},
};
