#include "sim/cli/command.h"
#include "sim/cli/topics/topics.h"

#include <ctype.h>

enum { LINE_WIDTH = 100, INDENT = 6 };

/* Some rows of a topic's table, from one of its columns on. */
typedef struct {
    const Table *table;
    size_t first_row, first_column;
} Slice;

static const Cell *slice_cells(void *context, size_t row)
{
    const Slice *slice = context;
    size_t width = columns_count(slice->table->columns);
    return &slice->table->cells.items[(slice->first_row + row) * width + slice->first_column];
}

static void print_wrapped(const char *text, int indent)
{
    size_t room = LINE_WIDTH - indent;
    while (*text) {
        size_t length = strcspn(text, "\n");
        const char *space = length > room ? memrchr(text, ' ', room + 1) : NULL;
        length = space ? (size_t)(space - text) : length;
        printf("%*s%.*s\n", indent, "", (int)length, text);
        text += length + (text[length] != '\0');
    }
}

/* On a terminal each row is a paragraph: its name, its short facts, and then its meaning. */
static void print_paragraphs(const RowSource *rows)
{
    size_t width = columns_count(rows->columns), body = width - 1;
    for (size_t i = 0; i < width; i++)
        if (same_text(rows->columns[i].name, "meaning"))
            body = i;
    for (size_t number = 0; number < rows->count; number++) {
        const Cell *row = rows->cells(rows->context, number);
        printf("  %s", row[0].text);
        int facts = 0;
        for (size_t i = 1; i < width; i++)
            if (i != body && row[i].kind == CELL_TEXT)
                printf("%s%s: %s", facts++ ? "; " : "  (", rows->columns[i].name, row[i].text);
        puts(facts ? ")" : "");
        if (row[body].kind == CELL_TEXT)
            print_wrapped(row[body].text, INDENT);
    }
}

/* Tables escape all markup, since they usually hold a user's text. Here the text is ours and its
 * backticks mark code, so their escapes are undone, and so are those within the code but a bar's.
 */
static void print_markdown_table(const RowSource *rows)
{
    char *escaped = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&escaped, &length);
    if (!stream)
        abort(); /* out of memory */
    format_rows(rows, FORMAT_MARKDOWN, stream);
    fclose(stream);
    bool in_code = false;
    for (const char *at = escaped; *at; at++) {
        if (*at == '\\') {
            in_code ^= *++at == '`';
            if (*at != '`' && (!in_code || *at == '|'))
                putchar('\\');
        }
        putchar(*at);
    }
    free(escaped);
}

/* As in --help, indented lines are shown as they stand. */
static void print_markdown_text(const char *text)
{
    bool after_prose = false;
    while (*text) {
        size_t length = strcspn(text, "\n");
        bool indented = *text == ' ';
        printf("%s%s%.*s\n", indented && after_prose ? "\n" : "", indented ? "  " : "", (int)length,
               text);
        after_prose = length > 0 && !indented;
        text += length + (text[length] != '\0');
    }
}

/* `marks` open the heading in Markdown. */
static void show_heading(const char *marks, const char *name, const char *introduction, Call *call)
{
    if (call->format == FORMAT_MARKDOWN) {
        printf("%s %s\n\n", marks, name);
        print_markdown_text(introduction);
    } else {
        print_wrapped(arena_printf(call->reader.arena, "%s: %s", name, introduction), 0);
    }
    puts("");
}

static void show_rows(Slice slice, size_t count, Format format)
{
    RowSource rows = {slice.table->columns + slice.first_column, count, slice_cells, &slice};
    if (count == 0)
        return;
    (format == FORMAT_TEXT ? print_paragraphs : print_markdown_table)(&rows);
    puts("");
}

static void show_parts(const Table *table, Call *call)
{
    Slice all = {table};
    size_t count = table_row_count(table), last = columns_count(table->columns) - 1;
    for (size_t opening = 0, end = 1; opening < count; opening = end++) {
        while (end < count && slice_cells(&all, end)[1].kind != CELL_EMPTY)
            end++;
        const Cell *cells = slice_cells(&all, opening);
        show_heading("###", cells[0].text, cells[last].text, call);
        show_rows((Slice){table, opening + 1, 1}, end - opening - 1, call->format);
    }
}

/* Only the formats meant for reading get headings. In the others a topic is one table. */
static void show(const Topic *topic, Call *call)
{
    if (!format_has_prose(call->format)) {
        format_table(&topic->table, call->format, stdout);
        return;
    }
    show_heading("##", topic->name, topic->introduction, call);
    if (topic->has_parts)
        show_parts(&topic->table, call);
    else
        show_rows((Slice){&topic->table}, table_row_count(&topic->table), call->format);
}

static void print_contents(const Topics *topics)
{
    for (size_t i = 0; i < topics->count; i++) {
        const Topic *topic = &topics->items[i];
        printf(topic->is_minor ? ", [%s](#" : "\n- [%s](#", topic->name);
        for (const char *at = topic->name; *at; at++)
            putchar(tolower((unsigned char)*at));
        putchar(')');
    }
    puts("\n");
}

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
        print_contents(topics);
    }
    for (size_t i = 0; i < topics->count; i++)
        show(&topics->items[i], call);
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
    show(topic, call);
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
