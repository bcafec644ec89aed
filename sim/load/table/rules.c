#include "sim/load/rules.h"

const Definition table_rules[] = {
    {"Separators", "Cells may be separated by commas, semicolons, tabs, vertical bars or blanks, "
                   "and may be quoted as in CSV."},
    {"Text",
     "The file is UTF-8, with or without a byte-order mark, and with any kind of line end."},
    {"What is skipped",
     "Titles, empty rows, `#` comments, ruled lines, repeated headings, totals, and the row "
     "numbers of R and pandas are skipped. A row of units is read as part of the headings."},
    {"Numbers", "`1234.5`, `1234,5`, `1,234.5`, `1.234,5`, `1 234,5` and `1.2e3` are all read. If "
                "every number is like `1,234`, `decimal` must say which mark is the decimal one."},
    {"Rows like `412,75`",
     "In a file without headings, such a row is two numbers if the first column holds Unix times, "
     "or if it is in order and three in four of its spacings are equal. Otherwise give `decimal: "
     "comma` for one number, or `decimal: point` for two."},
    {"Grafana's formatted values",
     "A number may have a scale (`K`, `M`, `Mil`, `B` or `Bil`) and a unit, as in `13.0 K` and "
     "`1.24K req/s`. The units `req`, `ops`, `c`, `rd`, `wr` and `io`, followed by `/s` or `/m`, "
     "make the column a rate of load whatever its heading. A column in any other unit, such as "
     "`ms`, `%` or `MB/s`, is not a load."},
    {"Times as numbers",
     "They are seconds, unless the heading (`time_ms`, `minute`) or the cell (`90s`, `5 min`) "
     "gives a unit. Unix times are read in any unit from seconds to nanoseconds. A spreadsheet's "
     "days, such as 46082.25, need `step` unless the heading says `date`. So do the numbers 1, 2, "
     "3, unless the heading says that they are times."},
    {"Dates", "These forms are read: `2024-01-31T12:00:00+01:00`, `31/01/2024 12:00`, `1/31/24 "
              "1:00 PM`, `31.01.2024`, `31 Jan 2024`, `Wed Jan 31 12:00:00 CET 2024`, "
              "`20240131T120000Z`, and `20240131`, which the hour, minute and second may follow. "
              "So are times of day alone, and a column of dates beside one of times or hours. For "
              "any other form, `time_column: none` and `step` take the rows as they come."},
    {"Time zones",
     "Dates without a zone are taken as they stand. If rows under an hour apart are in order "
     "except that one hour comes twice, the clocks went back, and the later rows are moved an hour "
     "on with a warning. The hour that is missing in spring stays a gap."},
    {"Order", "Rows may come in any order. Rows with the same time need `duplicates`."},
    {"When a row starts",
     "Each row starts at its time, and the last one lasts one step. But if evenly spaced rows end "
     "with one that comes after less than half a step, they are taken for a benchmark's reports, "
     "and each row ends at its time. The short last row is then replayed, but does not count as "
     "the peak."},
    {"Headings of load",
     "Headings such as `ops_per_s`, `requests/min`, `qps`, `rate` and `throughput` are rates. "
     "Those such as `count`, `requests` and `hits` are counts for each row. Scales, as in `kops/s` "
     "and `requests (millions)`, are multiplied out. A heading such as `value` needs `unit`, "
     "unless `peak` is given, in which case it is a rate."},
    {"Several columns of load",
     "An offered load (`Lambda`, `incoming_load`, `demand`) is preferred to a throughput, so "
     "Tiramola's measurement files replay as they are."},
    {"Headings that count machines",
     "A heading may count pods, replicas, instances, containers, servers, workers, hosts, machines "
     "or users, and name neither requests nor a rate. That column is the load only if `column` "
     "names it."},
    {"Headings that count users", "With `unit: users`, the load is the column that is headed as "
                                  "users, clients, threads or concurrency."},
    {"Gaps", "A gap is a missing value, such as an empty cell, `NaN` or `n/a`, or two rows more "
             "than one and a half steps apart. In a gap, counts have no load, while rates and "
             "numbers of users keep their last value. A warning sums up the gaps. Any other cell "
             "that is not a number is an error."},
    {0},
};

const Definition running_total_rules[] = {
    {"The load",
     "The load between two readings is the increase, spread evenly. So the load starts at the "
     "first reading and ends at the last, and a missing reading makes a longer interval."},
    {"Resets",
     "A fall means that the counter was reset, and the new reading is taken as the increase."},
    {"A short last interval", "A last interval that is shorter than the one before it is replayed, "
                              "but does not count as the peak."},
    {"Without `unit`",
     "A column looks like a running total if it has at least 10 readings, rises at a third of its "
     "steps or more, and falls at no more than one step in ten, each time to under half. It is "
     "then read as one if its heading has `total` or `cumulative`, and as a rising rate if its "
     "heading states a rate. Under any other heading it needs `unit`, even with `peak`. So does a "
     "total that rises ten times or more and hardly falls, but mostly stands still."},
    {0},
};

const Definition series_rules[] = {
    {"Choosing", "`series: web-2` chooses every series with that name or label, and `series: sum` "
                 "chooses all. Without `series`, a file with several is refused and their names "
                 "are listed, since one of them may be errors or a total."},
    {"Adding",
     "Each chosen series is read on its own, with its own step, gaps and resets, and then they are "
     "added. A series has no load before its first value or after its last."},
    {"Series in rows",
     "A column of text splits the rows into series if its labels overlap in time and its heading "
     "has the word series, metric, name, label, instance, host, pod, service or endpoint. Labels "
     "that take turns, each for a stretch of rows, only name the phases of one series. With "
     "`duplicates` and no `series`, labels are ignored."},
    {"Series in columns", "`series: sum` adds every column of numbers except the time."},
    {0},
};
