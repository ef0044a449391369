/* Writes one result for each place of segments that lie end to end. */
#pragma once
#include <swath/swath.h>

typedef struct {
    const sw_iter *packed; /* Checked boundaries from 0, as sw_pack_segments() gives them. */
    int64_t segments;
    /* With `x`, segment k copies consecutive items of it from starts[k] on. With both NULL, each
     * place gets its segment's number. */
    const sw_iter *starts, *x;
    const sw_iter *out;   /* Places past its end are left out. */
    const sw_iter *count; /* Gets the number of places. */
} sw_expansion;

sw_status sw_expand_segments(sw_queue queue, const sw_expansion *expansion);
