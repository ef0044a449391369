/* A call's sequences, bound for reading and writing by flat index.
 *
 * Binding splits a description in two: its structure, which goes into the key of the compiled
 * program, and its addresses, lengths and values, which go into the words that kernels get as
 * arguments. Broadcasts, flips and advances are pushed down to the leaves, so no node is a reverse.
 * Where one input has the same lazy part twice, the second is a node that only refers to the first.
 */
#pragma once
#include "model/operator.h"
#include "model/shape.h"

typedef enum { SW_FORWARD, SW_BACKWARD, SW_SCATTERED } sw_direction;

/* How a sequence is used. */
enum {
    SW_WRITTEN = 1,
    SW_IN_ORDER = 2, /* Item after item, and not at indices that the data decide. */
    SW_IN_PLACE = 4, /* Only at the algorithm's own index, so an output may lie on an input. */
    SW_FLIPPED = 8,
    SW_AT_END = 16,   /* Written only when all reading has ended. */
    SW_MODIFIED = 32, /* By sw_atomic_add or sw_set. */
    SW_REVERSED = 64, /* Changes with SW_FLIPPED at a reverse, but not at an algorithm's flip. */
    SW_RANKED = 128,  /* Written through a take, which says which of the items came last. */
};

/* A flag of a written take that only rearranges an algorithm's results into the output's order. */
enum { SW_REARRANGES = 1 << 16 };

typedef struct sw_node sw_node;

typedef struct {
    const sw_op *op;
    sw_node **captures;
    int count_param; /* The first of the words that hold the captures' lengths. */
    bool updates;    /* It has a capture that is SW_MODIFIED. */
    sw_typed_op typed;
} sw_bound_op;

struct sw_node {
    const sw_iter *iter;
    sw_iter_kind kind;
    const char *argument; /* For messages. */
    unsigned use;
    /* A leaf's own. For the others, what typing.h finds: an input's items, or what an output gets.
     */
    const sw_type *type;
    bool is_unused; /* Nothing needs this input's items. */
    bool is_stored; /* They go straight into an array of their type, which rounds them. */
    sw_node **parts, *source;
    int part_count;
    sw_bound_op *op; /* A generator's is its read or its write. */

    sw_node *same_as; /* If set, the node has no kind or parts, and has this one's items. */
    bool is_shared;   /* Some node is the same as this one. */
    size_t key_place; /* Identifies it in the key. */
    sw_node *next_in_input;

    /* A written take whose indices may repeat has a table of places in scratch, and the words that
     * device/ranked_stores.h describes. Any written take then has a mask that turns the kernel's
     * index into a number that rises from the output's first item to its last. */
    int64_t slots;
    sw_node *next_scatter;

    /* Generators. Their positions are a counter's. */
    sw_node *state;
    sw_bound_op *advance;

    /* The node's words start at `word`. A value's hold its bytes, and a take's its source's length.
     * An array's and a counter's hold the position of item 0 and the outermost stride, then for
     * each further dimension, innermost first, its length, the magic and shift that divide by it,
     * and its stride. A shuffle has its limit and seed just before those. */
    int param;
    int ndim;                           /* After merging. */
    int64_t origin, *lengths, *strides; /* Innermost first. */

    /* Arrays. */
    sw_direction order;
    int64_t alignment; /* That every item's address has. */
    sw_node *next_array;

    int64_t stage; /* Where a GPU tile of it lies in shared memory. */
};

enum { SW_TABLE_PARAM = 2, SW_ORDER_PARAM, SW_CLAIM_BYTES = 16 };
enum { SW_ORIGIN_PARAM, SW_STRIDE_PARAM, SW_INNER_PARAMS };

/* A struct of int64_t options that has joined the key, for the engine to define as macros. */
typedef struct sw_bound_options {
    const char *names;
    const int64_t *values;
    const struct sw_bound_options *next;
} sw_bound_options;

typedef struct {
    sw_arena arena;
    sw_buffer key;
    sw_buffer params;    /* Word 0 is kept for the address of the error word. */
    size_t params_start; /* Bytes of `words` that come before word 0. */
    sw_node *arrays, *scatters;
    const sw_bound_options *options;
    int depth;
} sw_binder;

/* Binds `iter`, whose own shape has been checked and broadcasts to `shape`. */
sw_status sw_bind(sw_binder *binder, const char *argument, const sw_iter *iter,
                  const sw_shape *shape, unsigned use, sw_node **bound);
/* Checks `iter`, and binds it at its own shape, which it returns in `shape`. */
sw_status sw_bind_whole(sw_binder *binder, const char *argument, const sw_iter *iter, unsigned use,
                        sw_shape *shape, sw_node **node);
/* The same for one that must have `count` items. */
sw_status sw_bind_exactly(sw_binder *binder, const char *argument, const sw_iter *iter,
                          unsigned use, int64_t count, sw_node **node);
/* Adds the struct `*values` of a contract's `LIST` to the key, and to the program as macros. It
 * must outlive the call. This is for parts that families share: sw_call_run() binds a family's own.
 */
#define SW_BIND_OPTIONS(binder, LIST, values)                                                      \
    sw_bind_options(binder, SW_NAMES(LIST), values, sizeof *(values))
void sw_bind_options(sw_binder *binder, const char *names, const void *values, size_t bytes);
/* Add a type or a text to the key, and return it for a composer to read. Either may be NULL. */
const sw_type *sw_bind_type(sw_binder *binder, const sw_type *type);
const char *sw_bind_text(sw_binder *binder, const char *text);
sw_status sw_bind_op(sw_binder *binder, const sw_op *op, sw_bound_op **result);

static inline int sw_next_param(const sw_binder *binder) {
    return (int)((binder->params.size - binder->params_start) / 8);
}

/* Whether a tile stages this output's items, and writes them when their indices are known. */
static inline bool sw_is_written_late(const sw_node *node) {
    return node->use & SW_WRITTEN && (node->kind == SW_ITER_TAKE || node->kind == SW_ITER_GENERATE);
}

/* Whether sw_atomic_add works on the array. */
static inline bool sw_is_addable(const sw_node *array) {
    const sw_type *type = array->type;
    return (type->category == SW_INTEGER || type->category == SW_REAL) && type->size >= 4 &&
           !type->swapped && array->alignment == type->size;
}

/* Whether stores may cover whole items. */
static inline bool sw_stores_whole(const sw_node *array) {
    return !array->type->has_gaps || array->iter->flags & SW_OWNS_PADDING;
}
