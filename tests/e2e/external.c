/* Other people's engines inside the simulator: the models `external` and `plugin`. */
#include "tests/support/studies.h"

#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <unistd.h>

#define WORLD                                                                                      \
    "load: {sine: {mean: 20000, amplitude: 12000, period: 6h}}\n"                                  \
    "cluster: {vms: {initial: 8, min: 4, max: 15}}\n"

#define BRIEF_WORLD "replications: 1\n" WORLD "evaluate: {duration: 1h}\n"

/* For a shell script. */
#define REPLY "echo '{\"action\": [\"no_op\", 0]}'"
#define GROW_AT_ALL "while read -r line; do echo '{\"action\": [\"add_VMs\", 1]}'; done"
#define REPLY_TO_ALL "while read -r line; do " REPLY "; done"

static Finished run(const char *study, const char *database)
{
    return tirasim("run", write_file("study.yaml", study), "-o", database, "--allow-code", "-j8");
}

static const char *scripted(const char *script, const char *keys)
{
    return formatted("{model: external, command: [sh, %s], %s}",
                     write_file(fresh_name(".sh"), script), keys);
}

static void assert_same_runs(const char *database, int count)
{
    assert_near(query_number(database, "SELECT count(*) FROM results"), 2 * count, 0);
    assert_near(query_number(database, "SELECT count(*) FROM (SELECT DISTINCT replication, "
                                       "fingerprint, reward, states, splits FROM results)"),
                count, 0);
}

static void an_engine_outside_gives_the_results_that_it_gives_inside(void **state)
{
    write_file("tree.yaml",
               "{model: MDP-DT, strategy: half_chain, discount: 0.5, initial_qvalues: 0,"
               "parameters: [number_of_VMs, next_load, load_one], split_error: 0.01,"
               "actions: {no_op: [0], add_VMs: [1, 2], remove_VMs: [1, 2]},"
               "initial_parameters: {}, min_measurements: 4}");
    write_file("clock.yaml", "{model: hpa}");
    const char *const models[][2] = {{"tree.yaml", "epsilon: 0.5"}, {"clock.yaml", "interval: 7m"}};
    for (size_t i = 0; i < COUNT_OF(models); i++) {
        const char *database = fresh_name(".db");
        output_of(run(formatted("replications: 6\n" WORLD "train: {duration: 3d}\n"
                                "control: {wait_for_actions: false}\n"
                                "evaluate: {duration: 6h, learn: false}\npolicies:\n"
                                "  inside: {file: %s, %s}\n"
                                "  outside: {model: external, command: ['%s', decide, %s], %s}\n",
                                models[i][0], models[i][1], PROGRAM, models[i][0], models[i][1]),
                      database));
        assert_same_runs(database, 6);
    }
}

static void the_first_line_has_the_setup_and_the_last_says_done(void **state)
{
    const char *policy =
        scripted("tee lines | " REPLY_TO_ALL, "params: {a: 1}, metrics: [cpu_idle]");
    const char *study =
        formatted(BRIEF_WORLD "policies: {p: %s}\nsweep: {policies.p.params.a: [0.5]}", policy);
    output_of(run(study, "lines.db"));
    const char *lines = read_file("lines");
    assert_contains(lines, "{\"setup\": {\"min_vms\": 4, \"max_vms\": 15, \"interval_s\": 300,");
    assert_contains(lines, "\"params\": {\"a\":0.5}}, \"time_s\": 300, \"phase\": \"evaluate\", "
                           "\"measurements\": {\"cpu_idle\": ");
    assert_string_equal(strstr(lines, "\"done\""), "\"done\": true}\n");
    output_of(run(formatted("%s\nrecord: none", study), "unrecorded.db"));
    assert_string_equal(read_file("lines"), lines);
}

static void a_misbehaving_engine_fails_only_its_own_run(void **state)
{
    static const char *const cases[][3] = {
        {"echo 'out of luck' >&2; exit 3", "exited with status 3 instead of answering%out of luck"},
        {"read -r line; " REPLY "; kill -KILL $$", "killed by signal 9"},
        {"exec <&-; " REPLY "; " REPLY, "exited with status 0 instead of answering"},
        {"sleep 600 & exit 4", "exited with status 4"},
        {"sleep 600", "did not answer within its timeout of 200ms", "timeout: 200ms"},
        {"exec >&-; yes >&2", "did not answer within its timeout", "timeout: 200ms"},
        {REPLY_TO_ALL "; sleep 600", "did not % within its timeout", "timeout: 1s"},
        {REPLY_TO_ALL "; exit 5", "exited with status 5 after the last line"},
        {"printf 'hello \\377\\n'; cat", "answered _hello ?_: expected a JSON object"},
        {"echo '{\"action\": [\"add_VMs\", -1]}'; cat", "a number of VMs"},
        {"echo '{\"states\": 1}'; cat", "_action_ is missing"},
        {"echo '{\"error\": \"no model\"}'; cat", "no model"},
        {"yes | tr -d '\\n'", "more than the limit"},
        {REPLY "; " REPLY_TO_ALL, "more lines than it was sent"},
    };
    const char *study = BRIEF_WORLD "policies:\n  sound: {model: static}\n";
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        study = formatted("%s  p%zu: %s\n", study, i,
                          scripted(cases[i][0], cases[i][2] ? cases[i][2] : ""));
    assert_int_equal(run(study, "broken.db").status, 1);
    assert_string_equal(query_text("broken.db", "SELECT group_concat(policy) FROM results"),
                        "sound");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *rows = formatted("FROM failures WHERE policy = 'p%zu'", i);
        if (query_number("broken.db",
                         formatted("SELECT message LIKE '%%%s%%' %s", cases[i][1], rows)) != 1)
            fail_msg("%s: %s", cases[i][0],
                     query_text("broken.db", formatted("SELECT message %s", rows)));
    }
}

static void assert_ends(const char *pid_file)
{
    const char *path = formatted("/proc/%ld/cmdline", strtol(read_file(pid_file), NULL, 10));
    for (int tries = 0; tries < 2000; tries++, usleep(10000)) {
        FILE *file = fopen(path, "r");
        bool runs = file && fgetc(file) != EOF;
        if (file)
            fclose(file);
        if (!runs)
            return;
    }
    fail_msg("the process in %s still runs", pid_file);
}

static void no_process_outlives_its_run_or_the_simulator(void **state)
{
    const char *policy = scripted("sleep 600 & echo $! >helper; " REPLY_TO_ALL, "");
    output_of(run(formatted(BRIEF_WORLD "policies: {p: %s}", policy), "helper.db"));
    assert_ends("helper");
    const int signals[] = {SIGKILL, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(signals); i++) {
        policy = scripted(formatted("echo $$ >engine; kill -%d $PPID; exec sleep 600", signals[i]),
                          "timeout: 1h");
        assert_int_not_equal(
            run(formatted(BRIEF_WORLD "policies: {p: %s}", policy), fresh_name(".db")).status, 0);
        assert_ends("engine");
    }
}

static void commands_count_from_the_study_and_are_reused_only_with_inputs(void **state)
{
    mkdir("inner", 0777);
    chmod(write_file("inner/agent", "#!/bin/sh\nprintf x >>$1; " REPLY_TO_ALL), 0777);
    write_file("inner/s.yaml",
               BRIEF_WORLD "policies:\n"
                           "  listed: {model: external, command: [agent, a], outputs: a,\n"
                           "           inputs: [weights]}\n"
                           "  empty: {model: external, command: [agent, c], outputs: c,\n"
                           "          inputs: []}\n"
                           "  unlisted: {model: external, command: [./agent, b], outputs: ./b}\n");
    const char *const weights[] = {"1", "1", "2"};
    for (size_t i = 0; i < COUNT_OF(weights); i++) {
        write_file("inner/weights", weights[i]);
        output_of(tirasim("run", "inner/s.yaml", "--allow-code"));
    }
    assert_contains(refusal_of(tirasim("run", "inner/s.yaml")), "--allow-code");
    assert_string_equal(read_file("inner/a"), "xx");
    assert_string_equal(read_file("inner/b"), "xxx");
    assert_string_equal(read_file("inner/c"), "x");
    assert_contains(
        refusal_of(run(BRIEF_WORLD "policies: {p: {model: external, command: sh a.sh}}", "x.db")),
        "no program 'sh a.sh'");
}

static void every_file_that_a_command_names_is_in_the_key(void **state)
{
    static const char *const commands[] = {"[./named]",
                                           "[named]",
                                           "[found]",
                                           "[sh, named]",
                                           "[sh, -c, '. ./${0%:*}', 'named:main']",
                                           "[sh, -c, '. ./${0#@}', '@named']",
                                           "[sh, -c, 'sh named 2>>said']",
                                           "[sh, -c, '. ./${0#*=}', --script=named]"};
    mkdir("bin", 0777);
    assert_int_equal(symlink("../named", "bin/found"), 0);
    setenv("PATH", formatted("%s:bin", getenv("PATH")), true);
    write_file("said", "");
    for (size_t i = 0; i < COUNT_OF(commands); i++) {
        const char *database = fresh_name(".db");
        const char *study =
            formatted(BRIEF_WORLD "policies: {p: {model: external, command: %s, inputs: %s}}",
                      commands[i], write_file("data", "1"));
        chmod(write_file("named", "#!/bin/sh\necho hello >&2; " REPLY_TO_ALL), 0777);
        output_of(run(study, database));
        assert_contains(run(study, database).err, " 0 new runs");
        write_file("named", "#!/bin/sh\n" GROW_AT_ALL);
        output_of(run(study, database));
        assert_true(query_number(database, "SELECT actions FROM results") > 0);
    }
}

/* The second of three runs makes each edit, as a user might at that moment. */
static void no_run_is_stored_that_may_have_met_other_bytes(void **state)
{
    static const struct {
        const char *edit, *message;
        int stored;
    } cases[] = {
        {"echo 2 >weights", "weights has changed", 1},
        {"echo '#' >>edited.sh", "edited.sh has changed", 1},
        {"rm weights", "weights is not on this machine", 1},
        {"sleep 0.05; echo 2 >weights; echo 1 >weights", "was written to during the run", 2},
    };
    write_file("edited.yaml", WORLD "replications: 3\nevaluate: {duration: 1h}\npolicies:\n"
                                    "  p: {model: external, command: [sh, edited.sh], inputs: "
                                    "weights}\n  fixed: {model: static}\n");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *database = fresh_name(".db");
        write_file("starts", "");
        write_file("weights", "1\n");
        write_file("edited.sh", formatted("printf x >>starts; if [ $(cat starts) = xx ]; then %s; "
                                          "fi; " REPLY_TO_ALL "\n",
                                          cases[i].edit));
        Finished finished = tirasim("run", "edited.yaml", "-o", database, "-j1", "--allow-code");
        assert_int_equal(finished.status, 1);
        assert_contains(finished.err, cases[i].message);
        assert_int_equal(count_rows(database, "results WHERE policy = 'p'"), cases[i].stored);
        assert_int_equal(count_rows(database, "results WHERE policy = 'fixed'"), 3);
    }
}

static const char *compiled(const char *source, const char *library)
{
    const char *const words[] = {"cc",   "-shared", "-fPIC", "-I",  source_path("models/include"),
                                 source, "-o",      library, "-lm", NULL};
    output_of(run_program(words, NULL));
    return library;
}

static void the_two_examples_agree(void **state)
{
    compiled(source_path("examples/plugin/per_vm.c"), "per_vm.so");
    output_of(run(formatted("replications: 2\n" WORLD "evaluate: {duration: 1d}\npolicies:\n"
                            "  c: {model: plugin, library: per_vm.so, params: {load_per_vm: 2100},"
                            " metrics: [number_of_VMs, next_load]}\n"
                            "  python: {model: external, command: [python3, '%s'],"
                            " params: {load_per_vm: 2100}}\n",
                            source_path("examples/external/agent.py")),
                  "examples.db"));
    assert_same_runs("examples.db", 2);
    assert_true(query_number("examples.db", "SELECT min(actions) FROM results") > 20);
}

/* Both order the size that the minute of the run has in a list. */
static void a_plugin_and_a_program_set_the_size_within_the_bounds(void **state)
{
    compiled(
        write_file("set.c",
                   "#include <tirasim/models.h>\n#include <stdlib.h>\n"
                   "void *create(const tirasim_setup *s, tirasim_error *e)"
                   "{ return calloc(1, sizeof(int)); }"
                   "bool observe(void *s, const tirasim_observation *o, tirasim_error *e)"
                   "{ *(int *)s = (int[]){5, 50, 0, 3, 3}[(int)o->time_s / 60 - 1]; return true; }"
                   "bool suggest(void *s, tirasim_action *a, tirasim_error *e)"
                   "{ *a = (tirasim_action){TIRASIM_SET_VMS, *(int *)s}; return true; }"
                   "const tirasim_plugin tirasim_plugin_entry ="
                   "{TIRASIM_PLUGIN_ABI, create, free, observe, suggest};"),
        "set.so");
    const char *script = "for n in 5 50 0 3 3; do read -r line; "
                         "echo \"{\\\"action\\\": [\\\"set_VMs\\\", $n]}\"; done; " REPLY_TO_ALL;
    output_of(run(formatted("replications: 1\nload: {constant: 10}\nevaluate: {duration: 5m}\n"
                            "cluster: {profile: web, vms: {initial: 2, min: 0, max: 9}}\n"
                            "control: {interval: 1m, wait_for_actions: false}\n"
                            "policies: {c: {model: plugin, library: set.so}, sh: %s}",
                            scripted(script, "")),
                  "set.db"));
    assert_same_runs("set.db", 1);
    assert_string_equal(
        query_text("set.db", "SELECT group_concat(serving_vms) FROM steps WHERE policy = 'c'"),
        "2,5,9,0,3");
}

static void a_plugin_that_is_written_over_runs_on_as_it_was(void **state)
{
    compiled(source_path("examples/plugin/per_vm.c"), "live.so");
    const char *plugin = "{model: plugin, library: live.so, metrics: [number_of_VMs, next_load],"
                         " params: {load_per_vm: 2100}";
    write_file("live.yaml",
               formatted(BRIEF_WORLD "policies: {a: %s}, writer: %s, b: %s, timeout: 1m}}", plugin,
                         scripted("echo junk >live.so; " REPLY_TO_ALL, ""), plugin));
    output_of(tirasim("run", "live.yaml", "-j1", "--allow-code"));
    assert_string_equal(read_file("live.so"), "junk\n");
    assert_int_equal(
        count_rows("live.db", "(SELECT DISTINCT fingerprint FROM results WHERE policy < 'c')"), 1);
    output_of(tirasim("replay", "live.db", "a", "--allow-code"));
}

static void a_plugin_is_checked_and_can_fail_its_run(void **state)
{
    compiled(source_path("examples/plugin/per_vm.c"), "per_vm.so");
    compiled(write_file("old.c", "const int tirasim_plugin_entry = 0;"), "old.so");
    compiled(write_file("other.c", "int other;"), "other.so");
    Finished finished = run(
        BRIEF_WORLD "policies: {a: {model: plugin, library: per_vm.so},"
                    "b: {model: plugin, library: old.so}, c: {model: plugin, library: other.so}}",
        "plugins.db");
    assert_int_equal(finished.status, 1);
    assert_contains(finished.err, "create() failed: the policy needs metrics");
    assert_contains(finished.err, "built for version 0");
    assert_contains(finished.err, "does not define tirasim_plugin_entry");
    assert_contains(
        refusal_of(run(BRIEF_WORLD "policies: {p: {model: plugin, library: old.c}}", "x.db")),
        "not a shared library");
}

static void a_plugin_that_crashes_loses_no_finished_run(void **state)
{
    compiled(write_file("crash.c", "#include <stdlib.h>\n"
                                   "__attribute__((constructor)) void crash(void) { abort(); }"),
             "crash.so");
    write_file("crash.yaml",
               BRIEF_WORLD "policies: {a: {model: static}, b: {model: plugin, library: crash.so}}");
    assert_int_equal(tirasim("run", "crash.yaml", "-j1", "--allow-code").status, 128 + SIGABRT);
    assert_string_equal(query_text("crash.db", "SELECT group_concat(policy) FROM results"), "a");
}

static void a_plugin_that_hangs_fails_only_its_own_run(void **state)
{
    compiled(write_file("hang.c",
                        "#include <tirasim/models.h>\n#include <stdlib.h>\n"
                        "#include <unistd.h>\n"
                        "#define IN(n) (((const tirasim_setup *)s)->params->number == n)\n"
                        "void *create(const tirasim_setup *s, tirasim_error *e)"
                        "{ while IN(1) free(malloc(5000)); return (void *)s; }"
                        "bool observe(void *s, const tirasim_observation *o, tirasim_error *e)"
                        "{ while (IN(2) && o->time_s > 900) pause(); return true; }"
                        "bool suggest(void *s, tirasim_action *a, tirasim_error *e)"
                        "{ return usleep(IN(3) ? 1500000 : 60000) == 0; }"
                        "void destroy(void *s) { while IN(4); }"
                        "const tirasim_plugin tirasim_plugin_entry ="
                        "{TIRASIM_PLUGIN_ABI, create, destroy, observe, suggest};"),
             "hang.so");
    Finished finished =
        run(BRIEF_WORLD "policies: {p: {model: plugin, library: hang.so, timeout: 500ms,"
                        " params: {n: 0}}}\nsweep: {policies.p.params.n: [0, 1, 2, 3, 4]}",
            "hang.db");
    assert_int_equal(finished.status, 1);
    assert_string_equal(query_text("hang.db", "SELECT group_concat(params) FROM results"),
                        "{\"policies.p.params.n\":0}");
    const char *messages = query_text("hang.db", "SELECT group_concat(message) FROM failures");
    const char *const functions[] = {"create", "observe", "suggest", "destroy"};
    for (size_t i = 0; i < COUNT_OF(functions); i++)
        assert_contains(messages,
                        formatted("%s() did not return within its timeout of 500ms", functions[i]));
}

/* It fails its run, to show what it was told. */
static void a_plugin_is_told_the_objective_and_an_earlier_version_still_loads(void **state)
{
    const char *const versions[] = {"1", "TIRASIM_PLUGIN_ABI", "TIRASIM_PLUGIN_ABI + 1"};
    const char *const said[] = {"told 250 99 0.9", "told 250 99 0.9", "build it again"};
    for (size_t i = 0; i < COUNT_OF(versions); i++) {
        compiled(
            write_file("told.c",
                       formatted("#include <tirasim/models.h>\n#include <stdio.h>\n"
                                 "void *create(const tirasim_setup *s, tirasim_error *e)"
                                 "{ sprintf(e->message, \"told %%g %%g %%g\", s->slo_latency_ms,"
                                 " s->slo_percentile, s->slo_served); return 0; }"
                                 "bool observe(void *s, const tirasim_observation *o,"
                                 " tirasim_error *e) { return true; }"
                                 "bool suggest(void *s, tirasim_action *a, tirasim_error *e)"
                                 "{ return true; } void destroy(void *s) {}"
                                 "const tirasim_plugin tirasim_plugin_entry ="
                                 "{%s, create, destroy, observe, suggest};",
                                 versions[i])),
            "told.so");
        write_file("told.yaml", BRIEF_WORLD "policies: {p: {model: plugin, library: told.so}}");
        assert_contains(tirasim("run", "told.yaml", "--allow-code", "--set",
                                "control.slo={latency: 250ms, percentile: 99, served: 0.9}")
                            .err,
                        said[i]);
    }
}

RUN_TESTS(TEST(a_plugin_is_told_the_objective_and_an_earlier_version_still_loads),
          TEST(a_plugin_that_crashes_loses_no_finished_run),
          TEST(a_plugin_that_hangs_fails_only_its_own_run),
          TEST(an_engine_outside_gives_the_results_that_it_gives_inside),
          TEST(the_first_line_has_the_setup_and_the_last_says_done),
          TEST(a_misbehaving_engine_fails_only_its_own_run),
          TEST(no_process_outlives_its_run_or_the_simulator),
          TEST(commands_count_from_the_study_and_are_reused_only_with_inputs),
          TEST(every_file_that_a_command_names_is_in_the_key),
          TEST(no_run_is_stored_that_may_have_met_other_bytes),
          TEST(a_plugin_that_is_written_over_runs_on_as_it_was), TEST(the_two_examples_agree),
          TEST(a_plugin_and_a_program_set_the_size_within_the_bounds),
          TEST(a_plugin_is_checked_and_can_fail_its_run))
