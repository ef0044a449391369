#include "model/typing.h"

static sw_status type_zip(sw_arena *arena, sw_node *node) {
    int count = node->iter->part_count;
    sw_field *fields = sw_arena_take(arena, (size_t)count * sizeof *fields);
    if (!fields) return sw_fail_for_memory();
    for (int i = 0; i < count; i++)
        fields[i] = (sw_field){sw_arena_print(arena, "f%d", i), node->parts[i]->type, 0};
    node->type = sw_aligned_record(fields, count);
    return node->type ? SW_OK : sw_last_status();
}

sw_status sw_type_input(sw_arena *arena, sw_node *node, const sw_type *wanted) {
    if (!node->parts) return SW_OK;
    int count = node->iter->part_count;
    const sw_type **operands = sw_arena_take(arena, (size_t)count * sizeof(void *));
    if (!operands) return sw_fail_for_memory();
    for (int i = 0; i < count; i++) {
        SW_TRY(sw_type_input(arena, node->parts[i], NULL));
        operands[i] = node->parts[i]->type;
    }
    if (node->iter->kind == SW_ITER_ZIP) return type_zip(arena, node);
    SW_TRY(sw_type_op(arena, node->op->op, operands, count, wanted, &node->op->typed));
    node->type = node->op->typed.result;
    return SW_OK;
}

sw_status sw_type_output(sw_arena *arena, sw_node *node, const sw_type *given) {
    if (node->iter->kind == SW_ITER_ARRAY)
        return sw_check_conversion(given, node->type, SW_MAY_NARROW,
                                   sw_arena_print(arena, "argument '%s'", node->argument));
    sw_typed_op *typed = &node->op->typed;
    SW_TRY(sw_type_op(arena, node->op->op, &given, 1, sw_stored_type(node->parts[0]), typed));
    return sw_type_output(arena, node->parts[0], typed->result);
}

const sw_type *sw_stored_type(const sw_node *output) {
    return output->iter->kind == SW_ITER_ARRAY ? output->type : NULL;
}
