/* Follows the examples of the README and the manual as a reader would, each page in a fresh folder.
 * A page is a test, so `e2e_manual docs/tuning.md` follows one. Of its fenced blocks:
 *
 * - one of yaml, python, c or sql that opens with a comment holding only a file's name is saved;
 * - one of sh is run and must succeed, with tirasim on PATH and SHARE naming the source folder;
 * - one of text right after that is an excerpt of what it prints, on either stream. Each line is a
 *   whole printed line, in order. Spacing does not count, and "..." stands for any words.
 *
 * Other blocks, and indented ones, are only shown. */
#include "base/build.h"
#include "sim/batch/build_identity.h"
#include "tests/support/pages.h"

#include <sys/stat.h>
#include <unistd.h>

/* Results repeat bit for bit only with the compiler, the C library and the kind of CPU that gave
 * the manual's figures. */
static bool computes_as_the_manual(void)
{
    Platform platform = this_platform();
    return starts_with(build_compiler, "GNU 12.") && same_text(platform.libm, "glibc 2.36") &&
           same_text(platform.cpu, "x86_64+fma");
}

/* A figure, or a verdict on the budget, to which tuning brings a policy very near. */
static bool may_differ_elsewhere(const char *word)
{
    return strpbrk(word, "0123456789") || starts_with(word, "kept") || starts_with(word, "missed");
}

/* The words of a line that must be the same. The time that runs took is never one. */
static Words words_to_compare(const char *line, bool exact)
{
    Words all = split_text(line, " "), kept = {0};
    bool timed = strstr(line, " new run");
    for (size_t i = 0; i < all.count; i++) {
        bool seconds = timed && i > 0 && same_text(all.items[i - 1], "in");
        if (!seconds && (exact || !may_differ_elsewhere(all.items[i])))
            arena_push(scratch_arena(), &kept, all.items[i]);
    }
    return kept;
}

static bool words_match(Words shown, size_t at, Words printed, size_t from)
{
    if (at == shown.count)
        return from == printed.count;
    bool more = from < printed.count;
    if (same_text(shown.items[at], "..."))
        return words_match(shown, at + 1, printed, from) ||
               (more && words_match(shown, at, printed, from + 1));
    return more && same_text(shown.items[at], printed.items[from]) &&
           words_match(shown, at + 1, printed, from + 1);
}

/* The index of the first line of the excerpt that was not printed, or -1. Unless `exact` they may
 * come in any order, since other figures may rank policies otherwise. */
static int first_line_missing(Words excerpt, const char *output, bool exact)
{
    Words printed = split_text(output, "\n");
    size_t next = 0;
    for (size_t i = 0; i < excerpt.count; i++) {
        const char *line = excerpt.items[i];
        if (!line[strspn(line, ". ")])
            continue;
        Words shown = words_to_compare(line, exact);
        while (next < printed.count &&
               !words_match(shown, 0, words_to_compare(printed.items[next], exact), 0))
            next++;
        if (next == printed.count)
            return (int)i;
        next = exact ? next + 1 : 0;
    }
    return -1;
}

static const char *text_of(const Passage *block)
{
    Text *text = text_in_arena(scratch_arena());
    for (size_t i = 0; i < block->lines.count; i++)
        text_printf(text, "%s\n", block->lines.items[i]);
    return text_string(text);
}

/* NULL if the block is only shown. */
static const char *file_name_of(const Passage *block)
{
    static const struct {
        const char *language, *comment;
    } kinds[] = {{"yaml", "#"}, {"python", "#"}, {"c", "/*"}, {"c", "//"}, {"sql", "--"}};
    Words words = split_text(block->lines.count ? block->lines.items[0] : "", " ");
    bool only_a_name = words.count == 2 || (words.count == 3 && same_text(words.items[2], "*/"));
    for (size_t i = 0; only_a_name && i < COUNT_OF(kinds); i++)
        if (same_text(block->language, kinds[i].language) &&
            same_text(words.items[0], kinds[i].comment) && strchr(words.items[1], '.'))
            return words.items[1];
    return NULL;
}

/* ./run.sh and ./test.sh are left out, as they build the program and start this test. */
static const char *run_commands(const char *page, const Passage *block)
{
    Text *script = text_in_arena(scratch_arena());
    text_add(script, "exec 2>&1; export PATH=$0:$PATH SHARE=$1 HOME=$PWD; shift\n");
    for (size_t i = 0; i < block->lines.count; i++) {
        const char *line = block->lines.items[i];
        if (!starts_with(line, "./run.sh") && !starts_with(line, "./test.sh"))
            text_printf(script, "%s\n", line);
    }
    Finished finished = run_program((const char *const[]){"bash", "-euc", text_string(script),
                                                          build_path("."), source_path("."), NULL},
                                    NULL);
    if (finished.status != 0) {
        fprintf(stderr, "%s%s", finished.out, finished.err);
        fail_msg("%s:%d: exit status %d", page, block->first_line, finished.status);
    }
    return finished.out;
}

/* Prints the true output if the excerpt is not from it. */
static bool is_excerpt(const char *page, const Passage *block, const char *output)
{
    bool exact = computes_as_the_manual();
    if (!exact)
        note_skipped("the manual's figures, which come from another compiler or kind of CPU");
    int missing = first_line_missing(block->lines, output, exact);
    if (missing >= 0)
        fprintf(stderr, "%s:%d: this line is not printed:\n%s\nThe commands print:\n%s\n", page,
                block->first_line + missing, block->lines.items[missing], output);
    return missing < 0;
}

static void follow_page(void **state)
{
    const char *page = *state, *output = NULL;
    Passages passages = page_read(page);
    int stale_excerpts = 0;
    for (const Passage *p = passages.items; p < passages.items + passages.count; p++) {
        const char *language = p->language ? p->language : "";
        if (output && same_text(language, "text"))
            stale_excerpts += !is_excerpt(page, p, output);
        if (p->language && file_name_of(p))
            write_file(file_name_of(p), text_of(p));
        output = same_text(language, "sh") ? run_commands(page, p) : NULL;
    }
    assert_int_equal(stale_excerpts, 0);
}

static int enter_fresh_folder(void **state)
{
    const char *folder = fresh_name("");
    return mkdir(folder, 0700) || chdir(folder);
}

static int leave_folder(void **state)
{
    return chdir("..");
}

static void a_stale_excerpt_would_be_found(void **state)
{
    static const char output[] = "a.db: 6 new runs in 0.4 s\n1  hpa  7.5  kept?\n2  pi  9  kept\n";
    static const struct {
        const char *excerpt;
        int missing_if_exact, missing_otherwise;
    } cases[] = {
        {"a.db: 6 new runs in 12.0 s\n...\n2 pi 9 kept", -1, -1},
        {"1 hpa ...\n... 9 kept", -1, -1},
        {"1 hpa 7.6 kept?", 0, -1},
        {"1 hpa 7.5 kept", 0, -1},
        {"2 pi 9 kept\n1 hpa 7.5 kept?", 1, -1},
        {"1 hpa 7.5", 0, -1},
        {"1 hpa 7.5 kept?\n2 kpa 9 kept", 1, 1},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        Words excerpt = split_text(cases[i].excerpt, "\n");
        assert_int_equal(first_line_missing(excerpt, output, true), cases[i].missing_if_exact);
        assert_int_equal(first_line_missing(excerpt, output, false), cases[i].missing_otherwise);
    }
}

int main(int argc, char **argv)
{
    scratch_enter();
    if (argc > 1)
        cmocka_set_test_filter(argv[1]);
    Words pages = page_names();
    struct CMUnitTest *tests = ARENA_ARRAY(scratch_arena(), struct CMUnitTest, pages.count + 1);
    size_t count = 0;
    tests[count++] = (struct CMUnitTest)TEST(a_stale_excerpt_would_be_found);
    for (const char **page = pages.items; page < pages.items + pages.count; page++)
        if (!same_text(*page, "CHANGELOG.md") && !same_text(*page, "docs/reference.md"))
            tests[count++] = (struct CMUnitTest){*page, follow_page, enter_fresh_folder,
                                                 leave_folder, (void *)*page};
    return _cmocka_run_group_tests("manual", tests, count, NULL, NULL);
}
