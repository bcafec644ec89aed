/* One worker's requests: a first-come-first-served queue, and those in service.
 *
 * All in service advance at one speed, so they are timed on a clock of the backend's own, which
 * counts the sizes that one server gets through. A new speed, a CPU quota or a pause then changes
 * the rate of that clock, and no request. */
#pragma once

#include "base/extremes.h"
#include "sim/cluster/model/model.h"
#include "sim/cluster/solver/event/queues.h"
#include "sim/core/vectors.h"

typedef struct {
    double updated_s, progress; /* a time, and the own clock at that time */
    double speed, size_s;       /* the own clock's rate, and 1 over that */
    double finish_s;            /* of the next to finish, or infinite */
    double next_s;              /* that, or when the oldest has waited too long if that is sooner */
    PendingHeap running;        /* due on the own clock */
    RequestQueue waiting;
    uint32_t servers; /* that may start a request: none in a pause */
    bool throttled;   /* by a pause or a quota, so that its speed is not always the full one */

    /* From the start of the slice until `updated_s`. */
    uint32_t served;
    double held_s; /* the integral of the requests held */
    double worked; /* in sizes */

    Worker worker;
} Backend;

VECTOR_INLINE uint32_t backend_held(const Backend *backend)
{
    return (uint32_t)backend->running.count + backend->waiting.count;
}

VECTOR_INLINE bool backend_has_free_server(const Backend *backend)
{
    return backend->running.count < backend->servers;
}

/* Comes before any change. */
VECTOR_INLINE void backend_advance(Backend *backend, double now_s)
{
    double seconds = now_s - backend->updated_s, progress = seconds * backend->speed;
    backend->updated_s = now_s;
    backend->progress += progress;
    backend->worked += progress * (uint32_t)backend->running.count;
    backend->held_s += seconds * backend_held(backend);
}

VECTOR_INLINE void backend_start(Backend *backend, Request request)
{
    pending_push(&backend->running, (Pending){backend->progress + request.size, request.since_s});
}

VECTOR_INLINE void backend_admit(Backend *backend, Request request)
{
    if (backend_has_free_server(backend))
        backend_start(backend, request);
    else
        request_queue_push(&backend->waiting, request);
}

VECTOR_INLINE void backend_start_waiting(Backend *backend)
{
    while (backend->waiting.count && backend_has_free_server(backend))
        backend_start(backend, request_queue_pop(&backend->waiting));
}

void backend_set_speed(Backend *backend);

/* Comes after any change, and sets the times of its next events. */
VECTOR_INLINE void backend_plan(Backend *backend, double timeout_s)
{
    if (backend->throttled)
        backend_set_speed(backend);
    backend->finish_s = INFINITY;
    if (backend->running.count && backend->servers)
        backend->finish_s =
            backend->updated_s +
            greater(backend->running.items[0].due - backend->progress, 0) * backend->size_s;
    backend->next_s =
        lesser(backend->finish_s, request_queue_oldest_s(&backend->waiting) + timeout_s);
}

/* Most requests behind a good balancer have their worker to themselves. For those, the next two
 * functions are a short cut from backend_advance() to backend_plan(). */

VECTOR_INLINE bool backend_starts_alone(Backend *backend, Request request, double now_s)
{
    if (backend->running.count || backend->throttled)
        return false;
    backend->updated_s = now_s;
    backend->progress = 0;
    backend->next_s = backend->finish_s = now_s + request.size * backend->size_s;
    backend->running.items[backend->running.count++] = (Pending){request.size, request.since_s};
    return true;
}

/* The request is then still the first of `running.items`. */
VECTOR_INLINE bool backend_finishes_alone(Backend *backend)
{
    double now_s = backend->next_s;
    if (backend->running.count != 1 || backend->waiting.count)
        return false;
    backend->held_s += now_s - backend->updated_s;
    backend->worked += (now_s - backend->updated_s) * backend->speed;
    backend->running.count = 0;
    backend->next_s = INFINITY;
    return true;
}

VECTOR_INLINE void backend_receive(Backend *backend, Request request, double now_s,
                                   double timeout_s)
{
    if (backend_starts_alone(backend, request, now_s))
        return;
    backend_advance(backend, now_s);
    backend_admit(backend, request);
    backend_plan(backend, timeout_s);
}

/* A new backend starts zeroed. If it has fewer CPUs than are busy, those requests share them. */
void backend_set_worker(Backend *backend, const Worker *worker, double now_s);

/* Takes out one of its requests, and returns when that was sent. */
double backend_evict(Backend *backend);

/* Adds its part to a slice that ends now, and returns its own means. The course of its requests
 * stays as it is, down to the rounding. */
NodeActivity backend_report(Backend *backend, const ClusterModel *model, double now_s,
                            Slice *slice);

void backend_free(Backend *backend);
