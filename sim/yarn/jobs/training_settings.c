/* An entry of `yarn.jobs`. The defaults are XLearning 1.4's. */
#include "sim/yarn/jobs/spec.h"
#include "sim/yarn/words.h"

#include <ctype.h>

#define ROLE(field) offsetof(RoleSpec, field)
#define JOB(field) offsetof(TrainingSpec, field)

static const Setting container_settings[] = {
    {"memory_mb", &setting_integer, ROLE(memory_mb), "1024", BETWEEN(1, MOST_NODE_AMOUNT),
     .unit = "MiB", .meaning = "The memory of each container, before YARN rounds it up."},
    {"vcores", &setting_integer, ROLE(vcores), "1", BETWEEN(1, MOST_NODE_AMOUNT),
     .meaning = "Its cores."},
    {"label", &setting_text, ROLE(label),
     .meaning = "The label of the nodes that it runs on, in place of the queue's default."},
    {"crash_after", &setting_distribution, ROLE(crash_after),
     .meaning = "How long each container runs before it crashes. By default it never does."},
    {0},
};

static const Setting worker_settings[] = {
    {"count", &setting_integer, ROLE(count), "1", BETWEEN(1, MOST_CONTAINERS_OF_A_KIND),
     .meaning = "The workers, chief and evaluator included."},
    {"max_count", &setting_integer, ROLE(most_count), BETWEEN(1, MOST_CONTAINERS_OF_A_KIND),
     .meaning = "Draws each job's number of workers evenly from `count` to this."},
    {"", &setting_inline, .members = container_settings},
    {"autoscale", &setting_number, ROLE(growth), "0.5", BETWEEN(0, 100),
     .meaning = "The share of its memory that each retry adds."},
    {0},
};

static const Setting ps_settings[] = {
    {"count", &setting_integer, ROLE(count), "0", BETWEEN(0, MOST_CONTAINERS_OF_A_KIND),
     .meaning = "The parameter servers."},
    {"", &setting_inline, .members = container_settings},
    {"autoscale", &setting_number, ROLE(growth), "0.2", BETWEEN(0, 100),
     .meaning = "The share of its memory that each retry adds."},
    {0},
};

/* The chief and the evaluator. */
static const Setting special_worker_settings[] = {
    {"count", &setting_integer, ROLE(count), "1", BETWEEN(0, 1),
     .meaning = "0 leaves the role out. It is one of the workers, not a container more."},
    {"memory_mb", &setting_integer, ROLE(memory_mb), BETWEEN(1, MOST_NODE_AMOUNT), .unit = "MiB",
     .meaning = "Its memory, if that is not the workers'."},
    {"vcores", &setting_integer, ROLE(vcores), BETWEEN(1, MOST_NODE_AMOUNT),
     .meaning = "Its cores, if they are not the workers'."},
    {0},
};

static const Setting arrival_settings[] = {
    {"gap", &setting_distribution, offsetof(Arrivals, gap),
     .meaning = "The time from each job to the next; exponential for Poisson arrivals. By default "
                "they all come at once."},
    {"count", &setting_integer, offsetof(Arrivals, count), BETWEEN(1, MOST_JOBS),
     .meaning = "How many jobs there are at most."},
    {"until", &setting_moment, offsetof(Arrivals, until),
     .meaning = "None comes at this time or later. With neither this nor `count`, they come until "
                "the run ends."},
    {0},
};

static const Setting job_settings[] = {
    {"name", &setting_text, JOB(job.name),
     .meaning = "Its name in the view `jobs`. By default its place in the list."},
    {"type", &setting_text, JOB(job.type), "XLEARNING",
     .meaning = "TENSORFLOW, MXNET, LIGHTLDA, XFLOW, DISTXGBOOST, DISTLIGHTGBM, MPI, or any other "
                "word for independent workers."},
    {"queue", &setting_text, JOB(job.queue),
     .meaning = "A leaf queue. By default the one named after the user, or else `default`."},
    {"user", &setting_text, JOB(job.user), "default", .meaning = "Who submits it."},
    {"submit", &setting_moment, JOB(job.submit), "0",
     .meaning = "When it is submitted, or the first of its series."},
    {"arrivals", &setting_group, JOB(job.arrivals), .members = arrival_settings,
     .meaning = "Makes this entry a series of jobs."},
    {"duration", &setting_distribution, JOB(duration), .required = true,
     .meaning = "How long it trains, once its gang is complete."},
    {"priority", &setting_integer, JOB(job.priority), "3", BETWEEN(0, 5),
     .meaning = "The higher goes first, up to yarn.cluster.max-application-priority, which is 0."},
    {"am", &setting_group, JOB(job.master), .members = container_settings,
     .meaning = "The application master."},
    {"worker", &setting_group, JOB(roles[ROLE_WORKER]), .members = worker_settings,
     .meaning = "The workers."},
    {"ps", &setting_group, JOB(roles[ROLE_PS]), .members = ps_settings,
     .meaning = "The parameter servers, for TENSORFLOW, MXNET, LIGHTLDA and XFLOW."},
    {"chief", &setting_group, JOB(roles[ROLE_CHIEF]), .members = special_worker_settings,
     .meaning = "The first of several TensorFlow workers."},
    {"evaluator", &setting_group, JOB(roles[ROLE_EVALUATOR]), .members = special_worker_settings,
     .meaning = "Makes the last of a distributed TensorFlow job's workers an evaluator, which it "
                "can do without."},
    {"distribution_strategy", &setting_boolean, JOB(distribution_strategy), "false",
     .meaning = "Whether TensorFlow's workers depend on one another even without a ps."},
    {"max_attempts", &setting_integer, JOB(most_attempts), "1", BETWEEN(1, 1000000),
     .meaning = "How often it may fail, up to yarn.resourcemanager.am.max-attempts, which is 2."},
    {"max_failure_rate", &setting_number, JOB(tolerated_failures), "0.5", BETWEEN(0, 1),
     .meaning = "An attempt of independent workers fails once it has lost this share of them."},
    {"detection_delay", &setting_duration, JOB(detection_delay), "5m",
     .meaning = "How long the master takes to notice that YARN has taken a container away."},
    {"allocate_interval", &setting_duration, JOB(look_interval), "1s",
     .meaning = "How often the master looks whether a stage of its gang is complete."},
    {"node_limit", &setting_integer, JOB(most_containers), "200", AT_LEAST(1),
     .meaning = "For the types that allow a ps, the most workers and ps that are accepted."},
    {"subcluster", &setting_text, JOB(job.subcluster),
     .meaning = "In a federation, the sub-cluster of the node that its master asks for."},
    {0},
};

static void apply_type(Arena *arena, TrainingSpec *spec)
{
    static const char *const with_ps[] = {"TENSORFLOW", "MXNET", "LIGHTLDA", "XFLOW", NULL};
    static const char *const dependent[] = {"DISTXGBOOST", "DISTLIGHTGBM", "XFLOW", "MPI", NULL};
    char *type = arena_string(arena, spec->job.type, strlen(spec->job.type));
    for (char *letter = type; *letter; letter++)
        *letter = (char)toupper((unsigned char)*letter);
    spec->job.type = type;
    spec->job.one_per_node = same_text(type, "MPI");
    spec->tensorflow = same_text(type, "TENSORFLOW");
    spec->allows_ps = word_position(with_ps, type) >= 0;
    spec->workers_depend = word_position(dependent, type) >= 0;
}

/* The chief and the evaluator are workers but for their size, which does not grow. `node` is NULL
 * if the job does not mention the role. */
static void derive_from_worker(Reader *reader, const Node *node, TrainingSpec *spec, Role which)
{
    const RoleSpec *worker = &spec->roles[ROLE_WORKER], own = spec->roles[which];
    RoleSpec *role = &spec->roles[which];
    *role = *worker;
    role->growth = 0;
    role->count = node ? own.count : 0;
    if (own.memory_mb != INT_UNSET)
        role->memory_mb = own.memory_mb;
    if (own.vcores != INT_UNSET)
        role->vcores = own.vcores;
    bool possible =
        spec->tensorflow && most_of(worker->count, worker->most_count) > 1 &&
        (which == ROLE_CHIEF || spec->roles[ROLE_PS].count || spec->distribution_strategy);
    if (role->count && !possible) {
        warn_at(reader->warnings, node->origin,
                "ignored, as only a TENSORFLOW job of several workers%s",
                which == ROLE_CHIEF ? " has a chief"
                                    : ", with a ps or a distribution_strategy, has an evaluator");
        role->count = 0;
    }
}

static bool read_job(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    TrainingSpec *spec = field;
    *spec = (TrainingSpec){{&training_kind}, node->origin};
    if (!settings_read(reader, job_settings, node, spec))
        return false;
    apply_type(reader->arena, spec);
    RoleSpec *roles = spec->roles, *worker = &roles[ROLE_WORKER];
    if (worker->most_count != INT_UNSET && worker->most_count < worker->count)
        return reader_fail(reader, node_get(node, "worker"), "max_count is below count");
    if (roles[ROLE_PS].count && !spec->allows_ps) {
        warn_at(reader->warnings, node_get(node, "ps")->origin,
                "a job of type %s has no ps, so ps.count is taken as 0", spec->job.type);
        roles[ROLE_PS].count = 0;
    }
    derive_from_worker(reader, node_get(node, "chief"), spec, ROLE_CHIEF);
    derive_from_worker(reader, node_get(node, "evaluator"), spec, ROLE_EVALUATOR);
    Arrivals *arrivals = &spec->job.arrivals;
    if (!node_get(node, "arrivals"))
        arrivals->count = 1;
    return arrivals->count != INT_UNSET || arrivals->gap.mean_s > 0 ||
           reader_fail(reader, node_get(node, "arrivals"), "arrivals need a count or a gap");
}

const SettingType setting_training_job = {"job", sizeof(TrainingSpec), read_job, KEYED_BY_READ,
                                          .members = job_settings};
