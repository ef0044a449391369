/* An array and one of its axes, seen as `outer` matrices, each of `length` rows and `inner`
 * columns. The axis runs down the columns, so each column is one line. */
#pragma once
#include "device/contract.h"

typedef struct {
    int64_t outer, length, inner;
} sw_columns;
