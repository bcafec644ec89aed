#include "sim/cli/signals.h"

#include "base/memory.h"

#include <signal.h>
#include <stdbool.h>
#include <unistd.h>

/* A signal handler can reach nothing but globals. */
static atomic_bool stop_requested;
static volatile sig_atomic_t stop_signal;

static void request_stop(int number)
{
    stop_signal = number;
    stop_requested = true;
}

static void linger(int number)
{
    sleep(1);
    raise(number);
}

/* A signal that the caller has chosen to ignore, as nohup does, stays ignored. */
static void catch_once(const int *numbers, size_t count, void (*handler)(int))
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = (int)SA_RESETHAND | SA_RESTART};
    for (size_t i = 0; i < count; i++) {
        struct sigaction before;
        if (sigaction(numbers[i], NULL, &before) == 0 && before.sa_handler != SIG_IGN)
            sigaction(numbers[i], &action, NULL);
    }
}

atomic_bool *signals_catch_stop(void)
{
    static const int numbers[] = {SIGINT, SIGTERM, SIGHUP};
    catch_once(numbers, COUNT_OF(numbers), request_stop);
    return &stop_requested;
}

void signals_obey_stop(void)
{
    if (stop_signal)
        raise(stop_signal);
}

void signals_delay_crash(void)
{
    static const int numbers[] = {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGABRT};
    catch_once(numbers, COUNT_OF(numbers), linger);
}
