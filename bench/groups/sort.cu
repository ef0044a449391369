// The sorts through swath's C API, beside CUB.
#include "harness/segments.cuh"
#include <cub/device/device_merge.cuh>
#include <cub/device/device_merge_sort.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <cub/device/device_segmented_sort.cuh>
#include <type_traits>

namespace {

enum Keys {
    UNIFORM,
    NORMAL,
    NARROW,   // 20 bits.
    FEW_BITS, // The AND of three uniform keys.
    ZIPF,     // With exponent 1.2.
    EQUAL,
    FEW_VALUES, // 16.
    SORTED,
    REVERSED,
    SHARED_PREFIX, // All but 20 bits.
    ONE_OUTLIER,   // 24 bits, but for one key that has them all.
};

template <class T> __device__ T random_key(size_t i) {
    return static_cast<T>(uint64_t{mix(~i)} << 32 | mix(i));
}

template <class T> __device__ T key_at(Keys keys, size_t i, size_t count) {
    if constexpr (std::is_floating_point_v<T>) {
        return static_cast<T>(normal_at(i));
    } else {
        constexpr T MOST = ~T{0};
        switch (keys) {
        case NORMAL: return static_cast<T>((normal_at(i) + 8) / 16 * MOST);
        case NARROW: return mix(i) >> 12;
        case FEW_BITS: return mix(3 * i) & mix(3 * i + 1) & mix(3 * i + 2);
        case ZIPF:
            return static_cast<T>(fmin(pow((mix(i) + 0.5) * 0x1p-32, -1 / 0.2), MOST * 0.99));
        case EQUAL: return random_key<T>(0);
        case FEW_VALUES: return random_key<T>(mix(i) % 16);
        case SORTED: return MOST / count * i + mix(i) % (MOST / count);
        case REVERSED: return key_at<T>(SORTED, count - 1 - i, count);
        case SHARED_PREFIX: return random_key<T>(0) >> 20 << 20 | mix(i) >> 12;
        case ONE_OUTLIER: return i == count / 3 ? MOST : mix(i) >> 8;
        default: return random_key<T>(i);
        }
    }
}

template <class T> T *make_keys(Keys keys, size_t count, size_t stride = 1) {
    T *items = static_cast<T *>(buffers.in);
    for_each(count, [=] __device__(size_t i) { items[i * stride] = key_at<T>(keys, i, count); });
    return items;
}

const sw_queue queue = sw_cuda(0, nullptr);

// `peer` writes into the buffer that it is given, as `swath` does.
template <class Swath, class Peer>
Times check_and_time(size_t bytes, const Swath &swath, const Peer &peer) {
    check(peer(buffers.expected));
    expect_bytes([&] { return swath(buffers.out); }, bytes);
    return time_in_turn([&] { return swath(buffers.out); }, [&] { return peer(buffers.out); });
}

template <class T, Keys KEYS = UNIFORM, int N = FILL<T>> Times sort_keys() {
    const T *in = make_keys<T>(KEYS, N);
    return check_and_time(
        N * sizeof(T),
        [&](void *to) { return sw_sort(queue, array_of<T>(in, N), array_of<T>(to, N), nullptr); },
        [&](void *to) {
            return cub::DeviceRadixSort::SortKeys(buffers.scratch, buffers.scratch_bytes, in,
                                                  static_cast<T *>(to), N);
        });
}

// Each key's value is random, so the values alone show whether all is in order, and stably.
template <class T, Keys KEYS = UNIFORM> Times sort_pairs() {
    constexpr int N = 1 << 27;
    const T *keys = make_keys<T>(KEYS, N), *values = static_cast<T *>(buffers.in2);
    T *keys_out = static_cast<T *>(buffers.out2);
    fill_random(buffers.in2, GIB, 2);
    return check_and_time(
        N * sizeof(T),
        [&](void *to) {
            return sw_sort_by_key(queue, array_of<T>(keys, N), array_of<T>(values, N),
                                  array_of<T>(keys_out, N), array_of<T>(to, N), nullptr);
        },
        [&](void *to) {
            return cub::DeviceRadixSort::SortPairs(buffers.scratch, buffers.scratch_bytes, keys,
                                                   keys_out, values, static_cast<T *>(to), N);
        });
}

struct KeyOf {
    template <class R> __host__ __device__ cuda::std::tuple<float &> operator()(R &r) const {
        return {r.key};
    }
};

struct Scrambled {
    __device__ bool operator()(const Record<16> &a, const Record<16> &b) const {
        const uint32_t x = a.rest[0] ^ a.rest[1], y = b.rest[0] ^ b.rest[1];
        return x != y ? x < y : a.key < b.key;
    }
};

template <class R, class Peer> Times sort_records(sw_order order, const Peer &peer) {
    constexpr int N = FILL<R>;
    fill_random(buffers.in, GIB, 3);
    make_keys<float>(NORMAL, N, sizeof(R) / sizeof(float));
    const R *in = static_cast<R *>(buffers.in);
    return check_and_time(
        GIB,
        [&](void *to) { return sw_sort(queue, array_of<R>(in, N), array_of<R>(to, N), &order); },
        [&](void *to) { return peer(in, static_cast<R *>(to), N); });
}

const sw_op key_of = sw_c_op("float key_of(Record r) { return r.key; }");

Times sort_small_records() {
    return sort_records<Record<16>>(
        {&key_of}, [](const Record<16> *in, Record<16> *out, int count) {
            return cub::DeviceRadixSort::SortKeys(buffers.scratch, buffers.scratch_bytes, in, out,
                                                  count, KeyOf{});
        });
}

// CUB's quickest way with large records: sort (key, index) pairs, then gather 16 bytes a thread.
cudaError_t sort_through_indices(const Record<64> *in, Record<64> *out, int count) {
    auto *keys = static_cast<float *>(buffers.out2);
    int *indices = static_cast<int *>(buffers.out2) + 2 * count;
    auto *quarters = reinterpret_cast<uint4 *>(out);
    for_each(count, [=] __device__(size_t i) { keys[i] = in[i].key, indices[i] = i; });
    check(cub::DeviceRadixSort::SortPairs(buffers.scratch, buffers.scratch_bytes, keys,
                                          keys + count, indices, indices + count, count));
    for_each(size_t{4} * count, [=] __device__(size_t i) {
        quarters[i] = reinterpret_cast<const uint4 *>(in + indices[count + i / 4])[i % 4];
    });
    return cudaSuccess;
}

Times sort_large_records() { return sort_records<Record<64>>({&key_of}, sort_through_indices); }

Times sort_by_comparator() {
    sw_op less = sw_c_op("bool less(Record a, Record b) {\n"
                         "    uint32_t x = a.rest[0] ^ a.rest[1], y = b.rest[0] ^ b.rest[1];\n"
                         "    return x != y ? x < y : a.key < b.key;\n}");
    return sort_records<Record<16>>(
        {nullptr, &less}, [](const Record<16> *in, Record<16> *out, int count) {
            return cub::DeviceMergeSort::StableSortKeysCopy(buffers.scratch, buffers.scratch_bytes,
                                                            in, out, count, Scrambled{});
        });
}

template <int LENGTH> Times sort_segments() {
    constexpr int N = 1 << 26;
    const uint32_t *in = make_keys<uint32_t>(UNIFORM, N);
    const Segments s = make_segments(N, LENGTH);
    return check_and_time(
        N * sizeof *in,
        [&](void *to) {
            return sw_segmented_sort(queue, array_of<uint32_t>(in, N), {}, s.described(),
                                     array_of<uint32_t>(to, N), {}, nullptr);
        },
        [&](void *to) {
            return cub::DeviceSegmentedSort::StableSortKeys(buffers.scratch, buffers.scratch_bytes,
                                                            in, static_cast<uint32_t *>(to), N,
                                                            s.count, s.starts, s.ends);
        });
}

Times merge_halves() {
    constexpr int HALF = FILL<uint32_t> / 2;
    const uint32_t *keys = make_keys<uint32_t>(UNIFORM, 2 * HALF);
    uint32_t *a = static_cast<uint32_t *>(buffers.in2), *b = a + HALF;
    for (int start : {0, HALF})
        check(cub::DeviceRadixSort::SortKeys(buffers.scratch, buffers.scratch_bytes, keys + start,
                                             a + start, HALF));
    return check_and_time(
        GIB,
        [&](void *to) {
            return sw_merge(queue, array_of<uint32_t>(a, HALF), array_of<uint32_t>(b, HALF),
                            array_of<uint32_t>(to, 2 * HALF), nullptr);
        },
        [&](void *to) {
            return cub::DeviceMerge::MergeKeys(buffers.scratch, buffers.scratch_bytes, a, HALF, b,
                                               HALF, static_cast<uint32_t *>(to));
        });
}

#define BOTH_WIDTHS(name, KEYS)                                                                    \
    {"sort.u32." name, sort_keys<uint32_t, KEYS>}, { "sort.u64." name, sort_keys<uint64_t, KEYS> }

const Group group = {
    {"sort.1e3", sort_keys<uint32_t, UNIFORM, 1000>},
    {"sort.1e5", sort_keys<uint32_t, UNIFORM, 100000>},
    {"sort.1e6", sort_keys<uint32_t, UNIFORM, 1000000>},
    {"sort.1e7", sort_keys<uint32_t, UNIFORM, 10000000>},
    {"sort.u32", sort_keys<uint32_t>},
    {"sort.u64", sort_keys<uint64_t>},
    {"sort.u32.skewed", sort_keys<uint32_t, FEW_BITS>},
    {"sort.u64.narrow", sort_keys<uint64_t, NARROW>},
    {"sort.f32.normal", sort_keys<float>},
    {"sort.f64.normal", sort_keys<double>},
    BOTH_WIDTHS("normal", NORMAL),
    BOTH_WIDTHS("zipf", ZIPF),
    BOTH_WIDTHS("equal", EQUAL),
    BOTH_WIDTHS("few", FEW_VALUES),
    BOTH_WIDTHS("sorted", SORTED),
    BOTH_WIDTHS("reversed", REVERSED),
    BOTH_WIDTHS("prefix", SHARED_PREFIX),
    BOTH_WIDTHS("outlier", ONE_OUTLIER),
    {"sort.u32.pairs", sort_pairs<uint32_t>},
    {"sort.u32.pairs.zipf", sort_pairs<uint32_t, ZIPF>},
    {"sort.u64.pairs", sort_pairs<uint64_t>},
    {"sort.rec16.key", sort_small_records},
    {"sort.rec16.less", sort_by_comparator},
    {"sort.rec64.key", sort_large_records},
    {"segmented_sort.8", sort_segments<8>},
    {"segmented_sort.100", sort_segments<100>},
    {"segmented_sort.2000", sort_segments<2000>},
    {"segmented_sort.100000", sort_segments<100000>},
    {"segmented_sort.pareto", sort_segments<PARETO>},
    {"merge.u32", merge_halves},
};

} // namespace
