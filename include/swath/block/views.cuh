// Lazy array-likes made from others, like C++20's range views. A view holds a reference to a named
// source, or its own copy of a temporary one, and computes nothing until it is indexed. map() and
// zip() also accept sources with no static size, and then have none themselves.
#pragma once
#include "array_like.cuh"

namespace swath {
namespace detail {

// How a view holds its source. The copy is mutable so that a const view is as writable as its
// source.
template <class T> struct Held { mutable typename Bare<T>::type held; };
template <class T> struct Held<T &> { T &held; };

// The argument and result types of a mapped function, where indexing the source gives a Got. A
// computed result is const, so that a write to it does not compile. If the item is itself computed,
// a reference into it would dangle, so the result is copied.
template <class Got, class Item, class Function> struct Mapping {
    using Argument = const Item;
    using Result = const typename Bare<decltype(some<Function>()(some<Argument>()))>::type;
};
template <class T, class Item, class Function> struct Mapping<T &, Item, Function> {
    using Argument = T &;
    using Result = const decltype(some<Function>()(some<T>()));
};

} // namespace detail

template <class Source, int FIRST, int COUNT, int STEP> struct SliceView {
    using value_type = ItemOf<Source>;
    static constexpr int extent = COUNT;
    detail::Held<Source> source;

    SW_DEVICE decltype(auto) operator[](int k) const { return source.held[FIRST + k * STEP]; }
};

// A view of COUNT items, starting at FIRST and STEP apart. The source needs no static size.
template <int FIRST, int COUNT, int STEP = 1, class Indexable>
SW_DEVICE SliceView<Indexable, FIRST, COUNT, STEP> slice(Indexable &&items) {
    constexpr int SIZE = detail::extent_or_0<Indexable>, LAST = FIRST + (COUNT - 1) * STEP;
    static_assert(FIRST >= 0 && LAST >= 0 && (SIZE == 0 || (FIRST < SIZE && LAST < SIZE)),
                  "swath: the view reaches outside the array-like that it is made from");
    return {{static_cast<Indexable &&>(items)}};
}

// A view of the first COUNT items, which makes an array-like of a pointer or anything else with no
// static size.
template <int COUNT, class Indexable> SW_DEVICE auto sized(Indexable &&items) {
    return swath::slice<0, COUNT>(static_cast<Indexable &&>(items));
}

// A view of the items from last to first.
template <class ArrayLike> SW_DEVICE auto reverse(ArrayLike &&items) {
    constexpr int LAST = extent_of<ArrayLike> - 1, SIZE = detail::extent_or_0<ArrayLike>;
    return SliceView < ArrayLike, LAST, SIZE ? SIZE : detail::REFUSED,
           -1 > {{static_cast<ArrayLike &&>(items)}};
}

template <class Source, class Function> struct MapView {
    using Mapping = detail::Mapping<decltype(detail::some<Source>()[0]), ItemOf<Source>, Function>;
    static constexpr int extent = detail::extent_or_0<Source>;
    detail::Held<Source> source;
    mutable Function function;

    SW_DEVICE typename Mapping::Result operator[](int k) const {
        typename Mapping::Argument item = source.held[k];
        return function(item);
    }
};

// A view of function(item) for each item. It is writable if the function returns a reference into a
// writable item, such as to a field.
template <class ArrayLike, class Function>
SW_DEVICE MapView<ArrayLike, Function> map(ArrayLike &&items, Function function) {
    return {{static_cast<ArrayLike &&>(items)}, function};
}

template <class First, class Second> struct Pair {
    First first;
    Second second;
};

template <class First, class Second> struct ZipView {
    using value_type = Pair<ItemOf<First>, ItemOf<Second>>;
    static constexpr int extent = detail::extent_or_0<Second> ? detail::extent_or_0<First> : 0;
    static_assert(extent == 0 || extent == detail::extent_or_0<Second>,
                  "swath: zipped array-likes must all have one size");
    detail::Held<First> firsts;
    detail::Held<Second> seconds;

    struct Reference {
        const decltype(detail::some<First>()[0]) first;
        const decltype(detail::some<Second>()[0]) second;

        SW_DEVICE operator value_type() const { return {first, second}; }
        SW_DEVICE const Reference &operator=(const value_type &pair) const {
            first = pair.first;
            second = pair.second;
            return *this;
        }
    };

    SW_DEVICE Reference operator[](int k) const { return {firsts.held[k], seconds.held[k]}; }
};

// A view of Pairs of corresponding items, which is writable if both sources are. Nest it for more
// than two.
template <class ArrayLikeA, class ArrayLikeB>
SW_DEVICE ZipView<ArrayLikeA, ArrayLikeB> zip(ArrayLikeA &&firsts, ArrayLikeB &&seconds) {
    return {{static_cast<ArrayLikeA &&>(firsts)}, {static_cast<ArrayLikeB &&>(seconds)}};
}

} // namespace swath
