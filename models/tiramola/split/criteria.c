#include "models/tiramola/split/criteria.h"

void splitter_init(Splitter *splitter, const TiramolaSettings *settings)
{
    int width = settings->columns.width;
    *splitter = (Splitter){settings,
                           {width, settings->columns.splittable},
                           {&settings->level},
                           {allocate(1, group_size(width)), allocate(1, group_size(width))}};
}

void splitter_free(Splitter *splitter)
{
    arena_free(&splitter->scratch);
    free(splitter->pair[0]);
    free(splitter->pair[1]);
    array_free(&splitter->best_split.candidates);
    rows_free(&splitter->rows);
}

void splitter_grow(Splitter *splitter, size_t members)
{
    Arena *scratch = &splitter->scratch;
    arena_free(scratch);
    splitter->room = 2 * members + 32;
    size_t size = splitter->room + 1;
    splitter->scores = ARENA_ARRAY(scratch, double, size);
    splitter->actions = ARENA_ARRAY(scratch, uint8_t, size);
    splitter->groups = ARENA_ARRAY(scratch, int16_t, size);
    splitter->grouped_rows = ARENA_ARRAY(scratch, int, 2 * size);
    splitter->weights = ARENA_ARRAY(scratch, double, size);
    splitter->by_measurement = ARENA_ARRAY(scratch, IndexedValue, size);
    splitter->by_score = ARENA_ARRAY(scratch, IndexedValue, size);
    splitter->from_rank = ARENA_ARRAY(scratch, Sums, size);
    splitter->cut_bounds = (CutBounds){ARENA_ARRAY(scratch, double, size + LANES),
                                       ARENA_ARRAY(scratch, double, size + LANES),
                                       ARENA_ARRAY(scratch, double, size + LANES)};
    splitter->gap_scales = ARENA_ARRAY(scratch, double, size);
    splitter->entropies = ARENA_ARRAY(scratch, double, size);
    splitter->ks_bound = ks_bound_for(scratch, size);
    for (size_t i = 1; splitter->settings->criterion == CRITERION_INFO_GAIN && i < size; i++)
        splitter->entropies[i] = (double)i * log2((double)i);
}

void splitter_score(Splitter *splitter, const LeafSample *sample, const Scoring *scoring)
{
    splitter_reserve(splitter, sample->rows.count);
    Scoring copy = *scoring; /* which the stores below cannot change */
    for (size_t i = 0; i < sample->rows.count; i++)
        splitter->scores[i] = score_of(&copy, sample->rows.items[i]);
}

void splitter_sum_from_ranks(Splitter *splitter, RankedColumn column, size_t first, size_t last,
                             size_t count)
{
    const double *scores = splitter->scores;
    Sums *from_rank = splitter->from_rank;
    Sums above = sums_of(scores[member_at(column, count - 1)]);
    for (size_t rank = count - 1; rank >= first; rank--) {
        if (rank <= last)
            from_rank[rank] = above;
        sums_add_more(&above, scores[member_at(column, rank - 1)]);
    }
}

bool split_by_criterion(Splitter *splitter, LeafSample *sample, const Scoring *scoring,
                        int best_action, Split *split)
{
    if (splitter->settings->criterion == CRITERION_MID_POINT)
        return split_at_mid_point(splitter, sample, scoring, split);
    splitter_score(splitter, sample, scoring);
    switch (splitter->settings->criterion) {
    case CRITERION_INFO_GAIN:
        return split_by_info_gain(splitter, sample, scoring->pivot, split);
    case CRITERION_QVALUE_DIFFERENCE:
        for (size_t i = 0; i < sample->rows.count; i++)
            splitter->actions[i] = (uint8_t)scoring->steps[sample->rows.items[i]].action;
        return split_by_q_difference(splitter, sample, best_action, split);
    default:
        return split_at_cut(splitter, sample, split);
    }
}
