#include "sim/cli/command.h"
#include "sim/cli/topics/topics.h"
#include "sim/report/reference_print.h"

static Topics all_topics(Arena *arena)
{
    Topics topics = reference_topics(arena);
    add_view_topics(&topics, arena);
    arena_push(arena, &topics, commands_topic(arena));
    arena_push(arena, &topics, formats_topic(arena));
    arena_push(arena, &topics, hadoop_topic(arena));
    arena_push(arena, &topics, reference_protocol(arena));
    arena_push(arena, &topics, limits_topic(arena));
    return topics;
}

static Status show_all(Call *call, const Topics *topics)
{
    if (!format_has_prose(call->format))
        return call_refuse(call, "'all' is many tables: use text or markdown");
    if (call->format == FORMAT_MARKDOWN) {
        puts("# Reference\n\nThis page is the output of `tirasim describe all --format "
             "markdown`.");
        reference_print_contents(topics);
    }
    for (size_t i = 0; i < topics->count; i++)
        reference_print(&topics->items[i], call->format);
    return STATUS_OK;
}

static Status describe(Call *call)
{
    Suggestion name = {.word = call->operand_count ? call->operands[0] : "engines"};
    Topics topics = all_topics(call->reader.arena);
    if (strcasecmp(name.word, "all") == 0)
        return show_all(call, &topics);
    suggestion_offer(&name, "all");
    const Topic *topic = reference_key(name.word, call->reader.arena);
    for (size_t i = 0; i < topics.count; i++) {
        suggestion_offer(&name, topics.items[i].name);
        topic = strcasecmp(name.word, topics.items[i].name) == 0 ? &topics.items[i] : topic;
    }
    if (!topic)
        return call_refuse(
            call, "no topic '%s'; the nearest is '%s', and 'settings' lists a study's keys",
            name.word, name.nearest);
    reference_print(topic, call->format);
    if (!call->operand_count && call->format == FORMAT_TEXT)
        puts("Other topics: settings, metrics, results, policy, commands, formats, hadoop, "
             "protocol, limits,\n"
             "an engine, a view such as steps, a key such as cluster or cluster.boot, or all.");
    return STATUS_OK;
}

const Command describe_command = {
    .name = "describe",
    .operands = "[TOPIC]",
    .most_operands = 1,
    .summary = "Look up engines, settings, results, commands, file formats and limits.",
    .details = "TOPIC is one of:\n"
               "  engines   the models that a policy can have; the default\n"
               "  settings  the keys of a study\n"
               "  policy    the keys that every policy has\n"
               "  metrics   what engines observe\n"
               "  results   the scores of a run\n"
               "  commands  every command, with its options\n"
               "  formats   the forms of load file, and the columns that calibrate reads\n"
               "  hadoop    the properties, job traces and policies that yarn reads\n"
               "  protocol  the lines that decide and external engines exchange\n"
               "  limits    how large things may be\n"
               "  all       everything\n\n"
               "It may also be an engine such as MDP-DT, a view such as steps, or a key such as "
               "cluster.boot.",
    .options = (const Option[]){FORMAT_OPTION, {0}},
    .perform = describe,
};
