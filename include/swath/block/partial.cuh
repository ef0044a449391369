// Storage for values that may be uninitialised or absent.
#pragma once
#include "intrinsics.cuh"

namespace swath {

// Uninitialised storage for a T. It runs no constructor of T, as shared memory requires.
template <class T> union Slot {
    SW_DEVICE constexpr Slot() : nothing() {}
    Nothing nothing;
    T value;
};

// An optional partial result: the fold of some values, or absent if there were none. It stands in
// for the identity that operators here need not have.
template <class T> struct Partial {
    union {
        T value;
    };
    bool present = false;

    SW_DEVICE Partial() {}
    SW_DEVICE explicit Partial(const T &first) : value(first), present(true) {}

    // Folds in a value from the right.
    template <class Op> SW_DEVICE void append(const T &right, Op op) {
        if (present)
            value = op(value, right);
        else
            value = right;
        present = true;
    }

    // Folds in a value from the left.
    template <class Op> SW_DEVICE void prepend(const T &left, Op op) {
        append(left, [&](const T &mine, const T &other) { return op(other, mine); });
    }
};

} // namespace swath
