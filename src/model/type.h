/* Layouts of items in memory. */
#pragma once
#include "base/buffer.h"

/* A GPU thread keeps a value of up to this size in registers. */
enum { SW_REGISTER_BYTES = 256 };

/* Up to SW_COMPLEX, in the order in which values convert without a cast. A time is an int64. */
typedef enum { SW_LOGICAL, SW_INTEGER, SW_REAL, SW_COMPLEX, SW_TIME, SW_COMPOSITE } sw_category;

/* A string, which is bytes, text or opaque, is built as a record whose one field, `chars`, is a
 * subarray of unsigned integers. So what walks through numbers loads, stores and orders it. */

struct sw_type {
    sw_kind kind;
    sw_category category;
    bool swapped, is_unsigned;
    bool has_gaps;     /* Some byte belongs to no field. */
    bool has_overlaps; /* Some byte belongs to two. */
    bool has_nothing;  /* It, or some part, has no number, and its C type a stand-in. */
    bool has_floats, has_halves, has_strings, has_times;
    bool has_declared_parts;
    int depth;
    int unit; /* Of a time, which counts in `multiple` of them. */
    int64_t multiple;
    int64_t declared_alignment; /* Or 0. */
    const char *const *titles;  /* NULL, or one for each field. */
    int64_t size;
    int64_t alignment; /* Of its widest number, wherever that lies. */
    int64_t numbers;   /* How many it holds, at any depth. */
    int64_t count;     /* Of fields, or of a subarray's items. */
    const sw_field *fields;
    const sw_type *item;
    /* What operators see: C layout, native byte order, and float for 16-bit floats. What has no
     * bytes gets some, since C has no such types. */
    const sw_type *native;
    struct sw_type *next_in_bucket;
};

static inline bool sw_is_number(const sw_type *type) { return type->category != SW_COMPOSITE; }
static inline bool sw_is_time(const sw_type *type) { return type->category == SW_TIME; }
static inline bool sw_is_record(const sw_type *type) { return type->kind == SW_KIND_RECORD; }
static inline bool sw_is_string(const sw_type *type) { return type->fields && !sw_is_record(type); }
/* A leaf is a number or a string: what NumPy does not take apart. */
static inline bool sw_is_leaf(const sw_type *type) { return !type->item && !sw_is_record(type); }

static inline int64_t sw_char_count(const sw_type *string) { return string->fields[0].type->count; }

static inline const sw_type *sw_innermost(const sw_type *type) {
    return type->item ? sw_innermost(type->item) : type;
}

static inline const char *sw_title(const sw_type *record, int64_t field) {
    return record->titles ? record->titles[field] : NULL;
}

static inline bool sw_same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static inline bool sw_declares_alignment(const sw_type *type) {
    return type->declared_alignment || type->has_declared_parts;
}

/* The declared alignment, if every item of an array can have it; else 0. */
static inline int64_t sw_usable_alignment(const sw_type *type) {
    int64_t declared = type->declared_alignment;
    return declared && type->size % declared == 0 ? declared : 0;
}

/* The one lasting type equal to `draft`, whose `native` is NULL if it is its own. */
const sw_type *sw_intern(const sw_type *draft);
/* SW_KIND_BYTES, SW_KIND_TEXT or SW_KIND_OPAQUE. */
const sw_type *sw_string(sw_kind kind, size_t length);
/* A leaf in the machine's byte order, and anything else as it is. */
const sw_type *sw_unswapped(const sw_type *type);

/* The type of a record's field or a subarray's item. A number stands for each of its parts. */
static inline const sw_type *sw_part(const sw_type *type, int64_t index) {
    return type->fields ? type->fields[index].type : type->item ? type->item : type;
}

/* A record in C layout. Sets the offsets in `fields`. */
const sw_type *sw_aligned_record(sw_field *fields, int64_t count);
/* Whether the fields are f0, f1, ..., as a tuple's are. */
bool sw_is_tuple(const sw_type *type);

/* Gives the type for two leaves that lie in the same place, or fails with NULL. */
typedef const sw_type *sw_number_rule(const sw_type *a, const sw_type *b, const void *context);
/* Applies `rule` throughout `a` and `b`, which have one structure. The result has the names of `a`;
 * it is `a` itself if no number changes, and otherwise has C layout. */
const sw_type *sw_merge_numbers(const sw_type *a, const sw_type *b, sw_number_rule *rule,
                                const void *context);

/* For messages: "int32", or "record (r: uint8, v: float32[3])". */
typedef struct {
    char text[200];
} sw_type_text;
sw_type_text sw_describe(const sw_type *type);
#define SW_NAME_OF(type) (sw_describe(type).text)
