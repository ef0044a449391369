// A bit for each of a thread's items in a tile. Bit j stands for its item j.
#pragma once
#include "device/tile.cuh"
#include "swath/block/votes.cuh"

using Mask = swath::Unit<SW_THREAD_ITEMS <= 32 ? 4 : 8>;

using swath::count_bits;
using swath::highest_bit;
