/* NumPy's can_cast() and its rules for ==. The *level* of a cast is the strictest sw_casting that
 * allows it. */
#include "model/casting.h"
#include "base/numbers.h"
#include "model/times.h"

#include "device/scalar/units.h"

/* Levels beyond sw_casting: casts that NumPy refuses too, and casts that only swath refuses. */
enum { NEVER = SW_CAST_UNSAFE + 1, UNSUPPORTED };

static int worst(int a, int b) { return a > b ? a : b; }

/* Orders the kinds of number: bool, unsigned, signed, real, complex. A cast that does not go down
 * this order is "same kind". */
static int rank(const sw_type *number) { return 2 * (int)number->category - number->is_unsigned; }

static int number_level(const sw_type *from, const sw_type *to) {
    sw_time_scale scale;
    if (sw_is_time(from) && sw_is_time(to)) {
        if (!sw_scale_between(from, to, &scale)) return UNSUPPORTED;
        return from->kind == to->kind ? (int)sw_time_casting(from, to) : SW_CAST_UNSAFE;
    }
    if (sw_is_time(from) || to->kind == SW_KIND_DATETIME) return SW_CAST_UNSAFE;
    if (to->kind == SW_KIND_TIMEDELTA)
        to = SW_INT64;
    else if (from->kind == to->kind)
        return SW_CAST_NO;
    if (sw_promote(from, to)->kind == to->kind) return SW_CAST_SAFE;
    return rank(from) <= rank(to) ? SW_CAST_SAME_KIND : SW_CAST_UNSAFE;
}

static int string_level(const sw_type *from, const sw_type *to) {
    int64_t given = sw_char_count(from), capacity = sw_char_count(to);
    if (from->kind == to->kind && given == capacity) return SW_CAST_NO;
    if (from->kind == to->kind || (from->kind == SW_KIND_BYTES && to->kind == SW_KIND_TEXT))
        return given <= capacity ? SW_CAST_SAFE : SW_CAST_SAME_KIND;
    return to->kind == SW_KIND_BYTES ? SW_CAST_UNSAFE : UNSUPPORTED;
}

/* The characters that NumPy reserves for the text of any value of this number type, which is not a
 * time. */
static int64_t longest_text(const sw_type *number) {
    static const int digits[] = {3, 5, 10, 20};
    if (number->category == SW_LOGICAL) return sizeof "False" - 1;
    if (number->category != SW_INTEGER) return number->category == SW_REAL ? 32 : 64;
    return digits[__builtin_ctzll(number->size)] + !number->is_unsigned;
}

static int leaf_level(const sw_type *from, const sw_type *to) {
    int order = from->swapped == to->swapped ? SW_CAST_NO : SW_CAST_EQUIV;
    if (sw_is_number(from) && sw_is_number(to)) return worst(order, number_level(from, to));
    if (to->kind == SW_KIND_OPAQUE && from->kind != SW_KIND_OPAQUE)
        return from->size <= to->size ? SW_CAST_SAFE : SW_CAST_UNSAFE;
    if (sw_is_string(from) && sw_is_string(to)) return worst(order, string_level(from, to));
    if (from->kind == SW_KIND_OPAQUE || (to->kind == SW_KIND_DATETIME && to->unit == SW_NO_UNIT))
        return UNSUPPORTED;
    if (sw_is_string(from) || sw_is_time(from)) return SW_CAST_UNSAFE;
    return longest_text(from) <= sw_char_count(to) ? SW_CAST_SAFE : SW_CAST_SAME_KIND;
}

static bool same_shape(const sw_type *a, const sw_type *b) {
    if (!a->item || !b->item) return a->item == b->item;
    return a->count == b->count && same_shape(a->item, b->item);
}

static bool same_label(const sw_type *a, const sw_type *b, int64_t field) {
    return strcmp(a->fields[field].name, b->fields[field].name) == 0 &&
           sw_same_text(sw_title(a, field), sw_title(b, field));
}

typedef struct {
    const sw_type *from, *to; /* The innermost parts that make the cast impossible. */
    bool drops_imaginary;
} findings;

static int level(const sw_type *from, const sw_type *to, findings *found);

static int record_level(const sw_type *from, const sw_type *to, findings *found) {
    if (!sw_is_record(to))
        return from->count == 1 ? worst(SW_CAST_UNSAFE, level(sw_part(from, 0), to, found)) : NEVER;
    bool fills = !sw_is_record(from);
    if (!fills && from->count != to->count) return NEVER;
    int needed = fills ? SW_CAST_UNSAFE : from->size == to->size ? SW_CAST_NO : SW_CAST_EQUIV;
    for (int64_t i = 0; i < to->count; i++) {
        needed = worst(needed, level(fills ? from : sw_part(from, i), sw_part(to, i), found));
        if (fills) continue;
        if (from->fields[i].offset != to->fields[i].offset) needed = worst(needed, SW_CAST_EQUIV);
        if (!same_label(from, to, i)) needed = worst(needed, SW_CAST_SAFE);
    }
    return needed;
}

/* The level of a cast between any two types. As in NumPy, a subarray that is cast to or from a
 * record counts as one value, whatever its items are. */
static int level(const sw_type *from, const sw_type *to, findings *found) {
    bool has_record = sw_is_record(from) || sw_is_record(to);
    if (!has_record && (from->item || to->item)) {
        int reshaping = from->item || from->kind == SW_KIND_OPAQUE ? SW_CAST_UNSAFE : SW_CAST_SAFE;
        return worst(same_shape(from, to) ? SW_CAST_NO : reshaping,
                     level(sw_innermost(from), sw_innermost(to), found));
    }
    found->drops_imaginary |=
        from->category == SW_COMPLEX && (to->category == SW_INTEGER || to->category == SW_REAL);
    int needed = has_record ? record_level(from, to, found) : leaf_level(from, to);
    if (needed >= NEVER && !found->from) found->from = from, found->to = to;
    return needed;
}

bool sw_can_cast(const sw_type *from, const sw_type *to, sw_casting casting) {
    return from && to && (unsigned)casting <= SW_CAST_UNSAFE &&
           level(from, to, &(findings){0}) <= (int)casting;
}

bool sw_drops_imaginary(const sw_type *from, const sw_type *to) {
    findings found = {0};
    if (from && to) level(from, to, &found);
    return found.drops_imaginary;
}

sw_status sw_check_cast(const sw_type *from, const sw_type *to, sw_casting casting) {
    static const char *const names[] = {"no", "equiv", "safe", "same_kind", "unsafe"};
    if (!from || !to) return sw_fail(SW_ERROR_TYPE, "the type is NULL (%s)", sw_last_error());
    if ((unsigned)casting > SW_CAST_UNSAFE)
        return sw_fail(SW_ERROR_VALUE, "argument 'casting': expected an sw_casting");
    findings found = {0};
    int needed = level(from, to, &found);
    if (needed <= (int)casting) return SW_OK;
    if (!found.from)
        return sw_fail(SW_ERROR_TYPE, "cannot cast %s to %s under the rule '%s'; it needs '%s'",
                       SW_NAME_OF(from), SW_NAME_OF(to), names[casting], names[needed]);
    const char *why = sw_is_record(found.from)
                          ? "Records cast by position, so they need as many fields."
                      : found.from->kind == SW_KIND_OPAQUE
                          ? "Opaque bytes cast only to bytes. Use a view, or cast them to S first."
                      : found.to->unit == SW_NO_UNIT ? "Give the new type a unit."
                                                     : "Their units are too far apart.";
    return sw_fail(SW_ERROR_TYPE, "cannot cast %s to %s. %s", SW_NAME_OF(found.from),
                   SW_NAME_OF(found.to), why);
}

static bool is_tick_count(const sw_type *number) {
    return number->category <= SW_INTEGER && number->kind != SW_KIND_UINT64;
}

bool sw_may_be_equal(const sw_type *a, const sw_type *b) {
    if (sw_is_string(a) || sw_is_string(b) || sw_is_time(a) == sw_is_time(b))
        return a->kind == b->kind || (a->category <= SW_COMPLEX && b->category <= SW_COMPLEX);
    return sw_is_time(a) ? a->kind == SW_KIND_TIMEDELTA && is_tick_count(b) : sw_may_be_equal(b, a);
}

/* NULL if the types can be compared, and otherwise the reason why not. Fields of records must also
 * have a common type. */
static const char *objection(const sw_type *a, const sw_type *b, bool are_fields) {
    if (a->item || b->item)
        return same_shape(a, b) ? objection(sw_innermost(a), sw_innermost(b), true)
                                : "Subarrays need the same shape.";
    if (sw_is_record(a) != sw_is_record(b)) return "A record compares only with a record.";
    if (sw_is_record(a)) {
        for (int64_t i = 0; i < sw_max(a->count, b->count); i++) {
            if (a->count != b->count || !same_label(a, b, i))
                return "Records need the same names and titles, in the same order.";
            const char *found = objection(sw_part(a, i), sw_part(b, i), true);
            if (found) return found;
        }
        return NULL;
    }
    if (a->kind == SW_KIND_OPAQUE || b->kind == SW_KIND_OPAQUE)
        return a->native == b->native ? NULL : "Opaque bytes compare only with as many.";
    if (sw_is_time(a) && a->kind == b->kind)
        return sw_promote_times(a, b) ? NULL : "Their times have no common unit.";
    bool unrelated = are_fields && sw_is_time(a) != sw_is_time(b) && !sw_may_be_equal(a, b);
    return unrelated ? "Some of their fields have no common type." : NULL;
}

sw_status sw_check_comparable(const sw_type *a, const sw_type *b) {
    const char *why = objection(a, b, false);
    if (!why) return SW_OK;
    return sw_fail(SW_ERROR_TYPE, "cannot compare %s with %s. %s", SW_NAME_OF(a), SW_NAME_OF(b),
                   why);
}
