/* swath._core, the Python extension: a client of swath.h that does a warm call's work in C.
 * python/swath/_core.pyi describes it from Python's side.
 *
 * An algorithm's Python function begins a *Call*, and gives it each argument. An array of any
 * library becomes a *View*, and a lazy sequence a *Node*, which is a Python tuple. The Call takes
 * its device and stream from the views, allocates results, *lowers* the arguments to the structs of
 * swath.h, and runs the algorithm. What is rare or done once is left to Python's *hooks*.
 *
 * Unless a comment says otherwise, NULL or false means that a Python exception is set. */
#pragma once
#include <pyconfig.h>
#ifndef Py_GIL_DISABLED /* Free-threaded builds lack this stable ABI. */
#define Py_LIMITED_API 0x030b0000
#endif
#include <Python.h>

#define NPY_NO_DEPRECATED_API NPY_1_23_API_VERSION
#define PY_ARRAY_UNIQUE_SYMBOL swath_numpy_api
#ifndef SW_IMPORTS_NUMPY
#define NO_IMPORT_ARRAY
#endif
#include <numpy/arrayobject.h>

#include "tables.h"

#include <stdio.h>
#include <string.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))

/* These stand where a device would: that of a value on the host, which any device can take, or of a
 * call that no array has decided yet; and that of a call on a GPU which its first array will name.
 */
enum { ANY_DEVICE = -2, SOME_GPU = -3 };

#define FAST_FUNCTION(name)                                                                        \
    PyObject *name(PyObject *self __attribute__((unused)), PyObject *const *args, Py_ssize_t count)
#define FAST_ENTRY(python_name, function)                                                          \
    { python_name, (PyCFunction)(void (*)(void))(function), METH_FASTCALL, NULL }
#define KEYWORDS_ENTRY(python_name, function)                                                      \
    { python_name, (PyCFunction)(void (*)(void))(function), METH_VARARGS | METH_KEYWORDS, NULL }

/* ---- support.c ---- */

/* The Python functions that swath/_hooks.py hands over. */
// clang-format off
#define HOOKS(X) \
    X(describe_dtype) X(dtype_from_dlpack) X(empty_for_node) X(empty_numpy) X(error_for) \
    X(find_binding) X(lazy_capture) X(library_for) X(locate_library) X(new_array) X(other_input) \
    X(other_output) X(parse_options) X(refuse_mix) X(temporary_copy) X(view_by_interface)
// clang-format on
#define HOOK_MEMBER(name) PyObject *name;
extern struct hooks { HOOKS(HOOK_MEMBER) } hooks;

PyObject *set_hooks(PyObject *self, PyObject *args, PyObject *keywords);
/* Sets `object` to a new reference to a keyword argument, which must be there. */
bool take_keyword(PyObject *keywords, const char *name, PyObject **object);
/* Calls a hook with Py_BuildValue's arguments, which must make a tuple. */
PyObject *call_hook(PyObject *hook, const char *format, ...);
/* Calls a function with so many arguments. One that is written in C is entered directly. */
PyObject *call_with(PyObject *function, PyObject *const *args, Py_ssize_t count);
/* Raises the library's latest error, and returns NULL. */
PyObject *raise_status(sw_status status);
/* Clears the exception that is set, and returns it. */
PyObject *take_exception(void);
/* Raises the exception, unless it is NULL, and takes its reference. Returns NULL. */
PyObject *raise_exception(PyObject *error);
bool has_arguments(Py_ssize_t count, Py_ssize_t expected);
PyObject *tuple_of(const int64_t *numbers, int count);
/* Reads a tuple of integers, such as a shape. Returns how many, or -1. */
int numbers_from(PyObject *sequence, int64_t numbers[SW_MAX_DIMS]);
void free_instance(PyObject *self);

/* ---- dtypes.c ---- */

/* The library's type for a dtype. Sets `own`, if given, to a borrowed private copy of the dtype, in
 * which bfloat16 is spelt as swath spells it. */
const sw_type *type_of(PyObject *dtype, PyObject **own);
/* An equal dtype, whose fields at any depth can be renamed without changing the given one. */
PyObject *copy_dtype(PyObject *dtype);
/* A borrowed object whose identity stands for the given one's value: itself, unless it is a dtype
 * with fields, which can be renamed in place. */
PyObject *identity_of(PyObject *object);
extern PyMethodDef dtype_functions[];

/* ---- types.c ---- */

extern PyMethodDef type_functions[];

/* ---- view.c ---- */

/* The fields of swath._interop.adapter.Library, the named tuple that adapts an array library. */
enum {
    LIBRARY_DESCRIBE,
    LIBRARY_STREAM,
    LIBRARY_EMPTY,
    LIBRARY_EXCHANGE,
    LIBRARY_OWNS_ORDER,
    LIBRARY_WRITTEN,
    LIBRARY_OWNS_GRAPHS,
    LIBRARY_FINISH,
    LIBRARY_KEEP,
    LIBRARY_CHECK
};

/* An array of any library, or a value on the host. */
typedef struct {
    PyObject_HEAD sw_iter iter;
    int device;
    void *stream;      /* That orders its memory, if its library has no current stream. */
    PyObject *owner;   /* Keeps the memory alive. */
    PyObject *library; /* A Library, or None for a value. */
    PyObject *dtype;
    int64_t *strides;
    int64_t shape[]; /* The strides follow it, so that most views fit Python's small allocator. */
} View;

static inline int64_t item_size(const View *view) { return (int64_t)sw_size_of(view->iter.type); }

/* Whether that field of its library is neither None nor False. */
static inline bool library_has(const View *view, int field) {
    PyObject *value = PyTuple_GetItem(view->library, field);
    return value != Py_None && value != Py_False;
}

extern PyType_Spec view_spec;
extern PyTypeObject *view_type;
/* A new reference to the Library of the object's class, or to None if that is no known array. */
PyObject *library_of(PyObject *object);
/* A new reference to a view of the object, or to None if it is no array. */
PyObject *view_of(PyObject *object);
/* view_of(), with the argument's name before the message of a TypeError or ValueError. */
PyObject *view_of_argument(PyObject *object, const char *argument);
/* A new reference to a view of the same items that may outlive the call which took it. */
PyObject *kept_view(View *view);
/* Raises if a kept view's memory has moved since. */
bool check_view(const View *view);
/* A view of the memory at `data`. The strides count bytes, and may be NULL for C order. */
View *make_view(PyObject *owner, PyObject *library, void *data, int ndim, const int64_t *shape,
                const int64_t *strides, PyObject *dtype, int device);
/* A value for a NumPy scalar or an array of one item. */
View *value_of(PyObject *object);
/* The shape that a tuple of views and nodes broadcast to. */
PyObject *common_shape(PyObject *self, PyObject *sequences);
extern PyMethodDef view_functions[];

/* ---- dlpack.c ---- */

/* These use the library's DLPack exchange table, which runs no Python. */
PyObject *view_by_exchange(PyObject *array, PyObject *library);
bool stream_by_exchange(PyObject *library, int device, void **stream);
extern PyMethodDef dlpack_functions[];

/* ---- tensors.c ---- */

extern PyMethodDef tensor_functions[];

/* ---- operator.c ---- */

typedef struct {
    PyObject_HEAD sw_op op;
    PyObject *texts;   /* Owns the source and the types' names. */
    PyObject *updated; /* The positions of the captures that it changes. */
    bool is_lasting;   /* The library owns all that `op` points to. */
} Operator;

extern PyType_Spec operator_spec;
extern PyTypeObject *operator_type;

/* ---- bindings.c ---- */

bool prepare_bindings(void);
extern PyMethodDef binding_functions[];

/* ---- ahead.c ---- */

extern PyType_Spec blob_spec;
extern PyTypeObject *blob_type;
/* The queue, with the blob or builder of any Blob.run() or serialize() that this thread is in. */
sw_queue with_ahead(sw_queue queue);
extern PyMethodDef ahead_functions[];

/* ---- call.c ---- */

/* Where one call runs, which its arrays and options decide. */
typedef struct {
    PyObject_HEAD int device; /* ANY_DEVICE until something decides. */
    void *stream;
    bool stream_was_given;
    bool stream_is_settled; /* No array may choose another stream any more. */
    bool is_captured;       /* In a CUDA graph. */
    View *first;            /* The first array, whose library makes the results. */
    void *first_stream;     /* Its own stream. */
    PyObject *foreign;  /* A list of the views that streams.c must order or keep alive, or NULL. */
    PyObject *returned; /* What the algorithm gives its caller. */
    PyObject *result_strides; /* Of new results, in items; or NULL for C order. */
    bool made_its_result, fills_given_output;
} Call;

extern PyType_Spec call_spec;
extern PyTypeObject *call_type;
/* The call's queue. This settles the device and the stream, if no array has. */
sw_queue queue_of(Call *call);
/* Checks that the view is on the call's device. The first one decides that device and the stream.
 */
bool admit(Call *call, View *view, const char *argument);
extern PyMethodDef call_functions[];

/* ---- streams.c ---- */

/* The legacy default stream has the handles 0 and 1. */
static inline void *one_spelling(void *stream) { return stream == (void *)1 ? NULL : stream; }

/* The stream that orders the view's memory now: its library's current one, or else its own. */
bool stream_of(const View *view, void **stream);
/* Before the work is queued: makes the call's stream wait for those of its foreign views. */
bool follow_foreign(Call *call);
/* After it: makes their streams wait for the call's, and keeps them alive until its work ends. */
bool hold_foreign(Call *call);

/* Tells the view's library that it is about to be written. */
bool note_written(const View *view);

/* ---- lower.c ---- */

/* Turns views, nodes and operators into the structs of swath.h, for one attempt at a call, and owns
 * what those point to. */
typedef struct {
    Call *call;                 /* NULL to learn types only. */
    bool copies_inputs;         /* Each input array is replaced by a copy. */
    PyObject *held;             /* A list of objects that must last until the end, or NULL. */
    char *spare;                /* What is left of the caller's storage for descriptions, */
    size_t spare_bytes;         /* beyond which they go into objects in `held`. */
    struct lowered_node *nodes; /* The input nodes that are lowered already. */
} Lowering;

/* Zeroed memory that lasts until end_lowering(), or NULL with an exception set. */
void *take_memory(Lowering *lowering, size_t size);
/* These take a View or a Node, and a tuple of them. */
bool lower_sequence(Lowering *lowering, PyObject *sequence, bool written, sw_iter *iter);
bool lower_sequences(Lowering *lowering, PyObject *tuple, bool written, const sw_iter **iters,
                     int *count);
/* The first `count` strings of a tuple, which must outlive them; or NULL. */
const char *const *lower_texts(Lowering *lowering, PyObject *tuple, int count);
/* Takes an Operator, or a pair of one and its captures. */
bool lower_op(Lowering *lowering, PyObject *object, sw_op *op);
void end_lowering(Lowering *lowering);

/* ---- arguments.c ---- */

/* The struct of an algorithm's arguments, which lasts until end_lowering(); or NULL. */
const void *lower_arguments(Lowering *lowering, const layout *layout, PyObject *const *objects);

/* ---- algorithms.c ---- */

FAST_FUNCTION(run_algorithm);
FAST_FUNCTION(compile_for_copies);
FAST_FUNCTION(run_in_storage);
bool index_algorithms(void);

/* ---- fitting.c ---- */

PyObject *fit_results(PyObject *self, PyObject *args);

/* ---- flat.c ---- */

PyObject *begin_flat(PyObject *self, PyObject *stream);
FAST_FUNCTION(flat_items);
/* Sets `memory` to the bytes of a contiguous, writable array, as scratch. For a read-only array, or
 * a buffer that is no array, it is left as it is. */
bool flat_memory(Call *call, PyObject *array, const char *argument, sw_scratch *memory);

/* ---- memory.c ---- */

extern PyMethodDef memory_functions[];
