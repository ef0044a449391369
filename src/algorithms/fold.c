#include "algorithms/fold.h"
#include "algorithms/tasks.h"
#include "model/associative.h"
#include "model/typing.h"

#include <inttypes.h>

static sw_status check_count(const char *argument, const sw_shape *shape, int64_t expected) {
    if (shape->count == expected) return SW_OK;
    return sw_fail(SW_ERROR_VALUE, "argument '%s': expected %" PRId64 " item%s, got %" PRId64,
                   argument, expected, expected == 1 ? "" : "s", shape->count);
}

/* Only sums and products have a result that comes before all items. */
static sw_status use_identity(sw_fold_call *fold, sw_op_kind kind) {
    static const int8_t zero = 0, one = 1;
    if (!sw_is_arithmetic(kind))
        return sw_fail(SW_ERROR_VALUE,
                       "%s needs 'init', because only add and multiply have an identity",
                       fold->options.exclusive ? "an exclusive scan" : "a fold of no items");
    fold->options.init = sw_value(kind == SW_ADD ? &zero : &one, SW_INT8);
    fold->init_is_identity = true;
    return SW_OK;
}

sw_status sw_bind_fold(sw_fold_call *fold, const sw_fold_kind *kind, const sw_iter *x,
                       const sw_iter *out, const sw_op *op, const sw_fold *options) {
    sw_binder *binder = &fold->call.binder;
    sw_fold *own = &fold->options;
    *own = options ? *options : (sw_fold){0};
    fold->init = NULL;
    fold->init_is_identity = false;
    if (!kind->is_scan && (own->exclusive || own->reverse))
        return sw_fail(SW_ERROR_VALUE, "'exclusive' and 'reverse' are options of a scan");
    if (own->accumulator && own->accumulator->item)
        return sw_fail(SW_ERROR_TYPE, "the accumulator must be a number or a record");

    sw_shape shape;
    unsigned use = SW_IN_ORDER | (own->reverse ? SW_FLIPPED : 0);
    SW_TRY(sw_argument_shape("x", x, &shape));
    SW_TRY(sw_bind(binder, "x", x, &shape, use, &fold->x));
    int64_t count = fold->call.count = shape.count;
    SW_TRY(sw_argument_shape("out", out, &shape));
    SW_TRY(check_count("out", &shape, kind->is_scan ? count : 1));
    SW_TRY(sw_bind(binder, "out", out, &shape, SW_WRITTEN | (kind->is_scan ? use : SW_AT_END),
                   &fold->out));
    SW_TRY(sw_bind_op(binder, op, &fold->op));

    if (!own->init.kind && (kind->is_scan ? own->exclusive : count == 0))
        SW_TRY(use_identity(fold, op->kind));
    if (own->init.kind) {
        SW_TRY(sw_argument_shape("init", &own->init, &shape));
        SW_TRY(check_count("init", &shape, 1));
        SW_TRY(sw_bind(binder, "init", &own->init, &shape, 0, &fold->init));
    }
    sw_buffer_word(&binder->key, (uintptr_t)own->accumulator << 8 | own->exclusive << 2 |
                                     (fold->init != NULL) << 1 | fold->init_is_identity);
    return SW_OK;
}

static const sw_type *choose_accumulator(const sw_fold_call *fold) {
    if (fold->options.accumulator) return fold->options.accumulator;
    const sw_op *op = fold->op->op;
    bool has_init = fold->init && !fold->init_is_identity;
    const sw_type *type = sw_fold_type(fold->x->type, *op, has_init ? fold->init->type : NULL);
    /* Wrapping early gives the bits that wrapping at the store would, and is faster. */
    const sw_type *stored = sw_stored_type(fold->out);
    if (type && stored && sw_is_arithmetic(op->kind) && type->category == SW_INTEGER &&
        stored->category == SW_INTEGER)
        return stored;
    return type;
}

static sw_status check_types(sw_fold_call *fold, const sw_type **accumulator) {
    sw_arena *arena = &fold->call.binder.arena;
    SW_TRY(sw_type_input(arena, fold->x, NULL));
    if (fold->init) SW_TRY(sw_type_input(arena, fold->init, NULL));
    const sw_type *type = choose_accumulator(fold);
    if (!type) return sw_last_status();
    type = *accumulator = type->native;

    const sw_op *op = fold->op->op;
    sw_strictness strictness = sw_is_logical(op->kind) ? SW_ANY_NUMBER : SW_MAY_NARROW;
    if (sw_is_logical(op->kind) && !(type = sw_fold_type(type, *op, NULL))) return sw_last_status();
    *accumulator = type;
    SW_TRY(sw_check_conversion(fold->x->type, type, strictness, "argument 'x', as the accumulator"));
    if (fold->init && !fold->init_is_identity)
        SW_TRY(sw_check_conversion(fold->init->type, type, strictness, "argument 'init'"));
    sw_typed_op *typed = &fold->op->typed;
    SW_TRY(sw_type_op(arena, op, (const sw_type *[]){type, type}, 2, type, typed));
    SW_TRY(sw_check_conversion(typed->result, type, SW_MAY_NARROW, "the operator's result"));
    if (op->kind == SW_OP_SOURCE) SW_TRY(sw_check_associative(&typed->signature));
    return sw_type_output(arena, fold->out, type);
}

static void emit_combine(sw_emitter *e, const sw_bound_op *op, const sw_type *accumulator) {
    const sw_expression operands[] = {{"a", accumulator}, {"b", accumulator}};
    const char *result = sw_converted(e, sw_applied(e, op, operands), op->typed.result, accumulator);
    const char *type = sw_c_type(e, accumulator);
    SW_EMIT(e,
            "typedef %s acc_t;\n"
            "SW_FUNCTION acc_t combine(const int64_t *w, SW_IN(acc_t) a, SW_IN(acc_t) b) {\n    return %s;\n}\n",
            type, result);
}

sw_status sw_compose_fold(sw_fold_call *fold, const sw_fold_kind *kind, sw_emitter *e,
                          sw_recipe *recipe) {
    const sw_type *accumulator = NULL;
    SW_TRY(check_types(fold, &accumulator));
    bool tiled = sw_shape_tiles(&fold->call, e, &kind->style, accumulator, recipe);
    if (!tiled)
        sw_shape_tasks(&fold->call, e, accumulator, fold->op->op->kind != SW_OP_SOURCE, recipe);
    recipe->family = tiled ? kind->tiles : kind->tasks;
    sw_emit_define(e, "SW_HAS_INIT", fold->init != NULL);
    sw_emit_define(e, "SW_EXCLUSIVE", fold->options.exclusive);
    emit_combine(e, fold->op, accumulator);
    sw_emit_input(e, "x", fold->x, accumulator, tiled);
    sw_emit_output(e, "out", fold->out, accumulator, tiled && kind->is_scan);
    if (fold->init)
        sw_emit_input(e, "init", fold->init, accumulator, false);
    else
        SW_EMIT(e, "#define init_at(w, i) sw_zero(acc_t)\n");
    return SW_OK;
}
