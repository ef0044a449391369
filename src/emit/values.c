/* Emits the C types in which operators see values. */
#include "base/numbers.h"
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

const char *sw_declarator(sw_emitter *e, const sw_type *type, const char *name) {
    if (!type->item) return SW_TEXT(e, "%s %s", sw_c_type(e, type), name);
    return sw_declarator(e, type->item,
                         SW_TEXT(e, "%s[%" PRId64 "]", name, sw_max(1, type->count)));
}

/* How many 32-bit words to put in a union with a field of a native record, or 0 for none. NVRTC
 * gives each number a register, however narrow, but keeps a string or subarray packed if a union
 * overlays it with words. The union must not move any field. */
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

void sw_emit_type(sw_emitter *e, const char *name, const sw_type *type) {
    const char *spelled = sw_c_type(e, type);
    SW_EMIT(e, "typedef %s %s;\n", spelled, name);
}
