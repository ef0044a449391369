#include "families/histogram/bins_host.h"
#include "model/typing.h"

#include <float.h>
#include <inttypes.h>
#include <math.h>

/* The type that linspace works in, for a range of this type. */
static const sw_type *real_type(const sw_type *bound) {
    if (bound->category != SW_REAL) return SW_FLOAT64;
    return bound->kind == SW_KIND_BFLOAT16 ? SW_FLOAT32 : sw_scalar(bound->kind);
}

/* Reads one end of the range. False unless it is a value on the host, of a type that C has. */
static bool read_on_host(const sw_iter *end, long double *number) {
#define READ(KIND, Type)                                                                           \
    case SW_KIND_##KIND: {                                                                         \
        Type value;                                                                                \
        memcpy(&value, end->data, sizeof value);                                                   \
        *number = value;                                                                           \
        return true;                                                                               \
    }
    if (end->kind != SW_ITER_VALUE || end->type->swapped) return false;
    switch (end->type->kind) {
        READ(INT8, int8_t)
        READ(INT16, int16_t)
        READ(INT32, int32_t)
        READ(INT64, int64_t)
        READ(UINT8, uint8_t)
        READ(UINT16, uint16_t)
        READ(UINT32, uint32_t)
        READ(UINT64, uint64_t)
        READ(FLOAT32, float)
        READ(FLOAT64, double)
    default: return false;
    }
#undef READ
}

/* Whether numbers up to `size` that are `step` apart stay finite and distinct in the float type,
 * after errors of `roundings` units in the last place. */
static bool resolves(const sw_type *type, long double size, long double step, int roundings) {
    static const struct {
        long double epsilon, least, most;
    } floats[] = {[SW_KIND_FLOAT16] = {0x1p-10, 0x1p-14, 65504},
                  [SW_KIND_BFLOAT16] = {0x1p-7, FLT_MIN, 0x1p127},
                  [SW_KIND_FLOAT32] = {FLT_EPSILON, FLT_MIN, FLT_MAX},
                  [SW_KIND_FLOAT64] = {DBL_EPSILON, DBL_MIN, DBL_MAX}};
    return 2 * size <= floats[type->kind].most && step >= floats[type->kind].least &&
           step > roundings * floats[type->kind].epsilon * size;
}

/* Checks a range that is on the host. Where its edges are sure to be finite and distinct, that
 * spares the device's check, and the wait for its answer. */
static sw_status check_range(const sw_bins *bins, const sw_type *edge,
                             sw_histogram_options *options) {
    long double low, high;
    if (!read_on_host(&bins->low, &low) || !read_on_host(&bins->high, &high)) return SW_OK;
    if (!isfinite(low) || !isfinite(high) || low > high)
        return sw_fail(SW_ERROR_VALUE,
                       "argument 'range' must be finite and not backwards, got (%Lg, %Lg)", low,
                       high);
    if (low == high) low -= 0.5L, high += 0.5L;
    long double size = -low > high ? -low : high, step = (high - low) / (long double)bins->count;
    const sw_type *real = real_type(sw_promote(bins->low.type, bins->high.type));
    options->checks_edges = edge->category == SW_REAL &&
                            !(resolves(real, size, step, 32) && resolves(edge, size, step, 2));
    return SW_OK;
}

static sw_status bind_even(sw_binder *binder, const sw_bins *bins, const sw_type *sample,
                           sw_bound_bins *bound, sw_histogram_options *options) {
    options->finds_range = !bins->low.kind && !bins->high.kind;
    if (options->finds_range) return SW_OK;
    SW_TRY(sw_bind_exactly(binder, "range", &bins->low, 0, 1, &bound->low));
    SW_TRY(sw_bind_exactly(binder, "range", &bins->high, 0, 1, &bound->high));
    /* If the samples' type is not known yet, assume the coarsest edges. */
    const sw_type *edge = bins->edge_type ? bins->edge_type
                          : sample        ? real_type(sample)
                                          : SW_FLOAT16;
    return check_range(bins, edge, options);
}

sw_status sw_bind_bins(sw_binder *binder, const sw_bins *bins, const sw_type *sample,
                       sw_bound_bins *bound, sw_histogram_options *options, int64_t *count) {
    if (!bins) return sw_fail(SW_ERROR_VALUE, "argument 'bins' is NULL");
    *bound = (sw_bound_bins){.edge_type = sw_bind_type(binder, bins->edge_type)};
    *options = (sw_histogram_options){.edges_are_given = bins->edges.kind != SW_ITER_NONE,
                                      .open_end = bins->open_end,
                                      .checks_edges = true};
    *count = bins->count;
    if (bins->edges.kind) {
        sw_shape shape;
        if (bins->count || bins->low.kind || bins->high.kind || bins->edge_type)
            return sw_fail(SW_ERROR_VALUE, "argument 'bins' has both edges and even bins");
        SW_TRY(sw_bind_whole(binder, "bins", &bins->edges, 0, &shape, &bound->edges));
        if (shape.ndim != 1 || shape.count < 2)
            return sw_fail(SW_ERROR_VALUE,
                           "argument 'bins': expected a row of at least 2 edges, got the shape %s",
                           sw_describe_shape(&shape).text);
        *count = shape.count - 1;
    }
    if (*count < 1 || *count > 1 << SW_BIN_BITS)
        return sw_fail(SW_ERROR_VALUE, "argument 'bins': expected 1 to 2^%d bins, got %" PRId64,
                       SW_BIN_BITS, *count);
    return bound->edges ? SW_OK : bind_even(binder, bins, sample, bound, options);
}

static sw_status expect_real(const char *argument, const sw_type *type) {
    if (type->category <= SW_REAL) return SW_OK;
    return sw_fail(SW_ERROR_TYPE, "argument '%s': expected integers or floats, got %s", argument,
                   SW_NAME_OF(type));
}

static sw_status type_real_input(sw_arena *arena, sw_node *node) {
    SW_TRY(sw_type_input(arena, node, NULL));
    return expect_real(node->argument, node->type);
}

sw_status sw_type_bins(sw_arena *arena, sw_bound_bins *bins, const sw_type *sample) {
    SW_TRY(expect_real("x", sample));
    bins->bound_type = sample;
    if (bins->edges) {
        SW_TRY(type_real_input(arena, bins->edges));
        bins->edge_type = bins->edges->type;
        return SW_OK;
    }
    if (bins->low) {
        SW_TRY(type_real_input(arena, bins->low));
        SW_TRY(type_real_input(arena, bins->high));
        bins->bound_type = sw_promote(bins->low->type, bins->high->type);
    }
    if (!bins->edge_type) bins->edge_type = real_type(sample);
    SW_TRY(expect_real("edge_type", bins->edge_type));
    if (bins->edge_type->category == SW_REAL) return SW_OK;
    return sw_check_conversion(bins->bound_type, bins->edge_type, SW_KEEP_VALUE,
                               "the range of integer edges");
}

/* The function as_<name>(), which rounds a real_t to the type. */
static void emit_rounding(sw_emitter *e, const char *name, const sw_type *type) {
    const char *function = type->kind == SW_KIND_FLOAT16    ? "sw_round_float16"
                           : type->kind == SW_KIND_BFLOAT16 ? "sw_round_bfloat16"
                                                            : "";
    if (*function) sw_emit_file(e, "device/scalar/halves.h");
    SW_EMIT(e, "SW_FUNCTION %s_t as_%s(real_t x) { return (%s_t)%s(x); }\n", name, name, name,
            function);
}

void sw_emit_bins(sw_emitter *e, const sw_bound_bins *bins, const sw_type *sample,
                  sw_recipe *recipe) {
    const sw_type *edge = bins->edge_type, *bound = bins->bound_type;
    bool is_wide = sample->size == 8, are_floats = sample->category == SW_REAL;
    const sw_bins_constants constants = {.sample_bytes = sample->native->size,
                                         .samples_are_floats = are_floats,
                                         .samples_are_signed = !sample->is_unsigned,
                                         .edges_are_whole = edge->category != SW_REAL,
                                         .range_is_exact = bins->low && is_wide && !are_floats &&
                                                           bound->category == SW_INTEGER};
    SW_KEEP_CONSTANTS(e, recipe, SW_BINS_CONSTANTS, &constants);
    sw_emit_type(e, "sample_t", sample);
    sw_emit_type(e, "rank_t", is_wide ? SW_UINT64 : SW_UINT32);
    sw_emit_type(e, "guess_t", is_wide && are_floats ? SW_FLOAT64 : SW_FLOAT32);
    sw_emit_type(e, "edge_t", edge);
    if (sw_mixes_signs(sample, edge))
        SW_EMIT(e, "typedef __int128 compared_t;\n");
    else
        sw_emit_type(e, "compared_t", sw_promote(sample, edge));
    sw_emit_type(e, "bound_t", bound);
    sw_emit_type(e, "real_t", real_type(bound));
    emit_rounding(e, "real", real_type(bound));
    emit_rounding(e, "edge", edge);
    if (bins->edges) sw_emit_input(e, "edges", bins->edges, edge, false);
    if (bins->low) sw_emit_input(e, "low", bins->low, bound, false);
    if (bins->high) sw_emit_input(e, "high", bins->high, bound, false);
}
