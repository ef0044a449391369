/* Emits equality and lexicographic order for values of any type, by NumPy's rules. */
#include "emit/emitter.h"
#include "model/casting.h"

static const char *reals_equal(sw_emitter *e, const sw_type *x, const char *a, const sw_type *y,
                               const char *b) {
    if (x->category <= SW_INTEGER && y->category <= SW_INTEGER) {
        /* A signed number meets a uint64: test its sign first, since C would wrap a negative
         * one. */
        bool crosses = sw_promote(x, y)->category == SW_REAL;
        const char *common = crosses ? "uint64_t" : sw_spelling_of(sw_promote(x, y));
        const char *sign = crosses ? SW_TEXT(e, "(%s >= 0) & ", x->is_unsigned ? b : a) : "";
        return SW_TEXT(e, "%s((%s)%s == (%s)%s)", sign, common, a, common, b);
    }
    const char *common = sw_promote(x, y)->alignment == 8 ? "double" : "float";
    return SW_TEXT(e, "((%s)%s == (%s)%s)", common, a, common, b);
}

static const char *leaves_equal(sw_emitter *e, const sw_type *x, const char *a, const sw_type *y,
                                const char *b) {
    if (!sw_may_be_equal(x, y)) return "false";
    if (sw_is_string(x)) return SW_TEXT(e, "sw_string_equal(%s.chars, %s.chars)", a, b);
    if (sw_is_time(x) || sw_is_time(y)) {
        const sw_type *common = !sw_is_time(x) ? y : !sw_is_time(y) ? x : sw_promote(x, y);
        return SW_TEXT(e, "(%s != SW_NAT) & (%s == %s)", sw_is_time(x) ? a : b,
                       sw_wide_ticks(e, a, x, common), sw_wide_ticks(e, b, y, common));
    }
    if (x->category != SW_COMPLEX && y->category != SW_COMPLEX) return reals_equal(e, x, a, y, b);
    return SW_TEXT(e, "%s & %s", reals_equal(e, x, sw_real_of(e, a, x), y, sw_real_of(e, b, y)),
                   reals_equal(e, x, sw_imaginary_of(e, a, x), y, sw_imaginary_of(e, b, y)));
}

static const char *is_nan(sw_emitter *e, const sw_type *leaf, const char *value) {
    if (leaf->category == SW_COMPLEX) return SW_TEXT(e, "SW_HAS_NAN(%s)", value);
    if (leaf->category == SW_REAL) return SW_TEXT(e, "(%s != %s)", value, value);
    return sw_is_time(leaf) ? SW_TEXT(e, "(%s == SW_NAT)", value) : "false";
}

static void compare_leaves(sw_emitter *e, const sw_place *a, const sw_place *b,
                           const void *nans_are_equal) {
    const char *x = sw_in_variable(e, "a", a), *y = sw_in_variable(e, "b", b);
    const char *equal = leaves_equal(e, a->type, x, b->type, y);
    if (*(const bool *)nans_are_equal)
        equal = SW_TEXT(e, "(%s) | (%s & %s)", equal, is_nan(e, a->type, x), is_nan(e, b->type, y));
    SW_EMIT(e, "    equal &= %s;\n", equal);
}

static const char *comparison(sw_emitter *e, const sw_type *a, const sw_type *b,
                              bool nans_are_equal) {
    const char *name, *first = sw_c_type(e, a), *second = sw_c_type(e, b);
    if (!sw_declare(e, "equal", a, b, nans_are_equal, &name)) return name;
    SW_EMIT(e, "SW_FUNCTION bool %s(SW_IN(%s) a, SW_IN(%s) b) {\n    bool equal = true;\n", name,
            first, second);
    sw_each_leaf(e, a, b, compare_leaves, &nans_are_equal);
    SW_EMIT(e, "    return equal;\n}\n");
    return name;
}

const char *sw_comparison_function(sw_emitter *e, const sw_type *a, const sw_type *b) {
    return comparison(e, a, b, false);
}

const char *sw_equality_function(sw_emitter *e, const sw_type *type) {
    return sw_comparison_function(e, type->native, type->native);
}

const char *sw_same_key_function(sw_emitter *e, const sw_type *key) {
    return comparison(e, key, key, true);
}

static void tie_nan(sw_emitter *e, const sw_place *place, const sw_place *same,
                    const void *unused) {
    (void)same, (void)unused;
    const char *z = sw_in_variable(e, "key", place);
    if (place->type->category == SW_COMPLEX)
        SW_EMIT(e, "    if (SW_HAS_NAN(%s)) %s.real = %s.imag = %s.real + %s.imag;\n", z, z, z, z,
                z);
}

const char *sw_tie_nans_function(sw_emitter *e, const sw_type *key) {
    const char *name, *type = sw_c_type(e, key);
    if (!sw_declare(e, "tie_nans", key, NULL, 0, &name)) return name;
    SW_EMIT(e, "SW_FUNCTION %s %s(%s key) {\n", type, name, type);
    sw_each_leaf(e, key, key, tie_nan, NULL);
    SW_EMIT(e, "    return key;\n}\n");
    return name;
}

/* Complex numbers order first by which parts are NaN, and then by real and imaginary part. For
 * times, subtracting 1 wraps NaT round to the highest value. */
const char *sw_precedes(sw_emitter *e, const sw_type *number, const char *a, const char *b) {
    if (number->category <= SW_INTEGER) return SW_TEXT(e, "(%s < %s)", a, b);
    if (number->category == SW_REAL) return SW_TEXT(e, "(!(%s <= %s) & (%s == %s))", b, a, a, a);
    if (sw_is_time(number))
        return SW_TEXT(e, "((int64_t)((uint64_t)%s - 1) < (int64_t)((uint64_t)%s - 1))", a, b);
    return SW_TEXT(e,
                   "(SW_NAN_PARTS(%s) != SW_NAN_PARTS(%s) ? SW_NAN_PARTS(%s) < SW_NAN_PARTS(%s)"
                   " : %s.real < %s.real || (!(%s.real < %s.real) && %s.imag < %s.imag))",
                   a, b, a, b, a, b, b, a, a, b);
}

/* A lexicographic comparison of the variables `a` and `b`, as it is being emitted. */
typedef struct {
    const char *a, *b;
    sw_number_order *wins;
    const void *context;
    bool in_order; /* The numbers are visited in the order of their significance. */
} lexicographic;

static void compare_number(sw_emitter *e, const sw_place *place, const sw_place *unused,
                           const void *context) {
    (void)unused;
    const lexicographic *c = context;
    const char *a = sw_in_variable(e, c->a, place), *b = sw_in_variable(e, c->b, place);
    const char *wins = c->wins(e, place->type, a, b, c->context);
    const char *loses = c->wins(e, place->type, b, a, c->context);
    if (c->in_order)
        SW_EMIT(e, "    won |= tied & %s;\n    tied &= !won & !%s;\n", wins, loses);
    else
        SW_EMIT(e,
                "    if ((const uint8_t *)&%s < first && (%s || %s))\n"
                "        first = (const uint8_t *)&%s, won = %s;\n",
                a, wins, loses, a, wins);
}

/* Emits the body of a lexicographic comparison, without branches for a value in registers. A large
 * value may be walked by tables, out of order. It lies in memory, though, so there the differing
 * number with the lowest address decides. */
static void emit_lexicographic(sw_emitter *e, const sw_type *type, lexicographic c,
                               const char *directions, const void *reversed_context) {
    c.in_order = type->native->size <= SW_REGISTER_BYTES;
    lexicographic reversed = c;
    reversed.context = reversed_context;
    SW_EMIT(e, "    bool won = false;\n");
    if (c.in_order)
        SW_EMIT(e, "    bool tied = true;\n");
    else
        SW_EMIT(e, "    const uint8_t *first = (const uint8_t *)(&%s + 1);\n", c.a);
    sw_each_key_number(e, type, directions, compare_number, &c, &reversed);
    SW_EMIT(e, "    return won;\n");
}

void sw_emit_lexicographic(sw_emitter *e, const sw_type *type, const char *a, const char *b,
                           sw_number_order *wins, const void *context) {
    emit_lexicographic(e, type, (lexicographic){a, b, wins, .context = context}, NULL, NULL);
}

/* sw_precedes() in either direction. NaN and NaT stay last in descending order. */
static const char *precedes(sw_emitter *e, const sw_type *number, const char *a, const char *b,
                            const void *descending) {
    if (!*(const bool *)descending) return sw_precedes(e, number, a, b);
    if (number->category <= SW_INTEGER || sw_is_time(number)) return SW_TEXT(e, "(%s > %s)", a, b);
    if (number->category == SW_REAL) return SW_TEXT(e, "(!(%s >= %s) & (%s == %s))", b, a, a, a);
    return SW_TEXT(e, "(SW_NAN_PARTS(%s) != SW_NAN_PARTS(%s) ? %s : %s)", a, b,
                   sw_precedes(e, number, a, b), sw_precedes(e, number, b, a));
}

const char *sw_order_function(sw_emitter *e, const sw_type *type, bool descending,
                              const char *directions) {
    const char *name, *value = sw_c_type(e, type);
    if (!sw_declare(e, "order", type->native, directions, descending, &name)) return name;
    SW_EMIT(e, "SW_FUNCTION bool %s(SW_IN(%s) a, SW_IN(%s) b) {\n", name, value, value);
    emit_lexicographic(e, type, (lexicographic){"a", "b", precedes, .context = &descending},
                       directions, &(bool){!descending});
    SW_EMIT(e, "}\n");
    return name;
}
