#include "sim/study/expectations.h"

#include "sim/study/expectation_file.h"
#include "sim/study/result_columns.h"

static bool read_result_name(Reader *reader, const Setting *setting, const Node *node, void *field)
{
    const char *name = NULL;
    if (!setting_text.read(reader, setting, node, &name))
        return false;
    *(const Column **)field = metric_find(name, reader->error);
    return *(const Column **)field || reader_blame(reader, node);
}

static const SettingType setting_result = {"result", sizeof(void *), read_result_name};

#define FIELD(name) offsetof(Expectation, name)

const Setting expectation_settings[] = {
    {"label", &setting_text, FIELD(label), .meaning = "What `check` calls this expectation."},
    {"policy", &setting_text, FIELD(policy),
     .meaning = "The policy that it applies to. Without it, each of them."},
    {"metric", &setting_result, FIELD(metric), "reward",
     .meaning = "A column of `results`, `regret` or `score`."},
    {"where", &setting_node, FIELD(where),
     .meaning = "Swept keys and values that pick the points. Without it, each point."},
    {"at_least", &setting_number, FIELD(at_least), .meaning = "The lowest mean that passes."},
    {"at_most", &setting_number, FIELD(at_most), .meaning = "The highest mean that passes."},
    {"mean", &setting_number, FIELD(mean),
     .meaning = "A published mean, to be met within the slack and three standard errors."},
    {"sd", &setting_number, FIELD(sd), AT_LEAST(0),
     .meaning = "The standard deviation published with the mean. Without it, the study's own."},
    {"n", &setting_number, FIELD(n), AT_LEAST(1),
     .meaning = "The replications behind the published mean. Without it, the mean is exact."},
    {"not_worse_than", &setting_text, FIELD(not_worse_than),
     .meaning = "Another policy, against which a loss significantly beyond the slack fails."},
    {"slack", &setting_number, FIELD(slack), BETWEEN(0, 1),
     .meaning = "The share by which the expected value may be missed. Without it, none, but for "
                "`not_worse_than` the tolerance of `check`."},
    {"file", &setting_text, FIELD(file),
     .meaning = "A CSV file with an expectation in each row. The keys beside it fill its gaps. Its "
                "headings are these keys, and the swept keys that pick a point. Lines that start "
                "with `#` are ignored, and so are columns whose headings start with `note`, "
                "`remark`, `comment` or `source`."},
    {0},
};

typedef struct {
    Reader *reader;
    const ExpectScope *scope;
    ARRAY(Expectation) list;
} Collector;

static bool check_policy(Collector *collector, const Node *node)
{
    if (!node)
        return true;
    Suggestion suggestion = {.word = node->text, .nearest = "", .distance = SIZE_MAX};
    for (size_t i = 0; i < collector->scope->policy_count; i++) {
        if (same_text(collector->scope->policies[i].name, node->text))
            return true;
        suggestion_offer(&suggestion, collector->scope->policies[i].name);
    }
    return reader_fail(collector->reader, node, "no policy is named '%s'; the nearest is '%s'",
                       node->text, suggestion.nearest);
}

static bool check_swept(Collector *collector, const Member *member)
{
    Suggestion suggestion = {.word = member->key};
    for (size_t i = 0; i < collector->scope->key_count; i++) {
        if (same_text(collector->scope->keys[i], member->key))
            return true;
        suggestion_offer(&suggestion, collector->scope->keys[i]);
    }
    const Node *place = &(Node){.origin = member->origin};
    if (!suggestion.nearest)
        return reader_fail(collector->reader, place, "'%s' is not swept, as nothing is",
                           member->key);
    return reader_fail(collector->reader, place, "'%s' is not swept; the nearest that is: '%s'",
                       member->key, suggestion.nearest);
}

static bool check_where(Collector *collector, const Node *where)
{
    bool ok = !where || where->kind == NODE_MAP ||
              reader_fail(collector->reader, where, "`where` takes {KEY: VALUE}");
    for (size_t i = 0; ok && where && i < where->count; i++)
        ok = check_swept(collector, &where->members[i]);
    return ok;
}

static bool check_kind(Reader *reader, const Node *node, const Expectation *expectation)
{
    bool bounded = !isnan(expectation->at_least) || !isnan(expectation->at_most);
    bool published = !isnan(expectation->mean), relative = expectation->not_worse_than;
    if (bounded + published + relative != 1)
        return reader_fail(reader, node,
                           "give exactly one of a bound (at_least, at_most), mean or "
                           "not_worse_than");
    if (expectation->at_least > expectation->at_most)
        return reader_fail(reader, node, "at_least is above at_most");
    if (!published && !(isnan(expectation->sd) && isnan(expectation->n)))
        return reader_fail(reader, node, "sd and n belong with a mean");
    if (relative && expectation->metric->better == BETTER_NEITHER)
        return reader_fail(reader, node, "neither more nor less of %s is worse; give a bound",
                           expectation->metric->name);
    if (relative && expectation->policy &&
        same_text(expectation->policy, expectation->not_worse_than))
        return reader_fail(reader, node, "'%s' is held to itself", expectation->policy);
    return true;
}

static bool collect_one(Collector *collector, const Node *node)
{
    Reader *reader = collector->reader;
    Expectation expectation;
    if (collector->list.count == MOST_EXPECTATIONS)
        return reader_fail(reader, node, "more than the limit of %d", MOST_EXPECTATIONS);
    if (!settings_read(reader, expectation_settings, node, &expectation) ||
        !check_kind(reader, node, &expectation) || !check_where(collector, expectation.where) ||
        !check_policy(collector, node_get(node, "policy")) ||
        !check_policy(collector, node_get(node, "not_worse_than")))
        return false;
    const ExpectScope *scope = collector->scope;
    if (!metric_offered(expectation.metric, scope->policies, scope->policy_count, reader->error))
        return reader_blame(reader, node);
    array_push(&collector->list, expectation);
    return true;
}

static bool collect_file(Collector *collector, const Node *name, const Node *defaults)
{
    Reader *reader = collector->reader;
    const Input *file = reader_file(reader, name);
    const Node *rows = file ? expectation_file_read(reader, file, collector->scope) : NULL;
    for (size_t i = 0; rows && i < rows->count; i++) {
        const Node *row = rows->members[i].value;
        const Node *where =
            node_overlay(reader->arena, node_get(defaults, "where"), node_get(row, "where"));
        Node whole =
            *node_with(reader->arena, node_overlay(reader->arena, defaults, row), "where", where);
        whole.origin = row->origin;
        if (!collect_one(collector, &whole))
            return false;
    }
    return rows;
}

static bool collect(Collector *collector, const Node *node)
{
    if (node->kind == NODE_SCALAR)
        return collect_file(collector, node, NULL);
    const Node *file = node_get(node, "file");
    return file ? collect_file(collector, file, node) : collect_one(collector, node);
}

bool expectations_read(Reader *reader, const Node *expect, const ExpectScope *scope,
                       List *expectations)
{
    Collector collector = {reader, scope};
    bool ok = true;
    reader_enter(reader, "expect");
    if (expect && expect->kind == NODE_LIST)
        for (size_t i = 0; ok && i < expect->count; i++)
            ok = collect(&collector, expect->members[i].value);
    else if (expect)
        ok = collect(&collector, expect);
    reader_leave(reader);
    arena_defer(reader->arena, free, collector.list.items);
    *expectations = (List){collector.list.items, collector.list.count};
    return ok;
}
