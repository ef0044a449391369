/* Operators given as C source, and calls of any operator. */
#include "emit/emitter.h"

static bool is_own_name(const sw_typed_op *typed, const sw_token *token) {
    for (int i = 0; i < typed->binding_count; i++)
        if (sw_token_is(token, typed->bindings[i].name)) return true;
    for (int i = 0; i < typed->signature.global_count; i++) {
        const sw_token *global = typed->signature.globals[i];
        if (global->length == token->length &&
            strncmp(global->text, token->text, (size_t)token->length) == 0)
            return true;
    }
    return false;
}

/* C has no namespaces, so the source's own names get a prefix. Lines keep their numbers. */
static void emit_source(sw_emitter *e, const sw_typed_op *typed, const char *prefix) {
    const sw_token *first = typed->signature.tokens;
    const char *written = typed->op->source;
    SW_EMIT(e, "#line 1 \"operator\"\n");
    for (const sw_token *token = first; token->kind; token++) {
        bool is_member = token > first && sw_token_among(token - 1, " . -> ");
        if (token->kind != SW_TOKEN_NAME || is_member || !is_own_name(typed, token)) continue;
        SW_EMIT(e, "%.*s%s_", (int)(token->text - written), written, prefix);
        written = token->text;
    }
    SW_EMIT(e, "%s\n\n#line 1 \"swath\"\n", written);
    for (const sw_token *token = first; token->kind; token++)
        if (sw_token_is(token, "#") && sw_token_is(token + 1, "define") && token[2].kind)
            SW_EMIT(e, "#undef %.*s\n", token[2].length, token[2].text);
}

/* The type through which an operator reads a captured array, and sw_at for that type. */
static const char *view_type(sw_emitter *e, const sw_node *array) {
    const char *name;
    if (!sw_declare(e, "view", array, NULL, 0, &name)) return name;
    const char *item = sw_item(e, array), *type = sw_c_type(e, array->type);
    e->checks_indices = true;
    SW_EMIT(e,
            "typedef struct {\n    const int64_t *w;\n    int64_t count;\n} %s;\n"
            "SW_FUNCTION %s %s_at(%s view, int64_t i) {\n"
            "    const int64_t *w = view.w;\n"
            "    if (sw_within((sw_bounds)w[0], i, view.count)) return %s;\n"
            "    return sw_zero(%s);\n}\n",
            name, type, e->for_gpu ? "sw" : name, name, item, type);
    return name;
}

/* C++ picks the sw_at of an array's type by overloading; C needs to be told. */
static void emit_view_selection(sw_emitter *e, const sw_bound_op *op) {
    const char *cases = "";
    for (int i = 0; i < op->op->capture_count; i++) {
        if (op->typed.parameters[op->typed.operand_count + i]) continue;
        const char *view = view_type(e, op->captures[i]);
        cases = SW_TEXT(e, "%s, %s: %s_at", cases, view, view);
    }
    if (*cases && !e->for_gpu)
        SW_EMIT(e, "#undef sw_at\n#define sw_at(array, i) _Generic((array)%s)(array, i)\n", cases);
}

static const char *source_function(sw_emitter *e, const sw_bound_op *op) {
    const sw_typed_op *typed = &op->typed;
    const char *prefix;
    if (sw_declare(e, "op", op, NULL, 0, &prefix)) {
        if (strstr(op->op->source, "float16")) sw_emit_file(e, "common/halves.h");
        sw_emit_file(e, "common/math.h");
        for (int i = 0; i < typed->binding_count; i++) {
            const sw_binding *binding = &typed->bindings[i];
            const char *type = binding->type ? sw_c_type(e, binding->type)
                                             : view_type(e, op->captures[binding->capture]);
            SW_EMIT(e, "typedef %s %s_%s;\n", type, prefix, binding->name);
        }
        emit_view_selection(e, op);
        emit_source(e, typed, prefix);
    }
    return SW_TEXT(e, "%s_%.*s", prefix, typed->signature.name->length, typed->signature.name->text);
}

static const char *argument(sw_emitter *e, const sw_bound_op *op, const sw_expression *operands,
                            int index) {
    const sw_type *parameter = op->typed.parameters[index];
    if (index < op->typed.operand_count)
        return sw_converted(e, operands[index].text, operands[index].type, parameter);
    const sw_node *capture = op->captures[index - op->typed.operand_count];
    if (parameter) return sw_converted(e, sw_item(e, capture), capture->type, parameter);
    return SW_TEXT(e, "sw_make(%s, w, w[%d])", view_type(e, capture), capture->word + SW_COUNT_WORD);
}

const char *sw_applied(sw_emitter *e, const sw_bound_op *op, const sw_expression *operands) {
    const sw_typed_op *typed = &op->typed;
    const char *call = op->op->kind == SW_OP_SOURCE
                           ? source_function(e, op)
                           : sw_builtin_function(e, op->op->kind, typed->result);
    for (int i = 0; i < typed->operand_count + op->op->capture_count; i++)
        call = SW_TEXT(e, "%s%s%s", call, i ? ", " : "(", argument(e, op, operands, i));
    e->checks_indices |= typed->signature.takes_bounds;
    return SW_TEXT(e, "%s%s)", call, typed->signature.takes_bounds ? ", (sw_bounds)w[0]" : "");
}
