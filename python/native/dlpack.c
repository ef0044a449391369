/* Arrays that come and go by DLPack: as a capsule, or through a library's C exchange table. The
 * layouts here are those of dlpack.h, version 1. */
#include "core.h"

#include <stdlib.h>

enum { DL_CPU = 1, DL_CUDA = 2, DL_PINNED = 3, DL_MANAGED = 13 };
enum { DL_READ_ONLY = 1, DL_COPIED = 2 };

typedef struct {
    char *data;
    int32_t device_type, device_id, ndim;
    uint8_t code, bits;
    uint16_t lanes;
    int64_t *shape, *strides;
    uint64_t byte_offset;
} dl_tensor;

typedef struct dl_managed {
    dl_tensor tensor;
    void *context;
    void (*deleter)(struct dl_managed *);
} dl_managed;

typedef struct dl_versioned {
    uint32_t major, minor;
    void *context;
    void (*deleter)(struct dl_versioned *);
    uint64_t flags;
    dl_tensor tensor;
} dl_versioned;

typedef struct dl_exchange {
    uint32_t major, minor;
    struct dl_exchange *older;
    void *allocate, *managed_from_object, *managed_to_object;
    int (*tensor_from_object)(void *object, dl_tensor *tensor); /* May be NULL. */
    int (*current_stream)(int32_t device_type, int32_t device_id, void **stream);
} dl_exchange;

/* A borrowed reference. */
static PyObject *dtype_of(const dl_tensor *tensor) {
    static PyObject *known[8][32]; /* By code and bytes. */
    bool is_plain = tensor->code < 8 && tensor->bits % 8 == 0 && tensor->lanes == 1;
    PyObject **slot = is_plain ? &known[tensor->code][tensor->bits / 8] : NULL;
    if (slot && *slot) return *slot;
    PyObject *dtype =
        call_hook(hooks.dtype_from_dlpack, "(iii)", tensor->code, tensor->bits, tensor->lanes);
    if (slot) *slot = dtype;
    return dtype;
}

static View *view_of_tensor(PyObject *owner, PyObject *library, const dl_tensor *tensor) {
    bool on_gpu = tensor->device_type == DL_CUDA || tensor->device_type == DL_MANAGED;
    if (!on_gpu && tensor->device_type != DL_CPU && tensor->device_type != DL_PINNED)
        return (View *)PyErr_Format(
            PyExc_TypeError, "the array is on DLPack device type %d; swath runs on CPUs and CUDA",
            tensor->device_type);
    PyObject *dtype = dtype_of(tensor);
    View *view = dtype ? make_view(owner, library, tensor->data + tensor->byte_offset, tensor->ndim,
                                   tensor->shape, NULL, dtype, on_gpu ? tensor->device_id : SW_CPU)
                       : NULL;
    for (int d = 0; view && tensor->strides && d < tensor->ndim; d++)
        view->strides[d] = tensor->strides[d] * (tensor->bits / 8);
    return view;
}

static const dl_exchange *exchange_in(PyObject *capsule) {
    const dl_exchange *table = PyCapsule_GetPointer(capsule, "dlpack_exchange_api");
    while (table && table->major != 1) table = table->older;
    return table && table->tensor_from_object ? table : NULL;
}

static PyObject *can_exchange(PyObject *self, PyObject *capsule) {
    (void)self;
    return PyBool_FromLong(PyCapsule_IsValid(capsule, "dlpack_exchange_api") &&
                           exchange_in(capsule));
}

PyObject *view_by_exchange(PyObject *array, PyObject *library) {
    dl_tensor tensor;
    const dl_exchange *table = exchange_in(PyTuple_GetItem(library, LIBRARY_EXCHANGE));
    if (!table || table->tensor_from_object(array, &tensor) != 0) return NULL;
    return (PyObject *)view_of_tensor(array, library, &tensor);
}

bool stream_by_exchange(PyObject *library, int device, void **stream) {
    const dl_exchange *table = exchange_in(PyTuple_GetItem(library, LIBRARY_EXCHANGE));
    return table && table->current_stream(DL_CUDA, device, stream) == 0;
}

/* The view keeps the capsule unconsumed, so the capsule's own destructor ends the loan. */
static FAST_FUNCTION(view_of_capsule) {
    if (!has_arguments(count, 3)) return NULL;
    PyObject *owner = args[0], *library = args[1], *capsule = args[2];
    if (PyCapsule_IsValid(capsule, "dltensor")) {
        const dl_managed *managed = PyCapsule_GetPointer(capsule, "dltensor");
        return (PyObject *)view_of_tensor(owner, library, &managed->tensor);
    }
    const dl_versioned *managed = PyCapsule_GetPointer(capsule, "dltensor_versioned");
    if (!managed) return NULL;
    if (managed->major != 1)
        return PyErr_Format(PyExc_TypeError, "the array has DLPack version %u; swath reads 1",
                            managed->major);
    View *view = view_of_tensor(owner, library, &managed->tensor);
    /* What is written to a copy would never reach the array. */
    if (view && managed->flags & (DL_READ_ONLY | DL_COPIED)) view->iter.flags |= SW_READ_ONLY;
    return (PyObject *)view;
}

/* An array that has gone out. Its consumer gets one of the two descriptions. */
typedef struct {
    dl_versioned versioned;
    dl_managed old;
    PyObject *view;
    int64_t strides[SW_MAX_DIMS];
} loan;

/* Any thread may end a loan, even after the interpreter has. */
static void end_loan(loan *lent) {
    if (Py_IsInitialized()) {
        PyGILState_STATE state = PyGILState_Ensure();
        Py_DECREF(lent->view);
        PyGILState_Release(state);
    }
    free(lent);
}

static void end_versioned(dl_versioned *managed) { end_loan(managed->context); }
static void end_old(dl_managed *managed) { end_loan(managed->context); }

/* A consumer renames the capsule, and then ends the loan itself. */
static void drop_capsule(PyObject *capsule) {
    if (PyCapsule_IsValid(capsule, "dltensor")) end_old(PyCapsule_GetPointer(capsule, "dltensor"));
    if (PyCapsule_IsValid(capsule, "dltensor_versioned"))
        end_versioned(PyCapsule_GetPointer(capsule, "dltensor_versioned"));
}

static PyObject *to_capsule(PyObject *self, PyObject *args) {
    (void)self;
    View *view;
    unsigned char code;
    int is_versioned, is_copy;
    if (!PyArg_ParseTuple(args, "O!bpp", view_type, &view, &code, &is_versioned, &is_copy) ||
        !check_view(view))
        return NULL;
    loan *lent = malloc(sizeof *lent);
    if (!lent) return PyErr_NoMemory();
    int64_t size = item_size(view);
    for (int d = 0; d < view->iter.ndim; d++) lent->strides[d] = view->strides[d] / size;
    bool on_cpu = view->device == SW_CPU;
    const dl_tensor tensor = {.data = view->iter.data,
                              .device_type = on_cpu ? DL_CPU : DL_CUDA,
                              .device_id = on_cpu ? 0 : view->device,
                              .ndim = view->iter.ndim,
                              .code = code,
                              .bits = (uint8_t)(8 * size),
                              .lanes = 1,
                              .shape = view->shape,
                              .strides = lent->strides};
    uint64_t flags =
        (view->iter.flags & SW_READ_ONLY ? DL_READ_ONLY : 0) | (is_copy ? DL_COPIED : 0);
    lent->versioned = (dl_versioned){1, 0, lent, end_versioned, flags, tensor};
    lent->old = (dl_managed){tensor, lent, end_old};
    lent->view = Py_NewRef((PyObject *)view);
    PyObject *capsule = is_versioned
                            ? PyCapsule_New(&lent->versioned, "dltensor_versioned", drop_capsule)
                            : PyCapsule_New(&lent->old, "dltensor", drop_capsule);
    if (!capsule) end_loan(lent);
    return capsule;
}

static PyObject *make_wait(PyObject *self, PyObject *args) {
    (void)self;
    View *view;
    void *consumer, *producer;
    if (!PyArg_ParseTuple(args, "O!K", view_type, &view, &consumer) || !stream_of(view, &producer))
        return NULL;
    sw_queue queue = sw_cuda(view->device, consumer);
    if (one_spelling(consumer) == one_spelling(producer) || sw_is_capturing(queue)) Py_RETURN_NONE;
    sw_status status = sw_follow_stream(queue, producer);
    return status == SW_OK ? Py_NewRef(Py_None) : raise_status(status);
}

PyMethodDef dlpack_functions[] = {
    {"to_capsule", to_capsule, METH_VARARGS, NULL},
    {"make_wait", make_wait, METH_VARARGS, NULL},
    {"can_exchange", can_exchange, METH_O, NULL},
    FAST_ENTRY("view_of_capsule", view_of_capsule),
    {0},
};
