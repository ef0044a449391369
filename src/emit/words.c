/* Writes the functions that turn keys into the words of model/words.h, and words back into keys. */
#include "model/words.h"
#include "base/numbers.h"
#include "emit/emitter.h"

#include <inttypes.h>

/* Writes a statement that appends the low `bytes` bytes of `bits` to the words. */
static void add_bits(sw_emitter *e, const char *bits, int64_t bytes) {
    SW_EMIT(e, "    sw_add_to_key(words, at, %s, %" PRId64 "), at += %" PRId64 ";\n", bits, bytes,
            bytes);
}

static const char *float_name(sw_emitter *e, const sw_type *real) {
    if (!real->has_halves) return sw_c_type(e, real);
    return real->kind == SW_KIND_FLOAT16 ? "float16" : "bfloat16";
}

const char *sw_word_of_half(sw_emitter *e, const char *bits, const sw_type *half, bool descending) {
    sw_emit_file(e, "device/scalar/half_bits.h");
    return SW_TEXT(e, "sw_%s_order(%s, %d)", float_name(e, half), bits, descending);
}

static void add_float(sw_emitter *e, const char *value, int64_t bytes, bool descending) {
    add_bits(e,
             SW_TEXT(e, "sw_%s_order(%s, %d)", bytes == 4 ? "float" : "double", value, descending),
             bytes);
}

/* The mask whose exclusive or turns an integer into its word, and back: the sign bit, or for a
 * descending order all the other bits. */
static const char *flipped_bits(sw_emitter *e, const sw_type *integer, bool descending) {
    bool has_sign = integer->category != SW_LOGICAL && !integer->is_unsigned;
    uint64_t sign = (uint64_t)has_sign << (8 * integer->size - 1);
    return SW_TEXT(e, "0x%" PRIx64 "U", descending ? ~sign : sign);
}

typedef struct {
    bool descending;
    int spread; /* From sw_key_spread(). */
} layout;

/* Writes the statements that add one leaf of the key to the words. `context` is a layout. */
static void add_number(sw_emitter *e, const sw_place *place, const sw_place *unused,
                       const void *context) {
    (void)unused;
    const layout *how = context;
    bool descending = how->descending;
    const sw_type *type = place->type->native;
    const char *value = sw_in_variable(e, "key", place);
    if (how->spread)
        SW_EMIT(e, "    at = %d * (int)((const uint8_t *)&%s - (const uint8_t *)&key);\n",
                how->spread, value);
    if (type->category == SW_COMPLEX) {
        add_bits(e, SW_TEXT(e, "SW_NAN_PARTS(%s)", value), 1);
        add_float(e, SW_TEXT(e, "%s.real", value), type->size / 2, descending);
        add_float(e, SW_TEXT(e, "%s.imag", value), type->size / 2, descending);
    } else if (place->type->has_halves) {
        const char *bits = SW_TEXT(e, "sw_to_%s(%s)", float_name(e, place->type), value);
        add_bits(e, sw_word_of_half(e, bits, place->type, descending), 2);
    } else if (type->category == SW_REAL) {
        add_float(e, value, type->size, descending);
    } else if (sw_is_time(type)) {
        add_bits(e, SW_TEXT(e, "sw_time_order(%s, %d)", value, descending), type->size);
    } else {
        add_bits(e, SW_TEXT(e, "(uint64_t)%s ^ %s", value, flipped_bits(e, type, descending)),
                 type->size);
    }
}

const char *sw_words_function(sw_emitter *e, const sw_type *key, bool descending,
                              const char *directions) {
    const char *name, *value = sw_c_type(e, key), *result = sw_c_type(e, sw_words_type(key));
    if (!sw_declare(e, "words", key, directions, descending, &name)) return name;
    int64_t bytes = sw_max(1, sw_key_bytes(key));
    sw_emit_file(e, key->has_halves ? "device/scalar/half_bits.h" : "device/scalar/order_bits.h");
    SW_EMIT(e,
            "SW_FUNCTION %s %s(SW_IN(%s) key) {\n"
            "    uint64_t words[%" PRId64 "] = {0};\n    int at = 0;\n",
            result, name, value, sw_ceil_div(bytes, 8));
    int spread = (int)sw_key_spread(key);
    sw_each_key_number(e, key, directions, add_number, &(layout){descending, spread},
                       &(layout){!descending, spread});
    if (bytes <= 8) {
        SW_EMIT(e, "    return (%s)(words[0] >> %" PRId64 ");\n}\n", result, 64 - 8 * bytes);
        return name;
    }
    SW_EMIT(e, "    %s all;\n    all.f0 = words[0];\n", result);
    sw_open_loop(e, sw_loop_pragma(e, key), "k", (bytes - 1) / 8);
    SW_EMIT(e, "    all.f1.words[k] = words[k + 1];\n    }\n    return all;\n}\n");
    return name;
}

const char *sw_bits_from_word(sw_emitter *e, const sw_type *key, bool descending) {
    if (key->swapped) return NULL;
    if (key->category == SW_INTEGER)
        return SW_TEXT(e, "(word ^ %s)", flipped_bits(e, key, descending));
    if (sw_is_time(key))
        return SW_TEXT(e, "((word + %d) ^ %s)", !descending, flipped_bits(e, SW_INT64, descending));
    if (key->category != SW_REAL) return NULL;
    return SW_TEXT(e, "sw_%s_from_order(word, %d)", float_name(e, key), descending);
}
