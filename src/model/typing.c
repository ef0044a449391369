/* Infers the types of a bound sequence's nodes, recursively, and checks them. */
#include "model/typing.h"

typedef const sw_type *part_typer(sw_arena *arena, const sw_node *part);

/* The record type of a zip, with each part's type given by `type_of`. NULL if any is unknown. */
static const sw_type *zip_record(sw_arena *arena, const sw_node *zip, part_typer *type_of) {
    sw_field *fields = sw_arena_take(arena, (size_t)zip->part_count * sizeof *fields);
    if (!fields) return sw_fail_for_memory(), NULL;
    for (int i = 0; i < zip->part_count; i++) {
        const char *name = zip->iter->names ? zip->iter->names[i] : sw_arena_print(arena, "f%d", i);
        fields[i] = (sw_field){name, type_of(arena, zip->parts[i]), 0};
    }
    return sw_aligned_record(fields, zip->part_count);
}

static const sw_type *own_type(sw_arena *arena, const sw_node *node) {
    (void)arena;
    return node->type;
}

static sw_status type_captures(sw_arena *arena, const sw_bound_op *op) {
    for (int i = 0; i < op->op->capture_count; i++)
        SW_TRY(sw_type_input(arena, op->captures[i], NULL));
    return SW_OK;
}

/* Whether the operator's body passes this parameter to sw_atomic_add. A call within a helper
 * function is not seen here, and gets the compiler's error instead. */
static bool adds_to(const sw_signature *signature, int parameter) {
    const sw_token *name = signature->parameter_names[parameter];
    for (const sw_token *token = signature->body; token->kind; token++)
        if (sw_token_is(token, "sw_atomic_add") && sw_token_is(token + 1, "(") &&
            token[2].length == name->length &&
            strncmp(token[2].text, name->text, (size_t)name->length) == 0)
            return true;
    return false;
}

static sw_status check_atomic_adds(const sw_bound_op *op) {
    for (int i = 0; i < op->op->capture_count; i++) {
        const sw_node *array = op->captures[i];
        if (array->use & SW_MODIFIED && !sw_is_addable(array) &&
            adds_to(&op->typed.signature, op->typed.operand_count + i))
            return sw_fail(SW_ERROR_TYPE,
                           "atomic_add needs aligned integers or floats of 32 or 64 bits, got %s%s",
                           array->alignment < array->type->alignment ? "misaligned " : "",
                           SW_NAME_OF(array->type));
    }
    return SW_OK;
}

sw_status sw_type_bound_op(sw_arena *arena, sw_bound_op *op, const sw_type *const *operands,
                           int count, const sw_type *wanted) {
    SW_TRY(type_captures(arena, op));
    SW_TRY(sw_type_op(arena, op->op, operands, count, wanted, &op->typed));
    return check_atomic_adds(op);
}

static sw_status type_advance(sw_arena *arena, const sw_node *generator) {
    const sw_type *state = generator->state->type, *operands[] = {state, SW_INT64};
    SW_TRY(sw_type_bound_op(arena, generator->advance, operands, 2, state));
    return sw_check_conversion(generator->advance->typed.result, state, SW_MAY_NARROW,
                               "the state that a generator's advance returns");
}

static sw_status type_generator_input(sw_arena *arena, sw_node *node, const sw_type *wanted) {
    SW_TRY(type_advance(arena, node));
    SW_TRY(sw_type_bound_op(arena, node->op, &node->state->type, 1, wanted));
    node->type = node->op->typed.result;
    return SW_OK;
}

static sw_status type_generator_output(sw_arena *arena, const sw_node *node, const sw_type *given) {
    const sw_type *operands[] = {node->state->type, given};
    SW_TRY(type_advance(arena, node));
    SW_TRY(type_captures(arena, node->op));
    SW_TRY(sw_type_procedure(arena, node->op->op, operands, 2, &node->op->typed));
    return check_atomic_adds(node->op);
}

static sw_status type_indices(sw_arena *arena, const sw_node *take) {
    const sw_node *indices = take->parts[0];
    SW_TRY(sw_type_input(arena, take->parts[0], NULL));
    if (indices->type->category == SW_INTEGER) return SW_OK;
    return sw_fail(SW_ERROR_TYPE, "argument '%s': the indices of a take must be integers, got %s",
                   take->argument, SW_NAME_OF(indices->type));
}

static sw_status type_parts(sw_arena *arena, sw_node *node, const sw_type *wanted) {
    const sw_type **operands = sw_arena_take(arena, (size_t)node->part_count * sizeof(void *));
    if (!operands) return sw_fail_for_memory();
    for (int i = 0; i < node->part_count; i++) {
        SW_TRY(sw_type_input(arena, node->parts[i], NULL));
        operands[i] = node->parts[i]->type;
    }
    if (node->kind == SW_ITER_ZIP)
        return (node->type = zip_record(arena, node, own_type)) ? SW_OK : sw_last_status();
    SW_TRY(sw_type_bound_op(arena, node->op, operands, node->part_count, wanted));
    node->type = node->op->typed.result;
    return SW_OK;
}

sw_status sw_type_input(sw_arena *arena, sw_node *node, const sw_type *wanted) {
    if (node->kind == SW_ITER_GENERATE) return type_generator_input(arena, node, wanted);
    if (node->same_as) node->type = node->same_as->type;
    if (!node->parts) return SW_OK;
    if (node->kind != SW_ITER_TAKE) return type_parts(arena, node, wanted);
    SW_TRY(type_indices(arena, node));
    SW_TRY(sw_type_input(arena, node->source, wanted));
    node->type = node->source->type;
    return SW_OK;
}

static sw_status type_zip_output(sw_arena *arena, sw_node *zip, const char *what) {
    const sw_type *given = zip->type;
    if (!sw_is_record(given) || given->count != zip->part_count)
        return sw_fail(SW_ERROR_TYPE, "%s is a zip of %d, but gets %s", what, zip->part_count,
                       SW_NAME_OF(given));
    for (int i = 0; i < zip->part_count; i++) {
        const sw_type *field = given->fields[i].type;
        if (field->item && zip->parts[i]->kind != SW_ITER_DISCARD)
            return sw_fail(SW_ERROR_TYPE, "%s cannot take the subarray field '%s' as a part", what,
                           given->fields[i].name);
        for (int other = 0; zip->iter->names && other < zip->part_count; other++)
            if (other != i && strcmp(zip->iter->names[other], given->fields[i].name) == 0)
                return sw_fail(
                    SW_ERROR_TYPE,
                    "%s has the names of %s in another order; rearrange them with sw.map", what,
                    SW_NAME_OF(given));
        SW_TRY(sw_type_output(arena, zip->parts[i], field));
    }
    return SW_OK;
}

sw_status sw_type_output(sw_arena *arena, sw_node *node, const sw_type *given) {
    const char *what = sw_arena_print(arena, "argument '%s'", node->argument);
    if (node->iter->kind == SW_ITER_ARRAY)
        return sw_check_conversion(given, node->type, SW_MAY_NARROW, what);
    node->type = given->native;
    switch (node->kind) {
    case SW_ITER_ZIP: return type_zip_output(arena, node, what);
    case SW_ITER_TAKE:
        SW_TRY(type_indices(arena, node));
        return sw_type_output(arena, node->source, given);
    case SW_ITER_GENERATE: return type_generator_output(arena, node, given);
    case SW_ITER_MAP_OUTPUT:
        SW_TRY(sw_type_bound_op(arena, node->op, &given, 1, sw_stored_type(arena, node->parts[0])));
        return sw_type_output(arena, node->parts[0], node->op->typed.result);
    default: return SW_OK;
    }
}

const sw_type *sw_stored_type(sw_arena *arena, const sw_node *output) {
    switch (output->iter->kind) {
    case SW_ITER_ARRAY: return output->type;
    case SW_ITER_TAKE: return sw_stored_type(arena, output->source);
    case SW_ITER_ZIP: return zip_record(arena, output, sw_stored_type);
    default: return NULL;
    }
}

bool sw_is_void(const sw_node *output) {
    if (output->kind == SW_ITER_ARRAY || output->kind == SW_ITER_GENERATE) return false;
    if (output->source) return sw_is_void(output->source);
    for (int i = 0; i < output->part_count; i++)
        if (!sw_is_void(output->parts[i])) return false;
    return true;
}

/* Whether the node or any node under it is shared, so that another part of the input may need its
 * items. */
static bool has_shared(const sw_node *node) {
    bool has = node->is_shared;
    for (int i = 0; i < node->part_count && !has; i++) has = has_shared(node->parts[i]);
    return has;
}

void sw_mark_unused(sw_node *input, const sw_node *output) {
    if (sw_is_void(output))
        input->is_unused = true;
    else if (output->source)
        sw_mark_unused(input, output->source);
    else if (input->source)
        sw_mark_unused(input->source, output);
    else if (input->kind == SW_ITER_ZIP && output->kind == SW_ITER_ZIP)
        for (int i = 0; i < input->part_count; i++)
            if (!has_shared(input->parts[i])) sw_mark_unused(input->parts[i], output->parts[i]);
}
