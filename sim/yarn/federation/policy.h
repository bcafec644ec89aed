/* Federation policies: where an application goes, and where its containers go. */
#pragma once

#include "base/table.h"
#include "sim/core/random.h"
#include "sim/yarn/queues/scope.h"

/* Sub-clusters are numbered in ascending order of their ids. */
enum { MOST_SUBCLUSTERS = 64, MOST_STORED_POLICIES = 100000 };

#define MOST_WEIGHT 1e9

typedef uint64_t SubclusterSet;

static inline SubclusterSet only_subcluster(int number)
{
    return UINT64_C(1) << (unsigned)number;
}

static inline int first_subcluster(SubclusterSet set)
{
    return set ? __builtin_ctzll(set) : -1;
}

static inline int next_subcluster(SubclusterSet set, int after)
{
    return first_subcluster(set & ~(only_subcluster(after) * 2 - 1));
}

/* NOLINTBEGIN(bugprone-macro-parentheses): `i` is declared here. */
#define EACH_SUBCLUSTER(i, set)                                                                    \
    for (int i = first_subcluster(set); (i) >= 0; (i) = next_subcluster(set, i))
/* NOLINTEND(bugprone-macro-parentheses) */

typedef struct {
    SubclusterSet listed;
    float of[MOST_SUBCLUSTERS]; /* 0 where not listed */
} Weights;

typedef enum {
    ROUTER_UNIFORM_RANDOM,
    ROUTER_WEIGHTED_RANDOM,
    ROUTER_PRIORITY,
    ROUTER_LOAD_BASED,
    ROUTER_HASH,
    ROUTER_LOCALITY,
    ROUTER_REJECT,
} Router;

typedef enum { AMRM_HOME, AMRM_BROADCAST, AMRM_LOCALITY_MULTICAST, AMRM_REJECT } Amrm;

/* By Router and by Amrm, ending in NULL. */
extern const char *const router_names[];
extern const char *const amrm_names[];

typedef struct {
    Router router;
    Amrm amrm;
    Weights router_weights, amrm_weights;
    float alpha;
} FederationPolicy;

/* Policies by the name of their queue, exactly as submitted. Empty when zeroed. */
typedef struct {
    Names queues;
    ARRAY(FederationPolicy) list;
    FederationPolicy fallback;
} PolicyStore;

/* The queue's own, else that of `*`, else the fallback. */
const FederationPolicy *policy_store_find(const PolicyStore *store, const char *queue);

/* The fallback may lack its weights, so long as no queue in use comes down to it. */
bool policy_store_check_queue(const PolicyStore *store, const char *queue, Error *why);

/* The queue's own, added as a WeightedLocalityPolicyManager without weights if it has none. */
FederationPolicy *policy_store_entry(PolicyStore *store, const char *queue);

PolicyStore policy_store_copy(const PolicyStore *store);
void policy_store_free(PolicyStore *store);

/* Adds the rows of yarn_federation_policy_columns or _headings, whichever the table has. */
void policy_store_list(const PolicyStore *store, const Names *ids, Table *table);

/* Sets the router and AMRM policy of a stock type, given by its full or short class name. */
bool federation_policy_set_type(FederationPolicy *policy, const char *type, Error *error);

/* Whether it has the weights that its router and AMRM policy need. */
bool federation_policy_check(const FederationPolicy *policy, Error *error);

/* Reading, in policy_text.c and policy_settings.c */

typedef struct {
    Reader *reader;
    Names *ids;
    bool open; /* any id is a sub-cluster's */
    PolicyStore *store;
    const char *manager; /* yarn.federation.policy-manager, or NULL if it is not set */
} PolicySource;

/* Hadoop's WeightedPolicyInfo. */
bool federation_policy_parse_json(const PolicySource *source, const char *text, Origin origin,
                                  FederationPolicy *policy);

/* `queue;router weights;AMRM weights;alpha`, of the source's `manager`. */
bool policy_store_parse_line(const PolicySource *source, const char *line, Origin origin);

/* A file of such lines, or one WeightedPolicyInfo, which becomes the policy of `*`. */
bool policy_store_parse_file(const PolicySource *source, const Input *file);

/* The keys of one policy in a study. */
extern const Setting federation_policy_settings[];

/* A study's `policies`, on top of those already in the store. */
bool policy_store_read(const PolicySource *source, const Node *policies);

/* From yarn.federation.policy-manager and its parameters. Sets the source's `manager`. */
bool policy_store_read_fallback(PolicySource *source, Properties *properties);

/* The rules, in routing.c */

typedef struct {
    SubclusterSet candidates;
    const char *queue;
    const int64_t *free_mb; /* by sub-cluster */
    int preferred;          /* where the master's node is, or -1 */
} Routing;

/* The home sub-cluster, or -1. */
int federation_route(const FederationPolicy *policy, const Routing *routing, Stream *stream);

SubclusterSet weights_above_zero(const Weights *weights);

/* Shares out containers by the weights above 0, of which there must be one, into zeroed `counts`.
 */
void weights_share_out(const Weights *weights, int containers, Stream *stream, int *counts);

/* Locality multicast's weights for `targets`. `headroom_mb` is -1 where none has been reported. */
Weights federation_split_weights(const FederationPolicy *policy, SubclusterSet targets,
                                 const int64_t *headroom_mb);

/* The global policy generator, in generator.c */

typedef enum { GENERATOR_NO_OP, GENERATOR_UNIFORM, GENERATOR_LOAD_BASED } GeneratorKind;
typedef enum { SCALING_LINEAR, SCALING_QUADRATIC, SCALING_LOG, SCALING_NONE } Scaling;

typedef struct {
    GeneratorKind kind; /* GENERATOR_NO_OP if it is read-only */
    Time interval;
    SubclusterSet blacklist;
    int least_pending, most_pending, most_edits;
    float least_weight;
    Scaling scaling;
} PolicyGenerator;

PolicyGenerator policy_generator_read(Properties *properties, const Names *ids);

/* `pending` counts each sub-cluster's applications that are waiting to start. */
Weights policy_generator_weights(const PolicyGenerator *generator, SubclusterSet active,
                                 const int *pending);

void policy_generator_apply(const PolicyGenerator *generator, const Weights *weights,
                            PolicyStore *store, const char *queue);
