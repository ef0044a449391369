/* Types, which describe the layout of an item in memory as NumPy's dtypes do. Types are interned
 * and never freed, so two are equal exactly when their addresses are. */
#pragma once
#include "base/buffer.h"

/* A GPU thread keeps a value of up to this size in registers. A larger record is called large. */
enum { SW_REGISTER_BYTES = 256 };

/* Kinds of value. Up to SW_COMPLEX, each converts implicitly to those after it. A time is an
 * int64. */
typedef enum { SW_LOGICAL, SW_INTEGER, SW_REAL, SW_COMPLEX, SW_TIME, SW_COMPOSITE } sw_category;

/* A string (bytes, text or opaque) is represented as a record with one field, `chars`, which is a
 * subarray of unsigned integers. Code that walks through a record's numbers thus loads, stores and
 * orders strings with no special case. */

struct sw_type {
    sw_kind kind;
    sw_category category;
    /* `swapped` means that the bytes are in the opposite order to the machine's. */
    bool swapped, is_unsigned;
    bool has_gaps;     /* Some byte belongs to no field. */
    bool has_overlaps; /* Some byte belongs to two fields. */
    bool has_nothing;  /* It or some part is empty, so its C type has a dummy member. */
    /* Whether it has such a leaf at any depth. Halves are 16-bit floats. */
    bool has_floats, has_halves, has_strings, has_times;
    bool has_declared_parts;    /* Some part has a declared alignment. */
    int depth;                  /* How deep records and subarrays nest in it. */
    int unit;                   /* A time's unit, from device/scalar/units.h. */
    int64_t multiple;           /* A time's tick is this many units. */
    int64_t declared_alignment; /* From sw_with_alignment(), or 0. */
    const char *const *titles;  /* NumPy's field titles: NULL, or an entry for each field. */
    int64_t size;
    int64_t alignment;      /* That of its widest number, even where the layout misaligns it. */
    int64_t numbers;        /* How many numbers it holds, at any depth. */
    int64_t count;          /* How many fields or subarray items it has. */
    const sw_field *fields; /* A record's or string's fields; otherwise NULL. */
    const sw_type *item;    /* A subarray's item type; otherwise NULL. */
    /* The type that operators see: C layout, native byte order, and float for 16-bit floats. Empty
     * types get a nonzero size, since C has no empty types. */
    const sw_type *native;
    struct sw_type *next_in_bucket; /* A link in the interning hash table. */
};

static inline bool sw_is_number(const sw_type *type) { return type->category != SW_COMPOSITE; }
static inline bool sw_is_time(const sw_type *type) { return type->category == SW_TIME; }
static inline bool sw_is_record(const sw_type *type) { return type->kind == SW_KIND_RECORD; }
static inline bool sw_is_string(const sw_type *type) { return type->fields && !sw_is_record(type); }
/* Whether the type is a leaf: a number or a string, which NumPy does not take apart. */
static inline bool sw_is_leaf(const sw_type *type) { return !type->item && !sw_is_record(type); }

static inline int64_t sw_char_count(const sw_type *string) { return string->fields[0].type->count; }

/* The item type of a subarray of any number of dimensions. Any other type is returned as it is. */
static inline const sw_type *sw_innermost(const sw_type *type) {
    return type->item ? sw_innermost(type->item) : type;
}

static inline const char *sw_title(const sw_type *record, int64_t field) {
    return record->titles ? record->titles[field] : NULL;
}

/* Whether two strings are equal, or both NULL. */
static inline bool sw_same_text(const char *a, const char *b) {
    return a && b ? strcmp(a, b) == 0 : a == b;
}

static inline bool sw_declares_alignment(const sw_type *type) {
    return type->declared_alignment || type->has_declared_parts;
}

/* The declared alignment if it divides the size, so that every item of an array can have it.
 * Otherwise 0. */
static inline int64_t sw_usable_alignment(const sw_type *type) {
    int64_t declared = type->declared_alignment;
    return declared && type->size % declared == 0 ? declared : 0;
}

/* Returns the interned type equal to `draft`, or NULL on failure. A NULL `native` in the draft
 * means that the type is its own native type. */
const sw_type *sw_intern(const sw_type *draft);
/* The string type of `length` characters. `kind` is SW_KIND_BYTES, SW_KIND_TEXT or
 * SW_KIND_OPAQUE. */
const sw_type *sw_string(sw_kind kind, size_t length);
/* A leaf type in the machine's byte order. Any other type is returned as it is. */
const sw_type *sw_unswapped(const sw_type *type);

/* The type of a record's field, or of a subarray's item. A number gives itself, as if broadcast. */
static inline const sw_type *sw_part(const sw_type *type, int64_t index) {
    return type->fields ? type->fields[index].type : type->item ? type->item : type;
}

/* The record with these fields in C layout, or NULL on failure. It sets the offsets in `fields`. */
const sw_type *sw_aligned_record(sw_field *fields, int64_t count);
/* Whether the type is a record whose fields are named f0, f1, ..., as those of a tuple are. */
bool sw_is_tuple(const sw_type *type);

/* Gives the type that replaces two corresponding leaves, or fails with NULL. */
typedef const sw_type *sw_leaf_rule(const sw_type *a, const sw_type *b, const void *context);
/* Builds a type by applying `rule` to each pair of corresponding leaves of `a` and `b`, which have
 * the same structure. The result has the field names of `a`. It is `a` itself if no leaf changes,
 * and otherwise has C layout. */
const sw_type *sw_merge_leaves(const sw_type *a, const sw_type *b, sw_leaf_rule *rule,
                               const void *context);

/* A type as text for messages, such as "int32" or "record (r: uint8, v: float32[3])". */
typedef struct {
    char text[200];
} sw_type_text;
sw_type_text sw_describe(const sw_type *type);
#define SW_NAME_OF(type) (sw_describe(type).text)
