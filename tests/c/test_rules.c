/* The rules that a binding would otherwise write for itself: results of their own length, keys by
 * field name, the type of a generic fold, and an init along an axis. */
#include "harness.h"

/* ---- Results of their own length ---- */

/* A select of the numbers below `limit` from 0 to 29, in a heap that refuses long arrays. */
typedef struct {
    int64_t limit, longest_array;
    int runs, live_arrays;
} selection;

static sw_status select_below(void *context, sw_queue on, const sw_output *outs, sw_output counts) {
    selection *job = context;
    sw_iter limit = sw_value(&job->limit, SW_INT64);
    sw_op below = sw_c_op("bool below(long x, long limit) { return x < limit; }");
    below.captures = &limit, below.capture_count = 1;
    job->runs++;
    return sw_select(on, sw_counting(SW_INT64, 0, 1, 30), outs[0], counts, below);
}

static sw_status allocate_numbers(void *context, int index, int64_t length, sw_result *result) {
    selection *job = context;
    CHECK(index == 0);
    if (length > job->longest_array) return SW_ERROR_MEMORY;
    CHECK_OK(sw_alloc(queue, (size_t)length * sizeof(int64_t), &result->owner));
    result->items = sw_array(result->owner, SW_INT64, length);
    job->live_arrays++;
    return SW_OK;
}

static void release_numbers(void *context, void *owner) {
    ((selection *)context)->live_arrays--;
    CHECK_OK(sw_free(queue, owner));
}

static sw_fitting fitting_for(selection *job, int64_t capacity) {
    return (sw_fitting){.result_count = 1,
                        .capacity = capacity,
                        .run = select_below,
                        .allocate = allocate_numbers,
                        .release = release_numbers,
                        .context = job};
}

static void check_fit(selection job, int64_t capacity, int64_t allocated, int runs) {
    sw_fitting fitting = fitting_for(&job, capacity);
    sw_result result;
    CHECK_OK(sw_fit_results(queue, &fitting, &result));
    CHECK(result.length == job.limit && result.items.count == allocated);
    CHECK(job.runs == runs && job.live_arrays == 1);
    const int64_t *items = to_host(result.owner, (size_t)result.length * sizeof *items);
    for (int64_t i = 0; i < result.length; i++) CHECK(items[i] == i);
    release_numbers(&job, result.owner);
}

static void a_result_holds_at_most_three_times_its_length(void) {
    check_fit((selection){.limit = 10, .longest_array = 30}, 30, 30, 1);
    check_fit((selection){.limit = 9, .longest_array = 30}, 30, 9, 1);
    check_fit((selection){.limit = 0, .longest_array = 30}, 30, 0, 1);
}

static void a_result_is_counted_first_where_it_must_be(void) {
    check_fit((selection){.limit = 20, .longest_array = 29}, 30, 20, 2);
    check_fit((selection){.limit = 20, .longest_array = 30}, -1, 20, 2);
}

static void a_failed_fit_leaves_no_result(void) {
    selection job = {.limit = 20, .longest_array = 25};
    sw_fitting fitting = fitting_for(&job, 30);
    sw_result result;
    fitting.runs_once = true;
    CHECK_ERROR(sw_fit_results(queue, &fitting, &result), SW_ERROR_MEMORY, "30 items");
    CHECK(job.runs == 0);
    fitting.capacity = 5;
    CHECK_ERROR(sw_fit_results(queue, &fitting, &result), SW_ERROR_VALUE, "'capacity' is 5");
    CHECK(job.live_arrays == 0 && !result.owner);
    fitting.result_count = SW_MAX_RESULTS + 1;
    CHECK_ERROR(sw_fit_results(queue, &fitting, &result), SW_ERROR_VALUE, "got 9");
}

/* ---- Keys by field name ---- */

typedef struct {
    int32_t id;
    int16_t grid[2][2];
    float score;
} Entry;

static const sw_type *entry_type(void) {
    const sw_field fields[] = {{"an id", SW_INT32, offsetof(Entry, id)},
                               SW_FIELD(Entry, grid, sw_subarray(sw_subarray(SW_INT16, 2), 2)),
                               SW_FIELD(Entry, score, SW_FLOAT32)};
    return sw_record(sizeof(Entry), fields, COUNT_OF(fields));
}

static void check_order(const char *name, bool others_follow, const int64_t *expected) {
    const Entry entries[] = {
        {3, {{0, 0}, {0, 2}}, 1}, {2, {{0, 0}, {0, 1}}, 1}, {1, {{0, 1}, {0, 0}}, 0}};
    int64_t order[3] = {0};
    const sw_order by = {.key = sw_field_key(entry_type(), &name, 1, others_follow)};
    CHECK(by.key == sw_field_key(entry_type(), &name, 1, others_follow));
    CHECK_OK(sw_argsort(sw_cpu(), sw_array(entries, entry_type(), 3), sw_array(order, SW_INT64, 3),
                        &by));
    CHECK(memcmp(order, expected, sizeof order) == 0);
}

static void fields_are_keys(void) {
    check_order("score", false, (int64_t[]){2, 0, 1});
    check_order("score", true, (int64_t[]){2, 1, 0});
    check_order("grid", false, (int64_t[]){1, 0, 2});
    const sw_type *entry = entry_type();
    const char *names[] = {"an id", "an id", "mass"};
    CHECK(sw_result_type(*sw_field_key(entry, names, 1, false), &entry, 1) == SW_INT32);
    CHECK(!sw_field_key(entry, names, 2, false) && strstr(sw_last_error(), "'an id' twice"));
    CHECK(!sw_field_key(entry, names + 1, 2, true) && strstr(sw_last_error(), "'order': 'mass'"));
    CHECK(!sw_field_key(SW_INT32, names, 1, false) && sw_last_status() == SW_ERROR_VALUE);
}

/* ---- Generic folds ---- */

/* A sum in the type that holds both operands, except that 8-bit integers give int32. */
static sw_status specialise_sum(void *context, const sw_type *left, const sw_type *right,
                                sw_op *op) {
    static sw_named_type result = {.name = "R"};
    if (context) return SW_ERROR_COMPILE;
    const sw_type *both = sw_promote(left, right);
    result.type = both == SW_INT8 ? SW_INT32 : both;
    *op = sw_c_op("R sum(A a, B b) { return a + b; }");
    op->types = &result, op->type_count = 1;
    return SW_OK;
}

static sw_status specialise_pair(void *context, const sw_type *left, const sw_type *right,
                                 sw_op *op) {
    (void)left, (void)right;
    *op = sw_c_op("R step(A a, B b) { R r; return r; }");
    op->types = context, op->type_count = 1;
    return SW_OK;
}

static const sw_type *pair_of(const sw_type *first, const sw_type *second) {
    return sw_record(16, (const sw_field[]){{"f0", first, 0}, {"f1", second, 8}}, 2);
}

static void a_generic_fold_widens_until_it_holds_its_results(void) {
    sw_generic_op sum = {.specialise = specialise_sum};
    CHECK(sw_generic_fold_type(SW_INT8, sum, NULL, false) == SW_INT32);
    CHECK(sw_generic_fold_type(SW_INT8, sum, SW_INT64, false) == SW_INT64);
    CHECK(sw_generic_state_type(SW_FLOAT32, sum, SW_INT8) == SW_FLOAT32);

    const sw_type *items = pair_of(SW_INT8, SW_INT64);
    sw_named_type result = {"R", pair_of(SW_FLOAT64, SW_UINT64)};
    sw_generic_op step = {specialise_pair, &result};
    CHECK(sw_generic_fold_type(items, step, NULL, false) == items);
    CHECK(sw_generic_fold_type(items, step, NULL, true) == result.type);

    sum.context = &sum;
    CHECK(!sw_generic_fold_type(SW_INT8, sum, NULL, false) && sw_last_status() == SW_ERROR_COMPILE);
}

/* ---- An init along an axis ---- */

static void an_init_broadcasts_to_the_lines(void) {
    const int64_t ones[] = {1}, starts[] = {10, 20, 30, 40, 50, 60};
    int64_t sums[6] = {0};
    sw_iter x = sw_strided(ones, SW_INT64, 3, (int64_t[]){2, 4, 3}, (int64_t[]){0, 0, 0});
    sw_iter out = sw_array(sums, SW_INT64, 6);
    const struct {
        sw_iter init;
        int64_t sums[6];
    } cases[] = {
        {sw_array(starts, SW_INT64, 3), {14, 24, 34, 14, 24, 34}},
        {sw_strided(starts, SW_INT64, 2, (int64_t[]){2, 1}, NULL), {14, 14, 14, 24, 24, 24}},
        {sw_array(starts, SW_INT64, 6), {14, 24, 34, 44, 54, 64}},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        sw_fold fold = {.init = cases[i].init};
        CHECK_OK(sw_reduce_axis(sw_cpu(), x, -2, out, sw_builtin(SW_ADD), &fold));
        CHECK(memcmp(sums, cases[i].sums, sizeof sums) == 0);
    }
    sw_fold crossed = {.init = sw_strided(starts, SW_INT64, 2, (int64_t[]){3, 2}, NULL)};
    CHECK_ERROR(sw_reduce_axis(sw_cpu(), x, 1, out, sw_builtin(SW_ADD), &crossed), SW_ERROR_VALUE,
                "does not broadcast to (2, 3)");
}

void test_rules(void) {
    RUN(a_result_holds_at_most_three_times_its_length);
    RUN(a_result_is_counted_first_where_it_must_be);
    RUN(a_failed_fit_leaves_no_result);
    if (on_gpu()) return; /* The rest is the same on every device. */
    RUN(fields_are_keys);
    RUN(a_generic_fold_widens_until_it_holds_its_results);
    RUN(an_init_broadcasts_to_the_lines);
}
