/* Atomic adds for an operator's sw_atomic_add(). sw_add_<Type>(at, value) adds to the number at
 * that address, with relaxed ordering, and returns the old value. On the CPU, floats use a
 * compare-and-swap loop. */
#pragma once
#include "device/prelude.h"

/* Tells the CPU kernels that an operator has side effects, so their loops must not be marked as
 * free of dependences between items. */
#define SW_HAS_UPDATES 1

#ifdef __cplusplus
#define SW_DEFINE_ADD(Type, Word)                                                                  \
    SW_FUNCTION Type sw_add_##Type(uint8_t *at, Type value) {                                      \
        return Type(atomicAdd(reinterpret_cast<Word *>(at), static_cast<Word>(value)));            \
    }
#define SW_DEFINE_FLOAT_ADD(Type) SW_DEFINE_ADD(Type, Type)
#else
#define SW_DEFINE_ADD(Type, Word)                                                                  \
    SW_FUNCTION Type sw_add_##Type(uint8_t *at, Type value) {                                      \
        return (Type)__atomic_fetch_add((Word *)at, (Word)value, __ATOMIC_RELAXED);                \
    }
#define SW_DEFINE_FLOAT_ADD(Type)                                                                  \
    SW_FUNCTION Type sw_add_##Type(uint8_t *at, Type value) {                                      \
        Type old = 0, sum = value;                                                                 \
        while (!__atomic_compare_exchange((Type *)at, &old, &sum, true, __ATOMIC_RELAXED,          \
                                          __ATOMIC_RELAXED))                                       \
            sum = old + value;                                                                     \
        return old;                                                                                \
    }
#endif

SW_DEFINE_ADD(int32_t, unsigned)
SW_DEFINE_ADD(uint32_t, unsigned)
SW_DEFINE_ADD(int64_t, unsigned long long)
SW_DEFINE_ADD(uint64_t, unsigned long long)
SW_DEFINE_FLOAT_ADD(float)
SW_DEFINE_FLOAT_ADD(double)
