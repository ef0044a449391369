// How the chunks of a column learn each other's totals: within a block by a Kogge-Stone scan in
// shared memory, and between blocks by decoupled look-back.
//
// As in device/look_back.cuh, the blocks are the leaves of a fixed tree, so that timing cannot
// change the grouping. Here each column has its own tree, with as many levels as it needs.
#pragma once
#include "families/axis/place.cuh"

class ColumnTotals {
  public:
    const Place &place;
    bool is_wanted = false; // The thread's column exists, though its chunk may have no rows.

    SW_DEVICE ColumnTotals(const sw_launch &launch, const Place &place)
        : place(place), launch(launch) {}

    // Scans the totals of the chunks that cover `count` values, `each` to a chunk. `has_value` says
    // whether this thread's is one of them. Every thread calls it, and it has block barriers. The
    // results last until the next call.
    SW_DEVICE void scan(acc_t value, bool has_value, int count, int each) {
        if (launch.args.tiling.chunks == 1) return;
        last = int(unsigned(count - 1) / unsigned(each));
#pragma unroll 1
        for (int distance = 1;; distance *= 2) {
            side ^= THREADS;
            if (has_value) of_chunk(place.chunk) = value;
            __syncthreads();
            if (distance > last) return;
            if (has_value && place.chunk >= distance)
                value = combine(launch.params, of_chunk(place.chunk - distance), value);
        }
    }

    // The fold of the earlier chunks, for any but the first.
    SW_DEVICE acc_t before() const { return of_chunk(place.chunk - 1); }

    // The fold of all chunks. `own` is what the thread passed to scan().
    SW_DEVICE acc_t all(const acc_t &own) const {
        return launch.args.tiling.chunks == 1 ? own : of_chunk(last);
    }

    // Publishes the block's `total` of a line, and puts all earlier blocks before `fold`. Only a
    // reduce's last block needs those, so the others return false when they have published. Every
    // thread calls it.
    SW_DEVICE bool look_back(int64_t line, const acc_t &total, Partial &fold) {
        const Combine op{launch.params};
        const unsigned bits = launch.args.tiling.tree_bits, last_child = (1U << bits) - 1;
        unsigned node = place.down, nodes = launch.args.tiling.down - 1, first_node = 0;
        const bool is_last = node == nodes;
        bool ends_node = !is_last;
        Partial earlier;
#pragma unroll 1
        for (; node || ends_node; first_node += nodes, nodes >>= bits, node >>= bits) {
            const unsigned siblings = node & last_child;
            if (ends_node && siblings != last_child) {
                if (is_wanted && place.chunk == 0)
                    slot(first_node + node, line)
                        .publish(0, earlier.present ? op(earlier.value, total) : total);
                if (!SW_IS_SCAN) return false;
                ends_node = false;
            }
            if (siblings) prepend_nodes(first_node + node - siblings, int(siblings), line, earlier);
        }
        if (earlier.present) fold.prepend(earlier.value, op);
        return true;
    }

  private:
    const sw_launch &launch;
    int side = 0; // Which half of the stage the last step of a scan wrote.
    int last = 0; // The last chunk that had a value in that scan.

    SW_DEVICE acc_t &of_chunk(int chunk) const {
        const int width = SW_IS_ONE_COLUMN ? 1 : int(launch.args.tiling.width);
        auto *stage = reinterpret_cast<acc_t *>(swath::dynamic_shared() + SW_TOTALS_STAGE);
        return stage[side + int(threadIdx.x) + (chunk - place.chunk) * width];
    }

    // A state of one slot. Slots are addressed here, since there may be more than 2^32 of them.
    SW_DEVICE LookBackState<acc_t> slot(unsigned node, int64_t line) const {
        const sw_columns shape = launch.args.shape;
        LookBackState<acc_t> state(launch.step);
        state.pairs += (node * shape.outer * shape.inner + line) * LookBackState<acc_t>::PAIRS;
        state.slots = 1;
        return state;
    }

    // Waits for `count` consecutive nodes, which the column's threads divide, and puts their fold
    // before `fold`.
    SW_DEVICE void prepend_nodes(unsigned first, int count, int64_t line, Partial &fold) {
        constexpr int PAIRS = LookBackState<acc_t>::PAIRS;
        const int own = is_wanted ? count - place.chunk * SW_POLLS : 0;
        // A reduce ends with its last blocks, so those poll without a pause.
        const bool pauses = SW_IS_SCAN || place.down + 1 < launch.args.tiling.down;
        unsigned words[SW_POLLS][2 * PAIRS] = {};
        for (int turn = 0; own > 0; swath::let_others_run(turn++, pauses)) {
            bool has_all = true;
#pragma unroll
            for (int k = 0; k < SW_POLLS; k++) {
                const auto state = slot(first + place.chunk * SW_POLLS + (k < own ? k : 0), line);
#pragma unroll
                for (int pair = 0; pair < PAIRS; pair++) has_all &= state.read(0, pair, words[k]);
            }
            if (has_all) break;
        }
        Partial mine;
#pragma unroll
        for (int k = 0; k < SW_POLLS; k++) {
            swath::Slot<acc_t> node;
            memcpy(&node.value, words[k], sizeof(acc_t));
            if (k < own) mine.append(node.value, Combine{launch.params});
        }
        scan(mine.value, own > 0, count, SW_POLLS);
        if (is_wanted) fold.prepend(all(mine.value), Combine{launch.params});
    }
};
