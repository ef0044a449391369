#include "harness/rows.cuh"
#include <algorithm>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

namespace {

__device__ unsigned long long first_wrong;

class Stopwatch {
  public:
    Stopwatch() {
        check(cudaEventCreate(&start));
        check(cudaEventCreate(&stop));
    }

    template <class Work> float milliseconds(const Work &work) {
        check(cudaEventRecord(start));
        check(work());
        check(cudaEventRecord(stop));
        check(cudaEventSynchronize(stop));
        float elapsed = 0;
        check(cudaEventElapsedTime(&elapsed, start, stop));
        return elapsed;
    }

  private:
    cudaEvent_t start{}, stop{};
};

float median(std::vector<float> times) {
    std::sort(times.begin(), times.end());
    return times[times.size() / 2];
}

template <class T> void compare(size_t count, float tolerance) {
    const auto *out = static_cast<const T *>(buffers.out);
    const auto *expected = static_cast<const T *>(buffers.expected);
    unsigned long long index = count;
    check(cudaMemcpyToSymbol(first_wrong, &index, sizeof index));
    for_each(count, [=] __device__(size_t i) {
        if (!(fabsf(static_cast<float>(out[i] - expected[i])) <= tolerance))
            atomicMin(&first_wrong, i);
    });
    check(cudaMemcpyFromSymbol(&index, first_wrong, sizeof index));
    if (index != count)
        throw std::runtime_error("wrong result at byte " + std::to_string(index * sizeof(T)));
}

void poison_out(size_t bytes) {
    const auto *expected = static_cast<const uint8_t *>(buffers.expected);
    auto *out = static_cast<uint8_t *>(buffers.out);
    for_each(bytes, [=] __device__(size_t i) { out[i] = ~expected[i]; });
}

void clear(void *buffer) { check(cudaMemset(buffer, 0x5A, BUFFER_BYTES)); }

} // namespace

void check(cudaError_t status) {
    if (status != cudaSuccess) throw std::runtime_error(cudaGetErrorString(status));
}

void check(sw_status status) {
    if (status != SW_OK) throw std::runtime_error(sw_last_error());
}

Times time_in_turn(const std::function<sw_status()> &swath,
                   const std::function<cudaError_t()> &peer) {
    static Stopwatch stopwatch;
    float pair_ms = 0;
    for (int warm_up = 0; warm_up < 3; warm_up++)
        pair_ms = stopwatch.milliseconds(swath) + stopwatch.milliseconds(peer);
    // Times of a few microseconds are noisy, and cheap to repeat.
    int repetitions = pair_ms < 0.2F ? 2001 : 15;
    std::vector<float> swath_ms, peer_ms;
    for (int i = 0; i < repetitions; i++) {
        swath_ms.push_back(stopwatch.milliseconds(swath));
        peer_ms.push_back(stopwatch.milliseconds(peer));
    }
    return {median(swath_ms), median(peer_ms)};
}

Times time_with_own_scratch(const std::function<sw_status()> &swath,
                            const std::function<cudaError_t(void *, size_t &)> &peer) {
    void *scratch = nullptr;
    size_t bytes = 0;
    check(peer(nullptr, bytes));
    check(cudaMalloc(&scratch, std::max<size_t>(bytes, 1))); // A null one only asks for the size.
    const std::unique_ptr<void, cudaError_t (*)(void *)> owner(scratch, cudaFree);
    return time_in_turn(swath, [&] { return peer(scratch, bytes); });
}

Times with_quickest_peer(std::initializer_list<Times> times) {
    return std::min(times, [](Times a, Times b) { return a.peer_ms < b.peer_ms; });
}

void fill_random(void *data, size_t bytes, uint64_t seed) {
    auto *words = static_cast<uint32_t *>(data);
    for_each(bytes / 4, [=] __device__(size_t i) { words[i] = mix(i + (seed << 40)); });
}

void fill_normal(float *items, size_t count) {
    for_each(count, [=] __device__(size_t i) { items[i] = static_cast<float>(normal_at(i)); });
}

void expect_bytes(const std::function<sw_status()> &swath, size_t bytes) {
    poison_out(bytes);
    check(swath());
    compare<uint8_t>(bytes, 0);
}

void expect_floats(const std::function<sw_status()> &swath, size_t count, float tolerance) {
    poison_out(count * sizeof(float));
    check(swath());
    compare<float>(count, tolerance);
}

void expect_same_writes(const std::function<sw_status()> &swath,
                        const std::function<cudaError_t()> &reference) {
    clear(buffers.expected);
    clear(buffers.out);
    check(reference());
    clear(buffers.out);
    check(swath());
    compare<uint32_t>(BUFFER_BYTES / 4, 0);
}
