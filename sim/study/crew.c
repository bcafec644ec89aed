#include "sim/study/crew.h"

#include "sim/study/identity.h"
#include "sim/study/threads.h"

typedef struct {
    const Study *study;
    const Foreman *foreman;
    Platform platform;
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
    Parcel parcel = ok ? parcel_of_outcome(task.label, &crew->platform, &outcome)
                       : parcel_of_failure(task.label, &crew->platform, error.message);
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
    on_threads(threads, work, &(Crew){study, foreman, this_platform()});
}
