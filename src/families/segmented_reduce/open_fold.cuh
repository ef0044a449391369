// The operator of the segmented scans in both tile kernels.
#pragma once
#include "merge_path.h"

#include "swath/block/intrinsics.cuh"

// What a segmented scan carries over consecutive items: their fold since the last segment end among
// them, or the fold of all if there is none. It has no value if no item follows that end.
struct OpenFold {
    acc_t value;
    bool has_value, has_end;
};

struct JoinOpenFolds {
    const int64_t *params;
    SW_DEVICE OpenFold operator()(const OpenFold &a, const OpenFold &b) const {
        OpenFold both = b;
        both.has_end |= a.has_end;
        if (!b.has_end && a.has_value) {
            both.value = b.has_value ? combine(params, a.value, b.value) : a.value;
            both.has_value = true;
        }
        return both;
    }
};
