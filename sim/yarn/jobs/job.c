#include "sim/yarn/jobs/job.h"

static void stop_attempt(Job *job)
{
    prefetch(job->apps[job->proxy.home], sizeof(App));
    prefetch(job->proxy.needs.items, job->proxy.needs.count * sizeof(Need));
    if (job->state)
        job->spec->kind->stop(job);
    job->state = NULL;
    proxy_close(&job->proxy);
}

static void retire(Job *job, JobOutcome outcome, const char *reason)
{
    Workload *workload = job->workload;
    job_record(job)->outcome = outcome;
    job_record(job)->reason = reason;
    stop_attempt(job);
    *(job->older ? &job->older->newer : &workload->oldest) = job->newer;
    *(job->newer ? &job->newer->older : &workload->newest) = job->older;
    free(job);
}

void job_end(Job *job, JobOutcome outcome, const char *reason)
{
    prefetch(job, sizeof *job);
    job_record(job)->end = job->workload->last_progress = job_now(job);
    retire(job, outcome,
           reason ? arena_string(&job->workload->arena, reason, strlen(reason)) : NULL);
}

static bool begin_attempt(Job *job, Error *why)
{
    if (!proxy_open(&job->proxy, why))
        return false;
    job_record(job)->home = job->proxy.home;
    if (!job_record(job)->attempts && job->spec->kind->accept && !job->spec->kind->accept(job, why))
        return false;
    job_record(job)->attempts++;
    return true;
}

static void restart(Job *job)
{
    Error why;
    stop_attempt(job);
    if (!begin_attempt(job, &why))
        job_end(job, JOB_FAILED, why.message);
}

void job_fail_attempt(Job *job, int most_attempts, const char *reason)
{
    job->workload->last_progress = job_now(job);
    if (++job->failures < most_attempts)
        restart(job);
    else
        job_end(job, JOB_FAILED, reason);
}

void workload_submit(Workload *workload, const JobSpec *spec, int copy, Seed seed)
{
    Job *job = allocate(1, sizeof *job + workload->federation->count * sizeof(App *));
    *job = (Job){workload, spec, workload->records.count, .older = workload->newest, .seed = seed};
    *(workload->newest ? &workload->newest->newer : &workload->oldest) = job;
    workload->newest = job;
    workload->last_progress = job_now(job);
    array_push(&workload->records,
               (JobRecord){spec, copy, -1, job_now(job), TIME_UNSET, TIME_UNSET});

    Submission submission = {spec->queue,
                             spec->user,
                             spec->priority,
                             ++workload->serial,
                             role_size(&spec->master),
                             spec->master.label,
                             spec->one_per_node,
                             .owner = job};
    int preferred = spec->subcluster ? names_find(workload->subcluster_ids, spec->subcluster) : -1;
    job->proxy = (Proxy){workload->federation, submission, preferred,
                         stream_of(seed_numbered(seed, DRAW_ROUTE)), job->apps};
    Error why;
    if (!begin_attempt(job, &why))
        job_end(job, JOB_REJECTED, why.message);
}

EventId job_set_timer(Job *job, Time delay, EventHandler *handler, void *context)
{
    Workload *workload = job->workload;
    workload->longest_timer = time_max(workload->longest_timer, delay);
    Time time = time_max(job_now(job), time_min(job_now(job) + delay, 3 * TIME_LIMIT));
    return events_schedule(workload->events, time, RANK_CHANGE, handler, context, 0);
}

void job_plan_crash(Job *job, const RoleSpec *role, Container *container, int64_t number,
                    EventHandler *handler)
{
    if (role->crash_after.mean_s == 0)
        return;
    Seed attempt = seed_numbered(seed_numbered(job->seed, DRAW_CRASH), job_record(job)->attempts);
    Time delay = distribution_draw(&role->crash_after, seed_numbered(attempt, number));
    container->timer = job_set_timer(job, delay, handler, container);
}

static void on_master_crash(void *container, int64_t subject)
{
    Job *job = container_job(container);
    job_fail_attempt(job, job_home_tree(job)->most_attempts, "its master crashed");
}

static bool is_master(const Container *container)
{
    return container->ask == container->ask->app->master;
}

void job_granted(Job *job, Container *container)
{
    prefetch(job, sizeof *job);
    prefetch(job->state, 1);
    job_record(job)->containers++;
    if (is_master(container)) {
        job_plan_crash(job, &job->spec->master, container, 0, on_master_crash);
        job->spec->kind->start(job);
    } else {
        proxy_note_grant(&job->proxy, container);
        job->spec->kind->granted(job, container);
    }
}

void job_lost(Job *job, const Container *container, Loss cause)
{
    job_record(job)->preemptions += cause == LOST_TO_PREEMPTION;
    if (is_master(container))
        restart(job); /* not the job's fault, so it does not count */
    else
        job->spec->kind->lost(job, container, cause);
}

bool job_want(Job *job, int need, int count)
{
    Error why;
    if (proxy_want(&job->proxy, need, count, &why))
        return true;
    job_end(job, JOB_FAILED, why.message);
    return false;
}

void job_mark_started(Job *job)
{
    if (job_record(job)->start == TIME_UNSET)
        job_record(job)->start = job_now(job);
}

void job_count_idle(Job *job, int containers, Time since)
{
    Workload *workload = job->workload;
    Time scored = time_max(job_now(job) - time_max(since, workload->evaluation_start), 0);
    job_record(job)->idle_s += containers * to_seconds(job_now(job) - since);
    workload->scored_idle_s += containers * to_seconds(scored);
}

void workload_resend(Workload *workload)
{
    for (Job *job = workload->oldest, *next = NULL; job; job = next) {
        Error why;
        next = job->newer;
        if (!(workload->federation->active & only_subcluster(job->proxy.home)))
            restart(job);
        else if (!proxy_resend(&job->proxy, &why))
            job_end(job, JOB_FAILED, why.message);
    }
}

void workload_close(Workload *workload, bool stuck)
{
    Text reason = {0};
    for (const Job *job = workload->oldest; job; job = job->newer) {
        JobRecord *record = job_record(job);
        text_clear(&reason);
        bool for_good = proxy_explain(&job->proxy, workload->subcluster_ids, &reason);
        if (stuck && !reason.length)
            text_add(&reason, "it is preempted again and again");
        record->outcome = record->start == TIME_UNSET ? JOB_WAITING : JOB_RUNNING;
        if (stuck || for_good)
            record->outcome = JOB_BLOCKED;
        if (reason.length)
            record->reason = arena_string(&workload->arena, reason.bytes, reason.length);
    }
    text_free(&reason);
    /* Only now, as each job that goes changes what holds up the others. */
    for (Job *job = workload->newest, *next = NULL; job; job = next) {
        next = job->older;
        retire(job, job_record(job)->outcome, job_record(job)->reason);
    }
}

void workload_free(Workload *workload)
{
    workload_close(workload, false);
    array_free(&workload->records);
    arena_free(&workload->arena);
}
