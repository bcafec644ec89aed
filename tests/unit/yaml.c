#include "base/yaml.h"

#include "tests/support/support.h"

static const char *as_json(const Node *node)
{
    Text json = {0};
    node_write_json(node, &json);
    arena_defer(scratch_arena(), free, json.bytes);
    return text_string(&json);
}

static const char *refusal(const char *text)
{
    Error *error = ARENA_NEW(scratch_arena(), Error);
    assert_null(yaml_parse(scratch_arena(), text, strlen(text), "f.yaml", error));
    return error->message;
}

static void everyday_spellings_read_alike(void **state)
{
    static const char *const spellings[] = {
        "a: 1\nb: [x, \"2\"]\n",
        "\uFEFFa: 1\r\nb:\r\n  - x\r\n  - '2'",
        "{\n\t\"a\": 1.0,\n\t\"b\": [\"x\",\n\t\t\"2\"]\n}\n",
        "---\n# note\na: 1 # one\nb: [\n  x, '2'\n]\n...\n",
    };
    for (size_t i = 0; i < COUNT_OF(spellings); i++)
        assert_string_equal(as_json(yaml(spellings[i])), "{\"a\":1,\"b\":[\"x\",\"2\"]}");
    assert_int_equal(yaml("")->kind, NODE_NULL);
    assert_null(node_get(yaml("a:\nb: 1"), "a"));
}

static void aliases_and_merge_keys_work(void **state)
{
    assert_string_equal(as_json(node_get(yaml("a: &x {p: 1, q: 2}\nb: {<<: *x, q: 3}"), "b")),
                        "{\"q\":3,\"p\":1}");
    assert_string_equal(as_json(yaml("&k a: &v b\n*v : {a: *k, b: {a: *v}}")),
                        "{\"a\":\"b\",\"b\":{\"a\":\"a\",\"b\":{\"a\":\"b\"}}}");
}

static void faults_are_refused_with_their_line(void **state)
{
    assert_contains(refusal("a: 1\nb: 2\na: 3\n"), "f.yaml:3: the key 'a' appears twice");
    assert_contains(refusal("a: 1\nb: {a: 2}\na: 3\n"), "f.yaml:3: the key 'a' appears twice");
    assert_contains(refusal("a: 1\n# caf\xE9\nb: 2\n"), "f.yaml:2: this is not UTF-8");
    assert_contains(refusal("a: 1\n%b \xF4\x90\x80\x80\n"), "f.yaml:2: this is not UTF-8");
    assert_contains(refusal("a: 1\n%b \xF6\x9C\x93\x8B\n"), "f.yaml:2: this is not UTF-8");
    assert_string_equal(yaml("x\xF4\x8F\xBF\xBD")->text, "x\xF4\x8F\xBF\xBD");
    assert_contains(refusal("a: 1\n---\nb: 2\n"), "f.yaml:3: a second document");
    assert_contains(refusal("a: 1\nb: %_CPU_usage\n"), "f.yaml:2: not valid YAML");
    assert_contains(refusal("a: *nowhere\n"), "no anchor");
}

static void size_and_nesting_are_limited(void **state)
{
    const char *bomb = "a0: &a0 [x, x]\n", *chain = "a0: &a0 [x]\n", *nest = "";
    for (int i = 1; i < 80; i++) {
        bomb = formatted("%sa%d: &a%d [*a%d, *a%d]\n", bomb, i, i, i - 1, i - 1);
        chain = formatted("%sa%d: &a%d [*a%d]\n", chain, i, i, i - 1);
        nest = formatted("[%s]", nest);
    }
    assert_contains(refusal(bomb), "with aliases expanded");
    assert_contains(refusal(chain), "levels");
    assert_contains(refusal(nest), "levels");
}

static const char *after(const char *document, const char *assignment)
{
    Error *error = ARENA_NEW(scratch_arena(), Error);
    const Node *changed = yaml_apply_assignment(scratch_arena(), yaml(document), assignment, error);
    return changed ? as_json(changed) : error->message;
}

static void assignments_follow_dotted_paths(void **state)
{
    assert_string_equal(after("a: {b: 1}", "a.c.d=2"), "{\"a\":{\"b\":1,\"c\":{\"d\":2}}}");
    assert_string_equal(after("a: [1, {b: 2}]", "a.1.b=[3]"), "{\"a\":[1,{\"b\":[3]}]}");
    assert_string_equal(after("v1.5: {b: 1}", "v1.5.b=%_x: y"), "{\"v1.5\":{\"b\":\"%_x: y\"}}");
    assert_contains(after("a: [1]", "a.1=2"), "not in a list of 1");
    assert_contains(after("a: 1", "a"), "KEY=VALUE");
}

RUN_TESTS(TEST(everyday_spellings_read_alike), TEST(aliases_and_merge_keys_work),
          TEST(faults_are_refused_with_their_line), TEST(size_and_nesting_are_limited),
          TEST(assignments_follow_dotted_paths))
