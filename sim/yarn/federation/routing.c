/* The routers, and the arithmetic of locality multicast, in single precision as in Hadoop. */
#include "sim/yarn/federation/policy.h"

SubclusterSet weights_above_zero(const Weights *weights)
{
    SubclusterSet positive = 0;
    EACH_SUBCLUSTER (i, weights->listed)
        positive |= weights->of[i] > 0 ? only_subcluster(i) : 0;
    return positive;
}

static float sum_over(const Weights *weights, SubclusterSet set)
{
    float sum = 0;
    EACH_SUBCLUSTER (i, set)
        sum += weights->of[i];
    return sum;
}

static int weighted_draw(const Weights *weights, SubclusterSet candidates, Stream *stream)
{
    candidates &= weights_above_zero(weights);
    float point = (float)stream_uniform(stream) * sum_over(weights, candidates);
    int last = -1;
    EACH_SUBCLUSTER (i, candidates) {
        if (point <= weights->of[i])
            return i;
        point -= weights->of[i];
        last = i;
    }
    return last;
}

static int member_at(SubclusterSet set, int position)
{
    for (; position > 0; position--)
        set &= set - 1;
    return first_subcluster(set);
}

/* String.hashCode(), over the UTF-16 units of UTF-8 text. */
static int32_t java_hash(const char *text)
{
    uint32_t hash = 0;
    for (const unsigned char *at = (const unsigned char *)text; *at;) {
        uint32_t point = *at++;
        if (point >= 0xC0)
            point &= 0x1FU >> ((point >= 0xE0) + (point >= 0xF0));
        while ((*at & 0xC0U) == 0x80)
            point = point << 6U | (*at++ & 0x3FU);
        if (point > 0xFFFF) {
            hash = 31 * hash + 0xD800 + ((point - 0x10000) >> 10U);
            point = 0xDC00 + (point & 0x3FFU);
        }
        hash = 31 * hash + point;
    }
    return (int32_t)hash;
}

static int heaviest(const Weights *weights, SubclusterSet set)
{
    int best = first_subcluster(set);
    EACH_SUBCLUSTER (i, set)
        best = weights->of[i] > weights->of[best] ? i : best;
    return best;
}

static int emptiest(const int64_t *free_mb, SubclusterSet set)
{
    int best = first_subcluster(set);
    EACH_SUBCLUSTER (i, set)
        best = free_mb[i] > free_mb[best] ? i : best;
    return best;
}

int federation_route(const FederationPolicy *policy, const Routing *routing, Stream *stream)
{
    const Weights *weights = &policy->router_weights;
    SubclusterSet all = routing->candidates, weighted = all & weights_above_zero(weights);
    int count = __builtin_popcountll(all), preferred = routing->preferred;
    if (!count)
        return -1;
    switch (policy->router) {
    case ROUTER_UNIFORM_RANDOM:
        return member_at(all, (int)stream_below(stream, count));
    case ROUTER_WEIGHTED_RANDOM:
        return weighted_draw(weights, all, stream);
    case ROUTER_PRIORITY:
        return heaviest(weights, weighted);
    case ROUTER_LOAD_BASED:
        return emptiest(routing->free_mb, weighted);
    case ROUTER_HASH:
        return member_at(all, abs(java_hash(routing->queue) % count));
    case ROUTER_LOCALITY:
        if (preferred >= 0 && (weighted & only_subcluster(preferred)))
            return preferred;
        return weighted_draw(weights, all, stream);
    case ROUTER_REJECT:
        break;
    }
    return -1;
}

void weights_share_out(const Weights *weights, int containers, Stream *stream, int *counts)
{
    SubclusterSet positive = weights_above_zero(weights);
    float sum = sum_over(weights, positive);
    int left = containers;
    EACH_SUBCLUSTER (i, positive) {
        counts[i] = (int)fmin((float)containers * weights->of[i] / sum, left);
        left -= counts[i];
    }
    for (; left > 0; left--)
        counts[weighted_draw(weights, positive, stream)]++;
}

Weights federation_split_weights(const FederationPolicy *policy, SubclusterSet targets,
                                 const int64_t *headroom_mb)
{
    float count = (float)__builtin_popcountll(targets), reported = 0, headroom_sum = 0;
    EACH_SUBCLUSTER (i, targets) {
        if (headroom_mb[i] >= 0) {
            reported++;
            headroom_sum += (float)headroom_mb[i];
        }
    }
    float weight_sum = sum_over(&policy->amrm_weights, targets);
    Weights mixed = {targets};
    EACH_SUBCLUSTER (i, targets) {
        float by_headroom = headroom_mb[i] >= 0 && headroom_sum > 0
                                ? (float)headroom_mb[i] / headroom_sum * (reported / count)
                                : 1 / count;
        float by_weight = policy->amrm_weights.of[i] / weight_sum;
        mixed.of[i] = policy->alpha * by_headroom + (1 - policy->alpha) * by_weight;
    }
    return mixed;
}
