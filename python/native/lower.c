#include "core.h"

/* Takes the reference. */
static bool hold(Lowering *lowering, PyObject *object) {
    if (object && !lowering->held) lowering->held = PyList_New(0);
    bool is_held = object && lowering->held && PyList_Append(lowering->held, object) == 0;
    Py_XDECREF(object);
    return is_held;
}

/* An input is copied to bring it from the host, or to part it from an output. */
static bool lower_view(Lowering *lowering, View *view, bool written, sw_iter *iter) {
    Call *call = lowering->call;
    if (call && !written && view->iter.kind == SW_ITER_ARRAY &&
        (lowering->copies_inputs || view->device != call->device)) {
        view = (View *)call_hook("_array", "temporary_copy", "(OiN)", view, call->device,
                                 PyLong_FromVoidPtr(call->stream));
        if (!hold(lowering, (PyObject *)view)) return false;
    }
    *iter = view->iter;
    return true;
}

bool lower_sequence(Lowering *lowering, PyObject *sequence, bool written, sw_iter *iter) {
    if (Py_TYPE(sequence) == view_type) return lower_view(lowering, (View *)sequence, written, iter);
    PyErr_SetString(PyExc_TypeError, "expected a view");
    return false;
}

static sw_iter *room_for(Lowering *lowering, PyObject *tuple, int *count) {
    if ((*count = (int)PyTuple_Size(tuple)) < 0) return NULL;
    sw_iter *iters = sw_arena_take(&lowering->arena, (size_t)*count * sizeof *iters);
    if (!iters) PyErr_NoMemory();
    return iters;
}

bool lower_sequences(Lowering *lowering, PyObject *tuple, bool written, const sw_iter **lowered,
                     int *count) {
    sw_iter *iters = room_for(lowering, tuple, count);
    for (int i = 0; iters && i < *count; i++)
        if (!lower_sequence(lowering, PyTuple_GetItem(tuple, i), written, &iters[i])) return false;
    return (*lowered = iters);
}

static bool lower_capture(Lowering *lowering, PyObject *capture, sw_iter *iter) {
    PyObject *object = PyArray_IsScalar(capture, Generic) ? (PyObject *)value_of(capture)
                                                          : view_of(capture);
    if (!hold(lowering, object)) return false;
    if (object == Py_None) return PyErr_Format(PyExc_TypeError, "cannot capture %R", capture);
    View *view = (View *)object;
    if (lowering->call && view->device >= 0 &&
        !admit(lowering->call, view, "an array that the operator reads"))
        return false;
    return lower_view(lowering, view, false, iter);
}

bool lower_op(Lowering *lowering, PyObject *object, sw_op *op) {
    PyObject *captures = NULL;
    if (Py_TYPE(object) != operator_type &&
        !PyArg_ParseTuple(object, "O!O!", operator_type, &object, &PyTuple_Type, &captures))
        return false;
    *op = ((Operator *)object)->op;
    if (!captures) return true;
    sw_iter *iters = room_for(lowering, captures, &op->capture_count);
    for (int i = 0; iters && i < op->capture_count; i++)
        if (!lower_capture(lowering, PyTuple_GetItem(captures, i), &iters[i])) return false;
    return (op->captures = iters);
}

void end_lowering(Lowering *lowering) {
    Py_CLEAR(lowering->held);
    sw_arena_free(&lowering->arena);
}
