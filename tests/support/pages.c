#include "tests/support/pages.h"

#include <glob.h>

Words page_names(void)
{
    Words names = {0};
    arena_push(scratch_arena(), &names, "README.md");
    arena_push(scratch_arena(), &names, "CHANGELOG.md");
    glob_t found;
    assert_int_equal(glob(source_path("docs/*.md"), 0, NULL, &found), 0);
    for (size_t i = 0; i < found.gl_pathc; i++)
        arena_push(scratch_arena(), &names, formatted("docs%s", strrchr(found.gl_pathv[i], '/')));
    globfree(&found);
    return names;
}

Passages page_read(const char *name)
{
    Arena *arena = scratch_arena();
    Passages passages = {0};
    Passage open = {.first_line = 1};
    char *rest = arena_printf(arena, "%s", read_file(source_path(name)));
    for (int number = 1; rest; number++) {
        const char *line = strsep(&rest, "\n");
        if (starts_with(line, "```")) {
            if (open.language || open.lines.count)
                arena_push(arena, &passages, open);
            open = (Passage){open.language ? NULL : line + 3, number + 1};
        } else if (open.language || open.lines.count || *line) {
            arena_push(arena, &open.lines, line);
        } else {
            open.first_line++;
        }
    }
    if (open.language)
        fail_msg("%s:%d: the fence is never closed", name, open.first_line - 1);
    arena_push(arena, &passages, open);
    return passages;
}

Words split_text(const char *text, const char *separators)
{
    Words parts = {0};
    char *rest = arena_printf(scratch_arena(), "%s", text);
    for (const char *part; (part = strsep(&rest, separators));)
        if (*part)
            arena_push(scratch_arena(), &parts, part);
    return parts;
}
