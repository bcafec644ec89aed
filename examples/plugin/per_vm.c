/* An autoscaler as a plug-in: it keeps the load on each VM near a target.
 *
 *     cc -O2 -shared -fPIC per_vm.c -o per_vm.so -lm
 */
#include <tirasim/models.h>

#include <math.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* The places of the metrics that study.yaml lists. */
enum { NUMBER_OF_VMS, NEXT_LOAD, METRIC_COUNT };

typedef struct {
    const tirasim_setup *setup;
    double load_per_vm;
    int change; /* in VMs, for the current observation */
} PerVm;

static void *refuse(tirasim_error *error, const char *cause)
{
    snprintf(error->message, sizeof error->message, "%s", cause);
    return NULL;
}

static void *create(const tirasim_setup *setup, tirasim_error *error)
{
    if (setup->metric_count != METRIC_COUNT ||
        strcmp(setup->metric_names[NUMBER_OF_VMS], "number_of_VMs") != 0)
        return refuse(error, "the policy needs metrics: [number_of_VMs, next_load]");
    double load_per_vm = 2500;
    for (size_t i = 0; i < setup->param_count; i++)
        if (strcmp(setup->params[i].name, "load_per_vm") == 0)
            load_per_vm = setup->params[i].number;
    if (!(load_per_vm > 0))
        return refuse(error, "load_per_vm must be a number above 0");
    PerVm *self = malloc(sizeof *self);
    if (self)
        *self = (PerVm){setup, load_per_vm, 0};
    return self;
}

static bool observe(void *state, const tirasim_observation *observation, tirasim_error *error)
{
    PerVm *self = state;
    const tirasim_setup *setup = self->setup;
    double wanted = setup->masters + ceil(observation->values[NEXT_LOAD] / self->load_per_vm);
    wanted = fmax(setup->min_vms, fmin(wanted, setup->max_vms));
    self->change = (int)(wanted - observation->values[NUMBER_OF_VMS]);
    return true;
}

static bool suggest(void *state, tirasim_action *action, tirasim_error *error)
{
    int change = ((const PerVm *)state)->change;
    action->kind = change > 0 ? TIRASIM_ADD_VMS : change < 0 ? TIRASIM_REMOVE_VMS : TIRASIM_NO_OP;
    action->amount = abs(change);
    return true;
}

const tirasim_plugin tirasim_plugin_entry = {
    .abi = TIRASIM_PLUGIN_ABI,
    .create = create,
    .destroy = free,
    .observe = observe,
    .suggest = suggest,
};
