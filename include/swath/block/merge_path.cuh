// Stable merging by Merge Path, as in moderngpu and CUB: each thread binary-searches a diagonal for
// where its slice of the output starts, and merges that slice serially. Unlike theirs,
// block_merge() checks that the slices join up, so a comparator that is not a strict weak order
// cannot lose or repeat a key.
//
// Of equal keys, those of the left run come first. less(a, b) is given only keys of the runs, and
// nothing outside the runs is read, whatever it returns.
#pragma once
#include "layout.cuh"

namespace swath {

// The merge-path search: how many of the merge's first `diagonal` keys come from the left run. The
// runs are anything that can be indexed from 0, and Index is any integer type.
template <class Index, class Left, class Right, class Less>
SW_DEVICE Index merge_path(Left &&left, Index left_count, Right &&right, Index right_count,
                           Index diagonal, Less less) {
    Index low = diagonal > right_count ? diagonal - right_count : 0;
    Index high = diagonal < left_count ? diagonal : left_count;
#pragma unroll 1
    while (low < high) {
        const Index probe = (low + high) >> 1;
        const ItemOf<Left> a = left[probe];
        const ItemOf<Right> b = right[diagonal - 1 - probe];
        if (less(b, a))
            high = probe;
        else
            low = probe + 1;
    }
    return low;
}

namespace detail {

// The serial merge of `count` keys, with both runs' next keys in registers. A cursor, such as
// `left`, is a place times STRIDE.
template <int MOST, int STRIDE, class KeyAt, class Less, class Emit>
SW_DEVICE void merge_steps(KeyAt key_at, int &left, int middle, int &right, int end, int count,
                           Less less, Emit emit) {
    if (count <= 0) return;
    auto a = key_at(left), b = key_at(right);
#pragma unroll
    for (int k = 0; k < MOST; k++) {
        if (k >= count) break;
        const bool from_right = right < end && (left >= middle || less(b, a));
        emit(k, choose(from_right, b, a), unsigned(from_right ? right : left) / STRIDE);
        const int next = (from_right ? right : left) + STRIDE;
        left = from_right ? left : next;
        right = from_right ? next : right;
        if (k + 1 == MOST) break;
        const auto key = key_at(next);
        a = choose(from_right, a, key);
        b = choose(from_right, key, b);
    }
}

} // namespace detail

// One thread merges the next `count` keys, at most MOST, of keys[left, middle) and keys[right,
// end), where middle <= right. It calls emit(k, key, place) for each, and returns the new position
// in the left run.
template <int MOST, class Indexable, class Less, class Emit>
SW_DEVICE int serial_merge(Indexable &&keys, int left, int middle, int right, int end, int count,
                           Less less, Emit emit) {
    const auto key_at = [&](int place) -> ItemOf<Indexable> {
        return keys[place < end ? place : end - 1];
    };
    detail::merge_steps<MOST, 1>(key_at, left, middle, right, end, count, less, emit);
    return left;
}

// Shared storage with which a merge checks its *seams*, where one warp's slice meets the next. It
// may be reused after the group's next barrier.
template <int THREADS> struct MergeSeams {
    // The position in the right run where each warp's first thread began, and where its last ended.
    int began[THREADS / WARP_SIZE], ended[THREADS / WARP_SIZE];
};

namespace detail {

// The core of block_merge() and of the merge sort. Positions are cursors: places times STRIDE.
// `own` is the cursor of the thread's first place, or `end` if that is less. Each pair of runs is
// held by `span` threads, a power of two, and the closing barrier is only the warp's if that is
// enough. With APART, pairs may lie anywhere in the group: `span` is then unused, and the seam
// check takes every pair to begin and end at 0.
//
// If `less` is not a strict weak order, threads' slices can overlap or leave gaps. That shows as a
// thread that began somewhere other than where the previous one ended. The keys of that pair, or
// with APART of all pairs, are then emitted again in their original places.
template <int ITEMS, int STRIDE, bool APART, int THREADS, class KeyAt, class Less, class Emit>
SW_DEVICE void merge_runs(MergeSeams<THREADS> &seams, KeyAt key_at, int first, int middle, int end,
                          int own, int count, int span, Less less, Emit emit) {
    constexpr int WARPS = THREADS / WARP_SIZE;
    const int sum = own + middle;
    int left = sum - end > first ? sum - end : first, high = own < middle ? own : middle;
#pragma unroll 1
    while (left < high) {
        const int probe = unsigned(left + high) / (2 * STRIDE) * STRIDE;
        if (less(key_at(sum - STRIDE - probe), key_at(probe)))
            high = probe;
        else
            left = probe + STRIDE;
    }
    int right = sum - left;
    const int began = own == first || (APART && count == 0) ? (APART ? 0 : first) : right;
    merge_steps<ITEMS, STRIDE>(key_at, left, middle, right, end, count, less, emit);
    const int ended = APART && own + ITEMS * STRIDE >= end ? 0 : right,
              before = shuffle_up(ended, 1);
    const bool within_warp = WARPS == 1 || (!APART && span <= WARP_SIZE);
    unsigned mismatches = __ballot_sync(ALL_LANES, lane_index() > 0 && began != before);
    if (within_warp) {
        __syncwarp();
    } else {
        const bool opens = lane_index() == 0;
        int &seam = (opens ? seams.began : seams.ended)[warp_index()];
        if (opens || lane_index() == WARP_SIZE - 1)
            seam = opens ? (mismatches ? -1 : began) : ended;
        __syncthreads();
        const int warp = lane_index() < WARPS ? lane_index() : 0;
        mismatches =
            __ballot_sync(ALL_LANES, seams.began[warp] != (warp ? seams.ended[warp - 1] : 0));
    }
    if (!SW_RARELY(mismatches != 0)) return;
    // How many bits of `mismatches` belong to each pair.
    const int bits = within_warp ? span : span / WARP_SIZE;
    const int bit = within_warp ? lane_index() : warp_index();
    if (!APART && !(mismatches >> (bit & -bits) << (WARP_SIZE - bits))) return;
#pragma unroll
    for (int k = 0; k < ITEMS; k++)
        if (k < count) emit(k, key_at(own + k * STRIDE), unsigned(own) / STRIDE + k);
}

} // namespace detail

// The group merges keys[first, middle) and keys[middle, end), which must be visible to all its
// threads, and lie within its THREADS * ITEMS blocked places. `first` is some thread's first place.
// Later threads may merge other runs in the same call, by passing their bounds.
//
// For its blocked item k, a thread calls emit(k, key, place), perhaps twice, and the last call
// counts. Each place is emitted exactly once, even if `less` is not a strict weak order. Afterwards
// a thread may overwrite its own blocked places of `keys`, and after a barrier any place.
template <int ITEMS, int THREADS, class Indexable, class Less, class Emit>
SW_DEVICE void block_merge(MergeSeams<THREADS> &shared, Indexable &&keys, int first, int middle,
                           int end, Less less, Emit emit) {
    const int own = Places<BLOCKED, THREADS, ITEMS>::of(0), left = own < end ? end - own : 0;
    const auto key_at = [&](int place) -> ItemOf<Indexable> {
        return keys[place < end ? place : end - 1];
    };
    detail::merge_runs<ITEMS, 1, true>(shared, key_at, first, middle, end, end - left,
                                       left < ITEMS ? left : ITEMS, THREADS, less, emit);
}

} // namespace swath
