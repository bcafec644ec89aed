/* Profiles: YAML files that supply the defaults of a `cluster` block. */
#include "sim/cluster/settings.h"

#include "base/embedded.h"
#include "base/yaml.h"

extern const EmbeddedFile cluster_profiles[];

static const Node *without(Arena *arena, const Node *map, const char *key)
{
    Node *rest = arena_copy(arena, map, sizeof *map);
    Member *members = ARENA_ARRAY(arena, Member, map->count);
    rest->members = members;
    rest->count = 0;
    for (size_t i = 0; i < map->count; i++)
        if (!same_text(map->members[i].key, key))
            members[rest->count++] = map->members[i];
    return rest;
}

static bool names_another_shape(const Node *base, const Node *changes)
{
    const Node *old = node_get(base, "distribution"), *new = node_get(changes, "distribution");
    return new && !(old && old->text && new->text &&same_text(old->text, new->text) &&
                    !node_get(base, "min"));
}

/* The user's keys change the profile's distribution, and push out those that say the same in other
 * terms. Another shape replaces it, and keeps only a mean that would be missing. */
static const Node *merge_distribution(Arena *arena, const Node *base, const Node *changes)
{
    if (base->kind == NODE_SCALAR)
        base = node_with(arena, NULL, "mean", base);
    if (node_get(changes, "min") || node_get(changes, "max"))
        return node_get(base, "min") ? node_overlay(arena, base, changes) : changes;
    if (node_get(changes, "median") || node_get(changes, "mean"))
        base = without(arena, without(arena, base, "mean"), "median");

    bool had_spread = node_get(base, "sd") || node_get(base, "sigma");
    bool has_spread = node_get(changes, "sd") || node_get(changes, "sigma");
    if (names_another_shape(base, changes) || (has_spread && !had_spread)) {
        const Node *mean = node_get(base, "mean");
        return mean ? node_with(arena, changes, "mean", mean) : changes;
    }
    if (has_spread)
        base = without(arena, without(arena, base, "sd"), "sigma");
    Node *merged = arena_copy(arena, node_overlay(arena, base, changes), sizeof *merged);
    merged->origin = changes->origin;
    return merged;
}

/* `changes` is a map. Groups are merged key by key, and anything else is replaced. */
static const Node *merge(Arena *arena, const Setting *table, const Node *base, const Node *changes)
{
    Member *members = ARENA_ARRAY(arena, Member, changes->count);
    Node merged = {NODE_MAP, .origin = changes->origin, .members = members};
    for (size_t i = 0; i < changes->count; i++) {
        Member member = changes->members[i];
        const Node *old = node_get(base, member.key);
        if (old && member.value->kind == NODE_NULL)
            continue;
        const Setting *setting = old ? settings_find(table, member.key) : NULL;
        if (setting && member.value->kind == NODE_MAP) {
            if (setting->type == &setting_distribution)
                member.value = merge_distribution(arena, old, member.value);
            else if (setting->type == &setting_group && old->kind == NODE_MAP)
                member.value = merge(arena, setting->members, old, member.value);
        } else if (old && same_text(member.key, "control") && member.value->kind == NODE_MAP) {
            member.value = merge(arena, NULL, old, member.value);
        }
        members[merged.count++] = member;
    }
    const Node *overlaid = node_overlay(arena, base, &merged);
    merged.members = overlaid->members;
    merged.count = overlaid->count;
    return arena_copy(arena, &merged, sizeof merged);
}

static void *parse_built_in(void *context, Arena *arena, Error *error)
{
    const EmbeddedFile *file = context;
    return (void *)yaml_parse(arena, file->bytes, file->size, file->name, error);
}

static const Node *find_profile(Reader *reader, const Node *name)
{
    const char *path = reader_path(reader, name);
    if (!path)
        return NULL;
    size_t length = strlen(name->text);
    for (const EmbeddedFile *file = cluster_profiles; file->name; file++) {
        /* Its text is the one name that no user's file can share. */
        if (strncasecmp(file->name, name->text, length) == 0 &&
            same_text(file->name + length, ".yaml"))
            return inputs_derive(reader->inputs, file->bytes, parse_built_in, (void *)file,
                                 reader->error);
    }
    const Node *profile = inputs_yaml(reader->inputs, path, reader->error);
    if (!profile && !strpbrk(name->text, "./"))
        reader_complain(reader, name,
                        "must be hbase, cassandra, ideal, web or a profile file, not '%s'",
                        name->text);
    else if (!profile)
        reader_blame(reader, name);
    else if (profile->kind != NODE_MAP)
        reader_complain(reader, name, "%s holds no settings of a cluster", path);
    else
        return profile;
    return NULL;
}

static const Node *apply(Reader *reader, const Setting *table, const Node *block, const Node *name,
                         int depth)
{
    static const Node ideal = {NODE_SCALAR, .text = "ideal"};
    if (depth > MOST_PROFILE_DEPTH) {
        reader_complain(reader, name, "profiles build on one another in a circle, or over %d deep",
                        MOST_PROFILE_DEPTH);
        return NULL;
    }
    const Node *profile = find_profile(reader, name);
    if (profile && strcasecmp(name->text, ideal.text) != 0) {
        const Node *base = node_get(profile, "profile");
        profile = apply(reader, table, profile, base ? base : &ideal, depth + 1);
    }
    return profile ? merge(reader->arena, table, profile, block) : NULL;
}

const Node *profile_apply(Reader *reader, const Setting *table, const Node *block,
                          const Node **whole)
{
    const Node *name = node_get(block, "profile");
    Node usual = {NODE_SCALAR, .text = settings_find(table, "profile")->fallback};
    reader_enter(reader, "profile");
    *whole = apply(reader, table, block, name ? name : &usual, 0);
    reader_leave(reader);
    Arena *arena = reader->arena;
    return *whole ? without(arena, without(arena, *whole, "monitor"), "control") : NULL;
}

const Node *cluster_control_block(Arena *arena, const ClusterSettings *settings, const Node *study)
{
    const Node *profile = node_get(settings->profile, "control");
    if (profile && study && study->kind == NODE_MAP)
        return merge(arena, NULL, profile, study);
    return study ? study : profile;
}
