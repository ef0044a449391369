// The segmented algorithms through swath's C API, beside CUB or a device copy.
#include "harness/operators.cuh"
#include "harness/records.cuh"
#include "harness/rows.cuh"
#include "harness/segments.cuh"
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_segmented_reduce.cuh>
#include <cub/device/device_select.cuh>
#include <type_traits>
#if IS_RECENT_CUB
#include <cub/device/device_segmented_scan.cuh>
#endif

namespace {

// Each segment loses up to a quarter of its items from its end.
Segments with_gaps(Segments whole) {
    int *ends = static_cast<int *>(buffers.in2) + FILL<int> / 2;
    for_each(whole.count, [=] __device__(size_t i) {
        ends[i] = whole.ends[i] - mix(i) % ((whole.ends[i] - whole.starts[i]) / 4 + 1);
    });
    return {whole.count, whole.starts, ends};
}

// Stores for each item the number of the last segment that starts at or before it.
void store_ids(Segments segments, int items, int *ids) {
    for_each(items, [=] __device__(size_t i) {
        int low = 0, high = segments.count;
        while (high - low > 1) {
            int middle = low + (high - low) / 2;
            (segments.starts[middle] <= static_cast<int>(i) ? low : high) = middle;
        }
        ids[i] = low;
    });
}

// Sums of small whole numbers are exact in any order, so that floats can be checked bit for bit.
template <class T> void fill_for_check() {
    auto *floats = static_cast<float *>(buffers.in);
    if (std::is_same_v<T, float>)
        for_each(FILL<float>, [=] __device__(size_t i) { floats[i] = mix(i) % 17 - 8.0F; });
    else
        fill_random(buffers.in, GIB, 1);
}

template <class T> void fill_for_timing() {
    if (std::is_same_v<T, float>) fill_normal(static_cast<float *>(buffers.in), FILL<float>);
}

template <class T> using FoldOp = std::conditional_t<std::is_same_v<T, float>, Sum, Greener>;

template <class T> void expect_scanned(Segments segments) {
    int *ids = static_cast<int *>(buffers.out);
    store_ids(segments, FILL<T>, ids);
    check(cub::DeviceScan::InclusiveScanByKey(
        buffers.scratch, buffers.scratch_bytes, ids, static_cast<T *>(buffers.in),
        static_cast<T *>(buffers.expected), FoldOp<T>{}, FILL<T>));
}

// CUB's reduce reorders operands and so breaks ties at will. Its scan keeps their order.
template <class T> void expect_reduced(Segments segments) {
    expect_scanned<T>(segments);
    T *scanned = static_cast<T *>(buffers.expected), *totals = static_cast<T *>(buffers.out);
    for_each(segments.count, [=] __device__(size_t i) {
        int end = segments.ends[i];
        totals[i] = end == segments.starts[i] ? T{} : FoldOp<T>{}(T{}, scanned[end - 1]);
    });
    check(cudaMemcpy(scanned, totals, segments.count * sizeof(T), cudaMemcpyDeviceToDevice));
}

cudaError_t device_copy() {
    return cudaMemcpyAsync(buffers.out, buffers.in, GIB, cudaMemcpyDeviceToDevice);
}

// Where segments have one size, a reduce is told so: swath gets counted offsets, and CUB the
// quicker of its overloads for offsets and for a size. A size allows no short segment at the end.
template <int LENGTH> Segments whole_segments(int items) {
    return make_segments(items - items % std::max(LENGTH, 1), LENGTH);
}

template <int SIZE> sw_segments as_told(Segments s) {
    return SIZE > 0 ? sw_boundaries(sw_counting(SW_INT64, 0, SIZE, s.count + 1)) : s.described();
}

// `peer` takes the starts and the ends, or the size.
template <int SIZE, class Peer>
Times time_beside_overloads(const std::function<sw_status()> &swath, Segments s, const Peer &peer) {
    Times times = time_in_turn(swath, [&] { return peer(s.starts, s.ends); });
    if constexpr (SIZE > 0 && IS_RECENT_CUB)
        times = with_quickest_peer({times, time_in_turn(swath, [&] { return peer(SIZE); })});
    return times;
}

template <class T, int LENGTH, bool GAPS = false> Times reduce() {
    constexpr int SIZE = GAPS ? 0 : LENGTH;
    Segments s = GAPS ? with_gaps(make_segments(FILL<T>, LENGTH)) : whole_segments<LENGTH>(FILL<T>);
    T zero{};
    sw_fold fold{};
    fold.accumulator = describe(zero);
    fold.init = sw_value(&zero, fold.accumulator);
    sw_iter in = array_of<T>(buffers.in, FILL<T>), out = array_of<T>(buffers.out, s.count);
    auto swath = [&] {
        return sw_segmented_reduce(sw_cuda(0, nullptr), in, as_told<SIZE>(s), out,
                                   twin(FoldOp<T>{}, zero), &fold);
    };

    fill_for_check<T>();
    expect_reduced<T>(s);
    expect_bytes(swath, s.count * sizeof(T));
    fill_for_timing<T>();
    return time_beside_overloads<SIZE>(swath, s, [&](auto... extent) {
        T *from = static_cast<T *>(buffers.in), *to = static_cast<T *>(buffers.out);
        if constexpr (std::is_same_v<T, float>)
            return cub::DeviceSegmentedReduce::Sum(buffers.scratch, buffers.scratch_bytes, from, to,
                                                   s.count, extent...);
        else
            return cub::DeviceSegmentedReduce::Reduce(buffers.scratch, buffers.scratch_bytes, from,
                                                      to, s.count, extent..., FoldOp<T>{}, zero);
    });
}

cudaError_t copy_as_peer(Segments) { return device_copy(); }

#if IS_RECENT_CUB
cudaError_t cub_scan(Segments s) {
    return cub::DeviceSegmentedScan::InclusiveSegmentedSum(
        buffers.scratch, buffers.scratch_bytes, static_cast<float *>(buffers.in),
        static_cast<float *>(buffers.out), s.starts, s.ends, s.count);
}
#endif

template <class T, int LENGTH, cudaError_t (*PEER)(Segments) = copy_as_peer> Times scan() {
    Segments s = make_segments(FILL<T>, LENGTH);
    sw_iter in = array_of<T>(buffers.in, FILL<T>), out = array_of<T>(buffers.out, FILL<T>);
    auto swath = [&] {
        return sw_segmented_scan(sw_cuda(0, nullptr), in, s.described(), out,
                                 twin(FoldOp<T>{}, T{}), nullptr);
    };

    fill_for_check<T>();
    expect_scanned<T>(s);
    expect_bytes(swath, FILL<T> * sizeof(T));
    fill_for_timing<T>();
    return time_in_turn(swath, [&] { return PEER(s); });
}

template <int LENGTH> Times argmax() {
    Segments s = whole_segments<LENGTH>(FILL<float>);
    sw_iter in = array_of<float>(buffers.in, FILL<float>);
    sw_iter out = array_of<int>(buffers.out, s.count);
    auto *pairs = static_cast<cub::KeyValuePair<int, float> *>(buffers.out);
    auto swath = [&] {
        return sw_segmented_argmax(sw_cuda(0, nullptr), in, as_told<LENGTH>(s), out, nullptr);
    };
    auto peer = [&](auto... extent) {
        using Pair = std::conditional_t<sizeof...(extent) == 1, cuda::std::pair<int, float>,
                                        cub::KeyValuePair<int, float>>;
        return cub::DeviceSegmentedReduce::ArgMax(
            buffers.scratch, buffers.scratch_bytes, static_cast<float *>(buffers.in),
            static_cast<Pair *>(buffers.out), s.count, extent...);
    };

    fill_for_timing<float>();
    check(peer(s.starts, s.ends));
    int *indices = static_cast<int *>(buffers.expected);
    for_each(s.count, [=] __device__(size_t i) { indices[i] = pairs[i].key; });
    expect_bytes(swath, s.count * sizeof(int));
    return time_beside_overloads<LENGTH>(swath, s, peer);
}

// Stores how many odd items precede each boundary, using buffers.out on the way.
void store_kept_boundaries(Segments segments, int *boundaries) {
    const int *items = static_cast<const int *>(buffers.in);
    int *ranks = static_cast<int *>(buffers.out);
    for_each(FILL<int> + 1, [=] __device__(size_t i) { ranks[i] = i && Odd{}(items[i - 1]); });
    check(cub::DeviceScan::InclusiveSum(buffers.scratch, buffers.scratch_bytes, ranks, ranks,
                                        FILL<int> + 1));
    for_each(segments.count + 1,
             [=] __device__(size_t i) { boundaries[i] = ranks[segments.starts[i]]; });
}

// The peer keeps the same items, and does not make their boundaries.
template <int LENGTH> Times select() {
    // About half of the items are kept, and their boundaries go after them.
    constexpr int N = FILL<int>, CAPACITY = N / 4 * 3;
    Segments s = make_segments(N, LENGTH);
    sw_iter in = array_of<int>(buffers.in, N), out = array_of<int>(buffers.out, CAPACITY);
    sw_iter offsets = array_of<int>(static_cast<int *>(buffers.out) + CAPACITY, s.count + 1);
    sw_iter count = array_of<int>(counts_in(buffers.out), 1);
    auto swath = [&] {
        return sw_segmented_select(sw_cuda(0, nullptr), in, s.described(), out, offsets, count,
                                   twin(Odd{}, 0));
    };
    auto peer = [](void *to) {
        return cub::DeviceSelect::If(buffers.scratch, buffers.scratch_bytes,
                                     static_cast<int *>(buffers.in), static_cast<int *>(to),
                                     counts_in(to), N, Odd{});
    };

    fill_for_check<int>();
    expect_same_writes(swath, [&] {
        store_kept_boundaries(s, static_cast<int *>(buffers.expected) + CAPACITY);
        return peer(buffers.expected);
    });
    return time_in_turn(swath, [&] { return peer(buffers.out); });
}

template <int LENGTH> Times ids() {
    constexpr int N = FILL<int>;
    Segments s = make_segments(N, LENGTH);
    sw_iter out = array_of<int>(buffers.out, N);
    sw_iter count = array_of<int64_t>(counts_in(buffers.out), 1);
    auto swath = [&] { return sw_segment_ids(sw_cuda(0, nullptr), s.described(), out, count); };

    expect_same_writes(swath, [&] {
        int64_t total = N;
        store_ids(s, N, static_cast<int *>(buffers.expected));
        return cudaMemcpy(counts_in(buffers.expected), &total, sizeof total,
                          cudaMemcpyHostToDevice);
    });
    return time_in_turn(swath, device_copy);
}

const Group segments = {
    {"segmented_reduce.4", reduce<float, 4>},
    {"segmented_reduce.32", reduce<float, 32>},
    {"segmented_reduce.1000", reduce<float, 1000>},
    {"segmented_reduce.65536", reduce<float, 65536>},
    {"segmented_reduce.67108864", reduce<float, 1 << 26>},
    {"segmented_reduce.pareto", reduce<float, PARETO>},
    {"segmented_reduce.sparse", reduce<float, SPARSE>},
    {"segmented_reduce.gaps.32", reduce<float, 32, true>},
    {"segmented_reduce.gaps.1000", reduce<float, 1000, true>},
    {"segmented_reduce.gaps.65536", reduce<float, 65536, true>},
    {"segmented_reduce.pixel.32", reduce<Pixel, 32>},
    {"segmented_reduce.pixel.1000", reduce<Pixel, 1000>},
    {"segmented_reduce.pixel.pareto", reduce<Pixel, PARETO>},
#if IS_RECENT_CUB
    {"segmented_scan.1000", scan<float, 1000, cub_scan>},
    {"segmented_scan.65536", scan<float, 65536, cub_scan>},
    {"segmented_scan.pareto", scan<float, PARETO, cub_scan>},
#endif
    {"segmented_scan.4", scan<float, 4>},
    {"segmented_scan.32", scan<float, 32>},
    {"segmented_scan.67108864", scan<float, 1 << 26>},
    {"segmented_scan.sparse", scan<float, SPARSE>},
    {"segmented_scan.pixel.pareto", scan<Pixel, PARETO>},
    {"segmented_argmax.1000", argmax<1000>},
    {"segmented_argmax.pareto", argmax<PARETO>},
    {"segmented_select.1000", select<1000>},
    {"segmented_select.pareto", select<PARETO>},
    {"segment_ids.1000", ids<1000>},
    {"segment_ids.pareto", ids<PARETO>},
};

} // namespace
