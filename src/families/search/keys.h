/* The keys that every search kernel compares. A needle's place is the number of items that go
 * before it: its lower bound, or under SW_RIGHT its upper bound. */
#pragma once
#include "families/search/params.h"

#include "device/launch.h"

#define SORTED_COUNT (args_of(params)->sorted_count)

SW_FUNCTION order_key_t sorted_key(const int64_t *params, int64_t i) {
    return key_of(params, sorted_at(params, i));
}

SW_FUNCTION order_key_t needle_key(const int64_t *params, int64_t i) {
#if SW_NEEDLES_ARE_KEYS
    return needles_at(params, i);
#else
    return key_of(params, needles_at(params, i));
#endif
}

SW_FUNCTION bool goes_before(const int64_t *params, SW_IN(order_key_t) key,
                             SW_IN(order_key_t) needle) {
    return SW_RIGHT ? !key_less(params, needle, key) : key_less(params, key, needle);
}
