// Decoupled look-back (Merrill and Garland), which tells each block the fold of all earlier blocks.
//
// The usual form walks back until it meets a finished prefix, so timing decides the grouping, and
// floats round differently from run to run. Here the blocks are the bottom level of a fixed tree of
// three levels. A node's last child publishes the node's total, and a block's prefix is the fold of
// the earlier siblings of itself and of its ancestors. A warp folds each such group of siblings.
//
// A launch of few blocks is flat: it skips the parents, and so one wait, and each block reads the
// totals of all earlier blocks.
#pragma once
#include "device/look_back_state.cuh"
#include "swath/block/partial.cuh"
#include "swath/block/warp.cuh"

template <class T, int THREADS, class Op> class LookBack {
  public:
    static constexpr int LEVELS = 3, BITS = SW_TREE_BITS, LAST_CHILD = (1 << BITS) - 1;

    static constexpr int WARPS = THREADS / swath::WARP_SIZE;

    // The fold of each group of earlier siblings, nearest first.
    struct Shared {
        swath::Slot<T> earlier[WARPS > LEVELS ? WARPS : LEVELS];
    };

    SW_DEVICE LookBack(Shared &shared, const sw_step &step, Op op)
        : shared(shared), op(op), state(step) {}

    // In all but the last block, thread 0 calls this first, with the fold of the block's own items.
    SW_DEVICE void publish(const T &total) {
        node_total.value = total;
        state.publish(blockIdx.x, total);
    }

    // Every thread calls this, and it is a block barrier. Each warp takes one group.
    SW_DEVICE void look_back() {
#pragma unroll 1
        for (int group = swath::warp_index(); group < groups(); group += WARPS) {
            const int count = siblings_in(group);
            if (count == 0) continue;
            swath::Slot<T> sibling;
            if (swath::lane_index() < count)
                state.await(first_sibling(group) + swath::lane_index(), sibling.value);
            sibling.value = swath::warp_reduce(sibling.value, op, count);
            if (swath::lane_index() == 0) shared.earlier[group].value = sibling.value;
            if (group == 0) publish_parent(0);
        }
        __syncthreads();
        publish_parent(1);
    }

    // Puts all earlier blocks before `fold`, after look_back().
    SW_DEVICE void prepend_earlier(swath::Partial<T> &fold) const {
#pragma unroll 1
        for (int group = 0; group < groups(); group++)
            if (siblings_in(group)) fold.prepend(shared.earlier[group].value, op);
    }

  private:
    Shared &shared;
    Op op;
    LookBackState<T> state;
    swath::Slot<T> node_total; // In thread 0: of the highest node published so far.

    static SW_DEVICE bool is_flat() { return gridDim.x <= WARPS << BITS; }
    static SW_DEVICE int groups() { return is_flat() ? int(blockIdx.x >> BITS) + 1 : LEVELS; }

    static SW_DEVICE int siblings_in(int group) {
        return is_flat() && group ? 1 << BITS : int(blockIdx.x >> BITS * group) & LAST_CHILD;
    }

    static SW_DEVICE unsigned first_sibling(int group) {
        return is_flat() ? ((blockIdx.x >> BITS) - group) << BITS
                         : slot_at(group) - siblings_in(group);
    }

    // The slot of this block's ancestor at `level`. The levels lie one after another.
    static SW_DEVICE unsigned slot_at(int level) {
        return (level > 0 ? gridDim.x : 0) + (level > 1 ? gridDim.x >> BITS : 0) +
               (blockIdx.x >> BITS * level);
    }

    SW_DEVICE void publish_parent(int level) {
        const bool is_last_child = (blockIdx.x + 1) % (1U << BITS * (level + 1)) == 0;
        if (threadIdx.x != 0 || !is_last_child || is_last_block() || is_flat()) return;
        node_total.value = op(shared.earlier[level].value, node_total.value);
        state.publish(slot_at(level + 1), node_total.value);
    }
};
