/* Values as operators see them: their C types, and conversions between those. */
#include "base/numbers.h"
#include "emit/emitter.h"
#include "model/times.h"

#include <inttypes.h>

const char *sw_member(sw_emitter *e, const sw_type *record, int64_t field) {
    sw_buffer name = {0};
    sw_print_member(&name, record->fields[field].name);
    e->text.failed |= name.failed;
    const char *member = name.failed ? "" : SW_TEXT(e, "%s", name.data);
    sw_buffer_free(&name);
    return member;
}

const char *sw_declarator(sw_emitter *e, const sw_type *type, const char *name) {
    if (!type->item) return SW_TEXT(e, "%s %s", sw_c_type(e, type), name);
    return sw_declarator(e, type->item,
                         SW_TEXT(e, "%s[%" PRId64 "]", name, sw_max(1, type->count)));
}

/* How many words lie over a field of a native record, or 0. A GPU's compiler gives each number a
 * register, however narrow, unless a union has words in its place. They may not move any field. */
static int64_t words_over(const sw_type *record, int64_t field) {
    const sw_type *part = record->fields[field].type;
    int64_t start = (int64_t)record->fields[field].offset, words = sw_ceil_div(part->size, 4);
    int64_t end =
        field + 1 < record->count ? (int64_t)record->fields[field + 1].offset : record->size;
    bool is_row = sw_is_string(part) || (part->item && sw_is_number(part->item));
    bool fits = record->alignment >= 4 && start % 4 == 0 && start + 4 * words <= end;
    return is_row && fits && part->alignment < 4 && part->numbers >= 16 ? words : 0;
}

int64_t sw_registers_for(const sw_type *native) {
    if (native->item) return native->count * sw_registers_for(native->item);
    if (!native->fields) return sw_ceil_div(native->size, 4);
    int64_t registers = 0;
    for (int64_t i = 0; i < native->count; i++) {
        int64_t words = words_over(native, i);
        registers += words ? words : sw_registers_for(native->fields[i].type);
    }
    return registers;
}

const char *sw_c_type(sw_emitter *e, const sw_type *type) {
    if (type->has_times) sw_emit_file(e, "device/scalar/times.h");
    if (type->has_strings) sw_emit_file(e, "device/scalar/strings.h");
    if (sw_is_number(type)) return sw_spelling_of(type);
    const char *name;
    type = type->native;
    if (!sw_declare(e, "record", type, NULL, 0, &name)) return name;
    for (int64_t i = 0; i < type->count; i++) sw_c_type(e, sw_innermost(type->fields[i].type));
    bool is_large = e->for_gpu && type->size > SW_REGISTER_BYTES;
    if (is_large) sw_emit_file(e, "device/large.cuh");
    SW_EMIT(e, "struct %s_fields {\n%s", name, type->count ? "" : "    uint8_t sw_nothing;\n");
    for (int64_t i = 0; i < type->count; i++) {
        const char *field = sw_declarator(e, type->fields[i].type, sw_member(e, type, i));
        int64_t words = e->for_gpu && !is_large ? words_over(type, i) : 0;
        if (words)
            field = SW_TEXT(e, "union { %s; uint32_t sw_words%" PRId64 "[%" PRId64 "]; }", field, i,
                            words);
        SW_EMIT(e, "    %s;\n", field);
    }
    if (is_large)
        SW_EMIT(e, "};\ntypedef sw_large<%s_fields, uint%" PRId64 "_t> %s;\n", name,
                8 * type->alignment, name);
    else
        SW_EMIT(e, "};\ntypedef struct %s_fields %s;\n", name, name);
    return name;
}

typedef struct {
    sw_number_visitor *visit;
    const void *context;
    const char *loop_pragma;
    bool keeps_strings, keeps_order, keeps_runs;
} walk;

sw_place sw_part_of(sw_emitter *e, const sw_place *whole, int64_t field, const char *index) {
    const sw_type *type = whole->type;
    if (type->item)
        return (sw_place){type->item, SW_TEXT(e, "%s[%s]", whole->path, index),
                          SW_TEXT(e, "%s + %s * %" PRId64, whole->offset, index, type->item->size),
                          whole->offset_bits | type->item->size, whole->lead};
    if (!type->fields) return *whole;
    size_t offset = type->fields[field].offset;
    return (sw_place){type->fields[field].type,
                      SW_TEXT(e, "%s.%s", whole->path, sw_member(e, type, field)),
                      SW_TEXT(e, "%s + %zu", whole->offset, offset),
                      whole->offset_bits | (int64_t)offset, whole->lead};
}

/* Unrolling keeps a record in a GPU's registers; one that cannot fit would only compile slowly. */
const char *sw_loop_pragma(const sw_emitter *e, const sw_type *whole) {
    if (!e->for_gpu) return "";
    return whole->native->size <= SW_REGISTER_BYTES ? "#pragma unroll\n" : "#pragma unroll 4\n";
}

void sw_open_loop(sw_emitter *e, const char *pragma, const char *index, int64_t count) {
    SW_EMIT(e, "%s    for (int %s = 0; %s < %" PRId64 "; %s++) {\n", pragma, index, index, count,
            index);
}

static bool has_part(const sw_type *type, bool (*is_sought)(const sw_type *)) {
    if (is_sought(type)) return true;
    for (int64_t i = 0; i < (type->item ? 1 : type->fields ? type->count : 0); i++)
        if (has_part(sw_part(type, i), is_sought)) return true;
    return false;
}

static bool is_subarray(const sw_type *type) { return type->item; }

static bool is_bool(const sw_type *type) { return type->kind == SW_KIND_BOOL; }

/* Whether its bytes in memory are its value, and it has a subarray or is large. A compiler keeps
 * any other record's fields in registers, where they are better loaded one by one. */
static bool is_run(const sw_type *type) {
    return type == type->native && !type->has_gaps && !has_part(type, is_bool) &&
           (has_part(type, is_subarray) || type->size > SW_REGISTER_BYTES);
}

static void descend(sw_emitter *e, const sw_place *a, const sw_place *b, int loops,
                    const void *context) {
    const walk *how = context;
    if ((how->keeps_strings ? sw_is_leaf(a->type) : sw_is_number(a->type)) ||
        (how->keeps_runs && is_run(a->type))) {
        how->visit(e, a, b, how->context);
    } else if (a->type->item && !b->type->fields) {
        const char *index = SW_TEXT(e, "i%d", loops);
        sw_place item = sw_part_of(e, a, 0, index), other = sw_part_of(e, b, 0, index);
        sw_open_loop(e, how->loop_pragma, index, a->type->count);
        descend(e, &item, &other, loops + 1, how);
        SW_EMIT(e, "    }\n");
    } else if (how->keeps_order || !sw_walk_by_tables(e, a, b, loops, descend, how)) {
        for (int64_t i = 0; i < a->type->count; i++) {
            const char *index = SW_TEXT(e, "%" PRId64, i);
            sw_place part = sw_part_of(e, a, i, index), other = sw_part_of(e, b, i, index);
            descend(e, &part, &other, loops, how);
        }
    }
}

static void walk_through(sw_emitter *e, const sw_type *a, const sw_type *b, walk how) {
    how.loop_pragma = sw_loop_pragma(e, a);
    descend(e, &(sw_place){a, "", "0", a->size, NULL}, &(sw_place){b, "", "0", 0, NULL}, 0, &how);
}

void sw_each_number(sw_emitter *e, const sw_type *a, const sw_type *b, sw_number_visitor *visit,
                    const void *context) {
    walk_through(e, a, b, (walk){visit, context, .keeps_order = true});
}

void sw_each_number_in(sw_emitter *e, const sw_place *part, sw_number_visitor *visit,
                       const void *context) {
    descend(e, part, part, 0,
            &(walk){visit, context, sw_loop_pragma(e, part->type), .keeps_order = true});
}

void sw_each_number_unordered(sw_emitter *e, const sw_type *type, sw_number_visitor *visit,
                              const void *context) {
    walk_through(e, type, type, (walk){visit, context, .keeps_order = false});
}

void sw_each_key_number(sw_emitter *e, const sw_type *key, const char *directions,
                        sw_number_visitor *visit, const void *context, const void *turned) {
    if (!directions) sw_each_number_unordered(e, key, visit, context);
    for (int64_t i = 0; directions && i < key->count; i++) {
        sw_place field = sw_part_of(e, &(sw_place){key, "", "0", key->size, NULL}, i, "");
        sw_each_number_in(e, &field, visit, directions[i] == '-' ? turned : context);
    }
}

void sw_each_run(sw_emitter *e, const sw_type *type, sw_number_visitor *visit,
                 const void *context) {
    bool keeps_runs = !e->for_gpu || type->native->size > SW_REGISTER_BYTES;
    walk_through(e, type, type, (walk){visit, context, .keeps_runs = keeps_runs});
}

void sw_each_leaf(sw_emitter *e, const sw_type *a, const sw_type *b, sw_number_visitor *visit,
                  const void *context) {
    walk_through(e, a, b, (walk){visit, context, .keeps_strings = true});
}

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

/* A time, or a count of ticks, in the unit of `to`. First writes its check, if it may overflow. */
static const char *in_unit(sw_emitter *e, const char *value, const sw_type *from,
                           const sw_type *to) {
    sw_time_scale scale;
    if (from->kind != to->kind || from->native == to->native || !sw_scale_between(from, to, &scale))
        return value;
    const char *scaled = SW_TEXT(e, "%s, %" PRId64 ", %" PRId64 ", %" PRId64, value,
                                 scale.months_in, scale.multiplier, scale.divisor);
    if (sw_may_overflow(from, to)) {
        e->checks_indices = true;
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
