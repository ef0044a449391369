/* The entry point and the composer. plan.c has the planners. */
#include "families/order_statistics/host.h"
#include "base/numbers.h"
#include "families/order_statistics/plan_host.h"
#include "host/sort_job.h"
#include "host/tasks.h"
#include "model/typing.h"
#include "model/words.h"

#include <stdatomic.h>

enum {
    MOST_FINALIST_BYTES = 16384, /* Any GPU's block holds these, and as many candidates. */
    /* A miss holds up a whole GPU, but costs the CPU only another pass. Tests want many. */
    GPU_SIGMAS = 5,
    CPU_SIGMAS = 3,
    SMALL_SIGMAS = 1,
    WARP_LENGTH = 1024,
    SMALL_WARP_LENGTH = 100,
    /* So few lines can each have a block at no cost, which is quicker for all but short ones. */
    FEW_LINES = 128,
    FEW_LINES_WARP_LENGTH = 512,
};
static const int64_t WIDE_LENGTH = 1LL << 31;

typedef struct {
    sw_node *x, *out, *indices_out;
    sw_bound_order order;
    sw_bound_segments segments;
    const sw_type *between_type;
} operands;

static int64_t entry_bytes(const sw_type *key, bool has_wide_indices) {
    return sw_key_bytes(key) > 4 || has_wide_indices ? 16 : 8;
}

bool sw_finds_ranks(const sw_type *key, int64_t k, int64_t length) {
    return sw_key_bytes(key) <= 8 &&
           k <= MOST_FINALIST_BYTES / entry_bytes(key, length >= WIDE_LENGTH);
}

/* An expression for the word of item `i`, or of the one at `address` unless that is NULL. That of a
 * 16-bit float in an array comes from its bits, with no conversion to float and back. */
static const char *word_of_item(sw_emitter *e, const operands *bound, const char *address) {
    const sw_node *x = bound->x;
    const sw_type *type = bound->order.key_type;
    if (sw_key_bytes(type) > 8) return "0"; /* Only sorted lines have such keys. */
    if (!bound->order.key && x->kind == SW_ITER_ARRAY && type->category == SW_REAL &&
        type->has_halves && !type->swapped && x->alignment == 2) {
        const char *bits =
            SW_TEXT(e, "*(const uint16_t *)%s", address ? address : sw_address(e, x));
        return sw_word_of_half(e, bits, type, false);
    }
    const sw_expression item = {
        address ? SW_TEXT(e, "%s(%s)", sw_loader(e, x->type, x->alignment), address)
                : sw_item(e, x),
        x->type};
    const char *key = bound->order.key ? sw_applied(e, bound->order.key, &item) : item.text;
    return SW_TEXT(e, "%s(%s)", sw_words_function(e, type, false, NULL), key);
}

/* With a stride, only a line's first item needs the divisions that find an address. */
static void emit_words(sw_emitter *e, const operands *bound, bool has_stride) {
    const char *origin = has_stride ? sw_address(e, bound->x) : "i";
    const char *word =
        word_of_item(e, bound, has_stride ? "sw_memory(origin + index * stride)" : NULL);
    SW_EMIT(e,
            "SW_FUNCTION int64_t origin_at(const int64_t *params, int64_t i) {\n"
            "    return (int64_t)%s;\n}\n"
            "SW_FUNCTION word_t word_at(const int64_t *params, int64_t origin, int64_t index,\n"
            "                           int64_t stride) {\n"
            "%s    return %s;\n}\n",
            origin, has_stride ? "" : "    const int64_t i = origin + index;\n", word);
}

static void emit_nan(sw_emitter *e, const sw_type *type) {
    const char *words = sw_words_function(e, type, false, NULL);
    SW_EMIT(e,
            "SW_FUNCTION item_t nan_item(void) {\n"
            "    const uint64_t bits = %s;\n"
            "    %s nan;\n"
            "    sw_move_bytes(&nan, &bits, sizeof nan);\n"
            "    return nan;\n}\n"
            "SW_FUNCTION word_t nan_word(void) { return %s(nan_item()); }\n",
            sw_is_time(type) ? "(uint64_t)1 << 63" : "0x7ff8000000000000U",
            sw_is_time(type) ? "int64_t" : "double", words);
}

/* NumPy's interpolation, which starts from the nearer item, with every step rounded to its type.
 * Unlike NumPy's, the difference of two integers does not wrap. */
static void emit_between(sw_emitter *e, const sw_type *item, const sw_type *type) {
    const char *result = sw_c_type(e, type), *real = sw_is_time(type) ? "double" : result;
    const char *gap =
        item->category == SW_REAL ? sw_as_stored(e, "b - a", item) : "(uint64_t)b - (uint64_t)a";
    const char *share =
        sw_as_stored(e, SW_TEXT(e, "(%s)(is_near ? weight : 1 - weight)", real), type);
    const char *step = sw_as_stored(e, SW_TEXT(e, "(%s)(%s) * %s", real, gap, share), type);
    const char *value =
        sw_as_stored(e, SW_TEXT(e, "is_near ? (%s)a + step : (%s)b - step", result, result), type);
    SW_EMIT(e,
            "SW_FUNCTION void between_put(const int64_t *params, int64_t i, item_t a, item_t b,\n"
            "                             double weight) {\n"
            "    const bool is_near = weight < 0.5;\n"
            "    const %s step = (%s)(%s);\n"
            "    values_put(params, i, %s);\n}\n",
            result, result, step, value);
}

static sw_status type_operands(sw_arena *arena, operands *bound) {
    SW_TRY(sw_check_order_repeatable(&bound->order));
    SW_TRY(sw_check_repeatable(bound->x));
    SW_TRY(sw_type_input(arena, bound->x, NULL));
    SW_TRY(sw_type_order_key(arena, &bound->order, bound->x->type));
    SW_TRY(sw_type_output(arena, bound->out,
                          bound->between_type ? bound->between_type : bound->x->type));
    return sw_type_output(arena, bound->indices_out, SW_INT64);
}

static sw_status compose(const void *chosen, void *given, sw_emitter *e, sw_recipe *recipe) {
    const sw_order_statistics_options *options = chosen;
    operands *bound = given;
    SW_TRY(type_operands(e->arena, bound));
    const sw_type *item = bound->x->type, *key = bound->order.key_type;
    const sw_order_statistics_constants constants = {
        .entry_bytes = entry_bytes(key, options->has_wide_indices),
        .spreads_nan = options->stores != SW_STORES_BEST && !bound->order.key &&
                       (item->category == SW_REAL || sw_is_time(item)),
        .sigmas = e->small_tiles ? SMALL_SIGMAS
                  : e->for_gpu   ? GPU_SIGMAS
                                 : CPU_SIGMAS,
        .warp_length = e->small_tiles ? SMALL_WARP_LENGTH : WARP_LENGTH,
        .block_shared_bytes = e->limits->shared_per_block,
        .multiprocessor_shared_bytes = e->limits->shared_per_multiprocessor,
        .multiprocessors = e->limits->multiprocessors};
    SW_KEEP_CONSTANTS(e, recipe, SW_ORDER_STATISTICS_CONSTANTS, &constants);
    recipe->kernels = sw_order_statistics_kernels(options->lines, e->for_gpu);
    if (!e->for_gpu || options->lines == SW_SORTED_LINES)
        sw_shape_tasks(e, 0, recipe);
    else
        recipe->threads = SW_WARP, recipe->shared_bytes = e->limits->shared_per_block;

    if (options->lines == SW_SEGMENTS_OF_ITEMS) SW_TRY(sw_emit_segments(e, &bound->segments));
    sw_emit_type(e, "word_t", sw_key_bytes(key) > 4 ? SW_UINT64 : SW_UINT32);
    sw_emit_type(e, "item_t", item);
    emit_words(e, bound, options->has_stride);
    sw_emit_input(e, "x", bound->x, item, false);
    sw_emit_output(e, "indices", bound->indices_out, SW_INT64, false);
    if (constants.spreads_nan) emit_nan(e, item);
    sw_emit_output(e, "values", bound->out, bound->between_type ? bound->between_type : item,
                   false);
    if (bound->between_type) emit_between(e, item, bound->between_type);
    return SW_OK;
}

static const sw_family family = {compose, sizeof(sw_order_statistics_args),
                                 SW_NAMES(SW_ORDER_STATISTICS_OPTIONS),
                                 sizeof(sw_order_statistics_options)};

/* Binds an output that may be zeroed, and finds how many items it holds. */
static sw_status bind_output(sw_binder *binder, const sw_iter *out, sw_node **node,
                             int64_t *count) {
    static const sw_iter nowhere = {.kind = SW_ITER_DISCARD};
    return sw_bind_with_capacity(binder, "out", out && out->kind ? out : &nowhere, SW_WRITTEN, node,
                                 count);
}

static int64_t kind_of_lines(const sw_call *call, const sw_order_statistics *asked) {
    if (asked->is_sorted) return SW_SORTED_LINES;
    if (asked->segments) return SW_SEGMENTS_OF_ITEMS;
    int64_t longest = call->small_tiles ? SMALL_WARP_LENGTH
                      : sw_reaches(&call->queue, asked->lines, FEW_LINES + 1)
                          ? WARP_LENGTH
                          : FEW_LINES_WARP_LENGTH;
    bool is_long =
        call->queue.device == SW_CPU || sw_reaches(&call->queue, asked->length, longest + 1);
    return is_long ? SW_LONG_LINES : SW_SHORT_LINES;
}

/* A different seed for each call. Results do not depend on it. */
static uint64_t new_seed(void) {
    static _Atomic uint64_t calls;
    return (atomic_fetch_add_explicit(&calls, 1, memory_order_relaxed) + 1) * 0xd1342543de82ef95U;
}

static sw_status bind_and_run(sw_call *call, const sw_order_statistics *asked) {
    sw_binder *binder = &call->binder;
    operands bound = {.between_type = sw_bind_type(binder, asked->between_type)};
    sw_order_statistics_args args = {.lines = asked->lines,
                                     .length = asked->length,
                                     .out_stride = asked->out_stride,
                                     .k = asked->k,
                                     .flip = -(int64_t)asked->largest,
                                     .seed = new_seed(),
                                     .rounding = asked->method,
                                     .repeats = asked->repeats,
                                     .all_fractions = asked->fractions,
                                     .fraction_count = asked->fraction_count};
    sw_shape shape;
    SW_TRY(sw_bind_whole(binder, "x", asked->x, 0, &shape, &bound.x));
    SW_TRY(sw_bind_order(binder, &(sw_order){.key = asked->key}, &bound.order));
    SW_TRY(bind_output(binder, asked->out, &bound.out, &args.out_count));
    SW_TRY(bind_output(binder, asked->indices_out, &bound.indices_out, &args.index_count));
    if (asked->segments) {
        SW_TRY(sw_bind_segments(binder, asked->segments, &bound.segments));
        args.segments = sw_args_of_segments(asked->segments);
        args.has_ranges = asked->segments->ends != NULL;
        args.boundaries = asked->boundaries->data;
    }
    const sw_node *x = bound.x;
    const bool has_stride = x->kind == SW_ITER_ARRAY && x->order == SW_SCATTERED &&
                            x->lengths[0] % sw_max(asked->length, 1) == 0;
    if (has_stride) args.stride = x->strides[0];
    const sw_order_statistics_options options = {
        .stores = !asked->fractions     ? SW_STORES_BEST
                  : asked->between_type ? SW_STORES_BETWEEN
                                        : SW_STORES_ITEM,
        .lines = kind_of_lines(call, asked),
        .has_stride = has_stride,
        .has_wide_indices = sw_reaches(&call->queue, asked->length, WIDE_LENGTH)};
    call->count = shape.count;
    return sw_call_run(call, &family, &options, &bound, &args);
}

sw_status sw_find_order_statistics(const char *name, sw_queue queue,
                                   const sw_order_statistics *asked) {
    sw_call call;
    sw_call_begin(&call, name, queue);
    return sw_call_end(&call, bind_and_run(&call, asked));
}
