/* A call's sequences, bound for reading and writing by flat index.
 *
 * Binding splits a description in two: its structure, which goes into the key of the compiled
 * program, and its addresses, lengths and values, which go into the words that kernels get as
 * arguments. Broadcasts and flips are pushed down to the leaves. */
#pragma once
#include "model/operator.h"
#include "model/shape.h"

typedef enum { SW_FORWARD, SW_BACKWARD, SW_SCATTERED } sw_order;

/* How a sequence is used. */
enum {
    SW_WRITTEN = 1,
    SW_IN_ORDER = 2, /* Item by item, at the algorithm's own index. */
    SW_FLIPPED = 4,
    SW_AT_END = 8, /* Written only when all reading has ended. */
};

typedef struct sw_node sw_node;

typedef struct {
    const sw_op *op;
    sw_node **captures;
    sw_typed_op typed;
} sw_bound_op;

struct sw_node {
    const sw_iter *iter;
    const char *argument; /* For messages. */
    unsigned use;
    const sw_type *type; /* A leaf's; for the others, set by the functions in typing.h. */
    sw_node **parts;
    sw_bound_op *op;

    /* A leaf's words start at `word`. A value's hold its bytes. The others' hold the position of
     * item 0, the count and the outermost stride, then for each further dimension, innermost
     * first, its length, the magic and shift that divide by it, and its stride. */
    int word;
    int ndim; /* After merging. */
    int64_t origin, *lengths, *strides;

    /* Arrays. */
    sw_order order;
    int64_t alignment; /* That every item's address has. */
    int64_t stage;     /* Where a GPU tile of it lies in shared memory. */
    sw_node *next_array;
};

enum { SW_ORIGIN_WORD, SW_COUNT_WORD, SW_STRIDE_WORD, SW_INNER_WORDS };

typedef struct {
    sw_arena arena;
    sw_buffer key;
    sw_buffer words; /* Word 0 is kept for the address of the error word. */
    size_t words_start; /* Bytes of `words` that come before word 0. */
    sw_node *arrays;
} sw_binder;

/* Binds `iter`, whose own shape has been checked and broadcasts to `shape`. */
sw_status sw_bind(sw_binder *binder, const char *argument, const sw_iter *iter,
                  const sw_shape *shape, unsigned use, sw_node **node);
sw_status sw_bind_op(sw_binder *binder, const sw_op *op, sw_bound_op **bound);

/* Whether stores may cover whole items. */
static inline bool sw_stores_whole(const sw_node *array) {
    return !array->type->has_gaps || array->iter->flags & SW_OWNS_PADDING;
}
