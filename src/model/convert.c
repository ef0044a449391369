/* Type promotion and implicit conversion. Each `*_objection` function returns NULL if a conversion
 * is allowed, and otherwise the remedy for the error message. */
#include "model/convert.h"
#include "base/numbers.h"
#include "model/times.h"

static const sw_type *integer_of(int64_t size, bool is_unsigned) {
    return sw_scalar((is_unsigned ? SW_KIND_UINT8 : SW_KIND_INT8) + __builtin_ctzll(size));
}

/* The size of the smallest float that NumPy considers to hold the type's values, or for a complex
 * type its parts. */
static int64_t float_size_for(const sw_type *type) {
    return type->category <= SW_INTEGER ? sw_min(2 * type->size, 8) : type->alignment;
}

static const sw_type *promote_numbers(const sw_type *a, const sw_type *b) {
    if (a->category > b->category) return promote_numbers(b, a);
    if (a->kind == b->kind || a->category == SW_LOGICAL) return sw_scalar(b->kind);
    if (b->category == SW_INTEGER) {
        if (a->is_unsigned == b->is_unsigned)
            return integer_of(sw_max(a->size, b->size), a->is_unsigned);
        int64_t size = sw_max(a->size << a->is_unsigned, b->size << b->is_unsigned);
        return size > 8 ? SW_FLOAT64 : integer_of(size, false);
    }
    int64_t size = sw_max(float_size_for(a), float_size_for(b));
    if (b->category == SW_COMPLEX) return size > 4 ? SW_COMPLEX128 : SW_COMPLEX64;
    if (size == 2 && a->category == SW_INTEGER) return sw_scalar(b->kind);
    return size > 4 ? SW_FLOAT64 : SW_FLOAT32;
}

bool sw_any_leaves(const sw_type *a, const sw_type *b,
                   bool (*test)(const sw_type *a, const sw_type *b)) {
    a = sw_innermost(a), b = sw_innermost(b);
    if (sw_is_leaf(a) && sw_is_leaf(b)) return test(a, b);
    for (int64_t i = 0; i < (sw_is_record(a) ? a : b)->count; i++)
        if (sw_any_leaves(sw_is_record(a) ? sw_part(a, i) : a, sw_is_record(b) ? sw_part(b, i) : b,
                          test))
            return true;
    return false;
}

bool sw_mixes_signs(const sw_type *a, const sw_type *b) {
    return a->category == SW_INTEGER && b->category == SW_INTEGER &&
           promote_numbers(a, b)->category == SW_REAL;
}

sw_status sw_check_signs(const sw_type *a, const sw_type *b, const char *what) {
    if (!sw_any_leaves(a, b, sw_mixes_signs)) return SW_OK;
    return sw_fail(SW_ERROR_TYPE,
                   "%s: %s and %s mix uint64 with signed integers, which no type holds exactly. "
                   "Cast one to the other's type.",
                   what, SW_NAME_OF(a), SW_NAME_OF(b));
}

/* The common type of two leaves, one of which converts to the other. */
static const sw_type *promote_leaves(const sw_type *a, const sw_type *b) {
    if (sw_is_string(a)) return sw_unswapped(sw_char_count(a) < sw_char_count(b) ? b : a);
    if (sw_is_time(a) && sw_is_time(b)) return sw_promote_times(a, b);
    if (sw_is_time(a) || sw_is_time(b)) return (sw_is_time(a) ? a : b)->native;
    return promote_numbers(a, b);
}

/* The common type of two fields. If that is the first one's type, it keeps its byte order. */
static const sw_type *promote_fields(const sw_type *a, const sw_type *b, const void *unused) {
    (void)unused;
    const sw_type *both = promote_leaves(a, b);
    return both && both->kind == a->kind && both->native == a->native ? a : both;
}

static const char *number_objection(const sw_type *from, const sw_type *to,
                                    sw_strictness strictness) {
    if (strictness == SW_ANY_NUMBER) return NULL;
    if (from->category > to->category) return "Cast the value in the operator.";
    if (strictness == SW_MAY_NARROW || (from->category <= SW_INTEGER && to->category >= SW_REAL))
        return NULL;
    return promote_numbers(from->native, to->native) == to->native
               ? NULL
               : "Use the wider type there, or narrow on purpose, with a cast or by naming the "
                 "accumulator (dtype=).";
}

static const char *time_objection(const sw_type *from, const sw_type *to,
                                  sw_strictness strictness) {
    if (from->category <= SW_INTEGER && to->kind == SW_KIND_TIMEDELTA) return NULL;
    if (from->kind != to->kind) return "Cast the value in the operator.";
    sw_time_scale scale;
    sw_casting needed = sw_time_casting(from, to);
    if (needed == SW_CAST_UNSAFE || !sw_scale_between(from, to, &scale))
        return "Their units do not convert.";
    return needed <= SW_CAST_SAFE || strictness != SW_KEEP_VALUE ? NULL
                                                                 : "Use the finer unit there.";
}

static const char *leaf_objection(const sw_type *from, const sw_type *to,
                                  sw_strictness strictness) {
    if (sw_is_string(from) || sw_is_string(to)) {
        if (from->kind != to->kind) return "A string converts only to a string of its kind.";
        bool fits = sw_char_count(from) <= sw_char_count(to) || strictness != SW_KEEP_VALUE;
        return fits ? NULL : "Use the longer string there.";
    }
    if (sw_is_time(from) || sw_is_time(to)) return time_objection(from, to, strictness);
    return number_objection(from, to, strictness);
}

/* Whether some field name is at different positions in the two records. Converting by position
 * would then silently swap fields. */
static bool reorders_names(const sw_type *from, const sw_type *to) {
    if (!from->fields || !to->fields || sw_is_tuple(from)) return false;
    for (int64_t i = 0; i < from->count; i++) {
        if (strcmp(from->fields[i].name, to->fields[i].name) == 0) continue;
        for (int64_t j = 0; j < to->count; j++)
            if (strcmp(from->fields[i].name, to->fields[j].name) == 0) return true;
    }
    return false;
}

static const char *objection(const sw_type *from, const sw_type *to, sw_strictness strictness) {
    if (from->native == to->native) return NULL;
    if (sw_is_leaf(from) && sw_is_leaf(to)) return leaf_objection(from, to, strictness);
    if (sw_is_leaf(from) || sw_is_leaf(to))
        return "Numbers and records do not convert; make one from the other with sw.map.";
    if (from->count != to->count || (from->kind != to->kind && !sw_is_tuple(from)))
        return "Records convert by position, so they need the same structure.";
    if (reorders_names(from, to))
        return "The same names are in another order; rearrange them with sw.map.";
    for (int64_t i = 0; i < (from->item ? 1 : from->count); i++) {
        const char *found = objection(sw_part(from, i), sw_part(to, i), strictness);
        if (found) return found;
    }
    return NULL;
}

sw_status sw_check_conversion(const sw_type *from, const sw_type *to, sw_strictness strictness,
                              const char *what) {
    const char *fix = objection(from, to, strictness);
    if (!fix) return SW_OK;
    return sw_fail(SW_ERROR_TYPE, "%s: cannot convert %s to %s. %s", what, SW_NAME_OF(from),
                   SW_NAME_OF(to), fix);
}

const sw_type *sw_promote(const sw_type *a, const sw_type *b) {
    if (!a || !b) return NULL;
    if (sw_is_tuple(a) && !sw_is_leaf(b) && !sw_is_tuple(b)) return sw_promote(b, a);
    bool only_one_way = sw_is_time(b) && sw_is_leaf(a) && !leaf_objection(a, b, SW_ANY_NUMBER);
    if (!only_one_way && sw_check_conversion(b, a, SW_ANY_NUMBER, "no common type") != SW_OK)
        return NULL;
    if (sw_is_leaf(a)) return promote_leaves(a, b);
    return sw_merge_leaves(a, b, promote_fields, NULL);
}
