/* The radix sort's binder and composer, and the generated functions between keys and words. */
#include "families/radix_sort/host.h"
#include "base/numbers.h"
#include "model/words.h"

enum { MOST_ITEM_BYTES = 16, MANY_UNITS = 7, FEW_UNITS = 4 };

/* A key of many units is quicker to extract into words than to move beside values. A CPU stalls on
 * copying values of many units. */
bool sw_radix_can_move(const sw_type *first, const sw_type *second, bool on_gpu) {
    if (!first->size) return false;
    if (!second) return sw_units_in(first) <= MANY_UNITS && first->size <= MOST_ITEM_BYTES;
    return second->size && sw_units_in(first) <= FEW_UNITS &&
           sw_units_in(second) <= (on_gpu ? MANY_UNITS : FEW_UNITS) &&
           first->size + second->size <= MOST_ITEM_BYTES;
}

sw_radix_plan *sw_plan_radix(sw_plan *plan, bool needs_buffers) {
    const sw_sort_job *job = ((const sw_sort_call *)plan->call)->job;
    sw_radix_plan *radix = sw_plan_buffers(plan, needs_buffers, needs_buffers);
    int bits = job->end_bit - job->first_bit;
    radix->count = plan->count;
    radix->later_words = (intptr_t)job->later_words;
    radix->key_words = sw_max(1, job->key_words);
    radix->first_bit = bits ? job->first_bit : 0;
    radix->bit_mask = bits ? (int64_t)(UINT64_MAX >> (64 - bits)) : 0;
    return radix;
}

/* Writes word_t and key_word(). Returns whether the sort is of keys only, and then writes
 * key_of_word() too. */
static bool emit_words(const sw_sort_call *call, sw_emitter *e) {
    const sw_sort_job *job = call->job;
    const sw_bound_order *order = &call->order;
    sw_expression key = sw_decoded_key(e, job);
    const char *value = order->key ? sw_applied(e, order->key, &key) : key.text;
    const char *word = SW_TEXT(
        e, "%s(%s)",
        sw_words_function(e, order->key_type, order->options.descending != 0, order->directions),
        value);
    const char *bits = sw_bits_from_word(e, key.type, order->options.descending != 0);
    if (bits && key.type->has_halves && !order->key)
        word = sw_word_of_half(e, "key.part[0]", key.type, order->options.descending != 0);
    if (job->nans_go_by_sign) {
        const char *type = sw_c_type(e, order->key_type);
        word = SW_TEXT(e, "sw_%s_radix(%s, %d)", type, value, order->options.descending != 0);
        if (bits)
            bits = SW_TEXT(e, "sw_%s_from_radix(word, %d)", type, order->options.descending != 0);
    }
    SW_EMIT(e,
            "typedef %s word_t;\n"
            "SW_FUNCTION word_t key_word(const int64_t *params, SW_IN(key_bytes) key) {\n"
            "    return %s;\n}\n",
            sw_c_type(e, sw_words_type(order->key_type)), word);
    bool is_keys_only =
        bits && !order->key && !job->columns[SW_VALUE_COLUMN].type && !job->has_bit_range;
    if (is_keys_only)
        SW_EMIT(e,
                "SW_FUNCTION key_bytes key_of_word(word_t word) {\n"
                "    key_bytes key;\n    key.part[0] = %s;\n    return key;\n}\n",
                bits);
    sw_emit_define(e, "SW_KEYS_ONLY", is_keys_only);
    sw_emit_define(e, "SW_KEY_BITS", 8 * sw_max(1, sw_key_bytes(order->key_type)));
    sw_emit_define(e, "SW_BIT_RANGE", job->has_bit_range);
    sw_emit_define(e, "SW_MULTI_WORD", job->key_words > 1);
    return is_keys_only;
}

static sw_status compose(sw_call *base, sw_emitter *e, sw_recipe *recipe) {
    sw_sort_call *call = (sw_sort_call *)base;
    SW_TRY(sw_type_order(e->arena, &call->order, call->job->columns[SW_KEY_COLUMN].type));
    SW_TRY(sw_emit_columns(call, e));
    bool is_keys_only = emit_words(call, e);
    sw_emit_define(e, "SW_LEAVES_GAPS", call->job->leaves_gaps);
    if (e->for_gpu)
        sw_shape_radix_blocks(call, e, is_keys_only, recipe);
    else
        sw_shape_radix_tasks(call, e, recipe);
    return SW_OK;
}

sw_status sw_run_radix(sw_queue queue, const sw_sort_job *job) {
    sw_sort_call call;
    sw_status status = sw_bind_job(&call, queue, job, sizeof(sw_radix_plan));
    uint8_t kind[8] = {job->leaves_gaps, job->has_bit_range, job->key_words > 1,
                       sw_is_long_sort(&call.call), job->nans_go_by_sign};
    sw_buffer_append(&call.call.binder.key, kind, sizeof kind);
    return sw_call_end(&call.call, status == SW_OK ? sw_call_run_old(&call.call, compose) : status);
}
