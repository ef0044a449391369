/* Type checking of operators: the types that one takes and returns, given its operands. */
#pragma once
#include "model/convert.h"
#include "model/signature.h"

/* Internal built-ins, numbered after the public ones.
 *
 * The operators of argmin and argmax. Of two (key, index) records they keep the one with the
 * extreme key, and the first on a tie. */
#define SW_FIRST_MINIMUM ((sw_op_kind)(SW_NOT_EQUAL + 1))
#define SW_FIRST_MAXIMUM ((sw_op_kind)(SW_NOT_EQUAL + 2))
/* Unary operators that map a key to its radix words (model/words.h). Their `source` may hold the
 * `directions` of an sw_order. */
#define SW_ASCENDING_WORDS ((sw_op_kind)(SW_NOT_EQUAL + 3))
#define SW_DESCENDING_WORDS ((sw_op_kind)(SW_NOT_EQUAL + 4))
/* Operators for grouping, where all NaNs count as one key. SW_SAME_KEY is equality under that rule.
 * SW_TIE_NANS gives every complex NaN in its operand the same form, since a sort would otherwise
 * order them by which part is NaN. */
#define SW_SAME_KEY ((sw_op_kind)(SW_NOT_EQUAL + 5))
#define SW_TIE_NANS ((sw_op_kind)(SW_NOT_EQUAL + 6))
/* A unary operator that casts to the wanted result type, under an sw_casting rule. */
#define SW_CAST_UNDER(casting) ((sw_op_kind)(SW_NOT_EQUAL + 7 + (casting)))

/* What a type name in an operator's source stands for: a type, or the view of a captured array. */
typedef struct {
    const char *name;
    const sw_type *type;
    int capture; /* The array's index among the captures, or -1. */
} sw_binding;

/* An operator, with the types that it has at one use. */
typedef struct {
    const sw_op *op;
    sw_signature signature; /* Set only for an operator in C source. */
    sw_binding *bindings;
    int binding_count;
    const sw_type **parameters; /* Operands, then captures; NULL for a captured array. */
    int operand_count;
    const sw_type *result; /* NULL for void. */
} sw_typed_op;

/* Whether the operator is a built-in whose fold may take the items in any order. */
static inline bool sw_commutes(sw_op_kind kind) { return kind >= SW_ADD && kind <= SW_LOGICAL_OR; }

/* Whether it commutes and gives `a` for (a, a), so that a fold needs a repeated item only once. */
static inline bool sw_is_idempotent(sw_op_kind kind) {
    return kind >= SW_MINIMUM && kind <= SW_LOGICAL_OR && kind != SW_BITWISE_XOR;
}

/* Whether the sequence is a single value. An operator gets such a capture by value, and any other
 * through a view. */
static inline bool sw_is_one_value(const sw_iter *iter) {
    return iter->kind == SW_ITER_VALUE && iter->ndim == 0;
}

/* Checks that an operator's description is well formed, as far as that needs no operand types. */
sw_status sw_check_op(const sw_op *op);
/* Checks that `op` can take `count` operands of these types, and fills in `typed`. `wanted` is the
 * type that the result will be stored as, or NULL if that is not known. */
sw_status sw_type_op(sw_arena *arena, const sw_op *op, const sw_type *const *operands, int count,
                     const sw_type *wanted, sw_typed_op *typed);
/* sw_type_op() for an operator that is called for its side effects, and so may return void. */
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
