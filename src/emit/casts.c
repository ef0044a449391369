/* Emits NumPy's explicit casts. Records are cast by position, and subarrays are broadcast, cut or
 * padded with zeros. */
#include "base/numbers.h"
#include "emit/emitter.h"
#include "model/times.h"

#include <inttypes.h>

/* An expression that parses the array `chars` as a number of type `to`. */
static const char *parsed(sw_emitter *e, const char *chars, const sw_type *to) {
    if (to->category == SW_LOGICAL) return SW_TEXT(e, "sw_string_length(%s) != 0", chars);
    const char *given = SW_TEXT(e, "bounds, SW_CHARS(%s)", chars);
    e->reports_faults = true;
    if (to->kind == SW_KIND_TIMEDELTA) return SW_TEXT(e, "sw_parse_timedelta(%s)", given);
    if (to->kind == SW_KIND_DATETIME)
        return SW_TEXT(e, "sw_parse_datetime(%s, %d, %" PRId64 ")", given, to->unit, to->multiple);
    if (to->category != SW_INTEGER)
        return SW_TEXT(e, "sw_parse_%s(%s)", to->category == SW_REAL ? "real" : "complex", given);
    uint64_t above = UINT64_MAX >> (64 - 8 * to->size + !to->is_unsigned);
    return SW_TEXT(e, "(%s)sw_parse_integer(%s, %" PRIu64 "UL, %" PRIu64 "UL)", sw_spelling_of(to),
                   given, to->is_unsigned ? 0 : above + 1, above);
}

/* Emits the cast of a string to a number. As in NumPy, a narrower float is parsed as a double and
 * then rounded. */
static void parse(sw_emitter *e, const char *result, const sw_type *to, const char *string) {
    const char *value = parsed(e, SW_TEXT(e, "%s.chars", string), to);
    if (to->category == SW_COMPLEX)
        SW_EMIT(e,
                "    {\n    const sw_complex128 z = %s;\n    %s.real = z.real, %s.imag = z.imag;\n "
                "   }\n",
                value, result, result);
    else if (to->has_halves)
        SW_EMIT(e, "    %s = sw_round_to_odd(%s);\n", result, value);
    else
        SW_EMIT(e, "    %s = %s;\n", result, value);
}

/* A call that formats a number into a string. */
static const char *formatted(sw_emitter *e, const char *string, const char *value,
                             const sw_type *from) {
    const char *chars = SW_TEXT(e, "SW_CHARS(%s.chars)", string);
    int bytes = from->kind == SW_KIND_FLOAT16 ? 2 : (int)from->native->size;
    e->reports_faults |= from->kind == SW_KIND_DATETIME;
    if (from->kind == SW_KIND_DATETIME)
        return SW_TEXT(e, "sw_format_datetime(bounds, %s, %s, %d, %" PRId64 ")", chars, value,
                       from->unit, from->multiple);
    if (from->kind == SW_KIND_TIMEDELTA)
        return SW_TEXT(e, "sw_format_timedelta(%s, %s, \"%s\", %" PRId64 ")", chars, value,
                       sw_unit_plural(from), from->multiple);
    if (from->category == SW_COMPLEX)
        return SW_TEXT(e, "sw_format_complex(%s, %s.real, %s.imag, %d)", chars, value, value,
                       bytes / 2);
    if (from->category == SW_REAL)
        return SW_TEXT(e, "sw_format_real(%s, %s, %d)", chars, value, bytes);
    if (from->category == SW_LOGICAL) return SW_TEXT(e, "sw_format_bool(%s, %s)", chars, value);
    const char *sign = from->is_unsigned ? "false" : SW_TEXT(e, "%s < 0", value);
    return SW_TEXT(e, "sw_format_integer(%s, %s, (uint64_t)%s)", chars, sign, value);
}

/* Emits the cast of a value to opaque bytes. They are in the machine's byte order, whatever the
 * source array's was. */
static void copy_bytes(sw_emitter *e, const char *opaque, int64_t size, const char *value,
                       const sw_type *from) {
    SW_EMIT(e, "    {\n");
    if (from->has_halves)
        SW_EMIT(e, "    const uint16_t half = sw_to_%sfloat16(%s);\n",
                from->kind == SW_KIND_BFLOAT16 ? "b" : "", value);
    SW_EMIT(e, "    sw_move_singly(%s.chars, &%s, %" PRId64 ");\n    }\n", opaque,
            from->has_halves ? "half" : value, sw_min(size, from->size));
}

/* The file of device/scalar/ that a cast between two leaves calls into. */
static const char *file_for(const sw_type *from, const sw_type *to) {
    const sw_type *number = sw_is_number(from) ? from : to;
    if (sw_is_string(from) == sw_is_string(to) || number->category <= SW_INTEGER ||
        to->kind == SW_KIND_OPAQUE)
        return "device/scalar/casts.h";
    if (sw_is_time(number)) return "device/scalar/time_text.h";
    return number == from ? "device/scalar/format_reals.h" : "device/scalar/parse_reals.h";
}

static void cast_leaf(sw_emitter *e, const sw_place *to, const sw_place *from) {
    const sw_type *source = from->type, *target = to->type;
    const char *result = sw_in_variable(e, "to", to), *value = sw_in_variable(e, "from", from);
    if (target->kind == SW_KIND_OPAQUE && source->kind != SW_KIND_OPAQUE) {
        copy_bytes(e, result, target->size, value, source);
    } else if (sw_is_string(source) && sw_is_number(target)) {
        parse(e, result, target, value);
    } else if (sw_is_number(source) && sw_is_string(target)) {
        if (target->size) SW_EMIT(e, "    %s;\n", formatted(e, result, value, source));
    } else if ((source->category == SW_REAL || source->category == SW_COMPLEX) &&
               (target->category == SW_INTEGER || sw_is_time(target))) {
        const char *width = target->kind == SW_KIND_UINT64                        ? "U64"
                            : target->size == 8 || target->kind == SW_KIND_UINT32 ? "64"
                                                                                  : "32";
        SW_EMIT(e, "    %s = (%s)SW_TRUNCATE_%s(%s);\n", result, sw_spelling_of(target), width,
                sw_real_of(e, value, source));
    } else {
        if ((source->kind == SW_KIND_TEXT) != (target->kind == SW_KIND_TEXT)) {
            e->reports_faults = true;
            SW_EMIT(e, "    sw_check_ascii(bounds, SW_CHARS(%s.chars));\n", value);
        }
        sw_convert_leaf(e, to, from, NULL);
    }
}

static int dimensions(const sw_type *type) { return type->item ? 1 + dimensions(type->item) : 0; }

static sw_part_visitor cast_place;

/* Emits a cast between subarrays, matching their axes from the last as broadcasting does. An item
 * of `to` with no counterpart stays zero. */
static void cast_axes(sw_emitter *e, const sw_place *to, const sw_place *from, int loops,
                      const char *pragma) {
    int extra = dimensions(from->type) - dimensions(to->type);
    if (!to->type->item && !from->type->item) {
        cast_place(e, to, from, loops, pragma);
    } else if (extra > 0) {
        sw_place first = sw_part_of(e, from, 0, "0");
        if (from->type->count) cast_axes(e, to, &first, loops, pragma);
    } else {
        const char *index = SW_TEXT(e, "i%d", loops);
        bool repeats = extra < 0 || from->type->count == 1;
        sw_place item = sw_part_of(e, to, 0, index);
        sw_place given = extra < 0 ? *from : sw_part_of(e, from, 0, repeats ? "0" : index);
        sw_open_loop(e, pragma, index,
                     repeats ? to->type->count : sw_min(to->type->count, from->type->count));
        cast_axes(e, &item, &given, loops + 1, pragma);
        SW_EMIT(e, "    }\n");
    }
}

static void cast_place(sw_emitter *e, const sw_place *to, const sw_place *from, int loops,
                       const void *pragma) {
    bool to_record = sw_is_record(to->type), from_record = sw_is_record(from->type);
    if (sw_is_leaf(to->type) && sw_is_leaf(from->type)) {
        cast_leaf(e, to, from);
    } else if (!to_record && !from_record) {
        cast_axes(e, to, from, loops, pragma);
    } else if (!sw_walk_by_tables(e, to, from, loops, cast_place, pragma)) {
        for (int64_t i = 0; i < (to_record ? to : from)->type->count; i++) {
            sw_place part = to_record ? sw_part_of(e, to, i, "") : *to;
            sw_place given = from_record ? sw_part_of(e, from, i, "") : *from;
            cast_place(e, &part, &given, loops, pragma);
        }
    }
}

/* Emits the files that a cast needs, before its function starts. It pairs leaves as cast_place()
 * does. */
static void emit_files(sw_emitter *e, const sw_type *from, const sw_type *to) {
    from = sw_innermost(from), to = sw_innermost(to);
    if (sw_is_leaf(from) && sw_is_leaf(to)) {
        sw_emit_file(e, file_for(from, to));
        return;
    }
    for (int64_t i = 0; i < (sw_is_record(to) ? to : from)->count; i++)
        emit_files(e, sw_is_record(from) ? sw_part(from, i) : from,
                   sw_is_record(to) ? sw_part(to, i) : to);
}

const char *sw_cast(sw_emitter *e, const char *value, const sw_type *from, const sw_type *to) {
    if (from->native == to->native) return value;
    const char *name, *source = sw_c_type(e, from), *target = sw_c_type(e, to);
    if (from->has_halves || to->has_halves) sw_emit_file(e, "device/scalar/halves.h");
    if (sw_declare(e, "cast", from, to, 0, &name)) {
        emit_files(e, from, to);
        SW_EMIT(e, "SW_FUNCTION %s %s(SW_IN(%s) from, sw_bounds bounds) {\n", target, name, source);
        SW_EMIT(e, "    %s to;\n    sw_set_bytes(&to, 0, sizeof to);\n", target);
        cast_place(e, &(sw_place){to, "", "0", 0, NULL}, &(sw_place){from, "", "0", 0, NULL}, 0,
                   sw_loop_pragma(e, to));
        SW_EMIT(e, "    return to;\n}\n");
    }
    return SW_TEXT(e, "%s(%s, (sw_bounds)params[0])", name, value);
}
