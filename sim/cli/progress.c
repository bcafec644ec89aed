#include "sim/cli/progress.h"

#include <stdio.h>
#include <sys/ioctl.h>
#include <unistd.h>

enum { BAR_WIDTH = 24 };

ProgressBar progress_bar_start(void)
{
    return (ProgressBar){real_time(), isatty(STDERR_FILENO)};
}

double progress_bar_elapsed_s(const ProgressBar *bar)
{
    return to_seconds(real_time() - bar->start);
}

void progress_bar_draw(ProgressBar *bar, const RunProgress *progress)
{
    if (!bar->enabled)
        return;
    size_t ended = progress->finished + progress->failed, done = progress->reused + ended;
    Text line = {0};
    text_add(&line, "[");
    for (size_t i = 0; i < BAR_WIDTH; i++)
        text_add(&line, (i + 1) * progress->total <= done * BAR_WIDTH ? "#" : "-");
    text_printf(&line, "] %zu of %zu runs", done, progress->total);
    if (progress->failed)
        text_printf(&line, ", %zu failed", progress->failed);
    if (ended) {
        long left_s =
            lround(progress_bar_elapsed_s(bar) / (double)ended * (double)(progress->total - done));
        text_printf(&line, ", %ld:%02ld:%02ld left", left_s / 3600, left_s / 60 % 60, left_s % 60);
    }
    struct winsize window = {0}; /* a line that wrapped could not be drawn over */
    ioctl(STDERR_FILENO, TIOCGWINSZ, &window);
    fprintf(stderr, "\r%.*s\033[K", window.ws_col - 1, text_string(&line));
    text_free(&line);
    bar->drawn = true;
}

void progress_bar_erase(ProgressBar *bar)
{
    if (bar->drawn)
        fputs("\r\033[K", stderr);
    bar->drawn = false;
}
