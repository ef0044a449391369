// Warp shuffles, a tree reduce and a Kogge-Stone scan, like CUB's WarpReduce and WarpScan, for any
// trivially copyable type. The operator must be associative, but needs no identity and need not
// commute: operands keep the order of their lanes.
//
// All 32 lanes call each function. Only the first `valid` lanes hold values. The operator never
// sees those of the others, whose results are unspecified.
#pragma once
#include "operators.cuh"

namespace swath {

constexpr int WARP_SIZE = 32;
constexpr unsigned ALL_LANES = 0xffffffff;

SW_DEVICE int lane_index() { return static_cast<int>(threadIdx.x % WARP_SIZE); }
SW_DEVICE int warp_index() { return static_cast<int>(threadIdx.x / WARP_SIZE); }

// Applies a 32-bit shuffle to each word of a value.
template <class T, class Shuffle> SW_DEVICE T shuffle_words(T value, Shuffle shuffle) {
    unsigned words[(sizeof(T) + 3) / 4] = {};
    memcpy(words, &value, sizeof(T));
#pragma unroll
    for (unsigned &word : words) word = shuffle(word);
    memcpy(&value, words, sizeof(T));
    return value;
}

// The value of the lane `distance` below. A lane that has none keeps its own.
template <class T> SW_DEVICE T shuffle_up(const T &value, int distance) {
    return shuffle_words(value,
                         [=](unsigned word) { return __shfl_up_sync(ALL_LANES, word, distance); });
}

// The value of the lane numbered `lane`, modulo 32.
template <class T> SW_DEVICE T shuffle_from(const T &value, int lane) {
    return shuffle_words(value, [=](unsigned word) { return __shfl_sync(ALL_LANES, word, lane); });
}

// The value of the lane `distance` above. A lane that has none keeps its own.
template <class T> SW_DEVICE T shuffle_down(const T &value, int distance) {
    return shuffle_words(
        value, [=](unsigned word) { return __shfl_down_sync(ALL_LANES, word, distance); });
}

// The unroll factor of a loop over lanes or warps. It unrolls fully for small values, whose
// operators are usually cheap. For large ones it stays a loop, which compiles much faster.
template <class T> constexpr int UNROLLING = sizeof(T) <= 16 ? WARP_SIZE : 1;

// Reduces the values of the first `valid` lanes. The result is in lane 0.
template <class T, class Op> SW_DEVICE T warp_reduce(T value, Op op, int valid = WARP_SIZE) {
    if constexpr (ReduceInstruction<T, Op>::EXISTS)
        if (valid >= WARP_SIZE) return ReduceInstruction<T, Op>::run(value);
#pragma unroll UNROLLING < T>
    for (int distance = 1; distance < WARP_SIZE; distance *= 2) {
        const T right = shuffle_down(value, distance);
        if (lane_index() + distance < valid) value = op(value, right);
    }
    return value;
}

// Reduces the values of all 32 lanes. The result is in every lane.
template <class T, class Op> SW_DEVICE T warp_reduce_all(const T &value, Op op) {
    const T total = warp_reduce(value, op);
    return ReduceInstruction<T, Op>::EXISTS ? total : shuffle_from(total, 0);
}

// An inclusive scan of the values of the first `valid` lanes.
template <class T, class Op> SW_DEVICE T warp_scan(T value, Op op, int valid = WARP_SIZE) {
#pragma unroll UNROLLING < T>
    for (int distance = 1; distance < WARP_SIZE; distance *= 2) {
        const T left = shuffle_up(value, distance);
        if (lane_index() >= distance && lane_index() < valid) value = op(left, value);
    }
    return value;
}

// Integer sums take a shorter path. They can ignore `valid`, since later lanes cannot affect
// earlier ones.
SW_DEVICE unsigned warp_scan(unsigned value, Plus, int = WARP_SIZE) {
#pragma unroll
    for (int distance = 1; distance < WARP_SIZE; distance *= 2)
        value = add_from_below(value, distance);
    return value;
}

SW_DEVICE int warp_scan(int value, Plus op, int = WARP_SIZE) {
    return int(warp_scan(unsigned(value), op));
}

} // namespace swath
