/* A histogram by privatised counters on the CPU. Each task takes an equal slice of the samples, and
 * counts them in any table of totals that no other task is using. */
#include "families/histogram/bin_mapper.h"
#include "families/histogram/sum_tables.h"

enum { BATCH = 256 }; /* The samples whose bins are found together, in loops that vectorise. */

/* Where a task's slice of the step's items starts, which is where the one before ends. */
SW_FUNCTION int64_t slice_start(const sw_step *step, int64_t task) {
    const int64_t longer = step->count % step->groups;
    return step->count / step->groups * task + (task < longer ? task : longer);
}

SW_FUNCTION void store_partial(sw_partial_maxima *partials, const sw_step *step, int64_t task,
                               sw_maxima mine) {
    partials->parts[task] = mine;
    if (task == 0) partials->count = step->groups;
}

/* The maxima of the whole launch that stored them. */
SW_FUNCTION sw_maxima merged(const sw_partial_maxima *partials) {
    sw_maxima all = no_maxima();
    for (int64_t part = 0; part < partials->count; part++)
        all = larger_of(all, partials->parts[part]);
    return all;
}

/* The min-max pass, which finds the range where none is given. */
SW_TASK(find_min_max) {
#if SW_FINDS_RANGE
    sw_histogram_workspace *workspace = args_of(params)->workspace;
    rank_t least = ~(rank_t)0, greatest = 0;
    const int64_t first = slice_start(step, task), end = slice_start(step, task + 1);
    SW_PRAGMA(omp simd reduction(min : least) reduction(max : greatest))
    for (int64_t i = first; i < end; i++) {
        const rank_t rank = rank_of(x_at(params, i));
        least = rank < least ? rank : least;
        greatest = rank > greatest ? rank : greatest;
    }
    store_partial(&workspace->min_max, step, task, min_max_of_ranks(least, greatest));
#endif
}

SW_TASK(prepare_bins) {
    sw_histogram_workspace *workspace = args_of(params)->workspace;
    const range_t range =
        range_of(params, SW_FINDS_RANGE ? merged(&workspace->min_max) : no_maxima());
    const domain_t domain = domain_of(params, range);
    const int end = (int)slice_start(step, task + 1);
    sw_maxima errors = no_maxima();
    for (int k = (int)slice_start(step, task); k < end; k++)
        errors = larger_of(errors, prepare_edge(params, range, domain, k));
    store_partial(&workspace->errors, step, task, errors);
    if (task == 0) sw_set_bytes(workspace->is_taken, 0, sizeof workspace->is_taken);
}

/* For 1-byte samples: counts each of the 256 values, and then maps those to bins. Consecutive
 * samples use different copies of the counters, so that equal ones do not wait for each other. */
SW_FUNCTION void count_bytes(const int64_t *params, const bin_mapper_t *mapper, int64_t i,
                             int64_t end, uint64_t *table) {
    enum { COPIES = 4, VALUES = 256 };
    uint64_t seen[VALUES][COPIES] = {0};
    for (; i + COPIES <= end; i += COPIES)
        for (int copy = 0; copy < COPIES; copy++) seen[(uint8_t)x_at(params, i + copy)][copy]++;
    for (; i < end; i++) seen[(uint8_t)x_at(params, i)][0]++;
    sample_t samples[VALUES];
    uint32_t bins[VALUES];
    for (int value = 0; value < VALUES; value++) samples[value] = (sample_t)value;
    bisect_bins(mapper, samples, VALUES, bins);
    for (int value = 0; value < VALUES; value++)
        for (int copy = 0; copy < COPIES; copy++) table[bins[value]] += seen[value][copy];
}

/* Counts up to BATCH samples. Those in no bin go to the table's extra entry. */
SW_FUNCTION void count_batch(const int64_t *params, const bin_mapper_t *mapper, int64_t first,
                             int count, uint64_t *table) {
    sample_t samples[BATCH];
    uint32_t positions[BATCH], bins[BATCH];
    int near_edges = 0;
    SW_ITEMS_ARE_INDEPENDENT
    for (int k = 0; k < count; k++) samples[k] = x_at(params, first + k);
    if (mapper->bisects) {
        bisect_bins(mapper, samples, count, bins);
    } else {
        SW_ITEMS_ADD_TO(near_edges)
        for (int k = 0; k < count; k++) {
            positions[k] = guess_position(mapper, samples[k]);
            bins[k] = positions[k] >> mapper->fraction_bits;
            near_edges += is_near_edge(mapper, positions[k]);
        }
        for (int k = 0; near_edges && k < count; k++)
            bins[k] -= samples[k] < start_to_check(mapper, positions[k], samples[k]);
    }
#pragma GCC unroll 4
    for (int k = 0; k < count; k++) table[bins[k]]++;
}

SW_TASK(count_samples) {
    const sw_args *args = args_of(params);
    sw_histogram_workspace *workspace = args->workspace;
    const bin_mapper_t mapper = bin_mapper_of(params, workspace, merged(&workspace->errors));
    int64_t mine = 0;
    while (__atomic_test_and_set(&workspace->is_taken[mine], __ATOMIC_ACQUIRE))
        mine = (mine + 1) % args->table_count;
    uint64_t *table = args->totals + mine * args->table_length;
    const int64_t first = slice_start(step, task), end = slice_start(step, task + 1);
    if (sizeof(sample_t) == 1)
        count_bytes(params, &mapper, first, end, table);
    else
        for (int64_t i = first; i < end; i += BATCH)
            count_batch(params, &mapper, i, end - i < BATCH ? (int)(end - i) : BATCH, table);
    __atomic_clear(&workspace->is_taken[mine], __ATOMIC_RELEASE);
}
