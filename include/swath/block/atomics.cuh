// CUDA's atomics for every integer type of 4 or 8 bytes, in shared or global memory. Each returns
// the old value, and is relaxed: use __threadfence() to order other accesses.
#pragma once
#include "intrinsics.cuh"

namespace swath {
namespace detail {

// The type that CUDA's atomics take for an integer. They have no overloads for `long`, which is
// what int64_t is.
template <int BYTES, bool SIGNED> struct AtomicWord;
template <> struct AtomicWord<4, false> { using type = unsigned; };
template <> struct AtomicWord<4, true> { using type = int; };
template <> struct AtomicWord<8, false> { using type = unsigned long long; };
template <> struct AtomicWord<8, true> { using type = long long; };

template <class T> struct Atomic {
    static_assert(T(1) / 2 == 0, "swath: atomic_* take integers");
    using Value = T;
    using Bits = typename AtomicWord<sizeof(T), false>::type;
    using Ordered = typename AtomicWord<sizeof(T), T(-1) < T(1)>::type;
};

} // namespace detail

#define SW_DEFINE_ATOMIC(name, built_in, Kind)                                                     \
    template <class T> SW_DEVICE T name(T *at, typename detail::Atomic<T>::Value value) {          \
        using Word = typename detail::Atomic<T>::Kind;                                             \
        return T(built_in(reinterpret_cast<Word *>(at), Word(value)));                             \
    }
SW_DEFINE_ATOMIC(atomic_add, atomicAdd, Bits)
SW_DEFINE_ATOMIC(atomic_and, atomicAnd, Bits)
SW_DEFINE_ATOMIC(atomic_or, atomicOr, Bits)
SW_DEFINE_ATOMIC(atomic_exchange, atomicExch, Bits)
SW_DEFINE_ATOMIC(atomic_min, atomicMin, Ordered)
SW_DEFINE_ATOMIC(atomic_max, atomicMax, Ordered)
#undef SW_DEFINE_ATOMIC

// Stores `value` if the old value is `expected`, and returns the old value.
template <class T>
SW_DEVICE T atomic_compare_swap(T *at, typename detail::Atomic<T>::Value expected,
                                typename detail::Atomic<T>::Value value) {
    using Word = typename detail::Atomic<T>::Bits;
    return T(atomicCAS(reinterpret_cast<Word *>(at), Word(expected), Word(value)));
}

} // namespace swath
