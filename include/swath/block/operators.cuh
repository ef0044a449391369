// Function objects for the usual operators. From sm_80, a warp reduces 32-bit integers with one
// instruction (redux.sync) under Plus, Minimum and Maximum, and unsigned ones under BitAnd and
// BitOr.
#pragma once
#include "intrinsics.cuh"

namespace swath {

#define SW_DEFINE_OPERATOR(Name, Result, result)                                                   \
    struct Name {                                                                                  \
        template <class T> SW_DEVICE Result operator()(const T &a, const T &b) const {             \
            return result;                                                                         \
        }                                                                                          \
    }
SW_DEFINE_OPERATOR(Plus, T, a + b);
SW_DEFINE_OPERATOR(Minimum, T, b < a ? b : a);
SW_DEFINE_OPERATOR(Maximum, T, a < b ? b : a);
SW_DEFINE_OPERATOR(BitAnd, T, (a & b));
SW_DEFINE_OPERATOR(BitOr, T, a | b);
SW_DEFINE_OPERATOR(Less, bool, a < b);
#undef SW_DEFINE_OPERATOR

// Whether the GPU has one instruction that reduces a T across a warp under Op. If so, run(value)
// gives the result in every lane.
template <class T, class Op> struct ReduceInstruction { static constexpr bool EXISTS = false; };

#if SW_HAS_PTX && __CUDA_ARCH__ >= 800
#define SW_DEFINE_INSTRUCTION(T, Op, built_in)                                                     \
    template <> struct ReduceInstruction<T, Op> {                                                  \
        static constexpr bool EXISTS = true;                                                       \
        static SW_DEVICE T run(T value) { return built_in(~0U, value); }                           \
    }
SW_DEFINE_INSTRUCTION(int, Plus, __reduce_add_sync);
SW_DEFINE_INSTRUCTION(int, Minimum, __reduce_min_sync);
SW_DEFINE_INSTRUCTION(int, Maximum, __reduce_max_sync);
SW_DEFINE_INSTRUCTION(unsigned, Plus, __reduce_add_sync);
SW_DEFINE_INSTRUCTION(unsigned, Minimum, __reduce_min_sync);
SW_DEFINE_INSTRUCTION(unsigned, Maximum, __reduce_max_sync);
SW_DEFINE_INSTRUCTION(unsigned, BitAnd, __reduce_and_sync);
SW_DEFINE_INSTRUCTION(unsigned, BitOr, __reduce_or_sync);
#undef SW_DEFINE_INSTRUCTION
#endif

} // namespace swath
