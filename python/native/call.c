/* The Call object: it finds a call's device and stream from its arrays, allocates its results in
 * the first array's library, and hands them to the caller. */
#include "core.h"

#include <structmember.h>

PyTypeObject *call_type;

sw_queue queue_of(Call *call) {
    if (call->device == SOME_GPU || (call->device == ANY_DEVICE && call->stream_was_given))
        call->device = 0;
    if (call->device == ANY_DEVICE) call->device = sw_default_queue().device;
    call->stream_is_settled = true;
    return (sw_queue){.device = call->device, .stream = call->stream};
}

/* Whether every GPU can use the view: it is empty, managed or pinned, and its library does not tie
 * it to the streams of one GPU. */
static bool suits_any_gpu(const View *view) {
    return view->device != SW_CPU && !library_has(view, LIBRARY_STREAM) &&
           (view->iter.count == 0 || sw_locate(view->iter.data).is_shared);
}

static bool check_device(Call *call, const View *view, const char *argument) {
    bool on_cpu = view->device == SW_CPU;
    if (call->device == ANY_DEVICE || (call->device == SOME_GPU && !on_cpu))
        call->device = view->device;
    if (call->device == view->device && !(on_cpu && call->stream_was_given)) return true;
    if (call->device >= 0 && suits_any_gpu(view)) return true;
    Py_XDECREF(call_hook(hooks.refuse_mix, "(sii)", argument, view->device,
                         call->device == view->device ? SOME_GPU : call->device));
    return false;
}

bool admit(Call *call, View *view, const char *argument) {
    if (view->device == ANY_DEVICE) return true;
    if (!check_device(call, view, argument)) return false;
    bool is_first = !call->first;
    if (is_first) call->first = (View *)Py_NewRef((PyObject *)view);
    if (view->device == SW_CPU) return true;

    void *stream = call->first_stream;
    bool follows_library = library_has(view, LIBRARY_OWNS_ORDER);
    if ((is_first || !library_has(view, LIBRARY_STREAM) || view->library != call->first->library) &&
        !stream_of(view, &stream))
        return false;
    stream = one_spelling(stream);
    if (is_first) {
        call->first_stream = stream;
        if (!call->stream_is_settled) call->stream = stream;
        call->is_captured = sw_is_capturing(queue_of(call));
    }
    /* A stream-ordered allocator reuses the memory only after this call's work on its own stream.
     */
    if (follows_library && stream == call->stream &&
        (!call->is_captured || library_has(view, LIBRARY_OWNS_GRAPHS)))
        return true;
    if (!call->foreign && !(call->foreign = PyList_New(0))) return false;
    PyObject *kept = kept_view(view);
    bool is_listed = kept && PyList_Append(call->foreign, kept) == 0;
    Py_XDECREF(kept);
    return is_listed;
}

static FAST_FUNCTION(begin) {
    if (!has_arguments(count, 2)) return NULL;
    sw_release_finished();
    int device = ANY_DEVICE;
    void *stream = NULL;
    if (args[0] != Py_None || args[1] != Py_None) {
        PyObject *parsed = call_hook(hooks.parse_options, "(OO)", args[0], args[1]);
        bool is_parsed = parsed && PyArg_ParseTuple(parsed, "Ki", &stream, &device);
        Py_XDECREF(parsed);
        if (!is_parsed) return NULL;
    }
    Call *call = (Call *)PyType_GenericAlloc(call_type, 0);
    if (!call) return NULL;
    call->device = device;
    call->stream = one_spelling(stream);
    call->stream_was_given = call->stream_is_settled = args[0] != Py_None;
    return (PyObject *)call;
}

static PyObject *admitted(Call *call, PyObject *view, const char *argument) {
    if (view && !admit(call, (View *)view, argument)) Py_CLEAR(view);
    return view;
}

static FAST_FUNCTION(input) {
    const char *argument = has_arguments(count, 2) ? PyUnicode_AsUTF8AndSize(args[1], NULL) : NULL;
    if (!argument) return NULL;
    PyObject *view = view_of_argument(args[0], argument);
    if (view != Py_None) return admitted((Call *)self, view, argument);
    Py_DECREF(view);
    return call_hook(hooks.other_input, "(OOO)", self, args[0], args[1]);
}

/* Whether every object's class is that of a library's arrays; or -1. */
static int are_arrays(PyObject *tuple) {
    for (Py_ssize_t i = 0, size = PyTuple_Size(tuple); i < size; i++) {
        PyObject *library = library_of(PyTuple_GetItem(tuple, i));
        if (!library) return -1;
        Py_DECREF(library);
        if (library == Py_None) return false;
    }
    return PyErr_Occurred() ? -1 : true;
}

static FAST_FUNCTION(arrays) {
    int are_all = has_arguments(count, 2) ? are_arrays(args[0]) : -1;
    if (are_all <= 0) return are_all ? NULL : Py_NewRef(Py_None);
    Py_ssize_t size = PyTuple_Size(args[0]);
    PyObject *views = PyTuple_New(size), *dtypes = views ? PyTuple_New(size) : NULL;
    for (Py_ssize_t i = 0; dtypes && i < size; i++) {
        View *view = (View *)input(self, (PyObject *[]){PyTuple_GetItem(args[0], i), args[1]}, 2);
        if (view) {
            PyTuple_SetItem(views, i, (PyObject *)view);
            PyTuple_SetItem(dtypes, i, Py_NewRef(view->dtype));
        } else {
            Py_CLEAR(dtypes);
        }
    }
    PyObject *pair = dtypes ? PyTuple_Pack(2, views, dtypes) : NULL;
    Py_XDECREF(views);
    Py_XDECREF(dtypes);
    return pair;
}

static PyObject *output_for(Call *call, PyObject *out, PyObject *given) {
    PyObject *view = view_of_argument(out, "out");
    call->fills_given_output = true;
    if (view && view != Py_None && !note_written((View *)view)) Py_CLEAR(view);
    if (view != Py_None) return admitted(call, view, "out");
    Py_DECREF(view);
    return call_hook(hooks.other_output, "(OOO)", call, out, given);
}

static FAST_FUNCTION(output) {
    return has_arguments(count, 2) ? output_for((Call *)self, args[0], args[1]) : NULL;
}

/* A NumPy array, or None if NumPy lacks the dtype. `strides` count items, and may be None. */
static PyObject *empty_in_numpy(PyObject *shape, PyObject *dtype, PyObject *strides) {
    const sw_type *type = type_of(dtype, NULL);
    int64_t lengths[SW_MAX_DIMS];
    int ndim = type ? numbers_from(shape, lengths) : -1;
    if (ndim < 0) return NULL;
    if (sw_type_info_of(type).has_halves)
        return call_hook(hooks.empty_numpy, "(OOO)", shape, dtype, strides);
    PyArray_Descr *copy = (PyArray_Descr *)copy_dtype(dtype);
    if (!copy) return NULL;
    if (strides == Py_None || !sw_size_of(type)) return PyArray_Empty(ndim, lengths, copy, 0);
    int64_t steps[SW_MAX_DIMS];
    numbers_from(strides, steps);
    for (int d = 0; d < ndim; d++) steps[d] = (int64_t)((uint64_t)steps[d] * sw_size_of(type));
    return PyArray_NewFromDescr(&PyArray_Type, copy, ndim, lengths, steps, NULL, 0, NULL);
}

/* An array of the first array's library, or None if that cannot hold the result. */
static PyObject *empty_in_library(Call *call, PyObject *shape, PyObject *dtype, PyObject *strides) {
    PyObject *library = call->first ? call->first->library : NULL;
    bool is_numpy = !library || PyTuple_GetItem(library, LIBRARY_DESCRIBE) == Py_None;
    if (queue_of(call).device == SW_CPU && (is_numpy || PyTuple_Size(shape) == 0)) {
        PyObject *array = empty_in_numpy(shape, dtype, strides);
        if (array != Py_None) return array;
        Py_DECREF(array);
    }
    PyObject *empty = library ? PyTuple_GetItem(library, LIBRARY_EMPTY) : Py_None;
    if (empty == Py_None) return Py_NewRef(Py_None);
    return call_with(empty, (PyObject *[]){(PyObject *)call->first, shape, dtype, strides}, 4);
}

/* A view of a new result. A new tensor is plain, so the checks of users' tensors are skipped. */
static PyObject *view_of_new(const Call *call, PyObject *array) {
    const View *first = call->first;
    if (first && Py_TYPE(array) == Py_TYPE(first->owner) &&
        PyTuple_GetItem(first->library, LIBRARY_EXCHANGE) != Py_None)
        return view_by_exchange(array, first->library);
    return view_of(array);
}

static FAST_FUNCTION(empty) {
    if (count != 3 && !has_arguments(count, 2)) return NULL;
    if (count == 3 && args[2] != Py_None && Py_TYPE(args[2]) != view_type)
        return call_hook(hooks.empty_for_node, "(OOOO)", self, args[0], args[1], args[2]);
    Call *call = (Call *)self;
    PyObject *strides = call->result_strides ? call->result_strides : Py_None;
    PyObject *array = empty_in_library(call, args[0], args[1], strides);
    if (array == Py_None) {
        Py_DECREF(array);
        array = call_hook(hooks.new_array, "(OOiNO)", args[0], args[1], call->device,
                          PyLong_FromVoidPtr(call->stream), strides);
    }
    PyObject *view = array ? admitted(call, view_of_new(call, array), "out") : NULL;
    PyObject *pair = view ? PyTuple_Pack(2, array, view) : NULL;
    if (view) ((View *)view)->iter.flags |= SW_OWNS_PADDING;
    Py_XDECREF(array);
    Py_XDECREF(view);
    return pair;
}

static bool descend(const int64_t *strides, int ndim) {
    for (int d = 1; d < ndim; d++)
        if (strides[d] < 0 || strides[d] > strides[d - 1]) return false;
    return true;
}

/* The usual case, which needs no question to the library. */
static bool are_views_in_c_order(PyObject *inputs) {
    for (Py_ssize_t i = 0, size = PyTuple_Size(inputs); i < size; i++) {
        const View *view = (View *)PyTuple_GetItem(inputs, i);
        if (Py_TYPE((PyObject *)view) != view_type || !descend(view->strides, view->iter.ndim))
            return false;
    }
    return true;
}

static bool find_result_strides(Call *call, PyObject *inputs, int ndim) {
    int64_t spare[256], strides[SW_MAX_DIMS];
    Lowering lowering = {.spare = (char *)spare, .spare_bytes = sizeof spare};
    const sw_iter *xs;
    int count;
    bool is_lowered = lower_sequences(&lowering, inputs, false, &xs, &count);
    sw_status status = is_lowered ? sw_result_strides(xs, count, 1, strides) : SW_OK;
    end_lowering(&lowering);
    if (!is_lowered) return false;
    if (status != SW_OK) return raise_status(status);
    return descend(strides, ndim) || (call->result_strides = tuple_of(strides, ndim));
}

static PyObject *order_like(PyObject *self, PyObject *inputs) {
    Call *call = (Call *)self;
    Py_CLEAR(call->result_strides);
    PyObject *shape = common_shape(NULL, inputs);
    int ndim = shape ? (int)PyTuple_Size(shape) : 0;
    if (ndim > 1 && !are_views_in_c_order(inputs) && !find_result_strides(call, inputs, ndim))
        Py_CLEAR(shape);
    return shape;
}

/* New results as callers get them: a 0-d NumPy array as a scalar, and others after their library's
 * `finish`. */
static PyObject *deliver(PyObject *self, PyObject *result) {
    const View *first = ((Call *)self)->first;
    if (PyArray_Check(result)) return PyArray_Return((PyArrayObject *)Py_NewRef(result));
    if (!PyTuple_Check(result)) {
        PyObject *hook = first ? PyTuple_GetItem(first->library, LIBRARY_FINISH) : Py_None;
        return hook == Py_None ? Py_NewRef(result)
                               : PyObject_CallFunctionObjArgs(hook, result, NULL);
    }
    PyObject *tuple = PyTuple_New(PyTuple_Size(result));
    for (Py_ssize_t i = 0; tuple && i < PyTuple_Size(result); i++) {
        PyObject *item = deliver(self, PyTuple_GetItem(result, i));
        if (!item || PyTuple_SetItem(tuple, i, item) < 0) Py_CLEAR(tuple);
    }
    if (!tuple || PyTuple_CheckExact(result)) return tuple;
    return PyObject_CallMethod((PyObject *)Py_TYPE(result), "_make", "(N)", tuple);
}

/* Delivers new results, after waiting for any fault that the call's kernels may report. */
static PyObject *result(PyObject *self, PyObject *arrays) {
    if (!sw_has_checked_call()) return deliver(self, arrays);
    sw_queue queue = queue_of((Call *)self);
    PyThreadState *state = PyEval_SaveThread();
    sw_status status = sw_check_indices(queue);
    PyEval_RestoreThread(state);
    return status == SW_OK ? deliver(self, arrays) : raise_status(status);
}

static FAST_FUNCTION(destination) {
    if ((count < 3 || count > 5) && !has_arguments(count, 5)) return NULL;
    Call *call = (Call *)self;
    Py_CLEAR(call->returned);
    if (!(call->made_its_result = args[0] == Py_None)) {
        call->returned = Py_NewRef(args[0]);
        return output_for(call, args[0], args[count == 5 ? 4 : 2]);
    }
    PyObject *pair = empty(self, args + 1, count > 3 ? 3 : 2);
    if (!pair) return NULL;
    call->returned = Py_NewRef(PyTuple_GetItem(pair, 0));
    PyObject *target = Py_NewRef(PyTuple_GetItem(pair, 1));
    Py_DECREF(pair);
    return target;
}

static PyObject *finish(PyObject *self, PyObject *unused) {
    (void)unused;
    const Call *call = (Call *)self;
    if (!call->returned) return PyErr_Format(PyExc_RuntimeError, "the call has no destination");
    return call->made_its_result ? result(self, call->returned) : Py_NewRef(call->returned);
}

static void destroy(PyObject *self) {
    Py_XDECREF((PyObject *)((Call *)self)->first);
    Py_XDECREF(((Call *)self)->foreign);
    Py_XDECREF(((Call *)self)->returned);
    Py_XDECREF(((Call *)self)->result_strides);
    free_instance(self);
}

static PyMethodDef methods[] = {
    FAST_ENTRY("input", input),
    FAST_ENTRY("arrays", arrays),
    FAST_ENTRY("output", output),
    {"fit", fit_results, METH_VARARGS, NULL},
    {"order_like", order_like, METH_O, NULL},
    FAST_ENTRY("empty", empty),
    FAST_ENTRY("destination", destination),
    {"finish", finish, METH_NOARGS, NULL},
    FAST_ENTRY("items", flat_items),
    FAST_ENTRY("run", run_algorithm),
    FAST_ENTRY("compile_for_copies", compile_for_copies),
    FAST_ENTRY("run_in", run_in_storage),
    {"result", result, METH_O, NULL},
    {"deliver", deliver, METH_O, NULL},
    {0},
};

static PyMemberDef members[] = {{"device", T_INT, offsetof(Call, device), READONLY, NULL},
                                {"stream", T_ULONGLONG, offsetof(Call, stream), READONLY, NULL},
                                {0}};

static PyType_Slot slots[] = {
    {Py_tp_dealloc, destroy}, {Py_tp_methods, methods}, {Py_tp_members, members}, {0}};

PyType_Spec call_spec = {"swath._core.Call", sizeof(Call), 0,
                         Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};

PyMethodDef call_functions[] = {
    FAST_ENTRY("begin", begin), {"begin_flat", begin_flat, METH_O, NULL}, {0}};
