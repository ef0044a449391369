/* Walks through a type at emit time, calling a visitor that emits a statement for each number or
 * leaf. A subarray becomes a loop in the generated code, and a record a statement for each field.
 */
#include "emit/emitter.h"

#include <inttypes.h>

/* The settings of one walk. */
typedef struct {
    sw_number_visitor *visit;
    const void *context;
    const char *loop_pragma;
    /* Whether strings are visited whole, whether fields must come in order, and whether spans are
     * visited whole. */
    bool keeps_strings, keeps_order, keeps_spans;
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

/* Full unrolling keeps a record in a GPU's registers. For one that cannot fit there, it would only
 * slow the compiler. */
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

/* Whether the type is best copied as one span of bytes: its bytes in memory are its value, and it
 * has a subarray or is large. Any other record lives in registers, and is better loaded field by
 * field. */
static bool is_span(const sw_type *type) {
    return type == type->native && !type->has_gaps && !has_part(type, is_bool) &&
           (has_part(type, is_subarray) || type->size > SW_REGISTER_BYTES);
}

static void descend(sw_emitter *e, const sw_place *a, const sw_place *b, int loops,
                    const void *context) {
    const walk *how = context;
    if ((how->keeps_strings ? sw_is_leaf(a->type) : sw_is_number(a->type)) ||
        (how->keeps_spans && is_span(a->type))) {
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
                        sw_number_visitor *visit, const void *context, const void *reversed) {
    if (!directions) sw_each_number_unordered(e, key, visit, context);
    for (int64_t i = 0; directions && i < key->count; i++) {
        sw_place field = sw_part_of(e, &(sw_place){key, "", "0", key->size, NULL}, i, "");
        sw_each_number_in(e, &field, visit, directions[i] == '-' ? reversed : context);
    }
}

void sw_each_span(sw_emitter *e, const sw_type *type, sw_number_visitor *visit,
                  const void *context) {
    bool keeps_spans = !e->for_gpu || type->native->size > SW_REGISTER_BYTES;
    walk_through(e, type, type, (walk){visit, context, .keeps_spans = keeps_spans});
}

void sw_each_leaf(sw_emitter *e, const sw_type *a, const sw_type *b, sw_number_visitor *visit,
                  const void *context) {
    walk_through(e, a, b, (walk){visit, context, .keeps_strings = true});
}
