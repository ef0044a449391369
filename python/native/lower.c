/* Lowers views, nodes and operators to the sw_iter and sw_op of swath.h. */
#include "core.h"

/* Keeps the object until end_lowering(), and takes its reference. */
static bool hold(Lowering *lowering, PyObject *object) {
    if (object && !lowering->held) lowering->held = PyList_New(0);
    bool is_held = object && lowering->held && PyList_Append(lowering->held, object) == 0;
    Py_XDECREF(object);
    return is_held;
}

/* An input array is replaced by a copy if it is on the host and the call is not, or if it may
 * overlap an output. */
static bool lower_view(Lowering *lowering, View *view, bool written, sw_iter *iter) {
    Call *call = lowering->call;
    if (!check_view(view)) return false;
    if (call && !written && view->iter.kind == SW_ITER_ARRAY &&
        (lowering->copies_inputs || (view->device == SW_CPU) != (call->device == SW_CPU))) {
        view = (View *)call_hook(hooks.temporary_copy, "(OiN)", view, call->device,
                                 PyLong_FromVoidPtr(call->stream));
        if (!hold(lowering, (PyObject *)view)) return false;
    }
    *iter = view->iter;
    return true;
}

void *take_memory(Lowering *lowering, size_t size) {
    size = (size / sizeof(int64_t) + 1) * sizeof(int64_t);
    char *taken = lowering->spare;
    if (size <= lowering->spare_bytes) {
        lowering->spare += size, lowering->spare_bytes -= size;
    } else {
        PyObject *block = PyByteArray_FromStringAndSize(NULL, (Py_ssize_t)size);
        if (!hold(lowering, block)) return NULL;
        taken = PyByteArray_AsString(block);
    }
    return memset(taken, 0, size);
}

/* The fields of swath._lowering.lazy.Node. */
enum { KIND, DTYPE, SHAPE, PARTS, OP, NAMES, COUNTER, FLAGS, NODE_FIELDS };

static bool lower_numbers(Lowering *lowering, PyObject *tuple, const int64_t **numbers,
                          int *count) {
    int64_t *taken = take_memory(lowering, SW_MAX_DIMS * sizeof *taken);
    return (*numbers = taken) && (*count = numbers_from(tuple, taken)) >= 0;
}

static bool lower_counter(Lowering *lowering, PyObject *node, sw_iter *iter) {
    PyObject *strides;
    int count;
    return PyArg_ParseTuple(PyTuple_GetItem(node, COUNTER), "lOll", &iter->start, &strides,
                            &iter->limit, &iter->seed) &&
           lower_numbers(lowering, strides, &iter->strides, &count) &&
           lower_numbers(lowering, PyTuple_GetItem(node, SHAPE), &iter->shape, &iter->ndim);
}

/* A generator's node has its state as its one part, and two operators: its advance, and then its
 * read or its write. */
static bool lower_generator(Lowering *lowering, PyObject *node, sw_iter *iter) {
    PyObject *state = PyTuple_GetItem(PyTuple_GetItem(node, PARTS), 0);
    PyObject *pair = PyTuple_GetItem(node, OP);
    sw_generator *generator = take_memory(lowering, sizeof *generator);
    sw_op *ops = take_memory(lowering, 2 * sizeof *ops);
    if (!generator || !ops) return false;
    *generator = (sw_generator){.advance = &ops[0], .read = &ops[1], .write = &ops[1]};
    iter->generator = generator;
    return lower_sequence(lowering, state, false, &generator->state) &&
           lower_op(lowering, PyTuple_GetItem(pair, 0), &ops[0]) &&
           lower_op(lowering, PyTuple_GetItem(pair, 1), &ops[1]) &&
           lower_counter(lowering, node, iter);
}

const char *const *lower_texts(Lowering *lowering, PyObject *tuple, int count) {
    const char **texts = take_memory(lowering, (size_t)count * sizeof *texts);
    for (int i = 0; texts && i < count; i++)
        if (!PyArg_Parse(PyTuple_GetItem(tuple, i), "s", &texts[i])) return NULL;
    return texts;
}

static bool lower_names(Lowering *lowering, PyObject *tuple, sw_iter *iter) {
    return tuple == Py_None || (iter->names = lower_texts(lowering, tuple, iter->part_count));
}

static bool lower_take(Lowering *lowering, PyObject *node, bool written, sw_iter *iter) {
    PyObject *parts = PyTuple_GetItem(node, PARTS);
    sw_iter *both = take_memory(lowering, 2 * sizeof *both);
    if (both) *iter = sw_take(&both[1], &both[0]);
    return both && lower_sequence(lowering, PyTuple_GetItem(parts, 1), written, &both[1]) &&
           lower_sequence(lowering, PyTuple_GetItem(parts, 0), false, &both[0]);
}

static bool lower_node(Lowering *lowering, PyObject *node, bool written, sw_iter *iter) {
    PyObject *parts = PyTuple_GetItem(node, PARTS), *shape = PyTuple_GetItem(node, SHAPE);
    *iter = (sw_iter){.kind = (sw_iter_kind)PyLong_AsLong(PyTuple_GetItem(node, KIND))};
    sw_op *op;
    switch (iter->kind) {
    case SW_ITER_DISCARD: return true;
    case SW_ITER_VALUE:
        return lower_sequence(lowering, PyTuple_GetItem(parts, 0), false, iter) &&
               lower_numbers(lowering, shape, &iter->shape, &iter->ndim);
    case SW_ITER_COUNTING:
    case SW_ITER_SHUFFLED:
        return (iter->type = type_of(PyTuple_GetItem(node, DTYPE), NULL)) &&
               lower_counter(lowering, node, iter);
    case SW_ITER_GENERATE: return lower_generator(lowering, node, iter);
    case SW_ITER_TAKE: return lower_take(lowering, node, written, iter);
    case SW_ITER_ROWS:
    case SW_ITER_ZIP:
        return lower_sequences(lowering, parts, written, &iter->parts, &iter->part_count) &&
               lower_names(lowering, PyTuple_GetItem(node, NAMES), iter);
    default:
        iter->op = op = take_memory(lowering, sizeof *op);
        return op && lower_op(lowering, PyTuple_GetItem(node, OP), op) &&
               lower_sequences(lowering, parts, written, &iter->parts, &iter->part_count);
    }
}

/* A node that occurs twice gives one description, by which the library knows to compute it once. */
typedef struct lowered_node {
    PyObject *node;
    sw_iter iter;
    struct lowered_node *next;
} lowered_node;

static bool lower_input(Lowering *lowering, PyObject *node, sw_iter *iter) {
    lowered_node *known = lowering->nodes;
    while (known && known->node != node) known = known->next;
    if (!known) {
        known = take_memory(lowering, sizeof *known);
        if (!known || !lower_node(lowering, node, false, &known->iter)) return false;
        known->node = node, known->next = lowering->nodes;
        lowering->nodes = known;
    }
    *iter = known->iter;
    return true;
}

bool lower_sequence(Lowering *lowering, PyObject *sequence, bool written, sw_iter *iter) {
    if (Py_TYPE(sequence) == view_type)
        return lower_view(lowering, (View *)sequence, written, iter);
    if (!PyTuple_Check(sequence) || PyTuple_Size(sequence) != NODE_FIELDS)
        return PyErr_Format(PyExc_TypeError, "expected a view or a node");
    if (!(written ? lower_node(lowering, sequence, true, iter)
                  : lower_input(lowering, sequence, iter)))
        return false;
    iter->flags |= (unsigned)PyLong_AsLong(PyTuple_GetItem(sequence, FLAGS));
    return true;
}

static sw_iter *take_iters(Lowering *lowering, PyObject *tuple, int *count) {
    if ((*count = (int)PyTuple_Size(tuple)) < 0) return NULL;
    return take_memory(lowering, (size_t)*count * sizeof(sw_iter));
}

bool lower_sequences(Lowering *lowering, PyObject *tuple, bool written, const sw_iter **lowered,
                     int *count) {
    sw_iter *iters = take_iters(lowering, tuple, count);
    for (int i = 0; iters && i < *count; i++)
        if (!lower_sequence(lowering, PyTuple_GetItem(tuple, i), written, &iters[i])) return false;
    return (*lowered = iters);
}

/* Python makes a node of a captured lazy sequence. Where only types are wanted there is no call,
 * and the hook begins one. */
static bool lower_lazy_capture(Lowering *lowering, PyObject *capture, sw_iter *iter) {
    PyObject *call = lowering->call ? (PyObject *)lowering->call : Py_None;
    PyObject *node = call_hook(hooks.lazy_capture, "(OO)", call, capture);
    return hold(lowering, node) && lower_sequence(lowering, node, false, iter);
}

static bool lower_capture(Lowering *lowering, PyObject *capture, bool updated, sw_iter *iter) {
    PyObject *object =
        PyArray_IsScalar(capture, Generic) ? (PyObject *)value_of(capture) : view_of(capture);
    if (!hold(lowering, object)) return false;
    if (object == Py_None) return lower_lazy_capture(lowering, capture, iter);
    View *view = (View *)object;
    const char *what =
        updated ? "an array that the operator updates" : "an array that the operator reads";
    if (lowering->call && (updated || view->device >= 0) && !admit(lowering->call, view, what))
        return false;
    if ((updated && lowering->call && !note_written(view)) ||
        !lower_view(lowering, view, updated, iter))
        return false;
    if (updated) iter->flags |= SW_UPDATED;
    return true;
}

bool lower_op(Lowering *lowering, PyObject *object, sw_op *op) {
    PyObject *captures = NULL;
    if (Py_TYPE(object) != operator_type &&
        !PyArg_ParseTuple(object, "O!O!", operator_type, &object, &PyTuple_Type, &captures))
        return false;
    *op = ((Operator *)object)->op;
    if (!captures) return true;
    sw_iter *iters = take_iters(lowering, captures, &op->capture_count);
    for (int i = 0; iters && i < op->capture_count; i++) {
        PyObject *position = PyLong_FromLong(i);
        int updated = position ? PySequence_Contains(((Operator *)object)->updated, position) : -1;
        Py_XDECREF(position);
        if (updated < 0 ||
            !lower_capture(lowering, PyTuple_GetItem(captures, i), updated, &iters[i]))
            return false;
    }
    return (op->captures = iters);
}

void end_lowering(Lowering *lowering) { Py_CLEAR(lowering->held); }
