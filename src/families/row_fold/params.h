/* Row fold: reduces and scans of segments of rows, element by element. tasks.h has the algorithm.
 */
#pragma once
#include "device/fold/params.h"
#include "device/rows_params.h"
#include "device/segments_params.h"

#define SW_ROW_FOLD_OPTIONS(X)                                                                     \
    X(is_scan, 0, 1)                                                                               \
    X(checks_segments, 1, 0) /* The offsets are the caller's, so they may be bad or equal. */

#define SW_ROW_FOLD_CONSTANTS(X)                                                                   \
    X(strip, 4)               /* The most columns of a task. */                                    \
    X(batch, 4)               /* The rows that a GPU thread loads at once. */                      \
    X(fewest_blocks, 4)       /* That a multiprocessor must hold, which bounds the registers. */   \
    X(x_bytes, 4)             /* Of an element of dense rows: a power of two, at most 16. */       \
    X(out_bytes, 4)           /* Likewise. */                                                      \
    X(cuts_segments, 1, 1, 0) /* Long segments are cut into pieces; 0 for a sequential fold. */    \
    X(sums_batches, 0, 0, 1)  /* A GPU adds up a batch before it widens that sum. */

typedef struct {
    sw_row_args rows;
    sw_segment_args segments;
    /* NULL; or the offsets are the starts of so many runs, of which the last ends with the rows. */
    const int64_t *run_count;
    int64_t capacity;      /* The most segments whose results `out` holds. */
    int64_t init_stride;   /* From one segment's init to the next one's, in elements. */
    int64_t is_reversed;   /* A scan goes from each segment's last row to its first. */
    int64_t zeroes_gaps;   /* A scan stores zeros for the rows that are in no segment. */
    const uint8_t *inside; /* For that, with ranges: whether each row is in a segment. */
    int64_t is_aligned;    /* A GPU thread's strip of each dense row is one aligned vector. */

    int64_t team_size;           /* The tasks across a row. */
    int64_t segment_teams;       /* The teams that share out the short segments. */
    int64_t chunks, chunk_shift; /* A chunk has at least 2 to that power places. */
    int64_t *owners;             /* Scratch: for each chunk, its piece's segment, or -1. */
    void *partials;              /* Scratch: for each chunk, a row of acc_t. */
    int64_t fan_shift;           /* The tree of partial results has a fan-in of 2 to this power. */
    int64_t level_shift;         /* An entry of the launch's level covers 2 to this power pieces. */
} sw_row_fold_args;

#ifndef SW_HOST
typedef sw_row_fold_args sw_args;

/* Generated for each call. An operand_t is an item_t that has not been widened. */
SW_GENERATED_TYPE(operand_t, float);
/* By their index among the stored elements. */
SW_FUNCTION operand_t element_at(const int64_t *params, int64_t i);
SW_FUNCTION void result_put(const int64_t *params, int64_t i, SW_IN(narrow_t) value);
/* By their bytes, for dense rows. */
SW_FUNCTION operand_t decode_element(const uint8_t *bytes);
SW_FUNCTION void encode_result(uint8_t *bytes, SW_IN(narrow_t) value);
/* Under SW_SUMS_BATCHES. */
SW_FUNCTION operand_t add_operands(SW_IN(operand_t) a, SW_IN(operand_t) b);

#ifdef widened
#define narrowed(total) (total)
#else
SW_FUNCTION item_t widened(SW_IN(operand_t) x);
SW_FUNCTION narrow_t narrowed(SW_IN(acc_t) total);
#endif
#endif
