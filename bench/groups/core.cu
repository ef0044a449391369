// reduce, scan and transform through swath's C API, beside CUB.
#include "harness/operators.cuh"
#include "harness/records.cuh"
#include "harness/rows.cuh"
#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cub/device/device_transform.cuh>
#include <string>
#include <type_traits>

namespace {

using ::twin;

struct Compose {
    __device__ Affine operator()(const Affine &f, const Affine &g) const {
        return {f.scale * g.scale, f.shift * g.scale + g.shift};
    }
    template <class Entry, int N>
    __device__ Matrix<Entry, N> operator()(const Matrix<Entry, N> &a,
                                           const Matrix<Entry, N> &b) const {
        Matrix<Entry, N> c = {};
#pragma unroll
        for (int i = 0; i < N * N * N; i++)
            c.at[i / N / N][i / N % N] += a.at[i / N / N][i % N] * b.at[i % N][i / N % N];
        return c;
    }
};
sw_op twin(Compose, Affine) {
    return sw_c_op(R"(
        Affine compose(Affine f, Affine g) {
            return sw_make(Affine, f.scale * g.scale, f.shift * g.scale + g.shift);
        })");
}
template <class Entry, int N> sw_op twin(Compose, Matrix<Entry, N>) {
    static const std::string source = R"(
        Matrix compose(Matrix a, Matrix b) {
            const int n = )" + std::to_string(N) +
                                      R"(;
            Matrix c = {0};
            for (int i = 0; i < n; i++)
                for (int j = 0; j < n; j++)
                    for (int k = 0; k < n; k++) c.at[i][j] += a.at[i][k] * b.at[k][j];
            return c;
        })";
    return sw_c_op(source.c_str());
}

struct Luma {
    __device__ float operator()(const Pixel &p) const {
        return 0.299F * p.r + 0.587F * p.g + 0.114F * p.b;
    }
};
sw_op twin(Luma, Pixel) {
    return sw_c_op("float luma(Pixel p) { return 0.299f * p.r + 0.587f * p.g + 0.114f * p.b; }");
}

struct Swap {
    __device__ Rgb8 operator()(const Rgb8 &p) const { return {p.b, p.g, p.r}; }
};
sw_op twin(Swap, Rgb8) {
    return sw_c_op("Rgb8 swap(Rgb8 p) { return sw_make(Rgb8, p.b, p.g, p.r); }");
}

// Random products modulo a power of two soon reach zero, where a wrong carry would not show. These
// make the items invertible, for a check of their own.
__device__ void make_invertible(Affine &f) { f.scale |= 1; }
template <class Entry, int N> __device__ void make_invertible(Matrix<Entry, N> &m) {
    for (int i = 0; i < N; i++)
        for (int j = 0; j < N; j++) m.at[i][j] = m.at[i][j] << 1 | (i == j);
}
template <class T> void fill_invertible(int n) {
    fill_random(buffers.in, GIB, 2);
    auto *items = static_cast<T *>(buffers.in);
    for_each(n, [=] __device__(size_t i) { make_invertible(items[i]); });
}

template <class T> void fill_input() {
    if constexpr (std::is_same_v<T, float>)
        fill_normal(static_cast<float *>(buffers.in), FILL<float>);
    else
        fill_random(buffers.in, GIB, 1);
}

template <class T, class Op> cudaError_t cub_scan(void *out, int n) {
    return cub::DeviceScan::InclusiveScan(buffers.scratch, buffers.scratch_bytes,
                                          static_cast<T *>(buffers.in), static_cast<T *>(out), Op{},
                                          n);
}

// CUB's reduce reorders operands and so breaks ties at will. Its scan keeps their order.
template <class T, class Op> void prepare_ordered_fold(int n) {
    check(cub_scan<T, Op>(buffers.expected, n));
    auto *scanned = static_cast<T *>(buffers.expected);
    for_each(1, [=] __device__(size_t) { scanned[0] = Op{}(T{}, scanned[n - 1]); });
}

template <class T, class Op, int N = FILL<T>> Times reduce() {
    T zero{};
    sw_fold fold{};
    fold.accumulator = describe(zero);
    fold.init = sw_value(&zero, fold.accumulator);
    sw_iter in = array_of<T>(buffers.in, N), out = array_of<T>(buffers.out, 1);
    auto swath = [&] { return sw_reduce(sw_cuda(0, nullptr), in, out, twin(Op{}, zero), &fold); };

    fill_input<T>();
    prepare_ordered_fold<T, Op>(N);
    expect_bytes(swath, sizeof(T));
    return time_in_turn(swath, [] {
        return cub::DeviceReduce::Reduce(buffers.scratch, buffers.scratch_bytes,
                                         static_cast<T *>(buffers.in),
                                         static_cast<T *>(buffers.out), N, Op{}, T{});
    });
}

template <class T, class Op, int N = FILL<T>> Times scan() {
    sw_fold fold{};
    fold.accumulator = describe(T{});
    sw_iter in = array_of<T>(buffers.in, N), out = array_of<T>(buffers.out, N);
    auto swath = [&] { return sw_scan(sw_cuda(0, nullptr), in, out, twin(Op{}, T{}), &fold); };
    auto compare = [&] {
        check(cub_scan<T, Op>(buffers.expected, N));
        // Sums reach about 2^15 and round differently. A lost tile would move them by about 100.
        if constexpr (std::is_same_v<T, float>)
            expect_floats(swath, N, 2);
        else
            expect_bytes(swath, N * sizeof(T));
    };

    if constexpr (std::is_same_v<Op, Compose>) {
        fill_invertible<T>(N);
        compare();
    }
    fill_input<T>();
    compare();
    return time_in_turn(swath, [] { return cub_scan<T, Op>(buffers.out, N); });
}

template <class T, class Result, class Op> Times transform() {
    constexpr int N = FILL<T>;
    sw_iter in = array_of<T>(buffers.in, N), out = array_of<Result>(buffers.out, N);
    auto swath = [&] { return sw_transform(sw_cuda(0, nullptr), &in, 1, out, twin(Op{}, T{})); };
    auto peer = [](void *to) {
        return cub::DeviceTransform::Transform(static_cast<T *>(buffers.in),
                                               static_cast<Result *>(to), N, Op{});
    };

    fill_input<T>();
    check(peer(buffers.expected));
    // nvcc fuses multiplies and adds, and swath does not: a few roundings of terms near 2^30.
    if constexpr (std::is_same_v<Result, float>)
        expect_floats(swath, N, 512);
    else
        expect_bytes(swath, N * sizeof(Result));
    return time_in_turn(swath, [&] { return peer(buffers.out); });
}

const Group core = {
    {"reduce.i32", reduce<int, Sum>},
    {"reduce.pixel", reduce<Pixel, Greener>},
    {"reduce.rgb8", reduce<Rgb8, Greener>},
    {"reduce.1e3", reduce<int, Sum, 1000>},
    {"reduce.1e6", reduce<int, Sum, 1000000>},
    {"scan.u8", scan<uint8_t, Add>},
    {"scan.i32", scan<int, Sum>},
    {"scan.f32", scan<float, Sum>},
    {"scan.pixel", scan<Pixel, Greener>},
    {"scan.affine", scan<Affine, Compose>},
    {"scan.mat2", scan<Matrix<uint64_t, 2>, Compose>},
    {"scan.mat4", scan<Matrix<uint32_t, 4>, Compose>},
    {"scan.1e3", scan<int, Sum, 1000>},
    {"scan.1e6", scan<int, Sum, 1000000>},
    {"transform.luma", transform<Pixel, float, Luma>},
    {"transform.rgb8", transform<Rgb8, Rgb8, Swap>},
};

} // namespace
