// A *team* is the threads that do one job together: a warp or a block. Both have the same
// collectives, so the steps of a selection are written once.
#pragma once
#include "families/order_statistics/jobs.h"

#include "swath/block/votes.cuh"

using swath::lane_index;
using swath::WARP_SIZE;

// The warp's index, in a form that shows the compiler that its lanes agree on it. What follows from
// it then goes in uniform registers, and votes need no divergent twins.
SW_DEVICE int own_warp() { return swath::shuffle_from(swath::warp_index(), 0); }

template <class T> SW_DEVICE T lesser(T a, T b) { return b < a ? b : a; }
template <class T> SW_DEVICE T greater(T a, T b) { return b < a ? a : b; }

// The greatest of the lanes' integers. A wide one goes half by half, since one instruction reduces
// 32 bits.
template <class T> SW_DEVICE T warp_greatest(T own) {
    if constexpr (sizeof(T) == 4) {
        return swath::warp_reduce_all(unsigned(own), swath::Maximum());
    } else {
        using Half = swath::Unit<sizeof(T) / 2>;
        constexpr int BITS = 4 * sizeof(T);
        const Half high = warp_greatest(Half(own >> BITS));
        return T(high) << BITS | warp_greatest(Half(own >> BITS) == high ? Half(own) : Half(0));
    }
}
template <class T> SW_DEVICE T warp_least(T own) { return ~warp_greatest(T(~own)); }
SW_DEVICE count_t warp_sum(count_t own) { return swath::warp_reduce_all(own, swath::Plus()); }

// The entries from `low` to `high`: how many they are, and how many lie below them.
struct Range {
    entry_t low, high;
    count_t below, count;
};

// What a team's threads share, beside bins and entries.
struct TeamState {
    Range ends[2];      // Those that hold a job's first rank and its last.
    count_t indices[2]; // Of the items of those ranks.
    count_t below, count;
    unsigned has_nan;
};

// A team's shared memory has its state, then its bins, and then its entries.
struct Warp {
    static constexpr int BINS_EACH = SW_WARP_BINS / WARP_SIZE, STATE_BYTES = SW_WARP_STATE_BYTES;
    using State = TeamState;
    unsigned char *memory;

    SW_DEVICE static int size() { return WARP_SIZE; }
    SW_DEVICE static int thread() { return lane_index(); }
    SW_DEVICE static int warp() { return 0; }
    SW_DEVICE static void sync() { __syncwarp(); }
    SW_DEVICE static bool any(bool own) { return __any_sync(swath::ALL_LANES, own); }

    // Replaces each thread's bounds by the team's. It synchronises the team.
    SW_DEVICE void bound(entry_t &least, entry_t &greatest) const {
        least = warp_least(least), greatest = warp_greatest(greatest);
        sync();
    }
    // The sum of the earlier threads' numbers.
    SW_DEVICE count_t sum_before(count_t own) const {
        return swath::warp_scan(own, swath::Plus()) - own;
    }
};

struct Block {
    static constexpr int BINS_EACH = SW_THREAD_BINS, STATE_BYTES = SW_BLOCK_STATE_BYTES;
    struct State : TeamState {
        entry_t least[WARP_SIZE], greatest[WARP_SIZE]; // Of each warp.
        count_t sums[WARP_SIZE];
    };
    unsigned char *memory;

    SW_DEVICE static int size() { return int(blockDim.x); }
    SW_DEVICE static int thread() { return int(threadIdx.x); }
    SW_DEVICE static int warp() { return own_warp(); }
    SW_DEVICE static void sync() { __syncthreads(); }
    SW_DEVICE static bool any(bool own) { return __syncthreads_or(own); }

    SW_DEVICE void bound(entry_t &least, entry_t &greatest) const {
        State &state = *reinterpret_cast<State *>(memory);
        least = warp_least(least), greatest = warp_greatest(greatest);
        const int own = warp();
        if (lane_index() == 0) state.least[own] = least, state.greatest[own] = greatest;
        sync();
        const int other = lesser(lane_index(), size() / WARP_SIZE - 1);
        least = warp_least(state.least[other]), greatest = warp_greatest(state.greatest[other]);
    }
    SW_DEVICE count_t sum_before(count_t own) const {
        State &state = *reinterpret_cast<State *>(memory);
        const count_t through = swath::warp_scan(own, swath::Plus());
        const int earlier = warp();
        if (lane_index() == WARP_SIZE - 1) state.sums[earlier] = through;
        sync();
        return through - own + warp_sum(lane_index() < earlier ? state.sums[lane_index()] : 0);
    }
};

template <class Team> SW_DEVICE TeamState &state_of(Team team) {
    static_assert(sizeof(typename Team::State) <= Team::STATE_BYTES, "the planner must allow more");
    return *reinterpret_cast<TeamState *>(team.memory);
}

template <class Team> SW_DEVICE count_t *bins_of(Team team) {
    return reinterpret_cast<count_t *>(team.memory + Team::STATE_BYTES);
}

template <class Team> SW_DEVICE entry_t *entries_of(Team team) {
    return reinterpret_cast<entry_t *>(bins_of(team) + Team::BINS_EACH * team.size());
}

// ---- Sources of entries ----

// at() takes an index in two parts, of which the second is a constant in unrolled loops. It then
// becomes the offset of a load. restored() gives the entry at `i` again, from what registers must
// keep of it.
struct LineSource {
    const int64_t *params;
    const job_t &job;
    count_t count;

    SW_DEVICE entry_t at(count_t i, int ahead = 0) const {
        return entry_of(word_in_line(params, &job, int64_t(i) + ahead), i + ahead);
    }
    SW_DEVICE static entry_t restored(entry_t entry, count_t i) {
        return entry_of(word_of(entry), i);
    }
};

struct StoredSource {
    const entry_t *entries;
    count_t count;

    SW_DEVICE entry_t at(count_t i, int ahead = 0) const { return (entries + i)[ahead]; }
    SW_DEVICE static entry_t restored(entry_t entry, count_t) { return entry; }
};
