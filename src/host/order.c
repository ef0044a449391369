#include "host/order.h"
#include "model/relation.h"
#include "model/typing.h"

sw_status sw_bind_order(sw_binder *binder, const sw_order *order, sw_bound_order *bound) {
    const sw_order given = order ? *order : (sw_order){0};
    *bound = (sw_bound_order){.options = {.has_key = given.key != NULL,
                                          .has_less = given.less != NULL,
                                          .descending = given.descending},
                              .directions = sw_bind_text(binder, given.directions)};
    SW_BIND_OPTIONS(binder, SW_ORDER_OPTIONS, &bound->options);
    if (given.directions && given.less)
        return sw_fail(SW_ERROR_VALUE, "a direction for each field does not go with 'less', which "
                                       "compares whole keys. Write the directions into it.");
    if (given.less && given.less->kind != SW_OP_SOURCE)
        return sw_fail(SW_ERROR_TYPE, "argument 'less': no built-in operator is an order");
    if (given.key) SW_TRY(sw_bind_op(binder, given.key, &bound->key));
    return given.less ? sw_bind_op(binder, given.less, &bound->less) : SW_OK;
}

sw_status sw_check_directions(const char *directions, const sw_type *key) {
    if (!directions) return SW_OK;
    size_t count = strlen(directions);
    if (strspn(directions, "+-") < count)
        return sw_fail(SW_ERROR_VALUE, "argument 'directions': expected only '+' and '-'");
    if (sw_is_record(key) && (size_t)key->count == count) return SW_OK;
    return sw_fail(SW_ERROR_VALUE,
                   "'descending' has %zu directions, but the key is %s. Give one for each field.",
                   count, SW_NAME_OF(key));
}

static sw_status about(const char *argument, sw_status status) {
    if (status == SW_OK) return SW_OK;
    return sw_fail(status, "argument '%s': %s", argument, sw_last_error());
}

sw_status sw_type_order_key(sw_arena *arena, sw_bound_order *order, const sw_type *item) {
    order->item_type = order->key_type = item;
    if (!order->key) return SW_OK;
    SW_TRY(about("key", sw_type_bound_op(arena, order->key, &item, 1, NULL)));
    order->key_type = order->key->typed.result;
    return SW_OK;
}

sw_status sw_type_order_less(sw_arena *arena, const sw_bound_order *order) {
    if (!order->less) return sw_check_directions(order->directions, order->key_type);
    const sw_type *keys[] = {order->key_type, order->key_type};
    SW_TRY(about("less", sw_type_bound_op(arena, order->less, keys, 2, SW_BOOL)));
    return sw_check_relation("less", &order->less->typed);
}

sw_status sw_type_order(sw_arena *arena, sw_bound_order *order, const sw_type *item) {
    SW_TRY(sw_type_order_key(arena, order, item));
    return sw_type_order_less(arena, order);
}

static const char *comparison(sw_emitter *e, const sw_bound_order *order) {
    const sw_type *key = order->key_type;
    if (!order->less)
        return SW_TEXT(e, "%s(a, b)",
                       sw_order_function(e, key, order->options.descending, order->directions));
    const sw_expression keys[] = {{order->options.descending ? "b" : "a", key},
                                  {order->options.descending ? "a" : "b", key}};
    return SW_TEXT(e, "%s != 0", sw_applied(e, order->less, keys));
}

void sw_emit_order(sw_emitter *e, const sw_bound_order *order) {
    sw_expression key = {"item", order->item_type};
    if (order->key) {
        const sw_type *result = order->key->typed.result;
        key = (sw_expression){sw_as_stored(e, sw_applied(e, order->key, &key), result), result};
    }
    const char *read = sw_converted(e, key.text, key.type, order->key_type);
    const char *less = comparison(e, order);
    const char *item_type = sw_c_type(e, order->item_type);
    const char *key_type = sw_c_type(e, order->key_type);
    SW_EMIT(e,
            "typedef %s order_item_t;\n"
            "typedef %s order_key_t;\n"
            "SW_FUNCTION order_key_t key_of(const int64_t *params, SW_IN(order_item_t) item) {\n"
            "    return %s;\n}\n"
            "SW_FUNCTION bool key_less(const int64_t *params, SW_IN(order_key_t) a,\n"
            "                          SW_IN(order_key_t) b) {\n"
            "    return %s;\n}\n"
            "SW_FUNCTION bool item_less(const int64_t *params, SW_IN(order_item_t) a,\n"
            "                           SW_IN(order_item_t) b) {\n"
            "    return key_less(params, key_of(params, a), key_of(params, b));\n}\n",
            item_type, key_type, read, less);
}
