/* Emits operators that are given as C source, and the call of an operator of any kind. */
#include "emit/emitter.h"

/* Whether the operator's source declares this name at file scope, or binds it as a type. */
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

/* Emits the operator's source with a prefix on each of its own names, since C has no namespaces,
 * and undefines its macros afterwards. Line numbers are kept, for the compiler's messages. */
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

static void emit_atomic_add(sw_emitter *e, const sw_node *array, const char *view) {
    const char *address = sw_address(e, array), *type = sw_c_type(e, array->type);
    SW_EMIT(e,
            "SW_FUNCTION %s %s_atomic_add(%s view, int64_t i, %s value) {\n"
            "    const int64_t *params = view.params;\n"
            "    return sw_within((sw_bounds)params[0], i, view.count) ? sw_add_%s(%s, value) : "
            "0;\n}\n",
            type, e->for_gpu ? "sw" : view, view, type, type, address);
}

static void emit_set(sw_emitter *e, const sw_node *array, const char *view) {
    const char *address = sw_address(e, array), *type = sw_c_type(e, array->type);
    const char *store = sw_storer(e, array->type, array->alignment, !array->type->has_gaps);
    SW_EMIT(e,
            "SW_FUNCTION void %s_set(%s view, int64_t i, SW_IN(%s) value) {\n"
            "    const int64_t *params = view.params;\n"
            "    if (sw_within((sw_bounds)params[0], i, view.count)) %s(%s, value);\n}\n",
            e->for_gpu ? "sw" : view, view, type, store, address);
}

/* Whether a capture's view has one of the functions sw_at, sw_set and sw_atomic_add. */
typedef bool view_test(const sw_node *capture);

static bool has_at(const sw_node *capture) { return !sw_is_one_value(capture->iter); }
static bool has_set(const sw_node *capture) { return capture->use & SW_MODIFIED; }
static bool has_add(const sw_node *capture) { return has_set(capture) && sw_is_addable(capture); }

/* Declares the view through which an operator uses a captured sequence, with its accessors, and
 * returns the view's type name. */
static const char *view_type(sw_emitter *e, const sw_bound_op *op, int capture) {
    const sw_node *node = op->captures[capture];
    const char *name;
    if (!sw_declare(e, "view", node, NULL, 0, &name)) return name;
    const char *read = sw_checked_reader(e, node, op->count_param + capture);
    SW_EMIT(e,
            "typedef struct {\n    const int64_t *params;\n    int64_t count;\n} %s;\n"
            "SW_FUNCTION %s %s_at(%s view, int64_t i) { return %s(view.params, i); }\n",
            name, sw_c_type(e, node->type), e->for_gpu ? "sw" : name, name, read);
    if (has_set(node)) {
        sw_emit_file(e, "device/atomics.h");
        emit_set(e, node, name);
    }
    if (has_add(node)) emit_atomic_add(e, node, name);
    return name;
}

/* Defines sw_<function> as a _Generic macro over the operator's view types. Only C needs it, since
 * C++ overloads the function. */
static void emit_view_selection(sw_emitter *e, const sw_bound_op *op, const char *function,
                                view_test *has_it) {
    const char *cases = "";
    for (int i = 0; i < op->op->capture_count; i++) {
        if (!has_it(op->captures[i])) continue;
        const char *view = view_type(e, op, i);
        cases = SW_TEXT(e, "%s, %s: %s_%s", cases, view, view, function);
    }
    if (*cases && !e->for_gpu)
        SW_EMIT(e, "#undef sw_%s\n#define sw_%s(view, ...) _Generic((view)%s)(view, __VA_ARGS__)\n",
                function, function, cases);
}

/* Emits an operator's source on its first use, after the files and types that it needs. Returns its
 * function's name. */
static const char *source_function(sw_emitter *e, const sw_bound_op *op) {
    const sw_typed_op *typed = &op->typed;
    const char *prefix;
    if (sw_declare(e, "op", op, NULL, 0, &prefix)) {
        if (strstr(op->op->source, "float16")) sw_emit_file(e, "device/scalar/halves.h");
        if (strstr(op->op->source, "sw_string_")) sw_emit_file(e, "device/scalar/strings.h");
        if (strstr(op->op->source, "_time") || strstr(op->op->source, "SW_NAT"))
            sw_emit_file(e, "device/scalar/times.h");
        sw_emit_file(e, "device/scalar/math.h");
        sw_emit_file(e, "device/stops.h");
        for (int i = 0; i < typed->binding_count; i++) {
            const sw_binding *binding = &typed->bindings[i];
            const char *type =
                binding->type ? sw_c_type(e, binding->type) : view_type(e, op, binding->capture);
            SW_EMIT(e, "typedef %s %s_%s;\n", type, prefix, binding->name);
        }
        emit_view_selection(e, op, "at", has_at);
        emit_view_selection(e, op, "set", has_set);
        emit_view_selection(e, op, "atomic_add", has_add);
        emit_source(e, typed, prefix);
    }
    return SW_TEXT(e, "%s_%.*s", prefix, typed->signature.name->length,
                   typed->signature.name->text);
}

static const char *argument(sw_emitter *e, const sw_bound_op *op, const sw_expression *operands,
                            int index) {
    const sw_type *parameter = op->typed.parameters[index];
    if (index < op->typed.operand_count)
        return sw_converted(e, operands[index].text, operands[index].type, parameter);
    index -= op->typed.operand_count;
    const sw_node *capture = op->captures[index];
    if (parameter) return sw_converted(e, sw_item(e, capture), capture->type, parameter);
    return SW_TEXT(e, "sw_make(%s, params, params[%d])", view_type(e, op, index),
                   op->count_param + index);
}

static const char *function_of(sw_emitter *e, const sw_bound_op *op) {
    sw_op_kind kind = op->op->kind;
    if (kind == SW_OP_SOURCE) return source_function(e, op);
    if (sw_gives_words(kind))
        return sw_words_function(e, op->typed.parameters[0], kind == SW_DESCENDING_WORDS,
                                 op->op->source);
    if (kind == SW_SAME_KEY) return sw_same_key_function(e, op->typed.parameters[0]);
    if (kind == SW_TIE_NANS) return sw_tie_nans_function(e, op->typed.parameters[0]);
    if (!sw_is_comparison(kind)) return sw_builtin_function(e, kind, op->typed.result);
    return SW_TEXT(e, "%s%s", kind == SW_EQUAL ? "" : "!",
                   sw_comparison_function(e, op->typed.parameters[0], op->typed.parameters[1]));
}

const char *sw_applied(sw_emitter *e, const sw_bound_op *op, const sw_expression *operands) {
    const sw_typed_op *typed = &op->typed;
    if (sw_is_cast(op->op->kind)) return sw_cast(e, operands->text, operands->type, typed->result);
    if (op->op->ltoir) return sw_linked_call(e, op, operands);
    const char *call = function_of(e, op);
    for (int i = 0; i < typed->operand_count + op->op->capture_count; i++)
        call = SW_TEXT(e, "%s%s%s", call, i ? ", " : "(", argument(e, op, operands, i));
    e->reports_faults |= typed->signature.takes_bounds;
    return SW_TEXT(e, "%s%s)", call, typed->signature.takes_bounds ? ", (sw_bounds)params[0]" : "");
}
