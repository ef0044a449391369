/* Calls and arrays as swath.compute takes them: on the default stream, and flat in memory order. */
#include "core.h"

PyObject *begin_flat(PyObject *self, PyObject *stream) {
    (void)self;
    sw_release_finished();
    void *handle = stream == Py_None ? NULL : PyLong_AsVoidPtr(stream);
    Call *call = PyErr_Occurred() ? NULL : (Call *)PyType_GenericAlloc(call_type, 0);
    if (!call) return NULL;
    call->device = ANY_DEVICE;
    call->stream = one_spelling(handle);
    call->stream_was_given = stream != Py_None;
    call->stream_is_settled = true;
    return (PyObject *)call;
}

static bool is_dense(const View *view, bool in_c_order) {
    int64_t stride = item_size(view);
    for (int i = 0; i < view->iter.ndim && view->iter.count; i++) {
        int d = in_c_order ? view->iter.ndim - 1 - i : i;
        if (view->shape[d] != 1 && view->strides[d] != stride) return false;
        stride *= view->shape[d];
    }
    return true;
}

static bool admit_dense(Call *call, View *view, const char *argument, bool written) {
    if (sw_is_proxy(view->iter.data))
        return PyErr_Format(
            PyExc_RuntimeError,
            "argument '%s' is a build-time placeholder, which has no memory. Pass an array.",
            argument);
    if (!is_dense(view, true) && !is_dense(view, false))
        return PyErr_Format(PyExc_ValueError,
                            "Non-contiguous arrays are not supported. Copy argument '%s', or use "
                            "swath's own functions, which take any strides.",
                            argument);
    return (!written || note_written(view)) && admit(call, view, argument);
}

bool flat_memory(Call *call, PyObject *array, const char *argument, sw_scratch *memory) {
    View *view = (View *)view_of_argument(array, argument);
    if (!view) return false;
    if ((PyObject *)view == Py_None) {
        Py_DECREF(view);
        /* A bare buffer is allowed but not used, since it names neither its device nor its stream.
         */
        return PyObject_HasAttrString(array, "nbytes") ||
               PyErr_Format(PyExc_TypeError, "argument '%s': expected an array or None", argument);
    }
    bool is_usable = admit_dense(call, view, argument, true);
    if (is_usable && !(view->iter.flags & SW_READ_ONLY))
        *memory = (sw_scratch){view->iter.data, (size_t)(view->iter.count * item_size(view))};
    Py_DECREF(view);
    return is_usable;
}

static int64_t integer_or(PyObject *object, int64_t otherwise) {
    return !object || object == Py_None ? otherwise : PyLong_AsLongLong(object);
}

static PyObject *part_of(View *view, const char *argument, PyObject *const *args,
                         Py_ssize_t count) {
    int64_t size = view->iter.count, first = integer_or(count > 1 ? args[1] : NULL, 0);
    int64_t step = integer_or(count > 2 ? args[2] : NULL, 1);
    int64_t available = first < 0 || first >= size ? 0 : step > 0 ? size - first : first + 1;
    int64_t length = PyErr_Occurred() ? 0 : integer_or(args[0], available);
    if (PyErr_Occurred()) return NULL;
    if (length < 0 || length > available)
        return PyErr_Format(PyExc_ValueError,
                            "argument '%s' has %lld items, but the call asks for %lld", argument,
                            (long long)available, (long long)length);
    if (length == size && step > 0 && view->iter.ndim == 1) return Py_NewRef((PyObject *)view);
    int64_t stride = step * item_size(view);
    char *data = length ? (char *)view->iter.data + first * item_size(view) : NULL;
    View *part =
        make_view(view->owner, view->library, data, 1, &length, &stride, view->dtype, view->device);
    if (part) part->iter.flags = view->iter.flags, part->stream = view->stream;
    return (PyObject *)part;
}

FAST_FUNCTION(flat_items) {
    if ((count < 4 || count > 6) && !has_arguments(count, 6)) return NULL;
    const char *argument = PyUnicode_AsUTF8AndSize(args[1], NULL);
    PyObject *whole = argument ? view_of_argument(args[0], argument) : NULL;
    if (!whole || whole == Py_None) return whole;
    PyObject *part = admit_dense((Call *)self, (View *)whole, argument, args[2] == Py_True)
                         ? part_of((View *)whole, argument, args + 3, count - 3)
                         : NULL;
    Py_DECREF(whole);
    return part;
}
