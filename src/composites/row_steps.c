#include "composites/row_steps.h"
#include "engine/mapped_counts.h"
#include "families/row_move/host.h"
#include "model/words.h"

/* Rows are bound as their elements, and as their numbers if they have indices. */
static sw_status take_apart(sw_arena *arena, const sw_argument *whole, sw_argument parts[2]) {
    parts[0] = *whole;
    parts[1] = (sw_argument){.name = whole->name};
    if (!sw_are_rows(whole->iter)) return SW_OK;
    sw_row_list rows;
    SW_TRY(sw_list_rows(whole->name, whole->iter, &rows));
    parts[0].iter = rows.elements;
    if (!rows.is_indexed) return SW_OK;
    parts[0].use &= ~(unsigned)SW_IN_PLACE;
    return sw_row_numbers(arena, &rows, &parts[1].iter);
}

sw_status sw_check_rows_together(const sw_argument *arguments, int count) {
    int64_t storage[256];
    sw_arena arena = {.next = (char *)storage, .left = sizeof storage};
    sw_argument *parts = sw_arena_take(&arena, 2 * (size_t)count * sizeof *parts);
    sw_status status = parts ? SW_OK : sw_fail_for_memory();
    for (int i = 0; parts && i < count && status == SW_OK; i++)
        status = take_apart(&arena, &arguments[i], parts + 2 * (ptrdiff_t)i);
    if (status == SW_OK) status = sw_check_together(parts, 2 * count, NULL);
    sw_arena_free(&arena);
    return status;
}

sw_status sw_gather_rows(sw_composite *composite, const char *argument, const sw_iter *x,
                         sw_iter indices, const int64_t *count, const sw_iter *out) {
    const sw_iter taken = sw_unchecked_take(x, &indices);
    sw_row_pair rows = {.count = count};
    SW_TRY(sw_list_rows(argument, &taken, &rows.x));
    SW_TRY(sw_list_row_output("out", out, &rows.x, &rows.out));
    if (!count) SW_TRY(sw_check_row_count(&rows.out, indices.count));
    return sw_end_step(composite, sw_move_rows("gather", composite->queue, &rows));
}

#define RELATION_HEAD                                                                              \
    "bool relate(Index a, Index b, Elements x, Numbers numbers, int64_t width) {\n"                \
    "    const int64_t i = (sw_at(numbers, a) - 1) * width;\n"                                     \
    "    const int64_t j = (sw_at(numbers, b) - 1) * width;\n"

/* Elements are compared by their radix words (model/words.h), which have the sorts' order and the
 * equality of sw_unique() whatever the type. */
#define BY_WORDS(if_different, if_equal)                                                           \
    RELATION_HEAD                                                                                  \
    "    for (int64_t k = 0; k < width; k++) {\n"                                                  \
    "        const Words left = sw_at(x, i + k), right = sw_at(x, j + k);\n"                       \
    "        for (size_t at = 0; at < sizeof left; at += 8) {\n"                                   \
    "            uint64_t p = 0, q = 0;\n"                                                         \
    "            sw_move_bytes(&p, (const uint8_t *)&left + at, sizeof left < 8 ? 4 : 8);\n"       \
    "            sw_move_bytes(&q, (const uint8_t *)&right + at, sizeof left < 8 ? 4 : 8);\n"      \
    "            if (p != q) return " if_different ";\n"                                           \
    "        }\n"                                                                                  \
    "    }\n"                                                                                      \
    "    return " if_equal ";\n"                                                                   \
    "}"

static const char *const by_equality =
    RELATION_HEAD "    for (int64_t k = 0; k < width; k++)\n"
                  "        if (sw_at(x, i + k) != sw_at(x, j + k)) return false;\n"
                  "    return true;\n"
                  "}";

sw_status sw_relate_rows(sw_arena *arena, const char *argument, const sw_iter *x, sw_row_test test,
                         sw_row_relation *relation) {
    static const sw_op tie_nans = {.kind = SW_TIE_NANS};
    sw_row_list rows;
    const sw_iter *numbers;
    const sw_type *element;
    int64_t count;
    SW_TRY(sw_list_rows(argument, x, &rows));
    SW_TRY(sw_inspect_input(argument, rows.elements, &element, &count));
    SW_TRY(sw_row_numbers(arena, &rows, &numbers));
    if (test == SW_ROWS_ARE_EQUAL && element->category > SW_REAL)
        return sw_fail(SW_ERROR_TYPE,
                       "argument '%s': runs of rows need integers or real floats, got %s. Pass "
                       "the columns as a zip.",
                       argument, SW_NAME_OF(element));
    bool of_groups = test == SW_ROWS_FORM_GROUPS || test == SW_ROWS_ARE_ONE_KEY;
    *relation = (sw_row_relation){
        .op = sw_c_op(test == SW_ROWS_ARE_EQUAL     ? by_equality
                      : test == SW_ROWS_ARE_ONE_KEY ? BY_WORDS("false", "true")
                                                    : BY_WORDS("p < q", "false")),
        .keys = of_groups ? sw_map(&tie_nans, rows.elements, 1) : *rows.elements,
        .to_words = sw_builtin(test == SW_ROWS_DESCEND ? SW_DESCENDING_WORDS : SW_ASCENDING_WORDS),
        .word_type = {"Words", sw_words_type(element)},
        .width = rows.width};
    if (!relation->word_type.type) return sw_last_status();
    relation->captures[0] = test == SW_ROWS_ARE_EQUAL
                                ? *rows.elements
                                : sw_map(&relation->to_words, &relation->keys, 1);
    relation->captures[1] = *numbers;
    relation->captures[2] = sw_value(&relation->width, SW_INT64);
    relation->op.captures = relation->captures, relation->op.capture_count = 3;
    relation->op.types = &relation->word_type, relation->op.type_count = 1;
    return SW_OK;
}

sw_iter sw_readable_count(sw_composite *composite, const sw_iter *count) {
    bool is_readable = count && count->kind == SW_ITER_ARRAY && count->type == SW_INT64 &&
                       !count->skipped && (uintptr_t)count->data % sizeof(int64_t) == 0 &&
                       !sw_are_mapped_counts(count->data);
    return is_readable ? *count : sw_temporary(composite, SW_INT64, 1);
}

sw_status sw_store_count(sw_composite *composite, sw_iter readable, const sw_iter *count,
                         int64_t most) {
    if (!count || (count->kind == SW_ITER_ARRAY && count->data == readable.data)) return SW_OK;
    SW_TRY(sw_check_holds("count", count, most));
    SW_TRY(sw_check_length("count", count, 1));
    readable.ndim = 0;
    return sw_end_step(composite, sw_copy(composite->queue, readable, *count));
}
