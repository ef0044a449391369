// Reduces and scans of a tile of blocked items by a warp or a block, like CUB's BlockReduce and
// BlockScan. Each thread folds its own items, and the group then combines the threads' totals. The
// storage chooses how: ThreadTotals is CUB's raking algorithm, and WarpTotals its warp reductions
// and warp scans.
//
// All threads of the group call each function. The operator must be associative, but needs no
// identity and need not commute. Only the first `valid` items are read, folded and written. An
// input may also be the output.
#pragma once
#include "layout.cuh"
#include "scan.cuh"

namespace swath {

// Shared storage for raking: it holds a total for each thread, and each lane of the first warp
// folds a row of them. Compared with WarpTotals, that saves the other warps their shuffles, but
// costs a scan a second barrier. It may be reused after the next block barrier.
template <class T, int THREADS> class ThreadTotals {
  public:
    using Row = Items<T, THREADS / WARP_SIZE>; // The totals that one lane rakes.

    // This thread's total.
    SW_DEVICE T &own() {
        const unsigned rank = threadIdx.x;
        return pieces[rank / PIECE % PIECES][rank / Row::extent].items[rank % PIECE];
    }
    SW_DEVICE const T &first() const { return pieces[0][0].items[0]; }

    SW_DEVICE Row load_row() {
        Row row;
#pragma unroll
        for (int p = 0; p < PIECES; p++) {
            const Piece loaded = pieces[p][threadIdx.x];
#pragma unroll
            for (int k = 0; k < PIECE; k++) row[p * PIECE + k] = loaded.items[k];
        }
        return row;
    }

    SW_DEVICE void store_row(const Row &row) {
#pragma unroll
        for (int p = 0; p < PIECES; p++) {
            Piece stored;
#pragma unroll
            for (int k = 0; k < PIECE; k++) stored.items[k] = row[p * PIECE + k];
            pieces[p][threadIdx.x] = stored;
        }
    }

  private:
    // A row is split into pieces of as many items as one instruction moves. The lanes' pieces lie
    // side by side, so raking has no bank conflicts, and GAP pads them so that filling has none.
    static constexpr int SIZE = sizeof(T), PIECE = 16 % SIZE ? 1 : sizeof(Unit<sizeof(Row)>) / SIZE;
    static constexpr int PIECES = Row::extent / PIECE,
                         GAP = PIECES == 1 ? 0 : (PIECES + 7) / PIECES;
    struct alignas(Unit<PIECE * SIZE>) alignas(T) Piece {
        Items<T, PIECE> items;
    };

    Items<Items<Piece, WARP_SIZE + GAP>, PIECES> pieces;
};

namespace detail {

// A thread's items in registers, and their total: the thread-local phases of a reduce or scan.
template <class T, int THREADS, int ITEMS, class Op> class OwnItems {
  public:
    // How many valid items this thread has, and how many of the group's threads have any.
    const int count, threads;

    template <class ArrayLike>
    SW_DEVICE OwnItems(ArrayLike &in, Op op, int valid)
        : count(Places<BLOCKED, THREADS, ITEMS>::count(valid)),
          threads(valid < THREADS * ITEMS ? (valid + ITEMS - 1) / ITEMS : THREADS), op(op) {
        read_items(in, items, count);
        fold.value = items[0]; // NOLINT(clang-analyzer-core.uninitialized.Assign): see total()
#pragma unroll
        for (int k = 1; k < ITEMS; k++) {
            if (k < count) fold.value = op(fold.value, items[k]);
            if (KEEPS_FOLDS) items[k] = fold.value;
        }
    }

    // The fold of the thread's items, which is unspecified if it has none.
    SW_DEVICE const T &total() const { return fold.value; }

    // Writes the scan of the thread's items, given the fold of everything before them.
    template <bool EXCLUSIVE, class ArrayLike>
    SW_DEVICE void scan(Partial<T> before, ArrayLike &out) {
        if (EXCLUSIVE && count > 0) out[0] = before.value;
        if (KEEPS_FOLDS && before.present) {
#pragma unroll
            for (int k = 0; k + EXCLUSIVE < ITEMS; k++)
                if (k + EXCLUSIVE < count) items[k] = op(before.value, items[k]);
        }
#pragma unroll
        for (int k = 0; k + EXCLUSIVE < ITEMS; k++) {
            if (k + EXCLUSIVE >= count) break;
            if (!KEEPS_FOLDS) before.append(items[k], op);
            out[k + EXCLUSIVE] = KEEPS_FOLDS ? items[k] : before.value;
        }
    }

  private:
    // Whether the first phase replaces the items by their local prefixes, so that the scan's
    // results do not depend on each other. Integers are faster without, since one instruction folds
    // three.
    static constexpr bool KEEPS_FOLDS = !ReduceInstruction<T, Op>::EXISTS;

    Op op;
    Items<T, ITEMS> items;
    Slot<T> fold;
};

// A thread's exclusive prefix: `fold`, or in the first thread the carry, which may be absent.
template <class T>
SW_DEVICE Partial<T> before_thread(int rank, const T &fold, const Partial<T> &carry) {
    Partial<T> before(fold);
    if (carry.present && rank == 0) before.value = carry.value;
    before.present = carry.present || rank != 0;
    return before;
}

// Scans a warp's items into `out`. It returns in each lane the fold of `carry` and the lanes
// before, except in lane 0, where it returns the fold of `carry` and all lanes.
template <bool EXCLUSIVE, class T, int ITEMS, class Op, class Out>
SW_DEVICE T scan_in_warp(OwnItems<T, WARP_SIZE, ITEMS, Op> &own, Out &out, Op op,
                         const Partial<T> &carry) {
    const int lane = lane_index();
    T fold = shuffle_from(warp_scan(own.total(), op, own.threads),
                          (lane || own.threads == WARP_SIZE ? lane : own.threads) - 1);
    if (carry.present) fold = lane < own.threads ? T(op(carry.value, fold)) : T(carry.value);
    own.template scan<EXCLUSIVE>(before_thread(lane, fold, carry), out);
    return fold;
}

// Each scan_items() returns the fold of `carry` and the whole tile. This one is for a warp.
template <bool EXCLUSIVE, class T, class In, class Out, class Op>
SW_DEVICE Partial<T> scan_items(In &in, Out &out, Op op, int valid, const Partial<T> &carry) {
    OwnItems<T, WARP_SIZE, extent_of<In, Out>, Op> own(in, op, valid);
    Partial<T> total(shuffle_from(scan_in_warp<EXCLUSIVE>(own, out, op, carry), 0));
    total.present = carry.present || valid > 0;
    return total;
}

template <bool EXCLUSIVE, class T, int THREADS, class In, class Out, class Op>
SW_DEVICE Partial<T> scan_items(WarpTotals<T, THREADS> &shared, In &in, Out &out, Op op, int valid,
                                Partial<T> carry) {
    OwnItems<T, THREADS, extent_of<In, Out>, Op> own(in, op, valid);
    const BlockScan scan(shared, own.total(), op, own.threads);
    Partial<T> before = scan.before();
    if (carry.present) before.prepend(carry.value, op);
    own.template scan<EXCLUSIVE>(before, out);
    if (valid > 0) carry.append(scan.total(), op);
    return carry;
}

template <bool EXCLUSIVE, class T, int THREADS, class In, class Out, class Op>
SW_DEVICE Partial<T> scan_items(ThreadTotals<T, THREADS> &shared, In &in, Out &out, Op op,
                                int valid, const Partial<T> &carry) {
    OwnItems<T, THREADS, extent_of<In, Out>, Op> own(in, op, valid);
    T &slot = shared.own();
    slot = own.total();
    __syncthreads();
    if (threadIdx.x < WARP_SIZE) {
        auto row = shared.load_row();
        OwnItems<T, WARP_SIZE, THREADS / WARP_SIZE, Op> totals(row, op, own.threads);
        // Thread 0 needs no prefix, so its slot carries the tile's total.
        const T fold = scan_in_warp<true>(totals, row, op, carry);
        row[0] = fold;
        shared.store_row(row);
    }
    __syncthreads();
    own.template scan<EXCLUSIVE>(before_thread(int(threadIdx.x), slot, carry), out);
    Partial<T> total(shared.first());
    total.present = carry.present || valid > 0;
    return total;
}

// Like std::type_identity: keeps a parameter out of template deduction.
template <class T> struct Given { using type = T; };

} // namespace detail

// Reduces a warp's tile, which needs at least one valid item. The result is in lane 0.
template <class ArrayLike, class Op>
SW_DEVICE ItemOf<ArrayLike> warp_reduce_items(ArrayLike &&items, Op op, int valid = WHOLE_TILE) {
    const detail::OwnItems<ItemOf<ArrayLike>, WARP_SIZE, extent_of<ArrayLike>, Op> own(items, op,
                                                                                       valid);
    return warp_reduce(own.total(), op, own.threads);
}

// Reduces one value from each of the first `valid` threads, at least one, by raking. It is a block
// barrier, and the result is in thread 0.
template <class T, int THREADS, class Op>
SW_DEVICE T block_reduce(ThreadTotals<T, THREADS> &shared, T value, Op op, int valid = THREADS) {
    shared.own() = value;
    __syncthreads();
    if (threadIdx.x >= WARP_SIZE) return value;
    const auto row = shared.load_row();
    if (valid < THREADS || ReduceInstruction<T, Op>::EXISTS)
        return warp_reduce_items(row, op, valid);
    // To save a bounds test, the last lanes fold in their own values again. That never reaches lane
    // 0.
    value = detail::OwnItems<T, WARP_SIZE, THREADS / WARP_SIZE, Op>(row, op, THREADS).total();
#pragma unroll UNROLLING < T>
    for (int distance = 1; distance < WARP_SIZE; distance *= 2)
        value = op(value, shuffle_down(value, distance));
    return value;
}

// An inclusive scan of a warp's tile, starting from `carry`, which is the same in all lanes. It
// returns in every lane the fold of `carry` and the tile, which is the next tile's carry.
template <class ArrayLikeIn, class ArrayLikeOut, class Op, class T = ItemOf<ArrayLikeOut>>
SW_DEVICE Partial<T> warp_inclusive_scan(ArrayLikeIn &&in, ArrayLikeOut &&out, Op op,
                                         int valid = WHOLE_TILE, Partial<T> carry = {}) {
    return detail::scan_items<false>(in, out, op, valid, carry);
}

// An exclusive scan of a warp's tile, starting from `init`, which is the same in all lanes. It
// returns in every lane the fold of `init` and the tile, which is the next tile's init.
template <class ArrayLikeIn, class ArrayLikeOut, class Op, class T = ItemOf<ArrayLikeOut>>
SW_DEVICE T warp_exclusive_scan(ArrayLikeIn &&in, ArrayLikeOut &&out, Op op,
                                typename detail::Given<T>::type init, int valid = WHOLE_TILE) {
    return detail::scan_items<true>(in, out, op, valid, Partial<T>(init)).value;
}

// Reduces a block's tile, which needs at least one valid item. The storage is a WarpTotals or a
// ThreadTotals. It is a block barrier, and the result is in thread 0.
template <template <class, int> class Totals, class T, int THREADS, class ArrayLike, class Op>
SW_DEVICE T block_reduce_items(Totals<T, THREADS> &shared, ArrayLike &&items, Op op,
                               int valid = WHOLE_TILE) {
    const detail::OwnItems<T, THREADS, extent_of<ArrayLike>, Op> own(items, op, valid);
    return block_reduce(shared, own.total(), op, own.threads);
}

// An inclusive scan of a block's tile, starting from `carry`, which is the same in all threads. It
// is a block barrier, and returns the next tile's carry in every thread.
template <template <class, int> class Totals, class T, int THREADS, class ArrayLikeIn,
          class ArrayLikeOut, class Op>
SW_DEVICE Partial<T> block_inclusive_scan(Totals<T, THREADS> &shared, ArrayLikeIn &&in,
                                          ArrayLikeOut &&out, Op op, int valid = WHOLE_TILE,
                                          Partial<T> carry = {}) {
    return detail::scan_items<false>(shared, in, out, op, valid, carry);
}

// An exclusive scan of a block's tile, starting from `init`, which is the same in all threads. It
// is a block barrier, and returns the next tile's init in every thread.
template <template <class, int> class Totals, class T, int THREADS, class ArrayLikeIn,
          class ArrayLikeOut, class Op>
SW_DEVICE T block_exclusive_scan(Totals<T, THREADS> &shared, ArrayLikeIn &&in, ArrayLikeOut &&out,
                                 Op op, typename detail::Given<T>::type init,
                                 int valid = WHOLE_TILE) {
    return detail::scan_items<true>(shared, in, out, op, valid, Partial<T>(init)).value;
}

} // namespace swath
