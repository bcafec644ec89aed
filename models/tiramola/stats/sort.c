/* A radix sort from the highest digit brings each value near its place, and insertion does the
 * rest. */
#include "models/tiramola/stats/sort.h"

#include "base/memory.h"

#include <stdbool.h>
#include <stdint.h>
#include <string.h>

enum { MOST_LEFT_TO_INSERTION = 16, MOST_DIGIT_BITS = 11 };

/* Gives up, and returns false, once it has made more than `most_moves`. */
static bool sort_by_insertion(IndexedValue *values, size_t count, size_t most_moves)
{
    size_t moves = 0;
    for (size_t i = 1; i < count && moves <= most_moves; i++) {
        IndexedValue next = values[i];
        size_t place = i;
        for (; place > 0 && values[place - 1].value > next.value; place--)
            values[place] = values[place - 1];
        values[place] = next;
        moves += i - place;
    }
    return moves <= most_moves;
}

/* An integer that is ordered as the number is. */
static uint64_t key_of(double value)
{
    uint64_t bits = 0, sign = 1ULL << 63U;
    memcpy(&bits, &value, sizeof bits);
    return bits & sign ? -bits : bits + sign;
}

static unsigned bit_length(uint64_t number)
{
    return 64 - __builtin_clzll(number);
}

static void sort_roughly(IndexedValue *values, size_t count, IndexedValue *spare)
{
    uint64_t lowest = UINT64_MAX, highest = 0;
    for (size_t i = 0; i < count; i++) {
        uint64_t key = key_of((spare[i] = values[i]).value);
        lowest = key < lowest ? key : lowest;
        highest = key > highest ? key : highest;
    }
    if (lowest == highest)
        return;
    unsigned range_bits = bit_length(highest - lowest), digit_bits = bit_length(count) + 1;
    digit_bits = digit_bits < MOST_DIGIT_BITS ? digit_bits : MOST_DIGIT_BITS;
    unsigned shift = range_bits > digit_bits ? range_bits - digit_bits : 0;
    size_t digits = ((highest - lowest) >> shift) + 1;

    uint32_t places[(1U << MOST_DIGIT_BITS) + 1]; /* of the next value with each digit */
    memset(places, 0, (digits + 1) * sizeof *places);
    for (size_t i = 0; i < count; i++)
        places[((key_of(spare[i].value) - lowest) >> shift) + 1]++;
    for (size_t digit = 1; digit < digits; digit++)
        places[digit] += places[digit - 1];
    for (size_t i = 0; i < count; i++)
        values[places[(key_of(spare[i].value) - lowest) >> shift]++] = spare[i];
    for (size_t digit = 0, start = 0; digit < digits; start = places[digit++])
        if (places[digit] - start > MOST_LEFT_TO_INSERTION)
            sort_roughly(&values[start], places[digit] - start, spare);
}

void indexed_sort(IndexedValue *values, size_t count)
{
    if (count > MOST_LEFT_TO_INSERTION) {
        IndexedValue *spare = reallocate(NULL, count, sizeof *spare);
        sort_roughly(values, count, spare);
        free(spare);
    }
    sort_by_insertion(values, count, SIZE_MAX);
}

void indexed_sort_again(IndexedValue *values, size_t count, size_t fresh)
{
    size_t old = fresh > 1 ? count - fresh : count;
    if (!sort_by_insertion(values, old, MOST_LEFT_TO_INSERTION * old))
        indexed_sort(values, old);
    if (old == count)
        return;
    IndexedValue *others = duplicate(&values[old], fresh * sizeof *others);
    indexed_sort(others, fresh);
    for (; fresh > 0; fresh--) {
        for (; old > 0 && values[old - 1].value > others[fresh - 1].value; old--)
            values[old + fresh - 1] = values[old - 1];
        values[old + fresh - 1] = others[fresh - 1];
    }
    free(others);
}
