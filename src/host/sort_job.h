/* A job is one call of the radix sort or the merge sort, over items that are small enough to be
 * moved in every pass. composites/sort.c brings all other work to this form. */
#pragma once
#include "engine/call.h"
#include "families/head_flags/host.h"
#include "host/order.h"

#include "device/sort/params.h"

/* The keys or the values. */
typedef struct {
    const sw_type *type; /* Of the input's items. NULL if there is no such column. */
    const sw_iter *in;
    const sw_iter *out; /* Or NULL. It may be `in`. */
    const char *in_name, *out_name;
} sw_column;

typedef struct {
    const char *name;
    int64_t count;
    sw_column columns[SW_COLUMNS];
    sw_order order;
    sw_head_flags heads;

    /* The radix sort's. */
    int64_t key_bytes;  /* Of the key's words, as sw_key_bytes() gives. */
    bool leaves_gaps;   /* Items in no segment are not written. */
    bool has_bit_range; /* Only the bits from `first_bit` up to `end_bit` count. */
    int first_bit, end_bit;
    bool nans_go_by_sign;    /* As in CUB. Only for a key that is one float32 or float64. */
    int64_t key_words;       /* Above 1 for a multi-word key: see radix_sort/words.h. */
    const void *later_words; /* Then all words but the first, of one key after another. */

    /* The merge sort's. */
    const sw_iter *compared; /* If given, the keys are indices into this, which is compared. */
    const sw_iter *second;   /* A merge's second input, of keys. A merge has no values. */
    int64_t first_count;     /* Of its first input. */
} sw_sort_job;

/* The size of a buffer for one column. */
int64_t sw_buffer_bytes(const sw_type *type, int64_t count);

/* Whether columns of these types are small enough for the sort to move in every pass. `second` may
 * be NULL. */
bool sw_radix_can_move(const sw_type *first, const sw_type *second, bool on_gpu);
bool sw_merge_can_move(const sw_type *first, const sw_type *second, bool on_gpu);

sw_status sw_run_radix(sw_queue queue, const sw_sort_job *job);
/* Whether a job for the radix sort is quicker as a counting sort, which then takes it as it is. */
bool sw_suits_counting_sort(const sw_queue *queue, const sw_sort_job *job);
sw_status sw_run_counting_sort(sw_queue queue, const sw_sort_job *job);
/* Merges the job's two inputs if it has them, and otherwise sorts. */
sw_status sw_run_merge(sw_queue queue, const sw_sort_job *job);

/* ---- What those families share ---- */

typedef struct {
    const sw_type *type; /* NULL if there is no such column. */
    sw_node *in, *out;
} sw_bound_column;

/* A sort's operands: all of a job that its composer may read. */
typedef struct {
    struct {
        SW_MEMBERS(SW_SORT_OPTIONS)
    } options;
    sw_bound_column columns[SW_COLUMNS];
    sw_node *second;
    sw_bound_order order;
    sw_head_options heads;
} sw_bound_job;

/* Whether the keys' alternate buffer starts out as the segments' head flags. A bitmap of its own
 * would add an eighth to the scratch for one-byte items. A sort must read all that it needs of the
 * flags before it writes there. */
static inline bool sw_alternate_holds_heads(const sw_bound_job *bound) {
    return bound->heads.heads > SW_HEADS_OF_ROWS;
}

/* The bytes in the widest unit that moves items of the type, and how many such units one item
 * is. */
int64_t sw_unit_of(const sw_type *type);
int64_t sw_units_in(const sw_type *type);
/* Of all columns together. */
int64_t sw_item_bytes(const sw_bound_job *bound);

/* How many such blocks a multiprocessor runs at once, if each thread is to have 64 registers. */
int64_t sw_blocks_that_fit(const sw_limits *limits, int64_t threads, int64_t shared_bytes);

static inline bool sw_has_much_shared_memory(const sw_limits *limits) {
    return limits->shared_per_multiprocessor >= 192 << 10;
}

/* Begins the call, and binds the job's columns, head flags and order. Sets the addresses of the
 * buffers that exist already, and zeroes the others. The caller ends the call, even on failure. */
sw_status sw_bind_job(sw_call *call, sw_queue queue, const sw_sort_job *job, sw_bound_job *bound,
                      sw_buffers *buffers);
/* Refuses an order whose operators update an array. */
sw_status sw_check_order_repeatable(const sw_bound_order *order);

/* For composers: types the columns, and emits what device/sort/params.h declares. */
sw_status sw_emit_columns(sw_emitter *e, const sw_bound_job *bound);
/* The value of the variable `key`, which is a key_bytes. */
sw_expression sw_decoded_key(sw_emitter *e, const sw_bound_job *bound);
/* Its word, of model/words.h, under the job's typed order. */
const char *sw_word_of_key(sw_emitter *e, const sw_bound_job *bound);

/* For planners: takes scratch for the buffers that are needed and do not exist yet. */
void sw_plan_buffers(sw_plan *plan, const sw_bound_job *bound, sw_buffers *buffers,
                     bool needs_alternate, bool needs_output_buffer);
