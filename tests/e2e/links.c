/* Every relative link and anchor in the manual leads somewhere. */
#include "tests/support/pages.h"

#include <ctype.h>
#include <unistd.h>

/* The anchor that GitHub gives a heading. */
static const char *anchor_of(const char *heading)
{
    Text *anchor = text_in_arena(scratch_arena());
    for (const char *at = heading + strspn(heading, "# "); *at; at++)
        if (isalnum((unsigned char)*at) || strchr(" -_", *at))
            text_printf(anchor, "%c", *at == ' ' ? '-' : tolower(*at));
    return text_string(anchor);
}

static bool has_anchor(const char *page, const char *anchor)
{
    Passages passages = page_read(page);
    for (const Passage *p = passages.items; p < passages.items + passages.count; p++)
        for (size_t i = 0; !p->language && i < p->lines.count; i++)
            if (*p->lines.items[i] == '#' && same_text(anchor_of(p->lines.items[i]), anchor))
                return true;
    return false;
}

static bool resolves(const char *page, const char *target)
{
    if (strstr(target, "://") || starts_with(target, "mailto:"))
        return true;
    const char *slash = strrchr(page, '/'), *hash = strchrnul(target, '#');
    const char *file = hash == target ? page
                                      : formatted("%.*s%.*s", slash ? (int)(slash + 1 - page) : 0,
                                                  page, (int)(hash - target), target);
    return access(source_path(file), F_OK) == 0 && (!*hash || has_anchor(file, hash + 1));
}

/* Those of Markdown and of HTML, but none within `code`. */
static Words targets_in(const char *line)
{
    static const char *const openings[] = {"](", "src=\"", "href=\""};
    Words targets = {0};
    for (const char *at = line; *at; at++) {
        if (*at == '`' && strchr(at + 1, '`'))
            at = strchr(at + 1, '`');
        for (size_t i = 0; i < COUNT_OF(openings); i++)
            if (starts_with(at, openings[i])) {
                const char *start = at + strlen(openings[i]);
                arena_push(scratch_arena(), &targets,
                           formatted("%.*s", (int)strcspn(start, ")\" "), start));
            }
    }
    return targets;
}

static void note_broken_links(const char *page, const Passage *prose, Text *broken)
{
    for (size_t line = 0; line < prose->lines.count; line++) {
        Words targets = targets_in(prose->lines.items[line]);
        for (size_t i = 0; i < targets.count; i++)
            if (!resolves(page, targets.items[i]))
                text_printf(broken, "%s:%zu: %s\n", page, prose->first_line + line,
                            targets.items[i]);
    }
}

static void every_link_resolves(void **state)
{
    Text *broken = text_in_arena(scratch_arena());
    Words pages = page_names();
    for (size_t i = 0; i < pages.count; i++) {
        Passages passages = page_read(pages.items[i]);
        for (const Passage *p = passages.items; p < passages.items + passages.count; p++)
            if (!p->language)
                note_broken_links(pages.items[i], p, broken);
    }
    fputs(text_string(broken), stderr);
    assert_int_equal(broken->length, 0);
}

static void a_broken_link_would_be_found(void **state)
{
    Words targets = targets_in("[a](b.md#c), `x[0](y)` and <img src=\"d.png\">");
    assert_int_equal(targets.count, 2);
    assert_string_equal(targets.items[0], "b.md#c");
    assert_string_equal(targets.items[1], "d.png");
    assert_string_equal(anchor_of("## Tiramola's `--set`, in full"), "tiramolas---set-in-full");
    assert_true(resolves("docs/tutorial.md", "../README.md#tirasim"));
    assert_false(resolves("docs/tutorial.md", "../README.md#no-such-heading"));
    assert_false(resolves("docs/tutorial.md", "README.md"));
}

RUN_TESTS(TEST(every_link_resolves), TEST(a_broken_link_would_be_found))
