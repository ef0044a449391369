/* One run of the radix sort or the merge sort, over items that are small enough to be moved in
 * every pass. sort.c brings all other work to this form. */
#pragma once
#include "engine/call.h"
#include "families/head_flags/host.h"
#include "host/order.h"

#include "device/sort/params.h"

typedef struct {
    const sw_type *type; /* Of the input's items. NULL if there is no such column. */
    const sw_iter *in;
    const sw_iter *more; /* For a merge: the second input. */
    const sw_iter *out;  /* Or NULL. It may be `in`. */
    const char *in_name, *out_name;
} sw_column;

typedef struct {
    const char *name;
    int64_t count;
    sw_column columns[SW_COLUMNS];
    sw_order order;
    sw_head_flags heads;

    /* The radix sort's. */
    bool leaves_gaps; /* Items in no segment are not written. */
    bool has_bit_range;
    int first_bit, end_bit;
    bool nans_go_by_sign; /* Only for a key that is one float of 32 or 64 bits. */
    int64_t key_words;    /* If above 1, `deep` has them as families/radix_sort/words.h says. */
    const void *deep;

    /* The merge sort's. */
    const sw_iter *compared; /* If given, the keys are indices of what is compared. */
    int64_t first_count;     /* Of a merge's first input. */
} sw_sort_job;

/* A bitmap of segments would be an eighth of one-byte items. So it lies in the keys' spare buffer,
 * and a sort reads all that it needs of it before writing there. */
static inline bool sw_spare_holds_heads(const sw_sort_job *job) {
    return job->heads.kind > SW_HEADS_OF_ROWS;
}

/* Of one of the column's buffers. */
int64_t sw_column_bytes(const sw_sort_job *job, int column);

/* Whether the sort can move such columns together. `second` may be NULL. */
bool sw_radix_carries(const sw_type *first, const sw_type *second, bool on_gpu);
bool sw_merge_carries(const sw_type *first, const sw_type *second, bool on_gpu);

sw_status sw_run_radix(sw_queue queue, const sw_sort_job *job);
/* Merges the job's two inputs if it has them, and otherwise sorts. */
sw_status sw_run_merge(sw_queue queue, const sw_sort_job *job);

/* ---- What those two share, in job.c ---- */

typedef struct {
    sw_node *in, *more, *out;
    bool is_plain;       /* The input can be read like a buffer. */
    bool are_both_plain; /* Each of a merge's inputs can. */
    bool is_home;        /* The output can serve as one. */
} sw_bound_column;

typedef struct {
    sw_call call;
    const sw_sort_job *job;
    sw_bound_column columns[SW_COLUMNS];
    sw_bound_order order;
    int plan_word, mark_word;
} sw_sort_call;

/* The widest unit that moves items of the type, and how many of them one item is. */
int64_t sw_unit_of(const sw_type *type);
int64_t sw_units_in(const sw_type *type);
int64_t sw_item_bytes(const sw_sort_job *job);

/* How many such blocks a multiprocessor runs at once, if each thread is to have 64 registers. */
int64_t sw_blocks_that_fit(const sw_limits *limits, int64_t threads, int64_t shared_bytes);

static inline bool sw_has_much_shared_memory(const sw_limits *limits) {
    return limits->shared_per_multiprocessor >= 192 << 10;
}

/* Begins the call, binds columns, marks and order, and keeps `plan_bytes` of the words for the
 * planner. */
sw_status sw_bind_job(sw_sort_call *call, sw_queue queue, const sw_sort_job *job,
                      size_t plan_bytes);
sw_status sw_check_order_repeatable(const sw_bound_order *order);
/* Writes what device/sort/items.h needs. */
sw_status sw_emit_columns(sw_sort_call *call, sw_emitter *e);
/* The value of `key`, which is a key_bytes. */
sw_expression sw_decoded_key(sw_emitter *e, const sw_sort_job *job);

/* The planner's words, which start with the places. These are set, with scratch for the buffers
 * that are needed. */
void *sw_plan_places(sw_plan *plan, bool needs_spare, bool needs_home);
