/* The contract between host/order.c and the kernels that sort, merge or search by comparing. */
#pragma once
#include "device/contract.h"

#define SW_ORDER_OPTIONS(X)                                                                        \
    X(has_key, 0)  /* An operator gives each item's key; else an item is its own. */               \
    X(has_less, 0) /* An operator compares keys; else they go in NumPy's order. */                 \
    X(descending, 0)

#ifndef SW_HOST
/* Generated for each call. */
SW_GENERATED_TYPE(order_item_t, int32_t);
SW_GENERATED_TYPE(order_key_t, int32_t);
SW_FUNCTION order_key_t key_of(const int64_t *params, SW_IN(order_item_t) item);
/* Whether `a` goes strictly before `b`, in the call's direction. */
SW_FUNCTION bool key_less(const int64_t *params, SW_IN(order_key_t) a, SW_IN(order_key_t) b);
SW_FUNCTION bool item_less(const int64_t *params, SW_IN(order_item_t) a, SW_IN(order_item_t) b);
#endif
