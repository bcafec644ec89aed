#include "models/protocol/values.h"

int word_index(const char *const *words, const char *word)
{
    for (int i = 0; words[i]; i++)
        if (same_text(words[i], word))
            return i;
    return -1;
}

const Definition action_examples[] = {
    {"[\"no_op\", 0]", "Changes nothing."},
    {"[\"add_VMs\", 2]", "Adds that many VMs."},
    {"[\"remove_VMs\", 1]", "Removes that many VMs."},
    {"[\"set_VMs\", 12]", "Orders that size, as `number_of_VMs` counts it."},
    {"[\"resize_VMs\", -1]", "Moves every worker that many steps along the list of flavours. It "
                             "does nothing in a scenario."},
    {"[\"set_cpus\", 1.5]", "Gives every worker that many CPUs, rounded to the nearest "
                            "thousandth. It does nothing in a scenario."},
    {0},
};

enum { MOST_AMOUNT = 1000000000 };

bool action_is_valid(Action action)
{
    int least = action.kind == ACTION_RESIZE ? -MOST_AMOUNT : action.kind == ACTION_SET_CPUS;
    int most = action.kind == ACTION_NO_OP ? 0 : MOST_AMOUNT;
    return (unsigned)action.kind < ACTION_KINDS && action.amount >= least && action.amount <= most;
}

Action action_read_any(Scanner *scanner)
{
    static const char shape[] = "expected an action such as [\"add_VMs\", 1]";
    static const Action invalid = {ACTION_NO_OP, -1};
    if (scanner_peek(scanner) != '[' || !scanner_enter(scanner, '[') || !scanner_next_item(scanner))
        scanner_refuse(scanner, shape);
    int kind = word_index(action_names, scanner_string(scanner));
    if (!scanner_next_item(scanner))
        scanner_refuse(scanner, shape);
    double value = scanner_number(scanner);
    if (scanner_next_item(scanner))
        scanner_refuse(scanner, shape);
    if (kind < 0)
        return invalid;
    double amount = action_amount((ActionKind)kind, value);
    bool whole = fabs(amount) <= MOST_AMOUNT && amount == trunc(amount);
    return whole ? (Action){(ActionKind)kind, (int)amount} : invalid;
}

Action action_read(Scanner *scanner)
{
    Action action = action_read_any(scanner);
    if (!action_is_valid(action))
        scanner_refuse(scanner,
                       "expected no_op with 0; add_VMs, remove_VMs or set_VMs with a number of "
                       "VMs; resize_VMs with a whole number; or set_cpus with 0.001 to 1000000, "
                       "in the action that ends");
    return action;
}

void action_write(Action action, Text *json)
{
    text_add(json, "[\"");
    text_add(json, action_names[action.kind]);
    text_add(json, "\", ");
    text_add_number(json, action_value(action));
    text_add(json, "]");
}

void measurements_write(const char *const *names, const double *values, int count, Text *json)
{
    const char *separator = "";
    text_add(json, "{");
    for (int i = 0; i < count; i++) {
        if (!isfinite(values[i]))
            continue;
        text_add(json, separator);
        text_add_json_string(json, names[i]);
        text_add(json, ": ");
        text_add_number(json, values[i]);
        separator = ", ";
    }
    text_add(json, "}");
}

void metric_set_init(MetricSet *set, const MetricList *list)
{
    *set = (MetricSet){.bytes_in = -1, .bytes_out = -1};
    for (int i = 0; i < list->count; i++)
        if (list->used[i])
            set->count = names_add(&set->names, list->names[i]) + 1;
    set->network_usage = names_find(&set->names, "network_usage");
    if (set->network_usage >= 0) {
        set->bytes_in = names_add(&set->names, "bytes_in");
        set->bytes_out = names_add(&set->names, "bytes_out");
    }
    set->paid_vms = names_find(&set->names, "paid_VMs");
    set->vms = set->paid_vms >= 0 ? names_add(&set->names, "number_of_VMs") : -1;
}

void metric_set_free(MetricSet *set)
{
    names_free(&set->names);
}

bool measurements_read(const MetricSet *set, int required, Derivation derivation, Span object,
                       double values[METRIC_SET_MOST], Error *error)
{
    for (size_t i = 0; i < set->names.list.count; i++)
        values[i] = NAN;
    Scanner scanner;
    scanner_start(&scanner, object);
    for (scanner_enter(&scanner, '{'); scanner_next_member(&scanner);) {
        int place = names_find(&set->names, scanner.word);
        char first = scanner_peek(&scanner);
        if (place >= 0 && (first == '-' || (first >= '0' && first <= '9')))
            values[place] = scanner_number(&scanner);
        else
            scanner_skip(&scanner);
    }
    if (set->network_usage >= 0) {
        double sum = values[set->bytes_in] + values[set->bytes_out];
        if (!isnan(sum) && (derivation == DERIVE_ALWAYS || isnan(values[set->network_usage])))
            values[set->network_usage] = sum;
    }
    /* Tiramola measures once an action is complete, when no VM is still leaving. */
    if (set->paid_vms >= 0 && isnan(values[set->paid_vms]))
        values[set->paid_vms] = values[set->vms];
    for (int i = 0; i < required; i++)
        if (!isfinite(values[i]))
            return fail(error, "the measurement '%s' is missing, or is not a finite number",
                        set->names.list.items[i]);
    return true;
}
