// Selection in segments, whose lengths the host does not know. It launches the kernels for both
// short and long lines, and each takes its own.
//
// It is compiled only with X(stores, 0) and X(lines, 2).
#include "families/order_statistics/long_gpu.cuh"
#include "families/order_statistics/short_gpu.cuh"
