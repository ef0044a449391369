// A stable least-significant-digit radix sort of a block's tile, like CUB's BlockRadixSort: each
// pass ranks one digit and scatters through shared memory. Here a key may have any type, and is
// ordered by the low `bits` bits of bits_of(key), an unsigned integer.
//
// Every thread of the block calls each sort. Inputs are in the layout IN and outputs in OUT, and
// may be the same arrays. Only the tile's first `valid` items are read and written.
#pragma once
#include "exchange.cuh"
#include "radix_rank.cuh"
#include "sort_values.cuh"

namespace swath {

// The bits_of that sorts integers and floats in ascending order. -0.0 ties with 0.0, and all NaNs
// tie and come last.
struct Ascending {
    template <class Integer> SW_DEVICE Unit<sizeof(Integer)> operator()(Integer key) const {
        static_assert(Integer(1) / 2 == 0, "swath: give a radix sort of this type its bits_of");
        using Bits = Unit<sizeof(Integer)>;
        return Bits(key) ^ Bits(Integer(-1) < Integer(1)) << (8 * sizeof(Integer) - 1);
    }
    SW_DEVICE unsigned operator()(float key) const { return of_float(key); }
    SW_DEVICE unsigned long long operator()(double key) const { return of_float(key); }

  private:
    template <class Float> static SW_DEVICE Unit<sizeof(Float)> of_float(Float key) {
        using Bits = Unit<sizeof(Float)>;
        constexpr Bits SIGN = Bits(1) << (8 * sizeof(Float) - 1);
        Bits bits;
        memcpy(&bits, &key, sizeof bits);
        return isnan(key) ? ~Bits(0) : bits & SIGN ? 0 - bits : bits | SIGN;
    }
};

// The bits_of that sorts numbers in descending order, with NaNs first. The sort is still stable.
struct Descending {
    template <class Number> SW_DEVICE Unit<sizeof(Number)> operator()(Number key) const {
        return ~Ascending()(key);
    }
};

// A count of bits that means all of them.
constexpr int ALL_BITS = 0x7fffffff;

// Shared storage for a radix sort with DIGIT_BITS bits in each pass. It may be reused after the
// next block barrier.
template <class Key, int THREADS, int ITEMS, class Value = NoValue, int DIGIT_BITS = 8>
struct RadixSortStorage {
    struct Work {
        RadixRankStorage<DIGIT_BITS, THREADS> rank;
        ExchangeStorage<Key, THREADS, ITEMS> keys;
        ExchangeStorage<detail::Tag<Value>, detail::is_value<Value> ? THREADS : 1, ITEMS> tags;
    };
    detail::SortMemory<Work, Value, THREADS * ITEMS> memory;
};

namespace detail {

template <Layout IN, Layout OUT, int DIGIT_BITS, int THREADS, class Work, class Key, class Tag,
          int ITEMS, class BitsOf>
SW_DEVICE void radix_sort(Work &shared, Items<Key, ITEMS> &keys, Items<Tag, ITEMS> &tags,
                          BitsOf bits_of, int valid, int bits) {
    using Bits = decltype(bits_of(keys[0]));
    static_assert(Bits(-1) > Bits(0), "swath: bits_of must return an unsigned integer");
    if (bits > int(8 * sizeof(Bits))) bits = 8 * sizeof(Bits);
    if constexpr (IN != WARP_STRIPED) {
        block_exchange<IN, WARP_STRIPED>(shared.keys, keys, keys, valid);
        if constexpr (is_value<Tag>)
            block_exchange<IN, WARP_STRIPED>(shared.tags, tags, tags, valid);
    }
    const int count = Places<WARP_STRIPED, THREADS, ITEMS>::count(valid);
    int ranks[ITEMS] = {};
    // Between passes neither side is blocked, so the scatter and the load ignore the storage's
    // padding.
#pragma unroll 1
    for (int shift = 0;; shift += DIGIT_BITS) {
        const int left = bits - shift;
        const unsigned mask = (1U << (left < 0 ? 0 : left < DIGIT_BITS ? left : DIGIT_BITS)) - 1;
        block_radix_rank(
            shared.rank, keys, ranks,
            [&](const Key &key) { return unsigned(bits_of(key) >> shift) & mask; }, valid);
        if (left <= DIGIT_BITS) break;
#pragma unroll
        for (int k = 0; k < ITEMS; k++) {
            if (k >= count) break;
            shared.keys.padded[ranks[k]] = keys[k];
            if constexpr (is_value<Tag>) shared.tags.padded[ranks[k]] = tags[k];
        }
        sync_group<THREADS>();
        block_load<WARP_STRIPED, THREADS>(shared.keys.padded, keys, valid);
        if constexpr (is_value<Tag>)
            block_load<WARP_STRIPED, THREADS>(shared.tags.padded, tags, valid);
    }
    block_scatter<WARP_STRIPED, OUT>(shared.keys, keys, ranks, keys, valid);
    if constexpr (is_value<Tag>)
        block_scatter<WARP_STRIPED, OUT>(shared.tags, tags, ranks, tags, valid);
}

} // namespace detail

// Sorts a tile of keys, and its values along with them.
template <Layout IN = BLOCKED, Layout OUT = IN, class Key, int THREADS, int ITEMS, class Value,
          int DIGIT_BITS, class ArrayLikeKeys, class ArrayLikeValues, class ArrayLikeSortedKeys,
          class ArrayLikeSortedValues, class BitsOf = Ascending>
SW_DEVICE void
block_radix_sort_pairs(RadixSortStorage<Key, THREADS, ITEMS, Value, DIGIT_BITS> &shared,
                       ArrayLikeKeys &&keys, ArrayLikeValues &&values,
                       ArrayLikeSortedKeys &&sorted_keys, ArrayLikeSortedValues &&sorted_values,
                       BitsOf bits_of = {}, int valid = WHOLE_TILE, int bits = ALL_BITS) {
    detail::sort_with_values<IN, OUT, THREADS, ITEMS, Key>(
        shared.memory, keys, values, sorted_keys, sorted_values, valid,
        [&](Items<Key, ITEMS> &own, Items<detail::Tag<Value>, ITEMS> &tags) {
            detail::radix_sort<IN, OUT, DIGIT_BITS, THREADS>(shared.memory.work, own, tags, bits_of,
                                                             valid, bits);
        });
}

// Sorts a tile of keys.
template <Layout IN = BLOCKED, Layout OUT = IN, class Key, int THREADS, int ITEMS, class Value,
          int DIGIT_BITS, class ArrayLikeIn, class ArrayLikeOut, class BitsOf = Ascending>
SW_DEVICE void block_radix_sort(RadixSortStorage<Key, THREADS, ITEMS, Value, DIGIT_BITS> &shared,
                                ArrayLikeIn &&keys, ArrayLikeOut &&sorted, BitsOf bits_of = {},
                                int valid = WHOLE_TILE, int bits = ALL_BITS) {
    detail::sort_keys_only<IN, OUT, THREADS, ITEMS, Key>(
        keys, sorted, valid, [&](Items<Key, ITEMS> &own, Items<NoValue, ITEMS> &tags) {
            detail::radix_sort<IN, OUT, DIGIT_BITS, THREADS>(shared.memory.work, own, tags, bits_of,
                                                             valid, bits);
        });
}

} // namespace swath
