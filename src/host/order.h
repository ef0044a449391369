/* An sw_order, bound to a call, for the algorithms that sort, merge and search. */
#pragma once
#include "device/order_params.h"
#include "emit/emitter.h"

typedef struct {
    sw_bound_op *key, *less; /* Each may be NULL. */
    struct {
        SW_MEMBERS(SW_ORDER_OPTIONS)
    } options;
    const char *directions;
    const sw_type *item_type, *key_type; /* From sw_type_order(). */
} sw_bound_order;

/* `order` may be NULL, for NumPy's order of the items themselves. `bound` must outlive the call. */
sw_status sw_bind_order(sw_binder *binder, const sw_order *order, sw_bound_order *bound);

/* Checks that the `directions` of an sw_order, which may be NULL, suit its key. */
sw_status sw_check_directions(const char *directions, const sw_type *key);

/* The rest is for composers. */
/* Types the operators for such items. The same as the next two, one after the other. */
sw_status sw_type_order(sw_arena *arena, sw_bound_order *order, const sw_type *item);
/* Between these two, `key_type` may be changed to any type that the keys convert to. */
sw_status sw_type_order_key(sw_arena *arena, sw_bound_order *order, const sw_type *item);
sw_status sw_type_order_less(sw_arena *arena, const sw_bound_order *order);

/* Emits what device/order_params.h declares. */
void sw_emit_order(sw_emitter *e, const sw_bound_order *order);
