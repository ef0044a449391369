// The largest items of an array, or of each of its rows, through swath's C API, beside CUB.
// CUB is allowed to leave the winners unsorted and to break ties as it likes. swath does neither.
#include "harness/records.cuh"
#include "harness/rows.cuh"
#if IS_RECENT_CUB
#include <cub/device/device_batched_topk.cuh>
#include <cub/device/device_topk.cuh>
#include <cuda/argument>
#include <cuda/iterator>
#include <stdexcept>

namespace {

namespace execution = cuda::execution;

const sw_queue queue = sw_cuda(0, nullptr);

// The input, and each row's `k` winners with their indices in the row.
struct Contest {
    int rows, length, k;
    float *x = static_cast<float *>(buffers.in);
    float *items = static_cast<float *>(buffers.out);
    int *indices = static_cast<int *>(buffers.out) + rows * k;

    __device__ bool beats(size_t row, int index, int other) const {
        const float a = x[row * length + index], b = x[row * length + other];
        return a > b || (a == b && index < other);
    }
};

// Each winner must be the item at its index and beat the next, and just k - 1 items of the row
// may beat the last. buffers.expected holds a flag for any fault, and then those counts.
void expect_winners(Contest c, const std::function<sw_status()> &swath) {
    int *is_wrong = static_cast<int *>(buffers.expected), *ahead = is_wrong + 1;
    auto throw_if_wrong = [&] {
        int flag = 0;
        check(cudaMemcpy(&flag, is_wrong, sizeof flag, cudaMemcpyDeviceToHost));
        if (flag) throw std::runtime_error("wrong result");
    };
    const size_t count = size_t{1} * c.rows * c.length, winners = size_t{1} * c.rows * c.k;
    fill_normal(c.x, count);
    check(cudaMemset(is_wrong, 0, (1 + c.rows) * sizeof(int)));
    check(cudaMemset(buffers.out, 0xFF, winners * (sizeof(float) + sizeof(int))));
    check(swath());

    for_each(winners, [=] __device__(size_t i) {
        const int index = c.indices[i];
        if (index < 0 || index >= c.length || c.items[i] != c.x[i / c.k * c.length + index])
            *is_wrong = 1;
    });
    throw_if_wrong();
    for_each(count, [=] __device__(size_t i) {
        const size_t row = i / c.length;
        if (c.beats(row, i % c.length, c.indices[(row + 1) * c.k - 1])) atomicAdd(ahead + row, 1);
    });
    for_each(winners, [=] __device__(size_t i) {
        const size_t row = i / c.k;
        const bool is_last = (i + 1) % c.k == 0;
        if (is_last ? ahead[row] != c.k - 1 : !c.beats(row, c.indices[i], c.indices[i + 1]))
            *is_wrong = 1;
    });
    throw_if_wrong();
}

Times flat() {
    const Contest c = {1, 1 << 27, 1000};
    auto swath = [&] {
        return sw_top_k(queue, array_of<float>(c.x, c.length), c.k, array_of<float>(c.items, c.k),
                        array_of<int>(c.indices, c.k), nullptr, true);
    };
    const auto unsorted = cuda::std::execution::env{execution::require(
        execution::determinism::not_guaranteed, execution::output_ordering::unsorted)};

    expect_winners(c, swath);
    return time_with_own_scratch(swath, [&](void *scratch, size_t &bytes) {
        return cub::DeviceTopK::MaxPairs(scratch, bytes, c.x, c.items,
                                         cuda::make_counting_iterator(0), c.indices, c.length, c.k,
                                         unsorted);
    });
}

template <class T> auto rows_from(T *first, int step) {
    return cuda::make_strided_iterator(cuda::make_counting_iterator(first), step);
}

template <int ROWS, int LENGTH, int K> Times rows() {
    const Contest c = {ROWS, LENGTH, K};
    const int64_t shape[] = {ROWS, LENGTH};
    auto swath = [&] {
        return sw_top_k_axis(queue, sw_strided(c.x, SW_FLOAT32, 2, shape, nullptr), 1, K,
                             array_of<float>(c.items, ROWS * K), array_of<int>(c.indices, ROWS * K),
                             nullptr, true);
    };
    const auto any_order = cuda::std::execution::env{execution::require(
        execution::determinism::not_guaranteed, execution::tie_break::unspecified,
        execution::output_ordering::unsorted)};

    expect_winners(c, swath);
    return time_with_own_scratch(swath, [&](void *scratch, size_t &bytes) {
        return cub::DeviceBatchedTopK::MaxPairs(
            scratch, bytes, rows_from(c.x, LENGTH), rows_from(c.items, K),
            cuda::make_constant_iterator(cuda::make_counting_iterator(0)), rows_from(c.indices, K),
            cuda::args::constant<LENGTH>{}, cuda::args::constant<K>{},
            cuda::args::immediate{int64_t{ROWS}}, any_order);
    });
}

const Group top_k = {
    {"top_k.flat", flat},
    {"top_k.rows.64x131072", rows<64, 131072, 64>},
    {"top_k.rows.1024x262144", rows<1024, 262144, 256>},
    {"top_k.rows.262144x256", rows<262144, 256, 8>},
};

} // namespace
#endif
