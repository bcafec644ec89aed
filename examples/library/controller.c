/* A controller around the installed library. It steers a make-believe cluster, and prints the size
 * that it ends at. Given the name of a training file, it carries on from its last run.
 *
 *     cc controller.c -o controller $(pkg-config --cflags --libs tirasim-models)
 */
#include <tirasim/models.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>

enum { LOAD = 9000, LOAD_PER_VM = 1500, EXPLORING_STEPS = 500, STEPS = 520 };

static const char model[] = "model: MDP\n"
                            "parameters: {number_of_VMs: {values: [1, 2, 3, 4, 5, 6, 7, 8]}}\n"
                            "actions: {no_op: [0], add_VMs: [1], remove_VMs: [1]}\n"
                            "discount: 0.5\n"
                            "initial_qvalues: 0\n"
                            "reward: total_throughput - 800 * number_of_VMs\n";

/* A real controller would ask its monitor here, and its cloud in carry_out(). */
static void measure(int vms, double values[2])
{
    values[0] = vms;
    values[1] = vms * LOAD_PER_VM < LOAD ? vms * LOAD_PER_VM : LOAD;
}

static int carry_out(tirasim_action action, int vms)
{
    return action.kind == TIRASIM_REMOVE_VMS ? vms - action.amount : vms + action.amount;
}

static bool steer(tirasim_engine *engine, int *vms, tirasim_error *error)
{
    static const char *const names[] = {"number_of_VMs", "total_throughput"};
    double values[2];
    tirasim_observation observation = {.count = 2, .names = names, .values = values};
    measure(*vms, values);
    if (!tirasim_observe(engine, &observation, error))
        return false;
    for (int step = 0; step < STEPS; step++) {
        tirasim_action action, legal[TIRASIM_MOST_ACTIONS];
        if (!tirasim_suggest(engine, &action, error))
            return false;
        size_t choices = tirasim_legal(engine, legal);
        if (step < EXPLORING_STEPS && choices > 0)
            action = legal[(size_t)rand() % choices];
        *vms = carry_out(action, *vms);
        measure(*vms, values);
        if (!tirasim_learn(engine, action, NAN, &observation, error))
            return false;
    }
    return true;
}

int main(int argc, char **argv)
{
    tirasim_options options = {.model_text = model, .training_file = argc > 1 ? argv[1] : NULL};
    tirasim_error error;
    int vms = 1;
    tirasim_engine *engine = tirasim_open(&options, &error);
    bool ok = engine && steer(engine, &vms, &error);
    tirasim_close(engine);
    if (ok)
        printf("%d VMs\n", vms);
    else
        fprintf(stderr, "%s\n", error.message);
    return ok ? EXIT_SUCCESS : EXIT_FAILURE;
}
