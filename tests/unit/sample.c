/* Sorting, and the order that a leaf's sample keeps as it grows and is divided, against qsort();
 * and the KsBound against the gaps that it bounds. */
#include "models/tiramola/split/ks_bound.h"
#include "sim/core/random.h"
#include "tests/support/support.h"

enum { KINDS = 6, WIDTH = 8, LONGEST = 5000 };

static double draw(Stream *stream, int kind)
{
    static const double extremes[] = {-1e308, -1, -5e-324, -0.0, 0, 5e-324, 1, 1e308};
    double even = stream_uniform(stream);
    const double kinds[KINDS] = {
        even - 0.5,
        stream_below(stream, 3),
        7,
        extremes[stream_below(stream, COUNT_OF(extremes))],
        exp(1400 * (even - 0.5)),
        stream_below(stream, 9) * (1 + 1e-15 * even), /* ties, but for rounding */
    };
    return kinds[kind];
}

static int by_value_then_member(const void *first, const void *second)
{
    const IndexedValue *a = first, *b = second;
    return a->value == b->value ? a->member - b->member : (a->value > b->value) * 2 - 1;
}

static void assert_is_sorted_copy(const IndexedValue *sorted, IndexedValue *values, size_t count)
{
    qsort(values, count, sizeof *values, by_value_then_member);
    for (size_t i = 0; i < count; i++) {
        assert_int_equal(sorted[i].member, values[i].member);
        assert_true(sorted[i].value == values[i].value);
    }
}

static void sorting_keeps_ties_in_order_whatever_the_values(void **state)
{
    static IndexedValue values[LONGEST], sorted[LONGEST];
    Stream stream = {1};
    for (size_t count = 0; count < LONGEST; count += 1 + count / 3) {
        for (int trial = 0; trial < 2 * KINDS; trial++) {
            for (size_t i = 0; i < count; i++)
                sorted[i] = values[i] = (IndexedValue){draw(&stream, trial / 2), (int)i};
            if (trial % 2)
                indexed_sort(sorted, count);
            else
                indexed_sort_again(sorted, count, stream_below(&stream, (uint32_t)count + 1));
            assert_is_sorted_copy(sorted, values, count);
        }
    }
}

static void assert_ranks(LeafSample *sample, RowStore *rows)
{
    static IndexedValue values[LONGEST], sorted[LONGEST];
    size_t count = sample->rows.count;
    sample_rank(sample, rows);
    for (int column = 0; count > 0 && column < rows->splittable; column++) {
        for (size_t i = 0; i < count; i++)
            values[i] = (IndexedValue){rows_at(rows, sample->rows.items[i])[column], (int)i};
        sample_sort(sample, rows, column, sorted);
        assert_is_sorted_copy(sorted, values, count);
    }
}

static void grow(LeafSample *sample, RowStore *rows, Stream *stream)
{
    for (int fresh = 1 + (int)stream_below(stream, stream_below(stream, 2) ? 3 : 90); fresh--;) {
        row_list_add(&sample->rows, rows, rows->count);
        double *row = rows_add(rows);
        for (int column = 0; column < WIDTH; column++)
            row[column] = draw(stream, column % KINDS);
    }
}

static void a_sample_stays_in_order_as_it_grows_and_is_divided(void **state)
{
    Stream stream = {2};
    RowStore rows = {WIDTH, KINDS};
    LeafSample sample = {0};
    for (int round = 0; round < 300; round++) {
        grow(&sample, &rows, &stream);
        if (stream_below(&stream, 3))
            assert_ranks(&sample, &rows);
        if (stream_below(&stream, 4))
            continue;
        int column = (int)stream_below(&stream, KINDS), kept = (int)stream_below(&stream, 2);
        Split split = {column, draw(&stream, column)};
        LeafSample sides[2] = {sample};
        sample_divide(&sides[0], &sides[1], &rows, split);
        assert_int_equal(sides[0].rows.count + sides[1].rows.count, sample.rows.count);
        for (int side = 0; side < 2; side++) {
            for (size_t i = 0; i < sides[side].rows.count; i++)
                assert_int_equal(split_sends_up(split, rows_at(&rows, sides[side].rows.items[i])),
                                 side);
            assert_ranks(&sides[side], &rows);
        }
        sample = sides[kept];
    }
    rows_free(&rows);
}

/* Member i has the measurement i, so those below a cut are those of a lower number. */
static double exact_gap(const IndexedValue *by_score, int count, int cut)
{
    double gap = 0, widest = 0;
    for (int rank = 0; rank < count; rank++) {
        gap += by_score[rank].member < cut ? count - cut : -cut;
        widest = fmax(widest, fabs(gap));
    }
    return widest;
}

static void check_ks_bound(int count, double slope, Stream *stream)
{
    static IndexedValue by_score[LONGEST];
    RowStore rows = {WIDTH, 1};
    LeafSample sample = {0};
    for (int i = 0; i < count; i++) {
        row_list_add(&sample.rows, &rows, i);
        double *row = memset(rows_add(&rows), 0, WIDTH * sizeof *row);
        row[0] = i;
        by_score[i] = (IndexedValue){stream_uniform(stream) + slope * i / count, i};
    }
    sample_rank(&sample, &rows);
    indexed_sort(by_score, count);
    Arena arena = {0};
    KsBound bound = ks_bound_for(&arena, count);
    ks_bound_prepare(&bound, by_score, count);
    ks_bound_rewind(&bound);
    for (int before = 0, cut = 1; cut < count; before = cut, cut += 1 + cut % 37) {
        double earlier = bound.gap;
        double gap = ks_bound_gap_at(&bound, sample_column(&sample, &rows, 0), cut);
        double exact = exact_gap(by_score, count, cut);
        assert_true(gap >= exact && gap <= exact + count * (1 + sqrt(count) / 30));
        assert_true(exact_gap(by_score, count, (before + cut) / 2) <=
                    fmax(earlier, gap) + ks_bound_per_member(&bound) * (cut - before));
    }
    arena_free(&arena);
    rows_free(&rows);
}

static void the_ks_bound_is_just_above_the_gap(void **state)
{
    Stream stream = {3};
    for (int count = 2; count < LONGEST; count += 1 + count / 3)
        for (int slope = -1; slope <= 1; slope++)
            check_ks_bound(count, slope * stream_uniform(&stream), &stream);
}

RUN_TESTS(TEST(sorting_keeps_ties_in_order_whatever_the_values),
          TEST(a_sample_stays_in_order_as_it_grows_and_is_divided),
          TEST(the_ks_bound_is_just_above_the_gap))
