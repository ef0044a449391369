// histogram and searchsorted through swath's C API, beside CUB and Thrust.
#include "harness/records.cuh"
#include "harness/rows.cuh"
#include <cmath>
#include <cub/device/device_histogram.cuh>
#include <cub/device/device_radix_sort.cuh>
#include <thrust/binary_search.h>
#include <thrust/execution_policy.h>

namespace {

// CUB's bins differ from NumPy's near an edge, so the check bisects the edges in buffers.in2.
template <class T> void count_by_edges(int count, int bins) {
    const auto *samples = static_cast<const T *>(buffers.in);
    const auto *edges = static_cast<const float *>(buffers.in2);
    auto *counts = static_cast<int *>(buffers.expected);
    check(cudaMemset(counts, 0, bins * sizeof(int)));
    for_each(count, [=] __device__(size_t i) {
        const float *above = thrust::upper_bound(thrust::seq, edges, edges + bins + 1, samples[i]);
        if (above > edges && above <= edges + bins) atomicAdd(counts + (above - edges - 1), 1);
    });
}

template <class T, class Level> Times even_bins(int count, int bins, Level low, Level high) {
    const auto *samples = static_cast<const T *>(buffers.in);
    auto *edges = static_cast<float *>(buffers.in2);
    const double ends[] = {double(low), double(high)}, step = (ends[1] - ends[0]) / bins;
    sw_bins even{};
    even.count = bins;
    even.low = sw_value(&ends[0], SW_FLOAT64);
    even.high = sw_value(&ends[1], SW_FLOAT64);
    even.open_end = true;
    auto swath = [&] {
        return sw_histogram(sw_cuda(0, nullptr), array_of<T>(samples, count), &even,
                            array_of<int>(buffers.out, bins), sw_discard());
    };

    for_each(bins + 1, [=] __device__(size_t k) { edges[k] = __dmul_rn(k, step) + low; });
    count_by_edges<T>(count, bins);
    expect_bytes(swath, bins * sizeof(int));
    // CUB keeps a copy of the counts for each block, which outgrows the shared scratch.
    return time_with_own_scratch(swath, [&](void *scratch, size_t &bytes) {
        return cub::DeviceHistogram::HistogramEven(
            scratch, bytes, samples, static_cast<int *>(buffers.out), bins + 1, low, high, count);
    });
}

template <int BINS, int COUNT = FILL<float>> Times uniform() {
    auto *samples = static_cast<float *>(buffers.in);
    for_each(COUNT, [=] __device__(size_t i) { samples[i] = (mix(i) >> 8) * 0x1p-24F; });
    return even_bins<float>(COUNT, BINS, 0.F, 1.F);
}

template <int BINS> Times one_bin() {
    auto *samples = static_cast<float *>(buffers.in);
    for_each(FILL<float>, [=] __device__(size_t i) { samples[i] = 0.3F; });
    return even_bins<float>(FILL<float>, BINS, 0.F, 1.F);
}

template <int BINS> Times normal() {
    fill_normal(static_cast<float *>(buffers.in), FILL<float>);
    return even_bins<float>(FILL<float>, BINS, -3.3F, 3.7F);
}

Times bytes() {
    fill_random(buffers.in, GIB, 1);
    return even_bins<uint8_t>(FILL<uint8_t>, 256, 0, 256);
}

Times uneven_edges() {
    constexpr int BINS = 200;
    auto *samples = static_cast<float *>(buffers.in), *edges = static_cast<float *>(buffers.in2);
    sw_bins given{};
    given.edges = array_of<float>(edges, BINS + 1);
    given.open_end = true;
    auto swath = [&] {
        return sw_histogram(sw_cuda(0, nullptr), array_of<float>(samples, FILL<float>), &given,
                            array_of<int>(buffers.out, BINS), sw_discard());
    };

    fill_normal(samples, FILL<float>);
    for_each(FILL<float>, [=] __device__(size_t i) { samples[i] = expf(samples[i]); });
    for_each(BINS + 1, [=] __device__(size_t k) { edges[k] = expf(0.04F * k - 4); });
    count_by_edges<float>(FILL<float>, BINS);
    expect_bytes(swath, BINS * sizeof(int));
    return time_with_own_scratch(swath, [&](void *scratch, size_t &bytes) {
        return cub::DeviceHistogram::HistogramRange(
            scratch, bytes, samples, static_cast<int *>(buffers.out), BINS + 1, edges, FILL<float>);
    });
}

template <class T> void fill_sorted(T *items, int count, uint64_t seed) {
    fill_random(buffers.out, count * sizeof(T), seed);
    check(cub::DeviceRadixSort::SortKeys(buffers.scratch, buffers.scratch_bytes,
                                         static_cast<T *>(buffers.out), items, count));
}

template <class T, int ITEMS, int NEEDLES, bool IN_ORDER = false> Times lower_bound() {
    auto *items = static_cast<T *>(buffers.in), *needles = static_cast<T *>(buffers.in2);
    auto swath = [&] {
        return sw_searchsorted(sw_cuda(0, nullptr), array_of<T>(items, ITEMS),
                               array_of<T>(needles, NEEDLES),
                               array_of<uint64_t>(buffers.out, NEEDLES), nullptr);
    };
    auto peer = [&] {
        thrust::lower_bound(thrust::cuda::par_nosync, items, items + ITEMS, needles,
                            needles + NEEDLES, static_cast<uint64_t *>(buffers.expected));
        return cudaGetLastError();
    };

    fill_sorted(items, ITEMS, 3);
    if (IN_ORDER)
        fill_sorted(needles, NEEDLES, 2);
    else
        fill_random(needles, NEEDLES * sizeof(T), 2);
    check(peer());
    expect_bytes(swath, NEEDLES * sizeof(uint64_t));
    return time_in_turn(swath, peer);
}

constexpr int MILLION = 1000000, MANY = 1 << 26;

const Group buckets = {
    {"histogram.256", uniform<256>},
    {"histogram.4096", uniform<4096>},
    {"histogram.65536", uniform<65536>},
    {"histogram.million", uniform<MILLION>},
    {"histogram.one_bin.256", one_bin<256>},
    {"histogram.one_bin.65536", one_bin<65536>},
    {"histogram.one_bin.million", one_bin<MILLION>},
    {"histogram.normal.100", normal<100>},
    {"histogram.normal.50000", normal<50000>},
    {"histogram.u8", bytes},
    {"histogram.edges", uneven_edges},
    {"histogram.short", uniform<256, MILLION>},
    {"lower_bound", lower_bound<uint32_t, MANY, MANY>},
    {"lower_bound.u64", lower_bound<uint64_t, 50 * MILLION, 50 * MILLION>},
    {"lower_bound.sorted", lower_bound<uint32_t, MANY, MANY, true>},
    {"lower_bound.few", lower_bound<uint32_t, MANY, 1000>},
    {"lower_bound.some", lower_bound<uint32_t, MANY, 100000>},
    {"lower_bound.short", lower_bound<uint32_t, 1000, MANY>},
};

} // namespace
