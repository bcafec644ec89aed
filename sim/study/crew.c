#include "sim/study/crew.h"

#include "sim/study/identity.h"

#include <malloc.h>
#include <pthread.h>
#include <sched.h>
#include <unistd.h>

typedef struct {
    const Study *study;
    const Foreman *foreman;
    Machine machine;
} Crew;

static void perform(const Crew *crew, PlanCursor *cursor, Task task)
{
    const Foreman *foreman = crew->foreman;
    Outcome outcome = {0};
    Error error;
    bool ok = cursor_visit(cursor, task.slot, &error);
    RunRequest request = {cursor->seed, task.label.replication, task.label.record,
                          .cancel = foreman->cancel};
    ok = ok && run_perform(&cursor->plan, &request, &outcome, &error);
    Parcel parcel = ok ? parcel_of_outcome(task.label, &crew->machine, &outcome)
                       : parcel_of_failure(task.label, &crew->machine, error.message);
    outcome_free(&outcome);
    if (ok || !foreman->cancel || !*foreman->cancel)
        foreman->deliver(foreman->context, parcel);
    else
        text_free(&parcel);
}

static void *work(void *context)
{
    const Crew *crew = context;
    PlanCursor cursor = {crew->study};
    for (Task task; crew->foreman->take(crew->foreman->context, &task, 1);)
        perform(crew, &cursor, task);
    cursor_free(&cursor);
    return NULL;
}

void crew_work(const Study *study, const Foreman *foreman, int threads)
{
    Crew crew = {study, foreman, this_machine()};
    pthread_t *others = NEW_ARRAY(pthread_t, (size_t)threads);
    int started = 0; /* with fewer than were asked for, the work only takes longer */
    while (started < threads - 1 && pthread_create(&others[started], NULL, work, &crew) == 0)
        started++;
    work(&crew);
    while (started > 0)
        pthread_join(others[--started], NULL);
    free(others);
}

void keep_heap_between_runs(void)
{
    mallopt(M_MMAP_THRESHOLD, 8 << 20);
    mallopt(M_TRIM_THRESHOLD, 48 << 20);
}

int processor_count(void)
{
    cpu_set_t allowed;
    if (sched_getaffinity(0, sizeof allowed, &allowed) == 0)
        return CPU_COUNT(&allowed);
    return (int)sysconf(_SC_NPROCESSORS_ONLN);
}
