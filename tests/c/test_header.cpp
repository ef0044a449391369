// The header as strict C++11, with its own SW_RECORD, against the static library.
#include <swath/swath.h>

#include <cstdio>

struct Reading {
    uint8_t sensor;
    float range[2];
};

int main() {
    const sw_type *type = SW_RECORD(Reading, SW_FIELD(Reading, sensor, SW_UINT8),
                                    SW_FIELD(Reading, range, sw_subarray(SW_FLOAT32, 2)));
    const Reading readings[] = {{1, {0.5F, 9}}, {7, {-1, 2}}, {3, {4, 3}}};
    Reading largest{};
    if (sw_reduce(sw_cpu(), sw_array(readings, type, 3), sw_array(&largest, type, 1),
                  sw_builtin(SW_MAXIMUM), nullptr) != SW_OK) {
        std::fprintf(stderr, "%s\n", sw_last_error());
        return 1;
    }
    std::printf("%d, %g, %g\n", largest.sensor, largest.range[0], largest.range[1]);
    return largest.sensor == 7 && largest.range[0] == 4 && largest.range[1] == 9 ? 0 : 1;
}
