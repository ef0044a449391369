/* Operators, and the types that they take and give. */
#pragma once
#include "model/convert.h"
#include "model/signature.h"

/* Built-ins for swath's own use. Over (key, index) records, they keep the first extreme key. */
#define SW_FIRST_MINIMUM ((sw_op_kind)(SW_NOT_EQUAL + 1))
#define SW_FIRST_MAXIMUM ((sw_op_kind)(SW_NOT_EQUAL + 2))
/* These turn their one operand into the words of model/words.h. Their `source` may hold the
 * `directions` of an sw_order. */
#define SW_ASCENDING_WORDS ((sw_op_kind)(SW_NOT_EQUAL + 3))
#define SW_DESCENDING_WORDS ((sw_op_kind)(SW_NOT_EQUAL + 4))
/* These two make a group of all NaNs, in any field. The first compares two keys. The second gives
 * its operand with one NaN for all complex ones, which would otherwise have an order among them. */
#define SW_SAME_KEY ((sw_op_kind)(SW_NOT_EQUAL + 5))
#define SW_TIE_NANS ((sw_op_kind)(SW_NOT_EQUAL + 6))
/* This one casts its operand to the type that is wanted, under an sw_casting. */
#define SW_CAST_UNDER(casting) ((sw_op_kind)(SW_NOT_EQUAL + 7 + (casting)))

/* What a name in an operator's source stands for: a type, or the view of a captured array. */
typedef struct {
    const char *name;
    const sw_type *type;
    int capture; /* The array's index among the captures, or -1. */
} sw_binding;

/* An operator with the types of one use. */
typedef struct {
    const sw_op *op;
    sw_signature signature; /* Of an operator that has source. */
    sw_binding *bindings;
    int binding_count;
    const sw_type **parameters; /* Operands, then captures; NULL for a captured array. */
    int operand_count;
    const sw_type *result; /* NULL for void. */
} sw_typed_op;

/* Such a capture is passed as it is; any other through a view. */
static inline bool sw_is_one_value(const sw_iter *iter) {
    return iter->kind == SW_ITER_VALUE && iter->ndim == 0;
}

/* Checks what can be checked without types. */
sw_status sw_check_op(const sw_op *op);
/* `wanted` is the type that the result will be stored as, or NULL if that is open. */
sw_status sw_type_op(sw_arena *arena, const sw_op *op, const sw_type *const *operands, int count,
                     const sw_type *wanted, sw_typed_op *typed);
/* The same for an operator that is called for its effects, and so may be void. */
sw_status sw_type_procedure(sw_arena *arena, const sw_op *op, const sw_type *const *operands,
                            int count, sw_typed_op *typed);

static inline bool sw_is_logical(sw_op_kind kind) {
    return kind == SW_LOGICAL_AND || kind == SW_LOGICAL_OR;
}

static inline bool sw_is_comparison(sw_op_kind kind) {
    return kind == SW_EQUAL || kind == SW_NOT_EQUAL;
}

static inline bool sw_gives_words(sw_op_kind kind) {
    return kind == SW_ASCENDING_WORDS || kind == SW_DESCENDING_WORDS;
}

static inline bool sw_is_cast(sw_op_kind kind) { return kind >= SW_CAST_UNDER(SW_CAST_NO); }

static inline bool sw_is_arithmetic(sw_op_kind kind) {
    return kind == SW_ADD || kind == SW_MULTIPLY;
}
