/* Table-driven walks through records with very many fields. Compile time grows faster than linearly
 * with a statement for each field, so all fields of one type share a loop over a table of their
 * offsets. */
#include "base/numbers.h"
#include "emit/emitter.h"

#include <inttypes.h>

enum { MOST_STATEMENTS = 128 };

/* Two corresponding parts of the records being walked, which are not split further. */
typedef struct {
    const sw_type *types[2];
    /* Their offsets in the two native values, and the first one's offset in its memory layout. */
    int64_t native[2], stored;
    bool is_done;
} pair;

static bool goes_by_fields(const sw_type *a, const sw_type *b) {
    return sw_is_record(a) && !b->item;
}

/* Flattens two nested records into a list of pairs. */
static void collect(sw_buffer *pairs, pair whole) {
    const sw_type *a = whole.types[0], *b = whole.types[1];
    if (!goes_by_fields(a, b)) {
        sw_buffer_append(pairs, &whole, sizeof whole);
        return;
    }
    for (int64_t i = 0; i < a->count; i++) {
        pair part = whole;
        part.types[0] = a->fields[i].type;
        part.native[0] += (int64_t)a->native->fields[i].offset;
        part.stored += (int64_t)a->fields[i].offset;
        if (sw_is_record(b)) {
            part.types[1] = b->fields[i].type;
            part.native[1] += (int64_t)b->native->fields[i].offset;
        }
        collect(pairs, part);
    }
}

/* The place within `whole` whose offset is in this column of the table's current row. */
static sw_place listed(sw_emitter *e, const sw_place *whole, const sw_type *type, int loops,
                       int column) {
    const char *row = SW_TEXT(e, "table%d[i%d]", loops, loops);
    SW_EMIT(e, "    typedef %s;\n", sw_declarator(e, type, SW_TEXT(e, "part%d_%d", loops, column)));
    return (sw_place){
        type, SW_TEXT(e, "%s, %s[%d])", whole->path, row, column),
        SW_TEXT(e, "%s + %s[2]", whole->offset, row), whole->offset_bits,
        SW_TEXT(e, "SW_PART(part%d_%d, %s", loops, column, whole->lead ? whole->lead : "")};
}

/* Emits a table of the pairs with the same types as `first`, marks them done, and returns their
 * count. Their stored offsets are or-ed into `*bits`. */
static int64_t emit_table(sw_emitter *e, pair *first, const pair *end, int loops, int64_t *bits) {
    int64_t rows = 0;
    SW_EMIT(e, "    {\n    static const int table%d[][3] = {", loops);
    for (pair *at = first; at < end; at++) {
        if (at->types[0] != first->types[0] || at->types[1] != first->types[1]) continue;
        SW_EMIT(e, "%s{%" PRId64 ", %" PRId64 ", %" PRId64 "},", rows++ % 8 ? " " : "\n",
                at->native[0], at->native[1], at->stored);
        at->is_done = true;
        *bits |= at->stored;
    }
    SW_EMIT(e, "};\n");
    return rows;
}

bool sw_walk_by_tables(sw_emitter *e, const sw_place *a, const sw_place *b, int loops,
                       sw_part_visitor *visit, const void *context) {
    if (!goes_by_fields(a->type, b->type) || a->type->native->size <= SW_REGISTER_BYTES)
        return false;
    sw_buffer pairs = {0};
    collect(&pairs, (pair){.types = {a->type, b->type}});
    e->text.failed |= pairs.failed;
    bool is_wide = !pairs.failed && pairs.size > MOST_STATEMENTS * sizeof(pair);
    for (size_t i = 0, count = pairs.size / sizeof(pair); is_wide && i < count; i++) {
        pair *first = (pair *)pairs.data + i;
        if (first->is_done) continue;
        int64_t bits = 0, rows = emit_table(e, first, first + (count - i), loops, &bits);
        sw_place part = listed(e, a, first->types[0], loops, 0);
        sw_place other = listed(e, b, first->types[1], loops, 1);
        part.offset_bits |= bits;
        sw_open_loop(e, e->for_gpu ? "#pragma unroll 2\n" : "#pragma GCC unroll 1\n",
                     SW_TEXT(e, "i%d", loops), rows);
        visit(e, &part, &other, loops + 1, context);
        SW_EMIT(e, "    }\n    }\n");
    }
    sw_buffer_free(&pairs);
    return is_wide;
}
