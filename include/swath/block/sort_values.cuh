// How values follow their keys in the block sorts. Each key carries a *tag* through the sort. A
// value of up to 4 bytes is its own tag. For a larger one the tag is its 16-bit place, and the
// value is gathered once, at the end.
#pragma once
#include "layout.cuh"

namespace swath {

// The Value type of a keys-only sort.
struct NoValue {};

namespace detail {

template <class Value, bool SMALL = sizeof(Value) <= 4> struct TagOf { using type = Value; };
template <class Value> struct TagOf<Value, false> { using type = unsigned short; };
template <class Value> using Tag = typename TagOf<Value>::type;

template <class Value> inline constexpr bool is_value = true;
template <> inline constexpr bool is_value<NoValue> = false;

// A sort's shared memory: first the `Work` that sorts keys and tags, and then the large values to
// gather from.
template <class Work, class Value, int TILE> union SortMemory {
    static_assert(TILE < 1 << 16, "swath: a sort's tile must have fewer than 65536 items");
    SW_DEVICE constexpr SortMemory() : nothing() {}
    Nothing nothing;
    Work work;
    Items<Value, sizeof(Value) <= 4 ? 1 : TILE> values;
};

// Reads keys in the layout IN, calls sort(keys, tags) on arrays in registers, and writes keys in
// the layout OUT.
template <Layout IN, Layout OUT, int THREADS, int ITEMS, class Key, class Keys, class Sorted,
          class Sort>
SW_DEVICE void sort_keys_only(Keys &keys, Sorted &sorted, int valid, Sort sort) {
    constexpr int COUNT = extent_of<Items<Key, ITEMS>, Keys, Sorted>;
    Items<Key, COUNT> own_keys;
    Items<NoValue, COUNT> tags;
    read_items(keys, own_keys, Places<IN, THREADS, ITEMS>::count(valid));
    sort(own_keys, tags);
    write_items(own_keys, sorted, Places<OUT, THREADS, ITEMS>::count(valid));
}

// Reads keys and values in the layout IN, calls sort(keys, tags) on arrays in registers, and writes
// both in the layout OUT. All inputs are read before any output is written.
template <Layout IN, Layout OUT, int THREADS, int ITEMS, class Key, class Work, class Value,
          int TILE, class Keys, class Values, class SortedKeys, class SortedValues, class Sort>
SW_DEVICE void sort_with_values(SortMemory<Work, Value, TILE> &shared, Keys &keys, Values &values,
                                SortedKeys &sorted_keys, SortedValues &sorted_values, int valid,
                                Sort sort) {
    constexpr int COUNT = extent_of<Items<Key, ITEMS>, Keys, Values, SortedKeys, SortedValues>;
    static_assert(is_value<Value>, "swath: give the type of the values to the sort's storage");
    using From = Places<IN, THREADS, ITEMS>;
    const int given = From::count(valid), due = Places<OUT, THREADS, ITEMS>::count(valid);
    Items<Key, COUNT> own_keys;
    Items<Tag<Value>, COUNT> tags;
    read_items(keys, own_keys, given);
#pragma unroll
    for (int k = 0; k < COUNT; k++) {
        if constexpr (sizeof(Value) > 4)
            tags[k] = From::of(k);
        else if (k < given)
            tags[k] = static_cast<Value>(values[k]);
    }
    sort(own_keys, tags);
    if constexpr (sizeof(Value) > 4) {
        sync_group<THREADS>();
#pragma unroll
        for (int k = 0; k < COUNT; k++)
            if (k < given) shared.values[From::of(k)] = static_cast<Value>(values[k]);
        sync_group<THREADS>();
    }
#pragma unroll
    for (int k = 0; k < COUNT; k++) {
        if (k >= due) break;
        sorted_keys[k] = own_keys[k];
        if constexpr (sizeof(Value) > 4)
            sorted_values[k] = Value(shared.values[tags[k]]);
        else
            sorted_values[k] = tags[k];
    }
}

} // namespace detail
} // namespace swath
