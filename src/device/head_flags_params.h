/* The contract of device/head_flags.h. A family that reads head flags binds them with
 * sw_bind_head_flags(), and has an sw_head_args named `heads` in its args. */
#pragma once
#include "device/contract.h"

/* The kinds of head flags. */
#define SW_HEADS_OF_ROWS 1       /* Segments of one length, whose flags are computed. */
#define SW_HEADS_OF_BOUNDARIES 2 /* Segments that adjoin, with gaps only before and after them. */
#define SW_HEADS_OF_RANGES 3     /* Segments anywhere, with gaps between them. */

#define SW_HEAD_OPTIONS(X) X(heads, 0, 3, 2, 1) /* Their kind, or 0 if there are no segments. */

typedef struct {
    int64_t row_length; /* For rows. */
    uint32_t *starts;   /* For the other two kinds: a bitmap of the items that start a segment. */
    int64_t *extent;    /* For boundaries: the first and the last. */
    uint32_t *inside;   /* For ranges: a bitmap of the items that lie in one. */
} sw_head_args;
