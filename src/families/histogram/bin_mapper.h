/* The bin mapper finds a sample's bin, exactly as a search of the edges would.
 *
 * It guesses the sample's position by the domain's linear map, and adds a bias so that the guess is
 * never too low. The guess can then only be one bin too high, and only if it lies within a margin
 * above an edge; just those samples are compared with their bin's start. Where that margin would
 * exceed a bin, as for uneven edges, every sample takes a binary search of the starts instead.
 *
 * A sample that is in no bin gets the number BIN_COUNT. */
#pragma once
#include "families/histogram/calibration.h"

typedef struct {
    domain_t domain;
    const sample_t *starts;
    int fraction_bits, last_bin;
    uint32_t bias;   /* Added to a guess, so that it is never too low. */
    uint32_t margin; /* A guess with a smaller fraction than this may be a bin too high. */
    uint32_t fraction_mask;
    uint32_t last_position; /* The end of the last bin, to which guesses are clamped. */
    uint32_t outside;       /* The position of samples that are in no bin. */
    bool bisects;           /* Guesses are no use. */
} bin_mapper_t;

/* `errors` are the merged results of prepare_edge() for every edge. */
SW_FUNCTION bin_mapper_t bin_mapper_of(const int64_t *params, sw_histogram_workspace *workspace,
                                       sw_maxima errors) {
    bin_mapper_t mapper = sw_zero(bin_mapper_t);
    mapper.domain = *(const domain_t *)workspace->domain;
    mapper.starts = starts_in(workspace);
    mapper.fraction_bits = FRACTION_BITS;
    mapper.last_bin = errors.most[LAST_BIN] > 0 ? (int)errors.most[LAST_BIN] : 0;
    mapper.fraction_mask = (1U << mapper.fraction_bits) - 1;
    mapper.last_position = (uint32_t)mapper.last_bin << mapper.fraction_bits | mapper.fraction_mask;
    mapper.outside = (uint32_t)BIN_COUNT << mapper.fraction_bits | mapper.fraction_mask;
    mapper.bisects = mapper.domain.scale == 0;
    if (mapper.bisects) return mapper;
    const int64_t margin = errors.most[SHORTFALL] + errors.most[EXCESS];
    mapper.bias = (uint32_t)errors.most[SHORTFALL];
    mapper.margin = margin > 0 ? (uint32_t)margin : 0;
    mapper.bisects = margin > (int64_t)mapper.fraction_mask;
    return mapper;
}

SW_FUNCTION bool is_inside(const bin_mapper_t *mapper, sample_t sample) {
    return (sample >= mapper->domain.lowest) & (sample <= mapper->domain.highest);
}

/* A position in the sample's bin, or if is_near_edge(), perhaps in the next. */
SW_FUNCTION uint32_t guess_position(const bin_mapper_t *mapper, sample_t sample) {
    const bool inside = is_inside(mapper, sample);
    const uint32_t position =
        (uint32_t)(int32_t)(inside ? scaled(mapper->domain, sample) : 0) + mapper->bias;
    return !inside                            ? mapper->outside
           : position < mapper->last_position ? position
                                              : mapper->last_position;
}

SW_FUNCTION bool is_near_edge(const bin_mapper_t *mapper, uint32_t position) {
    return (position & mapper->fraction_mask) < mapper->margin;
}

/* The guessed position is a bin too high if the sample is less than this. Away from an edge it is
 * the sample itself, which costs no load. */
SW_FUNCTION sample_t start_to_check(const bin_mapper_t *mapper, uint32_t position,
                                    sample_t sample) {
    return is_near_edge(mapper, position) ? mapper->starts[position >> mapper->fraction_bits]
                                          : sample;
}

/* Finds the bins of `count` samples by branch-free binary searches. These go in step, so that their
 * loads overlap. */
SW_FUNCTION void bisect_bins(const bin_mapper_t *mapper, const sample_t *samples, int count,
                             uint32_t *bins) {
    for (int k = 0; k < count; k++) bins[k] = 0;
    for (uint32_t length = (uint32_t)mapper->last_bin; length; length /= 2) {
        const uint32_t stride = (length + 1) / 2;
        for (int k = 0; k < count; k++)
            bins[k] += stride & -(uint32_t)(samples[k] >= mapper->starts[bins[k] + stride]);
    }
    for (int k = 0; k < count; k++)
        bins[k] =
            is_inside(mapper, samples[k]) ? bins[k] : mapper->outside >> mapper->fraction_bits;
}
