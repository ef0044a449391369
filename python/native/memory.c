/* Device memory that swath owns, transfers, and waits. */
#include "core.h"

typedef struct {
    sw_queue queue;
    void *data;
} allocation;

static PyObject *none_or_raise(sw_status status) {
    return status == SW_OK ? Py_NewRef(Py_None) : raise_status(status);
}

static void free_allocation(PyObject *capsule) {
    allocation *owned = PyCapsule_GetPointer(capsule, "swath.memory");
    sw_free(owned->queue, owned->data);
    PyMem_Free(owned);
}

static PyObject *allocate(PyObject *self, PyObject *args) {
    (void)self;
    sw_queue queue = {0};
    void *freeing_stream;
    Py_ssize_t bytes;
    if (!PyArg_ParseTuple(args, "iKKn", &queue.device, &queue.stream, &freeing_stream, &bytes))
        return NULL;
    allocation *owned = PyMem_Malloc(sizeof *owned);
    if (!owned) return PyErr_NoMemory();
    sw_status status = sw_alloc(queue, (size_t)bytes, &owned->data);
    owned->queue = (sw_queue){.device = queue.device, .stream = freeing_stream};
    PyObject *capsule = status == SW_OK ? PyCapsule_New(owned, "swath.memory", free_allocation)
                                        : raise_status(status);
    if (capsule) return Py_BuildValue("NN", capsule, PyLong_FromVoidPtr(owned->data));
    if (status == SW_OK) sw_free(queue, owned->data);
    PyMem_Free(owned);
    return NULL;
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
    PyThreadState *state = PyEval_SaveThread();
    sw_status status = (to_host ? sw_download : sw_upload)(queue, to, from, (size_t)bytes);
    PyEval_RestoreThread(state);
    return none_or_raise(status);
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
    release_finished();
    Py_RETURN_NONE;
}

static PyObject *locate(PyObject *self, PyObject *address) {
    (void)self;
    void *data = PyLong_AsVoidPtr(address);
    if (PyErr_Occurred()) return NULL;
    if (sw_gpu_count() == 0) return raise_status(SW_ERROR_DEVICE);
    return PyLong_FromLong(data ? sw_cuda_locate(data) : SW_ANY_DEVICE);
}

PyMethodDef memory_functions[] = {
    {"allocate", allocate, METH_VARARGS, NULL},
    {"transfer", transfer, METH_VARARGS, NULL},
    {"synchronize", synchronize, METH_VARARGS, NULL},
    {"locate", locate, METH_O, NULL},
    {0},
};
