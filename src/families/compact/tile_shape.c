/* The threads and shared memory of the compaction's tile kernel. */
#include "base/numbers.h"
#include "families/compact/call_host.h"
#include "host/tiles.h"
#include "model/typing.h"

/* The bytes of one item over all of an output's arrays. Clears `is_direct` if some array's items
 * cannot each be stored by one instruction of 4 bytes or more. */
static int64_t stored_bytes(const sw_node *output, bool *is_direct) {
    if (output->kind == SW_ITER_ARRAY) {
        *is_direct &= output->type->size == output->type->alignment && output->type->size >= 4;
        return output->type->size;
    }
    if (sw_is_written_late(output)) return output->type->size;
    int64_t bytes = 0;
    for (int i = 0; i < output->part_count; i++) bytes += stored_bytes(output->parts[i], is_direct);
    return bytes;
}

/* How many rows of 32 items a warp gathers in shared memory before it stores them as vectors: about
 * 1.5 KiB of them. 0 if every output can be stored directly, item by item. */
static int choose_staged_rows(const sw_compact_operands *operands) {
    bool is_direct = true;
    int64_t bytes = 1;
    for (int p = 0; p < SW_MOST_PARTITIONS; p++)
        bytes = sw_max(bytes, stored_bytes(operands->parts[p], &is_direct));
    bytes = sw_max(bytes, stored_bytes(operands->values.out, &is_direct));
    return is_direct ? 0 : (int)sw_max(1, 48 / bytes);
}

static bool has_output_operator(const sw_node *output) {
    for (int i = 0; output->kind == SW_ITER_ZIP && i < output->part_count; i++)
        if (has_output_operator(output->parts[i])) return true;
    return output->kind == SW_ITER_MAP_OUTPUT;
}

/* Whether a kept item takes no more shared memory than its index would, and so is packed. */
static bool packs_kept_items(const sw_compact_options *options, const sw_compact_operands *operands,
                             int64_t mode) {
    if (mode != SW_KEEPS || options->partitions > 1) return false;
    sw_node *const outputs[] = {operands->parts[0], operands->values.out};
    int64_t bytes = 0;
    for (int i = 0; i < 2; i++) {
        if (has_output_operator(outputs[i])) return false;
        bytes += stored_bytes(outputs[i], &(bool){true});
    }
    return bytes <= (int64_t)sizeof(uint16_t);
}

bool sw_shape_compaction_tiles(const sw_compact_options *options,
                               const sw_compact_operands *operands, sw_emitter *e,
                               sw_compact_constants *constants, sw_recipe *recipe) {
    const sw_folding *values = &operands->values;
    int64_t mode = constants->mode;
    bool has_gaps = operands->heads.heads > SW_HEADS_OF_ROWS;
    /* A tile stages zeros for the items between segments, even if it will not store them. An
     * output's operator runs when an item is staged, and must not see those. */
    if (has_gaps && !options->zeroes_gaps && has_output_operator(values->out)) return false;
    enum { KEYS, VALUES, TOTALS, LIST, PART0, PART1, PART2, OUT, SEQUENCES };
    /* A mode that keeps only some items lists their 2-byte places in the tile, and has no stage for
     * a whole tile of output. That leaves more shared memory for input in flight. */
    bool packs = packs_kept_items(options, operands, mode);
    bool lists = !packs && (mode == SW_KEEPS || mode == SW_REDUCES_RUNS);
    sw_node list = sw_spare_stage(SW_UINT16), totals = sw_spare_stage(values->running);
    sw_tiled sequences[SEQUENCES] = {{.node = operands->keys}, {.node = values->x}};
    if (lists) sequences[LIST].node = &list;
    if (mode == SW_REDUCES_RUNS) sequences[TOTALS] = (sw_tiled){&totals, 1 << VALUES, 0};
    if (sw_mode_writes_all(mode)) sequences[OUT] = (sw_tiled){values->out, 1 << VALUES, 0};
    if (packs) sequences[PART0].node = operands->parts[0], sequences[OUT].node = values->out;
    int staged_rows = lists ? choose_staged_rows(operands) : 0;
    for (int i = PART0; staged_rows && i <= OUT; i++) {
        sw_node *output = i == OUT ? values->out : operands->parts[i - PART0];
        sequences[i] = (sw_tiled){output, (1U << i) - (1U << PART0), staged_rows};
    }
    /* Fewer blocks get larger tiles, which look back less often. More threads help where every item
     * is listed, as in a partition; and in a segmented scan of small items, where each thread would
     * otherwise fold a long chain of them. */
    bool lists_all = options->partitions > 1;
    bool has_long_chains = mode == SW_SCANS_RUNS && has_gaps && values->x->type->native->size <= 4;
    const sw_tile_style style = {.blocks_per_multiprocessor =
                                     (lists || packs) && !lists_all ? 2 : 3,
                                 .most_threads = lists_all || packs ? 512
                                                 : has_long_chains  ? 384
                                                                    : 256,
                                 .fewest_items = 3,
                                 .most_items = 64,
                                 .looks_back = mode != SW_ONLY_COUNTS,
                                 .checks_fold = sw_mode_folds(mode) && values->is_checked};
    if (operands->keys->type->native->size > SW_REGISTER_BYTES ||
        !sw_shape_tiles(e, &style, sequences, SEQUENCES, constants->aggregate_bytes, recipe))
        return false;
    constants->list_stage = list.stage;
    constants->totals_stage = totals.stage;
    constants->staged_rows = staged_rows;
    constants->packs_kept = packs;
    return true;
}
