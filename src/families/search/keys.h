/* The keys that every search kernel compares. A needle's place is the number of items that go
 * before it: its lower bound, or under SW_RIGHT its upper bound. */
#pragma once
#include "families/search/params.h"

#include "device/launch.h"

#define SORTED_COUNT (args_of(params)->sorted_count)

SW_FUNCTION order_key_t sorted_key(const int64_t *params, int64_t i) {
    return key_of(params, sorted_at(params, i));
}

/* The index of the first item in the line of needle `i`. */
SW_FUNCTION int64_t line_start(const int64_t *params, int64_t i) {
#if SW_HAS_LINES
    return starts_at(params, i);
#else
    return 0;
#endif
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

/* Branch-free binary searches for `count` needles, in step. Each of `places` starts as the least
 * that it can be, and moves on by at most `length`. */
SW_FUNCTION void bisect(const int64_t *params, const order_key_t *needles, int count,
                        int64_t length, int64_t *places) {
    for (; length > 0; length /= 2) {
        const int64_t middle = (length - 1) / 2, stride = middle + 1;
        for (int k = 0; k < count; k++)
            places[k] += stride & -(int64_t)goes_before(
                                      params, sorted_key(params, places[k] + middle), needles[k]);
    }
}
