/* Emits the built-in operators, which apply leaf by leaf to records. */
#include "emit/emitter.h"

/* An expression for whether `x` replaces `y` as the minimum or maximum, where `symbol` is "<" or
 * ">". A NaN or NaT replaces anything but another one, so it propagates. */
static const char *beats(sw_emitter *e, const sw_type *number, const char *x, const char *y,
                         const void *symbol) {
    const char *order = symbol;
    if (number->category <= SW_INTEGER) return SW_TEXT(e, "(%s %s %s)", x, order, y);
    if (sw_is_string(number))
        return SW_TEXT(e, "(sw_string_compare(%s.chars, %s.chars) %s 0)", x, y, order);
    if (sw_is_time(number))
        return SW_TEXT(e, "((%s != SW_NAT) & ((%s == SW_NAT) | (%s %s %s)))", y, x, x, order, y);
    if (number->category == SW_REAL)
        return SW_TEXT(e, "(!(%s %s= %s) & (%s == %s))", y, order, x, y, y);
    return SW_TEXT(e,
                   "(!SW_HAS_NAN(%s) && (SW_HAS_NAN(%s) || %s.real %s %s.real ||"
                   " (%s.real == %s.real && %s.imag %s %s.imag)))",
                   y, x, x, order, y, x, y, x, order, y);
}

void sw_combine_numbers(sw_emitter *e, const sw_place *place, const sw_place *unused,
                        const void *context) {
    static const char *const symbols[] = {
        [SW_ADD] = "+",         [SW_MULTIPLY] = "*",    [SW_MINIMUM] = "<",
        [SW_MAXIMUM] = ">",     [SW_BITWISE_AND] = "&", [SW_BITWISE_OR] = "|",
        [SW_BITWISE_XOR] = "^", [SW_LOGICAL_AND] = "&", [SW_LOGICAL_OR] = "|",
    };
    (void)unused;
    sw_op_kind kind = *(const sw_op_kind *)context;
    const sw_type *type = place->type;
    const char *symbol = symbols[kind];
    const char *a = sw_in_variable(e, "a", place), *b = sw_in_variable(e, "b", place);
    SW_EMIT(e, "    %s = ", sw_in_variable(e, "result", place));
    if (kind == SW_MINIMUM || kind == SW_MAXIMUM) {
        SW_EMIT(e, "%s ? %s : %s", beats(e, type, b, a, symbol), b, a);
    } else if (type->category <= SW_INTEGER) {
        const char *wrapping = type->size == 8 ? "uint64_t" : "uint32_t";
        SW_EMIT(e, "(%s)((%s)%s %s (%s)%s)", sw_spelling_of(type), wrapping, a, symbol, wrapping,
                b);
    } else if (sw_is_time(type)) {
        SW_EMIT(e, "sw_time_add(%s, %s)", a, b);
    } else if (type->category == SW_REAL) {
        SW_EMIT(e, "%s %s %s", a, symbol, b);
    } else {
        SW_EMIT(e, "SW_COMPLEX_%s(%s, %s, %s)", kind == SW_ADD ? "SUM" : "PRODUCT",
                sw_spelling_of(type), a, b);
    }
    SW_EMIT(e, ";\n");
}

/* Emits the operator of argmin or argmax on (key, index) records, and SW_REPLACES(a, b), which says
 * whether it would choose `b`. For keys that are numbers, a CPU also gets SW_KEY_REPLACES(a, b). */
static void emit_first_extreme(sw_emitter *e, const char *name, const sw_type *pair,
                               const char *order) {
    const char *value = sw_c_type(e, pair);
    SW_EMIT(e, "SW_FUNCTION bool %s_replaces(SW_IN(%s) a, SW_IN(%s) b) {\n", name, value, value);
    sw_emit_lexicographic(e, pair->fields[0].type, "b.f0", "a.f0", beats, order);
    SW_EMIT(e, "}\n#define SW_REPLACES %s_replaces\n", name);
    if (!e->for_gpu && pair->count == 2 && sw_is_number(pair->fields[0].type))
        SW_EMIT(e, "#define SW_KEY_REPLACES(a, b) %s\n",
                beats(e, pair->fields[0].type, "(b)", "(a)", order));
    SW_EMIT(e, "SW_FUNCTION %s %s(SW_IN(%s) a, SW_IN(%s) b) {\n", value, name, value, value);
    SW_EMIT(e,
            "    %s result = a;\n    if (%s_replaces(a, b)) result = b;\n    return result;\n}\n",
            value, name);
}

const char *sw_builtin_function(sw_emitter *e, sw_op_kind kind, const sw_type *type) {
    const char *name, *value = sw_c_type(e, type);
    if (!sw_declare(e, "builtin", type->native, NULL, kind, &name)) return name;
    if (kind == SW_FIRST_MINIMUM || kind == SW_FIRST_MAXIMUM) {
        emit_first_extreme(e, name, type, kind == SW_FIRST_MINIMUM ? "<" : ">");
        return name;
    }
    SW_EMIT(e, "SW_FUNCTION %s %s(SW_IN(%s) a, SW_IN(%s) b) {\n    %s result;\n", value, name,
            value, value, value);
    sw_each_leaf(e, type, type, sw_combine_numbers, &kind);
    SW_EMIT(e, "    return result;\n}\n");
    return name;
}
