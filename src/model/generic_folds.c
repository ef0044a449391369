/* The type of a fold whose operator is generic. Its result's type follows from its operands', and
 * is the next step's operand, so the accumulator is widened until that reaches a fixed point. */
#include "model/convert.h"

#include <stdlib.h>

static const sw_type *holding(const sw_type *state, const sw_type *result);

static const sw_type *record_holding(const sw_type *state, const sw_type *result) {
    sw_field *fields = malloc(((size_t)state->count + 1) * sizeof *fields);
    if (!fields) return sw_fail_for_memory(), NULL;
    bool is_wider = false;
    for (int64_t i = 0; i < state->count; i++) {
        fields[i] = state->fields[i];
        fields[i].type = holding(fields[i].type, result->fields[i].type);
        is_wider |= fields[i].type != state->fields[i].type;
    }
    const sw_type *held = is_wider ? sw_aligned_record(fields, state->count) : state;
    free(fields);
    return held;
}

/* `state`, with each field as wide as the result's at its place. Where the two differ in structure
 * it stays as it is, and the fold reports that. */
static const sw_type *holding(const sw_type *state, const sw_type *result) {
    if (sw_is_record(state) && sw_is_record(result) && state->count == result->count)
        return record_holding(state, result);
    if (sw_is_record(state) || sw_is_record(result)) return state;
    /* No integer holds both uint64 and a signed one, and a float would round them. */
    return sw_mixes_signs(state, result) ? SW_UINT64 : sw_promote(state, result);
}

static bool specialise(sw_generic_op generic, const sw_type *left, const sw_type *right,
                       sw_op *op) {
    if (!generic.specialise)
        return sw_fail(SW_ERROR_VALUE, "the generic operator's 'specialise' is NULL"), false;
    sw_status status = generic.specialise(generic.context, left, right, op);
    if (status == SW_OK) return true;
    sw_fail(status, "the operator could not be specialised for %s and %s", SW_NAME_OF(left),
            SW_NAME_OF(right));
    return false;
}

/* Without `item`, the right operand is a state too. */
static const sw_type *widened(sw_generic_op generic, const sw_type *state, const sw_type *item) {
    for (const sw_type *before = NULL; state && state != before;) {
        const sw_type *operands[] = {state, item ? item : state};
        sw_op op;
        const sw_type *result = specialise(generic, operands[0], operands[1], &op)
                                    ? sw_result_type(op, operands, 2)
                                    : NULL;
        before = state;
        state = result ? holding(state, result) : NULL;
    }
    return state;
}

const sw_type *sw_generic_state_type(const sw_type *item, sw_generic_op op, const sw_type *init) {
    return item ? widened(op, init, item->native) : NULL;
}

const sw_type *sw_generic_fold_type(const sw_type *item, sw_generic_op op, const sw_type *init,
                                    bool widens_fields) {
    /* An operator that returns its operands' type gives the type that the fold starts from. */
    const sw_type *type = sw_fold_type(item, sw_c_op("T first(T a, T b) { return a; }"), init);
    if (type && sw_is_record(type)) return widens_fields && !init ? widened(op, type, NULL) : type;
    for (const sw_type *before = NULL; type && type != before;) {
        sw_op special;
        before = type;
        type = specialise(op, type, type, &special) ? sw_fold_type(type, special, NULL) : NULL;
    }
    return type;
}
