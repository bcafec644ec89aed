/* Actions and observations in JSON, as training files and the line protocol both have them. */
#pragma once

#include "base/definition.h"
#include "base/names.h"
#include "base/scanner.h"
#include "models/engine.h"

/* The place of a word in a list that ends in NULL, or -1. */
int word_index(const char *const *words, const char *word);

/* One of each kind, for the reference. */
extern const Definition action_examples[];

/* Whether the kind exists, and the amount is one that it can have. */
bool action_is_valid(Action action);

/* Reads ["add_VMs", 2]. If only its meaning is wrong, the action is not valid. */
Action action_read_any(Scanner *scanner);

/* The same, refusing one that is not valid. */
Action action_read(Scanner *scanner);
void action_write(Action action, Text *json);

/* An object of the finite ones among `count` named values. */
void measurements_write(const char *const *names, const double *values, int count, Text *json);

enum { METRIC_SET_MOST = METRIC_LIST_MOST + 3 };

/* The metrics to pick out of an object: the used ones of a metric list, in its order. */
typedef struct {
    Names names; /* those, and then any that they can be derived from */
    int count;
    int network_usage, bytes_in, bytes_out, paid_vms, vms; /* their places, or -1 */
} MetricSet;

void metric_set_init(MetricSet *set, const MetricList *list);
void metric_set_free(MetricSet *set);

/* How to come by network_usage where bytes_in and bytes_out are given. */
typedef enum { DERIVE_IF_MISSING, DERIVE_ALWAYS } Derivation;

/* Fills `values` from a well-formed object. The first `required` of the set must be finite numbers;
 * the others may be NAN. */
bool measurements_read(const MetricSet *set, int required, Derivation derivation, Span object,
                       double values[METRIC_SET_MOST], Error *error);
