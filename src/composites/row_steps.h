/* Checks and steps that the composites on rows share. */
#pragma once
#include "composites/steps.h"
#include "model/row_list.h"

/* sw_check_together() for arguments of which any may be rows. */
sw_status sw_check_rows_together(const sw_argument *arguments, int count);

/* A step that sets out[i] = x[indices[i]], where `x` is rows and `indices` a temporary. With
 * `count`, an int64 on the device, it does so for at most that many, and `out` has any length. */
sw_status sw_gather_rows(sw_composite *composite, const char *argument, const sw_iter *x,
                         sw_iter indices, const int64_t *count, const sw_iter *out);

/* Where a step should store a count that later steps read: in the output `count` if that is an
 * int64 in memory, or else in a temporary. `count` may be NULL. */
sw_iter sw_readable_count(sw_composite *composite, const sw_iter *count);
/* A step that copies such a temporary to `count`, which must hold numbers up to `most`. */
sw_status sw_store_count(sw_composite *composite, sw_iter readable, const sw_iter *count,
                         int64_t most);

typedef enum {
    SW_ROWS_ASCEND, /* The orders of a sort: whether one row goes strictly before another. */
    SW_ROWS_DESCEND,
    SW_ROWS_FORM_GROUPS, /* Ascending, but so that the rows of one key make one run. */
    SW_ROWS_ARE_ONE_KEY, /* The equality of sw_unique(), in which NaN equals NaN. */
    SW_ROWS_ARE_EQUAL,   /* == on every element. */
} sw_row_test;

/* An operator on two indices that compares those rows, element by element from the first. Its
 * description points into itself and the arena. */
typedef struct {
    sw_op op;
    sw_iter captures[3], keys;
    sw_op to_words;
    sw_named_type word_type;
    int64_t width;
} sw_row_relation;
sw_status sw_relate_rows(sw_arena *arena, const char *argument, const sw_iter *x, sw_row_test test,
                         sw_row_relation *relation);
