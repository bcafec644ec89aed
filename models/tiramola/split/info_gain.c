/* The criterion info_gain: split where a cut best parts the good experiences from the bad. */
#include "models/tiramola/split/criteria.h"

/* In bits, times the size of the group. */
static double entropy(const Splitter *splitter, size_t count, size_t good)
{
    const double *entropies = splitter->entropies;
    return entropies[count] - (entropies[good] + entropies[count - good]);
}

bool split_by_info_gain(Splitter *splitter, LeafSample *sample, double pivot, Split *split)
{
    size_t count = sample->rows.count;
    size_t least = splitter->settings->min_measurements;
    size_t good = 0;
    for (size_t i = 0; i < count; i++)
        good += splitter->groups[i] = (int16_t)(splitter->scores[i] > pivot);
    if (good == 0 || good == count)
        return false;

    sample_rank(sample, &splitter->rows);
    double whole = entropy(splitter, count, good);
    double lowest = whole;
    for (int column = 0; column < splitter->settings->columns.splittable; column++) {
        RankedColumn ranked = sample_column(sample, &splitter->rows, column);
        size_t good_below = 0;
        for (size_t cut = 1; cut + least <= count; cut++) {
            good_below += splitter->groups[member_at(ranked, cut - 1)];
            double left = entropy(splitter, cut, good_below) +
                          entropy(splitter, count - cut, good - good_below);
            if (cut >= least && clearly_above(lowest, left) && !cut_parts_ties(ranked, cut)) {
                lowest = left;
                *split = split_of_cut(ranked, cut);
            }
        }
    }
    return lowest < whole;
}
