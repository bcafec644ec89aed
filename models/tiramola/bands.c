#include "models/tiramola/bands.h"

#include <string.h>

enum { STRIPS_IN_A_BAND = 8 };

/* Of the limit. A band whose bound is above this is looked at strip by strip. */
#define NEAR_LIMIT 0.8

void bands_form(Bands *bands, const Pooled *by_score, size_t members)
{
    bands->members = members;
    bands->strip_size = 1 + (size_t)sqrt((double)members) / 16;
    array_reserve(&bands->strip_of_member, members);
    int strip = 0;
    for (size_t rank = 0; rank < members; strip++)
        for (size_t end = rank + bands->strip_size; rank < end && rank < members; rank++)
            bands->strip_of_member.items[by_score[rank].member] = strip;
    bands->below_by_band.count = strip / STRIPS_IN_A_BAND + 1;
    bands->below_by_strip.count = bands->below_by_band.count * STRIPS_IN_A_BAND;
    array_reserve(&bands->below_by_band, bands->below_by_band.count);
    array_reserve(&bands->below_by_strip, bands->below_by_strip.count);
}

void bands_free(Bands *bands)
{
    array_free(&bands->strip_of_member);
    array_free(&bands->below_by_strip);
    array_free(&bands->below_by_band);
}

void bands_rewind(Bands *bands)
{
    bands->cut = 0;
    memset(bands->below_by_strip.items, 0, bands->below_by_strip.count * sizeof(int));
    memset(bands->below_by_band.items, 0, bands->below_by_band.count * sizeof(int));
}

/* A way up through the scores. The gap rises at each member below the cut, and falls at the rest.
 */
typedef struct {
    int64_t rise, fall;
    int64_t gap, left; /* so far, and the members still to come */
} Walk;

/* Passes up to `size` members, in an order unknown. Returns the widest that the gap can get. */
static inline int64_t walk_past(Walk *walk, int64_t size, int64_t below)
{
    size = size < walk->left ? size : walk->left;
    int64_t highest = walk->gap + below * walk->rise;
    int64_t lowest = walk->gap - (size - below) * walk->fall;
    walk->gap = highest + lowest - walk->gap;
    walk->left -= size;
    return highest > -lowest ? highest : -lowest;
}

static int64_t widest_in_band(const Bands *bands, Walk walk, size_t band)
{
    const int *below = &bands->below_by_strip.items[band * STRIPS_IN_A_BAND];
    int64_t widest = 0;
    for (int strip = 0; strip < STRIPS_IN_A_BAND; strip++) {
        int64_t width = walk_past(&walk, (int64_t)bands->strip_size, below[strip]);
        widest = width > widest ? width : widest;
    }
    return widest;
}

double bands_gap_at(Bands *bands, const Pooled *by_measurement, size_t cut, double limit)
{
    for (size_t rank = bands->cut; rank < cut; rank++) {
        unsigned strip = bands->strip_of_member.items[by_measurement[rank].member];
        bands->below_by_strip.items[strip]++;
        bands->below_by_band.items[strip / STRIPS_IN_A_BAND]++;
    }
    bands->cut = cut;

    int64_t band_size = (int64_t)bands->strip_size * STRIPS_IN_A_BAND;
    int64_t near = (int64_t)(NEAR_LIMIT * limit), widest = 0;
    Walk walk = {(int64_t)(bands->members - cut), (int64_t)cut, .left = (int64_t)bands->members};
    for (size_t band = 0; walk.left > 0; band++) {
        Walk before = walk;
        int64_t width = walk_past(&walk, band_size, bands->below_by_band.items[band]);
        if (width > near && width > widest)
            width = widest_in_band(bands, before, band);
        widest = width > widest ? width : widest;
    }
    return (double)widest;
}
