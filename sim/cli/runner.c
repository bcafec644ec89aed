#include "sim/cli/runner.h"

#include "base/parallel.h"
#include "sim/cli/compare_options.h"
#include "sim/cli/signals.h"
#include "sim/report/shell.h"

#include <unistd.h>

enum { MOST_FAILURES_PRINTED = 5, MOST_SHARDS = 1000000 };

static bool read_shard(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    char *slash = NULL, *end = NULL;
    long index = strtol(node->text, &slash, 10);
    long count = slash > node->text && *slash == '/' ? strtol(slash + 1, &end, 10) : 0;
    if (index < 0 || index >= count || count > MOST_SHARDS || *end)
        return reader_fail(reader, node, "must be I/N with I from 0 to N - 1, as in 0/4, not '%s'",
                           node->text);
    *(Shard *)field = (Shard){(int)index, (int)count};
    return true;
}

static bool read_options(Call *call, BatchOptions *options)
{
    static const SettingType setting_shard = {"shard", sizeof(Shard), read_shard};
    static const Setting shard = {"shard", &setting_shard};
    options->shard = (Shard){0, 1};
    return call_read_option(call, &shard, &options->shard) &&
           call_read_jobs(call, options->remote ? 1 : processor_count(), &options->threads);
}

static const char *database_path(Call *call, Shard shard)
{
    if (call_option(call, "output"))
        return call_option(call, "output");
    Arena *arena = call->reader.arena;
    const char *stem = file_stem(arena, call->operands[0]);
    return shard.count == 1 ? arena_printf(arena, "%s.db", stem)
                            : arena_printf(arena, "%s-%d-of-%d.db", stem, shard.index, shard.count);
}

static size_t total_of(const Runner *runner)
{
    return runner->expected > runner->progress.total ? runner->expected : runner->progress.total;
}

static void show_progress(void *context, const RunProgress *progress)
{
    Runner *runner = context;
    RunProgress shown = *progress;
    shown.total = total_of(runner);
    progress_bar_draw(&runner->bar, &shown);
}

static void show_failure(void *context, const BatchItem *item, int replication, const char *message)
{
    Runner *runner = context;
    runner->failed_items += item->settings != NULL;
    size_t printed = runner->causes.list.count;
    if (printed == MOST_FAILURES_PRINTED || (size_t)names_add(&runner->causes, message) < printed)
        return;
    progress_bar_erase(&runner->bar);
    Text slot = {0};
    study_describe_slot(runner->checked->batch.study, item->slot, &slot);
    if (item->settings) {
        text_add(&slot, " with ");
        node_write_json(item->settings, &slot);
    } else {
        text_printf(&slot, ", replication %d,", replication);
    }
    fprintf(stderr, "tirasim: %s failed: %s\n", text_string(&slot), message);
    text_free(&slot);
}

static void print_summary(const Runner *runner, const RunProgress *progress)
{
    fprintf(stderr, "%s: %zu new run%s in %.1f s", runner->database, progress->finished,
            progress->finished == 1 ? "" : "s", progress_bar_elapsed_s(&runner->bar));
    if (progress->reused)
        fprintf(stderr, ", %zu already stored", progress->reused);
    if (progress->failed)
        fprintf(stderr, ", %zu failed (see the view '%s')", progress->failed,
                runner->failed_items == progress->failed ? "candidates" : "failures");
    size_t left = total_of(runner) - progress->reused - progress->finished - progress->failed;
    if (left)
        fprintf(stderr, ", %zu left for the same command to finish", left);
    fputs("\n", stderr);
}

bool runner_read(Runner *runner, Call *call, RemoteTasks *remote)
{
    *runner = (Runner){call, .options = {.remote = remote,
                                         .on_progress = show_progress,
                                         .on_failure = show_failure,
                                         .context = runner}};
    if (!read_options(call, &runner->options))
        return false;
    Words sets = call_words(call, "set");
    const Study *study =
        study_read(&call->reader, (StudySource){call->operands[0], sets.items, sets.count});
    bool allow_code = call_option(call, "allow-code") != NULL;
    runner->checked =
        study ? batch_check(&call->reader, (Batch){study}, allow_code, runner->options.threads)
              : NULL;
    if (!runner->checked)
        return false;
    call->reader.error->message[0] = '\0'; /* a warning may have passed through it */
    runner->database = database_path(call, runner->options.shard);
    return true;
}

bool runner_begin(Runner *runner)
{
    Reader *reader = &runner->call->reader;
    keep_heap_between_runs();
    runner->options.cancel = signals_catch_stop();
    if (runner->checked->runs_code)
        signals_delay_crash();
    runner->writer = writer_open(runner->database, &runner->checked->build, reader->warnings,
                                 runner->options.cancel, reader->error);
    runner->bar = progress_bar_start();
    return runner->writer != NULL;
}

void runner_end(Runner *runner)
{
    runner->revision = (int)database_integer(writer_database(runner->writer),
                                             "SELECT number FROM stored_revisions WHERE id = %lld",
                                             writer_revision(runner->writer));
    writer_close(runner->writer);
    names_free(&runner->causes);
    release_heap();
    progress_bar_erase(&runner->bar);
    print_summary(runner, &runner->progress);
    signals_obey_stop();
}

bool runner_open_results(Runner *runner, OpenRevision *results)
{
    Store *store = call_open_store(runner->call, runner->database);
    const char *name = runner->checked->batch.study->name;
    *results = (OpenRevision){
        store,
        store ? store_select(store, name, runner->revision, runner->call->reader.error) : NULL};
    return results->revision != NULL;
}

void runner_suggest_next(const Runner *runner, const char *figure)
{
    const char *database = shell_word(runner->call->reader.arena, runner->database);
    if (isatty(STDOUT_FILENO) && runner->call->format == FORMAT_TEXT &&
        runner->options.shard.count == 1)
        printf("\nNext: tirasim report %s -o report.html, or tirasim plot %s %s -o figure.pdf\n",
               database, database, figure);
}
