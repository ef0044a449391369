// A record that is too large for registers. The compiler would spell out each copy of a plain
// struct number by number, which takes it many seconds; this one is copied in words.
#pragma once
#include "common/prelude.h"

// Up to a length, a copy is spelled out. Its loads then overlap, and those of unused fields vanish.
template <class Word, int BYTES> SW_FUNCTION void sw_copy_words(void *to, const void *from) {
    constexpr int WORDS = BYTES / sizeof(Word), MOST_SPELLED = 512;
    struct __attribute__((may_alias)) Words {
        Word words[WORDS ? WORDS : 1];
    };
    if constexpr (WORDS && WORDS <= MOST_SPELLED) {
        *static_cast<Words *>(to) = *static_cast<const Words *>(from);
    } else {
#pragma unroll 8
        for (int i = 0; i < WORDS; i++)
            static_cast<Words *>(to)->words[i] = static_cast<const Words *>(from)->words[i];
    }
}

template <class Fields, class Word> struct sw_large : Fields {
    sw_large() = default;
    template <class... Number> __device__ sw_large(Number... numbers) : Fields{numbers...} {}
    __device__ sw_large(const Fields &other) { sw_copy_words<Word, sizeof other>(this, &other); }
    __device__ sw_large(const sw_large &other) : sw_large(static_cast<const Fields &>(other)) {}
    __device__ sw_large &operator=(const sw_large &other) {
        sw_copy_words<Word, sizeof other>(this, &other);
        return *this;
    }
};

template <class Fields, class Word> struct sw_aggregate<sw_large<Fields, Word>> {
    using type = Fields;
};
