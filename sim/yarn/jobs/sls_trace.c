/* Job traces in the format of Hadoop's Scheduler Load Simulator. */
#include "sim/yarn/jobs/sls_file.h"
#include "sim/yarn/jobs/spec.h"

enum { MAP_PRIORITY = 20, REDUCE_PRIORITY = 10, MOST_PRIORITY = 30000 };

#define MOST_MILLISECONDS (to_seconds(TIME_LIMIT) * 1000)
#define MOST_STAMP 1e15

typedef struct {
    SlsTrace trace;
    ARRAY(TasksSpec) jobs;
    Names hosts;
    ARRAY(TaskShape) shapes; /* of the job in hand */
} Reading;

static Resource read_size(SlsFile *file, const SlsValue *object, const char *memory,
                          const char *vcores)
{
    return (Resource){sls_integer(file, object, memory, INT_UNSET, 0, MOST_NODE_AMOUNT),
                      sls_integer(file, object, vcores, INT_UNSET, 0, MOST_NODE_AMOUNT)};
}

static int read_count(SlsFile *file, const SlsValue *object, const char *key, int most)
{
    return (int)most_of(sls_integer(file, object, key, 1, -INT_MAX, most), 1);
}

static Time read_duration(SlsFile *file, const SlsValue *task, int position)
{
    int64_t duration = sls_integer(file, task, "container.duration.ms", -1, 0, MOST_MILLISECONDS);
    if (duration < 0)
        duration = sls_integer(file, task, "duration.ms", -1, 0, MOST_MILLISECONDS);
    if (duration < 0) {
        int64_t start = sls_integer(file, task, "container.start.ms", -1, 0, MOST_STAMP);
        duration =
            start < 0 ? 0 : sls_integer(file, task, "container.end.ms", 0, 0, MOST_STAMP) - start;
    }
    if (duration > 0 && (double)duration <= MOST_MILLISECONDS)
        return duration * MILLISECOND;
    sls_refuse(file,
               "task %d of the job that starts here needs a container.duration.ms above 0, or a "
               "container.end.ms after its container.start.ms",
               position + 1);
    return 0;
}

static int shape_number(SlsFile *file, Reading *reading, TaskShape shape)
{
    for (size_t i = 0; i < reading->shapes.count; i++)
        if (same_resource(reading->shapes.items[i].size, shape.size) &&
            reading->shapes.items[i].priority == shape.priority)
            return (int)i;
    if (reading->shapes.count == SLS_MOST_SHAPES)
        sls_refuse(file, "the job has more than the limit of %d sizes and priorities",
                   SLS_MOST_SHAPES);
    array_push(&reading->shapes, shape);
    return (int)reading->shapes.count - 1;
}

static bool text_is(SlsFile *file, const SlsValue *task, const char *key, const char *word,
                    bool fallback)
{
    const char *text = sls_string(file, sls_member(task, key));
    return text ? strcasecmp(text, word) == 0 : fallback;
}

/* False if the job leaves the task out. */
static bool read_task(SlsFile *file, Reading *reading, const SlsValue *task, TaskFlow flow,
                      TaskGroup *group)
{
    const char *host = sls_string(file, sls_member(task, "container.host"));
    if (host)
        names_add(&reading->hosts, host);
    if (!text_is(file, task, "container.execution.type", "GUARANTEED", true))
        sls_warn(file, "opportunistic containers are taken as guaranteed");
    TaskShape shape = {read_size(file, task, "container.memory-mb", "container.vcores")};
    if (flow == FLOW_MAPREDUCE) {
        group->wave = text_is(file, task, "container.type", "reduce", false);
        shape.priority = group->wave ? REDUCE_PRIORITY : MAP_PRIORITY;
        if (!group->wave && !text_is(file, task, "container.type", "map", true)) {
            sls_warn(file,
                     "as in SLS, a mapreduce job drops tasks that are neither map nor reduce");
            return false;
        }
    } else {
        shape.priority = (int)sls_integer(file, task, "container.priority", 20, 0, MOST_PRIORITY);
    }
    if (flow == FLOW_DAG)
        group->wave = MILLISECOND * most_of(sls_integer(file, task, "container.request.delay", 0,
                                                        -MOST_MILLISECONDS, MOST_MILLISECONDS),
                                            0);
    group->count = read_count(file, task, "count", MOST_CONTAINERS_OF_A_KIND);
    group->shape = shape_number(file, reading, shape);
    return true;
}

/* Within a wave, the file's order. */
static int by_wave(const void *left, const void *right)
{
    const TaskGroup *a = left, *b = right;
    return a->wave != b->wave ? (a->wave > b->wave) - (a->wave < b->wave)
                              : a->position - b->position;
}

static void read_tasks(SlsFile *file, Reading *reading, const SlsValue *tasks, TasksSpec *spec)
{
    static const SlsValue none = {.extent = 1};
    tasks = sls_is(tasks, '[') ? tasks : &none;
    TaskGroup *groups = reallocate(NULL, tasks->extent, sizeof *groups);
    int64_t containers = 0;
    int position = 0;
    reading->shapes.count = 0;
    EACH_VALUE (task, tasks) {
        TaskGroup group = {.position = position, .duration = read_duration(file, task, position)};
        position++;
        if (file->failed)
            break;
        if (read_task(file, reading, task, spec->flow, &group))
            groups[spec->group_count++] = group;
        containers += group.count;
    }
    if (!containers || containers > INT_MAX)
        sls_refuse(file,
                   "the job that starts here needs job.tasks, an array of 1 to %d tasks that "
                   "it can run",
                   INT_MAX);
    qsort(groups, spec->group_count, sizeof *groups, by_wave);
    spec->groups = arena_copy(file->arena, groups, spec->group_count * sizeof *groups);
    spec->shapes =
        arena_copy(file->arena, reading->shapes.items, reading->shapes.count * sizeof(TaskShape));
    spec->shape_count = (int)reading->shapes.count;
    free(groups);
}

static void read_flow(SlsFile *file, const SlsValue *object, TasksSpec *spec)
{
    static const char *const flows[] = {"mapreduce", "dag", "stream", NULL};
    const char *type = sls_text(file, object, "am.type", flows[0]);
    type = sls_text(file, object, "yarn.sls.am.type", type);
    int flow = word_position(flows, type);
    if (flow < 0)
        sls_refuse(file, "am.type must be mapreduce, dag or stream, not '%s'", type);
    spec->flow = flow < 0 ? FLOW_MAPREDUCE : flow;
    spec->job.type = flows[spec->flow];
    if (spec->flow != FLOW_STREAM)
        return;
    spec->lifetime =
        MILLISECOND * sls_integer(file, object, "job.end.ms", 0, 0, MOST_MILLISECONDS) -
        spec->job.submit.offset;
    if (spec->lifetime <= 0)
        sls_refuse(file, "a stream job needs a job.end.ms after its job.start.ms");
}

static void add_job(SlsFile *file, Reading *reading, const SlsValue *object)
{
    TasksSpec spec = {{&tasks_kind}};
    JobSpec *job = &spec.job;
    job->name = sls_text(file, object, "job.id", NULL);
    if (!job->name)
        job->name = arena_printf(file->arena, "%zu", reading->jobs.count);
    job->queue = sls_text(file, object, "job.queue.name", "default");
    job->user = sls_text(file, object, "job.user", "default");
    job->submit.offset =
        MILLISECOND * sls_integer(file, object, "job.start.ms", 0, 0, MOST_MILLISECONDS);
    job->arrivals =
        (Arrivals){read_count(file, object, "job.count", MOST_JOBS), .until = {TIME_UNSET}};
    Resource master = read_size(file, object, "am.memory-mb", "am.vcores");
    job->master = (RoleSpec){.memory_mb = master.memory_mb ? (int)master.memory_mb : 1,
                             .vcores = (int)master.vcores,
                             .label = sls_text(file, object, "job.label.expression", NULL)};
    read_flow(file, object, &spec);
    read_tasks(file, reading, sls_member(object, "job.tasks"), &spec);
    names_add(reading->trace.queues, job->queue);
    reading->trace.submissions += job->arrivals.count;
    array_push(&reading->jobs, spec);
}

static void add_object(SlsFile *file, const SlsValue *object, void *state)
{
    Reading *reading = state;
    if (!reading->trace.queues)
        reading->trace.queues = word_set(file->arena);
    if (sls_member(object, "jobID") || sls_member(object, "mapTasks"))
        sls_refuse(file, "this is a Rumen trace; convert it with Hadoop's rumen2sls.sh");
    else if (sls_member(object, "workloads"))
        sls_refuse(file, "this is a SYNTH description, which is not read; write its workloads as "
                         "yarn.jobs with arrivals");
    else if (sls_member(object, "rack") && sls_member(object, "nodes"))
        sls_refuse(file, "this is a node file; name it in node_file");
    else if (sls_member(object, "num.nodes"))
        reading->trace.node_count = (int)sls_integer(file, object, "num.nodes", 0, 0, 1e9);
    else
        add_job(file, reading, object);
}

static void finish(SlsFile *file, void *state)
{
    Reading *reading = state;
    reading->trace.jobs = reading->jobs.items;
    reading->trace.job_count = reading->jobs.count;
    reading->trace.node_count += (int)reading->hosts.list.count;
    arena_defer(file->arena, free, reading->jobs.items);
    names_free(&reading->hosts);
    array_free(&reading->shapes);
    if (!reading->jobs.count)
        sls_refuse(file, "there are no jobs in it");
}

static bool read_trace(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    static const SlsFormat format = {"sls trace", sizeof(Reading), add_object, finish};
    const Reading *reading = sls_file_read(reader, node, &format);
    *(const SlsTrace **)field = reading ? &reading->trace : NULL;
    return reading != NULL;
}

const SettingType setting_sls_trace = {"file", sizeof(void *), read_trace, KEYED_BY_READ};
