/* Device memory that swath owns, transfers, and waits. */
#include "core.h"

#include <stdlib.h>
#include <unistd.h>

/* GPU memory that a capsule owns, and the stream on which it is freed. */
typedef struct {
    sw_queue queue;
    void *data;
} allocation;

static void free_allocation(allocation *owned) {
    sw_free_lasting(owned->queue, owned->data);
    PyMem_Free(owned);
}

static void drop_capsule(PyObject *capsule) {
    free_allocation(PyCapsule_GetPointer(capsule, "swath.memory"));
}

/* A capsule that owns GPU memory. */
static PyObject *allocate_on_gpu(sw_queue queue, size_t bytes, void *freeing_stream, void **data) {
    allocation *owned = PyMem_Malloc(sizeof *owned);
    if (!owned) return PyErr_NoMemory();
    /* A graph keeps what is allocated during its capture, perhaps after its stream is gone. */
    if (freeing_stream && sw_is_capturing(queue)) freeing_stream = NULL;
    *owned = (allocation){.queue = sw_cuda(queue.device, freeing_stream)};
    PyThreadState *state = PyEval_SaveThread();
    sw_status status = sw_alloc_lasting(queue, bytes, data);
    PyEval_RestoreThread(state);
    if (status == SW_OK) owned->data = *data;
    PyObject *capsule =
        status == SW_OK ? PyCapsule_New(owned, "swath.memory", drop_capsule) : raise_status(status);
    if (!capsule) free_allocation(owned);
    return capsule;
}

/* NumPy asks for huge pages, which are several times quicker to fill for the first time. */
static PyObject *allocate_on_cpu(size_t bytes, void **data) {
    PyObject *array = PyArray_EMPTY(1, &(npy_intp){(npy_intp)bytes}, NPY_UINT8, 0);
    if (array) *data = PyArray_DATA((PyArrayObject *)array);
    return array;
}

static PyObject *allocate(PyObject *self, PyObject *args) {
    (void)self;
    enum { ANY_ALIGNMENT = 16 }; /* That every allocation has. */
    PyObject *library, *tuple, *dtype;
    sw_queue queue = {0};
    void *freeing_stream, *data = NULL;
    size_t bytes, alignment;
    int64_t shape[SW_MAX_DIMS];
    if (!PyArg_ParseTuple(args, "OOOniKKn", &library, &tuple, &dtype, &bytes, &queue.device,
                          &queue.stream, &freeing_stream, &alignment))
        return NULL;
    int ndim = numbers_from(tuple, shape);
    if (ndim < 0) return NULL;
    size_t slack = bytes && alignment > ANY_ALIGNMENT ? alignment : 0;
    PyObject *memory = queue.device == SW_CPU
                           ? allocate_on_cpu(bytes + slack, &data)
                           : allocate_on_gpu(queue, bytes + slack, freeing_stream, &data);
    if (!memory) return NULL;
    if (slack) data = (char *)data + -(uintptr_t)data % alignment;
    View *view = make_view(memory, library, data, ndim, shape, NULL, dtype, queue.device);
    if (view) view->stream = freeing_stream;
    Py_DECREF(memory);
    return (PyObject *)view;
}

static PyObject *transfer(PyObject *self, PyObject *args) {
    (void)self;
    sw_queue queue = {0};
    void *to, *from;
    Py_ssize_t bytes;
    int to_host;
    if (!PyArg_ParseTuple(args, "iKKKnp", &queue.device, &queue.stream, &to, &from, &bytes,
                          &to_host))
        return NULL;
    /* Each launch of the graph would use the host's memory again, long after it has been freed. */
    if (sw_is_capturing(queue))
        return PyErr_Format(PyExc_ValueError,
                            "a CUDA graph cannot copy an array %s the host. Before the capture, "
                            "put lists and NumPy arrays on the GPU with sw.asarray.",
                            to_host ? "to" : "from");
    PyThreadState *state = PyEval_SaveThread();
    sw_status status = (to_host ? sw_download : sw_upload)(queue, to, from, (size_t)bytes);
    PyEval_RestoreThread(state);
    if (status != SW_OK) return raise_status(status);
    sw_release_finished();
    Py_RETURN_NONE;
}

static PyObject *synchronize(PyObject *self, PyObject *args) {
    (void)self;
    sw_queue queue = {0};
    int everything = 1;
    if (!PyArg_ParseTuple(args, "|iKp", &queue.device, &queue.stream, &everything)) return NULL;
    PyThreadState *state = PyEval_SaveThread();
    sw_status status = everything ? sw_synchronize_all() : sw_synchronize(queue);
    PyEval_RestoreThread(state);
    if (status != SW_OK) return raise_status(status);
    sw_release_finished();
    Py_RETURN_NONE;
}

static bool exits_with_failure;

/* Python gives its exit handlers no say in the exit status. This runs after Python has closed its
 * files, and after the C library's own exit handlers. */
__attribute__((destructor)) static void set_exit_status(void) {
    if (!exits_with_failure) return;
    fflush(NULL);
    _exit(EXIT_FAILURE);
}

static PyObject *report_last_fault(PyObject *self, PyObject *unused) {
    (void)self, (void)unused;
    if (!sw_may_have_faults()) Py_RETURN_NONE;
    PyThreadState *state = PyEval_SaveThread();
    sw_status status = sw_synchronize_all();
    PyEval_RestoreThread(state);
    if (status == SW_OK || status == SW_ERROR_DEVICE) Py_RETURN_NONE;
    exits_with_failure = true;
    PySys_FormatStderr("swath: an error that no call raised: %s\n", sw_last_error());
    Py_RETURN_NONE;
}

static PyObject *locate(PyObject *self, PyObject *address) {
    (void)self;
    void *data = PyLong_AsVoidPtr(address);
    if (PyErr_Occurred()) return NULL;
    if (sw_gpu_count() == 0) return raise_status(SW_ERROR_DEVICE);
    return PyLong_FromLong(data ? sw_locate(data).device : 0);
}

PyMethodDef memory_functions[] = {
    {"allocate", allocate, METH_VARARGS, NULL},
    {"transfer", transfer, METH_VARARGS, NULL},
    {"synchronize", synchronize, METH_VARARGS, NULL},
    {"report_last_fault", report_last_fault, METH_NOARGS, NULL},
    {"locate", locate, METH_O, NULL},
    {0},
};
