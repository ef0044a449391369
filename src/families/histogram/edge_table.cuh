// Finds bins as NumPy does: a scaled guess, which is compared with the bin's two edges. It costs
// more for each sample than the bin mapper, but needs no calibration. So it suits a short input,
// for which each block computes the edges for itself.
#pragma once
#include "families/histogram/domain.h"

class EdgeTable {
    static constexpr bool GUESSES = SW_EDGES_ARE_GIVEN + SW_EDGES_ARE_WHOLE == 0;
    // Of a bin. It outweighs the rounding of a guess, so that integers on an edge are guessed
    // right.
    static constexpr float BIAS = 0x1p-21F * SW_MOST_SHORT_BINS;
    const compared_t *edges;
    range_t range;
    int bins;
    compared_t bottom, top;
    float scale;

    SW_DEVICE bool is_inside(sample_t sample) const {
        const compared_t x = compared_t(sample);
#if SW_RANGE_IS_EXACT
        if (range.low < range.high && (IS_LESS(sample, range.low) || IS_LESS(range.high, sample)))
            return false;
#endif
        return (x >= bottom) & (SW_OPEN_END ? x < top : x <= top);
    }

  public:
    // `edges` holds bins + 1 of them, in shared memory.
    SW_DEVICE EdgeTable(const compared_t *edges, int bins, range_t range)
        : edges(edges), range(range), bins(bins), bottom(edges[0]), top(edges[bins]),
          scale(GUESSES ? float(bins) / float(top - bottom) : 0) {}

    // The sample's bin, or the number of bins if it is in none.
    SW_DEVICE int bin_of(sample_t sample) const {
        const compared_t x = compared_t(sample);
        if (!is_inside(sample)) return bins;
        if constexpr (GUESSES) {
            const float position = float(x - bottom) * scale + BIAS;
            const int guess = position < float(bins) ? int(position) : bins - 1;
            if (!SW_RARELY((x < edges[guess]) | ((x >= edges[guess + 1]) & (guess + 1 < bins))))
                return guess;
        }
        int bin = 0;
#pragma unroll 1
        for (int length = bins - 1; length; length /= 2)
            if (const int next = bin + (length + 1) / 2; x >= edges[next]) bin = next;
        return bin;
    }
};
