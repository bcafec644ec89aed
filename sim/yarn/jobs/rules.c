#include "sim/yarn/rules.h"

const Definition training_rules[] = {
    {"Starting", "The master asks for all parameter servers, then the workers, then the chief, and "
                 "then the evaluator. Each stage begins at its first look after the one before is "
                 "complete. An `MPI` job takes at most one container on a node."},
    {"Chief and evaluator",
     "In TensorFlow the first of several workers is the chief, and `evaluator: {}` makes the last "
     "an evaluator. Unlike XLearning 1.4, the model asks for both at their stated sizes."},
    {"Losing a container",
     "The attempt fails if the job has a parameter server or a `distribution_strategy`, or if its "
     "type is `DISTXGBOOST`, `DISTLIGHTGBM`, `XFLOW` or `MPI`. Any other attempt fails once "
     "`max_failure_rate` of its workers are lost. Losing the evaluator does no harm."},
    {"Noticing the loss",
     "A container that crashes says so at once. One that is preempted or loses its node is missed "
     "only after `detection_delay`, and the others stay allocated until then."},
    {"Losing the master",
     "YARN starts another attempt. Only a crash counts against its limit on attempts."},
    {"Retrying",
     "A failed attempt is repeated if its number is below both `max_attempts` and YARN's limit. An "
     "attempt that lost its master is numbered too. With `max_attempts` above 1, each further "
     "attempt adds `autoscale` of the original memory, up to the maximum allocation. Workers of "
     "4096 MiB thus become 6144 and then 8192."},
    {0},
};

const Definition outcome_rules[] = {
    {"succeeded", "It ran to its end."},
    {"failed", "It timed out, made an invalid request, or used up its attempts."},
    {"rejected", "It was refused at submission."},
    {"running", "It had started, and the end of the run cut it short."},
    {"waiting", "It had not yet started when the run ended."},
    {"blocked",
     "It cannot go on as the cluster stands. Preemption can also go round in circles, freeing room "
     "that the starved queue cannot use. A run without a set end therefore stops once no job or "
     "task has ended for four times the longest duration plus an hour."},
    {0},
};

const Definition sls_keys[] = {
    {"am.type", "What the job asks for once its master runs. `mapreduce`, the default, asks for "
                "all maps, and for all reduces when the last map has ended. `dag` asks for each "
                "task after its `container.request.delay`. `stream` asks for all tasks, and for "
                "each again when it ends, for `job.end.ms` less `job.start.ms`."},
    {"job.start.ms", "When the job is submitted."},
    {"job.id", "Its name. By default it is its place in the trace."},
    {"job.queue.name, job.user", "Its queue and its user. Both are `default` by default."},
    {"job.count", "How many such jobs there are."},
    {"job.label.expression", "The label of the nodes that it runs on."},
    {"am.memory-mb, am.vcores", "The size of its master."},
    {"job.tasks", "Its tasks. Each has the keys below, and a `count`."},
    {"container.duration.ms",
     "How long a task runs. Without it or `duration.ms`, that is `container.end.ms` less "
     "`container.start.ms`, which do not say when it starts."},
    {"container.memory-mb, container.vcores", "The size of a task."},
    {"container.type", "`map`, which is the default, or `reduce`."},
    {"container.priority",
     "In a `dag` or `stream` job, the lowest number goes first. By default it is 20."},
    {"container.host", "It only adds a node, and does not steer placement."},
    {"num.nodes", "This stands in an object of its own. If the study gives no nodes, the cluster "
                  "has so many, and one more for each distinct `container.host`."},
    {0},
};

const Definition sls_properties[] = {
    {"nm.memory.mb", "The memory of a node that gives none. The default is `10240`."},
    {"nm.vcores", "Its vcores. The default is `10`."},
    {"container.memory.mb", "The memory of a task that gives none. The default is `1024`."},
    {"container.vcores", "Its vcores. The default is `1`."},
    {"am.container.memory", "The memory of a master that gives none. The default is `1024`."},
    {"am.container.vcores", "Its vcores. The default is `1`."},
    {0},
};
