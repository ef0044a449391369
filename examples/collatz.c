/* Runs of consecutive numbers whose Collatz sequences are equally long, on the GPU if there is one.
 * Neither the numbers nor their step counts are ever stored. One pass counts the runs, and a second
 * fills arrays of exactly that size. */
#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <swath/swath.h>

enum { SHOWN = 12 };

static const char STEPS[] = "uint32_t steps(uint32_t n) {"
                            "    uint32_t count = 0;"
                            "    for (; n > 1; count++) n = n & 1 ? 3 * n + 1 : n >> 1;"
                            "    return count;"
                            "}";

static void check(sw_status status) {
    if (status == SW_OK) return;
    fprintf(stderr, "%s\n", sw_last_error());
    exit(1);
}

static sw_iter new_array(sw_queue queue, const sw_type *type, int64_t count) {
    void *data = NULL;
    check(sw_alloc(queue, (size_t)count * sw_size_of(type), &data));
    return sw_array(data, type, count);
}

int main(void) {
    sw_queue queue = sw_default_queue();
    sw_op steps = sw_c_op(STEPS);
    sw_iter starts = sw_counting(SW_UINT32, 3, 1, 1 << 20);
    sw_iter lengths = sw_map(&steps, &starts, 1);

    int64_t runs = 0;
    sw_iter count = new_array(queue, SW_INT64, 1);
    check(sw_unique_by_key(queue, lengths, starts, sw_discard(), sw_discard(), count, NULL));
    check(sw_download(queue, &runs, count.data, sizeof runs));

    sw_iter run_steps = new_array(queue, SW_UINT32, runs);
    sw_iter run_starts = new_array(queue, SW_UINT32, runs);
    check(sw_unique_by_key(queue, lengths, starts, run_steps, run_starts, count, NULL));

    uint32_t first_steps[SHOWN] = {0};
    uint32_t first_starts[SHOWN] = {0};
    check(sw_download(queue, first_steps, run_steps.data, sizeof first_steps));
    check(sw_download(queue, first_starts, run_starts.data, sizeof first_starts));
    printf("%" PRId64 " runs\n(steps,start):", runs);
    for (int i = 0; i < SHOWN; i++)
        printf(" (%" PRIu32 ",%" PRIu32 ")", first_steps[i], first_starts[i]);
    printf("\n");

    check(sw_free(queue, run_starts.data));
    check(sw_free(queue, run_steps.data));
    check(sw_free(queue, count.data));
}
