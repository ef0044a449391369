/* Assignment to indices that may repeat, where the last item for an index stays.
 *
 * The first step finds, for each item, the last one that has its index. In the second, every item
 * stores that one's value, so the order in which the stores land does not matter. A written take
 * locks each destination instead (device/ranked_stores.h). That serves any algorithm, but does not
 * let several threads share the copying of one large record. */
#include "composites/steps.h"
#include "families/scatter/host.h"

typedef struct {
    sw_iter x, indices, out;
    sw_casting casting;
} arguments;

static sw_status steps(sw_composite *composite, const void *given) {
    const arguments *a = given;
    sw_shape values, indices, out;
    SW_TRY(sw_argument_shape("x", &a->x, &values));
    SW_TRY(sw_argument_shape("indices", &a->indices, &indices));
    SW_TRY(sw_argument_shape("out", &a->out, &out));
    if (values.count != indices.count)
        return sw_fail(SW_ERROR_VALUE, "argument 'x' has the shape %s, but 'indices' has %s",
                       sw_describe_shape(&values).text, sw_describe_shape(&indices).text);
    sw_iter last = sw_temporary(composite, sw_signed_index_type(&composite->queue, indices.count),
                                indices.count);
    last.ndim = indices.ndim;
    last.shape = indices.length;
    SW_STEP(composite, sw_find_last_occurrences(composite->queue, &a->indices, out.count, &last));
    /* After one bad index, all are made bad, so that the assignment faults and stores nothing. */
    sw_op unless_bad =
        sw_c_op("int64_t place(Index index, Last last) { return last < 0 ? -1UL >> 1 : index; }");
    const sw_iter both[] = {a->indices, last}, places = sw_map(&unless_bad, both, 2);
    unsigned in_range = a->indices.flags & SW_IN_RANGE;
    sw_iter from = sw_take(&a->x, &last), to = sw_take(&a->out, in_range ? &a->indices : &places);
    from.flags = in_range, to.flags = in_range | SW_DISTINCT;
    SW_STEP(composite, sw_assign(composite->queue, from, to, a->casting));
    return SW_OK;
}

/* Whether a bad index is the only fault that there can be. It is found before any store, so then no
 * copy need be kept of the output, which may be far longer than the indices. */
static bool only_indices_can_fail(const arguments *a) {
    const sw_type *from = a->x.type, *to = a->out.type;
    if (sw_has_parts(&a->indices) || a->indices.generator || sw_has_parts(&a->x) ||
        a->out.kind != SW_ITER_ARRAY || !from || !to)
        return false;
    return from == to || (from->category <= SW_COMPLEX && to->category <= SW_COMPLEX);
}

sw_status sw_scatter(sw_queue queue, sw_iter x, sw_iter indices, sw_iter out, sw_casting casting) {
    const arguments given = {x, indices, out, casting};
    queue.keeps_outputs = !only_indices_can_fail(&given);
    return sw_run_composite("scatter", queue, steps, &given);
}
