/* Follows docs/tutorial.md: saves its listings and runs its commands, a section at a time. */
#include "tests/support/support.h"

#include <stdlib.h>

static const char *run_commands(const char *commands)
{
    setenv("SHARE", source_path("."), true);
    const char *script = formatted("PATH=$0:$PATH\n%s", commands);
    return output_of(
        run_program((const char *const[]){"bash", "-euc", script, build_path("."), NULL}, NULL));
}

/* A fenced block is commands if it is marked `sh`, and otherwise a file that opens with "# NAME".
 * Returns all that the commands print. */
static const char *follow(const char *heading)
{
    const char *at = strstr(read_file(source_path("docs/tutorial.md")), heading), *printed = "";
    assert_non_null(at);
    const char *next_section = strstr(at, "\n## ");
    while ((at = strstr(at, "\n```")) && (!next_section || at < next_section)) {
        const char *body = strchr(at + 1, '\n') + 1, *end = strstr(body, "```");
        const char *block = formatted("%.*s", (int)(end - body), body);
        if (strncmp(at, "\n```sh\n", strlen("\n```sh\n")) == 0)
            printed = formatted("%s%s", printed, run_commands(block));
        else
            write_file(formatted("%.*s", (int)strcspn(block + 2, "\n"), block + 2), block);
        at = end;
    }
    return printed;
}

static double violations_of_hpa(const char *boot)
{
    return query_number("boot.db", formatted("SELECT avg(slo_violation) FROM results WHERE policy "
                                             "= 'hpa' AND params LIKE '%%\"%s\"%%'",
                                             boot));
}

static void slow_boots_hurt(void **state)
{
    follow("## Sweep boot delay");
    assert_true(violations_of_hpa("30m") > violations_of_hpa("1m"));
    assert_memory_equal(read_file("boot.pdf"), "%PDF", 4);
    assert_contains(read_file("boot.html"), "best slo_violation");
}

static void the_family_agrees_with_its_author(void **state)
{
    const char *printed = follow("## Reproduce a published family");
    assert_contains(printed, "36 checks: 36 passed");
    assert_contains(printed, "Rings mark the expected means");
}

static void the_policy_passes_and_its_change_is_caught(void **state)
{
    const char *printed = follow("## Guard your own Python policy");
    assert_contains(printed, "2 checks: 2 passed");
    assert_contains(printed, "FAILED guard: mine");
    assert_contains(printed, "Caught, with status 1");
    assert_contains(read_file("guard.xml"), "<testcase");
}

RUN_TESTS(TEST(slow_boots_hurt), TEST(the_family_agrees_with_its_author),
          TEST(the_policy_passes_and_its_change_is_caught))
