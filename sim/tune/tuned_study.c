#include "sim/tune/tuned_study.h"

#include "base/yaml.h"
#include "sim/study/assignment.h"

#include <sys/stat.h>

/* Where the text will lie. */
typedef struct {
    Reader *reader;
    const char *folder;
} Move;

static const char *path_from(Reader *reader, const char *name, Origin origin)
{
    Reader plain = {reader->arena}; /* without the inputs, which would take it for a path in use */
    return reader_path(&plain, node_scalar(reader->arena, name, origin));
}

static bool has_moved(const Move *move, Origin origin)
{
    return !same_file(path_from(move->reader, ".", origin), move->folder);
}

/* The last part is kept, so that a link stays one. */
static const Node *absolute(const Move *move, const char *name, Origin origin)
{
    char folder[PATH_MAX];
    Arena *arena = move->reader->arena;
    if (name[0] != '/' && realpath(path_from(move->reader, ".", origin), folder))
        name = same_text(name, ".") ? folder : arena_printf(arena, "%s/%s", folder, name);
    return node_scalar(arena, arena_text(arena, name), origin);
}

static bool names_file(const Move *move, const Node *scalar)
{
    struct stat found;
    const char *path = scalar->text[0] ? path_from(move->reader, scalar->text, scalar->origin) : "";
    return inputs_know_path(move->reader->inputs, path) && stat(path, &found) == 0 &&
           !S_ISDIR(found.st_mode);
}

static bool has_step(const char *key, const char *step, Arena *arena)
{
    return key && strstr(arena_printf(arena, ".%s.", key), arena_printf(arena, ".%s.", step));
}

/* An external program's own words count from its `folder`. */
static const Node *with_moved_paths(const Move *move, const Node *node, bool is_folder)
{
    Arena *arena = move->reader->arena;
    if (node->kind == NODE_SCALAR)
        return (is_folder || names_file(move, node)) && has_moved(move, node->origin)
                   ? absolute(move, node->text, node->origin)
                   : node;
    Member *members = ARENA_ARRAY(arena, Member, node->count);
    for (size_t i = 0; i < node->count; i++) {
        const char *key = node->members[i].key;
        members[i] = node->members[i];
        if (!has_step(key, "command", arena) && !has_step(key, "outputs", arena) &&
            !has_step(key, "params", arena))
            members[i].value = with_moved_paths(move, members[i].value,
                                                key ? has_step(key, "folder", arena) : is_folder);
    }
    return node_collection(arena, node->kind, members, node->count, node->origin);
}

static const Node *with_folders(const Move *move, const Node *policies)
{
    Arena *arena = move->reader->arena;
    for (size_t i = 0; i < policies->count; i++) {
        const Member *policy = &policies->members[i];
        const Node *command = node_get(policy->value, "command");
        if (command && !node_get(policy->value, "folder") && has_moved(move, command->origin))
            policies = node_with(arena, policies, policy->key,
                                 node_with(arena, policy->value, "folder",
                                           node_scalar(arena, ".", command->origin)));
    }
    return policies;
}

/* By policy, the settings chosen at one point of the sweep. Those of an earlier tuning stay, since
 * the candidates ran with them. */
static const Node *choices_at(const Tuning *tuning, size_t point)
{
    Arena *arena = tuning->reader->arena;
    size_t count = 0, policies = tuning->study->policy_count;
    const Node *earlier = sweep_tuned_at(&tuning->study->sweep, point, arena);
    Member *members = ARENA_ARRAY(arena, Member, policies);
    for (size_t i = 0; i < policies; i++) {
        const PolicySearch *search = &tuning->searches[point * policies + i];
        const Candidate *choice = search->search.choice;
        const Node *settings = node_get(earlier, search->space.policy);
        if (choice)
            settings = node_overlay(arena, settings,
                                    space_settings(&search->space, choice->levels, false, arena));
        if (settings)
            members[count++] = (Member){search->space.policy, settings};
    }
    return node_collection(arena, NODE_MAP, members, count, (Origin){0});
}

static const Node *with_choices(const Tuning *tuning, const Node *document)
{
    const Sweep *sweep = &tuning->study->sweep;
    Arena *arena = tuning->reader->arena;
    if (sweep->axis_count == 0 && !sweep->tuned)
        return study_assign_by_policy(tuning->reader, document, choices_at(tuning, 0));
    Member *points = ARENA_ARRAY(arena, Member, sweep->points_per_case);
    for (size_t i = 0; i < sweep->points_per_case; i++)
        points[i].value =
            node_with(arena, node_with(arena, NULL, "at", sweep_values(sweep, i, arena)),
                      "policies", choices_at(tuning, i));
    return node_with(
        arena, document, "tuned",
        node_collection(arena, NODE_LIST, points, sweep->points_per_case, (Origin){0}));
}

/* Without the members that are null, or that `drops`. */
static const Node *without(const Study *study, const Node *map,
                           bool (*drops)(const Study *, const char *), Arena *arena)
{
    Member *members = ARENA_ARRAY(arena, Member, map->count);
    size_t count = 0;
    for (size_t i = 0; i < map->count; i++)
        if (!drops(study, map->members[i].key))
            members[count++] = map->members[i];
    return node_collection(arena, NODE_MAP, members, count, map->origin);
}

static bool is_tune(const Study *study, const char *key)
{
    return same_text(key, "tune");
}

/* `cases` may stand beside `sweep` or within it. */
static const Node *without_tuning_cases(const Study *study, const Node *map, Arena *arena)
{
    const Node *cases = node_get(map, "cases"), *sweep = node_get(map, "sweep");
    if (cases)
        return node_with(arena, map, "cases", without(study, cases, tunes_only_on, arena));
    return sweep ? node_with(arena, map, "sweep", without_tuning_cases(study, sweep, arena)) : map;
}

const Text *tuned_study_write(const Tuning *tuning, const char *path)
{
    const Study *study = tuning->study;
    Arena *arena = tuning->reader->arena;
    Move move = {tuning->reader, path_from(tuning->reader, ".", (Origin){path})};
    const Node *document = with_choices(tuning, without(study, study->document, is_tune, arena));
    document = without_tuning_cases(study, document, arena);
    document =
        node_with(arena, document, "policies", with_folders(&move, node_get(document, "policies")));
    if (tuning->held_back.splits_stretches)
        document = node_put(arena, document, "evaluate.stretch_share",
                            node_scalar(arena, REPORTED_SHARE, (Origin){0}), tuning->reader->error);
    Text *text = text_in_arena(arena);
    text_printf(text, "# Tuned by tirasim tune, with %d runs for each policy.\n", study->tune.runs);
    if (node_get(study->document, "tune")) {
        text_add(text, "# tune: ");
        node_write_json(node_get(study->document, "tune"), text);
        text_add(text, "\n");
    }
    yaml_write(with_moved_paths(&move, document, false), text);
    return text;
}

const Study *tuned_study_read(const Tuning *tuning)
{
    Reader quiet = *tuning->reader; /* its warnings have been given */
    quiet.warnings = NULL;
    const char *file = arena_printf(quiet.arena, "%s (tuned)", tuning->study->source.file);
    const Text *text = tuned_study_write(tuning, file);
    inputs_supply(quiet.inputs, file, text->bytes, text->length);
    Text *name = text_in_arena(quiet.arena);
    text_add(name, "name=");
    text_add_json_string(name, tuning->study->name);
    const char *set = text_string(name);
    return study_read(&quiet, (StudySource){file, arena_copy(quiet.arena, &set, sizeof set), 1});
}
