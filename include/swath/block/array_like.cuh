// What the block library takes for a thread's items: anything indexable whose size is known at
// compile time. Parameters of that kind are named ArrayLike.
#pragma once

namespace swath {

template <class ArrayLike> struct Extent {
    static constexpr int value = static_cast<int>(ArrayLike{}.size());
};
template <class Item, decltype(sizeof 0) COUNT> struct Extent<Item[COUNT]> {
    static constexpr int value = COUNT;
};
template <class ArrayLike> struct Extent<ArrayLike &> : Extent<ArrayLike> {};

template <class ArrayLike> constexpr int extent_of = Extent<ArrayLike>::value;

} // namespace swath
