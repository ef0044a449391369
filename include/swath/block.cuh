// swath's block and warp library, for CUDA C++17: the counterpart of CUB's Block* and Warp*
// classes. It includes no other header. Primitives are functions that take any array-like
// (block/array_like.cuh), and a count of valid items for a partial tile.
#pragma once
#include "block/adjacent.cuh"
#include "block/atomics.cuh"
#include "block/exchange.cuh"
#include "block/folds.cuh"
#include "block/histogram.cuh"
#include "block/load_store.cuh"
#include "block/merge_sort.cuh"
#include "block/radix_sort.cuh"
#include "block/run_length.cuh"
#include "block/views.cuh"
