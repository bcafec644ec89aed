/* Policies in Hadoop's own two forms: JSON, and one line each. */
#include "sim/yarn/federation/policy.h"

#include "sim/yarn/yarn.h"

#include <jansson.h>

static bool json_is_given(const json_t *value)
{
    return value && !json_is_null(value);
}

/* Hadoop quotes numbers or not as it pleases. `fallback` if the key is absent or null, and NAN if
 * it is no number. */
static double json_lenient_number(const json_t *object, const char *key, double fallback)
{
    const json_t *value = json_object_get(object, key);
    double number = NAN;
    if (!json_is_given(value))
        return fallback;
    if (json_is_number(value))
        return json_number_value(value);
    return json_is_string(value) && parse_number(json_string_value(value), &number) ? number : NAN;
}

static bool set_weight(const PolicySource *source, Origin origin, const char *id, double weight,
                       Weights *weights)
{
    Reader *reader = source->reader;
    if (!(fabs(weight) <= MOST_WEIGHT))
        return fail_at(reader->error, origin, "the weight of '%s' must be a number, at most %g", id,
                       MOST_WEIGHT);
    int number = source->open ? names_add(source->ids, id) : names_find(source->ids, id);
    if (number >= MOST_SUBCLUSTERS)
        return fail_at(reader->error, origin, "more than the limit of %d sub-clusters",
                       MOST_SUBCLUSTERS);
    if (number < 0) {
        warn_at(reader->warnings, origin, "ignored the weight of '%s', which is no sub-cluster",
                id);
        return true;
    }
    weights->listed |= only_subcluster(number);
    weights->of[number] = (float)weight;
    return true;
}

static bool parse_json_weights(const PolicySource *source, Origin origin, const json_t *map,
                               Weights *weights)
{
    static const char form[] = "weights must be like {\"entry\": [{\"key\": {\"id\": \"east\"}, "
                               "\"value\": \"0.5\"}]}";
    const json_t *entries = json_object_get(map, "entry");
    *weights = (Weights){0};
    if (!entries && map && !json_is_null(map) && (!json_is_object(map) || json_object_size(map)))
        return fail_at(source->reader->error, origin, form);
    size_t count = json_is_array(entries) ? json_array_size(entries) : json_is_given(entries);
    for (size_t i = 0; i < count; i++) {
        const json_t *entry = json_is_array(entries) ? json_array_get(entries, i) : entries;
        const char *id = json_string_value(json_object_get(json_object_get(entry, "key"), "id"));
        if (!id)
            return fail_at(source->reader->error, origin, form);
        id = word_trimmed(source->reader->arena, id, strlen(id));
        if (!set_weight(source, origin, id, json_lenient_number(entry, "value", NAN), weights))
            return false;
    }
    return true;
}

bool federation_policy_parse_json(const PolicySource *source, const char *text, Origin origin,
                                  FederationPolicy *policy)
{
    Error *error = source->reader->error;
    if (!text[strspn(text, " \t\r\n")])
        return true;
    json_error_t fault;
    json_t *info = json_loads(text, 0, &fault);
    if (!info)
        return fail_at(error, ((Origin){origin.file, origin.line ? origin.line : fault.line}),
                       "the policy's parameters are not JSON: %s", fault.text);
    policy->alpha = (float)json_lenient_number(info, "headroomAlpha", 0);
    bool ok = (json_is_object(info) && !isnan(policy->alpha)) ||
              fail_at(error, origin, "expected an object in which headroomAlpha is a number");
    ok = ok && parse_json_weights(source, origin, json_object_get(info, "routerPolicyWeights"),
                                  &policy->router_weights);
    ok = ok && parse_json_weights(source, origin, json_object_get(info, "amrmPolicyWeights"),
                                  &policy->amrm_weights);
    json_decref(info);
    return ok;
}

/* "east:0.75,west:0.25" */
static bool parse_pairs(const PolicySource *source, Origin origin, const char *list,
                        Weights *weights)
{
    Arena *arena = source->reader->arena;
    const char *written = list;
    double sum = 0;
    for (const char *pair; (pair = word_next(arena, &list, ','));) {
        const char *colon = strrchr(pair, ':');
        double weight = NAN;
        if (!pair[0])
            continue;
        if (!colon || !parse_number(colon + 1, &weight))
            return fail_at(source->reader->error, origin,
                           "'%s' must be like east:0.75, with a decimal point", pair);
        if (!set_weight(source, origin, word_trimmed(arena, pair, (size_t)(colon - pair)), weight,
                        weights))
            return false;
        sum += weight;
    }
    return fabs(sum - 1) <= 1e-6 ||
           fail_at(source->reader->error, origin,
                   "the weights '%s' add up to %.9g; in a line, each list must add up to 1",
                   written, sum);
}

/* Hadoop takes a line only under one of the types that use weights. */
static bool set_line_type(const PolicySource *source, Origin origin, FederationPolicy *policy)
{
    static const char *const types[] = {"WeightedLocalityPolicyManager",
                                        "PriorityBroadcastPolicyManager",
                                        "WeightedHomePolicyManager", NULL};
    const char *type = source->manager ? word_last_component(source->manager) : types[0];
    if (word_position(types, type) < 0)
        return fail_at(source->reader->error, origin,
                       "a line takes its type from yarn.federation.policy-manager, which must then "
                       "be %s, %s or %s, not %s",
                       types[0], types[1], types[2], type);
    return federation_policy_set_type(policy, type, source->reader->error);
}

static bool enter(const PolicySource *source, const char *queue, const FederationPolicy *policy,
                  Origin origin)
{
    Error why, *error = source->reader->error;
    if (!federation_policy_check(policy, &why))
        return fail_at(error, origin, "the policy of '%s': %s", queue, why.message);
    if (source->store->list.count >= MOST_STORED_POLICIES)
        return fail_at(error, origin, "more than the limit of %d policies", MOST_STORED_POLICIES);
    *policy_store_entry(source->store, queue) = *policy;
    return true;
}

bool policy_store_parse_line(const PolicySource *source, const char *line, Origin origin)
{
    Arena *arena = source->reader->arena;
    const char *queue = word_next(arena, &line, ';'), *routers = word_next(arena, &line, ';');
    const char *amrms = word_next(arena, &line, ';'), *alpha_text = word_next(arena, &line, ';');
    double alpha = 0;
    if (!alpha_text || (line && line[0]) || !queue[0] || !parse_number(alpha_text, &alpha))
        return fail_at(source->reader->error, origin,
                       "expected queue;router weights;AMRM weights;alpha, as in "
                       "root.etl;east:0.75,west:0.25;east:0.5,west:0.5;1.0");
    FederationPolicy policy = {.alpha = (float)alpha};
    return set_line_type(source, origin, &policy) &&
           parse_pairs(source, origin, routers, &policy.router_weights) &&
           parse_pairs(source, origin, amrms, &policy.amrm_weights) &&
           enter(source, queue, &policy, origin);
}

bool policy_store_parse_file(const PolicySource *source, const Input *file)
{
    if (!utf8_check(file->bytes, file->size, file->name, source->reader->error))
        return false;
    const char *text = word_file_text(file);
    Origin origin = {file->name};
    if (text[strspn(text, " \t\r\n")] == '{') {
        FederationPolicy policy = {ROUTER_LOCALITY, AMRM_LOCALITY_MULTICAST};
        return federation_policy_parse_json(source, text, origin, &policy) &&
               enter(source, "*", &policy, origin);
    }
    for (const char *line; (line = word_next(source->reader->arena, &text, '\n'));) {
        origin.line++;
        if (line[0] && line[0] != '#' && !policy_store_parse_line(source, line, origin))
            return false;
    }
    return true;
}

bool policy_store_read_fallback(PolicySource *source, Properties *properties)
{
    Scope scope = {properties, "yarn.federation."};
    FederationPolicy *policy = &source->store->fallback;
    *policy = (FederationPolicy){ROUTER_UNIFORM_RANDOM, AMRM_BROADCAST};
    const char *type = source->manager = scope_text(scope, "policy-manager");
    const char *parameters = scope_text(scope, "policy-manager-params");
    if (parameters &&
        !federation_policy_parse_json(source, parameters,
                                      scope_peek(scope, "policy-manager-params")->origin, policy))
        return false;
    Error why;
    if ((type && !federation_policy_set_type(policy, type, &why)) ||
        (parameters && parameters[0] && !federation_policy_check(policy, &why)))
        scope_refuse(scope, "policy-manager", "bad_value", "%spolicy-manager: %s", scope.prefix,
                     why.message);
    return !properties->failed;
}

bool yarn_list_policy_file(Reader *reader, const Input *file, Table *table)
{
    PolicyStore store = {0};
    PolicySource source = {reader, word_set(reader->arena), true, &store};
    bool ok = policy_store_parse_file(&source, file) &&
              (store.list.count ||
               fail_at(reader->error, (Origin){file->name}, "there is no policy in it"));
    if (ok)
        policy_store_list(&store, source.ids, table);
    policy_store_free(&store);
    return ok;
}
