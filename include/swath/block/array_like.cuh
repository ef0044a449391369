// Array-likes, in which the library takes a thread's items where CUB takes only C arrays. A
// parameter whose type is named ArrayLike is anything with `items[k]` and a size known at compile
// time. That size is the first of these that exists:
//
// - the bound of a C array;
// - a static member `extent`, as a span has;
// - static_extent(0) where rank() is 1, as in an mdspan;
// - a size() that is the same constant for every object, as a std::array's is.
//
// sized<COUNT>() of views.cuh states the size of anything else.
#pragma once
#include "intrinsics.cuh"

namespace swath {
namespace detail {

// Like std::remove_cvref. The library has its own traits, since it includes no header.
template <class T> struct Bare { using type = T; };
template <class T> struct Bare<const T> : Bare<T> {};
template <class T> struct Bare<volatile T> : Bare<T> {};
template <class T> struct Bare<const volatile T> : Bare<T> {};
template <class T> struct Bare<T &> : Bare<T> {};
template <class T> struct Bare<T &&> : Bare<T> {};

// Like std::declval, for an lvalue.
template <class T> __device__ T &some();
// An undefined object, on which size() is a constant only if it ignores the object.
template <class T> struct Unknown { static const T object; };

// A static size, or 0 for none. std::dynamic_extent arrives here as -1.
template <long long COUNT> struct Size { static constexpr int value = COUNT < 0 ? 0 : COUNT; };
template <auto> using IfConstant = void;
template <class> using IfType = void;

// The rules for a type's size, from the last resort to the first. Each falls back on the one above.
template <class A, class = void> struct OfAnyObject : Size<0> {};
template <class A>
struct OfAnyObject<A, IfConstant<Unknown<A>::object.size()>> : Size<Unknown<A>::object.size()> {};

// Unknown<A> cannot be used with a type local to a function. So an Array<T, COUNT> is also
// recognised by having exactly the bytes of its items.
template <bool ONLY_ITEMS, class A, int COUNT> struct OfPlainArray : OfAnyObject<A> {};
template <class A, int COUNT> struct OfPlainArray<true, A, COUNT> : Size<COUNT> {};
template <class A> struct OfArray : OfAnyObject<A> {};
template <template <class, decltype(sizeof 0)> class Array, class T, decltype(sizeof 0) COUNT>
struct OfArray<Array<T, COUNT>>
    : OfPlainArray<sizeof(Array<T, COUNT>) == COUNT * sizeof(T), Array<T, COUNT>, COUNT> {};

template <class A, class = void> struct OfType : OfArray<A> {};
template <class A> struct OfType<A, IfConstant<A::size()>> : Size<A::size()> {};

template <class A, class = void> struct OfMdspan : OfType<A> {};
template <class A>
struct OfMdspan<A, IfConstant<A::rank() + A::static_extent(0)>>
    : Size<A::rank() == 1 ? static_cast<long long>(A::static_extent(0)) : 0> {};

template <class A, class = void> struct Extent : OfMdspan<A> {};
template <class A>
struct Extent<A, IfConstant<+A::extent>> : Size<static_cast<long long>(A::extent)> {};
template <class T, decltype(sizeof 0) COUNT> struct Extent<T[COUNT], void> : Size<COUNT> {};

template <class A, class = void> struct Item : Bare<decltype(some<A>()[0])> {};
template <class A> struct Item<A, IfType<typename A::value_type>> : Bare<typename A::value_type> {};

// The extent of a view that has already failed a static_assert. It matches any other extent, so
// that one mistake gives one error.
constexpr int REFUSED = 0x7fffffff;

template <int... EXTENT> constexpr int first_known = 1;
template <int FIRST, int... REST>
constexpr int first_known<FIRST, REST...> =
    FIRST > 0 && FIRST != REFUSED ? FIRST : first_known<REST...>;

template <int... EXTENT> struct CommonExtent {
    static constexpr int value = first_known<EXTENT...>;
    static_assert(((EXTENT > 0) && ...),
                  "swath: an array-like needs a size that is known at compile time, and not 0. For "
                  "a pointer or a dynamic extent, state it: swath::sized<COUNT>(items)");
    static_assert(((EXTENT == 0) || ...) || ((EXTENT == value || EXTENT == REFUSED) && ...),
                  "swath: the array-likes of a call must all have one size, which is also the "
                  "ITEMS of its shared storage. swath::slice<FIRST, COUNT>(items) gives a part");
};

template <class A> constexpr int extent_or_0 = Extent<typename Bare<A>::type>::value;

} // namespace detail

// The size that all these array-likes have. It does not compile if they differ.
template <class ArrayLike, class... Others>
constexpr int extent_of =
    detail::CommonExtent<detail::extent_or_0<ArrayLike>, detail::extent_or_0<Others>...>::value;

// The type of an array-like's items: its value_type, or else what indexing gives.
template <class ArrayLike>
using ItemOf = typename detail::Item<typename detail::Bare<ArrayLike>::type>::type;

// A fixed array that runs no constructors, so T needs no default one, and it can be in shared
// memory.
template <class T, int COUNT> union Items {
    static constexpr int extent = COUNT;
    T at[COUNT];
    Nothing nothing;

    SW_DEVICE constexpr Items() : nothing() {}
    SW_DEVICE T &operator[](int k) { return at[k]; }
    SW_DEVICE const T &operator[](int k) const { return at[k]; }
};

namespace detail {

// Items past the valid ones are uninitialised, and may be copied along with the others.
// NOLINTBEGIN(clang-analyzer-core.uninitialized.Assign)

// `first ? a : b` by value. On records, ?: would select between addresses, which forces both into
// local memory.
template <class T> SW_DEVICE T choose(bool first, const T &a, const T &b) {
    T chosen = b;
    if (first) chosen = a;
    return chosen;
}

// Copies the first `count` items of an array-like into registers. The others are not touched.
template <class ArrayLike, class T, int COUNT>
SW_DEVICE void read_items(ArrayLike &from, Items<T, COUNT> &to, int count) {
#pragma unroll
    for (int k = 0; k < COUNT; k++)
        if (k < count) to[k] = static_cast<T>(from[k]);
}

// Copies the first `count` items from registers into an array-like. The others are not touched.
template <class T, int COUNT, class ArrayLike>
SW_DEVICE void write_items(const Items<T, COUNT> &from, ArrayLike &to, int count) {
#pragma unroll
    for (int k = 0; k < COUNT; k++)
        if (k < count) to[k] = from[k];
}

// NOLINTEND(clang-analyzer-core.uninitialized.Assign)

} // namespace detail
} // namespace swath
