/* Emits calls of LTO-IR operators. They take pointers, so each value is passed in a local buffer
 * with its type's layout. Once nvJitLink inlines the function, those buffers become registers. */
#include "base/numbers.h"
#include "emit/emitter.h"

#include <inttypes.h>

enum { ALIGNMENT = 16 };

static void emit_buffer(sw_emitter *e, const char *name, const sw_type *type) {
    SW_EMIT(e, "    alignas(%d) uint8_t %s[%" PRId64 "];\n", ALIGNMENT, name,
            sw_max(type->size, 1));
}

/* Copies the operator's state into a local array, since the function may write to it and the
 * kernel's parameters are constant. */
static void emit_state(sw_emitter *e, const sw_bound_op *op) {
    const sw_node *state = op->captures[0];
    int64_t words = sw_ceil_div(state->type->size, 8);
    SW_EMIT(e, "    alignas(%" PRId64 ") int64_t state[%" PRId64 "];\n",
            sw_max((int64_t)op->op->ltoir->state_alignment, ALIGNMENT), sw_max(words, 1));
    sw_open_loop(e, sw_loop_pragma(e, state->type), "k", words);
    SW_EMIT(e, "    state[k] = params[%d + k];\n    }\n", state->param);
}

/* Emits a function that takes values and calls the operator with pointers. The operator is declared
 * in a namespace of its own, so that its name cannot collide with the kernel's names. */
static void emit_wrapper(sw_emitter *e, const sw_bound_op *op, const char *name) {
    const sw_ltoir *ltoir = op->op->ltoir;
    bool has_state = op->op->capture_count;
    const char *parameters = "", *stores = "", *arguments = has_state ? "state, " : "";
    const char *pointers = has_state ? "void *, " : "";
    for (int i = 0; i < ltoir->operand_count; i++) {
        const sw_type *type = ltoir->operands[i];
        parameters = SW_TEXT(e, "%s, SW_IN(%s) x%d", parameters, sw_c_type(e, type), i);
        stores = SW_TEXT(e, "%s    %s(operand%d, x%d);\n", stores,
                         sw_storer(e, type, type->alignment, true), i, i);
        arguments = SW_TEXT(e, "%soperand%d, ", arguments, i);
        pointers = SW_TEXT(e, "%svoid *, ", pointers);
    }
    const char *load = sw_loader(e, ltoir->result, ltoir->result->alignment);
    const char *result = sw_c_type(e, ltoir->result);
    SW_EMIT(e, "namespace %s_code {\nextern \"C\" __device__ void %s(%svoid *);\n}\n", name,
            ltoir->name, pointers);
    SW_EMIT(e, "SW_FUNCTION %s %s(const int64_t *params%s) {\n", result, name, parameters);
    if (has_state) emit_state(e, op);
    for (int i = 0; i < ltoir->operand_count; i++)
        emit_buffer(e, SW_TEXT(e, "operand%d", i), ltoir->operands[i]);
    emit_buffer(e, "result", ltoir->result);
    SW_EMIT(e, "%s    %s_code::%s(%sresult);\n    return %s(result);\n}\n", stores, name,
            ltoir->name, arguments, load);
}

const char *sw_linked_call(sw_emitter *e, const sw_bound_op *op, const sw_expression *operands) {
    const char *name;
    if (sw_declare(e, "linked", op, NULL, 0, &name)) {
        emit_wrapper(e, op, name);
        sw_buffer_append(&e->linked, &op->op, sizeof(void *));
    }
    const char *call = SW_TEXT(e, "%s(params", name);
    for (int i = 0; i < op->typed.operand_count; i++)
        call =
            SW_TEXT(e, "%s, %s", call,
                    sw_converted(e, operands[i].text, operands[i].type, op->typed.parameters[i]));
    return SW_TEXT(e, "%s)", call);
}
