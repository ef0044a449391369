#include "host/folding.h"
#include "model/typing.h"

sw_status sw_check_reduce_options(const sw_fold *fold) {
    if (!fold->exclusive && !fold->reverse) return SW_OK;
    return sw_fail(SW_ERROR_VALUE, "'exclusive' and 'reverse' are options of a scan");
}

void sw_drop_empty_init(sw_fold *fold) {
    sw_shape shape;
    if (!fold->init.kind || sw_shape_of(&fold->init, &shape) != SW_OK || shape.count) return;
    fold->init = (sw_iter){0};
    fold->exclusive = false;
}

sw_status sw_bind_folding(sw_binder *binder, sw_fold_request *request, sw_folding *folding) {
    static const int8_t zero = 0, one = 1;
    const sw_op *op = request->op;
    sw_fold *fold = &request->fold;
    if (fold->accumulator && fold->accumulator->item)
        return sw_fail(SW_ERROR_TYPE, "the accumulator must be a number or a record");
    SW_TRY(sw_bind_op(binder, op, &folding->op));
    if (sw_is_comparison(op->kind))
        return sw_fail(SW_ERROR_VALUE, "a fold's operator must be associative, which == is not");
    const char *needs_init = fold->exclusive ? "an exclusive scan" : request->needs_init;
    bool init_is_identity = needs_init && !fold->init.kind;
    if (init_is_identity && !sw_is_arithmetic(op->kind))
        return sw_fail(SW_ERROR_VALUE, "%s needs 'init', unless the operator is add or multiply",
                       needs_init);
    if (init_is_identity) fold->init = sw_value(op->kind == SW_ADD ? &zero : &one, SW_INT8);
    sw_shape shape;
    if (fold->init.kind) SW_TRY(sw_argument_shape("init", &fold->init, &shape));
    folding->options =
        (sw_fold_options){.has_init = fold->init.kind != SW_ITER_NONE,
                          .init_is_identity = init_is_identity,
                          .has_init_a_line = fold->init.kind && request->lines && shape.count != 1,
                          .exclusive = fold->exclusive,
                          .grouping = op->grouping};
    SW_BIND_OPTIONS(binder, SW_FOLD_OPTIONS, &folding->options);
    folding->asked_accumulator = sw_bind_type(binder, fold->accumulator);
    folding->init = NULL;
    if (!fold->init.kind) return SW_OK;
    return sw_bind_exactly(binder, "init", &fold->init, request->flips_lines ? SW_FLIPPED : 0,
                           folding->options.has_init_a_line ? request->lines : 1, &folding->init);
}

static const sw_type *choose_accumulator(sw_arena *arena, const sw_folding *folding) {
    const sw_op *op = folding->op->op;
    const sw_type *type = folding->asked_accumulator;
    if (type) return sw_is_logical(op->kind) ? sw_fold_type(type, *op, NULL) : type;
    bool has_init = folding->init && !folding->options.init_is_identity;
    const sw_type *stored = sw_stored_type(arena, folding->out);
    type = sw_fold_type(folding->x->type, *op, has_init ? folding->init->type : NULL);
    /* Wrapping early gives the bits that wrapping at the store would, and is faster. */
    if (type && stored && sw_is_arithmetic(op->kind) && type->category == SW_INTEGER &&
        stored->category == SW_INTEGER && stored->size < type->size)
        return stored;
    return type;
}

/* A record whose wide form would pass the limit of a type stays as it is. */
static void widen(sw_folding *folding, sw_op_kind kind, bool pairs_doubles) {
    if (folding->op->op->kind != kind || sw_is_sequential(folding->op->op)) return;
    const sw_type *wide = sw_wide_type(folding->accumulator, kind, pairs_doubles);
    if (wide) folding->running = wide->native;
}

void sw_widen_sums(sw_folding *folding, bool is_scan) { widen(folding, SW_ADD, is_scan); }

sw_status sw_type_folding(sw_arena *arena, sw_folding *folding) {
    SW_TRY(sw_type_input(arena, folding->x, NULL));
    if (folding->init) SW_TRY(sw_type_input(arena, folding->init, NULL));
    const sw_type *type = choose_accumulator(arena, folding);
    if (!type) return sw_last_status();
    type = folding->running = folding->accumulator = type->native;

    const sw_op *op = folding->op->op;
    sw_strictness strictness = sw_is_logical(op->kind) ? SW_ANY_NUMBER : SW_MAY_NARROW;
    /* Only the caller narrows the items, and does not by giving a record as init. */
    bool from_init = op->kind == SW_OP_SOURCE && !folding->asked_accumulator && !sw_is_leaf(type);
    const sw_type *operands[] = {type, sw_item_type(folding)};
    SW_TRY(sw_check_conversion(
        folding->x->type, operands[1], from_init ? SW_KEEP_VALUE : strictness,
        sw_arena_print(arena, "argument '%s', as the accumulator", folding->x->argument)));
    if (folding->init && !folding->options.init_is_identity)
        SW_TRY(sw_check_conversion(folding->init->type, type, strictness, "argument 'init'"));
    const sw_typed_op *typed = &folding->op->typed;
    SW_TRY(sw_type_bound_op(arena, folding->op, operands, 2, type));
    SW_TRY(sw_check_conversion(typed->result, type, SW_MAY_NARROW, "the operator's result"));
    SW_TRY(sw_type_output(arena, folding->out, type));
    folding->is_checked = op->kind == SW_OP_SOURCE && op->grouping < SW_ASSOCIATIVE;
    widen(folding, SW_MULTIPLY, false);

    /* Only a built-in is known to keep the fields apart. */
    if ((op->kind <= SW_LOGICAL_OR && op->kind != SW_OP_SOURCE) || sw_is_void(folding->out))
        sw_mark_unused(folding->x, folding->out);
    return SW_OK;
}

static bool is_wide(const sw_folding *folding) { return folding->running != folding->accumulator; }

/* A wide fold reads `narrow_<name>`, through a function or a tile that widens each item. */
static void emit_input(sw_emitter *e, const sw_folding *folding, const char *name,
                       const sw_node *node, const sw_type *as, bool tiled) {
    sw_emit_input(e, is_wide(folding) ? SW_TEXT(e, "narrow_%s", name) : name, node, as, tiled);
    if (is_wide(folding) && tiled)
        SW_EMIT(e,
                "struct %s_tile : narrow_%s_tile {\ntemplate <class Strip>\n"
                "SW_FUNCTION acc_t at(const int64_t *params, int64_t i, Strip &strip, int j) {\n"
                "    return widened(narrow_%s_tile::at(params, i, strip, j));\n}\n};\n",
                name, name, name);
    else if (is_wide(folding))
        SW_EMIT(e,
                "SW_FUNCTION acc_t %s_at(const int64_t *params, int64_t i) {\n"
                "    return widened(narrow_%s_at(params, i));\n}\n",
                name, name);
}

void sw_emit_items(sw_emitter *e, const sw_folding *folding, bool tiled) {
    emit_input(e, folding, "x", folding->x, sw_item_type(folding), tiled);
}

void sw_emit_results(sw_emitter *e, const sw_folding *folding, bool tiled) {
    sw_emit_output(e, is_wide(folding) ? "narrow_out" : "out", folding->out, folding->accumulator,
                   tiled);
    if (is_wide(folding) && tiled)
        SW_EMIT(e, "struct out_tile : narrow_out_tile {\ntemplate <class Strip>\n"
                   "SW_FUNCTION void put(const int64_t *params, Strip &strip, int j, const acc_t "
                   "&value) {\n"
                   "    narrow_out_tile::put(params, strip, j, narrowed(value));\n}\n};\n");
    else if (is_wide(folding))
        SW_EMIT(e,
                "SW_FUNCTION void out_put(const int64_t *params, int64_t i, SW_IN(acc_t) value) {\n"
                "    narrow_out_put(params, i, narrowed(value));\n}\n");
}

static void emit_combine(sw_emitter *e, const sw_folding *folding) {
    const sw_expression operands[] = {{"a", folding->accumulator}, {"b", sw_item_type(folding)}};
    const char *result = sw_applied(e, folding->op, operands);
    result = sw_converted(e, result, folding->op->typed.result, folding->accumulator);
    const char *item = sw_c_type(e, operands[1].type);
    SW_EMIT(e,
            "typedef %s item_t;\n"
            "SW_FUNCTION acc_t combine(const int64_t *params, SW_IN(acc_t) a, SW_IN(item_t) b) {\n"
            "    return %s;\n}\n",
            item, result);
}

typedef struct {
    SW_MEMBERS(SW_FOLD_CONSTANTS)
} fold_constants;

void sw_emit_no_folding(sw_emitter *e) {
    SW_EMIT_CONSTANTS(e, SW_FOLD_CONSTANTS, &(fold_constants){0});
}

void sw_emit_folding(sw_emitter *e, const sw_folding *folding, sw_recipe *recipe) {
    const sw_op *op = folding->op->op;
    sw_emit_type(e, "acc_t", folding->running);
    if (is_wide(folding)) {
        SW_EMIT(e, "typedef acc_t item_t;\n");
        sw_emit_wide_fold(e, op->kind, folding->accumulator, folding->running);
    } else {
        SW_EMIT(e, "typedef acc_t narrow_t;\n#define narrow_x_at x_at\n#define widened(x) (x)\n");
        emit_combine(e, folding);
    }
    if (folding->init) emit_input(e, folding, "init", folding->init, folding->accumulator, false);
    SW_EMIT(e, "SW_FUNCTION acc_t init_of(const int64_t *params, int64_t line) { return %s; }\n",
            folding->options.has_init_a_line ? "init_at(params, line)"
            : folding->init                  ? "init_at(params, 0)"
                                             : "sw_zero(acc_t)");

    const fold_constants constants = {.has_fold = true,
                                      .checks_fold = folding->is_checked,
                                      .checks_floats = sw_examines_items(folding),
                                      .may_take_logs = folding->is_checked &&
                                                       (!op->source || strstr(op->source, "log")),
                                      .gathers_apart = sw_gathers_apart(folding) && !e->for_gpu};
    SW_EMIT_CONSTANTS(e, SW_FOLD_CONSTANTS, &constants);
    recipe->rereads_items = constants.checks_floats;
    if (!folding->is_checked) return;
    *(op->grouping == SW_CHECKED_FOR_NAN ? &e->reports_nan_faults : &e->reports_faults) = true;
    sw_emit_fold_check(e, folding->running, op);
}

sw_status sw_check_repeatable(const sw_node *input) {
    if (input->is_unused) return SW_OK;
    if ((input->op && input->op->updates) || (input->advance && input->advance->updates))
        return sw_fail(SW_ERROR_TYPE,
                       "argument '%s' has an operator that updates an array, and its items would "
                       "be computed more than once. Store them with a transform first.",
                       input->argument);
    for (int i = 0; i < input->part_count; i++) SW_TRY(sw_check_repeatable(input->parts[i]));
    return input->source ? sw_check_repeatable(input->source) : SW_OK;
}
