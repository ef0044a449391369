/* What the radix sort and the merge sort share between host and kernels. */
#pragma once

/* An item is a key and perhaps a value, and each of these columns has an array of its own. */
enum { SW_KEY_COLUMN, SW_VALUE_COLUMN, SW_COLUMNS };

/* Where items lie. The first pass reads the input, and the passes then go back and forth between
 * two buffers, as with CUB's DoubleBuffer. The alternate buffer is scratch. A column's output
 * buffer is the caller's output if that is a plain array, and otherwise scratch too. */
enum { SW_INPUT, SW_ALTERNATE_BUFFER, SW_OUTPUT_BUFFER, SW_LOCATIONS };

typedef struct {
    int64_t address[SW_LOCATIONS][SW_COLUMNS];
} sw_buffers;
