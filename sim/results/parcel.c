#include "sim/results/parcel.h"

static Parcel parcel_with_head(RunLabel label, const Platform *platform, const Outcome *outcome)
{
    ParcelHead head;
    memset(&head, 0, sizeof head); /* the padding travels too */
    head.label = label;
    head.platform = *platform;
    head.failed = !outcome;
    head.fingerprint = outcome ? outcome->fingerprint : 0;
    Parcel parcel = {0};
    text_append(&parcel, &head, sizeof head);
    return parcel;
}

static void pack_table(Parcel *parcel, const Table *table)
{
    size_t rows = table_row_count(table), counts[] = {rows, rows ? table->cells.count / rows : 0};
    text_append(parcel, counts, sizeof counts);
    for (size_t i = 0; i < table->cells.count; i++) {
        const Cell *cell = &table->cells.items[i];
        text_append(parcel, &(char){(char)cell->kind}, 1);
        if (cell->kind == CELL_TEXT)
            text_append(parcel, cell->text, strlen(cell->text) + 1);
        else if (cell->kind != CELL_EMPTY)
            text_append(parcel, &cell->integer, sizeof cell->integer);
    }
}

Parcel parcel_of_outcome(RunLabel label, const Platform *platform, const Outcome *outcome)
{
    Parcel parcel = parcel_with_head(label, platform, outcome);
    text_append(&parcel, outcome->scores, score_count() * sizeof *outcome->scores);
    for (int kind = 0; kind < RECORD_COUNT; kind++)
        pack_table(&parcel, &outcome->records[kind]);
    return parcel;
}

Parcel parcel_of_failure(RunLabel label, const Platform *platform, const char *message)
{
    Parcel parcel = parcel_with_head(label, platform, NULL);
    text_append(&parcel, message, strlen(message) + 1);
    return parcel;
}

const ParcelHead *parcel_head(const Parcel *parcel)
{
    return (const ParcelHead *)parcel->bytes;
}

const char *parcel_message(const Parcel *parcel)
{
    return (const char *)(parcel_head(parcel) + 1);
}

const double *parcel_scores(const Parcel *parcel)
{
    return (const double *)(parcel_head(parcel) + 1);
}

ParcelCursor parcel_records(const Parcel *parcel)
{
    return (ParcelCursor){(const char *)(parcel_scores(parcel) + score_count())};
}

static void take(ParcelCursor *cursor, void *value, size_t size)
{
    memcpy(value, cursor->next, size);
    cursor->next += size;
}

size_t parcel_next_count(ParcelCursor *cursor)
{
    size_t count = 0;
    take(cursor, &count, sizeof count);
    return count;
}

Cell parcel_next_cell(ParcelCursor *cursor)
{
    Cell cell = {(CellKind)*cursor->next++};
    if (cell.kind == CELL_TEXT) {
        cell.text = cursor->next;
        cursor->next += strlen(cell.text) + 1;
    } else if (cell.kind != CELL_EMPTY) {
        take(cursor, &cell.integer, sizeof cell.integer);
    }
    return cell;
}
