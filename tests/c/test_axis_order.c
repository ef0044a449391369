/* The layout step, on descriptions alone. No kernel runs. */
#include "harness.h"
#include "model/axis_order.h"

#include <stdlib.h>

static sw_axes memory_order(const sw_iter *xs, int count, sw_stride_table *table) {
    static sw_shape shape;
    const sw_iter all = sw_zip(xs, count, NULL);
    CHECK_OK(sw_shape_of(&all, &shape));
    sw_tabulate_strides(table, &shape, xs, count);
    return sw_memory_order(table);
}

static bool is_order(sw_axes order, int a, int b, int c) {
    return order.count == 3 && order.at[0] == a && order.at[1] == b && order.at[2] == c;
}

static void orders_follow_strides_and_bytes(void) {
    static const int64_t shape[] = {2, 3, 4};
    const sw_iter fortran = sw_strided(shape, SW_INT64, 3, shape, (int64_t[]){8, -16, 48});
    const sw_iter bytes = sw_strided(shape, SW_INT8, 3, shape, NULL);
    const sw_iter spread = sw_strided(shape, SW_INT8, 3, shape, (int64_t[]){3, 1, 0});
    sw_stride_table table;
    CHECK(is_order(memory_order(&fortran, 1, &table), 2, 1, 0));
    CHECK(is_order(sw_agreed_order(&table), 2, 1, 0));
    CHECK(sw_conflicting_axis(&table, 0) == -1 && sw_conflicting_axis(&table, 2) == 0);
    CHECK(!sw_axes_merge(&table, (int[]){1, 0}, 2) && sw_main_stride(&table, 1) == 16);

    CHECK(is_order(memory_order((sw_iter[]){bytes, sw_reverse(&fortran)}, 2, &table), 2, 1, 0));
    CHECK(is_order(sw_agreed_order(&table), 0, 1, 2));
    CHECK(sw_conflicting_axis(&table, 0) == 2);
    const sw_crossing crossing = sw_find_crossing(&table, NULL);
    CHECK(crossing.axis == 0 && crossing.distance == 12 && crossing.visits == 6);

    CHECK(is_order(memory_order(&spread, 1, &table), 2, 0, 1));
    CHECK(is_order(sw_agreed_order(&table), 0, 1, 2));
    CHECK(sw_axes_merge(&table, (int[]){0, 1}, 2) && !sw_axes_merge(&table, (int[]){1, 0}, 2));
}

/* Item `i`, in C order, of a counter of this shape. */
static int64_t item_of(const sw_iter *counter, int64_t i) {
    int64_t value = counter->start;
    for (int d = counter->ndim - 1; d >= 0; i /= counter->shape[d--])
        value += i % counter->shape[d] * counter->strides[d];
    return value;
}

static sw_shape random_shape(void) {
    sw_shape shape = {.ndim = 3, .count = 24, .length = {1, 1, 1}};
    for (int i = 0; i < 4; i++) shape.length[rand() % 3] *= i ? 2 : 3;
    return shape;
}

static void views_keep_each_item(void) {
    int viewed = 0, refused = 0;
    for (int round = 0; round < 2000; round++) {
        const sw_shape own = random_shape(), shape = random_shape();
        int64_t strides[3];
        for (int64_t d = 2, stride = 1; d >= 0; stride *= own.length[d--])
            strides[d] = stride *= rand() % 4 ? 1 : rand() % 5 - 2;
        sw_iter x = sw_counting(SW_INT64, 5, 1, 0), view;
        x.ndim = 3, x.shape = own.length, x.strides = strides;
        int first = rand() % 3, turn = 1 + rand() % 2;
        const sw_axes order = {3, {first, (first + turn) % 3, (first + 2 * turn) % 3}};
        sw_arena arena = {0};
        if (sw_view(&arena, &x, &shape, &order, false, &view)) {
            const int64_t dense[] = {shape.length[1] * shape.length[2], shape.length[2], 1};
            sw_iter places = view;
            places.start = 0;
            places.strides = (int64_t[]){dense[first], dense[order.at[1]], dense[order.at[2]]};
            for (int64_t i = 0; i < 24; i++)
                CHECK(item_of(&view, i) == item_of(&x, item_of(&places, i)));
            viewed++;
        } else {
            CHECK(memcmp(own.length, shape.length, sizeof own.length) != 0);
            refused++;
        }
        sw_arena_free(&arena);
    }
    CHECK(viewed > 1000 && refused > 100);
}

static void views_keep_sharing_and_ranks(void) {
    const sw_shape shape = {.ndim = 2, .count = 6, .length = {2, 3}};
    const sw_axes order = {2, {1, 0}};
    const sw_iter row = sw_iter_advance(sw_counting(SW_INT64, 0, 1, 5), 2);
    const sw_iter flipped = sw_reverse(&row), twice[] = {flipped, flipped};
    sw_iter both = sw_zip(twice, 2, NULL), take = sw_take(&row, &row), view;
    sw_arena arena = {0};
    CHECK(sw_view(&arena, &both, &shape, &order, false, &view));
    CHECK(view.parts[0].parts == view.parts[1].parts);
    CHECK(item_of(view.parts[0].parts, 1) == 2 && item_of(view.parts[0].parts, 2) == 3);
    CHECK(sw_view(&arena, &take, &shape, &order, false, &view));
    CHECK(!sw_view(&arena, &take, &shape, &order, true, &view));
    take.flags = SW_DISTINCT;
    CHECK(sw_view(&arena, &take, &shape, &order, true, &view));
    sw_arena_free(&arena);
}

int main(void) {
    queue = sw_cpu();
    RUN(orders_follow_strides_and_bytes);
    RUN(views_keep_each_item);
    RUN(views_keep_sharing_and_ranks);
}
