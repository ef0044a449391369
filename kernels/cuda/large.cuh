// A record that is too large for registers. The compiler would spell out each copy of a plain
// struct number by number, which takes it many seconds; this one is copied by a loop.
#pragma once
#include "common/prelude.h"

template <class Fields, class Word> struct sw_large : Fields {
    sw_large() = default;
    template <class... Number> __device__ sw_large(Number... numbers) : Fields{numbers...} {}
    __device__ sw_large(const Fields &other) { copy(other); }
    __device__ sw_large(const sw_large &other) { copy(other); }
    __device__ sw_large &operator=(const sw_large &other) {
        copy(other);
        return *this;
    }

  private:
    __device__ void copy(const Fields &other) {
        auto *to = reinterpret_cast<Word *>(static_cast<Fields *>(this));
        const auto *from = reinterpret_cast<const Word *>(&other);
#pragma unroll 4
        for (unsigned i = 0; i < sizeof(Fields) / sizeof(Word); i++) to[i] = from[i];
    }
};

template <class Fields, class Word> struct sw_aggregate<sw_large<Fields, Word>> {
    using type = Fields;
};
