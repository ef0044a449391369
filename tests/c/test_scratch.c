/* Scratch from the caller, and from an allocator hook. */
#include "harness.h"

#include <stdio.h>

enum { BYTES = LONG * sizeof(int64_t), GUARD_BYTES = 64 };

typedef sw_status fold_function(sw_queue, sw_iter, sw_iter, sw_op, const sw_fold *);

/* A reduce or a scan of a sample, with its answer. */
typedef struct {
    fold_function *fold;
    sw_iter x, out;
    const int64_t *expected;
    size_t out_bytes;
} job;

static job new_job(fold_function *fold, int64_t seed) {
    int64_t *host = sample(LONG, seed), results = fold == sw_scan ? LONG : 1;
    size_t out_bytes = (size_t)results * sizeof *host;
    sw_iter x = sw_array(to_device(host, BYTES), SW_INT64, LONG);
    running_sum(host, host, LONG, 1);
    return (job){fold, x, sw_array(device_filled(0xEE, out_bytes), SW_INT64, results),
                 host + LONG - results, out_bytes};
}

static sw_status run(const job *work, sw_scratch *scratch, const sw_allocator *allocator) {
    sw_queue own = queue;
    own.scratch = scratch;
    own.allocator = allocator;
    return work->fold(own, work->x, work->out, sw_builtin(SW_ADD), NULL);
}

static bool is_untouched(const job *work) {
    return device_is_filled(work->out.data, 0xEE, work->out_bytes);
}

static bool is_done(const job *work) {
    return device_holds(work->out.data, work->expected, work->out_bytes);
}

static void check_callers_scratch(fold_function *fold) {
    job first = new_job(fold, 0), second = new_job(fold, 1);
    sw_scratch scratch = {0};
    CHECK_OK(run(&first, &scratch, NULL));
    CHECK(scratch.size > 1 && !scratch.data && is_untouched(&first));

    char *memory = scratch.data = device_filled(0xFF, scratch.size + GUARD_BYTES);
    char needed[32];
    snprintf(needed, sizeof needed, "%zu bytes", scratch.size);
    CHECK_ERROR(run(&first, &(sw_scratch){memory, scratch.size - 1}, NULL), SW_ERROR_MEMORY,
                needed);
    CHECK_ERROR(run(&first, &(sw_scratch){memory + 8, scratch.size}, NULL), SW_ERROR_MEMORY,
                "aligned");
    CHECK(is_untouched(&first));

    CHECK_OK(run(&first, &scratch, NULL));
    /* What one call leaves behind looks more like a partial result than any filler does. */
    CHECK_OK(run(&second, &scratch, NULL));
    CHECK(is_done(&first) && is_done(&second));
    CHECK(device_is_filled(memory + scratch.size, 0xFF, GUARD_BYTES));
}

static void reduce_in_the_callers_scratch(void) { check_callers_scratch(sw_reduce); }

static void scan_in_the_callers_scratch(void) { check_callers_scratch(sw_scan); }

static void a_query_never_answers_zero(void) {
    job work = new_job(sw_reduce, 0);
    work.x = sw_array(work.x.data, SW_INT64, 1);
    sw_scratch scratch = {0};
    CHECK_OK(run(&work, &scratch, NULL));
    CHECK(scratch.size > 0);
}

typedef struct {
    bool refuses;
    int allocations, releases;
    void *lent;
} ledger;

static void *lend(void *context, size_t bytes, void *stream) {
    ledger *book = context;
    CHECK(stream == queue.stream);
    if (book->refuses) return NULL;
    book->allocations++;
    return book->lent = device_filled(0xFF, bytes);
}

static void take_back(void *context, void *data, void *stream) {
    ledger *book = context;
    CHECK(data == book->lent && stream == queue.stream);
    book->releases++;
}

static void an_allocator_may_refuse(void) {
    job work = new_job(sw_scan, 2);
    ledger book = {.refuses = true};
    sw_allocator allocator = {lend, take_back, &book};
    CHECK_ERROR(run(&work, NULL, &allocator), SW_ERROR_MEMORY, "allocator");
    CHECK(is_untouched(&work) && book.releases == 0);
    book.refuses = false;
    CHECK_OK(run(&work, NULL, &allocator));
    CHECK(is_done(&work) && book.allocations == 1 && book.releases == 1);
}

typedef struct {
    int until_refusal, outstanding;
} credit;

static void *lend_for_a_while(void *context, size_t bytes, void *stream) {
    (void)stream;
    credit *left = context;
    if (--left->until_refusal == 0) return NULL;
    left->outstanding++;
    return device_filled(0xFF, bytes);
}

static void count_back(void *context, void *data, void *stream) {
    (void)data, (void)stream;
    ((credit *)context)->outstanding--;
}

static void any_step_may_run_out_of_scratch(void) {
    const int64_t offsets[] = {0, LONG};
    const sw_segments whole =
        sw_boundaries(sw_array(to_device(offsets, sizeof offsets), SW_INT64, 2));
    job work = new_job(sw_scan, 3);
    for (int refused = 1;; refused++) {
        credit left = {refused, 0};
        sw_queue own = queue;
        own.allocator = &(sw_allocator){lend_for_a_while, count_back, &left};
        sw_status status =
            sw_segmented_scan(own, work.x, whole, work.out, sw_builtin(SW_ADD), NULL);
        CHECK(left.outstanding == 0);
        if (left.until_refusal > 0) {
            CHECK(status == SW_OK && is_done(&work) && refused > 2);
            return;
        }
        CHECK(status == SW_ERROR_MEMORY && is_untouched(&work));
    }
}

/* A query reads no items, so a small allocation stands in for the input. */
static void check_scratch_share(size_t record_bytes) {
    const size_t input_bytes = (size_t)1 << 30;
    sw_field field = {"v", sw_subarray(SW_UINT8, record_bytes), 0};
    const sw_type *type = sw_record(record_bytes, &field, 1);
    void *memory = device_filled(0, record_bytes);
    sw_iter x = sw_array(memory, type, (int64_t)(input_bytes / record_bytes));
    sw_op last = sw_c_op("T last(T a, T b) { return b; }");
    sw_scratch scratch = {0};
    sw_queue asking = queue;
    asking.scratch = &scratch;
    CHECK_OK(sw_reduce(asking, x, sw_array(memory, type, 1), last, NULL));
    CHECK(scratch.size > 1 && scratch.size < input_bytes / 100);
    scratch.size = 0;
    CHECK_OK(sw_scan(asking, x, x, sw_associative(last), NULL));
    CHECK(scratch.size > 1 && scratch.size < input_bytes / 100);
}

static void scratch_is_under_a_hundredth_of_the_input(void) {
    /* Each size is two more kernels, so a GPU gets the ends and the largest odd size. */
    const size_t sizes[] = {1, 127, 128, 16, 3, 64};
    for (size_t i = 0; i < (on_gpu() ? 3 : COUNT_OF(sizes)); i++) check_scratch_share(sizes[i]);
}

void test_scratch(void) {
    RUN(reduce_in_the_callers_scratch);
    RUN(scan_in_the_callers_scratch);
    RUN(a_query_never_answers_zero);
    RUN(an_allocator_may_refuse);
    RUN(any_step_may_run_out_of_scratch);
    RUN(scratch_is_under_a_hundredth_of_the_input);
}
