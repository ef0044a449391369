// Folds across the blocks of one launch. Blocks are the leaves of a fixed tree, so the order of
// operations never depends on timing. A node's last child publishes the node, and a block's prefix
// is the fold of its ancestors' elder siblings. A block waits only for blocks of lower index, which
// a GPU starts first.
#pragma once
#include "common/launch.h"
#include "swath/block/partial.cuh"
#include "swath/block/warp.cuh"

// Each 8-byte word of a message has 4 bytes of the value and the launch's tag, so a reader knows
// that it is whole without a fence, and the board needs no clearing between launches.
template <class T> struct Board {
    static constexpr int PAIRS = (sizeof(T) + 7) / 8;
    swath::WordPair *pairs;
    unsigned slots, tag;

    SW_DEVICE void publish(unsigned slot, const T &value) const {
        unsigned words[2 * PAIRS] = {};
        memcpy(words, &value, sizeof(T));
        const uint64_t mark = uint64_t(tag) << 32;
#pragma unroll
        for (int p = 0; p < PAIRS; p++)
            swath::store_relaxed(pairs + p * slots + slot,
                                 {mark | words[2 * p], mark | words[2 * p + 1]});
    }

    SW_DEVICE bool read(unsigned slot, int pair, unsigned *words) const {
        const swath::WordPair got = swath::load_relaxed(pairs + pair * slots + slot);
        words[2 * pair] = unsigned(got.first);
        words[2 * pair + 1] = unsigned(got.second);
        return got.first >> 32 == tag && got.second >> 32 == tag;
    }

    SW_DEVICE void await(unsigned slot, T &value) const {
        unsigned words[2 * PAIRS];
        // Polling all of a long message would crowd out the tiles' own traffic.
        if constexpr (PAIRS > SW_POLL)
            while (!read(slot, PAIRS - 1, words)) swath::let_others_run();
        for (;; swath::let_others_run()) {
            bool whole = true;
#pragma unroll
            for (int p = 0; p < PAIRS; p++) whole &= read(slot, p, words);
            if (whole) break;
        }
        memcpy(&value, words, sizeof(T));
    }
};

template <class T, int THREADS, class Op> class BlockTree {
  public:
    static constexpr int LEVELS = 3, BITS = SW_TREE_BITS, LAST_CHILD = (1 << BITS) - 1;

    struct Shared {
        swath::Slot<T> elders[LEVELS];
    };

    SW_DEVICE BlockTree(Shared &shared, const sw_step &step, Op op)
        : shared(shared), op(op),
          board{static_cast<swath::WordPair *>(step.board), first_slot(LEVELS), step.tag} {}

    static SW_DEVICE bool is_last_block() { return blockIdx.x + 1 == gridDim.x; }

    // Thread 0 calls this first, with the fold of the block's own items.
    SW_DEVICE void publish(const T &total) {
        node_total.value = total;
        if (!is_last_block()) board.publish(blockIdx.x, total);
    }

    // Every thread calls this, and it is a block barrier. It publishes the nodes that this block
    // completes. A block that does not need its prefix waits for no more than that takes.
    SW_DEVICE void look_back(bool needs_prefix) {
#pragma unroll 1
        for (int level = swath::warp_index(); level < LEVELS; level += THREADS / swath::WARP_SIZE) {
            const int count = elders_at(level);
            if (count == 0 || !(needs_prefix || completes(level + 1))) continue;
            swath::Slot<T> elder;
            if (swath::lane_index() < count)
                board.await(slot_at(level) - count + swath::lane_index(), elder.value);
            elder.value = swath::warp_reduce(elder.value, op, count);
            if (swath::lane_index() == 0) shared.elders[level].value = elder.value;
            if (level == 0) publish_parent(0);
        }
        __syncthreads();
        publish_parent(1);
    }

    // Puts all earlier blocks before `fold`, after look_back(true).
    SW_DEVICE void prepend_earlier(swath::Partial<T> &fold) const {
#pragma unroll 1
        for (int level = 0; level < LEVELS; level++)
            if (elders_at(level)) fold.prepend(shared.elders[level].value, op);
    }

  private:
    Shared &shared;
    Op op;
    Board<T> board;
    swath::Slot<T> node_total; // In thread 0: of the highest node published so far.

    static SW_DEVICE int elders_at(int level) { return blockIdx.x >> BITS * level & LAST_CHILD; }

    static SW_DEVICE bool completes(int level) {
        return (blockIdx.x + 1) % (1U << BITS * level) == 0 && !is_last_block();
    }

    static SW_DEVICE unsigned first_slot(int level) {
        return (level > 0 ? gridDim.x : 0) + (level > 1 ? gridDim.x >> BITS : 0) +
               (level > 2 ? gridDim.x >> 2 * BITS : 0);
    }

    static SW_DEVICE unsigned slot_at(int level) {
        return first_slot(level) + (blockIdx.x >> BITS * level);
    }

    SW_DEVICE void publish_parent(int level) {
        if (threadIdx.x != 0 || !completes(level + 1)) return;
        node_total.value = op(shared.elders[level].value, node_total.value);
        board.publish(slot_at(level + 1), node_total.value);
    }
};
