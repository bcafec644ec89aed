/* Each thread has a share of the indices, the same in every call so that its cache stays warm, and
 * then helps with the others' shares. The caller never waits for a thread that has not begun. */
#include "sim/library/threads.h"

#include "base/memory.h"
#include "base/parallel.h"
#include "sim/library/call.h"

#include <math.h>
#include <pthread.h>
#include <semaphore.h>
#include <stdalign.h>
#include <time.h>
#include <unistd.h>

/* Waking a thread that sleeps takes tens of microseconds, so it first stays awake for a while. */
static const double least_share_s = 40e-6, awake_s = 100e-6;

/* A thread that holds the caller up for this long, and for many visits' time, has lost its
 * processor to other work. The caller then works alone for some multiple of the time lost. */
static const double held_up_s = 500e-6, held_up_visits = 20, alone_factor = 50;

/* The first is the caller's, and has no thread of its own. */
typedef struct {
    alignas(CACHE_LINE) atomic_size_t next;
    size_t end;
    alignas(CACHE_LINE) sem_t start;
    sem_t done;
    pthread_t thread;
    tirasim_threads *all;
} Share;

struct tirasim_threads {
    Share *shares;
    int most, started, in_use; /* each counts the caller */
    pid_t process;             /* in which they were started */
    double visit_s;            /* the mean in the last call */
    double alone_until_s;
    Visit *visit; /* NULL tells a thread to end */
    void *context;
};

static double now_s(void)
{
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return (double)time.tv_sec + 1e-9 * (double)time.tv_nsec;
}

static void await(sem_t *semaphore)
{
    for (double until = now_s() + awake_s; now_s() < until;)
        if (sem_trywait(semaphore) == 0)
            return;
    while (sem_wait(semaphore) != 0)
        continue; /* after a signal */
}

/* Returns how many this thread visited. */
static size_t visit_shares(tirasim_threads *threads, ptrdiff_t own)
{
    size_t visited = 0;
    for (int i = 0; i < threads->in_use; i++) {
        Share *share = &threads->shares[(own + i) % threads->in_use];
        for (size_t index = 0; (index = share->next++) < share->end; visited++)
            threads->visit(threads->context, index);
    }
    return visited;
}

static void *help(void *context)
{
    Share *share = context;
    for (await(&share->start); share->all->visit; await(&share->start)) {
        Call call;
        call_begin(&call);
        visit_shares(share->all, share - share->all->shares);
        call_end(&call, true, NULL);
        sem_post(&share->done);
    }
    return NULL;
}

/* The child of a fork has none of its parent's threads. */
static void notice_fork(tirasim_threads *threads)
{
    pid_t process = getpid();
    if (process != threads->process)
        threads->started = 1;
    threads->process = process;
}

/* Returns how many there are, which is fewer if the system grants no more. */
static int start_threads(tirasim_threads *threads, int wanted)
{
    notice_fork(threads);
    for (; threads->started < wanted; threads->started++) {
        Share *share = &threads->shares[threads->started];
        share->all = threads;
        sem_init(&share->start, 0, 0);
        sem_init(&share->done, 0, 0);
        if (pthread_create(&share->thread, NULL, help, share) != 0)
            return threads->started;
    }
    return wanted;
}

static void divide(tirasim_threads *threads, size_t count)
{
    double worthwhile = (double)count * fmin(1, threads->visit_s / least_share_s);
    int wanted = (int)fmin(worthwhile, threads->most);
    threads->in_use =
        wanted > 1 && now_s() > threads->alone_until_s ? start_threads(threads, wanted) : 1;
    for (int i = 0; i < threads->in_use; i++) {
        threads->shares[i].next = count * i / threads->in_use;
        threads->shares[i].end = count * (i + 1) / threads->in_use;
    }
}

static void await_others(tirasim_threads *threads)
{
    double start = now_s();
    for (int i = 1; i < threads->in_use; i++)
        if (sem_trywait(&threads->shares[i].start) != 0)
            await(&threads->shares[i].done);
    double lost_s = now_s() - start;
    if (lost_s > held_up_s + held_up_visits * threads->visit_s)
        threads->alone_until_s = start + fmin(alone_factor * lost_s, 1);
}

void threads_visit(tirasim_threads *threads, size_t count, Visit *visit, void *context)
{
    if (!threads) {
        for (size_t i = 0; i < count; i++)
            visit(context, i);
        return;
    }
    threads->visit = visit;
    threads->context = context;
    divide(threads, count);
    for (int i = 1; i < threads->in_use; i++)
        sem_post(&threads->shares[i].start);
    double start = now_s();
    size_t visited = visit_shares(threads, 0);
    if (visited > 0)
        threads->visit_s = (now_s() - start) / (double)visited;
    await_others(threads);
}

tirasim_threads *tirasim_threads_open(int most)
{
    tirasim_threads *threads = NEW(tirasim_threads);
    threads->most = (int)fmin(most > 0 ? most : processor_count(), PARALLEL_MOST_THREADS);
    threads->shares = allocate_aligned(threads->most * sizeof(Share));
    threads->visit_s = least_share_s; /* until it is known */
    return threads;
}

void tirasim_threads_close(tirasim_threads *threads)
{
    if (!threads)
        return;
    notice_fork(threads);
    threads->visit = NULL;
    for (int i = 1; i < threads->started; i++) {
        sem_post(&threads->shares[i].start);
        pthread_join(threads->shares[i].thread, NULL);
    }
    free(threads->shares);
    free(threads);
}
