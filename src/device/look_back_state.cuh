// The look-back state: slots in global memory where the blocks of a launch publish values for later
// blocks. It is CUB's ScanTileState, for values of any size. In place of a status word that must be
// cleared before each launch, every word carries the launch's epoch.
//
// A block may wait only for blocks of lower index, which a GPU starts first.
#pragma once
#include "device/launch.h"
#include "swath/block/intrinsics.cuh"

SW_DEVICE bool is_last_block() { return blockIdx.x + 1 == gridDim.x; }

// A value is published as 8-byte words, each with 4 bytes of it and the epoch. A reader that sees
// the epoch in every word has the whole value, so neither side needs a fence.
template <class T> struct LookBackState {
    static constexpr int PAIRS = (sizeof(T) + 7) / 8;
    swath::WordPair *pairs;
    unsigned slots, epoch;

    SW_DEVICE explicit LookBackState(const sw_step &step)
        : pairs(static_cast<swath::WordPair *>(step.look_back_state)),
          slots(SW_TREE_NODES(gridDim.x, 1 << SW_TREE_BITS)), epoch(step.epoch) {}

    // A second array of slots, for values no larger, that lies after this one.
    template <class U> SW_DEVICE LookBackState<U> following(const sw_step &step) const {
        LookBackState<U> next(step);
        next.pairs = pairs + PAIRS * slots;
        return next;
    }

    SW_DEVICE void publish(unsigned slot, const T &value) const {
        unsigned words[2 * PAIRS] = {};
        memcpy(words, &value, sizeof(T));
        const uint64_t stamp = uint64_t(epoch) << 32;
#pragma unroll
        for (int p = 0; p < PAIRS; p++)
            swath::store_relaxed(pairs + p * slots + slot,
                                 {stamp | words[2 * p], stamp | words[2 * p + 1]});
    }

    SW_DEVICE bool read(unsigned slot, int pair, unsigned *words) const {
        const swath::WordPair got = swath::load_relaxed(pairs + pair * slots + slot);
        words[2 * pair] = unsigned(got.first);
        words[2 * pair + 1] = unsigned(got.second);
        return got.first >> 32 == epoch && got.second >> 32 == epoch;
    }

    // Polls until the slot has been published. Pauses between tries leave the memory system to
    // others.
    SW_DEVICE void await(unsigned slot, T &value, bool pauses = true) const {
        unsigned words[2 * PAIRS];
        for (int turn = 0;; swath::let_others_run(turn++, pauses)) {
            bool whole = true;
#pragma unroll
            for (int p = 0; p < PAIRS; p++) whole &= read(slot, p, words);
            if (whole) break;
        }
        memcpy(&value, words, sizeof(T));
    }
};
