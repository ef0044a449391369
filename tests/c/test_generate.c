/* sw_iter_advance() and generators. */
#include "harness.h"

enum { COUNT = 10, BYTES = COUNT * sizeof(int64_t) };

#define CHECK_ITEMS(x, ...)                                                                        \
    CHECK(has_items(x, (int64_t[]){__VA_ARGS__}, COUNT_OF(((int64_t[]){__VA_ARGS__}))))

static bool has_items(sw_iter x, const int64_t *expected, size_t count) {
    int64_t *out = device_filled(0xEE, BYTES);
    CHECK_OK(sw_copy(queue, x, sw_array(out, SW_INT64, (int64_t)count)));
    return device_holds(out, expected, count * sizeof *expected);
}

static sw_iter digits(void) {
    return sw_array(to_device((int64_t[]){0, 1, 2, 3, 4, 5, 6, 7, 8, 9}, BYTES), SW_INT64, COUNT);
}

static void an_advanced_array_needs_no_new_program(void) {
    sw_iter x = digits();
    CHECK_ITEMS(x, 0, 1, 2, 3, 4, 5, 6, 7, 8, 9);
    int64_t loaded = sw_cache_info().loaded;
    CHECK_ITEMS(sw_iter_advance(x, 7), 7, 8, 9);
    CHECK_ITEMS(sw_iter_advance(sw_iter_advance(x, 3), 5), 8, 9);
    CHECK_OK(sw_copy(queue, sw_iter_advance(x, COUNT), sw_array(NULL, SW_INT64, 0)));
    CHECK(sw_cache_info().loaded == loaded);
}

static void advances_nest(void) {
    sw_iter x = digits(), tail = sw_iter_advance(x, 2), backwards = sw_reverse(&tail);
    sw_iter middle = sw_iter_advance(backwards, 3), forwards = sw_reverse(&middle);
    CHECK_ITEMS(middle, 6, 5, 4, 3, 2);
    CHECK_ITEMS(sw_iter_advance(forwards, 1), 3, 4, 5, 6);

    /* The last part has one item left, and so is broadcast. */
    sw_op join = sw_c_op("long join(long a, long b, long c) { return 1000 * a + 10 * b + c; }");
    sw_iter parts[] = {sw_take(&tail, &middle), sw_counting(SW_INT64, 10, 2, 5),
                       sw_iter_advance(x, 9)};
    CHECK_ITEMS(sw_iter_advance(sw_map(&join, parts, 3), 2), 6149, 5169, 4189);
}

static void outputs_advance(void) {
    sw_iter out = digits(), x = sw_counting(SW_INT64, 20, 1, 2), source[] = {x, x};
    sw_iter parts[] = {sw_reverse(&out), sw_iter_advance(sw_discard(), 99)};
    CHECK_OK(sw_copy(queue, sw_zip(source, 2, NULL), sw_iter_advance(sw_zip(parts, 2, NULL), 8)));
    CHECK_ITEMS(out, 21, 20, 2, 3, 4, 5, 6, 7, 8, 9);
}

static void bad_advances_are_refused(void) {
    sw_iter x = digits(), out = sw_discard();
    sw_iter square = sw_strided(x.data, SW_INT64, 2, (int64_t[]){3, 3}, NULL);
    CHECK_ERROR(sw_copy(queue, sw_iter_advance(x, 11), out), SW_ERROR_VALUE, "past the end of 10");
    CHECK_ERROR(sw_copy(queue, sw_iter_advance(sw_iter_advance(x, 1), INT64_MAX), out),
                SW_ERROR_VALUE, "past the end");
    CHECK_ERROR(sw_copy(queue, sw_iter_advance(sw_iter_advance(x, -1), 2), out), SW_ERROR_VALUE,
                "negative");
    CHECK_ERROR(sw_copy(queue, sw_iter_advance(square, 1), out), SW_ERROR_VALUE, "one dimension");
}

typedef struct {
    uint64_t address;
    int64_t stride;
} Cursor;

static void a_state_may_hold_an_address(void) {
    sw_iter x = digits();
    const sw_type *type =
        SW_RECORD(Cursor, SW_FIELD(Cursor, address, SW_UINT64), SW_FIELD(Cursor, stride, SW_INT64));
    Cursor cursor = {(uintptr_t)x.data, 2 * sizeof(int64_t)};
    sw_op read = sw_c_op("int64_t read(Cursor c) { return *(int64_t *)c.address; }");
    sw_op write = sw_c_op("void write(Cursor c, int64_t x) { *(int64_t *)c.address = x; }");
    sw_op advance = sw_c_op("Cursor advance(Cursor c, int64_t n) {"
                            "    c.address += n * c.stride;"
                            "    return c;"
                            "}");
    sw_generator generator = {sw_value(&cursor, type), &read, &advance, &write};
    sw_iter evens = sw_generate(&generator, 5), backwards = sw_reverse(&evens);
    CHECK_ITEMS(sw_iter_advance(evens, 2), 4, 6, 8);
    CHECK_ITEMS(sw_iter_advance(backwards, 2), 4, 2, 0);
    CHECK_OK(sw_copy(queue, sw_counting(SW_INT64, 50, 1, 2), sw_iter_advance(evens, 3)));
    CHECK_ITEMS(x, 0, 1, 2, 3, 4, 5, 50, 7, 51, 9);
}

static void bad_generators_are_refused(void) {
    int64_t state = 0;
    sw_iter x = digits();
    sw_op add = sw_builtin(SW_ADD), read = sw_c_op("long read(long s) { return s; }");
    sw_op halve = sw_c_op("double advance(long s, long n) { return s + n / 2.0; }");
    sw_generator generator = {sw_value(&state, SW_INT64), NULL, NULL, NULL};
    sw_iter made = sw_generate(&generator, COUNT);
    CHECK_ERROR(sw_copy(queue, sw_generate(NULL, COUNT), x), SW_ERROR_VALUE, "generator");
    CHECK_ERROR(sw_copy(queue, made, x), SW_ERROR_VALUE, "'advance'");
    generator.advance = &add;
    CHECK_ERROR(sw_copy(queue, made, x), SW_ERROR_TYPE, "no 'read'");
    CHECK_ERROR(sw_copy(queue, x, made), SW_ERROR_TYPE, "no 'write'");
    generator.write = &add;
    CHECK_ERROR(sw_copy(queue, x, made), SW_ERROR_TYPE, "no effects");
    generator.read = &read;
    generator.advance = &halve;
    CHECK_ERROR(sw_copy(queue, made, x), SW_ERROR_TYPE, "advance returns");
    generator.state = x;
    CHECK_ERROR(sw_copy(queue, made, x), SW_ERROR_VALUE, "one value");
    generator.state = sw_value(NULL, SW_INT64);
    CHECK_ERROR(sw_copy(queue, made, x), SW_ERROR_VALUE, "NULL");
}

void test_generate(void) {
    RUN(an_advanced_array_needs_no_new_program);
    RUN(advances_nest);
    RUN(outputs_advance);
    RUN(bad_advances_are_refused);
    RUN(a_state_may_hold_an_address);
    RUN(bad_generators_are_refused);
}
