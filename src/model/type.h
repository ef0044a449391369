/* Layouts of items in memory. */
#pragma once
#include "base/buffer.h"

enum { SW_MAX_TYPE_BYTES = 1 << 16, SW_MAX_TYPE_DEPTH = 32 };

/* In the order in which values convert without a cast. */
typedef enum { SW_LOGICAL, SW_INTEGER, SW_REAL, SW_COMPLEX, SW_COMPOSITE } sw_category;

struct sw_type {
    sw_kind kind;
    sw_category category;
    bool swapped, is_unsigned;
    bool has_gaps; /* Some byte belongs to no field. */
    bool has_floats, has_halves;
    int depth;
    int64_t size;
    int64_t alignment; /* Of its widest number, wherever that lies. */
    int64_t numbers;   /* How many it holds, at any depth. */
    int64_t count;     /* Of fields, or of a subarray's items. */
    const sw_field *fields;
    const sw_type *item;
    /* What operators see: C layout, native byte order, and float for 16-bit floats. */
    const sw_type *native;
    struct sw_type *next_in_bucket;
};

static inline bool sw_is_number(const sw_type *type) { return type->category != SW_COMPOSITE; }

/* The type of a record's field or a subarray's item. A number stands for each of its parts. */
static inline const sw_type *sw_part(const sw_type *type, int64_t index) {
    return type->fields ? type->fields[index].type : type->item ? type->item : type;
}

/* A record in C layout. Sets the offsets in `fields`. */
const sw_type *sw_aligned_record(sw_field *fields, int64_t count);
/* Whether the fields are f0, f1, ..., as a tuple's are. */
bool sw_is_tuple(const sw_type *type);

/* Gives the number type for two that lie in the same place, or fails with NULL. */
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
