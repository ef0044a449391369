/* Emits loads and stores, which convert between an item's layout in the caller's memory and the
 * native value that operators see. */
#include "base/numbers.h"
#include "emit/emitter.h"

#include <inttypes.h>

/* How a number is held in memory. */
typedef struct {
    const char *stored;         /* The C type in memory. */
    const char *widen, *narrow; /* Text that goes before the number in a load, and in a store. */
} encoding;

static encoding encoding_of(const sw_type *number) {
    switch (number->kind) {
    case SW_KIND_BOOL: return (encoding){"uint8_t", "0 != ", ""};
    case SW_KIND_FLOAT16: return (encoding){"uint16_t", "sw_from_float16", "sw_to_float16"};
    case SW_KIND_BFLOAT16: return (encoding){"uint16_t", "sw_from_bfloat16", "sw_to_bfloat16"};
    default: return (encoding){sw_spelling_of(number), "", ""};
    }
}

/* Emits the move of one number between the variable `raw` and its offset from the pointer `at`. */
static void emit_move(sw_emitter *e, const sw_place *place, int64_t alignment, bool loading) {
    const sw_type *type = place->type;
    const char *ends[] = {"(uint8_t *)&raw", SW_TEXT(e, "at + %s", place->offset)};
    if (type->swapped) {
        for (int64_t part = 0; part < type->size; part += type->alignment)
            SW_EMIT(e, "sw_move_swapped(%s + %" PRId64 ", %s + %" PRId64 ", %" PRId64 "); ",
                    ends[!loading], part, ends[loading], part, type->alignment);
    } else if (alignment > 1 && (alignment | place->offset_bits) % type->alignment == 0) {
        const char *typed = SW_TEXT(e, "*(%s *)(%s)", encoding_of(type).stored, ends[1]);
        SW_EMIT(e, "%s = %s; ", loading ? "raw" : typed, loading ? typed : "raw");
    } else {
        /* A misaligned number is moved byte by byte. A wider move that straddles two registers
         * would force the thread's whole strip into local memory. */
        bool straddles = e->for_gpu && place->offset_bits % type->size != 0;
        SW_EMIT(e, "%s(%s, %s, %" PRId64 "); ", straddles ? "sw_move_singly" : "sw_move_bytes",
                ends[!loading], ends[loading], type->size);
    }
}

/* Emits the copy of a span, a part whose bytes in memory are its value, as one block. Number by
 * number, a subarray would stay a loop of narrow stores, and later wide loads of them would
 * stall. */
static void copy_span(sw_emitter *e, const sw_place *span, const void *alignment, bool loading) {
    const char *ends[] = {SW_TEXT(e, "&%s", sw_in_variable(e, "value", span)),
                          SW_TEXT(e, "at + %s", span->offset)};
    int64_t word =
        sw_low_bit(*(const int64_t *)alignment | span->offset_bits | span->type->alignment);
    if (e->for_gpu)
        SW_EMIT(e, "    sw_copy_words<sw_unit%" PRId64 ", %" PRId64 ">(%s, %s);\n", word,
                span->type->size, ends[!loading], ends[loading]);
    else
        SW_EMIT(e, "    sw_move_bytes(%s, %s, %" PRId64 ");\n", ends[!loading], ends[loading],
                span->type->size);
}

static void load_number(sw_emitter *e, const sw_place *place, const sw_place *unused,
                        const void *alignment) {
    (void)unused;
    encoding how = encoding_of(place->type);
    SW_EMIT(e, "    { %s raw; ", how.stored);
    emit_move(e, place, *(const int64_t *)alignment, true);
    SW_EMIT(e, "%s = %s(raw); }\n", sw_in_variable(e, "value", place), how.widen);
}

static void store_number(sw_emitter *e, const sw_place *place, const sw_place *unused,
                         const void *alignment) {
    (void)unused;
    encoding how = encoding_of(place->type);
    SW_EMIT(e, "    { %s raw = %s(%s); ", how.stored, how.narrow,
            sw_in_variable(e, "value", place));
    emit_move(e, place, *(const int64_t *)alignment, false);
    SW_EMIT(e, "}\n");
}

static void load_span(sw_emitter *e, const sw_place *place, const sw_place *unused,
                      const void *alignment) {
    sw_is_number(place->type) ? load_number(e, place, unused, alignment)
                              : copy_span(e, place, alignment, true);
}

static void store_span(sw_emitter *e, const sw_place *place, const sw_place *unused,
                       const void *alignment) {
    sw_is_number(place->type) ? store_number(e, place, unused, alignment)
                              : copy_span(e, place, alignment, false);
}

/* Whether a load and a store may change the number's bits: a bool of 2 becomes 1, and a 16-bit NaN
 * may become another NaN. */
static bool is_recoded(const sw_type *number) {
    return number->has_halves || number->category == SW_LOGICAL;
}

/* Stores a number that shares bytes with other fields. If the bits in memory already decode to this
 * value they are kept, so as not to spoil an earlier field. */
static void store_overlapping(sw_emitter *e, const sw_place *place, const sw_place *unused,
                              const void *alignment) {
    if (is_recoded(place->type)) {
        encoding how = encoding_of(place->type);
        SW_EMIT(e, "    { %s raw; ", how.stored);
        emit_move(e, place, *(const int64_t *)alignment, true);
        SW_EMIT(e, "const %s kept = %s(%s(raw)); if (kept != %s(value%s))\n", how.stored,
                how.narrow, how.widen, how.narrow, place->path);
    }
    store_number(e, place, unused, alignment);
    if (is_recoded(place->type)) SW_EMIT(e, "    }\n");
}

static bool overlaps_another(const sw_type *record, int64_t field) {
    size_t start = record->fields[field].offset, end = start + (size_t)sw_part(record, field)->size;
    for (int64_t i = 0; i < record->count; i++) {
        size_t other = record->fields[i].offset;
        if (i != field && other < end && start < other + (size_t)sw_part(record, i)->size)
            return true;
    }
    return sw_part(record, field)->has_overlaps;
}

/* Stores the overlapping fields a second time, in declaration order, so that the last one wins. The
 * first pass may have gone in any order. */
static void store_overlaps_in_order(sw_emitter *e, const sw_type *record, int64_t alignment) {
    const sw_place whole = {record, "", "0", record->size, NULL};
    for (int64_t i = 0; i < record->count; i++) {
        if (!overlaps_another(record, i)) continue;
        sw_place field = sw_part_of(e, &whole, i, "");
        sw_each_number_in(e, &field, store_overlapping, &alignment);
    }
}

/* Emits what loads and stores of `type` need, and returns its C type. It lowers `*alignment` to 1
 * in two cases: on the CPU, where unaligned moves are as fast and one function serves all, and for
 * overlapping fields, where the compiler could reorder typed accesses. */
static const char *prepare(sw_emitter *e, const sw_type *type, int64_t *alignment) {
    if (!e->for_gpu || type->has_overlaps) *alignment = 1;
    if (type->has_halves) sw_emit_file(e, "device/scalar/halves.h");
    return sw_c_type(e, type);
}

/* Whether to move an item whole between memory and registers, in vectors of `alignment` bytes, and
 * unpack it there. That pays when those are wider than most of its numbers. */
static bool moves_in_units(const sw_type *type, int64_t alignment) {
    bool are_wider = alignment > type->alignment || type->numbers * alignment >= 2 * type->size;
    return are_wider && alignment > 1 && type->size <= SW_REGISTER_BYTES && type->size &&
           type->size % alignment == 0;
}

static void emit_unit_copy(sw_emitter *e, const sw_type *type, int64_t unit, bool loading) {
    const char *memory = SW_TEXT(e, "((sw_unit%" PRId64 " *)memory)[k]", unit);
    sw_open_loop(e, "#pragma unroll\n", "k", type->size / unit);
    SW_EMIT(e, "    %s = %s;\n    }\n", loading ? "units[k]" : memory,
            loading ? memory : "units[k]");
}

/* Declares `at`, which points to the item's bytes in memory or in the local array `units`. Returns
 * the alignment that accesses through it may assume. */
static int64_t emit_place(sw_emitter *e, const sw_type *type, int64_t alignment, bool in_units) {
    if (in_units)
        SW_EMIT(e, "    sw_unit%" PRId64 " units[%" PRId64 "];\n", alignment,
                type->size / alignment);
    const char *at = in_units ? "units" : "memory";
    /* The assumed alignment lets the compiler vectorise a large record's loads and stores. */
    if (type->size > SW_REGISTER_BYTES && alignment > type->alignment)
        at = SW_TEXT(e, "__builtin_assume_aligned(memory, %" PRId64 ")", alignment);
    SW_EMIT(e, "    uint8_t *at = (uint8_t *)%s;\n", at);
    return in_units ? 1 : alignment;
}

const char *sw_loader(sw_emitter *e, const sw_type *type, int64_t alignment) {
    const char *name, *value = prepare(e, type, &alignment);
    if (!sw_declare(e, "load", type, NULL, alignment, &name)) return name;
    SW_EMIT(e, "SW_FUNCTION %s %s(const uint8_t *memory) {\n    %s value;\n", value, name, value);
    if (type->has_nothing) SW_EMIT(e, "    sw_set_bytes(&value, 0, sizeof value);\n");
    bool in_units = moves_in_units(type, alignment);
    int64_t there = emit_place(e, type, alignment, in_units);
    if (in_units) emit_unit_copy(e, type, alignment, true);
    sw_each_span(e, type, load_span, &there);
    SW_EMIT(e, "    return value;\n}\n");
    return name;
}

const char *sw_storer(sw_emitter *e, const sw_type *type, int64_t alignment, bool whole) {
    const char *name, *value = prepare(e, type, &alignment);
    if (!sw_declare(e, "store", type, NULL, 2 * alignment + whole, &name)) return name;
    SW_EMIT(e, "SW_FUNCTION void %s(uint8_t *memory, SW_IN(%s) value) {\n", name, value);
    bool in_units = whole && moves_in_units(type, alignment);
    int64_t there = emit_place(e, type, alignment, in_units);
    if (whole && type->has_gaps) SW_EMIT(e, "    sw_set_bytes(at, 0, %" PRId64 ");\n", type->size);
    sw_each_span(e, type, store_span, &there);
    if (type->has_overlaps) store_overlaps_in_order(e, type, there);
    if (in_units) emit_unit_copy(e, type, alignment, false);
    SW_EMIT(e, "}\n");
    return name;
}

static void round_half(sw_emitter *e, const sw_place *place, const sw_place *unused,
                       const void *context) {
    (void)unused, (void)context;
    if (!place->type->has_halves) return;
    encoding how = encoding_of(place->type);
    const char *number = sw_in_variable(e, "value", place);
    SW_EMIT(e, "    %s = %s(%s(%s));\n", number, how.widen, how.narrow, number);
}

const char *sw_as_stored(sw_emitter *e, const char *value, const sw_type *type) {
    if (!type->has_halves) return value;
    const char *name, *c_type = sw_c_type(e, type);
    sw_emit_file(e, "device/scalar/halves.h");
    if (sw_declare(e, "as_stored", type, NULL, 0, &name)) {
        SW_EMIT(e, "SW_FUNCTION %s %s(%s value) {\n", c_type, name, c_type);
        sw_each_number_unordered(e, type, round_half, NULL);
        SW_EMIT(e, "    return value;\n}\n");
    }
    return SW_TEXT(e, "%s(%s)", name, value);
}
