/* Using every processor. */
#pragma once

enum { PARALLEL_MOST_THREADS = 4096 };

/* The processors that this process may use. */
int processor_count(void);

/* Calls `work` on `count` threads at once, the caller's among them, and waits for all. If the
 * system grants fewer threads, there are fewer calls, so each must go on until no work is left. */
void parallel_run(int count, void *(*work)(void *context), void *context);

/* Has this process keep freed memory, so that a short run does not fault its heap in again. */
void keep_heap_between_runs(void);

/* Gives that memory back. */
void release_heap(void);
