/* `tirasim decide`, and training files in studies. */
#include "tests/support/support.h"

#define MODEL                                                                                      \
    "model: MDP, actions: {no_op: [0], add_VMs: [1], remove_VMs: [1]}, initial_qvalues: 0, "       \
    "discount: 0.5, parameters: {number_of_VMs: {values: [4, 5, 6, 7]}, "                          \
    "network_usage: {limits: [0, 1e15, 2e15]}}"

#define AT(vms, served)                                                                            \
    "{\"number_of_VMs\": " #vms ", \"total_throughput\": " #served ", \"bytes_in\": 1, "           \
    "\"bytes_out\": 2}"

/* Under the default reward, they teach going from 4 VMs to 6 and staying there. */
static const char experiences[] = "\xEF\xBB\xBF[" AT(4, 0) ", [\"add_VMs\", 1], " AT(
    5, 9000) "]\r\n"
             "[" AT(5, 0) ", [\"add_VMs\", 1], " AT(
                 6, 9000) "]\r\n\r\n"
                          "[" AT(7, 0) ", [\"add_VMs\", 1], " AT(
                              8, 9000) "]\r\n"
                                       "[" AT(6, 0) ", [\"no_op\", 0], " AT(6, 9000) "]\r\n";

static Finished decide(const char *model, const char *option, const char *input)
{
    const char *const words[] = {PROGRAM, "decide", write_file("model.yaml", model), option, NULL};
    return run_program(words, input);
}

static void each_line_gets_one_until_done(void **state)
{
    static const char input[] = "{\"measurements\": " AT(
        4, 0) "}\r\n"
              "nonsense\n"
              "{\"action\": [\"add_VMs\", 1], \"measurements\": " AT(4, 9000) "}\n"
                                                                              "{\"done\": true}\n"
                                                                              "never read";
    Finished finished = decide("{" MODEL ", colour: red}", NULL, input);
    const char *rest = "\"legal\": [[\"no_op\", 0], [\"add_VMs\", 1]], \"states\": 8}\n";
    assert_string_equal(
        output_of(finished),
        formatted("{\"action\": [\"no_op\", 0], %s"
                  "{\"error\": \"expected a JSON object at column 1\"}\n"
                  "{\"action\": [\"add_VMs\", 1], %s{\"action\": [\"add_VMs\", 1], %s",
                  rest, rest, rest));
    assert_contains(finished.err, "unknown key 'colour'");
}

static void training_is_counted_and_precedes_the_first_reply(void **state)
{
    write_file("experiences.txt", experiences);
    const char *const ways[][2] = {{"{" MODEL "}", "--train=experiences.txt"},
                                   {"{" MODEL ", training_file: experiences.txt}", NULL}};
    for (size_t i = 0; i < COUNT_OF(ways); i++) {
        Finished finished = decide(ways[i][0], ways[i][1], "{\"measurements\": " AT(5, 0) "}");
        assert_contains(output_of(finished), "{\"action\": [\"add_VMs\", 1]");
        assert_contains(finished.err, "3 learnt, 1 skipped");
        assert_string_equal(read_file("experiences.txt"), experiences);
    }
}

static void the_setups_params_override_the_model(void **state)
{
    const char *input = "{\"setup\": {\"params\": {\"vms\": 7}}, \"measurements\": " AT(4, 0) "}";
    assert_contains(output_of(decide("{model: static, vms: 2}", NULL, input)), "[\"add_VMs\", 3]");
}

static void bad_models_are_refused(void **state)
{
    assert_contains(refusal_of(decide("model: MDP\ndiscount: 2", NULL, "")), "model.yaml:");
    assert_contains(refusal_of(decide("[1]", NULL, "")), "expected a model");
    assert_contains(refusal_of(decide("{model: external, command: cat, metrics: x}", NULL, "")),
                    "--allow-code");
    assert_contains(refusal_of(tirasim("decide", "absent.json")), "absent.json");
}

static const char study_with_file[] = "replications: 2\n"
                                      "load: {constant: 9000}\n"
                                      "cluster: {vms: {initial: 4, min: 4, max: 7}}\n"
                                      "evaluate: {duration: 3h, learn: false}\n"
                                      "policies: {p: {" MODEL ", training_file: trained.txt}}\n";

static void a_policy_starts_from_its_training_file(void **state)
{
    write_file("trained.txt", experiences);
    const char *database = run_study(study_with_file);
    assert_near(query_number(database, "SELECT vms FROM steps ORDER BY time_s DESC"), 6, 0);

    write_file("trained.txt", formatted("%s[{}, [\"no_op\", 0], {}]\n", experiences));
    assert_contains(refusal_of(tirasim("run", write_file("trained.yaml", study_with_file))),
                    "trained.txt:6: the measurement");
}

RUN_TESTS(TEST(each_line_gets_one_until_done),
          TEST(training_is_counted_and_precedes_the_first_reply),
          TEST(the_setups_params_override_the_model), TEST(bad_models_are_refused),
          TEST(a_policy_starts_from_its_training_file))
