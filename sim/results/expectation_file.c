#include "sim/results/expectation_file.h"

#include <csv.h>

typedef ARRAY(Member) Members;

typedef struct {
    Reader *reader;
    Origin origin;
    ARRAY(const char *) headings, cells;
    Members rows;
} Sheet;

static const Node *node_from(Arena *arena, NodeKind kind, Members *members, Origin origin)
{
    Node node = {kind, .origin = origin, .count = members->count, .members = members->items};
    arena_defer(arena, free, members->items);
    return arena_copy(arena, &node, sizeof node);
}

static void add_cell(void *bytes, size_t length, void *context)
{
    Sheet *sheet = context;
    array_push(&sheet->cells, arena_string(sheet->reader->arena, bytes, length));
}

static void add_row(int end, void *context)
{
    Sheet *sheet = context;
    Arena *arena = sheet->reader->arena;
    Members row = {0}, where = {0};
    for (size_t i = 0; i < sheet->cells.count && i < sheet->headings.count; i++) {
        const char *key = sheet->headings.items[i], *cell = sheet->cells.items[i];
        if (cell[0] && !same_text(key, "note"))
            array_push(settings_find(expectation_settings, key) ? &row : &where,
                       (Member){key, node_scalar(arena, cell, sheet->origin), sheet->origin});
    }
    if (sheet->headings.count) {
        array_push(&row, (Member){"where", node_from(arena, NODE_MAP, &where, sheet->origin)});
        array_push(&sheet->rows,
                   (Member){.value = node_from(arena, NODE_MAP, &row, sheet->origin)});
    }
    for (size_t i = 0; sheet->origin.line == 1 && i < sheet->cells.count; i++)
        array_push(&sheet->headings, sheet->cells.items[i]);
    sheet->cells.count = 0;
    sheet->origin.line++;
}

const Node *expectation_file_read(Reader *reader, const Input *file, const ExpectScope *scope)
{
    Sheet sheet = {reader, {file->name, 1}};
    struct csv_parser parser;
    csv_init(&parser, CSV_APPEND_NULL);
    csv_parse(&parser, file->bytes, file->size, add_cell, add_row, &sheet);
    csv_fini(&parser, add_cell, add_row, &sheet);
    csv_free(&parser);
    array_free(&sheet.headings);
    array_free(&sheet.cells);
    return node_from(reader->arena, NODE_LIST, &sheet.rows, sheet.origin);
}
