/* The stock types of policy, the store of policies, and its table. */
#include "sim/yarn/federation/policy.h"

#include "sim/yarn/rules.h"

#include "sim/yarn/yarn.h"

#define MANAGER_PACKAGE "org.apache.hadoop.yarn.server.federation.policies.manager."

const char *const router_names[] = {"uniform_random", "weighted_random", "priority", "load_based",
                                    "hash",           "locality",        "reject",   NULL};
const char *const amrm_names[] = {"home", "broadcast", "locality_multicast", "reject", NULL};

static const struct {
    const char *name;
    Router router;
    Amrm amrm;
} managers[] = {
    {"UniformBroadcastPolicyManager", ROUTER_UNIFORM_RANDOM, AMRM_BROADCAST},
    {"HashBroadcastPolicyManager", ROUTER_HASH, AMRM_BROADCAST},
    {"PriorityBroadcastPolicyManager", ROUTER_PRIORITY, AMRM_BROADCAST},
    {"HomePolicyManager", ROUTER_UNIFORM_RANDOM, AMRM_HOME},
    {"WeightedHomePolicyManager", ROUTER_WEIGHTED_RANDOM, AMRM_HOME},
    {"WeightedLocalityPolicyManager", ROUTER_LOCALITY, AMRM_LOCALITY_MULTICAST},
    {"RejectAllPolicyManager", ROUTER_REJECT, AMRM_REJECT},
};

const char *policy_manager_at(int i, const char **router, const char **amrm)
{
    if (i >= (int)COUNT_OF(managers))
        return NULL;
    *router = router_names[managers[i].router];
    *amrm = amrm_names[managers[i].amrm];
    return managers[i].name;
}

bool federation_policy_set_type(FederationPolicy *policy, const char *type, Error *error)
{
    Suggestion suggestion = {.word = word_last_component(type)};
    for (size_t i = 0; i < COUNT_OF(managers); i++) {
        if (same_text(managers[i].name, suggestion.word)) {
            policy->router = managers[i].router;
            policy->amrm = managers[i].amrm;
            return true;
        }
        suggestion_offer(&suggestion, managers[i].name);
    }
    return fail(error, "unknown policy type '%s'; the nearest is '%s'", type, suggestion.nearest);
}

bool federation_policy_check(const FederationPolicy *policy, Error *error)
{
    Router router = policy->router;
    const Weights *weights = &policy->router_weights;
    bool weighs =
        router != ROUTER_UNIFORM_RANDOM && router != ROUTER_HASH && router != ROUTER_REJECT;
    if (weighs && !weights->listed)
        return fail(error, "the %s router needs router weights", router_names[router]);
    EACH_SUBCLUSTER (i, weights->listed)
        if (router == ROUTER_LOAD_BASED && weights->of[i] != 0 && weights->of[i] != 1)
            return fail(error, "the load_based router's weights must each be 0 or 1");
    if (policy->amrm == AMRM_LOCALITY_MULTICAST && !weights_above_zero(&policy->amrm_weights))
        return fail(error, "locality_multicast needs an AMRM weight above 0");
    if (policy->alpha < 0 || policy->alpha > 1)
        return fail(error, "the headroom alpha must be from 0 to 1");
    return true;
}

const FederationPolicy *policy_store_find(const PolicyStore *store, const char *queue)
{
    int number = names_find(&store->queues, queue);
    if (number < 0)
        number = names_find(&store->queues, "*");
    return number < 0 ? &store->fallback : &store->list.items[number];
}

bool policy_store_check_queue(const PolicyStore *store, const char *queue, Error *why)
{
    Error cause;
    return federation_policy_check(policy_store_find(store, queue), &cause) ||
           fail(why, "'%s' has no policy of its own, and under yarn.federation.policy-manager %s",
                queue, cause.message);
}

FederationPolicy *policy_store_entry(PolicyStore *store, const char *queue)
{
    size_t number = names_add(&store->queues, queue);
    if (number == store->list.count)
        array_push(&store->list, (FederationPolicy){ROUTER_LOCALITY, AMRM_LOCALITY_MULTICAST});
    return &store->list.items[number];
}

PolicyStore policy_store_copy(const PolicyStore *store)
{
    PolicyStore copy = {.fallback = store->fallback};
    for (size_t i = 0; i < store->list.count; i++)
        *policy_store_entry(&copy, store->queues.list.items[i]) = store->list.items[i];
    return copy;
}

void policy_store_free(PolicyStore *store)
{
    names_free(&store->queues);
    array_free(&store->list);
}

static void add_type(Table *table, const FederationPolicy *policy, Text *text)
{
    text_clear(text);
    for (size_t i = 0; i < COUNT_OF(managers); i++)
        if (managers[i].router == policy->router && managers[i].amrm == policy->amrm)
            text_printf(text, MANAGER_PACKAGE "%s", managers[i].name);
    if (!text->length)
        text_printf(text, "%s + %s", router_names[policy->router], amrm_names[policy->amrm]);
    table_add_text(table, text->bytes);
}

/* As Java writes it: 0.3, 1.0. */
static void add_float(Text *text, float number)
{
    size_t start = text->length;
    text_add_number(text, word_float_as_written(number));
    if (!strpbrk(text->bytes + start, ".e"))
        text_add(text, ".0");
}

static void add_weights(Table *table, const Weights *weights, const Names *ids, Text *text)
{
    text_clear(text);
    for (SubclusterSet left = weights->listed; left;) {
        int first = first_subcluster(left);
        EACH_SUBCLUSTER (i, left)
            first = strcmp(ids->list.items[i], ids->list.items[first]) < 0 ? i : first;
        left &= ~only_subcluster(first);
        text_printf(text, "%s%s: ", text->length ? ", " : "", ids->list.items[first]);
        add_float(text, weights->of[first]);
    }
    table_add_text(table, text_string(text));
}

void policy_store_list(const PolicyStore *store, const Names *ids, Table *table)
{
    Text text = {0};
    for (size_t i = 0; i < store->list.count; i++) {
        const FederationPolicy *policy = &store->list.items[i];
        table_add_text(table, store->queues.list.items[i]);
        add_type(table, policy, &text);
        add_weights(table, &policy->router_weights, ids, &text);
        add_weights(table, &policy->amrm_weights, ids, &text);
        text_clear(&text);
        add_float(&text, policy->alpha);
        if (table->columns == yarn_federation_policy_headings)
            table_add_text(table, text.bytes);
        else
            table_add_number(table, word_float_as_written(policy->alpha));
    }
    text_free(&text);
}
