#include "models/protocol/message.h"

#include "base/yaml.h"

#include <inttypes.h>

const char *const operation_names[] = {"value_iteration", "chain_split", "reset", "allow_splitting",
                                       NULL};

/* Starts a member of the object that `json` ends within. */
static Text *key(Text *json, const char *name)
{
    text_add(json, json->bytes[json->length - 1] == '{' ? "\"" : ", \"");
    text_add(json, name);
    text_add(json, "\": ");
    return json;
}

static void write_if_finite(Text *json, const char *name, double number)
{
    if (isfinite(number))
        text_add_number(key(json, name), number);
}

static void write_if_present(Text *json, const char *name, Span value)
{
    if (value.length > 0)
        text_append(key(json, name), value.bytes, value.length);
}

static double read_finite(Scanner *scanner)
{
    double number = scanner_number(scanner);
    if (!isfinite(number))
        scanner_refuse(scanner, "expected a finite number");
    return number;
}

static int read_choice(Scanner *scanner, const char *const *choices, const char *problem)
{
    int choice = word_index(choices, scanner_string(scanner));
    if (choice < 0)
        scanner_refuse(scanner, problem);
    return choice;
}

/* Messages */

typedef enum { MEASUREMENTS, ACTION, REWARD, TIME, PHASE, OP, TOLERANCE, SETUP, DONE } MessageKey;

/* By MessageKey. */
const Definition message_keys[] = {
    {"measurements",
     "The new observation, as an object of numbers. It needs every metric that the model names, "
     "and others are ignored. `network_usage` defaults to `bytes_in` + `bytes_out`, and `paid_VMs` "
     "to `number_of_VMs`. If VMs take time to boot, report `serving_VMs`, or every VM is taken to "
     "serve. If some can boot while others leave, report `booting_VMs` too."},
    {"action", "The action taken since the last observation, which need not be the one that was "
               "suggested. With it the engine learns, and without it the engine only observes."},
    {"reward", "What that action earned. By default it comes from the model's `reward` formula, or "
               "else from `total_throughput - 800 * number_of_VMs`."},
    {"time_s", "The seconds since the start. By default it is one interval after the last "
               "observation. Rules such as `hpa` refuse a time that goes back. A negative time "
               "marks an experience from a training file."},
    {"phase", "`train` or `evaluate`. By default it is the last one given. If none has been, it is "
              "`train` for the setup's `training_steps` experiences."},
    {"op", "An operation, on a line without measurements: `value_iteration`, `chain_split`, "
           "`reset` or `allow_splitting`."},
    {"error", "The error to within which `value_iteration` works. By default it is 0.1."},
    {"setup", "The setup, on the first line only."},
    {"done", "`true` on the last line. The engine answers that line and exits."},
    {0},
};

static int find_key(const char *name)
{
    for (int i = 0; message_keys[i].term; i++)
        if (same_text(message_keys[i].term, name))
            return i;
    return -1;
}

static void read_message_member(Scanner *scanner, MessageKey which, Message *message)
{
    switch (which) {
    case MEASUREMENTS:
        message->measurements = scanner_skip_object(scanner);
        break;
    case ACTION:
        message->has_action = true;
        message->action = action_read(scanner);
        break;
    case REWARD:
        message->reward = read_finite(scanner);
        break;
    case TIME:
        message->time_s = read_finite(scanner);
        break;
    case PHASE:
        message->phase = read_choice(scanner, phase_names, "expected train or evaluate");
        break;
    case OP:
        message->operation =
            read_choice(scanner, operation_names,
                        "expected value_iteration, chain_split, reset or allow_splitting");
        break;
    case TOLERANCE:
        message->tolerance = read_finite(scanner);
        break;
    case SETUP:
        message->setup = scanner_skip_object(scanner);
        break;
    case DONE:
        message->done = scanner_boolean(scanner);
        break;
    }
}

static bool refuse_key(const char *name, Error *error)
{
    Suggestion suggestion = {.word = name};
    for (const Definition *known = message_keys; known->term; known++)
        suggestion_offer(&suggestion, known->term);
    return fail(error, "unknown key '%s'; the nearest is '%s'", name, suggestion.nearest);
}

bool message_parse(Span line, Message *message, Error *error)
{
    *message = EMPTY_MESSAGE;
    Scanner scanner;
    scanner_start(&scanner, line);
    for (scanner_enter(&scanner, '{'); scanner_next_member(&scanner);) {
        int which = find_key(scanner.word);
        if (which < 0)
            return refuse_key(scanner.word, error);
        if (!scanner_null(&scanner))
            read_message_member(&scanner, (MessageKey)which, message);
        if (scanner.problem && !scanner_finish(&scanner, error))
            return fail(error, "%s: %s", message_keys[which].term, error->message);
    }
    return scanner_finish(&scanner, error);
}

bool message_check(const Message *message, Error *error)
{
    bool measured = message->measurements.length > 0;
    if (message->has_action && !action_is_valid(message->action))
        return fail(error, "the action's kind or amount is impossible");
    if (message->has_action && !measured)
        return fail(error, "'action' needs the 'measurements' that followed it");
    if (!isnan(message->reward) && !message->has_action)
        return fail(error, "'reward' needs the 'action' that earned it");
    if (isinf(message->reward) || isinf(message->time_s))
        return fail(error, "the reward and the time must be finite");
    if (message->operation >= 0 && measured)
        return fail(error, "'op' needs a line of its own, without 'measurements'");
    if (message->operation == OPERATION_VALUE_ITERATION &&
        !(message->tolerance > 0 && isfinite(message->tolerance)))
        return fail(error, "the 'error' of value iteration must be above 0");
    if (!measured && message->operation < 0 && !message->setup.length && !message->done)
        return fail(error, "expected 'measurements' or 'op'");
    return true;
}

void message_write(const Message *message, Text *json)
{
    text_add(json, "{");
    write_if_present(json, message_keys[SETUP].term, message->setup);
    if (message->has_action)
        action_write(message->action, key(json, message_keys[ACTION].term));
    write_if_finite(json, message_keys[REWARD].term, message->reward);
    write_if_finite(json, message_keys[TIME].term, message->time_s);
    if (message->phase >= 0)
        text_add_json_string(key(json, message_keys[PHASE].term), phase_names[message->phase]);
    if (message->operation >= 0)
        text_add_json_string(key(json, message_keys[OP].term), operation_names[message->operation]);
    if (message->operation == OPERATION_VALUE_ITERATION)
        write_if_finite(json, message_keys[TOLERANCE].term, message->tolerance);
    write_if_present(json, message_keys[MEASUREMENTS].term, message->measurements);
    if (message->done)
        text_add(key(json, message_keys[DONE].term), "true");
    text_add(json, "}");
}

/* Replies */

const Definition reply_keys[] = {
    {"action", "The action that the engine suggests. It is `null` before the first observation. It "
               "is the only key that an `external` program must give."},
    {"legal", "The list of actions among which the caller may explore. It is empty for a rule such "
              "as `hpa`."},
    {"states",
     "The number of states in what the engine has learnt. In a study it becomes a result column."},
    {"splits", "The number of splits in the engine's tree. In a study it becomes a result column."},
    {"splits_by_metric", "The number of splits on each metric, in the last reply."},
    {"next_decision_s", "The time at which the engine must next be asked, if that may be before "
                        "its interval is over."},
    {"error",
     "Why the line was refused, in place of the other keys. `tirasim decide` then leaves the "
     "engine and its training file as they were. From an `external` program, it fails the run."},
    {0},
};

static int64_t read_count(Scanner *scanner)
{
    double count = scanner_number(scanner);
    if (count >= 0 && count < 1e15 && count == trunc(count))
        return (int64_t)count;
    scanner_refuse(scanner, "expected a count");
    return -1;
}

static void read_legal(Scanner *scanner, Reply *reply)
{
    reply->legal_count = 0;
    for (scanner_enter(scanner, '['); scanner_next_item(scanner);) {
        if (reply->legal_count < ENGINE_MOST_ACTIONS)
            reply->legal[reply->legal_count++] = action_read(scanner);
        else
            scanner_refuse(scanner, "more than the limit of 256 legal actions");
    }
}

static void read_splits(Scanner *scanner, const MetricList *metrics, Reply *reply)
{
    memset(reply->splits_by_metric, 0, sizeof reply->splits_by_metric);
    reply->size.splits_by_metric = reply->splits_by_metric;
    for (scanner_enter(scanner, '{'); scanner_next_member(scanner);) {
        int metric = metric_list_find(metrics, scanner->word);
        int64_t count = read_count(scanner);
        if (metric >= 0)
            reply->splits_by_metric[metric] = count;
    }
}

bool reply_read(Span line, const MetricList *metrics, Reply *reply, Error *error)
{
    reply->has_action = false;
    reply->legal_count = 0;
    reply->next_decision_s = INFINITY;
    reply->size = (EngineSize){.states = -1, .splits = -1};
    Scanner scanner;
    scanner_start(&scanner, line);
    for (scanner_enter(&scanner, '{'); scanner_next_member(&scanner);) {
        if (scanner_null(&scanner))
            continue;
        if (same_text(scanner.word, "action")) {
            reply->has_action = true;
            reply->action = action_read(&scanner);
        } else if (same_text(scanner.word, "legal")) {
            read_legal(&scanner, reply);
        } else if (same_text(scanner.word, "states")) {
            reply->size.states = read_count(&scanner);
        } else if (same_text(scanner.word, "splits")) {
            reply->size.splits = read_count(&scanner);
        } else if (same_text(scanner.word, "splits_by_metric")) {
            read_splits(&scanner, metrics, reply);
        } else if (same_text(scanner.word, "next_decision_s")) {
            reply->next_decision_s = read_finite(&scanner);
        } else if (same_text(scanner.word, "error") && scanner_peek(&scanner) == '"') {
            return fail(error, "it reports an error");
        } else {
            scanner_skip(&scanner);
        }
    }
    return scanner_finish(&scanner, error);
}

static void write_splits(const int64_t *splits, const MetricList *metrics, Text *json)
{
    double counts[METRIC_LIST_MOST];
    for (int i = 0; i < metrics->count; i++)
        counts[i] = splits[i] > 0 ? (double)splits[i] : NAN;
    measurements_write(metrics->names, counts, metrics->count, json);
}

void reply_write(const Reply *reply, const MetricList *metrics, Text *json)
{
    text_add(json, "{\"action\": ");
    if (reply->has_action)
        action_write(reply->action, json);
    else
        text_add(json, "null");
    text_add(key(json, "legal"), "[");
    for (int i = 0; i < reply->legal_count; i++) {
        text_add(json, i > 0 ? ", " : "");
        action_write(reply->legal[i], json);
    }
    text_add(json, "]");
    if (reply->size.states >= 0)
        text_add_number(key(json, "states"), (double)reply->size.states);
    else
        text_add(key(json, "states"), "null");
    if (reply->size.splits >= 0)
        text_add_number(key(json, "splits"), (double)reply->size.splits);
    if (reply->size.splits_by_metric)
        write_splits(reply->size.splits_by_metric, metrics, key(json, "splits_by_metric"));
    write_if_finite(json, "next_decision_s", reply->next_decision_s);
    text_add(json, "}");
}

void reply_write_error(const Error *error, Text *json)
{
    text_add(json, "{");
    text_add_json_string(key(json, "error"), error->message);
    text_add(json, "}");
}

/* The setup */

typedef struct {
    EngineSetup setup;
    double training_steps;
    List busiest_cpus; /* of double */
    const Node *params;
} SetupKeys;

#define IN_SETUP(field) offsetof(SetupKeys, setup.field)

const Setting setup_settings[] = {
    {"min_vms", &setting_integer, IN_SETUP(min_vms), "1", BETWEEN(0, 100000),
     .meaning = "The smallest size of the cluster."},
    {"max_vms", &setting_integer, IN_SETUP(max_vms), "100", BETWEEN(1, 100000),
     .meaning = "The largest size of the cluster."},
    {"interval_s", &setting_number, IN_SETUP(interval_s), ABOVE(0),
     .meaning =
         "The seconds between decisions. By default it is the model's `interval`, or else 60."},
    {"evaluation_start_s", &setting_number, IN_SETUP(evaluation_start_s), "0", AT_LEAST(0),
     .meaning = "The time from which `evaluate+10m` counts."},
    {"training_steps", &setting_number, offsetof(SetupKeys, training_steps), "0", BETWEEN(0, 1e15),
     .meaning =
         "The length of training, by which a `strategy` such as `half` times its first split."},
    {"seed", &setting_seed, IN_SETUP(seed),
     .meaning = "The seed for an engine that draws random numbers. By default it is 0."},
    {"replication", &setting_integer, IN_SETUP(replication), "0", AT_LEAST(0),
     .meaning = "The number of the replication, from 0."},
    {"masters", &setting_integer, IN_SETUP(hints.masters), "0", BETWEEN(0, 100000),
     .meaning = "The VMs that count in `number_of_VMs` and serve nothing."},
    {"idle_cpu", &setting_number, IN_SETUP(hints.idle_cpu), "0", BETWEEN(0, 100),
     .meaning = "The CPU use without load, in percent."},
    {"busiest_cpu", &setting_number, IN_SETUP(hints.busiest_cpu), "100", BETWEEN(0, 100),
     .meaning = "The CPU use at saturation, in percent. The rules' default targets lie between "
                "`idle_cpu` and this."},
    {"busiest_cpu_by_size", &setting_list, offsetof(SetupKeys, busiest_cpus),
     .element = &setting_number,
     .meaning = "Replaces `busiest_cpu`, with a value for each size from `min_vms` to `max_vms`."},
    {"warmup_s", &setting_number, IN_SETUP(hints.warmup_s), "0", BETWEEN(0, 1e9),
     .meaning = "The seconds for which a new VM stays slow."},
    {"lead_time_s", &setting_number, IN_SETUP(hints.lead_time_s), "0", AT_LEAST(0),
     .meaning = "The seconds from ordering a VM until it serves."},
    {"vm_concurrency", &setting_number, IN_SETUP(hints.vm_concurrency), AT_LEAST(0),
     .meaning = "The requests that one VM can hold. It becomes the default target of `kpa`, and "
                "gives that of `keda`."},
    {"slo_latency_ms", &setting_number, IN_SETUP(slo.latency_ms), ABOVE(0),
     .meaning = "The most latency that the objective allows, as in `control.slo`."},
    {"slo_percentile", &setting_number, IN_SETUP(slo.percentile), BETWEEN(1, 99.9999),
     .meaning = "The percentile of latency that the objective is about, in place of the mean."},
    {"slo_served", &setting_number, IN_SETUP(slo.served), BETWEEN(0, 1),
     .meaning = "The least share of the load that the objective requires to be served."},
    {"slo_budget", &setting_number, IN_SETUP(slo.budget), BETWEEN(0, 1),
     .meaning = "The error budget, which `planner` then keeps. Report `slo_missed`, or else "
                "`total_throughput` and `total_latency` (`tail_latency` for a percentile). A study "
                "does not send it to a program."},
    {"params", &setting_node, offsetof(SetupKeys, params),
     .meaning = "Keys that override the model's. Rules that size a cluster from its load need "
                "`vm_capacity`, here or in the model. An `external` program gets its policy's "
                "`params` here."},
    {0},
};

static double listed_busiest_cpu(const void *context, int vms)
{
    const SetupKeys *keys = context;
    return ((const double *)keys->busiest_cpus.items)[vms - keys->setup.min_vms];
}

bool setup_read(Reader *reader, Span json, EngineSetup *setup, const Node **params)
{
    static const char source[] = "setup";
    const Node *map = NULL;
    if (json.length > 0 &&
        !(map = yaml_parse(reader->arena, json.bytes, json.length, source, reader->error)))
        return false;
    SetupKeys keys = {0};
    reader->lenient_file = source;
    if (!settings_read(reader, setup_settings, map, &keys))
        return false;
    if (keys.setup.min_vms > keys.setup.max_vms)
        return reader_fail(reader, map, "min_vms is above max_vms");
    if (keys.params && keys.params->kind != NODE_MAP)
        return reader_fail(reader, map, "params must be an object");
    if (keys.busiest_cpus.count > 0) {
        if (keys.busiest_cpus.count != (size_t)keys.setup.max_vms - keys.setup.min_vms + 1)
            return reader_fail(reader, map, "busiest_cpu_by_size needs a value for each size");
        keys.setup.hints.busiest_cpu_of = listed_busiest_cpu;
        keys.setup.hints.context = arena_copy(reader->arena, &keys, sizeof keys);
    }
    *setup = keys.setup;
    setup->training_steps = (int64_t)keys.training_steps;
    *params = keys.params;
    return true;
}

static void write_busiest_cpus(const EngineSetup *setup, Text *json)
{
    for (int vms = setup->min_vms; vms <= setup->max_vms; vms++) {
        text_add(json, vms == setup->min_vms ? "[" : ", ");
        text_add_number(json, setup_busiest_cpu(setup, vms));
    }
    text_add(json, "]");
}

void setup_write(const EngineSetup *setup, const Node *params, Text *json)
{
    const SetupKeys keys = {*setup, (double)setup->training_steps};
    text_add(json, "{");
    for (const Setting *setting = setup_settings; setting->name; setting++) {
        const void *field = (const char *)&keys + setting->offset;
        if (setting->type == &setting_number)
            write_if_finite(json, setting->name, *(const double *)field);
        else if (setting->type == &setting_integer)
            write_if_finite(json, setting->name, *(const int *)field);
        else if (setting->type == &setting_seed)
            text_printf(key(json, setting->name), "%" PRIu64, *(const uint64_t *)field);
        else if (setting->type == &setting_list && setup->hints.busiest_cpu_of)
            write_busiest_cpus(setup, key(json, setting->name));
    }
    if (params)
        node_write_json(params, key(json, "params"));
    else
        text_add(key(json, "params"), "{}");
    text_add(json, "}");
}
