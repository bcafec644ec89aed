#include "sim/report/reference_print.h"

#include <ctype.h>

enum { LINE_WIDTH = 100, INDENT = 6 };

/* Some rows of a topic's table, from one of its columns on. */
typedef struct {
    const Table *table;
    size_t first_row, first_column;
} Subtable;

static const Cell *subtable_cells(void *context, size_t row)
{
    const Subtable *subtable = context;
    size_t width = columns_count(subtable->table->columns);
    return &subtable->table->cells
                .items[(subtable->first_row + row) * width + subtable->first_column];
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
static void print_heading(const char *marks, const char *name, const char *introduction,
                          Format format)
{
    if (format == FORMAT_MARKDOWN) {
        printf("%s %s\n\n", marks, name);
        print_markdown_text(introduction);
    } else {
        Text line = {0};
        text_printf(&line, "%s: %s", name, introduction);
        print_wrapped(text_string(&line), 0);
        text_free(&line);
    }
    puts("");
}

static void print_rows(Subtable subtable, size_t count, Format format)
{
    RowSource rows = {subtable.table->columns + subtable.first_column, count, subtable_cells,
                      &subtable};
    if (count == 0)
        return;
    (format == FORMAT_TEXT ? print_paragraphs : print_markdown_table)(&rows);
    puts("");
}

static void print_parts(const Table *table, Format format)
{
    Subtable all = {table};
    size_t count = table_row_count(table), last = columns_count(table->columns) - 1;
    for (size_t opening = 0, end = 1; opening < count; opening = end++) {
        while (end < count && subtable_cells(&all, end)[1].kind != CELL_EMPTY)
            end++;
        const Cell *cells = subtable_cells(&all, opening);
        print_heading("###", cells[0].text, cells[last].text, format);
        print_rows((Subtable){table, opening + 1, 1}, end - opening - 1, format);
    }
}

void reference_print(const Topic *topic, Format format)
{
    if (!format_has_prose(format)) {
        format_table(&topic->table, format, stdout);
        return;
    }
    print_heading("##", topic->name, topic->introduction, format);
    if (topic->has_parts)
        print_parts(&topic->table, format);
    else
        print_rows((Subtable){&topic->table}, table_row_count(&topic->table), format);
}

void reference_print_contents(const Topics *topics)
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
