#include "model/type.h"
#include "base/numbers.h"
#include "base/process.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>

#define NUMBER(KIND, SWAPPED, CATEGORY, SIZE, NATIVE)                                              \
    {                                                                                              \
        .kind = (KIND), .category = (CATEGORY), .swapped = (SWAPPED), .size = (SIZE),              \
        .is_unsigned = (KIND) >= SW_KIND_UINT8 && (KIND) <= SW_KIND_UINT64,                        \
        .has_halves = (KIND) != (NATIVE), .alignment = (SIZE) >> ((CATEGORY) == SW_COMPLEX),       \
        .has_floats = (CATEGORY) >= SW_REAL, .numbers = 1, .native = &numbers[NATIVE][0],          \
    }
#define SEEN_AS(KIND, CATEGORY, SIZE, NATIVE)                                                      \
    [KIND] = {NUMBER(KIND, false, CATEGORY, SIZE, NATIVE),                                         \
              NUMBER(KIND, true, CATEGORY, SIZE, NATIVE)}
#define PLAIN(KIND, CATEGORY, SIZE) SEEN_AS(KIND, CATEGORY, SIZE, KIND)

/* By kind, then by whether the bytes are swapped. */
static const sw_type numbers[SW_KIND_SUBARRAY][2] = {
    PLAIN(SW_KIND_BOOL, SW_LOGICAL, 1),
    PLAIN(SW_KIND_INT8, SW_INTEGER, 1),
    PLAIN(SW_KIND_INT16, SW_INTEGER, 2),
    PLAIN(SW_KIND_INT32, SW_INTEGER, 4),
    PLAIN(SW_KIND_INT64, SW_INTEGER, 8),
    PLAIN(SW_KIND_UINT8, SW_INTEGER, 1),
    PLAIN(SW_KIND_UINT16, SW_INTEGER, 2),
    PLAIN(SW_KIND_UINT32, SW_INTEGER, 4),
    PLAIN(SW_KIND_UINT64, SW_INTEGER, 8),
    SEEN_AS(SW_KIND_FLOAT16, SW_REAL, 2, SW_KIND_FLOAT32),
    SEEN_AS(SW_KIND_BFLOAT16, SW_REAL, 2, SW_KIND_FLOAT32),
    PLAIN(SW_KIND_FLOAT32, SW_REAL, 4),
    PLAIN(SW_KIND_FLOAT64, SW_REAL, 8),
    PLAIN(SW_KIND_COMPLEX64, SW_COMPLEX, 8),
    PLAIN(SW_KIND_COMPLEX128, SW_COMPLEX, 16),
};

static const char *const number_names[] = {
    "bool",   "int8",    "int16",    "int32",   "int64",   "uint8",     "uint16",     "uint32",
    "uint64", "float16", "bfloat16", "float32", "float64", "complex64", "complex128",
};

#define REFUSE(...) (sw_fail(SW_ERROR_TYPE, __VA_ARGS__), NULL)

const sw_type *sw_scalar(sw_kind kind) {
    return (unsigned)kind < SW_KIND_SUBARRAY ? &numbers[kind][0]
                                             : REFUSE("scalar: kind %d is not a number", kind);
}

const sw_type *sw_swapped(const sw_type *scalar) {
    if (!scalar) return NULL;
    if (!sw_is_number(scalar))
        return REFUSE("swapped: expected a number type, got %s. Swap its fields instead.",
                      SW_NAME_OF(scalar));
    return &numbers[scalar->kind][scalar->size > 1 && !scalar->swapped];
}

size_t sw_size_of(const sw_type *type) { return type ? (size_t)type->size : 0; }

static bool same_layout(const sw_type *a, const sw_type *b) {
    if (a->size != b->size || a->count != b->count || a->item != b->item) return false;
    for (int64_t i = 0; a->fields && b->fields && i < a->count; i++)
        if (a->fields[i].type != b->fields[i].type || a->fields[i].offset != b->fields[i].offset ||
            strcmp(a->fields[i].name, b->fields[i].name) != 0)
            return false;
    return true;
}

/* One allocation that holds the type, its fields and their names. */
static sw_type *lasting_copy(const sw_type *draft) {
    size_t count = draft->fields ? (size_t)draft->count : 0;
    size_t size = sizeof(sw_type) + count * sizeof(sw_field);
    for (size_t i = 0; i < count; i++) size += strlen(draft->fields[i].name) + 1;
    sw_type *type = malloc(size);
    if (!type) return NULL;
    *type = *draft;
    sw_field *fields = (sw_field *)(type + 1);
    char *names = (char *)(fields + count);
    for (size_t i = 0; i < count; i++) {
        fields[i] = draft->fields[i];
        fields[i].name = names;
        names = stpcpy(names, draft->fields[i].name) + 1;
    }
    if (count) type->fields = fields;
    if (!type->native) type->native = type;
    return type;
}

/* The one lasting type equal to `draft`, whose `native` is NULL if it is its own. */
static const sw_type *intern(const sw_type *draft) {
    static sw_type *buckets[1024];
    if (draft->size > SW_MAX_TYPE_BYTES || draft->numbers > SW_MAX_TYPE_BYTES)
        return REFUSE("a type may have at most %d bytes and as many numbers, got %" PRId64
                      " and %" PRId64,
                      SW_MAX_TYPE_BYTES, draft->size, draft->numbers);
    if (draft->depth > SW_MAX_TYPE_DEPTH)
        return REFUSE("a type may nest at most %d deep", SW_MAX_TYPE_DEPTH);
    uint64_t hash = (uint64_t)draft->size + (uintptr_t)draft->item;
    for (int64_t i = 0; draft->fields && i < draft->count; i++)
        hash = sw_hash(draft->fields[i].name, strlen(draft->fields[i].name),
                       hash + (uintptr_t)draft->fields[i].type);
    sw_type **bucket = &buckets[hash % SW_COUNT_OF(buckets)];
    sw_lock();
    sw_type *type = *bucket;
    while (type && !same_layout(type, draft)) type = type->next_in_bucket;
    if (!type && (type = lasting_copy(draft))) {
        type->next_in_bucket = *bucket;
        *bucket = type;
    }
    sw_unlock();
    if (!type) sw_fail_for_memory();
    return type;
}

const sw_type *sw_subarray(const sw_type *item, size_t count) {
    if (!item) return NULL;
    if (count < 1 || count > SW_MAX_TYPE_BYTES)
        return REFUSE("a subarray must have 1 to %d items, got %zu", SW_MAX_TYPE_BYTES, count);
    sw_type draft = {.kind = SW_KIND_SUBARRAY,
                     .category = SW_COMPOSITE,
                     .has_gaps = item->has_gaps,
                     .has_floats = item->has_floats,
                     .has_halves = item->has_halves,
                     .depth = item->depth + 1,
                     .size = item->size * (int64_t)count,
                     .alignment = item->alignment,
                     .numbers = item->numbers * (int64_t)count,
                     .count = (int64_t)count,
                     .item = item};
    if (item->native != item && !(draft.native = sw_subarray(item->native, count))) return NULL;
    return intern(&draft);
}

/* Sets the offsets as C would, and returns the size. */
static size_t lay_out(sw_field *fields, int64_t count) {
    int64_t end = 0, alignment = 1;
    for (int64_t i = 0; i < count; i++) {
        end = sw_round_up(end, fields[i].type->alignment);
        fields[i].offset = (size_t)end;
        end += fields[i].type->size;
        alignment = sw_max(alignment, fields[i].type->alignment);
    }
    return (size_t)sw_round_up(end, alignment);
}

const sw_type *sw_aligned_record(sw_field *fields, int64_t count) {
    for (int64_t i = 0; i < count; i++)
        if (!fields[i].type) return NULL;
    return sw_record(lay_out(fields, count), fields, (size_t)count);
}

static int by_name(const void *a, const void *b) {
    return strcmp(((const sw_field *)a)->name, ((const sw_field *)b)->name);
}

static int by_offset(const void *a, const void *b) {
    return (int)((const sw_field *)a)->offset - (int)((const sw_field *)b)->offset;
}

/* `spare` has room for the fields. */
static const sw_type *finish_record(sw_type *draft, sw_field *spare) {
    size_t count = (size_t)draft->count, covered = 0;
    memcpy(spare, draft->fields, count * sizeof *spare);
    qsort(spare, count, sizeof *spare, by_name);
    for (size_t i = 1; i < count; i++)
        if (by_name(&spare[i - 1], &spare[i]) == 0)
            return REFUSE("record: two fields are named '%s'", spare[i].name);
    qsort(spare, count, sizeof *spare, by_offset);
    for (size_t i = 0; i < count; i++) {
        const sw_type *type = spare[i].type;
        draft->has_gaps |= type->has_gaps || spare[i].offset > covered;
        covered = (size_t)sw_max((int64_t)covered, (int64_t)spare[i].offset + type->size);
        draft->has_floats |= type->has_floats;
        draft->has_halves |= type->has_halves;
        draft->depth = (int)sw_max(draft->depth, type->depth + 1);
        draft->alignment = sw_max(draft->alignment, type->alignment);
        draft->numbers += type->numbers;
    }
    draft->has_gaps |= covered < (size_t)draft->size;

    for (size_t i = 0; i < count; i++)
        spare[i] = (sw_field){draft->fields[i].name, draft->fields[i].type->native, 0};
    sw_type native = {.size = (int64_t)lay_out(spare, draft->count), .count = draft->count};
    native.fields = spare;
    if (!same_layout(&native, draft) &&
        !(draft->native = sw_record((size_t)native.size, spare, count)))
        return NULL;
    return intern(draft);
}

const sw_type *sw_record(size_t size, const sw_field *fields, size_t count) {
    if (!fields || count < 1) return REFUSE("record: expected at least one field");
    if (size > SW_MAX_TYPE_BYTES)
        return REFUSE("a record may have at most %d bytes, got %zu", SW_MAX_TYPE_BYTES, size);
    for (size_t i = 0; i < count; i++) {
        if (!fields[i].type) return NULL;
        if (!fields[i].name) return REFUSE("record: field %zu has no name", i);
        if (fields[i].offset > size || (size_t)fields[i].type->size > size - fields[i].offset)
            return REFUSE("record: field '%s' (%s at offset %zu) ends past the record's %zu bytes",
                          fields[i].name, SW_NAME_OF(fields[i].type), fields[i].offset, size);
    }
    sw_field *spare = malloc(count * sizeof *spare);
    if (!spare) return sw_fail_for_memory(), NULL;
    sw_type draft = {.kind = SW_KIND_RECORD,
                     .category = SW_COMPOSITE,
                     .size = (int64_t)size,
                     .count = (int64_t)count,
                     .fields = fields};
    const sw_type *type = finish_record(&draft, spare);
    free(spare);
    return type;
}

bool sw_is_tuple(const sw_type *type) {
    char name[24];
    for (int64_t i = 0; type->fields && i < type->count; i++) {
        snprintf(name, sizeof name, "f%" PRId64, i);
        if (strcmp(type->fields[i].name, name) != 0) return false;
    }
    return type->fields;
}

const sw_type *sw_merge_numbers(const sw_type *a, const sw_type *b, sw_number_rule *rule,
                                const void *context) {
    if (sw_is_number(a)) return rule(a, b, context);
    if (a->item)
        return sw_subarray(sw_merge_numbers(a->item, sw_part(b, 0), rule, context),
                           (size_t)a->count);
    sw_field *fields = malloc((size_t)a->count * sizeof *fields);
    if (!fields) return sw_fail_for_memory(), NULL;
    bool changed = false;
    for (int64_t i = 0; i < a->count; i++) {
        fields[i] = a->fields[i];
        fields[i].type = sw_merge_numbers(a->fields[i].type, sw_part(b, i), rule, context);
        changed |= fields[i].type != a->fields[i].type;
    }
    const sw_type *merged = changed ? sw_aligned_record(fields, a->count) : a;
    free(fields);
    return merged;
}

static void describe(sw_buffer *text, const sw_type *type) {
    if (sw_is_number(type)) {
        sw_buffer_print(text, "%s%s", type->swapped ? "byte-swapped " : "",
                        number_names[type->kind]);
    } else if (type->item) {
        const sw_type *innermost = type;
        while (innermost->item) innermost = innermost->item;
        describe(text, innermost);
        for (; type->item; type = type->item) sw_buffer_print(text, "[%" PRId64 "]", type->count);
    } else {
        for (int64_t i = 0; i < type->count && text->size < sizeof(sw_type_text); i++) {
            sw_buffer_print(text, "%s%s: ", i ? ", " : "record (", type->fields[i].name);
            describe(text, type->fields[i].type);
        }
        sw_buffer_print(text, ")");
    }
}

sw_type_text sw_describe(const sw_type *type) {
    sw_buffer text = {0};
    sw_type_text result;
    describe(&text, type);
    int room = sizeof result.text - sizeof "...";
    snprintf(result.text, sizeof result.text, "%.*s%s", room, text.data ? text.data : "",
             text.size > (size_t)room ? "..." : "");
    sw_buffer_free(&text);
    return result;
}
