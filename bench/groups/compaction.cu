// select, partition and the keyed algorithms through swath's C API, beside CUB.
#include "harness/operators.cuh"
#include "harness/records.cuh"
#include "harness/rows.cuh"
#include <cub/device/device_partition.cuh>
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <string>
#include <thrust/iterator/discard_iterator.h>

namespace {

struct Negative {
    __device__ bool operator()(int x) const { return x < 0; }
};
sw_op twin(Negative, int) { return sw_c_op("bool negative(int x) { return x < 0; }"); }

template <int PERCENT> struct Keep {
    static constexpr uint32_t LIMIT = UINT32_MAX / 100 * PERCENT;
    __device__ bool operator()(int x) const { return static_cast<uint32_t>(x) < LIMIT; }
};
template <int PERCENT> sw_op twin(Keep<PERCENT>, int) {
    static const std::string source =
        "bool keep(int x) { return (uint32_t)x < " + std::to_string(Keep<PERCENT>::LIMIT) + "u; }";
    return sw_c_op(source.c_str());
}

// `peer` writes into the buffer that it is given, as swath does into buffers.out.
template <class Swath, class Peer> Times check_and_time(const Swath &swath, const Peer &peer) {
    expect_same_writes(swath, [&] { return peer(buffers.expected); });
    return time_in_turn(swath, [&] { return peer(buffers.out); });
}

template <class T, class Predicate = Odd> Times select() {
    constexpr int N = FILL<T>;
    sw_iter in = array_of<T>(buffers.in, N), out = array_of<T>(buffers.out, N);
    sw_iter count = array_of<int>(counts_in(buffers.out), 1);
    fill_random(buffers.in, GIB, 1);
    return check_and_time(
        [&] { return sw_select(sw_cuda(0, nullptr), in, out, count, twin(Predicate{}, T{})); },
        [](void *to) {
            return cub::DeviceSelect::If(buffers.scratch, buffers.scratch_bytes,
                                         static_cast<T *>(buffers.in), static_cast<T *>(to),
                                         counts_in(to), N, Predicate{});
        });
}

// CUB leaves the third count out.
void count_the_rest(int *counts, int total) {
    for_each(1, [=] __device__(size_t) { counts[2] = total - counts[0] - counts[1]; });
}

Times partition() {
    constexpr int N = FILL<int>, MARGIN = SLACK / 16;
    // The parts get a half, a quarter and a quarter of the items, give or take far less than
    // MARGIN.
    constexpr int SECOND = N / 2 + MARGIN, THIRD = SECOND + N / 4 + MARGIN;
    int *first = static_cast<int *>(buffers.out);
    sw_iter outs[] = {array_of<int>(first, SECOND), array_of<int>(first + SECOND, N / 4 + MARGIN),
                      array_of<int>(first + THIRD, N / 4 + MARGIN)};
    sw_iter in = array_of<int>(buffers.in, N), counts = array_of<int>(counts_in(buffers.out), 3);
    sw_op predicates[] = {twin(Odd{}, 0), twin(Negative{}, 0)};
    auto swath = [&] { return sw_partition(sw_cuda(0, nullptr), in, outs, counts, predicates, 3); };
    auto peer = [](void *to) {
        int *parts = static_cast<int *>(to);
        return cub::DevicePartition::If(buffers.scratch, buffers.scratch_bytes,
                                        static_cast<int *>(buffers.in), parts, parts + SECOND,
                                        parts + THIRD, counts_in(to), N, Odd{}, Negative{});
    };

    fill_random(buffers.in, GIB, 1);
    expect_same_writes(swath, [&] {
        cudaError_t status = peer(buffers.expected);
        count_the_rest(counts_in(buffers.expected), N);
        return status;
    });
    return time_in_turn(swath, [&] { return peer(buffers.out); });
}

constexpr int PAIRS = 1 << 27;

// Keys in runs of four on average, and random values. Results take half a buffer each.
struct Pairs {
    int *keys = static_cast<int *>(buffers.in), *values = static_cast<int *>(buffers.in2);
    sw_iter keys_in = array_of<int>(keys, PAIRS), values_in = array_of<int>(values, PAIRS);
    sw_iter keys_out = array_of<int>(buffers.out, PAIRS);
    sw_iter values_out = array_of<int>(static_cast<int *>(buffers.out) + PAIRS, PAIRS);
    sw_iter count = array_of<int>(counts_in(buffers.out), 1);
};

Pairs make_pairs() {
    Pairs pairs;
    int *keys = pairs.keys;
    for_each(PAIRS, [=] __device__(size_t i) { keys[i] = mix(i) % 4 == 0; });
    check(cub::DeviceScan::InclusiveSum(buffers.scratch, buffers.scratch_bytes, keys, keys, PAIRS));
    fill_random(pairs.values, PAIRS * sizeof(int), 2);
    return pairs;
}

Times unique_by_key() {
    Pairs p = make_pairs();
    return check_and_time(
        [&] {
            return sw_unique_by_key(sw_cuda(0, nullptr), p.keys_in, p.values_in, p.keys_out,
                                    p.values_out, p.count, nullptr);
        },
        [&](void *to) {
            int *out = static_cast<int *>(to);
            return cub::DeviceSelect::UniqueByKey(buffers.scratch, buffers.scratch_bytes, p.keys,
                                                  p.values, out, out + PAIRS, counts_in(to), PAIRS);
        });
}

Times count_unique() {
    Pairs p = make_pairs();
    return check_and_time(
        [&] {
            return sw_unique_by_key(sw_cuda(0, nullptr), p.keys_in, p.values_in, sw_discard(),
                                    sw_discard(), p.count, nullptr);
        },
        [&](void *to) {
            auto discard = thrust::make_discard_iterator();
            return cub::DeviceSelect::UniqueByKey(buffers.scratch, buffers.scratch_bytes, p.keys,
                                                  p.values, discard, discard, counts_in(to), PAIRS);
        });
}

Times reduce_by_key() {
    Pairs p = make_pairs();
    sw_fold fold{};
    fold.accumulator = SW_INT32;
    return check_and_time(
        [&] {
            return sw_reduce_by_key(sw_cuda(0, nullptr), p.keys_in, p.values_in, p.keys_out,
                                    p.values_out, p.count, twin(Add{}, 0), nullptr, &fold);
        },
        [&](void *to) {
            int *out = static_cast<int *>(to);
            return cub::DeviceReduce::ReduceByKey(buffers.scratch, buffers.scratch_bytes, p.keys,
                                                  out, p.values, out + PAIRS, counts_in(to), Add{},
                                                  PAIRS);
        });
}

Times scan_by_key() {
    Pairs p = make_pairs();
    sw_iter out = array_of<int>(buffers.out, PAIRS);
    sw_fold fold{};
    fold.accumulator = SW_INT32;
    return check_and_time(
        [&] {
            return sw_scan_by_key(sw_cuda(0, nullptr), p.keys_in, p.values_in, out, twin(Add{}, 0),
                                  nullptr, &fold);
        },
        [&](void *to) {
            return cub::DeviceScan::InclusiveScanByKey(buffers.scratch, buffers.scratch_bytes,
                                                       p.keys, p.values, static_cast<int *>(to),
                                                       Add{}, PAIRS);
        });
}

const Group compaction = {
    {"select.i32", select<int>},
    {"select.pixel", select<Pixel>},
    {"select.rgb8", select<Rgb8>},
    {"select.rec64", select<Record<64>>},
    {"select.keep1", select<int, Keep<1>>},
    {"select.keep99", select<int, Keep<99>>},
    {"partition3.i32", partition},
    {"unique_by_key", unique_by_key},
    {"unique_by_key.count", count_unique},
    {"reduce_by_key", reduce_by_key},
    {"scan_by_key", scan_by_key},
};

} // namespace
