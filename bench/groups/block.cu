// The block library beside CUB's. Both load and store a tile in the same way, and CUB's time is
// that of its quickest algorithm. Reduce and scan repeat on a tile, or memory would be all that is
// timed.
#include "harness/rows.cuh"
#include <algorithm>
#include <cub/block/block_merge_sort.cuh>
#include <cub/block/block_radix_sort.cuh>
#include <cub/block/block_reduce.cuh>
#include <cub/block/block_scan.cuh>
#include <cuda/functional>
#include <swath/block.cuh>

namespace {

constexpr int COUNT = 1 << 26, REPEATS = 64;

struct alignas(8) Affine {
    uint32_t scale, shift;
};

struct Compose {
    __device__ Affine operator()(Affine a, Affine b) const {
        return {a.scale * b.scale, a.shift * b.scale + b.shift};
    }
};

struct Larger {
    __device__ float operator()(float a, float b) const { return fmaxf(a, b); }
};

template <class T, int THREADS, int ITEMS> struct Tile {
    using Item = T;
    static constexpr int threads = THREADS, items = ITEMS;
};

// Work is a Tile with a Storage, and a run() that changes a thread's items and their values.
template <class Work, bool PAIRS>
__global__ __launch_bounds__(Work::threads) void on_tiles(const typename Work::Item *in,
                                                          typename Work::Item *out) {
    __shared__ typename Work::Storage storage;
    constexpr int THREADS = Work::threads, ITEMS = Work::items;
    const int first = int(blockIdx.x) * THREADS * ITEMS;
    typename Work::Item items[ITEMS];
    swath::block_load<swath::STRIPED, THREADS>(in + first, items);
    if constexpr (PAIRS) {
        uint32_t values[ITEMS];
        swath::block_load<swath::STRIPED, THREADS>(
            reinterpret_cast<const uint32_t *>(in + COUNT) + first, values);
        Work::run(storage, items, values);
        swath::block_store<swath::STRIPED, THREADS>(
            values, reinterpret_cast<uint32_t *>(out + COUNT) + first);
    } else {
        Work::run(storage, items);
    }
    swath::block_store<swath::STRIPED, THREADS>(items, out + first);
}

template <class Work, bool PAIRS> cudaError_t launch(void *out) {
    using T = typename Work::Item;
    on_tiles<Work, PAIRS><<<COUNT / (Work::threads * Work::items), Work::threads>>>(
        static_cast<const T *>(buffers.in), static_cast<T *>(out));
    return cudaGetLastError();
}

template <bool PAIRS, class Ours, class Peer> Times compare_with() {
    const auto ours = [] {
        check(launch<Ours, PAIRS>(buffers.out));
        return SW_OK;
    };
    const auto peer = [] { return launch<Peer, PAIRS>(buffers.expected); };
    expect_same_writes(ours, peer);
    return time_in_turn(ours, peer);
}

template <bool PAIRS, class Ours, class... Peer> Times compare() {
    fill_random(buffers.in, GIB, 1);
    if (std::is_same_v<typename Ours::Item, float>)
        fill_normal(static_cast<float *>(buffers.in), COUNT);
    return with_quickest_peer({compare_with<PAIRS, Ours, Peer>()...});
}

template <class Once> struct Repeated : Once {
    static __device__ void run(typename Once::Storage &storage,
                               typename Once::Item (&items)[Once::items]) {
#pragma unroll 1
        for (int turn = 0; turn < REPEATS; turn++) {
            Once::run(storage, items);
            __syncthreads();
        }
    }
};

// The next turn's first operand is a thread's last item, so that no part of a fold can be kept.
template <class T, int ITEMS> __device__ void feed_back(T (&items)[ITEMS], T total) {
    const T first = items[0];
    items[0] = threadIdx.x == 0 ? total : items[ITEMS - 1];
    items[ITEMS - 1] = first;
}

template <class T, int THREADS, int ITEMS, class Op> struct Reduce : Tile<T, THREADS, ITEMS> {
    using Storage = swath::ThreadTotals<T, THREADS>;
    static __device__ void run(Storage &storage, T (&items)[ITEMS]) {
        feed_back(items, swath::block_reduce_items(storage, items, Op()));
    }
};

template <class T, int THREADS, int ITEMS, class Op, cub::BlockReduceAlgorithm ALGORITHM>
struct CubReduce : Tile<T, THREADS, ITEMS> {
    using Block = cub::BlockReduce<T, THREADS, ALGORITHM>;
    using Storage = typename Block::TempStorage;
    static __device__ void run(Storage &storage, T (&items)[ITEMS]) {
        if constexpr (std::is_same_v<Op, cuda::std::plus<>>)
            feed_back(items, Block(storage).Sum(items));
        else
            feed_back(items, Block(storage).Reduce(items, Op()));
    }
};

template <class T, int THREADS, int ITEMS, class Op, class CubOp = Op> Times reduce() {
    constexpr auto RAKING = std::is_arithmetic_v<T> ? cub::BLOCK_REDUCE_RAKING_COMMUTATIVE_ONLY
                                                    : cub::BLOCK_REDUCE_RAKING;
    return compare<false, Repeated<Reduce<T, THREADS, ITEMS, Op>>,
                   Repeated<CubReduce<T, THREADS, ITEMS, CubOp, cub::BLOCK_REDUCE_WARP_REDUCTIONS>>,
                   Repeated<CubReduce<T, THREADS, ITEMS, CubOp, RAKING>>>();
}

template <class T, int THREADS, int ITEMS, class Op> struct Scan : Tile<T, THREADS, ITEMS> {
    using Storage = swath::ThreadTotals<T, THREADS>;
    static __device__ void run(Storage &storage, T (&items)[ITEMS]) {
        swath::block_inclusive_scan(storage, items, items, Op());
    }
};

template <class T, int THREADS, int ITEMS, class Op, cub::BlockScanAlgorithm ALGORITHM>
struct CubScan : Tile<T, THREADS, ITEMS> {
    using Block = cub::BlockScan<T, THREADS, ALGORITHM>;
    using Storage = typename Block::TempStorage;
    static __device__ void run(Storage &storage, T (&items)[ITEMS]) {
        Block(storage).InclusiveScan(items, items, Op());
    }
};

template <class T, int THREADS, int ITEMS, class Op, class CubOp = Op> Times scan() {
    return compare<false, Repeated<Scan<T, THREADS, ITEMS, Op>>,
                   Repeated<CubScan<T, THREADS, ITEMS, CubOp, cub::BLOCK_SCAN_WARP_SCANS>>,
                   Repeated<CubScan<T, THREADS, ITEMS, CubOp, cub::BLOCK_SCAN_RAKING>>,
                   Repeated<CubScan<T, THREADS, ITEMS, CubOp, cub::BLOCK_SCAN_RAKING_MEMOIZE>>>();
}

template <bool PAIRS> using Value = std::conditional_t<PAIRS, uint32_t, swath::NoValue>;
template <bool PAIRS> using CubValue = std::conditional_t<PAIRS, uint32_t, cub::NullType>;

template <class T, int THREADS, int ITEMS, bool PAIRS> struct RadixSort : Tile<T, THREADS, ITEMS> {
    using Storage = swath::RadixSortStorage<T, THREADS, ITEMS, Value<PAIRS>>;
    static __device__ void run(Storage &storage, T (&keys)[ITEMS]) {
        swath::block_radix_sort(storage, keys, keys);
    }
    static __device__ void run(Storage &storage, T (&keys)[ITEMS], uint32_t (&values)[ITEMS]) {
        swath::block_radix_sort_pairs(storage, keys, values, keys, values);
    }
};

template <class T, int THREADS, int ITEMS, bool PAIRS, int BITS>
struct CubRadixSort : Tile<T, THREADS, ITEMS> {
    using Block = cub::BlockRadixSort<T, THREADS, ITEMS, CubValue<PAIRS>, BITS>;
    using Storage = typename Block::TempStorage;
    template <class... Arrays> static __device__ void run(Storage &storage, Arrays &...arrays) {
        Block(storage).Sort(arrays...);
    }
};

template <class T, int THREADS, int ITEMS, bool PAIRS> Times radix_sort() {
    return compare<
        PAIRS, RadixSort<T, THREADS, ITEMS, PAIRS>, CubRadixSort<T, THREADS, ITEMS, PAIRS, 4>,
        CubRadixSort<T, THREADS, ITEMS, PAIRS, 5>, CubRadixSort<T, THREADS, ITEMS, PAIRS, 6>>();
}

template <class T, int THREADS, int ITEMS, bool PAIRS> struct MergeSort : Tile<T, THREADS, ITEMS> {
    using Storage = swath::MergeSortStorage<T, THREADS, ITEMS, Value<PAIRS>>;
    static __device__ void run(Storage &storage, T (&keys)[ITEMS]) {
        swath::block_merge_sort(storage, keys, keys, swath::Less());
    }
    static __device__ void run(Storage &storage, T (&keys)[ITEMS], uint32_t (&values)[ITEMS]) {
        swath::block_merge_sort_pairs(storage, keys, values, keys, values, swath::Less());
    }
};

template <class T, int THREADS, int ITEMS, bool PAIRS>
struct CubMergeSort : Tile<T, THREADS, ITEMS> {
    using Block = cub::BlockMergeSort<T, THREADS, ITEMS, CubValue<PAIRS>>;
    using Storage = typename Block::TempStorage;
    template <class... Arrays> static __device__ void run(Storage &storage, Arrays &...arrays) {
        Block(storage).StableSort(arrays..., cuda::std::less<>());
    }
};

template <class T, int THREADS, int ITEMS, bool PAIRS> Times merge_sort() {
    return compare<PAIRS, MergeSort<T, THREADS, ITEMS, PAIRS>,
                   CubMergeSort<T, THREADS, ITEMS, PAIRS>>();
}

const Group group{
    {"block.reduce.u32", reduce<uint32_t, 256, 8, swath::Plus, cuda::std::plus<>>},
    {"block.reduce.f32", reduce<float, 512, 4, Larger>},
    {"block.reduce.affine", reduce<Affine, 128, 8, Compose>},
    {"block.scan.u32", scan<uint32_t, 256, 8, swath::Plus, cuda::std::plus<>>},
    {"block.scan.u32.short", scan<uint32_t, 128, 4, swath::Plus, cuda::std::plus<>>},
    {"block.scan.f32", scan<float, 512, 4, Larger>},
    {"block.scan.affine", scan<Affine, 128, 8, Compose>},
    {"block.radix_sort.u32", radix_sort<uint32_t, 256, 16, false>},
    {"block.radix_sort.f32", radix_sort<float, 128, 4, false>},
    {"block.radix_sort.u64", radix_sort<uint64_t, 128, 11, false>},
    {"block.radix_sort.pairs", radix_sort<uint32_t, 256, 8, true>},
    {"block.merge_sort.u32", merge_sort<uint32_t, 256, 16, false>},
    {"block.merge_sort.u32.odd", merge_sort<uint32_t, 256, 15, false>},
    {"block.merge_sort.f32", merge_sort<float, 128, 4, false>},
    {"block.merge_sort.u64", merge_sort<uint64_t, 128, 11, false>},
    {"block.merge_sort.pairs", merge_sort<uint32_t, 256, 8, true>},
};

} // namespace
