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

/* Writes word_t and key_word(). Returns whether the sort is of keys only, and then writes
 * key_of_word() too. */
static bool emit_words(sw_emitter *e, const sw_bound_job *job, const sw_radix_options *options) {
    const sw_bound_order *order = &job->order;
    bool descending = order->options.descending != 0;
    sw_expression key = sw_decoded_key(e, job);
    const char *word = sw_word_of_key(e, job), *bits = sw_bits_from_word(e, key.type, descending);
    if (options->nans_go_by_sign) {
        const char *type = sw_c_type(e, order->key_type);
        word = SW_TEXT(e, "sw_%s_radix(%s, %d)", type, key.text, descending);
        if (bits) bits = SW_TEXT(e, "sw_%s_from_radix(word, %d)", type, descending);
    }
    SW_EMIT(e,
            "typedef %s word_t;\n"
            "SW_FUNCTION word_t key_word(const int64_t *params, SW_IN(key_bytes) key) {\n"
            "    return %s;\n}\n",
            sw_c_type(e, sw_words_type(order->key_type)), word);
    bool is_keys_only = bits && !order->key && !job->options.has_values && !options->bit_range;
    if (is_keys_only)
        SW_EMIT(e,
                "SW_FUNCTION key_bytes key_of_word(word_t word) {\n"
                "    key_bytes key;\n    key.part[0] = %s;\n    return key;\n}\n",
                bits);
    return is_keys_only;
}

static sw_status compose(const void *options, void *operands, sw_emitter *e, sw_recipe *recipe) {
    sw_bound_job *job = operands;
    SW_TRY(sw_type_order(e->arena, &job->order, job->columns[SW_KEY_COLUMN].type));
    SW_TRY(sw_emit_columns(e, job));
    sw_radix_constants constants = {.keys_only = emit_words(e, job, options),
                                    .key_bits = 8 * sw_max(1, sw_key_bytes(job->order.key_type))};
    if (e->for_gpu)
        sw_shape_radix_blocks(e, job, options, &constants, recipe);
    else
        sw_shape_radix_tasks(e, job, &constants, recipe);
    SW_KEEP_CONSTANTS(e, recipe, SW_ALL_RADIX_CONSTANTS, &constants);
    return SW_OK;
}

/* With small tiles, a short input takes long positions too, so that tests reach them. */
static bool needs_long_positions(const sw_call *call) {
    return call->queue.device != SW_CPU &&
           sw_reaches(&call->queue, call->count, call->small_tiles ? 20001 : 1LL << 32);
}

sw_status sw_run_radix(sw_queue queue, const sw_sort_job *job) {
    static const sw_family family = {compose, sizeof(sw_radix_args), SW_NAMES(SW_RADIX_OPTIONS),
                                     sizeof(sw_radix_options)};
    int bits = job->end_bit - job->first_bit;
    sw_radix_args args = {.heads = job->heads.args,
                          .count = job->count,
                          .key_words = sw_max(1, job->key_words),
                          .later_words = job->later_words,
                          .first_bit = bits ? job->first_bit : 0,
                          .bit_mask = bits ? UINT64_MAX >> (64 - bits) : 0};
    sw_call call;
    sw_bound_job bound;
    sw_status status = sw_bind_job(&call, queue, job, &bound, &args.buffers);
    const sw_radix_options options = {.multi_word = job->key_words > 1,
                                      .bit_range = job->has_bit_range,
                                      .nans_go_by_sign = job->nans_go_by_sign,
                                      .leaves_gaps = job->leaves_gaps,
                                      .long_positions = needs_long_positions(&call)};
    if (status == SW_OK) status = sw_call_run(&call, &family, &options, &bound, &args);
    return sw_call_end(&call, status);
}
