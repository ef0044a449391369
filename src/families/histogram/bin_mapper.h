/* Finds a sample's bin.
 *
 * Whatever the edges are, they first become `starts`: the least value of the samples' own type in
 * each bin. A sample's place is then guessed by a scaling, as a bin's number with a fraction. That
 * never decreases, so trying it on both sides of every start measures its worst errors. Only a
 * guess that close to an edge reads a start; uneven bins, whose errors exceed a bin, bisect them.
 */
#pragma once
#include "families/histogram/edges.h"

#define FRACTION_BITS ((int)params[SW_BINS_WORD + SW_FRACTION_BITS])
#define TABLE_COUNT params[SW_BINS_WORD + SW_TABLE_COUNT]
#define TABLE_LENGTH params[SW_BINS_WORD + SW_TABLE_LENGTH]

/* The samples that are in some bin, and what scales them; or 0, if nothing does. */
typedef struct {
    sample_t lowest, highest;
    guess_t scale;
} frame_t;

/* The maxima in a desk's margins. */
enum { SHORTFALL, EXCESS, LAST_BIN };

SW_FUNCTION sw_maxima no_maxima(void) {
    const int64_t least = (int64_t)((uint64_t)1 << 63);
    return sw_make(sw_maxima, {least, least, least});
}

SW_FUNCTION sw_maxima larger_of(sw_maxima a, sw_maxima b) {
    for (int i = 0; i < 3; i++) a.most[i] = a.most[i] > b.most[i] ? a.most[i] : b.most[i];
    return a;
}

SW_FUNCTION sample_t *starts_on(sw_desk *desk) {
    return (sample_t *)sw_memory((int64_t)(desk + 1));
}

SW_FUNCTION guess_t scaled(frame_t frame, sample_t sample) {
#if SW_SAMPLES_ARE_FLOATS
    return (sample - frame.lowest) * frame.scale;
#else
    return (guess_t)((rank_t)sample - (rank_t)frame.lowest) * frame.scale;
#endif
}

/* For integers, signed or not. */
#define IS_LESS(a, b) (((a) < 0) != ((b) < 0) ? (a) < 0 : (uint64_t)(a) < (uint64_t)(b))

SW_FUNCTION frame_t frame_of(const int64_t *params, range_t range) {
    const frame_t empty = {1, 0, 0};
    const compared_t bottom = (compared_t)edge_of(params, range, 0);
    const compared_t top = (compared_t)edge_of(params, range, BIN_COUNT);
    if (!(bottom <= top) || !reaches(LAST_RANK, bottom, false) ||
        reaches(FIRST_RANK, top, !SW_OPEN_END))
        return empty;
    const bool has_end = reaches(LAST_RANK, top, !SW_OPEN_END);
    frame_t frame = {sample_of(first_to_reach(bottom, false)),
                     sample_of(has_end ? first_to_reach(top, !SW_OPEN_END) - 1 : LAST_RANK), 0};
#if SW_RANGE_IS_EXACT
    /* Integers just outside the range may round to its edges, but NumPy leaves them out. */
    if (range.low < range.high) {
        if (IS_LESS(frame.highest, range.low) || IS_LESS(range.high, frame.lowest)) return empty;
        if (IS_LESS(frame.lowest, range.low)) frame.lowest = (sample_t)range.low;
        if (IS_LESS(range.high, frame.highest)) frame.highest = (sample_t)range.high;
    }
#endif
    if (frame.lowest > frame.highest) return empty;
    const double places = (double)(BIN_COUNT << FRACTION_BITS);
    frame.scale = (guess_t)(places / ((double)top - (double)bottom));
    if (!(scaled(frame, frame.highest) <= (guess_t)(1.25 * places))) frame.scale = 0;
    return frame;
}

/* Does all that is done once for edge `k`, and gives its margins. */
SW_FUNCTION sw_maxima prepare_edge(const sw_step *step, const int64_t *params, range_t range,
                                   frame_t frame, int k) {
    sw_desk *desk = (sw_desk *)step->from;
    sw_maxima margins = no_maxima();
    const edge_t edge = edge_of(params, range, k);
    edges_put(params, k, edge);
    for (int64_t table = 0; table < TABLE_COUNT; table++)
        ((uint64_t *)step->to)[table * TABLE_LENGTH + k] = 0;
    if (k == BIN_COUNT) {
        *(frame_t *)desk->frame = frame;
        return margins;
    }
#if SW_CHECKS_EDGES
    const uint32_t fault = fault_of(range, edge, edge_of(params, range, k + 1));
    if (fault) sw_report(params, fault);
#endif

    starts_on(desk)[k] = frame.highest;
    if (frame.lowest > frame.highest || !reaches(rank_of(frame.highest), (compared_t)edge, false))
        return margins;
    const rank_t rank = first_to_reach((compared_t)edge, false);
    const bool is_inner = sample_of(rank) > frame.lowest;
    const sample_t start = starts_on(desk)[k] = is_inner ? sample_of(rank) : frame.lowest;
    margins.most[LAST_BIN] = k;
    if (frame.scale == 0) return margins;
    const int64_t place = (int64_t)k << FRACTION_BITS;
    margins.most[SHORTFALL] = place - (int32_t)scaled(frame, start);
    if (is_inner) margins.most[EXCESS] = (int32_t)scaled(frame, sample_of(rank - 1)) + 1 - place;
    return margins;
}

typedef struct {
    frame_t frame;
    const sample_t *starts;
    int fraction, last_bin;
    uint32_t lead;  /* Added to a guess, so that it is never too low. */
    uint32_t doubt; /* With a smaller fraction than this, it may be a bin too high. */
    uint32_t mask, last_place, outside;
    bool bisects;
} ruler_t;

SW_FUNCTION ruler_t ruler_of(const int64_t *params, sw_desk *desk, sw_maxima margins) {
    ruler_t ruler = sw_zero(ruler_t);
    ruler.frame = *(const frame_t *)desk->frame;
    ruler.starts = starts_on(desk);
    ruler.fraction = FRACTION_BITS;
    ruler.last_bin = margins.most[LAST_BIN] > 0 ? (int)margins.most[LAST_BIN] : 0;
    ruler.mask = (1U << ruler.fraction) - 1;
    ruler.last_place = (uint32_t)ruler.last_bin << ruler.fraction | ruler.mask;
    ruler.outside = (uint32_t)BIN_COUNT << ruler.fraction | ruler.mask;
    ruler.bisects = ruler.frame.scale == 0;
    if (ruler.bisects) return ruler;
    const int64_t doubt = margins.most[SHORTFALL] + margins.most[EXCESS];
    ruler.lead = (uint32_t)margins.most[SHORTFALL];
    ruler.doubt = doubt > 0 ? (uint32_t)doubt : 0;
    ruler.bisects = doubt > (int64_t)ruler.mask;
    return ruler;
}

SW_FUNCTION bool is_inside(const ruler_t *ruler, sample_t sample) {
    return (sample >= ruler->frame.lowest) & (sample <= ruler->frame.highest);
}

/* In what follows, a sample that is in no bin gets the bin after the last. */

SW_FUNCTION uint32_t guess_place(const ruler_t *ruler, sample_t sample) {
    const bool inside = is_inside(ruler, sample);
    const uint32_t place =
        (uint32_t)(int32_t)(inside ? scaled(ruler->frame, sample) : 0) + ruler->lead;
    return !inside ? ruler->outside : place < ruler->last_place ? place : ruler->last_place;
}

SW_FUNCTION bool is_doubtful(const ruler_t *ruler, uint32_t place) {
    return (place & ruler->mask) < ruler->doubt;
}

/* The guess is a bin too high if the sample is less than this. */
SW_FUNCTION sample_t start_to_check(const ruler_t *ruler, uint32_t place, sample_t sample) {
    return is_doubtful(ruler, place) ? ruler->starts[place >> ruler->fraction] : sample;
}

SW_FUNCTION void bisect_bins(const ruler_t *ruler, const sample_t *samples, int count,
                             uint32_t *bins) {
    for (int k = 0; k < count; k++) bins[k] = 0;
    for (uint32_t length = (uint32_t)ruler->last_bin; length; length /= 2) {
        const uint32_t stride = (length + 1) / 2;
        for (int k = 0; k < count; k++)
            bins[k] += stride & -(uint32_t)(samples[k] >= ruler->starts[bins[k] + stride]);
    }
    for (int k = 0; k < count; k++)
        bins[k] = is_inside(ruler, samples[k]) ? bins[k] : ruler->outside >> ruler->fraction;
}
