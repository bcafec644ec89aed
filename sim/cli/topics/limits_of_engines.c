#include "base/scanner.h"
#include "models/baselines/common/baseline.h"
#include "models/external/child.h"
#include "models/include/tirasim/models.h"
#include "models/planner/experience.h"
#include "models/planner/forecast.h"
#include "models/planner/search.h"
#include "models/tiramola/engines/outline.h"
#include "models/tiramola/settings.h"
#include "models/tiramola/split/sample.h"
#include "models/tiramola/values/mdp_model.h"
#include "sim/cli/topics/limits.h"

const Limit engine_limits[] = {
    {"Actions of an engine, or legal actions in a reply", ENGINE_MOST_ACTIONS},
    {"Metrics that one engine reads", METRIC_LIST_MOST},
    {"Length of a metric's name in a line or a training file", SCANNER_MOST_WORD_BYTES - 1,
     "bytes"},
    {"States of a Tiramola engine at the start, over all of MDP-CD's sub-models", GRID_MOST_STATES},
    {"Those states times the actions", MOST_QVALUES},
    {"Sub-models of MDP-CD", MOST_SUB_MODELS},
    {"Observations that a Tiramola engine stores", MOST_ROWS},
    {"Size of a reward for a Tiramola engine", MOST_REWARD},
    {"Passes of one value iteration", MOST_PASSES, .remark = "It then stops."},
    {"Lines that `explain` prints of a tree or table", MOST_TEXT_LINES,
     .remark = "The rest are left out."},
    {"Boxes that `explain --dot` draws", MOST_DRAWN, .remark = "The rest are left out."},
    {"The `season` of `holt_winters`", MOST_SEASON_STEPS, "intervals"},
    {"VMs that `planner` adds or removes at once", SEARCH_LARGEST_CHANGE,
     .remark = "A larger change takes several decisions."},
    {"How far `planner` looks ahead", FORECAST_FURTHEST_STEP, "intervals"},
    {"Windows that `planner` remembers", MOST_EXPERIENCES,
     .remark = "It then thins the older ones, except those at rare utilisations."},
    {"The `season` of `planner`", (SEASONS_MOST_STEPS - 1.0) / SHORT_SEASONS_USED, "intervals",
     "A longer one is ignored."},
    {"The `long_season` of `planner`", (SEASONS_MOST_STEPS - 1.0) / LONG_SEASONS_USED, "intervals",
     "A longer one is ignored."},
    {"Size of a training file, once unpacked", INPUT_MOST_FILE_BYTES, "bytes",
     "That of `decide --train` may be larger, but cannot be compressed, and is held in memory "
     "while it is learnt."},
    {"Length of a line for `decide`", TIRASIM_MOST_LINE_BYTES, "bytes"},
    {"Length of a reply from an `external` program", CHILD_MOST_LINE_BYTES, "bytes"},
    {"Levels of nesting in a line, a reply or a JSON trace", SCANNER_MOST_DEPTH},
    {"Standard error of an `external` program in a failure's message", CHILD_TAIL_BYTES, "bytes",
     "The end is kept."},
    {0},
};
