/* Reads and allocates PyTorch tensors. Each takes several small calls into PyTorch, which are made
 * from here to spare a warm call the interpreter. swath/_interop/torch.py supplies what is called,
 * and decides about every tensor that is not plain. */
#include "core.h"

/* The keywords of use_torch(). */
// clang-format off
#define TORCH_OBJECTS(X) \
    X(tensor_class) X(is_neg) X(untyped_storage) X(data_ptr) X(nbytes) X(forward_ad) \
    X(is_jit_tracing) X(is_in_dispatch_mode) X(check_unusual) X(view_by_capsule) X(unreadable) \
    X(dtypes) X(current_gpu) X(empty_on_cpu) X(empty_on_current_gpu) X(new_empty)
// clang-format on

static struct {
    TORCH_OBJECTS(HOOK_MEMBER)
    PyObject *requires_grad_name, *current_level_name;
} torch;

static PyObject *use_torch(PyObject *self, PyObject *args, PyObject *keywords) {
    (void)self, (void)args;
#define TAKE_OBJECT(name)                                                                          \
    if (!take_keyword(keywords, #name, &torch.name)) return NULL;
    TORCH_OBJECTS(TAKE_OBJECT)
    torch.requires_grad_name = PyUnicode_InternFromString("requires_grad");
    torch.current_level_name = PyUnicode_InternFromString("_current_level");
    return PyErr_Occurred() ? NULL : Py_NewRef(Py_None);
}

static PyObject *call_on(PyObject *function, PyObject *argument) {
    return PyObject_CallFunctionObjArgs(function, argument, NULL);
}

/* These take the reference. An error counts as true, or gives -1, and stays set. */
static bool is_set(PyObject *flag) {
    Py_XDECREF(flag);
    return flag != Py_False;
}

static int64_t integer_in(PyObject *number) {
    int64_t value = number ? PyLong_AsLongLong(number) : -1;
    Py_XDECREF(number);
    return value;
}

/* Python's full checks, which raise for a tensor that swath cannot read. */
static bool passes_checks(PyObject *tensor) {
    PyObject *result = PyErr_Occurred() ? NULL : call_on(torch.check_unusual, tensor);
    Py_XDECREF(result);
    return result;
}

/* Whether autograd, a pending negation, a trace or a dispatch mode may concern the tensor. */
static bool may_be_unusual(PyObject *tensor) {
    return is_set(PyObject_GetAttr(tensor, torch.requires_grad_name)) ||
           is_set(call_on(torch.is_neg, tensor)) ||
           is_set(PyObject_CallNoArgs(torch.is_jit_tracing)) ||
           is_set(PyObject_CallNoArgs(torch.is_in_dispatch_mode)) ||
           integer_in(PyObject_GetAttr(torch.forward_ad, torch.current_level_name)) >= 0 ||
           PyErr_Occurred();
}

static bool lies_within(const View *view, uintptr_t start, size_t size) {
    uintptr_t low = (uintptr_t)view->iter.data, high = low + (uintptr_t)item_size(view);
    for (int d = 0; d < view->iter.ndim; d++)
        *(view->strides[d] < 0 ? &low : &high) +=
            (uintptr_t)(view->shape[d] - 1) * (uintptr_t)view->strides[d];
    return !view->iter.count || (start && start <= low && high <= start + size);
}

/* DLPack gives an address even if the storage has been freed or shrunk, so that is checked. */
static View *view_in_storage(PyObject *tensor, PyObject *library) {
    PyObject *storage = call_on(torch.untyped_storage, tensor);
    if (!storage) return NULL;
    View *view = (View *)(PyTuple_GetItem(library, LIBRARY_EXCHANGE) != Py_None
                              ? view_by_exchange(tensor, library)
                              : call_hook(torch.view_by_capsule, "(OO)", tensor, library));
    int64_t start = view ? integer_in(call_on(torch.data_ptr, storage)) : -1;
    int64_t size = start == -1 ? -1 : integer_in(call_on(torch.nbytes, storage));
    Py_DECREF(storage);
    if (size != -1 && lies_within(view, (uintptr_t)start, (size_t)size)) return view;
    Py_XDECREF((PyObject *)view);
    if (!PyErr_Occurred())
        PyErr_SetString(PyExc_ValueError,
                        "the tensor's storage has been freed or shrunk. Restore it first.");
    return NULL;
}

/* Replaces PyTorch's own refusal, as of a sparse tensor, by one that says what to pass. */
static PyObject *refuse_unreadable(void) {
    if (!PyErr_ExceptionMatches(PyExc_BufferError) && !PyErr_ExceptionMatches(PyExc_RuntimeError))
        return NULL;
    PyObject *cause = take_exception();
    return raise_exception(call_hook(torch.unreadable, "(N)", cause));
}

static FAST_FUNCTION(describe_tensor) {
    if (!has_arguments(count, 2)) return NULL;
    PyObject *tensor = args[0];
    if (may_be_unusual(tensor) && !passes_checks(tensor)) return NULL;
    View *view = view_in_storage(tensor, args[1]);
    if (!view) return refuse_unreadable();
    /* Only a complex tensor can have a conjugation pending. */
    if (PyDataType_ISCOMPLEX((PyArray_Descr *)view->dtype) && !passes_checks(tensor))
        Py_CLEAR(view);
    return (PyObject *)view;
}

/* In items. As in PyTorch, an empty axis counts as one item. */
static PyObject *dense_strides(PyObject *shape) {
    int64_t numbers[SW_MAX_DIMS];
    int ndim = numbers_from(shape, numbers);
    uint64_t stride = 1;
    for (int d = ndim - 1; d >= 0; d--) {
        uint64_t length = numbers[d] ? (uint64_t)numbers[d] : 1;
        numbers[d] = (int64_t)stride;
        stride *= length;
    }
    return ndim < 0 ? NULL : tuple_of(numbers, ndim);
}

/* The quick allocator for the tensor's device, or NULL. A subclass makes its own results. */
static PyObject *allocator_for(const View *like) {
    static int gpu_count;
    if ((PyObject *)Py_TYPE(like->owner) != torch.tensor_class) return NULL;
    if (like->device == SW_CPU) return torch.empty_on_cpu;
    if (!gpu_count) gpu_count = sw_gpu_count();
    bool is_current =
        gpu_count == 1 || integer_in(PyObject_CallNoArgs(torch.current_gpu)) == like->device;
    return is_current ? torch.empty_on_current_gpu : NULL;
}

static FAST_FUNCTION(empty_tensor) {
    if (!has_arguments(count, 4)) return NULL;
    const View *like = (View *)args[0];
    PyObject *shape = args[1], *kind = PyObject_GetItem(torch.dtypes, args[2]);
    if (!kind || kind == Py_None) return kind;
    PyObject *allocator = allocator_for(like), *tensor = NULL;
    PyObject *strides = args[3] == Py_None ? dense_strides(shape) : Py_NewRef(args[3]);
    if (!PyErr_Occurred())
        tensor = allocator && allocator != Py_None
                     ? PyObject_CallFunctionObjArgs(allocator, shape, strides, kind, NULL)
                     : call_hook(torch.new_empty, "(OOOO)", like->owner, shape, strides, kind);
    Py_XDECREF(strides);
    Py_DECREF(kind);
    return tensor;
}

PyMethodDef tensor_functions[] = {
    KEYWORDS_ENTRY("use_torch", use_torch),
    FAST_ENTRY("describe_tensor", describe_tensor),
    FAST_ENTRY("empty_tensor", empty_tensor),
    {0},
};
