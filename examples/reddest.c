/* The RGBA value with the largest R. */
#include <stdio.h>
#include <swath/swath.h>

typedef struct {
    uint8_t r, g, b, a;
} Rgba;

int main(void) {
    Rgba colours[] = {
        {255, 0, 0, 255}, {128, 255, 0, 255}, {100, 100, 255, 255}, {200, 50, 50, 255}};
    const sw_type *rgba = SW_RECORD(Rgba, SW_FIELD(Rgba, r, SW_UINT8), SW_FIELD(Rgba, g, SW_UINT8),
                                    SW_FIELD(Rgba, b, SW_UINT8), SW_FIELD(Rgba, a, SW_UINT8));
    sw_op redder = sw_c_op("Rgba redder(Rgba x, Rgba y) { return x.r > y.r ? x : y; }");

    Rgba best = {0};
    if (sw_reduce(sw_cpu(), sw_array(colours, rgba, 4), sw_array(&best, rgba, 1), redder, NULL)) {
        fprintf(stderr, "%s\n", sw_last_error());
        return 1;
    }
    printf("reddest: (%d, %d, %d, %d)\n", best.r, best.g, best.b, best.a);
}
