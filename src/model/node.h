/* Binding: turns a call's sequences into trees of nodes that are read and written by flat index.
 *
 * Binding splits a description in two. Its structure goes into the *key* that finds the compiled
 * program. Its addresses, lengths and values go into the *parameters*, an array of 8-byte values
 * that each launch passes to the kernel.
 *
 * A *terminal* is a sequence with no parts: an array, value, counter, shuffle or generator.
 * Broadcasts, reversals and skipped items are pushed down into the terminals' strides, so no node
 * is a reverse. Where an input has the same lazy part twice, the second node only refers to the
 * first. */
#pragma once
#include "model/operator.h"
#include "model/shape.h"

/* How an array's items lie in memory: contiguous, contiguous in reverse, or any other way. */
typedef enum { SW_FORWARD, SW_BACKWARD, SW_SCATTERED } sw_direction;

/* An array's innermost stride after merging: any other, the size of an item, or 0. */
typedef enum { SW_SPACED, SW_ADJACENT, SW_STILL } sw_inner_stride;

/* Flags for how an algorithm uses a sequence. */
enum {
    SW_WRITTEN = 1,
    /* Accessed item after item, and not at indices that depend on data. This only tunes. */
    SW_IN_ORDER = 2,
    /* Accessed only at the algorithm's own index. An output may lie on an input, item for item, if
     * both have this. Otherwise sw_call_run() refuses their overlap, but for SW_AT_END. */
    SW_IN_PLACE = 4,
    SW_FLIPPED = 8,   /* Indexed from the last item to the first. */
    SW_AT_END = 16,   /* Written only when all reading has ended. */
    SW_MODIFIED = 32, /* A capture that sw_atomic_add or sw_set changes. */
    /* Toggled with SW_FLIPPED by sw_reverse(), but not when the algorithm itself flips a sequence.
     * Comparing the two tells whether the kernel's indices run against the output's own order. */
    SW_REVERSED = 64,
    /* The source of a written take, which passes down each item's rank in the output. */
    SW_RANKED = 128,
};

/* An internal flag of sw_iter, for a written take that only permutes an algorithm's results into
 * the output's order. */
enum { SW_REARRANGES = 1 << 16 };

typedef struct sw_node sw_node;

/* An operator, with its captures bound. `typed` is set later, by typing.h. */
typedef struct {
    const sw_op *op;
    sw_node **captures;
    int count_param; /* The index of the first parameter that holds a capture's length. */
    bool updates;    /* It has a capture that is SW_MODIFIED. */
    sw_typed_op typed;
} sw_bound_op;

struct sw_node {
    const sw_iter *iter;
    sw_iter_kind kind;
    const char *argument; /* The name of the call's argument, for messages. */
    unsigned use;         /* SW_WRITTEN and the other flags. */
    /* The type of an input's items, or of the values that an output gets. A terminal has its own,
     * and typing.h infers the rest. */
    const sw_type *type;
    bool is_unused; /* Nothing needs this input's items. */
    /* Its items go straight into an array of their type, so they need no rounding first. */
    bool is_stored;
    sw_node **parts, *source;
    int part_count;
    sw_bound_op *op; /* A map's operator, or a generator's `read` or `write`. */

    sw_node *same_as; /* If set, this node has no kind or parts, and stands for that earlier one. */
    bool is_shared;   /* Another node's `same_as` points to this one. */
    size_t key_place; /* Its offset in the key, by which a later node refers to it. */
    sw_node *next_in_input; /* A link in the list of nodes that may be shared. */

    /* For a written take whose indices may repeat: the size of its table in scratch, with which the
     * last item for each index wins (device/ranked_stores.h). */
    int64_t slots;
    sw_node *next_scatter;

    /* For a generator. Its positions, below, are those of a counter. */
    sw_node *state;
    sw_bound_op *advance;

    /* The index of the node's first parameter. From there:
     * - a value has its bytes;
     * - a take has its source's length;
     * - a written take has an sw_slot_table (two parameters), the table's address, and a mask
     *   whose xor with the kernel's index rises from the output's first item to its last;
     * - an array or counter has the position of item 0 and the outermost stride, and then for each
     *   other dimension, innermost first, its length, the multiplier and shift that divide by that,
     *   and its stride;
     * - a shuffle is a counter, with its limit and seed in the two parameters before. */
    int param;
    int ndim;                           /* The number of dimensions after merging. */
    int64_t origin, *lengths, *strides; /* Innermost first. */

    bool goes_by_lines; /* Code is being emitted for indices within one line; see emit/lines.c. */

    /* For an array. */
    sw_direction order;
    sw_inner_stride inner_stride;
    int64_t alignment; /* An alignment that every item's address has. */
    sw_node *next_array;

    int64_t stage; /* The byte offset in shared memory at which a GPU tile stages it. */
};

/* Offsets from a written take's `param`, and the bytes of one slot in its table. */
enum { SW_TABLE_PARAM = 2, SW_ORDER_PARAM, SW_CLAIM_BYTES = 16 };
/* Offsets from the `param` of an array or counter. */
enum { SW_ORIGIN_PARAM, SW_STRIDE_PARAM, SW_INNER_PARAMS };

/* A struct of int64_t options that has joined the key, for the engine to define as macros. */
typedef struct sw_bound_options {
    const char *names;
    const int64_t *values;
    const struct sw_bound_options *next;
} sw_bound_options;

/* What a call accumulates while it binds its arguments. */
typedef struct {
    sw_arena arena;
    sw_buffer key;
    sw_buffer params;    /* params[0] is reserved for the address of the error word. */
    size_t params_start; /* The bytes in that buffer before params[0]. */
    /* Lists of all bound arrays, and of the written takes that need a table. */
    sw_node *arrays, *scatters;
    const sw_bound_options *options;
    int depth;
} sw_binder;

/* Binds `iter`, broadcast to `shape`. The caller has checked its own shape, and that it broadcasts.
 * `argument` names it in messages, and `use` has flags such as SW_WRITTEN. */
sw_status sw_bind(sw_binder *binder, const char *argument, const sw_iter *iter,
                  const sw_shape *shape, unsigned use, sw_node **bound);
/* Checks `iter`, and binds it at its own shape, which it returns in `shape`. */
sw_status sw_bind_whole(sw_binder *binder, const char *argument, const sw_iter *iter, unsigned use,
                        sw_shape *shape, sw_node **node);
/* Checks `iter`, which must have `count` items, and binds it at its own shape. */
sw_status sw_bind_exactly(sw_binder *binder, const char *argument, const sw_iter *iter,
                          unsigned use, int64_t count, sw_node **node);
/* Checks an output of any length, binds it at its own shape, and finds how many items it holds.
 * That is INT64_MAX if it only discards. */
sw_status sw_bind_with_capacity(sw_binder *binder, const char *argument, const sw_iter *output,
                                unsigned use, sw_node **node, int64_t *capacity);
/* Adds the struct `*values` of a contract's `LIST` to the key, and to the program as macros. It
 * must outlive the call. This is for parts that families share: sw_call_run() binds a family's own.
 */
#define SW_BIND_OPTIONS(binder, LIST, values)                                                      \
    sw_bind_options(binder, SW_NAMES(LIST), values, sizeof *(values))
void sw_bind_options(sw_binder *binder, const char *names, const void *values, size_t bytes);
/* Adds a type, which may be NULL, to the key, and returns it for a composer to read. */
const sw_type *sw_bind_type(sw_binder *binder, const sw_type *type);
/* Adds a text, which may be NULL, to the key, and returns it for a composer to read. */
const char *sw_bind_text(sw_binder *binder, const char *text);
/* Checks an operator, adds it to the key, and binds its captures. */
sw_status sw_bind_op(sw_binder *binder, const sw_op *op, sw_bound_op **result);

/* The index that the next parameter will have. */
static inline int sw_next_param(const sw_binder *binder) {
    return (int)((binder->params.size - binder->params_start) / 8);
}

/* Whether this output is a take or a generator. A GPU tile stages the values for such an output,
 * and writes them once their indices are known. */
static inline bool sw_is_written_late(const sw_node *node) {
    return node->use & SW_WRITTEN && (node->kind == SW_ITER_TAKE || node->kind == SW_ITER_GENERATE);
}

/* Whether sw_atomic_add works on the array: its items are aligned, native integers or floats of 4
 * or 8 bytes. */
static inline bool sw_is_addable(const sw_node *array) {
    const sw_type *type = array->type;
    return (type->category == SW_INTEGER || type->category == SW_REAL) && type->size >= 4 &&
           !type->swapped && array->alignment == type->size;
}

/* Whether a store may write every byte of the array's items, with any gaps between fields. */
static inline bool sw_stores_whole(const sw_node *array) {
    return !array->type->has_gaps || array->iter->flags & SW_OWNS_PADDING;
}
