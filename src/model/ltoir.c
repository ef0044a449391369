#include "model/ltoir.h"

enum { MOST_STATE_ALIGNMENT = 4096 };

/* Whether `name` is a C identifier. An operator's name is pasted into generated source. */
static bool is_identifier(const char *name) {
    static const char allowed[] = "0123456789_abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ";
    return name && *name > '9' && !name[strspn(name, allowed)];
}

static sw_status check_modules(const sw_ltoir *ltoir) {
    bool has_code = ltoir->modules && ltoir->module_count > 0;
    for (int i = 0; has_code && i < ltoir->module_count; i++)
        has_code = ltoir->modules[i].data && ltoir->modules[i].size;
    if (has_code) return SW_OK;
    return sw_fail(SW_ERROR_VALUE,
                   "the operator '%s' needs modules of LTO-IR, and none may be empty", ltoir->name);
}

static sw_status check_types(const sw_ltoir *ltoir) {
    bool has_types = ltoir->operands && ltoir->operand_count > 0;
    for (int i = 0; has_types && i <= ltoir->operand_count; i++) {
        const sw_type *type = i < ltoir->operand_count ? ltoir->operands[i] : ltoir->result;
        has_types = type && !type->item;
    }
    if (has_types) return SW_OK;
    return sw_fail(
        SW_ERROR_TYPE,
        "the operator '%s' needs a number or record type for each operand and its result",
        ltoir->name);
}

static sw_status check_state(const sw_op *op) {
    size_t alignment = op->ltoir->state_alignment;
    if (alignment & (alignment - 1) || alignment > MOST_STATE_ALIGNMENT)
        return sw_fail(SW_ERROR_VALUE,
                       "the state's alignment must be a power of two up to %d, got %zu",
                       MOST_STATE_ALIGNMENT, alignment);
    if (op->capture_count > 1 || (op->capture_count && !sw_is_one_value(op->captures)))
        return sw_fail(SW_ERROR_VALUE, "the operator '%s' may capture only one value, its state",
                       op->ltoir->name);
    return SW_OK;
}

sw_status sw_check_ltoir(const sw_op *op) {
    if (!is_identifier(op->ltoir->name))
        return sw_fail(SW_ERROR_VALUE,
                       "the name of an LTO-IR operator must be a C identifier, got '%s'",
                       op->ltoir->name ? op->ltoir->name : "");
    SW_TRY(check_modules(op->ltoir));
    SW_TRY(check_types(op->ltoir));
    return check_state(op);
}

sw_status sw_type_ltoir(sw_arena *arena, const sw_type *const *operands, sw_typed_op *typed) {
    const sw_ltoir *ltoir = typed->op->ltoir;
    if (ltoir->operand_count != typed->operand_count)
        return sw_fail(SW_ERROR_TYPE, "the operator '%s' has %d operands, but gets %d", ltoir->name,
                       ltoir->operand_count, typed->operand_count);
    for (int i = 0; i < ltoir->operand_count; i++) {
        typed->parameters[i] = ltoir->operands[i];
        SW_TRY(sw_check_conversion(operands[i], ltoir->operands[i], SW_KEEP_VALUE,
                                   sw_arena_print(arena, "operand %d of the operator", i + 1)));
    }
    typed->result = ltoir->result;
    return SW_OK;
}

void sw_append_modules(const sw_ltoir *ltoir, sw_buffer *to) {
    sw_buffer_word(to, (uint64_t)ltoir->module_count);
    for (int i = 0; i < ltoir->module_count; i++) {
        sw_buffer_word(to, ltoir->modules[i].size);
        sw_buffer_append(to, ltoir->modules[i].data, ltoir->modules[i].size);
    }
}

void sw_key_ltoir(const sw_ltoir *ltoir, sw_buffer *key) {
    uint64_t facts[] = {ltoir->state_alignment, (uintptr_t)ltoir->result,
                        (uint64_t)ltoir->operand_count};
    sw_buffer_append(key, facts, sizeof facts);
    sw_buffer_append(key, ltoir->operands, (size_t)ltoir->operand_count * sizeof(void *));
    sw_buffer_append(key, ltoir->name, strlen(ltoir->name) + 1);
    sw_append_modules(ltoir, key);
}
