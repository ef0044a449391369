/* Builds and interns types, and describes them for messages. */
#include "model/type.h"
#include "base/hash.h"
#include "base/numbers.h"
#include "base/process.h"
#include "model/times.h"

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

/* The number types, indexed by kind and then by whether their bytes are swapped. */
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

size_t sw_size_of(const sw_type *type) { return type ? (size_t)type->size : 0; }

static bool same_layout(const sw_type *a, const sw_type *b) {
    if (a->kind != b->kind || a->size != b->size || a->count != b->count || a->item != b->item ||
        a->swapped != b->swapped || a->unit != b->unit || a->multiple != b->multiple ||
        a->declared_alignment != b->declared_alignment)
        return false;
    for (int64_t i = 0; a->fields && b->fields && i < a->count; i++)
        if (a->fields[i].type != b->fields[i].type || a->fields[i].offset != b->fields[i].offset ||
            strcmp(a->fields[i].name, b->fields[i].name) != 0 ||
            !sw_same_text(sw_title(a, i), sw_title(b, i)))
            return false;
    return true;
}

/* Copies a type into one allocation, with its fields and their names and titles. */
static sw_type *permanent_copy(const sw_type *draft) {
    size_t count = draft->fields ? (size_t)draft->count : 0;
    size_t size = sizeof(sw_type) + count * (sizeof(sw_field) + sizeof(char *));
    for (size_t i = 0; i < count; i++) {
        const char *title = sw_title(draft, (int64_t)i);
        size += strlen(draft->fields[i].name) + (title ? strlen(title) : 0) + 2;
    }
    sw_type *type = malloc(size);
    if (!type) return NULL;
    *type = *draft;
    sw_field *fields = (sw_field *)(type + 1);
    const char **titles = (const char **)(fields + count);
    char *texts = (char *)(titles + count);
    for (size_t i = 0; i < count; i++) {
        const char *title = sw_title(draft, (int64_t)i);
        fields[i] = draft->fields[i];
        fields[i].name = texts;
        texts = stpcpy(texts, draft->fields[i].name) + 1;
        titles[i] = title ? texts : NULL;
        if (title) texts = stpcpy(texts, title) + 1;
    }
    if (draft->fields) type->fields = fields, type->titles = titles;
    if (!type->native) type->native = type;
    return type;
}

const sw_type *sw_intern(const sw_type *draft) {
    static sw_type *buckets[1024];
    if (draft->kind < SW_KIND_SUBARRAY && !draft->declared_alignment)
        return &numbers[draft->kind][draft->swapped];
    if (draft->size > SW_MAX_TYPE_BYTES || draft->numbers > SW_MAX_TYPE_BYTES)
        return REFUSE("a type may have at most %d bytes and as many numbers, got %" PRId64
                      " and %" PRId64,
                      SW_MAX_TYPE_BYTES, draft->size, draft->numbers);
    if (draft->depth > SW_MAX_TYPE_DEPTH)
        return REFUSE("a type may nest at most %d deep", SW_MAX_TYPE_DEPTH);
    uint64_t hash = (uint64_t)draft->size + (uintptr_t)draft->item + (uint64_t)draft->multiple;
    for (int64_t i = 0; draft->fields && i < draft->count; i++)
        hash = sw_hash(draft->fields[i].name, strlen(draft->fields[i].name),
                       hash + (uintptr_t)draft->fields[i].type);
    sw_type **bucket = &buckets[hash % SW_COUNT_OF(buckets)];
    sw_lock();
    sw_type *type = *bucket;
    while (type && !same_layout(type, draft)) type = type->next_in_bucket;
    if (!type && (type = permanent_copy(draft))) {
        type->next_in_bucket = *bucket;
        *bucket = type;
    }
    sw_unlock();
    if (!type) sw_fail_for_memory();
    return type;
}

/* Updates the summary fields of `whole` for the `count` values of type `part` that it contains. */
static void add_part(sw_type *whole, const sw_type *part, int64_t count) {
    whole->has_gaps |= part->has_gaps;
    whole->has_overlaps |= part->has_overlaps;
    whole->has_nothing |= part->has_nothing || whole->count == 0;
    whole->has_floats |= part->has_floats;
    whole->has_halves |= part->has_halves;
    whole->has_strings |= part->has_strings;
    whole->has_times |= part->has_times;
    whole->has_declared_parts |= sw_declares_alignment(part);
    whole->depth = (int)sw_max(whole->depth, sw_is_string(whole) ? 0 : part->depth + 1);
    whole->alignment = sw_max(whole->alignment, part->alignment);
    whole->numbers += sw_max(1, part->numbers) * count;
}

const sw_type *sw_subarray(const sw_type *item, size_t count) {
    if (!item) return NULL;
    if (count > SW_MAX_TYPE_BYTES)
        return REFUSE("a subarray may have at most %d items, got %zu", SW_MAX_TYPE_BYTES, count);
    sw_type draft = {.kind = SW_KIND_SUBARRAY,
                     .category = SW_COMPOSITE,
                     .size = item->size * (int64_t)count,
                     .count = (int64_t)count,
                     .item = item};
    add_part(&draft, item, sw_max(1, draft.count));
    if (item->native != item || count == 0) {
        sw_type native = {.kind = draft.kind, .category = draft.category, .count = draft.count};
        native.item = item->native;
        native.size = native.item->size * sw_max(1, draft.count);
        add_part(&native, native.item, sw_max(1, draft.count));
        if (!(draft.native = sw_intern(&native))) return NULL;
    }
    return sw_intern(&draft);
}

/* Sets the fields' offsets as a C compiler would, and returns the struct's size. */
static size_t lay_out(sw_field *fields, int64_t count) {
    int64_t end = 0, alignment = 1;
    for (int64_t i = 0; i < count; i++) {
        end = sw_round_up(end, fields[i].type->alignment);
        fields[i].offset = (size_t)end;
        end += fields[i].type->size;
        alignment = sw_max(alignment, fields[i].type->alignment);
    }
    return (size_t)sw_round_up(sw_max(end, 1), alignment);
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

static const sw_type *composite(sw_kind kind, size_t size, const sw_field *fields, size_t count);

/* Checks a record's field names, finds its gaps, overlaps and native type, and interns it. `work`
 * is working space for as many fields. */
static const sw_type *finish_record(sw_type *draft, sw_field *work) {
    size_t count = (size_t)draft->count, covered = 0;
    memcpy(work, draft->fields, count * sizeof *work);
    qsort(work, count, sizeof *work, by_name);
    for (size_t i = 1; i < count; i++)
        if (by_name(&work[i - 1], &work[i]) == 0)
            return REFUSE("record: two fields are named '%s'", work[i].name);
    qsort(work, count, sizeof *work, by_offset);
    for (size_t i = 0; i < count; i++) {
        const sw_type *type = work[i].type;
        add_part(draft, type, 1);
        draft->has_gaps |= work[i].offset > covered;
        draft->has_overlaps |= work[i].offset < covered && type->size;
        covered = (size_t)sw_max((int64_t)covered, (int64_t)work[i].offset + type->size);
    }
    draft->has_gaps |= covered < (size_t)draft->size;

    for (size_t i = 0; i < count; i++)
        work[i] = (sw_field){draft->fields[i].name, draft->fields[i].type->native, 0};
    sw_type native = {.kind = draft->kind, .count = draft->count, .fields = work};
    native.size = (int64_t)lay_out(work, draft->count);
    if (!same_layout(&native, draft) &&
        !(draft->native = composite(draft->kind, (size_t)native.size, work, count)))
        return NULL;
    return sw_intern(draft);
}

static const sw_type *composite(sw_kind kind, size_t size, const sw_field *fields, size_t count) {
    sw_field *work = malloc((count + 1) * sizeof *work);
    if (!work) return sw_fail_for_memory(), NULL;
    sw_type draft = {.kind = kind,
                     .category = SW_COMPOSITE,
                     .swapped = kind == SW_KIND_TEXT && fields->type->item->swapped,
                     .has_nothing = count == 0,
                     .has_strings = kind != SW_KIND_RECORD,
                     .size = (int64_t)size,
                     .alignment = 1,
                     .count = (int64_t)count,
                     .fields = count ? fields : work + 1};
    const sw_type *type = finish_record(&draft, work);
    free(work);
    return type;
}

const sw_type *sw_record(size_t size, const sw_field *fields, size_t count) {
    if (!fields && count) return REFUSE("record: the fields are NULL");
    if (size > SW_MAX_TYPE_BYTES || count > SW_MAX_TYPE_BYTES)
        return REFUSE("a record may have at most %d bytes and as many fields, got %zu and %zu",
                      SW_MAX_TYPE_BYTES, size, count);
    for (size_t i = 0; i < count; i++) {
        if (!fields[i].type) return NULL;
        if (!fields[i].name) return REFUSE("record: field %zu has no name", i);
        if (fields[i].offset > size || (size_t)fields[i].type->size > size - fields[i].offset)
            return REFUSE("record: field '%s' (%s at offset %zu) ends past the record's %zu bytes",
                          fields[i].name, SW_NAME_OF(fields[i].type), fields[i].offset, size);
    }
    return composite(SW_KIND_RECORD, size, fields, count);
}

static const sw_type *string_of(sw_kind kind, const sw_type *character, size_t length) {
    if (length > (size_t)(SW_MAX_TYPE_BYTES / character->size))
        return REFUSE("a string may have at most %d bytes, got %zu characters", SW_MAX_TYPE_BYTES,
                      length);
    const sw_field chars = {"chars", sw_subarray(character, length), 0};
    return chars.type ? composite(kind, (size_t)chars.type->size, &chars, 1) : NULL;
}

const sw_type *sw_string(sw_kind kind, size_t length) {
    return string_of(kind, kind == SW_KIND_TEXT ? SW_UINT32 : SW_UINT8, length);
}

const sw_type *sw_bytes(size_t length) { return sw_string(SW_KIND_BYTES, length); }
const sw_type *sw_text(size_t length) { return sw_string(SW_KIND_TEXT, length); }
const sw_type *sw_opaque(size_t length) { return sw_string(SW_KIND_OPAQUE, length); }

static const sw_type *time_of(sw_kind kind, const char *unit) {
    sw_type draft = {.kind = kind,
                     .category = SW_TIME,
                     .has_times = true,
                     .size = 8,
                     .alignment = 8,
                     .numbers = 1};
    return sw_parse_unit(unit ? unit : "", &draft) == SW_OK ? sw_intern(&draft) : NULL;
}

const sw_type *sw_datetime(const char *unit) { return time_of(SW_KIND_DATETIME, unit); }
const sw_type *sw_timedelta(const char *unit) { return time_of(SW_KIND_TIMEDELTA, unit); }

const sw_type *sw_swapped(const sw_type *scalar) {
    if (!scalar) return NULL;
    if (!sw_is_leaf(scalar))
        return REFUSE("swapped: expected a number type, got %s. Swap its fields instead.",
                      SW_NAME_OF(scalar));
    if (scalar->alignment == 1) return scalar;
    if (sw_is_string(scalar))
        return string_of(scalar->kind, sw_swapped(sw_part(scalar, 0)->item),
                         (size_t)sw_char_count(scalar));
    sw_type draft = *scalar;
    draft.swapped = !draft.swapped;
    return sw_intern(&draft);
}

const sw_type *sw_unswapped(const sw_type *type) { return type->swapped ? sw_swapped(type) : type; }

const sw_type *sw_with_titles(const sw_type *record, const char *const *titles) {
    if (!record) return NULL;
    if (!sw_is_record(record)) return REFUSE("titles are for records, got %s", SW_NAME_OF(record));
    sw_type draft = *record;
    draft.titles = titles;
    return sw_intern(&draft);
}

const sw_type *sw_with_alignment(const sw_type *type, size_t alignment) {
    if (!type) return NULL;
    if (alignment & (alignment - 1) || alignment > SW_MAX_TYPE_BYTES)
        return sw_fail(SW_ERROR_VALUE, "an alignment must be a power of two up to %d, got %zu",
                       SW_MAX_TYPE_BYTES, alignment),
               NULL;
    sw_type draft = *type;
    draft.declared_alignment = (int64_t)alignment;
    return sw_intern(&draft);
}

bool sw_is_tuple(const sw_type *type) {
    char name[24];
    for (int64_t i = 0; type->fields && i < type->count; i++) {
        snprintf(name, sizeof name, "f%" PRId64, i);
        if (strcmp(type->fields[i].name, name) != 0) return false;
    }
    return sw_is_record(type);
}

const sw_type *sw_merge_leaves(const sw_type *a, const sw_type *b, sw_leaf_rule *rule,
                               const void *context) {
    if (sw_is_leaf(a)) return rule(a, b, context);
    if (a->item) { /* `b` may be a tuple, whose fields differ. */
        const sw_type *item = a->item;
        for (int64_t i = 0; item && i < (b->fields ? b->count : 1); i++)
            item = sw_merge_leaves(item, sw_part(b, i), rule, context);
        return sw_subarray(item, (size_t)a->count);
    }
    sw_field *fields = malloc(((size_t)a->count + 1) * sizeof *fields);
    if (!fields) return sw_fail_for_memory(), NULL;
    bool changed = false;
    for (int64_t i = 0; i < a->count; i++) {
        fields[i] = a->fields[i];
        fields[i].type = sw_merge_leaves(a->fields[i].type, sw_part(b, i), rule, context);
        changed |= fields[i].type != a->fields[i].type;
        if (!fields[i].type) break;
    }
    const sw_type *merged = changed ? sw_aligned_record(fields, a->count) : a;
    free(fields);
    return merged;
}

static void describe(sw_buffer *text, const sw_type *type) {
    static const char *const string_names[] = {"S", "U", "V"};
    if (type->swapped) sw_buffer_print(text, "byte-swapped ");
    if (sw_is_time(type)) {
        sw_buffer_print(text, "%s64[", type->kind == SW_KIND_DATETIME ? "datetime" : "timedelta");
        sw_print_unit(text, type);
        sw_buffer_print(text, "]");
    } else if (sw_is_number(type)) {
        sw_buffer_print(text, "%s", number_names[type->kind]);
    } else if (sw_is_string(type)) {
        sw_buffer_print(text, "%s%" PRId64, string_names[type->kind - SW_KIND_BYTES],
                        sw_char_count(type));
    } else if (type->item) {
        describe(text, sw_innermost(type));
        for (; type->item; type = type->item) sw_buffer_print(text, "[%" PRId64 "]", type->count);
    } else {
        sw_buffer_print(text, "record (");
        for (int64_t i = 0; i < type->count && text->size < sizeof(sw_type_text); i++) {
            sw_buffer_print(text, "%s%s: ", i ? ", " : "", type->fields[i].name);
            describe(text, type->fields[i].type);
        }
        sw_buffer_print(text, ")");
    }
}

sw_type_text sw_describe(const sw_type *type) {
    sw_buffer text = {0};
    sw_type_text result;
    describe(&text, type);
    int capacity = sizeof result.text - sizeof "...";
    snprintf(result.text, sizeof result.text, "%.*s%s", capacity, text.data ? text.data : "",
             text.size > (size_t)capacity ? "..." : "");
    sw_buffer_free(&text);
    return result;
}
