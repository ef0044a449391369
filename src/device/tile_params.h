/* The contract between host/tiles.c, which shapes a tile, and device/tile.cuh. */
#pragma once
#include "device/contract.h"

#define SW_TILE_CONSTANTS(X)                                                                       \
    X(thread_items, 12)      /* The most that a thread has: an odd number of strips. */            \
    X(strip, 4, 1)           /* The consecutive items that a thread holds in registers at once. */ \
    X(first_stage, 4096)     /* The kernel's own bytes of shared memory, before the tiles. */      \
    X(prefetch_tiles, 16, 0) /* How far ahead a block prefetches into L2; 0 for not at all. */     \
    X(tree_bits, 5)          /* A node of the look-back tree has 2^tree_bits children. */          \
    X(block_fan_in, 128)     /* How many blocks' totals one block of a reduce gathers. */          \
    X(resident_blocks, 4)    /* How many blocks a multiprocessor should hold. */
