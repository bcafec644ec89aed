/* Whether a `yarn` block can do what the rest of the study asks of it. */
#include "sim/yarn/settings.h"

static bool check_jobs_alone(const YarnSettings *settings, bool bounded, Error *error)
{
    if (!settings->jobs.count && !settings->traces.count)
        return fail(error, "a study without a load needs yarn.jobs or yarn.job_trace");
    for (size_t i = 0; !bounded && i < settings->jobs.count; i++) {
        const JobSpec *job = &((const TrainingSpec *)settings->jobs.items)[i].job;
        if (job->arrivals.count == INT_UNSET && job->arrivals.until.offset == TIME_UNSET)
            return fail(error,
                        "the arrivals of '%s' never end; give them `count` or `until`, or "
                        "set evaluate.duration",
                        job->name);
    }
    return true;
}

/* With all its nodes up. */
static bool can_host(const SubclusterSpec *spec, const ServiceSpec *service, Resource size,
                     Error *why)
{
    const QueueTree *tree = spec->tree;
    const QueueSpec *leaf = queue_tree_find_leaf(tree, service->queue, why);
    Shape shape;
    if (!leaf || !queue_shape(tree, leaf, size, service->label, &shape, why))
        return false;
    if (leaf->stopped)
        return fail(why, "%s is stopped", leaf->path);

    Calculator calculator = {tree->dominant};
    bool some_node_fits = false;
    for (const NodeGroup *group = spec->groups; group < spec->groups + spec->group_count; group++) {
        if (group->label == shape.label && group->count) {
            calculator.total = plus(calculator.total, times(group->size, group->count));
            some_node_fits |= fits(&calculator, shape.size, group->size);
        }
    }
    if (!some_node_fits)
        return fail(why, "no node that %s uses has room for %s", leaf->path,
                    resource_text(shape.size, tree->dominant).text);

    QueueShare *shares = NEW_ARRAY(QueueShare, tree->queue_count);
    queue_shares_compute(tree, shape.label, calculator.total, shares, NULL);
    AppLimits limits = queue_app_limits(tree, leaf, shares[leaf->number].absolute_capacity);
    free(shares);
    return limits.user > 0 ||
           fail(why, "%s accepts no application; set its maximum-applications", leaf->path);
}

static bool check_service(const YarnSettings *settings, Resource size, Error *why)
{
    const FederationPolicy *policy = policy_book_find(&settings->policies, settings->service.queue);
    if (policy->router == ROUTER_REJECT || policy->amrm == AMRM_REJECT)
        return fail(why, "the federation policy of '%s' rejects them", settings->service.queue);
    for (int i = 0; i < settings->subcluster_count; i++)
        if (can_host(&settings->subclusters[i], &settings->service, size, why))
            return true;
    return false;
}

bool yarn_check_service(const YarnSettings *settings, const Resource *container, bool bounded,
                        Error *error)
{
    if (!container)
        return check_jobs_alone(settings, bounded, error);
    if (check_service(settings, *container, error))
        return true;
    error_prefix(error, "yarn.queue cannot grant the cluster's VMs");
    return false;
}
