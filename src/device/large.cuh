// sw_large, the GPU type of a record that is too large for registers. NVRTC expands every copy of a
// plain struct into a move for each number, and then takes many seconds to compile. This wrapper
// copies whole words instead.
#pragma once
#include "device/prelude.h"

// A copy of up to this many words is fully unrolled, so that its loads overlap and the compiler
// drops those of unused fields. The back end defines SW_RECORDS_IN_MEMORY for a program whose stack
// would be large.
#ifdef SW_RECORDS_IN_MEMORY
#define SW_MOST_UNROLLED 16
#else
#define SW_MOST_UNROLLED 512
#endif

// Copies BYTES bytes as Words. A copy that is too long to unroll loads a batch of words before it
// stores any. The compiler cannot rule out aliasing, so it would otherwise finish each store before
// it starts the next load.
template <class Word, int BYTES> SW_FUNCTION void sw_copy_words(void *to, const void *from) {
    constexpr int WORDS = BYTES / sizeof(Word), BATCH = sizeof(Word) > 4 ? 8 : 16;
    struct __attribute__((may_alias)) Words {
        Word words[WORDS ? WORDS : 1];
    };
    auto &target = *static_cast<Words *>(to);
    const auto &source = *static_cast<const Words *>(from);
    if constexpr (WORDS > SW_MOST_UNROLLED) {
        const auto copy = [&](int first, int count) {
            Word batch[BATCH];
#pragma unroll
            for (int k = 0; k < count; k++) batch[k] = source.words[first + k];
#pragma unroll
            for (int k = 0; k < count; k++) target.words[first + k] = batch[k];
        };
#pragma unroll 1
        for (int first = 0; first + BATCH <= WORDS; first += BATCH) copy(first, BATCH);
        copy(WORDS - WORDS % BATCH, WORDS % BATCH);
    } else if constexpr (WORDS > 0) {
        target = source;
    }
}

// The struct Fields, with its copies made by sw_copy_words().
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
