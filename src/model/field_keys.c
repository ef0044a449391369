/* Keys by field name. Each is an operator in C that copies the fields into a tuple, written once
 * for a record and its names and then kept for the life of the process, as types are. */
#include "base/process.h"
#include "model/lexer.h"
#include "model/type.h"

#include <inttypes.h>
#include <stdlib.h>

typedef struct field_key {
    struct field_key *next;
    sw_op op;
    sw_named_type result;
    char source[];
} field_key;

static const sw_op *lasting_operator(const sw_type *result, const sw_buffer *source) {
    static field_key *keys;
    sw_lock();
    field_key *key = keys;
    while (key && (key->result.type != result || strcmp(key->source, source->data) != 0))
        key = key->next;
    if (!key && (key = malloc(sizeof *key + source->size + 1))) {
        memcpy(key->source, source->data, source->size + 1);
        key->result = (sw_named_type){"Key", result};
        key->op = (sw_op){.source = key->source, .types = &key->result, .type_count = 1};
        key->next = keys;
        keys = key;
    }
    sw_unlock();
    return key ? &key->op : (sw_fail_for_memory(), NULL);
}

/* C cannot assign an array, so a subarray is copied by a loop for each of its dimensions. */
static void print_copy(sw_buffer *source, const sw_field *from, int to) {
    int depth = 0;
    for (const sw_type *type = from->type; type->item; type = type->item, depth++)
        sw_buffer_print(source, "    for (int i%d = 0; i%d < %" PRId64 "; i%d++)\n", depth, depth,
                        type->count, depth);
    sw_buffer_print(source, "    key.f%d", to);
    for (int d = 0; d < depth; d++) sw_buffer_print(source, "[i%d]", d);
    sw_buffer_print(source, " = item.");
    sw_print_member(source, from->name);
    for (int d = 0; d < depth; d++) sw_buffer_print(source, "[i%d]", d);
    sw_buffer_print(source, ";\n");
}

/* Prints the operator that reads the fields, and returns its result's type. Renames `fields`. */
static const sw_type *print_key(sw_arena *arena, sw_buffer *source, sw_field *fields, int count) {
    sw_buffer_print(source, "Key key_of_fields(Item item) {\n");
    if (count == 1 && !fields->type->item) {
        sw_buffer_print(source, "    return item.");
        sw_print_member(source, fields->name);
        sw_buffer_print(source, ";\n}\n");
        return sw_unswapped(fields->type);
    }
    sw_buffer_print(source, "    Key key;\n");
    for (int i = 0; i < count; i++) {
        print_copy(source, &fields[i], i);
        fields[i] = (sw_field){sw_arena_print(arena, "f%d", i), sw_unswapped(fields[i].type), 0};
    }
    sw_buffer_print(source, "    return key;\n}\n");
    return sw_aligned_record(fields, count);
}

static const sw_field *field_named(const sw_field *fields, int64_t count, const char *name) {
    for (int64_t i = 0; i < count; i++)
        if (sw_same_text(fields[i].name, name)) return &fields[i];
    return NULL;
}

/* `chosen` has a place for each of the record's fields. */
static sw_status choose_fields(const sw_type *record, const char *const *names, int count,
                               const char *argument, sw_field *chosen) {
    for (int i = 0; i < count; i++) {
        const sw_field *field = field_named(record->fields, record->count, names[i]);
        if (!field)
            return sw_fail(SW_ERROR_VALUE, "argument '%s': '%s' is not among the fields of %s",
                           argument, names[i] ? names[i] : "(null)", SW_NAME_OF(record));
        if (field_named(chosen, i, names[i]))
            return sw_fail(SW_ERROR_VALUE, "argument '%s' has the field '%s' twice", argument,
                           names[i]);
        chosen[i] = *field;
    }
    return SW_OK;
}

static sw_status make_key(sw_arena *arena, sw_buffer *source, const sw_type *record,
                          const char *const *names, int count, bool others_follow,
                          const sw_op **key) {
    const char *argument = others_follow ? "order" : "key";
    if (!names || count < 1)
        return sw_fail(SW_ERROR_VALUE, "argument '%s': expected at least one field", argument);
    if (!sw_is_record(record))
        return sw_fail(SW_ERROR_VALUE, "argument '%s' names fields, but the items are %s", argument,
                       SW_NAME_OF(record));
    sw_field *chosen = sw_arena_take(arena, ((size_t)record->count + 1) * sizeof *chosen);
    if (!chosen) return sw_fail_for_memory();
    SW_TRY(choose_fields(record, names, count, argument, chosen));
    for (int i = 0, named = count; others_follow && i < record->count; i++)
        if (!field_named(chosen, named, record->fields[i].name))
            chosen[count++] = record->fields[i];
    const sw_type *result = print_key(arena, source, chosen, count);
    if (arena->failed || source->failed) return sw_fail_for_memory();
    return result && (*key = lasting_operator(result, source)) ? SW_OK : sw_last_status();
}

const sw_op *sw_field_key(const sw_type *record, const char *const *names, int count,
                          bool others_follow) {
    sw_arena arena = {0};
    sw_buffer source = {0};
    const sw_op *key = NULL;
    if (record) make_key(&arena, &source, record, names, count, others_follow, &key);
    sw_buffer_free(&source);
    sw_arena_free(&arena);
    return key;
}
