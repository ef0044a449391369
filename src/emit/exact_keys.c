/* Emits keys that compare values of two different types exactly, where their common type would not:
 * uint64 against signed integers, and times that overflow the finer unit. Such leaves become
 * 128-bit integers. */
#include "emit/emitter.h"
#include "model/convert.h"
#include "model/times.h"

#include <stdlib.h>

/* A 128-bit integer as a record of two words, which sorts by the high one first. For a time the
 * high word has the common time type, and is NaT for NaT, so that NaT sorts last in both
 * directions. */
static const sw_type *two_words(const sw_type *high) {
    sw_field words[] = {{"sw_high", high, 0}, {"sw_low", SW_UINT64, 0}};
    return sw_aligned_record(words, 2);
}

static const sw_type *exact_leaf(const sw_type *a, const sw_type *b) {
    const sw_type *common = sw_promote(a, b);
    if (sw_mixes_signs(a, b)) return two_words(SW_INT64);
    return sw_may_overflow(a, common) || sw_may_overflow(b, common) ? two_words(common) : common;
}

static bool needs_two_words(const sw_type *a, const sw_type *b) {
    const sw_type *key = exact_leaf(a, b);
    return !key || !sw_is_leaf(key);
}

const sw_type *sw_exact_key_type(const sw_type *a, const sw_type *b) {
    if (!sw_any_leaves(a, b, needs_two_words)) return sw_promote(a, b);
    if (sw_is_leaf(a)) return exact_leaf(a, b);
    if (a->item && b->item)
        return sw_subarray(sw_exact_key_type(a->item, b->item), (size_t)a->count);
    /* A tuple against a subarray gets a key for each field. */
    if (a->item) return sw_exact_key_type(b, a);
    sw_field *fields = malloc((size_t)a->count * sizeof *fields);
    if (!fields) return sw_fail_for_memory(), NULL;
    for (int64_t i = 0; i < a->count; i++)
        fields[i] =
            (sw_field){a->fields[i].name, sw_exact_key_type(sw_part(a, i), sw_part(b, i)), 0};
    const sw_type *key = sw_aligned_record(fields, a->count);
    free(fields);
    return key;
}

/* Emits the conversion of a leaf to a key of two words. */
static void split_leaf(sw_emitter *e, const sw_place *to, const sw_place *from) {
    sw_place words[] = {sw_part_of(e, to, 0, ""), sw_part_of(e, to, 1, "")};
    const char *high = sw_in_variable(e, "to", &words[0]),
               *low = sw_in_variable(e, "to", &words[1]);
    const char *value = sw_in_variable(e, "from", from);
    SW_EMIT(e, "    wide = %s;\n    %s = (int64_t)(wide >> 64), %s = (uint64_t)wide;\n",
            sw_wide_ticks(e, value, from->type, words[0].type), high, low);
    if (sw_is_time(from->type))
        SW_EMIT(e, "    if (%s == SW_NAT) %s = SW_NAT, %s = 0;\n", value, high, low);
}

static void fill_key(sw_emitter *e, const sw_place *to, const sw_place *from, int loops) {
    if (sw_is_leaf(to->type)) {
        sw_convert_leaf(e, to, from, NULL);
    } else if (sw_is_leaf(from->type)) {
        split_leaf(e, to, from);
    } else if (to->type->item && from->type->item) {
        const char *index = SW_TEXT(e, "i%d", loops);
        sw_place item = sw_part_of(e, to, 0, index), given = sw_part_of(e, from, 0, index);
        sw_open_loop(e, sw_loop_pragma(e, to->type), index, to->type->count);
        fill_key(e, &item, &given, loops + 1);
        SW_EMIT(e, "    }\n");
    } else {
        for (int64_t i = 0; i < to->type->count; i++) {
            const char *index = SW_TEXT(e, "%d", (int)i);
            sw_place part = sw_part_of(e, to, i, index), given = sw_part_of(e, from, i, index);
            fill_key(e, &part, &given, loops);
        }
    }
}

const char *sw_exact_key(sw_emitter *e, const char *value, const sw_type *from,
                         const sw_type *key) {
    const char *name, *source = sw_c_type(e, from), *target = sw_c_type(e, key);
    if (key->has_halves) sw_emit_file(e, "device/scalar/halves.h");
    if (sw_declare(e, "exact_key", from->native, key, 0, &name)) {
        SW_EMIT(e, "SW_FUNCTION %s %s(SW_IN(%s) from) {\n    %s to;\n    __int128 wide;\n", target,
                name, source, target);
        fill_key(e, &(sw_place){key, "", "0", 0, NULL}, &(sw_place){from, "", "0", 0, NULL}, 0);
        SW_EMIT(e, "    return to;\n}\n");
    }
    return SW_TEXT(e, "%s(%s)", name, value);
}
