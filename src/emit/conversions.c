/* Emits the implicit conversions that model/convert.h allows. Explicit casts are in casts.c. */
#include "base/numbers.h"
#include "emit/emitter.h"
#include "model/times.h"

#include <inttypes.h>

const char *sw_real_of(sw_emitter *e, const char *value, const sw_type *number) {
    return number->category == SW_COMPLEX ? SW_TEXT(e, "%s.real", value) : value;
}

const char *sw_imaginary_of(sw_emitter *e, const char *value, const sw_type *number) {
    return number->category == SW_COMPLEX ? SW_TEXT(e, "%s.imag", value) : "0";
}

const char *sw_wide_ticks(sw_emitter *e, const char *value, const sw_type *from,
                          const sw_type *to) {
    sw_time_scale scale;
    if (from->kind != to->kind || from->native == to->native || !sw_scale_between(from, to, &scale))
        return value;
    return SW_TEXT(e, "sw_wide_time(%s, %" PRId64 ", %" PRId64 ")", value, scale.months_in,
                   scale.multiplier);
}

/* An expression for a time, or a count of ticks, in the unit of `to`. If that may overflow, it
 * first emits a check. */
static const char *in_unit(sw_emitter *e, const char *value, const sw_type *from,
                           const sw_type *to) {
    sw_time_scale scale;
    if (from->kind != to->kind || from->native == to->native || !sw_scale_between(from, to, &scale))
        return value;
    const char *scaled = SW_TEXT(e, "%s, %" PRId64 ", %" PRId64 ", %" PRId64, value,
                                 scale.months_in, scale.multiplier, scale.divisor);
    if (sw_may_overflow(from, to)) {
        e->reports_faults = true;
        SW_EMIT(e, "    sw_require(bounds, !sw_time_excess(%s), SW_TIME_OVERFLOW);\n", scaled);
    }
    return SW_TEXT(e, "sw_convert_time(%s, %" PRId64 ")", scaled, scale.months_out);
}

void sw_convert_leaf(sw_emitter *e, const sw_place *to, const sw_place *from, const void *unused) {
    (void)unused;
    const sw_type *type = to->type;
    const char *target = sw_in_variable(e, "to", to), *value = sw_in_variable(e, "from", from);
    const char *real = sw_real_of(e, value, from->type);
    const char *imaginary = sw_imaginary_of(e, value, from->type);
    if (sw_is_string(type) && sw_is_string(from->type)) {
        sw_open_loop(e, sw_loop_pragma(e, type), "k", sw_max(1, sw_char_count(type)));
        SW_EMIT(e, "    %s.chars[k] = k < %" PRId64 " ? %s.chars[k] : 0;\n    }\n", target,
                sw_min(sw_char_count(from->type), sw_char_count(type)), value);
    } else if (sw_is_time(type)) {
        const char *ticks = in_unit(e, value, from->type, type);
        SW_EMIT(e, "    %s = %s;\n", target, ticks);
    } else if (type->category == SW_COMPLEX) {
        SW_EMIT(e, "    %s.real = %s;\n    %s.imag = %s;\n", target, real, target, imaginary);
    } else if (type->category == SW_LOGICAL) {
        SW_EMIT(e, "    %s = %s != 0 || %s != 0;\n", target, real, imaginary);
    } else if (type->has_halves) {
        SW_EMIT(e, "    %s = SW_AS_FLOAT(%s);\n", target, real);
    } else {
        SW_EMIT(e, "    %s = (%s)%s;\n", target, sw_spelling_of(type), real);
    }
}

const char *sw_converted(sw_emitter *e, const char *value, const sw_type *from, const sw_type *to) {
    if (from->native == to->native) return value;
    const char *name, *source = sw_c_type(e, from), *target = sw_c_type(e, to);
    if (to->has_halves) sw_emit_file(e, "device/scalar/halves.h");
    bool is_checked = sw_may_overflow(from, to);
    if (sw_declare(e, "convert", from->native, to, 0, &name)) {
        SW_EMIT(e, "SW_FUNCTION %s %s(SW_IN(%s) from%s) {\n    %s to;\n", target, name, source,
                is_checked ? ", sw_bounds bounds" : "", target);
        sw_each_leaf(e, to, from, sw_convert_leaf, NULL);
        SW_EMIT(e, "    return to;\n}\n");
    }
    return SW_TEXT(e, "%s(%s%s)", name, value, is_checked ? ", (sw_bounds)params[0]" : "");
}
