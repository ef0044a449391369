// swath over lazy sequences, beside swath over the same items in a plain aligned array. CUB checks
// both results.
#include "harness/operators.cuh"
#include "harness/records.cuh"
#include "harness/rows.cuh"
#include <cub/device/device_scan.cuh>
#include <cub/device/device_select.cuh>
#include <type_traits>

namespace {

// Each algorithm has swath's call, and a reference that reads buffers.in and writes into `to`.

template <class T> using FoldOp = std::conditional_t<std::is_same_v<T, int>, Sum, Greener>;

template <class T> sw_fold fold_in() {
    sw_fold fold{};
    fold.accumulator = describe(T{});
    return fold;
}

template <class T> struct Scan {
    static constexpr int CAPACITY = FILL<T>;
    static sw_status swath(sw_iter in, sw_iter out) {
        sw_fold fold = fold_in<T>();
        return sw_scan(sw_cuda(0, nullptr), in, out, twin(FoldOp<T>{}, T{}), &fold);
    }
    static cudaError_t reference(void *to) {
        return cub::DeviceScan::InclusiveScan(buffers.scratch, buffers.scratch_bytes,
                                              static_cast<T *>(buffers.in), static_cast<T *>(to),
                                              FoldOp<T>{}, FILL<T>);
    }
};

template <class T> struct Reduce {
    static constexpr int CAPACITY = 1;
    static sw_status swath(sw_iter in, sw_iter out) {
        sw_fold fold = fold_in<T>();
        return sw_reduce(sw_cuda(0, nullptr), in, out, twin(FoldOp<T>{}, T{}), &fold);
    }
    // CUB's reduce reorders operands. Its scan does not.
    static cudaError_t reference(void *to) {
        check(Scan<T>::reference(buffers.out));
        return cudaMemcpy(to, static_cast<T *>(buffers.out) + FILL<T> - 1, sizeof(T),
                          cudaMemcpyDeviceToDevice);
    }
};

template <class T> struct Select {
    static constexpr int CAPACITY = FILL<T>;
    static sw_status swath(sw_iter in, sw_iter out) {
        sw_iter count = array_of<int>(counts_in(buffers.out), 1);
        return sw_select(sw_cuda(0, nullptr), in, out, count, twin(Odd{}, T{}));
    }
    static cudaError_t reference(void *to) {
        return cub::DeviceSelect::If(buffers.scratch, buffers.scratch_bytes,
                                     static_cast<T *>(buffers.in), static_cast<T *>(to),
                                     counts_in(buffers.expected), FILL<T>, Odd{});
    }
};

// Each form stores the items of buffers.in in buffers.in2 in its own way, and reads them back.

constexpr int PITCH = (FILL<Pixel> + 63) / 64 * 64; // Between columns, which are aligned.

void split_into_columns(const void *from, void *to) {
    const auto *pixels = static_cast<const Pixel *>(from);
    int *columns = static_cast<int *>(to);
    for_each(FILL<Pixel>, [=] __device__(size_t i) {
        columns[i] = pixels[i].r;
        columns[PITCH + i] = pixels[i].g;
        columns[2 * PITCH + i] = pixels[i].b;
    });
}

struct Zip {
    using Item = Pixel;
    sw_iter columns[3];
    static void store() { split_into_columns(buffers.in, buffers.in2); }
    sw_iter over(int *data) {
        static const char *const names[] = {"r", "g", "b"};
        for (int i = 0; i < 3; i++) columns[i] = array_of<int>(data + i * PITCH, FILL<Pixel>);
        return sw_zip(columns, 3, names);
    }
};

template <class Store> void store_integers(Store store) {
    const int *from = static_cast<const int *>(buffers.in);
    int *to = static_cast<int *>(buffers.in2);
    for_each(FILL<int>, [=] __device__(size_t i) { store(to, i, from[i]); });
}

struct Map {
    using Item = int;
    sw_op op = sw_c_op("int flip(int x) { return x ^ 0x55555555; }");
    sw_iter source;
    static void store() {
        store_integers([] __device__(int *to, size_t i, int x) { to[i] = x ^ 0x55555555; });
    }
    sw_iter over(int *data) {
        source = array_of<int>(data, FILL<int>);
        return sw_map(&op, &source, 1);
    }
};

struct Reverse {
    using Item = int;
    sw_iter source;
    static void store() {
        store_integers([] __device__(int *to, size_t i, int x) { to[FILL<int> - 1 - i] = x; });
    }
    sw_iter over(int *data) {
        source = array_of<int>(data, FILL<int>);
        return sw_reverse(&source);
    }
};

struct Misaligned {
    using Item = int;
    static void store() {
        store_integers([] __device__(int *to, size_t i, int x) { to[i + 1] = x; });
    }
    sw_iter over(int *data) { return array_of<int>(data + 1, FILL<int>); }
};

template <template <class> class Of, class Form, bool TO_COLUMNS = false> Times beside_plain() {
    using T = typename Form::Item;
    using Algorithm = Of<T>;
    Form form{};
    Zip results{};
    sw_iter in = array_of<T>(buffers.in, FILL<T>),
            out = array_of<T>(buffers.out, Algorithm::CAPACITY);
    sw_iter lazy_in = form.over(static_cast<int *>(buffers.in2));
    sw_iter lazy_out = TO_COLUMNS ? results.over(static_cast<int *>(buffers.out)) : out;
    auto plain = [&] { return Algorithm::swath(in, out); };
    auto lazy = [&] { return Algorithm::swath(lazy_in, lazy_out); };

    fill_random(buffers.in, GIB, 1);
    Form::store();
    expect_same_writes(plain, [] { return Algorithm::reference(buffers.expected); });
    expect_same_writes(lazy, [] {
        cudaError_t status = Algorithm::reference(TO_COLUMNS ? buffers.out : buffers.expected);
        if (TO_COLUMNS) split_into_columns(buffers.out, buffers.expected);
        return status;
    });
    return time_in_turn(lazy, [&] {
        check(plain());
        return cudaSuccess;
    });
}

const Group lazy = {
    {"lazy.reduce.zip", beside_plain<Reduce, Zip>},
    {"lazy.reduce.map", beside_plain<Reduce, Map>},
    {"lazy.reduce.reverse", beside_plain<Reduce, Reverse>},
    {"lazy.reduce.misaligned", beside_plain<Reduce, Misaligned>},
    {"lazy.scan.zip", beside_plain<Scan, Zip>},
    {"lazy.scan.zip_to_zip", beside_plain<Scan, Zip, true>},
    {"lazy.scan.map", beside_plain<Scan, Map>},
    {"lazy.scan.reverse", beside_plain<Scan, Reverse>},
    {"lazy.scan.misaligned", beside_plain<Scan, Misaligned>},
    {"lazy.select.zip", beside_plain<Select, Zip>},
    {"lazy.select.zip_to_zip", beside_plain<Select, Zip, true>},
    {"lazy.select.map", beside_plain<Select, Map>},
    {"lazy.select.reverse", beside_plain<Select, Reverse>},
    {"lazy.select.misaligned", beside_plain<Select, Misaligned>},
};

} // namespace
