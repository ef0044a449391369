/* Public queries about types and an operator's source, for language bindings. */
#include "model/signature.h"
#include "model/times.h"

#include <stdlib.h>

sw_type_info sw_type_info_of(const sw_type *type) {
    if (!type) return (sw_type_info){0};
    sw_type_info info = {.kind = type->kind,
                         .size = (size_t)type->size,
                         .count = (size_t)(sw_is_string(type) ? sw_char_count(type) : type->count),
                         .item = type->item,
                         .alignment = (size_t)type->declared_alignment,
                         .is_swapped = type->swapped,
                         .has_halves = type->has_halves,
                         .native = type->native};
    if (sw_is_record(type)) info.fields = type->fields, info.titles = type->titles;
    if (sw_is_time(type))
        sw_print_unit(&(sw_buffer){.data = info.unit, .capacity = sizeof info.unit}, type);
    return info;
}

sw_status sw_parameter_type(const char *source, int index, const sw_type **type) {
    if (!source || !type)
        return sw_fail(SW_ERROR_VALUE, "parameter_type: argument 'source' or 'type' is NULL");
    *type = NULL;
    sw_arena arena = {0};
    sw_signature signature = {0};
    sw_status status = sw_parse_signature(&arena, source, &signature);
    if (index < 0) index += signature.parameter_count;
    if (status == SW_OK && index >= 0 && index < signature.parameter_count)
        *type = sw_number_named(signature.parameters[index]);
    sw_arena_free(&arena);
    return status;
}

char *sw_member_name(const char *field) {
    if (!field) return sw_fail(SW_ERROR_VALUE, "member_name: argument 'field' is NULL"), NULL;
    sw_buffer text = {0};
    sw_print_member(&text, field);
    char *name = text.failed ? NULL : strdup(text.data);
    sw_buffer_free(&text);
    if (!name) sw_fail_for_memory();
    return name;
}
