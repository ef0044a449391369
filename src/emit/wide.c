/* Emits the built-in sum and product with wide accumulators (device/fold/wide.h). A float32 sum is
 * carried in a double, a float64 sum optionally in a double-double, and a product with a separate
 * exponent. */
#include "emit/emitter.h"

typedef struct {
    sw_op_kind kind;
    bool pairs_doubles;
} widening;

static const sw_type *record_of_two(const char *first, const sw_type *a, const char *second,
                                    const sw_type *b) {
    return sw_aligned_record((sw_field[]){{first, a, 0}, {second, b, 0}}, 2);
}

static const sw_type *widen_number(const sw_type *number, const sw_type *unused,
                                   const void *context) {
    (void)unused;
    const widening *how = context;
    if (!number->has_floats) return number;
    if (how->kind == SW_MULTIPLY) return record_of_two("scaled", number, "exponent", SW_INT32);
    bool is_complex = number->category == SW_COMPLEX;
    if (number->alignment == 4) return is_complex ? SW_COMPLEX128 : SW_FLOAT64;
    if (!how->pairs_doubles) return number;
    const sw_type *pair = record_of_two("high", SW_FLOAT64, "low", SW_FLOAT64);
    return is_complex ? record_of_two("real", pair, "imag", pair) : pair;
}

const sw_type *sw_wide_type(const sw_type *native, sw_op_kind kind, bool pairs_doubles) {
    return sw_merge_leaves(native, native, widen_number, &(widening){kind, pairs_doubles});
}

typedef enum { WIDEN, COMBINE, NARROW } action;

typedef struct {
    sw_op_kind kind;
    action action;
} job;

static void emit_macro(sw_emitter *e, const job *asked, const char *form, const sw_place *narrow,
                       const sw_place *wide, const char *part) {
    const char *real = narrow->type->alignment == 4 ? "float" : "double";
    const char *x = SW_TEXT(e, "%s%s", sw_in_variable(e, "narrow", narrow), part);
    const char *result = SW_TEXT(e, "%s%s", sw_in_variable(e, "result", wide), part);
    if (asked->action == WIDEN)
        SW_EMIT(e, "    SW_%s_WIDEN(%s, %s, %s);\n", form, real, result, x);
    else if (asked->action == NARROW)
        SW_EMIT(e, "    SW_%s_NARROW(%s, %s, %s);\n", form, real, x, result);
    else
        SW_EMIT(e, "    SW_%s_COMBINE(%s, %s, %s%s, %s%s);\n", form, real, result,
                sw_in_variable(e, "a", wide), part, sw_in_variable(e, "b", wide), part);
}

static void emit_number(sw_emitter *e, const sw_place *narrow, const sw_place *wide,
                        const void *context) {
    const job *asked = context;
    bool is_complex = narrow->type->category == SW_COMPLEX;
    if (narrow->type == wide->type && asked->action == COMBINE) {
        sw_combine_numbers(e, wide, wide, &asked->kind);
    } else if (narrow->type == wide->type) {
        const char *sides[] = {sw_in_variable(e, "result", wide),
                               sw_in_variable(e, "narrow", narrow)};
        SW_EMIT(e, "    %s = %s;\n", sides[asked->action == NARROW], sides[asked->action == WIDEN]);
    } else if (asked->kind == SW_MULTIPLY) {
        emit_macro(e, asked, is_complex ? "SCALED_COMPLEX" : "SCALED", narrow, wide, "");
    } else {
        const char *form = narrow->type->alignment == 4 ? "DOUBLE" : "PAIR";
        emit_macro(e, asked, form, narrow, wide, is_complex ? ".real" : "");
        if (is_complex) emit_macro(e, asked, form, narrow, wide, ".imag");
    }
}

void sw_emit_wide_fold(sw_emitter *e, sw_op_kind kind, const sw_type *narrow, const sw_type *wide) {
    static const char *const heads[] = {
        "acc_t widened(SW_IN(narrow_t) narrow) {\n    acc_t result;",
        "acc_t combine(const int64_t *params, SW_IN(acc_t) a, SW_IN(acc_t) b) {\n    acc_t result;",
        "narrow_t narrowed(SW_IN(acc_t) result) {\n    narrow_t narrow;"};
    sw_emit_file(e, "device/fold/wide.h");
    const char *type = sw_c_type(e, narrow);
    SW_EMIT(e, "typedef %s narrow_t;\n", type);
    for (action each = WIDEN; each <= NARROW; each++) {
        SW_EMIT(e, "SW_FUNCTION %s\n", heads[each]);
        sw_each_leaf(e, narrow, wide, emit_number, &(job){kind, each});
        SW_EMIT(e, "    return %s;\n}\n", each == NARROW ? "narrow" : "result");
    }
}
