/* Prepares the bin mapper, an edge at a time.
 *
 * Whatever its type, each edge becomes its bin's start: the least value of the samples' own type
 * that is in the bin or a later one. From then on a sample is only compared with its own type.
 *
 * The domain's linear map is monotonic, so its worst errors are at the starts and at the values
 * just below them. Trying it on those gives exact error bounds, with no analysis of rounding. */
#pragma once
#include "families/histogram/domain.h"

/* The maxima in a workspace's `errors`. */
enum {
    SHORTFALL, /* How far a start's position falls short of its bin. */
    EXCESS,    /* How far the position of the value below a start reaches into the start's bin. */
    LAST_BIN,  /* The last bin that a sample can be in. */
};

SW_FUNCTION sample_t *starts_in(sw_histogram_workspace *workspace) {
    return (sample_t *)sw_memory((int64_t)(workspace + 1));
}

/* For edge `k`, from 0 to BIN_COUNT: stores and checks the edge, zeroes its bin's totals, stores
 * the bin's start, and returns the map's errors there. The last edge stores the domain instead. */
SW_FUNCTION sw_maxima prepare_edge(const int64_t *params, range_t range, domain_t domain, int k) {
    const sw_args *args = args_of(params);
    sw_histogram_workspace *workspace = args->workspace;
    sw_maxima errors = no_maxima();
    const edge_t edge = edge_of(params, range, k);
    publish_edge(params, range, k, edge);
    for (int64_t table = 0; table < args->table_count; table++)
        args->totals[table * args->table_length + k] = 0;
    if (k == BIN_COUNT) {
        *(domain_t *)workspace->domain = domain;
        return errors;
    }

    starts_in(workspace)[k] = domain.highest;
    if (domain.lowest > domain.highest ||
        !reaches(rank_of(domain.highest), (compared_t)edge, false))
        return errors;
    const rank_t rank = first_to_reach((compared_t)edge, false);
    const bool is_inner = sample_of(rank) > domain.lowest;
    const sample_t start = starts_in(workspace)[k] = is_inner ? sample_of(rank) : domain.lowest;
    errors.most[LAST_BIN] = k;
    if (domain.scale == 0) return errors;
    const int64_t position = (int64_t)k << FRACTION_BITS;
    errors.most[SHORTFALL] = position - (int32_t)scaled(domain, start);
    if (is_inner) errors.most[EXCESS] = (int32_t)scaled(domain, sample_of(rank - 1)) + 1 - position;
    return errors;
}
