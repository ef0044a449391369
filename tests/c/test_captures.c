/* Values and arrays that an operator gets after its operands. */
#include "harness.h"

enum { COUNT = 4, BYTES = COUNT * sizeof(int64_t) };

typedef struct {
    int32_t scale;
    int64_t offset;
} Line;

static sw_status look_up(const int64_t indices[COUNT], int64_t *out, sw_iter table, Line line) {
    sw_iter captures[] = {table, sw_value(&line, SW_RECORD(Line, SW_FIELD(Line, scale, SW_INT32),
                                                           SW_FIELD(Line, offset, SW_INT64)))};
    sw_op op = sw_c_op("int64_t look_up(int64_t i, Table table, Line line) {"
                       "    return sw_at(table, i) * line.scale + line.offset + sw_len(table);"
                       "}");
    op.captures = captures;
    op.capture_count = COUNT_OF(captures);
    sw_iter x = sw_array(to_device(indices, BYTES), SW_INT64, COUNT);
    return sw_transform(queue, &x, 1, sw_array(out, SW_INT64, COUNT), op);
}

static sw_iter table_of(const int64_t *numbers, size_t count) {
    return sw_array(to_device(numbers, count * sizeof *numbers), SW_INT64, (int64_t)count);
}

static void new_captures_need_no_new_program(void) {
    int64_t *out = device_filled(0xEE, BYTES);
    CHECK_OK(look_up((int64_t[]){0, 1, 1, 0}, out, table_of((int64_t[]){10, 20}, 2), (Line){1, 0}));
    CHECK(device_holds(out, (int64_t[]){12, 22, 22, 12}, BYTES));
    int64_t loaded = sw_cache_info().loaded;
    CHECK_OK(
        look_up((int64_t[]){2, 1, 0, 2}, out, table_of((int64_t[]){7, 8, 9}, 3), (Line){-2, 100}));
    CHECK(device_holds(out, (int64_t[]){85, 87, 89, 85}, BYTES));
    CHECK(sw_cache_info().loaded == loaded);
}

static void a_bad_index_is_reported_once(void) {
    int64_t *out = device_filled(0xEE, BYTES);
    sw_iter table = table_of((int64_t[]){10, 20}, 2);
    sw_status status = look_up((int64_t[]){0, 2, INT64_MIN, 1}, out, table, (Line){1, 0});
    if (on_gpu()) {
        CHECK_OK(status);
        status = sw_synchronize(queue);
    }
    CHECK_ERROR(status, SW_ERROR_BOUNDS, "out of range");
    CHECK_OK(look_up((int64_t[]){1, 1, 0, 0}, out, table, (Line){1, 0}));
    CHECK(device_holds(out, (int64_t[]){22, 22, 12, 12}, BYTES));
}

static void bad_captures_are_refused(void) {
    int64_t *out = device_filled(0xEE, BYTES), indices[COUNT] = {0};
    Line line = {1, 0};
    CHECK_ERROR(look_up(indices, out, sw_array(out, SW_INT64, COUNT), line), SW_ERROR_OVERLAP,
                "capture");
    CHECK_ERROR(look_up(indices, out, sw_array(NULL, SW_INT64, 1), line), SW_ERROR_VALUE,
                "'captures'");
    CHECK_ERROR(look_up(indices, out, sw_array(out, NULL, 1), line), SW_ERROR_TYPE, "'captures'");
    if (on_gpu())
        CHECK_ERROR(look_up(indices, out, sw_array(indices, SW_INT64, COUNT), line), SW_ERROR_VALUE,
                    "host");
    CHECK(device_is_filled(out, 0xEE, BYTES));
}

void test_captures(void) {
    RUN(new_captures_need_no_new_program);
    RUN(a_bad_index_is_reported_once);
    RUN(bad_captures_are_refused);
}
