/* Validates operators, and finds their parameter and result types. */
#include "model/operator.h"
#include "model/casting.h"
#include "model/ltoir.h"
#include "model/words.h"

sw_op sw_builtin(sw_op_kind kind) { return (sw_op){.kind = kind}; }

sw_op sw_c_op(const char *source) { return (sw_op){.kind = SW_OP_SOURCE, .source = source}; }

sw_op sw_ltoir_op(const sw_ltoir *ltoir) { return (sw_op){.kind = SW_OP_SOURCE, .ltoir = ltoir}; }

sw_op sw_associative(sw_op op) {
    op.grouping = SW_ASSOCIATIVE;
    return op;
}

sw_op sw_sequential(sw_op op) {
    op.grouping = SW_SEQUENTIAL;
    return op;
}

sw_status sw_check_op(const sw_op *op) {
    if (!op || (unsigned)op->kind > SW_CAST_UNDER(SW_CAST_UNSAFE) ||
        (unsigned)op->grouping > SW_SEQUENTIAL ||
        (op->kind == SW_OP_SOURCE ? !op->source == !op->ltoir : op->ltoir != NULL))
        return sw_fail(
            SW_ERROR_VALUE,
            "argument 'op': expected an operator from sw_builtin, sw_c_op or sw_ltoir_op");
    if (op->capture_count < 0 || (op->capture_count && (!op->captures || op->kind != SW_OP_SOURCE)))
        return sw_fail(SW_ERROR_VALUE, "captures need an array of them and an operator in C");
    for (int i = 0; i < op->capture_count; i++)
        if (sw_is_one_value(&op->captures[i]) && !op->captures[i].type)
            return sw_fail(SW_ERROR_TYPE, "the type of capture %d is NULL", i);
    for (int i = 0; i < op->type_count; i++)
        if (!op->types || !op->types[i].name || !op->types[i].type || op->types[i].type->item)
            return sw_fail(SW_ERROR_TYPE, "named type %d must be a named number or record", i);
    return op->ltoir ? sw_check_ltoir(op) : SW_OK;
}

/* The type that a built-in returns for one leaf type. NULL if it does not apply to that type. */
static const sw_type *builtin_result(const sw_type *number, const sw_type *unused,
                                     const void *context) {
    (void)unused;
    sw_op_kind kind = *(const sw_op_kind *)context;
    bool picks = kind == SW_MINIMUM || kind == SW_MAXIMUM || kind >= SW_FIRST_MINIMUM;
    if (number->category > SW_COMPLEX && !picks &&
        (kind != SW_ADD || number->kind != SW_KIND_TIMEDELTA)) {
        sw_fail(SW_ERROR_TYPE, "of the built-in operators, %s takes only %sminimum and maximum",
                SW_NAME_OF(number), number->kind == SW_KIND_TIMEDELTA ? "add, " : "");
        return NULL;
    }
    if (kind >= SW_BITWISE_AND && kind <= SW_BITWISE_XOR && number->category > SW_INTEGER) {
        sw_fail(SW_ERROR_TYPE, "bitwise operators take integers and bool, got %s",
                SW_NAME_OF(number));
        return NULL;
    }
    return sw_is_logical(kind) ? SW_BOOL : number;
}

static sw_status type_builtin(const sw_type *const *operands, const sw_type *wanted,
                              sw_typed_op *typed) {
    sw_op_kind kind = typed->op->kind;
    if (sw_is_cast(kind) && typed->operand_count == 1) {
        typed->parameters[0] = operands[0];
        typed->result = wanted ? wanted : operands[0];
        return sw_check_cast(operands[0], typed->result, (sw_casting)(kind - SW_CAST_UNDER(0)));
    }
    if (sw_gives_words(kind) && typed->operand_count == 1) {
        typed->parameters[0] = operands[0];
        return (typed->result = sw_words_type(operands[0])) ? SW_OK : sw_last_status();
    }
    if (kind == SW_SAME_KEY || kind == SW_TIE_NANS) {
        for (int i = 0; i < typed->operand_count; i++) typed->parameters[i] = operands[0]->native;
        typed->result = kind == SW_SAME_KEY ? SW_BOOL : operands[0];
        return SW_OK;
    }
    if (typed->operand_count != 2)
        return sw_fail(SW_ERROR_TYPE, "a built-in operator takes 2 operands, got %d",
                       typed->operand_count);
    if (sw_is_comparison(kind)) {
        typed->parameters[0] = operands[0], typed->parameters[1] = operands[1];
        typed->result = SW_BOOL;
        return sw_check_comparable(operands[0], operands[1]);
    }
    const sw_type *common = sw_promote(operands[0], operands[1]);
    if (!common) return sw_last_status();
    /* Arithmetic is done in the output's type if that is wider, so that it does not wrap first. */
    if (wanted && sw_is_arithmetic(kind) &&
        sw_check_conversion(common, wanted, SW_KEEP_VALUE, "") == SW_OK)
        common = sw_promote(wanted, common);
    if (!common || !(typed->result = sw_merge_leaves(common, common, builtin_result, &kind)))
        return sw_last_status();
    typed->parameters[0] = typed->parameters[1] = typed->result;
    return SW_OK;
}

static sw_binding *find_binding(const sw_typed_op *typed, const char *name) {
    for (int i = 0; i < typed->binding_count; i++)
        if (strcmp(typed->bindings[i].name, name) == 0) return &typed->bindings[i];
    return NULL;
}

/* The type that `name` stands for. A new name is bound to `otherwise`, if that is given. */
static const sw_type *type_named(sw_typed_op *typed, const char *name, const sw_type *otherwise) {
    const sw_type *number = sw_number_named(name);
    if (number) return number;
    const sw_binding *known = find_binding(typed, name);
    if (known) return known->type;
    if (otherwise) typed->bindings[typed->binding_count++] = (sw_binding){name, otherwise, -1};
    return otherwise;
}

static sw_status type_parameter(sw_arena *arena, sw_typed_op *typed, int index,
                                const sw_type *const *operands) {
    const char *name = typed->signature.parameters[index];
    int capture = index - typed->operand_count;
    const sw_iter *captured = capture < 0 ? NULL : &typed->op->captures[capture];
    const char *what = sw_arena_print(arena, "parameter %d of the operator", index + 1);
    if (captured && !sw_is_one_value(captured)) {
        if (sw_number_named(name) || find_binding(typed, name))
            return sw_fail(SW_ERROR_TYPE,
                           "%s gets an array, so its type needs a name of its own, not %s", what,
                           name);
        typed->bindings[typed->binding_count++] = (sw_binding){name, NULL, capture};
        return SW_OK;
    }
    const sw_type *given = captured ? captured->type : operands[index];
    if (!(typed->parameters[index] = type_named(typed, name, given)))
        return sw_fail(SW_ERROR_TYPE, "%s gets a value, but %s is an array's type", what, name);
    return sw_check_conversion(given, typed->parameters[index], SW_KEEP_VALUE, what);
}

static sw_status type_source(sw_arena *arena, const sw_type *const *operands, const sw_type *wanted,
                             sw_typed_op *typed) {
    const sw_op *op = typed->op;
    sw_signature *signature = &typed->signature;
    SW_TRY(sw_parse_signature(arena, op->source, signature));
    if (signature->parameter_count != typed->operand_count + op->capture_count)
        return sw_fail(
            SW_ERROR_TYPE,
            "the operator '%.*s' has %d parameters, but gets %d operands and %d captures",
            signature->name->length, signature->name->text, signature->parameter_count,
            typed->operand_count, op->capture_count);
    bool updates = false;
    for (int i = 0; i < op->capture_count; i++)
        updates |= (op->captures[i].flags & SW_UPDATED) != 0;
    for (const sw_token *token = signature->tokens; token->kind && !updates; token++)
        if (sw_token_among(token, " sw_atomic_add sw_set "))
            return sw_fail(SW_ERROR_TYPE,
                           "the operator calls %.*s, but no capture is marked "
                           "as updated (SW_UPDATED in C, updates= in Python)",
                           token->length, token->text);
    size_t most = (size_t)op->type_count + (size_t)signature->parameter_count + 1;
    if (!(typed->bindings = sw_arena_take(arena, most * sizeof(sw_binding))))
        return sw_fail_for_memory();
    for (int i = 0; i < op->type_count; i++)
        type_named(typed, op->types[i].name, op->types[i].type);
    for (int i = 0; i < signature->parameter_count; i++)
        SW_TRY(type_parameter(arena, typed, i, operands));
    if (signature->result && !(typed->result = type_named(typed, signature->result, wanted)))
        return sw_fail(SW_ERROR_TYPE,
                       "the operator returns %s, which is not the type of an operand. List it in "
                       "the operator's types, or give the output's type.",
                       signature->result);
    return SW_OK;
}

static sw_status type_any(sw_arena *arena, const sw_op *op, const sw_type *const *operands,
                          int count, const sw_type *wanted, sw_typed_op *typed) {
    *typed = (sw_typed_op){.op = op, .operand_count = count};
    typed->parameters = sw_arena_take(arena, (size_t)(count + op->capture_count) * sizeof(void *));
    if (!typed->parameters) return sw_fail_for_memory();
    if (op->ltoir) return sw_type_ltoir(arena, operands, typed);
    return op->kind == SW_OP_SOURCE ? type_source(arena, operands, wanted, typed)
                                    : type_builtin(operands, wanted, typed);
}

sw_status sw_type_op(sw_arena *arena, const sw_op *op, const sw_type *const *operands, int count,
                     const sw_type *wanted, sw_typed_op *typed) {
    SW_TRY(type_any(arena, op, operands, count, wanted, typed));
    if (typed->result) return SW_OK;
    return sw_fail(SW_ERROR_COMPILE, "the operator must return its result by value. Only a "
                                     "generator's write may be void, or in Python return None.");
}

sw_status sw_type_procedure(sw_arena *arena, const sw_op *op, const sw_type *const *operands,
                            int count, sw_typed_op *typed) {
    if (op->kind == SW_OP_SOURCE) return type_any(arena, op, operands, count, NULL, typed);
    return sw_fail(SW_ERROR_TYPE, "expected a function, since a built-in operator has no effects");
}

static const sw_type *result_of(const sw_op *op, const sw_type *const *operands, int count,
                                const sw_type *wanted) {
    if (sw_check_op(op) != SW_OK) return NULL;
    for (int i = 0; i < count; i++)
        if (!operands[i]) return NULL;
    sw_arena arena = {0};
    sw_typed_op typed;
    sw_status status = sw_type_op(&arena, op, operands, count, wanted, &typed);
    sw_arena_free(&arena);
    return status == SW_OK ? typed.result : NULL;
}

const sw_type *sw_result_type(sw_op op, const sw_type *const *operands, int count) {
    const sw_type *result = result_of(&op, operands, count, NULL);
    return result ? sw_unswapped(result) : NULL;
}

static const sw_type *widen_integer(const sw_type *number, const sw_type *unused,
                                    const void *context) {
    (void)unused, (void)context;
    if (number->category > SW_INTEGER || number->size == 8) return number;
    return number->is_unsigned ? SW_UINT64 : SW_INT64;
}

const sw_type *sw_fold_type(const sw_type *item, sw_op op, const sw_type *init) {
    if (!item) return NULL;
    if (op.kind == SW_OP_SOURCE && init && op.grouping == SW_SEQUENTIAL) return sw_unswapped(init);
    if (op.kind == SW_OP_SOURCE && init && !sw_is_leaf(init))
        return sw_is_tuple(init) && sw_is_record(item) ? item : init;
    if (op.kind == SW_OP_SOURCE && !sw_is_leaf(item)) return item;
    if (init &&
        sw_check_conversion(sw_is_tuple(item) ? item : init, sw_is_tuple(item) ? init : item,
                            SW_ANY_NUMBER, "argument 'init'") != SW_OK)
        return NULL;
    const sw_type *start = sw_promote(item, init ? init : item);
    if (start && init && item->category == SW_INTEGER && init->category == SW_INTEGER &&
        start->category != SW_INTEGER) {
        sw_fail(SW_ERROR_TYPE,
                "argument 'init': no integer holds both %s and the items' %s. Give the "
                "accumulator's type.",
                SW_NAME_OF(init), SW_NAME_OF(item));
        return NULL;
    }
    const sw_type *result = result_of(&op, (const sw_type *[]){start, start}, 2, start);
    if (!result) return NULL;
    if (sw_is_arithmetic(op.kind)) return sw_merge_leaves(result, result, widen_integer, NULL);
    if (op.kind != SW_OP_SOURCE) return result;
    if (sw_check_conversion(result, start, SW_ANY_NUMBER, "the operator's result") != SW_OK)
        return NULL;
    const sw_type *both = sw_promote(start, result);
    /* Integers widen to a float only if the operator says so, and then to that float. */
    return start->category == SW_INTEGER && both->category > SW_INTEGER ? result : both;
}
