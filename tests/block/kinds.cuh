// The kinds of array-like. Each holds N items, and calling it gives them as that kind.
#pragma once
#include <swath/block.cuh>
#ifdef WITH_STD
#include <array>
#endif
#ifdef WITH_CUDA_STD
// The emulator's macros, which the toolkit's headers use as names of parameters.
#undef blockDim
#undef gridDim
#include <cuda/std/array>
#include <cuda/std/mdspan>
#include <cuda/std/span>
#endif

// Items need no default constructor.
template <class Array> struct Owning {
    swath::Slot<Array> storage;
    __device__ Array &operator()() { return storage.value; }
};

template <class T, int N> using CArray = Owning<T[N]>;

#ifdef WITH_STD
template <class T, int N> using StdArray = Owning<std::array<T, N>>;
#endif

#ifdef WITH_CUDA_STD
template <class T, int N> using CudaArray = Owning<cuda::std::array<T, N>>;

template <class T, int N> struct Span {
    swath::Items<T, N> storage;
    __device__ auto operator()() { return cuda::std::span<T, N>(storage.at); }
};

template <class T, int N> struct Mdspan {
    swath::Items<T, N> storage;
    __device__ auto operator()() {
        return cuda::std::mdspan<T, cuda::std::extents<int, N>>(storage.at);
    }
};

template <class T, int N> struct SizedSpan {
    swath::Items<T, N> storage;
    __device__ auto operator()() { return swath::sized<N>(cuda::std::span<T>(storage.at, N)); }
};
#endif

// A user's own, whose indexing is not const and whose size() is not static.
template <class T, int N> struct Wrapper {
    swath::Items<T, N> storage;
    struct Rotated {
        T *items;
        __device__ T &operator[](int k) { return items[(k + 1) % N]; }
        __host__ __device__ constexpr unsigned size() const { return N; }
    };
    __device__ Rotated operator()() { return {storage.at}; }
};

template <class T, int N> struct Map {
    swath::Items<swath::Pair<char, T>, N> storage;
    __device__ auto operator()() {
        return swath::map(
            storage, [](auto &pair) -> auto & { return pair.second; });
    }
};

template <class T, int N> struct Reverse {
    Wrapper<T, N> storage;
    __device__ auto operator()() { return swath::reverse(storage()); }
};

template <class T, int N> struct Slice {
    swath::Items<T, 2 * N> storage;
    __device__ auto operator()() { return swath::slice<1, N, 2>(storage); }
};

// Flags, ranks and the like are not pairs, and are held plainly.
template <class T, int N> struct Zip : CArray<T, N> {};
template <class A, class B, int N> struct Zip<swath::Pair<A, B>, N> {
    CArray<A, N> firsts;
    Slice<B, N> seconds;
    __device__ auto operator()() { return swath::zip(firsts(), seconds()); }
};
