// Stable comparison sorts for a thread, a warp and a block, like CUB's BlockMergeSort: each thread
// sorts its items with a sorting network, and rounds of merge-path merges then double the sorted
// runs. Unlike CUB's, it needs no padding key for a partial tile, and a `less` that is not a strict
// weak order still gives a permutation of the items.
//
// Items are blocked. Only the first `valid` are read, compared and written. An input may also be
// the output.
#pragma once
#include "exchange.cuh"
#include "merge_path.cuh"
#include "sort_values.cuh"

namespace swath {

// Shared storage for a merge sort. It may be reused after the group's next barrier.
template <class Key, int THREADS, int ITEMS, class Value = NoValue> struct MergeSortStorage {
    static constexpr int TILE = THREADS * ITEMS;
    struct Work {
        ExchangeStorage<Key, THREADS, ITEMS> keys;
        ExchangeStorage<detail::Tag<Value>, detail::is_value<Value> ? THREADS : 1, ITEMS> tags;
        MergeSeams<THREADS> seams;
    };
    detail::SortMemory<Work, Value, TILE> memory;
};

namespace detail {

template <class T> SW_DEVICE void swap_if(bool swap, T &a, T &b) {
    const T low = choose(swap, b, a);
    b = choose(swap, a, b);
    a = low;
}

// Odd-even transposition sort of a thread's first `count` items. It swaps only neighbours, which
// makes it stable.
template <class Key, class Tag, int ITEMS, class Less>
SW_DEVICE void transposition_sort(Items<Key, ITEMS> &keys, Items<Tag, ITEMS> &tags, Less less,
                                  int count) {
#pragma unroll
    for (int turn = 0; turn < ITEMS; turn++) {
#pragma unroll
        for (int k = turn % 2; k + 1 < ITEMS; k += 2) {
            const bool swap = k + 1 < count && less(keys[k + 1], keys[k]);
            swap_if(swap, keys[k], keys[k + 1]);
            if constexpr (is_value<Tag>) swap_if(swap, tags[k], tags[k + 1]);
        }
    }
}

template <int THREADS, class Work, class Key, class Tag, int ITEMS, class Less>
SW_DEVICE void merge_sort(Work &shared, Items<Key, ITEMS> &keys, Items<Tag, ITEMS> &tags, Less less,
                          int valid) {
    using Own = Places<BLOCKED, THREADS, ITEMS>;
    const int count = Own::count(valid), total = valid < Own::TILE ? valid : Own::TILE;
    // Without padding, cursors count bytes, so that a key's address needs no multiplication.
    constexpr int STRIDE = decltype(shared.keys)::HAS_GAPS ? 1 : sizeof(Key);
    const bool is_even = valid >= Own::TILE && (THREADS & (THREADS - 1)) == 0;
    const auto cursor = [=](int thread) {
        return (is_even || thread * ITEMS < total ? thread * ITEMS : total) * STRIDE;
    };
    const auto key_at = [&](int at) -> Key {
        if constexpr (STRIDE == 1)
            return shared.keys[at];
        else
            return *reinterpret_cast<const Key *>(reinterpret_cast<const char *>(&shared.keys) +
                                                  at);
    };
    transposition_sort(keys, tags, less, count);
    // Each round merges pairs of sorted runs, each of which is held by `width` threads.
#pragma unroll 1
    for (int width = 1; width * ITEMS < total; width *= 2) {
        shared.keys.template put<BLOCKED>(keys, WHOLE_TILE);
        if constexpr (is_value<Tag>) shared.tags.template put<BLOCKED>(tags, WHOLE_TILE);
        if (width < WARP_SIZE)
            __syncwarp();
        else
            sync_group<THREADS>();
        const int rank = thread_rank<THREADS>(), first = rank & -2 * width;
        merge_runs<ITEMS, STRIDE, false>(shared.seams, key_at, cursor(first), cursor(first + width),
                                         cursor(first + 2 * width), cursor(rank), count, 2 * width,
                                         less,
                                         [&](int k, const Key &key, [[maybe_unused]] int place) {
                                             keys[k] = key;
                                             if constexpr (is_value<Tag>)
                                                 tags[k] = shared.tags[place];
                                         });
    }
}

} // namespace detail

// Sorts one thread's keys, and its values along with them.
template <class ArrayLikeKeys, class ArrayLikeValues, class ArrayLikeSortedKeys,
          class ArrayLikeSortedValues, class Less>
SW_DEVICE void
thread_sort_pairs(ArrayLikeKeys &&keys, ArrayLikeValues &&values, ArrayLikeSortedKeys &&sorted_keys,
                  ArrayLikeSortedValues &&sorted_values, Less less, int valid = WHOLE_TILE) {
    constexpr int ITEMS =
        extent_of<ArrayLikeKeys, ArrayLikeValues, ArrayLikeSortedKeys, ArrayLikeSortedValues>;
    Items<ItemOf<ArrayLikeKeys>, ITEMS> own_keys;
    Items<ItemOf<ArrayLikeValues>, ITEMS> own_values;
    detail::read_items(keys, own_keys, valid);
    detail::read_items(values, own_values, valid);
    detail::transposition_sort(own_keys, own_values, less, valid);
    detail::write_items(own_keys, sorted_keys, valid);
    detail::write_items(own_values, sorted_values, valid);
}

// Sorts one thread's keys.
template <class ArrayLikeIn, class ArrayLikeOut, class Less>
SW_DEVICE void thread_sort(ArrayLikeIn &&keys, ArrayLikeOut &&sorted, Less less,
                           int valid = WHOLE_TILE) {
    constexpr int ITEMS = extent_of<ArrayLikeIn, ArrayLikeOut>;
    Items<ItemOf<ArrayLikeIn>, ITEMS> own;
    Items<NoValue, ITEMS> none;
    detail::read_items(keys, own, valid);
    detail::transposition_sort(own, none, less, valid);
    detail::write_items(own, sorted, valid);
}

// Sorts a block's tile of keys, and its values along with them. Every thread calls it.
template <class Key, int THREADS, int ITEMS, class Value, class ArrayLikeKeys,
          class ArrayLikeValues, class ArrayLikeSortedKeys, class ArrayLikeSortedValues, class Less>
SW_DEVICE void
block_merge_sort_pairs(MergeSortStorage<Key, THREADS, ITEMS, Value> &shared, ArrayLikeKeys &&keys,
                       ArrayLikeValues &&values, ArrayLikeSortedKeys &&sorted_keys,
                       ArrayLikeSortedValues &&sorted_values, Less less, int valid = WHOLE_TILE) {
    detail::sort_with_values<BLOCKED, BLOCKED, THREADS, ITEMS, Key>(
        shared.memory, keys, values, sorted_keys, sorted_values, valid,
        [&](Items<Key, ITEMS> &own, Items<detail::Tag<Value>, ITEMS> &tags) {
            detail::merge_sort<THREADS>(shared.memory.work, own, tags, less, valid);
        });
}

// Sorts a block's tile of keys. Every thread calls it.
template <class Key, int THREADS, int ITEMS, class Value, class ArrayLikeIn, class ArrayLikeOut,
          class Less>
SW_DEVICE void block_merge_sort(MergeSortStorage<Key, THREADS, ITEMS, Value> &shared,
                                ArrayLikeIn &&keys, ArrayLikeOut &&sorted, Less less,
                                int valid = WHOLE_TILE) {
    detail::sort_keys_only<BLOCKED, BLOCKED, THREADS, ITEMS, Key>(
        keys, sorted, valid, [&](Items<Key, ITEMS> &own, Items<NoValue, ITEMS> &tags) {
            detail::merge_sort<THREADS>(shared.memory.work, own, tags, less, valid);
        });
}

// Sorts a warp's tile of keys, and its values along with them. All 32 lanes call it, and each warp
// has its own storage.
template <class Key, int ITEMS, class Value, class ArrayLikeKeys, class ArrayLikeValues,
          class ArrayLikeSortedKeys, class ArrayLikeSortedValues, class Less>
SW_DEVICE void
warp_merge_sort_pairs(MergeSortStorage<Key, WARP_SIZE, ITEMS, Value> &shared, ArrayLikeKeys &&keys,
                      ArrayLikeValues &&values, ArrayLikeSortedKeys &&sorted_keys,
                      ArrayLikeSortedValues &&sorted_values, Less less, int valid = WHOLE_TILE) {
    block_merge_sort_pairs(shared, keys, values, sorted_keys, sorted_values, less, valid);
}

// Sorts a warp's tile of keys. All 32 lanes call it, and each warp has its own storage.
template <class Key, int ITEMS, class Value, class ArrayLikeIn, class ArrayLikeOut, class Less>
SW_DEVICE void warp_merge_sort(MergeSortStorage<Key, WARP_SIZE, ITEMS, Value> &shared,
                               ArrayLikeIn &&keys, ArrayLikeOut &&sorted, Less less,
                               int valid = WHOLE_TILE) {
    block_merge_sort(shared, keys, sorted, less, valid);
}

} // namespace swath
