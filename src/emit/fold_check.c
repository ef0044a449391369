/* Emits the per-type functions of a fold's associativity check. Each applies a macro of
 * device/fold/rounding.h to every number in the accumulator. */
#include "base/numbers.h"
#include "emit/emitter.h"

enum { MOST_OPERANDS = 11 };

/* A function to generate. It returns the bitwise or, over its operands' numbers, of <macro>_REAL
 * for floats and <macro>_EXACT for the rest. */
typedef struct {
    const char *name, *macro;
    bool changes_first; /* It writes to its first operand. */
    const char *operands[MOST_OPERANDS + 1], *further_parameters;
} rule;

static const rule rules[] = {
    {"difference_of", "SW_DIFFERENCE", false, {"got", "expected", "before"}, ", float steps"},
    {"origin_of", "SW_ORIGIN", false, {"result", "a", "b"}, ""},
    {"settle_close", "SW_SETTLE_CLOSE", true, {"open", "right", "a", "b", "c"}, ""},
    {"nudge_floats",
     "SW_NUDGE",
     true,
     {"x", "a", "b", "plain"},
     ", bool is_result, int size, uint32_t *random"},
    {"settle_nudged",
     "SW_SETTLE_NUDGED",
     true,
     {"open", "right", "plain", "other", "up", "up2", "down", "down2", "a", "b", "c"},
     ", bool is_coarse"},
};

typedef struct {
    const rule *rule;
    bool rounds_as_single;
} application;

static void apply_to_part(sw_emitter *e, const application *how, const sw_place *place,
                          const char *part) {
    const sw_type *number = place->type;
    bool is_float = number->alignment == 4;
    if (number->has_floats)
        SW_EMIT(e, "    found |= %s_REAL(%s, %d, ", how->rule->macro, is_float ? "float" : "double",
                is_float || how->rounds_as_single);
    else
        SW_EMIT(e, "    found |= %s_EXACT(", how->rule->macro);
    for (const char *const *operand = how->rule->operands; *operand; operand++)
        SW_EMIT(e, "%s%s%s", sw_in_variable(e, SW_TEXT(e, "(*%s)", *operand), place), part,
                operand[1] ? ", " : ");\n");
}

static void apply_to_number(sw_emitter *e, const sw_place *place, const sw_place *unused,
                            const void *context) {
    (void)unused;
    bool is_complex = place->type->category == SW_COMPLEX;
    apply_to_part(e, context, place, is_complex ? ".real" : "");
    if (is_complex) apply_to_part(e, context, place, ".imag");
}

/* Whether the operator might compute in float32 even on doubles, through a float variable or a
 * function such as expf(). The test is textual, and errs towards true. */
static bool may_use_floats(const sw_op *op) {
    return !op->source || strstr(op->source, "float") || strstr(op->source, "f(");
}

void sw_emit_fold_check(sw_emitter *e, const sw_type *accumulator, const sw_op *op) {
    sw_emit_file(e, "device/fold/rounding.h");
    for (size_t i = 0; i < (accumulator->has_floats ? SW_COUNT_OF(rules) : 1); i++) {
        const application how = {&rules[i], may_use_floats(op)};
        SW_EMIT(e, "SW_FUNCTION int %s(", rules[i].name);
        for (int k = 0; rules[i].operands[k]; k++)
            SW_EMIT(e, "%s%sacc_t *%s", k ? ", " : "", k || !rules[i].changes_first ? "const " : "",
                    rules[i].operands[k]);
        SW_EMIT(e, "%s) {\n    int found = 0;\n", rules[i].further_parameters);
        sw_each_number_unordered(e, accumulator, apply_to_number, &how);
        SW_EMIT(e, "    return found;\n}\n");
    }
}
