/* The View object: one description of an array's memory, whichever library the array is from. */
#include "core.h"

#include <structmember.h>

PyTypeObject *view_type;

View *make_view(PyObject *owner, PyObject *library, void *data, int ndim, const int64_t *shape,
                const int64_t *strides, PyObject *dtype, int device) {
    const sw_type *type = type_of(dtype, &dtype);
    if (type && ndim > SW_MAX_DIMS)
        PyErr_Format(PyExc_ValueError, "an array may have at most %d dimensions, got %d",
                     SW_MAX_DIMS, ndim);
    if (!type || ndim > SW_MAX_DIMS) return NULL;
    View *view = PyObject_Malloc(sizeof *view + 2 * (size_t)ndim * sizeof *shape);
    if (!view) return (View *)PyErr_NoMemory();
    PyObject_Init((PyObject *)view, view_type);
    view->strides = view->shape + ndim;
    uint64_t count = 1;
    for (int d = ndim - 1; d >= 0; d--) {
        view->shape[d] = shape[d];
        view->strides[d] = strides ? strides[d] : (int64_t)(count * sw_size_of(type));
        count *= (uint64_t)shape[d];
    }
    view->iter = sw_strided(data, type, ndim, view->shape, view->strides);
    view->iter.count = (int64_t)count;
    view->iter.flags = SW_ON_QUEUE;
    view->device = device;
    view->stream = NULL;
    view->owner = Py_NewRef(owner);
    view->library = Py_NewRef(library);
    view->dtype = Py_NewRef(dtype);
    return view;
}

static View *view_of_numpy(PyObject *object, PyObject *library) {
    PyArrayObject *array = (PyArrayObject *)object;
    View *view =
        make_view(object, library, PyArray_DATA(array), PyArray_NDIM(array), PyArray_DIMS(array),
                  PyArray_STRIDES(array), (PyObject *)PyArray_DESCR(array), SW_CPU);
    if (view && !PyArray_ISWRITEABLE(array)) view->iter.flags |= SW_READ_ONLY;
    return view;
}

PyObject *library_of(PyObject *object) {
    static PyObject *known; /* type -> Library or None */
    if (!known && !(known = PyDict_New())) return NULL;
    PyObject *type = (PyObject *)Py_TYPE(object), *library = PyDict_GetItemWithError(known, type);
    if (library) return Py_NewRef(library);
    if (PyErr_Occurred()) return NULL;
    /* Programs that make classes without end must not make this grow without end. */
    if (PyDict_Size(known) > 1024) PyDict_Clear(known);
    library = call_hook(hooks.library_for, "(O)", type);
    if (library && PyDict_SetItem(known, type, library) < 0) Py_CLEAR(library);
    return library;
}

/* An object may have the CUDA Array Interface where its class has none. */
static PyObject *view_by_attribute(PyObject *object) {
    static PyObject *name;
    if (!name && !(name = PyUnicode_InternFromString("__cuda_array_interface__"))) return NULL;
    if (PyType_Check(object) || !PyObject_HasAttr(object, name)) return Py_NewRef(Py_None);
    return call_hook(hooks.view_by_interface, "(O)", object);
}

PyObject *view_of(PyObject *object) {
    if (Py_TYPE(object) == view_type) return Py_NewRef(object);
    PyObject *library = library_of(object), *view;
    if (!library) return NULL;
    PyObject *describe = library == Py_None ? NULL : PyTuple_GetItem(library, LIBRARY_DESCRIBE);
    if (!describe)
        view = view_by_attribute(object);
    else if (describe == Py_None)
        view = (PyObject *)view_of_numpy(object, library);
    else
        view = call_with(describe, (PyObject *[]){object, library}, 2);
    Py_DECREF(library);
    return view;
}

PyObject *view_of_argument(PyObject *object, const char *argument) {
    PyObject *view = view_of(object);
    if (view || (PyErr_Occurred() != PyExc_TypeError && PyErr_Occurred() != PyExc_ValueError))
        return view;
    PyObject *error = take_exception();
    PyErr_Format((PyObject *)Py_TYPE(error), "argument '%s': %S", argument, error);
    Py_DECREF(error);
    return NULL;
}

PyObject *kept_view(View *view) {
    if (view->library == Py_None || !library_has(view, LIBRARY_KEEP))
        return Py_NewRef((PyObject *)view);
    return PyObject_CallFunctionObjArgs(PyTuple_GetItem(view->library, LIBRARY_KEEP), view, NULL);
}

bool check_view(const View *view) {
    if (view->library == Py_None || !library_has(view, LIBRARY_CHECK)) return true;
    PyObject *result = PyObject_CallNoArgs(PyTuple_GetItem(view->library, LIBRARY_CHECK));
    Py_XDECREF(result);
    return result;
}

static View *value_as(PyObject *object, PyObject *dtype) {
    PyObject *array = PyArray_FromAny(object, (PyArray_Descr *)Py_XNewRef(dtype), 0, 0, 0, NULL);
    if (!array) return NULL;
    PyArrayObject *numpy = (PyArrayObject *)array;
    View *view = NULL;
    if (PyArray_SIZE(numpy) == 1)
        view = make_view(array, Py_None, PyArray_DATA(numpy), 0, NULL, NULL,
                         (PyObject *)PyArray_DESCR(numpy), ANY_DEVICE);
    else
        PyErr_Format(PyExc_ValueError, "expected one value, got %zd", PyArray_SIZE(numpy));
    if (view) view->iter.kind = SW_ITER_VALUE;
    Py_DECREF(array);
    return view;
}

View *value_of(PyObject *object) { return value_as(object, NULL); }

static PyObject *view_function(PyObject *self, PyObject *object) {
    (void)self;
    return view_of(object);
}

static FAST_FUNCTION(kept_function) {
    const char *argument = has_arguments(count, 2) ? PyUnicode_AsUTF8AndSize(args[1], NULL) : NULL;
    PyObject *view = argument ? view_of_argument(args[0], argument) : NULL;
    if (!view || view == Py_None) return view;
    PyObject *kept = kept_view((View *)view);
    Py_DECREF(view);
    return kept;
}

static FAST_FUNCTION(value_function) {
    if (count == 2 && !PyArray_DescrCheck(args[1]))
        return PyErr_Format(PyExc_TypeError, "expected a dtype");
    if (count != 2 && !has_arguments(count, 1)) return NULL;
    return (PyObject *)value_as(args[0], count == 2 ? args[1] : NULL);
}

static FAST_FUNCTION(view_at) {
    if (!has_arguments(count, 9)) return NULL;
    int64_t shape[SW_MAX_DIMS], strides[SW_MAX_DIMS];
    int ndim = numbers_from(args[3], shape);
    if (ndim < 0) return NULL;
    if (args[4] != Py_None && numbers_from(args[4], strides) != ndim)
        return PyErr_Occurred() ? NULL
                                : PyErr_Format(PyExc_ValueError, "expected %d strides", ndim);
    void *data = PyLong_AsVoidPtr(args[2]), *stream = PyLong_AsVoidPtr(args[8]);
    int device = (int)PyLong_AsLong(args[6]), is_read_only = PyObject_IsTrue(args[7]);
    if (PyErr_Occurred()) return NULL;
    View *view = make_view(args[0], args[1], data, ndim, shape, args[4] == Py_None ? NULL : strides,
                           args[5], device);
    if (view) view->stream = stream;
    if (view && is_read_only) view->iter.flags |= SW_READ_ONLY;
    return (PyObject *)view;
}

static const View *as_view(PyObject *object) {
    return (View *)(Py_TYPE(object) == view_type
                        ? object
                        : PyErr_Format(PyExc_TypeError, "expected a view"));
}

static PyObject *copy_view(const View *view, PyObject *owner, PyObject *library, unsigned flag) {
    View *copy = make_view(owner, library, view->iter.data, view->iter.ndim, view->shape,
                           view->strides, view->dtype, view->device);
    if (!copy) return NULL;
    copy->iter.kind = view->iter.kind;
    copy->iter.flags = view->iter.flags | flag;
    copy->stream = view->stream;
    return (PyObject *)copy;
}

static FAST_FUNCTION(with_owner) {
    const View *view = has_arguments(count, 3) ? as_view(args[0]) : NULL;
    return view ? copy_view(view, args[1], args[2], 0) : NULL;
}

static PyObject *flagged(PyObject *self, PyObject *number) {
    const View *view = (View *)self;
    unsigned flags = (unsigned)PyLong_AsLong(number);
    return PyErr_Occurred() ? NULL : copy_view(view, view->owner, view->library, flags);
}

static PyObject *first_items(PyObject *self, PyObject *number) {
    const View *view = (View *)self;
    int64_t length = PyLong_AsLongLong(number);
    if (PyErr_Occurred()) return NULL;
    if (view->iter.ndim < 1 || length < 0 || length > view->shape[0])
        return PyErr_Format(PyExc_ValueError, "expected a length within the view's first axis");
    View *copy = (View *)copy_view(view, view->owner, view->library, 0);
    if (!copy) return NULL;
    copy->iter.count = length ? view->iter.count / view->shape[0] * length : 0;
    copy->shape[0] = length;
    return (PyObject *)copy;
}

static PyObject *address_of(PyObject *self, PyObject *array) {
    (void)self;
    if (!PyArray_Check(array)) return PyErr_Format(PyExc_TypeError, "expected a NumPy array");
    return PyLong_FromVoidPtr(PyArray_DATA((PyArrayObject *)array));
}

static bool shape_of(PyObject *sequence, sw_shape *shape) {
    if (Py_TYPE(sequence) == view_type) {
        const View *view = (View *)sequence;
        shape->ndim = view->iter.ndim;
        memcpy(shape->length, view->shape, (size_t)shape->ndim * sizeof *view->shape);
        return true;
    }
    PyObject *tuple = PyObject_GetAttrString(sequence, "shape");
    shape->ndim = tuple ? numbers_from(tuple, shape->length) : -1;
    Py_XDECREF(tuple);
    return shape->ndim >= 0;
}

PyObject *common_shape(PyObject *self, PyObject *sequences) {
    (void)self;
    sw_shape shape = {0}, other = {0};
    for (Py_ssize_t i = 0; i < PyTuple_Size(sequences); i++) {
        if (!shape_of(PyTuple_GetItem(sequences, i), &other)) return NULL;
        sw_status status = sw_broadcast(&shape, &other);
        if (status != SW_OK) return raise_status(status);
    }
    return PyErr_Occurred() ? NULL : tuple_of(shape.length, shape.ndim);
}

PyMethodDef view_functions[] = {
    {"view", view_function, METH_O, NULL},
    FAST_ENTRY("kept_view", kept_function),
    FAST_ENTRY("value", value_function),
    FAST_ENTRY("with_owner", with_owner),
    FAST_ENTRY("view_at", view_at),
    {"address_of", address_of, METH_O, NULL},
    {"common_shape", common_shape, METH_O, NULL},
    {0},
};

static void destroy(PyObject *self) {
    View *view = (View *)self;
    Py_DECREF(view->owner);
    Py_DECREF(view->library);
    Py_DECREF(view->dtype);
    free_instance(self);
}

enum { SHAPE, STRIDES, READ_ONLY, IS_STREAMING, STREAM };

static PyObject *get(PyObject *self, void *which) {
    const View *view = (View *)self;
    void *stream;
    switch ((intptr_t)which) {
    case SHAPE: return tuple_of(view->shape, view->iter.ndim);
    case STRIDES: return tuple_of(view->strides, view->iter.ndim);
    case READ_ONLY: return PyBool_FromLong(view->iter.flags & SW_READ_ONLY);
    case IS_STREAMING: return PyBool_FromLong(view->iter.flags & SW_STREAMING);
    default: return stream_of(view, &stream) ? PyLong_FromVoidPtr(stream) : NULL;
    }
}

static PyGetSetDef properties[] = {
    {"shape", get, NULL, NULL, (void *)SHAPE},
    {"strides", get, NULL, NULL, (void *)STRIDES},
    {"read_only", get, NULL, NULL, (void *)READ_ONLY},
    {"is_streaming", get, NULL, NULL, (void *)IS_STREAMING},
    {"stream", get, NULL, NULL, (void *)STREAM},
    {0},
};

static PyMemberDef members[] = {
    {"owner", T_OBJECT_EX, offsetof(View, owner), READONLY, NULL},
    {"library", T_OBJECT_EX, offsetof(View, library), READONLY, NULL},
    {"dtype", T_OBJECT_EX, offsetof(View, dtype), READONLY, NULL},
    {"device", T_INT, offsetof(View, device), READONLY, NULL},
    {"size", T_LONGLONG, offsetof(View, iter.count), READONLY, NULL},
    {"address", T_ULONGLONG, offsetof(View, iter.data), READONLY, NULL},
    {0},
};

static PyMethodDef methods[] = {
    {"flagged", flagged, METH_O, NULL}, {"first_items", first_items, METH_O, NULL}, {0}};

static PyType_Slot slots[] = {{Py_tp_dealloc, destroy},
                              {Py_tp_methods, methods},
                              {Py_tp_getset, properties},
                              {Py_tp_members, members},
                              {0}};

PyType_Spec view_spec = {"swath._core.View", sizeof(View), 0,
                         Py_TPFLAGS_DEFAULT | Py_TPFLAGS_DISALLOW_INSTANTIATION, slots};
