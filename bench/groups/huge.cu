// swath over more than 2^32 items of one byte, beside itself over the first 2^28 of them. The
// inputs are built so that each result is known from its index, and none repeats at 2^32.
#include "harness/operators.cuh"
#include "harness/records.cuh"
#include "harness/rows.cuh"
#include <cub/device/device_reduce.cuh>
#include <stdexcept>

namespace {

constexpr int64_t MANY = (int64_t{1} << 32) + 1000, FEW = int64_t{1} << 28;

// Device memory for MANY items.
struct Bytes {
    uint8_t *data = nullptr;

    Bytes() { check(cudaMalloc(&data, MANY)); }
    Bytes(const Bytes &) = delete;
    Bytes &operator=(const Bytes &) = delete;
    ~Bytes() { cudaFree(data); }
    sw_iter first(int64_t count) const { return array_of<uint8_t>(data, count); }
};

template <class Item> void fill(const Bytes &bytes, Item item) {
    uint8_t *data = bytes.data;
    for_each(MANY, [=] __device__(size_t i) { data[i] = item(i); });
}

uint64_t download(const void *number) {
    uint64_t value = 0;
    check(cudaMemcpy(&value, number, sizeof value, cudaMemcpyDeviceToHost));
    return value;
}

template <class Item> void expect_items(const Bytes &bytes, int64_t count, Item item) {
    const uint8_t *data = bytes.data;
    auto *wrong = static_cast<uint64_t *>(buffers.expected);
    check(cudaMemset(wrong, 0, sizeof *wrong));
    for_each(count, [=] __device__(size_t i) {
        if (data[i] != static_cast<uint8_t>(item(i))) *wrong = 1;
    });
    if (download(wrong)) throw std::runtime_error("wrong items");
}

// Where a call stores its sum or count.
sw_iter total() { return array_of<uint64_t>(buffers.out, 1); }

void expect_total(uint64_t expected) {
    if (download(buffers.out) != expected) throw std::runtime_error("wrong total");
}

// The peer's time is scaled to as many items, so the ratio compares speeds an item.
Times time_an_item(const std::function<sw_status(int64_t count)> &swath) {
    Times times = time_in_turn([&] { return swath(MANY); },
                               [&] {
                                   check(swath(FEW));
                                   return cudaSuccess;
                               });
    return {times.swath_ms, times.peer_ms * MANY / FEW};
}

struct Noise {
    __device__ uint8_t operator()(size_t i) const { return mix(i); }
};

Times reduce() {
    Bytes in;
    auto swath = [&](int64_t n) {
        return sw_reduce(sw_cuda(0, nullptr), in.first(n), total(), sw_builtin(SW_ADD), nullptr);
    };

    fill(in, Noise{});
    check(cub::DeviceReduce::Sum(buffers.scratch, buffers.scratch_bytes, in.data,
                                 static_cast<uint64_t *>(buffers.expected), MANY));
    check(swath(MANY));
    expect_total(download(buffers.expected));
    return time_an_item(swath);
}

Times scan() {
    Bytes in, out;
    sw_fold fold{};
    fold.accumulator = SW_UINT8;
    auto swath = [&](int64_t n) {
        return sw_scan(sw_cuda(0, nullptr), in.first(n), out.first(n), sw_builtin(SW_ADD), &fold);
    };

    fill(in, [] __device__(size_t i) { return mix(i) - (i ? mix(i - 1) : 0); });
    check(swath(MANY));
    expect_items(out, MANY, Noise{});
    return time_an_item(swath);
}

Times select_odd() {
    Bytes in, out;
    auto swath = [&](int64_t n) {
        return sw_select(sw_cuda(0, nullptr), in.first(n), out.first(n), total(), twin(Odd{}, 0));
    };

    // The items of a pair differ only in their lowest bit.
    fill(in, [] __device__(size_t i) { return mix(i / 2) ^ (i & 1); });
    check(swath(MANY));
    expect_total(MANY / 2);
    expect_items(out, MANY / 2, [] __device__(size_t i) { return mix(i) | 1; });
    return time_an_item(swath);
}

__device__ size_t start_of_run(size_t run) { return run ? 4 * run + mix(run) % 4 : 0; }

Times unique_by_key() {
    Bytes keys, values, keys_out, values_out;
    auto swath = [&](int64_t n) {
        return sw_unique_by_key(sw_cuda(0, nullptr), keys.first(n), values.first(n),
                                keys_out.first(n), values_out.first(n), total(), nullptr);
    };

    fill(keys, [] __device__(size_t i) { return i / 4 - (i < start_of_run(i / 4)); });
    fill(values, Noise{});
    check(swath(MANY));
    expect_total(MANY / 4);
    expect_items(keys_out, MANY / 4, [] __device__(size_t run) { return run; });
    expect_items(values_out, MANY / 4,
                 [] __device__(size_t run) { return mix(start_of_run(run)); });
    return time_an_item(swath);
}

Times transform() {
    Bytes in, out;
    sw_op invert = sw_c_op("uint8_t invert(uint8_t x) { return ~x; }");
    auto swath = [&](int64_t n) {
        sw_iter x = in.first(n);
        return sw_transform(sw_cuda(0, nullptr), &x, 1, out.first(n), invert);
    };

    fill(in, Noise{});
    check(swath(MANY));
    expect_items(out, MANY, [] __device__(size_t i) { return ~mix(i); });
    return time_an_item(swath);
}

const Group huge = {
    {"huge.reduce", reduce},       {"huge.scan", scan},
    {"huge.select", select_odd},   {"huge.unique_by_key", unique_by_key},
    {"huge.transform", transform},
};

} // namespace
