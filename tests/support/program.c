/* Drives the built program, and reads what it leaves. */
#include "tests/support/support.h"

#include <fcntl.h>
#include <spawn.h>
#include <sqlite3.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double timeval_s(struct timeval time)
{
    return (double)time.tv_sec + (double)time.tv_usec / 1e6;
}

Finished run_program(const char *const *words, const char *input)
{
    posix_spawn_file_actions_t files;
    posix_spawn_file_actions_init(&files);
    posix_spawn_file_actions_addopen(&files, STDIN_FILENO, write_file(".in", input ? input : ""),
                                     O_RDONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDOUT_FILENO, write_file(".out", ""), O_WRONLY, 0);
    posix_spawn_file_actions_addopen(&files, STDERR_FILENO, write_file(".err", ""), O_WRONLY, 0);

    Time start = real_time();
    pid_t child = 0;
    int failure = posix_spawnp(&child, words[0], &files, NULL, (char *const *)words, environ);
    posix_spawn_file_actions_destroy(&files);
    if (failure)
        return (Finished){127, "", formatted("%s: %s", words[0], strerror(failure))};

    int status = 0;
    struct rusage usage;
    assert_int_equal(wait4(child, &status, 0, &usage), child);
    double wall_s = to_seconds(real_time() - start);
    return (Finished){
        .status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status),
        .out = read_file(".out"),
        .err = read_file(".err"),
        .cpu_s = timeval_s(usage.ru_utime) + timeval_s(usage.ru_stime),
        .wall_s = wall_s,
        .peak_mb = (double)usage.ru_maxrss / 1024,
    };
}

const char *output_of(Finished finished)
{
    if (finished.status != 0)
        fail_msg("exit status %d: %s", finished.status, finished.err);
    return finished.out;
}

const char *refusal_of(Finished finished)
{
    if (finished.status != 2)
        fail_msg("exit status %d, not 2: %s", finished.status, finished.err);
    return finished.err;
}

static void release_json(void *json)
{
    json_decref(json);
}

json_t *parse_json(const char *text)
{
    json_error_t error;
    json_t *json = json_loads(text, 0, &error);
    if (!json)
        fail_msg("%s in: %s", error.text, text);
    arena_defer(scratch_arena(), release_json, json);
    return json;
}

static const json_t *row_field(const json_t *rows, size_t row, const char *column)
{
    const json_t *field = json_object_get(json_array_get(rows, row), column);
    if (!field)
        fail_msg("no column '%s' in row %zu", column, row);
    return field;
}

double row_number(const json_t *rows, size_t row, const char *column)
{
    const json_t *field = row_field(rows, row, column);
    return json_is_number(field) ? json_number_value(field) : NAN;
}

const char *row_text(const json_t *rows, size_t row, const char *column)
{
    return json_string_value(row_field(rows, row, column));
}

const char *run_study(const char *study)
{
    const char *database = fresh_name(".db");
    output_of(tirasim("run", write_file(fresh_name(".yaml"), study), "-o", database));
    return database;
}

typedef struct {
    double number;
    const char *text;
} Answer;

static Answer query(const char *database, const char *sql)
{
    sqlite3 *connection = NULL;
    sqlite3_stmt *statement = NULL;
    Answer answer = {NAN};
    sqlite3_open_v2(database, &connection, SQLITE_OPEN_READWRITE, NULL);
    sqlite3_busy_timeout(connection, 30000);
    bool ok = sqlite3_prepare_v2(connection, sql, -1, &statement, NULL) == SQLITE_OK &&
              sqlite3_step(statement) == SQLITE_ROW;
    if (ok && sqlite3_column_type(statement, 0) != SQLITE_NULL) {
        answer.number = sqlite3_column_double(statement, 0);
        answer.text = formatted("%s", sqlite3_column_text(statement, 0));
    }
    const char *cause = formatted("%s", sqlite3_errmsg(connection));
    sqlite3_finalize(statement);
    sqlite3_close(connection);
    if (!ok)
        fail_msg("%s: %s", sql, cause);
    return answer;
}

double query_number(const char *database, const char *sql)
{
    return query(database, sql).number;
}

const char *query_text(const char *database, const char *sql)
{
    return query(database, sql).text;
}
