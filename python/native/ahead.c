/* Ahead-of-time builds. For the length of one Python call, a build or a blob takes over the GPU
 * algorithms that the thread runs, so the layers between need no argument for it. */
#include "core.h"

#include <stdlib.h>

PyTypeObject *blob_type;

static _Thread_local struct scope {
    const sw_blob *blob;
    struct sw_builder *builder;
} current;

sw_queue with_ahead(sw_queue queue) {
    if (queue.device != SW_CPU) queue.blob = current.blob, queue.builder = current.builder;
    return queue;
}

static PyObject *call_under(struct scope scope, PyObject *function, PyObject *args) {
    struct scope outer = current;
    current = scope;
    PyObject *result = PyObject_CallObject(function, args);
    current = outer;
    return result;
}

/* ---- Building ---- */

/* A call that raises leaves its exception set, until the library goes on to other lengths. */
static sw_status make_calls(sw_queue queue, int64_t count, int64_t other_count, void *function) {
    PyErr_Clear();
    PyObject *lengths = Py_BuildValue("ll", count, other_count);
    PyObject *result =
        lengths ? call_under((struct scope){.builder = queue.builder}, function, lengths) : NULL;
    Py_XDECREF(lengths);
    Py_XDECREF(result);
    if (result) return SW_OK;
    bool is_refusal =
        PyErr_ExceptionMatches(PyExc_TypeError) || PyErr_ExceptionMatches(PyExc_ValueError);
    return is_refusal ? SW_ERROR_VALUE : SW_ERROR_COMPILE;
}

static PyObject *serialize(PyObject *self, PyObject *args) {
    (void)self;
    PyObject *numbers, *function;
    int architectures[SW_MAX_ARCHITECTURES];
    sw_build build = {.architectures = architectures, .calls = make_calls};
    if (!PyArg_ParseTuple(args, "O!sO", &PyTuple_Type, &numbers, &build.label, &function))
        return NULL;
    build.context = function;
    build.architecture_count = (int)PyTuple_Size(numbers);
    for (int i = 0; i < build.architecture_count && i < SW_MAX_ARCHITECTURES; i++)
        if (!PyArg_Parse(PyTuple_GetItem(numbers, i), "i", &architectures[i])) return NULL;
    void *data;
    size_t size;
    sw_status status = sw_serialize(&build, &data, &size);
    if (status != SW_OK) return PyErr_Occurred() ? NULL : raise_status(status);
    PyErr_Clear();
    PyObject *bytes = PyBytes_FromStringAndSize(data, (Py_ssize_t)size);
    free(data);
    return bytes;
}

static PyObject *is_building(PyObject *self, PyObject *unused) {
    (void)self, (void)unused;
    return PyBool_FromLong(current.builder != NULL);
}

static PyObject *proxy_address(PyObject *self, PyObject *unused) {
    (void)self, (void)unused;
    return PyLong_FromVoidPtr(sw_proxy(NULL, 0).data);
}

static PyObject *gpu_architecture(PyObject *self, PyObject *ordinal) {
    (void)self;
    int device;
    if (!PyArg_Parse(ordinal, "i", &device)) return NULL;
    int architecture = sw_gpu_architecture(device);
    return architecture ? PyLong_FromLong(architecture) : raise_status(SW_ERROR_DEVICE);
}

PyMethodDef ahead_functions[] = {
    {"serialize", serialize, METH_VARARGS, NULL},
    {"is_building", is_building, METH_NOARGS, NULL},
    {"proxy_address", proxy_address, METH_NOARGS, NULL},
    {"gpu_architecture", gpu_architecture, METH_O, NULL},
    {0},
};

/* ---- Blobs ---- */

typedef struct {
    PyObject_HEAD sw_blob blob;
    PyObject *bytes;
} Blob;

static PyObject *create(PyTypeObject *type, PyObject *args, PyObject *keywords) {
    (void)keywords;
    PyObject *bytes;
    sw_blob blob;
    if (!PyArg_ParseTuple(args, "S", &bytes)) return NULL;
    sw_status status = sw_deserialize(PyBytes_AsString(bytes), (size_t)PyBytes_Size(bytes), &blob);
    if (status != SW_OK) return raise_status(status);
    Blob *object = PyObject_New(Blob, type);
    if (object) object->blob = blob, object->bytes = Py_NewRef(bytes);
    return (PyObject *)object;
}

static void destroy(PyObject *self) {
    Py_DECREF(((Blob *)self)->bytes);
    free_instance(self);
}

static PyObject *run(PyObject *self, PyObject *args) {
    PyObject *function = PyTuple_GetItem(args, 0);
    PyObject *rest = function ? PyTuple_GetSlice(args, 1, PyTuple_Size(args)) : NULL;
    PyObject *result =
        rest ? call_under((struct scope){.blob = &((Blob *)self)->blob}, function, rest) : NULL;
    Py_XDECREF(rest);
    return result;
}

static PyObject *label(PyObject *self, void *unused) {
    (void)unused;
    const char *text = ((Blob *)self)->blob.label;
    return PyUnicode_DecodeUTF8(text, (Py_ssize_t)strlen(text), "replace");
}

static PyObject *data(PyObject *self, void *unused) {
    (void)unused;
    return Py_NewRef(((Blob *)self)->bytes);
}

static PyObject *architectures(PyObject *self, void *unused) {
    (void)unused;
    const sw_blob *blob = &((Blob *)self)->blob;
    int64_t numbers[SW_MAX_ARCHITECTURES];
    for (int i = 0; i < blob->architecture_count; i++) numbers[i] = blob->architectures[i];
    return tuple_of(numbers, blob->architecture_count);
}

static PyMethodDef methods[] = {{"run", run, METH_VARARGS, NULL}, {0}};
static PyGetSetDef properties[] = {{"label", label, NULL, NULL, NULL},
                                   {"data", data, NULL, NULL, NULL},
                                   {"architectures", architectures, NULL, NULL, NULL},
                                   {0}};
static PyType_Slot slots[] = {{Py_tp_new, create},
                              {Py_tp_dealloc, destroy},
                              {Py_tp_methods, methods},
                              {Py_tp_getset, properties},
                              {0}};

PyType_Spec blob_spec = {"swath._core.Blob", sizeof(Blob), 0, Py_TPFLAGS_DEFAULT, slots};
