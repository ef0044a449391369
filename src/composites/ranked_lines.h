/* The lines that top_k and quantile rank, viewed so that they follow one another in C order. */
#pragma once
#include "composites/repeated_lines.h"
#include "composites/steps.h"
#include "families/order_statistics/host.h"

enum { SW_RANKED_ITEM_COST = 4 /* For an sw_line_algorithm. */ };

typedef struct {
    sw_iter x;      /* A view of the input, with the lines' axes last. */
    sw_shape shape; /* The view's. */
    int64_t count, length;
    int64_t repeats; /* How many items of the input each of the view's stands for. */
    const sw_type *item_type, *key_type;
    bool is_scattered; /* They are quicker to copy than to read in place. */
    sw_arena arena;    /* For the view. */
    int64_t inline_arena[64];
} sw_ranked_lines;

/* Finds the types of the items of `x` and of their keys. `key` may be NULL. */
sw_status sw_inspect_ranked(const sw_iter *x, const sw_op *key, const sw_type **item_type,
                            const sw_type **key_type);

/* Views the lines of `x` along the axes whose bits are set in `axes`, or all for -1. Their items
 * are in C order; or with `any_order`, in that of memory, and once each where an array repeats them
 * along those axes. `key` may be NULL. The caller frees the arena, after a failure too. */
sw_status sw_view_ranked_lines(const sw_queue *queue, const sw_iter *x, int64_t axes,
                               bool any_order, const sw_op *key, sw_ranked_lines *lines);
/* Sets `x` to the view; or if its lines are scattered, to a temporary that a step copies it to. */
sw_status sw_pack_ranked_lines(sw_composite *composite, const sw_ranked_lines *lines, sw_iter *x);
/* Runs a composite whose steps pack `lines`. Without memory for that, they are read in place. */
sw_status sw_run_ranking(const char *name, sw_queue queue, sw_ranked_lines *lines, sw_steps *steps,
                         const void *arguments);

/* The steps of a top_k that the family cannot do alone. `asked->x` has the shape of `lines`. */
sw_status sw_top_k_by_sorting(sw_composite *composite, const sw_ranked_lines *lines,
                              const sw_order_statistics *asked);
