// Warp votes and matches, which give masks of lanes. All 32 lanes call warp_ballot(), match_any()
// and match_bits().
#pragma once
#include "warp.cuh"

namespace swath {

SW_DEVICE int count_bits(unsigned bits) { return __popc(bits); }
SW_DEVICE int count_bits(unsigned long long bits) { return __popcll(bits); }

// The index of the highest set bit, or -1 if there is none.
SW_DEVICE int highest_bit(unsigned bits) { return 31 - __clz(int(bits)); }
SW_DEVICE int highest_bit(unsigned long long bits) { return 63 - __clzll((long long)bits); }

// Masks of the lanes before and after `lane`.
SW_DEVICE unsigned lanes_below(int lane = lane_index()) { return (1U << lane) - 1; }
SW_DEVICE unsigned lanes_above(int lane = lane_index()) { return ~1U << lane; }

// The lanes whose `vote` is true.
SW_DEVICE unsigned warp_ballot(bool vote) { return __ballot_sync(ALL_LANES, vote); }

// The lanes whose value equals this lane's. Its time grows with the number of distinct values.
SW_DEVICE unsigned match_any(unsigned value) { return __match_any_sync(ALL_LANES, value); }

// The lanes whose value has the same low BITS bits as this lane's. It takes a ballot for each bit,
// like CUB's MatchAny, so its time grows with BITS and does not depend on the values.
template <int BITS> SW_DEVICE unsigned match_bits(unsigned value, int lane = lane_index()) {
    // For the lowest BY_INDEX bits, lane n finds the lanes whose bits equal n's, and one shuffle
    // then hands each lane the mask for its own value. A lane knows its index beforehand, so such a
    // bit takes one instruction to match, where a value's takes three.
    constexpr int BY_INDEX = BITS < 3 ? 0 : BITS < 5 ? BITS : 5;
    unsigned lanes = ALL_LANES;
#pragma unroll
    for (int bit = 0; bit < BY_INDEX; bit++)
        lanes &= lanes_with_bit<false>(value, 1U << bit) ^ ((lane >> bit & 1) - 1);
    if constexpr (BY_INDEX > 0) lanes = __shfl_sync(ALL_LANES, lanes, int(value));
#pragma unroll
    for (int bit = BY_INDEX; bit < BITS; bit++) lanes &= lanes_with_bit<true>(value, 1U << bit);
    return lanes;
}

} // namespace swath
