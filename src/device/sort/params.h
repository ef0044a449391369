/* The contract between host/sort_job.c and the kernels of both sorts. */
#pragma once
#include "device/head_flags_params.h"

/* An item is a key and perhaps a value, and each of these columns has an array of its own. */
enum { SW_KEY_COLUMN, SW_VALUE_COLUMN, SW_COLUMNS };

/* Where items lie. The first pass reads the input, and the passes then go back and forth between
 * two buffers, as with CUB's DoubleBuffer. The alternate buffer is scratch. A column's output
 * buffer is the caller's output if that is a plain array, and otherwise scratch too. */
enum { SW_INPUT, SW_ALTERNATE_BUFFER, SW_OUTPUT_BUFFER, SW_LOCATIONS };

/* An array is plain if it can serve as a buffer: it has the column's type, and is contiguous and
 * aligned. The last three are masks, with a bit for each column. */
#define SW_SORT_OPTIONS(X)                                                                         \
    X(has_values, 1, 0)                                                                            \
    X(has_second_input, 0, 0, 1) /* A merge's. Its keys follow those of the first. */              \
    X(second_is_plain, 0)                                                                          \
    X(given_outputs, 3, 1) /* The columns that have an output. */                                  \
    X(plain_inputs, 3, 0)                                                                          \
    X(plain_outputs, 3, 0)

#define SW_SORT_CONSTANTS(X)                                                                       \
    X(buffers_are_outputs, 1, 0) /* Every output that matters is its column's output buffer. */

/* The member `buffers` of a sort's args. */
typedef struct {
    int64_t address[SW_LOCATIONS][SW_COLUMNS];
    int64_t first_count; /* The items of a merge's first input. */
} sw_buffers;

#ifndef SW_HOST
typedef struct {
    uint32_t part[1];
} sw_example_bytes;

/* Generated for each call. A column's item is the bytes that it has in its input, as an array
 * `part` of the units of units.h. The functions serve inputs and outputs of any layout. */
SW_GENERATED_TYPE(key_bytes, sw_example_bytes);
SW_FUNCTION key_bytes key_read(const int64_t *params, int64_t i);
SW_FUNCTION void key_write(const int64_t *params, int64_t i, SW_IN(key_bytes) bytes);
#if SW_HAS_VALUES
SW_GENERATED_TYPE(value_bytes, sw_example_bytes);
SW_FUNCTION value_bytes value_read(const int64_t *params, int64_t i);
SW_FUNCTION void value_write(const int64_t *params, int64_t i, SW_IN(value_bytes) bytes);
#endif
#if SW_HAS_SECOND_INPUT
SW_FUNCTION key_bytes second_read(const int64_t *params, int64_t i);
#endif
#endif
