// The functors that several groups give to CUB. Each has a twin for swath: a built-in for a
// built-in, else C source.
#pragma once
#include "harness/records.cuh"
#include <cuda/std/functional>

using Sum = cuda::std::plus<>;
template <class T> sw_op twin(Sum, T) { return sw_builtin(SW_ADD); }

struct Add {
    template <class T> __device__ T operator()(T a, T b) const { return a + b; }
};
template <class T> sw_op twin(Add, T) { return sw_c_op("T add(T a, T b) { return a + b; }"); }

struct Greener {
    template <class T> __device__ T operator()(const T &x, const T &y) const {
        return x.g > y.g ? x : y;
    }
};
template <class T> sw_op twin(Greener, T) {
    return sw_c_op("T greener(T x, T y) { return x.g > y.g ? x : y; }");
}

struct Odd {
    __device__ bool operator()(int x) const { return x & 1; }
    template <class T> __device__ bool operator()(const T &x) const { return x.g & 1; }
    __device__ bool operator()(const Record<64> &x) const { return x.rest[0] & 1; }
};
inline sw_op twin(Odd, int) { return sw_c_op("bool odd(int x) { return x & 1; }"); }
template <class T> sw_op twin(Odd, T) { return sw_c_op("bool odd(T x) { return x.g & 1; }"); }
inline sw_op twin(Odd, Record<64>) { return sw_c_op("bool odd(T x) { return x.rest[0] & 1; }"); }
