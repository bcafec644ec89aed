#include "sim/cli/trace_starter.h"

#include "base/rounding.h"
#include "base/yaml.h"
#include "sim/cluster/cluster.h"
#include "sim/load/load.h"

#include <limits.h>

enum {
    MOST_VMS_AT_PEAK = 50,
    LEAST_DAYS_TO_CUT = 4, /* so that `tune` has two to search on, and two to report on */
    MOST_REPLICATIONS = 28,
    UNCUT_REPLICATIONS = 5,
    LEAST_LEAD_TIMES = 10, /* in a load that gives a policy time to act */
};

/* The share of their capacity that the VMs use at the peak, and the objective's 95th percentile as
 * a multiple of the mean latency there. */
static const double use_at_peak = 0.7, latency_factor = 6;

typedef struct {
    const char *name, *value;
} Blank;

static double two_digits(double number)
{
    double unit = pow(10, floor(log10(number)) - 1);
    return round(number / unit) * unit;
}

/* Well within the profile's range, so that a policy can go either way. */
static int vms_at_peak(ClusterFacts facts)
{
    int most = facts.max_vms - (facts.max_vms - facts.min_vms) / 3;
    return (int)fmax(facts.min_vms, fmin(most, MOST_VMS_AT_PEAK));
}

/* Paths count from the study, so in one that is saved elsewhere they become absolute. */
static const Node *seen_from(Reader *reader, const char *study, const Node *node)
{
    char path[PATH_MAX];
    if (!strchr(study, '/'))
        return node;
    if (node->kind == NODE_SCALAR)
        return inputs_know_path(reader->inputs, node->text) && realpath(node->text, path)
                   ? node_scalar(reader->arena, arena_text(reader->arena, path), node->origin)
                   : node;
    Member *members = ARENA_ARRAY(reader->arena, Member, node->count);
    for (size_t i = 0; i < node->count; i++)
        members[i] =
            (Member){node->members[i].key, seen_from(reader, study, node->members[i].value)};
    return node_collection(reader->arena, node->kind, members, node->count, node->origin);
}

/* The members of a map, as the lines under a top-level key. */
static const char *indented(Reader *reader, const char *study, const Node *map)
{
    Text *plain = text_in_arena(reader->arena), *lines = text_in_arena(reader->arena);
    yaml_write(seen_from(reader, study, map), plain);
    for (const char *line = text_string(plain); *line; line = strchr(line, '\n') + 1)
        text_printf(lines, "  %.*s\n", (int)strcspn(line, "\n"), line);
    return text_string(lines);
}

/* Replaces each $(name). */
static void fill_in(const char *form, const Blank *blanks, Text *text)
{
    for (const char *mark; (mark = strstr(form, "$(")); form = strchr(mark, ')') + 1) {
        text_append(text, form, (size_t)(mark - form));
        const Blank *blank = blanks;
        while (!starts_with(mark, blank->name))
            blank++;
        text_add(text, blank->value);
    }
    text_add(text, form);
}

static const Node *with(Arena *arena, const Node *map, const char *key, const char *value)
{
    return node_with(arena, map, key, node_scalar(arena, value, (Origin){0}));
}

static bool has_chosen_size(const Node *block)
{
    const Node *unit = node_get(block, "unit");
    return node_get(block, "peak") || node_get(block, "scale") ||
           (unit && unit->text && same_text(unit->text, "users"));
}

static Demand suitable_peak(const Load *load, const ClusterSettings *cluster, int vms)
{
    double reads = isnan(load_read_fraction(load)) ? 1 : load_read_fraction(load);
    return (Demand){two_digits(use_at_peak * cluster_steady_capacity(cluster, vms, reads)), reads};
}

/* The fewest VMs that suit the load as it is, or the most that the profile has. */
static int vms_for_load(const Load *load, const ClusterSettings *cluster, Text *remarks)
{
    ClusterFacts facts = cluster_facts(cluster);
    int vms = (int)fmax(facts.min_vms, 1);
    while (vms < facts.max_vms && suitable_peak(load, cluster, vms).rate < load_peak(load))
        vms++;
    text_printf(remarks,
                suitable_peak(load, cluster, vms).rate < load_peak(load)
                    ? "Its peak of %s requests a second is too much for the profile's %d VM%s.\n"
                    : "Its peak of %s requests a second suits %d VM%s.\n",
                rounded(load_peak(load), rounding_by_margin(NULL, load_peak(load), NAN)).text, vms,
                vms == 1 ? "" : "s");
    return vms;
}

static int idle_stretches(const Load *load, Stretches stretches)
{
    int idle = 0;
    size_t cursor = 0;
    for (int i = 0; i < stretches.count; i++) {
        Time end = (i + 1) * stretches.length;
        LoadPiece piece = {.until = end - stretches.length};
        while (piece.demand.rate == 0 && piece.until < end)
            piece = load_at(load, piece.until, &cursor);
        idle += piece.demand.rate == 0;
    }
    return idle;
}

/* Cuts a long load into days, unless the user has cut it. Returns the number of replications. */
static int cut(Arena *arena, const Node **block, const Load *load, Text *remarks)
{
    Stretches stretches = load_stretches(load);
    Time length = from_seconds(load_summarise(load).duration_s);
    if (!stretches.count && length >= LEAST_DAYS_TO_CUT * DAY) {
        stretches = (Stretches){DAY, (int)(length / DAY)};
        *block = with(arena, *block, "stretch", "1d");
    }
    if (!stretches.count) {
        text_printf(remarks, "It lasts %s, and each replication replays all of it.\n",
                    duration_text(length).text);
        return UNCUT_REPLICATIONS;
    }
    text_printf(remarks, "It is cut into %d stretches of %s, and each replication replays one.\n",
                stretches.count, duration_text(stretches.length).text);
    int idle = idle_stretches(load, stretches);
    if (idle)
        text_printf(remarks,
                    "There is no load at all in %d of them, which flatters a policy that scales "
                    "down; load.from and load.to keep a part of the trace.\n",
                    idle);
    return (int)fmin(stretches.count, MOST_REPLICATIONS);
}

/* What goes into the study's form. */
typedef struct {
    const Node *load, *profile;
    ClusterFacts facts;
    int replications, vms;
    double latency_s;
} Choices;

static void write_study(Reader *reader, const char *path, Choices choices, Text *study)
{
    Arena *arena = reader->arena;
    const Blank blanks[] = {
        {"$(replications)", arena_printf(arena, "%d", choices.replications)},
        {"$(load)", indented(reader, path, choices.load)},
        {"$(profile)", indented(reader, path, choices.profile)},
        {"$(vms)", arena_printf(arena, "%d", choices.vms)},
        {"$(min_vms)", arena_printf(arena, "%d", choices.facts.min_vms)},
        {"$(max_vms)", arena_printf(arena, "%.0f", fmin(choices.facts.max_vms, 2 * choices.vms))},
        {"$(latency)", arena_printf(arena, "%gms", two_digits(1000 * choices.latency_s))},
    };
    fill_in(embedded_find(starter_files, "trace.yaml.in")->bytes, blanks, study);
}

bool trace_starter_write(Reader *reader, TraceStarter starter, Text *study, Text *remarks)
{
    Arena *arena = reader->arena;
    const Node *profile = node_with(arena, NULL, "profile",
                                    node_scalar(arena, starter.profile, (Origin){"--profile"}));
    const ClusterSettings *cluster = NULL;
    const Load *load = NULL;
    /* With any peak, a table need not say whether it holds rates or counts. */
    bool rescales = !has_chosen_size(starter.load);
    const Node *block = rescales ? with(arena, starter.load, "peak", "1") : starter.load;
    if (!setting_read(reader, &(Setting){.type = &setting_cluster}, profile, &cluster) ||
        !setting_read(reader, &(Setting){.type = &setting_load}, block, &load))
        return false;
    if (load_length(load) == TIME_NEVER)
        return fail(reader->error, "this load never ends; give it an end, as with --set to=1d");

    ClusterFacts facts = cluster_facts(cluster);
    text_printf(remarks, "Read as %s.\n", load_summarise(load).source);
    int vms =
        rescales || load_is_users(load) ? vms_at_peak(facts) : vms_for_load(load, cluster, remarks);
    Demand peak = suitable_peak(load, cluster, vms);
    if (rescales) {
        block = with(arena, block, "peak", arena_printf(arena, "%g", peak.rate));
        text_printf(remarks, "Its peak is rescaled to %g requests a second, to suit %d VMs.\n",
                    peak.rate, vms);
    }
    int replications = cut(arena, &block, load, remarks);
    if (to_seconds(load_length(load)) < LEAST_LEAD_TIMES * facts.lead_time_s)
        text_printf(remarks,
                    "That leaves a policy little time, as a new VM takes %.0f s; to loop it, set "
                    "load.repeat and evaluate.duration.\n",
                    facts.lead_time_s);

    double latency_s = cluster_steady_state(cluster, vms, peak).latency_s;
    write_study(reader, starter.path,
                (Choices){block, profile, facts, replications, vms, latency_factor * latency_s},
                study);
    return true;
}
