/* Device memory that swath owns, transfers, and waits. */
#include "backends/cuda/driver.h"
#include "backends/cuda/graphs.h"
#include "core.h"
#include "engine/faults.h"

#include <stdlib.h>
#include <unistd.h>

typedef struct allocation {
    sw_queue queue;
    void *data;
    struct allocation *next;
} allocation;

static allocation *postponed;

static void free_or_postpone(allocation *owned) {
    sw_session session;
    bool is_freed = true;
    if (owned->data && sw_enter(&session, owned->queue) == SW_OK) {
        is_freed = sw_cuda_free_beside_captures(&session, owned->data);
        sw_leave(&session);
    }
    if (is_freed) {
        PyMem_Free(owned);
    } else {
        owned->next = postponed;
        postponed = owned;
    }
}

void free_postponed(void) {
    allocation *next = postponed;
    postponed = NULL;
    for (allocation *owned; (owned = next); free_or_postpone(owned)) next = owned->next;
}

static void free_allocation(PyObject *capsule) {
    free_or_postpone(PyCapsule_GetPointer(capsule, "swath.memory"));
}

/* A graph keeps what is allocated while it is captured, perhaps for longer than its stream lives.
 */
static sw_status allocate_on(sw_queue queue, size_t bytes, allocation *owned) {
    if (!bytes || !is_capturing(queue)) return sw_alloc(queue, bytes, &owned->data);
    sw_session session;
    SW_TRY(sw_enter(&session, queue));
    sw_status status = sw_cuda_allocate_lasting(&session, bytes, &owned->data);
    sw_leave(&session);
    owned->queue.stream = NULL;
    return status;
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
    *owned = (allocation){.queue = sw_cuda(queue.device, freeing_stream)};
    PyThreadState *state = PyEval_SaveThread();
    sw_status status = allocate_on(queue, (size_t)bytes, owned);
    PyEval_RestoreThread(state);
    PyObject *capsule = status == SW_OK ? PyCapsule_New(owned, "swath.memory", free_allocation)
                                        : raise_status(status);
    if (capsule) return Py_BuildValue("NN", capsule, PyLong_FromVoidPtr(owned->data));
    if (status != SW_OK) owned->data = NULL;
    free_or_postpone(owned);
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
    /* Each launch of the graph would use the host's memory again, long after it has been freed. */
    if (is_capturing(queue))
        return PyErr_Format(PyExc_ValueError,
                            "a CUDA graph cannot copy an array %s the host. Before the capture, "
                            "put lists and NumPy arrays on the GPU with sw.asarray.",
                            to_host ? "to" : "from");
    PyThreadState *state = PyEval_SaveThread();
    sw_status status = (to_host ? sw_download : sw_upload)(queue, to, from, (size_t)bytes);
    PyEval_RestoreThread(state);
    if (status != SW_OK) return raise_status(status);
    release_finished();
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
    release_finished();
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
    int device = data ? sw_cuda_locate(data) : 0;
    /* Managed and mapped memory is at home on the GPU that was current when it was allocated. */
    if (device == SW_ANY_DEVICE) {
        int asked = CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL, home = 0;
        sw_driver.cuPointerGetAttributes(1, &asked, (void *[]){&home}, data);
        device = home < 0 ? 0 : home;
    }
    return PyLong_FromLong(device);
}

PyMethodDef memory_functions[] = {
    {"allocate", allocate, METH_VARARGS, NULL},
    {"transfer", transfer, METH_VARARGS, NULL},
    {"synchronize", synchronize, METH_VARARGS, NULL},
    {"report_last_fault", report_last_fault, METH_NOARGS, NULL},
    {"locate", locate, METH_O, NULL},
    {0},
};
