#include "model/words.h"
#include "base/numbers.h"

/* The bytes of the key's leaves, with `lead` more before each complex number. Its words have one
 * such byte, which says which of its parts are NaN. */
static int64_t packed_bytes(const sw_type *key, int64_t lead) {
    if (sw_is_number(key)) return key->size + (key->category == SW_COMPLEX ? lead : 0);
    if (key->item) return key->count * packed_bytes(key->item, lead);
    int64_t bytes = 0;
    for (int64_t i = 0; i < key->count; i++) bytes += packed_bytes(key->fields[i].type, lead);
    return bytes;
}

int64_t sw_key_spread(const sw_type *key) {
    if (key->native->size <= SW_REGISTER_BYTES) return 0;
    return packed_bytes(key, 1) > packed_bytes(key, 0) ? 2 : 1;
}

int64_t sw_key_bytes(const sw_type *key) {
    int64_t spread = sw_key_spread(key);
    return spread ? spread * key->native->size : packed_bytes(key, 1);
}

const sw_type *sw_words_type(const sw_type *key) {
    int64_t bytes = sw_key_bytes(key);
    if (bytes <= 8) return bytes <= 4 ? SW_UINT32 : SW_UINT64;
    sw_field others = {"words", sw_subarray(SW_UINT64, (size_t)sw_ceil_div(bytes, 8) - 1), 0};
    sw_field both[] = {{"f0", SW_UINT64, 0}, {"f1", sw_aligned_record(&others, 1), 0}};
    return sw_aligned_record(both, 2);
}
