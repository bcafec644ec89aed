#include "sim/cli/topics/topics.h"
#include "sim/yarn/queues/properties.h"
#include "sim/yarn/rules.h"

/* Each is listed by its whole name, so that a search of the reference finds it. */
static void add_properties(Table *table, const char *part, const char *prefix,
                           const Definition *properties)
{
    for (const Definition *property = properties; property->term; property++)
        part_add_row(table, part,
                     (Definition){arena_printf(&table->arena, "%s%s", prefix, property->term),
                                  property->meaning});
}

static void add_scheduler(Table *table)
{
    const char *part = "Properties of a queue";
    part_add(
        table, part,
        "QUEUE stands for `" CAPACITY_PREFIX "` and a path such as `root.etl`. "
        "`user-limit-factor`, `minimum-user-limit-percent` and `maximum-am-resource-percent` "
        "may also be set without a path, for all queues. Four mistakes that Hadoop lets through "
        "are refused: a percentage listed before an absolute sibling, a maximum outside 0 to 100, "
        "`%` or `w` in brackets in legacy mode, and an unknown unit such as `4GB`.",
        NULL);
    add_properties(table, part, "QUEUE.", queue_properties);

    part = "Properties of a cluster";
    part_add(table, part, "These hold for all queues.", NULL);
    add_properties(table, part, CAPACITY_PREFIX, scheduler_properties);
    add_properties(table, part, "yarn.", yarn_properties);

    part = "Properties of preemption";
    part_add(table, part,
             "A round marks the newest containers of a leaf's last application, and masters only "
             "when nothing else is left. Nothing is preempted to lift a leaf above its guarantee, "
             "or for a container that has reserved a node. The freed room goes through normal "
             "scheduling.",
             NULL);
    add_properties(table, part, "yarn.resourcemanager.monitor.capacity.preemption.",
                   preemption_properties);

    part_add(table, "Submissions and requests",
             "A submission passes two steps, which come first here.", submission_rules);
}

static void add_jobs(Table *table)
{
    part_add(table, "XLearning jobs", "How an entry of `yarn.jobs` behaves.", training_rules);
    part_add(table, "Outcomes of jobs", "The values of `outcome` in the view `jobs`.",
             outcome_rules);
    const char *part = "SLS traces";
    part_add(table, part,
             "A trace is a series of JSON objects, one for each job, with these keys. The "
             "properties that follow the keys give the default sizes.",
             sls_keys);
    add_properties(table, part, "yarn.sls.", sls_properties);
}

static void add_federation(Table *table)
{
    const char *part = "Policy managers", *name, *router, *amrm;
    part_add(table, part, "The values of a federation policy's `type`.", NULL);
    for (int i = 0; (name = policy_manager_at(i, &router, &amrm)); i++)
        part_add_row(table, part,
                     (Definition){name, arena_printf(&table->arena,
                                                     "Its `router` is `%s`, and its `amrm` `%s`.",
                                                     router, amrm)});

    part = "Federation";
    part_add(table, part, "How the policies act, and how they are written.", federation_rules);
    add_properties(table, part, "yarn.", federation_properties);

    part = "Properties of the policy generator";
    part_add(table, part,
             "The generator rewrites the policies of the type `WeightedLocalityPolicyManager`. It "
             "also gives one to each leaf that has none, under the name that the study's jobs use.",
             NULL);
    add_properties(table, part, "yarn.federation.gpg.policy.generator.", generator_properties);
}

Topic hadoop_topic(Arena *arena)
{
    static const Column columns[] = {
        {"part", CELL_TEXT}, {"what", CELL_TEXT}, {"meaning", CELL_TEXT}, {0}};
    Table table = {columns};
    add_scheduler(&table);
    add_jobs(&table);
    add_federation(&table);
    return topic_in_parts(
        "hadoop",
        "The properties and files of Hadoop that a study's `yarn` block reads, and the rules that "
        "it follows. `yarn.properties` overrides the files, even a `final` value, and a name there "
        "that nothing reads is an error. A value may use `${NAME}` for another property and "
        "`${env.NAME}` for an environment variable, whose value is then stored with the run.",
        table, arena);
}
