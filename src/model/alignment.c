/* sw_cuda_aligned(): lays a record out again, with each field aligned as CUDA aligns it. */
#include "base/numbers.h"
#include "model/type.h"

#include <inttypes.h>
#include <stdlib.h>

static const sw_type *realign(const sw_type *record, int64_t *alignment);

/* Returns a field's type in the new layout, and sets the alignment that the field needs. */
static const sw_type *realign_field(const sw_type *type, int64_t *alignment) {
    if (type->declared_alignment) {
        *alignment = type->declared_alignment;
        return type;
    }
    if (type->item) return sw_subarray(realign_field(type->item, alignment), (size_t)type->count);
    if (sw_is_record(type)) return realign(type, alignment);
    *alignment = sw_is_number(type) ? type->size : type->alignment;
    return type;
}

/* Builds the new record, with `fields` as working space. `asked` is the caller's alignment or 0,
 * and `*alignment` receives the largest that a field needs. */
static const sw_type *lay_out(const sw_type *record, sw_field *fields, int64_t asked,
                              int64_t *alignment) {
    int64_t end = 0, old_end = 0;
    *alignment = 1;
    for (int64_t i = 0; i < record->count; i++) {
        const sw_field *old = &record->fields[i];
        int64_t own = 1;
        if ((int64_t)old->offset < old_end)
            return sw_fail(SW_ERROR_VALUE,
                           "the fields must be in the order of their offsets and not overlap, "
                           "but '%s' starts before the previous one ends",
                           old->name),
                   NULL;
        old_end = (int64_t)old->offset + old->type->size;
        const sw_type *type = realign_field(old->type, &own);
        if (!type) return NULL;
        own = sw_max(own, 1);
        fields[i] = (sw_field){old->name, type, (size_t)sw_round_up(end, own)};
        end = (int64_t)fields[i].offset + type->size;
        *alignment = sw_max(*alignment, own);
    }
    if (asked && asked < *alignment)
        return sw_fail(SW_ERROR_VALUE,
                       "the alignment %" PRId64 " is less than the %" PRId64 " that a field needs",
                       asked, *alignment),
               NULL;
    end = sw_round_up(end, sw_max(asked, *alignment));
    if (end >= record->size) return sw_record((size_t)end, fields, (size_t)record->count);
    return sw_fail(SW_ERROR_VALUE,
                   "the record has %" PRId64 " bytes, more than the %" PRId64 " of its new layout",
                   record->size, end),
           NULL;
}

static const sw_type *realign_to(const sw_type *record, int64_t asked, int64_t *alignment) {
    sw_field *fields = malloc(((size_t)record->count + 1) * sizeof *fields);
    if (!fields) return sw_fail_for_memory(), NULL;
    const sw_type *result = lay_out(record, fields, asked, alignment);
    free(fields);
    return result;
}

static const sw_type *realign(const sw_type *record, int64_t *alignment) {
    return realign_to(record, 0, alignment);
}

const sw_type *sw_cuda_aligned(const sw_type *record, size_t alignment) {
    if (!record || !sw_with_alignment(record, alignment)) return NULL;
    if (!sw_is_record(record))
        return sw_fail(SW_ERROR_VALUE, "only supports structured dtypes, got %s",
                       SW_NAME_OF(record)),
               NULL;
    int64_t needed;
    return sw_with_alignment(realign_to(record, (int64_t)alignment, &needed), alignment);
}
