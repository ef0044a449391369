/* Values as operators see them: their C types, and conversions between those. */
#include "emit/emitter.h"

#include <inttypes.h>

const char *sw_member(sw_emitter *e, const sw_type *record, int64_t field) {
    sw_buffer name = {0};
    sw_print_member(&name, record->fields[field].name);
    e->text.failed |= name.failed;
    const char *member = name.failed ? "" : SW_TEXT(e, "%s", name.data);
    sw_buffer_free(&name);
    return member;
}

static const sw_type *innermost(const sw_type *type) {
    return type->item ? innermost(type->item) : type;
}

const char *sw_c_type(sw_emitter *e, const sw_type *type) {
    if (sw_is_number(type)) return sw_spelling_of(type);
    const char *name;
    type = type->native;
    if (!sw_declare(e, "record", type, NULL, 0, &name)) return name;
    for (int64_t i = 0; i < type->count; i++) sw_c_type(e, innermost(type->fields[i].type));
    bool is_large = e->for_gpu && type->size > SW_REGISTER_BYTES;
    if (is_large) sw_emit_file(e, "cuda/large.cuh");
    SW_EMIT(e, "struct %s_fields {\n", name);
    for (int64_t i = 0; i < type->count; i++) {
        const sw_type *field = type->fields[i].type;
        SW_EMIT(e, "    %s %s", sw_c_type(e, innermost(field)), sw_member(e, type, i));
        for (; field->item; field = field->item) SW_EMIT(e, "[%" PRId64 "]", field->count);
        SW_EMIT(e, ";\n");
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
} walk;

/* A field by number, or a subarray's item by the expression `index`. */
static sw_place part_of(sw_emitter *e, const sw_place *whole, int64_t field, const char *index) {
    const sw_type *type = whole->type;
    if (type->item)
        return (sw_place){type->item, SW_TEXT(e, "%s[%s]", whole->path, index),
                          SW_TEXT(e, "%s + %s * %" PRId64, whole->offset, index, type->item->size),
                          whole->offset_bits | type->item->size};
    if (!type->fields) return *whole;
    size_t offset = type->fields[field].offset;
    return (sw_place){
        type->fields[field].type, SW_TEXT(e, "%s.%s", whole->path, sw_member(e, type, field)),
        SW_TEXT(e, "%s + %zu", whole->offset, offset), whole->offset_bits | (int64_t)offset};
}

static void descend(sw_emitter *e, const walk *how, const sw_place *a, const sw_place *b,
                    int loops) {
    if (sw_is_number(a->type)) {
        how->visit(e, a, b, how->context);
    } else if (a->type->item && !b->type->fields) {
        const char *index = SW_TEXT(e, "i%d", loops);
        sw_place item = part_of(e, a, 0, index), other = part_of(e, b, 0, index);
        SW_EMIT(e, "%s    for (int %s = 0; %s < %" PRId64 "; %s++) {\n", how->loop_pragma, index,
                index, a->type->count, index);
        descend(e, how, &item, &other, loops + 1);
        SW_EMIT(e, "    }\n");
    } else {
        for (int64_t i = 0; i < a->type->count; i++) {
            const char *index = SW_TEXT(e, "%" PRId64, i);
            sw_place part = part_of(e, a, i, index), other = part_of(e, b, i, index);
            descend(e, how, &part, &other, loops);
        }
    }
}

void sw_each_number(sw_emitter *e, const sw_type *a, const sw_type *b, sw_number_visitor *visit,
                    const void *context) {
    /* Unrolling keeps a record in a GPU's registers; one that cannot fit would only compile slowly.
     */
    const char *pragma =
        a->native->size <= SW_REGISTER_BYTES ? "#pragma unroll\n" : "#pragma unroll 4\n";
    walk how = {visit, context, e->for_gpu ? pragma : ""};
    descend(e, &how, &(sw_place){a, "", "0", a->size}, &(sw_place){b, "", "0", 0}, 0);
}

static void convert_number(sw_emitter *e, const sw_place *to, const sw_place *from,
                           const void *unused) {
    (void)unused;
    bool from_complex = from->type->category == SW_COMPLEX;
    const char *real = SW_TEXT(e, "from%s%s", from->path, from_complex ? ".real" : "");
    const char *imaginary = from_complex ? SW_TEXT(e, "from%s.imag", from->path) : "0";
    if (to->type->category == SW_COMPLEX)
        SW_EMIT(e, "    to%s.real = %s;\n    to%s.imag = %s;\n", to->path, real, to->path,
                imaginary);
    else if (to->type->category == SW_LOGICAL)
        SW_EMIT(e, "    to%s = %s != 0 || %s != 0;\n", to->path, real, imaginary);
    else if (to->type->has_halves)
        SW_EMIT(e, "    to%s = SW_AS_FLOAT(%s);\n", to->path, real);
    else
        SW_EMIT(e, "    to%s = (%s)%s;\n", to->path, sw_spelling_of(to->type), real);
}

const char *sw_converted(sw_emitter *e, const char *value, const sw_type *from, const sw_type *to) {
    if (from->native == to->native) return value;
    const char *name, *source = sw_c_type(e, from), *target = sw_c_type(e, to);
    if (to->has_halves) sw_emit_file(e, "common/halves.h");
    if (sw_declare(e, "convert", from->native, to, 0, &name)) {
        SW_EMIT(e, "SW_FUNCTION %s %s(SW_IN(%s) from) {\n    %s to;\n", target, name, source,
                target);
        sw_each_number(e, to, from, convert_number, NULL);
        SW_EMIT(e, "    return to;\n}\n");
    }
    return SW_TEXT(e, "%s(%s)", name, value);
}
